/* Finds the four texels of a bilinear read, in an image whose last column and row repeat its
 * first. Cut-outs and shading both read textures through this. */
#pragma once

#include "base/lanes_math.h"

typedef struct gn_quad {
    gn_vi top, bottom;  /* the numbers of the two left texels */
    gn_vf across, down; /* the weights of the right and the bottom texels */
} gn_quad;

/* Brings a texture coordinate to between 0 and 1. */
GN_INLINE gn_vf gn_wrapped(gn_vf t, gn_wrap wrap)
{
    if (wrap == GN_WRAP_REPEAT)
        t -= gn_floor(t);
    else if (wrap == GN_WRAP_MIRROR)
        t = 1.0f - gn_abs(t - 2.0f * gn_floor(t * 0.5f) - 1.0f);
    return gn_saturate(t);
}

/* Returns the first texel's number along one axis. */
GN_INLINE gn_vi gn_texel_along(gn_vf t, const gn_sampler *sampler, gn_wrap wrap, gn_vi size,
                               gn_vmask magnified, gn_vf *weight)
{
    gn_vf at = t * gn_to_float(size) - 0.5f;
    if (sampler->nearest)
        at = gn_select(magnified, gn_min(gn_floor(at + 0.5f), gn_to_float(size - 1)), at);
    if (wrap != GN_WRAP_REPEAT)
        at = gn_min(gn_at_least(at, 0), gn_to_float(size - 1));
    const gn_vf floor = gn_floor(at);
    const gn_vi first = gn_to_int(floor);
    *weight = at - floor;
    return first + (first >> 31 & size);
}

/* For wrapped coordinates, in an image that begins at texel `start`. Lanes in `magnified` read one
 * texel only, if the sampler says so. */
GN_INLINE void gn_quad_locate(gn_quad *quad, const gn_sampler *sampler, gn_vi start, gn_vi width,
                              gn_vi height, gn_vmask magnified, gn_vf u, gn_vf v)
{
    const gn_vi x = gn_texel_along(u, sampler, sampler->wrap_u, width, magnified, &quad->across);
    const gn_vi y = gn_texel_along(v, sampler, sampler->wrap_v, height, magnified, &quad->down);
    quad->top = start + x + y * (width + 1);
    quad->bottom = quad->top + (width + 1);
}
