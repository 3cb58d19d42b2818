/* Scenes of many objects: the tree of draws, what it may skip, and more triangles than ids. */
#include "tests/renderer/studio.h"

enum { CELL = 8 }; /* pixels across each square of a board */

/* A square from -1 to 1 in the plane y = 0, facing up, of 2 x `side` x `side` triangles. */
static gn_id add_grid_mesh(studio *s, uint32_t side)
{
    const size_t vertices = (size_t)(side + 1) * (side + 1), indices = (size_t)6 * side * side;
    float *positions = studio_alloc(s, 3 * vertices * sizeof *positions), *position = positions;
    uint32_t *corners = studio_alloc(s, indices * sizeof *corners), *corner = corners;
    for (uint32_t row = 0; row <= side; row++)
        for (uint32_t column = 0; column <= side; column++) {
            *position++ = 2 * (float)column / (float)side - 1;
            *position++ = 0;
            *position++ = 2 * (float)row / (float)side - 1;
            const uint32_t at = row * (side + 1) + column, next = at + side + 1;
            const uint32_t quad[6] = {at, next, at + 1, at + 1, next, next + 1};
            for (int k = 0; k < 6 && row < side && column < side; k++)
                *corner++ = quad[k];
        }
    const gn_mesh_desc desc = {.vertex_count = vertices,
                               .positions = positions,
                               .index_count = indices,
                               .indices = corners};
    const gn_id mesh = gn_scene_add_mesh(s->scene, &desc, NULL);
    assert_true(mesh);
    return mesh;
}

static gn_id add_instance(studio *s, gn_part part, gn_vec3 center, double half_width)
{
    const gn_transform transform = {
        {{half_width, 0, 0, center.x}, {0, half_width, 0, center.y}, {0, 0, half_width, center.z}}};
    const gn_id object = gn_scene_add_object(
        s->scene, &(gn_object_desc){.parts = &part, .part_count = 1, .transform = &transform},
        NULL);
    assert_true(object);
    return object;
}

/* Under look_down with one unit to a pixel: the point at a place in the picture. */
static gn_vec3 point_under(const studio *s, double x, double y, double height)
{
    return (gn_vec3){x - s->settings.width / 2.0, height, y - s->settings.height / 2.0};
}

/* Squares of whole pixels, at heights that repeat, so that there are ties. The answer is painted in
 * the order of the objects. Far strays in some rounds leave all the rest in one cell of the grid
 * that sorts them. */
static void the_highest_and_earliest_of_many_squares_shows(void **state)
{
    static const int COUNTS[] = {1, 16, 17, 300, 5000, 20000};
    studio *s = *state;
    for (size_t round = 0; round < 2 * GN_COUNT(COUNTS); round++) {
        studio_clear(s);
        const int width = s->settings.width, height = s->settings.height;
        look_down(s, height);
        const gn_part parts[2] = {{add_grid_mesh(s, 1), 0}, {add_grid_mesh(s, 16), 0}};
        struct top {
            gn_id object;
            int level;
        } *tops = studio_alloc(s, (size_t)width * height * sizeof *tops);
        memset(tops, 0, (size_t)width * height * sizeof *tops);
        for (int n = 0; n < COUNTS[round / 2]; n++) {
            const int side = (int)studio_random(s, 1, n % 8 ? 5 : 100),
                      level = (int)studio_random(s, 1, side < 5 ? 9 : 4);
            const int left = (int)studio_random(s, -20, width),
                      top = (int)studio_random(s, -20, height);
            const gn_id object = add_instance(
                s, parts[n % 3 == 0], point_under(s, left + side / 2.0, top + side / 2.0, level),
                side / 2.0);
            for (int y = GN_MAX(top, 0); y < GN_MIN(top + side, height); y++)
                for (int x = GN_MAX(left, 0); x < GN_MIN(left + side, width); x++)
                    if (level > tops[y * width + x].level)
                        tops[y * width + x] = (struct top){object, level};
        }
        for (int n = 1; n <= 2 && round % 2; n++)
            add_instance(s, parts[0], (gn_vec3){n == 1 ? 1e5 : 1e8, 0, 0}, 1);
        const uint32_t *ids = draw_ids(s);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(ids[i], tops[i].object, 0);
    }
}

/* A wall of strips with a gap of one pixel hides all of a crowd but what lies under the gap. */
static void a_gap_of_one_pixel_shows_what_is_behind(void **state)
{
    studio *s = *state;
    for (int round = 0; round < 40; round++) {
        studio_clear(s);
        const int width = s->settings.width, height = s->settings.height;
        look_down(s, height);
        const gn_part part = {add_grid_mesh(s, 1), 0};
        EACH_PIXEL (s, x, y, i)
            add_instance(s, part, point_under(s, x + 0.5, y + 0.5, 0), 0.1);
        const int gap_x = (int)studio_random(s, 0, width), gap_y = (int)studio_random(s, 0, height);
        for (int side = 0; side < 4; side++) {
            const double away = side % 2 ? 200.5 : -200.5;
            add_instance(s, part,
                         point_under(s, gap_x + 0.5 + (side < 2 ? away : 0),
                                     gap_y + 0.5 + (side < 2 ? 0 : away), 1),
                         200);
        }
        const uint32_t *ids = draw_ids(s), crowd = (uint32_t)(width * height);
        EACH_PIXEL (s, x, y, i)
            if (x == gap_x && y == gap_y)
                assert_pixel(ids[i], i + 1, 0);
            else
                assert_true(ids[i] > crowd);
    }
}

/* Each square of a board is the top of a stack, with a colour that names it. */
static void a_scene_may_have_more_triangles_than_ids(void **state)
{
    enum { SIDE = 256, STACK = 400, SHADES = 7 };
    studio *s = *state;
    const int columns = s->settings.width / CELL, rows = s->settings.height / CELL, round = 0;
    look_down(s, s->settings.height);
    const gn_id mesh = add_grid_mesh(s, SIDE), plain = add_grid_mesh(s, 1);
    gn_id materials[SHADES];
    s->material.unlit = true;
    for (int i = 0; i < SHADES; i++) {
        s->material.color = (gn_rgb){(float)i / SHADES, 0, 0};
        materials[i] = gn_scene_add_material(s->scene, &s->material, NULL);
    }
    for (int level = 0; level < STACK; level++)
        for (int i = 0; i < columns * rows; i++) {
            const int column = i % columns, row = i / columns;
            add_instance(s, (gn_part){level == 0 && i % 5 ? plain : mesh, materials[i % SHADES]},
                         point_under(s, (column + 0.5) * CELL, (row + 0.5) * CELL, -level),
                         CELL / 2.0);
        }
    assert_true(gn_scene_get_info(s->scene).triangle_count > 3 * (uint64_t)UINT32_MAX);
    const uint32_t *ids = draw_ids(s);
    EACH_PIXEL (s, x, y, i)
        assert_int_equal(ids[i], y / CELL * columns + x / CELL + 1);

    const gn_settings without_lines = s->settings;
    s->settings.edges = true;
    s->settings.line_width = 2;
    s->settings.line_color = GN_LINES_WHITE;
    const float *outlined = draw(s, GN_OUTPUT_COLOR);
    EACH_PIXEL (s, x, y, i)
        if (y % CELL == CELL / 2 && ids[i] % 5 > 2) /* plain, between plain squares */
            assert_pixel(outlined[4 * i + 1], (x + 1) % CELL < 2, 0.4);
    s->settings = without_lines;

    s->material.color = (gn_rgb){0, 0, 0};
    s->material.alpha = 0.5f;
    s->material.alpha_mode = GN_ALPHA_BLEND;
    add_instance(s, (gn_part){plain, gn_scene_add_material(s->scene, &s->material, NULL)},
                 (gn_vec3){0, 1, 0}, 200);
    s->settings.samples = 4;
    const float *colors = draw(s, GN_OUTPUT_COLOR);
    EACH_PIXEL (s, x, y, i) {
        const int shade = (y / CELL * columns + x / CELL) % SHADES;
        assert_pixel(colors[4 * i], shade / (2.0 * SHADES), 1e-3);
    }
}

/* The same picture, with its normals and shadows, once hidden ballast has used up the ids. */
static void ballast_changes_no_pixel(void **state)
{
    static const gn_shadow_mode MODES[] = {GN_SHADOW_HARD, GN_SHADOW_PCF};
    studio *s = *state;
    s->camera = (gn_camera){.position = {3, 5, 8}, .up = {0, 1, 0}, .fov = 40};
    add_level_square(s, (gn_vec3){0, 0, 0}, 40);
    for (int i = 0; i < 30; i++)
        add_ball(s, studio_random_point(s, (gn_vec3){-3, 0, -3}, (gn_vec3){3, 2, 3}), 0.4, 4 + i);
    add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){1, 3, 1}));
    const gn_part ballast = {add_grid_mesh(s, 256), 0};
    const float *pictures[2][GN_COUNT(MODES)];
    for (int heavy = 0; heavy < 2; heavy++) {
        for (int i = 0; i < (heavy ? 20000 : 1); i++)
            add_instance(s, ballast, (gn_vec3){0, -1, 0}, 1);
        for (size_t m = 0; m < GN_COUNT(MODES); m++) {
            s->settings.shadow.mode = MODES[m];
            pictures[heavy][m] = draw(s, GN_OUTPUT_COLOR);
        }
    }
    for (size_t round = 0; round < GN_COUNT(MODES); round++)
        EACH_PIXEL (s, x, y, i)
            assert_pixel(pictures[1][round][4 * i], pictures[0][round][4 * i], 1e-5);
}

static void the_limit_on_triangles_is_named(void **state)
{
    enum { PARTS = 1000000 }; /* of 131,072 triangles, so that the eighth object is too many */
    studio *s = *state;
    gn_part *parts = studio_alloc(s, PARTS * sizeof *parts);
    parts[0] = (gn_part){add_grid_mesh(s, 256), 0};
    for (int i = 1; i < PARTS; i++)
        parts[i] = parts[0];
    gn_error err;
    const gn_object_desc desc = {.parts = parts, .part_count = PARTS};
    for (int i = 0; i < 7; i++)
        assert_true(gn_scene_add_object(s->scene, &desc, &err));
    assert_false(gn_scene_add_object(s->scene, &desc, &err));
    assert_int_equal(err.status, GN_ERR_LIMIT);
    assert_says(err.message, "1000000000000 triangles");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(the_highest_and_earliest_of_many_squares_shows),
        studio_test(a_gap_of_one_pixel_shows_what_is_behind),
        studio_test(a_scene_may_have_more_triangles_than_ids),
        studio_test(ballast_changes_no_pixel),
        studio_test(the_limit_on_triangles_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
