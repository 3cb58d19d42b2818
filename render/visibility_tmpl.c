/* The camera pass: depth and triangle ids per tile, handed on as patches of fragments. */
#include "base/error.h"
#include "base/vec.h"
#include "raster/bin.h"
#include "raster/piece.h"
#include "render/band.h"

enum { SOLID, BLENDED, MOST_LAYERS = 64 };

typedef struct pass {
    const gn_band *band;
    gn_view views[2];
    gn_grid grids[2];
} pass;

static gn_rect blocks_of(gn_rect pixels)
{
    return gn_blocks_under((gn_rect){0, 0, pixels.right - pixels.left, pixels.bottom - pixels.top});
}

/* Blocks outside the picture, or already empty in `over`, want nothing. */
static void begin_tile(const pass *p, gn_tile *tile, gn_rect blocks, gn_tile *under, gn_tile *over)
{
    gn_tile_begin(tile, p->band->tile_size, gn_pattern_get(p->band->sight.samples), true, FLT_MAX);
    tile->under = under;
    tile->over = over;
    for (int row = 0; row <= blocks.bottom; row++)
        for (int column = 0; column <= blocks.right; column++) {
            if (under)
                gn_tile_measure(under, column, row);
            if (over)
                gn_tile_measure(over, column, row);
            if (!over || over->near[row][column] > GN_NOTHING)
                tile->floor[row][column] = under ? under->far[row][column] : GN_NOTHING;
        }
}

/* Returns whether the tile had any fragment. */
static bool draw_layer(const pass *p, int kind, size_t group, gn_tile *tile,
                       gn_collector *collector)
{
    const size_t before = collector->group->patches.count;
    const gn_rect blocks = blocks_of(collector->pixels);
    gn_draw_tile(tile, &p->band->renderer->setup.stage.draws, &p->views[kind], &p->grids[kind],
                 (int)group % p->band->columns, (int)group / p->band->columns);
    for (int row = 0; row <= blocks.bottom; row++)
        for (int column = 0; column <= blocks.right; column++)
            gn_patches_from_block(collector, tile, column, row);
    collector->group->failed |= tile->failed;
    tile->failed = false;
    return collector->group->patches.count > before;
}

static int by_block_and_layer(const void *first, const void *second)
{
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        const gn_patch *patch = i ? second : first;
        /* The opaque layer, 0, wraps round to last. */
        keys[i] = (uint64_t)patch->y << 48 | (uint64_t)patch->x << 32 |
                  (uint64_t)(uint8_t)(patch->layer - 1) << 24 | patch->first;
    }
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

/* Depth peeling (Everitt 2001): the right order at every sample, whatever intersects what. */
static void peel(const pass *p, size_t group, gn_tile *solid, gn_worker *worker,
                 gn_collector *collector)
{
    for (int i = 0; i < 2; i++) {
        worker->layers[i] = worker->layers[i] ? worker->layers[i] : gn_tile_create();
        collector->group->failed |= !worker->layers[i];
    }
    for (int i = 0; i < MOST_LAYERS && !collector->group->failed; i++) {
        gn_tile *tile = worker->layers[i % 2];
        begin_tile(p, tile, blocks_of(collector->pixels), solid,
                   i ? worker->layers[(i + 1) % 2] : NULL);
        collector->layer = (uint8_t)(i + 1);
        if (!draw_layer(p, BLENDED, group, tile, collector))
            break;
    }
    if (collector->group->patches.count > 1)
        qsort(collector->group->patches.items, collector->group->patches.count, sizeof(gn_patch),
              by_block_and_layer);
}

static void bound_group(gn_group *group)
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
    gn_renderer *r = p->band->renderer;
    gn_group group = {.patches = r->groups.items[index].patches};
    group.patches.count = 0;
    gn_collector collector = {.band = p->band,
                              .group = &group,
                              .arena = &r->workers[thread].fragments,
                              .pixels = gn_band_tile(p->band, index)};
    gn_tile *tile = r->shop.tiles[thread];
    begin_tile(p, tile, blocks_of(collector.pixels), NULL, NULL);
    draw_layer(p, SOLID, index, tile, &collector);
    if (p->grids[BLENDED].bins[index].first)
        peel(p, index, tile, &r->workers[thread], &collector);
    bound_group(&group);
    r->groups.items[index] = group;
}

static bool prepare(pass *p, gn_band *band)
{
    gn_renderer *r = band->renderer;
    const gn_lens *lens = &band->receivers.lens;
    const int rows = (band->receivers.height + band->tile_size - 1) / band->tile_size;
    const size_t tiles = (size_t)rows * band->columns;
    if (!GN_SCRATCH(&r->bins, 2 * tiles) || !GN_RESERVE(&r->groups, tiles))
        return false;
    while (r->groups.count < tiles)
        r->groups.items[r->groups.count++] = (gn_group){0};
    band->receivers.groups = r->groups.items;
    band->receivers.group_count = tiles;
    p->band = band;
    for (int kind = SOLID; kind <= BLENDED; kind++) {
        const double scale_u = 1.0 / lens->per_x, scale_v = 1.0 / lens->per_y;
        p->grids[kind] = (gn_grid){scale_u,
                                   scale_v,
                                   -lens->left * scale_u,
                                   -lens->top * scale_v - band->receivers.top,
                                   band->columns,
                                   rows,
                                   band->tile_size,
                                   band->tile_size,
                                   r->bins.items + kind * tiles};
        gn_grid_want_all(&p->grids[kind]);
        p->views[kind] = r->setup.camera;
        p->views[kind].layers = kind == SOLID ? band->sight.solid : band->sight.blended;
        p->views[kind].grids = &p->grids[kind];
        p->views[kind].grid_count = 1;
    }
    for (int i = 0; i < r->team.threads; i++)
        gn_arena_reset(&r->workers[i].fragments);
    gn_workshop_reset_arenas(&r->shop);
    return true;
}

bool gn_band_find_fragments(gn_band *band, gn_error *err)
{
    gn_renderer *r = band->renderer;
    gn_receivers *receivers = &band->receivers;
    pass p;
    if (!prepare(&p, band))
        return GN_FAIL_MEMORY(err);
    gn_bin_clusters(&r->setup.stage.draws, p.views, 2, &r->team, r->shop.arenas);
    gn_parallel(&r->team, receivers->group_count, draw_group, &p);
    for (gn_group *group = receivers->groups; group < receivers->groups + receivers->group_count;
         group++) {
        if (group->failed)
            return GN_FAIL_MEMORY(err);
        group->first = receivers->padded;
        receivers->padded += group->padded;
    }
    return gn_workshop_check(&r->shop, err);
}
