/* Draws one page of a light's map: only the blocks that are read, and only what lies in front of
 * their readers. */
#include "raster/piece.h"
#include "shadow/lookup.h"

void gn_page_open(gn_page *page, const gn_footprint *footprint, float reach)
{
    gn_tile_expand(page->tile, gn_blocks_under(gn_page_texels(page, footprint, reach)));
}

static void lower_floors(gn_page *page, const gn_footprint *f)
{
    const gn_sweep *sweep = page->sweep;
    const gn_rect blocks = gn_blocks_under(gn_page_texels(page, f, sweep->reach));
    float floor = f->far - f->rise * sweep->reach;
    if (sweep->least_penumbra > 0)
        floor =
            f->far + sweep->least_penumbra / (2 * sweep->job.plan->softness * page->level->scale);
    /* These read what lies behind the receiver too. */
    if (sweep->job.plan->desc.mode == GN_SHADOW_VARIANCE || sweep->job.plan->desc.depth_bits < 32 ||
        sweep->planes == 0)
        floor = GN_NOTHING;
    for (int first = blocks.left & -GN_LANES; first <= blocks.right; first += GN_LANES) {
        const gn_vmask wanted = (gn_ramp(first) >= blocks.left) & (gn_ramp(first) <= blocks.right);
        const gn_vf lowered = gn_select(wanted, gn_splat(floor), gn_splat(FLT_MAX));
        for (int row = blocks.top; row <= blocks.bottom; row++)
            gn_store(&page->tile->floor[row][first],
                     gn_min(lowered, gn_load(&page->tile->floor[row][first])));
    }
}

void gn_page_round_depth(gn_tile *tile, const gn_face *face, int bits)
{
    const bool perspective = face->view.perspective;
    const float start = (float)face->start,
                step = (float)((face->end - face->start) / ((1 << bits) - 1));
    gn_tile_open(tile, gn_blocks_under((gn_rect){0, 0, tile->size - 1, tile->size - 1}));
    for (int i = 0; i < tile->size * tile->size; i += GN_LANES) {
        const gn_vf nearness = gn_load(tile->depth + i);
        const gn_vf z = perspective ? 1.0f / nearness : -nearness;
        const gn_vf rounded = gn_floor((z - start) / step + 0.5f) * step + start;
        gn_store(tile->depth + i,
                 gn_select(nearness == GN_NOTHING, nearness, gn_nearness_of(perspective, rounded)));
    }
}

static void find_others(gn_page *page)
{
    const gn_tile *tile = page->tile;
    const int32_t own = page->sweep->job.plan->bias.plane ? (int32_t)page->own_id : 0;
    for (int row = 0; row < tile->size / GN_BLOCK_HEIGHT; row++) {
        page->planar[row] = tile->planar[row];
        page->others[row] = ~tile->planar[row];
        for (int first = 0; first < GN_TILE_COLUMNS; first += GN_LANES) {
            const gn_vi owner = gn_loadi(&tile->owner[row][first]);
            page->others[row] |= gn_bits((owner != 0) & (owner != own)) << first;
        }
    }
}

void gn_page_draw(gn_page *page)
{
    const gn_sweep *sweep = page->sweep;
    gn_tile_begin(page->tile, sweep->size, gn_pattern_get(1), false, FLT_MAX);
    bool one_triangle = true;
    GN_EACH_FOOTPRINT (f, page) {
        lower_floors(page, f);
        page->own_id = page->own_id ? page->own_id : f->patch->id;
        one_triangle &= f->patch->id != 0 && f->patch->id == page->own_id;
    }
    if (sweep->exact) {
        page->tile->probes = page->probes;
        page->probes->own_id = one_triangle ? page->own_id : 0;
    }
    gn_draw_tile(page->tile, &sweep->job.stage->draws, &sweep->views[page->job.face],
                 page->level->grid, page->job.column, page->job.row);
    if (sweep->exact)
        return;
    if (sweep->job.plan->desc.depth_bits < 32)
        gn_page_round_depth(page->tile, &sweep->job.plan->faces[page->job.face],
                            sweep->job.plan->desc.depth_bits);
    find_others(page);
}

void gn_page_visit(gn_page *page, bool (*is_lit)(gn_page *page, const gn_footprint *run),
                   void (*visit)(gn_page *page, const gn_footprint *patch))
{
    const int column = page->level->pages.left + page->job.column,
              row = page->level->pages.top + page->job.row;
    GN_EACH_FOOTPRINT (run, page) {
        if (run->run == 1)
            visit(page, run);
        if (run->run == 1 || (is_lit && is_lit(page, run)))
            continue;
        for (int i = 0; i < run->run; i++) {
            const gn_footprint f = gn_footprint_in_run(page->sweep, run, i);
            if (column >= f.pages.left && column <= f.pages.right && row >= f.pages.top &&
                row <= f.pages.bottom)
                visit(page, &f);
        }
    }
}

void gn_page_darken(const gn_page *page, const gn_footprint *f)
{
    const gn_sweep *sweep = page->sweep;
    const size_t stride = sweep->job.receivers->padded;
    uint8_t *bytes = sweep->bytes + f->first;
    if (f->all_mine && f->pages.left == f->pages.right && f->pages.top == f->pages.bottom) {
        for (int plane = 0; plane < sweep->planes; plane++)
            memset(bytes + plane * stride, 0, f->patch->padded);
        return;
    }
    gn_lookup looks[GN_PATCH_VECTORS];
    gn_page_look(page, f->patch, looks);
    for (int i = 0; i < f->patch->padded; i += GN_LANES) {
        const gn_vmask mine = looks[i / GN_LANES].mine;
        for (int plane = 0; plane < sweep->planes; plane++)
            gn_darken_bytes(bytes + plane * stride + i, mine, gn_splati(0));
    }
}
