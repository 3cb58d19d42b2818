/* The directions of one row's texels, for painting a built-in environment. */
#pragma once

#include "scenes/environment/planes.h"

enum { GN_WIDEST_PAINTING = 1024 };

typedef struct gn_row_directions {
    double elevation;
    float x[GN_WIDEST_PAINTING], y, z[GN_WIDEST_PAINTING];
} gn_row_directions;

static inline void gn_row_find_directions(gn_row_directions *row, int y, int width)
{
    const double size = 360.0 / width, from_top = (y + 0.5) * size;
    const gn_turn step = gn_turn_of(size), down = gn_turn_of(from_top);
    gn_turn longitude = gn_turn_of(size / 2 - 180);
    row->elevation = 90 - from_top;
    row->y = (float)down.cos;
    for (int i = 0; i < width; i++, longitude = gn_turn_add(longitude, step)) {
        row->x[i] = (float)(down.sin * longitude.cos);
        row->z[i] = (float)(down.sin * longitude.sin);
    }
}

static inline float gn_row_along(const gn_row_directions *row, int i, const float axis[3])
{
    return row->x[i] * axis[0] + row->y * axis[1] + row->z[i] * axis[2];
}
