/* Covers a tile's samples with one triangle, a row of lanes at a time. */
#include "base/scalar.h"
#include "raster/triangle.h"

/* a x + b y + c[s] >= 0 for the pixels (x, y) whose sample s is inside.
 *
 * The edge function at a sample is 256 (a x + b y) + e, so only e / 256, rounded down, matters to
 * its sign. Within the guard band |a| and |b| are under 2^20, so a x + b y stays under 2^29 over a
 * tile, and c can be clamped to 2^30 without changing a sign or overflowing. */
typedef struct edge {
    int32_t a, b, c[GN_MAX_SAMPLES];
    int32_t least, most; /* of c */
} edge;

/* What a sample has to pass besides the depth test. Constant in each expansion of fill_rect. */
enum { TEST_EDGES = 1, TEST_IDS = 2, TEST_REST = 4 };

GN_INLINE void set_up_edges(const gn_triangle *t, const gn_pattern *pattern, edge edges[3])
{
    for (int i = 0; i < 3; i++) {
        edge *e = &edges[i];
        const int next = i == 2 ? 0 : i + 1;
        e->a = t->y[i] - t->y[next];
        e->b = t->x[next] - t->x[i];
        e->least = INT32_MAX;
        e->most = INT32_MIN;
        const int64_t at_origin =
            GN_OWNS_EDGE(e->a, e->b) - 1 - (int64_t)e->a * t->x[i] - (int64_t)e->b * t->y[i];
        for (int s = 0; s < pattern->count; s++) {
            const int64_t c =
                (at_origin + 16 * (int64_t)(e->a * pattern->x[s] + e->b * pattern->y[s])) >>
                GN_SUBPIXEL_BITS;
            e->c[s] = (int32_t)GN_CLAMP(c, -(1 << 30), 1 << 30);
            e->least = GN_MIN(e->least, e->c[s]);
            e->most = GN_MAX(e->most, e->c[s]);
        }
    }
}

/* Of two triangles at one depth the lower id wins, so the order of drawing does not matter. */
GN_INLINE gn_vmask in_front(gn_vf depth, gn_vi id, gn_vf other_depth, gn_vi other_id)
{
    return (depth > other_depth) | ((depth == other_depth) & (id < other_id));
}

static gn_vmask test_rest(const gn_tile *tile, const gn_triangle *t, int at, gn_vf x, gn_vf y,
                          gn_vf depth, gn_vmask wins)
{
    if (tile->under)
        wins &= depth >= gn_load(tile->under->depth + at);
    if (tile->over)
        wins &= in_front(gn_load(tile->over->depth + at), gn_loadi(tile->over->ids + at), depth,
                         gn_splati((int32_t)t->id));
    if (t->stencil && gn_any(wins))
        wins &= gn_stencil_alpha(t->stencil, x, y) >= GN_MAX(t->stencil->opacity->cutoff, FLT_MIN);
    return wins;
}

GN_INLINE void fill_rect(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                         int tests)
{
    const gn_plane plane = t->plane;
    const gn_vi id = gn_splati((int32_t)t->id);
    const gn_pattern *pattern = tile->pattern;
    const int pitch = tile->size;
    float *const depths = tile->depth;
    int32_t *const ids = tile->ids;
    const gn_vi down[3] = {gn_splati(edges[0].b), gn_splati(edges[1].b), gn_splati(edges[2].b)};
    for (int s = 0; s < pattern->count; s++)
        for (int left = pixels.left & -GN_LANES; left <= pixels.right; left += GN_LANES) {
            gn_vi inside[3];
            for (int i = 0; i < 3; i++)
                inside[i] = gn_ramp(left) * edges[i].a + (edges[i].b * pixels.top + edges[i].c[s]);
            const gn_vf x = gn_sample_at(gn_ramp(left), pattern->x[s]);
            gn_vf y = gn_sample_at(gn_splati(pixels.top), pattern->y[s]);
            int at = s * tile->sample_stride + pixels.top * pitch + left;
            for (int row = pixels.top; row <= pixels.bottom; row++, at += pitch, y += 1.0f) {
                const gn_vf depth = gn_plane_at(&plane, x, y), old = gn_load(depths + at);
                gn_vmask wins =
                    tests & TEST_IDS ? in_front(depth, id, old, gn_loadi(ids + at)) : depth > old;
                if (tests & TEST_EDGES)
                    wins &= (inside[0] | inside[1] | inside[2]) >= 0;
                if (tests & TEST_REST && gn_any(wins))
                    wins = test_rest(tile, t, at, x, y, depth, wins);
                gn_store(depths + at, gn_select(wins, depth, old));
                if (tests & TEST_IDS)
                    gn_storei(ids + at, gn_selecti(wins, id, gn_loadi(ids + at)));
                for (int i = 0; i < 3; i++)
                    inside[i] += down[i];
            }
        }
}

static bool is_plain(const gn_tile *tile, const gn_triangle *t)
{
    return !t->stencil && !tile->under;
}

GN_INLINE void fill(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                    bool covered)
{
    const gn_rect blocks = gn_blocks_under(pixels);
    gn_tile_open(tile, blocks);
    if (tile->under)
        gn_tile_expand(tile->under, blocks);
    if (tile->over)
        gn_tile_expand(tile->over, blocks);
    if (!is_plain(tile, t))
        fill_rect(tile, t, edges, pixels, TEST_EDGES | TEST_REST | (tile->with_ids ? TEST_IDS : 0));
    else if (tile->with_ids)
        fill_rect(tile, t, edges, pixels, TEST_EDGES | TEST_IDS);
    else if (covered)
        fill_rect(tile, t, edges, pixels, 0);
    else
        fill_rect(tile, t, edges, pixels, TEST_EDGES);
}

/* How a triangle meets a run of blocks in one row. */
typedef struct meeting {
    unsigned touched, covered;
    gn_vrange depth;
} meeting;

GN_INLINE meeting meet_blocks(const gn_triangle *t, const edge edges[3], int first_column, int row)
{
    const gn_vi left = gn_ramp(first_column) * GN_BLOCK_WIDTH;
    const int top = row * GN_BLOCK_HEIGHT;
    gn_vi best = {0}, worst = {0};
    for (const edge *e = edges; e < edges + 3; e++) {
        const gn_vi corner = left * e->a + e->b * top;
        const int across = e->a * (GN_BLOCK_WIDTH - 1), down = e->b * (GN_BLOCK_HEIGHT - 1);
        best |= corner + (e->most + GN_MAX(across, 0) + GN_MAX(down, 0));
        worst |= corner + (e->least + GN_MIN(across, 0) + GN_MIN(down, 0));
    }
    /* Rounding is monotonic, so the corners bound the samples exactly. */
    const gn_vf x = gn_to_float(left), y = gn_splat((float)top);
    const float rise_x = t->plane.dx > 0 ? GN_BLOCK_WIDTH : 0,
                rise_y = t->plane.dy > 0 ? GN_BLOCK_HEIGHT : 0;
    return (meeting){
        gn_bits(best >= 0),
        gn_bits(worst >= 0),
        {gn_plane_at(&t->plane, x + (GN_BLOCK_WIDTH - rise_x), y + (GN_BLOCK_HEIGHT - rise_y)),
         gn_plane_at(&t->plane, x + rise_x, y + rise_y)}};
}

GN_INLINE void fill_block(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                          int column, int row, bool covered, float far, float near)
{
    gn_block *block = &tile->blocks[row][column];
    const uint32_t bit = 1u << column;
    if (near < block->far || near < block->floor)
        return;
    if (covered && is_plain(tile, t) && !(tile->stale[row] & bit) && far > block->near) {
        *block = (gn_block){far, near, block->floor, t->id, t->plane};
        tile->planar[row] |= bit;
        return;
    }
    const int left = column * GN_BLOCK_WIDTH, top = row * GN_BLOCK_HEIGHT;
    const gn_rect part = {GN_MAX(left, pixels.left), GN_MAX(top, pixels.top),
                          GN_MIN(left + GN_BLOCK_WIDTH - 1, pixels.right),
                          GN_MIN(top + GN_BLOCK_HEIGHT - 1, pixels.bottom)};
    fill(tile, t, edges, part, covered);
    if (covered && is_plain(tile, t))
        block->far = GN_MAX(block->far, far);
}

static void fill_by_blocks(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels)
{
    const gn_rect blocks = gn_blocks_under(pixels);
    for (int row = blocks.top; row <= blocks.bottom; row++)
        for (int first = blocks.left; first <= blocks.right; first += GN_LANES) {
            const meeting m = meet_blocks(t, edges, first, row);
            GN_EACH_BIT (lane, m.touched & gn_rect_columns(blocks) >> first)
                fill_block(tile, t, edges, pixels, first + (int)lane, row, m.covered >> lane & 1,
                           m.depth.low[lane], m.depth.high[lane]);
        }
}

void gn_fill_triangle(gn_tile *tile, const gn_triangle *triangle, gn_rect pixels)
{
    edge edges[3];
    set_up_edges(triangle, tile->pattern, edges);
    if (pixels.right - pixels.left < GN_BLOCK_WIDTH + 8 &&
        pixels.bottom - pixels.top < 2 * GN_BLOCK_HEIGHT)
        fill(tile, triangle, edges, pixels, false);
    else
        fill_by_blocks(tile, triangle, edges, pixels);
}
