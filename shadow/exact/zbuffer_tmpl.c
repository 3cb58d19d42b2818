/* Shares the packets out among views, and places their receivers in those. A directional light
 * needs one view. A lamp needs one for each direction in which it sees receivers. */
#include "shadow/exact/zbuffer.h"

#include "base/assert.h"
#include "shadow/exact/window.h"

/* A blocker search looks for penumbrae up to this many times as wide as the patch. */
#define SEARCH_WIDTH 1.25f

/* Among the receivers that a lamp's view takes from one patch, w differs by at most this factor. */
#define W_SPREAD 3.0f

void gn_zbuffer_begin(gn_zbuffer *z, const gn_caster_query *query, gn_zbuffer_mode mode)
{
    z->stream.windows = z->windows;
    z->stream.simplified = NULL;
    z->stream.narrow = gn_zbuffer_narrow;
    z->stream.split = NULL;
    z->stream.draw_leaf = gn_zbuffer_draw_leaf;
    z->query = query;
    z->mode = mode;
    z->pattern = gn_lane_pattern_of(gn_pattern_get(query->fragments->samples));
    z->count = z->slots = z->crossings.count = 0;
}

void gn_zbuffer_allow_singles(gn_zbuffer *z)
{
    GN_ASSERT(z->mode == GN_ZBUFFER_CENTER && z->count == 0);
    z->stream.split = gn_zbuffer_split;
}

gn_packet *gn_zbuffer_add(gn_zbuffer *z, const gn_patch *patch, int padded, gn_set wanted,
                          bool has_points)
{
    GN_ASSERT(gn_zbuffer_has_room(z, 1, padded) && (has_points || gn_patch_has_outline(patch)));
    gn_packet *packet = &z->packets[z->count++];
    packet->wanted = packet->pending = wanted;
    packet->lit = (gn_set){0};
    packet->patch = patch;
    packet->first = z->slots;
    packet->padded = padded;
    packet->has_points = has_points;
    packet->skip = 0;
    packet->touched = packet->covered = packet->dimmed = false;
    z->slots += padded;
    return packet;
}

static void place_points(gn_zbuffer *restrict z, const gn_receivers *r, int slot)
{
    const int samples = r->fragments->samples, vectors = r->patch->padded / GN_LANES;
    for (int v = 0; v < vectors; v++, slot += GN_LANES) {
        const gn_v3 point =
            samples == 1
                ? gn_receivers_center(r, v)
                : gn_receivers_sample(r, &z->pattern, v,
                                      gn_first_sample(&z->pattern, r->position[v], samples));
        gn_store(z->at[0] + slot, point.x);
        gn_store(z->at[1] + slot, point.y);
        gn_store(z->at[2] + slot, point.z);
    }
}

gn_packet *gn_zbuffer_add_receivers(gn_zbuffer *z, const gn_receivers *receivers, gn_set wanted)
{
    if (gn_set_any(wanted))
        place_points(z, receivers, z->slots);
    return gn_zbuffer_add(z, receivers->patch, receivers->patch->padded, wanted, true);
}

static void make_points(gn_zbuffer *z, gn_packet *packet)
{
    gn_receivers receivers;
    gn_receivers_find(&receivers, z->query, packet->patch);
    place_points(z, &receivers, packet->first);
    packet->has_points = true;
}

GN_INLINE gn_v3 load_points(const gn_zbuffer *z, int slot)
{
    return (gn_v3){gn_load(z->at[0] + slot), gn_load(z->at[1] + slot), gn_load(z->at[2] + slot)};
}

/* Brings the `taken` points into the view. `fit` may be NULL. */
GN_INLINE void project_points(gn_zbuffer *restrict z, const gn_packet *packet, gn_window_fit *fit)
{
    const gn_light_view view = z->stream.view; /* a copy, which no store can change */
    const gn_set taken = packet->taken;
    const bool partly = gn_set_any(packet->pending);
    for (int i = 0, slot = packet->first; i < packet->padded; i += GN_LANES, slot += GN_LANES) {
        const gn_vmask which = gn_set_lanes(&taken, i);
        gn_v3 p = gn_light_view_place(&view, load_points(z, slot));
        p.z += packet->skip;
        if (partly)
            p = gn_v3_select(which, p, load_points(z, slot));
        gn_store(z->at[0] + slot, p.x);
        gn_store(z->at[1] + slot, p.y);
        gn_store(z->at[2] + slot, p.z);
        if (fit)
            gn_window_include(fit, which, p);
    }
}

void gn_zbuffer_load(gn_zbuffer *z, int index)
{
    gn_packet *packet = &z->packets[index];
    gn_window *window = &z->windows[index];
    if (!packet->has_points) {
        make_points(z, packet);
        project_points(z, packet, NULL);
    }
    packet->touched = true;
    z->areas[index] = gn_window_area(window);
    if (z->mode != GN_ZBUFFER_BLOCKER_SEARCH)
        return;
    const float width = window->high[GN_U] - window->low[GN_U],
                depth = window->high[GN_V] - window->low[GN_V],
                per_height = 2 * z->stream.view.widening;
    packet->reach = SEARCH_WIDTH * sqrtf(width * width + depth * depth) / per_height +
                    (window->high[GN_HEIGHT] - window->low[GN_HEIGHT]);
    packet->widest = packet->reach * per_height / window->per_w;
    window->top = window->high[GN_HEIGHT] + packet->reach;
    for (int i = 0, slot = packet->first; i < packet->padded; i += GN_LANES, slot += GN_LANES)
        gn_store(z->blocker + slot, gn_select(gn_set_lanes(&packet->taken, i), gn_splat(FLT_MAX),
                                              gn_load(z->blocker + slot)));
}

/* What a lamp's view can take. */
typedef struct limits {
    float least_w, most_aside;
    float aside; /* the greatest tangent off the axis among what it has taken */
} limits;

static limits limits_of(const gn_zbuffer *z)
{
    const bool soft = z->mode == GN_ZBUFFER_BLOCKER_SEARCH;
    return (limits){soft ? GN_LEAST_SOFT_W : GN_LEAST_HARD_W,
                    gn_light_view_most_aside(&z->stream.view, soft), 0};
}

typedef enum share { TAKES_NONE, TAKES_SOME, TAKES_ALL } share;

/* Judges a patch by its sphere. */
static share share_of(const gn_light_view *view, const gn_patch *patch, limits *l)
{
    if (patch->point_depth != view->point_setback)
        return TAKES_NONE;
    if (view->per_distance == 0)
        return TAKES_ALL;
    const gn_float4 center = {patch->center[0], patch->center[1], patch->center[2]};
    float at[3];
    for (int k = 0; k < 3; k++)
        at[k] = gn_dot3(*(const gn_float4 *)view->to_view.m[k], center) + view->to_view.m[k][3];
    const float radius = patch->radius * view->per_distance, w = 1 - at[2] * view->per_distance,
                off = sqrtf(at[0] * at[0] + at[1] * at[1]) * view->per_distance;
    const float near = w - radius, far = w + radius;
    if (near >= l->least_w && far <= GN_MIN(W_SPREAD * near, GN_MOST_W) &&
        off + radius <= l->most_aside * near) {
        l->aside = GN_MAX((off + radius) / near, l->aside);
        return TAKES_ALL;
    }
    /* A small patch is better left whole for another view. */
    return radius > l->most_aside / 4 * fabsf(w) && far >= l->least_w && near <= GN_MOST_W &&
                   off - radius <= l->most_aside * far
               ? TAKES_SOME
               : TAKES_NONE;
}

/* Those of a packet's pending receivers that a lamp's view can take. */
static gn_set receivers_within(gn_zbuffer *z, gn_packet *packet, limits *l)
{
    const gn_light_view *view = &z->stream.view;
    if (!packet->has_points)
        make_points(z, packet);
    gn_vf ws[GN_PATCH_VECTORS], least = gn_splat(FLT_MAX);
    for (int i = 0, v = 0; i < packet->padded; i += GN_LANES, v++) {
        const gn_v3 p = gn_matrix_point(&view->to_view, load_points(z, packet->first + i));
        const gn_vf w = gn_light_view_w(view, p.z),
                    reach = w * (l->most_aside / view->per_distance);
        ws[v] = gn_select(gn_set_lanes(&packet->pending, i) & (w >= l->least_w) & (w <= GN_MOST_W) &
                              (p.x * p.x + p.y * p.y <= reach * reach),
                          w, gn_splat(FLT_MAX));
        least = gn_min(ws[v], least);
    }
    const float most = GN_MIN(gn_lowest(least), GN_MOST_W) * W_SPREAD;
    gn_set within = {0};
    for (int i = 0; i < packet->padded; i += GN_LANES)
        gn_set_add(&within, i, gn_bits(ws[i / GN_LANES] <= most));
    l->aside = gn_set_any(within) ? l->most_aside : l->aside;
    return within;
}

/* Aims the view at a packet, and returns the receivers that it takes from that, which are never
 * none. Most edges run along the world's axes, so one of those lies along u. */
static gn_set aim(gn_zbuffer *z, gn_packet *packet, limits *l)
{
    gn_light_view *view = &z->stream.view;
    float up[3];
    gn_vec3_store(up, gn_normalize(gn_transform_column(&z->query->list->space.from_world, 1)));
    gn_light_view_aim(view, z->query, packet->patch->point_depth, packet->patch->center, up);
    *l = limits_of(z);
    if (share_of(view, packet->patch, l) == TAKES_ALL)
        return packet->pending;

    if (!packet->has_points)
        make_points(z, packet);
    int first = 0;
    while (!(gn_set_bits(&packet->pending, first) & 1))
        first++;
    const int slot = packet->first + first;
    gn_light_view_aim(view, z->query, packet->patch->point_depth,
                      (const float[]){z->at[0][slot], z->at[1][slot], z->at[2][slot]}, up);
    *l = limits_of(z);
    gn_set within = receivers_within(z, packet, l);
    if (!gn_set_any(within)) /* it lies at the lamp itself */
        gn_set_add(&within, first, 1);
    return within;
}

static void take(gn_zbuffer *z, int index, gn_set which)
{
    gn_packet *packet = &z->packets[index];
    const gn_light_view *view = &z->stream.view;
    packet->taken = packet->open = which;
    packet->pending &= ~which;
    z->finished[index] = false;
    gn_window_fit fit = gn_window_begin(view, packet->patch);
    if (packet->has_points)
        project_points(z, packet, &fit);
    else
        gn_window_include(
            &fit, gn_splati(-1),
            gn_light_view_place(view, gn_receiver_corners(z->query->fragments, packet->patch)));
    gn_window_end(&z->windows[index], &fit, view, packet->patch);
    z->areas[index] = packet->has_points ? gn_window_area(&z->windows[index]) : 0;
}

static void store_results(gn_zbuffer *z, int index)
{
    gn_packet *packet = &z->packets[index];
    packet->lit |= packet->open;
    packet->covered &= !gn_set_any(packet->wanted ^ packet->taken);
    if (z->mode != GN_ZBUFFER_BLOCKER_SEARCH || !packet->touched)
        return;
    const float per_height = 2 * z->stream.view.widening / z->windows[index].per_w;
    for (int i = 0, slot = packet->first; i < packet->padded; i += GN_LANES, slot += GN_LANES) {
        const gn_vf blocker = gn_load(z->blocker + slot);
        gn_store(z->blocker + slot,
                 gn_select(gn_set_lanes(&packet->taken, i) & (blocker < FLT_MAX),
                           (blocker - gn_load(z->at[GN_HEIGHT] + slot)) * per_height, blocker));
    }
}

/* Draws one view, aimed at the patch that is nearest to the camera, since that needs the finest
 * floats. */
static void draw_view(gn_zbuffer *z, const gn_window_list *pending)
{
    int nearest = pending->items[0];
    for (int i = 1; i < pending->count; i++)
        if (z->packets[pending->items[i]].patch->center[2] < z->packets[nearest].patch->center[2])
            nearest = pending->items[i];
    gn_light_view *view = &z->stream.view;
    limits l;
    take(z, nearest, aim(z, &z->packets[nearest], &l));
    gn_window_list list;
    list.count = 0;
    for (int i = 0; i < pending->count; i++) {
        const int index = pending->items[i];
        gn_packet *packet = &z->packets[index];
        const share s = index == nearest ? TAKES_NONE : share_of(view, packet->patch, &l);
        const gn_set which = s == TAKES_ALL    ? packet->pending
                             : s == TAKES_SOME ? receivers_within(z, packet, &l)
                                               : (gn_set){0};
        if (gn_set_any(which))
            take(z, index, which);
        if (gn_set_any(which) || index == nearest)
            list.items[list.count++] = index;
    }
    if (z->mode == GN_ZBUFFER_BLOCKER_SEARCH) {
        view->widening = gn_light_view_widening(view, l.aside);
        /* No verdict on a part of a packet holds for the rest. */
        for (int i = 0; i < list.count; i++)
            if (gn_set_any(z->packets[list.items[i]].taken ^ z->packets[list.items[i]].wanted))
                gn_zbuffer_load(z, list.items[i]);
    }
    gn_stream_walk(&z->stream, &list);
    for (int i = 0; i < list.count; i++)
        store_results(z, list.items[i]);
}

void gn_zbuffer_draw(gn_zbuffer *z)
{
    for (;;) {
        gn_window_list pending;
        pending.count = 0;
        for (int i = 0; i < z->count; i++)
            if (gn_set_any(z->packets[i].pending))
                pending.items[pending.count++] = i;
        if (pending.count == 0)
            return;
        draw_view(z, &pending);
    }
}
