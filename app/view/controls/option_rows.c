/* The library's options as rows: where each belongs, and when it applies. */
#include "app/view/controls/rows.h"

#include "app/view/state/lighting.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* What an option may need of a light, or of the frame, to have any effect. */
enum {
    CASTS = 1 << 0,
    TEXELS = 1 << 1,
    KERNEL = 1 << 2,
    RADIUS = 1 << 3,
    TAPS = 1 << 4,
    BLOCKERS = 1 << 5,
    LIGHT_SAMPLES = 1 << 6,
    BIASED = 1 << 7,
    SUN = 1 << 8,
    SPOT = 1 << 9,
    LAMP = 1 << 10, /* a spot or a point light */
    LINES = 1 << 11,
    CUT = 1 << 12,
};

typedef struct placing {
    const char *name, *label;
    group group;
    unsigned needs;
} placing;

/* An option that is not listed goes by its name, among the picture's or the map's. */
static const placing placings[] = {
    {"aa", "pixel samples", GROUP_PICTURE, 0},
    {"tonemap", "tone map", GROUP_PICTURE, 0},
    {"no-background", "no background", GROUP_PICTURE, 0},
    {"edges", "edges", GROUP_LINES, 0},
    {"wireframe", "wireframe", GROUP_LINES, 0},
    {"line-width", "line width", GROUP_LINES, LINES},
    {"line-color", "line colour", GROUP_LINES, LINES},
    {"edge-angle", "edge angle", GROUP_LINES, LINES},
    {"section", "section", GROUP_SECTION, 0},
    {"no-caps", "no caps", GROUP_SECTION, CUT},
    {"shadows", "shadows", GROUP_SHADOWS, 0},
    {"shadow-size", "size", GROUP_SHADOWS, TEXELS},
    {"shadow-darkness", "darkness", GROUP_SHADOWS, CASTS},
    {"shadow-kernel", "kernel", GROUP_FILTER, KERNEL},
    {"shadow-radius", "radius", GROUP_FILTER, RADIUS},
    {"shadow-samples", "samples", GROUP_FILTER, TAPS},
    {"blocker-samples", "blocker samples", GROUP_FILTER, BLOCKERS},
    {"light-samples", "light samples", GROUP_FILTER, LIGHT_SAMPLES},
    {"shadow-bias", "bias", GROUP_BIAS, TEXELS},
    {"shadow-bias-texels", "bias texels", GROUP_BIAS, TEXELS | BIASED},
    {"shadow-back-faces", "back faces", GROUP_BIAS, TEXELS},
    {"shadow-depth-bits", "depth bits", GROUP_MAP, TEXELS},
    {"shadow-depth", "depth", GROUP_MAP, TEXELS | LAMP},
    {"cascades", "cascades", GROUP_MAP, TEXELS | SUN},
    {"shadow-extent", "extent", GROUP_MAP, TEXELS | SUN},
    {"shadow-fov", "field of view", GROUP_MAP, TEXELS | SPOT},
    {"shadow-near", "near", GROUP_MAP, TEXELS},
    {"shadow-far", "far", GROUP_MAP, TEXELS},
    {"shadow-outside", "outside", GROUP_MAP, TEXELS},
    {"shadow-outside-dark", "outside dark", GROUP_MAP, TEXELS},
};

static placing placing_of(const gn_option *option)
{
    for (size_t i = 0; i < GN_COUNT(placings); i++)
        if (strcmp(placings[i].name, option->name) == 0)
            return placings[i];
    return (placing){option->name, option->name, option->per_light ? GROUP_MAP : GROUP_PICTURE, 0};
}

/* In the mode "auto", any option of a map selects a mode that has one. */
static unsigned traits_of_filter(gn_shadow_mode mode, gn_shadow_kernel kernel, bool soft)
{
    switch (mode) {
    case GN_SHADOW_OFF:
        return 0;
    case GN_SHADOW_EXACT:
        return CASTS | (soft ? LIGHT_SAMPLES : 0);
    case GN_SHADOW_HARD:
        return CASTS | TEXELS;
    case GN_SHADOW_VARIANCE:
        return CASTS | TEXELS | RADIUS;
    case GN_SHADOW_PCF:
    case GN_SHADOW_PCSS:
        if (mode == GN_SHADOW_PCSS && soft)
            return CASTS | TEXELS | TAPS | BLOCKERS;
        return CASTS | TEXELS | KERNEL | (kernel == GN_KERNEL_BILINEAR ? 0 : RADIUS) |
               (kernel == GN_KERNEL_POISSON || kernel == GN_KERNEL_DISC ? TAPS : 0);
    default:
        return CASTS | TEXELS | KERNEL | RADIUS | TAPS | BLOCKERS;
    }
}

static unsigned traits_of_light(const gn_light *light, const gn_shadow_desc *frame)
{
    const gn_shadow_desc *own = &light->shadow;
    const bool sun = light->type == GN_LIGHT_DIRECTIONAL;
    if (own->never)
        return 0;
    return traits_of_filter(frame->mode ? frame->mode : own->mode,
                            frame->kernel ? frame->kernel : own->kernel,
                            (sun ? light->angular_radius : light->radius) > 0) |
           ((frame->bias ? frame->bias : own->bias) == GN_BIAS_NONE ? 0 : BIASED) |
           (sun ? SUN : LAMP) | (light->type == GN_LIGHT_SPOT ? SPOT : 0);
}

/* Shadow options go to every light, so one light that meets the needs is enough. An environment
 * counts as a soft sun, since it may hold one. */
static bool is_met(const state *state, const gn_settings *settings, unsigned needs)
{
    const gn_vec3 cut = settings->section.normal;
    const unsigned of_frame = (settings->edges || settings->wireframe ? LINES : 0) |
                              (cut.x != 0 || cut.y != 0 || cut.z != 0 ? CUT : 0);
    needs &= ~of_frame;
    for (int i = 0; needs && i < state->light_count; i++)
        if (!state->light_off[i] &&
            !(needs & ~traits_of_light(&state->lights[i], &settings->shadow)))
            return true;
    const gn_light sun = {.angular_radius = 1, .shadow = state->environment.shadow};
    const unsigned traits =
        lighting_has_image(state) ? traits_of_light(&sun, &settings->shadow) : 0;
    return !(needs & ~(traits | (traits & CASTS ? LIGHT_SAMPLES : 0)));
}

/* The value to show for an option. A shadow option that the settings do not override shows the
 * selected light's own value. gn_option_set adds a shadow option to the mask `shadow.named`, so a
 * mask that grows tells that the option had not been overridden. */
static gn_option_text text_in_effect(const state *state, int side, const gn_option *option)
{
    const gn_settings settings = state_settings(state, side);
    const gn_option_text text = gn_option_format(option, &settings);
    gn_settings named = settings;
    gn_option_set(option, &named, text.text, NULL);
    if (named.shadow.named == settings.shadow.named || state->light_count == 0)
        return text;
    named.shadow = state->lights[state->display.light].shadow;
    return gn_option_format(option, &named);
}

/* The first value that a number takes when stepped from "auto", chosen to give a usable picture. */
static double start_of(const state *state, const gn_option *option)
{
    if (strcmp(option->name, "shadow-fov") == 0)
        return 60;
    if (strcmp(option->name, "shadow-far") == 0)
        return 2 * state_extent(state);
    const bool is_length = option->max > 1e6 && option->kind == GN_OPTION_NUMBER;
    return is_length ? state_extent(state) / 4 : 1;
}

static control option_control(const state *state, int side, size_t index)
{
    const gn_option *option = gn_option_get(index);
    const gn_option_text now = text_in_effect(state, side, option);
    control made = {
        .help = option->help,
        .kind = option->kind,
        .min = option->min,
        .max = option->max,
        .start = start_of(state, option),
        .takes_auto = strcmp(option->preset, "auto") == 0,
        .custom = strcmp(now.text, option->preset) != 0,
        .value = strcmp(now.text, "auto") == 0 ? NAN : 0,
        .place = index,
        .type = FIELD_OPTION,
    };
    gn_number_parse(now.text, &made.value);
    snprintf(made.label, sizeof made.label, "%s", placing_of(option).label);
    control_print(&made, "%s", now.text);
    if (option->kind == GN_OPTION_FLAG)
        made.value = strcmp(now.text, "true") == 0;
    for (int i = 0; option->kind == GN_OPTION_CHOICE && option->choices[i]; i++) {
        made.choices[i] = option->choices[i];
        if (strcmp(now.text, option->choices[i]) == 0)
            made.value = i;
    }
    return made;
}

static size_t option_index(const char *name)
{
    size_t index = 0;
    while (strcmp(gn_option_get(index)->name, name) != 0)
        index++;
    return index;
}

void controls_choose(state *state, int side, const char *name, const char *text)
{
    gn_option_text *chosen = &state->chosen[side][option_index(name)];
    snprintf(chosen->text, sizeof chosen->text, "%s", text);
    state_changed(state);
}

void controls_describe_side(const state *state, int side, char *text, size_t size)
{
    size_t length = 0;
    text[0] = '\0';
    for (size_t i = 0; gn_option_get(i) && length < size; i++) {
        const control own = option_control(state, side, i), other = option_control(state, !side, i);
        if (i == option_index("shadows") || (own.custom && strcmp(own.text, other.text) != 0))
            length += (size_t)snprintf(text + length, size - length, "%s%s %s", length ? ", " : "",
                                       own.label, own.text);
    }
}

void rows_add_options(rows *rows, group group)
{
    const state *state = rows->state;
    const gn_settings settings = state_settings(state, state->display.side);
    const gn_option *option;
    for (size_t i = 0; i < MAX_OPTIONS && (option = gn_option_get(i)); i++) {
        const placing placing = placing_of(option);
        if (placing.group == group && option->kind <= GN_OPTION_NUMBER)
            rows_add(rows, option_control(state, state->display.side, i))->greyed =
                !is_met(state, &settings, placing.needs);
    }
}

bool options_are_custom(const state *state, group group)
{
    for (size_t i = 0; gn_option_get(i); i++)
        if (placing_of(gn_option_get(i)).group == group &&
            option_control(state, state->display.side, i).custom)
            return true;
    return false;
}
