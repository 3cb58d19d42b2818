/* How each triangle of a mesh lies, in eight bytes. Shadows need no more of the triangles that the
 * camera sees, and are spared fetching their vertices. */
#pragma once

#include "raster/geometry.h"

typedef struct gn_tilt {
    /* The front's normal, projected onto the octahedron, with the half below z = 0 folded out
     * (Cigolle et al. 2014). */
    int16_t x, y;
    /* The upper halves of two floats, rounded up: the farthest that a vertex's normal is from that
     * one, and the most by which the smooth surface that those describe leaves the triangle. */
    uint16_t bend, relief;
} gn_tilt;

/* `normals` is NULL for flat shading. */
void gn_tilts_measure(gn_tilt *tilts, const gn_geometry *geometry, const float *normals,
                      gn_team *team);
