/* What a glTF file asks of its reader, and the messages for what gnomon cannot read. */
#include "tests/formats/gltf_writer.h"

static char warnings[2048];

static void collect(void *user, const char *message)
{
    (void)user;
    APPEND(warnings, "%s\n", message);
}

static const char *warnings_of(document *d, const char *body)
{
    gn_load_desc desc = write_glb(d, body);
    desc.warn = collect;
    *warnings = '\0';
    gn_scene_destroy(load_desc(desc));
    return warnings;
}

static gn_load_desc in_memory(const char *text)
{
    return (gn_load_desc){.path = "model", .data = text, .size = strlen(text)};
}

static void min_version_may_not_pass_2_0(void **state)
{
    (void)state;
    /* Of two members with one name, the later counts. */
#define NEEDING(version) "'asset':{'version':'2.11','minVersion':'" version "'}," NODE "," MESH
    assert_string_equal(warnings_of(triangle(), NEEDING("2.0")), "");
    expect_refusal(write_glb(triangle(), NEEDING("2.1")), GN_ERR_INPUT, "\"minVersion\" is 2.1");
    expect_refusal(write_glb(triangle(), NEEDING("2.10")), GN_ERR_INPUT, "\"minVersion\" is 2.10");
    expect_refusal(write_glb(triangle(), "'asset':{'version':1}"), GN_ERR_UNSUPPORTED, "glTF 1");
}

static void only_extensions_that_change_the_look_are_warned_of(void **state)
{
    (void)state;
    assert_string_equal(warnings_of(triangle(), NODE
                                    "," MESH
                                    ",'extensionsUsed':['ACME_x','KHR_xmp_json_ld','KHR_materials_"
                                    "variants','KHR_materials_unlit','KHR_texture_basisu']"),
                        "");
    const char *body = NODE
        "," MESH
        ",'extensionsUsed':['KHR_materials_diffuse_transmission','ACME_x','KHR_animation_pointer']";
    assert_says(warnings_of(triangle(), body),
                ": KHR_materials_diffuse_transmission, KHR_animation_pointer\n");
    gn_load_desc strict = write_glb(triangle(), body);
    strict.strict = true;
    expect_refusal(strict, GN_ERR_INPUT, "KHR_materials_diffuse_transmission");
}

#define WITH_MATERIAL(members)                                                                     \
    PRIMITIVE("'attributes':{'POSITION':0},'material':0") ",'materials':[{" members "}]"
#define TEXTURED WITH_MATERIAL("'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}")

static void ktx2_and_usd_are_named(void **state)
{
    (void)state;
    const char *extended =
        TEXTURED ",'textures':[{'extensions':{'KHR_texture_basisu':{'source':0}}}]";
    assert_says(warnings_of(triangle(), extended), "KTX2");
    const char *plain =
        TEXTURED ",'textures':[{'source':0}],'images':[{'uri':'data:,%ABKTX 20%BB'}]";
    assert_says(warnings_of(triangle(), plain), "KTX2");

    expect_refusal(in_memory("#usda 1.0\n"), GN_ERR_INPUT, "USD");
    expect_refusal(in_memory("PXR-USDC"), GN_ERR_INPUT, "USD");
    check_write("model.usdz", "PK\3\4");
    expect_refusal((gn_load_desc){.path = "model.usdz"}, GN_ERR_INPUT, "USD");
}

static void any_alpha_cutoff_is_kept(void **state)
{
    (void)state;
    gn_scene *scene = load(triangle(), WITH_MATERIAL("'alphaMode':'MASK','alphaCutoff':1.5"));
    assert_int_equal(first_material(scene)->alpha_mode, GN_ALPHA_CUTOUT);
    assert_true(first_material(scene)->alpha_cutoff == 1.5F);
    gn_scene_destroy(scene);
}

static void a_hidden_node_hides_its_descendants(void **state)
{
    (void)state;
#define VISIBLE(flag) "'extensions':{'KHR_node_visibility':{'visible':" flag "}}"
    gn_scene *scene =
        load(triangle(),
             MESH ",'nodes':[{'mesh':0," VISIBLE("true") "},{'mesh':0,'children':[0]," VISIBLE(
                 "false") "},{'mesh':0,'translation':[5,0,0]," VISIBLE("true") "}]");
    assert_int_equal(gn_scene_get_info(scene).object_count, 1);
    expect_vec3(object_box(scene, 1).min, 5, 0, 0);
    gn_scene_destroy(scene);
}

static void files_that_nothing_draws_are_listed(void **state)
{
    (void)state;
    document *d = triangle();
    check_write(
        "model.gltf",
        write_json(d, NODE "," MESH ",'images':[{'uri':'spare%20map.png'},{'uri':'missing.png'},7]",
                   "model.bin"));
    check_write_bytes("model.bin", d->buffer, d->size);
    check_write("spare map.png", "never opened");
    gn_scene *scene = load_desc((gn_load_desc){.path = "model.gltf", .strict = true});
    const gn_scene_info info = gn_scene_get_info(scene);
    assert_int_equal(info.file_count, 3);
    assert_non_null(strstr(info.files[2], "/spare map.png"));
    gn_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(min_version_may_not_pass_2_0),
        cmocka_unit_test(only_extensions_that_change_the_look_are_warned_of),
        cmocka_unit_test(ktx2_and_usd_are_named),
        cmocka_unit_test(any_alpha_cutoff_is_kept),
        cmocka_unit_test(a_hidden_node_hides_its_descendants),
        cmocka_unit_test(files_that_nothing_draws_are_listed),
    };
    return cmocka_run_group_tests(tests, check_enter_scratch, check_leave_scratch);
}
