/* Takes fragments into a light's map. Every bias is applied here. */
#pragma once

#include "shadow/disc.h"
#include "shadow/sweep.h"

/* Below this much `facing`, lookups start to move to the smooth surface. */
#define GN_TERMINATOR 0.15f

#define GN_RAY_OFFSET 2e-5f /* of the distance from the camera */

#define gn_look_around GN_FN(gn_look_around)
#define gn_look_at_fragments GN_FN(gn_look_at_fragments)
#define gn_page_look GN_FN(gn_page_look)
#define gn_page_place GN_FN(gn_page_place)

typedef struct gn_lookup {
    gn_vf x, y;     /* in texels: the level's, or after gn_page_look the tile's */
    gn_vmask mine;  /* in this face */
    gn_vf nearness; /* a texel above nearness + bias + dx (its x - x) + dy (its y - y) blocks */
    gn_vf bias, dx, dy;
    gn_vf u, v;
    gn_vf facing; /* N.L times the length of the ray (u, v, 1) */
    gn_vf rise;   /* dx and dy per unit of the normal's x and y */
} gn_lookup;

/* Of `points` around a footprint's patch, in the camera's space and with its mean normal. `bias`
 * and `rise` are then bounds. */
void gn_look_around(const gn_sweep *sweep, const gn_footprint *f,
                    const gn_v3 points[GN_HULL_VECTORS], gn_lookup *looks);

/* These look up all of the patch's fragments. The second narrows `mine` to the page, and moves
 * the other lanes to where they can be read harmlessly. The third does the same for a flat
 * footprint, but gives only x, y and `mine`. */
void gn_look_at_fragments(const gn_sweep *sweep, const gn_footprint *f, gn_lookup *looks);
void gn_page_look(const gn_page *page, const gn_footprint *f, gn_lookup *looks);
void gn_page_place(const gn_page *page, const gn_footprint *f, gn_lookup *looks);

GN_INLINE gn_vmask gn_face_holds(const gn_plan *plan, const gn_face *face, gn_v3 p,
                                 gn_vf camera_depth)
{
    if (plan->layout == GN_LAYOUT_OPEN)
        return gn_splati(-1);
    if (plan->layout == GN_LAYOUT_CASCADES)
        return (camera_depth >= face->from_depth) & (camera_depth < face->to_depth);
    const gn_vmask in_range = (p.z >= face->near) & (p.z <= face->far);
    if (plan->layout == GN_LAYOUT_CUBE) {
        const gn_vf x = gn_abs(p.x), y = gn_abs(p.y);
        return in_range & (face->wins_x ? p.z >= x : p.z > x) & (face->wins_y ? p.z >= y : p.z > y);
    }
    const gn_vf w = plan->perspective ? p.z : gn_splat(1);
    const gn_vf x = p.x - w * (float)(face->origin_u + face->half_extent);
    const gn_vf y = p.y - w * (float)(face->origin_v + face->half_extent);
    return in_range & (gn_max(gn_abs(x), gn_abs(y)) < w * face->half_extent);
}

GN_INLINE gn_vf gn_nearness_of(bool perspective, gn_vf z)
{
    return perspective ? gn_min(1.0f / gn_at_least(z, FLT_MIN), gn_splat(GN_NEAREST_PERSPECTIVE))
                       : -z;
}

/* At least the length of the ray (u, v, 1). */
GN_INLINE gn_vf gn_ray_bound(bool perspective, const gn_lookup *look)
{
    return perspective ? 1.0f + 0.5f * (look->u * look->u + look->v * look->v) : gn_splat(1);
}

/* The lanes that are in this face, and in a square of the level's texels. */
GN_INLINE gn_vmask gn_look_within(const gn_lookup *look, float left, float top, float size)
{
    return look->mine & (look->x >= left) & (look->x < left + size) & (look->y >= top) &
           (look->y < top + size);
}

/* In a crease the receiver's plane runs on behind the next surface, which must not count. */
GN_INLINE gn_vf gn_look_least_limit(const gn_page *page, const gn_lookup *look)
{
    return page->sweep->job.plan->bias.lenient ? look->nearness + look->bias : gn_splat(GN_NOTHING);
}

GN_INLINE gn_vf gn_page_texel(const gn_page *page, gn_vf x, gn_vf y)
{

    return (gn_vf)gn_gather(page->tile->depth, gn_to_int(y) * GN_PAGE + gn_to_int(x));
}

/* The cosine and sine of the turn that each fragment's pixel gives a pattern; see gn_disc_turns. */
GN_INLINE void gn_patch_turn(const gn_patch *patch, int i, const gn_disc *turns, gn_vf *cosine,
                             gn_vf *sine)
{
    const gn_vi pixel = gn_pixel_of_place(gn_patch_place(patch, i));
    const gn_vi x = (pixel & 15) + patch->x % 3, y = (pixel >> 4) + patch->y % 3;
    const gn_vi thirds_x = x * 43 >> 7, thirds_y = y * 43 >> 7; /* x / 3, for x below 128 */
    const gn_vi index = x - thirds_x * 3 + (y - thirds_y * 3) * 3;
    *cosine = (gn_vf)gn_gather(turns->x, index);
    *sine = (gn_vf)gn_gather(turns->y, index);
}
