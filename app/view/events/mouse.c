/* What clicks, drags and the wheel do, on the picture and on the timeline. */
#include "app/view/events/events.h"

#include "app/view/events/panel.h"
#include "app/view/state/lighting.h"
#include "app/view/state/lights.h"
#include "app/view/state/navigation.h"
#include "app/view/state/objects.h"
#include "app/view/state/vector.h"

/* The effect of a drag as long as the window is high. */
static const double degrees_per_drag = 200, zoom_per_drag = 20;

static point pixel_of(const state *state, int x, int y)
{
    return (point){(x + 0.5) * state->pixel_ratio, (y + 0.5) * state->pixel_ratio};
}

static void scrub(state *state)
{
    const app_rect track = layout_timeline(state).track;
    state->playing = false;
    state_seek(state,
               state->duration * clamp((state->pointer.at.x - track.x) / track.width, 0, 0.9999));
}

static drag press_picture(state *state)
{
    const pointer *pointer = &state->pointer;
    const bool shift = pointer->modifiers & KMOD_SHIFT, control = pointer->modifiers & KMOD_CTRL;
    if (pointer->button == SDL_BUTTON_RIGHT)
        return shift ? DRAG_LIGHT : DRAG_ZOOM;
    if (shift)
        return DRAG_PAN;
    if (pointer->button == SDL_BUTTON_MIDDLE)
        return control ? DRAG_ZOOM : DRAG_ORBIT;
    if (control)
        return DRAG_LIGHT;

    const int light = state->bare ? -1 : light_at(state, pointer->at);
    if (light >= 0) {
        state->display.light = light;
        state->playing = false;
        state_moved(state);
        return DRAG_MARKER;
    }
    if (state->display.split && fabs(pointer->at.x - layout_divider(state)) < scaled(state, 12))
        return DRAG_DIVIDER;
    return DRAG_ORBIT;
}

static drag press(state *state, int clicks)
{
    panel_layout panel;
    layout_panel(state, &panel);
    const timeline_layout timeline = layout_timeline(state);
    const point at = state->pointer.at;
    state->help = false;
    if (contains(panel.whole, at))
        return panel_press(state, &panel, clicks);
    if (contains(timeline.button, at)) {
        state->playing = !state->playing;
        return DRAG_NONE;
    }
    if (!contains(timeline.whole, at))
        return press_picture(state);
    scrub(state);
    return DRAG_TIME;
}

static void drag_camera(state *state, point from, double right, double down)
{
    const pointer *pointer = &state->pointer;
    if (pointer->drag == DRAG_ZOOM) {
        navigate_zoom(state, pointer->pressed_at, pow(zoom_per_drag, -down));
    } else if (pointer->drag == DRAG_PAN) {
        const projection projection = state_projection(state);
        camera_pan(&state->camera, &projection, pointer->grip, from, pointer->at);
        state_steered(state);
    } else if (state->flying) {
        camera_look(&state->camera, &state->upright_to_world, -right * degrees_per_drag / 2,
                    -down * degrees_per_drag / 2);
        state->flown = true;
        state_steered(state);
    } else {
        navigate_orbit(state, -right * degrees_per_drag, down * degrees_per_drag);
    }
}

static void move(state *state, point to)
{
    pointer *pointer = &state->pointer;
    const point from = pointer->at;
    const double right = (to.x - from.x) / state->height, down = (to.y - from.y) / state->height;
    pointer->at = to;
    pointer->inside = true;
    pointer->travelled |=
        hypot(to.x - pointer->pressed_at.x, to.y - pointer->pressed_at.y) > scaled(state, 6);
    switch (pointer->drag) {
    case DRAG_NONE:
        break;
    case DRAG_MARKER:
        light_drag(state, to);
        break;
    case DRAG_LIGHT:
        light_orbit(state, right * degrees_per_drag, -down * degrees_per_drag / 2);
        break;
    case DRAG_DIVIDER:
        state->divider = clamp(to.x / state->width, 0, 1);
        break;
    case DRAG_TIME:
        scrub(state);
        break;
    case DRAG_CONTROL:
    case DRAG_SCROLL:
        panel_drag(state, from);
        break;
    default:
        drag_camera(state, from, right, down);
    }
}

static void turn_wheel(state *state, int notches, double amount)
{
    panel_layout panel;
    layout_panel(state, &panel);
    if (contains(panel.whole, state->pointer.at)) {
        panel_turn_wheel(state, &panel, notches);
    } else if (state->pointer.modifiers & KMOD_CTRL && state->camera.ortho_height == 0) {
        navigate_lens(state, navigation_fov(state) * pow(1.06, -amount));
        state_echo(state, "Lens: %.0f°", navigation_fov(state));
    } else if (state->flying) {
        state->fly_speed = clamp(state->fly_speed * pow(1.25, amount), 1e-5, 10);
    } else {
        navigate_zoom(state, state->pointer.at, pow(1.15, amount));
    }
}

static void push_button(state *state, const SDL_MouseButtonEvent *event)
{
    pointer *pointer = &state->pointer;
    if (pointer->drag != DRAG_NONE)
        return;
    pointer->at = pointer->pressed_at = pixel_of(state, event->x, event->y);
    pointer->button = event->button;
    pointer->travelled = false;
    pointer->drag = press(state, event->clicks);
    if (pointer->drag == DRAG_PAN)
        pointer->grip = navigation_grip(state, pointer->at);
    if ((pointer->drag == DRAG_ORBIT && !state->flying) || pointer->drag == DRAG_LIGHT)
        navigate_find_pivot(state);
}

static void release_button(state *state, const SDL_MouseButtonEvent *event)
{
    pointer *pointer = &state->pointer;
    const drag drag = pointer->drag;
    if (event->button != pointer->button)
        return;
    pointer->drag = DRAG_NONE;
    lighting_put_down(state);
    if (pointer->travelled)
        return;
    if (drag == DRAG_CONTROL)
        panel_click(state);
    else if (drag == DRAG_ORBIT && (event->clicks == 2 || event->button == SDL_BUTTON_MIDDLE))
        navigate_focus(state, pointer->at);
    else if (drag == DRAG_ORBIT && objects_are_listed(state))
        objects_pick(state, navigation_pick(state, pointer->at).object);
}

void mouse_handle(state *state, const SDL_Event *event)
{
    if (event->type == SDL_MOUSEBUTTONDOWN)
        push_button(state, &event->button);
    else if (event->type == SDL_MOUSEBUTTONUP)
        release_button(state, &event->button);
    else if (event->type == SDL_MOUSEMOTION)
        move(state, pixel_of(state, event->motion.x, event->motion.y));
    else if (event->type == SDL_MOUSEWHEEL)
        turn_wheel(state, event->wheel.y, event->wheel.preciseY);
    else if (event->type == SDL_WINDOWEVENT && event->window.event == SDL_WINDOWEVENT_LEAVE)
        state->pointer.inside = false;
}
