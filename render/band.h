/* A band: as many rows of the picture as are drawn at once. Its passes hand on *fragments*, the
 * triangles that each pixel sees; see shadow/patch.h. */
#pragma once

#include "render/describe.h"
#include "render/renderer.h"
#include "shadow/fragment.h"

#define gn_band_find_fragments GN_FN(gn_band_find_fragments)
#define gn_band_paint GN_FN(gn_band_paint)
#define gn_band_record GN_FN(gn_band_record)
#define gn_patches_from_block GN_FN(gn_patches_from_block)

/* What is looked at, and how closely. */
typedef struct gn_sight {
    int samples;
    unsigned solid, blended; /* layers */
} gn_sight;

typedef struct gn_band {
    gn_renderer *renderer;
    const gn_frame_desc *frame;
    gn_sight sight;
    int tile_size, columns; /* group i is the tile at (i % columns, i / columns) */
    gn_receivers receivers;
} gn_band;

/* The pixels of a group's tile that are in the picture. */
static inline gn_rect gn_band_tile(const gn_band *band, size_t group)
{
    const gn_receivers *r = &band->receivers;
    const int left = (int)group % band->columns * band->tile_size;
    const int top = r->top + (int)group / band->columns * band->tile_size;
    return (gn_rect){left, top, GN_MIN(left + band->tile_size, r->width) - 1,
                     GN_MIN(top + band->tile_size, r->top + r->height) - 1};
}

static inline size_t gn_output_stride(const gn_band *band, const gn_output *output)
{
    return output->stride ? output->stride : gn_output_pixel_size(output) * band->receivers.width;
}

static inline char *gn_output_at(const gn_band *band, const gn_output *output, int x, int y)
{
    return (char *)output->pixels + y * gn_output_stride(band, output) +
           x * gn_output_pixel_size(output);
}

/* Camera visibility: fills in the receivers. */
bool gn_band_find_fragments(gn_band *band, gn_error *err);

/* An output that is averaged over each pixel: a colour or a visibility. */
void gn_band_paint(const gn_band *band, const gn_output *output);

/* An output that is taken at each pixel's centre. */
void gn_band_record(const gn_band *band, const gn_output *output);

/* Where the fragments of a tile go. */
typedef struct gn_collector {
    const gn_band *band;
    gn_group *group;
    gn_arena *arena;
    gn_rect pixels;
    uint8_t layer;
    uint32_t draw, draw_before; /* the last two met */
    gn_known known;
} gn_collector;

void gn_patches_from_block(gn_collector *collector, gn_tile *tile, int column, int row);
