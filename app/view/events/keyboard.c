/* What each key does. */
#include "app/view/events/events.h"

#include "app/view/controls/controls.h"
#include "app/view/state/navigation.h"
#include "app/view/state/objects.h"
#include "app/view/state/vector.h"
#include "base/memory.h"

/* The flying keys are scancodes, so that they lie side by side on every keyboard layout. */
static const struct {
    SDL_Scancode key;
    gn_vec3 step;
} fly_keys[] = {
    {SDL_SCANCODE_W, {0, 0, 1}},  {SDL_SCANCODE_S, {0, 0, -1}}, {SDL_SCANCODE_D, {1, 0, 0}},
    {SDL_SCANCODE_A, {-1, 0, 0}}, {SDL_SCANCODE_E, {0, 1, 0}},  {SDL_SCANCODE_Q, {0, -1, 0}},
    {SDL_SCANCODE_C, {0, -1, 0}},
};

static unsigned fly_bit(SDL_Scancode key)
{
    for (size_t i = 0; i < GN_COUNT(fly_keys); i++)
        if (fly_keys[i].key == key)
            return 1U << i;
    return 0;
}

/* A finger that slips off the flying keys must not quit, reload or jump to another view. */
static bool is_beside_fly_keys(SDL_Keysym key)
{
    return key.sym == SDLK_q || key.scancode == SDL_SCANCODE_R || key.scancode == SDL_SCANCODE_X ||
           key.scancode == SDL_SCANCODE_Z ||
           (key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_4);
}

bool keyboard_is_flying(const state *state)
{
    return state->flying && state->fly_keys;
}

void keyboard_fly(state *state, double seconds)
{
    const double haste = state->pointer.modifiers & KMOD_SHIFT ? 4 : 1;
    const double length = seconds * haste * state->fly_speed * state_extent(state);
    for (size_t i = 0; i < GN_COUNT(fly_keys); i++)
        if (state->fly_keys & 1U << i)
            camera_fly(&state->camera, &state->upright_to_world,
                       gn_scale(fly_keys[i].step, length));
    state->flown = true;
    state_steered(state);
}

/* The digit 1 to 9 of a key in the number row or on the keypad; 0 for any other key. */
static int digit_of(SDL_Scancode key)
{
    if (key >= SDL_SCANCODE_1 && key <= SDL_SCANCODE_9)
        return (int)key - SDL_SCANCODE_1 + 1;
    return key >= SDL_SCANCODE_KP_1 && key <= SDL_SCANCODE_KP_9 ? (int)key - SDL_SCANCODE_KP_1 + 1
                                                                : 0;
}

static void press_digit(state *state, int digit, bool opposite)
{
    const double step = 15, isometric = asin(1 / sqrt(3)) / DEGREE;
    if (digit == 1 || digit == 3) {
        navigate_look_from(state, (digit == 3 ? 90 : 0) + (opposite ? 180 : 0), 0);
    } else if (digit == 7) {
        navigate_look_from(state, 0, opposite ? -90 : 90);
    } else if (digit == 9) {
        navigate_look_from(state, opposite ? 225 : 45, isometric);
    } else if (digit == 5) {
        controls_step_named(state, TAB_MODEL, "Orthographic", 1);
    } else {
        navigate_find_pivot(state);
        navigate_orbit(state, step * ((digit == 6) - (digit == 4)),
                       step * ((digit == 8) - (digit == 2)));
    }
}

/* A new right side copies the left side, but with exact shadows. If the left side has exact shadows
 * already, the right side gets the default ones. */
static void toggle_split(state *state)
{
    state->display.split = !state->display.split;
    state->display.side = LEFT;
    const bool exact = state_settings(state, LEFT).shadow.mode == GN_SHADOW_EXACT;
    SDL_memcpy(state->chosen[RIGHT], state->chosen[LEFT], sizeof state->chosen[LEFT]);
    controls_choose(state, RIGHT, "shadows", exact ? "auto" : "exact");
}

static void close_topmost(state *state)
{
    if (state->help)
        state->help = false;
    else if (state->notice.text[0])
        state->notice.text[0] = '\0';
    else if (state->flying)
        navigate_toggle_flying(state);
    else if (state->panel)
        state->panel = false;
    else if (state->lesson)
        state->lesson = NULL;
    else
        state->display = (display){.light = state->display.light};
}

/* Keys that step a row of the panel, and say what they chose. */
static bool press_row_key(state *state, SDL_Keycode key, int direction)
{
    static const struct {
        SDL_Keycode key;
        int tab;
        const char *label;
    } rows[] = {
        {SDLK_a, TAB_MODEL, "Animation"},     {SDLK_c, TAB_MODEL, "Camera"},
        {SDLK_g, TAB_MODEL, "Grid and axes"}, {SDLK_k, TAB_LIGHTS, "Light"},
        {SDLK_m, TAB_SHADOWS, "Shadows"},     {SDLK_l, TAB_SHADOWS, "Guides"},
        {SDLK_i, TAB_SHADOWS, "Inset"},       {SDLK_p, TAB_SHADOWS, "Probe"},
        {SDLK_v, TAB_PICTURE, "View"},        {SDLK_e, TAB_PICTURE, "Edges"},
        {SDLK_w, TAB_PICTURE, "Wireframe"},   {SDLK_s, TAB_PICTURE, "Section"},
    };
    for (size_t i = 0; i < GN_COUNT(rows); i++) {
        if (rows[i].key == key) {
            controls_step_named(state, rows[i].tab, rows[i].label, direction);
            return true;
        }
    }
    return false;
}

static void toggle_object_list(state *state)
{
    if (objects_are_listed(state))
        state->panel = false;
    else
        state_open_tab(state, TAB_OBJECTS);
    state->bare = false;
}

static void press_other_key(state *state, SDL_Keycode key)
{
    const bool picked = objects_have_outline(state);
    const bool stop = key == SDLK_PERIOD || key == SDLK_KP_PERIOD;
    if (stop && picked) {
        objects_pick(state, state->picked); /* which measures it as it is posed now */
        navigate_frame(state, state->picked_measures.box);
    } else if (stop || key == SDLK_HOME) {
        navigate_frame_all(state);
    } else if (key == SDLK_RETURN || key == SDLK_KP_ENTER) {
        state_release_camera(state);
    } else if (key == SDLK_f) {
        navigate_toggle_flying(state);
    } else if (key == SDLK_o) {
        toggle_object_list(state);
    } else if (key == SDLK_DELETE && picked) {
        state->showing = (showing){SHOW_TOGGLE, state->picked};
    } else if (key == SDLK_x) {
        toggle_split(state);
    } else if (key == SDLK_ESCAPE) {
        close_topmost(state);
        state_changed(state);
    }
}

/* The switch that a key flips, or NULL. */
static bool *switch_of(state *state, SDL_Keycode key)
{
    switch (key) {
    case SDLK_h:
    case SDLK_F1:
        return &state->help;
    case SDLK_TAB:
    case SDLK_n:
        return &state->panel;
    case SDLK_z:
        return &state->stats;
    case SDLK_u:
        return &state->bare;
    case SDLK_SPACE:
        return state->duration > 0 ? &state->playing : NULL;
    default:
        return NULL;
    }
}

static action action_of(SDL_Keycode key, bool control)
{
    static const struct {
        SDL_Keycode key;
        action action;
    } actions[] = {
        {SDLK_q, ACTION_QUIT},
        {SDLK_F11, ACTION_FULL_SCREEN},
        {SDLK_F12, ACTION_SAVE_PICTURE},
        {SDLK_F2, ACTION_SAVE_SCENE},
        {SDLK_r, ACTION_RELOAD},
        {SDLK_PAGEDOWN, ACTION_NEXT_INPUT},
        {SDLK_PAGEUP, ACTION_PREVIOUS_INPUT},
    };
    for (size_t i = 0; i < GN_COUNT(actions); i++)
        if (actions[i].key == key)
            return actions[i].action;
    return control && key == SDLK_s ? ACTION_SAVE_SCENE : ACTION_NONE;
}

/* Keys that repeat while they are held. */
static bool press_repeating_key(state *state, SDL_Keysym key)
{
    const bool control = key.mod & KMOD_CTRL;
    const int zoom = (key.sym == SDLK_PLUS || key.sym == SDLK_EQUALS || key.sym == SDLK_KP_PLUS) -
                     (key.sym == SDLK_MINUS || key.sym == SDLK_KP_MINUS);
    if (zoom && control) {
        state->ui_scale = clamp(state->ui_scale + 0.25 * zoom, 0.75, 4);
        state_changed(state);
    } else if (zoom) {
        navigate_zoom(state, (point){state->width / 2.0, state->height / 2.0}, pow(1.2, zoom));
    } else if (digit_of(key.scancode)) {
        press_digit(state, digit_of(key.scancode), control);
    } else if (key.sym == SDLK_LEFT || key.sym == SDLK_RIGHT) {
        state->playing = false;
        state_seek(state, (round(state->time * 30) + (key.sym == SDLK_RIGHT ? 1 : -1)) / 30);
    } else if (key.scancode == SDL_SCANCODE_LEFTBRACKET ||
               key.scancode == SDL_SCANCODE_RIGHTBRACKET) {
        controls_step_named(state, TAB_LIGHTS, key.mod & KMOD_SHIFT ? "Date" : "Hour",
                            key.scancode == SDL_SCANCODE_LEFTBRACKET ? -1 : 1);
        state->moving = true;
    } else if ((key.sym == SDLK_UP || key.sym == SDLK_DOWN) && objects_are_listed(state)) {
        const double next = (double)state->picked + (key.sym == SDLK_DOWN ? 1 : -1);
        objects_pick(state, (gn_id)clamp(next, 1, state->object_count));
    } else {
        return false;
    }
    return true;
}

static action press(state *state, SDL_Keysym key, bool repeated)
{
    const bool control = key.mod & KMOD_CTRL;
    if (state->flying && !control && (fly_bit(key.scancode) || is_beside_fly_keys(key))) {
        state->fly_keys |= fly_bit(key.scancode);
        return ACTION_NONE;
    }
    if (press_repeating_key(state, key) || repeated)
        return ACTION_NONE;

    const action action = action_of(key.sym, control);
    bool *flag = switch_of(state, key.sym);
    if (flag) {
        *flag = !*flag;
        state->bare &= flag == &state->bare || flag == &state->playing;
    } else if (!action && !control &&
               !press_row_key(state, key.sym, key.mod & KMOD_SHIFT ? -1 : 1)) {
        press_other_key(state, key.sym);
    }
    return action;
}

action keyboard_handle(state *state, const SDL_Event *event)
{
    if (event->type != SDL_KEYDOWN && event->type != SDL_KEYUP)
        return ACTION_NONE;
    const SDL_Keysym key = event->key.keysym;
    state->pointer.modifiers = key.mod;
    if (event->type == SDL_KEYUP) {
        state->fly_keys &= ~fly_bit(key.scancode);
        return ACTION_NONE;
    }
    /* Alt and the system key belong to the window manager, as in Alt + Tab. */
    return key.mod & (KMOD_LALT | KMOD_GUI) ? ACTION_NONE : press(state, key, event->key.repeat);
}
