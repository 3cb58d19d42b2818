/* A model's textures are queued while it is read, and those that it draws are decoded together. */
#include "base/platform/processors.h"
#include "formats/image/texture_file.h"
#include "formats/reader.h"
#include "scenes/texture/texture_edit.h"

#include <jansson.h>
#include <stdio.h>

typedef struct image {
    char *name;     /* NULL if the request names none */
    gn_bytes bytes; /* no data until the file is opened, or if it is of no use */
    gn_file file;
} image;

typedef struct gn_queued_texture {
    gn_id id;
    gn_texture_request request; /* only its flags stay valid; the next two lines hold the rest */
    char *from;
    image first, second;
    /* Whether any material that is drawn reads it at all, as its colour, and for its opacity. */
    bool used, colors, opacity;
    size_t texel_count; /* in both images; 0 if there is nothing to decode */
    gn_id original;     /* the texture that takes its place, if it is a copy of one */
    gn_error *failure;  /* NULL if memory ran out even for this */
    bool failed;
} entry;

/* ---- Queueing ------------------------------------------------------------------------------- */

static bool copy_name(char **copy, const char *name)
{
    *copy = name ? gn_copy_text(name) : NULL;
    return *copy || !name;
}

static bool enqueue(gn_reader *reader, const gn_texture_request *request, const char *from)
{
    gn_scene *scene = reader->scene;
    if (!GN_PUSH(&scene->textures, (gn_texture){0}) ||
        !GN_PUSH(&reader->queue, (entry){.id = (gn_id)scene->textures.count,
                                         .request = *request,
                                         .first.bytes = request->image.bytes,
                                         .second.bytes = request->second_bytes}))
        return false;
    entry *e = &reader->queue.items[reader->queue.count - 1];
    return copy_name(&e->from, from) && copy_name(&e->first.name, request->image.name) &&
           copy_name(&e->second.name, request->second_name);
}

gn_id gn_reader_texture(gn_reader *reader, const gn_texture_request *request)
{
    const gn_image_source *source = &request->image;
    const char *from = (request->from ? request->from : &reader->file)->path;
    char key[4 * PATH_MAX];
    snprintf(key, sizeof key, "%d%d%d%d%d%d %p %zu\n%.*s\n%.*s\n%s", request->linear,
             request->metal_roughness, request->glossiness, request->maybe_heights,
             request->replaces_vertex_colors, request->replaces_base_color,
             (const void *)source->bytes.data, source->bytes.size, PATH_MAX,
             source->name && !source->bytes.data ? source->name : "", PATH_MAX,
             request->second_name ? request->second_name : "", from);
    const json_t *known = json_object_get(reader->queued, key);
    if (known)
        return (gn_id)json_integer_value(known);

    if (!reader->queued)
        reader->queued = json_object();
    const gn_id id = (gn_id)reader->scene->textures.count + 1;
    if (enqueue(reader, request, from) &&
        json_object_set_new_nocheck(reader->queued, key, json_integer(id)) == 0)
        return id;
    return GN_FAIL_MEMORY(reader->err);
}

static void drop_image(image *i)
{
    gn_file_close(&i->file);
    free(i->name);
    *i = (image){0};
}

void gn_reader_release_textures(gn_reader *reader)
{
    for (size_t i = 0; i < reader->queue.count; i++) {
        entry *e = &reader->queue.items[i];
        drop_image(&e->first);
        drop_image(&e->second);
        free(e->from);
        free(e->failure);
    }
    free(reader->queue.items);
    json_decref(reader->queued);
    memset(&reader->queue, 0, sizeof reader->queue);
    reader->queued = NULL;
}

/* ---- Which are drawn, and which are there --------------------------------------------------- */

static int compare_with_id(const void *id, const void *queued)
{
    const gn_id a = *(const gn_id *)id, b = ((const entry *)queued)->id;
    return (a > b) - (a < b);
}

/* The queue's ids ascend, with gaps where a reader has added textures of its own making. */
static entry *entry_of(const gn_reader *reader, gn_id texture)
{
    return bsearch(&texture, reader->queue.items, reader->queue.count, sizeof(entry),
                   compare_with_id);
}

static void mark_used(gn_reader *reader)
{
    for (size_t i = 0; i < reader->model->parts.count; i++) {
        const gn_id id = reader->model->parts.items[i].material;
        for (int map = 0; id && map < GN_MAP_COUNT; map++) {
            const gn_material *material = &reader->scene->materials.items[id - 1];
            entry *e = entry_of(reader, material->maps[map].texture);
            if (!e)
                continue;
            e->used = true;
            e->colors |= map == GN_MAP_COLOR;
            e->opacity |= map == GN_MAP_COLOR && material->alpha_mode != GN_ALPHA_OPAQUE;
        }
    }
}

/* Leaves the image without bytes if the model must do without it. */
static bool open_image(gn_reader *reader, entry *e, image *i)
{
    gn_error err;
    if (!i->name)
        return true;
    if (!i->bytes.data) {
        if (!gn_reader_open(reader, &(gn_file){.path = e->from}, i->name, &i->file, &err))
            return err.status == GN_ERR_INPUT ? gn_reader_warn(reader, "texture %s", err.message)
                                              : GN_FAIL(reader->err, err.status, "%s", err.message);
        i->bytes = gn_file_bytes(&i->file);
    }
    int width, height;
    if (gn_texture_measure(i->bytes, &width, &height, &err)) {
        e->texel_count += (size_t)width * (size_t)height;
        return true;
    }
    i->bytes = (gn_bytes){0};
    if (err.status == GN_ERR_UNSUPPORTED)
        return gn_reader_warn(reader, "texture %s: %s", i->name, err.message);
    return GN_FAIL(reader->err, err.status, "texture %s: %s", i->name, err.message);
}

static bool same_content(const image *a, const image *b)
{
    return a->bytes.size == b->bytes.size &&
           (a->bytes.size == 0 || memcmp(a->bytes.data, b->bytes.data, a->bytes.size) == 0);
}

/* Blender names the colour's file for the opacity too, and means its alpha, even if it has none. */
static bool open_both_images(gn_reader *reader, entry *e)
{
    if (!open_image(reader, e, &e->first))
        return false;
    if (!e->first.name || !e->second.name || e->request.metal_roughness)
        return open_image(reader, e, &e->second);
    const size_t first_texels = e->texel_count;
    const bool same_name = strcmp(e->first.name, e->second.name) == 0;
    if (!same_name && !open_image(reader, e, &e->second))
        return false;
    if (same_name || (e->first.bytes.data && same_content(&e->first, &e->second))) {
        drop_image(&e->second);
        e->texel_count = first_texels;
    }
    return true;
}

static bool open_images(gn_reader *reader)
{
    size_t texel_count = 0;
    for (size_t i = 0; i < reader->queue.count; i++) {
        entry *e = &reader->queue.items[i];
        if (e->used && !open_both_images(reader, e))
            return false;
        texel_count += e->texel_count;
    }
    if (texel_count >> 20 > GN_MAX_MODEL_MEGATEXELS)
        return GN_FAIL(reader->err, GN_ERR_LIMIT,
                       "textures of %zu megatexels in all are past the limit of %d",
                       texel_count >> 20, GN_MAX_MODEL_MEGATEXELS);
    return true;
}

/* Exporters leave a factor at full strength, or at black, where a map was to decide. */
static void do_without(gn_material *material, gn_map map)
{
    material->maps[map] = (gn_sampler){0};
    const gn_rgb color = material->color;
    if (map == GN_MAP_COLOR && color.r + color.g + color.b == 0)
        material->color = (gn_rgb){0.8f, 0.8f, 0.8f};
    if (map == GN_MAP_EMISSIVE)
        material->emissive = (gn_rgb){0};
    if (map == GN_MAP_SPECULAR_TINT && material->specular_tint.g > 1)
        material->specular_tint = (gn_rgb){1, 1, 1};
    if (map == GN_MAP_TRANSMISSION)
        material->transmission = 0;
    if (map == GN_MAP_METAL_ROUGHNESS) {
        material->specular_glossiness = false;
        material->metallic = 0;
        material->roughness = 0.5f;
    }
}

static void drop_absent_maps(gn_reader *reader)
{
    for (size_t i = 0; i < reader->scene->materials.count; i++) {
        gn_material *material = &reader->scene->materials.items[i];
        for (gn_map map = 0; map < GN_MAP_COUNT; map++) {
            const entry *e = entry_of(reader, material->maps[map].texture);
            if (e && e->texel_count == 0)
                do_without(material, map);
        }
    }
}

/* The request for a material's colour map, if it names an image and that is there. */
static const gn_texture_request *present_color_map(const gn_reader *reader, gn_id material)
{
    const gn_material *materials = reader->scene->materials.items;
    const entry *e =
        material ? entry_of(reader, materials[material - 1].maps[GN_MAP_COLOR].texture) : NULL;
    return e && e->first.bytes.data ? &e->request : NULL;
}

static void drop_replaced_colors(gn_reader *reader)
{
    GN_EACH (const gn_part, part, &reader->model->parts) {
        const gn_texture_request *map = present_color_map(reader, part->material);
        gn_mesh *mesh = &reader->scene->meshes.items[part->mesh - 1];
        if (!map || !mesh->uvs[0])
            continue;
        if (map->replaces_base_color)
            reader->scene->materials.items[part->material - 1].color = (gn_rgb){1, 1, 1};
        if (map->replaces_vertex_colors) {
            free(mesh->colors);
            mesh->colors = NULL;
        }
    }
}

/* The other maps were opened all the same, so that the warnings and the list of files do not
 * change. */
static void skip_all_but_colors(gn_reader *reader)
{
    for (size_t i = 0; i < reader->queue.count; i++)
        if (!reader->queue.items[i].colors)
            reader->queue.items[i].texel_count = 0;
}

/* ---- Decoding ------------------------------------------------------------------------------- */

static bool decode_image(image *i, gn_texture *texture, bool linear, gn_error *err)
{
    const bool ok = gn_texture_decode(i->bytes, texture, linear, err);
    gn_file_close(&i->file); /* now, since mapped pages count towards the peak of memory */
    if (!ok)
        gn_error_prefix(err, "texture %s: ", i->name);
    return ok;
}

/* Decodes one image or both into the same texture. */
static bool decode_combined(entry *e, gn_texture *texture, gn_error *err)
{
    const bool has_first = e->first.bytes.data, has_second = e->second.bytes.data;
    gn_texture other = {0};
    if (!decode_image(has_first ? &e->first : &e->second, texture, e->request.linear, err) ||
        (has_first && has_second && !decode_image(&e->second, &other, true, err)))
        return false;
    const gn_texture *second = has_first ? &other : texture;
    if (e->request.metal_roughness) {
        /* For a file that is named but missing, the values are those of do_without. */
        if (has_second)
            gn_texture_copy_channel(texture, GN_BLUE, second, GN_BLUE);
        else
            gn_texture_fill_channel(texture, GN_BLUE, e->second.name ? 0 : 255);
        if (!has_first)
            gn_texture_fill_channel(texture, GN_GREEN, e->first.name ? 128 : 255);
        else if (e->request.glossiness)
            gn_texture_invert_channel(texture, GN_GREEN);
    } else if (has_second) {
        gn_texture_apply_mask(texture, second);
        for (gn_color_channel c = GN_RED; !has_first && c <= GN_BLUE; c++)
            gn_texture_fill_channel(texture, c, 255);
    }
    gn_texture_release(&other);
    return true;
}

static bool decode(entry *e, gn_texture *texture, gn_error *err)
{
    /* Nothing drawn reads this one, but every texture of a scene is a valid one. */
    if (e->texel_count == 0)
        return gn_texture_build(
            texture, &(gn_texture_desc){1, 1, (const uint8_t[]){255, 255, 255, 255}, false}, err);
    if (!decode_combined(e, texture, err) ||
        (e->request.maybe_heights && !gn_texture_heights_to_normals(texture, err)))
        return false;
    gn_texture_finish(texture, e->opacity);
    return true;
}

static void decode_entry(gn_reader *reader, entry *e)
{
    gn_error err;
    e->failed = !decode(e, &reader->scene->textures.items[e->id - 1], &err);
    e->failure = e->failed ? gn_alloc(1, sizeof err) : NULL;
    if (e->failure)
        *e->failure = err;
}

/* A compressed byte takes about as long as eight texels. */
static size_t cost(const entry *e)
{
    return e->texel_count + 8 * (e->first.bytes.size + e->second.bytes.size);
}

static int slowest_first(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (cost(a) != cost(b))
        return cost(a) > cost(b) ? -1 : 1;
    return a->id < b->id ? -1 : 1;
}

static bool decode_alike(const entry *a, const entry *b)
{
    return a->texel_count == b->texel_count && a->opacity == b->opacity &&
           a->request.linear == b->request.linear &&
           a->request.metal_roughness == b->request.metal_roughness &&
           a->request.glossiness == b->request.glossiness &&
           a->request.maybe_heights == b->request.maybe_heights &&
           !a->first.name == !b->first.name && !a->second.name == !b->second.name &&
           same_content(&a->first, &b->first) && same_content(&a->second, &b->second);
}

/* Exporters often store one image again for each material that uses it. Such copies cost the same,
 * so they are neighbours in the sorted queue. They stay blank. */
static void find_copies(gn_reader *reader)
{
    const entry *original = NULL;
    GN_EACH (entry, e, &reader->queue) {
        if (!original || !decode_alike(original, e)) {
            original = e;
            continue;
        }
        e->original = original->id;
        e->texel_count = 0;
        gn_file_close(&e->first.file);
        gn_file_close(&e->second.file);
    }
}

static void replace_copies(gn_reader *reader)
{
    GN_EACH (gn_material, material, &reader->scene->materials)
        for (gn_sampler *map = material->maps; map < material->maps + GN_MAP_COUNT; map++) {
            const entry *e = entry_of(reader, map->texture);
            if (e && e->original)
                map->texture = e->original;
        }
}

typedef struct decoding {
    gn_reader *reader;
    bool meshes_failed;
} decoding;

/* The first job builds any meshes that are still queued, with the scene's team. The others fill the
 * gaps in which only one of its threads is busy. */
static void decode_job(void *context, size_t index, int thread)
{
    (void)thread;
    decoding *d = context;
    if (index == 0)
        d->meshes_failed = !gn_reader_build_meshes(d->reader);
    else
        decode_entry(d->reader, &d->reader->queue.items[index - 1]);
}

/* Two teams at once would keep more processors busy than the scene may, unless it has them all. */
static bool run_jobs(gn_reader *reader)
{
    gn_team *team = &reader->scene->team, second = gn_team_make(team->threads);
    if (team->threads >= gn_processor_affinity())
        team = &second;
    else if (!gn_reader_build_meshes(reader))
        return false;
    decoding d = {.reader = reader};
    gn_parallel(team, 1 + reader->queue.count, decode_job, &d);
    gn_team_release(&second);
    return !d.meshes_failed;
}

static int compare_ids(const void *left, const void *right)
{
    return compare_with_id(&((const entry *)left)->id, right);
}

static bool decode_all(gn_reader *reader)
{
    qsort(reader->queue.items, reader->queue.count, sizeof(entry), slowest_first);
    find_copies(reader);
    if (!run_jobs(reader))
        return false;
    GN_EACH (const entry, e, &reader->queue)
        if (e->failed)
            return e->failure ? GN_FAIL(reader->err, e->failure->status, "%s", e->failure->message)
                              : GN_FAIL_MEMORY(reader->err);
    qsort(reader->queue.items, reader->queue.count, sizeof(entry), compare_ids);
    return true;
}

bool gn_reader_finish(gn_reader *reader)
{
    if (reader->queue.count == 0)
        return gn_reader_build_meshes(reader);
    mark_used(reader);
    if (!open_images(reader))
        return false;
    drop_absent_maps(reader);
    if (reader->options->color_maps_only)
        skip_all_but_colors(reader);
    if (!decode_all(reader))
        return false;
    drop_replaced_colors(reader);
    replace_copies(reader);
    gn_reader_release_textures(reader);
    return true;
}

gn_id gn_scene_load_texture(gn_scene *scene, const char *path, gn_error *err)
{
    gn_file file;
    if (!gn_file_open(&file, path, err))
        return 0;
    gn_texture texture;
    const bool decoded = gn_texture_decode(gn_file_bytes(&file), &texture, false, err);
    gn_file_close(&file);
    if (!decoded) {
        gn_error_prefix(err, "%s: ", path);
        return 0;
    }
    gn_texture_finish(&texture, true);
    if (gn_scene_note_file(scene, path, err) && GN_PUSH(&scene->textures, texture))
        return (gn_id)scene->textures.count;
    gn_texture_release(&texture);
    return GN_FAIL_MEMORY(err);
}
