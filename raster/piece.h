/* One cluster on its way into one tile. Everything is projected relative to that tile, so the
 * size of the picture or map costs no precision. */
#pragma once

#include "raster/triangle.h"

#define gn_draw_tile GN_FN(gn_draw_tile)
#define gn_piece_draw GN_FN(gn_piece_draw)
#define gn_piece_draw_clipped GN_FN(gn_piece_draw_clipped)
#define gn_piece_draw_tiny GN_FN(gn_piece_draw_tiny)
#define gn_piece_emit GN_FN(gn_piece_emit)
#define gn_piece_stencil GN_FN(gn_piece_stencil)

/* A vertex's flags: the planes that it is outside of. */
enum {
    GN_OUT_LEFT = 1,
    GN_OUT_RIGHT = 2,
    GN_OUT_TOP = 4,
    GN_OUT_BOTTOM = 8,
    GN_OUT_NEAR = 16,
    GN_OUT_ANY = 31,
    GN_NEEDS_CLIP = 32, /* outside the near plane or the guard band: x and y mean nothing */
};

typedef struct gn_piece {
    gn_tile *tile;
    const gn_view *view;
    gn_reach reach;

    const gn_draw *draw;
    gn_transform to_clip; /* to x w and y w in pixels, and the view's z */
    gn_matrix to_clip_rounded;
    int culled_sign; /* of the area on the screen; 0 for none */

    const gn_cluster *cluster;
    const float *positions;
    const uint32_t *corners;
    int vertex_count;
    float projected[GN_CLUSTER_VERTICES * 4]; /* x, y, nearness and flags */
} gn_piece;

/* Some of a cluster's triangles, by number. */
typedef struct gn_picks {
    int count;
    int32_t items[GN_CLUSTER_TRIANGLES + GN_LANES];
} gn_picks;

/* A triangle per lane. */
typedef struct gn_triangles {
    gn_vf at[3][4];   /* as in `projected` */
    gn_vi x[3], y[3]; /* snapped */
    gn_vi area;       /* doubled; valid where `small` */
    gn_vmask small;
    gn_vi left, top, right, bottom; /* the pixels of the tile that they may cover */
} gn_triangles;

typedef struct gn_planes {
    gn_vf dx, dy, at_origin, low, high;
} gn_planes;

GN_INLINE gn_vi gn_snap(gn_vf pixels)
{
    return gn_round(pixels * (1 << GN_SUBPIXEL_BITS));
}

GN_INLINE gn_triangles gn_triangles_load(const gn_piece *piece, gn_vi corners)
{
    gn_triangles t;
    for (int k = 0; k < 3; k++) {
        gn_gather4(piece->projected, (corners >> 8 * k & 255) << 2, t.at[k]);
        t.x[k] = gn_snap(t.at[k][0]);
        t.y[k] = gn_snap(t.at[k][1]);
    }
    const gn_vi left = gn_mini(gn_mini(t.x[0], t.x[1]), t.x[2]);
    const gn_vi right = gn_maxi(gn_maxi(t.x[0], t.x[1]), t.x[2]);
    const gn_vi top = gn_mini(gn_mini(t.y[0], t.y[1]), t.y[2]);
    const gn_vi bottom = gn_maxi(gn_maxi(t.y[0], t.y[1]), t.y[2]);
    const gn_vi last = gn_splati(piece->tile->size - 1);
    t.left = gn_maxi(GN_FIRST_PIXEL(left, piece->reach), gn_splati(0));
    t.top = gn_maxi(GN_FIRST_PIXEL(top, piece->reach), gn_splati(0));
    t.right = gn_mini(GN_LAST_PIXEL(right, piece->reach), last);
    t.bottom = gn_mini(GN_LAST_PIXEL(bottom, piece->reach), last);
    /* Under 120 pixels across, the area and the edge functions near it fit in 32 bits. */
    t.small = gn_maxi(right - left, bottom - top) < 120 << GN_SUBPIXEL_BITS;
    t.area = (gn_vi)((gn_vu)(t.x[1] - t.x[0]) * (gn_vu)(t.y[2] - t.y[0]) -
                     (gn_vu)(t.y[1] - t.y[0]) * (gn_vu)(t.x[2] - t.x[0]));
    return t;
}

/* Loads the picks from `first` on; lanes past the last repeat the first. */
GN_INLINE gn_triangles gn_triangles_pick(const gn_piece *piece, const gn_picks *picks, int first,
                                         gn_vi *numbers)
{
    *numbers = gn_selecti(gn_ramp(first) < picks->count, gn_loadi(picks->items + first),
                          gn_splati(picks->items[first]));
    return gn_triangles_load(piece, gn_gather(piece->corners, *numbers));
}

GN_INLINE gn_planes gn_triangles_planes(const gn_piece *piece, const gn_triangles *t)
{
    const gn_v3 a = {t->at[0][0], t->at[0][1], t->at[0][2]};
    const gn_v3 b = {t->at[1][0], t->at[1][1], t->at[1][2]};
    const gn_v3 c = {t->at[2][0], t->at[2][1], t->at[2][2]};
    const gn_v3 normal = gn_v3_cross(gn_v3_sub(b, a), gn_v3_sub(c, a));
    const gn_vf per_area = gn_keep(gn_abs(normal.z) > 1e-9f, -1.0f / normal.z);
    const gn_vf dx = normal.x * per_area, dy = normal.y * per_area;
    const gn_vf back = gn_max(gn_abs(dx), gn_abs(dy)) * piece->view->slope_offset;
    return (gn_planes){dx, dy, a.z - (dx * a.x + dy * a.y) - back,
                       gn_min(gn_min(a.z, b.z), c.z) - back, gn_max(gn_max(a.z, b.z), c.z) - back};
}

static inline uint32_t gn_piece_id(const gn_piece *piece, int triangle)
{
    return piece->draw->first_id + piece->cluster->first_triangle + (uint32_t)triangle;
}

/* Draws a bin's clusters, nearest first, skipping those that are hidden by then. */
void gn_draw_tile(gn_tile *tile, const gn_draws *draws, const gn_view *view, const gn_grid *grid,
                  int column, int row);

/* Projects and culls `piece->cluster`, and hands each triangle to one of the paths below. */
void gn_piece_draw(gn_piece *piece);

/* Triangles of a few pixels: one per lane. */
void gn_piece_draw_tiny(const gn_piece *piece, const gn_picks *picks);

/* A triangle too large for floats: one at a time, in double precision. */
void gn_piece_draw_clipped(const gn_piece *piece, int triangle);

/* Draws a triangle whose area, before any culling or turning round, has the given sign. */
void gn_piece_emit(const gn_piece *piece, gn_triangle *triangle, int sign, gn_rect pixels);

/* Returns `stencil`, filled in, or NULL if the draw is solid. */
const gn_stencil *gn_piece_stencil(const gn_piece *piece, int triangle, gn_stencil *stencil);
