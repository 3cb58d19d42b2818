#include "app/view/state/lighting.h"

#include "base/assert.h"
#include "base/scalar.h"

#include <math.h>
#include <string.h>

gn_light *lighting_edit_light(state *state)
{
    GN_ASSERT(state->display.light < state->light_count);
    state->light_edited[state->display.light] = state->lighting_touched = true;
    return &state->lights[state->display.light];
}

gn_sun_desc *lighting_edit_sun(state *state)
{
    state->has_sun = state->sun_edited = state->lighting_touched = true;
    state->light_edited[0] |= state->light_off[0];
    state->light_off[0] = false;
    return &state->sun;
}

void lighting_remove_light(state *state)
{
    const int index = state->display.light;
    GN_ASSERT(index < state->light_count);
    lighting_put_down(state);
    state->light_count--;
    for (int i = index; i < state->light_count; i++) {
        state->lights[i] = state->lights[i + 1];
        state->light_ids[i] = state->light_ids[i + 1];
        state->light_edited[i] = state->light_edited[i + 1];
        state->light_off[i] = state->light_off[i + 1];
    }
    state->light_ids[state->light_count] = 0;
    state->light_edited[state->light_count] = state->light_off[state->light_count] = false;
    state->display.light = GN_MAX(GN_MIN(index, state->light_count - 1), 0);
    if (index == 0)
        state->has_sun = state->sun_edited = false;
    state->lighting_touched = true;
}

void lighting_carry(state *state)
{
    const int index = state->display.light;
    if (state->carried != index + 1)
        lighting_put_down(state);
    if (state->lights[index].marker)
        state->carried = index + 1;
}

void lighting_put_down(state *state)
{
    if (!state->carried)
        return;
    state->light_edited[state->carried - 1] = true;
    state->carried = 0;
    state_moved(state);
}

bool lighting_has_image(const state *state)
{
    return state->image == IMAGE_OWN ? state->images[IMAGE_OWN] != 0 : state->image != IMAGE_NONE;
}

/* The input's own lights have the same ids in the new scene, but their textures may not. */
static void carry_over(state *state, const gn_scene *scene)
{
    for (int i = 0; i < state->light_count; i++) {
        gn_light loaded = {0};
        if (!gn_scene_get_light(scene, state->light_ids[i], &loaded, NULL))
            state->light_ids[i] = 0;
        state->lights[i].projection = loaded.projection;
        state->light_edited[i] = true;
    }
    state->sun_edited = state->has_sun;
}

void lighting_adopt(state *state, const gn_scene *scene, const gn_scene_info *info, bool keep)
{
    const gn_environment *environment = &info->environment;
    state->carried = 0;
    memset(state->images, 0, sizeof state->images);
    state->images[IMAGE_OWN] = environment->image;
    if (keep && state->lighting_touched) {
        carry_over(state, scene);
        return;
    }
    state->environment = *environment;
    state->ambient_factor = 1;
    state->image_intensity = environment->intensity == 0 ? 1 : fmaxf(environment->intensity, 0);
    state->image = IMAGE_OWN;
    state->light_count = (int)info->light_count;
    if (state->display.light >= state->light_count)
        state->display.light = 0;
    for (int i = 0; i < GN_MAX_LIGHTS; i++)
        state->light_ids[i] = i < state->light_count ? (gn_id)i + 1 : 0;
    memset(state->light_edited, 0, sizeof state->light_edited);
    memset(state->light_off, 0, sizeof state->light_off);
    state->sun_edited = state->lighting_touched = false;
    state->has_sun = gn_scene_get_sun(scene, &state->sun);
    lighting_read(state, scene);
}

void lighting_read(state *state, const gn_scene *scene)
{
    for (int i = 0; i < state->light_count; i++)
        if (!state->light_edited[i] && !state->light_off[i])
            gn_scene_get_light(scene, state->light_ids[i], &state->lights[i], NULL);
    if (state->carried)
        state->lights[state->carried - 1].marker = true;
}

static bool add_built_in_image(state *state, gn_scene *scene, gn_error *err)
{
    static const char *const NAMES[IMAGE_COUNT] = {[IMAGE_STUDIO] = "studio", [IMAGE_SKY] = "sky"};
    gn_id *id = &state->images[state->image];
    if (*id || !NAMES[state->image])
        return true;
    *id = gn_scene_add_environment_image(
        scene, &(gn_environment_image_desc){.name = NAMES[state->image]}, err);
    return *id != 0;
}

static bool write_environment(state *state, gn_scene *scene, gn_error *err)
{
    const bool ok = add_built_in_image(state, scene, err);
    const gn_rgb ambient = state->environment.ambient;
    const float factor = state->ambient_factor;
    gn_environment environment = state->environment;
    environment.ambient = (gn_rgb){ambient.r * factor, ambient.g * factor, ambient.b * factor};
    environment.image = state->images[state->image];
    environment.intensity = state->image_intensity > 0 ? state->image_intensity : -1;
    gn_scene_set_environment(scene, &environment);
    return ok;
}

/* A light that has gone or become the true sun may have had an orbit. */
static void renew_duration(state *state, const gn_scene *scene)
{
    if (state->duration > 0)
        state->duration = gn_scene_get_info(scene).duration;
    state->playing &= state->duration > 0;
}

/* Takes out of the scene the lights that the state no longer has. Both keep them in one order. */
static bool write_removals(state *state, gn_scene *scene, gn_error *err)
{
    int kept = 0;
    for (gn_id id = 0; (id = gn_scene_next_id(scene, GN_KIND_LIGHT, id));) {
        if (id == state->light_ids[kept]) {
            kept++;
            continue;
        }
        if (!gn_scene_remove(scene, GN_KIND_LIGHT, id, err))
            return false;
        renew_duration(state, scene);
    }
    return true;
}

static bool write_light(state *state, gn_scene *scene, int index, gn_error *err)
{
    gn_light light = state->lights[index];
    if (state->light_off[index]) {
        light.intensity = 0;
        light.shadow.never = true;
    }
    light.marker &= !state->light_off[index] && state->carried != index + 1;
    gn_id *id = &state->light_ids[index];
    if (*id)
        return gn_scene_set_light(scene, *id, &light, err);
    *id = gn_scene_add_light(scene, &light, err);
    return *id != 0;
}

/* The sun may be one light more. */
static bool write_sun(state *state, gn_scene *scene, gn_error *err)
{
    const bool ok = gn_scene_set_sun(scene, &state->sun, err);
    const gn_id last = state->light_count > 0 ? state->light_ids[state->light_count - 1] : 0;
    const gn_id added = gn_scene_next_id(scene, GN_KIND_LIGHT, last);
    if (added && state->light_count < GN_MAX_LIGHTS)
        state->light_ids[state->light_count++] = added;
    lighting_read(state, scene);
    renew_duration(state, scene);
    return ok;
}

bool lighting_write(state *state, gn_scene *scene, gn_error *err)
{
    bool ok = write_environment(state, scene, err);
    ok &= write_removals(state, scene, err);
    for (int i = 0; i < state->light_count; i++) {
        if (state->light_edited[i])
            ok &= write_light(state, scene, i, err);
        state->light_edited[i] = false;
    }
    if (state->sun_edited)
        ok &= write_sun(state, scene, err);
    state->sun_edited = false;
    state->has_sun = gn_scene_get_sun(scene, &(gn_sun_desc){0}); /* until light 0 is aimed anew */
    return ok;
}
