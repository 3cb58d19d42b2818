/* The surfaces that the camera sees, which are what receives shadows.
 *
 * A *fragment* is one triangle's share of one pixel. A *patch* is up to 128 fragments of one draw,
 * from one block of the picture and at about one depth. Choices such as a map's resolution are
 * made per patch, so the number of lanes has no part in them.
 *
 * All of it is in the camera's view space, which the lights share. */
#pragma once

#include "raster/tile.h"

/* How the camera's image plane maps to pixels: u = x * per_x + left. */
typedef struct gn_lens {
    bool perspective;
    float per_x, per_y, left, top;
} gn_lens;

/* The words of a fragment. */
typedef enum gn_word {
    /* Where it is shaded, in sixteenths of a pixel from the block's corner: x in bits 0 to 7 and y
     * in 8 to 15. From bit 16 on, the samples that it covers. */
    GN_WORD_PLACE,
    GN_WORD_NEARNESS,
    /* Of its triangle. In a patch with `few`, the place of that id in a list that follows the
       words. */
    GN_WORD_ID,
    GN_WORD_NORMAL, /* of the triangle, towards the camera: three signed 10-bit fields */
    GN_WORD_COUNT,
} gn_word;

enum { GN_PATCH_FRAGMENTS = GN_BLOCK_PIXELS, GN_PATCH_PADDING = 16 };

typedef struct gn_patch {
    /* GN_WORD_COUNT arrays of `padded` words; the padding repeats the last fragment. Those that the
     * flags below make needless may be unwritten. NULL for a whole block on one triangle. */
    const int32_t *words;
    uint16_t x, y; /* the block's first pixel */
    uint8_t count, padded;
    uint8_t layer; /* 0 if opaque, else counted from the front */
    bool whole;    /* every pixel of the block, in order and fully covered */
    bool planar;   /* it lies in `plane`, with one `normal` */
    bool even;     /* and that is its shading normal too */
    bool few;      /* it lies on several triangles, but on no more than a vector has lanes */
    bool receives;
    uint32_t draw;
    uint32_t id;    /* if all fragments have the same; else 0 */
    uint32_t first; /* of its fragments, counted through its group with their padding */
    /* Its fragments lie in a *slab*: these pixels of the block, and a nearness from `plane` to
     * `rise` above that. */
    uint8_t left, top, right, bottom; /* the last two exclusive */
    float plane[3];                   /* per x, per y, and at the block's corner */
    float rise;                       /* 0 if it is planar */

    float normal[3], spread; /* each triangle's is within `spread` of this one */
    float bend;              /* the farthest that a shading normal is from its triangle's */
    float relief;            /* a bound on that of its fragments; 0 if it is too slight to matter */
    float far, near;
    float center[3], radius;
    float slack;     /* how far rounding may have moved the surface */
    float thickness; /* of points, which have no plane; else 0 */
} gn_patch;

/* The patches of one tile, block after block, and within a block from front to back. */
typedef struct gn_group {
    GN_ARRAY(gn_patch) patches;
    size_t first, padded; /* fragments before it and in it */
    float center[3], radius;
    bool failed;
} gn_group;

typedef struct gn_receivers {
    gn_lens lens;
    gn_group *groups;
    size_t group_count;
    size_t padded;          /* fragments in all */
    int width, top, height; /* the rows of the picture that they are in */
    /* Gives each fragment's *relief*: how far above its triangle lies the smooth surface that the
     * normals describe. Few patches are ever asked. */
    void (*find_relief)(const void *context, const gn_patch *patch, float *reliefs);
    const void *context;
} gn_receivers;
