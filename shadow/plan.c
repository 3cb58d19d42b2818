#include "shadow/plan.h"

#include "base/vec.h"
#include "shadow/fit.h"

enum {
    DEFAULT_SIZE = 2048,
    DEFAULT_TAPS = 16,
    DEFAULT_BLOCKER_TAPS = 10,
    DEFAULT_LIGHT_SAMPLES = 128
};

static bool needs_classic_map(const gn_shadow_desc *d, gn_light_type type)
{
    const bool hand_set = (d->extent > 0 && type == GN_LIGHT_DIRECTIONAL) ||
                          (d->fov > 0 && type == GN_LIGHT_SPOT) || d->near > 0 || d->far > 0;
    return hand_set || (d->cascades > 1 && type == GN_LIGHT_DIRECTIONAL) || d->depth_bits < 32;
}

static gn_shadow_desc with_defaults(gn_shadow_desc d, gn_light_type type, bool has_size)
{
    static const float AMOUNTS[] = {
        [GN_BIAS_AUTO] = 1,     [GN_BIAS_CONSTANT] = 3, [GN_BIAS_SLOPE] = 2,
        [GN_BIAS_ADAPTIVE] = 6, [GN_BIAS_NORMAL] = 2,   [GN_BIAS_PLANE] = 1};
    if (d.mode == GN_SHADOW_EXACT) /* has no texels for the other settings to be about */
        d = (gn_shadow_desc){.mode = d.mode, .light_samples = d.light_samples, .fade = d.fade};
    if (d.mode == GN_SHADOW_UNSET || d.mode == GN_SHADOW_AUTO || d.mode == GN_SHADOW_PCSS)
        d.mode = has_size ? GN_SHADOW_PCSS : GN_SHADOW_PCF;
    d.depth_bits = d.depth_bits ? d.depth_bits : 32;
    if (d.size <= 0)
        d.size = needs_classic_map(&d, type) ? DEFAULT_SIZE : 0;
    d.kernel = d.kernel ? d.kernel : GN_KERNEL_BOX;
    if (d.radius == 0)
        d.radius = d.kernel == GN_KERNEL_BOX && d.mode != GN_SHADOW_VARIANCE ? 1 : 2;
    d.samples = d.samples ? d.samples : DEFAULT_TAPS;
    d.blocker_samples = d.blocker_samples ? d.blocker_samples : DEFAULT_BLOCKER_TAPS;
    d.light_samples = d.light_samples ? d.light_samples : DEFAULT_LIGHT_SAMPLES;
    d.bias = d.bias ? d.bias : GN_BIAS_AUTO;
    if (d.bias_texels == 0)
        d.bias_texels = AMOUNTS[d.bias];
    return d;
}

static gn_bias bias_of(const gn_shadow_desc *d)
{
    if (d->mode == GN_SHADOW_EXACT)
        return (gn_bias){.terminator = true};
    switch (d->bias) {
    case GN_BIAS_AUTO:
        return (gn_bias){
            .lift = d->bias_texels, .plane = true, .lenient = true, .terminator = true};
    case GN_BIAS_PLANE:
        return (gn_bias){.constant = d->bias_texels, .plane = true};
    case GN_BIAS_CONSTANT:
        return (gn_bias){.constant = d->bias_texels};
    case GN_BIAS_ADAPTIVE:
        return (gn_bias){.constant = d->bias_texels / 4, .adaptive = d->bias_texels};
    case GN_BIAS_NORMAL:
        return (gn_bias){.normal = d->bias_texels};
    case GN_BIAS_SLOPE: /* the views do the rest; this is polygon offset's constant term */
        return (gn_bias){.constant = 0.25f};
    default:
        return (gn_bias){0};
    }
}

void gn_plan_make(gn_plan *plan, const gn_stage *stage, const gn_light *light,
                  const gn_shadow_desc *desc)
{
    *plan = (gn_plan){
        .source = light, .light = *light, .perspective = light->type != GN_LIGHT_DIRECTIONAL};
    plan->light.position = gn_transform_point(&stage->from_world, light->position);
    plan->light.direction = gn_normalize(gn_transform_vector(&stage->from_world, light->direction));
    plan->light.radius *= stage->per_unit;
    plan->light.range *= stage->per_unit;
    plan->cos_outer = (float)gn_cos(light->outer_angle);
    plan->sin_outer = (float)gn_sin(light->outer_angle);
    plan->softness =
        (float)(plan->perspective ? plan->light.radius : gn_tan(light->angular_radius));
    plan->desc = with_defaults(*desc, light->type, plan->softness > 0);
    plan->bias = bias_of(&plan->desc);
    if (plan->desc.mode != GN_SHADOW_OFF)
        gn_fit_faces(plan, stage);
}

void gn_plan_make_map(gn_plan *plan, const gn_stage *stage, const gn_light *light,
                      const gn_shadow_desc *desc)
{
    gn_shadow_desc classic = *desc;
    classic.mode = GN_SHADOW_HARD;
    classic.size = desc->size > 0 ? desc->size : DEFAULT_SIZE;
    classic.cascades = 1;
    gn_plan_make(plan, stage, light, &classic);
}

/* A light with a size is a disc that faces each receiver, yet one drawing serves all receivers.
 * Uniform points on the 3-sphere, less one coordinate, fill a ball so that they look like a
 * uniform disc from every side (Archimedes). These are Alexa's super-Fibonacci spirals (2022),
 * with the golden angle on the side that most receivers see. */
void gn_plan_displace(gn_plan *plan, int index, int count)
{
    const double share = (index + 0.5) / count;
    const double turn = index * GN_GOLDEN_ANGLE, lean = index * (360 / sqrt(2));
    const gn_vec3 local = {sqrt(share) * gn_cos(turn), sqrt(share) * gn_sin(turn),
                           plan->perspective ? sqrt(1 - share) * gn_sin(lean) : 0};
    const gn_transform frame = gn_look_along((gn_vec3){0, 0, 0}, plan->light.direction,
                                             gn_transform_row(&plan->faces[0].view.transform, 1));
    const gn_vec3 offset = gn_scale(gn_transform_vector(&frame, local), plan->softness);
    if (!plan->perspective) {
        plan->light.direction = gn_normalize(gn_add(plan->light.direction, offset));
        const gn_transform tilted = gn_look_along((gn_vec3){0, 0, 0}, plan->light.direction,
                                                  gn_transform_column(&frame, 1));
        plan->faces[0].view.transform = gn_rigid_inverse(&tilted);
        return;
    }
    const gn_transform shift = gn_translation(gn_scale(offset, -1));
    for (gn_face *face = plan->faces; face < plan->faces + plan->face_count; face++)
        face->view.transform = gn_transform_mul(&face->view.transform, &shift);
}

bool gn_plan_reaches(const gn_plan *plan, const float center[3], float radius)
{
    const gn_light *light = &plan->light;
    if (light->type != GN_LIGHT_SPOT && !(plan->perspective && light->range > 0))
        return true;
    const gn_vec3 offset = gn_sub(gn_vec3_from(center), light->position);
    const double squared = gn_dot(offset, offset), limit = light->range + radius;
    if (light->range > 0 && squared > limit * limit)
        return false;
    const double along = gn_dot(offset, light->direction),
                 aside = sqrt(GN_MAX(squared - along * along, 0));
    return light->type != GN_LIGHT_SPOT ||
           aside * plan->cos_outer - along * plan->sin_outer <= radius;
}
