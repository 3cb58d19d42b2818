/* The viewer's keys and mouse, fed with events and no window. */
#include "tests/view/events.h"

static void assert_camera_at(double x, double y, double z)
{
    assert_true(distance(app.camera.position, (gn_vec3){x, y, z}) < 1e-3);
}

/* The view keys also frame the box, so only the direction is known. */
static void assert_camera_towards(double x, double y, double z)
{
    assert_true(distance(gn_normalize(app.camera.position), gn_normalize((gn_vec3){x, y, z})) <
                1e-3);
}

static void test_buttons(void **unused)
{
    (void)unused;
    move_to(10, 10);
    assert_int_equal(app.revision, 0);
    drag_by(SDL_BUTTON_LEFT, 500, 400, -360, 0);
    assert_camera_at(4, 0, 0);
    drag_by(SDL_BUTTON_MIDDLE, 500, 400, 360, 0);
    assert_camera_at(0, 0, 4);

    send_key(SDL_KEYDOWN, SDLK_LSHIFT, 0, KMOD_LSHIFT);
    drag_by(SDL_BUTTON_LEFT, 500, 400, 100, 200);
    assert_camera_at(-1, 2, 4);
    send_key(SDL_KEYUP, SDLK_LSHIFT, 0, 0);

    drag_by(SDL_BUTTON_RIGHT, 500, 400, 0, -100);
    assert_true(app.camera.position.z < 3 && app.steered && app.moving);
}

static void test_a_dense_screen(void **unused)
{
    (void)unused;
    app.pixel_ratio = 2;
    drag_by(SDL_BUTTON_LEFT, 250, 200, -180, 0);
    assert_camera_at(4, 0, 0);
}

static void test_axis_views(void **unused)
{
    (void)unused;
    send_key(SDL_KEYDOWN, SDLK_KP_3, SDL_SCANCODE_KP_3, 0);
    assert_camera_towards(4, 0, 0);
    send_key(SDL_KEYDOWN, SDLK_AMPERSAND, SDL_SCANCODE_1, KMOD_LCTRL); /* a French keyboard */
    assert_camera_towards(0, 0, -4);
    send_key(SDL_KEYDOWN, SDLK_7, SDL_SCANCODE_7, 0);
    assert_camera_towards(0, 4, 0);
    send_key(SDL_KEYDOWN, SDLK_9, SDL_SCANCODE_9, 0);
    assert_camera_towards(1, 1, 1);
}

static void stand_z_up(void)
{
    app.upright_to_world = (gn_transform){{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}}};
    /* As a pose gives it, `up` tilts with the view. */
    app.camera = (gn_camera){.position = {0, -4, 3}, .up = {0, 3, 4}, .fov = 90};
}

static void test_steering_with_z_up(void **unused)
{
    (void)unused;
    stand_z_up();
    drag_by(SDL_BUTTON_LEFT, 500, 400, -360, 0);
    assert_camera_at(4, 0, 3);
    send_key(SDL_KEYDOWN, SDLK_1, SDL_SCANCODE_1, 0);
    assert_camera_towards(0, -5, 0);
    send_key(SDL_KEYDOWN, SDLK_3, SDL_SCANCODE_3, 0);
    assert_camera_towards(5, 0, 0);
    send_key(SDL_KEYDOWN, SDLK_7, SDL_SCANCODE_7, 0);
    assert_camera_towards(0, 0, 5);

    stand_z_up();
    press(SDLK_f);
    app.fly_speed = 0.5; /* of a diagonal of 6 */
    send_key(SDL_KEYDOWN, SDLK_e, SDL_SCANCODE_E, 0);
    keyboard_fly(&app, 1);
    assert_camera_at(0, -4, 6);
}

static void test_carrying_a_light_with_z_up(void **unused)
{
    (void)unused;
    stand_z_up();
    app.lights[0].position = (gn_vec3){0, -2, 1};
    send_key(SDL_KEYDOWN, SDLK_LCTRL, 0, KMOD_LCTRL);
    drag_by(SDL_BUTTON_LEFT, 100, 400, 360, 0);
    assert_true(distance(app.lights[0].position, (gn_vec3){2, 0, 1}) < 1e-9);
}

static void test_flying(void **unused)
{
    (void)unused;
    send_key(SDL_KEYDOWN, SDLK_w, SDL_SCANCODE_W, 0);
    assert_false(keyboard_is_flying(&app));
    press(SDLK_f);
    app.fly_speed = 0.5; /* of a diagonal of 6 */
    send_key(SDL_KEYDOWN, SDLK_w, SDL_SCANCODE_W, 0);
    send_key(SDL_KEYDOWN, SDLK_d, SDL_SCANCODE_D, 0);
    keyboard_fly(&app, 1);
    assert_camera_at(3, 0, 1);
    drag_by(SDL_BUTTON_LEFT, 100, 400, 720, 0);
    assert_camera_at(3, 0, 1);
    assert_true(distance(app.camera.target, (gn_vec3){7, 0, 1}) < 1e-9);
    send_key(SDL_KEYUP, SDLK_w, SDL_SCANCODE_W, 0);
    send_key(SDL_KEYUP, SDLK_d, SDL_SCANCODE_D, 0);
    assert_false(keyboard_is_flying(&app));
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_s, SDL_SCANCODE_S, KMOD_LCTRL), ACTION_SAVE_SCENE);
}

static void test_no_key_beside_the_flying_keys_ends_the_flight(void **unused)
{
    (void)unused;
    press(SDLK_f);
    app.fly_speed = 0.5; /* of a diagonal of 6 */
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_r, SDL_SCANCODE_R, 0), ACTION_NONE);
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_3, SDL_SCANCODE_3, 0), ACTION_NONE);
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_q, SDL_SCANCODE_X, 0), ACTION_NONE); /* Dvorak */
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_q, SDL_SCANCODE_Q, 0), ACTION_NONE);
    keyboard_fly(&app, 1);
    assert_camera_at(0, -3, 4);
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_q, SDL_SCANCODE_Q, KMOD_LCTRL), ACTION_QUIT);
    press(SDLK_ESCAPE);
    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_q, SDL_SCANCODE_Q, 0), ACTION_QUIT);
}

static void test_the_lens(void **unused)
{
    (void)unused;
    app.camera.fov = 30;
    send_key(SDL_KEYDOWN, SDLK_5, SDL_SCANCODE_5, 0);
    press(SDLK_f);
    assert_true(app.camera.fov == 60 && app.camera.ortho_height == 0);
    send_key(SDL_KEYDOWN, SDLK_LCTRL, 0, KMOD_LCTRL);
    turn_wheel(-1);
    assert_near(app.camera.fov, 63.6, 1e-4);
    assert_camera_at(0, 0, 4);
}

static void test_a_marker_is_dragged_only_when_shown(void **unused)
{
    (void)unused;
    drag_by(SDL_BUTTON_LEFT, 500, 200, 0, 0);
    assert_false(app.light_edited[0]);
    press(SDLK_l);
    drag_by(SDL_BUTTON_LEFT, 500, 200, 100, 0);
    assert_camera_at(0, 0, 4);
    assert_true(distance(app.lights[0].position, (gn_vec3){1, 2, 0}) < 0.01);
}

static void test_time(void **unused)
{
    (void)unused;
    press(SDLK_SPACE);
    assert_false(app.playing);
    app.duration = 8;
    press(SDLK_SPACE);
    assert_true(app.playing);
    press(SDLK_LEFT);
    assert_near(app.time, 8 - 1 / 30.0, 1e-6);
    const app_rect track = layout_timeline(&app).track;
    drag_by(SDL_BUTTON_LEFT, track.x, track.y, track.width / 4, -300);
    assert_near(app.time, 2, 0.05);
    assert_false(app.playing || app.steered);
}

static void test_keys_say_what_they_chose(void **unused)
{
    (void)unused;
    press(SDLK_m);
    assert_string_equal(app.echo.text, "Shadows: off");
    send_key(SDL_KEYDOWN, SDLK_m, 0, KMOD_LSHIFT);
    send_key(SDL_KEYDOWN, SDLK_m, 0, KMOD_LSHIFT);
    assert_string_equal(app.echo.text, "Shadows: exact");
    press(SDLK_e);
    assert_string_equal(app.echo.text, "Edges: on");
    assert_true(state_settings(&app, LEFT).edges);
    press(SDLK_a);
    assert_string_equal(app.echo.text, "Animation: no choice here");

    assert_int_equal(send_key(SDL_KEYDOWN, SDLK_s, 0, KMOD_LCTRL), ACTION_SAVE_SCENE);
    press(SDLK_s);
    assert_string_equal(app.echo.text, "Section: x");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_buttons, start),
        cmocka_unit_test_setup(test_a_dense_screen, start),
        cmocka_unit_test_setup(test_axis_views, start),
        cmocka_unit_test_setup(test_steering_with_z_up, start),
        cmocka_unit_test_setup(test_carrying_a_light_with_z_up, start),
        cmocka_unit_test_setup(test_flying, start),
        cmocka_unit_test_setup(test_no_key_beside_the_flying_keys_ends_the_flight, start),
        cmocka_unit_test_setup(test_the_lens, start),
        cmocka_unit_test_setup(test_a_marker_is_dragged_only_when_shown, start),
        cmocka_unit_test_setup(test_time, start),
        cmocka_unit_test_setup(test_keys_say_what_they_chose, start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
