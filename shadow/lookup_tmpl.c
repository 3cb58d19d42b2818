#include "shadow/lookup.h"

/* What is looked up. Constant in each expansion, like `perspective`. */
typedef enum subject { HULL, FRAGMENTS, PLACES } subject;

/* Points and normals in the face's space. A patch with one normal has it once. */
typedef struct surface {
    int count, mask;
    gn_v3 points[GN_PATCH_VECTORS], normals[GN_PATCH_VECTORS];
} surface;

GN_INLINE void find_normals(const gn_sweep *sweep, const gn_footprint *f, subject subject,
                            surface *restrict s)
{
    const gn_patch *patch = f->patch;
    const gn_matrix to_face = sweep->to_face[f->face];
    s->mask = subject == HULL || patch->planar || patch->thickness > 0 ? 0 : -1;
    s->normals[0] = patch->thickness > 0 ? (gn_v3){.z = gn_splat(-1)}
                                         : gn_matrix_vector(&to_face, gn_v3_splat(patch->normal));
    for (int v = 0; v < (s->count & s->mask); v++)
        s->normals[v] = gn_matrix_vector(&to_face, gn_patch_normal(patch, v * GN_LANES));
}

GN_INLINE void project(const surface *s, const gn_level *level, subject subject, bool perspective,
                       gn_lookup *restrict looks)
{
    const float scale = level->scale, left = level->left, top = level->top;
    for (int v = 0; v < s->count; v++) {
        const gn_v3 p = s->points[v];
        const gn_vf nearness = gn_nearness_of(perspective, p.z);
        const gn_vf across = perspective ? p.x * nearness : p.x,
                    down = perspective ? p.y * nearness : p.y;
        looks[v].x = across * scale + left;
        looks[v].y = down * scale + top;
        if (subject == PLACES)
            continue;
        const gn_v3 n = s->normals[v & s->mask];
        looks[v].nearness = nearness;
        looks[v].u = across;
        looks[v].v = down;
        looks[v].facing = perspective ? -(n.x * across + n.y * down + n.z) : -n.z;
    }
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

/* The biases that move a point along its normal. False if there are none. */
GN_INLINE bool step_off(const gn_sweep *sweep, const gn_footprint *f, const gn_v3 *seen,
                        const gn_lookup *looks, subject subject, bool perspective,
                        surface *restrict s)
{
    const gn_bias *bias = &sweep->job.plan->bias;
    const gn_receivers *receivers = sweep->job.receivers;
    const float per_texel = 1 / sweep->levels[f->face][f->level].scale;
    const bool lifts = subject == FRAGMENTS && bias->terminator &&
                       needs_relief(f->patch, looks, s->count, perspective, bias->lift * per_texel);
    if (!sweep->exact && !(bias->normal > 0) && !lifts)
        return false;
    gn_vf reliefs[GN_PATCH_VECTORS];
    if (lifts)
        receivers->find_relief(receivers->context, f->patch, (float *)reliefs);
    for (int v = 0; v < s->count; v++) {
        const gn_vf z = perspective ? s->points[v].z : gn_splat(1);
        /* Like a ray tracer, exact mode starts just off the surface: by a thirtieth of a pixel or
         * so. */
        gn_vf offset = sweep->exact ? gn_sqrt(gn_v3_dot(seen[v], seen[v])) * GN_RAY_OFFSET
                                    : z * (per_texel * bias->normal);
        /* Where light grazes a coarse mesh, its facets shadow each other in a staircase that the
         * smooth normals deny. So look from the smooth surface (Hanika, Hacking the shadow
         * terminator, 2021), though only there, since it also shifts other shadows. */
        if (lifts)
            offset += reliefs[v] * gn_saturate((GN_TERMINATOR - looks[v].facing) * 10.0f);
        s->points[v] = gn_v3_step(s->points[v], s->normals[v & s->mask],
                                  perspective ? gn_min(offset, z * 0.25f) : offset);
    }
    return true;
}

/* The biases that move the depth at which a texel blocks. */
GN_INLINE void find_limits(const gn_sweep *sweep, const gn_footprint *f, const surface *s,
                           subject subject, bool perspective, gn_lookup *restrict looks)
{
    const gn_patch *patch = f->patch;
    const gn_bias bias = sweep->job.plan->bias;
    const float per_texel = 1 / sweep->levels[f->face][f->level].scale,
                doubt = subject == HULL ? patch->spread : 0;
    const float slack = patch->slack, thickness = patch->thickness, tilt = bias.plane ? -1 : 0;
    /* A flat surface keeps its true plane down to a sunset. On a curved one the triangle's plane
     * says little about a neighbour's, and a steep one would let light leak in. */
    const float least_tilt = GN_CLAMP(patch->bend, 0.01f, GN_LEAST_FACING);
    const bool unusual = thickness > 0 || bias.constant > 0;
    for (int v = 0; v < s->count; v++) {
        gn_lookup *look = &looks[v];
        /* The change in nearness over one unit of depth, and over one texel's width. */
        const gn_vf per_unit = perspective ? look->nearness * look->nearness : gn_splat(1);
        const gn_vf per_width = perspective ? look->nearness * per_texel : gn_splat(per_texel);
        const gn_vf facing =
            subject == HULL ? look->facing - doubt * gn_ray_bound(perspective, look) : look->facing;
        const gn_vf steepness = 1.0f / gn_at_least(facing, least_tilt);
        look->bias =
            (per_width * bias.lift + per_unit * slack + gn_abs(look->nearness) * 0x1p-20f) *
            gn_min(steepness, gn_splat(1 / GN_LEAST_FACING));
        if (unusual)
            look->bias += per_unit * thickness +
                          per_width * (bias.constant + bias.adaptive * gn_saturate(1.0f - facing));
        look->rise = per_width * tilt * steepness;
        look->dx = s->normals[v & s->mask].x * look->rise;
        look->dy = s->normals[v & s->mask].y * look->rise;
    }
}

GN_INLINE void look_in(const gn_sweep *sweep, const gn_footprint *f, const gn_v3 *seen, int count,
                       subject subject, bool perspective, gn_lookup *restrict looks)
{
    const gn_plan *plan = sweep->job.plan;
    const gn_level *level = &sweep->levels[f->face][f->level];
    const gn_matrix to_face = sweep->to_face[f->face];
    surface s;
    s.count = count;
    for (int v = 0; v < count; v++) {
        s.points[v] = gn_matrix_point(&to_face, seen[v]);
        looks[v].mine = gn_splati(-1);
    }
    for (int v = 0; (subject == HULL || !f->all_mine) && v < count; v++)
        looks[v].mine = gn_face_holds(plan, &plan->faces[f->face], s.points[v], seen[v].z);
    if (subject != PLACES)
        find_normals(sweep, f, subject, &s);
    project(&s, level, subject, perspective, looks);
    if (subject == PLACES)
        return;
    if (step_off(sweep, f, seen, looks, subject, perspective, &s))
        project(&s, level, subject, perspective, looks);
    find_limits(sweep, f, &s, subject, perspective, looks);
}

GN_INLINE void look_up(const gn_sweep *sweep, const gn_footprint *f, const gn_v3 *seen, int count,
                       subject subject, gn_lookup *restrict looks)
{
    if (sweep->job.plan->perspective)
        look_in(sweep, f, seen, count, subject, true, looks);
    else
        look_in(sweep, f, seen, count, subject, false, looks);
}

void gn_look_around(const gn_sweep *sweep, const gn_footprint *f,
                    const gn_v3 points[GN_HULL_VECTORS], gn_lookup *looks)
{
    look_up(sweep, f, points, GN_HULL_VECTORS, HULL, looks);
}

GN_INLINE void look_at_fragments(const gn_sweep *sweep, const gn_footprint *f, subject subject,
                                 gn_lookup *looks)
{
    gn_v3 points[GN_PATCH_VECTORS];
    gn_patch_points(&sweep->job.receivers->lens, f->patch, points);
    look_up(sweep, f, points, f->patch->padded / GN_LANES, subject, looks);
}

void gn_look_at_fragments(const gn_sweep *sweep, const gn_footprint *f, gn_lookup *looks)
{
    look_at_fragments(sweep, f, FRAGMENTS, looks);
}

GN_INLINE void narrow_to_page(const gn_page *page, const gn_footprint *f, gn_lookup *restrict looks)
{
    const float low = (float)page->sweep->apron,
                high = (float)(page->sweep->size - page->sweep->apron), left = page->left,
                top = page->top;
    const bool shared = f->pages.left != f->pages.right || f->pages.top != f->pages.bottom;
    for (gn_lookup *look = looks; look < looks + f->patch->padded / GN_LANES; look++) {
        if (shared)
            look->mine = gn_look_within(look, left + low, top + low, high - low);
        look->x = gn_clamp(look->x - left, low, high - 0x1p-12f);
        look->y = gn_clamp(look->y - top, low, high - 0x1p-12f);
    }
}

void gn_page_look(const gn_page *page, const gn_footprint *f, gn_lookup *looks)
{
    gn_look_at_fragments(page->sweep, f, looks);
    narrow_to_page(page, f, looks);
}

void gn_page_place(const gn_page *page, const gn_footprint *f, gn_lookup *looks)
{
    look_at_fragments(page->sweep, f, PLACES, looks);
    narrow_to_page(page, f, looks);
}
