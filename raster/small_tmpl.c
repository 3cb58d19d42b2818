/* Triangles that touch a few blocks: every strip of their box is drawn. */
#include "raster/strip.h"

/* Returns those of the lanes that are not hidden, with their blocks opened. */
GN_INLINE unsigned open_unless_hidden(gn_tile *tile, const gn_triangles *t, unsigned lanes,
                                      int work)
{
    const gn_vi left = GN_BLOCK_COLUMN(t->left), right = GN_BLOCK_COLUMN(t->right),
                columns = (2 << right) - (1 << left);
    gn_vi rows[GN_SMALL_ROWS], unopened = work & GN_WORK_LAYERS ? columns : gn_splati(0);
    gn_vf lowest = gn_splat(FLT_MAX);
    for (int k = 0; k < GN_SMALL_ROWS; k++) {
        gn_vi floors[GN_SMALL_COLUMNS];
        rows[k] = gn_mini(GN_BLOCK_ROW(t->top) + k, GN_BLOCK_ROW(t->bottom));
        gn_gather2(tile->floor, rows[k] * GN_TILE_COLUMNS + left, floors);
        lowest = gn_min((gn_vf)floors[0], lowest);
        lowest = gn_min((gn_vf)gn_selecti(left < right, floors[1], floors[0]), lowest);
        unopened |= columns & ~gn_gather(tile->stale, rows[k]); /* a stale block is open */
    }
    lanes &= gn_bits(t->planes.high >= lowest);
    GN_EACH_BIT (lane, lanes & gn_bits(unopened != 0))
        for (int k = 0; k < GN_SMALL_ROWS; k++)
            gn_open_blocks(tile, rows[k][lane], (uint32_t)columns[lane], work);
    return lanes;
}

GN_INLINE void draw(const gn_piece *piece, const gn_triangles *t, unsigned lanes, int work)
{
    lanes = open_unless_hidden(piece->tile, t, lanes, work);
    if (!lanes)
        return;
    gn_batch b;
    gn_batch_prepare(&b, piece, t, work);
    /* Listed first, since the ends of loops over each triangle's strips could not be predicted. */
    enum { MOST = GN_SMALL_COLUMNS * GN_BLOCK_WIDTH / GN_STRIP };
    int32_t strips[MOST * GN_LANES + GN_LANES];
    int count = 0;
    const gn_vmask drawn = (gn_splati((int32_t)lanes) >> gn_ramp(0) & 1) != 0;
    for (int k = 0; k < MOST; k++) {
        const gn_vi x = (t->left & -GN_STRIP) + k * GN_STRIP;
        const gn_vmask wanted = drawn & (x <= t->right);
        gn_storei(strips + count, gn_compress(wanted, x << 8 | gn_ramp(0)));
        count += gn_count(wanted);
    }
    const gn_vi top = t->top & -2, pairs = ((t->bottom - top) >> 1) + 1;
    for (int i = 0; i < count; i++) {
        const unsigned lane = strips[i] & 255;
        gn_fill_strip(&b, lane, strips[i] >> 8, top[lane], pairs[lane], work);
    }
}

void gn_draw_small(const gn_piece *piece, const gn_triangles *t, unsigned lanes)
{
    GN_WITH_WORK(draw, piece, t, lanes);
}
