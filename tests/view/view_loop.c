/* The viewer's event loop on SDL's dummy driver, for what xdotool cannot do or see. */
#include "app/view/controls/controls.h"
#include "app/view/state/lights.h"
#include "app/view/viewer.h"
#include "base/memory.h"
#include "scenes/scene.h"
#include "tests/check.h"

#include <malloc.h>

static viewer app;
static app_args args;

/* From above, a floor unit is 8 pixels. The roof is 2 units up, and its shadow 1.5 to the right. */
static const char stage[] =
    "{\"version\": 1,"
    " \"camera\": {\"position\": [0, 4, 0], \"target\": [0, 0, 0], \"up\": [0, 0, -1], \"fov\": "
    "90},"
    " \"lights\": [{\"type\": \"directional\", \"direction\": [0.75, -1, 0]}],"
    " \"objects\": [{\"shape\": \"plane\", \"scale\": 3},"
    "               {\"shape\": \"plane\", \"scale\": 0.5, \"translate\": [0, 2, 0]}]}";

static void settle(void)
{
    do {
        wake_event_loop();
        assert_true(viewer_step(&app));
        SDL_Delay(1);
    } while (app.loader.worker.busy || app.render_thread.busy || app.unrefined ||
             app.started_revision != app.state.revision);
}

static void choose(int tab, const char *label)
{
    controls_step_named(&app.state, tab, label, 1);
    settle();
}

static void drop(const char *path)
{
    SDL_Event event = {.type = SDL_DROPFILE};
    event.drop.file = SDL_strdup(path);
    SDL_PushEvent(&event);
}

static int start(void **scratch)
{
    static app_view_options options;
    static char *argv[] = {"view", "--resolution", "64x64", "stage.json", NULL};
    setenv("SDL_VIDEODRIVER", "dummy", true);
    if (check_enter_scratch(scratch) != 0)
        return -1;
    check_write("stage.json", stage);
    app_parse(&app_view_command, 4, argv, &options, &args);
    gn_error err;
    return viewer_open(&app, &args, &options, &err) ? 0 : -1;
}

static int finish(void **scratch)
{
    viewer_close(&app);
    app_args_free(&app_view_command, &(app_view_options){0}, &args);
    return check_leave_scratch(scratch);
}

static void test_the_probe(void **unused)
{
    (void)unused;
    app.state.display.probe = true;
    settle();
    probe lit, hidden, sky;
    assert_true(probes_read(&app.shown->panes->probes, 0.25, 0.5, &lit));
    assert_true(probes_read(&app.shown->panes->probes, 0.7, 0.5, &hidden));
    assert_true(probes_read(&app.shown->panes->probes, 0.01, 0.5, &sky));
    assert_true(lit.visibility == 1 && hidden.visibility == 0 && sky.light_distance == 0);
    assert_near(lit.light_distance, lit.map_distance, 0.01);
    assert_near(hidden.light_distance - hidden.map_distance, 2.5, 0.01);
    assert_true(probe_is_blocked(&hidden) && !probe_is_blocked(&lit));
}

/* An image that has been given room to spare still has it. */
static void test_the_probe_keeps_its_memory(void **unused)
{
    (void)unused;
    enum { ROOM = 1 << 20 };
    gn_image *image = &app.shown->panes->probes.lookups;
    image->pixels = realloc(image->pixels, ROOM);
    for (size_t i = 0; i < GN_COUNT(app.frames); i++) {
        state_changed(&app.state);
        settle();
    }
    assert_true(malloc_usable_size(image->pixels) >= ROOM);
}

static void test_the_probe_and_the_inset_follow_cascades(void **unused)
{
    (void)unused;
    const gn_shadow_desc before = app.state.base_settings.shadow;
    app.state.base_settings.shadow =
        (gn_shadow_desc){.mode = GN_SHADOW_HARD, .size = 128, .cascades = 3, .bias = GN_BIAS_NONE};
    app.state.display = (display){.probe = true, .inset = INSET_MAP};
    state_changed(&app.state);
    settle();
    assert_true(app.shown->maps.count == 3 && app.shown->maps.info.in_use);
    const probes *probes = &app.shown->panes->probes;
    int blocked = 0;
    for (int i = 0; i < 64; i++) {
        probe p;
        assert_true(probes_read(probes, i / 64.0, 0.5, &p));
        assert_null(probe_exception(&p, &probes->maps.info));
        blocked += probe_is_blocked(&p);
    }
    assert_in_range(blocked, 16, 40); /* 8 in the shadow, and acne on half of the other 40 */
    app.state.base_settings.shadow = before;
    app.state.display = (display){0};
    state_changed(&app.state);
}

static void test_a_draft_is_refined_at_rest(void **unused)
{
    (void)unused;
    settle();
    app.moving_times = app.still_times = (draft_times){{1e9, 1e9, 1e9, 1e9}};
    state_steered(&app.state);
    for (const size_t before = app.frames_shown; app.frames_shown == before;)
        viewer_step(&app);
    assert_int_equal(app.shown->panes->picture.image.width, 16);
    settle();
    assert_int_equal(app.shown->panes->picture.image.width, 64);
}

static void test_a_slow_frame_yields_to_a_draft(void **unused)
{
    (void)unused;
    drop("soft-shadows");
    settle();
    controls_choose(&app.state, LEFT, "shadows", "exact");
    controls_choose(&app.state, LEFT, "light-samples", "4096");
    const size_t before = app.frames_shown;
    while (app.frames_shown == before) {
        app.started_ms -= 1e3; /* as if the frame had been under way for a second */
        app.moving_times.ms[0] = app.still_times.ms[0] = 1e3;
        wake_event_loop();
        viewer_step(&app);
    }
    assert_in_range(app.shown->level, 1, DRAFT_LEVELS);
    memset(app.state.chosen, 0, sizeof app.state.chosen);
    state_changed(&app.state);
}

static void test_a_slow_draft_yields_to_a_coarser_one(void **unused)
{
    (void)unused;
    settle();
    for (int level = 1; level < DRAFT_LEVELS; level++) {
        frame *slow = &app.frames[app.shown == app.frames];
        state_moved(&app.state);
        frame_prepare(slow, &app.state, level);
        app.drawing = slow;
        app.render_thread.busy = true; /* with a job that does not end */
        app.started_ms = gn_now_ms() - 1e3;
        wake_event_loop();
        viewer_step(&app);
        assert_int_equal(slow->stale, level < DRAFT_LEVELS - 1);
    }
    app.drawing = NULL;
    app.render_thread.busy = false;
}

static void test_every_view_of_every_kind_of_light(void **unused)
{
    (void)unused;
    check_write("dark.json",
                "{\"version\": 1, \"lights\": [], \"objects\": [{\"shape\": \"box\"}]}");
    const char *const inputs[] = {"showcase", "spot", "point", "dark.json"};
    controls_choose(&app.state, LEFT, "shadow-size", "128");
    app.state.panel = app.state.stats = app.state.help = true;
    for (size_t i = 0; i < GN_COUNT(inputs); i++) {
        drop(inputs[i]);
        for (int aov = 0; app_aov_type_get((size_t)aov); aov++) {
            app.state.display = (display){.aov = aov,
                                          .inset = aov % INSET_COUNT,
                                          .guides = GUIDES_FRUSTA,
                                          .split = aov % 2,
                                          .probe = true,
                                          .grid = true};
            app.state.picked = 1;
            app.state.tab = aov % TAB_COUNT;
            state_changed(&app.state);
            settle();
            assert_string_equal(app.state.notice.text, "");
            assert_int_equal(app.shown->display.aov, aov);
        }
    }
}

static void test_dropping_files(void **unused)
{
    (void)unused;
    check_write("one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    drop("showcase");
    drop("one.obj");
    settle();
    assert_string_equal(SDL_GetWindowTitle(app.window.sdl), "one.obj - gnomon");
    const gn_scene *shown = app.scene;
    drop("absent.obj");
    settle();
    assert_ptr_equal(app.scene, shown);
    assert_says(app.state.notice.text, "absent.obj");
}

static void test_choosing_a_variant(void **unused)
{
    (void)unused;
    check_write(
        "variants.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"mesh\": 0}],"
        " \"extensions\": {\"KHR_materials_variants\": {\"variants\": [{\"name\": \"red\"}]}},"
        " \"materials\": [{\"emissiveFactor\": [1, 0, 0]}],"
        " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"extensions\":"
        "   {\"KHR_materials_variants\": {\"mappings\": [{\"material\": 0, \"variants\": "
        "[0]}]}}}]}],"
        " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5121, \"type\": \"VEC3\","
        "   \"count\": 3}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 9}],"
        " \"buffers\": [{\"byteLength\": 9, \"uri\": \"data:;base64,AAAAAQAAAAEA\"}]}");
    drop("variants.gltf");
    settle();
    for (int step = 1; step <= 2; step++) {
        choose(TAB_MODEL, "Variant");
        assert_string_equal(app.state.echo.text, step == 1 ? "Variant: red" : "Variant: default");
        assert_true(gn_object_material(app.scene, app.scene->objects.items, 0)->emissive.r ==
                    step % 2);
    }
}

static void test_dragging_a_light_keeps_the_rest(void **unused)
{
    (void)unused;
    drop("stage.json");
    settle();
    app.state.image = IMAGE_STUDIO;
    app.state.display = (display){.inset = INSET_VIEW, .probe = true, .grid = true};
    app.benchmarking = true; /* so that no frame is a draft, however slow the machine */
    state_changed(&app.state);
    settle();
    light_orbit(&app.state, 10, 0);
    settle();
    assert_int_equal(app.shown->stats.reused, 2);
    app.benchmarking = false;
    app.state.display = (display){0};
}

static void send_mouse(Uint32 type, int x)
{
    SDL_Event event = {.button = {.type = type, .button = SDL_BUTTON_LEFT, .x = x, .y = 20}};
    if (type == SDL_MOUSEMOTION)
        event.motion = (SDL_MouseMotionEvent){.type = type, .x = x, .y = 20};
    SDL_PushEvent(&event);
    settle();
}

static size_t lights_with_markers(void)
{
    size_t count = 0;
    GN_EACH (const gn_light, light, &app.scene->lights)
        count += light->marker;
    return count;
}

static void test_dragging_a_light_with_a_marker_keeps_the_rest(void **unused)
{
    (void)unused;
    drop("three-lights");
    settle();
    app.benchmarking = true;
    app.state.panel = false;
    app.state.pointer.modifiers = KMOD_CTRL;
    send_mouse(SDL_MOUSEBUTTONDOWN, 10);
    send_mouse(SDL_MOUSEMOTION, 12);
    send_mouse(SDL_MOUSEMOTION, 14);
    assert_int_equal(app.shown->stats.reused, 3); /* the camera's, and two lights' */
    assert_int_equal(lights_with_markers(), 2);

    viewer_act(&app, ACTION_SAVE_SCENE);
    settle();
    gn_scene *saved = gn_scene_load(&(gn_load_desc){.path = "three-lights-0001.json"}, NULL);
    assert_true(saved && saved->lights.items[0].marker);
    gn_scene_destroy(saved);

    send_mouse(SDL_MOUSEMOTION, 16);
    send_mouse(SDL_MOUSEBUTTONUP, 16);
    assert_int_equal(lights_with_markers(), 3);
    app.state.pointer.modifiers = 0;
    app.benchmarking = false;
}

/* The lamps are red, green and blue, and take 12, 18 and 36 seconds for a turn. */
static void test_removing_lights(void **unused)
{
    (void)unused;
    const state *state = &app.state;
    drop("three-lights");
    settle();
    app.state.display = (display){.aov = 1, .light = 2, .inset = INSET_MAP, .probe = true};
    choose(TAB_LIGHTS, "Remove this light");
    assert_true(state->duration == 18 && state->display.light == 1);
    app.state.display.light = 0;
    choose(TAB_LIGHTS, "Remove this light");
    choose(TAB_LIGHTS, "Add a light");
    for (int reading = 0; reading < 2; reading++) {
        const gn_light *lights = app.scene->lights.items;
        assert_true(app.scene->lights.count == 2 && state->light_count == 2);
        assert_true(lights[0].color.g == 0.9F && lights[1].color.g == 1);
        assert_string_equal(state->notice.error ? state->notice.text : "", "");
        app.state.choices_changed = true;
        settle();
    }
    choose(TAB_LIGHTS, "Remove this light");
    choose(TAB_LIGHTS, "Remove this light");
    assert_true(app.scene->lights.count == 0 && state->duration == 0 && !app.shown->lit);
    choose(TAB_LIGHTS, "Make light 0 the true sun");
    assert_true(state->has_sun && state->light_count == 1 && !state->notice.error);
    choose(TAB_LIGHTS, "Remove this light");
    assert_true(!state->has_sun && app.scene->lights.count == 0);
    app.state.display = (display){0};
}

/* Two triangles and a camera. The animations "short" and 1 last one second and two. */
static const char rig[] =
    "{\"asset\": {\"version\": \"2.0\"},"
    " \"nodes\": [{\"mesh\": 0}, {\"mesh\": 0}, {\"camera\": 0, \"translation\": [0, 0, 7]}],"
    " \"cameras\": [{\"type\": \"perspective\", \"perspective\": {\"yfov\": 1, \"znear\": 1}}],"
    " \"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
    " \"animations\": ["
    "  {\"name\": \"short\", \"samplers\": [{\"input\": 1, \"output\": 3}],"
    "   \"channels\": [{\"sampler\": 0, \"target\": {\"node\": 0, \"path\": \"translation\"}}]},"
    "  {\"samplers\": [{\"input\": 2, \"output\": 3}],"
    "   \"channels\": [{\"sampler\": 0, \"target\": {\"node\": 0, \"path\": \"translation\"}}]}],"
    " \"accessors\": ["
    "  {\"bufferView\": 0, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": 3},"
    "  {\"bufferView\": 0, \"componentType\": 5126, \"type\": \"SCALAR\", \"count\": 2,"
    "   \"byteOffset\": 8},"
    "  {\"bufferView\": 0, \"componentType\": 5126, \"type\": \"SCALAR\", \"count\": 2,"
    "   \"byteOffset\": 24},"
    "  {\"bufferView\": 0, \"componentType\": 5126, \"type\": \"VEC3\", \"count\": 2}],"
    " \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
    " \"buffers\": [{\"byteLength\": 36, \"uri\": \"rig.bin\"}]}";

static void test_another_reading_keeps_what_the_user_did(void **unused)
{
    (void)unused;
    const state *state = &app.state;
    check_write("rig.gltf", rig);
    check_write_bytes("rig.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 2, 0}, 9 * sizeof(float));
    drop("rig.gltf");
    settle();
    assert_true(state->duration == 1 && state->model.measures.triangles == 2);
    const size_t lights = (size_t)state->light_count;
    app.state.showing = (showing){SHOW_TOGGLE, 2};
    choose(TAB_LIGHTS, "Add a light");
    choose(TAB_MODEL, "Camera");
    choose(TAB_MODEL, "Animation");
    assert_string_equal(state->echo.text, "Animation: 1");
    choose(TAB_MODEL, "Colour");
    assert_true(state->duration == 2 && state->hidden_count == 1 && state->camera.position.z == 7);
    assert_true(gn_object_material(app.scene, app.scene->objects.items, 0)->color.r == 0.9F);
    assert_int_equal(gn_scene_get_info(app.scene).light_count, lights + 1);

    choose(TAB_MODEL, "As points");
    assert_int_equal(state->model.measures.points, 6);
    choose(TAB_MODEL, "Up axis");
    assert_true(gn_scene_get_info(app.scene).up == GN_UP_Z && state->duration == 2);
    drop("rig.gltf");
    settle();
    assert_true(state->duration == 1 && state->hidden_count == 0 && state->model.up == GN_UP_Y);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_probe),
        cmocka_unit_test(test_the_probe_keeps_its_memory),
        cmocka_unit_test(test_the_probe_and_the_inset_follow_cascades),
        cmocka_unit_test(test_a_draft_is_refined_at_rest),
        cmocka_unit_test(test_a_slow_frame_yields_to_a_draft),
        cmocka_unit_test(test_a_slow_draft_yields_to_a_coarser_one),
        cmocka_unit_test(test_every_view_of_every_kind_of_light),
        cmocka_unit_test(test_dropping_files),
        cmocka_unit_test(test_choosing_a_variant),
        cmocka_unit_test(test_dragging_a_light_keeps_the_rest),
        cmocka_unit_test(test_dragging_a_light_with_a_marker_keeps_the_rest),
        cmocka_unit_test(test_removing_lights),
        cmocka_unit_test(test_another_reading_keeps_what_the_user_did),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
