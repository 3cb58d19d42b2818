/* The glTF reader's entry: the GLB container (section 4), the JSON, and the order of the work. */
#include "scenes/gltf/gltf.h"

/* What any file may spend, however small. */
enum { FREE_BUDGET = 64 << 20 };

static const char *const extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
};

/* ---- The container -------------------------------------------------------------------------- */

static bool split_glb(gn_gltf *gltf, gn_bytes *text)
{
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    gn_reader *reader = gltf->reader;
    const gn_file *file = &reader->file;
    const size_t length = gn_file_word(file, 8);
    if (file->size < HEADER || file->size < length)
        return GN_READER_FAIL(reader, "the file is cut short at byte %zu", file->size);
    if (gn_file_word(file, 4) != 2)
        return GN_FAIL(reader->err, GN_ERR_UNSUPPORTED, "GLB version %zu must be converted to 2",
                       gn_file_word(file, 4));
    *text = (gn_bytes){0};
    for (size_t at = HEADER; at + CHUNK_HEADER <= length;) {
        const gn_bytes chunk = {file->data + at + CHUNK_HEADER, gn_file_word(file, at)};
        if (chunk.size > length - at - CHUNK_HEADER)
            return GN_READER_FAIL(reader, "byte %zu: a chunk runs past the end", at);
        if (!text->data && memcmp(file->data + at + 4, "JSON", 4) == 0)
            *text = chunk;
        if (!gltf->binary_chunk.data && memcmp(file->data + at + 4, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
        at += CHUNK_HEADER + chunk.size;
    }
    return text->data || GN_READER_FAIL(reader, "the GLB has no JSON chunk");
}

/* Every number becomes a real, so that 1.0 is as good an index as 1. */
static json_t *parse(gn_reader *reader, gn_bytes text)
{
    if (gn_bytes_start_with(text, "\xef\xbb\xbf"))
        text = (gn_bytes){text.data + 3, text.size - 3};
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    json_error_t error;
    json_t *root = json_loadb((const char *)text.data, text.size,
                              JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (!root && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        (void)GN_FAIL_MEMORY(reader->err);
    else if (!root)
        gn_error_set(reader->err, GN_ERR_INPUT, "line %d, column %d: %s", error.line, error.column,
                     error.text);
    return root;
}

/* ---- The document --------------------------------------------------------------------------- */

static void check_extension(gn_item root, const char *name)
{
    for (size_t i = 0; i < GN_COUNT(extensions); i++)
        if (strcmp(name, extensions[i]) == 0)
            return;
    if (strcmp(name, "KHR_draco_mesh_compression") == 0)
        gn_item_fail(root, GN_ERR_UNSUPPORTED, "%s must be converted to plain glTF first", name);
    else
        gn_item_fail(root, GN_ERR_INPUT, "requires the extension %.100s, which is not supported",
                     name);
}

static void check_requirements(gn_item root)
{
    const char *version = gn_item_text(gn_item_object(root, "asset"), "version", NULL);
    if (!version)
        gn_item_fail(root, GN_ERR_INPUT, "not a glTF model: \"asset\" gives no \"version\"");
    else if (strncmp(version, "2.", 2) != 0 && strcmp(version, "2") != 0)
        gn_item_fail(root, GN_ERR_UNSUPPORTED, "glTF %.20s must be converted to 2.0", version);
    const gn_item required = gn_item_array(root, "extensionsRequired");
    for (size_t i = 0; i < gn_item_count(required); i++) {
        const char *name = json_string_value(gn_item_at(required, i).json);
        check_extension(root, name ? name : "without a name");
    }
}

static void *make_cache(gn_gltf *gltf, const char *list, size_t size)
{
    return gn_gltf_alloc(gltf->root, gn_item_count(gn_gltf_list(gltf, list)) + 1, size);
}

static void read_document(gn_gltf *gltf)
{
    check_requirements(gltf->root);
    gltf->buffers = make_cache(gltf, "buffers", sizeof *gltf->buffers);
    gltf->views = make_cache(gltf, "bufferViews", sizeof *gltf->views);
    gltf->images = make_cache(gltf, "images", sizeof *gltf->images);
    gltf->accessors = make_cache(gltf, "accessors", sizeof *gltf->accessors);
    gltf->materials = make_cache(gltf, "materials", sizeof *gltf->materials);
    gn_gltf_read_nodes(gltf);
    gn_gltf_read_skins(gltf);
    gn_gltf_read_animation(gltf);
    if (gltf->failed)
        return;
    gn_rig_evaluate(gltf->rig, 0);
    gn_gltf_read_scene(gltf);
    if (!gltf->failed)
        gn_item_check(gltf->root, gn_reader_finish_textures(gltf->reader));
}

static void hand_over_rig(gn_gltf *gltf)
{
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
    if (!gn_gltf_allocated(gltf, GN_PUSH(&gltf->reader->scene->rigs, gltf->rig)))
        return;
    gltf->reader->model->rig = gltf->rig;
    gltf->rig = NULL;
}

static void release(gn_gltf *gltf)
{
    for (size_t i = 0; i < gltf->files.count; i++)
        gn_file_close(&gltf->files.items[i]);
    free(gltf->files.items);
    free(gltf->mesh_descs.items);
    free(gltf->mesh_deformable.items);
    free(gltf->mesh_places.items);
    json_decref(gltf->mesh_ids);
    json_decref(gltf->file_indices);
    gn_blocks_release(&gltf->scratch);
    gn_rig_destroy(gltf->rig);
}

bool gn_read_gltf(gn_reader *reader)
{
    gn_gltf gltf = {.reader = reader, .budget = FREE_BUDGET};
    gn_bytes text = gn_file_bytes(&reader->file);
    if (gn_bytes_start_with(text, "glTF") && !split_glb(&gltf, &text))
        return false;
    json_t *root = parse(reader, text);
    if (!root)
        return false;

    gn_gltf_credit(&gltf, reader->file.size);
    gltf.root = (gn_item){.gltf = &gltf, .json = root};
    gltf.rig = gn_alloc_zero(1, sizeof *gltf.rig);
    gltf.mesh_ids = json_object();
    gltf.file_indices = json_object();
    if (gn_gltf_allocated(&gltf, gltf.rig && gltf.mesh_ids && gltf.file_indices))
        read_document(&gltf);
    if (!gltf.failed && gltf.rig->channels.count > 0)
        hand_over_rig(&gltf);
    release(&gltf);
    json_decref(root);
    return !gltf.failed;
}
