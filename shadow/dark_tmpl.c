/* Puts patches wholly in shadow, as far as they lie in a page. */
#include "shadow/lookup.h"

static void darken_whole(const gn_sweep *sweep, const gn_footprint *f)
{
    for (int plane = 0; plane < sweep->planes; plane++)
        memset(sweep->bytes + plane * sweep->job.receivers->padded + f->first, 0, f->patch->padded);
}

/* `looks` are in the level's texels. */
static void darken_part(const gn_sweep *sweep, const gn_footprint *f, const gn_lookup *looks,
                        int column, int row)
{
    const int step = gn_sweep_step(sweep);
    for (int i = 0; i < f->patch->padded; i += GN_LANES) {
        const gn_vmask mine = gn_look_within(&looks[i / GN_LANES], (float)(column * step),
                                             (float)(row * step), (float)step);
        for (int plane = 0; plane < sweep->planes; plane++)
            gn_darken_bytes(sweep->bytes + plane * sweep->job.receivers->padded + f->first + i,
                            mine, gn_splati(0));
    }
}

void gn_page_darken(const gn_page *page, const gn_footprint *f)
{
    const int column = page->level->pages.left + page->job.column,
              row = page->level->pages.top + page->job.row;
    if (f->all_mine && gn_footprint_pages(f) == 1) {
        darken_whole(page->sweep, f);
    } else if (f->darkness) {
        const int index =
            (row - f->pages.top) * (f->pages.right - f->pages.left + 1) + column - f->pages.left;
        if (atomic_fetch_or_explicit(&f->darkness->pages, 1u << index, memory_order_relaxed) == 0) {
            f->darkness->next = page->thread->dark;
            page->thread->dark = f->darkness;
        }
    } else {
        gn_lookup looks[GN_PATCH_VECTORS];
        gn_look_at_fragments(page->sweep, f, looks);
        darken_part(page->sweep, f, looks, column, row);
    }
}

void gn_sweep_darken(void *context, size_t index, int thread)
{
    (void)thread;
    const gn_sweep *sweep = context;
    gn_shadow_thread *finder = &sweep->job.shop->scratch->threads[index];
    for (const gn_darkness *dark = finder->dark; dark; dark = dark->next) {
        const gn_footprint *f = dark->footprint;
        if (dark->pages == (1u << gn_footprint_pages(f)) - 1) {
            darken_whole(sweep, f);
            continue;
        }
        gn_lookup looks[GN_PATCH_VECTORS];
        gn_look_at_fragments(sweep, f, looks);
        const unsigned columns = f->pages.right - f->pages.left + 1;
        GN_EACH_BIT (page, dark->pages)
            darken_part(sweep, f, looks, f->pages.left + (int)(page % columns),
                        f->pages.top + (int)(page / columns));
    }
    finder->dark = NULL;
}
