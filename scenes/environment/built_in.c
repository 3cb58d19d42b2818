/* The sky is laid out for the default view, from an azimuth of 30. Its constants were chosen by
 * eye. */
#include "scenes/environment/built_in.h"

#include "base/memory.h"
#include "base/vec.h"
#include "scenes/environment/row_directions.h"

#include <string.h>

enum { SKY_WIDTH = GN_WIDEST_PAINTING };

/* The sun stands on a texel's corner, and covers the four texels around it: about its true size. */
enum { SUN_COLUMN = 882, SUN_ROW = 142 }; /* azimuth -40 and elevation 40 */

static const float ZENITH[3] = {0.07f, 0.17f, 0.46f}, HORIZON[3] = {0.50f, 0.62f, 0.76f},
                   GROUND[3] = {0.27f, 0.26f, 0.235f}, AUREOLE[3] = {0.026f, 0.024f, 0.02f};
static const float SUNLIGHT[3] = {1.10f, 1.02f, 0.88f}; /* what white shows when it faces the sun */

/* Sky and ground pale towards the horizon, where more air is in the way, and haze scatters sunlight
 * forward by the phase function of Henyey and Greenstein (1941). */
static void paint_sky(int y, float *const rgb[3], bool with_sun)
{
    const double size = 360.0 / SKY_WIDTH, from_top = SUN_ROW * size;
    const float g = 0.92f; /* the mean cosine of the scattering */
    float to_sun[3], haze[SKY_WIDTH];
    gn_vec3_store(to_sun, gn_angles_to_vector((gn_angles){270 - SUN_COLUMN * size, 90 - from_top}));
    gn_row_directions row;
    gn_row_find_directions(&row, y, SKY_WIDTH);
    for (int i = 0; i < SKY_WIDTH; i++) {
        const float squared = 1 + g * g - 2 * g * gn_row_along(&row, i, to_sun);
        haze[i] = with_sun ? (1 - g * g) / (squared * sqrtf(squared)) : 0;
    }
    const float pale = (float)gn_exp2(-6 * GN_MAX(row.y, 0)),
                air = 1 / (1 + 60 * GN_MAX(-row.y, 0));
    const bool crosses_sun = with_sun && (y == SUN_ROW - 1 || y == SUN_ROW);
    const double texel = size * GN_PI / 180, sun_area = 4 * texel * texel * gn_sin(from_top);
    for (int c = 0; c < 3; c++) {
        const float clear = ZENITH[c] + (HORIZON[c] - ZENITH[c]) * pale;
        for (int i = 0; i < SKY_WIDTH; i++)
            rgb[c][i] = (clear + AUREOLE[c] * haze[i]) * air + GROUND[c] * (1 - air);
        for (int i = SUN_COLUMN - 1; crosses_sun && i <= SUN_COLUMN; i++)
            rgb[c][i] += (float)(SUNLIGHT[c] * GN_PI / sun_area);
    }
}

static bool read_sky(const gn_radiance_rows *rows, int y, float *const rgb[3], gn_error *err)
{
    (void)rows, (void)err;
    paint_sky(y, rgb, true);
    return true;
}

static bool read_skylight(const gn_radiance_rows *rows, int y, float *const rgb[3], gn_error *err)
{
    (void)rows, (void)err;
    paint_sky(y, rgb, false);
    return true;
}

const gn_radiance_rows *gn_built_in_environment(const char *name)
{
    static const struct {
        const char *name;
        gn_radiance_rows rows;
    } ALL[] = {{"studio", {.prepared = &gn_studio_map}},
               {"sky", {SKY_WIDTH, SKY_WIDTH / 2, .read = read_sky}},
               {"skylight", {SKY_WIDTH, SKY_WIDTH / 2, .read = read_skylight}}};
    for (size_t i = 0; i < GN_COUNT(ALL); i++)
        if (strcmp(name, ALL[i].name) == 0)
            return &ALL[i].rows;
    return NULL;
}
