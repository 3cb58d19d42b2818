/* Loads an OBJ file's material libraries, and finds materials by name. */
#include "formats/obj/mtl.h"

#include "formats/obj/mtl_definition.h"
#include "formats/path.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_FILES = 10000 };

typedef struct gn_mtl_entry {
    uint64_t name; /* hashed */
    gn_id id;
} gn_mtl_entry;

static bool add_material(gn_mtl *mtl, gn_reader *reader, const gn_mtl_definition *d)
{
    gn_material material;
    if (!gn_mtl_make_material(reader, d, &material))
        return false;
    const gn_mtl_entry entry = {gn_substring_hash(d->name),
                                gn_scene_add_material(reader->scene, &material, reader->err)};
    mtl->sorted = false;
    return entry.id && (GN_PUSH(&mtl->entries, entry) || GN_FAIL_MEMORY(reader->err));
}

/* Even an image that is never drawn is among the model's files, which no output may overwrite. */
static bool note_image(gn_reader *reader, const gn_file *file, const char *statement)
{
    const gn_substring image = gn_mtl_image_name(statement);
    char name[PATH_MAX];
    if (image.length == 0 || image.length >= sizeof name)
        return true;
    snprintf(name, sizeof name, "%.*s", (int)image.length, image.start);
    return gn_reader_note_file(reader, file, name);
}

static bool read_library(gn_mtl *mtl, gn_reader *reader, gn_file *file)
{
    const char *text = gn_text_begin(file, reader->err);
    if (!text)
        return false;
    const gn_mtl_exporter exporter = gn_mtl_find_exporter(text);
    gn_mtl_definition d = {0};
    for (const char *at = text; gn_text_seek(&at); at = gn_next_line(at)) {
        if (gn_text_accept(&at, "newmtl")) {
            if (d.file && !add_material(mtl, reader, &d))
                return false;
            d = (gn_mtl_definition){.file = file, .exporter = exporter, .name = gn_text_name(at)};
        } else if (d.file && !(gn_mtl_parse_statement(text, at, &d, reader->err) &&
                               note_image(reader, file, at))) {
            return false;
        }
    }
    return !d.file || add_material(mtl, reader, &d);
}

/* A file that is not `named` by the model is only a guess, and may be missing without a warning. */
static bool load_file(gn_mtl *mtl, gn_reader *reader, const char *name, bool named)
{
    const uint64_t hash = gn_substring_hash((gn_substring){name, strlen(name)});
    for (size_t i = 0; i < mtl->files.count; i++)
        if (mtl->files.items[i] == hash)
            return true;
    if (mtl->files.count == MAX_FILES)
        return GN_FAIL(reader->err, GN_ERR_LIMIT, "more material files than the limit of %d",
                       MAX_FILES);
    if (named && !GN_PUSH(&mtl->files, hash))
        return GN_FAIL_MEMORY(reader->err);
    gn_file file;
    gn_error err;
    if (!gn_reader_open(reader, NULL, name, &file, &err)) {
        if (err.status != GN_ERR_INPUT)
            return GN_FAIL(reader->err, err.status, "%s", err.message);
        mtl->incomplete |= named;
        return !named || gn_reader_warn(reader, "material file %s", err.message);
    }
    const bool ok = read_library(mtl, reader, &file);
    if (!ok)
        gn_error_prefix(reader->err, "%s: ", name);
    gn_file_close(&file);
    return ok;
}

/* Blanks separate the names but are common inside them too, so a name ends only after ".mtl". Some
 * writers quote a name or escape its blanks. */
bool gn_mtl_load(gn_mtl *mtl, gn_reader *reader, gn_substring names)
{
    char name[PATH_MAX];
    size_t length = 0;
    for (size_t i = 0; i <= names.length; i++) {
        const char *at = names.start + i;
        const bool complete =
            length >= 4 && gn_substring_is((gn_substring){name + length - 4, 4}, ".mtl");
        if (i == names.length || (complete && gn_is_blank(*at))) {
            name[length] = '\0';
            if (length > 0 && !load_file(mtl, reader, name, true))
                return false;
            length = 0;
        } else if (*at != '"' && !(at[0] == '\\' && at[1] == ' ') &&
                   (length > 0 || !gn_is_blank(*at)) && length < sizeof name - 1) {
            name[length++] = *at;
        }
    }
    return true;
}

bool gn_mtl_load_namesake(gn_mtl *mtl, gn_reader *reader)
{
    const char *model = gn_path_name(reader->file.path), *dot = strrchr(model, '.');
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s.mtl", dot ? (int)(dot - model) : NAME_MAX, model);
    return load_file(mtl, reader, name, false);
}

/* By name, and within one name the last definition first. */
static int compare_entries(const void *left, const void *right)
{
    const gn_mtl_entry *a = left, *b = right;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->id < b->id) - (a->id > b->id);
}

gn_id gn_mtl_find(gn_mtl *mtl, gn_substring name)
{
    if (!mtl->sorted && mtl->entries.count > 0)
        qsort(mtl->entries.items, mtl->entries.count, sizeof(gn_mtl_entry), compare_entries);
    mtl->sorted = true;
    const uint64_t hash = gn_substring_hash(name);
    size_t low = 0, high = mtl->entries.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (mtl->entries.items[middle].name < hash)
            low = middle + 1;
        else
            high = middle;
    }
    const bool found = low < mtl->entries.count && mtl->entries.items[low].name == hash;
    return found ? mtl->entries.items[low].id : 0;
}

gn_id gn_mtl_only(const gn_mtl *mtl)
{
    return mtl->entries.count == 1 ? mtl->entries.items->id : 0;
}

/* MTL's glass is solid, but has no thickness. A closed mesh is taken to be as thick as its box. */
static void give_glass_volume(gn_reader *reader)
{
    gn_scene *scene = reader->scene;
    GN_EACH (const gn_part, part, &reader->model->parts) {
        const gn_geometry *geometry = &scene->meshes.items[part->mesh - 1].geometry;
        gn_material *m = part->material ? &scene->materials.items[part->material - 1] : NULL;
        if (!m || m->transmission == 0 || !geometry->closed)
            continue;
        const gn_vec3 size = gn_sub(geometry->box.max, geometry->box.min);
        m->volume_thickness =
            GN_MAX(m->volume_thickness, (float)GN_MIN(GN_MIN(size.x, size.y), size.z));
    }
}

bool gn_mtl_finish(const gn_mtl *mtl, gn_reader *reader)
{
    if (!gn_reader_finish(reader))
        return false;
    gn_scene *scene = reader->scene;
    /* Where every material has "d 0", the exporter took d for transparency. */
    bool any_visible = mtl->entries.count == 0;
    size_t first = scene->materials.count;
    GN_EACH (const gn_mtl_entry, entry, &mtl->entries) {
        any_visible |= scene->materials.items[entry->id - 1].alpha > 0;
        first = GN_MIN(first, entry->id - 1);
    }
    /* This takes in the copies that the face set has made of the libraries' materials. */
    for (size_t i = first; i < scene->materials.count; i++) {
        gn_material *m = &scene->materials.items[i];
        m->alpha = any_visible ? m->alpha : 1;
        gn_choose_cutout(scene, m);
    }
    give_glass_volume(reader);
    return true;
}

void gn_mtl_release(gn_mtl *mtl)
{
    free(mtl->files.items);
    free(mtl->entries.items);
}
