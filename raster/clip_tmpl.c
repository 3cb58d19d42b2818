/* Clips a triangle to the near plane and the guard band, in double precision. */
#include "base/vec.h"
#include "raster/triangles.h"

/* The near plane and the four sides of the guard band. Each can add one corner. */
enum { PLANES = 5, MAX_CORNERS = 3 + PLANES };

enum { NO_VERTEX = -1 };

typedef struct corner {
    gn_vec3 at; /* in clip space; see `to_clip` of gn_placed_draw */
    int vertex; /* the row of `projected` that unclipped neighbours use too, or NO_VERTEX */
} corner;

typedef struct polygon {
    corner corners[2 * MAX_CORNERS]; /* rounding can make a polygon a little concave */
    int count;
} polygon;

/* Take a quantity that has the values f[i] at the vertices. Divided by w, it is the plane
 * sum(f[i] rows[i]) / determinant over the tile. No vertex's w is divided by, so this holds for
 * vertices behind the viewpoint too (Olano and Greer,
 * Triangle scan conversion using 2D homogeneous coordinates, 1997). */
typedef struct basis {
    gn_vec3 rows[3];
    double determinant; /* has the sign of the area on the screen */
} basis;

static size_t vertex_of(const gn_draw_state *state, int triangle, int k)
{
    return state->corners[triangle] >> 8 * k & 255;
}

static double w_of(const gn_draw_state *state, gn_vec3 at)
{
    return state->view->perspective ? at.z : 1;
}

static double nearness_times_w(const gn_draw_state *state, gn_vec3 at)
{
    return state->view->perspective ? 1 : -at.z;
}

static bool needs_clip(const gn_draw_state *state, int vertex)
{
    const float word = gn_table_word(&state->projected, vertex, 3);
    int32_t flags;
    memcpy(&flags, &word, sizeof flags);
    return flags & GN_NEEDS_CLIP;
}

static basis load_triangle(const gn_draw_state *state, int triangle, corner corners[3])
{
    gn_vec3 h[3];
    for (int k = 0; k < 3; k++) {
        const size_t vertex = vertex_of(state, triangle, k);
        const gn_vec3 at = gn_transform_point(&state->placed->to_clip,
                                              gn_vec3_from(state->positions + 3 * vertex));
        corners[k] = (corner){at, needs_clip(state, (int)vertex) ? NO_VERTEX : (int)vertex};
        h[k] = (gn_vec3){at.x, at.y, w_of(state, at)};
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

/* Not negative on the inner side of the near plane or of a side of the guard band. */
static double clearance(const gn_draw_state *state, gn_vec3 at, int plane)
{
    const double w = w_of(state, at);
    if (plane == 0)
        return state->view->nearest * w - nearness_times_w(state, at);
    return GN_GUARD_BAND * w + (plane & 1 ? 1 : -1) * (plane < 3 ? at.x : at.y);
}

/* Sutherland and Hodgman. A cut always runs from the inner end of an edge to the outer, so the two
 * triangles that share the edge get the very same point. */
static void clip(const gn_draw_state *state, const polygon *in, int plane, polygon *out)
{
    out->count = 0;
    const corner *from = &in->corners[in->count - 1];
    double from_clear = clearance(state, from->at, plane);
    for (const corner *to = in->corners; to < in->corners + GN_MIN(in->count, MAX_CORNERS);
         from = to++) {
        const double to_clear = clearance(state, to->at, plane);
        if ((from_clear >= 0) != (to_clear >= 0)) {
            const gn_vec3 inner = to_clear >= 0 ? to->at : from->at,
                          outer = to_clear >= 0 ? from->at : to->at;
            const double share = GN_MAX(from_clear, to_clear) / fabs(from_clear - to_clear);
            out->corners[out->count++] =
                (corner){gn_step(inner, gn_sub(outer, inner), share), NO_VERTEX};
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

/* Draws a snapped polygon as a fan, one triangle per lane. `t` already holds their depth plane. */
static void draw_fan(const gn_draw_state *state, gn_triangles *t, const int32_t *x,
                     const int32_t *y, int count)
{
    for (int i = 1; i + 1 < count; i += GN_LANES) {
        for (int k = 0; k < 3; k++) {
            const gn_vi corner =
                k ? gn_mini(gn_ramp(i + k - 1), gn_splati(count - 1)) : gn_splati(0);
            t->x[k] = gn_gather(x, corner);
            t->y[k] = gn_gather(y, corner);
        }
        gn_triangles_bound(state, t); /* lanes past the last have no area */
        gn_triangles_fix_area(t);
        gn_draw_large(state, t, gn_bits(gn_triangles_kept(state, t)));
    }
}

void gn_draw_clipped(const gn_draw_state *state, int triangle)
{
    polygon buffers[2], *shape = buffers;
    shape->count = 3;
    const basis b = load_triangle(state, triangle, shape->corners);
    if (!(fabs(b.determinant) > 0) || misses_tile(&b, state->tile->size))
        return;
    const corner *c = shape->corners;
    float slopes[3];
    plane_through(&b,
                  (const double[]){nearness_times_w(state, c[0].at),
                                   nearness_times_w(state, c[1].at),
                                   nearness_times_w(state, c[2].at)},
                  slopes);

    for (int plane = 0; plane < PLANES && shape->count >= 3; plane++) {
        polygon *next = shape == buffers ? buffers + 1 : buffers;
        clip(state, shape, plane, next);
        shape = next;
    }

    int32_t x[2 * MAX_CORNERS], y[2 * MAX_CORNERS];
    float low = FLT_MAX, high = -FLT_MAX;
    for (int i = 0; i < shape->count; i++) {
        c = &shape->corners[i];
        const double per_w = 1 / w_of(state, c->at);
        const float nearness = (float)(nearness_times_w(state, c->at) * per_w);
        const bool shared = c->vertex != NO_VERTEX;
        x[i] = snap(shared ? gn_table_word(&state->projected, c->vertex, 0) : c->at.x * per_w);
        y[i] = snap(shared ? gn_table_word(&state->projected, c->vertex, 1) : c->at.y * per_w);
        low = GN_MIN(nearness, low);
        high = GN_MAX(nearness, high);
    }
    const float back = GN_MAX(fabsf(slopes[0]), fabsf(slopes[1])) * state->view->slope_offset;
    gn_triangles fan;
    fan.number = gn_splati(triangle);
    fan.planes = (gn_planes){gn_splat(slopes[0]), gn_splat(slopes[1]), gn_splat(slopes[2] - back),
                             gn_splat(low - back), gn_splat(high - back)};
    draw_fan(state, &fan, x, y, shape->count);
}
