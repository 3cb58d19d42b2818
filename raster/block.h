/* Reading a tile's blocks. */
#pragma once

#include "base/lanes_math.h"
#include "raster/tile.h"

#define gn_block_expand GN_FN(gn_block_expand)
#define gn_block_measure GN_FN(gn_block_measure)

GN_INLINE gn_vf gn_plane_at(const gn_plane *plane, gn_vf x, gn_vf y)
{
    return gn_clamp((x * plane->dx + plane->at_origin) + y * plane->dy, plane->low, plane->high);
}

/* The coordinate of a sample that lies `sixteenths` into each lane's pixel. */
GN_INLINE gn_vf gn_sample_at(gn_vi pixel, int sixteenths)
{
    return gn_to_float(pixel) + (float)sixteenths / 16;
}

void gn_block_expand(gn_tile *tile, int column, int row);
void gn_block_measure(gn_tile *tile, int column, int row);

/* Writes out the samples of those blocks that are still planar. */
GN_INLINE void gn_tile_expand(gn_tile *tile, gn_rect blocks)
{
    for (int row = blocks.top; row <= blocks.bottom; row++)
        GN_EACH_BIT (column, tile->planar[row] & gn_rect_columns(blocks))
            gn_block_expand(tile, (int)column, row);
}

/* The same, before drawing to them. */
GN_INLINE void gn_tile_open(gn_tile *tile, gn_rect blocks)
{
    gn_tile_expand(tile, blocks);
    for (int row = blocks.top; row <= blocks.bottom; row++)
        tile->stale[row] |= gn_rect_columns(blocks);
}

/* Brings a block's bounds up to date. While it is stale, `far` is still a bound, but not `near`. */
GN_INLINE void gn_tile_measure(gn_tile *tile, int column, int row)
{
    if (tile->stale[row] >> column & 1)
        gn_block_measure(tile, column, row);
}

/* Those of a row's bounds that are above a nearness, as bits. */
GN_INLINE uint32_t gn_blocks_nearer(const float bounds[GN_TILE_COLUMNS], gn_vf nearness)
{
    uint32_t bits = 0;
    for (int first = 0; first < GN_TILE_COLUMNS; first += GN_LANES)
        bits |= gn_bits(gn_load(bounds + first) > nearness) << first;
    return bits;
}

/* The rows in which any of a rectangle's blocks is wanted, as bits. */
GN_INLINE uint32_t gn_tile_wanted_rows(const gn_tile *tile, gn_rect blocks)
{
    uint32_t rows = 0;
    for (int first = 0; first < GN_TILE_ROWS; first += GN_LANES)
        rows |= gn_bits((gn_loadi(tile->wanted + first) & (int32_t)gn_rect_columns(blocks)) > 0)
                << first;
    return rows & ((2u << blocks.bottom) - (1u << blocks.top));
}
