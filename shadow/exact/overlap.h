/* What a leaf's triangles can do to the rays from each of a stream's windows. */
#pragma once

#include "shadow/exact/stream.h"

#define gn_overlaps_find GN_FN(gn_overlaps_find)

/* A window, and a bit for each of a leaf's triangles whose box its rays may meet. */
typedef struct gn_near {
    int window;
    unsigned triangles;
} gn_near;

/* Gives those of the listed windows that have any such triangle, and returns their count. Most
 * windows drop out, and in no pattern, so it does not branch on what it finds. */
GN_INLINE int gn_near_find(const gn_stream *stream, const gn_leaf *leaf, float widening,
                           const gn_window_list *list, gn_near *restrict near)
{
    int count = 0;
    for (int i = 0; i < list->count; i++) {
        const int window = list->items[i];
        const unsigned triangles =
            leaf->shown & gn_window_meets(&stream->windows[window], widening, &leaf->extents);
        near[count] = (gn_near){window, triangles};
        count += triangles != 0;
    }
    return count;
}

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
