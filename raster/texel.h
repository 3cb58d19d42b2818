/* Finds the four texels of a bilinear read, in an image whose last column and row repeat its
 * first. Cut-outs and shading both read textures through this. */
#pragma once

#include "base/lanes_math.h"

typedef struct gn_quad {
    gn_vi top[2], bottom[2];
    gn_vf across, down; /* the weights of the right and the bottom texels */
} gn_quad;

/* Returns the first texel's number along one axis. */
GN_INLINE gn_vi gn_texel_along(gn_vf t, gn_wrap wrap, gn_vf size, gn_vmask nearest, gn_vf *weight)
{
    if (wrap == GN_WRAP_REPEAT)
        t -= gn_floor(t);
    else if (wrap == GN_WRAP_MIRROR)
        t = 1.0f - gn_abs(t - 2.0f * gn_floor(t * 0.5f) - 1.0f);
    gn_vf at = gn_saturate(t) * size - 0.5f;
    at = gn_select(nearest, gn_min(gn_floor(at + 0.5f), size - 1.0f), at);
    if (wrap != GN_WRAP_REPEAT)
        at = gn_min(gn_at_least(at, 0), size - 1.0f);
    const gn_vf first = gn_floor(at);
    *weight = at - first;
    return gn_to_int(first + gn_keep(first < 0.0f, size));
}

/* The image begins at texel `start`. Lanes in `nearest` read one texel only. */
GN_INLINE gn_quad gn_quad_fetch(const uint32_t *texels, const gn_sampler *sampler, gn_vi start,
                                gn_vi width, gn_vi height, gn_vmask nearest, gn_vf u, gn_vf v)
{
    gn_quad quad;
    const gn_vi x = gn_texel_along(u, sampler->wrap_u, gn_to_float(width), nearest, &quad.across);
    const gn_vi y = gn_texel_along(v, sampler->wrap_v, gn_to_float(height), nearest, &quad.down);
    const gn_vi index = start + y * (width + 1) + x;
    gn_gather2(texels, index, quad.top);
    gn_gather2(texels, index + width + 1, quad.bottom);
    return quad;
}

/* One channel, from 0 to 255, or the mean of its squares. */
GN_INLINE gn_vf gn_quad_channel(const gn_quad *quad, int channel, bool squared)
{
    gn_vf a = gn_field(quad->top[0], 8 * channel, 8), b = gn_field(quad->top[1], 8 * channel, 8);
    gn_vf c = gn_field(quad->bottom[0], 8 * channel, 8);
    gn_vf d = gn_field(quad->bottom[1], 8 * channel, 8);
    if (squared) {
        a *= a;
        b *= b;
        c *= c;
        d *= d;
    }
    return gn_mix(gn_mix(a, b, quad->across), gn_mix(c, d, quad->across), quad->down);
}
