/* Building a scene and asking about it. Objects are in object.c, lights in lights.c, materials in
 * materials.c, and what changes things afterwards in editing/. */
#include "scenes/scene.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/animation/timeline.h"
#include "scenes/editing/models.h"
#include "scenes/mesh/editable.h"
#include "scenes/source.h"

gn_scene *gn_scene_create(gn_error *err)
{
    gn_scene *scene = gn_alloc_zero(1, sizeof *scene);
    if (!scene || !(scene->timeline = gn_timeline_create()) ||
        !(scene->anchor = gn_anchor_create()) ||
        !(scene->source = gn_alloc_zero(1, sizeof *scene->source))) {
        gn_scene_destroy(scene);
        (void)GN_FAIL_MEMORY(err);
        return NULL;
    }
    scene->team = gn_team_make(0);
    scene->revision = (gn_scene_revision){scene, gn_now_ms(), 0};
    return scene;
}

void gn_scene_destroy(gn_scene *scene)
{
    if (!scene)
        return;
    gn_team_release(&scene->team);
    for (size_t i = 0; i < scene->textures.count; i++)
        gn_texture_release(&scene->textures.items[i]);
    for (size_t i = 0; i < scene->meshes.count; i++)
        gn_mesh_release(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->objects.count; i++)
        if (i + 1 == scene->objects.count ||
            scene->objects.items[i].name != scene->objects.items[i + 1].name)
            free(scene->objects.items[i].name);
    GN_EACH (gn_environment_map, map, &scene->environment_maps)
        gn_environment_map_release(map);
    GN_EACH (gn_model_instance, instance, &scene->models)
        gn_model_instance_release(instance);
    for (gn_kind kind = 0; kind < GN_KIND_COUNT; kind++)
        free(scene->ids[kind].listed.items);
    free(scene->models.items);
    free(scene->anchor);
    free(scene->environment_maps.items);
    free(scene->textures.items);
    free(scene->materials.items);
    free(scene->meshes.items);
    free(scene->parts.items);
    free(scene->objects.items);
    free(scene->lights.items);
    free(scene->markers.items);
    free(scene->cameras.items);
    gn_timeline_destroy(scene->timeline);
    gn_scene_source_destroy(scene->source);
    free(scene);
}

bool gn_scene_set_threads(gn_scene *scene, int threads, gn_error *err)
{
    if (!scene)
        return GN_FAIL(err, GN_ERR_INPUT, "there is no scene");
    if (!gn_team_check_size(threads, err))
        return false;
    gn_team_release(&scene->team);
    scene->team = gn_team_make(threads);
    return true;
}

gn_id gn_scene_add_texture(gn_scene *scene, const gn_texture_desc *desc, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(desc, err))
        return 0;
    if (!GN_RESERVE(&scene->textures, scene->textures.count + 1))
        return GN_FAIL_MEMORY(err);
    if (!gn_texture_build(&scene->textures.items[scene->textures.count], desc, err))
        return 0;
    return gn_scene_id(scene, GN_KIND_TEXTURE, ++scene->textures.count);
}

gn_id gn_scene_add_mesh(gn_scene *scene, const gn_mesh_desc *desc, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(desc, err))
        return 0;
    if (!GN_RESERVE(&scene->meshes, scene->meshes.count + 1))
        return GN_FAIL_MEMORY(err);
    gn_mesh_desc own = *desc;
    own.editable |= scene->editable;
    if (!gn_mesh_make(&scene->meshes.items[scene->meshes.count], &own, false, &scene->team, err))
        return 0;
    return gn_scene_id(scene, GN_KIND_MESH, ++scene->meshes.count);
}

gn_transform gn_upright_to_world(gn_up_axis up)
{
    if (up == GN_UP_Z)
        return (gn_transform){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};
    return up == GN_UP_X ? (gn_transform){{{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}}}
                         : GN_IDENTITY;
}

gn_vec3 gn_scene_up(const gn_scene *scene)
{
    const gn_transform to_world = gn_upright_to_world(scene->up);
    return gn_transform_column(&to_world, 1);
}

void gn_scene_note_edit(gn_scene *scene)
{
    scene->revision.changes++;
    scene->source->outdated = true;
}

gn_scene_info gn_scene_get_info(const gn_scene *scene)
{
    if (!scene)
        return (gn_scene_info){
            .box = GN_EMPTY_BOX, .subject = GN_EMPTY_BOX, .upright_to_world = GN_IDENTITY};
    gn_scene_info info = {
        .object_count = scene->objects.count - scene->node_count,
        .light_count = scene->lights.count,
        .camera_count = scene->cameras.count,
        .triangle_count = scene->triangle_count,
        .box = GN_EMPTY_BOX,
        .subject = gn_scene_anchor(scene),
        .up = scene->up,
        .upright_to_world = gn_upright_to_world(scene->up),
        .time = scene->timeline->time,
        .duration = gn_scene_duration(scene),
        .environment = scene->environment,
        .settings = scene->source->settings,
        .file_count = scene->source->files.count,
        .files = (const char *const *)scene->source->files.items,
        .variant_count = scene->source->variants.count,
        .variants = (const char *const *)scene->source->variants.items,
        .lesson = scene->source->lesson,
        .animation_count = scene->source->animations.count,
        .animations = (const char *const *)scene->source->animations.items,
    };
    for (size_t i = 0; i < scene->objects.count; i++)
        if (!scene->objects.items[i].scenery && !scene->objects.items[i].left_out)
            info.box = gn_box_union(info.box, gn_object_box(scene, &scene->objects.items[i]));
    return info;
}
