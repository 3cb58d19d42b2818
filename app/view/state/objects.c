#include "app/view/state/objects.h"

#include "app/view/state/vector.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

/* Past this many triangles or points, sizes come from the objects' loose boxes, which is quicker.
 */
enum { MOST_MEASURED = 10000000 };

static bool get_object(const gn_scene *scene, gn_id id, gn_object_info *object)
{
    return gn_scene_get_object(scene, id, object, NULL) && !object->scenery;
}

static void measure(const gn_scene *scene, gn_id id, gn_object_info object, measures *sum)
{
    sum->triangles += object.triangle_count;
    sum->points += object.point_count;
    if (sum->triangles + sum->points <= MOST_MEASURED)
        gn_scene_measure_object(scene, id, &object.box, NULL);
    if (!gn_box_empty(object.box))
        sum->box = gn_box_union(sum->box, object.box);
}

void objects_adopt(state *state)
{
    gn_object_info object;
    state->model.measures = (measures){.box = GN_EMPTY_BOX};
    state->object_count = state->hidden_count = 0;
    while (get_object(state->scene, (gn_id)state->object_count + 1, &object)) {
        measure(state->scene, (gn_id)++state->object_count, object, &state->model.measures);
        state->hidden_count += object.hidden;
    }
    objects_pick(state, state->picked);
    objects_find_box(state);
}

/* With nothing left to show, the box stays as it was. */
void objects_find_box(state *state)
{
    const gn_scene_info info = gn_scene_get_info(state->scene);
    gn_box tall = GN_EMPTY_BOX;
    gn_object_info object;
    for (gn_id id = 1; get_object(state->scene, id, &object); id++) {
        const gn_vec3 min = object.box.min, max = object.box.max;
        const double height = gn_dot(between(min, max), vertical(&info.upright_to_world));
        if (!object.hidden && height > 1e-4 * distance(min, max))
            tall = gn_box_union(tall, object.box);
    }
    const gn_box all = state->model.animation_count > 0 ? info.box : info.subject;
    if (!gn_box_empty(all))
        state->box = 2 * distance(tall.min, tall.max) < distance(all.min, all.max) ? tall : all;
}

void objects_pick(state *state, gn_id object)
{
    gn_object_info info;
    state->picked = get_object(state->scene, object, &info) ? object : 0;
    state->picked_measures = (measures){.box = GN_EMPTY_BOX};
    if (state->picked)
        measure(state->scene, object, info, &state->picked_measures);
    state->list_follows_pick = state->picked != 0;
}

bool objects_are_listed(const state *state)
{
    return state->panel && state->tab == TAB_OBJECTS && !state->bare;
}

bool objects_have_outline(const state *state)
{
    return state->picked && objects_are_listed(state);
}

static bool show_all_but(gn_scene *scene, int count, gn_id exception, bool shown, gn_error *err)
{
    gn_id *ids = calloc((size_t)count + 1, sizeof *ids);
    if (!ids)
        return GN_FAIL_MEMORY(err);
    size_t listed = 0;
    for (gn_id id = 1; id <= (gn_id)count; id++)
        if (id != exception)
            ids[listed++] = id;
    const bool ok = gn_scene_show_objects(scene, ids, listed, shown, err) &&
                    (!exception || gn_scene_show_object(scene, exception, !shown, err));
    free(ids);
    return ok;
}

bool objects_show(state *state, gn_scene *scene, gn_error *err)
{
    const showing asked = state->showing;
    gn_object_info object;
    state->showing = (showing){0};
    if (asked.what == SHOW_TOGGLE) {
        if (!gn_scene_get_object(scene, asked.object, &object, err) ||
            !gn_scene_show_object(scene, asked.object, object.hidden, err))
            return false;
        state->hidden_count += object.hidden ? -1 : 1;
    } else {
        if (!show_all_but(scene, state->object_count, asked.object, asked.what == SHOW_ALL, err))
            return false;
        state->hidden_count = asked.what == SHOW_ALL ? 0 : state->object_count - 1;
    }
    state->hidden_by_hand = true;
    objects_find_box(state);
    state_changed(state);
    return true;
}

bool objects_hide_alike(gn_scene *scene, const gn_scene *before, gn_error *err)
{
    gn_id *ids = calloc(gn_scene_get_info(scene).object_count + 1, sizeof *ids);
    if (!ids)
        return GN_FAIL_MEMORY(err);
    bool ok = true;
    for (int hidden = 0; ok && hidden <= 1; hidden++) {
        size_t count = 0;
        gn_object_info was, is;
        for (gn_id id = 1; get_object(before, id, &was) && get_object(scene, id, &is); id++)
            if (was.hidden == hidden && strcmp(was.name, is.name) == 0)
                ids[count++] = id;
        ok = gn_scene_show_objects(scene, ids, count, !hidden, err);
    }
    free(ids);
    return ok;
}
