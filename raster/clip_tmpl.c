/* The double-precision path: clipping, and planes in homogeneous coordinates. */
#include "base/vec.h"
#include "raster/piece.h"

enum { PLANES = 5, MAX_CORNERS = 3 + PLANES };

typedef struct corner {
    gn_vec3 at;             /* x w, y w and the view's z */
    const float *projected; /* its place as neighbouring triangles see it, or NULL */
} corner;

typedef struct polygon {
    corner corners[2 * MAX_CORNERS]; /* rounding can make a polygon a little concave */
    int count;
} polygon;

/* A value with vertex values f is, divided by w, the plane sum(f[i] rows[i]) over the tile. This
 * needs no division by a vertex's w, so it holds for vertices behind the eye too (Olano and Greer,
 * Triangle scan conversion using 2D homogeneous coordinates, 1997). */
typedef struct basis {
    gn_vec3 rows[3];
    double determinant; /* has the sign of the area on the screen */
} basis;

static size_t vertex_of(const gn_piece *piece, int triangle, int k)
{
    return piece->corners[triangle] >> 8 * k & 255;
}

static double w_of(const gn_piece *piece, gn_vec3 at)
{
    return piece->view->perspective ? at.z : 1;
}

static double nearness_times_w(const gn_piece *piece, gn_vec3 at)
{
    return piece->view->perspective ? 1 : -at.z;
}

static int32_t flags_of(const float *projected)
{
    int32_t flags;
    memcpy(&flags, projected + 3, sizeof flags);
    return flags;
}

static basis load_triangle(const gn_piece *piece, int triangle, corner corners[3])
{
    gn_vec3 h[3];
    for (int k = 0; k < 3; k++) {
        const size_t vertex = vertex_of(piece, triangle, k);
        const float *projected = piece->projected + 4 * vertex;
        const gn_vec3 at =
            gn_transform_point(&piece->to_clip, gn_vec3_from(piece->positions + 3 * vertex));
        corners[k] = (corner){at, flags_of(projected) & GN_NEEDS_CLIP ? NULL : projected};
        h[k] = (gn_vec3){at.x, at.y, w_of(piece, at)};
    }
    basis b = {{gn_cross(h[1], h[2]), gn_cross(h[2], h[0]), gn_cross(h[0], h[1])}, 0};
    b.determinant = gn_dot(b.rows[0], h[0]);
    return b;
}

static void plane_through(const basis *b, const double f[3], float plane[3])
{
    const gn_vec3 sum =
        gn_step(gn_step(gn_scale(b->rows[0], f[0]), b->rows[1], f[1]), b->rows[2], f[2]);
    gn_vec3_store(plane, gn_scale(sum, 1 / b->determinant));
}

const gn_stencil *gn_piece_stencil(const gn_piece *piece, int triangle, gn_stencil *stencil)
{
    const gn_opacity *o = piece->draw->opacity;
    /* Samples only ask whether a surface is there at all. */
    if (!o || (!o->texels && !o->colors && !piece->tile->probes &&
               o->alpha >= GN_MAX(o->cutoff, FLT_MIN)))
        return NULL;
    corner corners[3];
    const basis b = load_triangle(piece, triangle, corners);
    const int per_point = piece->draw->geometry->point_radius > 0 ? 4 : 1;
    const float(*m)[3] = o->sampler.uv_matrix;
    double u[3], v[3], alpha[3];
    for (int k = 0; k < 3; k++) {
        const size_t vertex =
            piece->cluster->first_vertex + vertex_of(piece, triangle, k) / per_point;
        const double s = o->uvs ? o->uvs[2 * vertex] : 0, t = o->uvs ? o->uvs[2 * vertex + 1] : 0;
        u[k] = o->sampler.transformed ? m[0][0] * s + m[0][1] * t + m[0][2] : s;
        v[k] = o->sampler.transformed ? m[1][0] * s + m[1][1] * t + m[1][2] : t;
        alpha[k] = o->colors ? o->colors[4 * vertex + 3] : 1;
    }
    stencil->opacity = o;
    plane_through(&b, u, stencil->u);
    plane_through(&b, v, stencil->v);
    plane_through(&b, alpha, stencil->alpha);
    plane_through(&b, (const double[]){1, 1, 1}, stencil->one);
    return stencil;
}

/* Not negative on the inner side of the near plane or of a side of the guard band. */
static double clearance(const gn_piece *piece, gn_vec3 at, int plane)
{
    const double w = w_of(piece, at);
    if (plane == 0)
        return piece->view->nearest * w - nearness_times_w(piece, at);
    return GN_GUARD_BAND * w + (plane & 1 ? 1 : -1) * (plane < 3 ? at.x : at.y);
}

/* Sutherland and Hodgman. A cut always runs from the inner end of an edge to the outer, so the two
 * triangles that share the edge get the very same point. */
static void clip(const gn_piece *piece, const polygon *in, int plane, polygon *out)
{
    out->count = 0;
    const corner *from = &in->corners[in->count - 1];
    double from_clear = clearance(piece, from->at, plane);
    for (const corner *to = in->corners; to < in->corners + GN_MIN(in->count, MAX_CORNERS);
         from = to++) {
        const double to_clear = clearance(piece, to->at, plane);
        if ((from_clear >= 0) != (to_clear >= 0)) {
            const gn_vec3 inner = to_clear >= 0 ? to->at : from->at,
                          outer = to_clear >= 0 ? from->at : to->at;
            const double share = GN_MAX(from_clear, to_clear) / fabs(from_clear - to_clear);
            out->corners[out->count++] =
                (corner){gn_step(inner, gn_sub(outer, inner), share), NULL};
        }
        if (to_clear >= 0)
            out->corners[out->count++] = *to;
        from_clear = to_clear;
    }
}

static int32_t snap(double pixels)
{
    /* The comparisons also turn NaN into a number. */
    const double kept = GN_CLAMP(pixels, -GN_GUARD_BAND, GN_GUARD_BAND);
    return gn_snap(gn_splat((float)kept))[0];
}

/* Whether the tile lies wholly outside one edge, with a pixel to spare for snapping. */
static bool misses_tile(const basis *b, double size)
{
    for (int k = 0; k < 3; k++) {
        const gn_vec3 e = gn_scale(b->rows[k], b->determinant > 0 ? 1 : -1);
        if (e.z + (e.x + e.y) * size / 2 + (fabs(e.x) + fabs(e.y)) * (size / 2 + 1) < 0)
            return true;
    }
    return false;
}

static void draw_fan(const gn_piece *piece, gn_triangle base, const int32_t *x, const int32_t *y,
                     int count)
{
    const int last = piece->tile->size - 1;
    for (int i = 1; i + 1 < count; i++) {
        const int64_t area =
            (int64_t)(x[i] - x[0]) * (y[i + 1] - y[0]) - (int64_t)(y[i] - y[0]) * (x[i + 1] - x[0]);
        const int sign = (area > 0) - (area < 0);
        gn_triangle t = base;
        gn_rect box = GN_EMPTY_RECT;
        for (int k = 0; k < 3; k++) {
            t.x[k] = x[k ? i + k - 1 : 0];
            t.y[k] = y[k ? i + k - 1 : 0];
            box = gn_rect_union(box, (gn_rect){t.x[k], t.y[k], t.x[k], t.y[k]});
        }
        const gn_rect pixels = {GN_MAX(GN_FIRST_PIXEL(box.left, piece->reach), 0),
                                GN_MAX(GN_FIRST_PIXEL(box.top, piece->reach), 0),
                                GN_MIN(GN_LAST_PIXEL(box.right, piece->reach), last),
                                GN_MIN(GN_LAST_PIXEL(box.bottom, piece->reach), last)};
        if (sign != 0 && sign != piece->culled_sign && pixels.left <= pixels.right &&
            pixels.top <= pixels.bottom)
            gn_piece_emit(piece, &t, sign, pixels);
    }
}

void gn_piece_draw_clipped(const gn_piece *piece, int triangle)
{
    polygon buffers[2], *shape = buffers;
    shape->count = 3;
    const basis b = load_triangle(piece, triangle, shape->corners);
    if (!(fabs(b.determinant) > 0) || misses_tile(&b, piece->tile->size))
        return;
    const corner *c = shape->corners;
    float slopes[3];
    plane_through(&b,
                  (const double[]){nearness_times_w(piece, c[0].at),
                                   nearness_times_w(piece, c[1].at),
                                   nearness_times_w(piece, c[2].at)},
                  slopes);
    const bool whole = c[0].projected && c[1].projected && c[2].projected;
    for (int plane = 0; !whole && plane < PLANES && shape->count >= 3; plane++) {
        polygon *next = shape == buffers ? buffers + 1 : buffers;
        clip(piece, shape, plane, next);
        shape = next;
    }

    int32_t x[2 * MAX_CORNERS], y[2 * MAX_CORNERS];
    float low = FLT_MAX, high = -FLT_MAX;
    for (int i = 0; i < shape->count; i++) {
        c = &shape->corners[i];
        const double per_w = 1 / w_of(piece, c->at);
        const float nearness = (float)(nearness_times_w(piece, c->at) * per_w);
        x[i] = snap(c->projected ? c->projected[0] : c->at.x * per_w);
        y[i] = snap(c->projected ? c->projected[1] : c->at.y * per_w);
        low = GN_MIN(nearness, low);
        high = GN_MAX(nearness, high);
    }
    const float back = GN_MAX(fabsf(slopes[0]), fabsf(slopes[1])) * piece->view->slope_offset;
    gn_stencil stencil;
    const gn_triangle base = {
        .plane = {slopes[0], slopes[1], slopes[2] - back, low - back, high - back},
        .id = gn_piece_id(piece, triangle),
        .stencil = gn_piece_stencil(piece, triangle, &stencil),
    };
    draw_fan(piece, base, x, y, shape->count);
}
