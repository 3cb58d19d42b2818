/* Triangles of a few pixels. Each lane takes one and steps over its own box; the samples that they
 * cover are packed into a list, which is then depth-tested without a branch. */
#include "raster/piece.h"

typedef struct hits {
    int32_t *at, *ids;
    float *depth;
    int count;
} hits;

typedef struct edge_lanes {
    gn_vi a, b, at_corner; /* at the top left corner of the first pixel */
} edge_lanes;

GN_INLINE void set_up_edges(const gn_triangles *t, edge_lanes edges[3])
{
    const gn_vi turned = t->area >> 31; /* negating all three edges turns a triangle round */
    for (int i = 0; i < 3; i++) {
        const gn_vi a = ((t->y[i] - t->y[(i + 1) % 3]) ^ turned) - turned;
        const gn_vi b = ((t->x[(i + 1) % 3] - t->x[i]) ^ turned) - turned;
        const gn_vi x = (t->left << GN_SUBPIXEL_BITS) - t->x[i];
        const gn_vi y = (t->top << GN_SUBPIXEL_BITS) - t->y[i];
        edges[i] = (edge_lanes){a, b, a * x + b * y + ~GN_OWNS_EDGE(a, b)};
    }
}

/* How many steps the longest lane needs. */
GN_INLINE int longest(gn_vi last)
{
    int steps = 1;
    for (int i = 1; i < GN_TINY; i++)
        steps += gn_any(last >= i);
    return steps;
}

GN_INLINE void find_hits(const gn_piece *piece, const gn_triangles *t, gn_vi id, gn_vmask real,
                         bool with_ids, hits *found)
{
    const gn_tile *tile = piece->tile;
    const gn_planes p = gn_triangles_planes(piece, t);
    const gn_vi across = (t->right - t->left) | ~real, down = t->bottom - t->top;
    const int columns = longest(across), rows = longest(down);
    edge_lanes edges[3];
    set_up_edges(t, edges);
    hits h = *found;
    for (int s = 0; s < tile->pattern->count; s++) {
        const int dx = tile->pattern->x[s], dy = tile->pattern->y[s];
        gn_vi row_start[3];
        for (int i = 0; i < 3; i++)
            row_start[i] = (edges[i].at_corner + edges[i].a * (16 * dx) + edges[i].b * (16 * dy)) >>
                           GN_SUBPIXEL_BITS;
        for (int row = 0; row < rows; row++) {
            const gn_vf rise = gn_sample_at(t->top + row, dy) * p.dy;
            gn_vf x = gn_sample_at(t->left, dx);
            gn_vi at = (t->top + row) * tile->size + t->left + s * tile->sample_stride;
            gn_vi inside[3] = {row_start[0], row_start[1], row_start[2]};
            gn_vi room = across | ((down - row) >> 31);
            for (int column = 0; column < columns; column++, x += 1.0f, at += 1, room -= 1) {
                const gn_vmask hit = (inside[0] | inside[1] | inside[2] | room) >= 0;
                const gn_vf depth = gn_min(gn_max((x * p.dx + p.at_origin) + rise, p.low), p.high);
                gn_storei(h.at + h.count, gn_compress(hit, at));
                gn_store(h.depth + h.count, (gn_vf)gn_compress(hit, (gn_vi)depth));
                if (with_ids)
                    gn_storei(h.ids + h.count, gn_compress(hit, id));
                h.count += gn_count(hit);
                for (int i = 0; i < 3; i++)
                    inside[i] += edges[i].a;
            }
            for (int i = 0; i < 3; i++)
                row_start[i] += edges[i].b;
        }
    }
    *found = h;
}

static void test_hits(gn_tile *tile, hits h)
{
    float *const depths = tile->depth;
    int32_t *const ids = tile->ids;
    if (!tile->with_ids) {
        for (int i = 0; i < h.count; i++)
            depths[h.at[i]] = h.depth[i] > depths[h.at[i]] ? h.depth[i] : depths[h.at[i]];
        return;
    }
    for (int i = 0; i < h.count; i++) {
        const int32_t at = h.at[i], old_id = ids[at];
        const float depth = h.depth[i], old = depths[at];
        const int32_t wins = -((depth > old) | ((depth >= old) & (h.ids[i] < old_id)));
        depths[at] = depth > old ? depth : old;
        ids[at] = (h.ids[i] & wins) | (old_id & ~wins);
    }
}

void gn_piece_draw_tiny(const gn_piece *piece, const gn_picks *picks)
{
    gn_tile *tile = piece->tile;
    hits found = {tile->hits, tile->hits + GN_MAX_HITS,
                  (float *)tile->hits + 2 * (size_t)GN_MAX_HITS, 0};
    gn_vi left = gn_splati(GN_MAX_TILE), top = left, right = {0}, bottom = {0};
    for (int i = 0; i < picks->count; i += GN_LANES) {
        gn_vi numbers;
        const gn_triangles t = gn_triangles_pick(piece, picks, i, &numbers);
        const gn_vi id = numbers + (int32_t)gn_piece_id(piece, 0);
        if (tile->with_ids)
            find_hits(piece, &t, id, gn_ramp(i) < picks->count, true, &found);
        else
            find_hits(piece, &t, id, gn_ramp(i) < picks->count, false, &found);
        left = gn_mini(left, t.left);
        top = gn_mini(top, t.top);
        right = gn_maxi(right, t.right);
        bottom = gn_maxi(bottom, t.bottom);
    }
    if (found.count == 0)
        return;
    gn_tile_open(tile, gn_blocks_under((gn_rect){(int)gn_lowest(gn_to_float(left)),
                                                 (int)gn_lowest(gn_to_float(top)),
                                                 (int)gn_highest(gn_to_float(right)),
                                                 (int)gn_highest(gn_to_float(bottom))}));
    test_hits(tile, found);
}
