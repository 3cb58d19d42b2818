/* No light gets into a sealed room, on seeded random rooms, lights and cameras. */
#include "tests/renderer/studio.h"

typedef enum walls { ONE_MESH, SEPARATE_SHEETS, SLABS, WALL_KINDS } walls;

/* The room is the cube from -1 to 1 under `room`. Sheets only just meet at its edges, and slabs
 * overlap. */
static void add_walls(studio *s, const gn_transform *room, walls kind, double thickness)
{
    if (kind == ONE_MESH) {
        add_box(s, *room);
        return;
    }
    for (int side = 0; side < 6; side++) {
        const gn_vec3 out = gn_scale(gn_transform_column(room, side / 2), side % 2 ? 1 : -1),
                      across = gn_transform_column(room, (side / 2 + 1) % 3),
                      up = gn_transform_column(room, (side / 2 + 2) % 3),
                      center = gn_add(gn_transform_column(room, 3), out);
        if (kind == SEPARATE_SHEETS)
            add_quad(s, center, across, up);
        else
            add_box(s, gn_transform_from_columns(
                           gn_scale(across, 1 + thickness), gn_scale(up, 1 + thickness),
                           gn_scale(out, thickness), gn_step(center, out, thickness)));
    }
}

/* Coarse, smooth balls and boxes, which stand against the walls and reach through them, and a
 * ground that cuts through the room. */
static void add_furniture(studio *s, const gn_transform *room, double ground_size)
{
    for (int i = 0; i < 6; i++) {
        gn_vec3 at = studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
        *(i % 3 == 0 ? &at.x : i % 3 == 1 ? &at.y : &at.z) = studio_random(s, -1, -0.85);
        at = gn_transform_point(room, at);
        if (i < 4)
            add_ball(s, at, 0.3, 3 + i);
        else
            add_upright_box(s, at, (gn_vec3){0.2, 0.2, 0.2});
    }
    add_quad(s, gn_transform_point(room, (gn_vec3){0, -0.9, 0}),
             gn_scale(gn_transform_column(room, 0), ground_size),
             gn_scale(gn_transform_column(room, 2), ground_size));
}

/* Half of the lights lie close to the plane of a wall or of the ground, and so graze it. */
static gn_light light_outside(studio *s, const gn_transform *room, int round)
{
    gn_vec3 way = studio_random_direction(s);
    way.y = fabs(way.y);
    if (round & 8)
        *(round & 16 ? &way.y : &way.x) *= 0.03;
    const double sizes[] = {0, 0.01, 0.1, 1}, size = sizes[round / 3 % 4];
    const double reach = fmax(fmax(fabs(way.x), fabs(way.y)), fabs(way.z));
    const gn_vec3 place = gn_scale(way, (studio_random(s, 1.25, 3) + size) / reach);
    gn_light light = light_at((gn_light_type)(round % 3), gn_transform_point(room, place));
    light.outer_angle = 80;
    light.radius = size;
    light.angular_radius = 20 * size;
    return light;
}

static void assert_rooms_are_dark(studio *s, bool under_environment)
{
    s->settings.width = 128;
    s->settings.height = 96;
    s->material.double_sided = true;
    const char *wanted = getenv("GNOMON_ROOMS");
    const int rounds = wanted ? (int)strtol(wanted, NULL, 10) : 144;
    for (int round = 0; round < rounds; round++) {
        studio_clear(s);
        s->seed = 7000 + round;
        const gn_transform turn =
            gn_rotation(studio_random_direction(s), round & 4 ? studio_random(s, 0, 90) : 0);
        const gn_transform size =
            gn_scaling(studio_random_point(s, (gn_vec3){1.5, 1.5, 1.5}, (gn_vec3){3, 3, 3}));
        const gn_transform room = gn_transform_mul(&turn, &size);
        add_walls(s, &room, (walls)(round / 12 % WALL_KINDS), pow(10, studio_random(s, -4, -1)));
        add_furniture(s, &room, round % 13 < 3 ? 2000 : 20);
        const gn_light light = light_outside(s, &room, round);
        if (under_environment)
            add_sky(s, 1, 1, (gn_environment){0});
        else
            add_light(s, light);
        /* Some cameras look along a wall from close to it. */
        gn_vec3 eye = studio_random_point(s, (gn_vec3){-0.5, -0.5, -0.5}, (gn_vec3){0.9, 0.9, 0.9});
        eye.x = round % 5 ? eye.x : 0.98;
        s->camera =
            (gn_camera){.position = gn_transform_point(&room, eye),
                        .target = gn_transform_point(
                            &room, box_corner((gn_box){{-1, -0.9, -1}, {1, 0, 1}}, round % 7)),
                        .fov = studio_random(s, 30, 100)};
        s->settings.samples = round % 7 < 3 ? 1 : 4;
        s->settings.shadow.mode =
            round % (under_environment ? 47 : 11) < 2 ? GN_SHADOW_EXACT : GN_SHADOW_AUTO;
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(color[4 * i], 0, 0);
    }
}

static void no_light_gets_into_a_sealed_room(void **state)
{
    assert_rooms_are_dark(*state, false);
}

static void no_environment_gets_into_a_sealed_room(void **state)
{
    assert_rooms_are_dark(*state, true);
}

/* The camera and the lights draw these from coarser levels of detail. */
static void no_light_gets_into_a_finely_meshed_dome(void **state)
{
    studio *s = *state;
    s->settings.width = 64;
    s->settings.height = 48;
    s->material.double_sided = true;
    add_ball(s, (gn_vec3){0, 0, 0}, 2, 120);
    for (int i = 0; i < 3; i++)
        add_ball(s, gn_scale(studio_random_direction(s), 1.9), 0.5, 60);
    add_level_square(s, (gn_vec3){0, -1, 0}, 20);
    const gn_transform room = gn_scaling((gn_vec3){2, 2, 2});
    const gn_id light = add_light(s, light_outside(s, &room, 0));
    for (int round = 0; round < 48; round++) {
        const gn_light moved = light_outside(s, &room, round);
        assert_true(gn_scene_set_light(s->scene, light, &moved, NULL));
        s->camera = (gn_camera){.position = gn_scale(studio_random_direction(s), 0.8),
                                .target = gn_scale(studio_random_direction(s), 2),
                                .fov = 90};
        s->settings.samples = round % 2 ? 1 : 4;
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(color[4 * i], 0, 0);
    }
}

/* Four sheets leave a square hole in a high roof, and a fine ball just plugs it. A coarse level of
 * the ball would not. */
static void a_plugged_hole_lets_no_soft_light_through(void **state)
{
    studio *s = *state;
    for (int side = 0; side < 4; side++) {
        const gn_vec3 out = {side < 2 ? 1 - 2 * side : 0, 0, side < 2 ? 0 : 5 - 2 * side};
        add_quad(s, gn_step((gn_vec3){0, 15, 0}, out, 20.5), gn_scale(out, 20),
                 (gn_vec3){40 * out.z, 0, 40 * out.x});
    }
    add_ball(s, (gn_vec3){0, 15, 0}, 0.5 * M_SQRT2 * 1.002, 120);
    add_level_square(s, (gn_vec3){0, 0, 0}, 5);
    gn_light light = light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){0, 1, 0});
    const gn_id id = add_light(s, light);
    look_down(s, 0.3);
    for (int round = 1; round <= 6; round++) {
        light.angular_radius = 2 * round;
        assert_true(gn_scene_set_light(s->scene, id, &light, NULL));
        const float *visibility = draw(s, GN_OUTPUT_SHADOW);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(visibility[i], 0, 0);
    }
}

/* The same room is not dark for any other reason. */
static void a_light_inside_lights_the_room(void **state)
{
    studio *s = *state;
    const gn_transform room = gn_scaling((gn_vec3){2, 2, 2});
    s->camera = (gn_camera){.position = {1, 1, 1}, .target = {-1, 0, -1}};
    for (walls kind = 0; kind < WALL_KINDS; kind++) {
        studio_clear(s);
        add_walls(s, &room, kind, 0.01);
        add_light(s, light_at(GN_LIGHT_POINT, (gn_vec3){0, 1, 0}));
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i)
            assert_true(color[4 * i] > 0.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(no_light_gets_into_a_sealed_room),
        studio_test(no_environment_gets_into_a_sealed_room),
        studio_test(no_light_gets_into_a_finely_meshed_dome),
        studio_test(a_plugged_hole_lets_no_soft_light_through),
        studio_test(a_light_inside_lights_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
