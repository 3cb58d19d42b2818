#include "app/sun/map.h"

#include "app/sun/legend.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/vec.h"

#include <stdlib.h>

/* The hours at the top of the legend. */
static double most_hours(const app_sun_map *map, size_t count)
{
    double most = map->most;
    for (size_t i = 0; map->most == 0 && i < count; i++)
        most = GN_MAX(ceil((double)map->hours[i]), GN_MAX(most, 1));
    return most;
}

/* What outlines are found from. */
typedef struct shapes {
    gn_id *ids;
    float *depths;
    float (*normals)[3];
    gn_camera_matrices camera;
} shapes;

/* Whether an object, a face or a surface in front of another ends at pixel `at`, as seen from the
 * pixels `step` before and after it. */
static bool is_outline(const shapes *s, size_t at, size_t step)
{
    const size_t before = at - step, after = at + step;
    if (s->ids[at] != s->ids[after])
        return true;
    if (!s->ids[at])
        return false;
    const double depth = s->depths[at], pixel = (s->camera.orthographic ? 1 : depth) / s->camera.fx;
    const double rise = s->depths[after] - depth, last_rise = depth - s->depths[before];
    return gn_dot(gn_vec3_from(s->normals[at]), gn_vec3_from(s->normals[after])) < 0.85 ||
           (s->ids[before] && rise - last_rise > 4 * pixel + fabs(rise + last_rise) / 2);
}

static void paint(const app_sun_map *map, const shapes *s, double most, gn_image *image)
{
    const size_t width = (size_t)image->width, height = (size_t)image->height;
    uint8_t *out = image->pixels;
    for (size_t y = 0, at = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, at++) {
            const double share = map->hours[at] / most;
            app_color color = share < 0 ? APP_SUN_PAPER : app_sun_color(share);
            if ((x > 0 && x + 1 < width && is_outline(s, at, 1)) ||
                (y > 0 && y + 1 < height && is_outline(s, at, width)))
                color = share >= 0 && share < 0.15 ? app_color_mix(color, APP_SUN_PAPER, 0.35)
                                                   : app_color_mix(color, APP_SUN_INK, 0.8);
            for (int shift = 24; shift >= 0; shift -= 8)
                *out++ = (uint8_t)(color >> shift);
        }
}

static bool draw_scene(const app_sun_map *map, gn_renderer *renderer, shapes *s, double most,
                       gn_image *picture, gn_error *err)
{
    gn_frame_desc frame = *map->frame;
    gn_image image = {
        .width = frame.settings.width, .height = frame.settings.height, .channels = 4};
    const size_t count = app_image_pixel_count(&image);
    const gn_output outputs[] = {
        {.kind = GN_OUTPUT_ID, .pixels = s->ids = calloc(count, sizeof *s->ids)},
        {.kind = GN_OUTPUT_DEPTH, .pixels = s->depths = calloc(count, sizeof *s->depths)},
        {.kind = GN_OUTPUT_NORMAL, .pixels = s->normals = calloc(count, sizeof *s->normals)}};
    frame.outputs = outputs;
    frame.output_count = GN_COUNT(outputs);
    const bool ok = ((s->ids && s->depths && s->normals) || GN_FAIL_MEMORY(err)) &&
                    gn_render(renderer, &frame, err) && gn_image_alloc(&image, err);
    if (ok) {
        paint(map, s, most, &image);
        app_blit(picture, (app_rect){0, 0, picture->width, picture->height}, &image);
    }
    free(image.pixels);
    free(s->ids);
    free(s->depths);
    free(s->normals);
    return ok;
}

bool app_sun_map_draw(const app_sun_map *map, gn_renderer *renderer, gn_image *picture,
                      gn_error *err)
{
    const gn_settings *settings = &map->frame->settings;
    const double most = most_hours(map, (size_t)settings->width * settings->height);
    shapes found;
    picture->channels = 4;
    if (!gn_camera_get_matrices(map->frame->camera, settings->width, settings->height,
                                &found.camera, err) ||
        !gn_image_alloc(picture, err) || !draw_scene(map, renderer, &found, most, picture, err))
        return false;
    app_sun_footer_draw(picture, map, &found.camera, most);
    return true;
}
