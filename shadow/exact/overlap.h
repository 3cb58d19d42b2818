/* What a leaf's triangles can do to the rays from each of a stream's windows. */
#pragma once

#include "shadow/exact/stream.h"

#define gn_overlaps_find GN_FN(gn_overlaps_find)

typedef struct gn_overlap {
    /* The `c` of each triangle's height, once it has stepped back from the camera for these
     * receivers. */
    _Alignas(64) float at_origin[GN_WIDE];
    /* A bit for each triangle that may meet some of the rays, and for each that is sure to meet
     * them all. */
    unsigned some, all;
    int window; /* its index in the stream */
} gn_overlap;

/* Gives an overlap for each of the listed windows whose rays a triangle may meet, and returns how
 * many those are. If there are any, the leaf has been set up. */
int gn_overlaps_find(const gn_stream *stream, gn_leaf *leaf, const gn_window_list *list,
                     gn_overlap overlaps[GN_STREAM_WINDOWS]);
