#include "shadow/exact/soft/coverage.h"

#include "shadow/exact/overlap.h"
#include "shadow/exact/window.h"

/* A caster that is well above a probe may be simplified by this share of its penumbra's width. That
 * can open a slit where two meshes overlap, so on a patch that has nowhere as much light as this,
 * any light is measured again. */
#define PENUMBRA_DETAIL 0.08f

/* Queues those of a leaf's triangles whose bits are set in `which`. */
GN_INLINE int enqueue(gn_mask_queue *restrict q, int count, const struct gn_kept_leaf *leaf,
                      unsigned which)
{
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        if (GN_LANES < GN_WIDE && !(which >> i & GN_ALL_LANES))
            continue;
        const gn_vmask kept = gn_lanes_of(which >> i);
        for (int k = 0; k < 9; k++)
            gn_store(q->corners[k / 3][k % 3] + count,
                     (gn_vf)gn_compress(kept, gn_loadi(leaf->corners[k / 3][k % 3] + i)));
        gn_store(q->margin + count, gn_splat(leaf->margin));
        if (leaf->margin < 0) {
            gn_storei(q->draw + count, gn_splati((int32_t)leaf->draw));
            gn_storei(q->number + count, gn_compress(kept, gn_ramp((int32_t)leaf->first + i)));
        }
        count += __builtin_popcount(which >> i & GN_ALL_LANES);
    }
    return count;
}

/* Draws the triangles that a probe has met. */
static void catch_up(gn_probes *p, int index)
{
    gn_probe *probe = &p->items[index];
    if (probe->leaf_count == 0)
        return;
    int count = 0;
    for (int i = 0; i < probe->leaf_count; i++)
        count = enqueue(&p->queue, count, &p->leaves[probe->leaves[i] >> GN_WIDE],
                        probe->leaves[i] & 0xffff);
    p->queue.count = count;
    gn_mask_draw(&p->masks[index], &p->queue);
    p->any_finished |= p->finished[index] = p->masks[index].finished;
    probe->leaf_count = probe->triangle_count = 0;
}

static void catch_all_up(gn_probes *p)
{
    for (int i = 0; i < p->in_view.count; i++)
        catch_up(p, p->in_view.items[i]);
    p->leaf_count = 0;
}

static void narrow(const gn_stream *stream, const gn_extents *extents, unsigned index,
                   gn_window_list *list)
{
    (void)extents;
    (void)index;
    const gn_probes *p = (const gn_probes *)stream;
    if (!p->any_finished)
        return;
    int kept = 0;
    for (int i = 0, count = list->count; i < count; i++) {
        const int32_t item = list->items[i];
        list->items[kept] = item;
        kept += !p->finished[item];
    }
    list->count = kept;
}

/* A bit for each triangle that reaches most of the way down from a window's raised `bottom`. */
GN_INLINE unsigned reaching_down(const gn_window *window, const gn_extents *e)
{
    const float near = window->high[GN_HEIGHT] + (window->bottom - window->high[GN_HEIGHT]) / 8;
    unsigned found = 0;
    for (int i = 0; window->bottom > near && i < GN_WIDE; i += GN_LANES)
        found |= gn_bits(gn_load(e->low[GN_HEIGHT] + i) < near) << i;
    return found;
}

/* A probe meets few of a leaf's triangles, so it waits until they fill several vectors. */
static void meet_leaf(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list)
{
    gn_probes *p = (gn_probes *)stream;
    if (p->leaf_count == GN_KEPT_LEAVES)
        catch_all_up(p);
    gn_near near[GN_STREAM_WINDOWS];
    const int count = gn_near_find(stream, leaf, stream->view.widening, list, near);
    if (count == 0)
        return;
    gn_window_list full;
    int full_count = 0;
    for (const gn_near *n = near; n < near + count; n++) {
        gn_probe *probe = &p->items[n->window];
        if (stream->raised > 0)
            probe->grazed |= n->triangles & reaching_down(&p->windows[n->window], &leaf->extents);
        probe->leaves[probe->leaf_count++] = (uint32_t)p->leaf_count << GN_WIDE | n->triangles;
        probe->triangle_count += __builtin_popcount(n->triangles);
        full.items[full_count] = n->window;
        full_count += (probe->leaf_count == GN_PROBE_LEAVES) |
                      (probe->triangle_count > GN_MASK_QUEUE - GN_WIDE);
    }
    const gn_caster *caster = leaf->caster;
    struct gn_kept_leaf *kept = &p->leaves[p->leaf_count++];
    for (int k = 0; k < 3; k++)
        for (int i = 0; i < GN_WIDE; i += GN_LANES)
            gn_store3(kept->corners[k], i, gn_load3(leaf->corners[k], i));
    kept->margin = caster->instance.solid ? caster->margin : -caster->margin;
    kept->draw = caster->draw;
    kept->first = leaf->first;
    for (int i = 0; i < full_count; i++)
        catch_up(p, full.items[i]);
}

/* Most edges run along the world's axes. The masks' rows take the middle of the widest gap between
 * those, as they look on the way from a point to the light. */
static void choose_rows(const gn_caster_query *query, const float point[3], float across[3])
{
    const gn_emitter *light = &query->light;
    const gn_vec3 way =
        gn_normalize(light->local ? gn_sub(gn_vec3_from(light->position), gn_vec3_from(point))
                                  : gn_vec3_from(light->direction));
    gn_vec3 normals[3]; /* of the planes through the way and each axis */
    for (int k = 0; k < 3; k++)
        normals[k] =
            gn_normalize(gn_cross(way, gn_transform_column(&query->list->space.from_world, k)));
    gn_vec3 best = {0, 0, 0};
    double least = INFINITY;
    for (int k = 0; k < 6; k++) {
        const gn_vec3 middle = gn_step(normals[k / 2], normals[(k / 2 + 1) % 3], k % 2 ? -1 : 1);
        double cosine = 0; /* squared, to the nearest axis */
        for (int axis = 0; axis < 3; axis++)
            cosine = fmax(cosine, gn_dot(middle, normals[axis]) * gn_dot(middle, normals[axis]));
        cosine = (cosine + 1e-9) / (gn_dot(middle, middle) + 1e-9);
        if (cosine < least) {
            least = cosine;
            best = middle;
        }
    }
    gn_vec3_store(across, gn_cross(best, way));
}

/* Turns the view about its axis. */
static void turn(gn_light_view *view, float cosine, float sine)
{
    for (int k = 0; k < 4; k++) {
        const float x = view->to_view.m[0][k], y = view->to_view.m[1][k];
        view->to_view.m[0][k] = x * cosine + y * sine;
        view->to_view.m[1][k] = y * cosine - x * sine;
    }
    const float x = view->camera[0], y = view->camera[1];
    view->camera[0] = x * cosine + y * sine;
    view->camera[1] = y * cosine - x * sine;
}

static void take_from_view(gn_mask *m, const gn_light_view *from)
{
    const gn_light_view *to = &m->view;
    const gn_float4 *rows = (const gn_float4 *)to->to_view.m,
                    *axes = (const gn_float4 *)from->to_view.m;
    const gn_float4 offset = {from->origin[0] - to->origin[0], from->origin[1] - to->origin[1],
                              from->origin[2] - to->origin[2]};
    m->turns = false;
    for (int i = 0; i < 3; i++) {
        m->to_view.m[i][3] = gn_dot3(rows[i], offset);
        for (int k = 0; k < 3; k++)
            m->turns |= rows[i][k] != axes[i][k];
    }
    for (int i = 0; m->turns && i < 9; i++)
        m->to_view.m[i / 3][i % 3] = gn_dot3(rows[i / 3], axes[i % 3]);
}

/* Takes a probe into the stream's view if it fits there, and raises `*aside` to its tangent off the
 * axis. */
static bool place(gn_probes *p, int index, float *aside)
{
    const gn_light_view *view = &p->stream.view;
    const gn_probe *probe = &p->items[index];
    const gn_float4 *axes = (const gn_float4 *)view->to_view.m;
    const gn_float4 offset = {probe->point[0] - view->origin[0], probe->point[1] - view->origin[1],
                              probe->point[2] - view->origin[2]};
    const float w = 1 - gn_dot3(axes[2], offset) * view->per_distance;
    gn_window *window = &p->windows[index];
    for (int k = 0; k < 3; k++)
        window->low[k] = window->high[k] = gn_dot3(axes[k], offset) * (1 / w);
    const float off = (fabsf(window->low[GN_U]) + fabsf(window->low[GN_V])) * view->per_distance;
    if (probe->patch->point_depth != view->point_setback || w < GN_LEAST_SOFT_W || w > GN_MOST_W ||
        off > gn_light_view_most_aside(view, true))
        return false;
    *aside = GN_MAX(off, *aside);
    window->slope[0] = window->slope[1] = 0;
    gn_window_finish(window, view, probe->patch);
    window->penumbra_detail = probe->careful ? 0 : PENUMBRA_DETAIL;
    return true;
}

static void begin_mask(gn_probes *p, int index, const float across[3])
{
    gn_probe *probe = &p->items[index];
    gn_mask *m = &p->masks[index];
    const gn_light_view *view = &p->stream.view;
    if (view->per_distance > 0)
        gn_light_view_aim(&m->view, view->query, probe->patch->point_depth, probe->point, across);
    else
        gn_light_view_move(&m->view, view, probe->point);
    m->view.light_tangent = gn_light_view_widening(&m->view, 0);
    for (int i = 0; i < probe->masks; i++)
        turn(&m->view, -0.7373689f, 0.6754903f); /* by the golden angle */
    if (probe->sideways)
        turn(&m->view, 0, 1);
    take_from_view(m, view);
    m->tolerance = p->windows[index].tolerance;
    gn_mask_begin(m, probe->points > GN_MASK_POINTS / 2);
    probe->leaf_count = probe->triangle_count = 0;
    p->finished[index] = p->simplified[index] = probe->grazed = false;
}

static float most_seen(const gn_probe *probe)
{
    return GN_MAX(GN_MAX(probe->seen[0], probe->seen[1]), probe->seen[2]);
}

/* Returns whether the probe needs another mask. */
static bool end_mask(gn_probe *probe, const gn_mask *m, bool simplified)
{
    const bool faint = most_seen(probe) > 0 && *probe->brightest < PENUMBRA_DETAIL;
    if (simplified && !probe->careful && (faint || probe->grazed)) {
        probe->careful = true;
        return true;
    }
    float across = 0, along = 0;
    if (m->lowest < FLT_MAX && !m->finished)
        gn_mask_borders(m, &across, &along);
    if (m->lowest < FLT_MAX)
        probe->penumbra = GN_MIN(2 * m->view.light_tangent * m->lowest /
                                     GN_MAX(1 - m->lowest * m->view.per_distance, 1e-6f) /
                                     GN_CLAMP((across + along) / 1.5f, 1, 2),
                                 probe->penumbra);
    /* An edge that runs along the rows would be placed in only as many steps as there are rows. */
    probe->sideways = !probe->sideways && !m->dimmed && along > 10 * across + 0.2f;
    if (probe->sideways)
        return true;
    for (int c = 0; c < 3; c++)
        probe->light[c] += probe->seen[c];
    if (++probe->masks * GN_MASK_POINTS < probe->points)
        return true;
    for (int c = 0; probe->masks > 1 && c < 3; c++)
        probe->light[c] /= (float)probe->masks;
    return false;
}

/* Draws a mask for the probes that fit into one view, and drops those that are then done. */
static void draw_view(gn_probes *p, const gn_caster_query *query, gn_window_list *pending)
{
    const gn_probe *nearest = &p->items[pending->items[0]];
    for (int i = 1; i < pending->count; i++)
        if (p->items[pending->items[i]].point[2] < nearest->point[2])
            nearest = &p->items[pending->items[i]];
    gn_light_view *view = &p->stream.view;
    float across[3], aside = 0;
    choose_rows(query, nearest->point, across);
    gn_light_view_aim(view, query, nearest->patch->point_depth, nearest->point, across);

    int left = 0;
    p->in_view.count = 0;
    p->any_finished = false;
    for (int i = 0; i < pending->count; i++) {
        const int index = pending->items[i];
        if (!place(p, index, &aside)) {
            pending->items[left++] = index;
            continue;
        }
        begin_mask(p, index, across);
        p->in_view.items[p->in_view.count++] = index;
    }
    view->widening = gn_light_view_widening(view, aside);
    gn_stream_walk(&p->stream, &p->in_view);
    catch_all_up(p);
    for (int i = 0; i < p->in_view.count; i++) {
        gn_probe *probe = &p->items[p->in_view.items[i]];
        gn_mask_count(&p->masks[p->in_view.items[i]], probe->seen);
        *probe->brightest = GN_MAX(most_seen(probe), *probe->brightest);
    }
    for (int i = 0; i < p->in_view.count; i++) {
        const int index = pending->items[left] = p->in_view.items[i];
        left += end_mask(&p->items[index], &p->masks[index], p->simplified[index]);
    }
    pending->count = left;
}

void gn_probes_measure(gn_probes *p, int count, const gn_caster_query *query)
{
    p->stream.windows = p->windows;
    p->stream.split = NULL;
    p->stream.simplified = p->simplified;
    p->stream.narrow = narrow;
    p->stream.draw_leaf = meet_leaf;
    p->leaf_count = 0;
    p->queue.last_draw = UINT32_MAX;
    gn_window_list pending;
    for (pending.count = 0; pending.count < count; pending.count++) {
        gn_probe *probe = &p->items[pending.count];
        probe->light[0] = probe->light[1] = probe->light[2] = 0;
        probe->penumbra = FLT_MAX;
        probe->masks = 0;
        probe->careful = probe->sideways = false;
        pending.items[pending.count] = pending.count;
    }
    while (pending.count > 0)
        draw_view(p, query, &pending);
}
