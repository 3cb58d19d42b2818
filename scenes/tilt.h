/* How each triangle of a mesh lies, in eight bytes. Shadows need no more of the triangles that the
 * camera sees, and are spared fetching their vertices. */
#pragma once

#include "raster/geometry.h"

typedef struct gn_tilt {
    /* The front's normal, projected onto the octahedron, with the half below z = 0 folded out
     * (Cigolle et al. 2014). */
    int16_t x, y;
    /* Three floats, rounded up and without their signs. In the top 12 bits, the farthest that a
     * vertex's normal is from that one. In 10 bits each below, the most by which the smooth surface
     * that those describe rises over the front, and over the back. */
    uint32_t bounds;
} gn_tilt;

/* `normals` is NULL for flat shading. */
void gn_tilts_measure(gn_tilt *tilts, const gn_geometry *geometry, const float *normals,
                      gn_team *team);
