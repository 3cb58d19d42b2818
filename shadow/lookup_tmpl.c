#include "shadow/lookup.h"

/* From here on, a lookup's point and normal are in the face's space. */
GN_INLINE void project(bool perspective, gn_lookup *look)
{
    const gn_v3 p = look->point, n = look->normal;
    look->nearness = gn_nearness_of(perspective, p.z);
    look->u = perspective ? p.x * look->nearness : p.x;
    look->v = perspective ? p.y * look->nearness : p.y;
    look->facing = perspective ? -(n.x * look->u + n.y * look->v + n.z) : -n.z;
}

/* The biases that move the point along its normal. */
GN_INLINE void step_off(const gn_sweep *sweep, bool perspective, float per_texel, gn_vf distance,
                        gn_vf relief, gn_lookup *look)
{
    const gn_bias *bias = &sweep->job.plan->bias;
    /* Like a ray tracer, exact mode starts just off the surface: by a thirtieth of a pixel or so.
     */
    gn_vf offset = sweep->exact
                       ? distance * GN_RAY_OFFSET
                       : (perspective ? look->point.z : gn_splat(1)) * (per_texel * bias->normal);
    /* Where light grazes a coarse mesh, its facets shadow each other in a staircase that the smooth
     * normals deny. So look from the smooth surface (Hanika, Hacking the shadow terminator, 2021),
     * though only there, since it also shifts other shadows. */
    offset += relief * gn_saturate((GN_TERMINATOR - look->facing) * 10.0f);
    look->point = gn_v3_step(look->point, look->normal,
                             perspective ? gn_min(offset, look->point.z * 0.25f) : offset);
    project(perspective, look);
}

/* Whether light grazes a fragment that its shading normal may turn to the light, and the relief
 * there is more than the `lift` covers. */
GN_INLINE bool needs_relief(const gn_patch *patch, const gn_lookup *looks, int count,
                            bool perspective, float lift)
{
    gn_vmask needed = {0};
    for (const gn_lookup *look = looks; patch->relief > 0 && look < looks + count; look++)
        needed |= (look->facing < GN_TERMINATOR) &
                  (look->facing > -patch->bend * gn_ray_bound(perspective, look)) &
                  (patch->relief * (perspective ? look->nearness : gn_splat(1)) > lift);
    return gn_any(needed);
}

GN_INLINE void look_up(const gn_sweep *sweep, int face, const gn_level *level,
                       const gn_patch *patch, bool fragments, gn_lookup *restrict looks, int count,
                       bool perspective)
{
    const gn_plan *plan = sweep->job.plan;
    const gn_matrix to_face = sweep->to_face[face];
    const gn_bias bias = plan->bias;
    const float scale = level->scale, per_texel = 1 / scale, left = level->left, top = level->top;
    gn_vf distances[GN_PATCH_VECTORS];
    for (int v = 0; v < count; v++) {
        gn_lookup *look = &looks[v];
        const gn_v3 seen = look->point;
        distances[v] = sweep->exact ? gn_sqrt(gn_v3_dot(seen, seen)) : seen.z;
        look->point = gn_matrix_point(&to_face, seen);
        look->normal = patch->thickness > 0 ? (gn_v3){gn_splat(0), gn_splat(0), gn_splat(-1)}
                                            : gn_matrix_vector(&to_face, look->normal);
        look->mine = gn_face_holds(plan, &plan->faces[face], look->point, seen.z);
    }
    for (int v = 0; v < count; v++)
        project(perspective, &looks[v]);
    const bool lifts = fragments && bias.terminator &&
                       needs_relief(patch, looks, count, perspective, bias.lift * per_texel);
    gn_vf reliefs[GN_PATCH_VECTORS];
    if (lifts)
        sweep->job.receivers->find_relief(sweep->job.receivers->context, patch, (float *)reliefs);
    if (sweep->exact || bias.normal > 0 || lifts)
        for (int v = 0; v < count; v++)
            step_off(sweep, perspective, per_texel, distances[v], lifts ? reliefs[v] : gn_splat(0),
                     &looks[v]);

    const float doubt = fragments ? 0 : patch->spread;
    const float slack = patch->slack, thickness = patch->thickness, tilt = bias.plane ? -1 : 0;
    /* A flat surface keeps its true plane down to a sunset. On a curved one the triangle's plane
     * says little about a neighbour's, and a steep one would let light leak in. */
    const float least_tilt = GN_CLAMP(patch->bend, 0.01f, GN_LEAST_FACING);
    const bool unusual = thickness > 0 || bias.constant > 0;
    for (gn_lookup *look = looks; look < looks + count; look++) {
        /* The change in nearness over one unit of depth, and over one texel's width. */
        const gn_vf per_unit = perspective ? look->nearness * look->nearness : gn_splat(1);
        const gn_vf per_width = perspective ? look->nearness * per_texel : gn_splat(per_texel);
        const gn_vf facing =
            doubt > 0 ? look->facing - doubt * gn_ray_bound(perspective, look) : look->facing;
        const gn_vf steepness = 1.0f / gn_at_least(facing, GN_LEAST_FACING);
        look->x = look->u * scale + left;
        look->y = look->v * scale + top;
        look->bias =
            (per_width * bias.lift + per_unit * slack + gn_abs(look->nearness) * 0x1p-20f) *
            steepness;
        if (unusual)
            look->bias += per_unit * thickness +
                          per_width * (bias.constant + bias.adaptive * gn_saturate(1.0f - facing));
        look->rise = per_width * tilt / gn_at_least(facing, least_tilt);
        look->dx = look->normal.x * look->rise;
        look->dy = look->normal.y * look->rise;
    }
}

void gn_look(const gn_sweep *sweep, int face, const gn_level *level, const gn_patch *patch,
             bool fragments, gn_lookup *looks, int count)
{
    if (sweep->job.plan->perspective)
        look_up(sweep, face, level, patch, fragments, looks, count, true);
    else
        look_up(sweep, face, level, patch, fragments, looks, count, false);
}

void gn_look_at_fragments(const gn_sweep *sweep, int face, const gn_level *level,
                          const gn_patch *patch, gn_lookup *restrict looks)
{
    gn_v3 points[GN_PATCH_VECTORS];
    gn_patch_points(&sweep->job.receivers->lens, patch, points);
    for (int v = 0; v < patch->padded / GN_LANES; v++) {
        looks[v].point = points[v];
        looks[v].normal = gn_patch_normal(patch, v * GN_LANES);
    }
    gn_look(sweep, face, level, patch, true, looks, patch->padded / GN_LANES);
}

void gn_page_look(const gn_page *page, const gn_patch *patch, gn_lookup *restrict looks)
{
    const gn_sweep *sweep = page->sweep;
    const float low = (float)sweep->apron, high = (float)(sweep->size - sweep->apron),
                left = page->left, top = page->top;
    gn_look_at_fragments(sweep, page->job.face, page->level, patch, looks);
    for (gn_lookup *look = looks; look < looks + patch->padded / GN_LANES; look++) {
        look->mine = gn_look_within(look, left + low, top + low, high - low);
        look->x = gn_clamp(look->x - left, low, high - 0x1p-12f);
        look->y = gn_clamp(look->y - top, low, high - 0x1p-12f);
    }
}
