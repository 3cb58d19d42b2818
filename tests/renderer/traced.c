/* Default and exact shadows against a ray tracer, on seeded random scenes. */
#include "tests/renderer/tracer.h"

static const gn_vec3 ORIGIN = {0, 0, 0};

static void add_tumbled_box(studio *s, gn_vec3 center, gn_vec3 half_sizes)
{
    const gn_vec3 axis = studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
    const gn_transform turn = gn_rotation(gn_normalize(axis), studio_random(s, 0, 360));
    add_box(s, gn_transform_from_columns(gn_scale(gn_transform_column(&turn, 0), half_sizes.x),
                                         gn_scale(gn_transform_column(&turn, 1), half_sizes.y),
                                         gn_scale(gn_transform_column(&turn, 2), half_sizes.z),
                                         center));
}

/* Blocks, rods, balls and sheets on a floor, through it and through each other. Returns the
 * light, which it adds too. The round picks the seed and the kinds of light and camera. */
static gn_light arrange(studio *s, int round, double light_size)
{
    studio_clear(s);
    s->seed = 1000 + round;
    s->without_levels = true; /* the tracer has only the true triangles */
    add_level_square(s, ORIGIN, round % 4 ? 8 : 500);
    for (int i = 0; i < 12; i++) {
        const gn_vec3 at =
            studio_random_point(s, (gn_vec3){-2.5, 0, -2.5}, (gn_vec3){2.5, 1.3, 2.5});
        const gn_vec3 size =
            studio_random_point(s, (gn_vec3){0.2, 0.2, 0.2}, (gn_vec3){0.6, 0.6, 0.6});
        if (i % 4 == 0)
            add_tumbled_box(s, at, size);
        else if (i % 4 == 1)
            add_tumbled_box(s, at, (gn_vec3){0.07, 3 * size.y, 0.07});
        else if (i % 4 == 2)
            add_ball(s, at, size.x, 24);
        else
            add_quad(s, at, (gn_vec3){size.x, size.y - 0.4, 0}, (gn_vec3){0, 0.2, size.z});
    }
    s->camera = (gn_camera){
        .position = studio_random_point(s, (gn_vec3){-4, 3, 4}, (gn_vec3){4, 7, 6}), .fov = 45};
    if (round / 3 % 3 == 1)
        s->camera.ortho_height = 5;
    if (round / 3 % 3 == 2) {
        s->camera.fx = s->settings.width, s->camera.cx = s->settings.width * 0.4;
        s->camera.fy = s->settings.height * 1.1, s->camera.cy = s->settings.height * 0.6;
    }
    const gn_light_type type = (gn_light_type)(round % 3);
    gn_light light =
        light_at(type, studio_random_point(s, (gn_vec3){-4, 3, -4}, (gn_vec3){4, 5, 2}));
    light.outer_angle = 70;
    light.radius = type == GN_LIGHT_DIRECTIONAL ? 0 : light_size;
    light.angular_radius = type == GN_LIGHT_DIRECTIONAL ? 10 * light_size : 0;
    add_light(s, light);
    return light;
}

static void assert_within(studio *s, const gn_light *light, int round, double error, int strays)
{
    const verdict v = judge_shadow(s, light, draw(s, GN_OUTPUT_SHADOW));
    assert_in_range(v.hidden, v.judged / 100 + 1, v.judged - v.judged / 100);
    if (v.error > error || v.strays > strays)
        fail_msg("round %d: error %g, %d stray pixels", round, v.error, v.strays);
}

static void assert_true_without_settings(studio *s, const gn_light *light, int round)
{
    s->settings.shadow.mode = GN_SHADOW_AUTO;
    assert_within(s, light, round, 0.01, 0);
    s->settings.shadow.mode = GN_SHADOW_EXACT;
    assert_within(s, light, round, 0.01, 0);
    s->settings.shadow.mode = GN_SHADOW_PCF;
    assert_within(s, light, round, 0.2, 1);
}

static void hard_shadows_are_true_for_every_light_and_camera(void **state)
{
    studio *s = *state;
    s->settings.width = 240;
    s->settings.height = 180;
    for (int round = 0; round < 27; round++) {
        const gn_light light = arrange(s, round, 0);
        assert_true_without_settings(s, &light, round);
    }
}

static void they_are_as_true_at_any_scale_and_far_from_the_origin(void **state)
{
    studio *s = *state;
    static const double UNITS[] = {1e-6, 1e-3, 1e3, 1e6, 1, 0.01};
    for (int round = 0; round < 18; round++) {
        s->unit = UNITS[round / 3];
        s->origin = round < 12 ? ORIGIN : (gn_vec3){5e6, -3e4, 4e5};
        const gn_light light = arrange(s, round, 0);
        assert_true_without_settings(s, &light, round);
    }
}

static void soft_shadows_are_close_to_the_mean_over_the_light(void **state)
{
    studio *s = *state;
    s->settings.width = 128;
    s->settings.height = 96;
    for (int round = 0; round < 3; round++) {
        const gn_light light = arrange(s, round, 0.6);
        s->settings.shadow.mode = GN_SHADOW_AUTO;
        assert_within(s, &light, round, 1.5, 0);
        s->settings.shadow.mode = GN_SHADOW_PCSS;
        assert_within(s, &light, round, 5, 5);
        s->settings.shadow.mode = GN_SHADOW_EXACT;
        assert_within(s, &light, round, 1.5, 0);
    }
}

/* No pixel is left out: not creases, nor contacts, nor what the light barely grazes. */
static void whole_pictures_are_true_under_a_low_light(void **state)
{
    studio *s = *state;
    s->settings.width = 96;
    s->settings.height = 72;
    s->faceted = true; /* the tracer knows nothing of smooth normals */
    for (int round = 0; round < 12; round++) {
        const bool soft = round >= 9;
        gn_light light = arrange(s, round, soft ? 0.3 : 0);
        const gn_light low =
            light_at(light.type, (gn_vec3){-6, 0.3 + 0.1 * round, studio_random(s, -4, 4)});
        light.position = low.position;
        light.direction = low.direction;
        assert_true(gn_scene_set_light(s->scene, 1, &light, NULL));
        const int wrong =
            count_wrong_pixels(s, &light, draw(s, GN_OUTPUT_SHADOW), soft ? 0.08 : 0.01);
        if (wrong > 0)
            fail_msg("round %d: %d wrong pixels", round, wrong);
    }
}

/* Where a search finds only the near ball, its narrow penumbra must not be given to the far posts.
 */
static void a_thin_far_caster_beside_a_near_one_leaves_no_speckle(void **state)
{
    studio *s = *state;
    add_level_square(s, ORIGIN, 8);
    add_ball(s, (gn_vec3){0.4, 0.5, 1.4}, 0.5, 16);
    for (int i = 0; i < 5; i++)
        add_upright_box(s, (gn_vec3){-2 - 0.1 * i, 1.1, 0.55 * i - 1.6},
                        (gn_vec3){0.05, 1.1, 0.05});
    gn_light light = light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){-0.8, 0.55, -0.25});
    light.angular_radius = 4;
    add_light(s, light);
    s->camera = (gn_camera){.position = {-0.4, 2.6, 4.6}, .target = {0, 0, 1.3}, .fov = 12};
    s->settings.shadow.mode = GN_SHADOW_PCSS;
    const float *soft = draw(s, GN_OUTPUT_SHADOW);
    s->settings.shadow.mode = GN_SHADOW_EXACT;
    const float *exact = draw(s, GN_OUTPUT_SHADOW);
    const uint32_t *ids = draw_ids(s);
    int dots = 0;
    EACH_PIXEL (s, x, y, i)
        dots += ids[i] == 1 && soft[i] < exact[i] - 0.45f;
    assert_int_equal(dots, 0);
}

static void casters_behind_the_camera_and_far_off_still_cast(void **state)
{
    studio *s = *state;
    s->camera = (gn_camera){.position = {0, 4, 1}, .fov = 45};
    for (int round = 0; round < 6; round++) {
        studio_clear(s);
        add_level_square(s, ORIGIN, 10);
        const double far = round < 3 ? 1 : 40;
        for (int i = 0; i < 8; i++) {
            const gn_vec3 aside = studio_random_point(s, (gn_vec3){-1, 0, -1}, (gn_vec3){1, 0, 1});
            add_tumbled_box(s, gn_step(aside, (gn_vec3){3, 6, 3}, far), (gn_vec3){0.1, 0.6, 0.2});
        }
        const gn_light light =
            light_at((gn_light_type)(round % 3), gn_scale((gn_vec3){6, 12, 6}, far));
        add_light(s, light);
        assert_true_without_settings(s, &light, round);
    }
}

/* Every face of the cube, and every border between two, falls on a wall. */
static void a_point_light_in_a_room_shows_no_seam(void **state)
{
    studio *s = *state;
    add_upright_box(s, ORIGIN, (gn_vec3){4, 3, 4});
    for (int i = 0; i < 40; i++) {
        const gn_vec3 way = studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
        add_tumbled_box(s, gn_scale(gn_normalize(way), 1.2), (gn_vec3){0.05, 0.4, 0.1});
    }
    const gn_light light = light_at(GN_LIGHT_POINT, (gn_vec3){0, 0.01, 0});
    add_light(s, light);
    for (int corner = 0; corner < 8; corner++) {
        const gn_vec3 target = box_corner((gn_box){{-3, -2, -3}, {3, 2, 3}}, corner);
        s->camera = (gn_camera){
            .position = {-0.6 * target.x, 0, 0.8 * target.z}, .target = target, .fov = 80};
        assert_true_without_settings(s, &light, corner);
    }
}

static void blended_surfaces_block_as_much_as_they_are_opaque(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 9; round++) {
        s->material = gn_material_default();
        const gn_light light = arrange(s, round, 0);
        s->material.alpha_mode = GN_ALPHA_BLEND;
        for (int i = 0; i < 3; i++) {
            s->material.alpha = (float)studio_random(s, 0.1, 0.4);
            const gn_vec3 aside = studio_random_point(s, (gn_vec3){-1, 0, -1}, (gn_vec3){1, 0, 1});
            add_tumbled_box(s, gn_step(aside, light.position, 0.6), (gn_vec3){0.3, 0.3, 0.3});
        }
        assert_true_without_settings(s, &light, round);
    }
}

/* Bilinear alpha between a clear and a solid column passes one half on their border, so the
 * tracer can be given solid strips instead. */
static void cut_outs_cast_only_their_solid_parts(void **state)
{
    enum { STRIPES = 8 };
    studio *s = *state;
    uint8_t rgba[STRIPES][4] = {{0}};
    for (int i = 0; i < STRIPES; i += 2)
        rgba[i][3] = 255;
    s->camera = (gn_camera){.position = {0, 4, 3}, .fov = 45};
    for (int round = 0; round < 6; round++) {
        const gn_light light = light_at((gn_light_type)(round % 3), (gn_vec3){5, 9, -3});
        const gn_vec3 center = {2.5, 4.5, -1.5}, across = {0.8, 0.2, 0.3}, up = {0.2, 0.1, -0.7};
        studio_clear(s);
        s->material.alpha_mode = GN_ALPHA_CUTOUT;
        s->material.maps[GN_MAP_COLOR].wrap_u = GN_WRAP_CLAMP;
        s->material.maps[GN_MAP_COLOR].texture = add_texture(s, STRIPES, 1, rgba[0], false);
        add_quad(s, center, across, up);
        s->material = gn_material_default();
        s->triangles.count = 0;
        add_level_square(s, ORIGIN, 10);
        add_light(s, light);
        s->settings.shadow.mode = round < 3 ? GN_SHADOW_AUTO : GN_SHADOW_EXACT;
        const float *shadow = draw(s, GN_OUTPUT_SHADOW);
        for (int i = 0; i < STRIPES; i += 2)
            add_quad(s, gn_step(center, across, (2.0 * i + 1) / STRIPES - 1),
                     gn_scale(across, 1.0 / STRIPES), up);
        const verdict v = judge_shadow(s, &light, shadow);
        assert_in_range(v.hidden, 500, v.judged);
        assert_int_equal(v.strays, 0);
        assert_near(v.error, 0, 0.01);
    }
}

static void each_of_32_lights_has_its_own_shadow(void **state)
{
    enum { LIGHTS = 32, PIXELS = 160 * 120 };
    studio *s = *state;
    gn_light lights[LIGHTS] = {arrange(s, 1, 0)};
    gn_output outputs[LIGHTS];
    for (gn_id i = 0; i < LIGHTS; i++) {
        if (i > 0) {
            const gn_vec3 at = studio_random_point(s, (gn_vec3){-4, 3, -4}, (gn_vec3){4, 6, 4});
            add_light(s, lights[i] = light_at((gn_light_type)(i % 3), at));
        }
        outputs[i] = (gn_output){.kind = GN_OUTPUT_SHADOW,
                                 .pixels = studio_alloc(s, PIXELS * sizeof(float)),
                                 .floats = true,
                                 .light = i + 1};
    }
    gn_camera camera;
    gn_frame_desc frame = studio_frame(s, &camera);
    frame.outputs = outputs;
    frame.output_count = LIGHTS;
    assert_true(gn_render(s->renderer, &frame, NULL));
    for (int i = 0; i < LIGHTS; i++) {
        const verdict v = judge_shadow(s, &lights[i], outputs[i].pixels);
        assert_true(v.hidden > 100);
        assert_int_equal(v.strays, 0);
        assert_near(v.error, 0, 0.01);
    }
}

/* On one map of 1024 texels, each cure for acne removes it and keeps the edges about in place. */
static void every_bias_cures_acne(void **state)
{
    studio *s = *state;
    for (int round = 1; round < 4; round++) {
        const gn_light light = arrange(s, round, 0);
        s->settings.shadow =
            (gn_shadow_desc){.mode = GN_SHADOW_HARD, .size = 1024, .bias = GN_BIAS_NONE};
        const verdict plain = judge_shadow(s, &light, draw(s, GN_OUTPUT_SHADOW));
        assert_in_range(plain.strays, plain.judged / 20, plain.judged);
        for (gn_shadow_bias bias = GN_BIAS_AUTO; bias <= GN_BIAS_PLANE; bias++) {
            s->settings.shadow.bias = bias;
            if (bias != GN_BIAS_NONE)
                assert_within(s, &light, 10 * round + (int)bias, 0.6, plain.strays / 100);
        }
    }
}

static void cascades_sharpen_the_shadows_on_a_wide_floor(void **state)
{
    studio *s = *state;
    const gn_light light = arrange(s, 3, 0);
    add_level_square(s, (gn_vec3){0, -0.5, 0}, 60);
    s->camera = (gn_camera){.position = {0, 2, 5}, .fov = 45};
    s->settings.shadow.size = 256;
    const verdict one = judge_shadow(s, &light, draw(s, GN_OUTPUT_SHADOW));
    s->settings.shadow.cascades = 4;
    assert_within(s, &light, 0, one.error / 4, 20);
}

static void the_occlusion_output_is_the_open_share_of_the_hemisphere(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 9; round += 2) {
        arrange(s, round, 0);
        s->settings.shadow.mode = round == 4 ? GN_SHADOW_EXACT : GN_SHADOW_AUTO;
        const double error = judge_occlusion(s, draw(s, GN_OUTPUT_OCCLUSION), 1, 1);
        if (error > 1.5)
            fail_msg("round %d: error %g", round, error);
    }
}

/* A pixel shows dozens of these triangles. Blended ones take another way than solid ones, even when
 * they let nothing pass. */
static void it_is_as_true_among_triangles_far_smaller_than_pixels(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 2; round++) {
        studio_clear(s);
        s->material = gn_material_default();
        add_level_square(s, (gn_vec3){0, 0, 0}, 20);
        s->material.alpha_mode = round ? GN_ALPHA_BLEND : GN_ALPHA_OPAQUE;
        s->material.alpha = round ? 0.9999f : 1;
        for (int i = 0; i < 4; i++)
            add_ball(s, (gn_vec3){1.2 * i - 2, 0.6 + 0.3 * (i % 2), 0}, 0.55, 120);
        const double error = judge_occlusion(s, draw(s, GN_OUTPUT_OCCLUSION), 1, 1);
        if (error > 1)
            fail_msg("round %d: error %g", round, error);
    }
}

/* Surfaces this dark bounce next to nothing. */
static void a_uniform_environment_lights_the_open_share_of_the_hemisphere(void **state)
{
    studio *s = *state;
    s->settings.width = 640;
    s->settings.height = 400;
    s->material.color = (gn_rgb){0.001f, 0.001f, 0.001f};
    for (int round = 0; round < 9; round += 2) {
        arrange(s, round, 0);
        add_sky(s, 1, 1, (gn_environment){0});
        const double error = judge_occlusion(s, draw(s, GN_OUTPUT_AMBIENT), 4, 1000);
        if (error > 3)
            fail_msg("round %d: error %g", round, error);
    }
}

/* Balls that hide each other, and are fine enough to have levels of detail. */
static void arrange_balls(studio *s)
{
    s->camera = (gn_camera){.position = {2, 3, 7}, .fov = 45};
    for (int i = 0; i < 6; i++)
        add_ball(s, studio_random_point(s, (gn_vec3){-2, -1, -2}, (gn_vec3){2, 1, 2}), 1,
                 4 + 12 * i);
}

/* Vertices are snapped to 1/256 pixel, so a centre that close to an edge may go either way. */
static void triangles_and_positions_are_those_that_rays_meet(void **state)
{
    studio *s = *state;
    arrange_balls(s);
    const triangle **hits = trace_pixels(s, 0);
    const uint32_t *ids = draw_ids(s),
                   *indices = draw_output(s, (gn_output){.kind = GN_OUTPUT_TRIANGLE});
    const float *positions = draw(s, GN_OUTPUT_POSITION);
    const triangle *firsts[7] = {0};
    for (size_t i = s->triangles.count; i-- > 0;)
        firsts[s->triangles.items[i].object] = &s->triangles.items[i];
    int same = 0, other = 0;
    const int round = 0;
    EACH_PIXEL (s, x, y, i) {
        const triangle *drawn = ids[i] ? firsts[ids[i]] + indices[i] : NULL;
        other += drawn != hits[i];
        if (!drawn || drawn != hits[i])
            continue;
        same++;
        double weights[3];
        const ray r = pixel_ray(s, x, y);
        const gn_vec3 point = gn_step(r.from, r.along, meet_plane(r, drawn, weights));
        assert_pixel(gn_length(gn_sub(gn_vec3_from(positions + 3 * (size_t)i), point)), 0, 1e-3);
    }
    assert_true(same > 3000 && other < same / 200);
}

static void amodal_masks_are_what_rays_meet_of_each_object(void **state)
{
    studio *s = *state;
    arrange_balls(s);
    gn_camera camera;
    gn_frame_desc frame = studio_frame(s, &camera);
    gn_labels labels = {0};
    frame.labels = &labels;
    assert_true(gn_render(s->renderer, &frame, NULL) && labels.count == 6);
    double least_share = 1;
    for (const gn_label *label = labels.items; label < labels.items + labels.count; label++) {
        const triangle **hits = trace_pixels(s, label->object);
        const gn_pixel_box box = label->amodal_box;
        int wrong = 0;
        EACH_PIXEL (s, x, y, i)
            wrong += (hits[i] != NULL) !=
                     (x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height &&
                      label->mask[(y - box.y) * box.width + x - box.x]);
        assert_in_range(wrong, 0, 2);
        least_share = fmin(least_share, label->visible_share);
    }
    assert_true(least_share < 0.7);
    free(labels.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(hard_shadows_are_true_for_every_light_and_camera),
        studio_test(they_are_as_true_at_any_scale_and_far_from_the_origin),
        studio_test(soft_shadows_are_close_to_the_mean_over_the_light),
        studio_test(whole_pictures_are_true_under_a_low_light),
        studio_test(a_thin_far_caster_beside_a_near_one_leaves_no_speckle),
        studio_test(casters_behind_the_camera_and_far_off_still_cast),
        studio_test(a_point_light_in_a_room_shows_no_seam),
        studio_test(blended_surfaces_block_as_much_as_they_are_opaque),
        studio_test(cut_outs_cast_only_their_solid_parts),
        studio_test(each_of_32_lights_has_its_own_shadow),
        studio_test(the_occlusion_output_is_the_open_share_of_the_hemisphere),
        studio_test(it_is_as_true_among_triangles_far_smaller_than_pixels),
        studio_test(a_uniform_environment_lights_the_open_share_of_the_hemisphere),
        studio_test(triangles_and_positions_are_those_that_rays_meet),
        studio_test(amodal_masks_are_what_rays_meet_of_each_object),
        studio_test(every_bias_cures_acne),
        studio_test(cascades_sharpen_the_shadows_on_a_wide_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
