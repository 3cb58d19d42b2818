/* The camera's visibility pass, which fills the fragment buffer. */
#pragma once

#include "base/lanes.h"
#include "fragments/storage.h"
#include "raster/context.h"

#define gn_find_fragments GN_FN(gn_find_fragments)

typedef struct gn_visibility_desc {
    int samples;      /* per pixel */
    bool merges;      /* a pixel's fragments on one smooth surface become one */
    bool bare;        /* the patches get no normals or bounds, and serve only for depth and ids */
    unsigned opaque;  /* the categories of draws that hide what lies behind them */
    unsigned blended; /* the categories of draws that are kept as layers in front of the opaque */
    gn_detail detail; /* the error that levels of detail may have */
    int tile_size;    /* in pixels */
    int top, height;  /* the band of rows to draw, as far as the picture has them */
    /* The band ends early, with the row of tiles that brings its fragments up to this many. */
    size_t enough_fragments;
} gn_visibility_desc;

/* The tiles over `height` rows of the picture, from row `top`. */
static inline gn_grid gn_camera_grid(const gn_render_space *space, int top, int height,
                                     int tile_size)
{
    const gn_lens *lens = &space->lens;
    const double scale_u = 1.0 / lens->per_x, scale_v = 1.0 / lens->per_y;
    return (gn_grid){.scale_u = scale_u,
                     .scale_v = scale_v,
                     .offset_u = -lens->left * scale_u,
                     .offset_v = -lens->top * scale_v - top,
                     .columns = (space->width + tile_size - 1) / tile_size,
                     .rows = (height + tile_size - 1) / tile_size,
                     .size = tile_size,
                     .step = tile_size};
}

/* The fragments live in `storage`, until it is next used. Their `height` says how many rows were
 * drawn, and so where the next band begins. */
bool gn_find_fragments(const gn_draw_list *list, const gn_visibility_desc *desc,
                       gn_raster_context *raster, gn_fragment_storage *storage,
                       gn_fragment_buffer *fragments, gn_error *err);
