/* Trilinear texture reads. */
#pragma once

#include "raster/texel.h"
#include "scenes/texture.h"
#include "shadow/fragment.h"

#define gn_sample GN_FN(gn_sample)

/* Texture coordinates, and their change from one pixel to the next. */
typedef struct gn_uv {
    gn_vf u, v, du_dx, dv_dx, du_dy, dv_dy;
} gn_uv;

typedef struct gn_texel {
    gn_v3 rgb; /* linear */
    gn_vf alpha;
} gn_texel;

/* Reads up to a patch's worth of vectors. Alpha is 1 unless asked for. */
void gn_sample(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at, int vectors,
               bool with_alpha, gn_texel *out);
