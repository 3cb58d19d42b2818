/* The second half of set-up: places the lights, the ambient light and the environment. */
#include "render/setup.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/environment/environment.h"
#include "scenes/settings.h"

bool gn_frame_light(const gn_frame_desc *frame, gn_id id, const gn_light **light,
                    gn_shadow_desc *desc, gn_error *err)
{
    const size_t count = frame->scene->lights.count;
    const size_t number = id ? gn_scene_number(frame->scene, GN_KIND_LIGHT, id, NULL) : count > 0;
    if (!number)
        return GN_FAIL(err, GN_ERR_INPUT, "there is no such light: the scene has %zu", count);
    *light = &frame->scene->lights.items[number - 1];
    *desc = gn_shadow_merge(&frame->settings.shadow, &(*light)->shadow);
    return true;
}

typedef struct light_loop {
    gn_setup *setup;
    const gn_frame_desc *frame;
} light_loop;

static void place_light(void *context, size_t index, int thread)
{
    (void)thread;
    const light_loop *loop = context;
    const gn_light *source;
    gn_shadow_desc desc;
    const gn_id id = gn_scene_id(loop->frame->scene, GN_KIND_LIGHT, index + 1);
    if (gn_frame_light(loop->frame, id, &source, &desc, NULL))
        gn_shading_light_init(&loop->setup->lights.items[index], &loop->setup->list, source, &desc,
                              loop->frame->scene->textures.items);
    loop->setup->lights.items[index].id = id;
}

static gn_rgb mean_radiance(const gn_environment_map *map, float intensity)
{
    gn_vec3 sum = {0};
    for (int y = 0; y < GN_COARSE_HEIGHT; y++) {
        const double area =
            (gn_cos(180.0 * y / GN_COARSE_HEIGHT) - gn_cos(180.0 * (y + 1) / GN_COARSE_HEIGHT)) /
            (2 * GN_COARSE_WIDTH);
        for (int x = 0; x < GN_COARSE_WIDTH; x++) {
            const gn_rgb texel = map->coarse[y][x];
            sum = gn_step(sum, (gn_vec3){texel.r, texel.g, texel.b}, area * intensity);
        }
    }
    /* Over all the ways that a surface can face, the mean of the clamped cosine is a quarter. */
    for (int i = 0; i < map->sun_count; i++) {
        const gn_rgb sun = map->suns[i].color;
        sum = gn_step(sum, (gn_vec3){sun.r, sun.g, sun.b}, intensity / 4.0);
    }
    return (gn_rgb){(float)sum.x, (float)sum.y, (float)sum.z};
}

static void place_environment(gn_setup *setup, const gn_frame_desc *frame)
{
    const gn_environment *environment = &frame->scene->environment;
    const gn_environment_map *map = gn_scene_environment_map(frame->scene);
    setup->environment = (gn_environment_light){0};
    if (!map)
        return;
    const gn_transform turn = gn_rotation((gn_vec3){0, 1, 0}, environment->rotate),
                       upright = gn_upright_to_world(frame->scene->up);
    const gn_transform to_world = gn_transform_mul(&upright, &turn),
                       from_world = gn_rigid_inverse(&to_world);
    gn_transform to_map = gn_transform_mul(&from_world, &setup->matrices.camera_to_world);
    for (int i = 0; i < 3; i++)
        to_map.m[i][3] = 0;
    setup->environment = (gn_environment_light){
        .map = map,
        .to_map = gn_matrix_from(&to_map),
        .to_world = to_world,
        .intensity = gn_intensity_to_factor(environment->intensity),
        .visible = environment->visible,
        .shadow = gn_shadow_merge(&frame->settings.shadow, &environment->shadow)};
    setup->environment.mean = mean_radiance(map, setup->environment.intensity);
}

static void place_sun(gn_setup *setup, int index, gn_shading_light *light)
{
    const gn_environment_light *environment = &setup->environment;
    const gn_sun *sun = &environment->map->suns[index];
    gn_light *source = &setup->suns[index];
    *source = gn_light_default(GN_LIGHT_DIRECTIONAL);
    source->color = sun->color;
    source->intensity = environment->intensity;
    source->direction = gn_transform_vector(&environment->to_world, gn_scale(sun->to_sun, -1));
    source->angular_radius = sun->angular_radius;
    gn_shading_light_init(light, &setup->list, source, &environment->shadow, NULL);
    light->from_environment = true;
}

bool gn_setup_lights(gn_setup *setup, const gn_frame_desc *frame, gn_team *team, gn_error *err)
{
    place_environment(setup, frame);
    const size_t own = frame->scene->lights.count;
    const gn_true_sun *true_sun = gn_scene_true_sun(frame->scene);
    const int suns = setup->environment.map && !true_sun ? setup->environment.map->sun_count : 0;
    if (!GN_SCRATCH(&setup->lights, own + suns))
        return GN_FAIL_MEMORY(err);
    const gn_transform upright = gn_upright_to_world(frame->scene->up);
    const gn_transform upright_to_camera =
        gn_transform_mul(&setup->matrices.world_to_camera, &upright);
    setup->ambient = gn_ambient_light_make(frame->scene->environment.ambient, &upright_to_camera);
    gn_parallel(team, own, place_light, &(light_loop){setup, frame});
    if (true_sun && true_sun->down)
        setup->lights.items[0].radiance = (gn_rgb){0};
    for (int i = 0; i < suns; i++)
        place_sun(setup, i, &setup->lights.items[own + i]);
    return true;
}
