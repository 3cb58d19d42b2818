/* Walks the tree of draws and the meshes' trees from near to far, and draws the clusters that are
 * not culled on the way. */
#include "raster/draw.h"

#include "base/assert.h"
#include "base/vec.h"
#include "raster/cull.h"
#include "raster/draw_state.h"

/* Large boxes interlock, so their children wait in a queue until nothing nearer is left. One that
 * spans fewer pixels than this is walked depth first, which costs less. */
enum { LEAST_QUEUED_PIXELS = 32 };

typedef struct walk {
    const gn_draws *draws;
    const gn_view *view;
    gn_frustum frustum;
    gn_transform to_tile;   /* from the shared space to clip space */
    gn_matrix tree_to_tile; /* the same from the space of the tree of draws */

    /* The rest is for drawing, and not for counting. */
    gn_draw_state *state;
    gn_walk_queue *queue;
    int queued_nodes, queued_draws, heap_size;
} walk;

/* The opacity that needs an alpha test, or NULL. A sample records only whether a surface is there,
 * so a constant alpha that passes makes no difference to it. */
static const gn_opacity *opacity_for(const gn_opacity *o)
{
    return o->alphas || o->colors || o->alpha < gn_opacity_cutoff(o) ? o : NULL;
}

/* Whether a cluster of a blended draw can be drawn as an opaque one, which is much faster. */
static bool is_solid(const gn_opacity *o, const gn_cluster *cluster)
{
    if (o->alphas || o->transmission > 0 || o->alpha < 1)
        return false;
    for (size_t i = 0; o->colors && i < cluster->vertex_count; i++)
        if (o->colors[4 * (cluster->first_vertex + i) + 3] < 1)
            return false;
    return true;
}

static walk begin_walk(const gn_draws *draws, const gn_view *view, const gn_grid *grid, int column,
                       int row)
{
    GN_ASSERT(column >= 0 && column < grid->columns && row >= 0 && row < grid->rows);
    walk w = {.draws = draws,
              .view = view,
              .frustum = {view->perspective, view->nearest, (float)grid->size, 0, 1},
              .to_tile = gn_view_to_tile(view, grid, column, row)};
    const gn_transform from_tree = gn_transform_from_matrix(&draws->from_tree);
    const gn_transform tree_to_tile = gn_transform_mul(&w.to_tile, &from_tree);
    w.tree_to_tile = gn_matrix_from(&tree_to_tile);
    return w;
}

static void aim_cones(gn_placed_draw *placed, const gn_view *view, int culled_side)
{
    const gn_transform to_view = gn_transform_mul(&view->transform, &placed->draw.transform);
    const double volume = fabs(gn_transform_determinant(&to_view));
    if (!(volume > 0))
        return;
    const gn_transform cofactors = gn_transform_normals(&to_view);
    const gn_vec3 seen =
        view->perspective ? gn_scale(gn_transform_column(&to_view, 3), -1) : (gn_vec3){0, 0, 1};
    const gn_vec3 viewpoint = {gn_dot(gn_transform_column(&cofactors, 0), seen) / volume,
                               gn_dot(gn_transform_column(&cofactors, 1), seen) / volume,
                               gn_dot(gn_transform_column(&cofactors, 2), seen) / volume};
    gn_vec3_store(placed->viewpoint, view->perspective ? viewpoint : gn_normalize(viewpoint));
    placed->cone_side = (float)culled_side;
}

static void aim_squares(gn_placed_draw *placed, const gn_view *view)
{
    const gn_transform to_view = gn_transform_mul(&view->transform, &placed->draw.transform);
    const double half = placed->draw.geometry->point_radius;
    const gn_vec3 right = gn_scale(gn_normalize(gn_transform_row(&to_view, 0)), half);
    const gn_vec3 down = gn_scale(gn_normalize(gn_transform_row(&to_view, 1)), half);
    for (int k = 0; k < 4; k++)
        gn_vec3_store(placed->square[k],
                      gn_step(gn_scale(right, k & 1 ? 1 : -1), down, k & 2 ? 1 : -1));
}

static void place_draw(gn_placed_draw *placed, const walk *w, uint32_t index)
{
    gn_draw *draw = &placed->draw;
    w->draws->get(draw, w->draws->source, index);
    placed->index = index;
    placed->to_clip = gn_transform_mul(&w->to_tile, &draw->transform);
    placed->to_clip_rounded = gn_matrix_from(&placed->to_clip);
    placed->to_shared = gn_matrix_from(&draw->transform);
    const int culled_side = gn_view_culled_side(w->view, draw);
    /* With y down, a back face runs clockwise and has a positive area. */
    placed->culled_sign = draw->mirrored ? -culled_side : culled_side;
    placed->cone_side = 0;
    if (culled_side && draw->geometry->cluster_count > 1)
        aim_cones(placed, w->view, culled_side);
    if (draw->geometry->point_radius > 0)
        aim_squares(placed, w->view);
}

/* Follows a child code of a mesh's tree through any choices, to a node or a cluster. */
GN_INLINE uint32_t choose_level(const walk *w, const gn_placed_draw *placed, uint32_t code)
{
    while ((code & (GN_BVH_LEAF | GN_BVH_CHOICE)) == GN_BVH_CHOICE) {
        const gn_choice *choice = &placed->draw.geometry->choices[code - GN_BVH_CHOICE];
        code =
            gn_detail_takes_coarse(w->view->detail, choice, &placed->to_shared, placed->draw.scale)
                ? choice->coarse
                : choice->fine;
    }
    return code;
}

static void open_node_of_draws(const walk *w, uint32_t index, gn_children *children)
{
    const gn_draws *draws = w->draws;
    unsigned waiting =
        gn_cull_children(&w->frustum, &w->tree_to_tile, &draws->tree.items[index], children);
    GN_EACH_BIT (place, waiting) {
        const unsigned categories = gn_draws_categories_below(draws, children->codes[place]);
        waiting ^= (unsigned)!(categories & w->view->categories) << place;
        if (children->codes[place] & GN_BVH_LEAF)
            draws->prefetch(draws->source, children->codes[place] - GN_BVH_LEAF);
    }
    children->waiting = waiting;
}

static void open_node_of_mesh(const walk *w, const gn_placed_draw *placed, uint32_t index,
                              gn_children *children)
{
    const gn_geometry *geometry = placed->draw.geometry;
    unsigned waiting = gn_cull_children(&w->frustum, &placed->to_clip_rounded,
                                        &geometry->tree.items[index], children);
    GN_EACH_BIT (place, waiting) {
        const uint32_t code = children->codes[place] =
            choose_level(w, placed, children->codes[place]);
        if (code & GN_BVH_LEAF && placed->cone_side != 0)
            waiting ^= (unsigned)gn_cull_by_cone(placed, &geometry->clusters[code - GN_BVH_LEAF],
                                                 w->frustum.perspective)
                       << place;
    }
    children->waiting = waiting;
}

/* Finds the children that may show, whatever is in front of them. The node is in the tree of draws
 * if `placed` is NULL. */
GN_INLINE void open_node(const walk *w, const gn_placed_draw *placed, uint32_t index,
                         gn_children *children)
{
    children->placed = placed;
    if (placed)
        open_node_of_mesh(w, placed, index, children);
    else
        open_node_of_draws(w, index, children);
}

static size_t count_below(const walk *w, const gn_placed_draw *placed, uint32_t code, size_t most)
{
    if (code & GN_BVH_LEAF) {
        if (placed)
            return 1;
        gn_placed_draw own;
        place_draw(&own, w, code - GN_BVH_LEAF);
        return count_below(w, &own, choose_level(w, &own, own.draw.geometry->root), most);
    }
    gn_children children;
    open_node(w, placed, code, &children);
    size_t count = 0;
    GN_EACH_BIT (place, children.waiting)
        if ((count += count_below(w, placed, children.codes[place], most - count)) == most)
            break;
    return count;
}

static bool has_draws_for(const gn_draws *draws, const gn_view *view)
{
    return draws->tree.count > 0 && draws->node_categories[0] & view->categories;
}

size_t gn_count_clusters(const gn_draws *draws, const gn_view *view, const gn_grid *grid,
                         int column, int row, size_t most)
{
    GN_ASSERT(most > 0);
    if (!has_draws_for(draws, view))
        return 0;
    const walk w = begin_walk(draws, view, grid, column, row);
    return count_below(&w, NULL, 0, most);
}

GN_INLINE gn_rect pixels_of(const gn_children *children, int place)
{
    const uint32_t bytes = (uint32_t)children->pixels[place];
    return (gn_rect){(int)(bytes & 255), (int)(bytes >> 8 & 255), (int)(bytes >> 16 & 255),
                     (int)(bytes >> 24)};
}

static void find_below(const walk *w, uint32_t node, gn_draw_found *found, void *context)
{
    gn_children children;
    open_node(w, NULL, node, &children);
    GN_EACH_BIT (place, children.waiting) {
        const uint32_t code = children.codes[place];
        if (code & GN_BVH_LEAF)
            found(context, code - GN_BVH_LEAF, pixels_of(&children, (int)place));
        else
            find_below(w, code, found, context);
    }
}

void gn_find_draws(const gn_draws *draws, const gn_view *view, const gn_grid *grid, int column,
                   int row, gn_draw_found *found, void *context)
{
    if (!has_draws_for(draws, view))
        return;
    const walk w = begin_walk(draws, view, grid, column, row);
    find_below(&w, 0, found, context);
}

/* The id of a cluster's first triangle, or 0 if the tile has no ids or memory left. */
static int32_t number_cluster(gn_tile *tile, const gn_draws *draws, gn_numbered_cluster cluster)
{
    if (draws->first_ids)
        return (int32_t)(draws->first_ids[cluster.draw] + cluster.first_triangle);
    if (!tile->with_ids)
        return 1;
    if (tile->numbered.count == GN_MOST_NUMBERED_CLUSTERS)
        tile->out_of_ids = true;
    else if (GN_PUSH(&tile->numbered, cluster))
        return (int32_t)tile->numbered.count * GN_CLUSTER_TRIANGLES;
    else
        tile->failed = true;
    return 0;
}

static void draw_cluster(const walk *w, const gn_placed_draw *placed, uint32_t index)
{
    gn_draw_state *state = w->state;
    const gn_draw *draw = &placed->draw;
    const gn_cluster *cluster = &draw->geometry->clusters[index];
    state->first_id = number_cluster(state->tile, w->draws,
                                     (gn_numbered_cluster){placed->index, cluster->first_triangle});
    if (!state->first_id)
        return;
    state->placed = placed;
    state->cluster = cluster;
    if (state->tile->abuffer) {
        state->first_id |= GN_BLENDED_ID;
        state->opacity = is_solid(&draw->opacity, cluster) ? NULL : &draw->opacity;
    } else {
        state->opacity = draw->solid ? NULL : opacity_for(&draw->opacity);
    }
    gn_draw_cluster(state);
    state->placed = NULL; /* may point into a caller's stack */
    state->opacity = NULL;
}

/* The key of the nearest child that is waiting; there must be one. */
GN_INLINE int32_t nearest_key(const gn_children *children)
{
    gn_vi most = gn_splati(INT32_MIN);
    for (int i = 0; i < GN_BVH_WIDTH; i += GN_LANES)
        most = gn_selecti(gn_lanes_of(children->waiting >> i),
                          gn_maxi(gn_loadi(children->keys + i), most), most);
    for (int step = GN_LANES / 2; step > 0; step /= 2)
        most = gn_maxi(most, gn_permute(most, gn_ramp(0) ^ step));
    return most[0];
}

GN_INLINE int place_of(int32_t key)
{
    return key & (GN_BVH_WIDTH - 1);
}

/* Sorted by depth, children come from all over memory. */
GN_INLINE void prefetch_child(const walk *w, const gn_children *children, int place)
{
    const uint32_t code = children->codes[place];
    if (!children->placed) {
        if (!(code & GN_BVH_LEAF))
            gn_prefetch(&w->draws->tree.items[code], sizeof(gn_bvh_node));
        return;
    }
    const gn_geometry *geometry = children->placed->draw.geometry;
    if (!(code & GN_BVH_LEAF)) {
        gn_prefetch(&geometry->tree.items[code], sizeof(gn_bvh_node));
        return;
    }
    gn_cluster_prefetch(geometry, &geometry->clusters[code - GN_BVH_LEAF]);
}

static int64_t heap_entry(int32_t key, int node)
{
    return (int64_t)key * ((int64_t)1 << 32) + node;
}

static void heap_add(walk *w, int64_t entry)
{
    int64_t *heap = w->queue->heap;
    int at = w->heap_size++;
    for (; at > 0 && heap[(at - 1) / 2] < entry; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static void heap_replace_first(walk *w, int64_t entry)
{
    int64_t *heap = w->queue->heap;
    int at = 0;
    heap[w->heap_size] = INT64_MIN;
    for (int below = 1; below < w->heap_size; below = 2 * at + 1) {
        below += heap[below + 1] > heap[below];
        if (heap[below] < entry)
            break;
        heap[at] = heap[below];
        at = below;
    }
    heap[at] = entry;
}

static void visit_child(walk *w, const gn_children *children, int place, bool may_queue);

/* `placed` must be in the queue if the node may be. */
static void visit_node(walk *w, const gn_placed_draw *placed, uint32_t index, bool may_queue)
{
    if (may_queue && w->queued_nodes < GN_QUEUED_NODES) {
        gn_children *queued = &w->queue->nodes[w->queued_nodes];
        open_node(w, placed, index, queued);
        if (queued->waiting)
            heap_add(w, heap_entry(nearest_key(queued), w->queued_nodes++));
        return;
    }
    gn_children children;
    open_node(w, placed, index, &children);
    while (children.waiting) {
        const int place = place_of(nearest_key(&children));
        children.waiting ^= 1U << place;
        visit_child(w, &children, place, false);
    }
}

static void visit_draw(walk *w, uint32_t index, bool may_queue)
{
    gn_placed_draw own;
    may_queue &= w->queued_draws < GN_QUEUED_DRAWS;
    gn_placed_draw *placed = may_queue ? &w->queue->draws[w->queued_draws] : &own;
    place_draw(placed, w, index);
    const uint32_t code = choose_level(w, placed, placed->draw.geometry->root);
    if (code & GN_BVH_LEAF) {
        draw_cluster(w, placed, code - GN_BVH_LEAF);
        return;
    }
    w->queued_draws += may_queue;
    visit_node(w, placed, code, may_queue);
}

static void visit_child(walk *w, const gn_children *children, int place, bool may_queue)
{
    const uint32_t code = children->codes[place];
    const gn_rect pixels = pixels_of(children, place);
    if (gn_cull_is_occluded(w->state->tile, pixels, children->nearest[place]))
        return;
    may_queue &=
        GN_MAX(pixels.right - pixels.left, pixels.bottom - pixels.top) + 1 >= LEAST_QUEUED_PIXELS;
    if (!(code & GN_BVH_LEAF))
        visit_node(w, children->placed, code, may_queue);
    else if (children->placed)
        draw_cluster(w, children->placed, code - GN_BVH_LEAF);
    else
        visit_draw(w, code - GN_BVH_LEAF, may_queue);
}

static void empty_queue(walk *w)
{
    const int64_t *heap = w->queue->heap;
    while (w->heap_size > 0) {
        const int node = (int)(heap[0] & INT32_MAX), place = place_of((int32_t)(heap[0] >> 32));
        gn_children *children = &w->queue->nodes[node];
        children->waiting ^= 1U << place;
        heap_replace_first(w, children->waiting ? heap_entry(nearest_key(children), node)
                                                : heap[--w->heap_size]);
        if (w->heap_size > 0)
            prefetch_child(w, &w->queue->nodes[heap[0] & INT32_MAX],
                           place_of((int32_t)(heap[0] >> 32)));
        visit_child(w, children, place, true);
    }
}

/* Narrows the walk from whole pixels to the tile's samples. */
static void fit_to_samples(walk *w, const gn_pattern *pattern)
{
    int least = 16, most = 0;
    for (int s = 0; s < pattern->count; s++) {
        least = GN_MIN(least, GN_MIN(pattern->x[s], pattern->y[s]));
        most = GN_MAX(most, GN_MAX(pattern->x[s], pattern->y[s]));
    }
    w->frustum.first_sample = (float)least / 16;
    w->frustum.last_sample = (float)most / 16;
    w->state->rounding = (gn_pixel_rounding){(1 << GN_SUBPIXEL_BITS) - 1 - 16 * most, -16 * least};
}

/* Draws what lies below a child code of the tree of draws. */
static void draw_below(gn_tile *tile, const gn_draws *draws, uint32_t code, const gn_view *view,
                       const gn_grid *grid, int column, int row)
{
    /* The depth-only variant of the kernels has one sample and a constant pitch. */
    GN_ASSERT(tile->with_ids || tile->size == GN_MAX_TILE);
    GN_ASSERT(tile->with_ids || (tile->pattern->count == 1 && !tile->abuffer));
    GN_ASSERT(tile->size == grid->size);
    for (int i = 0; i < tile->size / GN_BLOCK_HEIGHT; i++)
        tile->wanted[i] = ~gn_blocks_nearer(tile->cull_nearness[i], gn_splat(FLT_MAX / 2));
    if (!has_draws_for(draws, view))
        return;
    gn_draw_state state;
    state.tile = tile;
    state.view = view;
    walk w = begin_walk(draws, view, grid, column, row);
    w.state = &state;
    w.queue = tile->queue;
    fit_to_samples(&w, tile->pattern);
    if (code & GN_BVH_LEAF)
        visit_draw(&w, code - GN_BVH_LEAF, true);
    else
        visit_node(&w, NULL, code, true);
    empty_queue(&w);
}

void gn_draw_tile(gn_tile *tile, const gn_draws *draws, const gn_view *view, const gn_grid *grid,
                  int column, int row)
{
    draw_below(tile, draws, 0, view, grid, column, row);
}

void gn_draw_single(gn_tile *tile, const gn_draws *draws, uint32_t index, const gn_view *view,
                    const gn_grid *grid, int column, int row)
{
    draw_below(tile, draws, GN_BVH_LEAF + index, view, grid, column, row);
}
