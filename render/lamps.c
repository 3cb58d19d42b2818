#include "base/error.h"
#include "base/vec.h"
#include "render/renderer.h"
#include "shadow/fit.h"

static void prepare_lamp(gn_lamp *lamp, const gn_scene *scene, const gn_stage *stage,
                         const gn_light *light, const gn_shadow_desc *desc)
{
    *lamp = (gn_lamp){0};
    gn_plan_make(&lamp->plan, stage, light, desc);
    const gn_light *placed = &lamp->plan.light;
    gn_vec3_store(lamp->position, placed->position);
    gn_vec3_store(lamp->to_light, gn_scale(placed->direction, -1));
    /* Falloff is taken in the shared space's units. */
    const double strength =
        light->intensity * (lamp->plan.perspective ? stage->per_unit * stage->per_unit : 1);
    lamp->radiance =
        (gn_rgb){(float)(light->color.r * strength), (float)(light->color.g * strength),
                 (float)(light->color.b * strength)};
    lamp->cone_scale =
        (float)(1 / GN_MAX(gn_cos(light->inner_angle) - gn_cos(light->outer_angle), 1e-6));
    lamp->cone_offset = -lamp->plan.cos_outer * lamp->cone_scale;
    lamp->per_range_squared = placed->range > 0 ? (float)(1 / (placed->range * placed->range)) : 0;

    const gn_transform axes = gn_light_axes(light);
    const gn_transform placed_axes = gn_plan_frame(&lamp->plan, stage, &axes);
    gn_transform to_axes = gn_rigid_inverse(&placed_axes);
    if (light->type == GN_LIGHT_SPOT && light->projection) {
        const double per_width = 1 / gn_tan(GN_CLAMP(light->outer_angle, 0.01, 89));
        const gn_transform lens = gn_scaling((gn_vec3){per_width, per_width, 1});
        to_axes = gn_transform_mul(&lens, &to_axes);
        lamp->projection = &scene->textures.items[light->projection - 1];
    }
    lamp->to_axes = gn_matrix_from(&to_axes);
}

typedef struct preparing {
    gn_renderer *renderer;
    const gn_frame_desc *frame;
} preparing;

static void prepare_one(void *context, size_t index, int thread)
{
    (void)thread;
    const preparing *p = context;
    const gn_light *light;
    gn_shadow_desc desc;
    if (gn_frame_light(p->frame, (gn_id)index + 1, &light, &desc, NULL))
        prepare_lamp(&p->renderer->lamps.items[index], p->frame->scene, &p->renderer->setup.stage,
                     light, &desc);
}

bool gn_lamps_prepare(gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err)
{
    if (!GN_SCRATCH(&renderer->lamps, frame->scene->lights.count))
        return GN_FAIL_MEMORY(err);
    preparing p = {renderer, frame};
    gn_parallel(&renderer->team, renderer->lamps.count, prepare_one, &p);
    return true;
}
