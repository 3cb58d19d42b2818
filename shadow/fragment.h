/* Reading a patch's fragments into lanes. */
#pragma once

#include "base/lanes_math.h"
#include "shadow/patch.h"

GN_INLINE gn_vi gn_patch_word(const gn_patch *patch, gn_word word, int i)
{
    return gn_loadi(patch->words + (ptrdiff_t)word * patch->padded + i);
}

/* The centres of a block's pixels, numbered row after row. */
GN_INLINE gn_vi gn_place_of_pixel(gn_vi pixel)
{
    return (pixel & 15) << 4 | (pixel >> 4) << 12 | 0x0808;
}

GN_INLINE gn_vi gn_pixel_of_place(gn_vi place)
{
    return (place >> 4 & 15) | (place >> 8 & 0x70);
}

GN_INLINE gn_vi gn_patch_place(const gn_patch *patch, int i)
{
    return patch->words ? gn_patch_word(patch, GN_WORD_PLACE, i) : gn_place_of_pixel(gn_ramp(i));
}

/* (u, v, z) of the point that the camera sees at (x, y) pixels from the patch's corner. */
GN_INLINE gn_v3 gn_patch_ray(const gn_lens *lens, const gn_patch *patch, gn_vf x, gn_vf y,
                             gn_vf nearness)
{
    return (gn_v3){(x + (float)patch->x) * lens->per_x + lens->left,
                   (y + (float)patch->y) * lens->per_y + lens->top,
                   lens->perspective ? 1.0f / nearness : -nearness};
}

GN_INLINE gn_v3 gn_patch_point_at(const gn_lens *lens, const gn_patch *patch, gn_vi place, int i)
{
    const gn_vf x = gn_field(place, 0, 8) * 0.0625f, y = gn_field(place, 8, 8) * 0.0625f;
    const gn_vf nearness = patch->words
                               ? (gn_vf)gn_patch_word(patch, GN_WORD_NEARNESS, i)
                               : x * patch->plane[0] + patch->plane[2] + y * patch->plane[1];
    const gn_v3 ray = gn_patch_ray(lens, patch, x, y, nearness);
    return lens->perspective ? (gn_v3){ray.x * ray.z, ray.y * ray.z, ray.z} : ray;
}

GN_INLINE gn_v3 gn_patch_point(const gn_lens *lens, const gn_patch *patch, int i)
{
    return gn_patch_point_at(lens, patch, gn_patch_place(patch, i), i);
}

/* The four corner pixels of a patch without words, over and over. */
GN_INLINE gn_v3 gn_patch_corners(const gn_lens *lens, const gn_patch *patch)
{
    const gn_vi pixel = (-(gn_ramp(0) & 1) & 15) | (-(gn_ramp(0) >> 1 & 1) & 0x70);
    return gn_patch_point_at(lens, patch, gn_place_of_pixel(pixel), 0);
}

GN_INLINE gn_vi gn_normal_pack(gn_v3 n)
{
    return (gn_round(n.x * 511.0f) & 1023) | (gn_round(n.y * 511.0f) & 1023) << 10 |
           (gn_round(n.z * 511.0f) & 1023) << 20;
}

GN_INLINE gn_vf gn_normal_field(gn_vi word, int shift)
{
    return gn_to_float((gn_vi)((gn_vu)word << (22 - shift)) >> 22);
}

GN_INLINE gn_v3 gn_patch_normal(const gn_patch *patch, int i)
{
    if (!patch->words)
        return gn_v3_splat(patch->normal);
    const gn_vi word = gn_patch_word(patch, GN_WORD_NORMAL, i);
    const gn_v3 fields = {gn_normal_field(word, 0), gn_normal_field(word, 10),
                          gn_normal_field(word, 20)};
    return gn_v3_scale(fields, gn_splat(1.0f / 511));
}

/* Whether all of a patch's bytes in one array hold `value`. */
static inline bool gn_bytes_are(const uint8_t *bytes, int padded, uint8_t value)
{
    uint64_t differing = 0;
    for (int i = 0; i < padded; i += 8) {
        uint64_t word;
        memcpy(&word, bytes + i, sizeof word);
        differing |= word ^ value * 0x0101010101010101u;
    }
    return differing == 0;
}
