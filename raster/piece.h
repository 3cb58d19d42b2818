/* One cluster on its way into one tile. Everything is projected relative to that tile, so the
 * size of the picture or map costs no precision. */
#pragma once

#include "raster/block.h"

#define gn_draw_tile GN_FN(gn_draw_tile)
#define gn_piece_draw GN_FN(gn_piece_draw)

/* Vertices reach the tile within this many pixels of its corner; anything longer is clipped. */
enum { GN_GUARD_BAND = 1024 };

/* A vertex's flags: the planes that it is outside of. */
enum {
    GN_OUT_LEFT = 1,
    GN_OUT_RIGHT = 2,
    GN_OUT_TOP = 4,
    GN_OUT_BOTTOM = 8,
    GN_OUT_NEAR = 16,
    GN_OUT_ANY = 31,
    GN_NEEDS_CLIP =
        32, /* outside the near plane or the guard band: x is then far to the left of that */
};

/* Added to a subpixel, these give the first pixel that has a sample from there on, and the last
 * that has one up to there. */
typedef struct gn_reach {
    int before, after;
} gn_reach;

typedef struct gn_piece {
    gn_tile *tile;
    const gn_view *view;
    gn_reach reach;
    const gn_draw *draw;
    const gn_opacity *opacity; /* the draw's, or NULL if it makes no difference here */
    gn_transform to_clip;      /* to x w and y w in pixels, and the view's z */
    gn_matrix to_clip_rounded;
    int culled_sign; /* of the area on the screen; 0 for none */
    const gn_cluster *cluster;
    const float *positions;
    const uint32_t *corners;
    int vertex_count;
    float projected[GN_CLUSTER_VERTICES * 4];    /* x, y, nearness and flags */
    float stencils[4][GN_CLUSTER_TRIANGLES * 4]; /* see raster/stencil.h */
} gn_piece;

static inline int32_t gn_piece_first_id(const gn_piece *piece)
{
    return (int32_t)(piece->draw->first_id + piece->cluster->first_triangle);
}

/* Draws a bin's clusters, nearest first, skipping those that are hidden by then. */
void gn_draw_tile(gn_tile *tile, const gn_draws *draws, const gn_view *view, const gn_grid *grid,
                  int column, int row);

/* Projects and culls `piece->cluster`, and draws each triangle by the path for its size. */
void gn_piece_draw(gn_piece *piece);
