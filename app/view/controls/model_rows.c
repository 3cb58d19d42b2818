/* The rows about the model, its camera and its objects. */
#include "app/view/controls/rows.h"

#include "app/view/state/navigation.h"
#include "app/view/state/vector.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

/* ---- Facts ---------------------------------------------------------------------------------- */

/* As in "1,234,567". */
static void print_count(control *row, size_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%zu", count);
    char *out = row->text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
}

static void add_measures(rows *rows, const measures *measures)
{
    const gn_box box = measures->box;
    const gn_vec3 size = gn_box_empty(box) ? (gn_vec3){0} : between(box.min, box.max);
    control_print(ADD(rows, "size", "Along X, Y and Z, in the scene's units.", FACT),
                  "%.4g × %.4g × %.4g", size.x, size.y, size.z);
    if (measures->triangles > 0 || measures->points == 0)
        print_count(ADD(rows, "triangles", "Counting every instance.", FACT), measures->triangles);
    if (measures->points > 0)
        print_count(ADD(rows, "points", "Counting every instance.", FACT), measures->points);
}

/* ---- Choices that read the input again ------------------------------------------------------ */

static const struct {
    const char *name;
    double rgb[3];
} paints[] = {
    {"its own", {0}},
    {"white", {0.9, 0.9, 0.9}},
    {"grey", {0.35, 0.35, 0.35}},
    {"black", {0.03, 0.03, 0.03}},
    {"red", {0.7, 0.05, 0.04}},
    {"orange", {0.9, 0.3, 0.03}},
    {"yellow", {0.9, 0.7, 0.06}},
    {"green", {0.1, 0.45, 0.12}},
    {"blue", {0.06, 0.22, 0.7}},
};

enum { PAINT_COUNT = GN_COUNT(paints) };

static void read_again(state *state, double unused)
{
    (void)unused;
    state->choices_changed = true;
}

static void choose_animation(state *state, double index)
{
    app_path_format(&state->choices.animation, "%s", state->model.animations[(size_t)index]);
    state->choices_changed = true;
}

static void choose_variant(state *state, double number)
{
    app_path_format(&state->choices.variant, "%s",
                    number > 0 ? state->model.variants[(size_t)number - 1] : "");
    state->choices_changed = true;
}

static void choose_paint(state *state, double index)
{
    app_numbers *color = &state->choices.color;
    color->count = index > 0 ? 3 : 0;
    memcpy(color->values, paints[(size_t)index].rgb, sizeof paints->rgb);
    state->choices_changed = true;
}

static void choose_up(state *state, double axis)
{
    state->choices.up = (int)axis;
    state->choices_changed = true;
}

/* From 1; 0 if it is not there. */
static int number_among(const char *name, const char *const *names, int count)
{
    while (count > 0 && strcmp(names[count - 1], name) != 0)
        count--;
    return count;
}

static void add_animation(rows *rows)
{
    const model *model = &rows->state->model;
    const char *name = rows->state->choices.animation.text;
    double index = number_among(name, model->animations, model->animation_count) - 1;
    if (index < 0)
        gn_number_parse(name, &index);
    index = clamp(index, 0, model->animation_count - 1);
    control *row =
        ADD(rows, "animation", "Space plays it.", ONE_OF(model->animation_count), .value = index,
            .apply = choose_animation, .greyed = model->piped || model->animation_count == 1);
    control_print(row, "%s", model->animations[(size_t)index]);
}

static void add_variant(rows *rows)
{
    const model *model = &rows->state->model;
    const char *name = rows->state->choices.variant.text;
    const int number = name[0] ? number_among(name, model->variants, model->variant_count) : 0;
    control *row = ADD(rows, "variant", "One of the model's sets of materials.",
                       ONE_OF(model->variant_count + 1), .value = number, .apply = choose_variant,
                       .greyed = model->piped);
    control_print(row, "%s", number ? name : "default");
}

static void add_paint(rows *rows)
{
    const state *state = rows->state;
    const double *rgb = state->choices.color.values;
    control *row = ADD(rows, "colour", "The base colour of a bare model.", ONE_OF(PAINT_COUNT),
                       .apply = choose_paint, .greyed = state->model.piped || !state->model.bare);
    control_print(row, "%s", state->choices.color.count ? "as given" : paints[0].name);
    for (size_t i = 1; state->choices.color.count && i < PAINT_COUNT; i++) {
        if (rgb[0] == paints[i].rgb[0] && rgb[1] == paints[i].rgb[1] &&
            rgb[2] == paints[i].rgb[2]) {
            row->value = (double)i;
            control_print(row, "%s", paints[i].name);
        }
    }
}

/* ---- The camera ----------------------------------------------------------------------------- */

static void take_camera(state *state, double unused)
{
    (void)unused;
    state_release_camera(state);
}

static void toggle_projection(state *state, double unused)
{
    (void)unused;
    navigate_toggle_projection(state);
}

static void add_camera(rows *rows)
{
    const state *state = rows->state;
    const bool orthographic = state->camera.ortho_height > 0;
    control *row = ADD_FIELD(rows, state->camera_number, "camera", "One of the file's cameras.",
                             ONE_OF(state->model.camera_count + 1), .apply = take_camera,
                             .greyed = state->model.camera_count == 0);
    if (state->camera_number > 0)
        control_print(row, "number %d", state->camera_number - 1);
    else
        control_print(row, "default");
    row = ADD(rows, "lens", "The angle from the top of the picture to its bottom.",
              SLIDER(MIN_FOV, MAX_FOV, 1), .value = navigation_fov(state), .apply = navigate_lens,
              .greyed = orthographic);
    control_print(row, orthographic ? "none" : "%.0f°", row->value);
    ADD(rows, "orthographic", "Parallel lines stay parallel.", FLAG, .value = orthographic,
        .apply = toggle_projection);
}

void rows_add_model(rows *rows)
{
    const state *state = rows->state;
    const model *model = &state->model;
    control_print(ADD(rows, "name", model->name, FACT), "%s", model->name);
    add_measures(rows, &model->measures);
    print_count(ADD(rows, "objects", "The next tab lists them.", FACT),
                (size_t)state->object_count);
    if (model->animation_count > 0)
        add_animation(rows);
    if (model->variant_count > 0)
        add_variant(rows);
    ADD(rows, "up axis", "The axis that the model stands along.", CHOICE("y", "z", "x"),
        .value = state->choices.up < 0 ? (int)model->up : state->choices.up, .apply = choose_up,
        .greyed = model->piped);
    ADD_FIELD(rows, state->display.grid, "grid and axes", "They are not saved with the picture.",
              FLAG);
    if (rows_add_heading(rows, GROUP_CAMERA, "Camera and lens", "What the scene is seen through."))
        add_camera(rows);
    if (!rows_add_heading(rows, GROUP_SURFACE, "Surface", "What the model is drawn as."))
        return;
    add_paint(rows);
    ADD_FIELD(rows, state->choices.points, "as points", "Draw only the vertices of models.", FLAG,
              .apply = read_again, .greyed = model->piped || !model->has_files);
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void show_only_picked(state *state, double unused)
{
    (void)unused;
    state->showing = (showing){SHOW_ONLY, state->picked};
}

static void show_all(state *state, double unused)
{
    (void)unused;
    state->showing = (showing){SHOW_ALL, 0};
}

/* Always as many rows, so that the list under them does not jump. */
void rows_add_objects(rows *rows)
{
    const state *state = rows->state;
    measures measures = state->picked ? state->picked_measures : state->model.measures;
    measures.points = measures.triangles > 0 ? 0 : measures.points;
    add_measures(rows, &measures);
    ADD(rows, "show only this", "Hide all but the picked object.", BUTTON(show_only_picked),
        .greyed = !state->picked);
    ADD(rows, "show all", "Bring the hidden objects back.", BUTTON(show_all),
        .greyed = state->hidden_count == 0);
}
