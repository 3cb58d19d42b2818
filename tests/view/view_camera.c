/* The viewer's camera and lights, steered without a window. */
#include "app/view/frame/draft.h"
#include "app/view/state/camera.h"
#include "app/view/state/lights.h"
#include "app/view/state/vector.h"
#include "tests/check.h"

enum { WIDTH = 400, HEIGHT = 300, ROUNDS = 300 };

static void assert_at(gn_vec3 actual, gn_vec3 expected, double tolerance)
{
    if (!(distance(actual, expected) <= tolerance))
        fail_msg("(%g, %g, %g) is not (%g, %g, %g)", actual.x, actual.y, actual.z, expected.x,
                 expected.y, expected.z);
}

static point seen_at(const gn_camera *camera, gn_vec3 position)
{
    const projection projection = projection_make(camera, WIDTH, HEIGHT);
    point pixel;
    assert_true(app_project(&projection, position, &pixel));
    return pixel;
}

static void assert_seen_at(const gn_camera *camera, gn_vec3 position, point expected)
{
    const point pixel = seen_at(camera, position);
    assert_at((gn_vec3){pixel.x, pixel.y, 0}, (gn_vec3){expected.x, expected.y, 0}, 1e-3);
}

static gn_vec3 random_vector(uint64_t *seed, double size)
{
    const double x = check_random(seed, -size, size), y = check_random(seed, -size, size);
    return (gn_vec3){x, y, check_random(seed, -size, size)};
}

static point random_pixel(uint64_t *seed)
{
    const double x = check_random(seed, 0, WIDTH);
    return (point){x, check_random(seed, 0, HEIGHT)};
}

/* Perspective, orthographic and an off-centre pinhole in turn, far from the origin. */
static gn_camera random_camera(uint64_t *seed, int round)
{
    gn_camera camera = {.target = random_vector(seed, 1e5)};
    camera.position = gn_add(camera.target, random_vector(seed, 10));
    camera.fov = check_random(seed, 20, 90);
    if (round % 3 == 1)
        camera.ortho_height = check_random(seed, 1, 20);
    if (round % 3 == 2)
        camera =
            (gn_camera){camera.position, camera.target, .fx = 300, .fy = 320, .cx = 180, .cy = 160};
    return camera;
}

static void test_projection_by_hand(void **unused)
{
    (void)unused;
    const gn_camera camera = {.position = {0, 0, 3}, .fov = 90};
    assert_seen_at(&camera, (gn_vec3){0}, (point){200, 150});
    assert_seen_at(&camera, (gn_vec3){1, 3, 0}, (point){250, 0});
    const projection projection = projection_make(&camera, WIDTH, HEIGHT);
    assert_false(app_project(&projection, (gn_vec3){0, 0, 4}, &(point){0}));
}

static void test_zoom_and_pan_hold_what_is_under_the_pointer(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        gn_camera camera = random_camera(&seed, round);
        const point from = random_pixel(&seed), to = random_pixel(&seed);
        projection projection = projection_make(&camera, WIDTH, HEIGHT);
        const double depth = view_depth(&projection, camera.target);
        const gn_vec3 held = app_unproject(&projection, from, depth);
        const gn_vec3 beside = app_unproject(&projection, (point){from.x + 10, from.y}, depth);

        camera_zoom(&camera, &projection, held, 2);
        assert_seen_at(&camera, held, from);
        assert_seen_at(&camera, beside, (point){from.x + 20, from.y});
        projection = projection_make(&camera, WIDTH, HEIGHT);
        camera_pan(&camera, &projection, view_depth(&projection, held), from, to);
        assert_seen_at(&camera, held, to);
    }
}

static void test_endless_zoom_leaves_a_camera(void **unused)
{
    (void)unused;
    gn_camera camera = {.position = {1e6, 0, 5}, .target = {1e6, 0, 0}};
    for (int i = 0; i < 1000; i++) {
        const projection projection = projection_make(&camera, WIDTH, HEIGHT);
        assert_true(projection.fx > 0);
        camera_zoom(&camera, &projection, (gn_vec3){1e6 - 1, 1, 0}, 1.5);
    }
}

static void test_orbit(void **unused)
{
    (void)unused;
    const gn_transform y_is_up = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    gn_camera camera = {.position = {1, 2, 5}, .target = {1, 2, 3}};
    camera_orbit(&camera, &y_is_up, 90, 0);
    assert_at(camera.position, (gn_vec3){3, 2, 3}, 1e-12);
    camera_orbit(&camera, &y_is_up, 0, 30);
    assert_at(camera.position, (gn_vec3){1 + sqrt(3), 3, 3}, 1e-12);
    camera_orbit(&camera, &y_is_up, 0, 170);
    assert_at(camera.position, (gn_vec3){1, 4, 3}, 1e-4);
    assert_true(camera.position.x > 1); /* it stopped short of the pole */

    gn_camera z_up = {.position = {2, 0, 0}, .up = {0, 0, 1}};
    camera_orbit(&z_up, &y_is_up, 90, 0);
    assert_at(z_up.position, (gn_vec3){0, 2, 0}, 1e-12);

    gn_camera tilted = {.position = {0, 1, 1}, .up = {0, 1, -1}};
    camera_orbit(&tilted, &y_is_up, 180, 0);
    assert_at(tilted.position, (gn_vec3){0, 1, -1}, 1e-12);
}

static void test_framing_is_whole_and_tight(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        gn_camera camera = random_camera(&seed, round % 2);
        const gn_vec3 low = random_vector(&seed, 100);
        const gn_box box = {low, gn_add(gn_add(low, random_vector(&seed, 4)), (gn_vec3){5, 5, 5})};
        camera_frame(&camera, box, WIDTH, HEIGHT);
        double reach = 0;
        for (int i = 0; i < 8; i++) {
            const point pixel = seen_at(&camera, box_corner(box, i));
            reach =
                fmax(reach, fmax(fabs(2 * pixel.x / WIDTH - 1), fabs(2 * pixel.y / HEIGHT - 1)));
        }
        assert_true(reach > 0.85 && reach < 1);
    }
}

static void test_projection_toggle_keeps_the_size(void **unused)
{
    (void)unused;
    gn_camera camera = {.position = {0, 0, 3}, .fov = 90};
    for (int i = 0; i < 2; i++) {
        const projection projection = projection_make(&camera, WIDTH, HEIGHT);
        camera_toggle_projection(&camera, &projection, HEIGHT);
        assert_int_equal(camera.ortho_height > 0, i == 0);
        assert_seen_at(&camera, (gn_vec3){1, 3, 0}, (point){250, 0});
    }
}

static void test_a_pinhole_keeps_its_view_at_another_size(void **unused)
{
    (void)unused;
    gn_camera camera = {.position = {0, 0, 1}, .fx = 100, .fy = 100, .cx = 49.5, .cy = 29.5};
    camera_resize(&camera, WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT);
    assert_seen_at(&camera, (gn_vec3){0.1, 0, 0}, (point){120, 60});
}

static void test_a_dragged_marker_follows_the_pointer(void **unused)
{
    (void)unused;
    static state state;
    uint64_t seed = 3;
    for (int round = 0; round < ROUNDS; round++) {
        state_init(&state, WIDTH, HEIGHT);
        state.camera = random_camera(&seed, round % 2);
        state.display.guides = GUIDES_MARKERS;
        state.light_count = 1;
        const projection projection = state_projection(&state);
        gn_light *light = state.lights;
        *light = gn_light_default((gn_light_type)(round % 3));
        light->position = app_unproject(&projection, random_pixel(&seed), 2);
        light->direction = between(light->position, state.camera.target);

        const gn_vec3 offset = random_vector(&seed, 60);
        const point pixel = {WIDTH / 2.0 + offset.x, HEIGHT / 2.0 + offset.y};
        light_drag(&state, pixel);
        assert_true(state.light_edited[0]);
        assert_seen_at(&state.camera, light_marker(light, &state.camera, &projection, HEIGHT),
                       pixel);
        assert_int_equal(light_at(&state, pixel), 0);
        assert_int_equal(light_at(&state, (point){pixel.x + 30, pixel.y}), -1);
        if (light->type == GN_LIGHT_SPOT)
            assert_at(light->direction, gn_normalize(between(light->position, state.camera.target)),
                      1e-6);
    }
}

static void test_draft_level_settles_and_recovers(void **unused)
{
    (void)unused;
    static const double cost[DRAFT_LEVELS] = {400, 100, 30, 15, 10};
    draft_times draft_times = {0};
    for (int i = 0; i < 20; i++) {
        const int level = draft_choose_level(&draft_times);
        assert_int_equal(level, i < 2 ? i : 2);
        draft_record_time(&draft_times, level, cost[level], true);
    }
    draft_record_time(&draft_times, 0, 1,
                      false); /* a refinement that was given up at once proves nothing */
    assert_int_equal(draft_choose_level(&draft_times), 2);
    draft_record_time(&draft_times, 2, 1.5, true);
    assert_int_equal(draft_choose_level(&draft_times), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_projection_by_hand),
        cmocka_unit_test(test_zoom_and_pan_hold_what_is_under_the_pointer),
        cmocka_unit_test(test_endless_zoom_leaves_a_camera),
        cmocka_unit_test(test_orbit),
        cmocka_unit_test(test_framing_is_whole_and_tight),
        cmocka_unit_test(test_projection_toggle_keeps_the_size),
        cmocka_unit_test(test_a_pinhole_keeps_its_view_at_another_size),
        cmocka_unit_test(test_a_dragged_marker_follows_the_pointer),
        cmocka_unit_test(test_draft_level_settles_and_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
