/* Draws samples from a list. Tiny triangles and cut-outs would leave most lanes idle if they were
 * tested in place. */
#include "raster/stencil.h"
#include "raster/triangles.h"

enum { AT_ONCE = 256 };

/* Keeps the hits at which the surface is there. */
static void cut_out(const gn_piece *piece, gn_hits *hits)
{
    const gn_tile *tile = piece->tile;
    const int count = hits->count, shift = __builtin_ctz((unsigned)tile->size);
    const float cutoff = GN_MAX(piece->opacity->cutoff * 255, FLT_MIN);
    int kept = 0;
    gn_storei(hits->tag + count, gn_splati(hits->tag[0]));
    gn_storei(hits->at + count, gn_splati(hits->at[0]));
    for (int first = 0; first < count; first += AT_ONCE) {
        const int end = GN_MIN(first + AT_ONCE, count);
        gn_alpha alphas[AT_ONCE / GN_LANES], *alpha = alphas;
        for (int i = first; i < end; i += GN_LANES) {
            const gn_vi tag = gn_loadi(hits->tag + i), sample = tag >> 8;
            const gn_vi pixel = gn_loadi(hits->at + i) - sample * tile->sample_stride;
            const gn_vf x = gn_to_float(gn_gather_bytes(tile->pattern->x, sample) & 255),
                        y = gn_to_float(gn_gather_bytes(tile->pattern->y, sample) & 255);
            gn_alpha_find(alpha++, piece, tag & 255, gn_to_float(pixel & (tile->size - 1)) + x / 16,
                          gn_to_float(pixel >> shift) + y / 16);
        }
        alpha = alphas;
        gn_vmask solid[AT_ONCE / GN_LANES];
        for (int i = first; i < end; i += GN_LANES)
            solid[(i - first) / GN_LANES] =
                (gn_alpha_read(alpha++, piece->opacity) >= cutoff) & (gn_ramp(i) < count);
        for (int i = first; i < end; i += GN_LANES)
            gn_hits_add(hits, &kept, solid[(i - first) / GN_LANES], gn_loadi(hits->at + i),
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
