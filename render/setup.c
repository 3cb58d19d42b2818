#include "render/setup.h"

#include "base/error.h"
#include "base/vec.h"
#include "render/camera.h"
#include "scenes/settings.h"

enum { DRAWS_PER_JOB = 128 };

/* Even clear glass turns back about 4% of the light at each of its two faces. */
#define CLEAREST_GLASS 0.92f

static bool has_opacity(const gn_material *m)
{
    return m->alpha_mode != GN_ALPHA_OPAQUE || m->transmission > 0;
}

static gn_opacity opacity_of(const gn_scene *scene, const gn_mesh *mesh, const gn_material *m)
{
    gn_opacity o = {.alpha = 1};
    if (m->alpha_mode != GN_ALPHA_OPAQUE) {
        o = (gn_opacity){
            .sampler = m->maps[GN_MAP_COLOR], .colors = mesh->colors, .alpha = m->alpha};
        o.uvs = mesh->uvs[o.sampler.uv_set];
        const gn_texture *texture =
            o.sampler.texture ? &scene->textures.items[o.sampler.texture - 1] : NULL;
        if (texture && !texture->opaque) {
            o.alphas = texture->alphas;
            o.width = texture->width;
            o.height = texture->height;
        }
    }
    if (m->transmission > 0)
        o.alpha *= 1 - CLEAREST_GLASS * m->transmission *
                           (m->maps[GN_MAP_METAL_ROUGHNESS].texture ? 1 : 1 - m->metallic);
    else if (m->alpha_mode == GN_ALPHA_CUTOUT)
        o.cutoff = m->alpha_cutoff;
    return o;
}

static unsigned layers_of(const gn_object *object, const gn_material *m)
{
    const bool blends = gn_material_blends(m);
    const unsigned seen = object->scenery ? GN_LAYER_SCENERY
                          : blends        ? GN_LAYER_BLENDED
                                          : GN_LAYER_SOLID;
    return object->no_cast ? seen : seen | (blends ? GN_LAYER_DIMS : GN_LAYER_CASTS);
}

static size_t count_opacities(const gn_scene *scene, size_t *parts)
{
    size_t count = 0;
    *parts = 0;
    GN_EACH (const gn_object, o, &scene->objects)
        for (size_t i = 0; i < o->part_count; i++, ++*parts)
            count += has_opacity(
                &scene->materials.items[scene->parts.items[o->first_part + i].material - 1]);
    return count;
}

/* Everything but the transforms, which are worth doing in parallel. */
static bool list_draws(gn_setup *setup, const gn_scene *scene)
{
    size_t parts;
    const size_t opacities = count_opacities(scene, &parts);
    if (!GN_SCRATCH(&setup->draws, parts) || !GN_SCRATCH(&setup->items, parts) ||
        !GN_SCRATCH(&setup->first_ids, parts + 1) || !GN_SCRATCH(&setup->opacities, opacities))
        return false;
    gn_opacity *opacity = setup->opacities.items;
    gn_draws *draws = &setup->stage.draws;
    *draws = (gn_draws){.items = setup->draws.items, .first_ids = setup->first_ids.items};
    setup->stage.layers = 0;
    uint32_t next_id = 1;
    for (size_t index = 0; index < scene->objects.count; index++) {
        const gn_object *object = &scene->objects.items[index];
        for (size_t i = 0; i < object->part_count; i++) {
            const gn_part part = scene->parts.items[object->first_part + i];
            const gn_mesh *mesh = &scene->meshes.items[part.mesh - 1];
            const gn_material *material = &scene->materials.items[part.material - 1];
            gn_draw *draw = &setup->draws.items[draws->count];
            setup->first_ids.items[draws->count] = next_id;
            gn_item *item = &setup->items.items[draws->count++];
            draw->geometry = &mesh->geometry;
            draw->opacity = NULL;
            if (has_opacity(material) &&
                (gn_material_blends(material) || material->alpha_cutoff > 0)) {
                *opacity = opacity_of(scene, mesh, material);
                draw->opacity = opacity++;
            }
            draw->first_id = item->first_id = next_id;
            draw->first_cluster = draws->cluster_count;
            draw->layers = layers_of(object, material);
            draw->one_sided = !material->double_sided;
            item->mesh = mesh;
            item->material = material;
            item->object = (gn_id)index + 1;
            item->receives = !object->no_receive && !material->unlit;
            next_id += mesh->geometry.triangle_count;
            draws->cluster_count += mesh->geometry.cluster_count;
            setup->stage.layers |= draw->layers;
        }
    }
    setup->first_ids.items[parts] = next_id;
    return true;
}

typedef struct placing {
    gn_setup *setup;
    const gn_scene *scene;
} placing;

/* An upper bound (Gershgorin's), which is exact unless the transform shears. */
static double greatest_stretch(const gn_transform *t)
{
    const gn_vec3 x = gn_transform_column(t, 0), y = gn_transform_column(t, 1),
                  z = gn_transform_column(t, 2);
    const double xy = fabs(gn_dot(x, y)), yz = fabs(gn_dot(y, z)), zx = fabs(gn_dot(z, x));
    const double rows[3] = {gn_dot(x, x) + xy + zx, gn_dot(y, y) + xy + yz, gn_dot(z, z) + yz + zx};
    return sqrt(GN_MAX(GN_MAX(rows[0], rows[1]), rows[2]));
}

static float faintest_of(const gn_material *m)
{
    return m->specular <= 0   ? 2
           : m->shininess > 0 ? (float)gn_pow(0x1p-12 / m->specular, 1 / m->shininess)
                              : -1;
}

static void place_draw(const gn_setup *setup, gn_transform to_world, gn_draw *draw, gn_item *item,
                       const gn_item *before)
{
    /* The eye is taken off first, while the difference is still exact. */
    const gn_vec3 eye = gn_transform_column(&setup->matrices.camera_to_world, 3);
    const gn_vec3 place = gn_sub(gn_transform_point(&to_world, item->mesh->origin), eye);
    to_world = gn_transform_from_columns(gn_transform_column(&to_world, 0),
                                         gn_transform_column(&to_world, 1),
                                         gn_transform_column(&to_world, 2), place);
    gn_transform turn = setup->stage.from_world;
    turn.m[0][3] = turn.m[1][3] = turn.m[2][3] = 0;
    draw->transform = gn_transform_mul(&turn, &to_world);
    draw->box = gn_box_transform(&draw->transform, draw->geometry->box);
    draw->mirrored = item->mirrored = gn_transform_determinant(&draw->transform) < 0;

    const gn_transform cofactors = gn_transform_normals(&draw->transform);
    const double shrink = 1 / GN_MAX(greatest_stretch(&cofactors), DBL_MIN);
    const gn_transform scaling = gn_scaling((gn_vec3){shrink, shrink, shrink});
    const gn_transform normals = gn_transform_mul(&scaling, &cofactors);
    item->to_camera = gn_matrix_from(&draw->transform);
    item->normals = gn_matrix_from(&normals);
    item->scale = (float)greatest_stretch(&draw->transform);
    item->skew =
        (float)GN_MIN(item->scale * greatest_stretch(&cofactors) /
                          GN_MAX(fabs(gn_transform_determinant(&draw->transform)), DBL_MIN),
                      1e6);
    item->slack = (float)((gn_length(gn_transform_column(&draw->transform, 3)) +
                           gn_length(gn_box_center(draw->box)) + gn_box_radius(draw->box)) *
                          0x1p-22);
    const gn_material *m = item->material;
    const bool alike = before && before->material->specular == m->specular &&
                       before->material->shininess == m->shininess;
    item->faintest = alike ? before->faintest : faintest_of(m);
    item->front_only = gn_view_culled_side(&setup->camera, draw) > 0;
}

static void place_draws(void *context, size_t job, int thread)
{
    (void)thread;
    const placing *p = context;
    const size_t end = GN_MIN((job + 1) * DRAWS_PER_JOB, p->setup->draws.count);
    for (size_t i = job * DRAWS_PER_JOB; i < end; i++) {
        gn_item *item = &p->setup->items.items[i];
        place_draw(p->setup, p->scene->objects.items[item->object - 1].transform,
                   &p->setup->draws.items[i], item, i % DRAWS_PER_JOB ? item - 1 : NULL);
    }
}

static gn_studio studio_seen_by(const gn_transform *world_to_camera)
{
    gn_studio room;
    gn_vec3_store(room.up, gn_transform_column(world_to_camera, 1));
    gn_vec3_store(room.windows[0],
                  gn_transform_vector(world_to_camera, (gn_vec3){-0.48, 0.6, 0.64}));
    gn_vec3_store(room.windows[1],
                  gn_transform_vector(world_to_camera, (gn_vec3){0.8, 0.36, -0.48}));
    return room;
}

bool gn_setup_prepare(gn_setup *setup, gn_frame_desc *frame, gn_team *team, gn_error *err)
{
    if (!frame->scene)
        return GN_FAIL(err, GN_ERR_INPUT, "the frame has no scene");
    if (!gn_settings_resolve(&frame->settings, err))
        return false;
    const int width = frame->settings.width, height = frame->settings.height;
    gn_camera own;
    if (!frame->camera &&
        !gn_scene_get_camera(frame->scene, &(gn_view_desc){0}, width, height, &own, err))
        return false;
    const gn_camera *camera = frame->camera ? frame->camera : &own;
    if (!gn_camera_get_matrices(camera, width, height, &setup->matrices, err))
        return false;
    gn_stage_aim(&setup->stage, &setup->matrices,
                 gn_length(gn_sub(camera->target, camera->position)), frame->scene->anchor, width,
                 height);
    setup->studio = studio_seen_by(&setup->matrices.world_to_camera);
    const bool perspective = setup->stage.lens.perspective;
    setup->camera = (gn_view){.transform = GN_IDENTITY,
                              .perspective = perspective,
                              .nearest = perspective ? GN_NEAREST_PERSPECTIVE : 0,
                              .cull = GN_CULL_ONE_SIDED};
    if (!list_draws(setup, frame->scene))
        return GN_FAIL_MEMORY(err);
    placing p = {setup, frame->scene};
    gn_parallel(team, (setup->draws.count + DRAWS_PER_JOB - 1) / DRAWS_PER_JOB, place_draws, &p);
    return true;
}

void gn_setup_release(gn_setup *setup)
{
    free(setup->draws.items);
    free(setup->items.items);
    free(setup->first_ids.items);
    free(setup->opacities.items);
}

bool gn_frame_light(const gn_frame_desc *frame, gn_id id, const gn_light **light,
                    gn_shadow_desc *desc, gn_error *err)
{
    const size_t index = id ? id - 1 : 0, count = frame->scene->lights.count;
    if (index >= count)
        return GN_FAIL(err, GN_ERR_INPUT, "there is no such light: the scene has %zu", count);
    *light = &frame->scene->lights.items[index];
    *desc = gn_shadow_merge(&frame->settings.shadow, &(*light)->shadow);
    return true;
}
