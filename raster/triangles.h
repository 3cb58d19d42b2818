/* Triangle setup, one triangle per lane, and the entry points of the kernels that draw triangles.
 */
#pragma once

#include "raster/draw_state.h"

#define gn_draw_tiny GN_FN(gn_draw_tiny)
#define gn_draw_small GN_FN(gn_draw_small)
#define gn_draw_large GN_FN(gn_draw_large)
#define gn_draw_clipped GN_FN(gn_draw_clipped)
#define gn_draw_hits GN_FN(gn_draw_hits)

/* A small triangle touches no more blocks than this. */
enum { GN_SMALL_COLUMNS = 2, GN_SMALL_ROWS = 3 };

/* Some of a cluster's triangles. An item has a triangle's corners, as in gn_geometry, and its
 * number in the top byte. */
typedef struct gn_triangle_list {
    int count;
    int32_t items[GN_CLUSTER_TRIANGLES + GN_LANES];
} gn_triangle_list;

/* One gn_plane per lane. */
typedef struct gn_planes {
    gn_vf dx, dy, at_origin, low, high;
} gn_planes;

typedef struct gn_triangles {
    gn_vi x[3], y[3];               /* snapped to subpixels */
    gn_vi area;                     /* only its sign counts: positive if clockwise */
    gn_vi left, top, right, bottom; /* the pixels of the tile that they may cover */
    gn_vi number;                   /* in the cluster */
    gn_planes planes;               /* of nearness, through the unsnapped vertices */
} gn_triangles;

GN_INLINE gn_vi gn_snap(gn_vf pixels)
{
    return gn_round(pixels * (1 << GN_SUBPIXEL_BITS));
}

/* Fills in the bounding box in pixels, and the area, which is right only for triangles under 128
 * pixels across. Returns the greater of each triangle's width and height, in subpixels. */
GN_INLINE gn_vi gn_triangles_bound(const gn_draw_state *state, gn_triangles *t)
{
    const gn_vi left = gn_mini(gn_mini(t->x[0], t->x[1]), t->x[2]);
    const gn_vi right = gn_maxi(gn_maxi(t->x[0], t->x[1]), t->x[2]);
    const gn_vi top = gn_mini(gn_mini(t->y[0], t->y[1]), t->y[2]);
    const gn_vi bottom = gn_maxi(gn_maxi(t->y[0], t->y[1]), t->y[2]);
    const gn_vi last = gn_splati(state->tile->size - 1);
    t->left = gn_maxi((left + state->rounding.to_first) >> GN_SUBPIXEL_BITS, gn_splati(0));
    t->top = gn_maxi((top + state->rounding.to_first) >> GN_SUBPIXEL_BITS, gn_splati(0));
    t->right = gn_mini((right + state->rounding.to_last) >> GN_SUBPIXEL_BITS, last);
    t->bottom = gn_mini((bottom + state->rounding.to_last) >> GN_SUBPIXEL_BITS, last);
    t->area = (gn_vi)((gn_vu)(t->x[1] - t->x[0]) * (gn_vu)(t->y[2] - t->y[0]) -
                      (gn_vu)(t->y[1] - t->y[0]) * (gn_vu)(t->x[2] - t->x[0]));
    return gn_maxi(right - left, bottom - top);
}

/* Makes the sign of the area right at any size. Where 32 bits overflow, the area is so large that
 * its estimate in floats has the right sign. */
GN_INLINE void gn_triangles_fix_area(gn_triangles *t)
{
    const gn_vf rough = gn_to_float(t->x[1] - t->x[0]) * gn_to_float(t->y[2] - t->y[0]) -
                        gn_to_float(t->y[1] - t->y[0]) * gn_to_float(t->x[2] - t->x[0]);
    t->area = gn_selecti(gn_abs(rough) > 0x1p30f, (gn_vi)rough, t->area);
}

/* The lanes that may cover a sample and are not culled. */
GN_INLINE gn_vmask gn_triangles_kept(const gn_draw_state *state, const gn_triangles *t)
{
    const gn_vmask faces = ((t->area < 0) & -(state->placed->culled_sign >= 0)) |
                           ((t->area > 0) & -(state->placed->culled_sign <= 0));
    return faces & ~((t->left > t->right) | (t->top > t->bottom));
}

/* Sets up the triangles of the list from `first` on. Lanes past its end repeat lane 0. */
GN_INLINE void gn_triangles_setup(const gn_draw_state *state, const gn_triangle_list *list,
                                  int first, bool tiny, gn_triangles *t)
{
    gn_vf at[3][4];
    const gn_vi items = gn_selecti(gn_ramp(first) < list->count, gn_loadi(list->items + first),
                                   gn_splati(list->items[first]));
    t->number = items >> 24;
    for (int k = 0; k < 3; k++) {
        gn_table_read(&state->projected, items >> 8 * k & 255, at[k]);
        t->x[k] = gn_snap(at[k][0]);
        t->y[k] = gn_snap(at[k][1]);
    }
    gn_triangles_bound(state, t);
    if (!tiny)
        gn_triangles_fix_area(t);
    const gn_v3 a = {at[0][0], at[0][1], at[0][2]}, b = {at[1][0], at[1][1], at[1][2]},
                c = {at[2][0], at[2][1], at[2][2]};
    const gn_v3 normal = gn_v3_cross(gn_v3_sub(b, a), gn_v3_sub(c, a));
    const gn_vf per_area = gn_keep(gn_abs(normal.z) > 1e-9f, -1.0f / normal.z);
    const gn_vf dx = normal.x * per_area, dy = normal.y * per_area;
    const gn_vf back = gn_max(gn_abs(dx), gn_abs(dy)) * state->view->slope_offset;
    t->planes =
        (gn_planes){dx, dy, a.z - (dx * a.x + dy * a.y) - back,
                    gn_min(gn_min(a.z, b.z), c.z) - back, gn_max(gn_max(a.z, b.z), c.z) - back};
}

GN_INLINE gn_plane gn_triangles_plane(const gn_triangles *t, unsigned lane)
{
    const gn_planes *p = &t->planes;
    return (gn_plane){p->dx[lane], p->dy[lane], p->at_origin[lane], p->low[lane], p->high[lane]};
}

/* The edge from (x0, y0) to (x1, y1) has the function a (x - x0) + b (y - y0), with a = y0 - y1 and
 * b = x1 - x0, which is positive inside a clockwise triangle. A sample exactly on it belongs to the
 * triangle if that is to its right (a > 0) or, for a level edge, below it (b > 0): the top-left
 * rule. The neighbour sees -a and -b, so exactly one of the two takes the sample. For scalars and
 * lanes alike. */
#define GN_OWNS_EDGE(a, b) (((a) > 0) | (((a) == 0) & ((b) > 0)))

/* At the first sample of the pixel (x, y) the function is 256 (a x + b y + c) + rest, with `rest`
 * from 0 to 255, so the sample is inside if a x + b y + c >= 0. Within the guard band |a| and |b|
 * are under 2^19, so |c| is under 2^30, and nothing overflows over a tile. */
typedef struct gn_edges {
    gn_vi a, b, c, rest;
} gn_edges;

/* Sets up the edge functions, with x and y counted from the pixel (left, top). */
GN_INLINE void gn_triangles_edges(const gn_triangles *t, const gn_pattern *pattern, gn_vi left,
                                  gn_vi top, gn_edges edges[3])
{
    const gn_vi turned = t->area >> 31; /* negating all three edges turns a triangle round */
    const gn_vi from_x = (left << GN_SUBPIXEL_BITS) + 16 * pattern->x[0],
                from_y = (top << GN_SUBPIXEL_BITS) + 16 * pattern->y[0];
    for (int i = 0; i < 3; i++) {
        const gn_vi a = ((t->y[i] - t->y[(i + 1) % 3]) ^ turned) - turned;
        const gn_vi b = ((t->x[(i + 1) % 3] - t->x[i]) ^ turned) - turned;
        const gn_vi x = from_x - t->x[i], y = from_y - t->y[i];
        const gn_vi fine = a * (x & 255) + b * (y & 255) + ~GN_OWNS_EDGE(a, b);
        edges[i] = (gn_edges){a, b, a * (x >> 8) + b * (y >> 8) + (fine >> 8), fine & 255};
    }
}

/* The edge's `c` for sample `s` of the pattern. */
GN_INLINE gn_vi gn_edges_at_sample(const gn_edges *e, const gn_pattern *pattern, int s)
{
    if (s == 0)
        return e->c;
    return e->c + ((e->rest + e->a * (16 * (pattern->x[s] - pattern->x[0])) +
                    e->b * (16 * (pattern->y[s] - pattern->y[0]))) >>
                   GN_SUBPIXEL_BITS);
}

/* What to add to a triangle's number to get the tag of its hits at sample `s`; see gn_hits. */
GN_INLINE int32_t gn_sample_tag(const gn_pattern *pattern, int s)
{
    return s << 8 | pattern->x[s] << 16 | pattern->y[s] << 24;
}

/* Appends the lanes in `which` to the hits. `count` stands in for `hits->count`, so that a caller's
 * loop can keep it in a register. */
GN_INLINE void gn_hits_add(gn_hits *hits, int *count, gn_vmask which, gn_vi at, gn_vf depth,
                           gn_vi tag, bool tagged)
{
    gn_storei(hits->at + *count, gn_compress(which, at));
    gn_store(hits->depth + *count, (gn_vf)gn_compress(which, (gn_vi)depth));
    if (tagged)
        gn_storei(hits->tag + *count, gn_compress(which, tag));
    *count += gn_count(which);
}

/* Draws and forgets the tile's hits, whose blocks must be open. */
void gn_draw_hits(const gn_draw_state *state);

/* Up to GN_TINY pixels across. */
void gn_draw_tiny(const gn_draw_state *state, const gn_triangle_list *list);

/* These draw the `lanes` whose bits are set, and may leave hits. */
void gn_draw_small(const gn_draw_state *state, const gn_triangles *t, unsigned lanes);
void gn_draw_large(const gn_draw_state *state, const gn_triangles *t, unsigned lanes);

/* A triangle that leaves the guard band, or crosses the near plane. */
void gn_draw_clipped(const gn_draw_state *state, int triangle);
