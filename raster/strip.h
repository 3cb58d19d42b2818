/* Covers a strip of a tile, half a block wide, with one triangle. */
#pragma once

#include "raster/triangles.h"

enum {
    GN_STRIP = GN_BLOCK_WIDTH / 2,
    /* Hits are drawn at this count, which leaves room for a strip's. */
    GN_ENOUGH_HITS = 2048,
};

/* The work besides a depth test of one sample. It is constant in each expansion of a kernel. */
enum { GN_WORK_IDS = 1, GN_WORK_SAMPLES = 2, GN_WORK_STENCIL = 4, GN_WORK_LAYERS = 8 };

/* A vector of triangles, from which one lane at a time is read. */
typedef struct gn_batch {
    const gn_piece *piece;
    const gn_triangles *t;
    gn_edges edges[3];
    gn_vi c[GN_MAX_SAMPLES][3]; /* of the edges, per sample */
} gn_batch;

GN_INLINE int gn_work_samples(const gn_tile *tile, int work)
{
    return work & GN_WORK_SAMPLES ? tile->pattern->count : 1;
}

GN_INLINE void gn_batch_prepare(gn_batch *b, const gn_piece *piece, const gn_triangles *t, int work)
{
    b->piece = piece;
    b->t = t;
    gn_triangles_edges(t, piece->tile->pattern, gn_splati(0), gn_splati(0), b->edges);
    for (int s = 0; s < gn_work_samples(piece->tile, work); s++)
        for (int i = 0; i < 3; i++)
            b->c[s][i] = gn_edges_at_sample(&b->edges[i], piece->tile->pattern, s);
}

/* Of two triangles at one depth the lower id wins, so the order of drawing does not matter. */
GN_INLINE gn_vmask gn_in_front(gn_vf depth, gn_vi id, gn_vf other_depth, gn_vi other_id)
{
    return (depth > other_depth) | ((depth == other_depth) & (id < other_id));
}

GN_INLINE gn_vmask gn_between_layers(const gn_tile *tile, ptrdiff_t at, gn_vf depth, gn_vi id)
{
    const ptrdiff_t pitch = tile->size;
    const gn_vmask shows = depth >= gn_load_rows(tile->under->depth + at, pitch);
    return tile->over
               ? shows & gn_in_front(gn_load_rows(tile->over->depth + at, pitch),
                                     (gn_vi)gn_load_rows(tile->over->ids + at, pitch), depth, id)
               : shows;
}

/* One sample of GN_ROW_LANES columns, over `pairs` pairs of rows. */
GN_INLINE void gn_fill_columns(const gn_batch *b, unsigned lane, int s, int left, int top,
                               int pairs, int work)
{
    gn_tile *const tile = b->piece->tile;
    const ptrdiff_t pitch = work ? tile->size : GN_MAX_TILE;
    const gn_vi column = (gn_ramp(0) & (GN_ROW_LANES - 1)) + left,
                row = gn_ramp(0) / GN_ROW_LANES + top;
    gn_vi inside[3], down[3];
    for (int i = 0; i < 3; i++) {
        inside[i] = column * b->edges[i].a[lane] + row * b->edges[i].b[lane] + b->c[s][i][lane];
        down[i] = gn_splati(b->edges[i].b[lane]) * GN_LANE_ROWS;
    }
    const gn_plane plane = gn_triangles_plane(b->t, lane);
    const gn_vi id = gn_splati(gn_piece_first_id(b->piece) + b->t->number[lane]),
                tag = gn_splati(b->t->number[lane] + (s << 8));
    const gn_vf x = gn_sample_at(column, work & GN_WORK_SAMPLES ? tile->pattern->x[s] : 8);
    gn_vf y = gn_sample_at(row, work & GN_WORK_SAMPLES ? tile->pattern->y[s] : 8);
    float *const depths = tile->depth;
    int32_t *const ids = tile->ids;
    gn_hits *const hits = tile->hits;
    int count = hits->count;
    ptrdiff_t at = s * tile->sample_stride + top * pitch + left;
    for (int pair = 0; pair < pairs; pair++)
        for (int k = 0; k < 2 / GN_LANE_ROWS;
             k++, at += GN_LANE_ROWS * pitch, y += (float)GN_LANE_ROWS) {
            const gn_vmask outside = (inside[0] | inside[1] | inside[2]) >> 31;
            for (int i = 0; i < 3; i++)
                inside[i] += down[i];
            /* Outside it is NaN, which wins no comparison. */
            const gn_vf depth = (gn_vf)((gn_vi)gn_plane_at(&plane, x, y) | outside),
                        old = gn_load_rows(depths + at, pitch);
            if (!(work & (GN_WORK_IDS | GN_WORK_STENCIL))) {
                gn_store_rows(depths + at, pitch, gn_max(depth, old));
                continue;
            }
            const gn_vi old_id = work & GN_WORK_IDS ? (gn_vi)gn_load_rows(ids + at, pitch) : id;
            gn_vmask wins =
                work & GN_WORK_STENCIL ? depth >= old : gn_in_front(depth, id, old, old_id);
            if (work & GN_WORK_LAYERS)
                wins &= gn_between_layers(tile, at, depth, id);
            if (work & GN_WORK_STENCIL) {
                const gn_vi places = (column - left) + (row - top) * (int32_t)pitch + (int32_t)at;
                gn_hits_add(hits, &count, wins, places, depth, tag, true);
                continue;
            }
            gn_store_rows(depths + at, pitch,
                          work & GN_WORK_LAYERS ? gn_select(wins, depth, old) : gn_max(depth, old));
            gn_store_rows(ids + at, pitch, (gn_vf)gn_selecti(wins, id, old_id));
        }
    if (work & GN_WORK_STENCIL)
        hits->count = count;
}

/* `left` is a multiple of GN_STRIP and `top` is even. */
GN_INLINE void gn_fill_strip(const gn_batch *b, unsigned lane, int left, int top, int pairs,
                             int work)
{
    const gn_tile *tile = b->piece->tile;
    for (int s = 0; s < gn_work_samples(tile, work); s++)
        for (int i = 0; i < GN_STRIP; i += GN_ROW_LANES)
            gn_fill_columns(b, lane, s, left + i, top, pairs, work);
    if (work & GN_WORK_STENCIL && tile->hits->count >= GN_ENOUGH_HITS)
        gn_draw_hits(b->piece);
}

GN_INLINE void gn_open_blocks(gn_tile *tile, int row, uint32_t columns, int work)
{
    GN_EACH_BIT (column, tile->planar[row] & columns)
        gn_block_expand(tile, (int)column, row);
    tile->stale[row] |= columns;
    gn_tile *const layers[2] = {tile->under, tile->over};
    for (int i = 0; work & GN_WORK_LAYERS && i < 2 && layers[i]; i++)
        GN_EACH_BIT (column, layers[i]->planar[row] & columns)
            gn_block_expand(layers[i], (int)column, row);
}

/* Calls `kernel(piece, t, lanes, work)` with the work that the piece needs. */
#define GN_WITH_WORK(kernel, piece, t, lanes)                                                      \
    do {                                                                                           \
        if ((piece)->tile->under)                                                                  \
            kernel(piece, t, lanes,                                                                \
                   GN_WORK_IDS | GN_WORK_SAMPLES | GN_WORK_LAYERS |                                \
                       ((piece)->opacity ? GN_WORK_STENCIL : 0));                                  \
        else if ((piece)->opacity)                                                                 \
            kernel(piece, t, lanes, GN_WORK_SAMPLES | GN_WORK_STENCIL);                            \
        else if ((piece)->tile->pattern->count > 1)                                                \
            kernel(piece, t, lanes, GN_WORK_IDS | GN_WORK_SAMPLES);                                \
        else if ((piece)->tile->with_ids)                                                          \
            kernel(piece, t, lanes, GN_WORK_IDS);                                                  \
        else                                                                                       \
            kernel(piece, t, lanes, 0);                                                            \
    } while (0)
