/* Hours of sun against cases worked out by hand, and against Embree's rays. */
#include "tests/scene_check.h"

#include "bench/town.h"

#define RADIANS (GN_PI / 180)

/* At the equinox the sun crosses the equator's sky from east to west, at 15 degrees an hour. */
static const gn_sun_study EQUATOR = {.first = {2026, 3, 20}};
#define EQUATOR_DAY 12.074 /* refraction lifts the sun by 0.57 degrees at either end */

static gn_renderer *renderer;

static float hours_at(const gn_frame_desc *frame, gn_sun_study study, gn_vec3 point, gn_vec3 normal)
{
    float hours;
    gn_error err;
    if (!gn_measure_sun_hours(renderer, frame, &study, &(gn_sun_points){1, &point, &normal}, &hours,
                              &err))
        fail_msg("%s", err.message);
    return hours;
}

/* The sun rises where cos(hour angle) = (sin h - sin latitude sin declination) / (cos latitude cos
 * declination), with h = -0.57 degrees. */
static void open_ground_has_the_length_of_the_day(void **state)
{
    (void)state;
    gn_scene *scene = gn_scene_create(NULL);
    for (int latitude = -90; latitude <= 90; latitude += 10) {
        const double place = latitude * RADIANS, declination = 23.436 * RADIANS;
        const double cosine = (sin(-0.574 * RADIANS) - sin(place) * sin(declination)) /
                              (cos(place) * cos(declination));
        const gn_sun_study study = {{.latitude = latitude, .longitude = 2 * latitude},
                                    {2026, 6, 21},
                                    .step = 100 + latitude};
        assert_near(hours_at(&(gn_frame_desc){.scene = scene}, study, (gn_vec3){0}, (gn_vec3){0}),
                    acos(GN_CLAMP(cosine, -1, 1)) / RADIANS / 7.5, 0.01);
    }
    gn_scene_destroy(scene);
}

/* A long street from north to south, 2 wide, between houses 1 high. */
static void a_street_has_the_sun_between_its_eaves(void **state)
{
    (void)state;
    gn_scene *scene = load_json(
        "{'objects': [{'shape': 'plane', 'scale': 50}, {'shape': 'box', 'scale': [1, 0.5, 40], "
        "'translate': [-2, 0.5, 0], 'copies': 2, 'copy_translate': [4, 0, 0]}]}");
    enum { WIDTH = 21 }; /* of pixels 0.2 wide */
    const gn_camera above = {{0, 9, 0}, .up = {0, 0, -1}, .ortho_height = 0.2};
    gn_frame_desc frame = {scene, &above, .settings = {.width = WIDTH, .height = 1}};
    gn_sun_study month = {.first = {2026, 3, 6}, .last = {2026, 4, 4}};
    float day[WIDTH + 1] = {[WIDTH] = -1}, mean[WIDTH] = {0};
    assert_true(gn_render_sun_hours(renderer, &frame, &EQUATOR, day, NULL) &&
                gn_render_sun_hours(renderer, &frame, &month, mean, NULL));
    for (int i = 6; i <= 14; i++) {
        const double x = 0.2 * (i - 10), expected = (atan(1 + x) + atan(1 - x)) / RADIANS / 15;
        assert_near(day[i], expected, 0.03);
        assert_near(mean[i], expected, 0.03);
        assert_near(hours_at(&frame, EQUATOR, (gn_vec3){x, 0, 0}, (gn_vec3){0}), expected, 0.03);
    }
    assert_near(day[0], EQUATOR_DAY, 0.02);
    assert_near(day[WIDTH], -1, 0);

    const gn_vec3 on_wall = {-1, 0.5, 0}, indoors = {2, 0.5, 0};
    assert_near(hours_at(&frame, EQUATOR, on_wall, (gn_vec3){0}), atan(4) / RADIANS / 15, 0.02);
    assert_near(hours_at(&frame, EQUATOR, (gn_vec3){0, 5, 0}, (gn_vec3){3, 0, 0}), EQUATOR_DAY / 2,
                0.02);
    assert_near(hours_at(&frame, EQUATOR, indoors, (gn_vec3){0}), 0, 0);
    gn_sun_study turned = EQUATOR;
    turned.place.north = 90; /* the street ends 40 away, so the sun shines along it all day */
    assert_near(hours_at(&frame, turned, (gn_vec3){0, 0.1, 0}, (gn_vec3){0}), EQUATOR_DAY, 0.02);
    frame.settings.section = (gn_cutting_plane){{0, 1, 0}, 0.25};
    assert_near(hours_at(&frame, EQUATOR, (gn_vec3){0}, (gn_vec3){0}), atan(4) / RADIANS / 7.5,
                0.02);
    gn_scene_destroy(scene);
}

/* Each awning spans the 90 degrees around noon. The second is cut out over its western half. */
static void awnings_stop_their_share(void **state)
{
    (void)state;
    gn_scene *scene = load_json("{'objects': [{'shape': 'plane', 'translate': [0, 1, 0], "
                                "'alpha': 0.25, 'alpha_mode': 'blend'}]}");
    const gn_frame_desc frame = {.scene = scene};
    const gn_vec3 below = {0, 0, 0.3};
    assert_near(hours_at(&frame, EQUATOR, below, (gn_vec3){0}), EQUATOR_DAY - 6 * 0.25, 0.02);

    gn_part part;
    gn_material material = gn_material_default();
    const gn_texture_desc halves = {2, 1, .rgba = (uint8_t[]){0, 0, 0, 0, 0, 0, 0, 255}};
    material.alpha_mode = GN_ALPHA_CUTOUT;
    material.maps[GN_MAP_COLOR].texture = gn_scene_add_texture(scene, &halves, NULL);
    assert_true(gn_scene_get_part(scene, 1, 0, &part, NULL) &&
                gn_scene_set_material(scene, part.material, &material, NULL));
    assert_near(hours_at(&frame, EQUATOR, below, (gn_vec3){-1, 0, 0}), EQUATOR_DAY / 2, 0.03);
    assert_near(hours_at(&frame, EQUATOR, below, (gn_vec3){1, 0, 0}), EQUATOR_DAY / 2 - 3, 0.03);
    gn_scene_destroy(scene);
}

/* A level square at a height of 1, of `cells` times `cells` pairs of triangles. */
static gn_scene *awning_of(size_t cells, float alpha)
{
    static const size_t CORNERS[6] = {0, 1, 2, 2, 1, 3};
    const size_t count = 6 * cells * cells;
    float(*positions)[3] = test_malloc(count * sizeof *positions);
    for (size_t i = 0; i < count; i++) {
        const size_t column = i / 6 % cells + CORNERS[i % 6] % 2,
                     row = i / 6 / cells + CORNERS[i % 6] / 2;
        gn_vec3_store(positions[i], (gn_vec3){2 * (double)column / (double)cells - 1, 1,
                                              2 * (double)row / (double)cells - 1});
    }
    gn_material material = gn_material_default();
    material.alpha = alpha;
    material.alpha_mode = alpha < 1 ? GN_ALPHA_BLEND : GN_ALPHA_OPAQUE;
    gn_scene *scene = gn_scene_create(NULL);
    const gn_mesh_desc mesh = {.vertex_count = count, .positions = positions[0]};
    const gn_part part = {gn_scene_add_mesh(scene, &mesh, NULL),
                          gn_scene_add_material(scene, &material, NULL)};
    assert_true(
        gn_scene_add_object(scene, &(gn_object_desc){.parts = &part, .part_count = 1}, NULL));
    test_free(positions);
    return scene;
}

/* The points lie much farther apart than the fine triangles, and so go on as singles. */
static void a_finely_meshed_awning_stops_as_much_as_a_plain_one(void **state)
{
    (void)state;
    enum { POINTS = 600 };
    gn_vec3 points[POINTS];
    uint64_t seed = 1;
    for (int i = 0; i < POINTS; i++) {
        points[i].x = check_random(&seed, -1, 1);
        points[i].y = check_random(&seed, 0.2, 0.9);
        points[i].z = check_random(&seed, -1, 0);
    }
    const gn_sun_study study = {{.latitude = 20}, {2026, 5, 1}, {2026, 5, 10}, .step = 20};
    for (int round = 0; round < 2; round++) {
        float hours[2][POINTS];
        for (int fine = 0; fine < 2; fine++) {
            gn_scene *scene = awning_of(fine ? 150 : 1, round ? 0.5f : 1);
            assert_true(gn_measure_sun_hours(renderer, &(gn_frame_desc){.scene = scene}, &study,
                                             &(gn_sun_points){POINTS, points, NULL}, hours[fine],
                                             NULL));
            gn_scene_destroy(scene);
        }
        for (int i = 0; i < POINTS; i++) {
            assert_true(hours[0][i] < 12); /* of a day of 13 */
            assert_near(hours[1][i], hours[0][i], 0.001);
        }
    }
}

static void a_town_has_the_hours_that_rays_give(void **state)
{
    (void)state;
    const gn_sun_study studies[] = {
        {{52, 13, 30}, .first = {2026, 12, 21}, .step = 4},
        {{-34, 151, 0}, {2026, 1, 1}, {2026, 3, 31}, .step = 180},
    };
    for (size_t i = 0; i < GN_COUNT(studies); i++) {
        town_contest contest = {5, 4, 100, studies[i], .threads = 2};
        assert_true(town_contest_hold(&contest, NULL));
        assert_true(contest.mean_hours > 2);
        assert_near(contest.agreement, 100, 0.5);
        assert_near(contest.mean_difference, 0, 0.01);
    }
}

/* `user` has the share that was last reported, and the one at which to stop. */
static bool follow(void *user, double done)
{
    double *shares = user;
    assert_true(done >= shares[0] && done <= 1 && shares[0] < shares[1]);
    shares[0] = done;
    return done < shares[1];
}

static void a_study_reports_its_progress_and_can_be_cancelled(void **state)
{
    (void)state;
    gn_scene *scene = load_json("{'objects': [{'shape': 'box'}]}");
    const gn_frame_desc frame = {scene, .settings = {.width = 130, .height = 70}};
    static float hours[130 * 70];
    double shares[2] = {0, 2};
    gn_sun_study study = {.first = {2026, 1, 1}, .progress = follow, .user = shares};
    gn_error err;
    assert_true(gn_render_sun_hours(renderer, &frame, &study, hours, NULL));
    assert_near(shares[0], 1, 0);
    shares[0] = 0;
    shares[1] = 0.3;
    assert_false(gn_render_sun_hours(renderer, &frame, &study, hours, &err));
    assert_int_equal(err.status, GN_ERR_CANCELLED);

    study.last = (gn_date){9999, 1, 1};
    assert_false(gn_render_sun_hours(renderer, &frame, &study, hours, &err));
    assert_int_equal(err.status, GN_ERR_LIMIT);
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(open_ground_has_the_length_of_the_day),
        cmocka_unit_test(a_street_has_the_sun_between_its_eaves),
        cmocka_unit_test(awnings_stop_their_share),
        cmocka_unit_test(a_finely_meshed_awning_stops_as_much_as_a_plain_one),
        cmocka_unit_test(a_town_has_the_hours_that_rays_give),
        cmocka_unit_test(a_study_reports_its_progress_and_can_be_cancelled),
    };
    renderer = gn_renderer_create(&(gn_renderer_desc){.threads = 2}, NULL);
    const int failures = cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
    gn_renderer_destroy(renderer);
    return failures;
}
