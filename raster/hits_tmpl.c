/* Draws samples from a list. Tiny triangles and cut-outs would leave most lanes idle if they were
 * tested in place. */
#include "raster/stencil.h"
#include "raster/triangles.h"

enum { AT_ONCE = 16 }; /* vectors */

/* Where samples lie along one axis, for which the pattern has `offsets`. */
GN_INLINE gn_vf place_along(const gn_tile *tile, const uint8_t *offsets, gn_vi pixels,
                            gn_vi samples)
{
    return gn_to_float(pixels) + (tile->pattern->count > 1
                                      ? gn_field(gn_gather_bytes(offsets, samples), 0, 8) / 16
                                      : gn_splat(0.5f));
}

/* Keeps the hits at which the surface is there. */
static void cut_out(const gn_piece *piece, gn_hits *hits)
{
    const gn_tile *tile = piece->tile;
    const int count = hits->count, shift = __builtin_ctz((unsigned)tile->size);
    const float cutoff = GN_MAX(piece->opacity->cutoff * 255, FLT_MIN);
    int kept = 0;
    gn_storei(hits->tag + count, gn_splati(hits->tag[0]));
    gn_storei(hits->at + count, gn_splati(hits->at[0]));
    for (int first = 0; first < count; first += AT_ONCE * GN_LANES) {
        const int vectors = GN_MIN(AT_ONCE, (count - first + GN_LANES - 1) / GN_LANES);
        gn_alpha_site sites[AT_ONCE];
        for (int v = 0, i = first; v < vectors; v++, i += GN_LANES) {
            const gn_vi tag = gn_loadi(hits->tag + i), sample = tag >> 8;
            const gn_vi pixel = gn_loadi(hits->at + i) - sample * tile->sample_stride;
            sites[v] = gn_alpha_site_at(
                piece, tag & 255,
                place_along(tile, tile->pattern->x, pixel & (tile->size - 1), sample),
                place_along(tile, tile->pattern->y, pixel >> shift, sample));
        }
        gn_quad quads[AT_ONCE];
        for (int v = 0; v < vectors; v++)
            gn_alpha_locate(piece->opacity, &sites[v], &quads[v]);
        gn_vmask solid[AT_ONCE];
        for (int v = 0; v < vectors; v++)
            solid[v] = gn_alpha_read(piece->opacity, &sites[v], &quads[v]) >= cutoff;
        for (int v = 0, i = first; v < vectors; v++, i += GN_LANES)
            gn_hits_add(hits, &kept, solid[v] & (gn_ramp(i) < count), gn_loadi(hits->at + i),
                        gn_load(hits->depth + i), gn_loadi(hits->tag + i), true);
    }
    hits->count = kept;
}

void gn_draw_hits(const gn_piece *piece)
{
    gn_hits *hits = piece->tile->hits;
    if (piece->opacity && hits->count > 0)
        cut_out(piece, hits);
    float *const depths = piece->tile->depth;
    int32_t *const ids = piece->tile->ids;
    const int count = hits->count, first_id = gn_piece_first_id(piece);
    const bool with_ids = piece->tile->with_ids;
    hits->count = 0;
    for (int i = 0; !with_ids && i < count; i++)
        depths[hits->at[i]] = GN_MAX(hits->depth[i], depths[hits->at[i]]);
    for (int i = 0; with_ids && i < count; i++) {
        const int32_t at = hits->at[i], id = first_id + (hits->tag[i] & 255), old_id = ids[at];
        const float depth = hits->depth[i], old = depths[at];
        const int32_t wins = -((depth > old) | ((depth >= old) & (id < old_id)));
        depths[at] = GN_MAX(depth, old);
        ids[at] = (id & wins) | (old_id & ~wins);
    }
}
