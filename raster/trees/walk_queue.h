/* The memory of a walk through the trees: the nodes whose children are waiting for their turn. */
#pragma once

#include "raster/view.h"

/* One draw, as one tile sees it. */
typedef struct gn_placed_draw {
    gn_draw draw;
    uint32_t index;
    /* From object space to clip space: (x w, y w, z), with x and y in the tile's pixels, z in view
     * space, and w = z under perspective and otherwise 1. */
    gn_transform to_clip;
    gn_matrix to_clip_rounded;
    gn_matrix to_shared; /* the draw's transform, rounded for choosing levels of detail */
    int culled_sign;     /* triangles whose area on the screen has this sign are culled; or 0 */
    float cone_side;     /* as gn_view_culled_side, or 0 if normal cones are not tested */
    float viewpoint[3];  /* in object space; for an orthographic view, its direction */
    /* For a point cloud: from a point to its square's corners, in object space. */
    float square[4][3];
} gn_placed_draw;

/* The children of one node, projected into a tile. */
typedef struct gn_children {
    _Alignas(64) uint32_t codes[GN_BVH_WIDTH];
    /* The pixels whose samples a child may cover: left, top, right and bottom, a byte each. */
    int32_t pixels[GN_BVH_WIDTH];
    float nearest[GN_BVH_WIDTH];  /* no point of the child has a greater nearness */
    int32_t keys[GN_BVH_WIDTH];   /* greater for nearer ones, with the place in the lowest bits */
    const gn_placed_draw *placed; /* whose mesh they are in; NULL in the tree of draws */
    unsigned waiting;             /* a bit for each child that has yet to be visited */
} gn_children;

/* A walk that has filled the queue goes on depth first, so these only bound its memory. */
enum { GN_QUEUED_NODES = 1024, GN_QUEUED_DRAWS = 256 };

typedef struct gn_walk_queue {
    gn_children nodes[GN_QUEUED_NODES];
    gn_placed_draw draws[GN_QUEUED_DRAWS];
    /* A binary heap, greatest first: the key of a node's nearest waiting child above its index. */
    int64_t heap[GN_QUEUED_NODES + 1];
} gn_walk_queue;
