#include "app/sun/legend.h"

#include "base/memory.h"
#include "base/vec.h"
#include "scenes/sun/position.h"

#include <stdio.h>

static const app_color FAINT_INK = 0x5c6470ff;

app_color app_sun_color(double share)
{
    static const app_color STOPS[] = {0x1b2559ff, 0x3b3f94ff, 0x7a4ba5ff, 0xbb5a94ff,
                                      0xe97a68ff, 0xfaa94bff, 0xfcd65aff, 0xfff6b8ff};
    const int last = (int)GN_COUNT(STOPS) - 1;
    const double place = GN_CLAMP(share, 0, 1) * last;
    const int below = GN_MIN((int)place, last - 1);
    return app_color_mix(STOPS[below], STOPS[below + 1], place - below);
}

/* Its lengths are in lines of its text. */
typedef struct footer {
    gn_image *picture;
    int top, line;
} footer;

static void draw_caption(const footer *f, const app_sun_map *map)
{
    const gn_sun_study *study = map->study;
    const gn_place *place = &study->place;
    const bool one_day = gn_date_number(study->first) == gn_date_number(study->last);
    char text[128];
    snprintf(text, sizeof text, "%.6g\u00b0 %c, %.6g\u00b0 %c  \u00b7  %.10s%s%.10s",
             fabs(place->latitude), place->latitude < 0 ? 'S' : 'N', fabs(place->longitude),
             place->longitude < 0 ? 'W' : 'E',
             gn_moment_format(&(gn_moment){.date = study->first}).text, one_day ? "" : " to ",
             one_day ? "" : gn_moment_format(&(gn_moment){.date = study->last}).text);
    app_text(f->picture, f->line, f->top + f->line / 2, f->line * 6 / 5, APP_SUN_INK,
             one_day      ? "Hours of direct sun"
             : map->total ? "Hours of direct sun in all"
                          : "Mean hours of direct sun per day");
    app_text(f->picture, f->line, f->top + f->line * 19 / 10, f->line, FAINT_INK, text);
}

/* In hours: 0.1, 0.2, 0.5, 1 and so on. */
static double step_between_marks(double most)
{
    enum { MOST_STEPS = 9 };
    double step = 0.1;
    for (int i = 0; most / step > MOST_STEPS; i++)
        step *= i % 3 == 1 ? 2.5 : 2;
    return step;
}

static void draw_legend(const footer *f, double most)
{
    const double step = step_between_marks(most);
    const int width = GN_MAX(f->picture->width * 3 / 10, 2),
              left = f->picture->width - 6 * f->line - width, top = f->top + f->line * 2 / 3;
    for (int x = 0; x < width; x++)
        app_fill(f->picture, (app_rect){left + x, top, 1, f->line},
                 app_sun_color(x / (width - 1.0)));
    for (int i = 0; i * step <= most * 1.000001; i++) {
        const int x = left + (int)(i * step / most * (width - 1));
        char text[32];
        snprintf(text, sizeof text, "%g", i * step);
        app_fill(f->picture, (app_rect){x, top + f->line, 1, f->line / 4}, FAINT_INK);
        app_text(f->picture, x - app_text_width(f->line, text) / 2, top + f->line * 5 / 4, f->line,
                 FAINT_INK, text);
    }
}

/* Where north lies in the picture, as a unit vector. The ground is foreshortened as the camera sees
 * it, but only so far that the arrow also tells at eye level. */
static gn_vec3 north_in_picture(const app_sun_map *map, const gn_camera_matrices *camera)
{
    const gn_scene_info scene = gn_scene_get_info(map->frame->scene);
    const gn_vec3 north = gn_direction_to_sun(&map->study->place, (gn_sun_position){0}, scene.up),
                  right = gn_transform_row(&camera->world_to_camera, 0),
                  away = gn_cross(gn_transform_column(&scene.upright_to_world, 1), right);
    const double down = gn_dot(away, gn_transform_row(&camera->world_to_camera, 1));
    return gn_normalize((gn_vec3){
        gn_dot(north, right), gn_dot(north, away) * (down > 0.5 ? down : GN_MIN(down, -0.5)), 0});
}

static void draw_north_arrow(const footer *f, gn_vec3 north)
{
    const double length = 0.75 * f->line; /* from its middle to its tip */
    const gn_vec3 center = {f->picture->width - 2.5 * f->line, f->top + 1.75 * f->line, 0},
                  middle = gn_step(center, north, -0.55 * f->line),
                  letter = gn_step(center, north, 0.85 * f->line);
    for (int y = (int)middle.y - f->line; y <= (int)middle.y + f->line; y++)
        for (int x = (int)middle.x - f->line; x <= (int)middle.x + f->line; x++) {
            const gn_vec3 offset = gn_sub((gn_vec3){x + 0.5, y + 0.5, 0}, middle);
            const double along = gn_dot(offset, north), aside = fabs(gn_cross(offset, north).z);
            /* Roughly the pixels by which it is inside the sides, and inside the notch. */
            const double inside =
                GN_MIN(0.33 * (length - along) - aside, 0.7 * (along + aside + length / 3));
            app_fill(f->picture, (app_rect){x, y, 1, 1},
                     app_color_mix(APP_SUN_INK & ~255U, APP_SUN_INK, GN_CLAMP(inside + 0.5, 0, 1)));
        }
    app_text(f->picture, (int)letter.x - app_text_width(f->line, "N") / 2,
             (int)letter.y - f->line / 2, f->line, APP_SUN_INK, "N");
}

void app_sun_footer_draw(gn_image *picture, const app_sun_map *map,
                         const gn_camera_matrices *camera, double most)
{
    const int line = GN_MAX(GN_MIN(picture->width / 50, picture->height / 40), 1);
    const footer f = {picture, picture->height - line * 7 / 2, line};
    app_fill(picture, (app_rect){0, f.top, picture->width, picture->height - f.top}, APP_SUN_PAPER);
    draw_caption(&f, map);
    draw_legend(&f, most);
    draw_north_arrow(&f, north_in_picture(map, camera));
}
