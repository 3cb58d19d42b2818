/* One sweep of a light over the receivers: mark pages, bin casters, draw each page and filter. */
#pragma once

#include "raster/block.h"
#include "shadow/fragment.h"
#include "shadow/scratch.h"
#include "shadow/shadow.h"

#define gn_sweep_begin GN_FN(gn_sweep_begin)
#define gn_sweep_run GN_FN(gn_sweep_run)
#define gn_sweep_mark GN_FN(gn_sweep_mark)

#define gn_footprint_in_run GN_FN(gn_footprint_in_run)
#define gn_page_visit GN_FN(gn_page_visit)

#define gn_each_reached_group GN_FN(gn_each_reached_group)
#define gn_page_draw GN_FN(gn_page_draw)

#define gn_page_open GN_FN(gn_page_open)
#define gn_page_darken GN_FN(gn_page_darken)
#define gn_sweep_darken GN_FN(gn_sweep_darken)
#define gn_page_round_depth GN_FN(gn_page_round_depth)
#define gn_cast_pcf GN_FN(gn_cast_pcf)
#define gn_cast_pcss GN_FN(gn_cast_pcss)
#define gn_cast_exact GN_FN(gn_cast_exact)
#define gn_cast_through_glass GN_FN(gn_cast_through_glass)

enum { GN_PAGE = GN_MAX_TILE }; /* texels across */

/* One face's texels at one resolution: x = u * scale + left. Page (0, 0) begins at (0, 0). */
typedef struct gn_level {
    float scale, left, top;
    gn_rect pages; /* around those that are read */
    gn_grid *grid; /* over those */
} gn_level;

typedef struct gn_page gn_page;

typedef struct gn_sweep {
    gn_shadow_job job;

    /* Set by the caller after gn_sweep_begin. */
    void (*resolve)(gn_page *page); /* draws a page and writes its readers' results */
    const void *filter;             /* for `resolve` */
    int size,
        apron;   /* of a page; neighbours overlap by two aprons, so that filters need only one */
    float reach; /* of the filter, in texels */
    int coarsen; /* levels to go up by */
    float least_penumbra; /* in texels; above 0, blockers with a narrower one are not wanted */
    bool exact;
    bool soft;         /* it needs the nearest blocker, not just any, and sets `wider` */
    bool reads_depths; /* also those behind the receivers */
    unsigned layers;
    /* The results: `planes` arrays of one byte per fragment, which only ever get darker. */
    uint8_t *bytes;
    int planes;
    bool fresh; /* they are yet to be initialised */

    bool wider; /* after a run: a penumbra may have been beyond its reach */

    gn_matrix to_face[GN_MAX_CASCADES];
    gn_view views[GN_MAX_CASCADES];
    gn_level levels[GN_MAX_CASCADES][GN_LEVELS];
    gn_grid grids[GN_MAX_CASCADES][GN_LEVELS];
} gn_sweep;

struct gn_page {
    const gn_sweep *sweep;
    gn_page_job job;
    const gn_level *level;
    const gn_reader *readers; /* of all parts; see GN_EACH_FOOTPRINT */
    gn_tile *tile;
    gn_shadow_thread *thread;
    float left, top;               /* of the tile, in the level's texels */
    uint32_t planar[GN_TILE_ROWS]; /* as drawn: reading expands blocks, in an order that varies */
};

/* Visits the footprints of this job's part of the readers. */
#define GN_EACH_FOOTPRINT(name, page)                                                              \
    for (const gn_reader *reader_ = (page)->readers; reader_; reader_ = reader_->next)             \
        for (const gn_footprint *(name) = reader_->footprint;                                      \
             (name) && reader_->first >= (page)->job.first && reader_->first <= (page)->job.last;  \
             (name) = NULL)

static inline int gn_sweep_step(const gn_sweep *sweep)
{
    return sweep->size - 2 * sweep->apron;
}

static inline int gn_sweep_level_of(const gn_sweep *sweep, const gn_patch *patch, int face)
{
    return gn_level_for(sweep->job.plan, &sweep->job.receivers->lens, patch, face, sweep->coarsen);
}

/* Prepares a sweep over the opaque casters, with one fresh plane of results. */
void gn_sweep_begin(gn_sweep *sweep, const gn_shadow_job *job, uint8_t *bytes);
bool gn_sweep_run(gn_sweep *sweep, gn_error *err);

/* A job per group, for a sweep: finds its footprints, and settles the fragments that need no page.
 */
void gn_sweep_mark(void *context, size_t index, int thread);

gn_footprint gn_footprint_in_run(const gn_sweep *sweep, const gn_footprint *run, int index);

void gn_page_draw(gn_page *page);

/* Goes through the patches that read the page. `settle`, if given, returns true for a patch that it
 * can settle from bounds alone, or for a run that is lit; `filter` gets the other patches. */
void gn_page_visit(gn_page *page, bool (*settle)(gn_page *page, gn_footprint *f),
                   void (*filter)(gn_page *page, const gn_footprint *f));

typedef enum gn_verdict { GN_LIT, GN_DARK, GN_MIXED } gn_verdict;

/* The tile's texels within `reach` of a footprint. */
GN_INLINE gn_rect gn_page_texels(const gn_page *page, const gn_footprint *f, float reach)
{
    const int last = page->sweep->size - 1;
    const int left = (int)(f->left - page->left - reach),
              right = (int)(f->right - page->left + reach);
    const int top = (int)(f->top - page->top - reach),
              bottom = (int)(f->bottom - page->top + reach);
    return (gn_rect){GN_CLAMP(left, 0, last), GN_CLAMP(top, 0, last), GN_CLAMP(right, 0, last),
                     GN_CLAMP(bottom, 0, last)};
}

/* Makes them readable. */
void gn_page_open(gn_page *page, const gn_footprint *footprint, float reach);

/* Puts the footprint's fragments in this page wholly in shadow. Telling which those are is slow,
 * and mostly its other pages are dark too, so that may wait for gn_sweep_darken, a job per thread.
 */
void gn_page_darken(const gn_page *page, const gn_footprint *footprint);
void gn_sweep_darken(void *context, size_t index, int thread);

/* Rounds the tile's depth as a map of so many bits would hold it. */
void gn_page_round_depth(gn_tile *tile, const gn_face *face, int bits);

/* The techniques. */
bool gn_cast_pcf(const gn_shadow_job *job, uint8_t *visibility, gn_error *err);
bool gn_cast_pcss(const gn_shadow_job *job, uint8_t *visibility, gn_error *err);
bool gn_cast_exact(const gn_shadow_job *job, uint8_t *visibility, gn_error *err);
bool gn_cast_through_glass(const gn_shadow_job *job, uint8_t *visibility, gn_error *err);

static inline bool gn_job_reaches(const gn_shadow_job *job, const float center[3], float radius)
{
    return job->everywhere || gn_plan_reaches(job->plan, center, radius);
}

/* Runs `task` in parallel on the groups that the light reaches. */
typedef void gn_group_task(const void *context, const gn_group *group);
void gn_each_reached_group(const gn_shadow_job *job, gn_group_task *task, const void *context);

/* The blocks of one row, among `blocks`, that hold something other than the patch itself. A planar
 * block of the very triangle that the patch lies on cannot shadow it, unless the plane bias is off:
 * then it does, and that acne is what the user asked to see. */
GN_INLINE uint32_t gn_page_suspects(const gn_page *page, const gn_footprint *f, gn_rect blocks,
                                    int row)
{
    const uint32_t columns = gn_rect_columns(blocks);
    const int32_t own = page->sweep->job.plan->bias.plane ? (int32_t)f->id : 0;
    uint32_t harmless = 0;
    for (int first = 0; first < GN_TILE_COLUMNS; first += GN_LANES) {
        const gn_vi owner = gn_loadi(&page->tile->owner[row][first]);
        harmless |= gn_bits((owner == 0) | (owner == own)) << first;
    }
    return columns & ~(harmless & page->planar[row]);
}

/* Writes the masked lanes only: the others may be another thread's. */
GN_INLINE void gn_darken_bytes(uint8_t *bytes, gn_vmask mask, gn_vi values)
{
    if (gn_all(mask))
        gn_store_bytes(bytes, gn_load_bytes(bytes) & values);
    else
        GN_EACH_BIT (lane, gn_bits(mask))
            bytes[lane] &= (uint8_t)values[lane];
}
