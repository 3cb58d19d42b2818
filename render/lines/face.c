#include "render/lines/face.h"

/* Vertex normals that differ by less than this describe a flat face. */
#define FLAT_TURN 0.001
/* Those that are this close to lying in a row describe a cylinder or a cone. */
#define SINGLY_CURVED_TURN 0.005

void gn_face_cache_begin(gn_face_cache *cache, const gn_draw_list *list, const gn_tile *tile,
                         const gn_grid *grid, int column, int row)
{
    cache->list = list;
    cache->numbered = tile->numbered.items;
    cache->to_tile = gn_view_to_tile(&list->camera, grid, column, row);
    if (!list->camera.perspective) {
        cache->to_tile.m[2][2] = 0;
        cache->to_tile.m[2][3] = 1;
    }
    for (size_t i = 0; i < GN_COUNT(cache->draws); i++)
        cache->draws[i] = UINT32_MAX;
    for (size_t i = 0; i < GN_COUNT(cache->sets); i++)
        cache->sets[i][0].id = cache->sets[i][1].id = 0;
}

/* Gives the draw that an id belongs to, and returns the triangle's number in the mesh. */
static uint32_t find_triangle(const gn_face_cache *cache, uint32_t id, uint32_t *draw)
{
    const gn_draws *draws = &cache->list->draws;
    if (draws->first_ids) {
        *draw = gn_draw_of_id(draws, id);
        return id - draws->first_ids[*draw];
    }
    *draw = gn_numbered_draw(cache->numbered, id);
    return gn_numbered_triangle(cache->numbered, id);
}

const gn_instance *gn_face_instance(gn_face_cache *cache, uint32_t draw)
{
    const size_t slot = draw % GN_COUNT(cache->draws);
    if (cache->draws[slot] != draw)
        gn_instance_init(&cache->instances[slot], cache->list, draw);
    cache->draws[slot] = draw;
    return &cache->instances[slot];
}

static void project(gn_face *face, const gn_face_cache *cache, const gn_vec3 points[3])
{
    gn_vec3 projected[3];
    for (int k = 0; k < 3; k++)
        projected[k] = gn_transform_point(&cache->to_tile, points[k]);
    const double volume = gn_dot(projected[0], gn_cross(projected[1], projected[2]));
    const double per_volume = fabs(volume) > 1e-100 ? 1 / volume : 0;
    face->nearness = (gn_vec3){0};
    for (int k = 0; k < 3; k++) {
        face->weights[k] =
            gn_scale(gn_cross(projected[(k + 1) % 3], projected[(k + 2) % 3]), per_volume);
        face->nearness = gn_step(face->nearness, face->weights[k],
                                 cache->list->camera.perspective ? 1 : -points[k].z);
    }
}

/* `squares` are those of the edges' lengths, from each vertex to the next. */
static void take_vertex_normals(gn_face *face, const gn_instance *instance, const double squares[3])
{
    const gn_transform to_camera = gn_transform_from_matrix(&instance->normals);
    gn_vec3 *normals = face->vertex_normals;
    for (int k = 0; k < 3; k++) {
        const gn_vec3 given = gn_vec3_from(instance->mesh->normals + 3 * (size_t)face->vertices[k]);
        const gn_vec3 normal = gn_transform_vector(&to_camera, given);
        normals[k] = gn_scale(normal, 1 / GN_MAX(gn_length(normal), 1e-30));
    }
    const double side = gn_dot(gn_add(gn_add(normals[0], normals[1]), normals[2]), face->normal);
    double most = 0, widest = 0;
    for (int k = 0; k < 3; k++) {
        const gn_vec3 turn = gn_sub(normals[(k + 1) % 3], normals[k]);
        widest = GN_MAX(widest, gn_dot(turn, turn));
        if (gn_dot(turn, turn) > FLAT_TURN * FLAT_TURN)
            most = GN_MAX(most, gn_dot(turn, turn) / squares[k]);
    }
    face->curvature = sqrt(most);
    const gn_vec3 area = gn_cross(gn_sub(normals[1], normals[0]), gn_sub(normals[2], normals[0]));
    face->doubly_curved = gn_dot(area, area) > SINGLY_CURVED_TURN * SINGLY_CURVED_TURN * widest;
    for (int k = 0; side < 0 && k < 3; k++)
        normals[k] = gn_scale(normals[k], -1);
}

static void measure(gn_face *face, const gn_instance *instance, const gn_vec3 points[3],
                    bool perspective)
{
    double squares[3];
    for (int k = 0; k < 3; k++) {
        const gn_vec3 edge = gn_sub(points[(k + 1) % 3], points[k]);
        squares[k] = GN_MAX(gn_dot(edge, edge), 1e-100);
    }
    const gn_vec3 across = gn_cross(gn_sub(points[1], points[0]), gn_sub(points[2], points[0]));
    const double twice_area = gn_length(across);
    const bool turned_away = (perspective ? gn_dot(across, points[0]) : across.z) > 0;
    face->normal = gn_scale(across, (turned_away ? -1 : 1) / GN_MAX(twice_area, 1e-100));
    face->length = sqrt(GN_MAX(GN_MAX(squares[0], squares[1]), squares[2]));
    face->width = twice_area / face->length;
    face->needle = face->width < 2 * face->position_error;
    if (instance->mesh->normals)
        take_vertex_normals(face, instance, squares);
}

void gn_face_make(gn_face *face, gn_face_cache *cache, int32_t id)
{
    uint32_t draw;
    const uint32_t triangle = find_triangle(cache, (uint32_t)id, &draw);
    const gn_instance *instance = gn_face_instance(cache, draw);
    const gn_geometry *geometry = &instance->mesh->geometry;
    const bool perspective = cache->list->camera.perspective;
    *face =
        (gn_face){.id = id,
                  .draw = draw,
                  .geometry = geometry,
                  .triangle = triangle,
                  .polygon = instance->mesh->has_split_faces ? geometry->triangle_sources[triangle]
                                                             : triangle,
                  .refracts = instance->categories & GN_DRAW_REFRACTING,
                  .gets_lines = instance->categories & (GN_DRAW_OPAQUE | GN_DRAW_BLENDED) &&
                                geometry->corners && instance->mesh->line_radius == 0,
                  .of_solid = geometry->closed,
                  .position_error = instance->position_error};
    const gn_transform to_camera = gn_transform_from_matrix(&instance->to_camera);
    gn_vec3 points[3];
    for (int k = 0; k < 3; k++) {
        face->vertices[k] = (uint32_t)gn_geometry_vertex(geometry, triangle, k);
        points[k] = gn_transform_point(
            &to_camera, gn_vec3_from(geometry->positions + 3 * (size_t)face->vertices[k]));
    }
    if (!geometry->corners) { /* a point's square has one depth, and no edges that matter */
        face->nearness.z = perspective ? 1 / GN_MAX(points[0].z, 1e-30) : -points[0].z;
        return;
    }
    project(face, cache, points);
    measure(face, instance, points, perspective);
}

static bool has_corner(uint32_t corners, uint32_t vertex)
{
    return (corners & 255) == vertex || (corners >> 8 & 255) == vertex ||
           (corners >> 16 & 255) == vertex;
}

/* A cluster is a run of triangles with one base, and their ids run on likewise. */
int32_t gn_face_neighbour(const gn_face *face, int vertex)
{
    const gn_geometry *geometry = face->geometry;
    const uint32_t base = geometry->bases[face->triangle];
    const uint32_t from = face->vertices[(vertex + 1) % 3] - base,
                   to = face->vertices[(vertex + 2) % 3] - base;
    for (int step = -1; step <= 1; step += 2)
        for (int64_t other = (int64_t)face->triangle + step;
             other >= 0 && other < geometry->stored_triangles && geometry->bases[other] == base;
             other += step)
            if (has_corner(geometry->corners[other], from) &&
                has_corner(geometry->corners[other], to))
                return face->id + (int32_t)(other - face->triangle);
    return 0;
}
