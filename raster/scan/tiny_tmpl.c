/* Triangles of a few pixels. Each lane takes one and steps over its own box, listing the samples
 * that it covers. */
#include "raster/triangles.h"

/* How many steps it takes to count from 0 to the greatest lane of `last`. */
GN_INLINE int longest(gn_vi last)
{
    int steps = 1;
    for (int i = 1; i < GN_TINY; i++)
        steps += gn_any(last >= i);
    return steps;
}

/* Lists the hits of the triangles in the `real` lanes, with their tags only if `tagged`. */
GN_INLINE void find_hits(const gn_tile *tile, const gn_triangles *t, gn_vmask real, bool tagged)
{
    const gn_planes p = t->planes;
    const gn_pattern *pattern = tile->pattern;
    const gn_vi across = (t->right - t->left) | ~real, down = t->bottom - t->top;
    const int columns = longest(across), rows = longest(down), pitch = tile->size;
    gn_edges edges[3];
    gn_triangles_edges(t, pattern, t->left, t->top, edges);
    gn_hits *const hits = tile->hits;
    int count = hits->count;
    for (int s = 0; s < pattern->count; s++) {
        const gn_vi tag = t->number + gn_sample_tag(pattern, s);
        const gn_vf first_x = gn_sample_at(t->left, pattern->x[s]);
        gn_vf y = gn_sample_at(t->top, pattern->y[s]);
        gn_vi first_at = t->top * pitch + t->left + s * tile->sample_stride, row_start[3];
        for (int i = 0; i < 3; i++)
            row_start[i] = gn_edges_at_sample(&edges[i], pattern, s);
        for (int row = 0; row < rows; row++, y += 1.0f, first_at += pitch) {
            const gn_vf rise = y * p.dy;
            gn_vf x = first_x;
            gn_vi at = first_at, inside[3] = {row_start[0], row_start[1], row_start[2]};
            gn_vi room = across | ((down - row) >> 31);
            for (int column = 0; column < columns; column++, x += 1.0f, at += 1, room -= 1) {
                const gn_vmask hit = (inside[0] | inside[1] | inside[2] | room) >= 0;
                const gn_vf depth = gn_min(gn_max((x * p.dx + p.at_origin) + rise, p.low), p.high);
                gn_hits_add(hits, &count, hit, at, depth, tag, tagged);
                for (int i = 0; i < 3; i++)
                    inside[i] += edges[i].a;
            }
            for (int i = 0; i < 3; i++)
                row_start[i] += edges[i].b;
        }
    }
    hits->count = count;
}

void gn_draw_tiny(const gn_draw_state *state, const gn_triangle_list *list)
{
    gn_tile *tile = state->tile;
    gn_vi left = gn_splati(GN_MAX_TILE), top = left, right = {0}, bottom = {0};
    for (int i = 0; i < list->count; i += GN_LANES) {
        gn_triangles t;
        gn_triangles_setup(state, list, i, true, &t);
        if (tile->with_ids || state->opacity)
            find_hits(tile, &t, gn_ramp(i) < list->count, true);
        else
            find_hits(tile, &t, gn_ramp(i) < list->count, false);
        left = gn_mini(left, t.left);
        top = gn_mini(top, t.top);
        right = gn_maxi(right, t.right);
        bottom = gn_maxi(bottom, t.bottom);
    }
    if (tile->hits->count == 0)
        return;
    gn_tile_open(tile, gn_blocks_under((gn_rect){(int)gn_lowest(gn_to_float(left)),
                                                 (int)gn_lowest(gn_to_float(top)),
                                                 (int)gn_highest(gn_to_float(right)),
                                                 (int)gn_highest(gn_to_float(bottom))}));
    gn_draw_hits(state);
}
