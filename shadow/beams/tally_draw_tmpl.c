/* Tests a leaf's triangles against the rays of a beam, from each of a packet's receivers.
 *
 * A receiver and an edge span a plane. A ray meets the triangle if it runs on the inner side of all
 * three such planes, and its products with their normals are then in proportion to the barycentric
 * weights of the point that it meets. */
#include "shadow/beams/tally.h"
#include "shadow/exact/overlap.h"
#include "shadow/exact/transmittance.h"

/* Whether one of some rays from a window may meet one of the extents. */
GN_INLINE bool may_meet(const gn_tally *t, const gn_window *window, gn_rays rays,
                        const gn_extents *e, unsigned index)
{
    const float least_rise = GN_MAX(e->low[GN_HEIGHT][index] - window->high[GN_HEIGHT], 0),
                most_rise = e->high[GN_HEIGHT][index] - window->low[GN_HEIGHT];
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        gn_vmask meets = gn_lanes_of((unsigned)(rays >> i));
        for (int k = 0; k < 2; k++) {
            const gn_vf drift = gn_load(t->drift[k] + i);
            const gn_vf near = drift * least_rise, far = drift * most_rise;
            meets &= (gn_max(near, far) >= e->low[k][index] - window->high[k]) &
                     (gn_min(near, far) <= e->high[k][index] - window->low[k]);
        }
        if (gn_any(meets))
            return true;
    }
    return false;
}

void gn_tally_narrow(const gn_stream *stream, const gn_extents *extents, unsigned index,
                     gn_window_list *list)
{
    const gn_tally *t = (const gn_tally *)stream;
    int kept = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[i];
        const gn_rays rays = t->packets[item].rays;
        list->items[kept] = item;
        kept += rays && may_meet(t, &t->windows[item], rays, extents, index);
    }
    list->count = kept;
}

/* A leaf, with what the tests of its triangles share. */
typedef struct drawing {
    /* Edge k lies opposite vertex k. Two triangles with a common edge get exactly opposite planes
     * from its middle and its run, so no ray slips between them. */
    _Alignas(64) float middles[3][3][GN_WIDE], runs[3][3][GN_WIDE];
    /* A receiver can meet a triangle only if offset - normal . receiver is above the first or below
     * the second: if some ray nears the plane, and it is off that by more than the rounding. */
    float least_depth[GN_WIDE], most_depth[GN_WIDE];
    gn_tally *tally;
    const gn_leaf *leaf;
    bool even;    /* the caster lets the same share of the light pass everywhere: */
    float passed; /* this one */
} drawing;

static void prepare(drawing *restrict d, gn_tally *t, const gn_leaf *leaf)
{
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        for (int k = 0; k < 3; k++) {
            const gn_v3 from = gn_load3(leaf->corners[(k + 1) % 3], i),
                        to = gn_load3(leaf->corners[(k + 2) % 3], i);
            gn_store3(d->middles[k], i, gn_v3_scale(gn_v3_add(from, to), gn_splat(0.5f)));
            gn_store3(d->runs[k], i, gn_v3_sub(to, from));
        }
        const gn_v3 normal = gn_load3(leaf->normal, i);
        const gn_vrange nearing = gn_tally_products(t, normal, gn_splat(t->low[0]));
        const gn_vf rounding =
            (gn_abs(normal.x) + gn_abs(normal.y) + gn_abs(normal.z)) * leaf->caster->margin;
        gn_store(d->least_depth + i, gn_select(nearing.high > 0.0f, rounding, gn_splat(FLT_MAX)));
        gn_store(d->most_depth + i, -gn_select(nearing.low < 0.0f, rounding, gn_splat(FLT_MAX)));
    }
    const gn_instance *instance = &leaf->caster->instance;
    d->tally = t;
    d->leaf = leaf;
    d->even = !instance->solid && gn_transmittance_is_even(instance);
    d->passed =
        d->even ? gn_v3_mean(gn_transmittance(t->query.list, instance, gn_splati(0), NULL))[0] : 0;
}

/* Takes some of a receiver's rays through a triangle that is not solid, and returns those that end.
 */
static gn_rays dim(const drawing *d, gn_tally_packet *packet, int receiver, gn_rays met,
                   const gn_v3 planes[3], unsigned triangle)
{
    gn_tally *t = d->tally;
    const int slot = packet->first + receiver;
    const unsigned lane = (unsigned)receiver % GN_LANES;
    const bool first = !(gn_set_bits(&packet->dimmed, receiver) & 1);
    gn_set_add(&packet->dimmed, receiver, 1);
    gn_rays ended = 0;
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        const gn_vmask which = gn_lanes_of((unsigned)(met >> i));
        gn_vf passed = first ? gn_splat(1) : gn_load(t->passed[slot] + i),
              share = gn_splat(d->passed);
        if (!d->even && gn_any(which)) {
            gn_vf weights[3];
            for (int k = 0; k < 3; k++)
                weights[k] = gn_tally_product(t, &planes[k], lane, i);
            share = gn_v3_mean(gn_transmittance(t->query.list, &d->leaf->caster->instance,
                                                gn_splati((int32_t)(d->leaf->first + triangle)),
                                                weights));
        }
        passed = gn_select(which, passed * share, passed);
        gn_store(t->passed[slot] + i, passed);
        ended |= (gn_rays)gn_bits(passed < GN_LEAST_TRANSMITTANCE) << i;
    }
    return ended;
}

/* The receivers from which a clear ray may reach the box around a triangle. */
GN_INLINE gn_vmask may_reach(const drawing *d, unsigned triangle, gn_v3 at, gn_vf least)
{
    const gn_extents *e = &d->leaf->extents;
    const gn_vf near = gn_at_least(e->low[GN_HEIGHT][triangle] - at.z, 0),
                far = e->high[GN_HEIGHT][triangle] - at.z;
    const float *low = d->tally->low, *high = d->tally->high;
    return (at.x + gn_min(least * near, least * far) <= e->high[GN_U][triangle]) &
           (at.x + gn_max(high[0] * near, high[0] * far) >= e->low[GN_U][triangle]) &
           (at.y + gn_min(low[1] * near, low[1] * far) <= e->high[GN_V][triangle]) &
           (at.y + gn_max(high[1] * near, high[1] * far) >= e->low[GN_V][triangle]);
}

/* Draws one triangle onto the receivers from `i` on that are `open`, and returns those that stay
 * so. */
GN_INLINE unsigned draw_triangle(const drawing *d, unsigned triangle, gn_tally_packet *packet,
                                 int i, unsigned open, bool solid)
{
    gn_tally *t = d->tally;
    const int slot = packet->first + i;
    const gn_v3 at = gn_tally_load(t->at, slot);
    const gn_vf least = gn_load(t->least_clear + slot),
                depth = d->leaf->offset[triangle] -
                        gn_v3_dot(gn_function_of(d->leaf->normal, triangle), at);
    const gn_vmask behind = depth < d->most_depth[triangle];
    unsigned some = open & gn_bits((depth > d->least_depth[triangle]) | behind) &
                    gn_bits(may_reach(d, triangle, at, least)),
             all = some;
    if (!some)
        return open;
    gn_v3 planes[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        planes[k] = gn_v3_negate_where(
            behind, gn_v3_cross(gn_v3_sub(gn_function_of(d->middles[k], triangle), at),
                                gn_function_of(d->runs[k], triangle)));
        const gn_vrange inside = gn_tally_products(t, planes[k], least);
        some &= gn_bits(inside.high >= 0.0f);
        all &= gn_bits(inside.low >= 0.0f);
    }
    open &= solid ? ~all : ~0U;
    GN_EACH_BIT (lane, some & open) {
        gn_rays clear = t->clear[slot + lane];
        const gn_rays met = clear & gn_tally_rays_along(t, planes, 3, lane);
        clear &= ~(solid || !met ? met : dim(d, packet, i + (int)lane, met, planes, triangle));
        t->clear[slot + lane] = clear;
        t->least_clear[slot + lane] = t->least_from[clear ? __builtin_ctzll(clear) : GN_BEAM_RAYS];
        open &= ~((unsigned)(clear == 0) << lane);
    }
    return open;
}

GN_INLINE void draw_packet(const drawing *d, gn_tally_packet *packet, unsigned triangles,
                           bool solid)
{
    GN_EACH_BIT (triangle, triangles) {
        gn_set left = {0};
        for (int i = 0; i < packet->count; i += GN_LANES) {
            const unsigned open = gn_set_bits(&packet->open, i);
            if (open)
                gn_set_add(&left, i, draw_triangle(d, triangle, packet, i, open, solid));
        }
        packet->open = left;
    }
    gn_tally_gather_rays(d->tally, packet);
}

void gn_tally_draw_leaf(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list)
{
    gn_tally *t = (gn_tally *)stream;
    gn_overlap overlaps[GN_STREAM_WINDOWS];
    const int count = gn_overlaps_find(stream, leaf, list, overlaps);
    if (count == 0)
        return;
    drawing d;
    prepare(&d, t, leaf);
    for (const gn_overlap *overlap = overlaps; overlap < overlaps + count; overlap++)
        if (leaf->caster->instance.solid)
            draw_packet(&d, &t->packets[overlap->window], overlap->some, true);
        else
            draw_packet(&d, &t->packets[overlap->window], overlap->some, false);
}
