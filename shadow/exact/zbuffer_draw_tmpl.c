/* Draws a leaf's triangles onto the receivers of packets. */
#include "shadow/exact/overlap.h"
#include "shadow/exact/transmittance.h"
#include "shadow/exact/zbuffer.h"

/* The points of the unit disc that a blocker search looks at. Most lie on the rim, which is the
 * first part of a light to be hidden or to show. Successive ones are far apart. */
static const float SEARCH_POINTS[2][3 * GN_WIDE] = {
#define THRICE(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
    {THRICE(1, -0.866f, 0.5f, 0, 0, -0.5f, 0.866f, -0.25f, -1, 0.866f, -0.5f, 0.5f, 0, 0.5f,
            -0.866f, -0.25f)},
    {THRICE(0, 0.5f, -0.866f, 0, 1, -0.866f, 0.5f, 0.433f, 0, -0.5f, 0.866f, 0, -1, 0.866f, -0.5f,
            -0.433f)}};

/* Each row of receivers starts three points further on. */
GN_INLINE int search_point_of(int receiver)
{
    return receiver % GN_WIDE + receiver / GN_WIDE * 3;
}

/* Raises a region's top by as much as a surface can step back from a window's receivers. */
GN_INLINE gn_region raised(gn_region r, const gn_window *window)
{
    r.high[GN_HEIGHT] += gn_window_step_back(window);
    return r;
}

/* A bit for each receiver of a packet's row whose ray passes through a region. Once a search has
 * found a receiver hidden, only what lies below its lowest blocker counts. */
GN_INLINE unsigned row_under(const gn_zbuffer *z, const gn_packet *packet, int row,
                             const gn_region *r, bool search)
{
    unsigned under = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const int receiver = row * GN_WIDE + i, slot = packet->first + receiver;
        const gn_vf height = gn_load(z->at[GN_HEIGHT] + slot);
        gn_vmask meets = height <= r->high[GN_HEIGHT];
        gn_vf first = {0}, last = {0};
        if (search) {
            first = gn_at_least(r->low[GN_HEIGHT] - height, 0) * z->stream.view.widening;
            last = (r->high[GN_HEIGHT] - height) * z->stream.view.widening;
            meets &= (gn_load(z->blocker + slot) > r->low[GN_HEIGHT]) |
                     gn_set_lanes(&packet->open, receiver);
        }
        for (int k = 0; k < 2; k++) {
            gn_vf low = gn_load(z->at[k] + slot), high = low;
            if (search) {
                const gn_vf point = gn_load(SEARCH_POINTS[k] + search_point_of(receiver));
                low += gn_min(point * first, point * last);
                high += gn_max(point * first, point * last);
            }
            meets &= (high >= r->low[k]) & (low <= r->high[k]);
        }
        under |= gn_bits(meets) << i;
    }
    return under;
}

/* The same for all of a packet's receivers that are `among` some. */
GN_INLINE gn_set receivers_under(const gn_zbuffer *z, const gn_packet *packet, gn_region r,
                                 gn_set among, bool search)
{
    uint64_t halves[2] = {0};
    const int rows = packet->padded / GN_WIDE;
    for (int row = 0; row < GN_MIN(rows, 4); row++)
        halves[0] |= (uint64_t)row_under(z, packet, row, &r, search) << row * GN_WIDE;
    for (int row = 4; row < rows; row++)
        halves[1] |= (uint64_t)row_under(z, packet, row, &r, search) << (row - 4) * GN_WIDE;
    return (gn_set)(gn_set_halves){halves[0], halves[1]} & among;
}

/* A search goes on for a receiver that is hidden, since there may be a lower blocker. */
GN_INLINE gn_set undecided(const gn_packet *packet, bool search)
{
    return search ? packet->taken : packet->open;
}

/* A packet with more receivers than this under a box goes on as one. */
enum { MOST_SINGLES = 24 };

/* Returns the index of the single's window. Its `bottom` becomes FLT_MAX, above all
 * casters, once a solid one hides the receiver. */
GN_INLINE int32_t make_single(gn_zbuffer *z, int index, int receiver)
{
    const int slot = z->packets[index].first + receiver;
    gn_window *window = &z->windows[GN_ZBUFFER_PACKETS + slot];
    *window = z->windows[index];
    for (int k = 0; k < 2; k++) {
        window->low[k] = window->high[k] = z->at[k][slot];
        window->slope[k] = 0;
    }
    window->floor = window->ceiling = z->at[GN_HEIGHT][slot];
    window->bottom = z->at[GN_HEIGHT][slot] - gn_window_step_back(&z->windows[index]);
    z->packet_of_single[slot] = (int16_t)index;
    return GN_ZBUFFER_PACKETS + slot;
}

void gn_zbuffer_split(gn_stream *stream, const gn_extents *e, unsigned index, gn_window_list *list,
                      gn_window_list *singles)
{
    gn_zbuffer *z = (gn_zbuffer *)stream;
    const gn_region r = gn_region_at(e, index);
    const float area = gn_region_area(&r);
    int kept = 0, made = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[kept] = list->items[i];
        bool keep = made + MOST_SINGLES > GN_STREAM_WINDOWS;
        if (!keep && item >= GN_ZBUFFER_PACKETS) {
            singles->items[made] = item;
            made += z->windows[item].bottom < FLT_MAX;
        } else if (keep || area >= z->areas[item]) {
            keep = true;
        } else {
            const gn_packet *packet = &z->packets[item];
            const gn_set under =
                receivers_under(z, packet, raised(r, &z->windows[item]), packet->open, false);
            keep = gn_set_count(under) > MOST_SINGLES;
            GN_EACH_MEMBER (receiver, keep ? (gn_set){0} : under)
                singles->items[made++] = make_single(z, item, receiver);
        }
        kept += keep;
    }
    list->count = kept;
    singles->count = made;
}

void gn_zbuffer_narrow(const gn_stream *stream, const gn_extents *e, unsigned index,
                       gn_window_list *list)
{
    const gn_zbuffer *z = (const gn_zbuffer *)stream;
    const gn_region r = gn_region_at(e, index);
    const float area = gn_region_area(&r);
    const bool search = z->mode == GN_ZBUFFER_BLOCKER_SEARCH;
    int kept = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[kept] = list->items[i];
        const gn_window *window = &z->windows[item];
        if (item >= GN_ZBUFFER_PACKETS) {
            kept += window->bottom < FLT_MAX;
            continue;
        }
        bool keep = !z->finished[item];
        const gn_packet *packet = &z->packets[item];
        if (search)
            keep &= e->low[GN_HEIGHT][index] <= window->top;
        else if (area < z->areas[item] && keep)
            keep = gn_set_any(receivers_under(z, packet, raised(r, window), packet->open, false));
        kept += keep;
    }
    list->count = kept;
}

/* The lanes hold either one triangle and many rays, or many triangles and one ray. */
typedef struct triangles {
    gn_v3 edges[3], height;
} triangles;

typedef struct rays {
    gn_vf u, v, height, drift_u, drift_v;
} rays;

typedef struct hits {
    gn_vmask which;
    gn_vf height, edges[3];
} hits;

GN_INLINE hits intersect(const triangles *t, rays r, bool drifts)
{
    hits h = {.height = gn_function_at(t->height, r.u, r.v)};
    if (drifts) {
        const gn_vf rise =
            (h.height - r.height) / (1.0f - r.drift_u * t->height.x - r.drift_v * t->height.y);
        r.u += r.drift_u * rise;
        r.v += r.drift_v * rise;
        h.height = r.height + rise;
    }
    for (int k = 0; k < 3; k++)
        h.edges[k] = gn_function_at(t->edges[k], r.u, r.v);
    h.which = (gn_min(gn_min(h.edges[0], h.edges[1]), h.edges[2]) >= 0.0f) & (h.height > r.height);
    return h;
}

/* One leaf on its way onto one packet. */
typedef struct drawing {
    gn_zbuffer *z;
    gn_packet *packet;
    const gn_leaf *leaf;
    gn_overlap *overlap;
} drawing;

GN_INLINE void begin_dimming(gn_zbuffer *z, gn_packet *packet)
{
    for (int c = 0; !packet->dimmed && c < 3; c++)
        for (int i = 0; i < packet->padded; i += GN_LANES)
            gn_store(z->light[c] + packet->first + i, gn_splat(1));
    packet->dimmed = true;
}

static void dim(gn_zbuffer *z, int index, int receiver, const float shares[3], float height)
{
    gn_packet *packet = &z->packets[index];
    const int slot = packet->first + receiver;
    const bool search = z->mode == GN_ZBUFFER_BLOCKER_SEARCH;
    float most = GN_MAX(GN_MAX(shares[0], shares[1]), shares[2]);
    if (search)
        z->blocker[slot] = GN_MIN(height, z->blocker[slot]);
    if (most > 0) {
        begin_dimming(z, packet);
        most = 0;
        for (int c = 0; c < 3; c++) {
            z->light[c][slot] *= shares[c];
            most = GN_MAX(z->light[c][slot], most);
        }
    }
    if (most >= GN_LEAST_TRANSMITTANCE)
        return;
    gn_set hidden = {0};
    gn_set_add(&hidden, receiver, 1);
    packet->open &= ~hidden;
    z->finished[index] = !search && !gn_set_any(packet->open);
}

/* Dims all of a packet's receivers in the view by an even caster that covers them. */
static void dim_all(gn_zbuffer *z, int index, gn_v3 passed)
{
    gn_packet *packet = &z->packets[index];
    begin_dimming(z, packet);
    gn_set hidden = {0};
    for (int i = 0, slot = packet->first; i < packet->padded; i += GN_LANES, slot += GN_LANES) {
        gn_v3 light = {gn_load(z->light[0] + slot), gn_load(z->light[1] + slot),
                       gn_load(z->light[2] + slot)};
        light = gn_v3_select(gn_set_lanes(&packet->taken, i), gn_v3_mul(light, passed), light);
        gn_store(z->light[0] + slot, light.x);
        gn_store(z->light[1] + slot, light.y);
        gn_store(z->light[2] + slot, light.z);
        gn_set_add(&hidden, i, gn_bits(gn_v3_largest(light) < GN_LEAST_TRANSMITTANCE));
    }
    packet->open &= ~hidden;
    z->finished[index] = !gn_set_any(packet->open);
}

/* Dims the receivers whose crossings of a leaf are waiting. */
static void read_crossings(gn_zbuffer *z, const gn_leaf *leaf)
{
    gn_crossings *c = &z->crossings;
    for (int i = 0; i < c->count; i += GN_LANES) {
        const gn_vmask real = gn_ramp(i) < c->count;
        const gn_vf edges[3] = {gn_load(c->edges[0] + i), gn_load(c->edges[1] + i),
                                gn_load(c->edges[2] + i)};
        const gn_v3 passed =
            gn_transmittance(z->query->list, &leaf->caster->instance,
                             (gn_loadi(c->names + i) & 15 & real) + (int32_t)leaf->first, edges);
        GN_EACH_BIT (lane, gn_bits(real & (gn_min(gn_min(passed.x, passed.y), passed.z) < 1.0f)))
            dim(z, c->names[i + lane] >> 11, c->names[i + lane] >> 4 & 127,
                (const float[]){passed.x[lane], passed.y[lane], passed.z[lane]},
                c->height[i + lane]);
    }
    c->count = 0;
}

GN_INLINE void add_crossings(const drawing *d, const hits *h, gn_vi receivers, gn_vi triangles)
{
    gn_crossings *c = &d->z->crossings;
    gn_storei(c->names + c->count,
              gn_compress(h->which, d->overlap->window << 11 | receivers << 4 | triangles));
    for (int k = 0; k < 3; k++)
        gn_store(c->edges[k] + c->count, (gn_vf)gn_compress(h->which, (gn_vi)h->edges[k]));
    gn_store(c->height + c->count, (gn_vf)gn_compress(h->which, (gn_vi)h->height));
    c->count += gn_count(h->which);
    if (c->count > GN_MOST_CROSSINGS)
        read_crossings(d->z, d->leaf);
}

/* Takes the receivers a vector at a time, and returns those that are hidden. */
GN_INLINE gn_set draw_by_triangles(const drawing *d, gn_set wanted, bool solid, bool search)
{
    gn_zbuffer *z = d->z;
    const gn_leaf *leaf = d->leaf;
    gn_set hidden = {0};
    unsigned vectors = 0;
    for (int v = 0; v < GN_PATCH_VECTORS; v++)
        vectors |= (unsigned)(gn_set_bits(&wanted, v * GN_LANES) != 0) << v;
    GN_EACH_BIT (v, vectors) {
        const int i = (int)v * GN_LANES, slot = d->packet->first + i;
        rays r = {gn_load(z->at[GN_U] + slot), gn_load(z->at[GN_V] + slot),
                  .height = gn_load(z->at[GN_HEIGHT] + slot)};
        gn_vf lowest = {0};
        if (search) {
            r.drift_u = gn_load(SEARCH_POINTS[0] + search_point_of(i)) * z->stream.view.widening;
            r.drift_v = gn_load(SEARCH_POINTS[1] + search_point_of(i)) * z->stream.view.widening;
            lowest = gn_load(z->blocker + slot);
        }
        gn_vmask blocked = {0};
        GN_EACH_BIT (k, d->overlap->some) {
            triangles t = {{gn_function_of(leaf->edges[0], k), gn_function_of(leaf->edges[1], k),
                            gn_function_of(leaf->edges[2], k)},
                           gn_function_of(leaf->height, k)};
            t.height.z = gn_splat(d->overlap->at_origin[k]);
            hits h = intersect(&t, r, search);
            if (search || !solid)
                h.which &= gn_set_lanes(&wanted, i);
            if (search)
                h.which &= h.height < r.height + d->packet->reach;
            if (!solid) {
                add_crossings(d, &h, gn_ramp(i), gn_splati((int32_t)k));
                continue;
            }
            blocked |= h.which;
            if (search)
                lowest = gn_min(gn_select(h.which, h.height, lowest), lowest);
        }
        if (search && solid)
            gn_store(z->blocker + slot, lowest);
        gn_set_add(&hidden, i, gn_bits(blocked));
    }
    return hidden;
}

/* Takes the receivers one at a time, with a triangle in each lane. That is quicker where each
 * triangle covers only a few. */
GN_INLINE gn_set draw_by_receivers(const drawing *d, gn_set wanted, bool solid, bool search)
{
    gn_zbuffer *z = d->z;
    const gn_leaf *leaf = d->leaf;
    uint64_t hidden[2] = {0};
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const unsigned some = d->overlap->some >> i & GN_ALL_LANES;
        if (!some)
            continue;
        triangles t = {
            {gn_load3(leaf->edges[0], i), gn_load3(leaf->edges[1], i), gn_load3(leaf->edges[2], i)},
            gn_load3(leaf->height, i)};
        t.height.z = gn_load(d->overlap->at_origin + i);
        for (int half = 0; half < 2; half++) {
            uint64_t found = 0;
            gn_vf heights[64 + 1]; /* for each receiver that is found, of its blockers */
            int count = 0;
            for (uint64_t left = ((gn_set_halves)wanted)[half]; left; left &= left - 1) {
                const int receiver = 64 * half + __builtin_ctzll(left),
                          slot = d->packet->first + receiver;
                rays r = {gn_splat(z->at[GN_U][slot]), gn_splat(z->at[GN_V][slot]),
                          .height = gn_splat(z->at[GN_HEIGHT][slot])};
                if (search) {
                    const int point = search_point_of(receiver);
                    r.drift_u = gn_splat(SEARCH_POINTS[0][point] * z->stream.view.widening);
                    r.drift_v = gn_splat(SEARCH_POINTS[1][point] * z->stream.view.widening);
                }
                hits h = intersect(&t, r, search);
                if (search)
                    h.which &= h.height < r.height + d->packet->reach;
                if (!solid) {
                    h.which &= gn_lanes_of(some);
                    add_crossings(d, &h, gn_splati(receiver), gn_ramp(i));
                    continue;
                }
                const unsigned bits = gn_bits(h.which) & some;
                found |= left & -left & -(uint64_t)(bits != 0);
                if (search)
                    heights[count] =
                        gn_select(h.which & gn_lanes_of(some), h.height, gn_splat(FLT_MAX));
                count += bits != 0;
            }
            const gn_vf *next = heights;
            for (uint64_t left = search ? found : 0; left; left &= left - 1) {
                float *blocker = &z->blocker[d->packet->first + 64 * half + __builtin_ctzll(left)];
                const float lowest = gn_lowest(*next++);
                *blocker = GN_MIN(lowest, *blocker);
            }
            hidden[half] |= found;
        }
    }
    return (gn_set)(gn_set_halves){hidden[0], hidden[1]};
}

/* The triangles that overlap a single's window are just those that its ray meets. */
GN_INLINE void draw_single(gn_zbuffer *z, const gn_leaf *leaf, gn_overlap *overlap, bool solid)
{
    const int slot = overlap->window - GN_ZBUFFER_PACKETS, index = z->packet_of_single[slot];
    gn_packet *packet = &z->packets[index];
    gn_set own = {0};
    gn_set_add(&own, slot - packet->first, 1);
    if (solid) {
        z->windows[overlap->window].bottom = FLT_MAX;
        packet->open &= ~own;
        z->finished[index] = !gn_set_any(packet->open);
    } else {
        overlap->window = index;
        draw_by_receivers(&(drawing){z, packet, leaf, overlap}, own & packet->open, false, false);
    }
}

GN_INLINE void draw_leaf(gn_zbuffer *z, const gn_leaf *leaf, gn_overlap *overlaps,
                         int overlap_count, bool solid, bool search)
{
    const gn_instance *instance = &leaf->caster->instance;
    const bool even = !solid && !search && gn_transmittance_is_even(instance);
    const gn_v3 passed =
        even ? gn_transmittance(z->query->list, instance, gn_splati(0), NULL) : (gn_v3){0};
    bool has_region = false;
    gn_region whole = {0};
    for (gn_overlap *overlap = overlaps; overlap < overlaps + overlap_count; overlap++) {
        const int index = overlap->window;
        if (!search && index >= GN_ZBUFFER_PACKETS) {
            draw_single(z, leaf, overlap, solid);
            continue;
        }
        gn_packet *packet = &z->packets[index];
        const drawing d = {z, packet, leaf, overlap};
        if (solid && overlap->all) {
            packet->open = (gn_set){0};
            packet->covered = z->finished[index] = true;
            continue;
        }
        if (!packet->touched)
            gn_zbuffer_load(z, index);
        for (; even && overlap->all; overlap->all &= overlap->all - 1) {
            dim_all(z, index, passed);
            overlap->some &= ~(overlap->all & -overlap->all);
        }
        if (!overlap->some)
            continue;
        gn_set wanted = undecided(packet, search);
        const int count = __builtin_popcount(overlap->some);
        if (count > 2) {
            whole = has_region ? whole : gn_leaf_region(leaf);
            has_region = true;
            wanted = receivers_under(z, packet, raised(whole, &z->windows[index]), wanted, search);
        }
        const int rows = gn_set_count((gn_set)(wanted != 0)) / GN_WIDE;
        if (rows == 0)
            continue;
        const gn_set hidden = gn_set_count(wanted) < (count + 1) * rows
                                  ? draw_by_receivers(&d, wanted, solid, search)
                                  : draw_by_triangles(&d, wanted, solid, search);
        packet->open &= ~hidden;
        z->finished[index] = !search && !gn_set_any(packet->open);
    }
    if (!solid)
        read_crossings(z, leaf);
}

void gn_zbuffer_draw_leaf(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list)
{
    gn_zbuffer *z = (gn_zbuffer *)stream;
    gn_overlap overlaps[GN_STREAM_WINDOWS];
    const int count = gn_overlaps_find(stream, leaf, list, overlaps);
    if (count == 0)
        return;
    const bool solid = leaf->caster->instance.solid, search = z->mode == GN_ZBUFFER_BLOCKER_SEARCH;
    if (!solid)
        draw_leaf(z, leaf, overlaps, count, false, search);
    else if (search)
        draw_leaf(z, leaf, overlaps, count, true, true);
    else
        draw_leaf(z, leaf, overlaps, count, true, false);
}
