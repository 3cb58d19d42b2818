/* The normals of a patch's fragments: of unit length, in the camera's space, and of the side that
 * it sees. */
#pragma once

#include "render/facet.h"

#define gn_patch_faces GN_FN(gn_patch_faces)
#define gn_patch_smooth GN_FN(gn_patch_smooth)
#define gn_patch_relief GN_FN(gn_patch_relief)

/* A patch that bends less than this is shaded flat. */
#define GN_FLAT_BEND 0.001f

/* Of a patch's distinct triangles. */
typedef struct gn_faces {
    int distinct;
    float bend, relief; /* upper bounds, as in gn_patch */
    gn_v3 normals[GN_PATCH_VECTORS];
} gn_faces;

void gn_patch_faces(const gn_setup *setup, const gn_patch *patch, gn_faces *faces);

static inline bool gn_patch_is_smooth(const gn_patch *patch)
{
    return patch->bend >= GN_FLAT_BEND;
}

/* Those for shading. `facets` is read only if the patch is smooth. */
void gn_patch_smooth(const gn_setup *setup, const gn_patch *patch, const gn_facets *facets,
                     gn_v3 *normals);

/* For gn_receivers. */
void gn_patch_relief(const void *setup, const gn_patch *patch, float *reliefs);
