/* Building a scene and asking about it. Its lights are in lights.c. */
#include "scenes/scene.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/format.h"
#include "scenes/lights.h"
#include "scenes/rig.h"
#include "scenes/words.h"

gn_scene *gn_scene_create(gn_error *err)
{
    gn_scene *scene = gn_alloc_zero(1, sizeof *scene);
    if (!scene) {
        (void)GN_FAIL_MEMORY(err);
        return NULL;
    }
    scene->anchor = scene->sweep = GN_EMPTY_BOX;
    scene->team = gn_team_make(0);
    return scene;
}

void gn_scene_destroy(gn_scene *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < scene->textures.count; i++)
        gn_texture_release(&scene->textures.items[i]);
    for (size_t i = 0; i < scene->meshes.count; i++)
        gn_mesh_release(&scene->meshes.items[i]);
    for (size_t i = 0; i < scene->objects.count; i++)
        free(scene->objects.items[i].name);
    for (size_t i = 0; i < scene->rigs.count; i++)
        gn_rig_destroy(scene->rigs.items[i]);
    for (size_t i = 0; i < scene->files.count; i++)
        free(scene->files.items[i]);
    free(scene->textures.items);
    free(scene->materials.items);
    free(scene->meshes.items);
    free(scene->parts.items);
    free(scene->objects.items);
    free(scene->lights.items);
    free(scene->tracks.items);
    free(scene->cameras.items);
    free(scene->rigs.items);
    free(scene->files.items);
    free(scene->folder);
    json_decref(scene->document);
    json_decref(scene->texture_ids);
    free(scene);
}

bool gn_check_id(gn_id id, size_t count, const char *what, gn_error *err)
{
    return (id >= 1 && id <= count) ||
           GN_FAIL(err, GN_ERR_INPUT, "there is no %s %u: the scene has %zu", what, id, count);
}

gn_id gn_scene_add_texture(gn_scene *scene, const gn_texture_desc *desc, gn_error *err)
{
    if (!GN_RESERVE(&scene->textures, scene->textures.count + 1))
        return GN_FAIL_MEMORY(err);
    if (!gn_texture_build(&scene->textures.items[scene->textures.count], desc, err))
        return 0;
    return (gn_id)++scene->textures.count;
}

gn_material gn_material_default(void)
{
    return (gn_material){
        .color = {1, 1, 1},
        .alpha = 1,
        .alpha_cutoff = 0.5f,
        .roughness = 0.5f,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .shininess = 32,
        .specular_color = {1, 1, 1},
        .double_sided = true,
    };
}

static bool all_finite(const float *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return false;
    return true;
}

static bool check_sampler(const gn_scene *scene, const gn_sampler *sampler, gn_error *err)
{
    if (sampler->uv_set != 0 && sampler->uv_set != 1)
        return GN_FAIL(err, GN_ERR_INPUT, "a UV set is 0 or 1, not %d", sampler->uv_set);
    if ((unsigned)sampler->wrap_u > GN_WRAP_MIRROR || (unsigned)sampler->wrap_v > GN_WRAP_MIRROR)
        return GN_FAIL(err, GN_ERR_INPUT, "unknown wrap mode");
    if (!all_finite(sampler->uv_matrix[0], 3) || !all_finite(sampler->uv_matrix[1], 3))
        return GN_FAIL(err, GN_ERR_INPUT, "a UV matrix is not finite");
    return !sampler->texture ||
           gn_check_id(sampler->texture, scene->textures.count, "texture", err);
}

static bool check_material(const gn_scene *scene, const gn_material *material, gn_error *err)
{
    const float rest[] = {material->normal_scale, material->occlusion_strength,
                          material->specular_color.r, material->specular_color.g,
                          material->specular_color.b};
    if (!all_finite(rest, GN_COUNT(rest)))
        return GN_FAIL(err, GN_ERR_INPUT, "a factor is not finite");
    for (int map = 0; map < GN_MAP_COUNT; map++)
        if (!check_sampler(scene, &material->maps[map], err))
            return false;
    return gn_record_check(&gn_material_record, material, err);
}

gn_id gn_scene_add_material(gn_scene *scene, const gn_material *material, gn_error *err)
{
    const gn_material copy = *material; /* it may be one of the scene's, which growing moves */
    if (!check_material(scene, &copy, err)) {
        gn_error_prefix(err, "material: ");
        return 0;
    }
    if (!GN_PUSH(&scene->materials, copy))
        return GN_FAIL_MEMORY(err);
    return (gn_id)scene->materials.count;
}

gn_id gn_scene_add_mesh(gn_scene *scene, const gn_mesh_desc *desc, gn_error *err)
{
    if (!GN_RESERVE(&scene->meshes, scene->meshes.count + 1))
        return GN_FAIL_MEMORY(err);
    if (!gn_mesh_build(&scene->meshes.items[scene->meshes.count], desc, false, &scene->team, err))
        return 0;
    return (gn_id)++scene->meshes.count;
}

gn_box gn_object_box(const gn_scene *scene, const gn_object *object)
{
    gn_box box = GN_EMPTY_BOX;
    for (size_t i = 0; i < object->part_count; i++) {
        const gn_id id = scene->parts.items[object->first_part + i].mesh;
        const gn_mesh *mesh = &scene->meshes.items[id - 1];
        const gn_box local = {gn_add(mesh->geometry.box.min, mesh->origin),
                              gn_add(mesh->geometry.box.max, mesh->origin)};
        box = gn_box_union(box, gn_box_transform(&object->transform, local));
    }
    return box;
}

static bool check_transform(const gn_transform *transform, gn_error *err)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!gn_check_range(transform->m[row][column], -GN_HUGE, GN_HUGE, err)) {
                gn_error_prefix(err, "transform: ");
                return false;
            }
    return true;
}

/* `*triangles` gets the scene's count with the object in it. */
static bool check_object(const gn_scene *scene, const gn_object_desc *desc, size_t *triangles,
                         gn_error *err)
{
    if (scene->objects.count >= GN_MAX_OBJECTS)
        return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d objects", GN_MAX_OBJECTS);
    if (desc->part_count == 0 || !desc->parts)
        return GN_FAIL(err, GN_ERR_INPUT, "an object needs at least one part");
    *triangles = scene->triangle_count;
    for (const gn_part *part = desc->parts; part < desc->parts + desc->part_count; part++) {
        if (!gn_check_id(part->mesh, scene->meshes.count, "mesh", err) ||
            (part->material &&
             !gn_check_id(part->material, scene->materials.count, "material", err)))
            return false;
        *triangles += scene->meshes.items[part->mesh - 1].triangle_count;
        if (*triangles > GN_MAX_SCENE_TRIANGLES)
            return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d triangles in a scene",
                           GN_MAX_SCENE_TRIANGLES);
    }
    return !desc->transform || check_transform(desc->transform, err);
}

/* Writes the parts after the scene's last, without counting them yet. */
static bool stage_parts(gn_scene *scene, const gn_object_desc *desc, gn_error *err)
{
    if (!GN_RESERVE(&scene->parts, scene->parts.count + desc->part_count))
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < desc->part_count; i++) {
        gn_part part = desc->parts[i];
        if (!part.material && !scene->default_material) {
            const gn_material material = gn_material_default();
            scene->default_material = gn_scene_add_material(scene, &material, err);
        }
        part.material = part.material ? part.material : scene->default_material;
        if (!part.material)
            return false;
        scene->parts.items[scene->parts.count + i] = part;
    }
    return true;
}

static gn_id add_object(gn_scene *scene, const gn_object_desc *desc, bool scenery, gn_error *err)
{
    size_t triangles;
    if (!check_object(scene, desc, &triangles, err) || !stage_parts(scene, desc, err))
        return 0;
    const gn_object object = {
        .name = gn_copy_text(desc->name ? desc->name : ""),
        .transform = desc->transform ? *desc->transform : GN_IDENTITY,
        .first_part = scene->parts.count,
        .part_count = desc->part_count,
        .no_cast = desc->no_cast,
        .no_receive = desc->no_receive,
        .scenery = scenery,
    };
    if (!object.name || !GN_PUSH(&scene->objects, object)) {
        free(object.name);
        return GN_FAIL_MEMORY(err);
    }
    scene->parts.count += desc->part_count;
    scene->triangle_count = triangles;
    if (!scenery) {
        scene->anchor = gn_box_union(scene->anchor, gn_object_box(scene, &object));
        scene->edited = true;
    }
    return (gn_id)scene->objects.count;
}

gn_id gn_scene_add_object(gn_scene *scene, const gn_object_desc *desc, gn_error *err)
{
    return add_object(scene, desc, false, err);
}

gn_id gn_scene_add_scenery(gn_scene *scene, const char *name, gn_part part,
                           const gn_transform *transform, gn_error *err)
{
    const gn_object_desc desc = {
        .name = name, .parts = &part, .part_count = 1, .transform = transform, .no_cast = true};
    return add_object(scene, &desc, true, err);
}

bool gn_scene_move_object(gn_scene *scene, gn_id object, const gn_transform *transform,
                          gn_error *err)
{
    if (!gn_check_id(object, scene->objects.count, "object", err) ||
        !check_transform(transform, err))
        return false;
    scene->objects.items[object - 1].transform = *transform;
    scene->edited = true;
    return true;
}

bool gn_scene_get_object(const gn_scene *scene, gn_id object, gn_object_info *info, gn_error *err)
{
    if (!gn_check_id(object, scene->objects.count, "object", err))
        return false;
    const gn_object *found = &scene->objects.items[object - 1];
    *info = (gn_object_info){.name = found->name,
                             .transform = found->transform,
                             .box = gn_object_box(scene, found),
                             .scenery = found->scenery};
    return true;
}

/* Brings a colour into range, since this call has no way to refuse one. NaN becomes 0. */
static gn_rgb in_range(gn_rgb color)
{
    const float max = (float)(GN_HUGE / 2);
    return (gn_rgb){GN_CLAMP(color.r, 0, max), GN_CLAMP(color.g, 0, max),
                    GN_CLAMP(color.b, 0, max)};
}

void gn_scene_set_environment(gn_scene *scene, const gn_environment *environment)
{
    scene->environment.ambient = in_range(environment->ambient);
    scene->environment.background = in_range(environment->background);
}

bool gn_scene_set_time(gn_scene *scene, double seconds, gn_error *err)
{
    if (!gn_check_range(seconds, -GN_HUGE, GN_HUGE, err)) {
        gn_error_prefix(err, "time: ");
        return false;
    }
    const bool edited = scene->edited;
    bool ok = true;
    scene->time = seconds;
    for (size_t i = 0; ok && i < scene->rigs.count; i++)
        ok = gn_rig_pose(scene->rigs.items[i], scene, seconds, err);
    scene->edited = edited;
    gn_lights_follow_time(scene);
    return ok;
}

gn_scene_info gn_scene_get_info(const gn_scene *scene)
{
    gn_scene_info info = {
        .object_count = scene->objects.count,
        .light_count = scene->lights.count,
        .camera_count = scene->cameras.count,
        .triangle_count = scene->triangle_count,
        .box = GN_EMPTY_BOX,
        .time = scene->time,
        .environment = scene->environment,
        .settings = scene->settings,
        .file_count = scene->files.count,
        .files = (const char *const *)scene->files.items,
    };
    for (size_t i = 0; i < scene->objects.count; i++)
        if (!scene->objects.items[i].scenery)
            info.box = gn_box_union(info.box, gn_object_box(scene, &scene->objects.items[i]));
    for (size_t i = 0; i < scene->rigs.count; i++)
        info.duration = GN_MAX(info.duration, gn_rig_duration(scene->rigs.items[i]));
    for (size_t i = 0; i < scene->lights.count; i++)
        info.duration = GN_MAX(info.duration, fabs(scene->lights.items[i].orbit_seconds));
    return info;
}
