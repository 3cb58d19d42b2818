/* Takes a stream of windows, all in one view, through the tree of draws and the meshes' trees
 * together (as in Barringer and Akenine-Möller, Dynamic ray stream traversal, 2014). Each node and
 * leaf is then projected once, however many windows meet it. */
#pragma once

#include "shadow/exact/leaf.h"

#define gn_stream_walk GN_FN(gn_stream_walk)

enum { GN_STREAM_WINDOWS = 384 };

/* Some of a stream's windows, by their indices. */
typedef struct gn_window_list {
    int count;
    int32_t items[GN_STREAM_WINDOWS + GN_WIDE];
} gn_window_list;

/* The owner puts it first in a struct of its own, which the callbacks can then reach. */
typedef struct gn_stream gn_stream;
struct gn_stream {
    gn_light_view view;
    gn_window *windows; /* the walk may change their `bottom` and `top`, and puts them back */
    int raised;         /* how many have a higher `bottom` for the time being */
    /* Per window, or NULL. The walk sets it where `penumbra_detail` has let it take a level. */
    bool *simplified;
    /* Drops the windows whose result nothing within one of the extents could still change. */
    void (*narrow)(const gn_stream *stream, const gn_extents *extents, unsigned index,
                   gn_window_list *list);
    /* Optional. Where triangles are much smaller than pixels, few of a window's receivers have a
     * ray through any one box. Those can go on below it as *singles*, each with a window of its own
     * that is a mere point. This takes windows out of `list`, and lists their singles for one of
     * the extents. It is called again until it lists none. */
    void (*split)(gn_stream *stream, const gn_extents *extents, unsigned index,
                  gn_window_list *list, gn_window_list *singles);
    void (*draw_leaf)(gn_stream *stream, gn_leaf *leaf, const gn_window_list *list);
};

/* Hands `draw_leaf` every leaf that may show in some of the windows, with a list of those. The
 * leaves come roughly in order from the light down, so that the first hide the rest. For rays that
 * spread widely, the nearest hide more, and the query can ask for that order. */
void gn_stream_walk(gn_stream *stream, const gn_window_list *list);
