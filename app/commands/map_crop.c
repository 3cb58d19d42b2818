#include "app/commands/map_crop.h"

#include "app/pictures/projection.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

/* The camera's picture is sampled on a GRID x GRID lattice, and the shadowed samples are projected
 * into the map. Samples near the horizon land far from the rest, so OUTLIER_PERCENT at each end are
 * ignored. */
enum { GRID = 64, PROBES = GRID * GRID, OUTLIER_PERCENT = 3 };

/* Sorts the values, and gives the width and the middle of their range without the outliers. */
static double find_bulk(double *values, size_t count, double *middle)
{
    qsort(values, count, sizeof *values, gn_compare_doubles);
    const size_t outliers = count * OUTLIER_PERCENT / 100;
    const double low = values[outliers], high = values[count - 1 - outliers];
    *middle = (low + high) / 2;
    return high - low;
}

static bool probe(const gn_frame_desc *frame, const float *depth, const uint8_t *visibility,
                  app_light_maps *maps, gn_error *err)
{
    const int width = frame->settings.width, height = frame->settings.height;
    const int size = maps->info.size;
    gn_camera_matrices eye, light;
    if (!gn_camera_get_matrices(frame->camera, width, height, &eye, err) ||
        !gn_camera_get_matrices(maps->cameras, size, size, &light, err))
        return false;
    double xs[PROBES], ys[PROBES];
    size_t count = 0;
    for (int i = 0; i < PROBES; i++) {
        const int x = i % GRID * width / GRID, y = i / GRID * height / GRID;
        const float z = depth[(size_t)y * width + x];
        app_point texel;
        if (z != 0 && visibility[(size_t)y * width + x] < 128 &&
            app_project(&light, app_unproject(&eye, (app_point){x + 0.5, y + 0.5}, z), &texel)) {
            xs[count] = texel.x;
            ys[count++] = texel.y;
        }
    }
    if (count == 0)
        return true;
    double x, y;
    const double side = 1.4 * fmax(find_bulk(xs, count, &x), find_bulk(ys, count, &y));
    return app_light_maps_crop(maps, x, y, side, err);
}

bool app_crop_to_shadows(gn_renderer *renderer, const gn_frame_desc *frame, app_light_maps *maps,
                         gn_error *err)
{
    if (maps->count > 1 || maps->cameras[0].ortho_height == 0)
        return true;
    app_layer layers[2] = {0};
    const bool named =
        app_aov_parse("depth", &layers[0].aov, err) && app_aov_parse("shadow", &layers[1].aov, err);
    layers[1].aov.light = maps->light;
    const bool ok = named && app_render_layers(renderer, frame, layers, 2, err) &&
                    probe(frame, layers[0].image.pixels, layers[1].image.pixels, maps, err);
    free(layers[0].image.pixels);
    free(layers[1].image.pixels);
    return ok;
}
