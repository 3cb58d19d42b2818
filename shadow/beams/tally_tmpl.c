/* Places a tally's receivers in the view of a beam, and adds up what stays clear. */
#include "shadow/beams/tally.h"

#include "base/assert.h"

void gn_tally_begin(gn_tally *t, const gn_caster_query *query, const float origin[3])
{
    t->stream.windows = t->windows;
    t->stream.simplified = NULL;
    t->stream.narrow = gn_tally_narrow;
    t->stream.split = gn_tally_split;
    t->stream.draw_leaf = gn_tally_draw_leaf;
    t->query = *query;
    t->query.nearest_first = true;
    memcpy(t->origin, origin, sizeof t->origin);
    t->point_setback = 0;
    t->count = t->slots = 0;
}

GN_INLINE void store(float (*arrays)[GN_TALLY_SLOTS], int slot, gn_v3 v)
{
    gn_store(arrays[0] + slot, v.x);
    gn_store(arrays[1] + slot, v.y);
    gn_store(arrays[2] + slot, v.z);
}

void gn_tally_add(gn_tally *t, const gn_v3 *points, const gn_v3 *normals, int count)
{
    GN_ASSERT(gn_tally_has_room(t) && count > 0 && count <= GN_PATCH_FRAGMENTS);
    for (int i = 0; i < count; i += GN_LANES) {
        store(t->points, t->slots + i, points[i / GN_LANES]);
        store(t->normals, t->slots + i, normals[i / GN_LANES]);
    }
    memset(t->totals + t->slots, 0, count * sizeof *t->totals);
    t->packets[t->count++] = (gn_tally_packet){.first = t->slots, .count = count};
    t->slots += (count + GN_WIDE - 1) & -GN_WIDE;
}

static void aim(gn_tally *t, const gn_beam *beam)
{
    gn_light_view *view = &t->stream.view;
    memcpy(t->query.light.direction, beam->axis, sizeof beam->axis);
    gn_light_view_aim(view, &t->query, t->point_setback, t->origin, beam->across);

    gn_vrange u = gn_vrange_empty(), v = u;
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        const gn_v3 ray =
            gn_matrix_vector(&view->to_view, (gn_v3){gn_load(beam->directions[0] + i),
                                                     gn_load(beam->directions[1] + i),
                                                     gn_load(beam->directions[2] + i)});
        gn_store(t->drift[0] + i, ray.x / ray.z);
        gn_store(t->drift[1] + i, ray.y / ray.z);
        gn_vrange_widen(&u, ray.x / ray.z);
        gn_vrange_widen(&v, ray.y / ray.z);
    }
    const gn_vf bounds = gn_vrange_bounds(u, v);
    for (int k = 0; k < 2; k++) {
        t->low[k] = bounds[2 * k];
        t->high[k] = bounds[2 * k + 1];
        view->widening = GN_MAX(GN_MAX(-t->low[k], t->high[k]), view->widening);
    }
    t->least_from[GN_BEAM_RAYS] = t->high[0];
    for (int i = GN_BEAM_RAYS - 1; i >= 0; i--)
        t->least_from[i] = GN_MIN(t->drift[0][i], t->least_from[i + 1]);
    t->ray_count = beam->count;
}

/* Clears the rays that each receiver faces, and fits the window around those that have any. */
static void open_packet(gn_tally *restrict t, int index)
{
    gn_tally_packet *packet = &t->packets[index];
    const gn_matrix to_view = t->stream.view.to_view; /* a copy, which no store can change */
    const gn_rays all = UINT64_MAX >> (GN_BEAM_RAYS - t->ray_count);
    gn_vrange u = gn_vrange_empty(), v = u, height = u;
    gn_set open = {0};
    packet->rays = 0;
    for (int i = 0, slot = packet->first; i < packet->count; i += GN_LANES, slot += GN_LANES) {
        const gn_v3 normal = gn_matrix_vector(&to_view, gn_tally_load(t->normals, slot)),
                    point = gn_matrix_point(&to_view, gn_tally_load(t->points, slot));
        const gn_vrange facing = gn_tally_products(t, normal, gn_splat(t->low[0]));
        const gn_vmask faces = (facing.high >= 0.0f) & (gn_ramp(i) < packet->count);
        for (int lane = 0; lane < GN_LANES; lane++)
            t->clear[slot + lane] = all;
        packet->rays |= gn_any(faces & (facing.low >= 0.0f)) ? all : 0;
        GN_EACH_BIT (lane, gn_bits(faces & (facing.low < 0.0f)))
            packet->rays |= t->clear[slot + lane] &= gn_tally_rays_along(t, &normal, 1, lane);
        gn_store(t->least_clear + slot, gn_splat(t->low[0]));
        store(t->at, slot, point);
        gn_set_add(&open, i, gn_bits(faces));
        gn_vrange_include(&u, faces, point.x, point.x);
        gn_vrange_include(&v, faces, point.y, point.y);
        gn_vrange_include(&height, faces, point.z, point.z);
    }
    packet->open = open;
    packet->dimmed = (gn_set){0};
    const gn_vf sides = gn_vrange_bounds(u, v), heights = gn_vrange_bounds(height, height);
    t->windows[index] = gn_tally_window((const float[]){sides[0], sides[2], heights[0]},
                                        (const float[]){sides[1], sides[3], heights[1]});
}

/* `passed` is NULL if all of every clear ray passes. */
static int32_t weight_of(const gn_beam *beam, gn_rays clear, const float *passed)
{
    gn_vi sums = {0};
    for (int i = 0; i < GN_BEAM_RAYS; i += GN_LANES) {
        const gn_vi weights = gn_loadi(beam->weights + i) & gn_lanes_of((unsigned)(clear >> i));
        sums +=
            passed ? gn_to_int(gn_to_float(weights) * gn_saturate(gn_load(passed + i))) : weights;
    }
    for (int step = GN_LANES / 2; step > 0; step /= 2)
        sums += gn_permute(sums, gn_ramp(0) ^ step);
    return sums[0];
}

static void close_packet(gn_tally *restrict t, const gn_tally_packet *packet, const gn_beam *beam)
{
    const gn_rays all = UINT64_MAX >> (GN_BEAM_RAYS - beam->count);
    const int first = packet->first;
    GN_EACH_MEMBER (receiver, packet->open & ~packet->dimmed) {
        const gn_rays clear = t->clear[first + receiver];
        t->totals[first + receiver] += clear == all ? beam->weight : weight_of(beam, clear, NULL);
    }
    GN_EACH_MEMBER (receiver, packet->open & packet->dimmed)
        t->totals[first + receiver] +=
            weight_of(beam, t->clear[first + receiver], t->passed[first + receiver]);
}

void gn_tally_cast(gn_tally *t, const gn_beam *beam)
{
    aim(t, beam);
    gn_window_list list;
    list.count = 0;
    for (int i = 0; i < t->count; i++) {
        open_packet(t, i);
        if (t->packets[i].rays)
            list.items[list.count++] = i;
    }
    gn_stream_walk(&t->stream, &list);
    for (int i = 0; i < list.count; i++)
        close_packet(t, &t->packets[list.items[i]], beam);
}
