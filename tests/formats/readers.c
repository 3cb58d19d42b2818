/* The OBJ, MTL, PLY and STL readers. */
#include "formats/path.h"
#include "tests/formats/model_check.h"

#include <glob.h>

/* ---- Text ----------------------------------------------------------------------------------- */

static void numbers_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        char text[128];
        const double magnitude = ldexp(1, (int)check_random(&seed, -100, 100));
        const double wanted = check_random(&seed, -magnitude, magnitude);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%+.*f", i % 29, wanted);
        const char *at = text;
        double found;
        assert_true(gn_text_number(&at, &found) && !*at);
        assert_true(fabs(found - strtod(text, NULL)) <= fabs(found) * 1e-15);
    }
    const char *const bad[] = {"", "-", ".", "e5", "1e", "1.2.3", "1,2,3", "0x10", "1f", "--1"};
    for (size_t i = 0; i < GN_COUNT(bad); i++)
        assert_false(gn_text_number(&(const char *){bad[i]}, &(double){0}));
}

static void spellings_give_one_triangle(void **state)
{
    (void)state;
    const char *const files[][2] = {
        {"a.obj", "\xef\xbb\xbf" TRIANGLE "f 1 2 3"},
        {"a.obj", " v 0 0 0\r\n\tv 1. -0 +0 # C:\\\r\nV .0 10e-1 0\r\nF -3 -2 -1 \r\n\x1a"},
        {"a.obj", "v 0 0 0 1\rv 1,0 0 0\rv 0 \\\r 1D0 0\rf 1 2\\\r3\r"},
        {"a.obj", "f 1/1/1 2/0/ 3//\nf 1 2\nvp 1\n" TRIANGLE},
        {"a.obj", TRIANGLE "vn -nan(ind) 1.#QNAN 0\nf 1//1 2//1 3//1\n"},
        {"a.stl", "solid\n" STL_FACET "endsolid"},
        {"a.stl", "\xef\xbb\xbf SOLID a b\r\nFACET NORMAL -1.#IND 0 0 OUTER LOOP VERTEX 0 0 0\r\n"
                  "VERTEX 1E0 0 0 VERTEX 0 1 0 END LOOP END FACET\r\nEND SOLID a b\r\n"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n3 0 1 2"},
        {"a.ply", "ply\r\nformat ascii 1.0\r\nMade by hand\r\nelement face 1\r\n"
                  "property list uint8 int32 vertex_index\r\nelement other 1\r\nproperty int x\r\n"
                  "element vertex 3\r\n" PLY_XYZ "end_header\r\n\r\n3 0 1 2.0 \r\n7\r\n0 0\r\n0\r\n"
                  "1 0 0\r\n0 1 0\r\n\r\n"},
    };
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        load(files[i][0], files[i][1]);
        assert_int_equal(mesh_of(0)->geometry.triangle_count, 1);
        assert_true(front_area() == 0.5 && mesh_of(0)->normals == NULL);
        assert_true(material_of(0)->double_sided && material_of(0)->color.r < 1);

        char wide[1024] = "\xff\xfe";
        const char *text = files[i][1] + (files[i][1][0] == '\xef' ? 3 : 0);
        for (size_t k = 0; text[k]; k++)
            wide[2 + 2 * k] = text[k];
        load_bytes(files[i][0], wide, 2 + 2 * strlen(text));
        assert_true(front_area() == 0.5);
    }
}

static void faults_are_named_with_their_place(void **state)
{
    (void)state;
    check_write("bad.mtl", "newmtl a\nKd 1 red 0\n");
    const char *const files[][3] = {
        {"a.obj", TRIANGLE "f 1 2 4\n", "a.obj: line 4: vertex index 4 is out of range"},
        {"a.obj", TRIANGLE "f 0 1 2\n", "line 4: vertex index 0"},
        {"a.obj", TRIANGLE "f 1 2 -4\n" TRIANGLE, "line 4: vertex index -4"},
        {"a.obj", TRIANGLE "f 1 2 18446744073709551617\n", "line 4: vertex index"},
        {"a.obj", TRIANGLE "vt 0 0\nf 1/1 2/2 3/1\n", "line 5: texture coordinate index 2"},
        {"a.obj", TRIANGLE "f 1 2 3x\n", "line 4: expected a corner"},
        {"a.obj", TRIANGLE "f 1 2", "line 4: expected three corners"},
        {"a.obj", "v 0 0 0\nv 0 nan 0\nv 1 0 0\nf 1 2 3\n", "vertex 2 is not a finite number"},
        {"a.obj", "\r\nv 0 1e39 0\n", "line 2: expected a finite coordinate, found \"1e39\""},
        {"a.obj", "v 0 0\n", "line 1: expected a coordinate, found the end of the line"},
        {"a.obj", "v,0,0,0\n", "line 1: expected a keyword"},
        {"a.obj", TRIANGLE "\xc2\xa0 v 0 0 0\n", "line 4: expected a keyword"},
        {"a.obj", "# nothing\n", "nothing to draw"},
        {"a.obj", "mtllib bad.mtl\n" TRIANGLE, "bad.mtl: line 2: expected a number"},
        {"a.stl", "solid\n" STL_FACET, "line 9: expected facet or endsolid"},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nendloop\n", "line 5: expected vertex"},
        {"a.stl", "solid\nendsolid\n", "nothing to draw"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "line 13, face 1 of 1: a vertex"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0\n0 1 0\n3 0 1 2\n", "line 12, vertex 2 of 3: the num"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n0.5 1 2\n", "not a whole number"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1e39 0\n3 0 1 2\n", "vertex 3 of 3: a coordinate"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 inf 0\n3 0 1 2\n", "not a finite number"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 2\n", "line 14: more rows"},
        {"a.ply", PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n4000000000 0\n", "a list is longer"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 200000000\n" PLY_XYZ "end_header\n0 0 0\n",
         "declares 200000000"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty real x\n",
         "line 4: expected a type"},
    };
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        check_write(files[i][0], files[i][1]);
        assert_false(try_load((gn_load_desc){.path = files[i][0]}));
        if (last.err.status != GN_ERR_INPUT || !strstr(last.err.message, files[i][2]))
            fail_msg("wanted \"%s\" in \"%s\"", files[i][2], last.err.message);
    }
}

/* ---- OBJ and MTL ---------------------------------------------------------------------------- */

static void obj_corners_keep_their_attributes(void **state)
{
    (void)state;
    load("a.obj", "v 0 0 0 255 0 0\nv 4 0 0 0 188 0\nv 4 4 0\nv 2 1 0 0 0 0\nv 0 4 0\n"
                  "vt 0.25 0.125\nvt 1\nvn 0 3 4\nvn 0 0 1\n"
                  "f 1/1/2 2/2/2 3/2/2 4/1/1 5/2/2\n");
    assert_true(front_area() == 10);
    const gn_mesh *mesh = mesh_of(0);
    CHECK_FLOATS(mesh->uvs[0] + 2 * vertex_at(2, 1, 0), 0.25F, 0.875F);
    CHECK_FLOATS(mesh->uvs[0] + 2 * vertex_at(4, 4, 0), 1, 1);
    CHECK_FLOATS(mesh->normals + 3 * vertex_at(2, 1, 0), 0, 0.6F, 0.8F);
    CHECK_FLOATS(mesh->colors + 4 * vertex_at(4, 0, 0), 0, 0.50289F, 0, 1);
    CHECK_FLOATS(mesh->colors + 4 * vertex_at(4, 4, 0), 1, 1, 1, 1);
    assert_true(material_of(0)->color.r == 1);
}

static void obj_groups_become_objects(void **state)
{
    (void)state;
    load("house.obj", TRIANGLE "f 1 2 3\ng wall\nf 1 2 3\ng empty\ng the roof\nf 1 2 3\nl 1 2 3\n"
                               "g wall\nf 1 2 3\no wall\np 1 2\n");
    const char *const names[] = {"house.obj", "wall", "the roof", "wall"};
    assert_int_equal(last.model.objects.count, GN_COUNT(names));
    for (size_t i = 0; i < GN_COUNT(names); i++)
        assert_string_equal(last.model.objects.items[i].name, names[i]);
    const uint32_t triangles[] = {1, 2, 1, 12, 4};
    for (size_t i = 0; i < GN_COUNT(triangles); i++)
        assert_int_equal(mesh_of(i)->geometry.triangle_count, triangles[i]);
}

static void obj_smoothing_crosses_parts_and_follows_groups(void **state)
{
    (void)state;
    const struct {
        const char *first, *second;
        int drop; /* of the second face: 1 makes a fold of 27 degrees, 8 of 76 */
        float crease_angle;
        bool smooth;
    } cases[] = {
        {"g a", "g b", 1, 0, true},  {"g a", "g b", 8, 0, false}, {"s 1", "", 8, 0, true},
        {"s 1", "s 2", 1, 0, false}, {"s off", "", 1, 0, false},  {"s off", "", 8, 80, true},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, TRIANGLE "v -2 0 -%d\n%s\nf 1 2 3\n%s\nf 1 3 4\n",
                 cases[i].drop, cases[i].first, cases[i].second);
        assert_true(try_load((gn_load_desc){
            .data = text, .size = strlen(text), .crease_angle = cases[i].crease_angle}));
        assert_int_equal(mesh_of(0)->normals != NULL, cases[i].smooth);
        if (cases[i].smooth) {
            const double half = gn_atan2(cases[i].drop, 2) / 2;
            CHECK_FLOATS(mesh_of(0)->normals + 3 * vertex_at(0, 0, 0), (float)-gn_sin(half), 0,
                         (float)gn_cos(half));
        }
    }
}

static void obj_keeps_map_coordinates(void **state)
{
    (void)state;
    load("a.obj", "v 5000000.001 0 0\nv 5000000.003 0 0\nv 5000000.001 0.002 0\nf 1 2 3\n");
    assert_true(fabs(front_area() - 2e-6) < 1e-11);
    assert_true(fabs(mesh_of(0)->origin.x - 5000000.002) < 1e-8);
}

/* Several chunks, whose borders fall on every kind of line. */
static void obj_is_read_across_chunks(void **state)
{
    (void)state;
    enum { QUADS = 30000 };
    FILE *file = fopen("long.obj", "wb");
    assert_non_null(file);
    for (int i = 0; i < QUADS; i++)
        fprintf(
            file,
            "v %d 0 0\r\nv %d 0 \\\r\n0\r\nv %d 2 0\r\nv %d 2 0\r\n%sf -4 \\\r\n-3 \\\r\n%d -1\r\n",
            i, i + 1, i + 1, i, i == QUADS / 3 ? "o rest\n" : "", 4 * i + 3);
    fflush(file);
    assert_true(try_load((gn_load_desc){.path = "long.obj"}));
    assert_true(front_area() == 2 * QUADS);
    assert_int_equal(mesh_of(0)->geometry.triangle_count, 2 * QUADS / 3);
    fputs("f 1 2 x\n", file);
    fclose(file);
    assert_false(try_load((gn_load_desc){.path = "long.obj"}));
    assert_says(last.err.message, "line 240002: expected an index");
}

static const gn_material *load_material(const char *statements)
{
    char text[512];
    snprintf(text, sizeof text, "newmtl Material #1\nKd 0 0 0\nnewmtl Material #2\n%s", statements);
    check_write("lib/my house.mtl", text);
    check_write("other.mtl", "");
    load("a.obj", TRIANGLE "vt 0 0\nusemtl Material #2 # the wall\nf 1/1 2/1 3/1\n"
                           "mtllib other.mtl lib\\my house.mtl\n");
    return material_of(0);
}

static void mtl_values_map_to_both_shadings(void **state)
{
    (void)state;
    const gn_material *m = load_material("Kd 0.1 0.2 3\nKs 0.3\nNs 250\nKe 4 5 6\nTr 0.25");
    CHECK_FLOATS(((float[]){m->color.g, m->color.b, m->specular, m->shininess, m->roughness,
                            m->emissive.g, m->alpha}),
                 0.2F, 1, 0.3F, 250, 0.5F, 5, 0.75F);
    assert_int_equal(m->alpha_mode, GN_ALPHA_BLEND);
    m = load_material("Ns 900\nPr 0.75\nPm 1\nd 1\nTr 0.5\nKs 1 1 1\nillum 1");
    assert_true(m->roughness == 0.75F && m->metallic == 1 && m->specular == 0);
    assert_int_equal(m->alpha_mode, GN_ALPHA_OPAQUE);
    assert_true(load_material("Tr 1")->alpha == 1);
    assert_true(load_material("Kd 0 0 0\nKs 0.9 0.9 0.9\nillum 5")->metallic == 1);
    assert_true(load_material("Kd 0.5 0.5 0.5\nKs 0.9 0.9 0.9\nillum 7")->transmission == 0);
    assert_int_equal(last.warnings, 0);

    check_write("only.mtl", "newmtl a\nKd 0.25 0 0\n");
    load("a.obj", "mtllib only.mtl\n" TRIANGLE "f 1 2 3\n");
    assert_true(material_of(0)->color.r == 0.25F);
}

static void mtl_maps_have_options_and_alpha(void **state)
{
    (void)state;
    write_image("lib/old brick.tga", 255, 255);
    write_image("lib/leaf.tga", 255, 0);
    write_image("lib/veil.tga", 100, 100);
    const gn_material *m = load_material(
        "Kd 0 0 0\nmap_Kd -blendu off -s 2 3 -o 0.5 0.25 0 -clamp on -mm 0 1 old brick.tga \n"
        "bump -bm 0.5 leaf.tga");
    const gn_sampler *color = &m->maps[GN_MAP_COLOR];
    assert_true(color->texture && color->transformed && color->wrap_v == GN_WRAP_CLAMP);
    CHECK_FLOATS(color->uv_matrix[0], 2, 0, 0.5F);
    CHECK_FLOATS(color->uv_matrix[1], 0, 3, -2.25F);
    assert_true(m->color.r == 1 && m->alpha_mode == GN_ALPHA_OPAQUE);
    assert_true(m->maps[GN_MAP_NORMAL].texture && m->normal_scale == 0.5F);
    assert_int_equal(load_material("map_Kd leaf.tga")->alpha_mode, GN_ALPHA_CUTOUT);
    assert_int_equal(load_material("map_d leaf.tga")->alpha_mode, GN_ALPHA_CUTOUT);
    assert_int_equal(load_material("map_Kd leaf.tga\nmap_d veil.tga")->alpha_mode, GN_ALPHA_BLEND);
}

static void copies_of_an_image_share_a_texture_if_used_alike(void **state)
{
    (void)state;
    write_image("lib/one.tga", 255, 255);
    write_image("lib/copy.tga", 255, 255);
    write_image("lib/other.tga", 255, 254);
    check_write("two.mtl", "newmtl a\nmap_Kd lib/one.tga\nnewmtl b\nmap_Kd lib/copy.tga\n"
                           "newmtl c\nmap_Kd lib/other.tga\nnewmtl d\nnorm lib/other.tga\n");
    load("a.obj", "mtllib two.mtl\n" TRIANGLE "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n"
                  "usemtl c\nf 1 2 3\nusemtl d\nf 1 2 3\n");
    const gn_id first = material_of(0)->maps[GN_MAP_COLOR].texture;
    const gn_id other = material_of(2)->maps[GN_MAP_COLOR].texture;
    assert_int_equal(last.scene->textures.items[first - 1].width, 2);
    assert_int_equal(material_of(1)->maps[GN_MAP_COLOR].texture, first);
    assert_int_not_equal(other, first);
    assert_true(last.scene->textures.items[material_of(3)->maps[GN_MAP_NORMAL].texture - 1].linear);
}

static void what_is_missing_is_warned_of_once(void **state)
{
    (void)state;
    check_write("one.mtl", "newmtl a\n");
    const char *const files[] = {
        "mtllib absent.mtl\nmtllib absent.mtl\nusemtl a\n" TRIANGLE "f 1 2 3\n",
        "mtllib one.mtl\nusemtl b\nusemtl (null)\nusemtl b\n" TRIANGLE "f 1 2 3\n",
    };
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        load("a.obj", files[i]);
        assert_int_equal(last.warnings, 1);
        assert_false(try_load((gn_load_desc){.path = "a.obj", .strict = true}));
    }
}

/* ---- PLY and STL ---------------------------------------------------------------------------- */

static void ply_reads_every_type_in_both_orders(void **state)
{
    (void)state;
    const struct {
        const char *name;
        size_t size;
        uint64_t bits;
        float value;
    } types[] = {
        {"char", 1, 0xF6, -10},          {"uchar", 1, 0x0A, 10},
        {"short", 2, 0xFEFF, -257},      {"uint16", 2, 0xFEFF, 65279},
        {"int", 4, 0xFFFFFFFE, -2},      {"uint", 4, 0x80000000, 0x1p31F},
        {"float", 4, 0xBFC00000, -1.5F}, {"double", 8, 0x4004000000000000, 2.5F},
    };
    for (size_t i = 0; i < 2 * GN_COUNT(types); i++) {
        const bool big = i % 2;
        buffer b;
        b.size = (size_t)snprintf(
            (char *)b.bytes, sizeof b.bytes,
            "ply\nformat binary_%s_endian 1.0\nelement vertex 4\nproperty %s z\nproperty uchar x\n"
            "property uchar y\nelement face 2\n" PLY_FACES "end_header\n",
            big ? "big" : "little", types[i / 2].name);
        for (uint64_t v = 0; v < 4; v++) {
            put(&b, v ? 0 : types[i / 2].bits, types[i / 2].size, big);
            put(&b, (v == 1 || v == 2) | v / 2 << 8, 2, false);
        }
        for (uint64_t corners = 3; corners <= 4; corners++) {
            put(&b, corners, 1, big);
            for (uint64_t v = 0; v < corners; v++)
                put(&b, v, 4, big);
        }
        load_bytes("a.ply", b.bytes, b.size);
        assert_true(front_area() == 1.5);
        vertex_at(0, 0, types[i / 2].value);
    }
}

/* A strip of half squares, with one whole square among them. The rows after it are out of step. */
static void binary_ply_may_have_a_quad_among_many_triangles(void **state)
{
    (void)state;
    enum { FACES = 30000, QUAD = 17000 };
    FILE *file = fopen("a.ply", "wb");
    fprintf(file,
            "ply\nformat binary_little_endian 1.0\nelement vertex %d\n" PLY_XYZ
            "element face %d\n" PLY_FACES "end_header\n",
            2 * FACES + 2, FACES);
    for (int x = 0; x <= FACES; x++)
        fwrite((float[]){(float)x, 0, 0, (float)x, 1, 0}, sizeof(float), 6, file);
    for (int i = 0; i < FACES; i++) {
        const size_t count = i == QUAD ? 4 : 3;
        fputc((int)count, file);
        fwrite((int32_t[]){2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1}, sizeof(int32_t), count, file);
    }
    fclose(file);
    assert_true(try_load((gn_load_desc){.path = "a.ply"}));
    assert_true(front_area() == (FACES + 1) / 2.0);
}

static void ply_points_have_colours_and_normals(void **state)
{
    (void)state;
    const char *const colors[][3] = {{"uchar", "255 188 0 0", "1 1 1 0"},
                                     {"float", "1 0.737255 0 1", "0 0 0 1"},
                                     {"ushort", "65535 48316 0 65535", "0 0 0 65535"}};
    for (size_t i = 0; i < GN_COUNT(colors); i++) {
        char text[512];
        const char *type = colors[i][0];
        snprintf(
            text, sizeof text,
            "ply\nformat ascii 1.0\nelement vertex 2\n" PLY_XYZ
            "property float nx\nproperty float ny\nproperty float nz\nproperty %s red\n"
            "property %s green\nproperty %s blue\nproperty %s alpha\nelement face 0\n" PLY_FACES
            "end_header\n1 2 3 0 0 2 %s\n0 0 0 1 0 0 %s\n",
            type, type, type, type, colors[i][1], colors[i][2]);
        load("a.ply", text);
        assert_true(mesh_of(0)->geometry.point_radius > 0);
        CHECK_FLOATS(mesh_of(0)->colors + 4 * vertex_at(1, 2, 3), 1, 0.50289F, 0, 1);
        CHECK_FLOATS(mesh_of(0)->normals + 3 * vertex_at(1, 2, 3), 0, 0, 1);
        assert_int_equal(material_of(0)->alpha_mode, GN_ALPHA_OPAQUE);
    }
}

static void ply_has_textured_faces_and_strips(void **state)
{
    (void)state;
    write_image("skin.tga", 255, 255);
    load("a.ply", "ply\nformat ascii 1.0\ncomment TextureFile skin.tga\nelement vertex 3\n" PLY_XYZ
                  "element face 1\n" PLY_FACES "property list uchar float texcoord\nend_header\n"
                  "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 0.5 0.25 0 1\n");
    assert_true(material_of(0)->maps[GN_MAP_COLOR].texture);
    CHECK_FLOATS(mesh_of(0)->uvs[0] + 2 * vertex_at(1, 0, 0), 0.5F, 0.75F);

    load("a.ply",
         "ply\nformat ascii 1.0\nelement vertex 4\n" PLY_XYZ "element tristrips 1\n" PLY_FACES
         "end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n8 0 1 2 3 -1 0 1 2\n");
    assert_true(front_area() == 1.5);
}

static void binary_stl_has_two_kinds_of_colour(void **state)
{
    (void)state;
    const struct {
        char header[16];
        unsigned bits;
        float color[3]; /* black for none */
    } cases[] = {
        {"solid", 0, {0}},
        {"solid", 0x2020, {0}},
        {"", 0x801F, {0, 0, 1}},
        {"COLOR=\0\xff\0\xff", 0x001F, {1, 0, 0}},
        {"COLOR=\0\xff\0\xff", 0x801F, {0, 1, 0}},
        {"COLOR=\0\xff\0\xff", 0, {0, 1, 0}},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        buffer b = {.size = 80};
        memcpy(b.bytes, cases[i].header, sizeof cases[i].header);
        put(&b, 1, 4, false);
        for (int k = 0; k < 12; k++)
            put(&b, k == 6 || k == 10 ? 0x3F800000 : 0, 4, false);
        put(&b, cases[i].bits, 2, false);
        load_bytes("a.stl", b.bytes, b.size + i); /* with trailing bytes */
        assert_true(front_area() == 0.5);
        if (i < 2)
            assert_null(mesh_of(0)->colors);
        else
            check_floats(mesh_of(0)->colors, cases[i].color, 3);
        b.bytes[83] = 0x7F;
        check_write_bytes("a.stl", b.bytes, b.size);
        assert_false(try_load((gn_load_desc){.path = "a.stl"}));
        assert_says(last.err.message, "ends after 1 of its 2130706433 facets");
    }
}

/* ---- Cut files ------------------------------------------------------------------------------ */

/* Text may break off where what remains is a whole file. A binary one must be refused. */
static void check_cuts(const char *path)
{
    gn_file file;
    assert_true(gn_file_open(&file, path, NULL));
    const bool binary = memchr(file.data, 0, file.size) != NULL;
    const char *name = gn_path_name(path);
    const gn_load_desc desc = {.path = strstr(name, ".mtl") ? "user.obj" : name};
    for (size_t size = 0; size <= file.size; size++) {
        check_write_bytes(name, file.data, size);
        const bool loaded = try_load(desc);
        if (size == file.size || binary)
            assert_int_equal(loaded, size == file.size);
        if (loaded)
            assert_true(mesh_of(0)->geometry.triangle_count > 0);
        else
            assert_true(last.err.status == GN_ERR_INPUT && strstr(last.err.message, name));
    }
    gn_file_close(&file);
}

static void files_cut_at_any_byte_load_or_are_refused(void **state)
{
    (void)state;
    check_write("user.obj", "mtllib parts.mtl\nusemtl brick\n" TRIANGLE "f 1 2 3\n");
    glob_t seeds;
    assert_int_equal(symlink(TESTS_FOLDER "/fuzz/seeds", "seeds"),
                     0); /* the path may hold wildcards */
    assert_int_equal(glob("seeds/*/*.{obj,mtl,ply,stl}", GLOB_BRACE, NULL, &seeds), 0);
    assert_true(seeds.gl_pathc >= 8);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        check_cuts(seeds.gl_pathv[i]);
    globfree(&seeds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(spellings_give_one_triangle),
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(obj_corners_keep_their_attributes),
        cmocka_unit_test(obj_groups_become_objects),
        cmocka_unit_test(obj_smoothing_crosses_parts_and_follows_groups),
        cmocka_unit_test(obj_keeps_map_coordinates),
        cmocka_unit_test(obj_is_read_across_chunks),
        cmocka_unit_test(mtl_values_map_to_both_shadings),
        cmocka_unit_test(mtl_maps_have_options_and_alpha),
        cmocka_unit_test(copies_of_an_image_share_a_texture_if_used_alike),
        cmocka_unit_test(what_is_missing_is_warned_of_once),
        cmocka_unit_test(ply_reads_every_type_in_both_orders),
        cmocka_unit_test(binary_ply_may_have_a_quad_among_many_triangles),
        cmocka_unit_test(ply_points_have_colours_and_normals),
        cmocka_unit_test(ply_has_textured_faces_and_strips),
        cmocka_unit_test(binary_stl_has_two_kinds_of_colour),
        cmocka_unit_test_teardown(files_cut_at_any_byte_load_or_are_refused, release_last),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
