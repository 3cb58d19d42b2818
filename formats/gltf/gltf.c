/* The glTF reader's entry: the GLB container (section 4), and the order of the work. */
#include "formats/gltf/gltf.h"

#include "formats/model_formats.h"
#include "scenes/animation/timeline.h"

/* The bytes that any file may be charged, however small it is; see gn_gltf_charge. */
enum { BASE_BUDGET = 64 << 20 };

/* ---- The container -------------------------------------------------------------------------- */

/* Narrows `text` from the whole file to its JSON chunk, and finds the binary chunk. */
static bool split_glb(gn_gltf *gltf, gn_bytes *text)
{
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    gn_reader *reader = gltf->reader;
    const gn_file *file = &reader->file;
    const size_t length = gn_file_word(file, 8);
    if (file->size >= HEADER && gn_file_word(file, 4) != 2)
        return GN_FAIL(reader->err, GN_ERR_UNSUPPORTED, "GLB version %zu must be converted to 2",
                       gn_file_word(file, 4));
    if (file->size < HEADER || file->size < length)
        return GN_READER_FAIL(reader, "the file is cut short at byte %zu", file->size);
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

/* ---- The document --------------------------------------------------------------------------- */

/* One zeroed slot for each entry of `list`, and one more, which the default material needs. */
static void *make_cache(gn_gltf *gltf, const char *list, size_t size)
{
    return gn_gltf_alloc(gltf->root, gn_gltf_count(gn_gltf_list(gltf, list)) + 1, size);
}

static void read_document(gn_gltf *gltf)
{
    gn_gltf_check_requirements(gltf);
    gltf->buffers = make_cache(gltf, "buffers", sizeof *gltf->buffers);
    gltf->views = make_cache(gltf, "bufferViews", sizeof *gltf->views);
    gltf->images = make_cache(gltf, "images", sizeof *gltf->images);
    gltf->images_queued = make_cache(gltf, "images", sizeof *gltf->images_queued);
    gltf->accessors = make_cache(gltf, "accessors", sizeof *gltf->accessors);
    gltf->materials = make_cache(gltf, "materials", sizeof *gltf->materials);
    gn_gltf_read_variants(gltf);
    gn_gltf_read_nodes(gltf);
    gn_gltf_read_skins(gltf);
    gn_gltf_read_animation(gltf);
    if (gltf->failed)
        return;
    gn_rig_evaluate(gltf->rig, 0);
    gn_gltf_read_scene(gltf);
    gn_gltf_note_unread_files(gltf);
    if (!gltf->failed)
        gn_gltf_finish_classic(gltf);
}

static void hand_over_rig(gn_gltf *gltf)
{
    if (!gn_gltf_allocated(gltf, gn_scene_adopt_rig(gltf->reader->scene, gltf->rig)))
        return;
    gltf->reader->model->rig = gltf->rig;
    gltf->rig = NULL;
}

static void release(gn_gltf *gltf)
{
    for (size_t i = 0; i < gltf->files.count; i++)
        gn_file_close(&gltf->files.items[i]);
    free(gltf->files.items);
    free(gltf->base64_pieces.items);
    free(gltf->mesh_primitives.items);
    gn_gltf_release_draco(gltf);
    json_decref(gltf->mesh_ids);
    json_decref(gltf->file_indices);
    gn_allocations_release(&gltf->scratch);
    gn_rig_destroy(gltf->rig);
}

bool gn_read_gltf(gn_reader *reader)
{
    gn_gltf gltf = {.reader = reader, .budget = BASE_BUDGET};
    gn_bytes text = gn_file_bytes(&reader->file);
    if (gn_bytes_start_with(text, "glTF") && !split_glb(&gltf, &text))
        return false;
    json_t *root = gn_gltf_parse(&gltf, text);
    if (!root) {
        release(&gltf);
        return false;
    }

    gn_gltf_credit(&gltf, reader->file.size);
    gltf.root = (gn_gltf_value){.gltf = &gltf, .json = root};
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
