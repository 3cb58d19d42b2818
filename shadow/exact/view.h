/* A view from a light onto some receivers.
 *
 * The view's origin is at a receiver, where floats are finest, and its +Z points at the light. A
 * point (x, y, z) lies at (u, v) = (x, y) / w on the image plane, at a height z / w towards the
 * light. For a lamp at distance d, w = 1 - z / d, and for a directional light w = 1. Height is
 * affine in (u, v) across a triangle, as a depth buffer needs, and a ray to any point on the light
 * is a straight line. */
#pragma once

#include "base/lanes_math.h"
#include "shadow/job.h"

#define gn_light_view_aim GN_FN(gn_light_view_aim)
#define gn_light_view_move GN_FN(gn_light_view_move)

/* Boxes, triangles and receivers are taken sixteen at a time, whatever the number of lanes. */
enum { GN_WIDE = GN_BVH_WIDTH };

enum { GN_U, GN_V, GN_HEIGHT };

GN_INLINE float gn_dot3(gn_float4 a, gn_float4 b)
{
    const gn_float4 product = a * b;
    return product[0] + product[1] + product[2];
}

GN_INLINE gn_float4 gn_cross3(gn_float4 a, gn_float4 b)
{
    return (gn_float4){a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                       a[0] * b[1] - a[1] * b[0]};
}

/* The light that views look from, in render space. */
typedef struct gn_emitter {
    bool local; /* it lies at `position`, and otherwise infinitely far along `direction` */
    float position[3], direction[3];
    float size; /* the radius of a local one, or else the tangent of the angular radius */
} gn_emitter;

/* What all the views of one pass have in common. */
typedef struct gn_caster_query {
    const gn_draw_list *list;
    const gn_fragment_buffer *fragments;
    gn_emitter light;
    unsigned categories; /* of the draws to take for casters */
    bool unseen;         /* the camera need not see the receivers, so they may be inside solids */
    bool nearest_first;  /* casters come from the receivers up, and not from the light down */
} gn_caster_query;

typedef struct gn_light_view {
    const gn_caster_query *query;
    gn_matrix to_view;   /* from render space; rigid */
    float origin[3];     /* in render space */
    float per_distance;  /* from the origin to the light's centre; 0 for a directional light */
    float light_tangent; /* of the light's angular radius, as seen from the origin */
    float camera[4];     /* its place in homogeneous coordinates: x, y, z and 0 or 1 */
    /* How far a ray can drift in u or v per unit of height; 0 if all run to the light's centre. */
    float widening;
    /* Points are moved back from the light by this length, so that one layer of a scan does not
     * shade itself. */
    float point_setback;
} gn_light_view;

/* Puts the view's origin at a point of render space. Its +X is the part of `across`
 * that is at right angles to the light. */
void gn_light_view_aim(gn_light_view *view, const gn_caster_query *query, float point_setback,
                       const float origin[3], const float across[3]);

/* Makes a view with the axes of another, at a new origin. */
void gn_light_view_move(gn_light_view *view, const gn_light_view *other, const float origin[3]);

/* Bounds on the u, v and height of sixteen boxes or triangles. */
typedef struct gn_extents {
    _Alignas(64) float low[3][GN_WIDE], high[3][GN_WIDE];
} gn_extents;

/* Bounds on the u, v and height of something that rays can meet. */
typedef struct gn_region {
    float low[3], high[3];
} gn_region;

GN_INLINE gn_region gn_region_at(const gn_extents *e, unsigned index)
{
    return (gn_region){{e->low[GN_U][index], e->low[GN_V][index], e->low[GN_HEIGHT][index]},
                       {e->high[GN_U][index], e->high[GN_V][index], e->high[GN_HEIGHT][index]}};
}

GN_INLINE float gn_region_area(const gn_region *r)
{
    return (r->high[GN_U] - r->low[GN_U]) * (r->high[GN_V] - r->low[GN_V]);
}

/* Whatever has a lower w reaches to infinity on the image plane. */
#define GN_LEAST_W 1e-12f

GN_INLINE gn_vf gn_light_view_w(const gn_light_view *view, gn_vf z)
{
    return 1.0f - z * view->per_distance;
}

/* Projects boxes of view space into `out` from `i` on, and returns those short of the light. */
GN_INLINE gn_vmask gn_light_view_project(const gn_light_view *view, const gn_vrange box[3],
                                         gn_extents *restrict out, int i)
{
    gn_vrange on[3] = {box[0], box[1], box[2]};
    gn_vmask before = gn_splati(-1);
    if (view->per_distance > 0) {
        const gn_vf w_low = gn_light_view_w(view, box[2].low),
                    w_high = gn_light_view_w(view, box[2].high);
        const gn_vf per_low = 1.0f / gn_at_least(w_low, GN_LEAST_W),
                    per_high = 1.0f / gn_at_least(w_high, GN_LEAST_W);
        for (int k = 0; k < 2; k++)
            on[k] = (gn_vrange){gn_min(box[k].low * per_low, box[k].low * per_high),
                                gn_max(box[k].high * per_low, box[k].high * per_high)};
        on[GN_HEIGHT] = (gn_vrange){box[2].low * per_low, box[2].high * per_high};
        before = w_low > 0.0f;
    }
    for (int k = 0; k < 3; k++) {
        gn_store(out->low[k] + i, on[k].low);
        gn_store(out->high[k] + i, on[k].high);
    }
    return before;
}

/* Positive where the camera is on the side of the plane normal . p = offset that the normal points
 * to. */
GN_INLINE gn_vf gn_camera_side(const gn_light_view *view, gn_v3 normal, gn_vf offset)
{
    return gn_v3_dot(normal, gn_v3_splat(view->camera)) - offset * view->camera[3];
}

/* A receiver within its *tolerance* of a surface counts as on the camera's side of it, since the
 * camera sees it. It steps clear of its own surface's rounding error, up to this many tolerances. A
 * longer step would shift the shadows on it, so on a vast floor the surface steps back for the
 * rest. */
#define GN_CLEARED_TOLERANCES 4.0f

/* Bounds on some receivers in a view. */
typedef struct gn_window {
    float low[3], high[3]; /* of u, v and height */
    /* The receivers also lie between two parallel planes: their height - slope . (u, v) is from
     * `floor` to `ceiling`. */
    float slope[2], floor, ceiling;
    float bottom, top;     /* casters that lie wholly outside these heights do not matter */
    float tolerance;       /* a length in render space */
    float per_w;           /* turns such lengths into ones on the image plane */
    float most_retreat;    /* see overlap_tmpl.c */
    float detail;          /* by how much a caster may be simplified, on the image plane, */
    float penumbra_detail; /* and by how much more, as a share of its penumbra's width */
} gn_window;

GN_INLINE float gn_window_area(const gn_window *window)
{
    return (window->high[GN_U] - window->low[GN_U]) * (window->high[GN_V] - window->low[GN_V]);
}

/* The most height by which a surface can step back from a window's receivers. */
GN_INLINE float gn_window_step_back(const gn_window *window)
{
    return 3 * window->tolerance * window->per_w * window->per_w;
}

/* How far the rays from a window can have drifted, by the tops of the extents from `i` on. */
GN_INLINE gn_vf gn_window_drift(const gn_window *window, float widening, const gn_extents *e, int i)
{
    return (gn_min(gn_load(e->high[GN_HEIGHT] + i), gn_splat(window->top)) -
            window->low[GN_HEIGHT]) *
           widening;
}

/* A bit for each of the extents that a ray from the window may meet. A tree of minima takes much
 * less time than a chain of comparisons. */
GN_INLINE unsigned gn_window_meets(const gn_window *window, float widening, const gn_extents *e)
{
    unsigned met = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        gn_vf overlaps[2];
        for (int k = 0; k < 2; k++)
            overlaps[k] = gn_min(gn_load(e->high[k] + i) - window->low[k],
                                 window->high[k] - gn_load(e->low[k] + i));
        gn_vf aside = gn_min(overlaps[0], overlaps[1]),
              up = gn_load(e->high[GN_HEIGHT] + i) - window->bottom;
        if (widening > 0) {
            aside += gn_window_drift(window, widening, e, i);
            up = gn_min(window->top - gn_load(e->low[GN_HEIGHT] + i), up);
        }
        met |= gn_bits(gn_min(aside, up) >= 0.0f) << i;
    }
    return met;
}
