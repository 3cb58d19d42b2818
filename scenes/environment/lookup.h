/* Reading a panorama, with one direction per lane. */
#pragma once

#include "base/lanes_math.h"
#include "scenes/environment/panorama.h"

/* A place in an equirectangular picture, from 0 to 1. */
typedef struct gn_panorama_point {
    gn_vf u, v;
} gn_panorama_point;

/* The direction may have any length. Even NaN gives a place inside the picture. */
GN_INLINE gn_panorama_point gn_panorama_locate(gn_v3 direction)
{
    const gn_vf aside = gn_sqrt(direction.x * direction.x + direction.z * direction.z);
    return (gn_panorama_point){gn_saturate(gn_vatan2_turns(direction.z, direction.x) + 0.5f),
                               gn_saturate(gn_vatan2_turns(aside, direction.y) * 2.0f)};
}

/* Each lane's gn_panorama_level. */
typedef struct gn_level_lanes {
    gn_vi first, pitch, width, height;
} gn_level_lanes;

GN_INLINE gn_level_lanes gn_level_splat(const gn_panorama *panorama, int level)
{
    const gn_panorama_level *l = &panorama->levels[level];
    return (gn_level_lanes){gn_splati(l->first), gn_splati(l->pitch), gn_splati(l->width),
                            gn_splati(l->height)};
}

GN_INLINE gn_level_lanes gn_level_gather(const gn_panorama *panorama, gn_vi level)
{
    if (gn_all(level == level[0]))
        return gn_level_splat(panorama, level[0]);
    gn_vf words[4];
    gn_gather4(panorama->levels, level * 4, words);
    return (gn_level_lanes){(gn_vi)words[0], (gn_vi)words[1], (gn_vi)words[2], (gn_vi)words[3]};
}

/* Adds a weighted texel to a sum. Each channel stays where it lies in the word, which saves a
 * shift, so green and blue come out too large by a power of two. */
GN_INLINE gn_v3 gn_texel_accumulate(gn_v3 sum, gn_vi texel, gn_vf weight)
{
    enum { MASK = (1 << GN_MANTISSA_BITS) - 1 };
    const gn_vf power = (gn_vf)(((gn_vu)texel >> GN_EXPONENT_SHIFT << 23) + (127u << 23));
    const gn_v3 mantissas = {gn_to_float(texel & MASK),
                             gn_to_float(texel & MASK << GN_MANTISSA_BITS),
                             gn_to_float(texel & MASK << 2 * GN_MANTISSA_BITS)};
    return gn_v3_step(sum, mantissas, weight * power);
}

/* The four texels of a bilinear read. */
typedef struct gn_panorama_quad {
    int32_t above[GN_LANES], below[GN_LANES]; /* the numbers of the left two */
    gn_vf right, lower;                       /* the weights of that column and that row */
} gn_panorama_quad;

GN_INLINE void gn_panorama_find_quad(gn_panorama_quad *quad, gn_level_lanes level,
                                     gn_panorama_point at)
{
    const gn_vf x = at.u * gn_to_float(level.width) + 0.5f,
                y = at.v * gn_to_float(level.height) + 0.5f;
    const gn_vi column = gn_to_int(x), row = gn_to_int(y);
    const gn_vi index = level.first + row * level.pitch + column;
    gn_storei(quad->above, index);
    gn_storei(quad->below, index + level.pitch);
    quad->right = x - gn_to_float(column);
    quad->lower = y - gn_to_float(row);
}

/* The mix of the texels, multiplied by `factor`. It is quickest for a quad that was found in an
 * earlier loop. */
GN_INLINE gn_v3 gn_panorama_mix(const gn_panorama *panorama, const gn_panorama_quad *quad,
                                gn_vf factor)
{
    gn_vi above[2], below[2];
    gn_gather2_at(panorama->texels, quad->above, above);
    gn_gather2_at(panorama->texels, quad->below, below);
    const gn_vf right = quad->right, left = 1.0f - right, lower = quad->lower, upper = 1.0f - lower;
    gn_v3 sum = gn_texel_accumulate(gn_v3_grey(gn_splat(-0.0f)), above[0], upper * left);
    sum = gn_texel_accumulate(sum, above[1], upper * right);
    sum = gn_texel_accumulate(sum, below[0], lower * left);
    sum = gn_texel_accumulate(sum, below[1], lower * right);
    const float step = panorama->step, per_channel = 1.0f / (1 << GN_MANTISSA_BITS);
    return (gn_v3){sum.x * step * factor, sum.y * (step * per_channel) * factor,
                   sum.z * (step * per_channel * per_channel) * factor};
}

/* Bilinear, and multiplied by `factor`. */
GN_INLINE gn_v3 gn_panorama_read(const gn_panorama *panorama, gn_level_lanes level,
                                 gn_panorama_point at, gn_vf factor)
{
    gn_panorama_quad quad;
    gn_panorama_find_quad(&quad, level, at);
    return gn_panorama_mix(panorama, &quad, factor);
}
