/* The operations of lanes/generic.h on AVX-512. */
#pragma once

#include <immintrin.h>

GN_INLINE unsigned gn_bits(gn_vmask mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

/* Plain logic lets the compiler keep a comparison's result in a mask register. */
GN_INLINE gn_vf gn_select(gn_vmask mask, gn_vf yes, gn_vf no)
{
    return (gn_vf)((mask & (gn_vi)yes) | (~mask & (gn_vi)no));
}

GN_INLINE gn_vf gn_min(gn_vf a, gn_vf b)
{
    return _mm512_min_ps(a, b);
}

GN_INLINE gn_vf gn_max(gn_vf a, gn_vf b)
{
    return _mm512_max_ps(a, b);
}

GN_INLINE gn_vi gn_mini(gn_vi a, gn_vi b)
{
    return (gn_vi)_mm512_min_epi32((__m512i)a, (__m512i)b);
}

GN_INLINE gn_vi gn_maxi(gn_vi a, gn_vi b)
{
    return (gn_vi)_mm512_max_epi32((__m512i)a, (__m512i)b);
}

GN_INLINE gn_vi gn_dot_halves(gn_vi a, gn_vi b)
{
    return (gn_vi)_mm512_madd_epi16((__m512i)a, (__m512i)b);
}

GN_INLINE gn_vi gn_join_halves(gn_vi low, gn_vi high)
{
    return (low & 0xffff) | (high & ~0xffff); /* one instruction */
}

GN_INLINE gn_vf gn_sqrt(gn_vf v)
{
    return _mm512_sqrt_ps(v);
}

GN_INLINE gn_vi gn_round(gn_vf v)
{
    return (gn_vi)_mm512_cvtps_epi32(v);
}

GN_INLINE gn_vf gn_floor(gn_vf v)
{
    return _mm512_roundscale_ps(v, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

GN_INLINE float gn_lowest(gn_vf v)
{
    return _mm512_reduce_min_ps(v);
}

GN_INLINE gn_vi gn_permute(gn_vi v, gn_vi lanes)
{
    return (gn_vi)_mm512_permutexvar_epi32((__m512i)lanes, (__m512i)v);
}

GN_INLINE gn_vi gn_compress(gn_vmask mask, gn_vi v)
{
    return (gn_vi)_mm512_mask_compress_epi32((__m512i)v, (__mmask16)gn_bits(mask), (__m512i)v);
}

GN_INLINE gn_vi gn_gather(const void *words, gn_vi index)
{
    return (gn_vi)_mm512_i32gather_epi32((__m512i)index, words, 4);
}

GN_INLINE gn_vi gn_look_up(const void *words, int count, gn_vi index)
{
    const char *bytes = words;
    if (count == 16)
        return gn_permute((gn_vi)_mm512_loadu_si512(bytes), index);
    gn_vf found[4];
    for (ptrdiff_t k = 0; k < count / 32; k++)
        found[k] =
            (gn_vf)_mm512_permutex2var_epi32(_mm512_loadu_si512(bytes + 128 * k), (__m512i)index,
                                             _mm512_loadu_si512(bytes + 128 * k + 64));
    for (int bit = 32; bit < count; bit *= 2)
        for (ptrdiff_t k = 0; k < count / bit / 2; k++)
            found[k] =
                _mm512_mask_blend_ps(_mm512_test_epi32_mask((__m512i)index, _mm512_set1_epi32(bit)),
                                     found[2 * k], found[2 * k + 1]);
    return (gn_vi)found[0];
}

GN_INLINE gn_vi gn_gather_bytes(const uint8_t *bytes, gn_vi offset)
{
    return (gn_vi)_mm512_i32gather_epi32((__m512i)offset, bytes, 1);
}

GN_INLINE void gn_split_pairs(__m512i low, __m512i high, gn_vi out[2])
{
    const gn_vi even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    out[0] = (gn_vi)_mm512_permutex2var_epi32(low, (__m512i)even, high);
    out[1] = (gn_vi)_mm512_permutex2var_epi32(low, (__m512i)(even + 1), high);
}

GN_INLINE void gn_gather2(const void *words, gn_vi index, gn_vi out[2])
{
    gn_split_pairs(_mm512_i32gather_epi64(_mm512_castsi512_si256((__m512i)index), words, 4),
                   _mm512_i32gather_epi64(_mm512_extracti64x4_epi64((__m512i)index, 1), words, 4),
                   out);
}

GN_INLINE __m512i gn_load_pairs(const void *words, const int32_t index[8])
{
    __m512i pairs = {0};
    for (int k = 0; k < 8; k++) {
        int64_t pair;
        memcpy(&pair, (const uint32_t *)words + (uint32_t)index[k], sizeof pair);
        pairs =
            k ? _mm512_mask_set1_epi64(pairs, (__mmask8)(1 << k), pair) : _mm512_set1_epi64(pair);
    }
    return pairs;
}

GN_INLINE void gn_gather2_at(const void *words, const int32_t *index, gn_vi out[2])
{
    gn_split_pairs(gn_load_pairs(words, index), gn_load_pairs(words, index + 8), out);
}

/* Transposes each quarter as a 4 x 4 matrix. */
GN_INLINE void gn_transpose(const gn_vf in[4], gn_vf out[4])
{
    const __m512 a = _mm512_unpacklo_ps(in[0], in[1]), b = _mm512_unpackhi_ps(in[0], in[1]);
    const __m512 c = _mm512_unpacklo_ps(in[2], in[3]), d = _mm512_unpackhi_ps(in[2], in[3]);
    out[0] = _mm512_shuffle_ps(a, c, 0x44);
    out[1] = _mm512_shuffle_ps(a, c, 0xee);
    out[2] = _mm512_shuffle_ps(b, d, 0x44);
    out[3] = _mm512_shuffle_ps(b, d, 0xee);
}

GN_INLINE __m128 gn_load_four(const void *words, int32_t index, int stride)
{
    return _mm_loadu_ps((const float *)words + (size_t)(uint32_t)index * stride);
}

GN_INLINE void gn_gather4_at(const void *words, const int32_t *index, int stride, gn_vf out[4])
{
    gn_vf rows[4];
    for (int k = 0; k < 4; k++) {
        __m512 row = _mm512_castps128_ps512(gn_load_four(words, index[k], stride));
        row = _mm512_insertf32x4(row, gn_load_four(words, index[k + 4], stride), 1);
        row = _mm512_insertf32x4(row, gn_load_four(words, index[k + 8], stride), 2);
        rows[k] = _mm512_insertf32x4(row, gn_load_four(words, index[k + 12], stride), 3);
    }
    gn_transpose(rows, out);
}

GN_INLINE void gn_gather4(const void *words, gn_vi index, gn_vf out[4])
{
    union {
        gn_vi whole;
        int32_t lanes[GN_LANES];
    } spilled = {index};
    __asm__("" : "+m"(spilled)); /* or the compiler extracts the lanes one by one */
    gn_gather4_at(words, spilled.lanes, 1, out);
}

/* Transposes the vector as a 4 x 4 matrix. */
GN_INLINE gn_vf gn_transpose_lanes(gn_vf v)
{
    return (gn_vf)gn_permute((gn_vi)v,
                             (gn_vi){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15});
}

GN_INLINE void gn_store4(float *to, const gn_vf v[4])
{
    gn_vf columns[4], rows[4];
    for (size_t k = 0; k < 4; k++)
        columns[k] = gn_transpose_lanes(v[k]);
    gn_transpose(columns, rows);
    for (size_t k = 0; k < 4; k++)
        _mm512_storeu_ps(to + 16 * k, rows[k]);
}

GN_INLINE void gn_load4(const float *from, gn_vf out[4])
{
    gn_vf rows[4], columns[4];
    for (size_t k = 0; k < 4; k++)
        rows[k] = _mm512_loadu_ps(from + 16 * k);
    gn_transpose(rows, columns);
    for (size_t k = 0; k < 4; k++)
        out[k] = gn_transpose_lanes(columns[k]);
}

GN_INLINE void gn_load_triples(const float *from, gn_vf out[3])
{
    const gn_vi first = {0, 3, 6, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36, 39, 42, 45};
    for (int k = 0; k < 3; k++)
        out[k] = gn_select(first + k < 32,
                           _mm512_permutex2var_ps(_mm512_loadu_ps(from), (__m512i)(first + k),
                                                  _mm512_loadu_ps(from + 16)),
                           _mm512_permutexvar_ps((__m512i)(first + k), _mm512_loadu_ps(from + 32)));
}

GN_INLINE gn_vi gn_load_bytes(const uint8_t *from)
{
    return (gn_vi)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)from));
}

GN_INLINE void gn_store_bytes(uint8_t *to, gn_vi v)
{
    _mm_storeu_si128((void *)to, _mm512_cvtepi32_epi8((__m512i)v));
}

GN_INLINE gn_vf gn_load_rows(const void *from, ptrdiff_t pitch)
{
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(from)),
                              _mm256_loadu_ps((const float *)from + pitch), 1);
}

GN_INLINE void gn_store_rows(void *to, ptrdiff_t pitch, gn_vf v)
{
    _mm256_storeu_ps(to, _mm512_castps512_ps256(v));
    _mm256_storeu_ps((float *)to + pitch, _mm512_extractf32x8_ps(v, 1));
}
