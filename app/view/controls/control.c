/* Making a row, and changing its value. */
#include "app/view/controls/rows.h"

#include "app/view/state/vector.h"
#include "base/assert.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void control_print(control *control, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(control->text, sizeof control->text, format, arguments);
    va_end(arguments);
}

control *rows_add(rows *rows, control control)
{
    GN_ASSERT(rows->count < MAX_CONTROLS);
    control.label[0] = (char)toupper(control.label[0]);
    if (control.choices[0]) {
        control.wraps = true;
        for (control.max = 0; control.choices[(int)control.max + 1];)
            control.max++;
    }
    if (!control.text[0] && control.choices[0])
        control_print(&control, "%s", control.choices[(int)control.value]);
    else if (!control.text[0])
        control_print(&control, "%.4g", control.value);
    rows->controls[rows->count] = control;
    return &rows->controls[rows->count++];
}

control *rows_add_field(rows *rows, const void *field, field_type type, double value,
                        control control)
{
    control.type = type;
    control.place = (size_t)((const char *)field - (const char *)rows->state);
    control.value = value;
    return rows_add(rows, control);
}

bool rows_add_heading(rows *rows, group group, const char *label, const char *help)
{
    const state *state = rows->state;
    if (rows->all)
        return true;
    control *heading = ADD_FIELD(rows, state->unfolded[group], "", help, FLAG, .look = LOOK_HEADING,
                                 .custom = options_are_custom(state, group));
    snprintf(heading->label, sizeof heading->label, "%s", label);
    return state->unfolded[group];
}

/* The next of 1, 1.2, 1.5 ... 8, 10, 12 and so on: ten round values to a power of ten. */
static double next_round(double value, int direction)
{
    static const double rungs[] = {0.8, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12};
    const double decade = pow(10, floor(log10(value))), slack = 1e-4;
    int rung = direction > 0 ? 0 : (int)GN_COUNT(rungs) - 1;
    while ((rungs[rung] - value / decade) * direction < slack)
        rung += direction;
    return rungs[rung] * decade;
}

static double next_multiple(double value, double step, int direction)
{
    return (round(value / step) + direction) * step + 0.0; /* the sum turns -0 into 0 */
}

static double next_number(const control *control, int direction)
{
    const double value = control->value;
    if (control->kind == GN_OPTION_INTEGER && control->max >= 64)
        return exp2(direction > 0 ? floor(log2(value)) + 1 : ceil(log2(value)) - 1);
    if (control->kind == GN_OPTION_INTEGER)
        return value + direction;
    if (control->step > 0)
        return next_multiple(value, control->step, direction);
    if (control->min < 0)
        return next_multiple(value, 0.25, direction);
    if (control->max == 1)
        return next_multiple(value, 0.05, direction);
    if (value <= 0)
        return direction > 0 ? next_round(control->start * 0.99, 1) : -1;
    return direction < 0 && value < control->start / 50 ? 0 : next_round(value, direction);
}

static double next_value(const control *control, int direction)
{
    if (control->kind == GN_OPTION_FLAG)
        return control->value == 0;
    if (control->wraps)
        return fmod(control->value + direction + control->max + 1, control->max + 1);
    if (isnan(control->value))
        return direction > 0 ? fmax(next_round(control->start * 0.99, 1), control->min) : NAN;
    if (direction < 0 && control->value <= control->min && control->takes_auto)
        return NAN;
    return clamp(next_number(control, direction), control->min, control->max);
}

static void set_option(state *state, const control *control, double value)
{
    gn_option_text chosen = {"auto"};
    if (control->kind == GN_OPTION_FLAG)
        snprintf(chosen.text, sizeof chosen.text, "%s", value != 0 ? "true" : "false");
    else if (control->kind == GN_OPTION_CHOICE)
        snprintf(chosen.text, sizeof chosen.text, "%s", control->choices[(int)value]);
    else if (!isnan(value))
        snprintf(chosen.text, sizeof chosen.text, "%.8g", value);
    state->chosen[state->display.side][control->place] = chosen;
}

static void set_value(state *state, const control *control, double value)
{
    void *field = (char *)state + control->place;
    if (control->greyed || control->look == LOOK_FACT)
        return;
    if (control->type == FIELD_OPTION)
        set_option(state, control, value);
    else if (control->type == FIELD_BOOL)
        *(bool *)field = value != 0;
    else if (control->type == FIELD_INT)
        *(int *)field = (int)value;
    else if (control->type == FIELD_FLOAT)
        *(float *)field = (float)value;
    else if (control->type == FIELD_DOUBLE)
        *(double *)field = value;
    if (control->apply)
        control->apply(state, value);
    if (control->look != LOOK_HEADING)
        state_changed(state);
}

void control_step(state *state, const control *control, int direction)
{
    set_value(state, control, next_value(control, direction));
}

void control_slide(state *state, const control *control, double share)
{
    const double wanted = control->min + share * (control->max - control->min);
    const double value = clamp(next_multiple(wanted, control->step, 0), control->min, control->max);
    if (value == control->value)
        return;
    set_value(state, control, value);
    state->moving = true;
}

void control_reset(state *state, const control *control)
{
    if (control->type != FIELD_OPTION)
        return;
    state->chosen[state->display.side][control->place].text[0] = '\0';
    state_changed(state);
}
