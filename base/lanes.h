/* The lane type that every kernel is written over.
 *
 * A file named *_tmpl.c is compiled once per instruction set. Arithmetic comes from the compiler's
 * vector extensions; the few operations that they lack come from one thin header per set, and
 * lanes/generic.h says what each of those means. Every operation is exactly rounded and acts on
 * each lane alone, so neither the set nor GN_LANES can change a result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Appends the instruction set to a kernel's name. */
#define GN_FN(name) GN_JOIN(name, GN_ISA)
#define GN_JOIN(name, isa) GN_JOIN_TOKENS(name, isa)
#define GN_JOIN_TOKENS(name, isa) name##_##isa

#define GN_INLINE static inline __attribute__((always_inline))

#if defined(GN_FOR_AVX512)
#define GN_LANES 16
#elif defined(GN_FOR_AVX2)
#define GN_LANES 8
#elif !defined(GN_LANES)
#define GN_LANES 4
#endif

typedef float gn_vf __attribute__((vector_size(GN_LANES * 4)));
typedef int32_t gn_vi __attribute__((vector_size(GN_LANES * 4)));
typedef uint32_t gn_vu __attribute__((vector_size(GN_LANES * 4)));
typedef uint16_t gn_vhalves __attribute__((vector_size(GN_LANES * 4)));
typedef gn_vi gn_vmask; /* what a comparison gives: all bits of a lane, or none */

#define GN_ALL_LANES ((1u << GN_LANES) - 1)

/* A vector of pixels with more than eight lanes covers two rows of the picture, since small
 * triangles fill a squarer shape better. */
enum { GN_LANE_ROWS = (GN_LANES + 7) / 8, GN_ROW_LANES = GN_LANES / GN_LANE_ROWS };

#if defined(GN_FOR_AVX512)
#include "base/lanes/avx512.h"
#elif defined(GN_FOR_AVX2)
#include "base/lanes/avx2.h"
#elif defined(GN_FOR_NEON)
#include "base/lanes/neon.h"
#else
#include "base/lanes/generic.h"
#endif

GN_INLINE gn_vf gn_splat(float value)
{
    return value - (gn_vf){0};
}

GN_INLINE gn_vi gn_splati(int32_t value)
{
    return value + (gn_vi){0};
}

/* Typed, unlike memcpy, so that the compiler need not reload everything after a store. */
typedef gn_vf gn_loose_vf __attribute__((aligned(4)));
typedef gn_vi gn_loose_vi __attribute__((aligned(4)));

GN_INLINE gn_vf gn_load(const float *from)
{
    return *(const gn_loose_vf *)from;
}

GN_INLINE gn_vi gn_loadi(const void *from)
{
    gn_vi v;
    memcpy(&v, from, sizeof v);
    return v;
}

GN_INLINE void gn_store(float *to, gn_vf v)
{
    *(gn_loose_vf *)to = v;
}

GN_INLINE void gn_storei(int32_t *to, gn_vi v)
{
    *(gn_loose_vi *)to = v;
}

/* gn_gather2 and gn_gather4 for indices that have been in memory for some time; those of the second
 * count in units of `stride` words. On x86, scalar loads can then read each index from where it
 * lies, which is twice as fast. */
#if !defined(GN_FOR_AVX2) && !defined(GN_FOR_AVX512)
GN_INLINE void gn_gather2_at(const void *words, const int32_t *index, gn_vi out[2])
{
    gn_gather2(words, gn_loadi(index), out);
}

GN_INLINE void gn_gather4_at(const void *words, const int32_t *index, int stride, gn_vf out[4])
{
    gn_gather4(words, gn_loadi(index) * stride, out);
}
#endif

static const int32_t GN_LANE_NUMBERS[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* first, first + 1, ... */
GN_INLINE gn_vi gn_ramp(int32_t first)
{
    return gn_loadi(GN_LANE_NUMBERS) + first;
}

enum { GN_MOST_LOOKED_UP = 128 };

/* AVX-512 does these by permuting whole registers. */
#ifndef GN_FOR_AVX512
/* The reverse of gn_store4. */
GN_INLINE void gn_load4(const float *from, gn_vf out[4])
{
    gn_gather4_at(from, GN_LANE_NUMBERS, 4, out);
}

/* The same for three words per lane. It may read one word more. */
GN_INLINE void gn_load_triples(const float *from, gn_vf out[3])
{
    gn_vf words[4];
    gn_gather4_at(from, GN_LANE_NUMBERS, 3, words);
    memcpy(out, words, 3 * sizeof *out);
}

/* gn_gather from an array of `count` words: a constant power of two, from 16 to GN_MOST_LOOKED_UP.
 */
GN_INLINE gn_vi gn_look_up(const void *words, int count, gn_vi index)
{
    (void)count;
    return gn_gather(words, index);
}
#endif

GN_INLINE gn_vf gn_to_float(gn_vi v)
{
    return __builtin_convertvector(v, gn_vf);
}

/* Rounds towards zero. Out of range the result differs between processors, so clamp first. */
GN_INLINE gn_vi gn_to_int(gn_vf v)
{
    return __builtin_convertvector(v, gn_vi);
}

GN_INLINE gn_vi gn_selecti(gn_vmask mask, gn_vi yes, gn_vi no)
{
    return (gn_vi)gn_select(mask, (gn_vf)yes, (gn_vf)no);
}

/* `v` in the masked lanes, and 0 in the others. */
GN_INLINE gn_vf gn_keep(gn_vmask mask, gn_vf v)
{
    return (gn_vf)(mask & (gn_vi)v);
}

GN_INLINE gn_vf gn_negate_where(gn_vmask mask, gn_vf v)
{
    return (gn_vf)((gn_vi)v ^ (mask & INT32_MIN));
}

GN_INLINE gn_vf gn_abs(gn_vf v)
{
    return (gn_vf)((gn_vi)v & INT32_MAX);
}

/* The lanes whose bits are set: the reverse of gn_bits. */
GN_INLINE gn_vmask gn_lanes_of(unsigned bits)
{
    return (gn_splati((int32_t)bits) & 1 << gn_ramp(0)) != 0;
}

GN_INLINE bool gn_any(gn_vmask mask)
{
    return gn_bits(mask) != 0;
}

GN_INLINE bool gn_all(gn_vmask mask)
{
    return gn_bits(mask) == GN_ALL_LANES;
}

GN_INLINE int gn_count(gn_vmask mask)
{
    return __builtin_popcount(gn_bits(mask));
}

/* The bits that are set in any lane. */
GN_INLINE uint32_t gn_lanes_or(gn_vi v)
{
    for (int step = GN_LANES / 2; step > 0; step /= 2)
        v |= gn_permute(v, gn_ramp(0) ^ step);
    return (uint32_t)v[0];
}

GN_INLINE float gn_highest(gn_vf v)
{
    return -gn_lowest(-v);
}

/* These three turn NaN into the lower bound. */
GN_INLINE gn_vf gn_at_least(gn_vf v, float low)
{
    return gn_max(v, gn_splat(low));
}

GN_INLINE gn_vf gn_clamp(gn_vf v, float low, float high)
{
    return gn_min(gn_at_least(v, low), gn_splat(high));
}

GN_INLINE gn_vf gn_saturate(gn_vf v)
{
    return gn_clamp(v, 0, 1);
}

GN_INLINE gn_vf gn_mix(gn_vf from, gn_vf to, gn_vf share)
{
    return from + (to - from) * share;
}

/* Bits `shift` to `shift + width - 1` of each lane, as a number. */
GN_INLINE gn_vf gn_field(gn_vi v, int shift, int width)
{
    return gn_to_float((gn_vi)((gn_vu)v >> shift) & ((1 << width) - 1));
}

/* Prefetches every cache line of a small object. */
GN_INLINE void gn_prefetch(const void *object, size_t size)
{
    for (size_t i = 0; i < size; i += 64)
        __builtin_prefetch((const char *)object + i);
    __builtin_prefetch((const char *)object + size - 1);
}

/* Visits the lanes whose bits are set, lowest first. */
#define GN_EACH_BIT(lane, bits)                                                                    \
    for (unsigned left_ = (bits), lane; left_ && ((lane) = (unsigned)__builtin_ctz(left_), true);  \
         left_ &= left_ - 1)
