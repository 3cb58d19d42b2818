#include "scenes/measure.h"

#include "base/vec.h"

enum { AREA_SAMPLES = 16384 };

static const gn_mesh *mesh_of(const gn_scene *scene, const gn_object *object, size_t part)
{
    return &scene->meshes.items[scene->parts.items[object->first_part + part].mesh - 1];
}

static double box_reach(gn_vec3 center, gn_vec3 half, gn_vec3 direction)
{
    const gn_vec3 size = {fabs(direction.x), fabs(direction.y), fabs(direction.z)};
    return gn_dot(center, direction) + gn_dot(half, size);
}

static double cluster_bound(const gn_cluster *cluster, gn_vec3 direction)
{
    return box_reach(gn_vec3_from(cluster->center), gn_vec3_from(cluster->half), direction);
}

static double cluster_reach(const gn_geometry *geometry, const gn_cluster *cluster,
                            gn_vec3 direction)
{
    double best = -INFINITY;
    for (uint32_t i = 0; i < cluster->vertex_count; i++) {
        const float *position = &geometry->positions[3 * (size_t)(cluster->first_vertex + i)];
        best = GN_MAX(best, gn_dot(gn_vec3_from(position), direction));
    }
    return best + geometry->point_radius * gn_length(direction);
}

/* Starts with the most promising cluster, after which few others can do better. */
static double geometry_reach(const gn_geometry *geometry, gn_vec3 direction)
{
    const gn_cluster *first = geometry->clusters, *end = first + geometry->cluster_count;
    const gn_cluster *likely = first;
    if (first == end)
        return -INFINITY;
    for (const gn_cluster *cluster = first; cluster < end; cluster++)
        if (cluster_bound(cluster, direction) > cluster_bound(likely, direction))
            likely = cluster;
    double best = cluster_reach(geometry, likely, direction);
    for (const gn_cluster *cluster = first; cluster < end; cluster++)
        if (cluster_bound(cluster, direction) > best) {
            const double reach = cluster_reach(geometry, cluster, direction);
            best = GN_MAX(best, reach);
        }
    return best;
}

/* Raises `best` to the object's reach, or with `bound` to that of its meshes' boxes. */
static double object_reach(const gn_scene *scene, const gn_object *object, gn_vec3 origin,
                           gn_vec3 direction, bool bound, double best)
{
    const gn_transform *t = &object->transform;
    const gn_vec3 local = {gn_dot(gn_transform_column(t, 0), direction),
                           gn_dot(gn_transform_column(t, 1), direction),
                           gn_dot(gn_transform_column(t, 2), direction)};
    for (size_t part = 0; part < object->part_count && !object->scenery; part++) {
        const gn_mesh *mesh = mesh_of(scene, object, part);
        const gn_box box = mesh->geometry.box;
        if (gn_box_empty(box))
            continue;
        const gn_vec3 center = gn_box_center(box);
        const double shift = gn_dot(gn_sub(gn_transform_point(t, mesh->origin), origin), direction);
        double reach = shift + box_reach(center, gn_sub(box.max, center), local);
        if (reach > best && !bound)
            reach = shift + geometry_reach(&mesh->geometry, local);
        best = GN_MAX(best, reach);
    }
    return best;
}

double gn_scene_reach(const gn_scene *scene, gn_vec3 origin, gn_vec3 direction)
{
    const gn_object *objects = scene->objects.items, *likely = NULL;
    double best = -INFINITY;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const double bound = object_reach(scene, &objects[i], origin, direction, true, best);
        likely = bound > best ? &objects[i] : likely;
        best = bound;
    }
    if (!likely)
        return -INFINITY;
    best = object_reach(scene, likely, origin, direction, false, -INFINITY);
    for (size_t i = 0; i < scene->objects.count; i++)
        if (&objects[i] != likely)
            best = object_reach(scene, &objects[i], origin, direction, false, best);
    return best;
}

gn_box gn_scene_tight_box(const gn_scene *scene)
{
    const gn_vec3 zero = {0, 0, 0};
    const gn_transform axes = GN_IDENTITY;
    double low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = -gn_scene_reach(scene, zero, gn_scale(gn_transform_row(&axes, i), -1));
        high[i] = gn_scene_reach(scene, zero, gn_transform_row(&axes, i));
    }
    return (gn_box){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

/* Twice the triangle's area, along its normal. `normals` takes it to the world. */
static gn_vec3 area_vector(const gn_geometry *geometry, size_t triangle,
                           const gn_transform *normals)
{
    uint32_t vertices[3];
    for (int i = 0; i < 3; i++)
        vertices[i] = geometry->bases[triangle] + (geometry->corners[triangle] >> 8 * i & 0xff);
    return gn_transform_vector(normals, gn_face_vector(geometry->positions, vertices));
}

static bool object_has_surface(const gn_scene *scene, const gn_object *object)
{
    const gn_transform normals = gn_transform_normals(&object->transform);
    if (object->scenery || gn_box_radius(gn_object_box(scene, object)) == 0)
        return false;
    for (size_t part = 0; part < object->part_count; part++) {
        const gn_geometry *geometry = &mesh_of(scene, object, part)->geometry;
        if (geometry->point_radius > 0)
            return true;
        for (size_t i = 0; i < geometry->triangle_count; i++)
            if (gn_length(area_vector(geometry, i, &normals)) > 0)
                return true;
    }
    return false;
}

bool gn_scene_has_surface(const gn_scene *scene)
{
    for (size_t i = 0; i < scene->objects.count; i++)
        if (object_has_surface(scene, &scene->objects.items[i]))
            return true;
    return false;
}

typedef struct area_survey {
    const gn_vec3 *sides;
    double *areas;
    int count;
    size_t stride, next; /* from sample to sample, and to the next from the coming part's start */
} area_survey;

static void survey_part(area_survey *survey, const gn_geometry *geometry,
                        const gn_transform *normals, bool double_sided)
{
    if (geometry->point_radius > 0)
        return;
    for (; survey->next < geometry->triangle_count; survey->next += survey->stride) {
        const gn_vec3 area = area_vector(geometry, survey->next, normals);
        for (int i = 0; i < survey->count; i++) {
            const double facing = gn_dot(area, survey->sides[i]);
            survey->areas[i] += double_sided ? fabs(facing) : GN_MAX(facing, 0);
        }
    }
    survey->next -= geometry->triangle_count;
}

void gn_scene_facing_areas(const gn_scene *scene, const gn_vec3 *sides, double *areas, int count)
{
    area_survey survey = {sides, areas, count, .stride = 1 + scene->triangle_count / AREA_SAMPLES};
    for (int i = 0; i < count; i++)
        areas[i] = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const gn_object *object = &scene->objects.items[i];
        const gn_transform normals = gn_transform_normals(&object->transform);
        for (size_t part = 0; part < object->part_count && !object->scenery; part++) {
            const gn_id material = scene->parts.items[object->first_part + part].material;
            survey_part(&survey, &mesh_of(scene, object, part)->geometry, &normals,
                        scene->materials.items[material - 1].double_sided);
        }
    }
}
