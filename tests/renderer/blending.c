/* Blended surfaces, glass and shadow catchers: their order, their cost, and what they leave in the
 * alpha channel and in the data outputs. */
#include "tests/renderer/studio.h"

static const gn_vec3 ORIGIN = {0, 0, 0};

static void blend(studio *s, gn_rgb color, double alpha)
{
    s->material.unlit = true;
    s->material.double_sided = true;
    s->material.color = color;
    s->material.alpha_mode = GN_ALPHA_BLEND;
    s->material.alpha = (float)alpha;
}

/* Draws colour as floats, and gives the number of fragments that it took. */
static float *draw_counting(studio *s, size_t *fragments)
{
    gn_camera camera;
    gn_frame_stats stats;
    gn_frame_desc frame = studio_frame(s, &camera);
    float *color = studio_alloc(s, sizeof(float[4]) * s->settings.width * s->settings.height);
    frame.outputs = &(gn_output){.pixels = color, .floats = true};
    frame.output_count = 1;
    frame.stats = &stats;
    assert_true(gn_render(s->renderer, &frame, NULL));
    *fragments = stats.fragments;
    return color;
}

typedef struct hit {
    double depth, red, alpha;
} hit;

static int far_to_near(const void *a, const void *b)
{
    const double difference = ((const hit *)b)->depth - ((const hit *)a)->depth;
    return (difference > 0) - (difference < 0);
}

enum { TRIANGLES = 150 };

/* The red that a ray sees through triangles, or NAN if rounding could change what it meets or in
 * which order. */
static double blend_along(const studio *s, ray r, const hit materials[TRIANGLES], double pixel)
{
    hit hits[TRIANGLES];
    size_t count = 0;
    GN_EACH (const triangle, t, &s->triangles) {
        double weights[3], inside = INFINITY;
        const double depth = meet_plane(r, t, weights);
        gn_vec3 flat[3];
        for (int k = 0; k < 3; k++)
            flat[k] = (gn_vec3){t->corners[k].x, 0, t->corners[k].z};
        const double area = gn_length(gn_cross(gn_sub(flat[1], flat[0]), gn_sub(flat[2], flat[0])));
        for (int k = 0; k < 3; k++)
            inside = fmin(inside, weights[k] * area /
                                      gn_length(gn_sub(flat[(k + 1) % 3], flat[(k + 2) % 3])));
        if (fabs(inside) < pixel / 100)
            return NAN;
        if (inside > 0) {
            hits[count] = materials[t->object - 1];
            hits[count++].depth = depth;
        }
    }
    qsort(hits, count, sizeof *hits, far_to_near);
    double red = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && hits[i - 1].depth - hits[i].depth < 1e-4)
            return NAN;
        red += (hits[i].red - red) * hits[i].alpha;
    }
    return red;
}

/* Triangles of every size and opacity cut through each other. Four samples are at Direct3D's
 * standard places. */
static void every_sample_blends_its_surfaces_in_order(void **state)
{
    static const double PLACES[5][2] = {{8, 8}, {6, 2}, {14, 6}, {2, 10}, {10, 14}};
    static const double ALPHAS[] = {0, 0.02, 0.3, 0.6, 0.97, 0.999, 1};
    studio *s = *state;
    s->settings.width = 96;
    s->settings.height = 80;
    for (int round = 0; round < 4; round++) {
        studio_clear(s);
        look_down(s, 2);
        const int samples = s->settings.samples = round % 2 ? 4 : 1;
        hit materials[TRIANGLES];
        for (int k = 0; k < TRIANGLES; k++) {
            materials[k] =
                (hit){0, studio_random(s, 0, 1), k % 20 ? ALPHAS[k % GN_COUNT(ALPHAS)] : 1};
            blend(s, (gn_rgb){(float)materials[k].red, 0, 0}, materials[k].alpha);
            s->material.alpha_mode = k % 20 ? GN_ALPHA_BLEND : GN_ALPHA_OPAQUE;
            const double size = pow(10, studio_random(s, -1.5, 0.7));
            const gn_vec3 center =
                studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1});
            float positions[3][3];
            for (int corner = 0; corner < 3; corner++)
                gn_vec3_store(
                    positions[corner],
                    gn_step(center,
                            studio_random_point(s, (gn_vec3){-1, -1, -1}, (gn_vec3){1, 1, 1}),
                            size));
            add_mesh(s, &(gn_mesh_desc){.vertex_count = 3, .positions = positions[0]});
        }
        s->settings.no_background = true;
        const float *color = draw(s, GN_OUTPUT_COLOR);
        int judged = 0;
        EACH_PIXEL (s, x, y, i) {
            double expected = 0;
            for (int k = 0; k < samples; k++) {
                const double *place = PLACES[samples == 1 ? 0 : k + 1];
                const ray r = camera_ray(&s->camera, 96, 80, x + place[0] / 16, y + place[1] / 16);
                expected += blend_along(s, r, materials, 2.0 / 80) / samples;
            }
            if (isnan(expected))
                continue;
            assert_pixel(color[4 * (size_t)i], expected, 0x1p-12 + 1e-5);
            judged++;
        }
        assert_true(judged > 96 * 80 * 0.8);
    }
}

/* Five layers of alpha 0.83 let 0.00014 through, and four 0.00084. */
static void what_lies_behind_enough_layers_is_not_kept(void **state)
{
    studio *s = *state;
    s->settings.width = 128;
    for (int direction = -1; direction <= 1; direction += 2) {
        studio_clear(s);
        look_down(s, 2);
        blend(s, (gn_rgb){1, 1, 1}, 0.83);
        for (int k = 0; k < 40; k++)
            add_level_square(s, (gn_vec3){20, direction * k * 0.1, 0}, 200);
        size_t fragments;
        assert_near(draw_counting(s, &fragments)[0], 1, 1e-6);
        assert_in_range(fragments, 5 * 128 * 120, 5.2 * 128 * 120);
    }
}

static void solid_texels_hide_what_is_behind_them(void **state)
{
    studio *s = *state;
    s->settings.width = s->settings.height = 128;
    look_down(s, 2);
    blend(s, (gn_rgb){1, 1, 1}, 1);
    const uint8_t texels[] = {255, 255, 255, 255, 255, 255, 255, 0};
    s->material.maps[GN_MAP_COLOR] =
        (gn_sampler){add_texture(s, 2, 1, texels, false), .nearest = true};
    for (int k = 0; k < 30; k++)
        add_level_square(s, (gn_vec3){0, k * 0.1, 0}, 1);
    s->settings.no_background = true;
    size_t fragments;
    const float *color = draw_counting(s, &fragments);
    assert_int_equal(fragments, 64 * 128);
    const int round = 0;
    EACH_PIXEL (s, x, y, i)
        assert_pixel(color[4 * i + 3], x < 64, 0);
}

/* From afar, a grille is as opaque as the share of it that is solid. */
static void a_fine_pattern_blends_by_its_mean_alpha(void **state)
{
    enum { SIDE = 512 };
    studio *s = *state;
    s->settings.width = s->settings.height = 50;
    s->settings.no_background = true;
    look_down(s, 2);
    blend(s, (gn_rgb){1, 1, 1}, 1);
    uint8_t *texels = memset(studio_alloc(s, sizeof(uint8_t[SIDE][SIDE][4])), 255,
                             sizeof(uint8_t[SIDE][SIDE][4]));
    for (int i = 0; i < SIDE * SIDE; i++)
        texels[4 * i + 3] = i % 8 < 4 ? 255 : 0;
    s->material.maps[GN_MAP_COLOR].texture = add_texture(s, SIDE, SIDE, texels, false);
    add_level_square(s, ORIGIN, 1);
    const float *color = draw(s, GN_OUTPUT_COLOR);
    const int round = 0;
    EACH_PIXEL (s, x, y, i)
        assert_pixel(color[4 * i + 3], 0.5, 0.01);
}

static void a_decal_shows_on_the_surface_that_it_lies_in(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 2; round++) {
        studio_clear(s);
        look_down(s, 2);
        blend(s, (gn_rgb){0, 0, 0}, 1);
        s->material.alpha_mode = GN_ALPHA_OPAQUE;
        add_level_square(s, ORIGIN, 3);
        blend(s, (gn_rgb){1, 1, 1}, round ? 1 : 0.5);
        add_level_square(s, ORIGIN, 3);
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(color[4 * (size_t)i], round ? 1 : 0.5, 1e-6);
    }
}

/* These have more fragments than one band takes, and more layers than one sample does. */
static void deep_layers_fill_several_bands_up_to_their_limit(void **state)
{
    studio *s = *state;
    s->settings.width = 128;
    s->settings.height = 400;
    s->settings.no_background = true;
    look_down(s, 2);
    blend(s, (gn_rgb){1, 1, 1}, 0.004);
    for (int k = 0; k < 270; k++)
        add_level_square(s, (gn_vec3){20, k * 0.01, 0}, 200);
    const float *color = draw(s, GN_OUTPUT_COLOR);
    const double expected = 1 - pow(0.996, 255);
    const int round = 0;
    EACH_PIXEL (s, x, y, i)
        assert_pixel(color[4 * i + 3], expected, 1e-4);
}

static void data_outputs_ignore_what_cannot_be_seen(void **state)
{
    studio *s = *state;
    enum { CATCHER, BLENDED_CATCHER, FAINT, FAINT_TEXELS, VEIL, GLASS, CASES };
    for (int round = 0; round < CASES; round++) {
        studio_clear(s);
        look_down(s, 2);
        s->material = gn_material_default();
        const gn_id floor = add_level_square(s, ORIGIN, 3);
        s->material.shadow_catcher = round == CATCHER || round == BLENDED_CATCHER;
        s->material.alpha_mode =
            round == CATCHER || round == GLASS ? GN_ALPHA_OPAQUE : GN_ALPHA_BLEND;
        s->material.alpha = round == FAINT ? 0.01f : round == VEIL ? 0.1f : 1;
        s->material.transmission = round == GLASS;
        if (round == FAINT_TEXELS)
            s->material.maps[GN_MAP_COLOR].texture =
                add_texture(s, 1, 1, (uint8_t[]){255, 255, 255, 3}, false);
        const gn_id cover = add_level_square(s, (gn_vec3){0, 1, 0}, 3);
        const bool shows = round == VEIL || round == GLASS;
        const uint32_t *ids = draw_ids(s);
        const float *depth = draw(s, GN_OUTPUT_DEPTH);
        EACH_PIXEL (s, x, y, i) {
            assert_pixel(ids[i], shows ? cover : floor, 0);
            assert_pixel(depth[i], shows ? 9 : 10, 1e-4);
        }
    }
}

/* The left half has an alpha of 0.2 and the right of 0.8. The sun throws the shadow of each half
 * onto open floor. */
static void a_cut_out_is_whole_or_absent_also_in_glass(void **state)
{
    static const float CUTOFFS[] = {0, 0.1f, 0.5f, 0.9f, 1.5f};
    studio *s = *state;
    s->settings.width = s->settings.height = 80;
    for (int round = 0; round < 2 * (int)GN_COUNT(CUTOFFS); round++) {
        studio_clear(s);
        look_down(s, 8);
        s->material = gn_material_default();

        const gn_id floor = add_level_square(s, ORIGIN, 5);
        const uint8_t texels[] = {255, 255, 255, 51, 255, 255, 255, 204};
        s->material.maps[GN_MAP_COLOR] =
            (gn_sampler){add_texture(s, 2, 1, texels, false), .nearest = true};
        s->material.alpha_mode = GN_ALPHA_CUTOUT;
        const float cutoff = s->material.alpha_cutoff = CUTOFFS[round / 2];
        s->material.transmission = round % 2 ? 0.5f : 0;
        s->material.color = (gn_rgb){1, 1, 1};
        const gn_id card = add_level_square(s, (gn_vec3){0, 2, -2}, 1);
        add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){0, 2, -4}));
        const uint32_t *ids = draw_ids(s);
        const float *shadow = draw(s, GN_OUTPUT_SHADOW);
        const float *color = draw(s, GN_OUTPUT_LIGHT);
        for (int half = 0; half < 2; half++) {
            const bool present = (half ? 0.8 : 0.2) >= cutoff;
            const size_t on_card = 20 * 80 + 35 + 10 * half, in_shadow = 60 * 80 + 35 + 10 * half;
            assert_int_equal(ids[on_card], present ? card : floor);
            assert_near(shadow[in_shadow], !present ? 1 : round % 2 ? 0.46 : 0, 0.005);
            if (!present)
                assert_near(color[4 * on_card], color[4 * (20 * 80 + 5)], 0.02);
        }
    }
}

static void compare_on_white(studio *s, int round)
{
    gn_scene_set_environment(
        s->scene, &(gn_environment){.ambient = {0.3f, 0.3f, 0.3f}, .background = {1, 1, 1}});
    s->settings.no_background = false;
    const uint8_t *white = draw_output(s, (gn_output){0});
    s->settings.no_background = true;
    const uint8_t *clear = draw_output(s, (gn_output){0});
    int dimmed = 0;
    EACH_PIXEL (s, x, y, i) {
        const double alpha = clear[4 * i + 3] / 255.0;
        dimmed += alpha > 0.1 && alpha < 0.9;
        for (int c = 0; c < 3; c++)
            assert_pixel(clear[4 * i + c] * alpha + 255 * (1 - alpha), white[4 * i + c], 1.5);
    }
    assert_true(dimmed > 500);
}

/* Browsers blend sRGB values. The roof that casts the shadow is out of sight. */
static void shadows_and_glass_laid_on_white_match_a_white_background(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 8; round++) {
        studio_clear(s);
        look_down(s, 4);
        s->settings.samples = round % 2 ? 4 : 1;
        s->settings.shading = round & 2 ? GN_SHADING_PBR : GN_SHADING_PHONG;
        s->material = gn_material_default();
        add_level_square(s, (gn_vec3){10, 10, 0}, 1);
        s->material.shadow_catcher = true;
        add_level_square(s, (gn_vec3){0.5, 0, 0.33}, 1.41);
        s->material.shadow_catcher = false;
        s->material.transmission = 1;
        s->material.specular = 0.5f;
        s->material.color = (gn_rgb){0.9f, 0.5f, 0.2f};
        if (round & 4)
            add_ball(s, (gn_vec3){-0.8, 1, 0}, 0.8, 8);
        gn_light light = light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){10, 10, 0});
        light.angular_radius = 1;
        add_light(s, light);
        compare_on_white(s, round);
    }
}

static void a_shadow_is_black_in_bytes_and_linear_in_floats(void **state)
{
    studio *s = *state;
    s->settings.no_background = true;
    look_down(s, 2);
    add_level_square(s, (gn_vec3){0, 20, 0}, 5);
    s->material.shadow_catcher = true;
    add_level_square(s, ORIGIN, 3);
    add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){0, 30, 0}));
    gn_scene_set_environment(s->scene, &(gn_environment){.ambient = {0.5f, 0.5f, 0.5f}});
    /* A third of the light is left, which is 156 in sRGB. */
    assert_memory_equal(draw_output(s, (gn_output){0}), ((uint8_t[]){0, 0, 0, 255 - 156}), 4);
    assert_near(draw(s, GN_OUTPUT_COLOR)[3], 2.0 / 3, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(every_sample_blends_its_surfaces_in_order),
        studio_test(what_lies_behind_enough_layers_is_not_kept),
        studio_test(solid_texels_hide_what_is_behind_them),
        studio_test(a_fine_pattern_blends_by_its_mean_alpha),
        studio_test(a_decal_shows_on_the_surface_that_it_lies_in),
        studio_test(deep_layers_fill_several_bands_up_to_their_limit),
        studio_test(data_outputs_ignore_what_cannot_be_seen),
        studio_test(a_cut_out_is_whole_or_absent_also_in_glass),
        studio_test(shadows_and_glass_laid_on_white_match_a_white_background),
        studio_test(a_shadow_is_black_in_bytes_and_linear_in_floats),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
