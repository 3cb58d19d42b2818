/* Perspective-correct weights of a triangle's vertices, in homogeneous coordinates. These need no
 * division by a vertex's depth, so they hold for vertices behind the eye too (Olano and Greer,
 * Triangle scan conversion using 2D homogeneous coordinates, 1997). */
#pragma once

#include "base/lanes_math.h"

/* The triangle has vertex 0 at `origin`, and `edges` from there to vertices 1 and 2. Where the ray
 * p = (x, y, 1) of the view meets it, those two have the weights p . rows[0] and p . rows[1], each
 * over p . rows[2]. That divisor is positive if the view sees the vertices run clockwise. */
GN_INLINE void gn_weight_rows(const gn_matrix *to_view, bool perspective, gn_v3 origin,
                              const gn_v3 edges[2], gn_v3 rows[3])
{
    gn_v3 h = gn_matrix_point(to_view, origin), first = gn_matrix_vector(to_view, edges[0]),
          second = gn_matrix_vector(to_view, edges[1]);
    if (!perspective) {
        h.z = gn_splat(1);
        first.z = second.z = gn_splat(0);
    }
    rows[0] = gn_v3_cross(second, h);
    rows[1] = gn_v3_cross(h, first);
    rows[2] = gn_v3_cross(first, second);
}
