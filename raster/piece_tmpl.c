#include "base/vec.h"
#include "raster/stencil.h"
#include "raster/triangles.h"

/* A point is a square that faces the view. */
typedef struct squares {
    float positions[GN_CLUSTER_VERTICES * 3 + 4];
    uint32_t corners[GN_CLUSTER_POINTS * 2 + GN_LANES];
} squares;

static void make_squares(gn_piece *piece, squares *out)
{
    const gn_transform to_view = gn_transform_mul(&piece->view->transform, &piece->draw->transform);
    const double half = piece->draw->geometry->point_radius;
    const gn_vec3 right = gn_scale(gn_normalize(gn_transform_row(&to_view, 0)), half);
    const gn_vec3 down = gn_scale(gn_normalize(gn_transform_row(&to_view, 1)), half);
    float offsets[4][3];
    for (int k = 0; k < 4; k++)
        gn_vec3_store(offsets[k], gn_step(gn_scale(right, k & 1 ? 1 : -1), down, k & 2 ? 1 : -1));
    memset(out, 0, sizeof *out);
    for (size_t i = 0; i < (size_t)piece->vertex_count; i++) {
        for (size_t k = 0; k < 12; k++)
            out->positions[i * 12 + k] = piece->positions[i * 3 + k % 3] + offsets[k / 3][k % 3];
        out->corners[i * 2] = (uint32_t)i * 0x040404 + 0x020100;
        out->corners[i * 2 + 1] = (uint32_t)i * 0x040404 + 0x030102;
    }
    piece->positions = out->positions;
    piece->corners = out->corners;
    piece->vertex_count *= 4;
}

/* Returns whether any needs clipping. The planes that they are outside of are found only
 * `with_planes`. */
GN_INLINE bool project_vertices(gn_piece *piece, bool perspective, bool with_planes)
{
    const gn_matrix to_clip = piece->to_clip_rounded;
    const float *positions = piece->positions; /* the last vector reads on into what follows */
    const float size = (float)piece->tile->size, nearest = piece->view->nearest;
    const int count = piece->vertex_count;
    gn_vmask unsafe = {0};
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_v3 p =
            gn_matrix_point(&to_clip, gn_v3_gather(positions + 3 * (size_t)i, gn_ramp(0)));
        const gn_vf w = perspective ? p.z : gn_splat(1), per_w = 1.0f / w;
        const gn_vmask cut = perspective ? w * nearest < 1.0f : -p.z > nearest;
        const gn_vmask safe =
            ~cut & (gn_max(gn_abs(p.x), gn_abs(p.y)) < w * (float)(GN_GUARD_BAND - 16));
        unsafe |= ~safe & (gn_ramp(i) < count);
        gn_vf out[4] = {p.x * per_w, p.y * per_w, perspective ? per_w : -p.z, gn_splat(0)};
        if (with_planes) {
            out[0] = gn_select(safe, out[0], gn_splat(-2 * GN_GUARD_BAND));
            out[1] = gn_keep(safe, out[1]);
            out[3] = (gn_vf)(((p.x < 0.0f) & GN_OUT_LEFT) | ((p.x > w * size) & GN_OUT_RIGHT) |
                             ((p.y < 0.0f) & GN_OUT_TOP) | ((p.y > w * size) & GN_OUT_BOTTOM) |
                             (cut & GN_OUT_NEAR) | (~safe & GN_NEEDS_CLIP));
        }
        gn_store4(piece->projected + 4 * (size_t)i, out);
    }
    return gn_any(unsafe);
}

GN_INLINE void project(gn_piece *piece, bool perspective)
{
    if (project_vertices(piece, perspective, false))
        project_vertices(piece, perspective, true);
}

GN_INLINE void pick(gn_picks *picks, gn_vmask which, gn_vi numbers)
{
    gn_storei(picks->items + picks->count, gn_compress(which, numbers));
    picks->count += gn_count(which);
}

typedef struct sizes {
    gn_picks tiny, small, large, clipped;
} sizes;

/* Where the vertices of each triangle are in `projected`. */
typedef int32_t vertex_places[3][GN_CLUSTER_TRIANGLES];

GN_INLINE void pick_larger(const gn_piece *piece, gn_triangles *t, vertex_places places, int first,
                           gn_vmask left_over, sizes *by)
{
    const gn_vmask unsafe =
        gn_mini(gn_mini(t->x[0], t->x[1]), t->x[2]) < -(GN_GUARD_BAND << GN_SUBPIXEL_BITS);
    gn_triangles_mend_area(t);
    const gn_vmask kept = left_over & ~unsafe & gn_triangles_kept(piece, t);
    const gn_vmask small =
        (GN_BLOCK_COLUMN(t->right) - GN_BLOCK_COLUMN(t->left) < GN_SMALL_COLUMNS) &
        (GN_BLOCK_ROW(t->bottom) - GN_BLOCK_ROW(t->top) < GN_SMALL_ROWS);
    pick(&by->small, kept & small, gn_ramp(first));
    pick(&by->large, kept & ~small, gn_ramp(first));
    if (!gn_any(left_over & unsafe))
        return;
    gn_vi outside = gn_splati(GN_OUT_ANY);
    for (int k = 0; k < 3; k++)
        outside &= gn_gather(piece->projected + 3, gn_loadi(places[k] + first));
    pick(&by->clipped, left_over & unsafe & (outside == 0), gn_ramp(first));
}

/* Drops triangles that face away or cover no sample, which is most, and sorts the rest by size. */
static void classify(const gn_piece *piece, sizes *restrict by)
{
    const int tiny_size = piece->tile->under || piece->tile->probes ? 0 : GN_TINY;
    const int count = (int)piece->cluster->triangle_count;
    vertex_places places;
    for (int i = 0; i < count; i += GN_LANES)
        for (int k = 0; k < 3; k++)
            gn_storei(places[k] + i,
                      (gn_loadi(piece->corners + i) >> 8 * k & 255 & (gn_ramp(i) < count)) << 2);
    by->tiny.count = by->small.count = by->large.count = by->clipped.count = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        gn_triangles t;
        for (int k = 0; k < 3; k++) {
            gn_vi at[2];
            gn_gather2_at(piece->projected, places[k] + i, at);
            t.x[k] = gn_snap((gn_vf)at[0]);
            t.y[k] = gn_snap((gn_vf)at[1]);
        }
        const gn_vmask modest = (gn_triangles_measure(piece, &t) < 128 << GN_SUBPIXEL_BITS) &
                                (t.x[0] > -(GN_GUARD_BAND << GN_SUBPIXEL_BITS));
        const gn_vmask tiny = modest & (gn_maxi(t.right - t.left, t.bottom - t.top) < tiny_size),
                       kept = gn_triangles_kept(piece, &t);
        pick(&by->tiny, kept & tiny, gn_ramp(i));
        const gn_vmask left_over = (gn_ramp(i) < count) & ~tiny & (kept | ~modest);
        if (gn_any(left_over))
            pick_larger(piece, &t, places, i, left_over, by);
    }
}

static void draw_picks(const gn_piece *piece, const gn_picks *picks,
                       void (*draw)(const gn_piece *piece, const gn_triangles *t, unsigned lanes))
{
    for (int i = 0; i < picks->count; i += GN_LANES) {
        gn_triangles t;
        gn_triangles_pick(piece, picks, i, false, &t);
        (piece->tile->probes ? gn_draw_on_probes : draw)(piece, &t,
                                                         gn_bits(gn_ramp(i) < picks->count));
    }
}

void gn_piece_draw(gn_piece *piece)
{
    const gn_geometry *geometry = piece->draw->geometry;
    squares points;
    piece->positions = geometry->positions + 3 * (size_t)piece->cluster->first_vertex;
    piece->vertex_count = (int)piece->cluster->vertex_count;
    if (geometry->point_radius > 0)
        make_squares(piece, &points);
    else
        piece->corners = geometry->corners + piece->cluster->first_triangle;
    if (piece->view->perspective)
        project(piece, true);
    else
        project(piece, false);

    sizes by;
    classify(piece, &by);
    if (piece->opacity && by.tiny.count + by.small.count + by.large.count + by.clipped.count > 0)
        gn_stencils_prepare(piece);
    /* The larger go first, since only they can hide whole blocks from the rest. */
    for (int i = 0; i < by.clipped.count; i++)
        gn_draw_clipped(piece, by.clipped.items[i]);
    draw_picks(piece, &by.large, gn_draw_large);
    draw_picks(piece, &by.small, gn_draw_small);
    if (piece->tile->hits->count > 0)
        gn_draw_hits(piece);
    if (by.tiny.count > 0)
        gn_draw_tiny(piece, &by.tiny);
    piece->positions = NULL; /* may point into this call's stack */
    piece->corners = NULL;
}
