/* Which files a model reaches. Everything here, "outside" too, lies in the scratch folder. */
#include "tests/formats/gltf_writer.h"

#include "scenes/source.h"

#include <limits.h>

static char warning[1024];

static void keep_warning(void *user, const char *message)
{
    (void)user;
    snprintf(warning, sizeof warning, "%s", message);
}

static int make_folders(void **state)
{
    if (check_enter_scratch(state) != 0)
        return -1;
    check_write_bytes("upload/Maps/brick.tga", TGA_TEXEL);
    check_write_bytes("upload2/secret.tga", TGA_TEXEL);
    check_write("upload/text.tga", "version 1 of a pointer to a large file");
    return symlink("../upload2/secret.tga", "upload/link.tga") |
           symlink("../upload2", "upload/door") | symlink("Maps/brick.tga", "upload/inner.tga") |
           symlink("loop", "upload/loop") | mkfifo("upload/pipe.tga", 0600);
}

static gn_load_desc in_memory(const char *uri)
{
    char body[2 * PATH_MAX];
    snprintf(
        body, sizeof body,
        PRIMITIVE("'attributes':{'POSITION':0},'material':0") ",'images':[{'uri':'%s'}],"
                                                              "'textures':[{'source':0}],"
                                                              "'materials':[{'emissiveFactor':[1,1,"
                                                              "1],'emissiveTexture':{'index':0}}]",
        uri);
    gn_load_desc desc = write_glb(triangle(), body);
    desc.path = "upload/model.glb";
    desc.warn = keep_warning;
    return desc;
}

static gn_load_desc on_disk(const char *uri)
{
    gn_load_desc desc = in_memory(uri);
    check_write_bytes(desc.path, desc.data, desc.size);
    desc.data = NULL;
    desc.size = 0;
    return desc;
}

/* A model that does not reach its texture is warned, and does not glow white for lack of it. */
static bool reaches(gn_load_desc desc)
{
    warning[0] = '\0';
    gn_scene *scene = load_desc(desc);
    const bool reached = first_material(scene)->maps[GN_MAP_EMISSIVE].texture != 0;
    assert_int_equal(warning[0] == '\0', reached);
    assert_near(first_material(scene)->emissive.r, reached, 0);
    if (reached)
        assert_non_null(strstr(scene->source->files.items[scene->source->files.count - 1], ".tga"));
    gn_scene_destroy(scene);
    return reached;
}

static void paths_of_other_machines_are_found(void **state)
{
    (void)state;
    const char *const uris[] = {
        "Maps/brick.tga",
        "./maps//BRICK.TGA",
        "Maps\\\\brick.tga",
        "../../Maps/brick.tga",
        "C:\\\\Art\\\\maps\\\\brick.tga",
        "/no/such/Maps/brick.tga",
        "file:///x/Maps/brick.tga",
        "inner.tga",
        "../upload/Maps/brick.tga",
    };
    for (size_t i = 0; i < GN_COUNT(uris); i++)
        if (!reaches(on_disk(uris[i])))
            fail_msg("%s", warning);
}

static void other_folders_need_allowing(void **state)
{
    char absolute[PATH_MAX];
    snprintf(absolute, sizeof absolute, "%s/upload2/secret.tga", (const char *)*state);
    const char *const uris[] = {"../upload2/secret.tga",
                                "%2e%2e%2Fupload2/secret.tga",
                                "..\\\\UPLOAD2\\\\secret.tga",
                                "Maps/../../upload2/secret.tga",
                                "link.tga",
                                "door/secret.tga",
                                absolute};
    for (size_t i = 0; i < GN_COUNT(uris); i++) {
        gn_load_desc desc = on_disk(uris[i]);
        assert_false(reaches(desc));
        assert_says(warning, "--allow-folder");
        desc.folders = (const char *[]){"upload2"};
        desc.folder_count = 1;
        assert_true(reaches(desc));
    }
}

static void a_refusal_does_not_tell_what_exists(void **state)
{
    (void)state;
    char present[sizeof warning];
    assert_false(reaches(on_disk("../upload2/secret.tga")));
    memcpy(present, warning, sizeof present);
    assert_false(reaches(on_disk("../upload2/absent.tga")));
    assert_string_equal(strstr(present, ".tga"), strstr(warning, ".tga"));
}

static void what_is_no_image_is_a_warning_unless_strict(void **state)
{
    (void)state;
    const char *const uris[] = {"gone.tga", "pipe.tga", "Maps", "loop", "text.tga"};
    for (size_t i = 0; i < GN_COUNT(uris); i++) {
        gn_load_desc desc = on_disk(uris[i]);
        assert_false(reaches(desc));
        assert_says(warning, uris[i]);
        desc.strict = true;
        expect_refusal(desc, GN_ERR_INPUT, uris[i]);
    }
    expect_refusal((gn_load_desc){.path = "upload/pipe.tga"}, GN_ERR_INPUT, "regular file");
}

static void buffers_are_confined_too(void **state)
{
    (void)state;
    document *d = triangle();
    check_write_bytes("upload2/data.bin", d->buffer, d->size);
    check_write("upload/model.gltf", write_json(d, NODE "," MESH, "../upload2/data.bin"));
    expect_refusal((gn_load_desc){.path = "upload/model.gltf"}, GN_ERR_INPUT, "--allow-folder");
}

static void a_model_in_memory_reaches_nothing(void **state)
{
    (void)state;
    gn_load_desc desc = in_memory("Maps/brick.tga");
    desc.folders = (const char *[]){"upload"};
    desc.folder_count = 1;
    assert_false(reaches(desc));
}

static const char *convert(void *user, const char *path, gn_error *err)
{
    (void)err;
    assert_string_equal(path, "upload/model.FBX");
    const gn_load_desc copy = in_memory(user);
    check_write_bytes("converted/copy.glb", copy.data, copy.size);
    return "converted/copy.glb";
}

static void a_converted_copy_reaches_what_the_original_may(void **state)
{
    (void)state;
    gn_load_desc desc = {.path = "upload/model.FBX", .warn = keep_warning};
    check_write(desc.path, "Kaydara FBX Binary");
    expect_refusal(desc, GN_ERR_UNSUPPORTED, "converted");
    desc.convert = convert;
    desc.user = "Maps/brick.tga";
    assert_true(reaches(desc));
    desc.user = "../upload2/secret.tga";
    assert_false(reaches(desc));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_of_other_machines_are_found),
        cmocka_unit_test(other_folders_need_allowing),
        cmocka_unit_test(a_refusal_does_not_tell_what_exists),
        cmocka_unit_test(what_is_no_image_is_a_warning_unless_strict),
        cmocka_unit_test(buffers_are_confined_too),
        cmocka_unit_test(a_model_in_memory_reaches_nothing),
        cmocka_unit_test(a_converted_copy_reaches_what_the_original_may),
    };
    return cmocka_run_group_tests(tests, make_folders, check_leave_scratch);
}
