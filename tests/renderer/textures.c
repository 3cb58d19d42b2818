/* Texture reads and cut-outs, against OpenGL's formulas. */
#include "tests/renderer/studio.h"

static const gn_vec3 ORIGIN = {0, 0, 0};

enum { WIDTH = 5, HEIGHT = 3 };

static const uint8_t *use_random_texture(studio *s, bool linear)
{
    uint8_t *rgba = studio_alloc(s, (size_t)WIDTH * HEIGHT * 4);
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++)
        rgba[i] = (uint8_t)studio_random(s, 0, 256);
    s->material.maps[GN_MAP_COLOR].texture = add_texture(s, WIDTH, HEIGHT, rgba, linear);
    return rgba;
}

/* OpenGL 4.6, table 8.20. */
static int wrapped(int i, int size, gn_wrap wrap)
{
    if (wrap == GN_WRAP_CLAMP)
        return GN_CLAMP(i, 0, size - 1);
    const int period = wrap == GN_WRAP_MIRROR ? 2 * size : size;
    i = (i % period + period) % period;
    return i < size ? i : period - 1 - i;
}

static double sampled(const uint8_t *rgba, const gn_sampler *sampler, bool linear, double u,
                      double v)
{
    const double x = sampler->nearest ? floor(u * WIDTH) : u * WIDTH - 0.5;
    const double y = sampler->nearest ? floor(v * HEIGHT) : v * HEIGHT - 0.5;
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const int column = (int)floor(x) + corner % 2, row = (int)floor(y) + corner / 2;
        const double value = rgba[4 * (wrapped(row, HEIGHT, sampler->wrap_v) * WIDTH +
                                       wrapped(column, WIDTH, sampler->wrap_u))] /
                             255.0;
        sum += (1 - fabs(x - column)) * (1 - fabs(y - row)) *
               (linear ? value : gn_srgb_to_linear(value));
    }
    return sum;
}

static void magnified_textures_wrap_and_interpolate_as_in_opengl(void **state)
{
    studio *s = *state;
    s->camera = (gn_camera){.position = {1, 5, 3}, .fov = 45};
    for (int round = 0; round < 36; round++) {
        studio_clear(s);
        gn_sampler *sampler = &s->material.maps[GN_MAP_COLOR];
        *sampler = (gn_sampler){.wrap_u = (gn_wrap)(round % 3),
                                .wrap_v = (gn_wrap)(round / 3 % 3),
                                .nearest = round / 9 % 2,
                                .transformed = true,
                                .uv_matrix = {{12, 2, -6.5f}, {-1, 14, -6}}};
        const bool linear = round < 18;
        const uint8_t *rgba = use_random_texture(s, linear);
        add_level_square(s, ORIGIN, 10);
        const float *albedo = draw(s, GN_OUTPUT_ALBEDO);
        int misses = 0;
        EACH_PIXEL (s, x, y, i) {
            const gn_vec3 p = gn_scale(floor_point(s, x, y), 1 / 20.0);
            const double expected = sampled(rgba + i % 3, sampler, linear, 12 * p.x + 2 * p.z + 0.5,
                                            14 * p.z - p.x + 0.5);
            /* sRGB texels are blended as squares, which is only close to linear light. */
            misses +=
                fabs(albedo[4 * i + i % 3] - expected) > (linear || sampler->nearest ? 2e-3 : 0.05);
        }
        assert_in_range(misses, 0, sampler->nearest ? 8 : 0); /* on the borders of texels */
    }
}

/* The range of the albedo in a picture of black and white, which must lie evenly about a half. */
static double contrast(studio *s)
{
    const float *albedo = draw(s, GN_OUTPUT_ALBEDO);
    double least = 1, most = 0;
    EACH_PIXEL (s, x, y, i) {
        least = fmin(least, albedo[4 * i]);
        most = fmax(most, albedo[4 * i]);
    }
    assert_near(most + least, 1, 0.06);
    return most - least;
}

static void a_minified_texture_fades_to_its_mean_in_linear_light(void **state)
{
    studio *s = *state;
    uint8_t checks[16][16][4];
    for (int i = 0; i < 256; i++) {
        memset(checks[i / 16][i % 16], (i / 64 + i / 4) % 2 ? 255 : 0, 3); /* 4 texels wide */
        checks[i / 16][i % 16][3] = 255;
    }
    s->material.maps[GN_MAP_COLOR].texture = add_texture(s, 16, 16, checks[0][0], false);
    s->material.maps[GN_MAP_COLOR].transformed = true;
    look_down(s, 120);
    /* Texels per pixel, and the contrast that is left. */
    static const float CASES[][2] = {{1, 1}, {2, 1}, {4, 1}, {5.657f, 0.5f}, {8, 0}, {100, 0}};
    for (size_t k = 0; k < GN_COUNT(CASES); k++) {
        float(*matrix)[3] = s->material.maps[GN_MAP_COLOR].uv_matrix;
        matrix[0][0] = matrix[1][1] = 10 * CASES[k][0];
        add_level_square(s, (gn_vec3){0, (double)k, 0}, 80);
        assert_near(contrast(s), CASES[k][1], 0.04);
    }
}

/* The contrast of stripes that are 4 texels wide and run along v, where a pixel spans `across`
 * texels of u and `along` texels of v. The texture is turned in the picture by `degrees`. */
static double contrast_of_stripes(studio *s, double across, double along, double degrees)
{
    uint8_t stripes[16][16][4];
    for (int i = 0; i < 256; i++)
        memset(stripes[i / 16][i % 16], i / 4 % 2 ? 255 : 0, 4);
    studio_clear(s);
    look_down(s, 120);
    const double cosine = 10 * gn_cos(degrees), sine = 10 * gn_sin(degrees);
    gn_sampler *sampler = &s->material.maps[GN_MAP_COLOR];
    *sampler = (gn_sampler){add_texture(s, 16, 16, stripes[0][0], true), .transformed = true,
                            .uv_matrix = {{(float)(across * cosine), (float)(across * sine)},
                                          {(float)(-along * sine), (float)(along * cosine)}},
                            .no_mipmaps = sampler->no_mipmaps};
    add_level_square(s, ORIGIN, 80);
    return contrast(s);
}

static void a_stretched_footprint_blurs_only_along_its_length_under_pbr(void **state)
{
    studio *s = *state;
    for (int degrees = 0; degrees <= 90; degrees += 15) {
        s->settings.shading = GN_SHADING_PHONG;
        assert_near(contrast_of_stripes(s, 1, 12, degrees), 0, 0.01);
        s->settings.shading = GN_SHADING_PBR;
        assert_true(contrast_of_stripes(s, 1, 12, degrees) > 0.9);
        /* A pixel that spans two periods shows their mean. */
        assert_near(contrast_of_stripes(s, 16.3, 3, degrees), 0, 0.4);
    }
    assert_near(contrast_of_stripes(s, 8.3, 8.3, 0), 0, 0.01);
    s->material.maps[GN_MAP_COLOR].no_mipmaps = true;
    assert_near(contrast_of_stripes(s, 8.3, 8.3, 0), 1, 0.01);
}

static void a_cut_out_is_solid_where_its_alpha_reaches_the_cutoff(void **state)
{
    studio *s = *state;
    const uint8_t *rgba = use_random_texture(s, false);
    s->material.alpha_mode = GN_ALPHA_CUTOUT;
    s->material.alpha_cutoff = 0.4f;
    s->material.alpha = 0.8f;
    const gn_sampler sampler = s->material.maps[GN_MAP_COLOR];
    const gn_id leaf = add_level_square(s, ORIGIN, 2);
    s->material = gn_material_default();
    const gn_id floor = add_level_square(s, (gn_vec3){0, -1, 0}, 100);
    const uint32_t *ids = draw_ids(s);
    EACH_PIXEL (s, x, y, i) {
        const gn_vec3 p = floor_point(s, x, y);
        const double alpha = 0.8 * sampled(rgba + 3, &sampler, true, p.x / 4 + 0.5, p.z / 4 + 0.5);
        if (fmax(fabs(p.x), fabs(p.z)) < 1.99 && fabs(alpha - 0.4) > 0.003)
            assert_int_equal(ids[i], alpha > 0.4 ? leaf : floor);
    }
}

/* The square of half-width 2, with the UVs of add_level_square, in cells x cells parts. */
static void add_grid(studio *s, uint32_t cells)
{
    const uint32_t side = cells + 1, count = side * side;
    float *positions = studio_alloc(s, count * sizeof(float[3])),
          *uvs = studio_alloc(s, count * sizeof(float[2]));
    uint32_t *indices = studio_alloc(s, count * sizeof(uint32_t[6])), *next = indices;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = i % side, row = i / side;
        uvs[2 * i] = (float)column / cells;
        uvs[2 * i + 1] = (float)row / cells;
        gn_vec3_store(positions + 3 * i, (gn_vec3){4 * uvs[2 * i] - 2, 0, 4 * uvs[2 * i + 1] - 2});
        const uint32_t corners[6] = {i, i - 1, i - side, i - side, i - 1, i - side - 1};
        for (int k = 0; column > 0 && row > 0 && k < 6; k++)
            *next++ = corners[k];
    }
    add_mesh(s, &(gn_mesh_desc){.vertex_count = count,
                                .positions = positions,
                                .uvs = {uvs},
                                .index_count = next - indices,
                                .indices = indices});
}

static void a_cut_out_is_tested_at_each_sample_of_triangles_of_any_size(void **state)
{
    static const double SAMPLES[4][2] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}}; /* in sixteenths */
    static const uint32_t CELLS[] = {1, 4, 20, 90};
    studio *s = *state;
    s->settings.samples = 4;
    s->settings.no_background = true;
    s->material.alpha_mode = GN_ALPHA_CUTOUT;
    s->material.alpha_cutoff = 0.5f;
    s->material.double_sided = true;
    for (int round = 0; round < 8; round++) {
        studio_clear(s);
        s->camera = (gn_camera){.position = {0.3, 2, 0.5}, .fov = 45, .ortho_height = round % 2};
        const uint8_t *rgba = use_random_texture(s, false);
        add_grid(s, CELLS[round / 2]);
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i) {
            double solid = 0, doubtful = 0;
            for (int k = 0; k < 4; k++) {
                const ray r = camera_ray(&s->camera, s->settings.width, s->settings.height,
                                         x + SAMPLES[k][0] / 16, y + SAMPLES[k][1] / 16);
                const gn_vec3 p = gn_step(r.from, r.along, -r.from.y / r.along.y);
                const double alpha = sampled(rgba + 3, &s->material.maps[GN_MAP_COLOR], true,
                                             p.x / 4 + 0.5, p.z / 4 + 0.5);
                solid += alpha > 0.5;
                doubtful += fabs(alpha - 0.5) < 1e-4;
            }
            assert_pixel(4 * color[4 * i + 3], solid, doubtful);
        }
    }
}

/* Maps that lie alike share the work of finding their texels, and others must not. */
static void each_map_is_read_by_its_own_size_and_sampler(void **state)
{
    static const uint8_t BLACK[8 * HEIGHT * 4];
    studio *s = *state;
    s->settings.shading = GN_SHADING_PBR;
    s->material.emissive = (gn_rgb){1, 1, 1};
    gn_sampler *color = &s->material.maps[GN_MAP_COLOR], *glow = &s->material.maps[GN_MAP_EMISSIVE];
    for (int round = 0; round < 5; round++) {
        studio_clear(s);
        look_down(s, 3);
        *color = (gn_sampler){0};
        const uint8_t *rgba = use_random_texture(s, true);
        *glow = *color;
        *color =
            (gn_sampler){.texture = add_texture(s, round == 1 ? 8 : WIDTH, HEIGHT, BLACK, true),
                         .wrap_u = round == 2 ? GN_WRAP_CLAMP : GN_WRAP_REPEAT,
                         .nearest = round == 3,
                         .transformed = round == 4};
        gn_scene_set_environment(s->scene, &(gn_environment){0});
        add_level_square(s, ORIGIN, 2);
        const float *emitted = draw(s, GN_OUTPUT_AMBIENT);
        EACH_PIXEL (s, x, y, i) {
            const gn_vec3 p = floor_point(s, x, y);
            assert_pixel(emitted[4 * i], sampled(rgba, glow, true, p.x / 4 + 0.5, p.z / 4 + 0.5),
                         1e-3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(magnified_textures_wrap_and_interpolate_as_in_opengl),
        studio_test(a_minified_texture_fades_to_its_mean_in_linear_light),
        studio_test(a_stretched_footprint_blurs_only_along_its_length_under_pbr),
        studio_test(a_cut_out_is_solid_where_its_alpha_reaches_the_cutoff),
        studio_test(a_cut_out_is_tested_at_each_sample_of_triangles_of_any_size),
        studio_test(each_map_is_read_by_its_own_size_and_sampler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
