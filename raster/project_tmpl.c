/* Projects a cluster's vertices, culls its triangles, and hands the rest to the kernel for their
 * size. */
#include "base/assert.h"
#include "raster/alpha_test.h"
#include "raster/triangles.h"

/* Each point is drawn as a square of two triangles that faces the view. */
typedef struct squares {
    float positions[(GN_CLUSTER_VERTICES + GN_LANES) * 3];
    uint32_t corners[GN_CLUSTER_POINTS * 2];
} squares;

/* A square's corners are numbered row by row, and its triangles are 0, 1, 2 and 2, 1, 3. */
static void make_squares(gn_draw_state *state, squares *out)
{
    gn_float4 offsets[3];
    memcpy(offsets, state->placed->square, sizeof offsets);
    gn_float4 *next = (gn_float4 *)out->positions;
    for (const float *p = state->positions, *end = p + 3 * (size_t)state->vertex_count; p < end;
         p += 3) {
        *next++ = (gn_float4){p[0], p[1], p[2], p[0]} + offsets[0];
        *next++ = (gn_float4){p[1], p[2], p[0], p[1]} + offsets[1];
        *next++ = (gn_float4){p[2], p[0], p[1], p[2]} + offsets[2];
    }
    memset(next, 0, sizeof(float[3 * GN_LANES])); /* the last vector reads on */
    for (int i = 0; i < 2 * GN_CLUSTER_POINTS; i += GN_LANES)
        gn_storei((int32_t *)out->corners + i,
                  (gn_ramp(i) >> 1) * 0x040404 + 0x020100 + (gn_ramp(i) & 1) * 0x010002);
    state->positions = out->positions;
    state->corners = out->corners;
    state->vertex_count *= 4;
}

/* Fills in `projected`, and returns whether any vertex needs clipping. Few clusters have such a
 * vertex, so the flags are worked out only if `with_flags`. */
GN_INLINE bool project_vertices(gn_draw_state *state, bool perspective, bool with_flags)
{
    const gn_matrix to_clip = state->placed->to_clip_rounded;
    const float *positions = state->positions; /* the last vector reads on into what follows */
    const float size = (float)state->tile->size, nearest = state->view->nearest;
    const int count = state->vertex_count;
    gn_vmask unsafe = {0};
    for (int i = 0; i < count; i += GN_LANES) {
        gn_vf own[3];
        gn_load_triples(positions + 3 * (size_t)i, own);
        const gn_v3 p = gn_matrix_point(&to_clip, (gn_v3){own[0], own[1], own[2]});
        const gn_vf w = perspective ? p.z : gn_splat(1), per_w = 1.0f / w;
        const gn_vmask cut = perspective ? w * nearest < 1.0f : -p.z > nearest;
        const gn_vmask safe =
            ~cut & (gn_max(gn_abs(p.x), gn_abs(p.y)) < w * (float)(GN_GUARD_BAND - 16));
        unsafe |= ~safe & (gn_ramp(i) < count);
        gn_vf out[4] = {p.x * per_w, p.y * per_w, perspective ? per_w : -p.z, gn_splat(0)};
        if (with_flags) {
            out[0] = gn_select(safe, out[0], gn_splat(-2 * GN_GUARD_BAND));
            out[1] = gn_keep(safe, out[1]);
            out[3] = (gn_vf)(((p.x < 0.0f) & GN_OUT_LEFT) | ((p.x > w * size) & GN_OUT_RIGHT) |
                             ((p.y < 0.0f) & GN_OUT_TOP) | ((p.y > w * size) & GN_OUT_BOTTOM) |
                             (cut & GN_OUT_NEAR) | (~safe & GN_NEEDS_CLIP));
        }
        gn_table_store(&state->projected, i, out);
    }
    return gn_any(unsafe);
}

GN_INLINE void project(gn_draw_state *state, bool perspective)
{
    if (project_vertices(state, perspective, false))
        project_vertices(state, perspective, true);
}

GN_INLINE void append(gn_triangle_list *list, gn_vmask which, gn_vi items)
{
    gn_storei(list->items + list->count, gn_compress(which, items));
    list->count += gn_count(which);
}

typedef struct size_classes {
    gn_triangle_list tiny, small, large, clipped;
} size_classes;

/* Sorts the `left_over` lanes, which are not tiny, into the other three lists. */
GN_INLINE void classify_larger(const gn_draw_state *state, gn_triangles *t, gn_vi items,
                               gn_vmask left_over, size_classes *classes)
{
    const gn_vmask unsafe =
        gn_mini(gn_mini(t->x[0], t->x[1]), t->x[2]) < -(GN_GUARD_BAND << GN_SUBPIXEL_BITS);
    gn_triangles_fix_area(t);
    const gn_vmask kept = left_over & ~unsafe & gn_triangles_kept(state, t);
    const gn_vmask small =
        (GN_BLOCK_COLUMN(t->right) - GN_BLOCK_COLUMN(t->left) < GN_SMALL_COLUMNS) &
        (GN_BLOCK_ROW(t->bottom) - GN_BLOCK_ROW(t->top) < GN_SMALL_ROWS);
    append(&classes->small, kept & small, items);
    append(&classes->large, kept & ~small, items);
    if (!gn_any(left_over & unsafe))
        return;
    gn_vi outside = gn_splati(GN_OUT_ANY);
    for (int k = 0; k < 3; k++) {
        gn_vf at[4];
        gn_table_read(&state->projected, items >> 8 * k & 255, at);
        outside &= (gn_vi)at[3];
    }
    append(&classes->clipped, left_over & unsafe & (outside == 0), items);
}

/* Drops triangles that face away or cover no sample, which is most, and sorts the rest by size. */
static void classify(const gn_draw_state *state, size_classes *restrict classes)
{
    const int tiny_size = state->opacity && state->tile->abuffer ? 0 : GN_TINY;
    const int count = (int)state->cluster->triangle_count;
    gn_vi items[GN_CLUSTER_TRIANGLES / GN_LANES];
    int32_t starts[3][GN_CLUSTER_TRIANGLES]; /* of the corners' rows in `projected` */
    for (int i = 0, v = 0; i < count; i += GN_LANES, v++) {
        items[v] = (gn_loadi(state->corners + i) & (gn_ramp(i) < count)) | gn_ramp(i) << 24;
        for (int k = 0; k < 3; k++)
            gn_storei(starts[k] + i, (items[v] >> 8 * k & 255) * GN_TABLE_ROW_STEP);
    }
    classes->tiny.count = classes->small.count = classes->large.count = classes->clipped.count = 0;
    for (int i = 0, v = 0; i < count; i += GN_LANES, v++) {
        gn_triangles t;
        for (int k = 0; k < 3; k++) {
            gn_vi at[2];
            gn_table_read2_at(&state->projected, starts[k] + i, at);
            t.x[k] = gn_snap((gn_vf)at[0]);
            t.y[k] = gn_snap((gn_vf)at[1]);
        }
        const gn_vmask exact_area = (gn_triangles_bound(state, &t) < 128 << GN_SUBPIXEL_BITS) &
                                    (t.x[0] > -(GN_GUARD_BAND << GN_SUBPIXEL_BITS));
        const gn_vmask tiny =
                           exact_area & (gn_maxi(t.right - t.left, t.bottom - t.top) < tiny_size),
                       kept = gn_triangles_kept(state, &t);
        append(&classes->tiny, kept & tiny, items[v]);
        const gn_vmask left_over = (gn_ramp(i) < count) & ~tiny & (kept | ~exact_area);
        if (gn_any(left_over))
            classify_larger(state, &t, items[v], left_over, classes);
    }
}

static void draw_list(const gn_draw_state *state, const gn_triangle_list *list,
                      void (*draw)(const gn_draw_state *state, const gn_triangles *t,
                                   unsigned lanes))
{
    for (int i = 0; i < list->count; i += GN_LANES) {
        gn_triangles t;
        gn_triangles_setup(state, list, i, false, &t);
        draw(state, &t, gn_bits(gn_ramp(i) < list->count));
    }
}

void gn_draw_cluster(gn_draw_state *state)
{
    const gn_geometry *geometry = state->placed->draw.geometry;
    GN_ASSERT(state->cluster->triangle_count <= GN_CLUSTER_TRIANGLES);
    GN_ASSERT(state->cluster->vertex_count <=
              (geometry->point_radius > 0 ? GN_CLUSTER_POINTS : GN_CLUSTER_VERTICES));
    squares points;
    state->positions = geometry->positions + 3 * (size_t)state->cluster->first_vertex;
    state->vertex_count = (int)state->cluster->vertex_count;
    if (geometry->point_radius > 0)
        make_squares(state, &points);
    else
        state->corners = geometry->corners + state->cluster->first_triangle;
    if (state->view->perspective)
        project(state, true);
    else
        project(state, false);

    size_classes classes;
    classify(state, &classes);
    if (state->opacity &&
        classes.tiny.count + classes.small.count + classes.large.count + classes.clipped.count > 0)
        gn_alpha_test_setup(state);
    /* Larger triangles go first, since only they can hide whole blocks from the rest. */
    for (int i = 0; i < classes.clipped.count; i++)
        gn_draw_clipped(state, classes.clipped.items[i] >> 24);
    draw_list(state, &classes.large, gn_draw_large);
    draw_list(state, &classes.small, gn_draw_small);
    if (state->tile->hits->count > 0)
        gn_draw_hits(state);
    if (classes.tiny.count > 0)
        gn_draw_tiny(state, &classes.tiny);
    state->positions = NULL; /* may point into this call's stack */
    state->corners = NULL;
}
