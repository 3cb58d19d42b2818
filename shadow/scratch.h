/* What the shadow passes keep between frames. */
#pragma once

#include "raster/probe.h"
#include "shadow/level.h"
#include "shadow/workshop.h"

/* Where a patch falls in one face of a light. */
typedef struct gn_footprint {
    const struct gn_footprint *next; /* in its group */
    const gn_patch *patch;
    size_t first; /* of its fragments */
    uint32_t id;  /* the patch's */
    uint8_t run;  /* patches: flat ones side by side share a footprint until it meets a caster */
    uint8_t face, level;
    bool all_mine;                  /* none of its fragments belongs to another face */
    float left, top, right, bottom; /* in the level's texels */
    gn_rect pages;
    float far, near; /* the range of its nearness, without bias and with it */
    /* A flat patch's plane, with its least bias, at (left, top); `flat` if it has one. */
    bool flat;
    float dx, dy, at_corner, bias_range;
    float penumbra; /* the widest that can fall on it, once a soft filter has looked */
    float rise;     /* the most that its planes rise per texel */
    struct gn_darkness
        *darkness; /* if it has from 2 to GN_DARK_PAGES pages and no other face; else NULL */
} gn_footprint;

static inline int64_t gn_footprint_pages(const gn_footprint *f)
{
    return (int64_t)(f->pages.right - f->pages.left + 1) * (f->pages.bottom - f->pages.top + 1);
}

enum { GN_DARK_PAGES = 31 };

/* Which of a footprint's pages have found it dark, a bit each. */
typedef struct gn_darkness {
    const gn_footprint *footprint;
    const struct gn_darkness *next;
    atomic_uint pages;
} gn_darkness;

typedef struct gn_reader {
    const struct gn_reader *next;
    const gn_footprint *footprint;
    size_t first; /* the footprint's */
} gn_reader;

/* Who reads one page, in no particular order. */
typedef struct gn_readers {
    _Atomic(const gn_reader *) first;
    atomic_int count;
} gn_readers;

/* A page, for one part of its readers. */
typedef struct gn_page_job {
    uint8_t face, level;

    int column, row;
    size_t first, last; /* the readers whose fragments begin in this range */
} gn_page_job;

typedef struct gn_shadow_thread {
    gn_rect pages[GN_MAX_CASCADES][GN_LEVELS]; /* around those that it has marked */
    bool wider;              /* some footprint may have a penumbra beyond the sweep's reach */
    const gn_darkness *dark; /* those that it was the first to find dark in some page */
    gn_probes probes;
} gn_shadow_thread;

struct gn_shadow_scratch {
    GN_ARRAY(struct { const gn_footprint *first; }) footprints; /* per group */
    GN_ARRAY(gn_bin) bins;
    GN_ARRAY(gn_readers) readers; /* beside the bins */
    GN_ARRAY(gn_page_job) jobs;
    GN_ARRAY(uint8_t) bytes, picture;
    GN_ARRAY(int32_t) sums;
    gn_shadow_thread threads[];
};
