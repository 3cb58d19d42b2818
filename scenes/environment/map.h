/* An environment image, prepared for lighting: its suns, and the rest of it blurred for each
 * roughness. */
#pragma once

#include "base/parallel.h"
#include "scenes/environment/panorama.h"
#include "scenes/environment/suns.h"

/* Level n of `blurred` is for a roughness of n / GN_ROUGHEST_LEVEL. At a roughness of 1, GGX weighs
 * the hemisphere by the cosine alone, so the last level is the diffuse light too. */
enum { GN_ROUGHEST_LEVEL = 8 };

enum { GN_COARSE_WIDTH = 64, GN_COARSE_HEIGHT = 32 };

typedef struct gn_environment_map {
    char *name;          /* a built-in's name or a file's real path; NULL for a caller's pixels */
    gn_panorama picture; /* as given, and halved again and again; no levels if for lighting only */
    int sun_count;
    gn_sun suns[GN_MAX_SUNS];

    /* These are without the suns. */
    gn_panorama blurred;
    gn_rgb (*coarse)[GN_COARSE_WIDTH]; /* GN_COARSE_HEIGHT rows: each texel's mean radiance */

    bool constant; /* its arrays are part of the library, and are not freed */
} gn_environment_map;

/* An equirectangular picture that is read once, row after row, and so need never be whole. */
typedef struct gn_radiance_rows {
    int width, height;
    bool bottom_up; /* the order in which rows are asked for */
    /* Fills an array of `width` floats for each channel. `y` counts from the top. */
    bool (*read)(const struct gn_radiance_rows *rows, int y, float *const rgb[3], gn_error *err);
    void *source;
    bool grey; /* only the first channel is filled in, and stands for all */
    const gn_environment_map *prepared; /* in place of all the above: a constant map */
} gn_radiance_rows;

bool gn_environment_check_size(int64_t width, int64_t height, gn_error *err);

/* Sets all but the name. After a failure, nothing is left to release. */
bool gn_environment_map_build(gn_environment_map *map, const gn_radiance_rows *rows,
                              bool lighting_only, gn_team *team, gn_error *err);

void gn_environment_map_release(gn_environment_map *map);
