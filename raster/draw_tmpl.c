/* Draws the clusters of one bin. */
#include "base/vec.h"
#include "raster/piece.h"

/* Hierarchical depth (Greene et al. 1993) with one level: the blocks. */
static bool is_hidden(gn_tile *tile, const gn_bin_entry *entry)
{
    const gn_rect blocks = {entry->left, entry->top, entry->right, entry->bottom};
    const gn_vf nearest = gn_splat(entry->nearest);
    GN_EACH_BIT (row, gn_tile_wanted_rows(tile, blocks))
        GN_EACH_BIT (column,
                     gn_rect_columns(blocks) & ~gn_blocks_nearer(tile->floor[row], nearest)) {
            gn_tile_measure(tile, (int)column, (int)row);
            if (entry->nearest >= tile->floor[row][column])
                return false;
        }
    return true;
}

/* Ascends from near to far, and then by cluster, so the order never depends on the threads. */
static uint64_t sort_key(const gn_bin_entry *entry)
{
    uint32_t bits;
    memcpy(&bits, &entry->nearest, sizeof bits);
    const uint32_t farness = bits >> 31 ? bits : ~bits & INT32_MAX;
    return (uint64_t)farness << 32 | entry->cluster;
}

/* A merge sort, which unlike qsort needs no call or branch per comparison. `items` has room for
 * twice the count. Returns the half that holds the result. */
static const gn_queued *sort_queue(gn_queued *items, size_t count)
{
    gn_queued *from = items, *to = items + count;
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run) {
            const size_t middle = GN_MIN(start + run, count), end = GN_MIN(middle + run, count);
            size_t a = start, b = middle, out = start;
            while (a < middle && b < end) {
                const bool second = from[b].key < from[a].key;
                to[out++] = from[second ? b : a];
                a += !second;
                b += second;
            }
            for (size_t rest = a < middle ? a : b; out < end;)
                to[out++] = from[rest++];
        }
        gn_queued *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static const gn_queued *queue_bin(gn_tile *tile, const gn_bin *bin)
{
    tile->queue.count = 0;
    for (const gn_bin_entry *entry = bin->first; entry; entry = entry->next) {
        __builtin_prefetch(entry->next);
        if (!is_hidden(tile, entry) && !GN_PUSH(&tile->queue, (gn_queued){sort_key(entry), entry}))
            return NULL;
    }
    if (!GN_RESERVE(&tile->queue, 2 * tile->queue.count + 1))
        return NULL;
    return sort_queue(tile->queue.items, tile->queue.count);
}

static gn_reach reach_of(const gn_tile *tile)
{
    if (tile->probes)
        return (gn_reach){0, 0};
    int least = 16, most = 0;
    for (int s = 0; s < tile->pattern->count; s++) {
        least = GN_MIN(least, GN_MIN(tile->pattern->x[s], tile->pattern->y[s]));
        most = GN_MAX(most, GN_MAX(tile->pattern->x[s], tile->pattern->y[s]));
    }
    return (gn_reach){(1 << GN_SUBPIXEL_BITS) - 1 - 16 * most, -16 * least};
}

static gn_transform view_to_tile(const gn_view *view, const gn_grid *grid, int column, int row)
{
    const int w = view->perspective ? 2 : 3;
    gn_transform projection = gn_scaling((gn_vec3){grid->scale_u, grid->scale_v, 1});
    projection.m[0][w] = grid->offset_u - column * grid->step;
    projection.m[1][w] = grid->offset_v - row * grid->step;
    return gn_transform_mul(&projection, &view->transform);
}

/* Samples only ask whether a surface is there at all. */
static const gn_opacity *opacity_for(const gn_tile *tile, const gn_opacity *o)
{
    const bool varies = o && (o->alphas || o->colors);
    return varies || tile->probes || (o && o->alpha < GN_MAX(o->cutoff, FLT_MIN)) ? o : NULL;
}

static const gn_cluster *cluster_of(const gn_draws *draws, const gn_bin_entry *entry)
{
    const gn_draw *draw = &draws->items[entry->draw];
    return &draw->geometry->clusters[entry->cluster - draw->first_cluster];
}

/* Sorted by depth, clusters come from all over memory. */
GN_INLINE void prefetch_cluster(const gn_draws *draws, const gn_bin_entry *entry)
{
    const gn_geometry *geometry = draws->items[entry->draw].geometry;
    const gn_cluster *cluster = cluster_of(draws, entry);
    for (size_t i = 0; i < 3 * (size_t)cluster->vertex_count; i += 16)
        __builtin_prefetch(geometry->positions + 3 * (size_t)cluster->first_vertex + i);
    for (size_t i = 0; geometry->corners && i < cluster->triangle_count; i += 16)
        __builtin_prefetch(geometry->corners + cluster->first_triangle + i);
}

void gn_draw_tile(gn_tile *tile, const gn_draws *draws, const gn_view *view, const gn_grid *grid,
                  int column, int row)
{
    for (int i = 0; i < tile->size / GN_BLOCK_HEIGHT; i++)
        tile->wanted[i] = ~gn_blocks_nearer(tile->floor[i], gn_splat(FLT_MAX / 2));
    const gn_queued *queue = queue_bin(tile, &grid->bins[row * grid->columns + column]);
    if (!queue) {
        tile->failed = true;
        return;
    }
    const gn_transform to_tile = view_to_tile(view, grid, column, row);
    gn_piece piece;
    piece.tile = tile;
    piece.view = view;
    piece.reach = reach_of(tile);
    piece.draw = NULL;
    for (size_t i = 0; i < tile->queue.count; i++) {
        const gn_bin_entry *entry = queue[i].entry;
        const gn_draw *draw = &draws->items[entry->draw];
        if (is_hidden(tile, entry))
            continue;
        if (!piece.draw || draw != piece.draw) {
            piece.draw = draw;
            piece.to_clip = gn_transform_mul(&to_tile, &draw->transform);
            piece.to_clip_rounded = gn_matrix_from(&piece.to_clip);
            piece.opacity = opacity_for(tile, draw->opacity);
            /* With y down, a back face runs clockwise and has a positive area. */
            piece.culled_sign = gn_view_culled_side(view, draw) * (draw->mirrored ? -1 : 1);
        }
        piece.cluster = cluster_of(draws, entry);
        if (i + 3 < tile->queue.count) {
            gn_prefetch(&draws->items[queue[i + 3].entry->draw], sizeof(gn_draw));
            prefetch_cluster(draws, queue[i + 1].entry);
            __builtin_prefetch(cluster_of(draws, queue[i + 2].entry));
        }
        gn_piece_draw(&piece);
    }
}
