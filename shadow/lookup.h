/* Takes fragments into a light's map. Every bias is applied here. */
#pragma once

#include "shadow/disc.h"
#include "shadow/sweep.h"

/* Light that grazes more than this counts as this steep, which bounds slopes and bias. */
#define GN_LEAST_FACING 0.12f

typedef struct gn_lookup {
    gn_vf u, v, z;
    gn_vf x, y;     /* in texels: the level's, or after gn_page_look the tile's */
    gn_vf nearness; /* a texel above nearness + bias + dx (its x - x) + dy (its y - y) blocks */
    gn_vf bias, dx, dy;
    gn_vmask inside; /* this face's */
    gn_vmask mine;   /* that, and not turned from the light */
} gn_lookup;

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

/* Returns the nearness, and N.L times the length of the ray (u, v, 1). */
GN_INLINE gn_vf gn_project(bool perspective, gn_v3 p, gn_v3 normal, gn_lookup *look)
{
    look->z = p.z;
    look->nearness = gn_nearness_of(perspective, p.z);
    look->u = perspective ? p.x * look->nearness : p.x;
    look->v = perspective ? p.y * look->nearness : p.y;
    return perspective ? -(normal.x * look->u + normal.y * look->v + normal.z) : -normal.z;
}

/* How far to move along the normal before looking up. */
GN_INLINE gn_vf gn_look_offset(const gn_sweep *sweep, const gn_patch *patch, int i, gn_v3 point,
                               gn_vf facing, gn_vf texel_width)
{
    const gn_bias *bias = &sweep->job.plan->bias;
    /* Like a ray tracer, start just off the surface: by about a thirtieth of a pixel. */
    gn_vf offset =
        sweep->exact ? gn_sqrt(gn_v3_dot(point, point)) * 2e-5f : texel_width * bias->normal;
    /* Where light grazes a coarse mesh, its facets shadow each other in a staircase that the smooth
     * normals deny. So look from the smooth surface (Hanika, Hacking the shadow terminator, 2021),
     * though only there, since it also shifts other shadows. */
    if (bias->terminator && patch->words)
        offset += (gn_vf)(gn_patch_word(patch, GN_WORD_RELIEF, i) & ~255) *
                  gn_saturate(1.5f - facing * 10.0f);
    return offset;
}

/* `point` is fragment i onwards, or any point of a patch without words. */
GN_INLINE gn_lookup gn_look(const gn_sweep *sweep, int face, const gn_level *level,
                            const gn_patch *patch, int i, gn_v3 point)
{
    const gn_plan *plan = sweep->job.plan;
    const bool perspective = plan->perspective;
    gn_lookup look;
    gn_v3 p = gn_matrix_point(&sweep->to_face[face], point);
    gn_v3 normal = gn_matrix_vector(&sweep->to_face[face], gn_patch_normal(patch, i));
    look.inside = gn_face_holds(plan, &plan->faces[face], p, point.z);
    if (patch->thickness > 0)
        normal = (gn_v3){gn_splat(0), gn_splat(0), gn_splat(-1)};
    gn_vf facing = gn_project(perspective, p, normal, &look);

    const gn_vf bend = patch->words
                           ? gn_field(gn_patch_word(patch, GN_WORD_RELIEF, i), 0, 8) * (1.0f / 255)
                           : gn_splat(patch->bend);
    const gn_vf ray_length = perspective ? 1.0f + gn_abs(look.u) + gn_abs(look.v) : gn_splat(1);
    look.mine = look.inside & (facing + bend * ray_length > 0.0f);

    const float per_texel = 1 / level->scale;
    if (sweep->exact || plan->bias.normal > 0 || (patch->words && gn_any(facing < 0.15f))) {
        gn_vf offset = gn_look_offset(sweep, patch, i, point, facing,
                                      perspective ? p.z * per_texel : gn_splat(per_texel));
        offset = perspective ? gn_min(offset, p.z * 0.25f) : offset;
        p = gn_v3_step(p, normal, offset);
        gn_lookup moved;
        gn_project(perspective, p, normal, &moved);
        look.u = moved.u;
        look.v = moved.v;
        look.nearness = moved.nearness;
    }
    look.x = look.u * level->scale + level->left;
    look.y = look.v * level->scale + level->top;

    /* The change in nearness over one scene unit, and over one texel's width. */
    const gn_vf per_unit = perspective ? look.nearness * look.nearness : gn_splat(1);
    const gn_vf per_width = perspective ? look.nearness * per_texel : gn_splat(per_texel);
    const gn_vf steepness = 1.0f / gn_at_least(facing, GN_LEAST_FACING);
    const gn_vf rounding = per_unit * patch->slack + gn_abs(look.nearness) * 0x1p-20f;
    look.bias =
        (per_width * plan->bias.lift + rounding) * steepness + per_unit * patch->thickness +
        per_width * (plan->bias.constant + plan->bias.adaptive * gn_saturate(1.0f - facing));
    const gn_vf tilt = plan->bias.plane ? -per_width * steepness : gn_splat(0);
    look.dx = normal.x * tilt;
    look.dy = normal.y * tilt;
    return look;
}

/* Narrows `mine` to this page, and moves the other lanes to where they can be read harmlessly. */
GN_INLINE gn_lookup gn_page_look(const gn_page *page, const gn_patch *patch, int i)
{
    const gn_sweep *sweep = page->sweep;
    gn_lookup look = gn_look(sweep, page->job.face, page->level, patch, i,
                             gn_patch_point(&sweep->job.receivers->lens, patch, i));
    const float low = (float)sweep->apron, high = (float)(sweep->size - sweep->apron);
    look.mine &= (look.x >= page->left + low) & (look.x < page->left + high) &
                 (look.y >= page->top + low) & (look.y < page->top + high);
    look.x = gn_clamp(look.x - page->left, low, high - 0x1p-12f);
    look.y = gn_clamp(look.y - page->top, low, high - 0x1p-12f);
    return look;
}

GN_INLINE gn_vf gn_page_texel(const gn_page *page, gn_vf x, gn_vf y)
{
    const int shift = __builtin_ctz((unsigned)page->tile->size);
    return (gn_vf)gn_gather(page->tile->depth, (gn_to_int(y) << shift) + gn_to_int(x));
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
