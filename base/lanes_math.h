/* Three-vectors and elementary functions over lanes. */
#pragma once

#include "base/lanes.h"
#include "base/matrix.h"

#include <float.h>

/* Four floats whatever the lanes: a row of a matrix, or a three-vector and a spare. */
typedef float gn_float4 __attribute__((vector_size(16), aligned(4)));

typedef struct gn_v3 {
    gn_vf x, y, z;
} gn_v3;

GN_INLINE gn_v3 gn_v3_splat(const float v[3])
{
    return (gn_v3){gn_splat(v[0]), gn_splat(v[1]), gn_splat(v[2])};
}

GN_INLINE gn_v3 gn_v3_grey(gn_vf value)
{
    return (gn_v3){value, value, value};
}

GN_INLINE gn_v3 gn_v3_rgb(gn_rgb color)
{
    return (gn_v3){gn_splat(color.r), gn_splat(color.g), gn_splat(color.b)};
}

GN_INLINE gn_v3 gn_v3_add(gn_v3 a, gn_v3 b)
{
    return (gn_v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

GN_INLINE gn_v3 gn_v3_sub(gn_v3 a, gn_v3 b)
{
    return (gn_v3){a.x - b.x, a.y - b.y, a.z - b.z};
}

GN_INLINE gn_v3 gn_v3_mul(gn_v3 a, gn_v3 b)
{
    return (gn_v3){a.x * b.x, a.y * b.y, a.z * b.z};
}

GN_INLINE gn_v3 gn_v3_scale(gn_v3 v, gn_vf factor)
{
    return (gn_v3){v.x * factor, v.y * factor, v.z * factor};
}

/* from + along x distance */
GN_INLINE gn_v3 gn_v3_step(gn_v3 from, gn_v3 along, gn_vf distance)
{
    return gn_v3_add(from, gn_v3_scale(along, distance));
}

GN_INLINE gn_v3 gn_v3_mix(gn_v3 from, gn_v3 to, gn_vf share)
{
    return gn_v3_step(from, gn_v3_sub(to, from), share);
}

GN_INLINE gn_v3 gn_v3_negate_where(gn_vmask mask, gn_v3 v)
{
    return (gn_v3){gn_negate_where(mask, v.x), gn_negate_where(mask, v.y),
                   gn_negate_where(mask, v.z)};
}

GN_INLINE gn_v3 gn_v3_select(gn_vmask mask, gn_v3 yes, gn_v3 no)
{
    return (gn_v3){gn_select(mask, yes.x, no.x), gn_select(mask, yes.y, no.y),
                   gn_select(mask, yes.z, no.z)};
}

GN_INLINE gn_v3 gn_v3_permute(gn_v3 v, gn_vi lanes)
{
    return (gn_v3){(gn_vf)gn_permute((gn_vi)v.x, lanes), (gn_vf)gn_permute((gn_vi)v.y, lanes),
                   (gn_vf)gn_permute((gn_vi)v.z, lanes)};
}

GN_INLINE gn_vf gn_v3_dot(gn_v3 a, gn_v3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

GN_INLINE gn_v3 gn_v3_cross(gn_v3 a, gn_v3 b)
{
    return (gn_v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

GN_INLINE gn_vf gn_v3_mean(gn_v3 v)
{
    return (v.x + v.y + v.z) / 3.0f;
}

GN_INLINE gn_vf gn_v3_largest(gn_v3 v)
{
    return gn_max(gn_max(v.x, v.y), v.z);
}

GN_INLINE gn_v3 gn_v3_saturate(gn_v3 v)
{
    return (gn_v3){gn_saturate(v.x), gn_saturate(v.y), gn_saturate(v.z)};
}

/* 1 / sqrt(v), which is kept finite even for 0. */
GN_INLINE gn_vf gn_inverse_sqrt(gn_vf v)
{
    return 1.0f / gn_sqrt(gn_at_least(v, FLT_MIN));
}

/* Zero stays zero. */
GN_INLINE gn_v3 gn_v3_normalize(gn_v3 v)
{
    return gn_v3_scale(v, gn_inverse_sqrt(gn_v3_dot(v, v)));
}

/* The direction of v's part at right angles to a unit normal. */
GN_INLINE gn_v3 gn_v3_across(gn_v3 v, gn_v3 normal)
{
    return gn_v3_normalize(gn_v3_step(v, normal, -gn_v3_dot(v, normal)));
}

/* Reads packed xyz triples. */
GN_INLINE gn_v3 gn_v3_gather(const float *triples, gn_vi index)
{
    gn_vf words[4];
    gn_gather4(triples, index + index + index, words);
    return (gn_v3){words[0], words[1], words[2]};
}

GN_INLINE gn_vf gn_row_vector(const float row[4], gn_v3 v)
{
    return v.x * row[0] + v.y * row[1] + v.z * row[2];
}

GN_INLINE gn_vf gn_row_point(const float row[4], gn_v3 p)
{
    return (p.x * row[0] + p.y * row[1]) + (p.z * row[2] + row[3]);
}

GN_INLINE gn_v3 gn_matrix_vector(const gn_matrix *t, gn_v3 v)
{
    return (gn_v3){gn_row_vector(t->m[0], v), gn_row_vector(t->m[1], v), gn_row_vector(t->m[2], v)};
}

GN_INLINE gn_v3 gn_matrix_point(const gn_matrix *t, gn_v3 p)
{
    return (gn_v3){gn_row_point(t->m[0], p), gn_row_point(t->m[1], p), gn_row_point(t->m[2], p)};
}

/* The bounds of the masked lanes of many vectors. Empty while low > high. */
typedef struct gn_vrange {
    gn_vf low, high;
} gn_vrange;

GN_INLINE gn_vrange gn_vrange_empty(void)
{
    return (gn_vrange){gn_splat(FLT_MAX), gn_splat(-FLT_MAX)};
}

GN_INLINE void gn_vrange_widen(gn_vrange *range, gn_vf v)
{
    *range = (gn_vrange){gn_min(v, range->low), gn_max(v, range->high)};
}

GN_INLINE void gn_vrange_include(gn_vrange *range, gn_vmask mask, gn_vf low, gn_vf high)
{
    range->low = gn_min(gn_select(mask, low, range->low), range->low);
    range->high = gn_max(gn_select(mask, high, range->high), range->high);
}

/* Leaves in each lane the lesser of it and its neighbour `step` away: from `a` where that bit of
 * the lane's number is clear, and from `b` where it is set. */
GN_INLINE gn_vf gn_lesser_of_pairs(gn_vf a, gn_vf b, int step)
{
    const gn_vmask second = (gn_ramp(0) & step) != 0;
    return gn_min(gn_select(second, b, a),
                  (gn_vf)gn_permute((gn_vi)gn_select(second, a, b), gn_ramp(0) ^ step));
}

/* The gn_lowest of four vectors, in lanes 0 to 3. */
GN_INLINE gn_vf gn_lowest_of_four(gn_vf a, gn_vf b, gn_vf c, gn_vf d)
{
    gn_vf least = gn_lesser_of_pairs(gn_lesser_of_pairs(a, b, 1), gn_lesser_of_pairs(c, d, 1), 2);
    for (int step = 4; step < GN_LANES; step *= 2)
        least = gn_min(least, (gn_vf)gn_permute((gn_vi)least, gn_ramp(0) ^ step));
    return least;
}

/* The bounds of two ranges over all lanes, in lanes 0 to 3: a's low and high, and then b's. */
GN_INLINE gn_vf gn_vrange_bounds(gn_vrange a, gn_vrange b)
{
    return gn_negate_where((gn_ramp(0) & 1) != 0,
                           gn_lowest_of_four(a.low, -a.high, b.low, -b.high));
}

/* The number of set bits among the lowest 16. */
GN_INLINE gn_vi gn_popcount(gn_vi bits)
{
    bits = (bits & 0x5555) + (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
    return (bits + (bits >> 8)) & 31;
}

/* c[0] + c[1] t + ... + c[5] t^5 by Estrin's scheme, whose chain of dependent steps is half as long
 * as Horner's. */
GN_INLINE gn_vf gn_quintic(gn_vf t, const float c[6])
{
    const gn_vf square = t * t;
    return ((t * c[1] + c[0]) + (t * c[3] + c[2]) * square) + (t * c[5] + c[4]) * (square * square);
}

/* The polynomials below are minimax fits. This one is off by under 3e-05, for normal v > 0. */
GN_INLINE gn_vf gn_vlog2(gn_vf v)
{
    const gn_vi exponent = ((gn_vi)v - 0x3f3504f3) >> 23; /* leaves 0.707 to 1.414 */
    const gn_vf t = (gn_vf)((gn_vu)v - ((gn_vu)exponent << 23)) - 1.0f;
    return gn_to_float(exponent) +
           gn_quintic(t, (const float[]){0, 1.4425974f, -0.72027516f, 0.48627514f, -0.39422589f,
                                         0.25416193f});
}

/* Off by under 0.0001 of the result, for |v| < 126. */
GN_INLINE gn_vf gn_vexp2(gn_vf v)
{
    const gn_vi whole = gn_round(v);
    const gn_vf t = v - gn_to_float(whole);
    const gn_vf rest = 1.0f + t * (0.69328299f + t * (0.24221138f + t * 0.055008758f));
    return (gn_vf)((gn_vu)rest + ((gn_vu)whole << 23));
}

/* The angle of (x, y) in turns, from -0.5 to 0.5, off by under 1e-06. It is 0 at the origin. */
GN_INLINE gn_vf gn_vatan2_turns(gn_vf y, gn_vf x)
{
    const gn_vf across = gn_abs(x), up = gn_abs(y);
    const gn_vf t = gn_min(across, up) / gn_at_least(gn_max(across, up), FLT_MIN);
    const gn_vf octant =
        t * gn_quintic(t * t, (const float[]){0.15915132f, -0.052938669f, 0.030803398f,
                                              -0.018530867f, 0.0083800361f, -0.0018654869f});
    const gn_vf quadrant = gn_select(up > across, 0.25f - octant, octant);
    return gn_negate_where(y < 0.0f, gn_select(x < 0.0f, 0.5f - quadrant, quadrant));
}

/* The cosine of fewer than 2^31 whole turns, by the sine's series; off by under 5e-06. */
GN_INLINE gn_vf gn_vcos_turns(gn_vf turns)
{
    const gn_vf x = (0.25f - gn_abs(turns - gn_to_float(gn_round(turns)))) * 6.2831853f;
    return x * gn_quintic(x * x, (const float[]){1, -1.0f / 6, 1.0f / 120, -1.0f / 5040,
                                                 1.0f / 362880, -1.0f / 39916800});
}

/* From linear 0..1 to sRGB's 0..255, off by under 0.1. */
GN_INLINE gn_vf gn_srgb_encode(gn_vf linear)
{
    const gn_vf t = gn_sqrt(linear);
    const gn_vf curve = gn_quintic(t, (const float[]){-10.228374f, 387.08366f, -357.72635f,
                                                      518.10667f, -414.07921f, 131.92601f});
    return gn_select(linear <= 0.0031308f, linear * (12.92f * 255), curve);
}

/* From sRGB's 0..1 to linear, off by under 0.0005 of the result. */
GN_INLINE gn_vf gn_srgb_decode(gn_vf t)
{
    const gn_vf curve = gn_quintic(t, (const float[]){0.00088326774f, 0.033923323f, 0.50754565f,
                                                      0.71039489f, -0.36898065f, 0.11660053f});
    return gn_select(t <= 0.04045f, t * (1 / 12.92f), curve);
}
