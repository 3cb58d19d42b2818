/* The alpha of a cluster's surface at any place on its triangles, for cut-outs and for the shadows
 * of blended surfaces. */
#pragma once

#include "raster/draw_state.h"
#include "raster/texel.h"

#define gn_alpha_test_setup GN_FN(gn_alpha_test_setup)
#define gn_alpha_on_triangle GN_FN(gn_alpha_on_triangle)

/* The vertex attributes that are interpolated, with perspective correction. For each triangle, a
 * varying is four floats: a plane over the tile (slope in x, slope in y, value at the origin), and
 * the attribute at vertex 0. The attribute at (x, y) is the latter plus the varying's plane divided
 * by the plane of GN_VARYING_DIVISOR. */
enum { GN_VARYING_U, GN_VARYING_V, GN_VARYING_ALPHA, GN_VARYING_DIVISOR };

/* Fills in `state->varyings`. */
void gn_alpha_test_setup(gn_draw_state *state);

/* An alpha is found in three steps: gn_alpha_inputs_at, gn_alpha_locate and gn_alpha_read. A caller
 * can take each step for many vectors in turn, so that cache misses overlap. The texture is read at
 * its full resolution, so that leaves neither thin out nor
 * swell with distance. */
typedef struct gn_alpha_inputs {
    gn_vf factor; /* the material's alpha times the vertices' */
    gn_vf u, v;
} gn_alpha_inputs;

GN_INLINE gn_vf gn_varying_at(const gn_draw_state *state, int which, gn_vi triangle, gn_vf x,
                              gn_vf y, gn_vf factor)
{
    gn_vf s[4];
    gn_table_read(&state->varyings[which], triangle, s);
    return (x * s[0] + s[2] + y * s[1]) * factor + s[3];
}

GN_INLINE gn_alpha_inputs gn_alpha_inputs_at(const gn_draw_state *state, gn_vi triangle, gn_vf x,
                                             gn_vf y)
{
    const gn_opacity *o = state->opacity;
    gn_alpha_inputs inputs = {.factor = gn_splat(o->alpha)};
    if (!o->alphas && !o->colors)
        return inputs;
    const gn_vf w = 1.0f / gn_varying_at(state, GN_VARYING_DIVISOR, triangle, x, y, gn_splat(1));
    if (o->colors)
        inputs.factor *= gn_varying_at(state, GN_VARYING_ALPHA, triangle, x, y, w);
    inputs.u = gn_varying_at(state, GN_VARYING_U, triangle, x, y, w);
    inputs.v = gn_varying_at(state, GN_VARYING_V, triangle, x, y, w);
    return inputs;
}

GN_INLINE void gn_alpha_locate(const gn_opacity *o, const gn_alpha_inputs *inputs,
                               gn_texel_quad *quad)
{
    gn_texel_quad_locate(quad, &o->sampler, gn_splati(0), gn_splati(o->width), gn_splati(o->height),
                         gn_splati(-1), gn_wrapped(inputs->u, o->sampler.wrap_u),
                         gn_wrapped(inputs->v, o->sampler.wrap_v));
    for (int lane = 0; o->alphas && lane < GN_LANES; lane++) {
        __builtin_prefetch(o->alphas + quad->top[lane]);
        __builtin_prefetch(o->alphas + quad->bottom[lane]);
    }
}

/* The alpha, from 0 to 255. */
GN_INLINE gn_vf gn_alpha_read(const gn_opacity *o, const gn_alpha_inputs *inputs,
                              const gn_texel_quad *quad)
{
    if (!o->alphas)
        return inputs->factor * 255.0f;
    return inputs->factor * gn_texel_quad_read_bytes(o->alphas, quad);
}

/* The alpha, from 0 to 1, at places on one triangle whose opacity has a texture or vertex alphas.
 * A cut-out's is read as above. A blended surface's is filtered over a pixel, as shading will. */
gn_vf gn_alpha_on_triangle(const gn_draw_state *state, int triangle, gn_vf x, gn_vf y);

/* How much of a blended draw's surface is there, from 0 to 1; for a cut-out, either. */
GN_INLINE gn_vf gn_blended_alpha(const gn_draw_state *state, int triangle, gn_vf x, gn_vf y)
{
    const gn_opacity *o = state->opacity;
    const gn_vf alpha =
        o->alphas || o->colors ? gn_alpha_on_triangle(state, triangle, x, y) : gn_splat(o->alpha);
    return o->cutoff > 0 ? gn_keep(alpha >= o->cutoff, gn_splat(1)) : gn_saturate(alpha);
}
