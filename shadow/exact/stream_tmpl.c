#include "shadow/exact/stream.h"

/* In units of a coarse version's error: the least height over a receiver at which that version
 * takes over from the fine one, which is more than most of its edges are long; and the height for
 * which both are drawn, so that no slit opens between them. */
#define LEAST_SPLIT 40.0f
#define SPLIT_OVERLAP 8.0f

/* Added to the sine of a normal cone's angle, for the rounding of the faces' normals in a view. */
#define CONE_MARGIN 0.01f

/* One tree on its way into a view. */
typedef struct walk {
    gn_stream *stream;
    const gn_bvh_node *nodes;
    gn_matrix to_view;
    float margin;              /* how far rounding may move a box, in view space */
    const gn_caster *caster;   /* NULL in the tree of draws */
    const gn_cluster *cluster; /* while among its leaves */
    /* In the mesh's space, the unit vector that culled faces point along; zero unless there are
     * such faces and all rays are parallel. */
    gn_float4 outwards;
} walk;

GN_INLINE gn_float4 row_of(const gn_matrix *m, int row)
{
    return *(const gn_float4 *)m->m[row];
}

/* Applies `inner` first. */
GN_INLINE gn_matrix compose(const gn_matrix *outer, const gn_matrix *inner)
{
    gn_matrix both;
    for (int i = 0; i < 3; i++) {
        const float *row = outer->m[i];
        *(gn_float4 *)both.m[i] = (row_of(inner, 0) * row[0] + row_of(inner, 1) * row[1]) +
                                  (row_of(inner, 2) * row[2] + (gn_float4){0, 0, 0, row[3]});
    }
    return both;
}

/* Returns a bit for each child that lies short of the light. */
GN_INLINE unsigned project_children(const walk *w, const gn_bvh_node *node,
                                    gn_extents *restrict out)
{
    unsigned shown = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const gn_v3 low = gn_v3_scale(gn_load3(node->sides[0], i), gn_splat(0.5f)),
                    high = gn_v3_scale(gn_load3(node->sides[1], i), gn_splat(0.5f));
        const gn_v3 center = gn_v3_add(high, low), half = gn_v3_sub(high, low);
        gn_vrange box[3];
        for (int k = 0; k < 3; k++) {
            const float *row = w->to_view.m[k];
            const float stretch[4] = {fabsf(row[0]), fabsf(row[1]), fabsf(row[2]), w->margin};
            const gn_vf middle = gn_row_point(row, center), reach = gn_row_point(stretch, half);
            box[k] = (gn_vrange){middle - reach, middle + reach};
        }
        shown |= gn_bits(gn_light_view_project(&w->stream->view, box, out, i) &
                         (gn_loadi(node->children + i) != (int32_t)GN_BVH_NONE))
                 << i;
    }
    return shown;
}

/* Gives each window of the list a bit for each child that it meets, and returns their union. */
GN_INLINE unsigned meet_children(const gn_stream *stream, float widening, const gn_extents *extents,
                                 const gn_window_list *list, int32_t *restrict met)
{
    unsigned any = 0;
    for (int i = 0; i < list->count; i++) {
        const gn_window *window = &stream->windows[list->items[i]];
        const unsigned own = gn_window_meets(window, widening, extents);
        met[i] = (int32_t)own;
        any |= own;
    }
    return any;
}

/* Lists those of the windows whose entry in `met` has a bit set. */
GN_INLINE void select_windows(const gn_window_list *list, const int32_t *met, unsigned bit,
                              gn_window_list *restrict out)
{
    int count = 0;
    for (int i = 0; i < list->count; i += GN_LANES) {
        const gn_vmask wanted = ((gn_loadi(met + i) & 1 << bit) != 0) & (gn_ramp(i) < list->count);
        gn_storei(out->items + count, gn_compress(wanted, gn_loadi(list->items + i)));
        count += gn_count(wanted);
    }
    out->count = count;
}

/* Of the children whose bits are set, the one whose middle is highest, or else `lowest`. */
GN_INLINE unsigned next_child(const gn_extents *extents, unsigned left, bool lowest)
{
    if (!(left & (left - 1)))
        return (unsigned)__builtin_ctz(left);
    gn_vf keys[GN_WIDE / GN_LANES], least = gn_splat(FLT_MAX);
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const gn_vf sum = gn_load(extents->low[GN_HEIGHT] + i) +
                          gn_load(extents->high[GN_HEIGHT] + i),
                    key = lowest ? sum : -sum;
        keys[i / GN_LANES] =
            gn_select(gn_lanes_of(left >> i), gn_min(key, gn_splat(FLT_MAX)), gn_splat(FLT_MAX));
        least = gn_min(keys[i / GN_LANES], least);
    }
    const float first = gn_lowest(least);
    unsigned found = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES)
        found |= gn_bits(keys[i / GN_LANES] <= first) << i;
    return (unsigned)__builtin_ctz(found & left);
}

GN_INLINE void prefetch_clusters(const gn_geometry *geometry, const gn_bvh_node *node,
                                 unsigned children)
{
    GN_EACH_BIT (i, children)
        if (node->children[i] & GN_BVH_LEAF) {
            const uint32_t index = node->children[i] - GN_BVH_LEAF;
            __builtin_prefetch(&geometry->clusters[index]);
            gn_prefetch(&geometry->leaf_boxes[index], sizeof(gn_bvh_node));
        }
}

static void walk_child(const walk *w, uint32_t child, const gn_window_list *list);

static void walk_singles(const walk *w, const gn_extents *extents, unsigned index, uint32_t child,
                         gn_window_list *list)
{
    while (list->count > 0) {
        gn_window_list singles;
        w->stream->split(w->stream, extents, index, list, &singles);
        if (singles.count == 0)
            return;
        walk_child(w, child, &singles);
    }
}

static void walk_node(const walk *w, const gn_bvh_node *node, const gn_window_list *list)
{
    gn_stream *stream = w->stream;
    gn_extents extents;
    int32_t met[GN_COUNT(list->items)];
    unsigned left = project_children(w, node, &extents);
    left &= stream->view.widening > 0
                ? meet_children(stream, stream->view.widening, &extents, list, met)
                : meet_children(stream, 0, &extents, list, met);
    if (w->caster && !w->cluster)
        prefetch_clusters(&w->caster->instance.mesh->geometry, node, left);
    while (left) {
        const unsigned next = w->cluster
                                  ? (unsigned)__builtin_ctz(left)
                                  : next_child(&extents, left, stream->view.query->nearest_first);
        left &= ~(1u << next);
        gn_window_list own;
        select_windows(list, met, next, &own);
        if (stream->split && !w->cluster)
            walk_singles(w, &extents, next, node->children[next], &own);
        stream->narrow(stream, &extents, next, &own);
        if (own.count == 0)
            continue;
        gn_leaf leaf;
        if (!w->cluster)
            walk_child(w, node->children[next], &own);
        else if (gn_leaf_place(&leaf, &stream->view, w->caster, w->cluster, node->children[next]))
            stream->draw_leaf(stream, &leaf, &own);
    }
}

/* A choice as a view sees it. */
typedef struct placed_choice {
    float bottom, top; /* the heights of its sphere */
    float shift;       /* how far its coarse version strays on the image plane */
} placed_choice;

static placed_choice place_choice(const walk *w, const gn_choice *choice)
{
    const float scale = w->caster->instance.scale, per_distance = w->stream->view.per_distance;
    const float *row = w->to_view.m[2], error = choice->error * scale;
    const float z = row[0] * choice->center[0] + row[1] * choice->center[1] +
                    row[2] * choice->center[2] + row[3],
                reach = choice->radius * scale + error + w->margin;
    const float top_w = GN_MAX(1 - (z + reach) * per_distance, GN_LEAST_W);
    return (placed_choice){(z - reach) / GN_MAX(1 - (z - reach) * per_distance, GN_LEAST_W),
                           (z + reach) / top_w, error / top_w};
}

/* The height from which on a window's penumbrae are wide enough to hide a coarse version's error.
 */
static float split_height(const gn_window *window, float widening, float shift)
{
    return window->high[GN_HEIGHT] +
           GN_MAX((shift - window->detail) / (2 * window->penumbra_detail * widening),
                  LEAST_SPLIT * shift);
}

/* Receivers that may be close to the surface take the level of detail that the camera sees, since
 * they could lie behind any other. The rest take the coarsest that their shadows allow. Under a
 * light with a size that depends on the height, so a window may take the coarse version of what is
 * high above it, and the fine one of the rest. */
static void walk_choice(const walk *w, const gn_choice *choice, const gn_window_list *list)
{
    gn_stream *stream = w->stream;
    const gn_instance *instance = &w->caster->instance;
    const bool seen_coarse = gn_detail_takes_coarse(stream->view.query->fragments->detail, choice,
                                                    &instance->to_camera, instance->scale);
    const placed_choice c = place_choice(w, choice);
    const float widening = stream->view.widening;
    gn_window_list coarse, fine;
    struct split {
        gn_window *window;
        float bottom, top;
    } splits[GN_STREAM_WINDOWS];
    int coarse_count = 0, fine_count = 0, split_count = 0;
    for (int i = 0; i < list->count; i++) {
        const int32_t item = list->items[i];
        gn_window *window = &stream->windows[item];
        const float gap = c.bottom - window->high[GN_HEIGHT];
        const bool whole =
            gap > 0 && window->detail > 0
                ? c.shift <= window->detail + 2 * window->penumbra_detail * widening * gap
                : seen_coarse;
        bool partly =
            !whole && window->penumbra_detail > 0 && window->detail > 0 && instance->solid;
        if (partly) {
            const float height = split_height(window, widening, c.shift);
            partly = height + SPLIT_OVERLAP * c.shift < GN_MIN(c.top, window->top);
            if (partly) {
                splits[split_count++] = (struct split){window, window->bottom, window->top};
                window->bottom = height;
            }
        }
        if (stream->simplified && (partly || (whole && gap > 0 && c.shift > window->detail)))
            stream->simplified[item] = true;
        coarse.items[coarse_count] = fine.items[fine_count] = item;
        coarse_count += whole || partly;
        fine_count += !whole;
    }
    coarse.count = coarse_count;
    fine.count = fine_count;
    stream->raised += split_count;
    if (coarse_count > 0)
        walk_child(w, choice->coarse, &coarse);
    stream->raised -= split_count;
    for (const struct split *s = splits; s < splits + split_count; s++) {
        s->window->top = s->window->bottom + SPLIT_OVERLAP * c.shift;
        s->window->bottom = s->bottom;
    }
    if (fine_count > 0)
        walk_child(w, choice->fine, &fine);
    for (const struct split *s = splits; s < splits + split_count; s++)
        s->window->top = s->top;
}

/* Whether parallel rays would leave a closed mesh through every face of a cluster. */
GN_INLINE bool is_culled(const walk *w, const gn_cluster *cluster)
{
    const gn_float4 axis = {cluster->axis[0], cluster->axis[1], cluster->axis[2]};
    return gn_dot3(axis, w->outwards) > cluster->spread + CONE_MARGIN;
}

static void walk_cluster(const walk *outer, uint32_t index, const gn_window_list *list)
{
    const gn_geometry *geometry = &outer->caster->instance.mesh->geometry;
    const gn_cluster *cluster = &geometry->clusters[index];
    if (is_culled(outer, cluster))
        return;
    gn_cluster_prefetch(geometry, cluster);
    gn_leaf leaf;
    if (cluster->triangle_count > GN_WIDE) {
        walk w = *outer;
        w.cluster = cluster;
        walk_node(&w, &geometry->leaf_boxes[index], list);
    } else if (gn_leaf_place(&leaf, &outer->stream->view, outer->caster, cluster,
                             cluster->first_triangle)) {
        outer->stream->draw_leaf(outer->stream, &leaf, list);
    }
}

/* A ray from outside a closed mesh can only get in through a front face, so the faces through which
 * it would leave are culled. The receivers are outside if the camera that sees them is. */
static void walk_draw(gn_stream *stream, uint32_t draw, const gn_window_list *list)
{
    const gn_caster_query *query = stream->view.query;
    if (!(gn_draw_categories(query->list, draw) & query->categories))
        return;
    gn_caster caster;
    gn_instance_init(&caster.instance, query->list, draw);
    const gn_instance *instance = &caster.instance;
    const gn_geometry *geometry = &instance->mesh->geometry;
    caster.to_view = compose(&stream->view.to_view, &instance->to_camera);
    caster.draw = draw;
    caster.margin = GN_MAX(2 * instance->position_error, FLT_MIN);
    caster.culled_sign = !instance->seen_from_outside || query->unseen ? 0
                         : instance->mirrored                          ? -1
                                                                       : 1;
    walk w = {stream, geometry->tree.items, caster.to_view, 2 * caster.margin, .caster = &caster};
    if (stream->view.per_distance == 0 && stream->view.widening == 0) {
        const gn_float4 along = gn_cross3(row_of(&w.to_view, 0), row_of(&w.to_view, 1));
        w.outwards = along * (caster.culled_sign / sqrtf(gn_dot3(along, along) + FLT_MIN));
    }
    walk_child(&w, geometry->root, list);
}

static void walk_child(const walk *w, uint32_t child, const gn_window_list *list)
{
    if (!(child & (GN_BVH_LEAF | GN_BVH_CHOICE)))
        walk_node(w, &w->nodes[child], list);
    else if (!w->caster)
        walk_draw(w->stream, child - GN_BVH_LEAF, list);
    else if (child & GN_BVH_LEAF)
        walk_cluster(w, child - GN_BVH_LEAF, list);
    else
        walk_choice(w, &w->caster->instance.mesh->geometry.choices[child - GN_BVH_CHOICE], list);
}

void gn_stream_walk(gn_stream *stream, const gn_window_list *list)
{
    const gn_light_view *view = &stream->view;
    const gn_draws *draws = &view->query->list->draws;
    /* The boxes include their own rounding, but not the view's. */
    const float margin =
        (fabsf(view->origin[0]) + fabsf(view->origin[1]) + fabsf(view->origin[2])) * 0x1p-20f;
    const walk w = {stream, draws->tree.items, compose(&view->to_view, &draws->from_tree),
                    .margin = margin};
    stream->raised = 0;
    if (draws->tree.count > 0 && list->count > 0)
        walk_node(&w, w.nodes, list);
}
