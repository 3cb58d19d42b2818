#include "app/view/state/state.h"

#include "app/view/state/lighting.h"
#include "app/view/state/objects.h"
#include "app/view/state/vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ECHO_MS = 2500 };

void state_init(state *state, int width, int height)
{
    memset(state, 0, sizeof *state);
    state->width = width;
    state->height = height;
    state->pixel_ratio = state->ui_scale = state->ambient_factor = 1;
    state->camera.position.z = 1;
    state->upright_to_world = GN_IDENTITY;
    state->fly_speed = 0.15;
    state->divider = 0.5;
    state->model.measures.box = GN_EMPTY_BOX;
    /* A summer afternoon at a middle latitude, where the clock shows about solar time. */
    state->sun = (gn_sun_desc){.place.latitude = 45, .when = {.date = {2026, 6, 21}, .hour = 15}};
}

void state_changed(state *state)
{
    state->revision++;
    state->moving = false;
}

void state_moved(state *state)
{
    state->revision++;
    state->moving = true;
}

void state_steered(state *state)
{
    state->steered = true;
    state_moved(state);
}

void state_release_camera(state *state)
{
    state->steered = state->flown = state->flying = false;
    state->released = true;
    state_changed(state);
}

void state_open_tab(state *state, int tab)
{
    state->panel = true;
    state->tab = tab;
    state->scroll = 0;
    state->list_follows_pick = true;
}

void state_echo(state *state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(state->echo.text, sizeof state->echo.text, format, arguments);
    va_end(arguments);
    state->echo.until_ms = gn_now_ms() + ECHO_MS;
}

void state_resize(state *state, int width, int height)
{
    if (width == state->width && height == state->height)
        return;
    camera_resize(&state->camera, state->width, state->height, width, height);
    state->width = width;
    state->height = height;
    state_moved(state);
}

void state_seek(state *state, double time)
{
    if (state->duration <= 0)
        return;
    state->time = time - floor(time / state->duration) * state->duration;
    state_moved(state);
}

gn_settings state_settings(const state *state, int side)
{
    gn_settings settings = state->base_settings;
    for (size_t i = 0; i < MAX_OPTIONS; i++)
        if (state->chosen[side][i].text[0])
            gn_option_set(gn_option_get(i), &settings, state->chosen[side][i].text, NULL);
    settings.width = state->width;
    settings.height = state->height;
    return settings;
}

projection state_projection(const state *state)
{
    return projection_make(&state->camera, state->width, state->height);
}

double state_extent(const state *state)
{
    const double diagonal = distance(state->box.min, state->box.max);
    return diagonal > 0 && !gn_box_empty(state->box) ? diagonal : 1;
}

int scaled(const state *state, int length)
{
    return (int)lround(length * state->ui_scale);
}

void state_adopt_scene(state *state, const gn_scene *scene, bool keep_lighting)
{
    const gn_scene_info info = gn_scene_get_info(scene);
    model *model = &state->model;
    model->up = info.up;
    model->has_files = info.file_count > 0;
    model->camera_count = (int)info.camera_count;
    model->animation_count = (int)info.animation_count;
    model->animations = info.animations;
    model->variant_count = (int)info.variant_count;
    model->variants = info.variants;
    state->scene = scene;
    state->upright_to_world = info.upright_to_world;
    state->time = info.time;
    state->duration = info.duration;
    state->playing &= info.duration > 0;
    state->lesson = info.lesson;
    state->pointer.drag = DRAG_NONE;
    objects_adopt(state);
    lighting_adopt(state, scene, &info, keep_lighting);
    state_changed(state);
}
