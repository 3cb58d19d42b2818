/* Finds the four texels of a bilinear read, in an image whose last column and row repeat its
 * first. Cut-outs and shading both read textures through this. */
#pragma once

#include "base/lanes_math.h"

typedef struct gn_quad {
    gn_vi index, pitch; /* of the top left texel, and from there to the one below */
    gn_vf across, down; /* the weights of the right and the bottom texels */
    gn_vi top[2], bottom[2];
} gn_quad;

/* Returns the first texel's number along one axis. */
GN_INLINE gn_vi gn_texel_along(gn_vf t, const gn_sampler *sampler, gn_wrap wrap, gn_vf size,
                               gn_vmask magnified, gn_vf *weight)
{
    if (wrap == GN_WRAP_REPEAT)
        t -= gn_floor(t);
    else if (wrap == GN_WRAP_MIRROR)
        t = 1.0f - gn_abs(t - 2.0f * gn_floor(t * 0.5f) - 1.0f);
    gn_vf at = gn_saturate(t) * size - 0.5f;
    if (sampler->nearest)
        at = gn_select(magnified, gn_min(gn_floor(at + 0.5f), size - 1.0f), at);
    if (wrap != GN_WRAP_REPEAT)
        at = gn_min(gn_at_least(at, 0), size - 1.0f);
    const gn_vf first = gn_floor(at);
    *weight = at - first;
    return gn_to_int(first + gn_keep(first < 0.0f, size));
}

/* The image begins at texel `start`. Lanes in `magnified` read one texel only, if the sampler says
 * so. */
GN_INLINE void gn_quad_locate(gn_quad *quad, const gn_sampler *sampler, gn_vi start, gn_vi width,
                              gn_vi height, gn_vmask magnified, gn_vf u, gn_vf v)
{
    const gn_vi x =
        gn_texel_along(u, sampler, sampler->wrap_u, gn_to_float(width), magnified, &quad->across);
    const gn_vi y =
        gn_texel_along(v, sampler, sampler->wrap_v, gn_to_float(height), magnified, &quad->down);
    quad->pitch = width + 1;
    quad->index = start + x + y * quad->pitch;
}

/* A load holds up what follows it and a prefetch does not, so many more misses overlap. Every
 * fourth lane stands in for its neighbours. */
GN_INLINE void gn_quad_prefetch(const gn_quad *quad, const uint32_t *texels)
{
    for (int lane = 1; lane < GN_LANES; lane += 4) {
        __builtin_prefetch(texels + quad->index[lane]);
        __builtin_prefetch(texels + quad->index[lane] + quad->pitch[lane]);
    }
}

GN_INLINE void gn_quad_fetch(gn_quad *quad, const uint32_t *texels)
{
    gn_gather2(texels, quad->index, quad->top);
    gn_gather2(texels, quad->index + quad->pitch, quad->bottom);
}

/* One channel, from 0 to 255, or the mean of its squares. */
GN_INLINE gn_vf gn_quad_channel(const gn_quad *quad, int channel, bool squared)
{
    gn_vf c[4];
    for (int k = 0; k < 4; k++) {
        /* Green and blue are converted where they lie, and scaled down once at the end. */
        const gn_vi texel = k < 2 ? quad->top[k] : quad->bottom[k - 2];
        c[k] = channel == 3 ? gn_field(texel, 24, 8) : gn_to_float(texel & 255 << 8 * channel);
        c[k] = squared ? c[k] * c[k] : c[k];
    }
    const float scale = channel == 3 ? 1 : 1 / (float)(1 << 8 * channel);
    return gn_mix(gn_mix(c[0], c[1], quad->across), gn_mix(c[2], c[3], quad->across), quad->down) *
           (squared ? scale * scale : scale);
}
