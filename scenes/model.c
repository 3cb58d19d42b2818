#include "scenes/model.h"

#include "scenes/reader.h"

/* ---- Formats -------------------------------------------------------------------------------- */

typedef bool read_function(gn_reader *reader);

static bool needs_converting(gn_reader *reader)
{
    return GN_FAIL(reader->err, GN_ERR_UNSUPPORTED,
                   "this format must be converted to glTF, OBJ, STL or PLY first");
}

static bool not_a_model(gn_reader *reader)
{
    return GN_READER_FAIL(reader, "not a model in a known format, such as glTF, OBJ, STL or PLY");
}

static bool not_fetched(gn_reader *reader)
{
    return GN_READER_FAIL(reader, "a Git LFS pointer, not the model itself; run git lfs pull");
}

typedef struct format {
    const char *mark;
    read_function *read;
} format;

static const format extensions[] = {
    {".gltf", gn_read_gltf},    {".glb", gn_read_gltf},     {".obj", gn_read_obj},
    {".stl", gn_read_stl},      {".ply", gn_read_ply},      {".fbx", needs_converting},
    {".dae", needs_converting}, {".3ds", needs_converting}, {".drc", needs_converting},
    {".3mf", needs_converting}, {".off", needs_converting}, {".blend", needs_converting},
};

static const format signatures[] = {
    {"glTF", gn_read_gltf},      {"{", gn_read_gltf},         {"ply", gn_read_ply},
    {"solid", gn_read_stl},      {"SOLID", gn_read_stl},      {"Kaydara", needs_converting},
    {"; FBX", needs_converting}, {"<?xml", needs_converting}, {"<COLLADA", needs_converting},
    {"DRACO", needs_converting},
};

static read_function *format_by_content(const gn_file *file)
{
    /* A binary STL starts with any 80 bytes, so only its size gives it away. */
    const size_t stl_size = 84 + 50 * gn_file_word(file, 80);
    if (stl_size == file->size && stl_size > 84)
        return gn_read_stl;
    const gn_bytes all = gn_file_bytes(file);
    if (gn_bytes_start_with(all, "MM") && gn_file_word(file, 2) == file->size)
        return needs_converting; /* 3DS */

    const char *text = (const char *)all.data + (gn_bytes_start_with(all, "\xef\xbb\xbf") ? 3 : 0);
    text += strspn(text, " \t\r\n");
    for (size_t i = 0; i < GN_COUNT(signatures); i++)
        if (strncmp(text, signatures[i].mark, strlen(signatures[i].mark)) == 0)
            return signatures[i].read;
    if (memchr(all.data, 0, all.size))
        return stl_size > 84 && stl_size < file->size ? gn_read_stl : not_a_model;
    return strstr(text, "v ") || strstr(text, "v\t") ? gn_read_obj : not_a_model;
}

static read_function *format_of(const gn_file *file)
{
    if (gn_bytes_start_with(gn_file_bytes(file), "version https://git-lfs"))
        return not_fetched;
    const char *extension = file->mapped ? strrchr(gn_path_name(file->path), '.') : NULL;
    for (size_t i = 0; extension && i < GN_COUNT(extensions); i++)
        if (gn_same_name(extension, extensions[i].mark))
            return extensions[i].read;
    return format_by_content(file);
}

/* ---- Needless transparency ------------------------------------------------------------------ */

static bool has_vertex_alpha(const gn_mesh *mesh)
{
    for (size_t i = 0; mesh->colors && i < mesh->geometry.vertex_count; i++)
        if (mesh->colors[4 * i + 3] < 1)
            return true;
    return false;
}

static bool hides_nothing(const gn_scene *scene, const gn_material *material)
{
    const gn_id texture = material->maps[GN_MAP_COLOR].texture;
    const float needed = material->alpha_mode == GN_ALPHA_CUTOUT ? material->alpha_cutoff : 1;
    return material->alpha >= needed && (!texture || scene->textures.items[texture - 1].opaque);
}

/* Exporters mark many solid materials as blended or cut out, which are far slower to draw. */
static bool make_solid_materials_opaque(gn_reader *reader, size_t first_material, size_t first_mesh)
{
    gn_scene *scene = reader->scene;
    const size_t material_count = scene->materials.count - first_material;
    const size_t mesh_count = scene->meshes.count - first_mesh;
    bool *material_fades = gn_alloc_zero(material_count + mesh_count, sizeof(bool));
    if (!material_fades)
        return GN_FAIL_MEMORY(reader->err);
    bool *mesh_fades = material_fades + material_count;
    for (size_t i = 0; i < mesh_count; i++)
        mesh_fades[i] = has_vertex_alpha(&scene->meshes.items[first_mesh + i]);
    for (size_t i = 0; i < reader->model->parts.count; i++) {
        const gn_part part = reader->model->parts.items[i];
        if (part.material > first_material)
            material_fades[part.material - 1 - first_material] |=
                mesh_fades[part.mesh - 1 - first_mesh];
    }
    for (size_t i = 0; i < material_count; i++) {
        gn_material *material = &scene->materials.items[first_material + i];
        if (!material_fades[i] && hides_nothing(scene, material)) {
            material->alpha_mode = GN_ALPHA_OPAQUE;
            material->alpha = 1;
        }
    }
    free(material_fades);
    return true;
}

/* ---- Loading -------------------------------------------------------------------------------- */

static bool read_file(gn_reader *reader)
{
    const size_t first_material = reader->scene->materials.count;
    const size_t first_mesh = reader->scene->meshes.count;
    const bool ok =
        (reader->file.size > 0 || GN_READER_FAIL(reader, "the file is empty")) &&
        format_of(&reader->file)(reader) &&
        (reader->model->objects.count > 0 || GN_READER_FAIL(reader, "there is nothing to draw")) &&
        gn_reader_finish_textures(reader) &&
        make_solid_materials_opaque(reader, first_material, first_mesh);
    if (!ok)
        gn_error_prefix(reader->err, "%s: ", reader->name);
    gn_reader_release_textures(reader);
    gn_file_close(&reader->file);
    return ok;
}

static bool open_path(gn_reader *reader, const char *path)
{
    return gn_file_open(&reader->file, path, reader->err) &&
           gn_sandbox_allow_beside(&reader->sandbox, path, reader->err);
}

static bool read_path(gn_reader *reader)
{
    const gn_load_desc *desc = reader->options;
    if (!open_path(reader, desc->path) ||
        !gn_scene_note_file(reader->scene, desc->path, reader->err))
        return false;
    for (size_t i = 0; i < desc->folder_count; i++)
        if (!gn_sandbox_allow(&reader->sandbox, desc->folders[i], reader->err))
            return false;
    if (read_file(reader))
        return true;

    /* Readers find a model unsupported before they add anything. */
    if (reader->err->status != GN_ERR_UNSUPPORTED || !desc->convert)
        return false;
    const char *converted = desc->convert(desc->user, desc->path, reader->err);
    return converted && open_path(reader, converted) && read_file(reader);
}

static bool read_memory(gn_reader *reader)
{
    const gn_bytes bytes = {reader->options->data, reader->options->size};
    return gn_file_copy(&reader->file, reader->name, bytes, reader->err) && read_file(reader);
}

bool gn_model_load(gn_model *model, gn_scene *scene, const gn_load_desc *desc, gn_error *err)
{
    *model = (gn_model){0};
    if (!desc->data && !desc->path)
        return GN_FAIL(err, GN_ERR_INPUT, "a model needs a path or data");
    gn_error ignored;
    gn_reader reader = {.options = desc,
                        .scene = scene,
                        .model = model,
                        .err = err ? err : &ignored,
                        .name = desc->path ? desc->path : "model"};
    const bool ok = desc->data ? read_memory(&reader) : read_path(&reader);
    gn_file_close(&reader.file);
    gn_sandbox_release(&reader.sandbox);
    if (!ok)
        gn_model_release(model);
    return ok;
}

void gn_model_release(gn_model *model)
{
    for (size_t i = 0; i < model->objects.count; i++)
        free(model->objects.items[i].name);
    free(model->parts.items);
    free(model->objects.items);
    free(model->lights.items);
    free(model->cameras.items);
    *model = (gn_model){0};
}
