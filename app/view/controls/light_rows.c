/* The rows about the lights, the true sun and the environment. */
#include "app/view/controls/rows.h"

#include "app/view/state/lighting.h"
#include "app/view/state/lights.h"
#include "app/view/state/vector.h"

/* ---- One light ------------------------------------------------------------------------------ */

static void edit_light(state *state, double unused)
{
    (void)unused;
    lighting_edit_light(state);
}

static void switch_light(state *state, double on)
{
    lighting_edit_light(state);
    state->light_off[state->display.light] = on == 0;
}

static void choose_kind(state *state, double type)
{
    light_change_type(state, (gn_light_type)type);
}

static void add_a_light(state *state, double unused)
{
    (void)unused;
    light_add(state);
}

static void remove_the_light(state *state, double unused)
{
    (void)unused;
    lighting_remove_light(state);
}

#define ADD_LIGHT(...) ADD_FIELD(__VA_ARGS__, .apply = edit_light)

static void add_light(rows *rows, const gn_light *light)
{
    const state *state = rows->state;
    const int index = state->display.light;
    const double extent = state_extent(state);
    control *row =
        ADD_FIELD(rows, state->display.light, "light",
                  "The light that this tab, the inset, the probe and the views are about.",
                  ONE_OF(state->light_count), .greyed = state->light_count == 1);
    control_print(row, "number %d", index);
    ADD(rows, "on", "A light that is off is saved with an intensity of 0.", FLAG,
        .value = !state->light_off[index], .apply = switch_light);
    ADD(rows, "kind", "A new kind starts out about as bright.", CHOICE("sun", "spot", "point"),
        .value = light->type, .apply = choose_kind);
    ADD_LIGHT(rows, light->intensity, "intensity", "The light's strength.", NUMBER(0, 1e30, 0.01));
    if (light->type == GN_LIGHT_DIRECTIONAL)
        ADD_LIGHT(rows, light->angular_radius, "angular radius",
                  "In degrees; it softens the shadows.", NUMBER(0, 30, 0.25));
    else
        ADD_LIGHT(rows, light->radius, "radius", "In scene units; it softens the shadows.",
                  NUMBER(0, extent, extent / 500));
}

static void add_color_and_cone(rows *rows, const gn_light *light)
{
    const bool coneless = light->type != GN_LIGHT_SPOT;
    ADD_LIGHT(rows, light->color.r, "red", "The light's colour.", SLIDER(0, 1, 0.01));
    ADD_LIGHT(rows, light->color.g, "green", "The light's colour.", SLIDER(0, 1, 0.01));
    ADD_LIGHT(rows, light->color.b, "blue", "The light's colour.", SLIDER(0, 1, 0.01));
    ADD_LIGHT(rows, light->inner_angle, "inner angle",
              "The half-angle at which a spot's cone starts to fade.",
              NUMBER(0, light->outer_angle, 1), .greyed = coneless);
    ADD_LIGHT(rows, light->outer_angle, "outer angle", "The half-angle at which it ends.",
              NUMBER(fmax(light->inner_angle, 1), 90, 1), .greyed = coneless);
}

/* ---- The true sun --------------------------------------------------------------------------- */

static void edit_sun(state *state, double unused)
{
    (void)unused;
    lighting_edit_sun(state);
}

static int new_year(gn_date date, int years_on)
{
    return gn_date_number((gn_date){date.year + years_on, 1, 1});
}

static void choose_day(state *state, double day)
{
    gn_date *date = &lighting_edit_sun(state)->when.date;
    *date = gn_date_from_number(new_year(*date, 0) + (int)day);
}

/* The clock goes along, an hour for every 15 degrees, so that noon stays about noon. */
static void choose_longitude(state *state, double longitude)
{
    lighting_edit_sun(state)->when.utc_offset = round(longitude / 15) + 0.0;
}

static void add_moment(rows *rows, const gn_moment *when)
{
    static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                         "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
    const int minutes = (int)lround(when->hour * 60), first = new_year(when->date, 0);
    const int last = gn_date_number((gn_date){when->date.year, 12, 31});
    control *row = ADD_FIELD(rows, when->hour, "hour", "On the clock. [ and ] step it too.",
                             SLIDER(0, 24 - 1 / 6.0, 1 / 6.0), .apply = edit_sun);
    control_print(row, "%02d:%02d UTC%+g", minutes / 60, minutes % 60, when->utc_offset);
    row = ADD(rows, "date", "The wheel steps it by a day.", SLIDER(0, last - first, 1),
              .value = gn_date_number(when->date) - first, .apply = choose_day);
    control_print(row, "%d %s %d", when->date.day, months[when->date.month - 1], when->date.year);
}

static void add_sun(rows *rows)
{
    const state *state = rows->state;
    const gn_place *place = &state->sun.place;
    gn_sun_position at;
    if (!state->has_sun || !gn_sun_locate(&state->sun, &at, NULL))
        ADD(rows, "make light 0 the true sun", "So does moving any of the sliders.",
            BUTTON(edit_sun));
    else
        control_print(ADD(rows, "the sun", "Its bearing from north, and its elevation.", FACT),
                      at.elevation > 0 ? "at %.0f°, %.0f° high" : "at %.0f°, %.0f° below",
                      at.azimuth, fabs(at.elevation));
    add_moment(rows, &state->sun.when);
    control *row = ADD_FIELD(rows, place->latitude, "latitude", "Where the scene lies.",
                             SLIDER(-90, 90, 1), .apply = edit_sun);
    control_print(row, "%.4g° %c", fabs(row->value), row->value < 0 ? 'S' : 'N');
    row = ADD_FIELD(rows, place->longitude, "longitude", "The clock's zone follows it.",
                    SLIDER(-180, 180, 1), .apply = choose_longitude);
    control_print(row, "%.4g° %c", fabs(row->value), row->value < 0 ? 'W' : 'E');
    row = ADD_FIELD(rows, place->north, "north", "Turns north, clockwise as seen from above.",
                    SLIDER(-180, 180, 1), .apply = edit_sun);
    control_print(row, "%.4g°", row->value);
}

/* ---- Light from all around ------------------------------------------------------------------ */

static void edit_environment(state *state, double unused)
{
    (void)unused;
    state->lighting_touched = true;
}

#define ADD_AROUND(...) ADD_FIELD(__VA_ARGS__, .apply = edit_environment)

static void add_environment(rows *rows)
{
    const state *state = rows->state;
    const bool none = !lighting_has_image(state);
    ADD_AROUND(rows, state->image, "image", "The image that lights the scene from all around.",
               CHOICE("as loaded", "studio", "sky", "none"));
    ADD_AROUND(rows, state->image_intensity, "its intensity", "A factor on the image's light.",
               NUMBER(0, 1e15, 0.1), .greyed = none);
    ADD_AROUND(rows, state->environment.rotate, "its rotation",
               "In degrees, counter-clockwise from above.", NUMBER(-360, 360, 0), .step = 15,
               .greyed = none);
    ADD_AROUND(rows, state->environment.visible, "as background", "Show the image.", FLAG,
               .greyed = none);
    const gn_rgb ambient = state->environment.ambient;
    ADD_AROUND(rows, state->ambient_factor, "ambient", "A factor on the scene's ambient light.",
               NUMBER(0, 100, 0.1), .greyed = ambient.r + ambient.g + ambient.b == 0);
}

void rows_add_lights(rows *rows)
{
    const state *state = rows->state;
    const gn_light *light = state->light_count > 0 ? &state->lights[state->display.light] : NULL;
    if (light)
        add_light(rows, light);
    ADD(rows, "add a light", "A point light beside the camera. Drag its marker to move it.",
        BUTTON(add_a_light), .greyed = state->light_count == GN_MAX_LIGHTS);
    if (light)
        ADD(rows, "remove this light", "Until R reads the input again.", BUTTON(remove_the_light));
    if (light && rows_add_heading(rows, GROUP_COLOR, "Colour and cone", "More about this light."))
        add_color_and_cone(rows, light);
    if (rows_add_heading(rows, GROUP_SUN, "True sun", "The sun of a place, a date and an hour."))
        add_sun(rows);
    if (rows_add_heading(rows, GROUP_ENVIRONMENT, "Environment", "Light from all around."))
        add_environment(rows);
}
