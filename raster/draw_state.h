/* What the stages of the rasterizer share while they draw one cluster into one tile. Everything is
 * projected relative to that tile, so the size of the picture or map costs no precision. */
#pragma once

#include "base/lanes_table.h"
#include "raster/tiles/abuffer.h"
#include "raster/tiles/block.h"
#include "raster/trees/walk_queue.h"

#define gn_draw_cluster GN_FN(gn_draw_cluster)

/* A triangle is clipped unless its vertices lie within this many pixels of the tile's corner. That
 * keeps edge functions within 32 bits; see gn_edges. */
enum { GN_GUARD_BAND = 1024 };

/* A vertex's flags: the planes that it is outside of. */
enum {
    GN_OUT_LEFT = 1,
    GN_OUT_RIGHT = 2,
    GN_OUT_TOP = 4,
    GN_OUT_BOTTOM = 8,
    GN_OUT_NEAR = 16,
    GN_OUT_ANY = 31,
    /* Outside the near plane or the guard band. Such a vertex is given an x far to the left of the
     * guard band, so that its triangles are found without reading the flags. */
    GN_NEEDS_CLIP = 32,
};

/* What to add to a coordinate in subpixels before truncating it to pixels, to get the first pixel
 * with a sample at or after the coordinate, and the last pixel with a sample at or before it. */
typedef struct gn_pixel_rounding {
    int to_first, to_last;
} gn_pixel_rounding;

typedef struct gn_draw_state {
    gn_tile *tile;
    const gn_view *view;
    gn_pixel_rounding rounding;

    const gn_placed_draw *placed;
    const gn_cluster *cluster;
    int32_t first_id;          /* of the cluster's first triangle */
    const gn_opacity *opacity; /* NULL if no alpha test is needed */
    const float *positions;    /* of the cluster's vertices, or of its points' squares */
    const uint32_t *corners;   /* of the triangles between them, as in gn_geometry */
    int vertex_count;
    gn_table projected;   /* per vertex: x, y, nearness and flags */
    gn_table varyings[4]; /* per triangle; see raster/alpha_test.h */
} gn_draw_state;
_Static_assert((int)GN_CLUSTER_VERTICES <= GN_TABLE_ROWS &&
                   (int)GN_CLUSTER_TRIANGLES <= GN_TABLE_ROWS,
               "a cluster fits the tables");

/* Projects and culls `state->cluster`, and draws each triangle by the path for its size. */
void gn_draw_cluster(gn_draw_state *state);
