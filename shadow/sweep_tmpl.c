#include "shadow/sweep.h"

#include "base/error.h"
#include "base/vec.h"
#include "raster/bin.h"

enum {
    /* The bound on the tables of pages, about 32 MB. Past it, every level goes up by one. */
    MOST_PAGES = 1 << 20,
    READERS_PER_JOB = 512,
};

void gn_sweep_begin(gn_sweep *sweep, const gn_shadow_job *job, uint8_t *bytes)
{
    memset(sweep, 0, offsetof(gn_sweep, to_face));
    sweep->job = *job;
    sweep->size = GN_PAGE;
    sweep->layers = GN_LAYER_CASTS;
    sweep->bytes = bytes;
    sweep->planes = bytes ? 1 : 0;
    sweep->fresh = true;
    sweep->reads_depths = job->plan->desc.depth_bits < 32; /* which rounding may bring forward */
    for (int face = 0; face < job->plan->face_count; face++)
        sweep->to_face[face] = gn_matrix_from(&job->plan->faces[face].view.transform);
}

/* Texel 0 of a level lies a whole number of pages from the face's origin, and near the middle of
 * the image plane, where floats are finest. */
static void lay_out_levels(gn_sweep *sweep)
{
    const double step = gn_sweep_step(sweep);
    for (int i = 0; i < sweep->job.plan->face_count; i++) {
        const gn_face *face = &sweep->job.plan->faces[i];
        const float finest = (float)(1 / face->texel);
        for (int level = 0; level < GN_LEVELS; level++) {
            const double scale = finest / (double)((int64_t)1 << level);
            const double left = -face->origin_u * scale, top = -face->origin_v * scale;
            sweep->levels[i][level] =
                (gn_level){(float)scale, (float)(left - floor(left / step) * step),
                           (float)(top - floor(top / step) * step), GN_EMPTY_RECT, NULL};
            for (int thread = 0; thread < sweep->job.shop->team->threads; thread++)
                sweep->job.shop->scratch->threads[thread].pages[i][level] = GN_EMPTY_RECT;
        }
    }
}

/* Gives each level that is read a grid around its pages, and returns how many pages they hold. */
static size_t lay_out_grids(gn_sweep *sweep)
{
    const gn_shadow_scratch *scratch = sweep->job.shop->scratch;
    const int step = gn_sweep_step(sweep);
    size_t pages = 0;
    for (int face = 0; face < sweep->job.plan->face_count; face++) {
        gn_view *view = &sweep->views[face];
        *view = sweep->job.plan->faces[face].view;
        view->layers = sweep->layers;
        view->grids = sweep->grids[face];
        for (int i = 0; i < GN_LEVELS; i++) {
            gn_level *level = &sweep->levels[face][i];
            for (int thread = 0; thread < sweep->job.shop->team->threads; thread++)
                level->pages = gn_rect_union(level->pages, scratch->threads[thread].pages[face][i]);
            const gn_rect r = level->pages;
            if (r.left > r.right)
                continue;
            level->grid = &view->grids[view->grid_count++];
            *level->grid = (gn_grid){.scale_u = level->scale,
                                     .scale_v = level->scale,
                                     .offset_u = (double)level->left + sweep->apron - r.left * step,
                                     .offset_v = (double)level->top + sweep->apron - r.top * step,
                                     .columns = r.right - r.left + 1,
                                     .rows = r.bottom - r.top + 1,
                                     .size = sweep->size,
                                     .step = step};
            pages += (size_t)level->grid->columns * level->grid->rows;
        }
    }
    return pages;
}

static bool allocate_pages(gn_sweep *sweep, size_t pages)
{
    gn_shadow_scratch *scratch = sweep->job.shop->scratch;
    if (!GN_SCRATCH(&scratch->bins, pages) || !GN_SCRATCH(&scratch->readers, pages))
        return false;
    memset(scratch->bins.items, 0, pages * sizeof *scratch->bins.items);
    memset(scratch->readers.items, 0, pages * sizeof *scratch->readers.items);
    gn_bin *bins = scratch->bins.items;
    for (gn_view *view = sweep->views; view < sweep->views + sweep->job.plan->face_count; view++)
        for (gn_grid *grid = view->grids; grid < view->grids + view->grid_count; grid++) {
            grid->bins = bins;
            bins += (size_t)grid->columns * grid->rows;
        }
    return true;
}

static gn_readers *readers_of(const gn_sweep *sweep, const gn_grid *grid, int column, int row)
{
    const gn_shadow_scratch *scratch = sweep->job.shop->scratch;
    return &scratch->readers.items[&grid->bins[row * grid->columns + column] - scratch->bins.items];
}

static void enlist_group(void *context, size_t group, int thread)
{
    const gn_sweep *sweep = context;
    gn_workshop *shop = sweep->job.shop;
    for (const gn_footprint *f = shop->scratch->footprints.items[group].first; f; f = f->next) {
        const gn_level *level = &sweep->levels[f->face][f->level];
        for (int row = f->pages.top; row <= f->pages.bottom; row++)
            for (int column = f->pages.left; column <= f->pages.right; column++) {
                gn_readers *readers = readers_of(sweep, level->grid, column - level->pages.left,
                                                 row - level->pages.top);
                gn_reader *reader = gn_arena_take(&shop->arenas[thread], sizeof *reader);
                if (!reader)
                    return;
                reader->footprint = f;
                reader->first = f->first;
                reader->next =
                    atomic_exchange_explicit(&readers->first, reader, memory_order_relaxed);
                if (atomic_fetch_add_explicit(&readers->count, 1, memory_order_relaxed) == 0)
                    level->grid->bins[readers - readers_of(sweep, level->grid, 0, 0)].wanted = true;
            }
    }
}

/* A page with many readers and few casters is drawn several times, for one stretch of the picture
 * each, so that threads can share the readers. */
static bool list_page(gn_shadow_scratch *scratch, gn_page_job job, const gn_bin *bin,
                      const gn_readers *readers)
{
    size_t clusters = 0, first = SIZE_MAX, last = 0;
    const size_t count = readers->count;
    if (count <= READERS_PER_JOB)
        return GN_PUSH(&scratch->jobs, job);
    for (const gn_bin_entry *entry = bin->first; entry && clusters < count; entry = entry->next)
        clusters++;
    for (const gn_reader *reader = readers->first; reader; reader = reader->next) {
        first = GN_MIN(first, reader->first);
        last = GN_MAX(last, reader->first);
    }
    const size_t parts = 1 + count / (READERS_PER_JOB + clusters),
                 stretch = (last - first) / parts + 1;
    for (job.first = first; job.first <= last; job.first += stretch) {
        job.last = job.first + stretch - 1;
        if (!GN_PUSH(&scratch->jobs, job))
            return false;
    }
    return true;
}

static bool list_level(gn_sweep *sweep, int face, int level)
{
    const gn_grid *grid = sweep->levels[face][level].grid;
    for (int row = 0; grid && row < grid->rows; row++)
        for (int column = 0; column < grid->columns; column++) {
            const gn_bin *bin = &grid->bins[row * grid->columns + column];
            const gn_page_job job = {(uint8_t)face, (uint8_t)level, column, row, 0, SIZE_MAX};
            if (bin->first && !list_page(sweep->job.shop->scratch, job, bin,
                                         readers_of(sweep, grid, column, row)))
                return false;
        }
    return true;
}

/* Coarse levels come first, since their pages hold the most. */
static bool list_jobs(gn_sweep *sweep)
{
    sweep->job.shop->scratch->jobs.count = 0;
    for (int level = GN_LEVELS - 1; level >= 0; level--)
        for (int face = 0; face < sweep->job.plan->face_count; face++)
            if (!list_level(sweep, face, level))
                return false;
    return true;
}

static void resolve_page(void *context, size_t index, int thread)
{
    const gn_sweep *sweep = context;
    gn_workshop *shop = sweep->job.shop;
    const gn_page_job job = shop->scratch->jobs.items[index];
    const gn_level *level = &sweep->levels[job.face][job.level];

    const int step = gn_sweep_step(sweep);
    sweep->resolve(&(gn_page){
        .sweep = sweep,
        .job = job,
        .level = level,
        .readers = readers_of(sweep, level->grid, job.column, job.row)->first,
        .tile = shop->tiles[thread],
        .thread = &shop->scratch->threads[thread],
        .left = (float)((level->pages.left + job.column) * step - sweep->apron),
        .top = (float)((level->pages.top + job.row) * step - sweep->apron),
    });
}

static bool mark_pages(gn_sweep *sweep, gn_error *err)
{
    gn_workshop *shop = sweep->job.shop;
    const size_t groups = sweep->job.receivers->group_count;
    if (!GN_SCRATCH(&shop->scratch->footprints, groups))
        return GN_FAIL_MEMORY(err);
    size_t pages;
    for (;; sweep->coarsen++) {
        gn_workshop_reset_arenas(shop);
        for (int thread = 0; thread < shop->team->threads; thread++)
            shop->scratch->threads[thread].wider = false;
        lay_out_levels(sweep);
        gn_parallel(shop->team, groups, gn_sweep_mark, sweep);
        pages = lay_out_grids(sweep);
        if (pages <= MOST_PAGES)
            break;
        if (sweep->coarsen == GN_LEVELS - 1)
            return GN_FAIL(err, GN_ERR_LIMIT, "a light's map would need more than %d pages",
                           MOST_PAGES);
    }
    if (!allocate_pages(sweep, pages))
        return GN_FAIL_MEMORY(err);
    gn_parallel(shop->team, groups, enlist_group, sweep);
    return true;
}

bool gn_sweep_run(gn_sweep *sweep, gn_error *err)
{
    gn_workshop *shop = sweep->job.shop;
    if (!mark_pages(sweep, err))
        return false;
    sweep->fresh = sweep->wider = false;
    for (int thread = 0; thread < shop->team->threads; thread++)
        sweep->wider |= shop->scratch->threads[thread].wider;
    gn_bin_clusters(&sweep->job.stage->draws, sweep->views, sweep->job.plan->face_count, shop->team,
                    shop->arenas);
    if (!list_jobs(sweep))
        return GN_FAIL_MEMORY(err);
    gn_parallel(shop->team, shop->scratch->jobs.count, resolve_page, sweep);
    gn_parallel(shop->team, shop->team->threads, gn_sweep_darken, sweep);
    shop->pages += shop->scratch->jobs.count;
    return gn_workshop_check(shop, err);
}

typedef struct group_loop {
    const gn_shadow_job *job;
    gn_group_task *task;
    const void *context;
} group_loop;

static void run_if_reached(void *context, size_t index, int thread)
{
    (void)thread;
    const group_loop *loop = context;
    const gn_group *group = &loop->job->receivers->groups[index];
    if (gn_job_reaches(loop->job, group->center, group->radius))
        loop->task(loop->context, group);
}

void gn_each_reached_group(const gn_shadow_job *job, gn_group_task *task, const void *context)
{
    gn_parallel(job->shop->team, job->receivers->group_count, run_if_reached,
                &(group_loop){job, task, context});
}

bool gn_shadow_cast(const gn_shadow_job *job, uint8_t *visibility, gn_error *err)
{
    if (job->plan->desc.mode == GN_SHADOW_EXACT)
        return gn_cast_exact(job, visibility, err);
    const bool soft = job->plan->desc.mode == GN_SHADOW_PCSS;
    return (soft ? gn_cast_pcss : gn_cast_pcf)(job, visibility, err) &&
           gn_cast_through_glass(job, visibility, err);
}
