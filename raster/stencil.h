/* A piece's opacity, at any place on its triangles. */
#pragma once

#include "raster/piece.h"
#include "raster/texel.h"

#define gn_stencils_prepare GN_FN(gn_stencils_prepare)

/* Each of a triangle's stencils is four floats: a plane over the tile (per x, per y, at the origin)
 * and a value at vertex 0. The plane, divided by that of GN_STENCIL_DIVISOR, is the change from
 * that value. */
enum { GN_STENCIL_U, GN_STENCIL_V, GN_STENCIL_ALPHA, GN_STENCIL_DIVISOR };

void gn_stencils_prepare(gn_piece *piece);

/* An alpha on its way: found first and read later, so that several cache misses overlap. It comes
 * from the texture's full resolution, so that leaves neither thin out nor swell with distance. */
typedef struct gn_alpha {
    gn_vf factor;
    gn_quad quad;
} gn_alpha;

GN_INLINE gn_vf gn_stencil_at(const gn_piece *piece, int which, gn_vi triangle, gn_vf x, gn_vf y,
                              gn_vf factor)
{
    gn_vf s[4];
    gn_gather4(piece->stencils[which], triangle << 2, s);
    return (x * s[0] + s[2] + y * s[1]) * factor + s[3];
}

GN_INLINE void gn_alpha_find(gn_alpha *alpha, const gn_piece *piece, gn_vi triangle, gn_vf x,
                             gn_vf y)
{
    const gn_opacity *o = piece->opacity;
    *alpha = (gn_alpha){.factor = gn_splat(o->alpha)};
    if (!o->alphas && !o->colors)
        return;
    const gn_vf w = 1.0f / gn_stencil_at(piece, GN_STENCIL_DIVISOR, triangle, x, y, gn_splat(1));
    if (o->colors)
        alpha->factor *= gn_stencil_at(piece, GN_STENCIL_ALPHA, triangle, x, y, w);
    if (o->alphas)
        gn_quad_locate(
            &alpha->quad, &o->sampler, gn_splati(0), gn_splati(o->width), gn_splati(o->height),
            gn_splati(-1),
            gn_wrapped(gn_stencil_at(piece, GN_STENCIL_U, triangle, x, y, w), o->sampler.wrap_u),
            gn_wrapped(gn_stencil_at(piece, GN_STENCIL_V, triangle, x, y, w), o->sampler.wrap_v));
}

/* From 0 to 255. */
GN_INLINE gn_vf gn_alpha_read(const gn_alpha *alpha, const gn_opacity *o)
{
    if (!o->alphas)
        return alpha->factor * 255.0f;
    const gn_vi top = gn_gather_bytes(o->alphas, alpha->quad.top),
                bottom = gn_gather_bytes(o->alphas, alpha->quad.bottom);
    return alpha->factor *
           gn_quad_mix(&alpha->quad,
                       (const gn_vf[]){gn_field(top, 0, 8), gn_field(top, 8, 8),
                                       gn_field(bottom, 0, 8), gn_field(bottom, 8, 8)});
}
