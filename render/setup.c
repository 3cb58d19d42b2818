/* The first half of set-up: finds render space, and lists and bounds the draws. */
#include "render/setup.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/glass.h"
#include "scenes/settings.h"

#include <float.h>
#include <stdatomic.h>

enum { PREFETCH_BYTES = 2048 }; /* how far ahead objects are read */

static bool material_blends(const gn_material *material)
{
    return material->alpha_mode == GN_ALPHA_BLEND || material->transmission > 0;
}

static bool tints_light(const gn_mesh *mesh, const gn_material *m)
{
    return m->transmission > 0 &&
           (m->color.r != m->color.g || m->color.g != m->color.b || m->maps[GN_MAP_COLOR].texture ||
            mesh->colors || gn_material_attenuates(m));
}

static unsigned categories_of(const gn_object *object, const gn_material *m)
{
    const bool blends = material_blends(m);
    unsigned seen = object->scenery || m->shadow_catcher
                        ? (blends ? GN_DRAW_BLENDED_SCENERY : GN_DRAW_SCENERY)
                        : (blends ? GN_DRAW_BLENDED : GN_DRAW_OPAQUE);
    if (blends && gn_material_refracts(m))
        seen |= GN_DRAW_REFRACTING | (gn_material_has_volume(m) ? GN_DRAW_VOLUME : 0);
    return object->no_cast ? seen : seen | (blends ? GN_DRAW_TRANSLUCENT_CASTER : GN_DRAW_CASTER);
}

static float highlight_cutoff_of(const gn_material *m)
{
    return m->specular <= 0   ? 2
           : m->shininess > 0 ? (float)gn_pow(0x1p-12 / m->specular, 1 / m->shininess)
                              : -1;
}

static void find_highlight_cutoffs(float *cutoffs, const gn_draw_list *list)
{
    for (size_t i = 0; i < list->material_count; i++) {
        const gn_material *m = &list->materials[i];
        const bool alike =
            i > 0 && m[-1].specular == m->specular && m[-1].shininess == m->shininess;
        cutoffs[i] = alike ? cutoffs[i - 1] : highlight_cutoff_of(m);
    }
}

static inline double sum_of_magnitudes(gn_vec3 v)
{
    return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

static inline void store_finite(float out[4], gn_vec3 v)
{
    const float rounded[4] = {(float)v.x, (float)v.y, (float)v.z, 0};
    for (int k = 0; k < 4; k++)
        out[k] = GN_MIN(GN_MAX(rounded[k], -FLT_MAX), FLT_MAX);
}

/* The box in the tree of draws. Its margin is at least four times the instance's `position_error`.
 */
static inline void bound_draw(gn_bvh_box *out, const gn_draw_list *list, const gn_object *object,
                              const gn_mesh *mesh)
{
    const gn_transform t = gn_camera_relative(list, object, mesh);
    gn_box box =
        gn_box_transform(&t, mesh->geometry.triangle_count > 0 ? mesh->geometry.box : (gn_box){0});
    box = gn_box_grow(box, (sum_of_magnitudes(gn_transform_column(&t, 3)) +
                            sum_of_magnitudes(gn_box_center(box)) +
                            sum_of_magnitudes(gn_sub(box.max, box.min))) *
                               0x1p-20);
    const double unit = list->space.per_unit;
    store_finite(out->low, gn_scale(box.min, unit));
    store_finite(out->high, gn_scale(box.max, unit));
}

/* The index of the object that a part belongs to. */
static uint32_t object_of_part(const gn_shown *shown, size_t part)
{
    size_t found = 0;
    for (size_t span = shown->object_count; span > 1; span -= span / 2)
        found += shown->objects[found + span / 2].first_part <= part ? span / 2 : 0;
    return (uint32_t)found;
}

typedef struct draw_loop {
    gn_setup *setup;
    const uint32_t *part_objects; /* a section's; NULL where the objects list their own parts */
    size_t shares;
    atomic_uint categories;
    atomic_bool tints_light;
} draw_loop;

/* Leaves each draw's number of ids in `first_ids`. */
static void survey_draws(void *context, size_t job, int thread)
{
    (void)thread;
    draw_loop *loop = context;
    gn_setup *setup = loop->setup;
    const gn_draw_list list = setup->list; /* a copy, which no store can change */
    const size_t first = list.draws.count * job / loop->shares,
                 end = list.draws.count * (job + 1) / loop->shares;
    const gn_object *object = &list.objects[object_of_part(&setup->shown, first)];
    const uint32_t *part_objects = loop->part_objects;
    unsigned all_categories = 0;
    bool tints = false;
    for (size_t i = first; i < end; i++) {
        if (part_objects)
            object = &list.objects[part_objects[i]];
        while (!part_objects && i == object->first_part + object->part_count)
            object++;
        __builtin_prefetch((const char *)object + PREFETCH_BYTES);
        __builtin_prefetch((const char *)object + PREFETCH_BYTES + 64);
        const gn_mesh *mesh = &list.meshes[list.parts[i].mesh - 1];
        const gn_material *material = &list.materials[list.parts[i].material - 1];
        const unsigned categories =
            mesh->geometry.triangle_count > 0 ? categories_of(object, material) : 0;
        bound_draw(&setup->boxes.items[i], &list, object, mesh);
        setup->draw_objects.items[i] = (uint32_t)(object - list.objects);
        setup->first_ids.items[i] = mesh->geometry.stored_triangles;
        setup->categories.items[i] = (uint8_t)categories;
        all_categories |= categories;
        tints |= !object->no_cast && tints_light(mesh, material);
    }
    loop->categories |= all_categories;
    if (tints)
        loop->tints_light = true;
}

/* Turns each draw's number of ids into its first id. False if they do not fit into 31 bits. */
static bool number_triangles(uint32_t *first_ids, size_t count)
{
    uint64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t ids = first_ids[i];
        first_ids[i] = (uint32_t)next;
        next += ids;
    }
    return next <= INT32_MAX;
}

/* Points the list to what is drawn of the scene, and counts its draws. */
static bool find_content(gn_setup *setup, const gn_frame_desc *frame, gn_team *team, gn_error *err)
{
    const gn_scene *scene = frame->scene;
    gn_section *section = &setup->section;
    const bool cut = gn_settings_have_section(&frame->settings);
    if (!gn_shown_find(&setup->shown, scene))
        return GN_FAIL_MEMORY(err);
    if (cut && !gn_section_cut(section, scene, &setup->shown, &frame->settings, team, err))
        return false;
    gn_draw_list *list = &setup->list;
    list->objects = setup->shown.objects;
    list->parts = cut ? section->parts.items : setup->shown.parts;
    list->meshes = cut ? section->meshes.items : scene->meshes.items;
    list->materials = cut ? section->materials.items : scene->materials.items;
    list->material_count = cut ? section->materials.count : scene->materials.count;
    list->textures = scene->textures.items;
    list->draws.count = (uint32_t)(cut ? section->parts.count : setup->shown.part_count);
    return true;
}

/* Once the list has its space and its content. False when memory runs out. */
static bool list_draws(gn_setup *setup, const gn_frame_desc *frame, gn_team *team)
{
    gn_draw_list *list = &setup->list;
    const size_t count = list->draws.count;
    if (!GN_SCRATCH(&setup->boxes, count) || !GN_SCRATCH(&setup->draw_objects, count) ||
        !GN_SCRATCH(&setup->first_ids, count) || !GN_SCRATCH(&setup->categories, count) ||
        !GN_SCRATCH(&setup->highlight_cutoffs, list->material_count))
        return false;
    list->draw_objects = setup->draw_objects.items;
    list->highlight_cutoffs = setup->highlight_cutoffs.items;
    list->camera_position = gn_transform_column(&setup->matrices.camera_to_world, 3);
    list->world_axes = list->space.from_world;
    gn_transform rotation = setup->matrices.world_to_camera;
    for (int i = 0; i < 3; i++)
        list->world_axes.m[i][3] = rotation.m[i][3] = 0;
    list->draws = (gn_draws){.count = (uint32_t)count,
                             .get = gn_draw_init,
                             .prefetch = gn_draw_prefetch,
                             .source = list,
                             .categories = setup->categories.items,
                             .from_tree = gn_matrix_from(&rotation)};
    find_highlight_cutoffs(setup->highlight_cutoffs.items, list);

    draw_loop loop = {.setup = setup, .shares = gn_draw_tree_shares(count, team)};
    if (gn_settings_have_section(&frame->settings))
        loop.part_objects = setup->section.part_objects.items;
    gn_parallel(team, loop.shares, survey_draws, &loop);
    list->categories = loop.categories;
    list->tints_light = loop.tints_light;
    if (number_triangles(setup->first_ids.items, count))
        list->draws.first_ids = setup->first_ids.items;
    if (!gn_draw_tree_build(&setup->tree, setup->boxes.items, setup->categories.items,
                            list->draws.count, team))
        return false;
    list->draws.tree = setup->tree.nodes;
    list->draws.node_categories = setup->tree.node_categories.items;
    return true;
}

bool gn_setup_draws(gn_setup *setup, gn_frame_desc *frame, gn_team *team, gn_error *err)
{
    if (!frame->scene)
        return GN_FAIL(err, GN_ERR_INPUT, "the frame has no scene");
    if (!gn_settings_resolve(&frame->settings, err) ||
        !gn_relit_scene_begin(&setup->relit, &frame->scene, frame->light_turn, err))
        return false;
    const int width = frame->settings.width, height = frame->settings.height;
    gn_camera own;
    if (!frame->camera &&
        !gn_scene_get_camera(frame->scene, &(gn_view_desc){0}, width, height, &own, err))
        return false;
    const gn_camera *camera = frame->camera ? frame->camera : &own;
    if (!gn_camera_get_matrices(camera, width, height, &setup->matrices, err))
        return false;
    gn_relit_scene_enter(&setup->relit, frame->scene, camera, &frame->settings.section);
    gn_render_space_init(&setup->list.space, &setup->matrices,
                         gn_length(gn_sub(camera->target, camera->position)),
                         gn_scene_anchor(frame->scene), width, height);
    const bool perspective = setup->list.space.lens.perspective;
    setup->list.camera = (gn_view){.transform = GN_IDENTITY,
                                   .perspective = perspective,
                                   .nearest = perspective ? GN_NEAREST_PERSPECTIVE : 0,
                                   .cull = GN_CULL_ONE_SIDED};
    return find_content(setup, frame, team, err) &&
           (list_draws(setup, frame, team) || GN_FAIL_MEMORY(err));
}

void gn_setup_release(gn_setup *setup)
{
    gn_draw_tree_release(&setup->tree);
    gn_shown_release(&setup->shown);
    gn_section_release(&setup->section);
    free(setup->relit.lights.items);
    free(setup->lights.items);
    free(setup->boxes.items);
    free(setup->draw_objects.items);
    free(setup->categories.items);
    free(setup->first_ids.items);
    free(setup->highlight_cutoffs.items);
}
