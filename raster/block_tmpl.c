#include "raster/block.h"

void gn_block_expand(gn_tile *tile, int column, int row)
{
    const int32_t owner = tile->owner[row][column];
    const gn_plane plane =
        owner ? tile->planes[row][column] : (gn_plane){.low = GN_NOTHING, .high = GN_NOTHING};
    const gn_vi id = gn_splati(owner);
    const gn_pattern *pattern = tile->pattern;
    const int pitch = tile->size;
    tile->planar[row] &= ~(1u << column);
    for (int s = 0; s < pattern->count; s++)
        for (int i = 0; i < GN_BLOCK_WIDTH; i += GN_LANES) {
            const int start = s * tile->sample_stride + gn_block_start(tile, column, row) + i;
            const gn_vf x = gn_sample_at(gn_ramp(column * GN_BLOCK_WIDTH + i), pattern->x[s]);
            const gn_vf y = gn_sample_at(gn_splati(row * GN_BLOCK_HEIGHT), pattern->y[s]);
            float *depth = tile->depth + start;
            int32_t *ids = tile->ids + start;
            for (ptrdiff_t j = 0; j < GN_BLOCK_HEIGHT; j++)
                gn_store(depth + j * pitch, gn_plane_at(&plane, x, y + (float)j));
            if (tile->with_ids)
                for (ptrdiff_t j = 0; j < GN_BLOCK_HEIGHT; j++)
                    gn_storei(ids + j * pitch, id);
        }
}

void gn_block_measure(gn_tile *tile, int column, int row)
{
    gn_vrange range = gn_vrange_empty();
    const float *depth = tile->depth + gn_block_start(tile, column, row);
    for (int s = 0; s < tile->pattern->count; s++, depth += tile->sample_stride)
        for (int i = 0; i < GN_BLOCK_WIDTH; i += GN_LANES)
            for (ptrdiff_t j = 0; j < GN_BLOCK_HEIGHT; j += 2) {
                const gn_vf a = gn_load(depth + j * tile->size + i);
                const gn_vf b = gn_load(depth + (j + 1) * tile->size + i);
                range =
                    (gn_vrange){gn_min(gn_min(a, b), range.low), gn_max(gn_max(a, b), range.high)};
            }
    gn_tile_raise(tile, column, row, gn_lowest(range.low));
    tile->near[row][column] = gn_highest(range.high);
    tile->stale[row] &= ~(1u << column);
}
