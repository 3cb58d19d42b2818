/* Clusters, normals, closedness, points and lines. */
#include "scenes/mesh/mesh.h"
#include "base/memory.h"
#include "formats/polygons/ear_clipping.h"
#include "scenes/mesh/weld.h"
#include "tests/check.h"

typedef struct soup {
    GN_ARRAY(float) positions;
    GN_ARRAY(uint32_t) indices;
} soup;

static void add_vertex(soup *s, double x, double y, double z)
{
    assert_true(GN_PUSH(&s->positions, (float)x) && GN_PUSH(&s->positions, (float)y) &&
                GN_PUSH(&s->positions, (float)z));
}

static void add_triangle(soup *s, size_t a, size_t b, size_t c)
{
    assert_true(GN_PUSH(&s->indices, (uint32_t)a) && GN_PUSH(&s->indices, (uint32_t)b) &&
                GN_PUSH(&s->indices, (uint32_t)c));
}

/* A negative size turns it inside out. */
static void add_cube(soup *s, gn_vec3 corner, double size)
{
    static const uint8_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const size_t base = s->positions.count / 3;
    for (int i = 0; i < 8; i++)
        add_vertex(s, corner.x + size * (i & 1), corner.y + size * (i >> 1 & 1),
                   corner.z + size * (i >> 2));
    for (int i = 0; i < 12; i++)
        add_triangle(s, base + sides[i / 2][0], base + sides[i / 2][1 + i % 2],
                     base + sides[i / 2][2 + i % 2]);
}

/* Of radius 1, with repeated vertices along its seam and at its poles. */
static soup make_sphere(size_t rings)
{
    soup s = {0};
    const size_t row = 2 * rings + 1;
    for (size_t j = 0; j <= rings; j++)
        for (size_t i = 0; i < row; i++) {
            const double down = 180.0 * (double)j / (double)rings;
            const double round = 180.0 * (double)(i % (row - 1)) / (double)rings;
            add_vertex(&s, gn_sin(down) * gn_sin(round), gn_cos(down),
                       gn_sin(down) * gn_cos(round));
            if (i > 0 && j > 0) {
                const size_t v = j * row + i;
                add_triangle(&s, v - row - 1, v - 1, v);
                add_triangle(&s, v - row - 1, v, v - row);
            }
        }
    return s;
}

static void release(soup *s)
{
    free(s->positions.items);
    free(s->indices.items);
    *s = (soup){0};
}

static gn_mesh_desc describe(const soup *s, gn_mesh_desc desc)
{
    desc.positions = s->positions.items;
    desc.vertex_count = s->positions.count / 3;
    desc.indices = s->indices.items;
    desc.index_count = s->indices.count;
    return desc;
}

static gn_mesh build_on(int threads, const soup *s, gn_mesh_desc desc, bool deformable)
{
    gn_mesh mesh;
    gn_team team = gn_team_make(threads);
    desc = describe(s, desc);
    assert_true(gn_mesh_build(&mesh, &desc, deformable, &team, NULL));
    gn_team_release(&team);
    return mesh;
}

static gn_mesh build(const soup *s, gn_mesh_desc desc)
{
    return build_on(2, s, desc, false);
}

static gn_vec3 row_of(const float *values, size_t row)
{
    return gn_vec3_from(values + 3 * row);
}

static void vertices_of(const gn_geometry *g, size_t triangle, uint32_t vertices[3])
{
    for (int k = 0; k < 3; k++)
        vertices[k] = g->bases[triangle] + (g->corners[triangle] >> 8 * k & 0xFF);
}

static gn_vec3 face_normal(const gn_geometry *g, size_t triangle)
{
    uint32_t vertices[3];
    vertices_of(g, triangle, vertices);
    return gn_normalize(gn_face_vector(g->positions, vertices));
}

/* Depends on the positions and on their order. */
static uint64_t fingerprint(const float *positions, const uint32_t vertices[3])
{
    uint64_t hash = 1;
    for (size_t i = 0; i < 9; i++) {
        uint32_t bits;
        memcpy(&bits, positions + 3 * (size_t)vertices[i / 3] + i % 3, sizeof bits);
        hash = (hash ^ hash >> 29 ^ bits) * 0xBF58476D1CE4E5B9U;
    }
    return hash;
}

static void check_cluster(const gn_geometry *g, const gn_cluster *c)
{
    assert_in_range(c->triangle_count, 1, GN_CLUSTER_TRIANGLES);
    assert_in_range(c->vertex_count, 1, GN_CLUSTER_VERTICES);
    bool used[GN_CLUSTER_VERTICES] = {0};
    for (size_t t = c->first_triangle; t < c->first_triangle + c->triangle_count; t++) {
        uint32_t vertices[3];
        vertices_of(g, t, vertices);
        for (int k = 0; k < 3; k++) {
            assert_in_range(vertices[k], c->first_vertex, c->first_vertex + c->vertex_count - 1);
            used[vertices[k] - c->first_vertex] = true;
        }
        const gn_vec3 normal = face_normal(g, t);
        if (c->spread < 2 && gn_length(normal) > 0) {
            assert_true(gn_dot(normal, gn_vec3_from(c->axis)) > 0);
            assert_true(gn_length(gn_cross(normal, gn_vec3_from(c->axis))) <= c->spread);
        }
    }
    for (size_t v = 0; v < c->vertex_count; v++) {
        const gn_vec3 d = gn_sub(row_of(g->positions, c->first_vertex + v), row_of(c->center, 0));
        assert_true(used[v] && gn_length(d) <= c->radius);
        assert_true(fabs(d.x) <= c->half[0] && fabs(d.y) <= c->half[1] && fabs(d.z) <= c->half[2]);
    }
}

static void check_geometry(const gn_geometry *g, const soup *s)
{
    assert_int_equal(g->triangle_count, s->indices.count / 3);
    uint64_t balance = 0;
    for (size_t t = 0; t < g->triangle_count; t++) {
        uint32_t vertices[3];
        vertices_of(g, t, vertices);
        balance += fingerprint(g->positions, vertices) -
                   fingerprint(s->positions.items, s->indices.items + 3 * t);
    }
    assert_int_equal(balance, 0);
    size_t triangles = 0, vertices = 0;
    for (const gn_cluster *c = g->clusters; c < g->clusters + g->cluster_count; c++) {
        assert_int_equal(c->first_triangle, triangles);
        assert_int_equal(c->first_vertex, vertices);
        triangles += c->triangle_count;
        vertices += c->vertex_count;
        check_cluster(g, c);
    }
    assert_int_equal(triangles, g->triangle_count);
    assert_int_equal(vertices, g->vertex_count);
}

/* ---- Clusters ------------------------------------------------------------------------------- */

static void clusters_hold_random_triangles(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        /* From heaps of equal points to the largest floats. */
        const double scale = (double[]){1, 0, 1e-30, 3e38}[round % 4];
        const double vertex_count = floor(check_random(&seed, 1, round % 3 ? 3000 : 12));
        soup s = {0};
        for (int v = 0; v < vertex_count; v++)
            add_vertex(&s, check_random(&seed, -scale, scale), check_random(&seed, -scale, scale),
                       round % 5 ? check_random(&seed, -scale, scale) / 2 : 0);
        for (int t = 0; t <= round * round * 7; t++)
            add_triangle(&s, (size_t)check_random(&seed, 0, vertex_count),
                         (size_t)check_random(&seed, 0, vertex_count),
                         (size_t)check_random(&seed, 0, vertex_count));
        gn_mesh mesh = build_on(2, &s, (gn_mesh_desc){0}, true);
        if (scale < 1e38)
            check_geometry(&mesh.geometry, &s);
        assert_int_equal(mesh.geometry.triangle_count, s.indices.count / 3);
        gn_mesh_release(&mesh);
        release(&s);
    }
}

static void clusters_are_full_small_and_apart_from_a_floor(void **state)
{
    (void)state;
    soup s = make_sphere(100);
    add_cube(&s, (gn_vec3){-50, -50, -50}, 100);
    gn_mesh mesh = build_on(2, &s, (gn_mesh_desc){0}, true);
    const gn_geometry *g = &mesh.geometry;
    check_geometry(g, &s);
    assert_true(g->triangle_count > 115 * g->cluster_count);
    size_t in_large = 0;
    for (size_t i = 0; i < g->cluster_count; i++)
        in_large += g->clusters[i].radius > 0.5 ? g->clusters[i].triangle_count : 0;
    assert_in_range(in_large, 12, 12 + GN_CLUSTER_TRIANGLES);
    gn_mesh_release(&mesh);
    release(&s);
}

static void the_team_changes_nothing(void **state)
{
    (void)state;
    soup s = make_sphere(90);
    uint64_t seed = 2;
    for (size_t i = 0; i < s.positions.count; i += 7)
        s.positions.items[i] += (float)check_random(&seed, 0, 0.03);
    gn_mesh a = build_on(1, &s, (gn_mesh_desc){0}, false);
    gn_mesh b = build_on(5, &s, (gn_mesh_desc){0}, false);
    const gn_geometry *g = &a.geometry;
    assert_int_equal(g->vertex_count, b.geometry.vertex_count);
    assert_memory_equal(g->clusters, b.geometry.clusters, sizeof(gn_cluster) * g->cluster_count);
    assert_memory_equal(g->corners, b.geometry.corners, sizeof(uint32_t) * g->triangle_count);
    assert_memory_equal(a.normals, b.normals, 3 * sizeof(float) * g->vertex_count);
    gn_mesh_release(&a);
    gn_mesh_release(&b);
    release(&s);
}

static void loose_triangles_are_welded(void **state)
{
    (void)state;
    soup cube = {0}, loose = {0};
    add_cube(&cube, (gn_vec3){0}, 1);
    for (size_t i = 0; i < cube.indices.count; i++) {
        const gn_vec3 p = row_of(cube.positions.items, cube.indices.items[i]);
        add_vertex(&loose, p.x == 0 && i % 2 ? -0.0 : p.x, p.y, p.z);
    }
    for (int i = 0; i < 3; i++) /* collapsed */
        add_vertex(&loose, i > 0, 1, 1);
    gn_mesh mesh = build(&loose, (gn_mesh_desc){0});
    assert_true(mesh.triangle_count == 13 && mesh.geometry.triangle_count == 12);
    assert_int_equal(mesh.geometry.vertex_count, 8);
    assert_true(mesh.geometry.closed);
    gn_mesh_release(&mesh);
    release(&cube);
    release(&loose);
}

/* Every span holds every class, so threads contend for each. */
static void welding_numbers_classes_by_their_first_rows(void **state)
{
    (void)state;
    enum { ROWS = 200000, CLASSES = 5003 };
    static uint32_t rows[ROWS];
    for (uint32_t i = 0; i < ROWS; i++)
        rows[i] = CLASSES - i % CLASSES;
    gn_team team = gn_team_make(4);
    gn_weld weld;
    assert_true(gn_weld_rows(&weld, &(gn_weld_column){rows, 1}, 1, ROWS, &team));
    assert_int_equal(weld.class_count, CLASSES);
    for (uint32_t i = 0; i < ROWS; i++)
        assert_true(weld.classes[i] == i % CLASSES && weld.firsts[i % CLASSES] == i % CLASSES);
    gn_weld_release(&weld);
    gn_team_release(&team);
}

static void only_far_meshes_are_recentred(void **state)
{
    (void)state;
    for (int far = 0; far < 2; far++) {
        soup s = {0};
        add_cube(&s, (gn_vec3){far ? 1000 : 300, 0, 0}, 2);
        gn_mesh mesh = build(&s, (gn_mesh_desc){.origin = {5, 0, 0}});
        assert_true(mesh.origin.x == (far ? 1006 : 5));
        assert_true(mesh.geometry.box.min.x == (far ? -1 : 300));
        gn_mesh_release(&mesh);
        release(&s);
    }
}

/* ---- Closedness ----------------------------------------------------------------------------- */

static bool is_closed(soup *s)
{
    gn_mesh mesh = build(s, (gn_mesh_desc){0});
    const bool closed = mesh.geometry.closed;
    gn_mesh_release(&mesh);
    release(s);
    return closed;
}

static void closed_means_outward_shells(void **state)
{
    (void)state;
    soup s = make_sphere(12);
    assert_true(is_closed(&s));

    const struct {
        gn_vec3 corner;
        double size;
        bool closed;
    } seconds[] = {
        {{20, 0, 0}, 1, true},                            /* apart */
        {{10, 10, 10}, 1, true},                          /* sharing a corner */
        {{20, 0, 0}, -1, false},  {{0, 0, 0}, -1, false}, /* inside out, sharing a corner */
        {{10, 0, 0}, -10, false},                         /* inside out, sharing an edge */
    };
    for (size_t i = 0; i < GN_COUNT(seconds); i++) {
        add_cube(&s, (gn_vec3){0}, 10);
        add_cube(&s, seconds[i].corner, seconds[i].size);
        assert_int_equal(is_closed(&s), seconds[i].closed);
    }

    for (size_t t = 0; t < 12; t++)
        for (size_t damage = 0; damage < 2; damage++) {
            add_cube(&s, (gn_vec3){0}, 1);
            uint32_t *corners = s.indices.items + 3 * t;
            const uint32_t first = corners[0];
            corners[0] = corners[1];
            corners[1] = damage ? first : corners[1]; /* flipped, or else missing */
            assert_false(is_closed(&s));
        }
}

/* ---- Normals -------------------------------------------------------------------------------- */

static void check_radial(const gn_mesh *mesh, gn_vec3 center, double least_cosine)
{
    assert_non_null(mesh->normals);
    for (size_t t = 0; t < mesh->geometry.triangle_count; t++) {
        uint32_t vertices[3];
        vertices_of(&mesh->geometry, t, vertices);
        for (int k = 0; k < 3 && gn_length(face_normal(&mesh->geometry, t)) > 0; k++) {
            const gn_vec3 out = gn_sub(row_of(mesh->geometry.positions, vertices[k]), center);
            const gn_vec3 normal = row_of(mesh->normals, vertices[k]);
            assert_near(gn_length(normal), 1, 1e-6);
            assert_true(gn_dot(normal, gn_normalize(out)) > least_cosine);
        }
    }
}

static void a_cube_is_flat_unless_the_angle_is_wide(void **state)
{
    (void)state;
    soup s = {0};
    add_cube(&s, (gn_vec3){0}, 2);
    for (int angle = -45; angle <= 135; angle += 45) {
        gn_mesh mesh = build(&s, (gn_mesh_desc){.crease_angle = (float)angle});
        if (angle <= 90)
            assert_null(mesh.normals);
        else
            check_radial(&mesh, (gn_vec3){1, 1, 1}, 0.999999);
        assert_int_equal(mesh.geometry.vertex_count, 8);
        gn_mesh_release(&mesh);
    }
    release(&s);
}

static void a_fold_of_40_degrees_is_sharp_only_between_large_faces(void **state)
{
    (void)state;
    for (int small = 0; small < 2; small++) {
        soup s = {0};
        add_vertex(&s, 0, 0, 0);
        add_vertex(&s, 0, 1, 0);
        add_vertex(&s, -1, 0, 0);
        add_vertex(&s, gn_cos(40), 0, gn_sin(40));
        add_triangle(&s, 0, 1, 2);
        add_triangle(&s, 0, 3, 1);
        add_cube(&s, (gn_vec3){5, 5, 5}, small ? 100 : 1);
        gn_mesh mesh = build(&s, (gn_mesh_desc){0});
        assert_int_equal(mesh.normals != NULL, small);
        gn_mesh_release(&mesh);
        release(&s);
    }
}

static void seams_are_smoothed_and_bad_normals_replaced(void **state)
{
    (void)state;
    soup s = make_sphere(40), given = make_sphere(40);
    for (size_t i = 0; i < given.positions.count; i++)
        given.positions.items[i] *= (float[]){0, NAN, 7, INFINITY}[i / 3 % 4];
    for (int round = 0; round < 3; round++) {
        gn_mesh mesh =
            build(&s, (gn_mesh_desc){.crease_angle = round == 1 ? 180 : 0,
                                     .normals = round == 2 ? given.positions.items : NULL});
        check_radial(&mesh, (gn_vec3){0}, gn_cos(1));
        gn_mesh_release(&mesh);
    }
    release(&s);
    release(&given);
}

/* The cap is a fan about a vertex of the rim, so with many sides its faces are pooled. */
static void a_cylinder_has_round_sides_and_flat_caps(void **state)
{
    (void)state;
    for (size_t sides = 12; sides < 2000; sides *= 12) {
        soup s = {0};
        for (size_t i = 0; i < sides; i++) {
            const double angle = 360.0 * (double)i / (double)sides;
            const size_t next = (i + 1) % sides;
            add_vertex(&s, gn_sin(angle), 0, gn_cos(angle));
            add_vertex(&s, gn_sin(angle), 1, gn_cos(angle));
            add_triangle(&s, 2 * i, 2 * next, 2 * next + 1);
            add_triangle(&s, 2 * i, 2 * next + 1, 2 * i + 1);
            add_triangle(&s, 1, 2 * i + 1, 2 * next + 1);
        }
        gn_mesh mesh = build(&s, (gn_mesh_desc){0});
        for (size_t t = 0; t < mesh.geometry.triangle_count; t++) {
            uint32_t vertices[3];
            vertices_of(&mesh.geometry, t, vertices);
            const gn_vec3 face = face_normal(&mesh.geometry, t);
            for (int k = 0; k < 3 && gn_length(face) > 0; k++) {
                const gn_vec3 p = row_of(mesh.geometry.positions, vertices[k]);
                const gn_vec3 wanted = face.y != 0 ? face : (gn_vec3){p.x, 0, p.z};
                assert_true(gn_dot(row_of(mesh.normals, vertices[k]), wanted) > gn_cos(0.2));
            }
        }
        gn_mesh_release(&mesh);
        release(&s);
    }
}

/* ---- Points, lines and poses ---------------------------------------------------------------- */

static void points_close_a_grid_and_are_dots_when_few(void **state)
{
    (void)state;
    for (int side = 1; side < 200; side = side * 10 - 8) { /* 1, 2, 12, 112 */
        soup s = {0};
        for (int i = 0; i < side * side * 2; i++) /* each point twice */
            add_vertex(&s, i % side, floor((double)(i % (side * side)) / side), 0);
        gn_mesh mesh = build(&s, (gn_mesh_desc){.primitive = GN_POINTS});
        const gn_geometry *g = &mesh.geometry;
        assert_int_equal(g->triangle_count, 4 * side * side);
        if (side > 100)
            assert_true(g->point_radius > 0.707 && g->point_radius < 1.2);
        else
            assert_true(g->point_radius >= side / 200.0 && g->point_radius < side / 20.0);
        assert_true(g->clusters->half[2] >= g->point_radius && g->box.max.z >= g->point_radius);
        gn_mesh_release(&mesh);
        release(&s);
    }
}

static void a_bare_scan_gets_normals(void **state)
{
    (void)state;
    uint64_t seed = 4;
    soup s = {0};
    for (int i = 0; i < 20000; i++) { /* evenly over a sphere */
        const double y = check_random(&seed, -1, 1), angle = check_random(&seed, 0, 360);
        add_vertex(&s, sqrt(1 - y * y) * gn_cos(angle), y, sqrt(1 - y * y) * gn_sin(angle));
    }
    gn_mesh mesh = build(&s, (gn_mesh_desc){.primitive = GN_POINTS});
    size_t close = 0;
    for (size_t v = 0; v < mesh.geometry.vertex_count; v++)
        close +=
            fabs(gn_dot(row_of(mesh.normals, v), row_of(mesh.geometry.positions, v))) > gn_cos(4);
    assert_true(close > 19800);
    gn_mesh_release(&mesh);
    release(&s);
}

static void a_line_is_a_prism_that_follows_its_pose(void **state)
{
    (void)state;
    soup s = {0};
    add_vertex(&s, 0, 0, 0);
    add_vertex(&s, 0, 0, 4);
    gn_mesh mesh = build_on(1, &s, (gn_mesh_desc){.primitive = GN_LINES, .radius = 0.5F}, true);
    for (size_t t = 0; t < mesh.geometry.triangle_count; t++) {
        uint32_t vertices[3];
        vertices_of(&mesh.geometry, t, vertices);
        assert_near(
            gn_dot(face_normal(&mesh.geometry, t), row_of(mesh.geometry.positions, vertices[0])),
            0.25, 1e-6);
    }
    s.positions.items[5] = 9;
    const gn_mesh_desc pose = describe(&s, (gn_mesh_desc){0});
    gn_team team = gn_team_make(1);
    assert_true(gn_mesh_deform(&mesh, &pose, &team, NULL));
    assert_true(mesh.geometry.box.max.z == 9 && mesh.geometry.box.max.y == 0.5);
    gn_mesh_release(&mesh);
    release(&s);
}

static void a_pose_moves_the_bounds(void **state)
{
    (void)state;
    soup s = make_sphere(20);
    gn_mesh mesh = build_on(2, &s, (gn_mesh_desc){0}, true);
    for (size_t i = 0; i < s.positions.count; i += 3)
        s.positions.items[i] *= -3;
    const gn_mesh_desc pose = describe(&s, (gn_mesh_desc){0});
    gn_team team = gn_team_make(2);
    assert_true(gn_mesh_deform(&mesh, &pose, &team, NULL));
    check_geometry(&mesh.geometry, &s);
    assert_false(mesh.geometry.closed);
    s.positions.items[4] = NAN;
    assert_false(gn_mesh_deform(&mesh, &pose, &team, NULL));
    gn_team_release(&team);
    gn_mesh_release(&mesh);
    release(&s);
}

static void bad_descriptors_are_refused(void **state)
{
    (void)state;
    const float good[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, bad[9] = {[4] = INFINITY};
    const struct {
        gn_mesh_desc desc;
        const char *cause;
    } cases[] = {
        {{.positions = good}, "no triangles"},
        {{.positions = good, .vertex_count = 2}, "whole triangles"},
        {{.positions = bad, .vertex_count = 3}, "vertex 1 is not a finite"},
        {{.positions = good, .vertex_count = 3, .index_count = 3, .indices = (uint32_t[]){0, 1, 3}},
         "index 3 is out of range"},
        {{.positions = good, .vertex_count = 3000000000}, "limit"},
        {{.positions = good, .vertex_count = 3, .radius = -1}, "radius"},
    };
    gn_team team = gn_team_make(1);
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        gn_mesh mesh;
        gn_error err;
        assert_false(gn_mesh_build(&mesh, &cases[i].desc, false, &team, &err));
        assert_says(err.message, cases[i].cause);
    }
}

/* ---- Polygons ------------------------------------------------------------------------------- */

/* Triangles that all keep the winding and add up to the area cover the polygon exactly once. */
static void check_triangulation(soup *s, gn_vec3 normal)
{
    const size_t count = s->positions.count / 3;
    for (size_t t = 0; t < count - 2; t++)
        add_triangle(s, 0, t + 1, t + 2);
    uint32_t *triangles = gn_alloc(s->indices.count, sizeof *triangles);
    assert_true(gn_fan_clip_ears(s->positions.items, s->indices.items, count, triangles));
    double area = 0, covered = 0;
    for (size_t i = 0; i < s->indices.count; i += 3) {
        area += gn_dot(gn_face_vector(s->positions.items, s->indices.items + i), normal);
        covered += fabs(gn_dot(gn_face_vector(s->positions.items, triangles + i), normal));
    }
    assert_true(area > 0 && fabs(covered - area) < 1e-9 * area);
    free(triangles);
    release(s);
}

static void concave_polygons_are_covered_once(void **state)
{
    (void)state;
    uint64_t seed = 3;
    soup s = {0};
    for (int count = 4; count < 300; count++) {
        for (int i = 0; i < count; i++) { /* a star */
            const double angle = 360.0 * i / count, reach = check_random(&seed, 0.1, 1);
            add_vertex(&s, reach * gn_cos(angle), 5, reach * gn_sin(angle));
        }
        check_triangulation(&s, (gn_vec3){0, -1, 0});

        add_vertex(&s, 0, 0, 0);
        add_vertex(&s, count, 0, 0);
        for (int i = count; i > 0; i--) { /* a skyline, with repeated and collinear corners */
            const double height = floor(check_random(&seed, 1, 5));
            add_vertex(&s, i, height, 0);
            add_vertex(&s, i - 1, height, 0);
        }
        check_triangulation(&s, (gn_vec3){0, 0, 1});
    }
    const int frame[][2] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0},
                            {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    for (size_t first = 0; first < GN_COUNT(frame); first++) { /* a bridge to a hole */
        for (size_t i = first; i < first + GN_COUNT(frame); i++)
            add_vertex(&s, 0, frame[i % GN_COUNT(frame)][0], frame[i % GN_COUNT(frame)][1]);
        check_triangulation(&s, (gn_vec3){1, 0, 0});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clusters_hold_random_triangles),
        cmocka_unit_test(clusters_are_full_small_and_apart_from_a_floor),
        cmocka_unit_test(the_team_changes_nothing),
        cmocka_unit_test(loose_triangles_are_welded),
        cmocka_unit_test(welding_numbers_classes_by_their_first_rows),
        cmocka_unit_test(only_far_meshes_are_recentred),
        cmocka_unit_test(closed_means_outward_shells),
        cmocka_unit_test(a_cube_is_flat_unless_the_angle_is_wide),
        cmocka_unit_test(a_fold_of_40_degrees_is_sharp_only_between_large_faces),
        cmocka_unit_test(seams_are_smoothed_and_bad_normals_replaced),
        cmocka_unit_test(a_cylinder_has_round_sides_and_flat_caps),
        cmocka_unit_test(points_close_a_grid_and_are_dots_when_few),
        cmocka_unit_test(a_bare_scan_gets_normals),
        cmocka_unit_test(a_line_is_a_prism_that_follows_its_pose),
        cmocka_unit_test(a_pose_moves_the_bounds),
        cmocka_unit_test(bad_descriptors_are_refused),
        cmocka_unit_test(concave_polygons_are_covered_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
