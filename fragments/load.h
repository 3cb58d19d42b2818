/* Loads a patch's fragments into lanes. `i` is the index of a vector's first fragment. */
#pragma once

#include "base/assert.h"
#include "base/lanes_math.h"
#include "fragments/buffer.h"

/* Kernels take a whole patch through one short step after another, not each vector through all
 * steps: the processor then overlaps the vectors' divisions and cache misses. */
enum { GN_PATCH_VECTORS = GN_PATCH_FRAGMENTS / GN_LANES };

/* One of the patch's arrays. For GN_WORD_COUNT, the ids that an indexed patch lists after them. */
GN_INLINE const int32_t *gn_patch_words(const gn_patch *patch, gn_word word)
{
    return patch->words + (ptrdiff_t)word * patch->padded;
}

GN_INLINE gn_vi gn_patch_word(const gn_patch *patch, gn_word word, int i)
{
    GN_ASSERT(patch->words && i < patch->padded);
    return gn_loadi(gn_patch_words(patch, word) + i);
}

/* The words have left the cache by the time that a later pass needs them. */
GN_INLINE void gn_patch_prefetch(const gn_patch *patch, gn_word word)
{
    for (int i = 0; patch->words && i < patch->padded; i += 16)
        __builtin_prefetch(gn_patch_words(patch, word) + i);
}

/* The same for all that tells which triangles the fragments lie on. */
GN_INLINE void gn_patch_prefetch_ids(const gn_patch *patch)
{
    if (!patch->id)
        gn_patch_prefetch(patch, GN_WORD_ID);
    if (patch->indexed)
        __builtin_prefetch(gn_patch_words(patch, GN_WORD_COUNT));
}

/* GN_WORD_POSITION for the centres of a block's pixels, which are numbered row after row. */
GN_INLINE gn_vi gn_position_of_pixel(gn_vi pixel)
{
    return (pixel & 15) << 4 | (pixel >> 4) << 12 | 0x0808;
}

GN_INLINE gn_vi gn_pixel_of_position(gn_vi position)
{
    return (position >> 4 & 15) | (position >> 8 & 0x70);
}

GN_INLINE gn_vi gn_patch_position(const gn_patch *patch, int i)
{
    return patch->words ? gn_patch_word(patch, GN_WORD_POSITION, i)
                        : gn_position_of_pixel(gn_ramp(i));
}

/* The same from `shaded`. A whole patch gives no bits for its samples. */
GN_INLINE gn_vi gn_patch_shaded(const gn_patch *patch, int i)
{
    return patch->shaded ? gn_loadi(patch->shaded + i) : gn_position_of_pixel(gn_ramp(i));
}

/* A bit for each sample that the fragments from `i` on stand for. */
GN_INLINE gn_vi gn_patch_covered(const gn_patch *patch, int samples, int i)
{
    return patch->shaded ? (gn_vi)((gn_vu)gn_loadi(patch->shaded + i) >> 16)
                         : gn_splati((1 << samples) - 1);
}

/* Where positions in a patch lie on the camera's image plane; z is 1. */
GN_INLINE gn_v3 gn_position_ray(const gn_lens *lens, const gn_patch *patch, gn_vi position)
{
    return (gn_v3){gn_field(position, 0, 8) * (lens->per_x / 16) +
                       ((float)patch->x * lens->per_x + lens->left),
                   gn_field(position, 8, 8) * (lens->per_y / 16) +
                       ((float)patch->y * lens->per_y + lens->top),
                   gn_splat(1)};
}

/* The same for the fragments from `i` on. */
GN_INLINE gn_v3 gn_patch_ray(const gn_lens *lens, const gn_patch *patch, int i)
{
    return gn_position_ray(lens, patch, gn_patch_position(patch, i));
}

/* The point that the camera sees at (x, y) pixels from the picture's corner. */
GN_INLINE gn_v3 gn_unproject(const gn_lens *lens, gn_vf x, gn_vf y, gn_vf nearness)
{
    const gn_vf u = x * lens->per_x + lens->left, v = y * lens->per_y + lens->top;
    const gn_vf z = lens->perspective ? 1.0f / nearness : -nearness;
    return lens->perspective ? (gn_v3){u * z, v * z, z} : (gn_v3){u, v, z};
}

/* The same, from the patch's corner. */
GN_INLINE gn_v3 gn_patch_unproject(const gn_lens *lens, const gn_patch *patch, gn_vf x, gn_vf y,
                                   gn_vf nearness)
{
    return gn_unproject(lens, x + (float)patch->x, y + (float)patch->y, nearness);
}

#define GN_ON_PLANE gn_splat(-0.0f) /* a height of zero that costs no addition */

/* The same, at a nearness `height` above the patch's plane. */
GN_INLINE gn_v3 gn_patch_on_slab(const gn_lens *lens, const gn_patch *patch, gn_vf x, gn_vf y,
                                 gn_vf height)
{
    return gn_patch_unproject(lens, patch, x, y,
                              x * patch->plane[0] + patch->plane[2] + y * patch->plane[1] + height);
}

/* The points of all the patch's fragments, in render space. */
GN_INLINE void gn_patch_points(const gn_lens *shared_lens, const gn_patch *shared_patch,
                               gn_v3 *restrict points)
{
    const gn_lens lens = *shared_lens; /* copies, which no store can change */
    const gn_patch patch = *shared_patch;
    for (int i = 0; patch.words && i < patch.padded; i += GN_LANES) {
        const gn_vi position = gn_patch_word(&patch, GN_WORD_POSITION, i);
        points[i / GN_LANES] = gn_patch_unproject(
            &lens, &patch, gn_field(position, 0, 8) * 0.0625f, gn_field(position, 8, 8) * 0.0625f,
            (gn_vf)gn_patch_word(&patch, GN_WORD_NEARNESS, i));
    }
    for (int i = 0; !patch.words && i < GN_BLOCK_WIDTH; i += GN_LANES) {
        const gn_vf x = gn_to_float(gn_ramp(i)) + 0.5f;
        gn_vf y = gn_splat(0.5f);
        for (int row = 0; row < GN_BLOCK_HEIGHT; row++, y += 1.0f)
            points[(row * GN_BLOCK_WIDTH + i) / GN_LANES] =
                gn_patch_on_slab(&lens, &patch, x, y, GN_ON_PLANE);
    }
}

/* The eight corners of the slab around a patch, or around a `run` of planar patches in a row. A
 * vector holds the corners from `first` on, and repeats them if it has more lanes. */
enum { GN_HULL_POINTS = 8, GN_HULL_VECTORS = (GN_HULL_POINTS + GN_LANES - 1) / GN_LANES };

GN_INLINE gn_v3 gn_patch_hull(const gn_lens *lens, const gn_patch *patch, int run, int first)
{
    const gn_vi corner = gn_ramp(first);
    const int right = patch->right + (run - 1) * GN_BLOCK_WIDTH;
    const gn_vf x = gn_select((corner & 1) != 0, gn_splat((float)right), gn_splat(patch->left));
    const gn_vf y = gn_select((corner & 2) != 0, gn_splat(patch->bottom), gn_splat(patch->top));
    return gn_patch_on_slab(lens, patch, x, y,
                            gn_keep((corner & 4) != 0, gn_splat(patch->slab_height)));
}

/* GN_WORD_NORMAL for a unit vector. */
GN_INLINE gn_vi gn_normal_pack(gn_v3 n)
{
    return (gn_round(n.x * 511.0f) & 1023) | (gn_round(n.y * 511.0f) & 1023) << 10 |
           (gn_round(n.z * 511.0f) & 1023) << 20;
}

GN_INLINE gn_vf gn_normal_field(gn_vi word, int shift)
{
    return gn_to_float((gn_vi)((gn_vu)word << (22 - shift)) >> 22);
}

/* The fragments' face normals, to about 10 bits. */
GN_INLINE gn_v3 gn_patch_normal(const gn_patch *patch, int i)
{
    if (patch->one_normal)
        return gn_v3_splat(patch->normal);
    const gn_vi word = gn_patch_word(patch, GN_WORD_NORMAL, i);
    const gn_v3 fields = {gn_normal_field(word, 0), gn_normal_field(word, 10),
                          gn_normal_field(word, 20)};
    return gn_v3_scale(fields, gn_splat(1.0f / 511));
}

/* Whether a patch's `padded` bytes of some per-fragment array all hold `value`. */
static inline bool gn_bytes_are(const uint8_t *bytes, int padded, uint8_t value)
{
    typedef uint64_t words __attribute__((vector_size(GN_PATCH_PADDING)));
    words differing = {0};
    for (int i = 0; i < padded; i += GN_PATCH_PADDING) {
        words some;
        memcpy(&some, bytes + i, sizeof some);
        differing |= some ^ value * 0x0101010101010101u;
    }
    return (differing[0] | differing[1]) == 0;
}
