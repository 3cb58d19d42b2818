/* A *tally* adds up, for some thousands of receivers, the weights of the rays that leave the scene.
 *
 * A beam takes the walk of the exact shadows once, in a view along its axis whose windows widen as
 * for a light with a size. Seen from a receiver, most triangles then miss all of the beam or hide
 * all of it. Single rays are tested only where an edge crosses the beam. */
#pragma once

#include "shadow/beams/beam.h"
#include "shadow/exact/receivers.h"
#include "shadow/exact/stream.h"

#define gn_tally_begin GN_FN(gn_tally_begin)
#define gn_tally_add GN_FN(gn_tally_add)
#define gn_tally_cast GN_FN(gn_tally_cast)
#define gn_tally_narrow GN_FN(gn_tally_narrow)
#define gn_tally_split GN_FN(gn_tally_split)
#define gn_tally_draw_leaf GN_FN(gn_tally_draw_leaf)

enum { GN_TALLY_SLOTS = 6144 };

typedef uint64_t gn_rays; /* a bit for each ray of a beam */

/* Up to 128 receivers that lie close together, in consecutive slots. */
typedef struct gn_tally_packet {
    gn_set open;   /* the receivers that still have a clear ray of the beam */
    gn_set dimmed; /* those whose `passed` is in use */
    gn_rays rays;  /* that are clear for any of them */
    int first, count;
} gn_tally_packet;

typedef struct gn_tally {
    gn_stream stream;
    gn_caster_query query;
    float origin[3];     /* of the views, in render space: floats are finest there */
    float point_setback; /* as in gn_light_view; the owner may raise it */
    int count, slots;    /* in use */
    gn_tally_packet packets[GN_STREAM_WINDOWS];
    gn_window windows[GN_STREAM_WINDOWS + GN_TALLY_SLOTS]; /* the packets', then the singles' */

    /* The beam at hand. In its view, ray i runs along (drift[0][i], drift[1][i], 1). */
    _Alignas(64) float drift[2][GN_BEAM_RAYS];
    float low[2], high[2];              /* bounds on the drifts */
    float least_from[GN_BEAM_RAYS + 1]; /* the least drift[0] from ray i on */
    int ray_count;

    /* Per slot. */
    _Alignas(64) float points[3][GN_TALLY_SLOTS], normals[3][GN_TALLY_SLOTS]; /* in render space */
    float at[3][GN_TALLY_SLOTS];                                              /* in the view */
    int16_t packet_of_single[GN_TALLY_SLOTS];
    gn_rays clear[GN_TALLY_SLOTS];
    float least_clear[GN_TALLY_SLOTS];          /* no clear ray has a lower drift[0] */
    int64_t totals[GN_TALLY_SLOTS];             /* the result */
    float passed[GN_TALLY_SLOTS][GN_BEAM_RAYS]; /* by casters that are not solid */
} gn_tally;

/* The query's light is not used. */
void gn_tally_begin(gn_tally *tally, const gn_caster_query *query, const float origin[3]);

static inline bool gn_tally_has_room(const gn_tally *tally)
{
    return tally->count < GN_STREAM_WINDOWS && tally->slots + GN_PATCH_FRAGMENTS <= GN_TALLY_SLOTS;
}

/* Adds a packet. No ray counts that runs against a receiver's normal, which may be zero. The rest
 * of the last vectors must be finite. */
void gn_tally_add(gn_tally *tally, const gn_v3 *points, const gn_v3 *normals, int count);

/* Adds a beam's weights to the totals. */
void gn_tally_cast(gn_tally *tally, const gn_beam *beam);

/* The rest is shared by tally_tmpl.c, tally_cull_tmpl.c, which follows the walk, and
 * tally_draw_tmpl.c, which tests the rays. */

void gn_tally_narrow(const gn_stream *stream, const gn_extents *extents, unsigned index,
                     gn_window_list *list);
void gn_tally_split(gn_stream *stream, const gn_extents *extents, unsigned index,
                    gn_window_list *list, gn_window_list *singles);
void gn_tally_draw_leaf(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list);

GN_INLINE gn_v3 gn_tally_load(const float (*arrays)[GN_TALLY_SLOTS], int slot)
{
    return (gn_v3){gn_load(arrays[0] + slot), gn_load(arrays[1] + slot), gn_load(arrays[2] + slot)};
}

/* The window around receivers within these bounds on u, v and height. */
GN_INLINE gn_window gn_tally_window(const float low[3], const float high[3])
{
    return (gn_window){.low = {low[0], low[1], low[2]},
                       .high = {high[0], high[1], high[2]},
                       .floor = low[GN_HEIGHT],
                       .ceiling = high[GN_HEIGHT],
                       .bottom = low[GN_HEIGHT],
                       .top = FLT_MAX,
                       .per_w = 1};
}

/* Bounds on the products of each lane's vector with the rays whose drift[0] is at least `least`, in
 * the view. They are rounded like the products themselves. */
GN_INLINE gn_vrange gn_tally_products(const gn_tally *tally, gn_v3 v, gn_vf least)
{
    const gn_vf u[2] = {v.x * least, v.x * tally->high[0]},
                w[2] = {v.y * tally->low[1], v.y * tally->high[1]};
    return (gn_vrange){gn_min(u[0], u[1]) + gn_min(w[0], w[1]) + v.z,
                       gn_max(u[0], u[1]) + gn_max(w[0], w[1]) + v.z};
}

/* The products of one lane's vector with the rays from `i` on. */
GN_INLINE gn_vf gn_tally_product(const gn_tally *tally, const gn_v3 *v, unsigned lane, int i)
{
    return gn_load(tally->drift[0] + i) * v->x[lane] + gn_load(tally->drift[1] + i) * v->y[lane] +
           v->z[lane];
}

/* Of the beam's rays, those that have no negative product with one lane of `count` vectors. */
GN_INLINE gn_rays gn_tally_rays_along(const gn_tally *tally, const gn_v3 *vectors, int count,
                                      unsigned lane)
{
    gn_rays rays = 0;
#pragma GCC unroll 4
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        if (i >= tally->ray_count)
            break;
        gn_vf least = gn_tally_product(tally, vectors, lane, i);
#pragma GCC unroll 2
        for (int k = 1; k < count; k++)
            least = gn_min(gn_tally_product(tally, vectors + k, lane, i), least);
        rays |= (gn_rays)gn_bits(least >= 0.0f) << i;
    }
    return rays;
}

/* The beam's rays that may pass through a region, from somewhere in a window. */
GN_INLINE gn_rays gn_tally_rays_through(const gn_tally *tally, const gn_window *window, gn_region r)
{
    const float least_rise = GN_MAX(r.low[GN_HEIGHT] - window->high[GN_HEIGHT], 0),
                most_rise = r.high[GN_HEIGHT] - window->low[GN_HEIGHT];
    gn_rays rays = 0;
#pragma GCC unroll 4
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        if (i >= tally->ray_count)
            break;
        gn_vmask meets = gn_splati(-1);
#pragma GCC unroll 2
        for (int k = 0; k < 2; k++) {
            const gn_vf drift = gn_load(tally->drift[k] + i);
            const gn_vf near = drift * least_rise, far = drift * most_rise;
            meets &= (gn_max(near, far) >= r.low[k] - window->high[k]) &
                     (gn_min(near, far) <= r.high[k] - window->low[k]);
        }
        rays |= (gn_rays)gn_bits(meets) << i;
    }
    return rays;
}

/* The receivers from which a ray whose drift[0] is at least `least` may reach a region. */
GN_INLINE gn_vmask gn_tally_may_reach(const gn_tally *tally, gn_region r, gn_v3 at, gn_vf least)
{
    const gn_vf near = gn_at_least(r.low[GN_HEIGHT] - at.z, 0), far = r.high[GN_HEIGHT] - at.z;
    const float *low = tally->low, *high = tally->high;
    return (at.x + gn_min(least * near, least * far) <= r.high[GN_U]) &
           (at.x + gn_max(high[0] * near, high[0] * far) >= r.low[GN_U]) &
           (at.y + gn_min(low[1] * near, low[1] * far) <= r.high[GN_V]) &
           (at.y + gn_max(high[1] * near, high[1] * far) >= r.low[GN_V]);
}

/* Brings a packet's `rays` up to date. */
GN_INLINE void gn_tally_gather_rays(const gn_tally *tally, gn_tally_packet *packet)
{
    gn_rays rays = 0;
    GN_EACH_MEMBER (receiver, packet->open)
        rays |= tally->clear[packet->first + receiver];
    packet->rays = rays;
}
