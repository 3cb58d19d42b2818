/* What every reader may call: warnings, further files and objects. */
#include "formats/reader.h"

#include "base/vec.h"
#include "formats/path.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>

bool gn_reader_warn(gn_reader *reader, const char *format, ...)
{
    gn_error warning;
    char text[sizeof warning.message];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (reader->options->strict)
        return GN_READER_FAIL(reader, "%s", text);
    gn_error_set(&warning, GN_ERR_INPUT, "%s: %s", reader->name, text);
    if (reader->options->warn)
        reader->options->warn(reader->options->user, warning.message);
    return true;
}

/* A model may name one file any number of times, but it is listed once. */
static bool note_once(gn_reader *reader, const char *path, gn_error *err)
{
    if (json_object_get(reader->noted, path))
        return true;
    if (!reader->noted)
        reader->noted = json_object();
    if (json_object_set_new_nocheck(reader->noted, path, json_true()) != 0)
        return GN_FAIL_MEMORY(err);
    return gn_scene_note_file(reader->scene, path, err);
}

bool gn_reader_open(gn_reader *reader, const gn_file *from, const char *name, gn_file *file,
                    gn_error *err)
{
    gn_found_file found;
    *file = (gn_file){0};
    return gn_allowed_folders_find(&reader->allowed, (from ? from : &reader->file)->path, name,
                                   &found, err) &&
           note_once(reader, found.path, err) && gn_file_open(file, found.resolved, err);
}

bool gn_reader_note_file(gn_reader *reader, const gn_file *from, const char *name)
{
    gn_found_file found;
    return !gn_allowed_folders_find(&reader->allowed, (from ? from : &reader->file)->path, name,
                                    &found, NULL) ||
           note_once(reader, found.path, reader->err);
}

/* ---- Objects -------------------------------------------------------------------------------- */

/* Text formats do not say how their names are encoded. One that is not UTF-8 keeps its ASCII. */
static char *copy_as_utf8(const char *name)
{
    char *copy = gn_copy_text(name);
    json_t *valid = json_string(name);
    for (char *c = copy; c && *c && !valid; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    json_decref(valid);
    return copy;
}

bool gn_reader_add_object(gn_reader *reader, const gn_object_desc *desc)
{
    gn_model *model = reader->model;
    if (model->objects.count >= GN_MAX_OBJECTS)
        return GN_FAIL(reader->err, GN_ERR_LIMIT, "more objects than the limit of %d",
                       GN_MAX_OBJECTS);
    const gn_model_object object = {
        .name = copy_as_utf8(desc->name && *desc->name ? desc->name : gn_path_name(reader->name)),
        .transform = desc->transform ? *desc->transform : GN_IDENTITY,
        .first_part = model->parts.count,
        .part_count = desc->part_count,
    };
    bool ok = object.name != NULL;
    for (size_t i = 0; ok && i < desc->part_count; i++)
        ok = GN_PUSH(&model->parts, desc->parts[i]);
    if (ok && GN_PUSH(&model->objects, object))
        return true;
    free(object.name);
    return GN_FAIL_MEMORY(reader->err);
}

/* ---- Cut-outs ------------------------------------------------------------------------------- */

/* Whether a texture's alpha is a cut-out, such as a leaf's, which is partly clear only along its
 * outline. A grid of samples decides. */
static bool is_mask(const gn_texture *texture)
{
    enum { SAMPLES = 128 };
    size_t partial = 0, solid = 0;
    for (size_t j = 0; j < SAMPLES; j++)
        for (size_t i = 0; i < SAMPLES; i++) {
            const size_t x = i * (size_t)texture->width / SAMPLES;
            const size_t y = j * (size_t)texture->height / SAMPLES;
            const uint32_t alpha = texture->texels[y * ((size_t)texture->width + 1) + x] >> 24;
            solid += alpha >= 224;
            partial += alpha >= 32 && alpha < 224;
        }
    return 3 * partial < solid;
}

void gn_choose_cutout(const gn_scene *scene, gn_material *material)
{
    const gn_id id = material->maps[GN_MAP_COLOR].texture;
    const gn_texture *texture = id ? &scene->textures.items[id - 1] : NULL;
    if (material->alpha == 1 && texture && texture->texels && !texture->opaque && is_mask(texture))
        material->alpha_mode = GN_ALPHA_CUTOUT;
}
