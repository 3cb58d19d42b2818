#include "raster/piece.h"

#include "base/vec.h"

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
    memset(out->corners, 0, sizeof out->corners);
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

GN_INLINE void project_vertices(gn_piece *piece, bool perspective)
{
    const gn_matrix to_clip = piece->to_clip_rounded;
    const float size = (float)piece->tile->size, nearest = piece->view->nearest;
    const gn_vi last = gn_splati(piece->vertex_count - 1);
    for (int i = 0; i < piece->vertex_count; i += GN_LANES) {
        const gn_v3 p =
            gn_matrix_point(&to_clip, gn_v3_gather(piece->positions, gn_mini(gn_ramp(i), last)));
        const gn_vf w = perspective ? p.z : gn_splat(1), per_w = 1.0f / w;
        const gn_vmask cut = perspective ? w * nearest < 1.0f : -p.z > nearest;
        const gn_vmask safe =
            ~cut & (gn_max(gn_abs(p.x), gn_abs(p.y)) < w * (float)(GN_GUARD_BAND - 16));
        const gn_vi flags = ((p.x < 0.0f) & GN_OUT_LEFT) | ((p.x > w * size) & GN_OUT_RIGHT) |
                            ((p.y < 0.0f) & GN_OUT_TOP) | ((p.y > w * size) & GN_OUT_BOTTOM) |
                            (cut & GN_OUT_NEAR) | (~safe & GN_NEEDS_CLIP);
        const gn_vf out[4] = {gn_keep(safe, p.x * per_w), gn_keep(safe, p.y * per_w),
                              perspective ? per_w : -p.z, (gn_vf)flags};
        gn_store4(piece->projected + 4 * (size_t)i, out);
    }
}

GN_INLINE void pick(gn_picks *picks, gn_vmask which, gn_vi numbers)
{
    gn_storei(picks->items + picks->count, gn_compress(which, numbers));
    picks->count += gn_count(which);
}

/* Drops triangles that face away or cover no sample, which is most, and sorts the rest by size. */
static void classify(const gn_piece *piece, gn_picks *tiny, gn_picks *small, gn_picks *large)
{
    const gn_tile *tile = piece->tile;
    const int tiny_size = tile->under || tile->probes || piece->draw->opacity ? 0 : GN_TINY;
    const int count = (int)piece->cluster->triangle_count;
    const gn_vi keeps_negative = gn_splati(-(piece->culled_sign >= 0));
    const gn_vi keeps_positive = gn_splati(-(piece->culled_sign <= 0));
    tiny->count = small->count = large->count = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi numbers = gn_ramp(i);
        const gn_vmask real = numbers < count;
        const gn_triangles t = gn_triangles_load(piece, gn_loadi(piece->corners + i) & real);
        const gn_vi flags[3] = {(gn_vi)t.at[0][3], (gn_vi)t.at[1][3], (gn_vi)t.at[2][3]};
        const gn_vmask safe = (flags[0] | flags[1] | flags[2]) < GN_NEEDS_CLIP;
        const gn_vi across = t.right - t.left, down = t.bottom - t.top;
        const gn_vmask covers = real & safe & ((across | down) >= 0);
        const gn_vmask drawn =
            covers & t.small & (((t.area < 0) & keeps_negative) | ((t.area > 0) & keeps_positive));
        const gn_vmask is_tiny = gn_maxi(across, down) < tiny_size;
        pick(tiny, drawn & is_tiny, numbers);
        if (gn_all(~real | (safe & t.small & (is_tiny | ~drawn))))
            continue;
        const gn_vmask reaches = (flags[0] & flags[1] & flags[2] & GN_OUT_ANY) == 0;
        pick(small, drawn & ~is_tiny, numbers);
        pick(large, (covers & ~t.small) | (real & ~safe & reaches), numbers);
    }
}

void gn_piece_emit(const gn_piece *piece, gn_triangle *t, int sign, gn_rect pixels)
{
    if (sign < 0) {
        const int32_t x = t->x[1], y = t->y[1];
        t->x[1] = t->x[2];
        t->y[1] = t->y[2];
        t->x[2] = x;
        t->y[2] = y;
    }
    if (piece->tile->probes)
        gn_probes_cover(piece->tile->probes, t, pixels);
    else
        gn_fill_triangle(piece->tile, t, pixels);
}

static void draw_small(const gn_piece *piece, const gn_picks *picks)
{
    for (int i = 0; i < picks->count; i += GN_LANES) {
        gn_vi numbers;
        const gn_triangles t = gn_triangles_pick(piece, picks, i, &numbers);
        const gn_planes p = gn_triangles_planes(piece, &t);
        for (int k = 0; k < GN_MIN(GN_LANES, picks->count - i); k++) {
            gn_stencil stencil;
            gn_triangle one = {
                .x = {t.x[0][k], t.x[1][k], t.x[2][k]},
                .y = {t.y[0][k], t.y[1][k], t.y[2][k]},
                .plane = {p.dx[k], p.dy[k], p.at_origin[k], p.low[k], p.high[k]},
                .id = gn_piece_id(piece, numbers[k]),
                .stencil =
                    piece->draw->opacity ? gn_piece_stencil(piece, numbers[k], &stencil) : NULL,
            };
            gn_piece_emit(piece, &one, t.area[k],
                          (gn_rect){t.left[k], t.top[k], t.right[k], t.bottom[k]});
        }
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
        project_vertices(piece, true);
    else
        project_vertices(piece, false);

    gn_picks tiny, small, large;
    classify(piece, &tiny, &small, &large);
    for (int i = 0; i < large.count; i++)
        gn_piece_draw_clipped(piece, large.items[i]);
    draw_small(piece, &small);
    if (tiny.count > 0)
        gn_piece_draw_tiny(piece, &tiny);
    piece->positions = NULL; /* may point into this call's stack */
    piece->corners = NULL;
}
