/* The alpha test and the depth test of hits: samples that a triangle covers, taken from a list.
 * Tiny triangles and cut-outs would leave most lanes idle if they were tested in place. */
#include "base/assert.h"
#include "raster/alpha_test.h"
#include "raster/triangles.h"

enum { AT_ONCE = 16 }; /* vectors that take each step of the alpha test together */

/* Keeps only the hits that pass the alpha test. */
static void test_alpha(const gn_draw_state *state, gn_hits *hits)
{
    const gn_tile *tile = state->tile;
    GN_ASSERT((tile->size & (tile->size - 1)) == 0);
    const int count = hits->count, shift = __builtin_ctz((unsigned)tile->size);
    const float cutoff = gn_opacity_cutoff(state->opacity) * 255;
    int kept = 0;
    gn_storei(hits->tag + count, gn_splati(hits->tag[0]));
    gn_storei(hits->at + count, gn_splati(hits->at[0]));
    for (int first = 0; first < count; first += AT_ONCE * GN_LANES) {
        const int vectors = GN_MIN(AT_ONCE, (count - first + GN_LANES - 1) / GN_LANES);
        gn_alpha_inputs inputs[AT_ONCE];
        for (int v = 0, i = first; v < vectors; v++, i += GN_LANES) {
            const gn_vi tag = gn_loadi(hits->tag + i), sample = tag >> 8 & 255;
            const gn_vi pixel = gn_loadi(hits->at + i) - sample * tile->sample_stride;
            inputs[v] = gn_alpha_inputs_at(
                state, tag & 255, gn_to_float(pixel & (tile->size - 1)) + gn_field(tag, 16, 8) / 16,
                gn_to_float(pixel >> shift) + gn_field(tag, 24, 8) / 16);
        }
        gn_texel_quad quads[AT_ONCE];
        for (int v = 0; v < vectors; v++)
            gn_alpha_locate(state->opacity, &inputs[v], &quads[v]);
        gn_vmask solid[AT_ONCE];
        for (int v = 0; v < vectors; v++)
            solid[v] = gn_alpha_read(state->opacity, &inputs[v], &quads[v]) >= cutoff;
        for (int v = 0, i = first; v < vectors; v++, i += GN_LANES)
            gn_hits_add(hits, &kept, solid[v] & (gn_ramp(i) < count), gn_loadi(hits->at + i),
                        gn_load(hits->depth + i), gn_loadi(hits->tag + i), true);
    }
    hits->count = kept;
}

void gn_draw_hits(const gn_draw_state *state)
{
    gn_hits *hits = state->tile->hits;
    GN_ASSERT(hits->count + GN_LANES <= GN_MAX_HITS);
    if (state->opacity && hits->count > 0)
        test_alpha(state, hits);
    float *const depths = state->tile->depth;
    int32_t *const ids = state->tile->ids;
    const int count = hits->count, first_id = state->first_id;
    const bool with_ids = state->tile->with_ids;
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
