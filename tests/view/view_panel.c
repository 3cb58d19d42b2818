/* The viewer's panel, fed with events and no window. */
#include "app/view/state/lighting.h"
#include "app/view/state/objects.h"
#include "tests/view/events.h"

static panel_layout panel;

static void open_tab(int tab)
{
    state_open_tab(&app, tab);
    memset(app.unfolded, true, sizeof app.unfolded);
}

static int index_of(const char *label)
{
    layout_panel(&app, &panel);
    int index = 0;
    while (index < panel.rows.count && strcmp(panel.controls[index].label, label) != 0)
        index++;
    assert_in_range(index, panel.rows.first, panel.rows.first + panel.rows.shown - 1);
    return index;
}

static const control *row_of(const char *label)
{
    return &panel.controls[index_of(label)];
}

static app_rect value_of(const char *label)
{
    return layout_value(&app, layout_row(&app, &panel.rows, index_of(label)));
}

static void click_at(app_rect rect, double share)
{
    drag_by(SDL_BUTTON_LEFT, rect.x + (int)(share * rect.width), rect.y + 2, 0, 0);
}

static void click_arrow(const char *label, int direction)
{
    click_at(value_of(label), direction < 0 ? 0.02 : 0.98);
}

static void test_panel(void **unused)
{
    (void)unused;
    open_tab(TAB_SHADOWS);
    click_arrow("Shadows", 1);
    click_arrow("Size", 1); /* which does not apply without shadows */
    click_arrow("Shadows", 1);
    click_arrow("Back faces", 1);
    const app_rect size = value_of("Size");
    move_to(size.x + 5, size.y + 5);
    for (int i = 0; i < 3; i++)
        turn_wheel(1);
    const gn_shadow_desc shadow = state_settings(&app, LEFT).shadow;
    assert_true(shadow.mode == GN_SHADOW_HARD && shadow.back_faces && shadow.size == 512);
    drag_by(SDL_BUTTON_RIGHT, size.x, size.y, 0, 0);
    assert_int_equal(state_settings(&app, LEFT).shadow.size, 0);

    app.tab = TAB_LIGHTS;
    click_arrow("Intensity", 1);
    assert_near(app.lights[0].intensity, 1.2, 1e-6);
    assert_true(app.light_edited[0] && !app.steered);
}

static void test_the_panel_starts_from_the_lights_own_options(void **unused)
{
    (void)unused;
    app.lights[0].shadow.size = 1024;
    open_tab(TAB_SHADOWS);
    click_arrow("Size", 1);
    assert_int_equal(state_settings(&app, LEFT).shadow.size, 2048);
}

static void test_split(void **unused)
{
    (void)unused;
    controls_choose(&app, LEFT, "shadow-size", "512");
    press(SDLK_x);
    open_tab(TAB_SHADOWS);
    click_arrow("Side", 1);
    click_arrow("Shadows", -1);
    click_arrow("Size", 1);
    char text[64];
    controls_describe_side(&app, LEFT, text, sizeof text);
    assert_string_equal(text, "shadows auto, size 512");
    controls_describe_side(&app, RIGHT, text, sizeof text);
    assert_string_equal(text, "shadows variance, size 1024");

    const unsigned revision = app.revision;
    drag_by(SDL_BUTTON_LEFT, 503, 600, -253, 0);
    assert_int_equal(layout_divider(&app), 250);
    assert_int_equal(app.revision, revision);
}

static void test_choosing_an_environment(void **unused)
{
    (void)unused;
    gn_scene *scene = gn_scene_create(NULL);
    state_adopt_scene(&app, scene, false);
    open_tab(TAB_LIGHTS);
    static const gn_id IMAGES[] = {1, 2, 0, 0, 1}; /* studio, sky, none, as loaded, studio */
    for (size_t i = 0; i < sizeof IMAGES / sizeof *IMAGES; i++) {
        click_arrow("Image", 1);
        assert_true(lighting_write(&app, scene, NULL));
        assert_int_equal(gn_scene_get_info(scene).environment.image, IMAGES[i]);
    }
    click_arrow("Its intensity", 1);
    click_arrow("Its rotation", -1);
    click_arrow("As background", 1);
    assert_true(lighting_write(&app, scene, NULL));
    const gn_environment chosen = gn_scene_get_info(scene).environment;
    assert_true(chosen.intensity == 1.2f && chosen.rotate == -15 && chosen.visible);
    gn_scene_destroy(scene);
}

static void test_a_heading_unfolds_its_rows(void **unused)
{
    (void)unused;
    state_open_tab(&app, TAB_SHADOWS);
    controls_choose(&app, LEFT, "shadow-bias", "none");
    assert_true(row_of("Against acne")->custom && !row_of("Filtering")->custom);
    const int folded = panel.rows.count;
    const unsigned revision = app.revision;
    click_arrow("Against acne", 1);
    assert_true(row_of("Bias texels")->greyed);
    assert_true(panel.rows.count == folded + 3 && app.revision == revision);
}

#define STAGE                                                                                      \
    "'camera': {'position': [0, 4, 6], 'target': [0, 0, 0]}, 'objects': ["                         \
    "{'shape': 'plane', 'scale': 3}, {'shape': 'box', 'scale': 0.5, 'translate': [0, 1, 0]}]"

enum { SIDE = 24 };

typedef struct picture {
    float rgba[SIDE][SIDE][4];
} picture;

static picture draw(gn_scene *scene)
{
    picture drawn;
    gn_frame_desc frame = {scene, &app.camera, state_settings(&app, LEFT),
                           &(gn_output){.pixels = drawn.rgba, .floats = true}, .output_count = 1};
    frame.settings.width = frame.settings.height = SIDE;
    frame.settings.samples = 1;
    assert_true(lighting_write(&app, scene, NULL) && gn_render(app.picker, &frame, NULL));
    return drawn;
}

static int assert_greyed_options_do_nothing(gn_scene *scene)
{
    static control controls[MAX_CONTROLS];
    const picture before = draw(scene);
    int greyed = 0;
    for (int i = controls_list(&app, TAB_SHADOWS, controls) - 1; i >= 0; i--) {
        control *row = &controls[i];
        if (!row->greyed || row->type != FIELD_OPTION)
            continue;
        const gn_option_text chosen = app.chosen[LEFT][row->place];
        row->greyed = false;
        control_step(&app, row, row->value == row->max ? -1 : 1);
        const picture after = draw(scene);
        if (memcmp((const char *)&before, (const char *)&after, sizeof before) != 0)
            fail_msg("%s counts for light type %d in mode %d", row->label, app.lights->type,
                     state_settings(&app, LEFT).shadow.mode);
        app.chosen[LEFT][row->place] = chosen;
        greyed++;
    }
    return greyed;
}

static void test_what_is_greyed_out_changes_no_pixel(void **unused)
{
    (void)unused;
    gn_scene *scene = show_scene("{'lights': [{'type': 'directional', 'position': [2, 4, 0],"
                                 " 'direction': [-1, -2, 0]}], " STAGE "}");
    open_tab(TAB_SHADOWS);
    for (int round = 0; round < 6; round++) {
        gn_light *light = lighting_edit_light(&app);
        light->type = (gn_light_type)(round / 2);
        light->radius = light->angular_radius = round % 2;
        for (const char *const *mode = gn_option_find("shadows", NULL)->choices; *mode; mode++) {
            controls_choose(&app, LEFT, "shadows", *mode);
            controls_choose(&app, LEFT, "shadow-size", strcmp(*mode, "auto") ? "128" : "auto");
            assert_true(assert_greyed_options_do_nothing(scene) > 0);
        }
    }
    close_scene(scene);
}

static void test_adding_a_light_and_changing_its_kind(void **unused)
{
    (void)unused;
    gn_scene *scene =
        show_scene("{'lights': [], 'camera': {'position': [0, 4, 6], 'target': [0, 0, 0]},"
                   " 'objects': [{'shape': 'plane', 'scale': 3}]}");
    controls_choose(&app, LEFT, "shadows", "off");
    open_tab(TAB_LIGHTS);
    click_arrow("Add a light", 1);
    const float lit = draw(scene).rgba[SIDE / 2][SIDE / 2][0];
    assert_true(lit > 0.05 && gn_scene_get_info(scene).light_count == 1);
    for (int type = 0; type < 3; type++) {
        click_arrow("Kind", 1);
        assert_int_equal(app.lights->type, type);
        assert_near(draw(scene).rgba[SIDE / 2][SIDE / 2][0], lit, 0.15 * lit);
    }
    click_arrow("On", 1);
    assert_true(draw(scene).rgba[SIDE / 2][SIDE / 2][0] == 0);
    lighting_read(&app, scene);
    click_arrow("On", 1);
    assert_near(draw(scene).rgba[SIDE / 2][SIDE / 2][0], lit, 0.15 * lit);
    close_scene(scene);
}

/* The camera looks down a corridor that is 2 units wide and 100 long. */
static void test_a_light_added_indoors_does_not_burn_out_the_wall(void **unused)
{
    (void)unused;
    gn_scene *scene =
        show_scene("{'lights': [], 'camera': {'position': [0, 0, 45], 'target': [0, 0, -45]},"
                   " 'objects': [{'shape': 'box', 'scale': [1, 1, 50], 'double_sided': true}]}");
    open_tab(TAB_LIGHTS);
    click_arrow("Add a light", 1);
    assert_true(gn_box_holds(app.box, app.lights->position));
    assert_true(app.lights->intensity > 0.1 && app.lights->intensity < 2);
    close_scene(scene);
}

/* At noon on the equator, the sun is overhead at an equinox, and 23.4 degrees south in December. */
static void test_the_true_sun(void **unused)
{
    (void)unused;
    gn_scene *scene = show_scene("{'lights': [{'type': 'point'}], " STAGE "}");
    open_tab(TAB_LIGHTS);
    click_at(value_of("Latitude"), 0.497);
    click_at(value_of("Hour"), 0.503);
    click_at(value_of("Date"), 0.215);
    assert_true(lighting_write(&app, scene, NULL));
    assert_string_equal(row_of("Hour")->text, "12:00 UTC+0");
    assert_true(app.light_count == 2 && app.lights[1].type == GN_LIGHT_POINT);
    assert_true(distance(app.lights[0].direction, (gn_vec3){0, -1, 0}) < 0.05);
    click_at(value_of("Date"), 0.97);
    assert_true(lighting_write(&app, scene, NULL));
    assert_near(app.lights[0].direction.z, -sin(23.4 * DEGREE), 0.02);

    send_key(SDL_KEYDOWN, SDLK_RIGHTBRACKET, SDL_SCANCODE_RIGHTBRACKET, 0);
    assert_string_equal(app.echo.text, "Hour: 12:10 UTC+0");
    assert_true(lighting_write(&app, scene, NULL) && app.has_sun);
    send_key(SDL_KEYDOWN, SDLK_LCTRL, 0, KMOD_LCTRL);
    drag_by(SDL_BUTTON_LEFT, 100, 400, 50, 0);
    assert_true(lighting_write(&app, scene, NULL) && !app.has_sun);
    close_scene(scene);
}

static void test_the_section(void **unused)
{
    (void)unused;
    open_tab(TAB_PICTURE);
    assert_true(row_of("Position")->greyed && row_of("Line width")->greyed);
    app.camera.position.z = -4;
    click_arrow("Section", -1);
    click_at(value_of("Position"), 0.75); /* of the box, from z = -2 to 2 */
    gn_cutting_plane plane = state_settings(&app, LEFT).section;
    assert_true(plane.normal.z == -1 && fabs(plane.offset + 1) < 0.03);
    click_arrow("Keep the other side", 1);
    plane = state_settings(&app, LEFT).section;
    assert_true(plane.normal.z == 1 && fabs(plane.offset - 1) < 0.03);
    click_arrow("Section", 1);
    assert_true(state_settings(&app, LEFT).section.normal.z == 0);
}

static void test_a_long_list_of_objects(void **unused)
{
    (void)unused;
    gn_scene *scene =
        show_scene("{'lights': [], 'camera': {'position': [150000, 0, 9], 'target': [150000, 0, "
                   "0]}, 'objects':"
                   " [{'shape': 'box', 'copies': 100000, 'copy_translate': [3, 0, 0]}]}");
    press(SDLK_o);
    assert_string_equal(row_of("Triangles")->text, "1,200,000");
    drag_by(SDL_BUTTON_LEFT, 500, 400, 0, 0);
    assert_string_equal(row_of("Size")->text, "2 × 2 × 2");
    assert_in_range(app.picked - 1, panel.objects.first,
                    panel.objects.first + panel.objects.shown - 1);
    assert_int_equal(app.picked, 50001);

    const app_rect bar = layout_scroll_bar(&app, &panel.objects);
    drag_by(SDL_BUTTON_LEFT, bar.x, bar.y, 0, bar.height);
    layout_panel(&app, &panel);
    click_at(layout_object_switch(&app, layout_row(&app, &panel.objects, 99999)), 0.5);
    gn_object_info last = {0};
    assert_true(objects_show(&app, scene, NULL) && gn_scene_get_object(scene, 100000, &last, NULL));
    assert_true(last.hidden && app.hidden_count == 1);

    click_arrow("Show only this", 1);
    assert_true(objects_show(&app, scene, NULL));
    assert_int_equal(gn_scene_get_info(scene).triangle_count, 12);
    assert_near(gn_box_center(app.box).x, 150000, 0.1);
    click_arrow("Show all", 1);
    assert_true(objects_show(&app, scene, NULL));
    assert_int_equal(gn_scene_get_info(scene).triangle_count, 1200000);
    close_scene(scene);
}

/* Whatever is stepped, the library takes the result. */
static void test_every_step_is_valid(void **unused)
{
    (void)unused;
    static control controls[MAX_CONTROLS];
    gn_scene *scene = show_scene("{" STAGE "}");
    open_tab(0);
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        const int tab = round % TAB_COUNT, direction = check_random(&seed, 0, 1) < 0.5 ? -1 : 1;
        const int index = (int)check_random(&seed, 0, controls_list(&app, tab, controls));
        const control *control = &controls[index];
        for (int i = (int)check_random(&seed, 1, 12); i > 0 && control->look != LOOK_HEADING; i--) {
            control_step(&app, control, direction);
            controls_list(&app, tab, controls);
            assert_true(lighting_write(&app, scene, NULL));
            assert_true(state_projection(&app).fx > 0);
        }
        for (size_t i = 0; gn_option_get(i); i++)
            assert_true(
                !app.chosen[LEFT][i].text[0] ||
                gn_option_set(gn_option_get(i), &(gn_settings){0}, app.chosen[LEFT][i].text, NULL));
    }
    close_scene(scene);
}

static void test_every_option_has_one_row(void **unused)
{
    (void)unused;
    int rows[MAX_OPTIONS] = {0};
    for (int tab = 0; tab < TAB_COUNT; tab++) {
        open_tab(tab);
        layout_panel(&app, &panel);
        for (int i = 0; i < panel.rows.count; i++)
            if (panel.controls[i].type == FIELD_OPTION)
                rows[panel.controls[i].place]++;
    }
    for (size_t i = 0; gn_option_get(i); i++)
        assert_int_equal(rows[i], gn_option_get(i)->kind <= GN_OPTION_NUMBER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_panel, start),
        cmocka_unit_test_setup(test_the_panel_starts_from_the_lights_own_options, start),
        cmocka_unit_test_setup(test_split, start),
        cmocka_unit_test_setup(test_choosing_an_environment, start),
        cmocka_unit_test_setup(test_a_heading_unfolds_its_rows, start),
        cmocka_unit_test_setup(test_what_is_greyed_out_changes_no_pixel, start),
        cmocka_unit_test_setup(test_adding_a_light_and_changing_its_kind, start),
        cmocka_unit_test_setup(test_a_light_added_indoors_does_not_burn_out_the_wall, start),
        cmocka_unit_test_setup(test_the_true_sun, start),
        cmocka_unit_test_setup(test_the_section, start),
        cmocka_unit_test_setup(test_a_long_list_of_objects, start),
        cmocka_unit_test_setup(test_every_step_is_valid, start),
        cmocka_unit_test_setup(test_every_option_has_one_row, start),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
