/* Removing things. The arrays close up and keep their order, so what is left is the scene that
 * would have been built without them. All that can fail is done before anything changes. */
#include "base/error.h"
#include "scenes/animation/rig_data.h"
#include "scenes/animation/timeline.h"
#include "scenes/editing/models.h"
#include "scenes/source.h"
#include "scenes/staging/lighting.h"

#include <string.h>

/* Takes `length` items out of a GN_ARRAY, from index `first` on. */
#define ERASE(array, first, length)                                                                \
    erase((array)->items, &(array)->count, sizeof *(array)->items, first, length)

static void erase(void *items, size_t *count, size_t size, size_t first, size_t length)
{
    char *gap = (char *)items + first * size;
    *count -= length;
    memmove(gap, gap + length * size, (*count - first) * size);
}

static void erase_ids(gn_scene *scene, gn_kind kind, size_t first, size_t length)
{
    ERASE(&scene->ids[kind].listed, first, length);
    scene->ids[kind].removed += (gn_id)length;
}

/* ---- Meshes, materials and textures, to which others refer by number ------------------------ */

typedef struct user {
    gn_kind kind;
    size_t number; /* 0 for none */
} user;

/* A run of things of one kind, of which those without a user are to go. */
typedef struct sweep {
    gn_kind kind;
    size_t first, count; /* indices */
    gn_id *numbers;      /* for each of the run: not 0 if it is used, and then its new number */
    size_t removed;
    user last_user;
} sweep;

typedef void visitor(sweep *s, gn_id *number, user by);

static void visit_references(gn_scene *scene, sweep *s, visitor *visit)
{
    if (s->kind == GN_KIND_TEXTURE) {
        for (size_t i = 0; i < scene->materials.count; i++)
            for (int map = 0; map < GN_MAP_COUNT; map++)
                visit(s, &scene->materials.items[i].maps[map].texture,
                      (user){GN_KIND_MATERIAL, i + 1});
        for (size_t i = 0; i < scene->lights.count; i++)
            visit(s, &scene->lights.items[i].projection, (user){GN_KIND_LIGHT, i + 1});
        return;
    }
    for (size_t i = 0; i < scene->objects.count; i++) {
        gn_part *parts = scene->parts.items + scene->objects.items[i].first_part;
        for (size_t k = 0; k < scene->objects.items[i].part_count; k++)
            visit(s, s->kind == GN_KIND_MESH ? &parts[k].mesh : &parts[k].material,
                  (user){GN_KIND_OBJECT, i + 1});
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is a visitor */
static void mark_used(sweep *s, gn_id *number, user by)
{
    if (*number > s->first && *number <= s->first + s->count) {
        s->numbers[*number - 1 - s->first] = 1;
        s->last_user = by;
    }
}

static void renumber(sweep *s, gn_id *number, user by)
{
    (void)by;
    if (*number > s->first + s->count)
        *number -= (gn_id)s->removed;
    else if (*number > s->first)
        *number = s->numbers[*number - 1 - s->first];
}

static void erase_resources(gn_scene *scene, gn_kind kind, size_t first, size_t length)
{
    if (kind == GN_KIND_MESH) {
        for (size_t i = first; i < first + length; i++)
            gn_mesh_release(&scene->meshes.items[i]);
        ERASE(&scene->meshes, first, length);
    } else if (kind == GN_KIND_TEXTURE) {
        for (size_t i = first; i < first + length; i++)
            gn_texture_release(&scene->textures.items[i]);
        ERASE(&scene->textures, first, length);
    } else {
        ERASE(&scene->materials, first, length);
    }
    erase_ids(scene, kind, first, length);
}

static void remove_unused(gn_scene *scene, sweep *s)
{
    const size_t count = s->count;
    memset(s->numbers, 0, count * sizeof *s->numbers);
    visit_references(scene, s, mark_used);
    for (size_t i = 0; i < count;) {
        size_t unused = 0;
        while (i + unused < count && !s->numbers[i + unused])
            unused++;
        if (unused > 0)
            erase_resources(scene, s->kind, s->first + i - s->removed, unused);
        else
            s->numbers[i] = (gn_id)(s->first + i - s->removed + 1);
        s->removed += unused;
        i += GN_MAX(unused, 1);
    }
    if (s->removed > 0)
        visit_references(scene, s, renumber);
}

static bool remove_resource(gn_scene *scene, gn_kind kind, size_t number, gn_error *err)
{
    gn_id new_number = 0;
    sweep s = {.kind = kind, .first = number - 1, .count = 1, .numbers = &new_number};
    remove_unused(scene, &s);
    return s.removed > 0 ||
           GN_FAIL(err, GN_ERR_INPUT, "%s %u is in use by %s %u", gn_kind_name(kind),
                   gn_scene_id(scene, kind, number), gn_kind_name(s.last_user.kind),
                   gn_scene_id(scene, s.last_user.kind, s.last_user.number));
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void erase_objects(gn_scene *scene, gn_object *first, size_t count)
{
    const gn_box before = gn_anchor_share(scene, first, count);
    gn_anchor_unstage(scene, first);
    const size_t index = first - scene->objects.items;
    const char *earlier_name = index > 0 ? first[-1].name : NULL;
    uint32_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        gn_scene_tally(scene, &first[i], -1);
        parts += first[i].part_count;
        const char *later_name = index + i + 1 < scene->objects.count ? first[i + 1].name : NULL;
        if (first[i].name != earlier_name && first[i].name != later_name)
            free(first[i].name);
    }
    ERASE(&scene->parts, first->first_part, parts);
    ERASE(&scene->objects, index, count);
    erase_ids(scene, GN_KIND_OBJECT, index, count);
    for (size_t i = index; i < scene->objects.count; i++)
        scene->objects.items[i].first_part -= parts;
    gn_anchor_update(scene, first, 0, before);
}

/* `numbers` has room for all things of any one kind that the asset brought. */
static void remove_asset(gn_scene *scene, const gn_asset *asset, gn_id *numbers)
{
    static const gn_kind users_first[] = {GN_KIND_MESH, GN_KIND_MATERIAL, GN_KIND_TEXTURE};
    for (size_t i = 0; i < GN_COUNT(users_first); i++) {
        const gn_kind kind = users_first[i];
        const size_t first = gn_scene_count_up_to(scene, kind, asset->ids_before[kind]),
                     end = gn_scene_count_up_to(scene, kind, asset->last_ids[kind]);
        remove_unused(scene, &(sweep){kind, first, end - first, .numbers = numbers});
    }
    if (!asset->rig)
        return;
    GN_EACH (const gn_deformer, deformer, &asset->rig->deformers) {
        const gn_id kept = gn_scene_number(scene, GN_KIND_MESH, deformer->mesh, NULL);
        if (kept)
            gn_mesh_freeze(&scene->meshes.items[kept - 1]);
    }
    gn_timeline *timeline = scene->timeline;
    for (size_t i = 0; i < timeline->rigs.count; i++)
        if (timeline->rigs.items[i] == asset->rig)
            ERASE(&timeline->rigs, i, 1); /* NOLINT(bugprone-sizeof-expression): of a pointer */
    gn_rig_destroy(asset->rig);
}

static bool remove_model(gn_scene *scene, gn_model_instance *instance, gn_error *err)
{
    const gn_asset *asset = instance->asset;
    size_t most = 1;
    for (gn_kind kind = 0; kind < GN_KIND_COUNT; kind++)
        most = GN_MAX(most, asset->last_ids[kind] - asset->ids_before[kind]);
    gn_id *numbers = gn_alloc(most, sizeof *numbers);
    if (!numbers)
        return GN_FAIL_MEMORY(err);
    erase_objects(scene, gn_model_root(scene, instance), 1 + asset->node_count);
    scene->node_count -= asset->node_count;
    if (asset->instance_count == 1)
        remove_asset(scene, asset, numbers);
    free(numbers);
    gn_model_instance_release(instance);
    ERASE(&scene->models, instance - scene->models.items, 1);
    return true;
}

static bool remove_object(gn_scene *scene, gn_id id, gn_error *err)
{
    gn_object *object = gn_scene_object(scene, id, NULL);
    if (object->label != id)
        return GN_FAIL(err, GN_ERR_INPUT, "object %u is a node of model %u: hide it instead", id,
                       object->label);
    for (size_t i = 0; i < scene->markers.count; i++)
        if (scene->markers.items[i] == id)
            return GN_FAIL(err, GN_ERR_INPUT, "object %u is in use as the marker of light %u", id,
                           gn_scene_id(scene, GN_KIND_LIGHT, i + 1));
    gn_model_instance *instance = gn_model_instance_of(scene, object);
    if (instance)
        return remove_model(scene, instance, err);
    scene->has_ground &= !object->scenery;
    erase_objects(scene, object, 1);
    return true;
}

/* ---- Lights and environment images ---------------------------------------------------------- */

static void remove_light(gn_scene *scene, size_t number)
{
    gn_object *marker = gn_scene_object(scene, scene->markers.items[number - 1], NULL);
    ERASE(&scene->lights, number - 1, 1);
    ERASE(&scene->markers, number - 1, 1);
    ERASE(&scene->timeline->orbits, number - 1, 1);
    erase_ids(scene, GN_KIND_LIGHT, number - 1, 1);

    /* An automatic light that loses the other becomes an ordinary one. */
    gn_id *key = &scene->auto_lights.key;
    if (number < *key + GN_AUTO_LIGHTS)
        *key = number < *key ? *key - 1 : 0;
    if (marker) {
        const gn_id glow = gn_object_part(scene, marker, 0).material;
        erase_objects(scene, marker, 1);
        remove_resource(scene, GN_KIND_MATERIAL, glow, NULL);
    }
}

static bool remove_environment_image(gn_scene *scene, gn_id id, size_t number, gn_error *err)
{
    if (scene->environment.image == id)
        return GN_FAIL(err, GN_ERR_INPUT, "environment image %u is in use by the environment", id);
    gn_environment_map_release(&scene->environment_maps.items[number - 1]);
    ERASE(&scene->environment_maps, number - 1, 1);
    erase_ids(scene, GN_KIND_ENVIRONMENT_IMAGE, number - 1, 1);
    return true;
}

bool gn_scene_remove(gn_scene *scene, gn_kind kind, gn_id id, gn_error *err)
{
    if (!GN_GIVEN(scene, err))
        return false;
    if ((unsigned)kind >= GN_KIND_COUNT)
        return GN_FAIL(err, GN_ERR_INPUT, "unknown kind %d", (int)kind);
    const size_t number = gn_scene_number(scene, kind, id, err);
    if (!number)
        return false;
    for (gn_kind each = 0; each < GN_KIND_COUNT; each++) {
        if (scene->ids[each].removed >= GN_MAX_REMOVALS)
            return GN_FAIL(err, GN_ERR_LIMIT, "past the limit of %d removals", GN_MAX_REMOVALS);
        if (!gn_scene_list_ids(scene, each, err))
            return false;
    }
    scene->revision.changes++;
    if (kind == GN_KIND_LIGHT) {
        remove_light(scene, number);
        return true;
    }
    if (kind == GN_KIND_ENVIRONMENT_IMAGE)
        return remove_environment_image(scene, id, number, err);
    if (kind != GN_KIND_OBJECT)
        return remove_resource(scene, kind, number, err);
    const bool removed = remove_object(scene, id, err);
    scene->source->outdated |= removed;
    return removed;
}
