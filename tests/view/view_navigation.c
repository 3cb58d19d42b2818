/* The camera among surfaces, steered by events and without a window. */
#include "app/view/state/navigation.h"
#include "tests/view/events.h"

/* A hall from (-2, -2, -10) to (2, 2, 10), and a camera far outside that looks at its middle. */
#define HALL                                                                                       \
    "{'lights': [], 'camera': {'position': [0, 0, 50], 'target': [0, 0, 0], 'fov': 30},"           \
    " 'objects': [{'shape': 'box', 'scale': [2, 2, 10], 'double_sided': true}]}"

static void assert_in_the_hall(void)
{
    const gn_vec3 eye = app.camera.position;
    assert_true(fabs(eye.x) < 2 && fabs(eye.y) < 2 && fabs(eye.z) < 10);
}

static void test_an_orbit_after_a_flight_stays_in_the_room(void **unused)
{
    (void)unused;
    gn_scene *scene = show_scene(HALL);
    press(SDLK_f);
    send_key(SDL_KEYDOWN, SDLK_w, SDL_SCANCODE_W, 0);
    keyboard_fly(&app, 45 / (app.fly_speed * state_extent(&app)));
    press(SDLK_f);
    assert_true(distance(app.camera.position, (gn_vec3){0, 0, 5}) < 1e-6);
    assert_true(distance(app.camera.target, (gn_vec3){0, 0, -10}) < 1e-3);

    uint64_t seed = 1;
    double widest = 0;
    for (int i = 0; i < 200; i++) {
        const int right = (int)check_random(&seed, -30, 50),
                  down = (int)check_random(&seed, -40, 40);
        drag_by(SDL_BUTTON_LEFT, 500, 400, right, down);
        assert_in_the_hall();
        const gn_vec3 gaze = gn_normalize(between(app.camera.position, app.camera.target));
        widest = fmax(widest, fabs(gaze.x));
    }
    assert_true(widest > 0.7); /* so it did turn */
    close_scene(scene);
}

static void test_outdoors_the_pivot_stays_in_the_middle(void **unused)
{
    (void)unused;
    gn_scene *scene = show_scene(HALL);
    drag_by(SDL_BUTTON_LEFT, 500, 400, -360, 0);
    assert_true(distance(app.camera.position, (gn_vec3){50, 0, 0}) < 1e-6);
    drag_by(SDL_BUTTON_MIDDLE, 500, 400, 0, 0);
    assert_true(distance(app.camera.target, (gn_vec3){2, 0, 0}) < 0.05);
    close_scene(scene);
}

static void test_no_zoom_passes_a_surface(void **unused)
{
    (void)unused;
    for (int way = 0; way < 4; way++) {
        gn_scene *scene = show_scene(HALL);
        if (way == 3)
            send_key(SDL_KEYDOWN, SDLK_5, SDL_SCANCODE_5, 0);
        for (int i = 0; i < (way == 3 ? 40 : 200); i++) {
            move_to(530, 380);
            if (way == 1)
                press(SDLK_PLUS);
            else if (way == 2)
                drag_by(SDL_BUTTON_RIGHT, 530, 380, 0, -50);
            else
                turn_wheel(1);
            assert_true(app.camera.position.z > 10);
        }
        if (way == 3)
            send_key(SDL_KEYDOWN, SDLK_5, SDL_SCANCODE_5, 0);
        assert_true(app.camera.position.z > 10 && app.camera.position.z < 10.3);
        close_scene(scene);
    }
}

static void test_a_pan_holds_the_surface_under_the_pointer(void **unused)
{
    (void)unused;
    gn_scene *scene = show_scene(HALL);
    const gn_vec3 held = navigation_pick(&app, (point){500.5, 400.5}).position;
    send_key(SDL_KEYDOWN, SDLK_LSHIFT, 0, KMOD_LSHIFT);
    drag_by(SDL_BUTTON_LEFT, 500, 400, 200, 100);
    assert_true(distance(navigation_pick(&app, (point){700.5, 500.5}).position, held) < 1e-3);
    close_scene(scene);
}

static void test_the_view_keys_frame_the_model(void **unused)
{
    (void)unused;
    static const SDL_Scancode keys[] = {SDL_SCANCODE_1, SDL_SCANCODE_3, SDL_SCANCODE_7,
                                        SDL_SCANCODE_9};
    gn_scene *scene = show_scene(HALL);
    for (int round = 0; round < 16; round++) {
        if (round == 8)
            send_key(SDL_KEYDOWN, SDLK_5, SDL_SCANCODE_5, 0);
        turn_wheel(5);
        send_key(SDL_KEYDOWN, 0, keys[round % 4], round & 4 ? KMOD_LCTRL : 0);
        const projection projection = state_projection(&app);
        double reach = 0;
        for (int i = 0; i < 8; i++) {
            point at;
            assert_true(
                app_project(&projection, box_corner((gn_box){{-2, -2, -10}, {2, 2, 10}}, i), &at));
            reach = fmax(reach, fmax(fabs(at.x / 500 - 1), fabs(at.y / 400 - 1)));
        }
        assert_true(reach > 0.85 && reach < 1);
    }
    close_scene(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_orbit_after_a_flight_stays_in_the_room),
        cmocka_unit_test(test_outdoors_the_pivot_stays_in_the_middle),
        cmocka_unit_test(test_no_zoom_passes_a_surface),
        cmocka_unit_test(test_a_pan_holds_the_surface_under_the_pointer),
        cmocka_unit_test(test_the_view_keys_frame_the_model),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
