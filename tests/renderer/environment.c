/* Light from an environment image, against sums over its texels and geometry worked by hand. */
#include "tests/renderer/studio.h"

#include "base/isa.h"
#include "scenes/environment/environment.h"
#include "scenes/environment/lookup.h"
#include "scenes/environment/prefilter.h"

#define DEGREE (M_PI / 180)

typedef struct image {
    int width, height;
    float (*rgb)[3];
} image;

static gn_vec3 texel_direction(const image *image, int i)
{
    const int x = i % image->width, y = i / image->width;
    const double longitude = ((x + 0.5) / image->width - 0.5) * 2 * M_PI,
                 latitude = (0.5 - (y + 0.5) / image->height) * M_PI;
    return (gn_vec3){cos(latitude) * cos(longitude), sin(latitude), cos(latitude) * sin(longitude)};
}

static double texel_solid_angle(const image *image, int i)
{
    const int y = i / image->width;
    return (cos(M_PI * y / image->height) - cos(M_PI * (y + 1) / image->height)) * 2 * M_PI /
           image->width;
}

static image uniform_image(studio *s, int width, int height, float radiance)
{
    const image made = {width, height, studio_alloc(s, sizeof(float[3]) * width * height)};
    for (int i = 0; i < 3 * width * height; i++)
        made.rgb[i / 3][i % 3] = radiance;
    return made;
}

/* Red, green and blue are 1 plus x, y and z. */
static image axes_image(studio *s, int width, int height)
{
    const image made = uniform_image(s, width, height, 0);
    for (int i = 0; i < width * height; i++)
        gn_vec3_store(made.rgb[i], gn_add(texel_direction(&made, i), (gn_vec3){1, 1, 1}));
    return made;
}

/* Returns the solid angle of the texels that it has brightened. */
static double add_disc(const image *image, gn_vec3 center, double degrees, gn_rgb radiance)
{
    double area = 0;
    const double least = cos(degrees * DEGREE) * gn_length(center);
    for (int i = 0; i < image->width * image->height; i++)
        if (gn_dot(texel_direction(image, i), center) > least) {
            image->rgb[i][0] += radiance.r;
            image->rgb[i][1] += radiance.g;
            image->rgb[i][2] += radiance.b;
            area += texel_solid_angle(image, i);
        }
    return area;
}

static const gn_environment_map *light_with(studio *s, const image *image, gn_environment e)
{
    const gn_environment_image_desc desc = {
        .rgb = image->rgb[0], .width = image->width, .height = image->height};
    assert_true(e.image = gn_scene_add_environment_image(s->scene, &desc, NULL));
    gn_scene_set_environment(s->scene, &e);
    return gn_scene_environment_map(s->scene);
}

/* The mean of green, weighted by D(H) N.L for a viewer on the normal. Alpha 1 leaves the cosine. */
static double sum_over_lobe(const image *image, gn_vec3 normal, double alpha)
{
    double sum = 0, weights = 0;
    for (int i = 0; i < image->width * image->height; i++) {
        const gn_vec3 to_light = texel_direction(image, i);
        const double nh = gn_dot(normal, gn_normalize(gn_add(normal, to_light)));
        const double weight = fmax(gn_dot(normal, to_light), 0) * texel_solid_angle(image, i) /
                              pow(nh * nh * (alpha * alpha - 1) + 1, 2);
        sum += weight * image->rgb[i][1];
        weights += weight;
    }
    return sum / weights;
}

static double read_green(const gn_panorama *panorama, int level, gn_vec3 direction)
{
    float d[3];
    gn_vec3_store(d, direction);
    return gn_panorama_read(panorama, gn_level_splat(panorama, level),
                            gn_panorama_locate(gn_v3_splat(d)), gn_splat(1))
        .y[0];
}

/* ---- The map -------------------------------------------------------------------------------- */

static void levels_match_sums_over_the_texels(void **state)
{
    studio *s = *state;
    const image image = uniform_image(s, 512, 256, 0.2f);
    const gn_vec3 lamps[] = {{0, 1, 0}, {-1, 0, 0.02}, {0.3, -0.5, 0.8}}; /* a pole and the seam */
    for (size_t i = 0; i < GN_COUNT(lamps); i++)
        add_disc(&image, lamps[i], 14, (gn_rgb){20, 20, 20});
    const gn_environment_map *map = light_with(s, &image, (gn_environment){0});
    assert_int_equal(map->sun_count, 0);
    for (int level = 1; level <= GN_ROUGHEST_LEVEL; level++)
        for (int i = 0; i < 12; i++) {
            const gn_vec3 direction = gn_normalize(gn_step(lamps[i % 3], studio_random_direction(s),
                                                           i < 3 ? 0 : studio_random(s, 0.4, 2)));
            const double expected =
                sum_over_lobe(&image, direction, pow((double)level / GN_ROUGHEST_LEVEL, 2));
            assert_near(read_green(&map->blurred, level, direction), expected,
                        expected * (level == GN_ROUGHEST_LEVEL ? 0.015 : 0.06));
        }
}

static void every_instruction_set_blurs_alike(void **state)
{
    studio *s = *state;
    gn_planes sizes[2], plain, blurred;
    assert_true(gn_planes_alloc(&sizes[0], 128, 3));
    for (int i = 0; i < 3 * 128 * 64; i++)
        gn_planes_row(sizes, i / 3 / 128, i % 3)[i / 3 % 128] = (float)studio_random(s, 0, 9);
    assert_true(gn_planes_alloc(&sizes[1], 64, 3));
    gn_planes_halve(&sizes[0], &sizes[1]);
    gn_planes_wrap(&sizes[0]);
    gn_planes_wrap(&sizes[1]);
    assert_true(gn_prefilter_generic(sizes, 2, 0.1f, &plain));
    for (gn_isa isa = GN_ISA_AVX2; gn_isa_name(isa); isa++) {
        gn_prefilter_kernel *prefilter = GN_FOR_ISA(isa, gn_prefilter);
        if (!gn_isa_is_available(isa))
            continue;
        assert_true(prefilter(sizes, 2, 0.1f, &blurred));
        for (int i = 0; i < 3 * 64; i++)
            assert_memory_equal(gn_planes_row(&blurred, i / 3, i % 3),
                                gn_planes_row(&plain, i / 3, i % 3), 128 * sizeof(float));
        free(blurred.values);
    }
    free(plain.values);
    free(sizes[0].values);
    free(sizes[1].values);
}

static void any_shape_keeps_its_light(void **state)
{
    studio *s = *state;
    static const int SIZES[][2] = {{1, 1}, {3, 2}, {100, 100}, {333, 77}, {2500, 9}, {5, 1300}};
    for (size_t round = 0; round < GN_COUNT(SIZES); round++) {
        const image image = uniform_image(s, SIZES[round][0], SIZES[round][1], 0);
        double given = 0, kept = 0;
        for (int i = 0; i < image.width * image.height; i++) {
            image.rgb[i][1] = (float)studio_random(s, 0, 2);
            given += image.rgb[i][1] * texel_solid_angle(&image, i);
        }
        const gn_environment_map *map = light_with(s, &image, (gn_environment){0});
        const struct image coarse = {GN_COARSE_WIDTH, GN_COARSE_HEIGHT, NULL};
        for (int i = 0; i < coarse.width * coarse.height; i++)
            kept +=
                map->coarse[i / coarse.width][i % coarse.width].g * texel_solid_angle(&coarse, i);
        assert_near(kept, given, 1e-4 * given);
    }
}

static void a_sun_has_the_direction_size_and_power_of_its_disc(void **state)
{
    studio *s = *state;
    const gn_vec3 places[] = {{0.3, 0.8, -0.5}, {-1, 0.2, 0}, {0, 1, 0}};
    for (size_t round = 0; round < GN_COUNT(places); round++) {
        const image image = uniform_image(s, 1024, 512, 0.5f);
        const double radius = 1.0 + (double)round;
        const double area = add_disc(&image, places[round], radius, (gn_rgb){4000, 3000, 2000});
        const gn_environment_map *map = light_with(s, &image, (gn_environment){0});
        assert_int_equal(map->sun_count, 1);
        assert_near(gn_length(gn_sub(map->suns[0].to_sun, gn_normalize(places[round]))), 0,
                    0.1 * DEGREE);
        assert_near(map->suns[0].angular_radius, sqrt(area / M_PI) / DEGREE, 0.05);
        assert_near(map->suns[0].color.r / (4000 * area / M_PI), 1, 1e-3);
        assert_near(map->suns[0].color.b / (2000 * area / M_PI), 1, 1e-3);
        assert_near(read_green(&map->blurred, 0, places[round]), 0.5, 0.01);
    }
}

static void the_built_in_images_are_as_described(void **state)
{
    studio *s = *state;
    for (int i = 0; i < 2; i++)
        assert_true(gn_scene_add_environment_image(
            s->scene, &(gn_environment_image_desc){.name = i ? "sky" : "studio"}, NULL));
    const gn_environment_map *room = s->scene->environment_maps.items, *sky = room + 1;
    const image coarse = {GN_COARSE_WIDTH, GN_COARSE_HEIGHT, NULL};
    double mean = 0;
    for (int i = 0; i < coarse.width * coarse.height; i++)
        mean += room->coarse[i / coarse.width][i % coarse.width].g * texel_solid_angle(&coarse, i) /
                (4 * M_PI);
    assert_near(mean, 1, 0.05);
    assert_int_equal(room->sun_count, 0);
    assert_int_equal(sky->sun_count, 1);
    assert_near(sky->suns[0].to_sun.y, sin(40 * DEGREE), 0.01);
    assert_near(sky->suns[0].angular_radius, 0.27, 0.15);
}

/* ---- Frames --------------------------------------------------------------------------------- */

/* The world's direction in the image's space. */
static gn_vec3 in_image(gn_vec3 d, gn_up_axis up, double rotate)
{
    d = gn_normalize(up == GN_UP_Z ? (gn_vec3){d.x, d.z, -d.y} : d);
    const double c = cos(rotate * DEGREE), s = sin(rotate * DEGREE);
    return (gn_vec3){c * d.x - s * d.z, d.y, s * d.x + c * d.z};
}

static void the_background_shows_each_direction(void **state)
{
    studio *s = *state;
    const gn_vec3 targets[] = {{0, 0, -1}, {-1, 0, 0}, {0.1, 1, 0.1}, {0.1, -1, 0.1}, {1, 0.5, 1}};
    for (size_t round = 0; round < 2 * GN_COUNT(targets); round++) {
        studio_clear(s);
        s->scene->up = round < GN_COUNT(targets) ? GN_UP_Y : GN_UP_Z;
        const double rotate = round < 2 ? 0 : studio_random(s, -360, 360);
        const image image = round % 2 ? axes_image(s, 301, 203) : axes_image(s, 1024, 512);
        light_with(s, &image, (gn_environment){.intensity = 3, .rotate = rotate, .visible = true});
        s->camera = (gn_camera){.target = targets[round % GN_COUNT(targets)],
                                .up = {0, 1, 0},
                                .fov = 90,
                                .ortho_height = round == 4};
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i) {
            const gn_vec3 d = in_image(pixel_ray(s, x, y).along, s->scene->up, rotate);
            assert_pixel(color[4 * i + 0], 3 * (1 + d.x), 0.03);
            assert_pixel(color[4 * i + 1], 3 * (1 + d.y), 0.03);
            assert_pixel(color[4 * i + 2], 3 * (1 + d.z), 0.03);
        }
    }
}

static void a_mirror_shows_the_reflected_direction(void **state)
{
    studio *s = *state;
    const int round = 0;
    const image image = axes_image(s, 512, 256);
    light_with(s, &image, (gn_environment){.rotate = 70, .shadow.never = true});
    s->settings.shading = GN_SHADING_PBR;
    s->material.metallic = 1;
    s->material.roughness = 0;
    add_level_square(s, (gn_vec3){0, 0, 0}, 100);
    s->camera = (gn_camera){.position = {1, 3, 2}, .up = {0, 1, 0}, .fov = 45};
    const float *color = draw(s, GN_OUTPUT_COLOR);
    EACH_PIXEL (s, x, y, i) {
        const gn_vec3 along = pixel_ray(s, x, y).along;
        const gn_vec3 d = in_image((gn_vec3){along.x, -along.y, along.z}, GN_UP_Y, 70);
        assert_pixel(color[4 * i + 0], 1 + d.x, 0.04);
        assert_pixel(color[4 * i + 2], 1 + d.z, 0.04);
    }
}

/* Edges included, in bytes and floats, and whatever the tone map does. */
static void a_white_ball_vanishes_in_a_furnace(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 12; round++) {
        studio_clear(s);
        const image image = uniform_image(s, 16, 8, 0.25f);
        light_with(s, &image, (gn_environment){.visible = true, .shadow.never = true});
        s->settings.shading = (gn_shading)(round % 3);
        s->settings.samples = round % 2 ? 4 : 1;
        s->settings.exposure = 1;
        s->material.metallic = round < 6 ? 0 : 1;
        s->material.roughness = (float)studio_random(s, 0, 1);
        add_ball(s, (gn_vec3){0, 0, 0}, 1, 24);
        look_down(s, 3);
        const float *color = draw(s, GN_OUTPUT_COLOR);
        const uint8_t *bytes = draw_output(s, (gn_output){.kind = GN_OUTPUT_COLOR});
        EACH_PIXEL (s, x, y, i) {
            assert_pixel(color[4 * i + 1], 0.5, s->settings.shading ? 1e-5 : 0.01);
            assert_pixel(bytes[4 * i + 1], 181, s->settings.shading ? 0 : 2); /* 0.5 - 0.04 */
        }
    }
}

/* With its sun as a light, the image must light a matte surface as its texels would. */
static void diffuse_light_is_the_sum_over_the_texels(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 8; round++) {
        studio_clear(s);
        const image image = axes_image(s, 256, 128);
        add_disc(&image, (gn_vec3){1, 1, 0.5}, 2, (gn_rgb){900, 900, 900});
        const gn_environment e = {
            .ambient = {0, 0.25f, 0}, .intensity = 2, .rotate = 45.0 * round, .shadow.never = true};
        assert_int_equal(light_with(s, &image, e)->sun_count, 1);
        s->settings.shading = round % 2 ? GN_SHADING_PHONG : GN_SHADING_GOURAUD;
        s->material.specular = s->material.shininess = 1;
        const gn_vec3 normal = studio_random_direction(s),
                      across = gn_normalize(gn_cross(normal, studio_random_direction(s)));
        add_quad(s, (gn_vec3){0, 0, 0}, across, gn_cross(normal, across));
        s->camera = (gn_camera){.position = normal, .up = across, .fov = 45};
        const double expected =
            0.25 + 2 * sum_over_lobe(&image, in_image(normal, GN_UP_Y, e.rotate), 1);
        assert_near(draw(s, GN_OUTPUT_AMBIENT)[1], expected, 0.01 * expected);
    }
}

/* The sun is 45 degrees up in +X, so the roof at a height of 1 shades x from -1.5 to -0.5. */
static void a_sun_casts_a_sharp_shadow_in_the_ambient_output(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 3; round++) {
        studio_clear(s);
        const image image = uniform_image(s, 1024, 512, 0);
        const double area = add_disc(&image, (gn_vec3){1, 1, 0}, 0.5, (gn_rgb){1e4f, 1e4f, 1e4f});
        light_with(s, &image, (gn_environment){.shadow.never = round == 1});
        s->settings.shadow.mode = round == 2 ? GN_SHADOW_OFF : GN_SHADOW_UNSET;
        add_level_square(s, (gn_vec3){0, 0, 0}, 10);
        add_level_square(s, (gn_vec3){0, 1, 0}, 0.5);
        add_light(s, gn_light_default(GN_LIGHT_DIRECTIONAL));
        look_down(s, 4);
        const float *ambient = draw(s, GN_OUTPUT_AMBIENT), *light = draw(s, GN_OUTPUT_LIGHT),
                    *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i) {
            const gn_vec3 p = floor_point(s, x, y);
            const double outside = fmax(fabs(p.x + 1), fabs(p.z)) - 0.5;
            /* The roof sends some light back. Its form factor beside itself is under a fifth. */
            const double lit = 1e4 * area / M_PI * M_SQRT1_2, bounce = round == 0 ? lit / 5 : 0;
            if (fabs(outside) > 0.04)
                assert_pixel(ambient[4 * i + 1], (outside < 0 && round == 0 ? 0 : lit) + bounce / 2,
                             0.005 + bounce / 2);
            assert_pixel(light[4 * i + 1], 1, 1e-5);
            assert_pixel(color[4 * i + 1], ambient[4 * i + 1] + 1, 1e-5);
        }
        assert_int_equal(gn_scene_get_info(s->scene).light_count, 1);
    }
}

/* A uniform image must give what the same colour gives as a plain background. */
static void glass_and_caught_shadows_lie_over_the_image(void **state)
{
    studio *s = *state;
    const image image = uniform_image(s, 8, 4, 0.5f);
    s->material.shadow_catcher = true;
    add_level_square(s, (gn_vec3){0, 0, 0}, 1.7);
    s->material.shadow_catcher = false;
    add_ball(s, (gn_vec3){0.5, 1, 0}, 0.5, 12);
    add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){1, 1, 0}));
    look_down(s, 4);
    s->settings.tonemap = GN_TONEMAP_NONE;
    for (int round = 0; round < 8; round++) {
        if (round == 4) {
            s->material.alpha_mode = GN_ALPHA_BLEND;
            s->material.alpha = 0.5f;
            add_level_square(s, (gn_vec3){-1, 2, 1.5}, 0.6);
        }
        s->settings.samples = round % 2 ? 4 : 1;
        s->settings.no_background = round % 4 >= 2;
        light_with(s, &image, (gn_environment){.background = {0.5f, 0.5f, 0.5f}});
        const uint8_t *plain = draw_output(s, (gn_output){.kind = GN_OUTPUT_COLOR});
        light_with(s, &image, (gn_environment){.background = {1, 0, 0}, .visible = true});
        const uint8_t *pictured = draw_output(s, (gn_output){.kind = GN_OUTPUT_COLOR});
        EACH_PIXEL (s, x, y, i)
            for (int c = 0; c < 4; c++)
                assert_pixel(pictured[4 * i + c], plain[4 * i + c], 1);
    }
}

static void broken_texels_do_not_spread(void **state)
{
    studio *s = *state;
    const int round = 0;
    const image image = uniform_image(s, 256, 128, 1);
    const float faults[] = {NAN, INFINITY, -INFINITY, -1e30f};
    for (int i = 0; i < 40; i++)
        image.rgb[(int)studio_random(s, 0, 256 * 128)][i % 3] = faults[i % 4];
    light_with(s, &image, (gn_environment){.shadow.never = true});
    add_ball(s, (gn_vec3){0, 0, 0}, 3, 24);
    look_down(s, 2);
    const float *color = draw(s, GN_OUTPUT_COLOR);
    EACH_PIXEL (s, x, y, i)
        assert_pixel(color[4 * i + 1], 1, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(levels_match_sums_over_the_texels),
        studio_test(every_instruction_set_blurs_alike),
        studio_test(any_shape_keeps_its_light),
        studio_test(a_sun_has_the_direction_size_and_power_of_its_disc),
        studio_test(the_built_in_images_are_as_described),
        studio_test(the_background_shows_each_direction),
        studio_test(a_mirror_shows_the_reflected_direction),
        studio_test(a_white_ball_vanishes_in_a_furnace),
        studio_test(diffuse_light_is_the_sum_over_the_texels),
        studio_test(a_sun_casts_a_sharp_shadow_in_the_ambient_output),
        studio_test(glass_and_caught_shadows_lie_over_the_image),
        studio_test(broken_texels_do_not_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
