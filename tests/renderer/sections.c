/* Sections, against answers by hand, rays, and scenes that were modelled already cut. */
#include "tests/renderer/studio.h"

#include "scenes/section/plane.h"

static const gn_vec3 ORIGIN = {0, 0, 0}, UNIT = {1, 1, 1};

static void cut_above(studio *s, double height)
{
    s->settings.section = (gn_cutting_plane){{0, 1, 0}, height};
}

/* The height of what a camera that looks down sees in the middle; -10 for nothing. */
static double height_in_middle(studio *s)
{
    const float depth = draw(
        s, GN_OUTPUT_DEPTH)[s->settings.height / 2 * s->settings.width + s->settings.width / 2];
    return depth > 0 ? 10 - depth : -10;
}

/* The faces of a prism around the vertical through (0, 0), from y = -1 to 1, as a soup. */
typedef struct soup {
    float corners[1024][3];
    size_t count;
} soup;

static gn_vec3 rim_point(int step, int sides, double radius, double y)
{
    const double turn = 360.0 * (step % sides + 0.5) / sides;
    return (gn_vec3){radius * gn_sin(turn), y, radius * gn_cos(turn)};
}

/* A band from one ring to another. Going up, it faces outwards. */
static void add_band(soup *s, int sides, double radius, double y, double next_radius, double next_y)
{
    for (int i = 0; i < sides; i++)
        for (int k = 0; k < 6; k++) {
            const bool next = k == 2 || k == 3 || k == 5, ahead = k == 1 || k == 4 || k == 5;
            gn_vec3_store(
                s->corners[s->count++],
                rim_point(i + ahead, sides, next ? next_radius : radius, next ? next_y : y));
        }
}

static soup *make_prism(studio *s, int sides, bool bottom, bool top)
{
    soup *made = studio_alloc(s, sizeof *made);
    add_band(made, sides, 1, -1, 1, 1);
    if (bottom)
        add_band(made, sides, 0, -1, 1, -1);
    if (top)
        add_band(made, sides, 1, 1, 0, 1);
    return made;
}

static gn_id add_corners(studio *s, const soup *from, size_t first, size_t count)
{
    return add_mesh(s, &(gn_mesh_desc){.vertex_count = count, .positions = from->corners[first]});
}

static void turn_over(soup *s, size_t face)
{
    float first[3];
    memcpy(first, s->corners[3 * face], sizeof first);
    memcpy(s->corners[3 * face], s->corners[3 * face + 1], sizeof first);
    memcpy(s->corners[3 * face + 1], first, sizeof first);
}

static void the_cap_of_a_cube_across_its_diagonal_is_a_hexagon(void **state)
{
    studio *s = *state;
    const gn_id cube = add_upright_box(s, ORIGIN, UNIT);
    s->settings.section = (gn_cutting_plane){{2, 2, 2}, 0};
    s->camera = (gn_camera){.position = {3, 3, 3}, .ortho_height = 4};
    const float *depth = draw(s, GN_OUTPUT_DEPTH), *normal = draw(s, GN_OUTPUT_NORMAL);
    const uint32_t *source = draw_output(s, (gn_output){.kind = GN_OUTPUT_TRIANGLE});
    const gn_id *ids = draw_ids(s);
    int pixels = 0, round = 0;
    EACH_PIXEL (s, x, y, i) {
        if (source[i] != GN_NO_TRIANGLE || !ids[i])
            continue;
        pixels++;
        assert_pixel(depth[i], 3 * sqrt(3), 1e-5);
        assert_pixel(ids[i], cube, 0);
        for (int k = 0; k < 3; k++)
            assert_pixel(normal[3 * i + k], 1 / sqrt(3), 1e-4);
    }
    assert_near(pixels / 900.0, 3 * sqrt(3), 0.05); /* a unit is 30 pixels */
}

static void a_bore_stays_open_and_a_cavity_shows_its_floor(void **state)
{
    studio *s = *state;
    look_down(s, 2.4);
    cut_above(s, 0.25);
    for (int round = 0; round < 2; round++) {
        const bool cavity = round == 1;
        const double end = cavity ? 0.5 : 1;
        studio_clear(s);
        soup *tube = make_prism(s, 24, cavity, cavity);
        add_band(tube, 24, 0.5, end, 0.5, -end);
        add_band(tube, 24, 0.5, -end, cavity ? 0 : 1, -end);
        add_band(tube, 24, cavity ? 0 : 1, end, 0.5, end);
        add_corners(s, tube, 0, tube->count);
        const float *depth = draw(s, GN_OUTPUT_DEPTH);
        EACH_PIXEL (s, x, y, i) {
            const double radius = gn_length(floor_point(s, x, y));
            if (fabs(radius - 0.5) > 0.01 && fabs(radius - 1) > 0.01)
                assert_pixel(depth[i], radius > 1 ? 0 : radius > 0.5 ? 9.75 : cavity * 10.5, 1e-5);
        }
    }
}

static void sheets_get_no_cap(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0);
    for (int ends = 0; ends < 4; ends++) { /* a pipe, a cup, a hood and a solid */
        studio_clear(s);
        s->material.double_sided = false; /* the cup's floor is seen from behind */
        const soup *prism = make_prism(s, 6, ends & 1, ends & 2);
        add_corners(s, prism, 0, prism->count);
        assert_near(height_in_middle(s), ends == 3 ? 0 : ends & 1 ? -1 : -10, 1e-5);
    }
    studio_clear(s);
    const soup *prism = make_prism(s, 6, true, true);
    add_corners(s, prism, 6, prism->count - 6); /* without one wall */
    assert_near(height_in_middle(s), -1, 1e-5);
}

static void a_hood_is_a_solid_on_a_large_floor_and_a_room_on_its_own(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0);
    for (int large = 0; large < 2; large++) {
        studio_clear(s);
        const soup *hood = make_prism(s, 4, false, true);
        add_corners(s, hood, 0, hood->count);
        add_level_square(s, (gn_vec3){0, -1, 0}, large ? 3 : 0.8);
        assert_near(height_in_middle(s), large ? 0 : -1, 1e-5);
    }
}

static void without_caps_even_a_one_sided_solid_shows_its_inside(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0);
    s->settings.no_caps = true;
    s->material.double_sided = false;
    add_upright_box(s, ORIGIN, UNIT);
    assert_near(height_in_middle(s), -1, 1e-5);
}

static void a_room_that_faces_inwards_stays_open_and_its_furniture_is_capped(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0);
    soup *room = make_prism(s, 4, true, true);
    for (size_t face = 0; face < room->count / 3; face++)
        turn_over(room, face);
    add_corners(s, room, 0, room->count);
    assert_near(height_in_middle(s), -1, 1e-5);
    add_upright_box(s, (gn_vec3){0, -0.25, 0}, (gn_vec3){0.2, 0.75, 0.2});
    assert_near(height_in_middle(s), 0, 1e-5);
}

static void flawed_and_scattered_solids_are_capped(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0.3);
    enum { TURNED, CRACKED, SCATTERED, WITH_A_FIN, FLAWS };
    for (int flaw = 0; flaw < FLAWS; flaw++) {
        studio_clear(s);
        soup *prism = make_prism(s, 12, true, true);
        for (size_t face = 0; flaw == TURNED && face < 24; face += 5)
            turn_over(prism, face);
        for (size_t i = 0; flaw == CRACKED && i < 3 * prism->count; i++)
            prism->corners[i / 3][i % 3] += (float)studio_random(s, -1e-4, 1e-4);
        if (flaw == WITH_A_FIN) { /* on the first wall's first edge */
            memcpy(prism->corners[prism->count++], prism->corners[0], sizeof(float[3]));
            memcpy(prism->corners[prism->count++], prism->corners[2], sizeof(float[3]));
            gn_vec3_store(prism->corners[prism->count++], (gn_vec3){1, 1, 3});
        }
        const size_t each = flaw == SCATTERED ? 18 : prism->count;
        for (size_t first = 0; first < prism->count; first += each)
            add_corners(s, prism, first, each);
        assert_near(height_in_middle(s), 0.3, 1e-5);
    }
}

static void faces_in_the_plane_are_kept(void **state)
{
    studio *s = *state;
    look_down(s, 3);
    cut_above(s, 0.1); /* which is less than the nearest float */
    add_level_square(s, (gn_vec3){0, 0.1, 0}, 1);
    assert_near(height_in_middle(s), 0.1, 1e-5);
    cut_above(s, 0.0999);
    assert_near(height_in_middle(s), -10, 0);
}

static void the_smaller_of_two_overlapping_solids_shows_its_cap(void **state)
{
    studio *s = *state;
    s->settings.section = (gn_cutting_plane){{0.3, 1, 0.2}, 0.1};
    const gn_cutting_plane plane = gn_plane_normalized(&s->settings.section);
    for (int round = 0; round < 2; round++) {
        studio_clear(s);
        const gn_id block = add_upright_box(s, ORIGIN, (gn_vec3){2, 2, 2});
        const gn_id pin = add_upright_box(s, ORIGIN, (gn_vec3){0.5, 3, 0.5});
        const gn_transform moved = gn_translation((gn_vec3){0, 0.5, 0});
        assert_true(round == 0 || gn_scene_move_object(s->scene, pin, &moved, NULL));
        const gn_id *ids = draw_ids(s);
        EACH_PIXEL (s, x, y, i) {
            const ray r = pixel_ray(s, x, y);
            const gn_vec3 p = gn_step(
                r.from, r.along, -gn_plane_height(&plane, r.from) / gn_dot(plane.normal, r.along));
            const double out = fmax(fabs(p.x), fabs(p.z));
            if (out < 1.99 && fabs(out - 0.5) > 0.01)
                assert_pixel(ids[i], out < 0.5 ? pin : block, 0);
        }
    }
}

/* The depth that a ray from above the plane finds among solids, or 0. It is inside one at the plane
 * if it then leaves more than it enters. NaN if it passes too close to an edge to tell. */
static double depth_by_ray(const studio *s, const gn_cutting_plane *plane, ray r)
{
    const double start = -gn_plane_height(plane, r.from) / gn_dot(plane->normal, r.along);
    double nearest = INFINITY;
    int inside = 0;
    GN_EACH (const triangle, t, &s->triangles) {
        double weights[3];
        const double depth = meet_plane(r, t, weights);
        const double least = fmin(fmin(weights[0], weights[1]), weights[2]);
        if (fabs(least) < 0.01 || (least > 0 && fabs(depth - start) < 0.003))
            return NAN;
        if (least > 0 && depth > start) {
            nearest = fmin(nearest, depth);
            inside += gn_dot(triangle_normal(t), r.along) > 0 ? 1 : -1;
        }
    }
    return inside > 0 ? start : isinf(nearest) ? 0 : nearest;
}

/* Moves the newest object, which has the studio's triangles from `first` on. */
static void place_at_random(studio *s, gn_id object, size_t first, bool mirrored)
{
    const gn_vec3 axis = gn_normalize(studio_random_point(s, gn_scale(UNIT, -1), UNIT));
    const gn_transform turn = gn_rotation(axis, studio_random(s, 0, 360));
    gn_vec3 factors = studio_random_point(s, gn_scale(UNIT, 0.6), gn_scale(UNIT, 1.2));
    factors.x *= mirrored ? -1 : 1;
    const gn_transform scaling = gn_scaling(factors), placed = gn_transform_mul(&turn, &scaling);
    assert_true(gn_scene_move_object(s->scene, object, &placed, NULL));
    for (triangle *t = s->triangles.items + first; t < s->triangles.items + s->triangles.count;
         t++) {
        const triangle before = *t;
        for (int k = 0; k < 3; k++)
            t->corners[mirrored ? 2 - k : k] = gn_transform_point(&placed, before.corners[k]);
    }
}

static void random_planes_through_random_solids_match_rays(void **state)
{
    studio *s = *state;
    s->settings.width = s->settings.height = 32;
    int judged = 0;
    for (int round = 0; round < 60; round++) {
        studio_clear(s);
        s->material.double_sided = round % 4 < 2;
        for (int k = 0; k < 4; k++) {
            const gn_vec3 center =
                studio_random_point(s, gn_scale(UNIT, -0.7), gn_scale(UNIT, 0.7));
            const size_t first = s->triangles.count;
            const gn_id object =
                k > 0
                    ? add_upright_box(s, center, studio_random_point(s, gn_scale(UNIT, 0.1), UNIT))
                    : add_ball(s, center, 0.9, 10);
            if (round % 2)
                place_at_random(s, object, first, k % 2);
        }
        const gn_vec3 normal = gn_normalize(studio_random_point(s, gn_scale(UNIT, -1), UNIT));
        s->settings.section = (gn_cutting_plane){normal, studio_random(s, -0.6, 0.6)};
        s->camera = (gn_camera){
            .position = gn_step(studio_random_point(s, gn_scale(UNIT, -1), UNIT), normal, 6),
            .fov = 30};
        const float *depth = draw(s, GN_OUTPUT_DEPTH);
        EACH_PIXEL (s, x, y, i) {
            const double expected = depth_by_ray(s, &s->settings.section, pixel_ray(s, x, y));
            if (!isnan(expected))
                assert_pixel(depth[i], expected, 1e-3);
            judged += expected > 0;
        }
    }
    assert_in_range(judged, 10000, 60 * 32 * 32);
}

/* A floor and three blocks, whole or as the plane x = 0.25 leaves them. */
static void add_blocks(studio *s, bool whole)
{
    const double end = whole ? 2 : 0.25;
    add_upright_box(s, (gn_vec3){(end - 3) / 2, -0.1, 0}, (gn_vec3){(end + 3) / 2, 0.1, 3});
    add_upright_box(s, (gn_vec3){(end - 1) / 2, 0.5, 0}, (gn_vec3){(end + 1) / 2, 0.5, 1});
    s->material.alpha_mode = GN_ALPHA_BLEND;
    s->material.alpha = 0.5f;
    add_upright_box(s, (gn_vec3){(end - 0.5) / 2, 0.6, 2}, (gn_vec3){(end + 0.5) / 2, 0.4, 0.4});
    s->material = gn_material_default();
    s->material.transmission = s->material.volume_thickness = s->material.attenuation_distance = 1;
    s->material.roughness = 0;
    s->material.attenuation_color = (gn_rgb){0.2f, 0.5f, 1};
    add_upright_box(s, (gn_vec3){(end - 1) / 2, 0.8, -2}, (gn_vec3){(end + 1) / 2, 0.7, 0.7});
    s->material = gn_material_default();
    if (whole)
        add_upright_box(s, (gn_vec3){1.5, 2, 0}, (gn_vec3){1, 0.2, 2});
    add_sky(s, 0.3f, 0.1f, (gn_environment){0});
    add_light(s, light_at(GN_LIGHT_DIRECTIONAL, (gn_vec3){2, 2, -1}));
    add_light(s, light_at(GN_LIGHT_POINT, (gn_vec3){1, 0.7, 1.2}));
}

/* Filters and sensors depend a little on the draws' boxes, so the mean difference is judged. */
static void a_cut_scene_looks_like_one_that_was_modelled_so(void **state)
{
    studio *s = *state;
    static const gn_shadow_mode MODES[] = {GN_SHADOW_AUTO, GN_SHADOW_EXACT, GN_SHADOW_PCF};
    s->settings = (gn_settings){.width = 80, .height = 60, .samples = 1};
    s->camera.position = (gn_vec3){5, 3, 3};
    for (size_t round = 0; round <= GN_COUNT(MODES); round++) {
        const bool occlusion = round == GN_COUNT(MODES);
        const int values = 80 * 60 * (occlusion ? 1 : 4);
        float *modelled = test_calloc(values, sizeof *modelled);
        double difference = 0;
        s->settings.shadow.mode = occlusion ? GN_SHADOW_AUTO : MODES[round];
        for (int cut = 0; cut < 2; cut++) {
            studio_clear(s);
            add_blocks(s, cut);
            s->settings.section = (gn_cutting_plane){{cut, 0, 0}, 0.25};
            const float *drawn = draw(s, occlusion ? GN_OUTPUT_OCCLUSION : GN_OUTPUT_COLOR);
            for (int i = 0; i < values; i++) {
                difference += cut ? fabsf(drawn[i] - modelled[i]) : 0;
                modelled[i] = drawn[i];
            }
        }
        test_free(modelled);
        assert_near(difference / values, 0, 0.001);
    }
}

/* A ball of many triangles is so small in the picture that it takes coarser levels. */
static void nothing_gets_out_of_a_capped_solid(void **state)
{
    studio *s = *state;
    s->settings = (gn_settings){.width = 96, .height = 72, .samples = 16};
    add_level_square(s, (gn_vec3){0, -1.5, 0}, 5);
    add_ball(s, ORIGIN, 1, 100);
    assert_true(s->scene->meshes.items[1].geometry.choice_count > 0);
    s->material.emissive = (gn_rgb){100, 100, 100};
    add_upright_box(s, (gn_vec3){0, -0.4, 0}, (gn_vec3){0.3, 0.2, 0.3});
    add_light(s, light_at(GN_LIGHT_POINT, (gn_vec3){0.5, -0.4, 0}));
    for (int round = 0; round < 12; round++) {
        gn_vec3 normal = studio_random_point(s, gn_scale(UNIT, -0.2), gn_scale(UNIT, 0.2));
        normal.y = 1;
        s->settings.section = (gn_cutting_plane){normal, studio_random(s, 0, 0.8)};
        s->settings.shadow.mode = round % 3 ? GN_SHADOW_AUTO : GN_SHADOW_EXACT;
        s->camera.position = studio_random_point(s, (gn_vec3){-6, 0, 3}, (gn_vec3){6, 6, 6});
        const float *color = draw(s, GN_OUTPUT_COLOR);
        EACH_PIXEL (s, x, y, i)
            assert_pixel(color[4 * i], 0, 0);
    }
}

static void what_is_left_keeps_its_texture_and_its_triangles_numbers(void **state)
{
    studio *s = *state;
    static const uint8_t TEXELS[] = {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 9, 9, 9, 255};
    s->material.maps[GN_MAP_COLOR].texture = add_texture(s, 2, 2, TEXELS, false);
    add_level_square(s, ORIGIN, 2);
    const gn_output numbers = {.kind = GN_OUTPUT_TRIANGLE};
    const float *whole = draw(s, GN_OUTPUT_ALBEDO);
    const uint32_t *whole_numbers = draw_output(s, numbers);
    s->settings.section = (gn_cutting_plane){{1, 0, 0.5}, 0.4};
    const float *cut = draw(s, GN_OUTPUT_ALBEDO);
    const uint32_t *cut_numbers = draw_output(s, numbers);
    const int round = 0;
    EACH_PIXEL (s, x, y, i) {
        const double height = gn_plane_height(&s->settings.section, floor_point(s, x, y));
        if (fabs(height) < 0.01)
            continue;
        assert_pixel(cut_numbers[i], height < 0 ? whole_numbers[i] : GN_NO_TRIANGLE, 0);
        for (int k = 0; k < 3; k++)
            assert_pixel(cut[4 * i + k], height < 0 ? whole[4 * i + k] : 0, 1e-3);
    }
}

/* The texture is a palette, of which the solid uses the second colour. */
static void a_cap_has_the_colour_of_the_surface_along_the_cut(void **state)
{
    studio *s = *state;
    static const uint8_t TEXELS[] = {0, 0, 255, 255, 255, 188, 0, 255};
    look_down(s, 3);
    cut_above(s, 0);
    const soup *prism = make_prism(s, 4, true, true);
    float colors[72][4], uvs[72][2];
    for (size_t i = 0; i < 4 * prism->count; i++) {
        colors[i / 4][i % 4] = i % 4 == 0 ? 0.5f : 1;
        uvs[i / 4][i % 2] = 1.75f;
    }
    const gn_id plain = add_mesh(s, &(gn_mesh_desc){.vertex_count = prism->count,
                                                    .positions = prism->corners[0],
                                                    .uvs = {uvs[0]},
                                                    .colors = colors[0]});
    const gn_transform moved = gn_translation((gn_vec3){1.5, 0, 0});
    const gn_id textured = gn_scene_add_instance(s->scene, plain, &moved, NULL);
    s->material.maps[GN_MAP_COLOR].texture = add_texture(s, 2, 1, TEXELS, false);
    const gn_part part = {1, gn_scene_add_material(s->scene, &s->material, NULL)};
    assert_true(gn_scene_set_part(s->scene, textured, 0, part, NULL));
    const float *row = draw(s, GN_OUTPUT_ALBEDO) + 4 * 160 * 60;
    for (int k = 0; k < 3; k++) {
        assert_near(row[4 * 80 + k], k == 0 ? 0.5 : 1, 1e-3);
        assert_near(row[4 * 140 + k], k == 2 ? 0 : 0.5, 0.01);
    }
}

static void points_and_lines_end_at_the_plane(void **state)
{
    studio *s = *state;
    float along[400][3] = {{0}};
    for (int i = 0; i < 400; i++)
        along[i][0] = (float)(i - 200) / 100;
    look_down(s, 3);
    s->settings.section = (gn_cutting_plane){{1, 0, 0}, 0.505};
    for (int round = 0; round < 2; round++) {
        studio_clear(s);
        const float ends[] = {-2, 0, 0, 2, 0, 0};
        add_mesh(s, &(gn_mesh_desc){.primitive = round ? GN_LINES : GN_POINTS,
                                    .vertex_count = round ? 2 : 400,
                                    .positions = round ? ends : along[0],
                                    .radius = 0.05f});
        const gn_id *row = draw_ids(s) + 160 * 60;
        for (int x = 0, y = 60; x < 160; x++)
            if (x < 100 || x > 102)
                assert_pixel(row[x], x < 100, 0);
    }
}

static void a_wireframe_leaves_the_cap_blank(void **state)
{
    studio *s = *state;
    add_ball(s, ORIGIN, 1, 24);
    gn_scene_set_environment(s->scene, &(gn_environment){.ambient = {1, 1, 1}});
    look_down(s, 2.4);
    cut_above(s, -0.01);
    s->settings.wireframe = true;
    const float *color = draw(s, GN_OUTPUT_COLOR);
    const int round = 0;
    EACH_PIXEL (s, x, y, i) {
        const double radius = gn_length(floor_point(s, x, y));
        if (radius < 0.95)
            assert_pixel(color[4 * i], 1, 1e-3);
        else if (fabs(radius - 0.998) < 0.003)
            assert_pixel(color[4 * i], 0, 0.5);
    }
}

static void edges_outline_a_cap_within_another(void **state)
{
    studio *s = *state;
    add_upright_box(s, ORIGIN, (gn_vec3){3, 1, 3});
    const gn_transform moved = gn_translation((gn_vec3){0, 0.5, 0});
    assert_true(gn_scene_move_object(s->scene, add_upright_box(s, ORIGIN, UNIT), &moved, NULL));
    gn_scene_set_environment(s->scene, &(gn_environment){.ambient = {1, 1, 1}});
    look_down(s, 4);
    cut_above(s, 0);
    s->settings.edges = true;
    s->settings.line_width = 2;
    const float *color = draw(s, GN_OUTPUT_COLOR);
    const int round = 0;
    EACH_PIXEL (s, x, y, i) {
        const gn_vec3 p = floor_point(s, x, y);
        const double pixels = 30 * fabs(fmax(fabs(p.x), fabs(p.z)) - 1);
        if (pixels < 1 || pixels > 2)
            assert_pixel(color[4 * i], pixels > 2, 0.25);
    }
}

static void parts_that_are_cut_alike_count_once_towards_the_limit(void **state)
{
    studio *s = *state;
    const gn_id first = add_quad(s, ORIGIN, (gn_vec3){1, 0, 0}, (gn_vec3){0, 1, 0});
    for (int i = 1; i <= GN_MAX_SECTION_PARTS; i++) {
        const gn_transform placed = gn_translation((gn_vec3){0, i * 1e-6, -i});
        assert_true(gn_scene_add_instance(s->scene, first, &placed, NULL));
    }
    gn_camera camera;
    gn_frame_desc frame = studio_frame(s, &camera);
    frame.settings = (gn_settings){.width = 1, .height = 1, .no_caps = true};
    frame.outputs = &(gn_output){.kind = GN_OUTPUT_DEPTH, .pixels = &(float){0}};
    frame.output_count = 1;
    gn_error err;
    frame.settings.section = (gn_cutting_plane){{1, 0, 0}, 0};
    assert_true(gn_render(s->renderer, &frame, &err));
    frame.settings.section = (gn_cutting_plane){{0, 1, 0}, 0};
    assert_false(gn_render(s->renderer, &frame, &err));
    assert_int_equal(err.status, GN_ERR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(the_cap_of_a_cube_across_its_diagonal_is_a_hexagon),
        studio_test(a_bore_stays_open_and_a_cavity_shows_its_floor),
        studio_test(sheets_get_no_cap),
        studio_test(a_hood_is_a_solid_on_a_large_floor_and_a_room_on_its_own),
        studio_test(without_caps_even_a_one_sided_solid_shows_its_inside),
        studio_test(a_room_that_faces_inwards_stays_open_and_its_furniture_is_capped),
        studio_test(flawed_and_scattered_solids_are_capped),
        studio_test(faces_in_the_plane_are_kept),
        studio_test(the_smaller_of_two_overlapping_solids_shows_its_cap),
        studio_test(random_planes_through_random_solids_match_rays),
        studio_test(a_cut_scene_looks_like_one_that_was_modelled_so),
        studio_test(nothing_gets_out_of_a_capped_solid),
        studio_test(what_is_left_keeps_its_texture_and_its_triangles_numbers),
        studio_test(a_cap_has_the_colour_of_the_surface_along_the_cut),
        studio_test(points_and_lines_end_at_the_plane),
        studio_test(a_wireframe_leaves_the_cap_blank),
        studio_test(edges_outline_a_cap_within_another),
        studio_test(parts_that_are_cut_alike_count_once_towards_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
