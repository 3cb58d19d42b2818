/* Adding objects to a scene, and keeping count of their parts and triangles. */
#include "base/error.h"
#include "base/vec.h"
#include "scenes/fields.h"
#include "scenes/scene.h"

#include <string.h>

gn_box gn_object_box(const gn_scene *scene, const gn_object *object)
{
    gn_box box = GN_EMPTY_BOX;
    for (size_t i = 0; i < object->part_count; i++) {
        const gn_mesh *mesh = gn_object_mesh(scene, object, i);
        const gn_box local = {gn_add(mesh->geometry.box.min, mesh->origin),
                              gn_add(mesh->geometry.box.max, mesh->origin)};
        box = gn_box_union(box, gn_box_transform(&object->transform, local));
    }
    return box;
}

bool gn_check_transform(const gn_transform *transform, gn_error *err)
{
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!gn_check_range(transform->m[row][column], -GN_HUGE, GN_HUGE, err)) {
                gn_error_prefix(err, "transform: ");
                return false;
            }
    return true;
}

gn_object *gn_scene_object(const gn_scene *scene, gn_id id, gn_error *err)
{
    const gn_id number = gn_scene_number(scene, GN_KIND_OBJECT, id, err);
    return number ? &scene->objects.items[number - 1] : NULL;
}

size_t gn_object_triangles(const gn_scene *scene, const gn_object *object)
{
    size_t triangles = 0;
    for (size_t i = 0; i < object->part_count; i++)
        triangles += gn_object_mesh(scene, object, i)->triangle_count;
    return triangles;
}

void gn_scene_tally(gn_scene *scene, const gn_object *object, int sign)
{
    size_t *triangles = object->left_out ? &scene->hidden_triangles : &scene->triangle_count;
    *triangles += (size_t)sign * gn_object_triangles(scene, object);
    scene->hidden_parts += object->left_out ? (size_t)sign * object->part_count : 0;
}

void gn_object_leave_out(gn_scene *scene, gn_object *object, bool left_out)
{
    gn_scene_tally(scene, object, -1);
    object->left_out = left_out;
    gn_scene_tally(scene, object, 1);
}

bool gn_scene_make_room(gn_scene *scene, size_t objects, size_t parts, size_t triangles,
                        gn_error *err)
{
    if (objects > GN_MAX_OBJECTS - scene->objects.count)
        return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d objects", GN_MAX_OBJECTS);
    if (parts > GN_MAX_SCENE_PARTS - scene->parts.count)
        return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d parts in a scene",
                       GN_MAX_SCENE_PARTS);
    if (triangles > GN_MAX_SCENE_TRIANGLES - scene->triangle_count - scene->hidden_triangles)
        return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %llu triangles in a scene",
                       GN_MAX_SCENE_TRIANGLES);
    return (GN_RESERVE(&scene->objects, scene->objects.count + objects) &&
            GN_RESERVE(&scene->parts, scene->parts.count + parts)) ||
           GN_FAIL_MEMORY(err);
}

void gn_scene_commit_objects(gn_scene *scene, size_t count)
{
    const gn_object *first = scene->objects.items + scene->objects.count;
    scene->objects.count += count;
    scene->revision.changes++;
    for (size_t i = 0; i < count; i++) {
        scene->parts.count += first[i].part_count;
        gn_scene_tally(scene, &first[i], 1);
    }
    if (!first->scenery) {
        gn_anchor_update(scene, first, count, GN_EMPTY_BOX);
        gn_scene_note_edit(scene);
    }
}

bool gn_part_resolve(const gn_scene *scene, gn_part *part, gn_error *err)
{
    part->mesh = gn_scene_number(scene, GN_KIND_MESH, part->mesh, err);
    return part->mesh && gn_scene_resolve(scene, GN_KIND_MATERIAL, &part->material, err);
}

gn_part gn_part_ids(const gn_scene *scene, gn_part part)
{
    return (gn_part){gn_scene_id(scene, GN_KIND_MESH, part.mesh),
                     gn_scene_id(scene, GN_KIND_MATERIAL, part.material)};
}

bool gn_part_complete(gn_scene *scene, gn_part *part, gn_error *err)
{
    if (part->material)
        return true;
    if (!gn_scene_number(scene, GN_KIND_MATERIAL, scene->default_material, NULL)) {
        const gn_material material = gn_material_default();
        if (!(scene->default_material = gn_scene_add_material(scene, &material, err)))
            return false;
    }
    part->material = gn_scene_number(scene, GN_KIND_MATERIAL, scene->default_material, NULL);
    return true;
}

/* Writes the parts after the scene's last, without counting them yet. */
static bool draft_parts(gn_scene *scene, const gn_object_desc *desc, gn_error *err)
{
    if (desc->part_count == 0 || !desc->parts)
        return GN_FAIL(err, GN_ERR_INPUT, "an object needs at least one part");
    if (!gn_scene_make_room(scene, 1, desc->part_count, 0, err))
        return false;
    gn_part *parts = scene->parts.items + scene->parts.count;
    size_t triangles = 0;
    for (size_t i = 0; i < desc->part_count; i++) {
        parts[i] = desc->parts[i];
        if (!gn_part_resolve(scene, &parts[i], err))
            return false;
        triangles += scene->meshes.items[parts[i].mesh - 1].triangle_count;
    }
    return gn_scene_make_room(scene, 0, 0, triangles, err);
}

static char *last_name(const gn_scene *scene)
{
    return scene->objects.count ? scene->objects.items[scene->objects.count - 1].name : NULL;
}

/* The last object's name if it is the same, and otherwise a copy. */
static char *name_for(const gn_scene *scene, const char *name)
{
    char *last = last_name(scene);
    return last && strcmp(last, name) == 0 ? last : gn_copy_text(name);
}

static gn_id add_object(gn_scene *scene, const gn_object_desc *desc, bool scenery, gn_error *err)
{
    gn_object object = {
        .transform = desc->transform ? *desc->transform : GN_IDENTITY,
        .first_part = (uint32_t)scene->parts.count,
        .part_count = (uint32_t)desc->part_count,
        .label = gn_scene_id(scene, GN_KIND_OBJECT, scene->objects.count + 1),
        .no_cast = desc->no_cast,
        .no_receive = desc->no_receive,
        .scenery = scenery,
    };
    if (!draft_parts(scene, desc, err) || !gn_check_transform(&object.transform, err))
        return 0;
    if (!(object.name = name_for(scene, desc->name ? desc->name : "")))
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < object.part_count; i++)
        if (!gn_part_complete(scene, &scene->parts.items[object.first_part + i], err)) {
            if (object.name != last_name(scene))
                free(object.name);
            return 0;
        }
    scene->objects.items[scene->objects.count] = object;
    gn_scene_commit_objects(scene, 1);
    return object.label;
}

gn_id gn_scene_add_object(gn_scene *scene, const gn_object_desc *desc, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(desc, err))
        return 0;
    return add_object(scene, desc, false, err);
}

gn_id gn_scene_add_scenery(gn_scene *scene, const char *name, gn_part part,
                           const gn_transform *transform, gn_error *err)
{
    const gn_object_desc desc = {
        .name = name, .parts = &part, .part_count = 1, .transform = transform, .no_cast = true};
    return add_object(scene, &desc, true, err);
}

bool gn_object_set_transform(gn_object *object, const gn_transform *transform, gn_error *err)
{
    if (!gn_check_transform(transform, err))
        return false;
    object->transform = *transform;
    return true;
}
