/* One block of an output: gathers its fragments' colours, and encodes its pixels. */
#pragma once

#include "render/surface.h"

#define gn_canvas_init GN_FN(gn_canvas_init)

#define gn_canvas_add GN_FN(gn_canvas_add)
#define gn_canvas_write GN_FN(gn_canvas_write)

typedef float gn_pixel __attribute__((vector_size(16)));

typedef struct gn_canvas {
    const gn_band *band;
    const gn_output *output;
    gn_rgb background; /* black if transparent */
    bool transparent;
    uint32_t background_bytes;

    enum {
        GN_CANVAS_EMPTY,
        GN_CANVAS_BYTES,
        GN_CANVAS_WHOLE,
        GN_CANVAS_SUMS,
        GN_CANVAS_LAYERS
    } state;
    _Alignas(64) int32_t bytes[GN_BLOCK_PIXELS]; /* BYTES: finished RGBA */
    const gn_v3 *colors; /* WHOLE: the patch's own, which must last until they are written */
    const gn_vf *alphas;
    gn_pixel sums[GN_BLOCK_PIXELS];
    gn_pixel through[GN_BLOCK_PIXELS][GN_MAX_SAMPLES]; /* LAYERS: what shows of things behind */
} gn_canvas;

void gn_canvas_init(gn_canvas *canvas, const gn_band *band, const gn_output *output,
                    gn_rgb background);

static inline void gn_canvas_clear(gn_canvas *canvas)
{
    canvas->state = GN_CANVAS_EMPTY;
}

static inline bool gn_canvas_is_empty(const gn_canvas *canvas)
{
    return canvas->state == GN_CANVAS_EMPTY;
}

/* Patches come from front to back. Colours are premultiplied. `alphas` is NULL for 1. `through`
 * is the share of each channel that a blended layer lets pass; NULL for 1 - alpha. */
void gn_canvas_add(gn_canvas *canvas, const gn_patch *patch, const gn_v3 *colors,
                   const gn_vf *alphas, const gn_v3 *through);

/* Writes the block at (x, y), as far as it is in the band. */
void gn_canvas_write(gn_canvas *canvas, int x, int y);
