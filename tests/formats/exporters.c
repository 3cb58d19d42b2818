/* What real programs write into OBJ, MTL, PLY and STL files, beyond or against the specifications.
 */
#include "tests/formats/model_check.h"

#define BLENDER "# Blender 4.2.0 MTL File: 'None'\n# www.blender.org\n"
#define COLORED_TRIANGLE "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\n"
#define PLY_TEXT "ply\nformat ascii 1.0\n"
#define PLY_RGB "property uchar red\nproperty uchar green\nproperty uchar blue\n"

/* An uncompressed TGA of one texel, without alpha. */
static void write_texel(const char *path, uint8_t red, uint8_t green, uint8_t blue)
{
    const uint8_t bytes[21] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [18] = blue, green, red};
    check_write_bytes(path, bytes, sizeof bytes);
}

static const gn_material *load_mtl(const char *header, const char *statements)
{
    char text[512];
    snprintf(text, sizeof text, "%snewmtl a\n%s\n", header, statements);
    check_write("a.mtl", text);
    load("a.obj", "mtllib a.mtl\nusemtl a\n" TRIANGLE "vt 0 0\nf 1/1 2/1 3/1\n");
    return material_of(0);
}

/* The first texel of one of the first part's maps, as 0xAABBGGRR. */
static uint32_t texel_of(gn_map map)
{
    const gn_id texture = material_of(0)->maps[map].texture;
    assert_true(texture);
    return last.scene->textures.items[texture - 1].texels[0];
}

/* ---- MTL ------------------------------------------------------------------------------------ */

static void map_d_of_the_colour_image_means_its_alpha(void **state)
{
    (void)state;
    write_texel("red.tga", 255, 0, 0);
    write_texel("copy.tga", 255, 0, 0);
    write_texel("grey.tga", 100, 100, 100);
    write_image("veil.tga", 100, 100);
    const char *const opaque[] = {"map_Kd red.tga\nmap_d red.tga",
                                  "map_Kd red.tga\nmap_d ./RED.tga",
                                  "map_d copy.tga\nmap_Kd red.tga"};
    for (size_t i = 0; i < GN_COUNT(opaque); i++) {
        assert_int_equal(load_mtl("", opaque[i])->alpha_mode, GN_ALPHA_OPAQUE);
        assert_int_equal(texel_of(GN_MAP_COLOR), 0xFF0000FF);
    }
    load_mtl("", "map_Kd red.tga\nmap_d grey.tga");
    assert_int_equal(texel_of(GN_MAP_COLOR), 0x640000FF);
    assert_true(load_mtl("", "d 0\nmap_Kd veil.tga\nmap_d veil.tga\nnewmtl b\nd 1")->alpha == 1);
    assert_int_equal(texel_of(GN_MAP_COLOR), 0x640000FF);
    load_mtl("", "map_Kd absent.tga\nmap_d absent.tga");
    assert_int_equal(last.warnings, 1);
}

static void blenders_metals_are_metallic(void **state)
{
    (void)state;
    const struct {
        const char *header, *statements;
        float metallic, red;
    } cases[] = {
        {BLENDER, "Ka 1 1 1\nKd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nillum 3", 1, 0.9F},
        {"", "Ka 0.25 0.25 0.25\nKd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nNi 1.45\nillum 3", 0.25F, 0.9F},
        {BLENDER, "Ka 1 1 1\nKd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nd 0.5\nillum 6", 1, 0.9F},
        {BLENDER, "Ka 1 1 1\nKd 0.02 0.02 0.02\nKs 0.5 0.5 0.5\nillum 3", 1, 0.02F},
        {BLENDER, "Ka 1 1 1\nKd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nillum 2", 0, 0.9F},
        {BLENDER, "Kd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nillum 3\nPm 0.5", 0.5F, 0.9F},
        {"", "Ka 1 1 1\nKd 0.9 0.7 0.3\nKs 0.5 0.5 0.5\nNi 1\nTf 1 1 1\nillum 3", 0, 0.9F},
        {"", "Ka 0.2 0.2 0.2\nKd 0.9 0.7 0.3\nKs 1 1 1\nillum 3", 0, 0.9F},
        {"", "Ka 0.01 0.01 0.01\nKd 0 0 0\nKs 0.95 0.95 0.95\nNi 1\nillum 3", 1, 0.95F},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        const gn_material *m = load_mtl(cases[i].header, cases[i].statements);
        CHECK_FLOATS(((float[]){m->metallic, m->color.r}), cases[i].metallic, cases[i].red);
    }
    assert_true(load_mtl(BLENDER, "Kd 1 1 1\nPm 0\nTf 0.75 0.75 0.75")->transmission == 0.75F);
    assert_true(load_mtl("", "Kd 1 1 1\nKa none\nTf 1 1 1")->transmission == 0);
}

static void roughness_and_metallic_maps_share_a_texture(void **state)
{
    (void)state;
    write_texel("rough.tga", 40, 40, 40);
    write_texel("metal.tga", 200, 200, 200);
    const struct {
        const char *header, *statements;
        float roughness, metallic; /* the factor times the texel, out of 255 */
    } cases[] = {
        {"", "map_Pr rough.tga\nmap_Pm metal.tga", 40, 200},
        {BLENDER, "map_Ns rough.tga\nmap_refl metal.tga", 40, 200},
        {"", "Ns 10\nmap_Ns rough.tga\nmap_Pm metal.tga", 215, 200},
        {"", "Ni 1.45\nmap_Ns rough.tga", 40, 0},
        {"", "map_Ns metal.tga\nmap_Pr rough.tga", 40, 0},
        {BLENDER, "Ns 640\nrefl metal.tga", 51, 200},
        {"", "map_Pr rough.tga\nPm 1", 40, 255},
        {"", "map_Pr rough.tga\nmap_Pm absent.tga", 40, 0},
        {"", "map_Pr absent.tga\nmap_Pm metal.tga", 128, 200},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        const gn_material *m = load_mtl(cases[i].header, cases[i].statements);
        const uint32_t texel = texel_of(GN_MAP_METAL_ROUGHNESS);
        assert_near(m->roughness * (float)(texel >> 8 & 255), cases[i].roughness, 0.01);
        assert_near(m->metallic * (float)(texel >> 16 & 255), cases[i].metallic, 0.01);
    }
    const gn_material *m = load_mtl("", "refl -type sphere metal.tga");
    assert_false(m->maps[GN_MAP_METAL_ROUGHNESS].texture);
}

static void ni_and_ks_set_the_reflectance(void **state)
{
    (void)state;
    write_texel("shine.tga", 10, 20, 30);
    const struct {
        const char *header, *statements;
        float ior, tint;
    } cases[] = {
        {BLENDER, "Ks 0.5 0.5 0.5\nNi 1.45", 1.45F, 1},
        {BLENDER, "Ks 0.2 0.2 0.2\nNi 1", 1.5F, 0.4F},
        {"", "Ks 0.2 0.2 0.2\nNi 0", 1.5F, 1},
        {BLENDER, "map_Ks absent.tga", 1.5F, 1},
        {"", "Ks 0 0 0\nNs 250\nNi 2.4\nmap_Ks shine.tga", 2.4F, 2},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        const gn_material *m = load_mtl(cases[i].header, cases[i].statements);
        CHECK_FLOATS(((float[]){m->ior, m->specular_tint.g}), cases[i].ior, cases[i].tint);
    }
    assert_int_equal(texel_of(GN_MAP_SPECULAR_TINT), 0xFF1E140A);
    assert_true(material_of(0)->roughness == 0.5F);
}

static void closed_glass_is_solid(void **state)
{
    (void)state;
    const gn_material *m = load_mtl("", "Kd 0 0 0\nKs 0.3 0.3 0.3\nNs 200\nNi 2.5\nillum 7");
    CHECK_FLOATS(((float[]){m->transmission, m->roughness, m->volume_thickness}), 1, 0, 0);
    load("b.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 4 0 0\nv 0 2 0\nv 0 0 3\n"
                  "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    assert_true(material_of(0)->volume_thickness == 2);
}

static void options_may_follow_a_maps_name(void **state)
{
    (void)state;
    write_texel("a -s b.tga", 1, 2, 3);
    write_texel("old - new.tga", 128, 128, 255);
    const gn_material *m = load_mtl("", "map_Kd -o 1 0 \"a -s b.tga\"\t-s 2 3 -clamp on # why\n"
                                        "bump old - new.tga -bm 0.5 ");
    assert_int_equal(last.warnings, 0);
    assert_true(m->normal_scale == 0.5F && m->maps[GN_MAP_COLOR].wrap_u == GN_WRAP_CLAMP);
    CHECK_FLOATS(m->maps[GN_MAP_COLOR].uv_matrix[0], 2, 0, 1);
    assert_false(load_mtl("", "map_Kd a -s b.tga")->maps[GN_MAP_COLOR].transformed);
    assert_int_equal(texel_of(GN_MAP_COLOR), 0xFF030201);
}

static void an_unused_kd_does_not_darken_a_texture(void **state)
{
    (void)state;
    write_texel("red.tga", 255, 0, 0);
    const struct {
        const char *header, *statements;
        float green;
    } cases[] = {
        {"# Blender MTL File: 'None'\n", "Kd 0.8 0.8 0.8\nmap_Kd red.tga", 1},
        {"#\n# Exported from SketchUp, (c)\n", "Kd 0.5 0.3 0.1\nmap_Kd red.tga", 1},
        {"# 3ds Max Wavefront OBJ Exporter v0.97b\n", "Kd 0.588 0.588 0.588\nmap_Kd red.tga", 1},
        {"#\n# Converted by Meshlab Group\n", "Kd 0.752941\nmap_Kd red.tga", 1},
        {"# Created with AliceVision\n", "Kd 0.6 0.6 0.6\nmap_Kd red.tga", 1},
        {"# https://github.com/mikedh/trimesh\n", "Kd 0.4 0.4 0.4\nmap_Kd red.tga", 1},
        {"# https://github.com/mikedh/trimesh\n", "Kd 0.5 0.3 0.1\nmap_Kd red.tga", 0.3F},
        {"", "Kd 0.8 0.8 0.8\nmap_Kd red.tga\n# Blender", 0.8F},
        {BLENDER, "Kd 0.5 0.3 0.1\nmap_Kd absent.tga", 0.3F},
        {BLENDER, "Kd 0.5 0.3 0.1\nmap_d red.tga", 0.3F},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++)
        assert_true(load_mtl(cases[i].header, cases[i].statements)->color.g == cases[i].green);
}

static void a_renamed_model_finds_its_materials(void **state)
{
    (void)state;
    check_write("new.mtl", "newmtl a\nKd 0.25 0 0\n");
    load("new.obj", "mtllib old.mtl\nusemtl a\n" TRIANGLE "f 1 2 3\n");
    assert_true(material_of(0)->color.r == 0.25F && last.warnings == 1);
    load("new.obj", "usemtl a\n" TRIANGLE "f 1 2 3\n");
    assert_true(material_of(0)->color.r == 0.25F && last.warnings == 0);
    load("alone.obj", "usemtl a\n" TRIANGLE "f 1 2 3\n");
    assert_int_equal(last.warnings, 0);
}

static void a_texture_wins_over_vertex_colours_if_it_can_be_drawn(void **state)
{
    (void)state;
    write_texel("skin.tga", 9, 9, 9);
    check_write("scan.mtl", "newmtl a\nmap_Kd skin.tga\nnewmtl b\nmap_Kd absent.tga\n"
                            "newmtl c\nmap_d skin.tga\nnewmtl d\nKd 1 1 1\n");
    load("scan.obj", "mtllib scan.mtl\n" COLORED_TRIANGLE "vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
                     "usemtl b\nf 1/1 2/1 3/1\nusemtl c\nf 1/1 2/1 3/1\nusemtl d\nf 1/1 2/1 3/1\n"
                     "o without UVs\nusemtl a\nf 1 2 3\n");
    assert_true(!mesh_of(0)->colors && material_of(0)->maps[GN_MAP_COLOR].texture);
    for (size_t part = 1; part < 5; part++)
        CHECK_FLOATS(mesh_of(part)->colors, 1, 0, 0, 1);
    assert_false(material_of(4)->maps[GN_MAP_COLOR].texture);

    for (int absent = 0; absent < 2; absent++) {
        char text[512];
        snprintf(text, sizeof text,
                 PLY_TEXT
                 "comment TextureFile %s.tga\nelement vertex 3\n" PLY_XYZ PLY_RGB
                 "property float s\nproperty float t\nelement face 1\n" PLY_FACES
                 "end_header\n0 0 0 9 9 9 0 0\n1 0 0 9 9 9 0 0\n0 1 0 9 9 9 0 0\n3 0 1 2\n",
                 absent ? "absent" : "skin");
        load("scan.ply", text);
        assert_int_equal(mesh_of(0)->colors != NULL, absent);
    }
}

/* ---- PLY and STL ---------------------------------------------------------------------------- */

static void ply_rows_may_have_extra_values_and_comments(void **state)
{
    (void)state;
    const char *const files[] = {
        PLY_TRIANGLE "0 0 0\n1 0 0\n0 1 0\n3 0 1 2 255 0 0\n",
        PLY_TRIANGLE "0 0 0 7\r\n1 0 0 7\r\n0 1 0 7\r\n3 0 1 2 1 1",
        PLY_TRIANGLE "0 0 0 1 0 0 0 1 0 \n3 0 1 2",
        PLY_TRIANGLE
        "comment vertices\n0 0 0\n# 2\n1 0 0 # b\n0 1 0\nobj_info x\n3 0 1 2\ncomment\n",
        PLY_TRIANGLE "0 0 0 { first }\n1 0\n0 // second\n{ 3 }\n0 1 0\n// faces\n3 0 1 2 {}\n",
        PLY_TEXT "element vertex 3\n" PLY_XYZ PLY_FACES "element face 1\n" PLY_FACES
                 "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
    };
    for (size_t i = 0; i < GN_COUNT(files); i++) {
        load("a.ply", files[i]);
        assert_true(front_area() == 0.5 && last.warnings == 0);
    }
    /* Extra values do not stand in for rows that a cut file lacks. */
    check_write("a.ply", PLY_TRIANGLE "0 0 0 7\n1 0 0 7\n0 1 0 7\n");
    assert_false(try_load((gn_load_desc){.path = "a.ply"}));
    check_write_bytes("a.ply", PLY_TEXT "comment a\0b\n", sizeof PLY_TEXT + 11);
    assert_false(try_load((gn_load_desc){.path = "a.ply"}));
    assert_says(last.err.message, "line 3: a zero byte");
}

static void ply_edges_and_faces_have_colours(void **state)
{
    (void)state;
    load("a.ply", PLY_TEXT "element vertex 3\n" PLY_XYZ "element edge 2\nproperty int vertex1\n"
                           "property int vertex2\n" PLY_RGB
                           "end_header\n-9 0 0\n0 0 0\n9 0 0\n0 1 255 0 0\n1 2 0 0 255\n");
    const gn_geometry *rods = &mesh_of(0)->geometry;
    size_t checked = 0;
    for (size_t v = 0; v < rods->vertex_count; v++) {
        const float x = rods->positions[3 * v];
        if (fabsf(x) > 8) {
            CHECK_FLOATS(mesh_of(0)->colors + 4 * v, x<0, 0, x> 0, 1);
            checked++;
        }
    }
    assert_true(checked >= 6);

    const char *const vertex_colors[] = {"192 192 192", "0 255 0"};
    for (int painted = 0; painted < 2; painted++) {
        char text[512];
        const char *c = vertex_colors[painted];
        snprintf(text, sizeof text,
                 PLY_TEXT "element vertex 3\n" PLY_XYZ PLY_RGB "element face 1\n" PLY_FACES PLY_RGB
                          "end_header\n0 0 0 %s\n1 0 0 %s\n0 1 0 %s\n3 0 1 2 255 0 0\n",
                 c, c, c);
        load("a.ply", text);
        CHECK_FLOATS(mesh_of(0)->colors, !painted, painted, 0, 1);
    }
}

/* Two facets: the first has a corner at (1, 0, 0), and the second lies above it. */
static void load_stl(const char *header, unsigned first_bits, unsigned second_bits)
{
    buffer b = {.size = 80};
    memcpy(b.bytes, header, strlen(header));
    put(&b, 2, 4, false);
    for (int facet = 0; facet < 2; facet++) {
        for (int k = 0; k < 12; k++)
            put(&b, k == 6 || k == 10 || (facet && k % 3 == 2) ? 0x3F800000 : 0, 4, false);
        put(&b, facet ? second_bits : first_bits, 2, false);
    }
    load_bytes("a.stl", b.bytes, b.size);
}

static void meshlabs_stl_has_colours_in_either_order(void **state)
{
    (void)state;
    const char *const materialise = "COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f";
    const struct {
        const char *header;
        unsigned first_bits, second_bits;
    } red[] = {
        {materialise, 0x801F, 0xFC00},
        {materialise, 0x801F, 0x801F},
        {"COLOR=\1\1\1\xff", 0x801F, 0xFC00},
        {"VCG", 0xFC00, 0x801F},
    };
    for (size_t i = 0; i < GN_COUNT(red); i++) {
        load_stl(red[i].header, red[i].first_bits, red[i].second_bits);
        CHECK_FLOATS(mesh_of(0)->colors + 4 * vertex_at(1, 0, 0), 1, 0, 0, 1);
    }
    load_stl(materialise, 0, 0);
    assert_null(mesh_of(0)->colors);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_d_of_the_colour_image_means_its_alpha),
        cmocka_unit_test(blenders_metals_are_metallic),
        cmocka_unit_test(roughness_and_metallic_maps_share_a_texture),
        cmocka_unit_test(ni_and_ks_set_the_reflectance),
        cmocka_unit_test(closed_glass_is_solid),
        cmocka_unit_test(options_may_follow_a_maps_name),
        cmocka_unit_test(an_unused_kd_does_not_darken_a_texture),
        cmocka_unit_test(a_renamed_model_finds_its_materials),
        cmocka_unit_test(a_texture_wins_over_vertex_colours_if_it_can_be_drawn),
        cmocka_unit_test(ply_rows_may_have_extra_values_and_comments),
        cmocka_unit_test(ply_edges_and_faces_have_colours),
        cmocka_unit_test_teardown(meshlabs_stl_has_colours_in_either_order, release_last),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
