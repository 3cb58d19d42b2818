#include "app/view/state/navigation.h"

#include "app/view/state/objects.h"
#include "app/view/state/vector.h"

/* The gaps that the camera keeps from a wall that it slides along, and from a surface that it zooms
 * towards, as shares of the scene's extent. */
static const double wall_gap = 2e-3, zoom_gap = 1e-5;

/* Draws a picture of one pixel along the ray. */
static hit cast(const state *state, gn_vec3 from, gn_vec3 towards)
{
    const gn_vec3 ahead = gn_normalize(between(from, towards));
    const gn_camera camera = {.position = from,
                              .target = gn_step(from, ahead, state_extent(state)),
                              .up = {fabs(ahead.y) > 0.7, fabs(ahead.y) <= 0.7, 0},
                              .fov = 1};
    float depth;
    gn_id object;
    const gn_output outputs[] = {{.kind = GN_OUTPUT_DEPTH, .pixels = &depth},
                                 {.kind = GN_OUTPUT_ID, .pixels = &object}};
    gn_frame_desc desc = {.scene = state->scene,
                          .camera = &camera,
                          .settings = state_settings(state, state->display.side),
                          .outputs = outputs,
                          .output_count = 2};
    desc.settings.width = desc.settings.height = 1;
    desc.settings.shadow = (gn_shadow_desc){.mode = GN_SHADOW_OFF};
    if (!gn_render(state->picker, &desc, NULL))
        return (hit){0};
    return (hit){gn_step(from, ahead, depth), object};
}

hit navigation_pick(const state *state, point pixel)
{
    const projection projection = state_projection(state);
    return cast(state, app_unproject(&projection, pixel, 0),
                app_unproject(&projection, pixel, state_extent(state)));
}

static bool is_indoors(const state *state)
{
    const gn_vec3 above = between(state->box.min, state->camera.position),
                  below = between(state->camera.position, state->box.max);
    return state->camera.ortho_height == 0 && above.x > 0 && above.y > 0 && above.z > 0 &&
           below.x > 0 && below.y > 0 && below.z > 0;
}

static bool is_way_clear(const state *state, gn_vec3 from, gn_vec3 to)
{
    const hit hit = cast(state, from, to);
    const double length = distance(from, to);
    return !hit.object ||
           distance(from, hit.position) > length + fmin(wall_gap * state_extent(state), length);
}

gn_vec3 navigation_reach(const state *state, gn_vec3 wanted)
{
    const gn_vec3 eye = state->camera.position;
    if (!is_indoors(state) || is_way_clear(state, eye, wanted))
        return wanted;
    return gn_step(eye, between(eye, cast(state, eye, wanted).position), 0.7);
}

double navigation_fov(const state *state)
{
    return 2 * atan(state->height / (2 * state_projection(state).fy)) / DEGREE;
}

void navigate_find_pivot(state *state)
{
    gn_camera *camera = &state->camera;
    if (!state->flown && !is_indoors(state))
        return;
    const hit ahead = cast(state, camera->position, camera->target);
    const gn_vec3 gaze = between(camera->position, camera->target);
    const double reach = distance(camera->position, camera->target);
    if (ahead.object && (state->flown || distance(camera->position, ahead.position) < reach)) {
        camera->target = ahead.position;
    } else if (state->flown) { /* into the open: as far ahead as the scene's middle is */
        const double middle =
            gn_dot(between(camera->position, gn_box_center(state->box)), gn_normalize(gaze));
        camera->target =
            gn_step(camera->position, gn_normalize(gaze), fmax(middle, state_extent(state) / 10));
    } else {
        return;
    }
    state->flown = false;
    state_steered(state);
}

/* If no shorter arm clears the wall either, the camera stays where it is. */
void navigate_orbit(state *state, double turn, double rise)
{
    enum { TRIES = 8 };
    const bool indoors = is_indoors(state);
    gn_camera moved = state->camera;
    camera_orbit(&moved, &state->upright_to_world, turn, rise);
    const gn_vec3 arm = between(moved.target, moved.position);
    for (int i = 0; i < TRIES; i++) {
        if (!indoors || is_way_clear(state, state->camera.position, moved.position)) {
            state->camera = moved;
            break;
        }
        moved.position = gn_step(moved.target, arm, pow(0.98, 1 << i));
    }
    state_steered(state);
}

double navigation_grip(const state *state, point pixel)
{
    const projection projection = state_projection(state);
    const hit under = navigation_pick(state, pixel);
    return view_depth(&projection, under.object ? under.position : state->camera.target);
}

void navigate_zoom(state *state, point pixel, double factor)
{
    const projection projection = state_projection(state);
    const double depth = navigation_grip(state, pixel);
    if (factor > 1 && !projection.orthographic && depth / factor < zoom_gap * state_extent(state))
        return;
    camera_zoom(&state->camera, &projection, app_unproject(&projection, pixel, depth), factor);
    state_steered(state);
}

void navigate_focus(state *state, point pixel)
{
    const hit under = navigation_pick(state, pixel);
    gn_camera *camera = &state->camera;
    if (!under.object)
        return;
    if (camera->ortho_height > 0)
        camera->position = gn_add(under.position, between(camera->target, camera->position));
    camera->target = under.position;
    state->flown = false;
    state_steered(state);
}

void navigate_frame(state *state, gn_box box)
{
    camera_frame(&state->camera, box, state->width, state->height);
    state->flown = false;
    state_steered(state);
}

void navigate_frame_all(state *state)
{
    if (state->scene)
        objects_find_box(state);
    navigate_frame(state, state->box);
}

void navigate_look_from(state *state, double azimuth, double elevation)
{
    camera_look_from(&state->camera, &state->upright_to_world, azimuth, elevation);
    navigate_frame_all(state);
}

void navigate_lens(state *state, double fov)
{
    gn_camera *camera = &state->camera;
    if (camera->ortho_height > 0)
        return;
    camera->fx = camera->fy = camera->cx = camera->cy = 0;
    camera->fov = clamp(fov, MIN_FOV, MAX_FOV);
    state_steered(state);
}

void navigate_toggle_projection(state *state)
{
    const projection projection = state_projection(state);
    navigate_find_pivot(state);
    camera_toggle_projection(&state->camera, &projection, state->height);
    state->flying = false;
    state_steered(state);
}

void navigate_toggle_flying(state *state)
{
    if (state->flying) {
        state->flying = false;
        state->fly_keys = 0;
        navigate_find_pivot(state);
        return;
    }
    if (state->camera.ortho_height > 0)
        navigate_toggle_projection(state);
    if (navigation_fov(state) < FLYING_FOV)
        navigate_lens(state, FLYING_FOV);
    state->flying = true;
}
