/* All fragments of a flat footprint compare a texel with much the same plane, so each texel need be
 * compared only once. */
#pragma once

#include "shadow/lookup.h"

#define gn_flat_compare GN_FN(gn_flat_compare)
#define gn_flat_clears GN_FN(gn_flat_clears)
#define gn_flat_filter GN_FN(gn_flat_filter)

/* Which of the texels about a footprint let light pass. */
typedef struct gn_outline {
    bool known; /* false if they are too many, or some are too close to the plane to tell */
    gn_rect texels;
    uint32_t rows[GN_PAGE + 3]; /* a bit per texel, from the top left one */
} gn_outline;

/* The texels within `reach` must be open. `outline` may be NULL, and is set only with GN_MIXED. */
gn_verdict gn_flat_compare(const gn_page *page, const gn_footprint *f, float reach,
                           gn_outline *outline);

/* Whether no texel within `reach` blocks any fragment of a gently curved patch, as far as one plane
 * beneath all of theirs can tell. */
bool gn_flat_clears(const gn_page *page, const gn_footprint *f, const gn_lookup *looks,
                    float reach);

/* A box of 3 x 3 bilinear comparisons, counted from an outline that reaches two texels. */
void gn_flat_filter(const gn_page *page, const gn_footprint *f, const gn_outline *outline);
