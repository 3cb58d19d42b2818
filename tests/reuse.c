/* A frame that takes results over from the last has the bits of a fresh one, whatever changed. */
#include "tests/scene_check.h"
#include "tests/stage.h"

enum { WIDTH = 64, HEIGHT = 48 };

typedef struct session {
    gn_renderer *keeping, *fresh;
    gn_scene *scene;
    gn_camera camera;
    gn_settings settings;
} session;

static int start(void **state)
{
    static session s;
    const gn_renderer_desc desc = {.threads = 2};
    s = (session){.keeping = gn_renderer_create(&desc, NULL),
                  .fresh = gn_renderer_create(&desc, NULL),
                  .scene = stage_sampler(NULL),
                  .settings = {.width = WIDTH, .height = HEIGHT}};
    *state = &s;
    return !(s.keeping && s.fresh && stage_add_environment(s.scene, NULL) &&
             gn_scene_get_camera(s.scene, NULL, WIDTH, HEIGHT, &s.camera, NULL));
}

static int finish(void **state)
{
    session *s = *state;
    gn_renderer_destroy(s->keeping);
    gn_renderer_destroy(s->fresh);
    gn_scene_destroy(s->scene);
    return 0;
}

/* Compares the two renderers' pictures, and returns how many results were taken over. */
static size_t draw(const session *s)
{
    static uint8_t pixels[2][HEIGHT][WIDTH][4];
    gn_frame_stats stats;
    gn_output output = {.pixels = pixels[0]};
    gn_frame_desc frame = {s->scene, &s->camera, s->settings, &output, 1, .stats = &stats};
    assert_true(gn_render(s->fresh, &frame, NULL));
    assert_int_equal(stats.reused, 0);
    frame.reuse = true;
    output.pixels = pixels[1];
    assert_true(gn_render(s->keeping, &frame, NULL));
    assert_memory_equal(pixels[0], pixels[1], sizeof pixels[0]);
    return stats.reused;
}

static void replace_scene(session *s, const char *json)
{
    gn_scene_destroy(s->scene);
    s->scene = load_json(json);
    s->camera = (gn_camera){.position = {1, 3, 5}};
}

#define STILL_LIFE(shape)                                                                          \
    "{'environment': {'image': 'studio'}, 'lights': [{'type': 'directional'},"                     \
    " {'type': 'point', 'position': [2, 3, 1], 'radius': 0.2, 'orbit_seconds': 4}],"               \
    " 'objects': [{'shape': 'plane', 'scale': 4}, {'shape': '" shape "', 'translate': [0, 1, 0]}," \
    " {'shape': 'sphere', 'translate': [1, 1, 2], 'transmission': 1, 'volume_thickness': 1}]}"

static void only_what_changed_is_drawn_again(void **state)
{
    enum { ALL = 4 }; /* the camera's, two lights' and the environment's */
    session *s = *state;
    replace_scene(s, STILL_LIFE("box"));
    assert_int_equal(draw(s), 0);
    gn_light sun;
    gn_scene_get_light(s->scene, 1, &sun, NULL);
    sun.intensity = 0;
    sun.direction.x = 0.5;
    gn_scene_set_light(s->scene, 1, &sun, NULL);
    assert_int_equal(draw(s), ALL - 1);
    sun.intensity = 2;
    sun.color.g = 0.5F;
    s->settings.exposure = -1;
    gn_scene_set_light(s->scene, 1, &sun, NULL);
    assert_int_equal(draw(s), ALL);

    gn_scene_set_time(s->scene, 1, NULL);
    assert_int_equal(draw(s), ALL - 1);
    gn_environment environment = gn_scene_get_info(s->scene).environment;
    environment.rotate = 70;
    gn_scene_set_environment(s->scene, &environment);
    assert_int_equal(draw(s), ALL - 1);

    s->camera.position.x += 0.1;
    assert_int_equal(draw(s), 0);
    sun.marker = true;
    for (int i = 0; i < 2; i++) {
        sun.position = (gn_vec3){i, 2, 1};
        gn_scene_set_light(s->scene, 1, &sun, NULL);
        assert_int_equal(draw(s), 0);
    }
    sun.color.r = 0.1F; /* the marker's too */
    gn_scene_set_light(s->scene, 1, &sun, NULL);
    gn_scene_set_time(s->scene, 2, NULL);
    assert_int_equal(draw(s), ALL - 1);
    replace_scene(s, STILL_LIFE("box"));
    draw(s);
    replace_scene(s, STILL_LIFE("cone"));
    assert_int_equal(draw(s), 0);
}

static void every_edit_is_noticed(void **state)
{
    session *s = *state;
    draw(s);
    for (int step = 0; step < STAGE_EDITS; step++) {
        assert_true(stage_edit(s->scene, step, NULL));
        draw(s);
        assert_true(draw(s) > 0);
    }
    assert_true(gn_scene_set_time(s->scene, 0.25, NULL));
    draw(s);
    gn_material material;
    gn_scene_get_material(s->scene, 1, &material, NULL);
    material.alpha_mode = GN_ALPHA_CUTOUT;
    material.alpha = 0;
    assert_true(gn_scene_set_material(s->scene, 1, &material, NULL));
    assert_int_equal(draw(s), 0);
}

static void every_option_is_noticed(void **state)
{
    session *s = *state;
    for (size_t i = 0; stage_settings(i, WIDTH, HEIGHT, &s->settings); i++) {
        draw(s);
        s->settings.shadow.bias_texels = 9;
        draw(s);
        assert_true(draw(s) > 0);
    }
    s->settings = (gn_settings){.width = WIDTH, .height = HEIGHT, .edges = true};
    for (int i = 0; i < 2; i++) {
        s->settings.section = (gn_cutting_plane){{0, 0, 1}, 0.1 * i};
        assert_int_equal(draw(s), 0);
        assert_true(draw(s) > 0);
    }
}

static bool after_one_pass(void *passes)
{
    return ++*(int *)passes > 1;
}

static void other_frames_leave_nothing_stale(void **state)
{
    static uint8_t pixels[HEIGHT][WIDTH][4];
    session *s = *state;
    draw(s);
    const gn_camera other = {.position = {3, 1, -4}};
    gn_frame_desc frame = {s->scene, &other, s->settings, &(gn_output){.pixels = pixels},
                           .output_count = 1};
    assert_true(gn_render(s->keeping, &frame, NULL));
    assert_int_equal(draw(s), 0);

    frame.reuse = true;
    frame.cancelled = after_one_pass;
    frame.user = &(int){0};
    assert_false(gn_render(s->keeping, &frame, NULL));
    s->camera = other;
    assert_int_equal(draw(s), 0);
}

int main(void)
{
    void *scratch;
    if (check_enter_scratch(&scratch) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(only_what_changed_is_drawn_again, start, finish),
        cmocka_unit_test_setup_teardown(every_edit_is_noticed, start, finish),
        cmocka_unit_test_setup_teardown(every_option_is_noticed, start, finish),
        cmocka_unit_test_setup_teardown(other_frames_leave_nothing_stale, start, finish),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return check_leave_scratch(&scratch) || failures;
}
