/* The geometry of collapses, for a batch of vertices with one in each lane. A vertex's *ring* is
 * the triangles around it. Each has a slot, and runs from the vertex to `next` and on to `last`. */
#pragma once

#include <stdint.h>

enum { GN_MOST_VALENCE = 16, GN_RING_BATCH = 16, GN_TRIANGLE_WORDS = 7 };

/* Arrays are by slot, and then by vertex. */
typedef struct gn_rings {
    /* The chunk's arrays, with 4, GN_MOST_VALENCE and GN_TRIANGLE_WORDS words per item. */
    const void *positions, *fans, *triangles;
    int32_t vertices[GN_RING_BATCH], valences[GN_RING_BATCH];
    int32_t barred[GN_RING_BATCH]; /* a bit for each slot whose `next` must not be the target */
    /* The kernel fills these in, from the fans. */
    int32_t next[GN_MOST_VALENCE][GN_RING_BATCH], last[GN_MOST_VALENCE][GN_RING_BATCH];
} gn_rings;

/* What happens if each vertex moves onto its most promising neighbour, the target. */
typedef struct gn_moves {
    /* The slots of the triangles that vanish: the target is the first's `next` and the second's
     * `last`. The first is -1 if no neighbour is left to choose. */
    int32_t vanishing[2][GN_RING_BATCH];
    /* Not 0 if a face would turn too far or become a sliver, if the area would change, or if the
     * edge does not have exactly two triangles. */
    int32_t faulty[GN_RING_BATCH];
    int32_t creased[GN_RING_BATCH]; /* not 0 if some face leans far from the others */
    float heights[GN_RING_BATCH];   /* the greatest between the old surface and the new */
    float lengths[GN_RING_BATCH];   /* of the longest new edge */
    float widths[GN_RING_BATCH]; /* of the widest new triangle, or the move's length if greater */
    float
        turns[GN_RING_BATCH]; /* the greatest distance between a face's old and new unit normals */
    /* The slot of the new triangle that comes nearest to having the vertex over it, and there the
     * barycentric weights of `next` and `last`. */
    int32_t below[GN_RING_BATCH];
    float weights[2][GN_RING_BATCH];
} gn_moves;

typedef void gn_rings_kernel(gn_rings *rings, gn_moves *moves);

gn_rings_kernel gn_rings_move_generic, gn_rings_move_avx2, gn_rings_move_avx512, gn_rings_move_neon;
