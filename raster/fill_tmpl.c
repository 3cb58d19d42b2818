/* Covers a tile's samples with one triangle at a time, in strips that are half a block wide. */
#include "raster/triangles.h"

enum {
    STRIP = GN_BLOCK_WIDTH / 2,
    /* Hits are drawn at this count, which leaves room for a strip's. */
    ENOUGH_HITS = 2048,
};

/* What there is to do besides a depth test of one sample. Constant in each expansion of the kernel.
 */
enum { IDS = 1, SAMPLES = 2, STENCIL = 4, LAYERS = 8 };

/* A vector of triangles, from which one lane at a time is read. */
typedef struct batch {
    const gn_piece *piece;
    const gn_triangles *t;
    gn_edges edges[3];
    gn_vi c[GN_MAX_SAMPLES][3]; /* of the edges, per sample */
} batch;

GN_INLINE int samples_of(const gn_tile *tile, int work)
{
    return work & SAMPLES ? tile->pattern->count : 1;
}

GN_INLINE void prepare(batch *b, const gn_piece *piece, const gn_triangles *t, int work)
{
    b->piece = piece;
    b->t = t;
    gn_triangles_edges(t, piece->tile->pattern, gn_splati(0), gn_splati(0), b->edges);
    for (int s = 0; s < samples_of(piece->tile, work); s++)
        for (int i = 0; i < 3; i++)
            b->c[s][i] = gn_edges_at_sample(&b->edges[i], piece->tile->pattern, s);
}

/* Of two triangles at one depth the lower id wins, so the order of drawing does not matter. */
GN_INLINE gn_vmask in_front(gn_vf depth, gn_vi id, gn_vf other_depth, gn_vi other_id)
{
    return (depth > other_depth) | ((depth == other_depth) & (id < other_id));
}

GN_INLINE gn_vmask between_layers(const gn_tile *tile, ptrdiff_t at, gn_vf depth, gn_vi id)
{
    const ptrdiff_t pitch = tile->size;
    const gn_vmask shows = depth >= gn_load_rows(tile->under->depth + at, pitch);
    return tile->over
               ? shows & in_front(gn_load_rows(tile->over->depth + at, pitch),
                                  (gn_vi)gn_load_rows(tile->over->ids + at, pitch), depth, id)
               : shows;
}

/* One sample of GN_ROW_LANES columns, over `pairs` pairs of rows. */
GN_INLINE void fill_columns(const batch *b, unsigned lane, int s, int left, int top, int pairs,
                            int work)
{
    gn_tile *const tile = b->piece->tile;
    const ptrdiff_t pitch = tile->size;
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
    const gn_vf x = gn_sample_at(column, work & SAMPLES ? tile->pattern->x[s] : 8);
    gn_vf y = gn_sample_at(row, work & SAMPLES ? tile->pattern->y[s] : 8);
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
            const gn_vf depth = gn_plane_at(&plane, x, y), old = gn_load_rows(depths + at, pitch);
            if (!(work & (IDS | STENCIL))) {
                gn_store_rows(depths + at, pitch, gn_select(outside, old, gn_max(depth, old)));
                continue;
            }
            const gn_vi old_id = work & IDS ? (gn_vi)gn_load_rows(ids + at, pitch) : id;
            gn_vmask wins =
                ~outside & (work & STENCIL ? depth >= old : in_front(depth, id, old, old_id));
            if (work & LAYERS)
                wins &= between_layers(tile, at, depth, id);
            if (work & STENCIL) {
                const gn_vi places = (column - left) + (row - top) * (int32_t)pitch + (int32_t)at;
                gn_hits_add(hits, &count, wins, places, depth, tag, true);
                continue;
            }
            gn_store_rows(depths + at, pitch, gn_select(wins, depth, old));
            gn_store_rows(ids + at, pitch, (gn_vf)gn_selecti(wins, id, old_id));
        }
    if (work & STENCIL)
        hits->count = count;
}

/* `left` is a multiple of STRIP and `top` is even. */
GN_INLINE void fill_strip(const batch *b, unsigned lane, int left, int top, int pairs, int work)
{
    const gn_tile *tile = b->piece->tile;
    for (int s = 0; s < samples_of(tile, work); s++)
        for (int i = 0; i < STRIP; i += GN_ROW_LANES)
            fill_columns(b, lane, s, left + i, top, pairs, work);
    if (work & STENCIL && tile->hits->count >= ENOUGH_HITS)
        gn_draw_hits(b->piece);
}

GN_INLINE void open_blocks(gn_tile *tile, int row, uint32_t columns, int work)
{
    GN_EACH_BIT (column, tile->planar[row] & columns)
        gn_block_expand(tile, (int)column, row);
    tile->stale[row] |= columns;
    gn_tile *const layers[2] = {tile->under, tile->over};
    for (int i = 0; work & LAYERS && i < 2 && layers[i]; i++)
        GN_EACH_BIT (column, layers[i]->planar[row] & columns)
            gn_block_expand(layers[i], (int)column, row);
}

/* ---- Small triangles: every strip of their box ------------------------------------------------
 */

GN_INLINE void draw_small(const gn_piece *piece, const gn_triangles *t, unsigned lanes, int work)
{
    gn_tile *const tile = piece->tile;
    const gn_vi left = GN_BLOCK_COLUMN(t->left), right = GN_BLOCK_COLUMN(t->right);
    gn_vi rows[GN_SMALL_ROWS];
    gn_vf lowest = gn_splat(FLT_MAX);
    for (int k = 0; k < GN_SMALL_ROWS; k++) {
        gn_vi floors[GN_SMALL_COLUMNS];
        rows[k] = gn_mini(GN_BLOCK_ROW(t->top) + k, GN_BLOCK_ROW(t->bottom));
        gn_gather2(tile->floor, rows[k] * GN_TILE_COLUMNS + left, floors);
        lowest =
            gn_min(gn_min((gn_vf)floors[0], (gn_vf)gn_selecti(left < right, floors[1], floors[0])),
                   lowest);
    }
    lanes &= gn_bits(t->planes.high >= lowest);
    if (!lanes)
        return;
    batch b;
    prepare(&b, piece, t, work);
    const gn_vi columns = (2 << right) - (1 << left);
    GN_EACH_BIT (lane, lanes)
        for (int k = 0; k < GN_SMALL_ROWS; k++)
            open_blocks(tile, rows[k][lane], (uint32_t)columns[lane], work);

    /* Listed first, since the ends of loops over each triangle's strips could not be predicted. */
    enum { MOST = GN_SMALL_COLUMNS * GN_BLOCK_WIDTH / STRIP };
    int32_t strips[MOST * GN_LANES + GN_LANES];
    int count = 0;
    const gn_vmask drawn = (gn_splati((int32_t)lanes) >> gn_ramp(0) & 1) != 0;
    for (int k = 0; k < MOST; k++) {
        const gn_vi x = (t->left & -STRIP) + k * STRIP;
        const gn_vmask wanted = drawn & (x <= t->right);
        gn_storei(strips + count, gn_compress(wanted, x << 8 | gn_ramp(0)));
        count += gn_count(wanted);
    }
    const gn_vi top = t->top & -2, pairs = ((t->bottom - top) >> 1) + 1;
    for (int i = 0; i < count; i++) {
        const unsigned lane = strips[i] & 255;
        fill_strip(&b, lane, strips[i] >> 8, top[lane], pairs[lane], work);
    }
}

/* ---- Large triangles: block by block ----------------------------------------------------------
 */

/* A place is a pixel's x, and from bit 8 on its y. */
typedef struct places {
    int count;
    int32_t items[GN_TILE_ROWS * GN_MAX_TILE / STRIP + GN_LANES];
} places;

GN_INLINE int add_places(places *list, int count, gn_vmask which, gn_vi items)
{
    gn_storei(list->items + count, gn_compress(which, items));
    return count + gn_count(which);
}

/* Lists the blocks that the triangle covers whole, and the strips that it touches in others. Each
 * edge is tested at its best and its worst corner, and the depth at its nearest. Rounding is
 * monotonic, so the corners bound the samples exactly. */
GN_INLINE void survey(const batch *b, unsigned lane, gn_rect blocks, uint32_t rows, places *whole,
                      places *strips, int work)
{
    const gn_tile *tile = b->piece->tile;
    const gn_plane plane = gn_triangles_plane(b->t, lane);
    const float rise_x = plane.dx > 0 ? GN_BLOCK_WIDTH : 0,
                rise_y = plane.dy > 0 ? GN_BLOCK_HEIGHT : 0;
    const int first_x = b->t->left[lane] & -STRIP, last_x = b->t->right[lane];
    int32_t best[3], range[3];
    int whole_count = 0, strip_count = 0;
    for (int i = 0; i < 3; i++) {
        const int32_t a = b->edges[i].a[lane], down = b->edges[i].b[lane] * (GN_BLOCK_HEIGHT - 1);
        int32_t least = b->c[0][i][lane], most = least;
        for (int s = 1; s < samples_of(tile, work); s++) {
            least = GN_MIN(least, b->c[s][i][lane]);
            most = GN_MAX(most, b->c[s][i][lane]);
        }
        best[i] =
            most + GN_MAX(a, 0) * (STRIP - 1) + GN_MAX(down, 0); /* over a block's first strip */
        range[i] = best[i] - (least + GN_MIN(a, 0) * (GN_BLOCK_WIDTH - 1) + GN_MIN(down, 0));
    }
    for (int first = blocks.left; first <= blocks.right; first += GN_LANES) {
        const gn_vi left = gn_ramp(first) * GN_BLOCK_WIDTH;
        const gn_vmask has_first = (left >= first_x) & (left <= last_x),
                       has_second = left + STRIP <= last_x;
        gn_vi at_top[3];
        for (int i = 0; i < 3; i++)
            at_top[i] = left * b->edges[i].a[lane] + best[i];
        GN_EACH_BIT (row, rows) {
            const int top = (int)row * GN_BLOCK_HEIGHT;
            gn_vi first_out = {0}, second_out = {0}, partial = {0};
            for (int i = 0; i < 3; i++) {
                const gn_vi e = at_top[i] + b->edges[i].b[lane] * top;
                first_out |= e;
                second_out |= e + b->edges[i].a[lane] * STRIP;
                partial |= e - range[i];
            }
            const gn_vmask shows =
                gn_plane_at(&plane, gn_to_float(left) + rise_x, gn_splat((float)top + rise_y)) >=
                gn_load((const float *)tile->floor + row * GN_TILE_COLUMNS + first);
            const gn_vmask covered = work & (STENCIL | LAYERS) ? gn_splati(0) : partial >= 0;
            const gn_vi place = left + (top << 8);
            whole_count = add_places(whole, whole_count, shows & covered & has_first, place);
            strip_count = add_places(strips, strip_count,
                                     shows & ~covered & has_first & (first_out >= 0), place);
            strip_count =
                add_places(strips, strip_count, shows & ~covered & has_second & (second_out >= 0),
                           place + STRIP);
        }
    }
    whole->count = whole_count;
    strips->count = strip_count;
}

/* Makes the block planar, or else lists its strips. */
GN_INLINE void cover(gn_tile *tile, const gn_plane *plane, int32_t id, int32_t place,
                     places *strips)
{
    const int left = place & 255, top = place >> 8, column = GN_BLOCK_COLUMN(left),
              row = GN_BLOCK_ROW(top);
    const float ends[2][2] = {{(float)left * plane->dx + plane->at_origin,
                               (float)(left + GN_BLOCK_WIDTH) * plane->dx + plane->at_origin},
                              {(float)top * plane->dy, (float)(top + GN_BLOCK_HEIGHT) * plane->dy}};
    const float far = GN_CLAMP(GN_MIN(ends[0][0], ends[0][1]) + GN_MIN(ends[1][0], ends[1][1]),
                               plane->low, plane->high);
    const float near = GN_CLAMP(GN_MAX(ends[0][0], ends[0][1]) + GN_MAX(ends[1][0], ends[1][1]),
                                plane->low, plane->high);
    const uint32_t bit = 1u << column;
    if (far > tile->enough[row][column] ||
        (!(tile->stale[row] & bit) && far > tile->near[row][column])) {
        tile->planar[row] |= bit;
        tile->stale[row] &= ~bit;
        tile->owner[row][column] = id;
        tile->planes[row][column] = *plane;
        tile->near[row][column] = near;
    } else {
        strips->items[strips->count++] = place;
        strips->items[strips->count++] = place + STRIP;
    }
    gn_tile_raise(tile, column, row, GN_MAX(far, tile->far[row][column]));
}

GN_INLINE void draw_large(const gn_piece *piece, const gn_triangles *t, unsigned lanes, int work)
{
    gn_tile *const tile = piece->tile;
    batch b;
    prepare(&b, piece, t, work);
    GN_EACH_BIT (lane, lanes) {
        const gn_rect blocks = gn_blocks_under(
            (gn_rect){t->left[lane], t->top[lane], t->right[lane], t->bottom[lane]});
        const gn_plane plane = gn_triangles_plane(t, lane);
        uint32_t rows = 0;
        for (int row = blocks.top; row <= blocks.bottom; row++)
            rows |= (uint32_t)((gn_tile_admits(tile, row, gn_splat(plane.high)) &
                                gn_rect_columns(blocks)) != 0)
                    << row;
        if (!rows)
            continue;
        places whole, strips;

        survey(&b, lane, blocks, rows, &whole, &strips, work);
        for (int i = 0; i < whole.count; i++)
            cover(tile, &plane, gn_piece_first_id(piece) + t->number[lane], whole.items[i],
                  &strips);
        for (int i = 0; i < strips.count; i++) {
            const int left = strips.items[i] & 255, top = strips.items[i] >> 8;
            open_blocks(tile, GN_BLOCK_ROW(top), 1u << GN_BLOCK_COLUMN(left), work);
            fill_strip(&b, lane, left, top, GN_BLOCK_HEIGHT / 2, work);
        }
    }
}

GN_INLINE void draw_with(const gn_piece *piece, const gn_triangles *t, unsigned lanes, bool large,
                         int work)
{
    if (large)
        draw_large(piece, t, lanes, work);
    else
        draw_small(piece, t, lanes, work);
}

GN_INLINE void draw(const gn_piece *piece, const gn_triangles *t, unsigned lanes, bool large)
{
    const gn_tile *tile = piece->tile;
    if (tile->under)
        draw_with(piece, t, lanes, large, IDS | SAMPLES | LAYERS | (piece->opacity ? STENCIL : 0));
    else if (piece->opacity)
        draw_with(piece, t, lanes, large, SAMPLES | STENCIL);
    else if (tile->pattern->count > 1)
        draw_with(piece, t, lanes, large, IDS | SAMPLES);
    else if (tile->with_ids)
        draw_with(piece, t, lanes, large, IDS);
    else
        draw_with(piece, t, lanes, large, 0);
}

void gn_draw_small(const gn_piece *piece, const gn_triangles *t, unsigned lanes)
{
    draw(piece, t, lanes, false);
}

void gn_draw_large(const gn_piece *piece, const gn_triangles *t, unsigned lanes)
{
    draw(piece, t, lanes, true);
}
