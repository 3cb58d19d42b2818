/* An equirectangular picture at several levels, in the form that lookups read.
 *
 * Direction (x, y, z) lies at u = 0.5 + atan2(z, x) / 2 pi, and at v = acos(y) / pi from the top.
 *
 * A texel has nine bits each of red, green and blue, from the lowest bit up, and above them five
 * bits of a shared exponent e. A channel is worth its bits times 2^e times the panorama's `step`.
 * Around each level runs a border of one texel, copied from across the seam or the pole, so that
 * bilinear lookups need no wrapping. */
#pragma once

#include "gnomon.h"

enum { GN_PANORAMA_LEVELS = 12, GN_MANTISSA_BITS = 9, GN_EXPONENT_SHIFT = 27 };

#define GN_PANORAMA_RANGE 0x1.ffp39f /* the greatest channel, in steps */

/* Four words, for one gather. */
typedef struct gn_panorama_level {
    int32_t first;         /* the index of the border's top left texel */
    int32_t pitch;         /* texels from row to row */
    int32_t width, height; /* without the border */
} gn_panorama_level;

typedef struct gn_panorama {
    uint32_t *texels; /* of all levels; release with free() */
    float step;       /* the least radiance above 0; a power of two */
    int level_count;
    gn_panorama_level levels[GN_PANORAMA_LEVELS];
} gn_panorama;

/* Appends a level, before gn_panorama_alloc. */
void gn_panorama_add_level(gn_panorama *panorama, int width, int height);

/* In all levels, with their borders. */
int32_t gn_panorama_texel_count(const gn_panorama *panorama);

/* False when memory runs out. */
bool gn_panorama_alloc(gn_panorama *panorama);

/* The row's first texel inside the border. Rows -1 and `height` are the border's. */
static inline uint32_t *gn_panorama_row(const gn_panorama *panorama, int level, int y)
{
    const gn_panorama_level *l = &panorama->levels[level];
    return panorama->texels + l->first + (ptrdiff_t)(y + 1) * l->pitch + 1;
}

/* Once all of a level's rows are there. */
void gn_panorama_fill_border(const gn_panorama *panorama, int level);

/* These two run with the best instruction set that the processor has. The first packs a row from
 * an array per channel, and the second makes a whole level from the one before it. */
void gn_panorama_set_row(const gn_panorama *panorama, int level, int y, float *const rgb[3]);
void gn_panorama_reduce(const gn_panorama *panorama, int level);

typedef struct gn_panorama_kernels {
    void (*set_row)(const gn_panorama *panorama, int level, int y, float *const rgb[3]);
    void (*reduce_row)(const gn_panorama *panorama, int level, int y);
} gn_panorama_kernels;

extern const gn_panorama_kernels gn_panorama_kernels_generic, gn_panorama_kernels_avx2,
    gn_panorama_kernels_avx512, gn_panorama_kernels_neon;
