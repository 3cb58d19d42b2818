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

/* An alpha is found in three steps, which a caller can take for many vectors in turn, so that cache
 * misses overlap. It comes from the texture's full resolution, so that leaves neither thin out nor
 * swell with distance. */
typedef struct gn_alpha_site {
    gn_vf factor, u, v;
} gn_alpha_site;

GN_INLINE gn_vf gn_stencil_at(const gn_piece *piece, int which, gn_vi triangle, gn_vf x, gn_vf y,
                              gn_vf factor)
{
    gn_vf s[4];
    gn_gather4(piece->stencils[which], triangle << 2, s);
    return (x * s[0] + s[2] + y * s[1]) * factor + s[3];
}

GN_INLINE gn_alpha_site gn_alpha_site_at(const gn_piece *piece, gn_vi triangle, gn_vf x, gn_vf y)
{
    const gn_opacity *o = piece->opacity;
    gn_alpha_site site = {.factor = gn_splat(o->alpha)};
    if (!o->alphas && !o->colors)
        return site;
    const gn_vf w = 1.0f / gn_stencil_at(piece, GN_STENCIL_DIVISOR, triangle, x, y, gn_splat(1));
    if (o->colors)
        site.factor *= gn_stencil_at(piece, GN_STENCIL_ALPHA, triangle, x, y, w);
    site.u = gn_stencil_at(piece, GN_STENCIL_U, triangle, x, y, w);
    site.v = gn_stencil_at(piece, GN_STENCIL_V, triangle, x, y, w);
    return site;
}

GN_INLINE void gn_alpha_locate(const gn_opacity *o, const gn_alpha_site *site, gn_quad *quad)
{
    gn_quad_locate(quad, &o->sampler, gn_splati(0), gn_splati(o->width), gn_splati(o->height),
                   gn_splati(-1), gn_wrapped(site->u, o->sampler.wrap_u),
                   gn_wrapped(site->v, o->sampler.wrap_v));
    for (int lane = 0; o->alphas && lane < GN_LANES; lane++) {
        __builtin_prefetch(o->alphas + quad->top[lane]);
        __builtin_prefetch(o->alphas + quad->bottom[lane]);
    }
}

/* From 0 to 255. */
GN_INLINE gn_vf gn_alpha_read(const gn_opacity *o, const gn_alpha_site *site, const gn_quad *quad)
{
    if (!o->alphas)
        return site->factor * 255.0f;
    const gn_vi top = gn_gather_bytes(o->alphas, quad->top),
                bottom = gn_gather_bytes(o->alphas, quad->bottom);
    const gn_vf upper = gn_mix(gn_field(top, 0, 8), gn_field(top, 8, 8), quad->across),
                lower = gn_mix(gn_field(bottom, 0, 8), gn_field(bottom, 8, 8), quad->across);
    return site->factor * gn_mix(upper, lower, quad->down);
}
