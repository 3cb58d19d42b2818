/* The inner loop for small and large triangles: draws one triangle over a strip, which is a column
 * of pixels half a block wide. */
#pragma once

#include "base/assert.h"
#include "raster/scan/blend.h"
#include "raster/triangles.h"

enum {
    GN_STRIP = GN_BLOCK_WIDTH / 2,
    /* The list of hits is drawn once it is this long, which leaves room for one more strip. */
    GN_ENOUGH_HITS = 2048,
};

/* Kernels are compiled in variants, for constant sets of these flags. Without any, a kernel writes
 * only depth, at one sample per pixel. */
enum { GN_VARIANT_IDS = 1, GN_VARIANT_MSAA = 2, GN_VARIANT_ALPHA_TEST = 4, GN_VARIANT_BLEND = 8 };

/* A vector of triangles with their edge functions. A strip is drawn from one lane of it. */
typedef struct gn_strip_setup {
    const gn_draw_state *state;
    const gn_triangles *t;
    gn_edges edges[3];
    gn_vi c[GN_MAX_SAMPLES][3]; /* the `c` of each edge, for each sample */
} gn_strip_setup;

GN_INLINE int gn_variant_samples(const gn_tile *tile, int variant)
{
    return variant & GN_VARIANT_MSAA ? tile->pattern->count : 1;
}

GN_INLINE void gn_strip_prepare(gn_strip_setup *b, const gn_draw_state *state,
                                const gn_triangles *t, int variant)
{
    b->state = state;
    b->t = t;
    gn_triangles_edges(t, state->tile->pattern, gn_splati(0), gn_splati(0), b->edges);
    for (int s = 0; s < gn_variant_samples(state->tile, variant); s++)
        for (int i = 0; i < 3; i++)
            b->c[s][i] = gn_edges_at_sample(&b->edges[i], state->tile->pattern, s);
}

/* Draws sample `s` of the pixels in GN_ROW_LANES columns and `pairs` pairs of rows. */
GN_INLINE void gn_fill_columns(const gn_strip_setup *b, unsigned lane, int s, int left, int top,
                               int pairs, int variant)
{
    gn_tile *const tile = b->state->tile;
    const ptrdiff_t pitch = variant ? tile->size : GN_MAX_TILE;
    const gn_vi column = (gn_ramp(0) & (GN_ROW_LANES - 1)) + left,
                row = gn_ramp(0) / GN_ROW_LANES + top;
    gn_vi inside[3], down[3];
    for (int i = 0; i < 3; i++) {
        inside[i] = column * b->edges[i].a[lane] + row * b->edges[i].b[lane] + b->c[s][i][lane];
        down[i] = gn_splati(b->edges[i].b[lane]) * GN_LANE_ROWS;
    }
    const gn_plane plane = gn_triangles_plane(b->t, lane);
    const gn_vi id = gn_splati(b->state->first_id + b->t->number[lane]),
                tag = gn_splati(b->t->number[lane] + gn_sample_tag(tile->pattern, s));
    const gn_vf x = gn_sample_at(column, variant & GN_VARIANT_MSAA ? tile->pattern->x[s] : 8);
    gn_vf y = gn_sample_at(row, variant & GN_VARIANT_MSAA ? tile->pattern->y[s] : 8);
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
            /* Outside the triangle the depth is NaN, which wins no comparison. */
            const gn_vf depth = (gn_vf)((gn_vi)gn_plane_at(&plane, x, y) | outside),
                        old = gn_load_rows(depths + at, pitch);
            if (!(variant & (GN_VARIANT_IDS | GN_VARIANT_ALPHA_TEST))) {
                gn_store_rows(depths + at, pitch, gn_max(depth, old));
                continue;
            }
            const gn_vi old_id =
                variant & GN_VARIANT_IDS ? (gn_vi)gn_load_rows(ids + at, pitch) : id;
            const gn_vmask wins = variant & GN_VARIANT_ALPHA_TEST
                                      ? depth >= old
                                      : gn_in_front(depth, id, old, old_id);
            if (variant & GN_VARIANT_BLEND) {
                if (gn_any(wins))
                    gn_blend_samples(b->state, b->t->number[lane], s, left,
                                     top + 2 * pair + k * GN_LANE_ROWS, depth, wins);
                continue;
            }
            if (variant & GN_VARIANT_ALPHA_TEST) {
                const gn_vi places = (column - left) + (row - top) * (int32_t)pitch + (int32_t)at;
                gn_hits_add(hits, &count, wins, places, depth, tag, true);
                continue;
            }
            gn_store_rows(depths + at, pitch, gn_max(depth, old));
            gn_store_rows(ids + at, pitch, (gn_vf)gn_selecti(wins, id, old_id));
        }
    if (variant & GN_VARIANT_ALPHA_TEST)
        hits->count = count;
}

/* Draws the triangle in `lane` over `pairs` pairs of rows, whose blocks must be open. */
GN_INLINE void gn_fill_strip(const gn_strip_setup *b, unsigned lane, int left, int top, int pairs,
                             int variant)
{
    const gn_tile *tile = b->state->tile;
    GN_ASSERT(left % GN_STRIP == 0 && top % 2 == 0 && top + 2 * pairs <= tile->size);
    GN_ASSERT(!gn_tile_is_planar(tile, GN_BLOCK_COLUMN(left), GN_BLOCK_ROW(top)));
    for (int s = 0; s < gn_variant_samples(tile, variant); s++)
        for (int i = 0; i < GN_STRIP; i += GN_ROW_LANES)
            gn_fill_columns(b, lane, s, left + i, top, pairs, variant);
    if (variant & GN_VARIANT_ALPHA_TEST && tile->hits->count >= GN_ENOUGH_HITS)
        gn_draw_hits(b->state);
}

/* Calls `kernel(state, t, lanes, variant)` in the variant that the state needs. */
#define GN_CALL_VARIANT(kernel, state, t, lanes)                                                   \
    do {                                                                                           \
        if ((state)->opacity && (state)->tile->abuffer)                                            \
            kernel(state, t, lanes, GN_VARIANT_IDS | GN_VARIANT_MSAA | GN_VARIANT_BLEND);          \
        else if ((state)->opacity)                                                                 \
            kernel(state, t, lanes, GN_VARIANT_MSAA | GN_VARIANT_ALPHA_TEST);                      \
        else if ((state)->tile->pattern->count > 1)                                                \
            kernel(state, t, lanes, GN_VARIANT_IDS | GN_VARIANT_MSAA);                             \
        else if ((state)->tile->with_ids)                                                          \
            kernel(state, t, lanes, GN_VARIANT_IDS);                                               \
        else                                                                                       \
            kernel(state, t, lanes, 0);                                                            \
    } while (0)
