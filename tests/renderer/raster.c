/* Coverage, clipping, depth and interpolation, against integer arithmetic and closed forms. */
#include "tests/renderer/studio.h"

enum { SUBPIXELS = 256 };

/* Direct3D's standard sample positions, in sixteenths from the pixel's centre, but with the
 * negative coordinates of the 16 moved in by one to centre them. Those of n samples begin at index
 * n - 1. */
static const int SAMPLES[31][2] = {
    {0, 0},  {4, 4},   {-4, -4}, {-2, -6}, {6, -2},  {-6, 2}, {2, 6},  {1, -3},
    {-1, 3}, {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7},  {7, -7}, {1, 1},
    {0, -2}, {-2, 2},  {4, 0},   {-4, -1}, {2, 5},   {5, 3},  {3, -4}, {-1, 6},
    {0, -6}, {-3, -5}, {-5, 4},  {-7, 0},  {7, -3},  {6, 7},  {-6, -7}};

/* A sample is then as opaque as 1 - 2^-n under n layers, so that both 0 and 2 show. */
static void use_half_clear_layers(studio *s)
{
    s->material.unlit = true;
    s->material.alpha = 0.5f;
    s->material.alpha_mode = GN_ALPHA_BLEND;
}

/* A point (x, y, z) is then drawn x pixels from the left and y from the top. */
static void look_at_pixels(studio *s)
{
    const gn_vec3 middle = {s->settings.width / 2.0, s->settings.height / 2.0, 0};
    s->camera = (gn_camera){.position = {middle.x, middle.y, -64},
                            .target = middle,
                            .up = {0, -1, 0},
                            .ortho_height = s->settings.height};
    s->settings.no_background = true;
}

/* The top-left rule says that a sample on an edge belongs to whatever lies just right of it, or
 * failing that just below. Corners are in subpixels. */
static bool covers(int64_t corners[3][2], int64_t x, int64_t y)
{
    int sides = 0;
    for (int k = 0; k < 3; k++) {
        const int64_t *a = corners[k], *b = corners[(k + 1) % 3];
        const int64_t at = (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
        const int64_t side = at ? at : a[1] != b[1] ? a[1] - b[1] : b[0] - a[0];
        sides += (side > 0) - (side < 0);
    }
    return abs(sides) == 3;
}

/* Corners on a coarse lattice put many samples exactly on edges. */
static void add_lattice_triangle(studio *s, double size, int lattice, int64_t corners[3][2])
{
    float positions[3][3] = {{0}};
    for (int axis = 0; axis < 2; axis++) {
        const double center = studio_random(s, 0, axis ? s->settings.height : s->settings.width);
        for (int k = 0; k < 3; k++) {
            const double at = center + studio_random(s, -size, size);
            corners[k][axis] = llround(at * SUBPIXELS / lattice) * lattice;
            positions[k][axis] = (float)corners[k][axis] / SUBPIXELS;
        }
    }
    add_mesh(s, &(gn_mesh_desc){.vertex_count = 3, .positions = positions[0]});
}

static void samples_follow_the_top_left_rule(void **state)
{
    studio *s = *state;
    s->settings.width = 96;
    s->settings.height = 64;
    look_at_pixels(s);
    static const double SIZES[] = {1, 3, 12, 60, 400, 900};
    static const int LATTICES[] = {128, 16, 1};
    for (int round = 0; round < 180; round++) {
        const int samples = s->settings.samples = 1 << round % 5;
        studio_clear(s);
        int64_t corners[4][3][2];
        for (int t = 0; t < 4; t++)
            add_lattice_triangle(s, SIZES[round / 5 % 6], LATTICES[round / 30 % 3], corners[t]);
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i) {
            int covered = 0;
            for (int k = samples - 1; k < 2 * samples - 1; k++) {
                int t = 0;
                while (t < 4 && !covers(corners[t], x * SUBPIXELS + (8 + SAMPLES[k][0]) * 16,
                                        y * SUBPIXELS + (8 + SAMPLES[k][1]) * 16))
                    t++;
                covered += t < 4;
            }
            assert_pixel(color[4 * i + 3] * samples, covered, 0);
        }
    }
}

/* A sheet of triangles over the whole picture. With `snap`, its vertices lie on pixels' centres
 * and corners. */
static void add_sheet(studio *s, double cell, bool snap)
{
    const int columns = (int)(s->settings.width / cell) + 5;
    const int count = columns * ((int)(s->settings.height / cell) + 5);
    float *positions = studio_alloc(s, count * sizeof(float[3]));
    uint32_t *indices = studio_alloc(s, count * sizeof(uint32_t[6])), *next = indices;
    for (int i = 0; i < count; i++) {
        const int place[2] = {i % columns - 2, i / columns - 2};
        for (int axis = 0; axis < 2; axis++) {
            const double at = (place[axis] + studio_random(s, -0.15, 0.15)) * cell;
            positions[3 * i + axis] = (float)(snap ? round(2 * at) / 2 : at);
        }
        positions[3 * i + 2] = (float)studio_random(s, 0, fmin(cell, 30));
        if (i % columns == 0 || i < columns)
            continue;
        const uint32_t ring[4] = {i, i - 1, i - 1 - columns, i - columns};
        const int first = studio_random(s, 0, 1) < 0.5;
        for (int k = 0; k < 6; k++)
            *next++ = ring[(first + k - k / 3) % 4];
    }
    add_mesh(s, &(gn_mesh_desc){.vertex_count = count,
                                .positions = positions,
                                .index_count = next - indices,
                                .indices = indices});
}

static void assert_covered_once(studio *s, int round)
{
    const float *color = draw(s, GN_OUTPUT_COLOR);
    EACH_PIXEL (s, x, y, i)
        assert_pixel(color[4 * i + 3], s->material.alpha, 0);
}

static void a_sheet_covers_each_sample_once(void **state)
{
    studio *s = *state;
    s->settings.width = 131;
    s->settings.height = 70;
    look_at_pixels(s);
    static const double CELLS[] = {0.8, 2.5, 7, 33, 150, 5000, 3e6};
    for (int round = 0; round < 70; round++) {
        if (round == 35)
            use_half_clear_layers(s);
        s->settings.samples = 1 << round % 5;
        studio_clear(s);
        add_sheet(s, CELLS[round % 7], round % 7 > 0 && round % 2);
        assert_covered_once(s, round);
    }
}

/* Most of its triangles then pass behind the camera or far outside the picture. */
static void a_closed_mesh_seen_from_inside_covers_each_sample_once(void **state)
{
    studio *s = *state;
    s->settings.no_background = true;
    for (int round = 0; round < 120; round++) {
        if (round == 60)
            use_half_clear_layers(s);
        s->settings.samples = 1 << round % 5;
        studio_clear(s);
        gn_vec3 eye = studio_random_point(s, (gn_vec3){-0.5, -0.5, -0.5}, (gn_vec3){0.5, 0.5, 0.5});
        if (round % 3 == 0) {
            add_ball(s, (gn_vec3){0, 0, 0}, 1.5, 3 + round % 60);
        } else {
            const double width = round % 3 == 1 ? 1 : 1000;
            add_upright_box(s, (gn_vec3){0, 0, 0}, (gn_vec3){width, 1, width});
            eye.y = -1 + pow(10, studio_random(s, -3, 0));
        }
        s->camera = (gn_camera){.position = eye, .fov = studio_random(s, 5, 150)};
        s->camera.target = studio_random_point(s, (gn_vec3){-9, -5, -9}, (gn_vec3){9, 3, 9});
        assert_covered_once(s, round);
    }
}

static void a_floor_that_passes_behind_the_camera_reaches_the_horizon(void **state)
{
    studio *s = *state;
    add_level_square(s, (gn_vec3){0, 0, 0}, 1e4);
    s->camera = (gn_camera){.position = {3, 1.7, 5}, .target = {0, 1.7, 0}, .fov = 60};
    const float *depth = draw(s, GN_OUTPUT_DEPTH);
    EACH_PIXEL (s, x, y, i) {
        const double expected = y < 60 ? 0 : -1.7 / pixel_ray(s, x, y).along.y;
        assert_near(depth[i], expected, 1e-4 * expected);
    }
}

static void use_camera_kind(studio *s, int kind)
{
    s->camera = (gn_camera){.position = {0.3, 0.2, 3}, .up = {0.2, 1, 0}, .fov = 60};
    if (kind == 1)
        s->camera = (gn_camera){.position = {1, 2, 12}, .ortho_height = 5};
    if (kind == 2)
        s->camera = (gn_camera){.position = {0, 0, 3}, .fx = 110, .fy = 90, .cx = 50, .cy = 71.5};
}

/* Whether a pixel's centre is so near an edge or a crossing that rounding decides. */
static bool is_doubtful(const studio *s, int x, int y, const triangle *seen)
{
    for (int k = 0; k < 4; k++) {
        const ray r = camera_ray(&s->camera, s->settings.width, s->settings.height,
                                 x + (k & 1 ? 0.49 : 0.51), y + (k & 2 ? 0.49 : 0.51));
        if (nearest_along(s, r).triangle != seen)
            return true;
    }
    return false;
}

typedef struct vertices {
    float positions[3][3], normals[3][3], colors[3][4];
} vertices;

static vertices add_random_triangle(studio *s, double size)
{
    vertices v;
    const gn_vec3 center = studio_random_point(s, (gn_vec3){-2, -2, -2}, (gn_vec3){2, 2, 1});
    const gn_vec3 low = {-1, -1, -1}, high = {1, 1, 1};
    triangle t;
    for (int k = 0; k < 3; k++)
        t.corners[k] = gn_step(center, studio_random_point(s, low, high), size);
    for (int k = 0; k < 3; k++) {
        gn_vec3_store(v.positions[k], t.corners[k]);
        gn_vec3_store(v.normals[k], gn_normalize(gn_step(triangle_normal(&t),
                                                         studio_random_point(s, low, high), 0.3)));
        gn_vec3_store(v.colors[k], studio_random_point(s, (gn_vec3){0, 0, 0}, high));
        v.colors[k][3] = 1;
    }
    add_mesh(s, &(gn_mesh_desc){.vertex_count = 3,
                                .positions = v.positions[0],
                                .normals = v.normals[0],
                                .colors = v.colors[0]});
    return v;
}

static void assert_interpolated(const vertices *v, const nearest_hit *seen, const float *albedo,
                                const float *normal, ray r)
{
    gn_vec3 color = {0, 0, 0}, smooth = {0, 0, 0};
    for (int k = 0; k < 3; k++) {
        color = gn_step(color, gn_vec3_from(v->colors[k]), seen->weights[k]);
        smooth = gn_step(smooth, gn_vec3_from(v->normals[k]), seen->weights[k]);
    }
    const bool back = gn_dot(triangle_normal(seen->triangle), r.along) > 0;
    assert_near(gn_length(gn_sub(gn_vec3_from(albedo), color)), 0, 2e-3);
    assert_near(gn_length(gn_step(gn_vec3_from(normal), gn_normalize(smooth), back ? 1 : -1)), 0,
                2e-3);
}

/* Triangles from a few pixels wide to ones that pass the camera, crossing each other. */
static void depth_ids_and_attributes_are_those_along_each_ray(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 18; round++) {
        studio_clear(s);
        use_camera_kind(s, round % 3);
        vertices given[10];
        for (int t = 0; t < 10; t++)
            given[t] = add_random_triangle(s, t < 4 ? 0.15 : t < 8 ? 1.5 : 5);
        const float *depth = draw(s, GN_OUTPUT_DEPTH), *albedo = draw(s, GN_OUTPUT_ALBEDO);
        const float *normals = draw(s, GN_OUTPUT_NORMAL);
        const uint32_t *ids = draw_ids(s);
        EACH_PIXEL (s, x, y, i) {
            const nearest_hit seen = nearest_along(s, pixel_ray(s, x, y));
            if (ids[i] != (seen.triangle ? seen.triangle->object : 0) &&
                is_doubtful(s, x, y, seen.triangle))
                continue;
            assert_int_equal(ids[i], seen.triangle ? seen.triangle->object : 0);
            assert_near(depth[i], seen.triangle ? seen.depth : 0, 1e-4 * depth[i]);
            if (seen.triangle)
                assert_interpolated(&given[ids[i] - 1], &seen, &albedo[4 * i], &normals[3 * i],
                                    pixel_ray(s, x, y));
        }
    }
}

/* As a map is whose heights are in metres and whose places are in degrees. */
static void a_mesh_keeps_its_normals_however_unevenly_it_is_scaled(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 24; round++) {
        studio_clear(s);
        look_down(s, 1);
        const double widening = pow(10, round % 6), a = studio_random(s, -1, 1),
                     b = studio_random(s, -1, 1);
        float positions[3][3] = {{-9, 0, -4}, {0, 0, 4}, {9, 0, -4}};
        for (int k = 0; k < 3; k++)
            gn_vec3_store(positions[k], (gn_vec3){positions[k][0] / widening,
                                                  a * positions[k][0] + b * positions[k][2],
                                                  positions[k][2] / widening});
        const gn_part part = {
            gn_scene_add_mesh(s->scene,
                              &(gn_mesh_desc){.vertex_count = 3, .positions = positions[0]}, NULL),
            gn_scene_add_material(s->scene, &s->material, NULL)};
        const gn_transform stretch = gn_scaling((gn_vec3){widening, 1, widening});
        assert_true(gn_scene_add_object(
            s->scene, &(gn_object_desc){.parts = &part, .part_count = 1, .transform = &stretch},
            NULL));
        const float *normals = draw(s, GN_OUTPUT_NORMAL);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(gn_length(gn_sub(gn_vec3_from(normals + 3 * i),
                                          gn_normalize((gn_vec3){-a, 1, -b}))),
                         0, 1e-3);
    }
}

static void one_sided_faces_vanish_from_behind_but_not_when_mirrored(void **state)
{
    studio *s = *state;
    s->material.double_sided = false;
    const gn_id floor = add_level_square(s, (gn_vec3){0, 0, 0}, 100);
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        const gn_transform transform = gn_scaling((gn_vec3){mirrored ? -1 : 1, 1, 1});
        assert_true(gn_scene_move_object(s->scene, floor, &transform, NULL));
        s->camera.position.y = 4;
        assert_near(draw(s, GN_OUTPUT_NORMAL)[1], 1, 1e-4);
        s->camera.position.y = -4;
        assert_near(draw(s, GN_OUTPUT_DEPTH)[0], 0, 0);
    }
}

/* More samples than one band holds, with a shadow that crosses from band to band. */
static void a_picture_of_several_bands_has_no_seam(void **state)
{
    studio *s = *state;
    s->settings = (gn_settings){.width = 500, .height = 1300, .samples = 16};
    look_down(s, 13);
    add_level_square(s, (gn_vec3){0, 0, 0}, 20);
    add_quad(s, (gn_vec3){-5, 4, 0}, (gn_vec3){1, 0, 0}, (gn_vec3){0, 0, -20});
    add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){-1, 1, 0}));
    const float *shadow = draw(s, GN_OUTPUT_SHADOW);
    EACH_PIXEL (s, x, y, i)
        if (abs(x - 50) > 4 && abs(x - 250) > 4)
            assert_near(shadow[i], x < 50 || x > 250, 0);
}

static void padding_between_rows_is_left_alone(void **state)
{
    studio *s = *state;
    s->settings.width = 37;
    s->settings.height = 21;
    add_ball(s, (gn_vec3){0, 0, 0}, 2, 8);
    add_light(s, light_at(GN_LIGHT_POINT, (gn_vec3){2, 4, 4}));
    for (gn_output_kind kind = GN_OUTPUT_COLOR; kind <= GN_OUTPUT_MAP_DISTANCE; kind++) {
        gn_output output = {.kind = kind};
        const char *packed = draw_output(s, output);
        const size_t row = gn_output_pixel_size(&output) * 37;
        output.stride = row + 12;
        const char *padded = output.pixels = studio_alloc(s, output.stride * 21);
        gn_camera camera;
        gn_frame_desc frame = studio_frame(s, &camera);
        frame.outputs = &output;
        frame.output_count = 1;
        assert_true(gn_render(s->renderer, &frame, NULL));
        for (size_t y = 0; y < 21; y++) {
            assert_memory_equal(padded + y * output.stride, packed + y * row, row);
            assert_memory_equal(padded + y * output.stride + row, (char[12]){0}, 12);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(samples_follow_the_top_left_rule),
        studio_test(a_sheet_covers_each_sample_once),
        studio_test(a_closed_mesh_seen_from_inside_covers_each_sample_once),
        studio_test(a_floor_that_passes_behind_the_camera_reaches_the_horizon),
        studio_test(depth_ids_and_attributes_are_those_along_each_ray),
        studio_test(a_mesh_keeps_its_normals_however_unevenly_it_is_scaled),
        studio_test(one_sided_faces_vanish_from_behind_but_not_when_mirrored),
        studio_test(a_picture_of_several_bands_has_no_seam),
        studio_test(padding_between_rows_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
