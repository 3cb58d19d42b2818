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

/* Up to this many pixels across, a triangle is not worth dividing into blocks. */
enum { SMALL = 24 };

/* What a sample has to pass besides the depth test. Constant in each expansion of fill_rect. */
enum { TEST_IDS = 1, TEST_LAYERS = 2, TEST_STENCIL = 4 };

GN_INLINE void set_up_edges(const gn_triangle *t, const gn_pattern *pattern, int samples,
                            edge edges[3])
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
        for (int s = 0; s < samples; s++) {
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

/* Draws those of the listed samples that the cut-out keeps. Listing them first fills the lanes, and
 * lets the texture's cache misses overlap. */
static void cut_out(gn_tile *tile, const gn_triangle *t, int sample, int count)
{
    int32_t *const places = tile->hits, *const chosen = tile->hits + 2 * (ptrdiff_t)GN_MAX_HITS;
    float *const depths = (float *)tile->hits + GN_MAX_HITS;
    const int shift = __builtin_ctz((unsigned)tile->size);
    const gn_opacity *opacity = t->stencil->opacity;
    const float cutoff = GN_MAX(opacity->cutoff * 255, FLT_MIN);
    gn_storei(places + count, gn_splati(places[0]));
    gn_alpha alphas[SMALL * SMALL / GN_LANES];
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi at = gn_loadi(places + i);
        gn_alpha_find(&alphas[i / GN_LANES], t->stencil,
                      gn_sample_at(at & (tile->size - 1), tile->pattern->x[sample]),
                      gn_sample_at(at >> shift, tile->pattern->y[sample]));
    }
    for (int i = 0; opacity->texels && i < count; i += GN_LANES)
        gn_quad_prefetch(&alphas[i / GN_LANES].quad, opacity->texels);
    int kept = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vmask solid =
            (gn_alpha_read(&alphas[i / GN_LANES], opacity) >= cutoff) & (gn_ramp(i) < count);
        gn_storei(chosen + kept, gn_compress(solid, gn_ramp(i)));
        kept += gn_count(solid);
    }
    const int start = sample * tile->sample_stride;
    for (int i = 0; i < kept; i++)
        tile->depth[start + places[chosen[i]]] = depths[chosen[i]];
    for (int i = 0; tile->with_ids && i < kept; i++)
        tile->ids[start + places[chosen[i]]] = (int32_t)t->id;
}

GN_INLINE gn_vmask between_layers(const gn_tile *tile, int at, gn_vf depth, gn_vi id)
{
    const gn_vmask shows = depth >= gn_load(tile->under->depth + at);
    return tile->over ? shows & in_front(gn_load(tile->over->depth + at),
                                         gn_loadi(tile->over->ids + at), depth, id)
                      : shows;
}

GN_INLINE void fill_rect(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                         int samples, int tests)
{
    const gn_plane plane = t->plane;
    const gn_vi id = gn_splati((int32_t)t->id);
    const gn_pattern *pattern = tile->pattern;
    const int pitch = tile->size;
    const gn_vi down[3] = {gn_splati(edges[0].b), gn_splati(edges[1].b), gn_splati(edges[2].b)};
    for (int s = 0; s < samples; s++) {
        const int start = s * tile->sample_stride;
        float *const depths = tile->depth + start;
        int32_t *const ids = tile->ids + start, *const hits = tile->hits;
        int listed = 0;
        for (int left = pixels.left & -GN_LANES; left <= pixels.right; left += GN_LANES) {
            gn_vi inside[3];
            for (int i = 0; i < 3; i++)
                inside[i] = gn_ramp(left) * edges[i].a + (edges[i].b * pixels.top + edges[i].c[s]);
            const gn_vf x = gn_sample_at(gn_ramp(left), pattern->x[s]);
            gn_vf y = gn_sample_at(gn_splati(pixels.top), pattern->y[s]);
            int at = pixels.top * pitch + left;
            for (int row = pixels.top; row <= pixels.bottom; row++, at += pitch, y += 1.0f) {
                const gn_vf depth = gn_plane_at(&plane, x, y), old = gn_load(depths + at);
                gn_vmask wins =
                    tests & TEST_IDS ? in_front(depth, id, old, gn_loadi(ids + at)) : depth > old;
                wins &= (inside[0] | inside[1] | inside[2]) >= 0;
                for (int i = 0; i < 3; i++)
                    inside[i] += down[i];
                if (tests & TEST_LAYERS)
                    wins &= between_layers(tile, start + at, depth, id);
                if (tests & TEST_STENCIL) {
                    gn_storei(hits + listed, gn_compress(wins, gn_ramp(at)));
                    gn_store((float *)hits + GN_MAX_HITS + listed,
                             (gn_vf)gn_compress(wins, (gn_vi)depth));
                    listed += gn_count(wins);
                    continue;
                }
                gn_store(depths + at, gn_select(wins, depth, old));
                if (tests & TEST_IDS)
                    gn_storei(ids + at, gn_selecti(wins, id, gn_loadi(ids + at)));
            }
        }
        if (listed > 0)
            cut_out(tile, t, s, listed);
    }
}

static bool is_plain(const gn_tile *tile, const gn_triangle *t)
{
    return !t->stencil && !tile->under;
}

static void fill_unusual(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels)
{
    const int samples = tile->pattern->count, tests = tile->with_ids ? TEST_IDS : 0;
    if (!tile->under) {
        fill_rect(tile, t, edges, pixels, samples, tests | TEST_STENCIL);
        return;
    }
    gn_tile_expand(tile->under, gn_blocks_under(pixels));
    if (tile->over)
        gn_tile_expand(tile->over, gn_blocks_under(pixels));
    fill_rect(tile, t, edges, pixels, samples,
              tests | TEST_LAYERS | (t->stencil ? TEST_STENCIL : 0));
}

GN_INLINE void fill(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                    int samples)
{
    gn_tile_open(tile, gn_blocks_under(pixels));
    if (!is_plain(tile, t))
        fill_unusual(tile, t, edges, pixels);
    else if (tile->with_ids)
        fill_rect(tile, t, edges, pixels, samples, TEST_IDS);
    else
        fill_rect(tile, t, edges, pixels, samples, 0);
}

GN_INLINE void fill_block(gn_tile *tile, const gn_triangle *t, const edge edges[3], gn_rect pixels,
                          int column, int row, bool covered, float far, float near, int samples)
{
    const uint32_t bit = 1u << column;
    covered &= is_plain(tile, t);
    if (covered && !(tile->stale[row] & bit) && far > tile->near[row][column]) {
        tile->planar[row] |= bit;
        tile->owner[row][column] = (int32_t)t->id;
        tile->planes[row][column] = t->plane;
        tile->near[row][column] = near;
    } else {
        const int left = column * GN_BLOCK_WIDTH, top = row * GN_BLOCK_HEIGHT;
        fill(tile, t, edges,
             (gn_rect){GN_MAX(left, pixels.left), GN_MAX(top, pixels.top),
                       GN_MIN(left + GN_BLOCK_WIDTH - 1, pixels.right),
                       GN_MIN(top + GN_BLOCK_HEIGHT - 1, pixels.bottom)},
             samples);
    }
    if (covered)
        tile->far[row][column] = GN_MAX(tile->far[row][column], far);
}

/* Tests a row of blocks at a time: each edge at its best and its worst corner, and the depth at its
 * nearest and farthest. Rounding is monotonic, so the corners bound the samples exactly. */
GN_INLINE void fill_by_blocks(gn_tile *tile, const gn_triangle *t, const edge edges[3],
                              gn_rect pixels, int samples)
{
    const gn_rect blocks = gn_blocks_under(pixels);
    const float rise_x = t->plane.dx > 0 ? GN_BLOCK_WIDTH : 0,
                rise_y = t->plane.dy > 0 ? GN_BLOCK_HEIGHT : 0;
    for (int first = blocks.left; first <= blocks.right; first += GN_LANES) {
        const gn_vi left = gn_ramp(first) * GN_BLOCK_WIDTH;
        const gn_vf x = gn_to_float(left);
        gn_vi best[3], range[3];
        for (int i = 0; i < 3; i++) {
            const edge *e = &edges[i];
            const int across = e->a * (GN_BLOCK_WIDTH - 1), down = e->b * (GN_BLOCK_HEIGHT - 1);
            best[i] = left * e->a + (e->b * blocks.top * GN_BLOCK_HEIGHT + e->most +
                                     GN_MAX(across, 0) + GN_MAX(down, 0));
            range[i] = gn_splati(e->most - e->least + abs(across) + abs(down));
        }
        for (int row = blocks.top; row <= blocks.bottom; row++) {
            const gn_vf y = gn_splat((float)(row * GN_BLOCK_HEIGHT)),
                        near = gn_plane_at(&t->plane, x + rise_x, y + rise_y);
            const unsigned touched = gn_bits((best[0] | best[1] | best[2]) >= 0) &
                                     gn_tile_admits(tile, first, row, near) &
                                     gn_rect_columns(blocks) >> first;
            if (touched) {
                const unsigned covered = gn_bits(
                    ((best[0] - range[0]) | (best[1] - range[1]) | (best[2] - range[2])) >= 0);
                const gn_vf far = gn_plane_at(&t->plane, x + (GN_BLOCK_WIDTH - rise_x),
                                              y + (GN_BLOCK_HEIGHT - rise_y));
                GN_EACH_BIT (lane, touched)
                    fill_block(tile, t, edges, pixels, first + (int)lane, row, covered >> lane & 1,
                               far[lane], near[lane], samples);
            }
            for (int i = 0; i < 3; i++)
                best[i] += edges[i].b * GN_BLOCK_HEIGHT;
        }
    }
}

static bool is_hidden(const gn_tile *tile, gn_rect blocks, float nearest)
{
    for (int row = blocks.top; row <= blocks.bottom; row++)
        for (int first = blocks.left; first <= blocks.right; first += GN_LANES)
            if (gn_tile_admits(tile, first, row, gn_splat(nearest)) &
                gn_rect_columns(blocks) >> first)
                return false;
    return true;
}

GN_INLINE void fill_triangle(gn_tile *tile, const gn_triangle *t, gn_rect pixels, int samples)
{
    edge edges[3];
    set_up_edges(t, tile->pattern, samples, edges);
    if (pixels.right - pixels.left < SMALL && pixels.bottom - pixels.top < SMALL)
        fill(tile, t, edges, pixels, samples);
    else
        fill_by_blocks(tile, t, edges, pixels, samples);
}

void gn_fill_triangle(gn_tile *tile, const gn_triangle *triangle, gn_rect pixels)
{
    if (is_hidden(tile, gn_blocks_under(pixels), triangle->plane.high))
        return;
    if (tile->pattern->count == 1)
        fill_triangle(tile, triangle, pixels, 1);
    else
        fill_triangle(tile, triangle, pixels, tile->pattern->count);
}
