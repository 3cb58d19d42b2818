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
    gn_vf per_a[3];             /* large triangles only */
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
    gn_vi unopened = work & LAYERS ? columns : gn_splati(0); /* a stale block is open */
    for (int k = 0; k < GN_SMALL_ROWS; k++)
        unopened |= columns & ~gn_gather(tile->stale, rows[k]);
    GN_EACH_BIT (lane, lanes & gn_bits(unopened != 0))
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

/* Per row of blocks, as bits: the blocks that a triangle covers whole, and the strips that it may
 * touch. Bit n is the first strip of block n, and bit 16 + n its second. */
typedef struct coverage {
    int32_t whole[GN_TILE_ROWS + GN_LANES], strips[GN_TILE_ROWS + GN_LANES];
} coverage;

/* From bit `first` to before bit `end`. */
GN_INLINE gn_vi bit_range(gn_vi first, gn_vi end)
{
    return ((1 << end) - 1) & -(1 << first);
}

/* Narrows a span of pixels to where a x + rest >= 0. */
GN_INLINE void narrow(gn_vrange *span, int32_t a, float per_a, gn_vi rest)
{
    const gn_vf crossing = (gn_to_float(rest) + 0.5f) * -per_a;
    span->low = gn_max(crossing - (a >= 0 ? 0 : 1e30f), span->low);
    span->high = gn_min(crossing + (a >= 0 ? 1e30f : 0), span->high);
}

/* Finds where each edge crosses a row of blocks, at the samples that suit it best and worst. The
 * spans are widened and narrowed by a little more than their rounding. */
GN_INLINE void survey(const batch *b, unsigned lane, gn_rect blocks, coverage *out, int work)
{
    const float slack = 1.0f / 256;
    for (int row = blocks.top; row <= blocks.bottom; row += GN_LANES) {
        const gn_vi top = gn_ramp(row) * GN_BLOCK_HEIGHT;
        gn_vrange outer = {gn_splat((float)b->t->left[lane]), gn_splat((float)b->t->right[lane])};
        gn_vrange inner = {outer.low - 0.5f, outer.high + 0.5f};
        for (int i = 0; i < 3; i++) {
            const int32_t a = b->edges[i].a[lane],
                          down = b->edges[i].b[lane] * (GN_BLOCK_HEIGHT - 1);
            int32_t least = b->c[0][i][lane], most = least;
            for (int s = 1; s < samples_of(b->piece->tile, work); s++) {
                least = GN_MIN(least, b->c[s][i][lane]);
                most = GN_MAX(most, b->c[s][i][lane]);
            }
            const gn_vi at_top = top * b->edges[i].b[lane];
            narrow(&outer, a, b->per_a[i][lane], at_top + (most + GN_MAX(down, 0)));
            narrow(&inner, a, b->per_a[i][lane], at_top + (least + GN_MIN(down, 0)));
        }
        const gn_vi first = gn_to_int(gn_min(outer.low + (1 - slack), gn_splat(GN_MAX_TILE))),
                    end = gn_to_int(gn_at_least(outer.high + (1 + slack), 0));
        const gn_vi firsts =
            bit_range(GN_BLOCK_COLUMN(first + STRIP), GN_BLOCK_COLUMN(end + (GN_BLOCK_WIDTH - 1)));
        const gn_vi seconds = bit_range(GN_BLOCK_COLUMN(first), GN_BLOCK_COLUMN(end + (STRIP - 1)));
        gn_storei(out->strips + row, (firsts | (gn_vi)((gn_vu)seconds << 16)) & (first < end));
        const gn_vi from = gn_to_int(
                        gn_min(inner.low + (GN_BLOCK_WIDTH + slack), gn_splat(GN_MAX_TILE))),
                    to = gn_to_int(gn_at_least(inner.high + (1 - slack), 0));
        gn_storei(out->whole + row, work & (STENCIL | LAYERS)
                                        ? gn_splati(0)
                                        : bit_range(GN_BLOCK_COLUMN(from), GN_BLOCK_COLUMN(to)));
    }
}

/* Returns whether the block has become planar. */
GN_INLINE bool cover(gn_tile *tile, const gn_plane *plane, int32_t id, int column, int row)
{
    const int left = column * GN_BLOCK_WIDTH, top = row * GN_BLOCK_HEIGHT;
    const float ends[2][2] = {{(float)left * plane->dx + plane->at_origin,
                               (float)(left + GN_BLOCK_WIDTH) * plane->dx + plane->at_origin},
                              {(float)top * plane->dy, (float)(top + GN_BLOCK_HEIGHT) * plane->dy}};
    const float far = GN_CLAMP(GN_MIN(ends[0][0], ends[0][1]) + GN_MIN(ends[1][0], ends[1][1]),
                               plane->low, plane->high);
    const float near = GN_CLAMP(GN_MAX(ends[0][0], ends[0][1]) + GN_MAX(ends[1][0], ends[1][1]),
                                plane->low, plane->high);
    const uint32_t bit = 1u << column;
    const bool replaces = far > tile->enough[row][column] ||
                          (!(tile->stale[row] & bit) && far > tile->near[row][column]);
    if (replaces) {
        tile->planar[row] |= bit;
        tile->stale[row] &= ~bit;
        tile->owner[row][column] = id;
        tile->planes[row][column] = *plane;
        tile->near[row][column] = near;
    }
    gn_tile_raise(tile, column, row, GN_MAX(far, tile->far[row][column]));
    return replaces;
}

/* Narrows a coverage to the blocks in which the plane's nearest corner might show, and returns the
 * rows that are left, as bits. Rounding is monotonic, so the corners bound the samples exactly. */
GN_INLINE uint32_t drop_hidden(const gn_tile *tile, const gn_plane *plane, gn_rect blocks,
                               coverage *c)
{
    const float rise_x = plane->dx > 0 ? GN_BLOCK_WIDTH : 0;
    gn_vf y = gn_splat((float)((blocks.top + (plane->dy > 0)) * GN_BLOCK_HEIGHT));
    uint32_t rows = 0;
    for (int row = blocks.top; row <= blocks.bottom; row++, y += (float)GN_BLOCK_HEIGHT) {
        uint32_t shows = 0;
        for (int first = 0; first < GN_TILE_COLUMNS; first += GN_LANES)
            shows |=
                gn_bits(gn_plane_at(plane, gn_to_float(gn_ramp(first) * GN_BLOCK_WIDTH) + rise_x,
                                    y) >= gn_load(&tile->floor[row][first]))
                << first;
        c->strips[row] &= (int32_t)(shows * 0x10001);
        rows |= (uint32_t)(c->strips[row] != 0) << row;
    }
    return rows;
}

GN_INLINE void draw_large(const gn_piece *piece, const gn_triangles *t, unsigned lanes, int work)
{
    gn_tile *const tile = piece->tile;
    batch b;
    prepare(&b, piece, t, work);
    for (int i = 0; i < 3; i++)
        b.per_a[i] = 1.0f / (gn_to_float(b.edges[i].a) + 1e-9f); /* a level edge crosses far away */
    GN_EACH_BIT (lane, lanes) {
        const gn_rect blocks = gn_blocks_under(
            (gn_rect){t->left[lane], t->top[lane], t->right[lane], t->bottom[lane]});
        const gn_plane plane = gn_triangles_plane(t, lane);
        coverage c;
        survey(&b, lane, blocks, &c, work);
        GN_EACH_BIT (row, drop_hidden(tile, &plane, blocks, &c)) {
            uint32_t strips = (uint32_t)c.strips[row];
            GN_EACH_BIT (column, strips & (uint32_t)c.whole[row])
                if (cover(tile, &plane, gn_piece_first_id(piece) + t->number[lane], (int)column,
                          (int)row))
                    strips &= ~(0x10001u << column);
            open_blocks(tile, (int)row, (strips | strips >> 16) & 0xffff, work);
            GN_EACH_BIT (strip, strips)
                fill_strip(&b, lane, (int)(strip % 16 * GN_BLOCK_WIDTH + strip / 16 * STRIP),
                           (int)row * GN_BLOCK_HEIGHT, GN_BLOCK_HEIGHT / 2, work);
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
