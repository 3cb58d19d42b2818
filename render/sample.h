/* Trilinear texture reads. */
#pragma once

#include "raster/texel.h"
#include "scenes/texture.h"

#define gn_sample GN_FN(gn_sample)

/* Texture coordinates, and their change from one pixel to the next. */
typedef struct gn_uv {
    gn_vf u, v, du_dx, dv_dx, du_dy, dv_dy;
} gn_uv;

typedef struct gn_texel {
    gn_v3 rgb; /* linear */
    gn_vf alpha;
} gn_texel;

/* Alpha is 1 unless asked for. */
gn_texel gn_sample(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at,
                   bool with_alpha);
