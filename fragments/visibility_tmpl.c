#include "fragments/visibility.h"

#include "base/error.h"
#include "base/vec.h"
#include "fragments/collect.h"
#include "raster/draw.h"

enum { OPAQUE, BLENDED };

/* Blended surfaces are drawn over this many of a tile's samples at a time. A layer of the A-buffer
 * then takes 200 kB. */
enum { ABUFFER_SAMPLES = 1 << 14 };

typedef struct pass {
    const gn_fragment_buffer *fragments;
    gn_raster_context *raster;
    gn_fragment_storage *storage;
    size_t enough_fragments;
    bool merges, bare;
    gn_view views[2];
    gn_grid grid;
} pass;

static void draw_kind(const pass *p, int kind, size_t group, gn_tile *tile)
{
    gn_draw_tile(tile, &p->fragments->list->draws, &p->views[kind], &p->grid,
                 (int)group % p->fragments->columns, (int)group / p->fragments->columns);
}

static bool has_blended(const pass *p, size_t group)
{
    return gn_count_clusters(&p->fragments->list->draws, &p->views[BLENDED], &p->grid,
                             (int)group % p->fragments->columns, (int)group / p->fragments->columns,
                             1) > 0;
}

static void collect(gn_collector *collector, gn_tile *tile, gn_rect blocks)
{
    for (int row = blocks.top; row <= blocks.bottom; row++)
        for (int column = 0; column <= blocks.right; column++)
            gn_collect_block(collector, tile, column, row);
}

static void draw_and_collect(const pass *p, size_t group, gn_tile *tile, gn_abuffer *abuffer,
                             gn_collector *collector)
{
    const gn_rect pixels = collector->pixels;
    const gn_rect blocks =
        gn_blocks_under((gn_rect){0, 0, pixels.right - pixels.left, pixels.bottom - pixels.top});
    /* Blocks outside the picture cull everything. */
    gn_tile_begin(tile, p->fragments->tile_size, gn_pattern_get(p->fragments->samples), true,
                  FLT_MAX);
    gn_tile_want(tile, blocks);
    draw_kind(p, OPAQUE, group, tile);
    if (!has_blended(p, group)) {
        collect(collector, tile, blocks);
        return;
    }
    const int rows = ABUFFER_SAMPLES / (GN_BLOCK_HEIGHT * tile->size * p->fragments->samples);
    for (int top = 0; top <= blocks.bottom; top += rows) {
        const gn_rect part = {0, top, blocks.right, GN_MIN(top + rows - 1, blocks.bottom)};
        gn_abuffer_begin(abuffer, tile, part);
        draw_kind(p, BLENDED, group, tile);
        collect(collector, tile, part);
    }
}

/* Whether the rows of tiles above one have filled the band. While they are being drawn, the answer
 * can only turn from no to yes, so timing has no part in where the band ends. */
static bool is_full_above(const pass *p, size_t row)
{
    size_t sum = 0;
    for (size_t i = 0; i < row; i++)
        sum += atomic_load_explicit(&p->storage->row_fragments.items[i], memory_order_relaxed);
    return sum >= p->enough_fragments;
}

static void bound_group(gn_patch_group *group)
{
    gn_box box = GN_EMPTY_BOX;
    for (size_t i = 0; i < group->patches.count; i++) {
        const gn_patch *patch = &group->patches.items[i];
        const gn_vec3 center = gn_vec3_from(patch->center),
                      reach = {patch->radius, patch->radius, patch->radius};
        box = gn_box_union(box, (gn_box){gn_sub(center, reach), gn_add(center, reach)});
    }
    box = gn_box_empty(box) ? (gn_box){{0, 0, 0}, {0, 0, 0}} : box;
    gn_vec3_store(group->center, gn_box_center(box));
    group->radius = (float)gn_box_radius(box);
}

static void draw_group(void *context, size_t index, int thread)
{
    const pass *p = context;
    const size_t row = index / p->fragments->columns;
    if (is_full_above(p, row))
        return;
    gn_patch_group group = {.patches = p->fragments->groups[index].patches};
    group.patches.count = 0;
    gn_collector collector = {.list = p->fragments->list,
                              .samples = p->fragments->samples,
                              .merges = p->merges,
                              .bare = p->bare,
                              .group = &group,
                              .arena = &p->storage->threads[thread].words,
                              .pixels = gn_group_pixels(p->fragments, index)};
    gn_tile *tile = p->raster->tiles[thread];
    draw_and_collect(p, index, tile, &p->storage->threads[thread].abuffer, &collector);
    atomic_fetch_add_explicit(&p->storage->row_fragments.items[row], group.padded,
                              memory_order_relaxed);
    bound_group(&group);
    p->fragments->groups[index] = group;
}

/* Gives the pass its grid, a view for the opaque draws, and another for the blended. */
static void prepare_views(pass *p, const gn_visibility_desc *desc)
{
    const gn_fragment_buffer *fragments = p->fragments;
    p->grid =
        gn_camera_grid(&fragments->list->space, desc->top, fragments->height, desc->tile_size);
    for (int kind = OPAQUE; kind <= BLENDED; kind++) {
        p->views[kind] = fragments->list->camera;
        p->views[kind].categories = kind == OPAQUE ? desc->opaque : desc->blended;
        p->views[kind].detail = desc->detail;
    }
}

static bool reset_storage(gn_fragment_storage *storage, size_t rows, size_t tiles)
{
    storage->uses++;
    if (!GN_SCRATCH(&storage->row_fragments, rows) || !GN_RESERVE(&storage->groups, tiles))
        return false;
    for (size_t i = 0; i < rows; i++)
        atomic_init(&storage->row_fragments.items[i], 0);
    while (storage->groups.count < tiles)
        storage->groups.items[storage->groups.count++] = (gn_patch_group){0};
    for (int i = 0; i < storage->thread_count; i++)
        gn_arena_reset(&storage->threads[i].words);
    return true;
}

bool gn_find_fragments(const gn_draw_list *list, const gn_visibility_desc *desc,
                       gn_raster_context *raster, gn_fragment_storage *storage,
                       gn_fragment_buffer *fragments, gn_error *err)
{
    const int size = desc->tile_size, columns = (list->space.width + size - 1) / size;
    const int height = GN_MIN(desc->height, list->space.height - desc->top);
    const size_t rows = (height + size - 1) / size, tiles = rows * columns;
    GN_ASSERT(size * size * desc->samples <= GN_TILE_CAPACITY);
    if (!reset_storage(storage, rows, tiles))
        return GN_FAIL_MEMORY(err);
    *fragments = (gn_fragment_buffer){.list = list,
                                      .lens = list->space.lens,
                                      .detail = desc->detail,
                                      .width = list->space.width,
                                      .top = desc->top,
                                      .height = height,
                                      .samples = desc->samples,
                                      .tile_size = size,
                                      .columns = columns,
                                      .groups = storage->groups.items,
                                      .group_count = tiles};
    pass p = {.fragments = fragments,
              .raster = raster,
              .storage = storage,
              .enough_fragments = desc->enough_fragments,
              .merges = desc->merges,
              .bare = desc->bare};
    prepare_views(&p, desc);
    gn_raster_context_reset(raster);
    gn_parallel_tiles(raster->team, tiles, draw_group, &p);
    if (!gn_raster_context_check(raster, err))
        return false;
    size_t kept = 1;
    while (kept < rows && !is_full_above(&p, kept))
        kept++;
    fragments->height = GN_MIN(height, (int)kept * size);
    fragments->group_count = kept * columns;
    for (gn_patch_group *group = fragments->groups;
         group < fragments->groups + fragments->group_count; group++) {
        if (group->failed)
            return GN_FAIL_MEMORY(err);
        group->first = fragments->padded;
        fragments->padded += group->padded;
    }
    return true;
}
