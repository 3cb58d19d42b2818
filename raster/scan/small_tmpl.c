/* Triangles that touch a few blocks: every strip of their box is drawn. */
#include "raster/scan/strip.h"

/* Returns the `lanes` whose triangles are not occluded, and opens the blocks that those touch. */
GN_INLINE unsigned open_unless_hidden(gn_tile *tile, const gn_triangles *t, unsigned lanes)
{
    const gn_vi left = GN_BLOCK_COLUMN(t->left), right = GN_BLOCK_COLUMN(t->right),
                columns = (2 << right) - (1 << left);
    gn_vi rows[GN_SMALL_ROWS], unopened = {0};
    gn_vf lowest = gn_splat(FLT_MAX);
    for (int k = 0; k < GN_SMALL_ROWS; k++) {
        gn_vi cull[GN_SMALL_COLUMNS];
        rows[k] = gn_mini(GN_BLOCK_ROW(t->top) + k, GN_BLOCK_ROW(t->bottom));
        gn_gather2(tile->cull_nearness, rows[k] * GN_TILE_COLUMNS + left, cull);
        lowest = gn_min((gn_vf)cull[0], lowest);
        lowest = gn_min((gn_vf)gn_selecti(left < right, cull[1], cull[0]), lowest);
        unopened |=
            columns & ~gn_look_up(tile->stale, GN_TILE_ROWS, rows[k]); /* a stale block is open */
    }
    lanes &= gn_bits(t->planes.high >= lowest);
    GN_EACH_BIT (lane, lanes & gn_bits(unopened != 0))
        for (int k = 0; k < GN_SMALL_ROWS; k++)
            gn_tile_open_row(tile, rows[k][lane], (uint32_t)columns[lane]);
    return lanes;
}

/* Keeps within the A-buffer's rows, and takes one triangle after another: the order in which a
 * sample meets them affects the rounding of its transmittance, so it must not depend on the lanes.
 */
GN_INLINE void blend_in_order(const gn_strip_setup *b, unsigned lanes, int variant)
{
    const gn_triangles *t = b->t;
    const gn_abuffer *abuffer = b->state->tile->abuffer;
    const gn_vi top = gn_maxi(t->top & -2, gn_splati(abuffer->first_row * GN_BLOCK_HEIGHT));
    const gn_vi bottom =
        gn_mini(t->bottom, gn_splati((abuffer->last_row + 1) * GN_BLOCK_HEIGHT - 1));
    GN_EACH_BIT (lane, lanes & gn_bits(top <= bottom))
        for (int left = t->left[lane] & -GN_STRIP; left <= t->right[lane]; left += GN_STRIP)
            gn_fill_strip(b, lane, left, top[lane], (bottom[lane] - top[lane]) / 2 + 1, variant);
}

GN_INLINE void draw(const gn_draw_state *state, const gn_triangles *t, unsigned lanes, int variant)
{
    lanes = open_unless_hidden(state->tile, t, lanes);
    if (!lanes)
        return;
    gn_strip_setup b;
    gn_strip_prepare(&b, state, t, variant);
    if (variant & GN_VARIANT_BLEND) {
        blend_in_order(&b, lanes, variant);
        return;
    }
    /* The strips are listed first: a loop over each triangle's own would mispredict at its end. */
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
        gn_fill_strip(&b, lane, strips[i] >> 8, top[lane], pairs[lane], variant);
    }
}

void gn_draw_small(const gn_draw_state *state, const gn_triangles *t, unsigned lanes)
{
    GN_CALL_VARIANT(draw, state, t, lanes);
}
