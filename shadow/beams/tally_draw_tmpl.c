/* Tests a leaf's triangles against the rays of a beam, from each of a packet's receivers.
 *
 * A receiver and an edge span a plane. A ray meets the triangle if it runs on the inner side of all
 * three such planes, and its products with their normals are then in proportion to the barycentric
 * weights of the point that it meets. */
#include "shadow/beams/tally.h"
#include "shadow/exact/overlap.h"
#include "shadow/exact/transmittance.h"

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
    gn_region region; /* around the leaf */
    bool even;        /* the caster lets the same share of the light pass everywhere: */
    float passed;     /* this one */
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
                   const gn_v3 planes[3], unsigned lane, unsigned triangle)
{
    gn_tally *t = d->tally;
    const int slot = packet->first + receiver;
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

/* Pairs of a receiver and a triangle. The lanes hold either many of the one or many of the other.
 */
typedef struct pairs {
    gn_v3 planes[3];
    unsigned some, all; /* the triangle may meet a clear ray, or meets them all */
} pairs;

/* Adds the plane of edge `k`, whose middle lies at `offset` from the receiver. */
GN_INLINE void add_plane(pairs *p, const gn_tally *t, int k, gn_v3 offset, gn_v3 run,
                         gn_vmask behind, gn_vf least)
{
    p->planes[k] = gn_v3_negate_where(behind, gn_v3_cross(offset, run));
    const gn_vrange inside = gn_tally_products(t, p->planes[k], least);
    p->some &= gn_bits(inside.high >= 0.0f);
    p->all &= gn_bits(inside.low >= 0.0f);
}

GN_INLINE void keep_clear(gn_tally *t, int slot, gn_rays clear)
{
    t->clear[slot] = clear;
    t->least_clear[slot] = t->least_from[clear ? __builtin_ctzll(clear) : GN_BEAM_RAYS];
}

/* Tests the clear rays of the pair in one lane, and returns whether any stays clear. */
GN_INLINE bool draw_pair(const drawing *d, const pairs *p, unsigned lane, gn_tally_packet *packet,
                         int receiver, unsigned triangle, bool solid)
{
    gn_tally *t = d->tally;
    const int slot = packet->first + receiver;
    gn_rays clear = t->clear[slot];
    const gn_rays met = clear & gn_tally_rays_along(t, p->planes, 3, lane);
    clear &= ~(solid || !met ? met : dim(d, packet, receiver, met, p->planes, lane, triangle));
    keep_clear(t, slot, clear);
    return clear != 0;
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
    pairs p;
    p.some = p.all =
        open & gn_bits((depth > d->least_depth[triangle]) | behind) &
        gn_bits(gn_tally_may_reach(t, gn_region_at(&d->leaf->extents, triangle), at, least));
    if (!p.some)
        return open;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        add_plane(&p, t, k, gn_v3_sub(gn_function_of(d->middles[k], triangle), at),
                  gn_function_of(d->runs[k], triangle), behind, least);
    open &= solid ? ~p.all : ~0U;
    GN_EACH_BIT (lane, p.some & open)
        open &=
            ~((unsigned)!draw_pair(d, &p, lane, packet, i + (int)lane, triangle, solid) << lane);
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

/* Those of some rays that meet a triangle, where the lanes hold one receiver. */
GN_INLINE gn_rays rays_met(const gn_tally *t, const pairs *p, gn_rays rays)
{
    gn_rays met = 0;
    for (; rays; rays &= rays - 1) {
        const int ray = __builtin_ctzll(rays);
        const gn_vf u = gn_splat(t->drift[0][ray]), v = gn_splat(t->drift[1][ray]);
        gn_vf products[3];
        for (int k = 0; k < 3; k++)
            products[k] = u * p->planes[k].x + v * p->planes[k].y + p->planes[k].z;
        const gn_vmask inside = gn_min(products[2], gn_min(products[1], products[0])) >= 0.0f;
        met |= (gn_rays)((gn_bits(inside) & p->some) != 0) << ray;
    }
    return met;
}

/* Takes a triangle in each lane. The packet's `rays` stay as they are, which is on the safe side.
 */
GN_INLINE void draw_single(const drawing *d, int slot, unsigned triangles, bool solid)
{
    gn_tally *t = d->tally;
    gn_tally_packet *packet = &t->packets[t->packet_of_single[slot]];
    const gn_v3 at = {gn_splat(t->at[0][slot]), gn_splat(t->at[1][slot]), gn_splat(t->at[2][slot])};
    const gn_vf least = gn_splat(t->least_clear[slot]);
    const gn_rays near =
        t->clear[slot] & gn_tally_rays_through(t, &t->windows[GN_STREAM_WINDOWS + slot], d->region);
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const gn_vf depth =
            gn_load(d->leaf->offset + i) - gn_v3_dot(gn_load3(d->leaf->normal, i), at);
        const gn_vmask behind = depth < gn_load(d->most_depth + i);
        pairs p;
        p.some = p.all = triangles >> i & gn_bits((depth > gn_load(d->least_depth + i)) | behind);
        if (!p.some)
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            add_plane(&p, t, k, gn_v3_sub(gn_load3(d->middles[k], i), at), gn_load3(d->runs[k], i),
                      behind, least);
        if (solid)
            t->clear[slot] &= ~rays_met(t, &p, near);
        else
            GN_EACH_BIT (lane, p.some)
                draw_pair(d, &p, lane, packet, slot - packet->first, i + lane, solid);
    }
    keep_clear(t, slot, t->clear[slot]);
    gn_set hidden = {0};
    gn_set_add(&hidden, slot - packet->first, t->clear[slot] == 0);
    packet->open &= ~hidden;
}

GN_INLINE void draw(const drawing *d, const gn_overlap *overlap, bool solid)
{
    if (overlap->window < GN_STREAM_WINDOWS)
        draw_packet(d, &d->tally->packets[overlap->window], overlap->some, solid);
    else
        draw_single(d, overlap->window - GN_STREAM_WINDOWS, overlap->some, solid);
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
    d.region = gn_leaf_region(leaf);
    for (const gn_overlap *overlap = overlaps; overlap < overlaps + count; overlap++)
        if (leaf->caster->instance.solid)
            draw(&d, overlap, true);
        else
            draw(&d, overlap, false);
}
