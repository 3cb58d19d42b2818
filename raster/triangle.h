/* One triangle, ready to be drawn into one tile. */
#pragma once

#include "raster/block.h"
#include "raster/texel.h"

#define gn_fill_triangle GN_FN(gn_fill_triangle)
#define gn_probes_cover GN_FN(gn_probes_cover)

/* Vertices reach the tile within this many pixels of its corner; anything longer is clipped. */
enum { GN_GUARD_BAND = 1024 };

/* An opacity over a tile. Each row is a plane (dx, dy, at the origin) of a value divided by w,
 * which, unlike the value, is affine on the screen. */
typedef struct gn_stencil {
    const gn_opacity *opacity;
    float u[3], v[3], alpha[3], one[3];
} gn_stencil;

typedef struct gn_triangle {
    int32_t x[3], y[3]; /* snapped to subpixels; clockwise, with an area above 0 */
    gn_plane plane;     /* through the unsnapped vertices */
    uint32_t id;
    const gn_stencil *stencil; /* NULL if solid */
} gn_triangle;

/* The edge from (x0, y0) to (x1, y1) has the function a (x - x0) + b (y - y0), with a = y0 - y1 and
 * b = x1 - x0, which is positive inside. A sample exactly on it belongs to the triangle if that is
 * to its right (a > 0) or, for a level edge, below it (b > 0): the top-left rule. The neighbour
 * sees -a and -b, so exactly one of the two takes the sample. For scalars and lanes alike. */
#define GN_OWNS_EDGE(a, b) (((a) > 0) | (((a) == 0) & ((b) > 0)))

/* The pixels of a tile that have a sample from subpixel `low` on, or up to `high`. */
typedef struct gn_reach {
    int before, after;
} gn_reach;

#define GN_FIRST_PIXEL(low, reach) (((low) + (reach).before) >> GN_SUBPIXEL_BITS)
#define GN_LAST_PIXEL(high, reach) (((high) + (reach).after) >> GN_SUBPIXEL_BITS)

GN_INLINE gn_vf gn_affine_at(const float plane[3], gn_vf x, gn_vf y)
{
    return x * plane[0] + plane[2] + y * plane[1];
}

/* An alpha on its way: found first and read later, so that several cache misses overlap. It comes
 * from the texture's full resolution, so that leaves neither thin out nor swell with distance. */
typedef struct gn_alpha {
    gn_vf factor;
    gn_quad quad;
} gn_alpha;

GN_INLINE void gn_alpha_find(gn_alpha *alpha, const gn_stencil *stencil, gn_vf x, gn_vf y)
{
    const gn_opacity *o = stencil->opacity;
    const gn_vf w = 1.0f / gn_affine_at(stencil->one, x, y);
    alpha->factor =
        o->colors ? gn_affine_at(stencil->alpha, x, y) * w * o->alpha : gn_splat(o->alpha);
    if (o->texels)
        gn_quad_locate(&alpha->quad, &o->sampler, gn_splati(0), gn_splati(o->width),
                       gn_splati(o->height), gn_splati(-1), gn_affine_at(stencil->u, x, y) * w,
                       gn_affine_at(stencil->v, x, y) * w);
}

/* From 0 to 255. */
GN_INLINE gn_vf gn_alpha_read(gn_alpha *alpha, const gn_opacity *o)
{
    if (!o->texels)
        return alpha->factor * 255.0f;
    gn_quad_fetch(&alpha->quad, o->texels);
    return alpha->factor * gn_quad_channel(&alpha->quad, 3, false);
}

/* These draw the part within `pixels`, which lie in the tile. */
void gn_fill_triangle(gn_tile *tile, const gn_triangle *triangle, gn_rect pixels);
void gn_probes_cover(gn_probes *probes, const gn_triangle *triangle, gn_rect pixels);
