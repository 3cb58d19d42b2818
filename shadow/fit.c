#include "shadow/fit.h"

#include "base/vec.h"

/* Level 0 where resolution follows the pixels. Finer texels would drown in a float's rounding. */
#define FINEST_PERSPECTIVE 0x1p-19
#define FINEST_ORTHOGRAPHIC 0x1p-38

#define WIDEST_SPOT 85.0 /* half-angle of a single map */

static gn_box bounds_in(const gn_transform *view, const gn_draw *draw)
{
    const gn_transform to_view = gn_transform_mul(view, &draw->transform);
    return gn_box_transform(&to_view, draw->geometry->box);
}

/* The box around the draws of some layers, in a view's space. */
static gn_box bounds_of(const gn_stage *stage, const gn_transform *view, unsigned layers)
{
    gn_box box = GN_EMPTY_BOX;
    GN_EACH (const gn_draw, draw, &stage->draws)
        if (draw->layers & layers)
            box = gn_box_union(box, bounds_in(view, draw));
    return gn_box_empty(box) ? (gn_box){{-1, -1, -1}, {1, 1, 1}} : box;
}

gn_transform gn_light_axes(const gn_light *light)
{
    return light->type == GN_LIGHT_POINT
               ? GN_IDENTITY
               : gn_look_along((gn_vec3){0, 0, 0}, light->direction, (gn_vec3){0, 1, 0});
}

gn_transform gn_plan_frame(const gn_plan *plan, const gn_stage *stage, const gn_transform *axes)
{
    const gn_transform turned = gn_transform_mul(&stage->from_world, axes);
    return gn_transform_from_columns(gn_normalize(gn_transform_column(&turned, 0)),
                                     gn_normalize(gn_transform_column(&turned, 1)),
                                     gn_normalize(gn_transform_column(&turned, 2)),
                                     plan->perspective ? plan->light.position : (gn_vec3){0, 0, 0});
}

static gn_face face_along(const gn_plan *plan, const gn_stage *stage, const gn_transform *axes)
{
    const gn_transform frame = gn_plan_frame(plan, stage, axes);
    const gn_shadow_desc *d = &plan->desc;
    return (gn_face){
        .view = {.transform = gn_rigid_inverse(&frame),
                 .perspective = plan->perspective,
                 .nearest = plan->perspective ? GN_NEAREST_PERSPECTIVE : GN_NO_NEAR_PLANE,
                 .cull = d->back_faces ? GN_CULL_FRONT : GN_CULL_HIDDEN,
                 .layers = GN_LAYER_CASTS,
                 .slope_offset = d->bias == GN_BIAS_SLOPE ? d->bias_texels : 0},
        .near = -FLT_MAX,
        .far = FLT_MAX,
    };
}

static void set_window(gn_face *face, double u, double v, double half_extent, int size)
{
    face->half_extent = (float)half_extent;
    face->texel = 2 * half_extent / size;
    face->origin_u = u - half_extent;
    face->origin_v = v - half_extent;
}

static void set_range(gn_face *face, const gn_plan *plan, const gn_stage *stage)
{
    const double near = face->start + plan->desc.near * stage->per_unit;
    if (plan->desc.near > 0 || (!plan->perspective && plan->desc.extent > 0)) {
        face->near = (float)near;
        face->view.nearest =
            (float)(plan->perspective ? GN_MIN(1 / near, GN_NEAREST_PERSPECTIVE) : -near);
    }
    if (plan->desc.far > 0) {
        face->end = face->start + plan->desc.far * stage->per_unit;
        face->far = (float)face->end;
    }
    face->end = GN_MAX(face->end, near + 1e-6);
}

/* The box around the part of the camera's view between two depths. */
static gn_box camera_slice(const gn_stage *stage, double from, double to)
{
    const gn_lens *lens = &stage->lens;
    gn_box box = GN_EMPTY_BOX;
    for (int corner = 0; corner < 8; corner++) {
        const double z = corner & 4 ? to : from, widening = lens->perspective ? z : 1;
        const double u = lens->left + (corner & 1 ? (double)stage->width * lens->per_x : 0);
        const double v = lens->top + (corner & 2 ? (double)stage->height * lens->per_y : 0);
        box = gn_box_include(box, (gn_vec3){u * widening, v * widening, z});
    }
    return box;
}

/* Zhang et al.'s practical split (2006): mostly logarithmic, partly even. */
static double split_depth(double near, double far, double share)
{
    return 0.9 * near * gn_pow(far / near, share) + 0.1 * (near + (far - near) * share);
}

/* Each cascade has the texels of a map around its slice. They are laid out from the anchor, so they
 * do not shimmer. */
static void fit_cascades(gn_plan *plan, const gn_stage *stage, gn_vec3 anchor)
{
    const gn_face whole = plan->faces[0];
    const gn_box seen = bounds_of(stage, &GN_IDENTITY, ~0u);
    const double far = GN_MAX(seen.max.z, 1e-6), near = GN_CLAMP(seen.min.z, far / 200, far);
    plan->layout = GN_LAYOUT_CASCADES;
    plan->face_count = plan->desc.cascades;
    for (int i = 0; i < plan->face_count; i++) {
        gn_face *face = &plan->faces[i];
        const double from = i ? split_depth(near, far, (double)i / plan->face_count) : 0;
        const double to = split_depth(near, far, (i + 1.0) / plan->face_count);
        const double radius = gn_box_radius(camera_slice(stage, from, to));
        *face = whole;
        face->from_depth = i ? plan->faces[i - 1].to_depth : -FLT_MAX;
        face->to_depth = i + 1 < plan->face_count ? (float)to : FLT_MAX;
        if (radius < whole.half_extent)
            set_window(face, anchor.x, anchor.y, radius, plan->desc.size);
    }
}

/* The box, in a view's space, around as much of the draws as the camera may see. */
static gn_box bounds_of_seen(const gn_stage *stage, const gn_transform *view)
{
    gn_box all = GN_EMPTY_BOX;
    GN_EACH (const gn_draw, draw, &stage->draws) {
        const gn_box seen =
            gn_box_overlap(draw->box, camera_slice(stage, 0, GN_MAX(draw->box.max.z, 0)));
        all =
            gn_box_union(all, gn_box_overlap(gn_box_transform(view, seen), bounds_in(view, draw)));
    }
    return all;
}

/* Narrows a map to what the camera sees, in steps and by whole texels so that it seldom shimmers.
 */
static void narrow_to_view(gn_face *face, const gn_stage *stage, gn_box casters, int size)
{
    gn_box seen = bounds_of_seen(stage, &face->view.transform);
    seen.min.z = casters.min.z;
    seen.max.z = casters.max.z;
    seen = gn_box_overlap(seen, casters);
    const double needed = GN_MAX(seen.max.x - seen.min.x, seen.max.y - seen.min.y) / 2;
    if (gn_box_empty(seen) ||
        !(needed > face->half_extent / 64 && needed < face->half_extent * 0.85))
        return;
    const double half_extent =
        face->half_extent * gn_exp2(ceil(8 * gn_log2(needed * 1.01 / face->half_extent)) / 8);
    const double texel = 2 * half_extent / size;
    const gn_vec3 center = gn_box_center(seen);
    set_window(face, face->origin_u + texel * floor((center.x - face->origin_u) / texel),
               face->origin_v + texel * floor((center.y - face->origin_v) / texel), half_extent,
               size);
}

static void fit_directional(gn_plan *plan, const gn_stage *stage, const gn_transform *axes)
{
    gn_face *face = &plan->faces[0];
    *face = face_along(plan, stage, axes);
    plan->face_count = 1;
    const gn_vec3 anchor = gn_transform_point(&face->view.transform, stage->anchor);
    /* Exact shadows cannot shimmer, and without the anchor they depend on nothing but their
     * casters. */
    face->texel = FINEST_ORTHOGRAPHIC;
    if (plan->desc.mode == GN_SHADOW_EXACT)
        return;
    face->texel *= stage->anchor_radius;
    face->origin_u = anchor.x;
    face->origin_v = anchor.y;
    if (!plan->desc.size && plan->desc.mode != GN_SHADOW_PCSS)
        return;

    const gn_box casters = bounds_of(stage, &face->view.transform, GN_LAYER_CASTS | GN_LAYER_DIMS);
    face->nearest_caster = (float)-casters.min.z;
    if (!plan->desc.size)
        return;
    gn_vec3 center = gn_box_center(casters);
    const double margin = GN_MAX(gn_box_radius(casters) / 100, 1e-6);
    double half_extent = GN_MAX(casters.max.x - center.x, casters.max.y - center.y) + margin / 10;
    face->start = casters.min.z - margin;
    face->end = casters.max.z + margin;
    if (plan->desc.extent > 0) {
        center = gn_transform_point(&face->view.transform, plan->light.position);
        half_extent = plan->desc.extent * stage->per_unit;
        face->start = center.z;
    }
    set_window(face, center.x, center.y, half_extent, plan->desc.size);
    set_range(face, plan, stage);
    /* Filters reach past a fitted map's edge, where nothing is drawn anyway. */
    if (plan->desc.extent > 0 || plan->desc.near > 0 || plan->desc.far > 0 ||
        plan->desc.outside_dark)
        plan->layout = GN_LAYOUT_BOUNDED;
    if (plan->desc.cascades > 1)
        fit_cascades(plan, stage, anchor);
    else if (plan->layout == GN_LAYOUT_OPEN)
        narrow_to_view(face, stage, casters, plan->desc.size);
}

/* The range of the casters' distances from the light. */
static void measure_distances(const gn_plan *plan, const gn_stage *stage, double *least,
                              double *most)
{
    *least = INFINITY;
    *most = 0;
    GN_EACH (const gn_draw, draw, &stage->draws) {
        if (!(draw->layers & (GN_LAYER_CASTS | GN_LAYER_DIMS)))
            continue;
        const gn_box box = bounds_in(&plan->faces[0].view.transform, draw);
        const gn_vec3 closest = {GN_CLAMP(0, box.min.x, box.max.x),
                                 GN_CLAMP(0, box.min.y, box.max.y),
                                 GN_CLAMP(0, box.min.z, box.max.z)};
        *least = GN_MIN(*least, gn_length(closest));
        *most = GN_MAX(*most, gn_length(gn_box_center(box)) + gn_box_radius(box));
    }
}

/* A spot of any width is also a cube, turned its way, unless it is to have one classic map. */
static void fit_perspective(gn_plan *plan, const gn_stage *stage, const gn_transform *axes)
{
    const bool single = plan->light.type == GN_LIGHT_SPOT && plan->desc.size;
    const double half_angle = plan->desc.fov > 0 ? plan->desc.fov / 2 : plan->light.outer_angle;
    plan->layout = single ? GN_LAYOUT_BOUNDED : GN_LAYOUT_CUBE;
    plan->face_count = single ? 1 : 6;
    for (int i = 0; i < plan->face_count; i++) {
        const int axis = i / 2;
        const double sign = i % 2 ? -1 : 1;
        const gn_vec3 ahead = {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
        const gn_transform side = gn_look_along((gn_vec3){0, 0, 0}, ahead, (gn_vec3){0, 1, 0});
        const gn_transform turned = single ? *axes : gn_transform_mul(axes, &side);
        gn_face *face = &plan->faces[i];
        *face = face_along(plan, stage, &turned);
        /* On a border X wins over Y, and both over Z. */
        face->wins_x = axis == 0;
        face->wins_y = axis < 2;
        face->texel = FINEST_PERSPECTIVE;
        if (plan->desc.size)
            set_window(face, 0, 0, single ? gn_tan(GN_CLAMP(half_angle, 0.01, WIDEST_SPOT)) : 1,
                       plan->desc.size);
    }
    if (!plan->desc.size && plan->desc.mode != GN_SHADOW_PCSS)
        return;
    const double longest_ray =
        single ? sqrt(1 + plan->faces[0].half_extent * plan->faces[0].half_extent * 2.0) : sqrt(3);
    double least, most;
    measure_distances(plan, stage, &least, &most);
    for (gn_face *face = plan->faces; face < plan->faces + plan->face_count; face++) {
        /* Penumbrae are cut off at 45 degrees, which a caster inside the light would pass. */
        face->nearest_caster =
            (float)(1 / GN_MAX(GN_MAX(least / longest_ray, plan->softness), 1e-6));
        face->closest = least / longest_ray;
        face->end = most;
        set_range(face, plan, stage);
    }
}

void gn_fit_faces(gn_plan *plan, const gn_stage *stage)
{
    gn_transform axes = gn_light_axes(plan->source);
    /* An edge that runs along a row of texels is misplaced by up to half a texel from end to end,
     * whereas the filter averages a slanted one's steps. Most edges run along the world's axes. */
    if (!plan->desc.size) {
        const gn_transform slant = gn_rotation(
            plan->light.type == GN_LIGHT_POINT ? (gn_vec3){0.48, 0.64, 0.6} : (gn_vec3){0, 0, 1},
            31.7);
        axes = gn_transform_mul(&axes, &slant);
    }
    if (plan->perspective)
        fit_perspective(plan, stage, &axes);
    else
        fit_directional(plan, stage, &axes);
}
