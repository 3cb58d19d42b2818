#include "tests/renderer/studio.h"

int studio_open(void **state)
{
    studio *s = *state = calloc(1, sizeof *s);
    if (!s)
        return -1;
    *s = (studio){
        .renderer = gn_renderer_create(&(gn_renderer_desc){.threads = 2}, NULL),
        .settings = {.width = 160, .height = 120, .samples = 1, .shading = GN_SHADING_PHONG},
        .camera = {.position = {1, 4, 6}, .fov = 45},
        .material = gn_material_default(),
        .unit = 1,
        .seed = 1,
    };
    studio_clear(s);
    return s->renderer ? 0 : -1;
}

static void empty(studio *s)
{
    gn_scene_destroy(s->scene);
    while (s->blocks.count)
        free(s->blocks.items[--s->blocks.count]);
    s->triangles.count = 0;
}

int studio_close(void **state)
{
    studio *s = *state;
    empty(s);
    gn_renderer_destroy(s->renderer);
    free(s->triangles.items);
    free(s->blocks.items);
    free(s);
    return 0;
}

void studio_clear(studio *s)
{
    empty(s);
    s->scene = gn_scene_create(NULL);
    assert_non_null(s->scene);
}

void *studio_alloc(studio *s, size_t size)
{
    assert_true(GN_PUSH(&s->blocks, calloc(1, size)));
    assert_non_null(s->blocks.items[s->blocks.count - 1]);
    return s->blocks.items[s->blocks.count - 1];
}

double studio_random(studio *s, double low, double high)
{
    return check_random(&s->seed, low, high);
}

gn_vec3 studio_random_point(studio *s, gn_vec3 low, gn_vec3 high)
{
    const double x = studio_random(s, low.x, high.x), y = studio_random(s, low.y, high.y);
    return (gn_vec3){x, y, studio_random(s, low.z, high.z)};
}

gn_vec3 studio_random_direction(studio *s)
{
    return gn_normalize(studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1}));
}

static gn_id made(gn_id id, const gn_error *err)
{
    if (!id)
        fail_msg("%s", err->message);
    return id;
}

static gn_vec3 placed_point(const studio *s, gn_vec3 point)
{
    return gn_step(s->origin, point, s->unit);
}

gn_id add_mesh(studio *s, const gn_mesh_desc *mesh)
{
    gn_error err;
    const gn_part part = {made(gn_scene_add_mesh(s->scene, mesh, &err), &err),
                          made(gn_scene_add_material(s->scene, &s->material, &err), &err)};
    const gn_geometry *geometry = &s->scene->meshes.items[part.mesh - 1].geometry;
    for (uint32_t i = 0; s->without_levels && i < geometry->choice_count; i++)
        geometry->choices[i].error = INFINITY;
    const gn_transform placement = {
        {{s->unit, 0, 0, s->origin.x}, {0, s->unit, 0, s->origin.y}, {0, 0, s->unit, s->origin.z}}};
    gn_object_desc object = s->flags;
    object.parts = &part;
    object.part_count = 1;
    object.transform = &placement;
    triangle t = {.object = made(gn_scene_add_object(s->scene, &object, &err), &err),
                  .opacity = s->material.alpha};
    const size_t count = mesh->indices ? mesh->index_count : mesh->vertex_count;
    for (size_t i = 0; mesh->primitive == GN_TRIANGLES && i < count; i++) {
        t.corners[i % 3] =
            gn_vec3_from(&mesh->positions[3 * (mesh->indices ? mesh->indices[i] : i)]);
        assert_true(i % 3 < 2 || GN_PUSH(&s->triangles, t));
    }
    return t.object;
}

gn_id add_quad(studio *s, gn_vec3 center, gn_vec3 across, gn_vec3 up)
{
    static const float UVS[4][2] = {{0, 1}, {1, 1}, {0, 0}, {1, 0}};
    float positions[4][3];
    for (int i = 0; i < 4; i++)
        gn_vec3_store(positions[i],
                      gn_step(gn_step(center, across, i & 1 ? 1 : -1), up, i & 2 ? 1 : -1));
    return add_mesh(s, &(gn_mesh_desc){.vertex_count = 4,
                                       .positions = positions[0],
                                       .uvs = {UVS[0]},
                                       .index_count = 6,
                                       .indices = (const uint32_t[]){0, 1, 2, 2, 1, 3}});
}

gn_id add_level_square(studio *s, gn_vec3 center, double half_width)
{
    return add_quad(s, center, (gn_vec3){half_width, 0, 0}, (gn_vec3){0, 0, -half_width});
}

gn_id add_box(studio *s, gn_transform transform)
{
    static const uint32_t INDICES[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                         2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    float positions[8][3];
    for (int i = 0; i < 8; i++) {
        const gn_vec3 corner = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        gn_vec3_store(positions[i], gn_transform_point(&transform, corner));
    }
    return add_mesh(s, &(gn_mesh_desc){.vertex_count = 8,
                                       .positions = positions[0],
                                       .index_count = 36,
                                       .indices = INDICES});
}

gn_id add_upright_box(studio *s, gn_vec3 center, gn_vec3 half_sizes)
{
    return add_box(s, (gn_transform){{{half_sizes.x, 0, 0, center.x},
                                      {0, half_sizes.y, 0, center.y},
                                      {0, 0, half_sizes.z, center.z}}});
}

gn_id add_ball(studio *s, gn_vec3 center, double radius, int rings)
{
    const int around = 2 * rings, count = around * (rings + 1);
    float *positions = studio_alloc(s, count * sizeof(float[3]));
    float *normals = studio_alloc(s, count * sizeof(float[3]));
    uint32_t *indices = studio_alloc(s, count * sizeof(uint32_t[6])), *next = indices;
    for (int i = 0; i < count; i++) {
        const int ring = i / around, beside = ring * around + (i + 1) % around;
        const double down = 180.0 * ring / rings, turn = 360.0 * (i % around) / around;
        const gn_vec3 normal = {gn_sin(down) * gn_cos(turn), gn_cos(down),
                                gn_sin(down) * gn_sin(turn)};
        gn_vec3_store(&normals[3 * i], normal);
        gn_vec3_store(&positions[3 * i], gn_step(center, normal, radius));
        const uint32_t quad[6] = {i, beside, i + around, beside, beside + around, i + around};
        for (int k = ring == 0 ? 3 : 0; ring < rings && k < (ring == rings - 1 ? 3 : 6); k++)
            *next++ = quad[k];
    }
    return add_mesh(s, &(gn_mesh_desc){.vertex_count = count,
                                       .positions = positions,
                                       .normals = s->faceted ? NULL : normals,
                                       .crease_angle = -1,
                                       .index_count = next - indices,
                                       .indices = indices});
}

gn_id add_texture(studio *s, int width, int height, const uint8_t *rgba, bool linear)
{
    gn_error err;
    const gn_texture_desc desc = {width, height, rgba, linear};
    return made(gn_scene_add_texture(s->scene, &desc, &err), &err);
}

gn_light light_at(gn_light_type type, gn_vec3 position)
{
    gn_light light = gn_light_default(type);
    light.position = position;
    light.direction = gn_scale(position, -1);
    light.intensity = type == GN_LIGHT_DIRECTIONAL ? 1 : (float)gn_dot(position, position);
    return light;
}

gn_id add_light(studio *s, gn_light light)
{
    gn_error err;
    light.position = placed_point(s, light.position);
    light.radius *= s->unit;
    if (light.type != GN_LIGHT_DIRECTIONAL)
        light.intensity *= (float)(s->unit * s->unit);
    return made(gn_scene_add_light(s->scene, &light, &err), &err);
}

void add_sky(studio *s, float above, float below, gn_environment environment)
{
    enum { WIDTH = 64, HEIGHT = 32 };
    float rgb[3 * WIDTH * HEIGHT];
    for (size_t i = 0; i < GN_COUNT(rgb); i++)
        rgb[i] = i < GN_COUNT(rgb) / 2 ? above : below;
    const gn_environment_image_desc desc = {.rgb = rgb, .width = WIDTH, .height = HEIGHT};
    gn_error err;
    environment.image = made(gn_scene_add_environment_image(s->scene, &desc, &err), &err);
    gn_scene_set_environment(s->scene, &environment);
}

void look_down(studio *s, double height)
{
    s->camera = (gn_camera){.position = {0, 10, 0}, .up = {0, 0, -1}, .ortho_height = height};
}

gn_frame_desc studio_frame(const studio *s, gn_camera *placed)
{
    *placed = s->camera;
    placed->position = placed_point(s, s->camera.position);
    placed->target = placed_point(s, s->camera.target);
    placed->ortho_height *= s->unit;
    return (gn_frame_desc){.scene = s->scene, .camera = placed, .settings = s->settings};
}

void *draw_output(studio *s, gn_output output)
{
    const size_t size = gn_output_pixel_size(&output) * s->settings.width * s->settings.height;
    output.pixels = memset(studio_alloc(s, size), 0x7f, size); /* so that a gap shows */
    gn_camera camera;
    gn_frame_desc frame = studio_frame(s, &camera);
    frame.outputs = &output;
    frame.output_count = 1;
    gn_error err;
    made(gn_render(s->renderer, &frame, &err), &err);
    return output.pixels;
}

float *draw(studio *s, gn_output_kind kind)
{
    return draw_output(s, (gn_output){.kind = kind, .floats = true});
}

gn_id *draw_ids(studio *s)
{
    return draw_output(s, (gn_output){.kind = GN_OUTPUT_ID});
}

ray camera_ray(const gn_camera *camera, int width, int height, double x, double y)
{
    const gn_vec3 up = gn_length(camera->up) > 0 ? camera->up : (gn_vec3){0, 1, 0};
    const gn_vec3 ahead = gn_normalize(gn_sub(camera->target, camera->position));
    const gn_vec3 right = gn_normalize(gn_cross(ahead, up)), down = gn_cross(ahead, right);
    const double span =
        camera->ortho_height > 0 ? camera->ortho_height : 2 * tan(camera->fov * M_PI / 360);
    double u = (x - width / 2.0) * span / height, v = (y - height / 2.0) * span / height;
    if (camera->fx > 0) {
        u = (x - 0.5 - camera->cx) / camera->fx;
        v = (y - 0.5 - camera->cy) / camera->fy;
    }
    const gn_vec3 aside = gn_step(gn_scale(right, u), down, v);
    return camera->ortho_height > 0 ? (ray){gn_add(camera->position, aside), ahead}
                                    : (ray){camera->position, gn_add(ahead, aside)};
}

ray pixel_ray(const studio *s, int x, int y)
{
    return camera_ray(&s->camera, s->settings.width, s->settings.height, x + 0.5, y + 0.5);
}

gn_vec3 floor_point(const studio *s, int x, int y)
{
    const ray r = pixel_ray(s, x, y);
    return gn_step(r.from, r.along, -r.from.y / r.along.y);
}

gn_vec3 triangle_normal(const triangle *t)
{
    return gn_normalize(
        gn_cross(gn_sub(t->corners[1], t->corners[0]), gn_sub(t->corners[2], t->corners[0])));
}

double meet_plane(ray r, const triangle *t, double weights[3])
{
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        weights[k] = gn_dot(r.along, gn_cross(gn_sub(t->corners[(k + 1) % 3], r.from),
                                              gn_sub(t->corners[(k + 2) % 3], r.from)));
        sum += weights[k];
    }
    for (int k = 0; k < 3; k++)
        weights[k] /= sum;
    const gn_vec3 normal = triangle_normal(t);
    return gn_dot(gn_sub(t->corners[0], r.from), normal) / gn_dot(r.along, normal);
}

nearest_hit nearest_along(const studio *s, ray r)
{
    nearest_hit nearest = {.depth = INFINITY};
    for (const triangle *t = s->triangles.items; t < s->triangles.items + s->triangles.count; t++) {
        nearest_hit seen = {.triangle = t};
        seen.depth = meet_plane(r, t, seen.weights);
        if (seen.depth > 0 && seen.depth < nearest.depth && seen.weights[0] >= 0 &&
            seen.weights[1] >= 0 && seen.weights[2] >= 0)
            nearest = seen;
    }
    return nearest;
}
