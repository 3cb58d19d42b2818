#include "app/view/state/lights.h"

#include "app/view/state/lighting.h"
#include "app/view/state/navigation.h"
#include "app/view/state/vector.h"

/* The sphere around the camera's target on which the markers of directional lights lie. It spans
 * about three quarters of the window's height, and never reaches the camera. */
static double sun_ball_radius(const gn_camera *camera, const projection *projection, int height)
{
    const double depth = view_depth(projection, camera->target);
    const double seen = (projection->orthographic ? 1 : depth) * height / projection->fy;
    return projection->orthographic ? 0.38 * seen : fmin(0.38 * seen, 0.6 * depth);
}

gn_vec3 light_marker(const gn_light *light, const gn_camera *camera, const projection *projection,
                     int height)
{
    if (light->type != GN_LIGHT_DIRECTIONAL)
        return light->position;
    return gn_step(camera->target, gn_normalize(light->direction),
                   -sun_ball_radius(camera, projection, height));
}

int light_at(const state *state, point pixel)
{
    const projection projection = state_projection(state);
    double reach = scaled(state, 16);
    int nearest = -1;
    for (int i = 0; state->display.guides != GUIDES_OFF && i < state->light_count; i++) {
        const gn_vec3 marker =
            light_marker(&state->lights[i], &state->camera, &projection, state->height);
        point seen;
        if (app_project(&projection, marker, &seen) &&
            hypot(seen.x - pixel.x, seen.y - pixel.y) < reach) {
            reach = hypot(seen.x - pixel.x, seen.y - pixel.y);
            nearest = i;
        }
    }
    return nearest;
}

static gn_light *carry_light(state *state)
{
    lighting_carry(state);
    state_moved(state);
    return lighting_edit_light(state);
}

/* A spot stays aimed at the point of its axis that is nearest to the camera's target. */
static void move_lamp(gn_light *light, gn_vec3 position, gn_vec3 target)
{
    const gn_vec3 axis = gn_normalize(light->direction);
    const double reach = gn_dot(between(light->position, target), axis);
    const gn_vec3 aim = between(position, gn_step(light->position, axis, reach));
    if (light->type == GN_LIGHT_SPOT && reach > 0 && gn_dot(aim, aim) > 0)
        light->direction = gn_normalize(aim);
    light->position = position;
}

/* A shadow frustum with a given `extent` starts at the light's position, so that must turn too. */
static void turn_sun(gn_light *light, gn_vec3 direction, gn_vec3 target)
{
    const gn_vec3 axis = gn_normalize(light->direction);
    const double reach = gn_dot(between(light->position, target), axis);
    light->direction = gn_normalize(direction);
    if (light->shadow.extent > 0)
        light->position = gn_step(gn_step(light->position, axis, reach), light->direction, -reach);
}

void light_drag(state *state, point pixel)
{
    gn_light *light = carry_light(state);
    const projection projection = state_projection(state);
    const gn_vec3 target = state->camera.target;
    if (light->type != GN_LIGHT_DIRECTIONAL) {
        move_lamp(light,
                  app_unproject(&projection, pixel, view_depth(&projection, light->position)),
                  target);
        return;
    }
    /* The marker goes where the pointer's ray meets the sphere, staying on the near or far half.
     * If the ray misses, the marker goes to the sphere's point that is nearest to the ray. */
    const double radius = sun_ball_radius(&state->camera, &projection, state->height);
    const gn_vec3 eye = app_unproject(&projection, pixel, 0);
    const gn_vec3 ray = gn_normalize(between(eye, app_unproject(&projection, pixel, radius)));
    const gn_vec3 closest = gn_step(eye, ray, gn_dot(between(eye, target), ray));
    const double half_chord = sqrt(fmax(pow(radius, 2) - pow(distance(closest, target), 2), 0));
    const gn_vec3 hit = gn_step(closest, ray, copysign(half_chord, -gn_dot(light->direction, ray)));
    turn_sun(light, between(hit, target), target);
}

void light_orbit(state *state, double turn, double rise)
{
    if (state->light_count == 0)
        return;
    gn_light *light = carry_light(state);
    const gn_vec3 up = vertical(&state->upright_to_world), target = state->camera.target;
    if (light->type == GN_LIGHT_DIRECTIONAL)
        turn_sun(light, swing(light->direction, up, turn, -rise), target);
    else
        move_lamp(light, gn_add(target, swing(between(target, light->position), up, turn, rise)),
                  target);
}

/* How far from the camera's target a new lamp stands. */
static double lamp_distance(const state *state)
{
    return 0.6 * fmin(distance(state->camera.position, state->camera.target), state_extent(state));
}

/* Turns a sun into a lamp that stands towards it, or the reverse. At the camera's target the light
 * keeps its brightness and its apparent size. */
static void convert(const state *state, gn_light *light)
{
    const gn_vec3 target = state->camera.target;
    const bool was_sun = light->type == GN_LIGHT_DIRECTIONAL;
    if (was_sun)
        light->position = navigation_reach(
            state, gn_step(target, gn_normalize(light->direction), -lamp_distance(state)));
    const double reach = fmax(distance(light->position, target), 1e-3 * state_extent(state));
    const double gain = was_sun ? reach * reach : 1 / (reach * reach);
    light->intensity = (float)fmin(light->intensity * gain, 1e29);
    if (was_sun)
        light->radius = reach * tan(light->angular_radius * DEGREE);
    else
        light->angular_radius = fmin(atan(light->radius / reach) / DEGREE, 30);
}

void light_change_type(state *state, gn_light_type type)
{
    gn_light *light = lighting_edit_light(state);
    const bool aimless = light->type == GN_LIGHT_POINT;
    if ((type == GN_LIGHT_DIRECTIONAL) != (light->type == GN_LIGHT_DIRECTIONAL))
        convert(state, light);
    const gn_vec3 aim = gn_normalize(between(light->position, state->camera.target));
    if ((aimless || light->type == GN_LIGHT_DIRECTIONAL) && gn_dot(aim, aim) > 0)
        light->direction = aim;
    light->inner_angle = fmin(light->inner_angle, light->outer_angle);
    light->type = type;
}

/* It stands in the upper left of the window, where its marker can be seen. It is as bright as suits
 * the camera's target, or a wall that it has had to stop short of. It has no size, since soft
 * shadows would make it slow to drag into place. */
void light_add(state *state)
{
    const projection projection = state_projection(state);
    const gn_vec3 target = state->camera.target;
    const point pixel = {0.25 * state->width, 0.2 * state->height};
    const double depth = view_depth(&projection, target) - lamp_distance(state) / 2;
    state->display.light = state->light_count++;
    state->display.guides = state->display.guides ? state->display.guides : GUIDES_MARKERS;
    gn_light *light = lighting_edit_light(state);
    *light = gn_light_default(GN_LIGHT_POINT);
    const gn_vec3 wanted = app_unproject(&projection, pixel, depth);
    light->position = navigation_reach(state, wanted);
    double reach = distance(light->position, target);
    if (distance(light->position, wanted) > 0)
        reach = fmin(reach, distance(light->position, navigation_pick(state, pixel).position));
    light->intensity = (float)fmin(0.5 * reach * reach, 1e29);
}
