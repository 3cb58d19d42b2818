/* Loads one model file: the steps before and after its format's reader. */
#include "formats/model.h"

#include "formats/model_formats.h"
#include "scenes/staging/framing.h"

#include <jansson.h>
#include <math.h>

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
        gn_read_any_format(reader) &&
        (reader->model->objects.count > 0 || GN_READER_FAIL(reader, "there is nothing to draw")) &&
        gn_reader_finish(reader) && make_solid_materials_opaque(reader, first_material, first_mesh);
    if (!ok)
        gn_error_prefix(reader->err, "%s: ", reader->name);
    gn_reader_release_meshes(reader);
    gn_reader_release_textures(reader);
    gn_file_close(&reader->file);
    return ok;
}

static bool open_path(gn_reader *reader, const char *path)
{
    return gn_file_open(&reader->file, path, reader->err) &&
           gn_allowed_folders_add_parent(&reader->allowed, path, reader->err);
}

static bool read_path(gn_reader *reader)
{
    const gn_load_desc *desc = reader->options;
    if (!open_path(reader, desc->path) ||
        !gn_scene_note_file(reader->scene, desc->path, reader->err))
        return false;
    for (size_t i = 0; i < desc->folder_count; i++)
        if (!gn_allowed_folders_add(&reader->allowed, desc->folders[i], reader->err))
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

bool gn_load_desc_check(const gn_load_desc *desc, gn_error *err)
{
    if (!desc->path || !desc->path[0])
        return GN_FAIL(err, GN_ERR_INPUT, "the path to load is empty");
    for (size_t i = 0; i < desc->folder_count; i++)
        if (!desc->folders || !desc->folders[i])
            return GN_FAIL(err, GN_ERR_INPUT, "folder %zu of the load is NULL", i);
    if ((unsigned)desc->up > GN_UP_X)
        return GN_FAIL(err, GN_ERR_INPUT, "unknown up axis %d", (int)desc->up);
    if (!isfinite(desc->crease_angle) || !isfinite(desc->point_radius))
        return GN_FAIL(err, GN_ERR_INPUT, "the crease angle and point radius must be finite");
    const gn_rgb c = desc->color ? *desc->color : (gn_rgb){0};
    if (!(c.r >= 0 && c.r <= 1 && c.g >= 0 && c.g <= 1 && c.b >= 0 && c.b <= 1))
        return GN_FAIL(err, GN_ERR_INPUT, "each channel of the colour runs from 0 to 1");
    return !desc->view || gn_view_check(desc->view, err);
}

bool gn_model_load(gn_model *model, gn_scene *scene, const gn_load_desc *desc,
                   const char *usual_variant, gn_error *err)
{
    *model = (gn_model){0};
    if (!desc->data && !desc->path)
        return GN_FAIL(err, GN_ERR_INPUT, "a model needs a path or data");
    gn_error ignored;
    gn_reader reader = {.options = desc,
                        .usual_variant = usual_variant,
                        .scene = scene,
                        .model = model,
                        .err = err ? err : &ignored,
                        .name = desc->path ? desc->path : "model"};
    const bool ok = desc->data ? read_memory(&reader) : read_path(&reader);
    gn_file_close(&reader.file);
    gn_allowed_folders_release(&reader.allowed);
    json_decref(reader.noted);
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
    gn_names_release(&model->variants);
    gn_names_release(&model->animations);
    *model = (gn_model){0};
}
