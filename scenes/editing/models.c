#include "scenes/editing/models.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/animation/rig_data.h"
#include "scenes/animation/timeline.h"

#include <string.h>

/* ---- Finding and placing -------------------------------------------------------------------- */

static int compare_with_root(const void *id, const void *instance)
{
    const gn_id a = *(const gn_id *)id, b = ((const gn_model_instance *)instance)->root;
    return (a > b) - (a < b);
}

gn_model_instance *gn_model_instance_of(const gn_scene *scene, const gn_object *object)
{
    return scene->models.count ? bsearch(&object->label, scene->models.items, scene->models.count,
                                         sizeof *scene->models.items, compare_with_root)
                               : NULL;
}

gn_object *gn_model_root(const gn_scene *scene, const gn_model_instance *instance)
{
    return gn_scene_object(scene, instance->root, NULL);
}

size_t gn_object_run(const gn_scene *scene, const gn_object *object)
{
    return object->part_count ? 1 : 1 + gn_model_instance_of(scene, object)->asset->node_count;
}

bool gn_model_place(gn_object *root, const gn_model_instance *instance, const gn_transform *pose,
                    gn_error *err)
{
    const size_t count = instance->asset->node_count;
    for (size_t i = 0; i < count; i++) {
        const gn_transform world = gn_transform_mul(pose, &instance->nodes[i]);
        if (!gn_check_transform(&world, err))
            return false;
    }
    if (!gn_object_set_transform(root, pose, err))
        return false;
    for (size_t i = 0; i < count; i++)
        root[1 + i].transform = gn_transform_mul(&root->transform, &instance->nodes[i]);
    return true;
}

bool gn_models_follow_rig(gn_scene *scene, const gn_rig *rig, gn_error *err)
{
    GN_EACH (gn_model_instance, instance, &scene->models) {
        if (instance->asset->rig != rig)
            continue;
        for (size_t i = 0; i < rig->objects.count; i++)
            if (rig->objects.items[i].node && rig->objects.items[i].node->moves)
                instance->nodes[i] = gn_mount_transform(&rig->objects.items[i]);
        gn_object *root = gn_model_root(scene, instance);
        if (!gn_model_place(root, instance, &root->transform, err))
            return false;
    }
    return true;
}

void gn_model_instance_release(gn_model_instance *instance)
{
    free(instance->nodes);
    if (--instance->asset->instance_count == 0)
        free(instance->asset);
}

/* ---- Instances ------------------------------------------------------------------------------ */

/* Makes room for an instance whose nodes are the objects of `from` that start at index `first`. */
static bool make_room(gn_scene *scene, const gn_scene *from, size_t first, size_t count,
                      gn_error *err)
{
    size_t parts = 0, triangles = 0;
    for (size_t i = first; i < first + count; i++) {
        parts += from->objects.items[i].part_count;
        triangles += gn_object_triangles(from, &from->objects.items[i]);
    }
    return gn_scene_make_room(scene, 1 + count, parts, triangles, err) &&
           (GN_RESERVE(&scene->models, scene->models.count + 1) || GN_FAIL_MEMORY(err));
}

static bool copy_names(gn_object *objects, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(objects[i].name = gn_copy_text(objects[i].name))) {
            while (i-- > 0)
                free(objects[i].name);
            return false;
        }
    return true;
}

/* Writes an instance after the scene's last object and part, without counting it yet. Its parts
 * are still numbered as in `from`. On success the instance owns memory. */
static bool draft_instance(gn_scene *scene, const gn_scene *from, size_t first,
                           const gn_object_desc *desc, gn_model_instance *instance, gn_error *err)
{
    const size_t count = instance->asset->node_count;
    if (!make_room(scene, from, first, count, err))
        return false;
    instance->root = gn_scene_id(scene, GN_KIND_OBJECT, scene->objects.count + 1);
    gn_object *root = scene->objects.items + scene->objects.count;
    uint32_t next_part = (uint32_t)scene->parts.count;
    *root =
        (gn_object){.name = (char *)desc->name, .first_part = next_part, .label = instance->root};
    for (size_t i = 0; i < count; i++) {
        gn_object node = from->objects.items[first + i];
        memcpy(scene->parts.items + next_part, from->parts.items + node.first_part,
               node.part_count * sizeof(gn_part));
        node.first_part = next_part;
        node.label = instance->root;
        node.no_cast |= desc->no_cast;
        node.no_receive |= desc->no_receive;
        node.left_out = node.hidden;
        root[1 + i] = node;
        next_part += node.part_count;
    }
    return gn_model_place(root, instance, desc->transform ? desc->transform : &GN_IDENTITY, err) &&
           (copy_names(root, 1 + count) || GN_FAIL_MEMORY(err));
}

/* Counts the instance that has been drafted. */
static gn_id commit_instance(gn_scene *scene, gn_model_instance instance)
{
    instance.asset->instance_count++;
    scene->models.items[scene->models.count++] = instance;
    scene->node_count += instance.asset->node_count;
    gn_scene_commit_objects(scene, 1 + instance.asset->node_count);
    return instance.root;
}

static gn_id copy_model(gn_scene *scene, const gn_object *root, const gn_transform *transform,
                        gn_error *err)
{
    const gn_model_instance *original = gn_model_instance_of(scene, root);
    const size_t count = original->asset->node_count;
    gn_model_instance copy = {.asset = original->asset,
                              .nodes = gn_alloc(count, sizeof *copy.nodes)};
    if (!copy.nodes)
        return GN_FAIL_MEMORY(err);
    memcpy(copy.nodes, original->nodes, count * sizeof *copy.nodes);
    const gn_object_desc desc = {.name = root->name, .transform = transform};
    if (draft_instance(scene, scene, root + 1 - scene->objects.items, &desc, &copy, err))
        return commit_instance(scene, copy);
    free(copy.nodes);
    return 0;
}

static gn_id copy_object(gn_scene *scene, const gn_object *object, const gn_transform *transform,
                         gn_error *err)
{
    gn_part *parts = gn_alloc(object->part_count, sizeof *parts);
    if (!parts)
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < object->part_count; i++)
        parts[i] = gn_part_ids(scene, gn_object_part(scene, object, i));
    const gn_object_desc desc = {object->name, parts,           object->part_count,
                                 transform,    object->no_cast, object->no_receive};
    const gn_id id = gn_scene_add_object(scene, &desc, err);
    free(parts);
    return id;
}

gn_id gn_scene_add_instance(gn_scene *scene, gn_id object, const gn_transform *transform,
                            gn_error *err)
{
    const gn_object *found = GN_GIVEN(scene, err) ? gn_scene_object(scene, object, err) : NULL;
    return found ? (found->part_count ? copy_object : copy_model)(scene, found, transform, err) : 0;
}

/* ---- Adopting a file's content -------------------------------------------------------------- */

static void note_last_ids(const gn_scene *scene, gn_id ids[GN_KIND_COUNT])
{
    for (gn_kind kind = 0; kind < GN_KIND_COUNT; kind++)
        ids[kind] = (gn_id)gn_scene_count(scene, kind) + scene->ids[kind].removed;
}

static bool reserve_resources(gn_scene *scene, const gn_scene *donor)
{
    return GN_RESERVE(&scene->meshes, scene->meshes.count + donor->meshes.count) &&
           GN_RESERVE(&scene->materials, scene->materials.count + donor->materials.count) &&
           GN_RESERVE(&scene->textures, scene->textures.count + donor->textures.count) &&
           /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
           GN_RESERVE(&scene->timeline->rigs, scene->timeline->rigs.count + 1);
}

/* Also renumbers the parts that have been drafted. */
static void take_resources(gn_scene *scene, gn_scene *donor)
{
    for (size_t i = 0; i < donor->parts.count; i++) {
        gn_part *part = &scene->parts.items[scene->parts.count + i];
        part->mesh += (gn_id)scene->meshes.count;
        part->material += (gn_id)scene->materials.count;
    }
    GN_EACH (gn_material, material, &donor->materials) {
        for (gn_sampler *map = material->maps; map < material->maps + GN_MAP_COUNT; map++)
            map->texture += map->texture ? (gn_id)scene->textures.count : 0;
        scene->materials.items[scene->materials.count++] = *material;
    }
    GN_EACH (const gn_mesh, mesh, &donor->meshes)
        scene->meshes.items[scene->meshes.count++] = *mesh;
    GN_EACH (const gn_texture, texture, &donor->textures)
        scene->textures.items[scene->textures.count++] = *texture;
    donor->meshes.count = donor->textures.count = 0;
}

static void take_rig(gn_scene *scene, gn_scene *donor, gn_asset *asset)
{
    if (donor->timeline->rigs.count == 0)
        return;
    asset->rig = donor->timeline->rigs.items[--donor->timeline->rigs.count];
    asset->rig->placements.count = 0;
    GN_EACH (gn_deformer, deformer, &asset->rig->deformers)
        deformer->mesh += asset->ids_before[GN_KIND_MESH];
    scene->timeline->rigs.items[scene->timeline->rigs.count++] = asset->rig;
}

gn_id gn_scene_adopt_model(gn_scene *scene, gn_scene *donor, const gn_object_desc *desc,
                           gn_error *err)
{
    const size_t count = donor->objects.count;
    gn_model_instance instance = {.asset = gn_alloc_zero(1, sizeof *instance.asset),
                                  .nodes = gn_alloc(count, sizeof *instance.nodes)};
    if ((instance.asset && instance.nodes && reserve_resources(scene, donor)) ||
        GN_FAIL_MEMORY(err)) {
        instance.asset->node_count = count;
        for (size_t i = 0; i < count; i++)
            instance.nodes[i] = donor->objects.items[i].transform;
        if (draft_instance(scene, donor, 0, desc, &instance, err)) {
            note_last_ids(scene, instance.asset->ids_before);
            take_resources(scene, donor);
            take_rig(scene, donor, instance.asset);
            note_last_ids(scene, instance.asset->last_ids);
            return commit_instance(scene, instance);
        }
    }
    free(instance.asset);
    free(instance.nodes);
    return 0;
}
