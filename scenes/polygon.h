/* Cuts polygons into triangles. Readers write each as a fan, (0 1 2) (0 2 3) and so on, which is
 * right if it is convex; once the positions are known, the others are cut again in place. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum { GN_MAX_CONCAVE_CORNERS = 100000 };

/* Which index of its fan holds a polygon's corner. */
static inline size_t gn_fan_slot(size_t corner)
{
    return corner < 3 ? corner : 3 * corner - 4;
}

/* Whether no triangle of the fan is folded back. */
bool gn_fan_is_sound(const float *positions, const uint32_t *fan, size_t corner_count);

/* Writes 3 x (corner_count - 2) corner numbers to `triangles`, which keep the polygon's winding.
 * A polygon that crosses itself gives some such triangles too. False when memory runs out. */
bool gn_fan_clip_ears(const float *positions, const uint32_t *fan, size_t corner_count,
                      uint32_t *triangles);
