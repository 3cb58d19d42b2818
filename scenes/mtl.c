#include "scenes/mtl.h"

#include "scenes/faces.h"

#include <limits.h>

enum { MAX_FILES = 10000 };

typedef struct gn_mtl_entry {
    uint64_t name;
    gn_id id;
} gn_mtl_entry;

/* The statements that hold a colour or a number, and those that name a texture. */
enum { KD, KS, KE, NS, DISSOLVE, TR, PR, PM, ILLUM, VALUES };
enum { MAP_KD, MAP_D, MAP_KE, MAP_PR, MAP_NORM, MAP_BUMP, MAPS };

typedef struct map {
    gn_phrase name; /* empty if there is none */
    double scale[3], offset[3], strength;
    bool clamp;
} map;

/* One `newmtl`, as the file has it. */
typedef struct definition {
    gn_phrase name;
    bool has[VALUES];
    gn_rgb values[VALUES]; /* a single number fills all three */
    map maps[MAPS];
} definition;

typedef struct library {
    gn_reader *reader;
    gn_file file;
    const char *text;
} library;

/* ---- Statements ----------------------------------------------------------------------------- */

static float tame(double value)
{
    return (float)GN_CLAMP(value, 0, 1e6);
}

static bool read_value(const library *lib, const char *at, definition *d, int which)
{
    if (gn_text_accept(&at, "spectral"))
        return true;
    if (!gn_text_accept(&at, "xyz"))
        gn_text_accept(&at, "-halo");
    double numbers[3];
    const size_t count = gn_text_numbers(&at, numbers, 3);
    if (count == 0 || (count < 3 && which <= KE && (count == 2 || gn_text_more(&at))))
        return gn_text_expected(lib->text, at, "a number", lib->reader->err);
    const size_t step = count == 3;
    d->values[which] = (gn_rgb){tame(numbers[0]), tame(numbers[step]), tame(numbers[2 * step])};
    d->has[which] = true;
    return true;
}

static bool skip_option(const char **at)
{
    static const char *const with_one_word[] = {"-blendu", "-blendv",  "-boost", "-cc",
                                                "-texres", "-imfchan", "-type",  "-colorspace"};
    for (size_t i = 0; i < GN_COUNT(with_one_word); i++)
        if (gn_text_accept(at, with_one_word[i]))
            return gn_text_word(at).length > 0;
    return (gn_text_accept(at, "-t") && gn_text_numbers(at, (double[3]){0}, 3) > 0) ||
           (gn_text_accept(at, "-mm") && gn_text_numbers(at, (double[2]){0}, 2) > 0);
}

static map read_map(const char *at)
{
    map m = {.scale = {1, 1, 1}, .strength = 1};
    for (;;) {
        if (gn_text_accept(&at, "-s"))
            gn_text_numbers(&at, m.scale, 3);
        else if (gn_text_accept(&at, "-o"))
            gn_text_numbers(&at, m.offset, 3);
        else if (gn_text_accept(&at, "-bm"))
            gn_text_number(&at, &m.strength);
        else if (gn_text_accept(&at, "-clamp"))
            m.clamp = gn_phrase_is(gn_text_word(&at), "on");
        else if (!skip_option(&at))
            break;
    }
    m.name = gn_text_name(at);
    return m;
}

static bool read_statement(const library *lib, const char *at, definition *d)
{
    static const char *const values[VALUES] = {"kd", "ks", "ke", "ns",   "d",
                                               "tr", "pr", "pm", "illum"};
    static const struct {
        const char *keyword;
        int map;
    } maps[] = {{"map_kd", MAP_KD}, {"map_d", MAP_D},      {"map_ke", MAP_KE},
                {"map_pr", MAP_PR}, {"norm", MAP_NORM},    {"map_kn", MAP_NORM},
                {"bump", MAP_BUMP}, {"map_bump", MAP_BUMP}};
    const gn_phrase keyword = gn_text_word(&at);
    for (int i = 0; i < VALUES; i++)
        if (gn_phrase_is(keyword, values[i]))
            return read_value(lib, at, d, i);
    for (size_t i = 0; i < GN_COUNT(maps); i++)
        if (gn_phrase_is(keyword, maps[i].keyword))
            d->maps[maps[i].map] = read_map(at);
    return true;
}

/* ---- From MTL's terms to a material --------------------------------------------------------- */

static const gn_rgb WHITE = {1, 1, 1};

static float brightest(gn_rgb color)
{
    return GN_MAX(GN_MAX(color.r, color.g), color.b);
}

static gn_rgb at_most_white(gn_rgb color)
{
    return (gn_rgb){GN_MIN(color.r, 1), GN_MIN(color.g, 1), GN_MIN(color.b, 1)};
}

static float share(const definition *d, int which, float otherwise)
{
    return d->has[which] ? GN_MIN(d->values[which].r, 1) : otherwise;
}

/* Exporters leave the factor of a texture out, or write black for it. */
static gn_rgb factor(const definition *d, int which, int texture)
{
    const bool textured = d->maps[texture].name.length > 0;
    return textured && brightest(d->values[which]) == 0 ? WHITE : d->values[which];
}

static void set_highlight(gn_material *m, const definition *d)
{
    const bool lit = !d->has[ILLUM] || d->values[ILLUM].r >= 2;
    m->specular = lit ? GN_MIN(brightest(d->values[KS]), 1) : 0;
    if (d->has[NS]) {
        m->shininess = GN_CLAMP(d->values[NS].r, 1, 1000);
        /* Undoes what Blender, the commonest exporter, does to a roughness. */
        m->roughness = GN_MAX(1 - sqrtf(GN_MIN(d->values[NS].r, 1000) / 1000), 0.05F);
    }
    if (d->has[KS] && m->specular == 0)
        m->roughness = 1;
    m->roughness = share(d, PR, m->roughness);
    m->metallic = share(d, PM, 0);
}

/* The ray-traced illumination models. Many exporters write them for any material, so they count
 * only where the diffuse colour is next to black. */
static void set_mirror_or_glass(gn_material *m, const definition *d)
{
    const float model = d->values[ILLUM].r;
    if (brightest(m->color) > 0.05F || m->specular < 0.25F || d->has[PM] || m->alpha < 1)
        return;
    if (model == 3 || model == 5) {
        m->color = at_most_white(d->values[KS]);
        m->metallic = 1;
    } else if (model == 6 || model == 7) {
        m->color = WHITE;
        m->transmission = 1;
    }
}

static float bounded(double value)
{
    return (float)GN_CLAMP(value, -1e9, 1e9);
}

/* The reader flips v, so the options' scale and offset are flipped to match. */
static bool set_sampler(const library *lib, gn_sampler *sampler, const map *image, const map *alpha,
                        gn_texture_request request)
{
    char name[PATH_MAX], alpha_name[PATH_MAX];
    gn_phrase_copy(name, sizeof name, image->name);
    gn_phrase_copy(alpha_name, sizeof alpha_name, alpha ? alpha->name : (gn_phrase){0});
    if (!*name && !*alpha_name)
        return true;
    request.image.name = *name ? name : NULL;
    request.alpha_name = *alpha_name ? alpha_name : NULL;
    request.from = &lib->file;
    const map *m = *name || !alpha ? image : alpha;
    const gn_wrap wrap = m->clamp ? GN_WRAP_CLAMP : GN_WRAP_REPEAT;
    *sampler = (gn_sampler){
        .texture = gn_reader_texture(lib->reader, &request),
        .wrap_u = wrap,
        .wrap_v = wrap,
        .transformed =
            m->scale[0] != 1 || m->scale[1] != 1 || m->offset[0] != 0 || m->offset[1] != 0,
        .uv_matrix = {{bounded(m->scale[0]), 0, bounded(m->offset[0])},
                      {0, bounded(m->scale[1]), bounded(1 - m->scale[1] - m->offset[1])}},
    };
    return sampler->texture || GN_FAIL_MEMORY(lib->reader->err);
}

static bool set_maps(const library *lib, gn_material *m, const definition *d)
{
    const bool bump = d->maps[MAP_NORM].name.length == 0;
    const map *normals = &d->maps[bump ? MAP_BUMP : MAP_NORM];
    if (normals->name.length > 0)
        m->normal_scale = bounded(normals->strength);
    /* A grey image is read for metallic too, which is harmless only where that is 0. */
    if (d->maps[MAP_PR].name.length > 0 && m->metallic == 0) {
        m->roughness = 1;
        if (!set_sampler(lib, &m->maps[GN_MAP_METAL_ROUGHNESS], &d->maps[MAP_PR], NULL,
                         (gn_texture_request){.linear = true}))
            return false;
    }
    return set_sampler(lib, &m->maps[GN_MAP_COLOR], &d->maps[MAP_KD], &d->maps[MAP_D],
                       (gn_texture_request){0}) &&
           set_sampler(lib, &m->maps[GN_MAP_EMISSIVE], &d->maps[MAP_KE], NULL,
                       (gn_texture_request){0}) &&
           set_sampler(lib, &m->maps[GN_MAP_NORMAL], normals, NULL,
                       (gn_texture_request){.linear = true, .maybe_heights = bump});
}

static bool add_material(gn_mtl *mtl, const library *lib, const definition *d)
{
    gn_material m = gn_plain_material(GN_PLAIN_GREY);
    if (d->has[KD] || d->maps[MAP_KD].name.length > 0)
        m.color = at_most_white(factor(d, KD, MAP_KD));
    m.emissive = factor(d, KE, MAP_KE);
    /* Tr is 1 - d, but some exporters write Tr 1 for a solid. */
    const float clearness = share(d, TR, 0);
    m.alpha = share(d, DISSOLVE, clearness < 1 ? 1 - clearness : 1);
    set_highlight(&m, d);
    set_mirror_or_glass(&m, d);
    if (!set_maps(lib, &m, d))
        return false;
    if (m.alpha < 1 || m.maps[GN_MAP_COLOR].texture)
        m.alpha_mode = GN_ALPHA_BLEND;
    gn_reader *reader = lib->reader;
    const gn_mtl_entry entry = {gn_phrase_hash(d->name),
                                gn_scene_add_material(reader->scene, &m, reader->err)};
    mtl->sorted = false;
    return entry.id && (GN_PUSH(&mtl->entries, entry) || GN_FAIL_MEMORY(reader->err));
}

/* ---- Libraries ------------------------------------------------------------------------------ */

static bool read_library(gn_mtl *mtl, const library *lib)
{
    definition d = {0};
    for (const char *at = lib->text; gn_text_seek(&at); at = gn_next_line(at)) {
        if (gn_text_accept(&at, "newmtl")) {
            if (d.name.start && !add_material(mtl, lib, &d))
                return false;
            d = (definition){.name = gn_text_name(at)};
        } else if (d.name.start && !read_statement(lib, at, &d)) {
            return false;
        }
    }
    return !d.name.start || add_material(mtl, lib, &d);
}

static bool load_file(gn_mtl *mtl, gn_reader *reader, const char *name)
{
    const uint64_t hash = gn_phrase_hash((gn_phrase){name, strlen(name)});
    for (size_t i = 0; i < mtl->files.count; i++)
        if (mtl->files.items[i] == hash)
            return true;
    if (mtl->files.count == MAX_FILES)
        return GN_FAIL(reader->err, GN_ERR_LIMIT, "more material files than the limit of %d",
                       MAX_FILES);
    if (!GN_PUSH(&mtl->files, hash))
        return GN_FAIL_MEMORY(reader->err);
    library lib = {.reader = reader};
    gn_error err;
    if (!gn_reader_open(reader, NULL, name, &lib.file, &err)) {
        mtl->incomplete = true;
        return err.status == GN_ERR_INPUT ? gn_reader_warn(reader, "material file %s", err.message)
                                          : GN_FAIL(reader->err, err.status, "%s", err.message);
    }
    lib.text = gn_text_begin(&lib.file, reader->err);
    const bool ok = lib.text && read_library(mtl, &lib);
    if (!ok)
        gn_error_prefix(reader->err, "%s: ", name);
    gn_file_close(&lib.file);
    return ok;
}

/* Blanks part the names but are common inside them too, so a name ends only after ".mtl". Some
 * writers quote a name or escape its blanks. */
bool gn_mtl_load(gn_mtl *mtl, gn_reader *reader, gn_phrase names)
{
    char name[PATH_MAX];
    size_t length = 0;
    for (size_t i = 0; i <= names.length; i++) {
        const char *at = names.start + i;
        const bool complete =
            length >= 4 && gn_phrase_is((gn_phrase){name + length - 4, 4}, ".mtl");
        if (i == names.length || (complete && gn_is_blank(*at))) {
            name[length] = '\0';
            if (length > 0 && !load_file(mtl, reader, name))
                return false;
            length = 0;
        } else if (*at != '"' && !(at[0] == '\\' && at[1] == ' ') &&
                   (length > 0 || !gn_is_blank(*at)) && length < sizeof name - 1) {
            name[length++] = *at;
        }
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const gn_mtl_entry *a = left, *b = right;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->id < b->id) - (a->id > b->id);
}

gn_id gn_mtl_find(gn_mtl *mtl, gn_phrase name)
{
    if (!mtl->sorted && mtl->entries.count > 0)
        qsort(mtl->entries.items, mtl->entries.count, sizeof(gn_mtl_entry), compare_entries);
    mtl->sorted = true;
    const uint64_t hash = gn_phrase_hash(name);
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

/* A mask such as a leaf's is partly clear only along its outline. */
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

bool gn_mtl_finish(const gn_mtl *mtl, gn_reader *reader)
{
    if (!gn_reader_finish_textures(reader))
        return false;
    gn_scene *scene = reader->scene;
    /* Where every material has "d 0", the exporter took d for transparency. */
    bool any_visible = false;
    for (size_t i = 0; i < mtl->entries.count; i++)
        any_visible |= scene->materials.items[mtl->entries.items[i].id - 1].alpha > 0;
    for (size_t i = 0; i < mtl->entries.count; i++) {
        gn_material *m = &scene->materials.items[mtl->entries.items[i].id - 1];
        m->alpha = any_visible ? m->alpha : 1;
        const gn_id id = m->maps[GN_MAP_COLOR].texture;
        const gn_texture *texture = id ? &scene->textures.items[id - 1] : NULL;
        if (m->alpha == 1 && texture && texture->texels && !texture->opaque && is_mask(texture))
            m->alpha_mode = GN_ALPHA_CUTOUT;
    }
    return true;
}

void gn_mtl_release(gn_mtl *mtl)
{
    free(mtl->files.items);
    free(mtl->entries.items);
}
