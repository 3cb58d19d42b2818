/* glTF's data, meshes, nodes and materials, against values worked out from the specification. */
#include "base/vec.h"
#include "tests/formats/gltf_writer.h"

#include <meshoptimizer.h>

static void expect_box(gn_scene *scene, gn_vec3 min, gn_vec3 max)
{
    expect_vec3(object_box(scene, 1).min, min.x, min.y, min.z);
    expect_vec3(object_box(scene, 1).max, max.x, max.y, max.z);
    gn_scene_destroy(scene);
}

#define SECOND_ACCESSOR PRIMITIVE("'attributes':{'POSITION':1}")

static void every_component_type_is_scaled(void **state)
{
    (void)state;
    const struct {
        int type;
        const void *data;
        size_t size;
        double low, high, largest;
    } cases[] = {
        {I8, DATA(int8_t, -128, 0, 0, 0, 127, 0, 0, 0, 1), -128, 127, 127},
        {U8, DATA(uint8_t, 0, 0, 0, 0, 204, 0, 0, 0, 1), 0, 204, 255},
        {I16, DATA(int16_t, -300, 0, 0, 0, 32767, 0, 0, 0, 1), -300, 32767, 32767},
        {U16, DATA(uint16_t, 0, 0, 0, 0, 40000, 0, 0, 0, 1), 0, 40000, 65535},
    };
    for (size_t i = 0; i < 2 * GN_COUNT(cases); i++) {
        const bool normalized = i % 2;
        const double unit = normalized ? cases[i / 2].largest : 1;
        const double low = cases[i / 2].low / unit;
        document *d = triangle();
        add_data(d, cases[i / 2].type, 3, cases[i / 2].data, cases[i / 2].size,
                 normalized ? ",'normalized':true" : "");
        expect_box(load(d, SECOND_ACCESSOR), (gn_vec3){normalized ? fmax(low, -1) : low, 0, 0},
                   (gn_vec3){0, cases[i / 2].high / unit, 1 / unit});
    }
}

static void interleaved_and_sparse_data(void **state)
{
    (void)state;
    document *d = triangle();
    add_view(d, DATA(float, 9, 0, 0, 0, 9, 2, 0, 0, 9, 0, 3, 0), ",'byteStride':16");
    add_accessor(d, "'bufferView':1,'byteOffset':4,'componentType':5126,'type':'VEC3','count':3");
    expect_box(load(d, SECOND_ACCESSOR), (gn_vec3){0}, (gn_vec3){2, 3, 0});

    for (int dense = 0; dense < 2; dense++) {
        d = triangle();
        add_view(d, DATA(uint8_t, 0, 2), "");
        add_view(d, DATA(float, 0, 0, 1, 0, 5, 7), "");
        add_accessor(d,
                     "'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':2,"
                     "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':2}}");
        d->accessors[strlen(d->accessors) - 1] = '\0';
        APPEND(d->accessors, dense ? ",'bufferView':0}" : "}");
        expect_box(load(d, SECOND_ACCESSOR), (gn_vec3){0}, (gn_vec3){dense, 5, 7});
    }
}

static void compressed_views(void **state)
{
    (void)state;
    uint8_t packed[512];
    const float positions[] = {0, 0, 0, 4, 0, 0, 0, 6, 0};
    document *d = triangle();
    const size_t size = meshopt_encodeVertexBuffer(packed, sizeof packed, positions, 3, 12);
    char more[256];
    snprintf(more, sizeof more,
             ",'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':%zu,"
             "'byteLength':%zu,'byteStride':12,'count':3,'mode':'ATTRIBUTES'}}",
             d->size, size);
    add_view(d, packed, size, more);
    add_accessor(d, "'bufferView':1,'componentType':5126,'type':'VEC3','count':3");
    expect_box(load(d, SECOND_ACCESSOR), (gn_vec3){0}, (gn_vec3){4, 6, 0});
    d->buffer[36] = 0;
    expect_refusal(write_glb(d, SECOND_ACCESSOR), GN_ERR_INPUT, "bufferViews[1]: the compressed");
}

static void uris_are_decoded(void **state)
{
    (void)state;
    document *d = triangle();
    check_write_bytes("a b+ü%.bin", d->buffer, d->size);
    const char *const uris[] = {
        "a%20b+%C3%bc%25.bin",
        "a b+ü%.bin",
        "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA",
        "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAA==",
        "data:;base64,AAAAAAAAAAAAA\\nAAAAA%43APwAAAAAAAAAAAAAAAAAAgD8AAAAA",
        "data:a\\/b;c=d;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"};
    for (size_t i = 0; i < GN_COUNT(uris); i++) {
        check_write("model.GLTF", write_json(d, NODE "," MESH, uris[i]));
        expect_box(load_desc((gn_load_desc){.path = "model.GLTF"}), (gn_vec3){0},
                   (gn_vec3){1, 1, 0});
    }
}

static void data_uris_leave_messages_true(void **state)
{
    (void)state;
    const gn_load_desc desc = {.path = "model.gltf"};
    check_write("model.gltf", "{\"uri\": \"data:;base64,AAAAAAAAAAAAAAAA\", ?}");
    expect_refusal(desc, GN_ERR_INPUT, "line 1, column 42");
    check_write("model.gltf", write_json(triangle(), NODE "," MESH, "data:;base64,AAAAA#0"));
    expect_refusal(desc, GN_ERR_INPUT, "not base64 at character 5");
    check_write("model.gltf", write_json(triangle(), NODE "," MESH, "data:;base64,#0"));
    expect_refusal(desc, GN_ERR_INPUT, "not base64 at character 0");
}

/* Of the triangles as seen from +Z, so that one wound the wrong way counts against it. */
static double signed_area(const gn_geometry *geometry)
{
    double area = 0;
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        gn_vec3 p[3];
        for (size_t c = 0; c < 3; c++)
            p[c] = gn_vec3_from(
                geometry->positions +
                3 * (size_t)(geometry->bases[t] + (geometry->corners[t] >> 8 * c & 255)));
        area += gn_cross(gn_sub(p[1], p[0]), gn_sub(p[2], p[0])).z / 2;
    }
    return area;
}

static gn_scene *load_mode(int mode, const char *indices)
{
    document *d = triangle();
    add_floats(d, 3, DATA(float, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0));
    add_data(d, U16, 1, DATA(uint16_t, 0, 1, 3, 2), "");
    char body[256];
    snprintf(body, sizeof body, PRIMITIVE("'attributes':{'POSITION':1},'mode':%d%s"), mode,
             indices);
    return load(d, body);
}

static void every_primitive_mode(void **state)
{
    (void)state;
    gn_scene *scenes[7];
    const gn_geometry *shapes[7];
    for (int mode = 0; mode < 7; mode++) {
        scenes[mode] = load_mode(mode, mode == 5 ? "" : ",'indices':2");
        shapes[mode] = &scenes[mode]->meshes.items[0].geometry;
    }
    assert_true(shapes[0]->point_radius > 0 && shapes[0]->vertex_count == 4);
    const uint32_t per_line = shapes[1]->triangle_count / 2;
    assert_int_equal(shapes[2]->triangle_count, 4 * per_line);
    assert_int_equal(shapes[3]->triangle_count, 3 * per_line);
    assert_near(signed_area(shapes[4]), 0.5, 1e-6);
    assert_near(signed_area(shapes[5]), 1, 1e-6);
    assert_near(signed_area(shapes[6]), 1, 1e-6);
    for (int mode = 0; mode < 7; mode++)
        gn_scene_destroy(scenes[mode]);
}

static void nodes_compose_and_share_meshes(void **state)
{
    (void)state;
    gn_scene *scene =
        load(triangle(),
             MESH ",'scene':1,'scenes':[{'nodes':[3]},{'nodes':[1]}],'nodes':["
                  "{'mesh':0,'name':'é','scale':[2,3,1],'rotation':[0,0,0.70710678,0.70710678]},"
                  "{'children':[0,2],'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,10,20,30,1]},"
                  "{'mesh':0},{'mesh':0}]");
    assert_int_equal(scene->objects.count, 2);
    assert_int_equal(scene->meshes.count, 1);
    assert_string_equal(scene->objects.items[0].name, "é");
    expect_box(scene, (gn_vec3){7, 20, 30}, (gn_vec3){10, 22, 30});
}

static void instances_apply_before_their_node(void **state)
{
    (void)state;
    document *d = triangle();
    gn_scene *scene = load(d, MESH ",'nodes':[{'mesh':0,'scale':[2,2,2],'extensions':{"
                                   "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}]");
    assert_int_equal(scene->objects.count, 3);
    expect_vec3(object_box(scene, 2).max, 4, 2, 0);
    expect_vec3(object_box(scene, 3).max, 2, 4, 0);
    gn_scene_destroy(scene);
}

static void lights_and_cameras_face_down_z(void **state)
{
    (void)state;
    gn_scene *scene = load(
        triangle(), MESH
        ",'nodes':[{'mesh':0},{'translation':[5,0,0],'scale':[3,3,3],'camera':0,"
        "'rotation':[0,0.70710678,0,0.70710678],'extensions':{'KHR_lights_punctual':{'light':0}}},"
        "{'camera':1}],'cameras':[{'type':'perspective','perspective':{'yfov':0.5235987756}},"
        "{'type':'orthographic','orthographic':{'xmag':1,'ymag':4}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'spot','intensity':6.2831853,"
        "'range':9,'spot':{'outerConeAngle':1.57079637}}]}}");
    const gn_light *light = &scene->lights.items[0];
    expect_vec3(light->position, 5, 0, 0);
    expect_vec3(light->direction, -1, 0, 0);
    expect_vec3((gn_vec3){light->intensity, light->range, light->outer_angle}, 2, 9, 90);
    const gn_camera *cameras = scene->cameras.items;
    expect_vec3(cameras[0].target, 0.5, 0, 0);
    assert_near(cameras[0].fov, 30, 1e-5);
    assert_near(cameras[1].ortho_height, 8, 0);
    gn_scene_destroy(scene);
}

static gn_scene *load_material(const char *members, uint8_t vertex_alpha)
{
    document *d = triangle();
    add_floats(d, 2, DATA(float, 7, 7, 7, 7, 7, 7));
    add_data(d, U8, 4, DATA(uint8_t, 9, 9, 9, 255, 9, 9, 9, 255, 9, 9, 9, vertex_alpha),
             ",'normalized':true");
    add_view(d, TGA_TEXEL, "");
    char body[2048];
    snprintf(
        body, sizeof body,
        PRIMITIVE(
            "'attributes':{'POSITION':0,'TEXCOORD_2':1,'COLOR_0':2},'material':0") ","
                                                                                   "'images':[{'"
                                                                                   "bufferView':3},"
                                                                                   "{'uri':'data:,%"
                                                                                   "%89PNG'}],"
                                                                                   "'samplers':[{'"
                                                                                   "wrapS':33071,'"
                                                                                   "wrapT':33648,'"
                                                                                   "magFilter':"
                                                                                   "9728,'"
                                                                                   "minFilter':"
                                                                                   "9729}],"
                                                                                   "'textures':[{'"
                                                                                   "source':0,'"
                                                                                   "sampler':0},{'"
                                                                                   "source':1}],"
                                                                                   "'materials':[{%"
                                                                                   "s},{'"
                                                                                   "normalTexture':"
                                                                                   "{'index':1}}]",
        members);
    return load(d, body);
}

static void samplers_and_uv_sets(void **state)
{
    (void)state;
    gn_scene *scene =
        load_material("'pbrMetallicRoughness':{'baseColorTexture':{'index':0,'extensions':{'KHR_"
                      "texture_transform':"
                      "{'texCoord':2,'offset':[5,6],'scale':[2,3],'rotation':1.5707963268}}}}",
                      255);
    const gn_sampler *map = &first_material(scene)->maps[GN_MAP_COLOR];
    assert_true(map->wrap_u == GN_WRAP_CLAMP && map->wrap_v == GN_WRAP_MIRROR && map->nearest &&
                map->no_mipmaps);
    expect_vec3(gn_vec3_from(map->uv_matrix[0]), 0, 3, 5);
    expect_vec3(gn_vec3_from(map->uv_matrix[1]), -2, 0, 6);
    assert_near(scene->meshes.items[0].uvs[map->uv_set][0], 7, 0);
    assert_int_equal(scene->textures.count, 1); /* the corrupt image is not drawn, nor read */
    assert_int_equal(scene->textures.items[0].texels[0], 0xff0a141e);
    gn_scene_destroy(scene);
}

static void material_extensions(void **state)
{
    (void)state;
    gn_scene *scene = load_material(
        "'emissiveFactor':[1,0.5,0],'emissiveTexture':{'index':0},'occlusionTexture':{'index':0},"
        "'extensions':{'KHR_materials_emissive_strength':{'emissiveStrength':4},"
        "'KHR_materials_transmission':{'transmissionFactor':0.75},"
        "'KHR_materials_pbrSpecularGlossiness':{'glossinessFactor':0.75,"
        "'specularGlossinessTexture':{'index':0}}}",
        255);
    const gn_material *m = first_material(scene);
    expect_vec3((gn_vec3){m->emissive.g, m->transmission, m->roughness}, 2, 0.75, 0.25);
    assert_true(m->specular_glossiness && !m->double_sided);
    assert_int_equal(m->maps[GN_MAP_METAL_ROUGHNESS].texture, m->maps[GN_MAP_EMISSIVE].texture);
    assert_false(scene->textures.items[m->maps[GN_MAP_EMISSIVE].texture - 1].linear);
    assert_true(scene->textures.items[m->maps[GN_MAP_OCCLUSION].texture - 1].linear);
    gn_scene_destroy(scene);
}

static void lobe_extensions(void **state)
{
    (void)state;
    gn_scene *scene = load_material(
        "'extensions':{'KHR_materials_ior':{'ior':0},"
        "'KHR_materials_specular':{'specularFactor':0.5,'specularColorFactor':[3,2,1],"
        "'specularTexture':{'index':0},'specularColorTexture':{'index':0}},"
        "'KHR_materials_anisotropy':{'anisotropyStrength':0.25,'anisotropyRotation':1.5707963268,"
        "'anisotropyTexture':{'index':0}},"
        "'KHR_materials_iridescence':{'iridescenceFactor':1,'iridescenceIor':2,"
        "'iridescenceThicknessMinimum':900,'iridescenceTexture':{'index':0},"
        "'iridescenceThicknessTexture':{'index':0}},"
        "'KHR_materials_sheen':{'sheenColorFactor':[0,7,0],'sheenRoughnessFactor':0.75,"
        "'sheenColorTexture':{'index':0},'sheenRoughnessTexture':{'index':0}},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':0.5,'clearcoatRoughnessFactor':0.125,"
        "'clearcoatTexture':{'index':0},'clearcoatRoughnessTexture':{'index':0},"
        "'clearcoatNormalTexture':{'index':0,'scale':-2,"
        "'extensions':{'KHR_texture_transform':{'scale':[4,4]}}}}}",
        255);
    const gn_material *m = first_material(scene);
    expect_vec3((gn_vec3){m->ior, m->specular_weight, m->specular_tint.r}, GN_MAX_IOR, 0.5, 3);
    expect_vec3((gn_vec3){m->anisotropy, m->anisotropy_rotation, m->iridescence}, 0.25, 90, 1);
    expect_vec3(
        (gn_vec3){m->iridescence_ior, m->iridescence_least_thickness, m->iridescence_thickness}, 2,
        900, 400);
    expect_vec3((gn_vec3){m->sheen_color.g, m->sheen_roughness, m->clearcoat}, 1, 0.75, 0.5);
    expect_vec3((gn_vec3){m->clearcoat_roughness, m->clearcoat_normal_scale,
                          m->maps[GN_MAP_CLEARCOAT_NORMAL].uv_matrix[0][0]},
                0.125, -2, 4);
    for (gn_map map = GN_MAP_SPECULAR_WEIGHT; map <= GN_MAP_CLEARCOAT_NORMAL; map++) {
        assert_true(m->maps[map].texture);
        assert_int_equal(scene->textures.items[m->maps[map].texture - 1].linear,
                         map != GN_MAP_SPECULAR_TINT && map != GN_MAP_SHEEN_COLOR);
    }
    gn_scene_destroy(scene);
}

static void only_solid_materials_become_opaque(void **state)
{
    (void)state;
#define FADED ",'pbrMetallicRoughness':{'baseColorFactor':[1,1,1,0.6]}"
    const struct {
        const char *members;
        uint8_t vertex_alpha;
        gn_alpha_mode mode;
    } cases[] = {
        {"'alphaMode':'BLEND','pbrMetallicRoughness':{'baseColorTexture':{'index':0}}", 255,
         GN_ALPHA_OPAQUE},
        {"'alphaMode':'BLEND'", 254, GN_ALPHA_BLEND},
        {"'alphaMode':'BLEND'" FADED, 255, GN_ALPHA_BLEND},
        {"'alphaMode':'MASK'" FADED, 255, GN_ALPHA_OPAQUE},
        {"'alphaMode':'MASK','alphaCutoff':0.7" FADED, 255, GN_ALPHA_CUTOUT},
    };
    for (size_t i = 0; i < GN_COUNT(cases); i++) {
        gn_scene *scene = load_material(cases[i].members, cases[i].vertex_alpha);
        assert_int_equal(first_material(scene)->alpha_mode, cases[i].mode);
        gn_scene_destroy(scene);
    }
}

static void bad_files_name_place_and_cause(void **state)
{
    (void)state;
    const struct {
        const char *body;
        gn_status status;
        const char *words;
    } cases[] = {
        {MESH, GN_ERR_INPUT, "nothing to draw"},
        {MESH ",'nodes':[{'mesh':1}]", GN_ERR_INPUT, "nodes[0]: meshes[1] does not exist"},
        {MESH ",'nodes':[{'mesh':-1}]", GN_ERR_INPUT, "meshes[-1] does not exist"},
        {MESH ",'nodes':[{'mesh':0,'scale':[1,1]}]", GN_ERR_INPUT, "\"scale\" must be 3 numbers"},
        {MESH ",'nodes':[{'mesh':0,'children':[0]}]", GN_ERR_INPUT, "cycle"},
        {MESH ",'nodes':[{'children':[1]},{'children':[0]}]", GN_ERR_INPUT, "cycle"},
        {MESH ",'nodes':[{'children':[1,1]},{'mesh':0}]", GN_ERR_INPUT, "nodes[1]: is a child of"},
        {MESH ",'nodes':[{'mesh':0,'scale':[NaN,1,1]}]", GN_ERR_INPUT, "line 1, column"},
        {PRIMITIVE("'attributes':{'POSITION':0},'indices':1"), GN_ERR_INPUT, "index 3 is out of"},
        {PRIMITIVE("'attributes':{'POSITION':0},'mode':7"), GN_ERR_INPUT, "\"mode\" cannot be 7"},
        {PRIMITIVE("'attributes':{'POSITION':1}"), GN_ERR_INPUT, "accessors[1]: has 1 components"},
        {PRIMITIVE("'attributes':{'POSITION':2}"), GN_ERR_INPUT, "meshes[0]: the position"},
        {PRIMITIVE("'attributes':{'POSITION':3}"), GN_ERR_INPUT, "2000000000 elements do not fit"},
        {PRIMITIVE("'attributes':{'POSITION':4}"), GN_ERR_LIMIT, "accessors[4]"},
        {PRIMITIVE("'attributes':{'POSITION':0,'NORMAL':5}"), GN_ERR_INPUT, "NORMAL has 2"},
        {"'extensionsRequired':['ACME_x']," NODE "," MESH, GN_ERR_INPUT, "ACME_x"},
        {"'extensionsRequired':['KHR_materials_diffuse_transmission']", GN_ERR_INPUT,
         "KHR_materials_diffuse_transmission"},
        {"'extensionsRequired':['KHR_texture_basisu']", GN_ERR_INPUT, "KTX2"},
    };
    document *d = triangle();
    add_data(d, U8, 1, DATA(uint8_t, 0, 1, 3), "");
    add_floats(d, 3, DATA(float, 0, 0, 0, 1, 0, 0, 0, NAN, 0));
    add_accessor(d, "'bufferView':0,'componentType':5126,'type':'VEC3','count':2000000000");
    add_accessor(d, "'componentType':5126,'type':'VEC3','count':200000000");
    add_accessor(d, "'bufferView':0,'componentType':5126,'type':'VEC3','count':2");
    for (size_t i = 0; i < GN_COUNT(cases); i++)
        expect_refusal(write_glb(d, cases[i].body), cases[i].status, cases[i].words);
}

static gn_load_desc chain_of_nodes(int depth)
{
    static char body[32768];
    snprintf(body, sizeof body, MESH ",'nodes':[{'mesh':0}");
    for (int i = 1; i < depth; i++)
        APPEND(body, ",{'children':[%d]}", i - 1);
    APPEND(body, "]");
    return write_glb(triangle(), body);
}

static void nesting_stops_at_its_limit(void **state)
{
    (void)state;
    expect_box(load_desc(chain_of_nodes(GN_MAX_NESTING)), (gn_vec3){0}, (gn_vec3){1, 1, 0});
    expect_refusal(chain_of_nodes(GN_MAX_NESTING + 1), GN_ERR_LIMIT, "nested");
}

static void a_file_cut_at_any_byte_is_refused(void **state)
{
    (void)state;
    document *d = triangle();
    gn_load_desc glb = write_glb(d, NODE "," MESH);
    while (glb.size-- > 0)
        expect_refusal(glb, GN_ERR_INPUT, "");

    const gn_load_desc file = {.path = "cut.gltf"};
    const char *json = write_json(d, NODE "," MESH, "cut.bin");
    check_write_bytes("cut.bin", d->buffer, d->size);
    for (size_t size = 0; size < strlen(json); size++) {
        check_write_bytes(file.path, json, size);
        expect_refusal(file, GN_ERR_INPUT, "");
    }
    check_write(file.path, json);
    for (size_t size = 0; size < d->size; size++) {
        check_write_bytes("cut.bin", d->buffer, size);
        expect_refusal(file, GN_ERR_INPUT, "cut.bin is cut short");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_component_type_is_scaled),
        cmocka_unit_test(interleaved_and_sparse_data),
        cmocka_unit_test(compressed_views),
        cmocka_unit_test(uris_are_decoded),
        cmocka_unit_test(data_uris_leave_messages_true),
        cmocka_unit_test(every_primitive_mode),
        cmocka_unit_test(nodes_compose_and_share_meshes),
        cmocka_unit_test(instances_apply_before_their_node),
        cmocka_unit_test(lights_and_cameras_face_down_z),
        cmocka_unit_test(samplers_and_uv_sets),
        cmocka_unit_test(material_extensions),
        cmocka_unit_test(lobe_extensions),
        cmocka_unit_test(only_solid_materials_become_opaque),
        cmocka_unit_test(bad_files_name_place_and_cause),
        cmocka_unit_test(nesting_stops_at_its_limit),
        cmocka_unit_test(a_file_cut_at_any_byte_is_refused),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
