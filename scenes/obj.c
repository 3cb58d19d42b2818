/* Wavefront OBJ. The text is cut into chunks that are read in parallel, twice: to count their
 * vertices, so that each knows where its own go and what a negative index means, and to parse them.
 * Statements that set a state, such as the material, are noted and then followed in order. */
#include "scenes/faces.h"
#include "scenes/mtl.h"

#include <float.h>

enum { CHUNK_BYTES = 1 << 18, MAX_WARNINGS = 16 };

#define COUNTED GN_COLOR /* the attributes before it have lines of their own */

/* A line to come back to: a statement, or the first face, line or point after another kind. */
typedef struct note {
    const char *line;
    size_t corner;
} note;

typedef struct chunk {
    const char *begin, *end;
    size_t counts[COUNTED]; /* of v, vn and vt: first in the chunk, then before the line at hand */
    size_t first_vertex;
    gn_corners corners;
    GN_ARRAY(note) notes;
    GN_ARRAY(float) colors; /* RGBA of its vertices, up to the last that has a colour */
    GN_ARRAY(gn_corner) polygon;
    char last_kind; /* 'f', 'l' or 'p' */
    bool failed;
} chunk;

typedef struct obj {
    gn_reader *reader;
    const char *text;
    GN_ARRAY(chunk) chunks;
    size_t totals[COUNTED];
    gn_faces faces;
    gn_mtl mtl;
    gn_id first_material;
    GN_ARRAY(uint64_t) warned; /* the hashes of names that a warning was about */
} obj;

/* ---- Vertices and faces --------------------------------------------------------------------- */

static char lower(char c)
{
    return (char)(c | 0x20);
}

/* Moves past the keyword v, vn or vt and says which it was; otherwise COUNTED. */
static gn_attribute accept_table_keyword(const char **cursor)
{
    const char *at = *cursor;
    if (lower(at[0]) != 'v')
        return COUNTED;
    if (gn_ends_word(at[1])) {
        *cursor += 1;
        return GN_POSITION;
    }
    if ((lower(at[1]) != 'n' && lower(at[1]) != 't') || !gn_ends_word(at[2]))
        return COUNTED;
    *cursor += 2;
    return lower(at[1]) == 'n' ? GN_NORMAL : GN_UV;
}

static void count_chunk(void *context, size_t index, int thread)
{
    (void)thread;
    chunk *c = &((const obj *)context)->chunks.items[index];
    size_t counts[COUNTED + 1] = {0};
    for (const char *at = c->begin; at < c->end && *at; at = gn_next_line(at)) {
        at = gn_skip_blanks(at);
        counts[accept_table_keyword(&at)]++;
    }
    memcpy(c->counts, counts, sizeof c->counts);
}

/* After x, y and z may come a weight, which only curves use, or a colour. */
static bool read_vertex(const obj *o, chunk *c, const char **at, gn_error *err)
{
    const size_t vertex = c->counts[GN_POSITION]++;
    if (!gn_text_position(o->text, at, o->faces.precise + 3 * vertex, err))
        return false;
    if (!gn_text_more(at))
        return true;
    double extra[8];
    if (gn_text_numbers(at, extra, GN_COUNT(extra)) >= 3) {
        const size_t first = 4 * (vertex - c->first_vertex);
        if (!GN_RESERVE(&c->colors, first + 4))
            return GN_FAIL_MEMORY(err);
        while (c->colors.count < first + 4)
            c->colors.items[c->colors.count++] = 0;
        for (size_t k = 0; k < 3; k++)
            c->colors.items[first + k] = (float)GN_CLAMP(extra[k], 0, 65535);
        c->colors.items[first + 3] = 1;
    }
    return !gn_text_more(at) || gn_text_expected(o->text, *at, "a number", err);
}

static bool read_normal_or_uv(const obj *o, chunk *c, const char **at, gn_attribute attribute,
                              gn_error *err)
{
    double numbers[4] = {0};
    const size_t count = gn_text_numbers(at, numbers, GN_COUNT(numbers));
    if (count < (attribute == GN_NORMAL ? 3 : 1) || gn_text_more(at))
        return gn_text_expected(o->text, *at, "a number", err);
    if (attribute == GN_UV)
        numbers[1] = 1 - numbers[1]; /* OBJ's textures start at the bottom */
    const size_t width = gn_attribute_width(attribute);
    float *out = o->faces.tables[attribute].values + width * ++c->counts[attribute];
    for (size_t k = 0; k < width; k++)
        out[k] = fabs(numbers[k]) <= FLT_MAX ? (float)numbers[k] : 0;
    return true;
}

/* Gives the row counted from 1. Where a file has no normals or UVs at all, or names number 0,
 * exporters mean "none". */
static inline bool read_index(const obj *o, const chunk *c, const char **cursor,
                              gn_attribute attribute, uint32_t *row, gn_error *err)
{
    const bool negative = **cursor == '-';
    const char *at = *cursor + (negative || **cursor == '+');
    if (!gn_is_digit(*at))
        return gn_text_expected(o->text, *cursor, "an index", err);
    uint64_t number = 0;
    for (; gn_is_digit(*at); at++)
        number = GN_MIN(number * 10 + (uint64_t)(*at - '0'), UINT32_MAX);
    const size_t known = negative ? c->counts[attribute] : o->totals[attribute];
    if (number - 1 < known) {
        *row = (uint32_t)(negative ? known + 1 - number : number);
    } else if (attribute == GN_POSITION || (number > 0 && o->totals[attribute] > 0)) {
        static const char *const names[] = {"vertex", "normal", "texture coordinate"};
        return err && GN_FAIL(err, GN_ERR_INPUT,
                              "line %zu: %s index %.*s is out of range: there are %zu, from 1",
                              gn_text_line(o->text, at), names[attribute],
                              (int)GN_MIN(at - *cursor, 20), *cursor, known);
    }
    *cursor = at;
    return true;
}

static bool read_corner(const obj *o, const chunk *c, const char **at, gn_corner *corner,
                        gn_error *err)
{
    const char *start = *at;
    *corner = (gn_corner){0};
    if (!read_index(o, c, at, GN_POSITION, &corner->rows[GN_POSITION], err))
        return false;
    corner->rows[GN_POSITION]--;
    for (gn_attribute a = GN_UV; a >= GN_NORMAL && **at == '/'; a--) {
        ++*at;
        if (**at != '/' && !gn_ends_word(**at) && !read_index(o, c, at, a, &corner->rows[a], err))
            return false;
    }
    return gn_ends_word(**at) || **at == '\\' ||
           gn_text_expected(o->text, start, "a corner such as 1, 1/2 or 1/2/3", err);
}

static bool add_note(chunk *c, const char *line)
{
    return GN_PUSH(&c->notes, (note){line, c->corners.rows[GN_POSITION].count});
}

/* A face, a line through several vertices, or points. */
static bool read_element(const obj *o, chunk *c, const char **at, gn_error *err)
{
    const char kind = lower(**at);
    if (kind != c->last_kind && !add_note(c, *at))
        return GN_FAIL_MEMORY(err);
    c->last_kind = kind;
    size_t count = 0;
    for (++*at; gn_text_more(at); count++) {
        if (!GN_RESERVE(&c->polygon, count + 1))
            return GN_FAIL_MEMORY(err);
        if (!read_corner(o, c, at, &c->polygon.items[count], err))
            return false;
    }
    /* A face of fewer corners shows nothing, and is a fault only where the file breaks off. */
    if (kind == 'f' && count < 3)
        return **at || gn_text_expected(o->text, *at, "three corners", err);
    const size_t length = kind == 'f' ? count : 1 + (kind == 'l');
    for (size_t first = 0; first + length <= count; first++)
        if (!gn_corners_add(&c->corners, c->polygon.items + first, length))
            return GN_FAIL_MEMORY(err);
    return true;
}

/* Text that is no statement is passed over, unless that would lose a vertex or a face: one with
 * commas, say, or with the no-break spaces of a web page. */
static bool is_garbled(const char *at)
{
    while (!gn_ends_line(*at) && (*at <= ' ' || *at > '~'))
        at++;
    if (lower(*at) != 'v' && lower(*at) != 'f')
        return false;
    const char next = lower(at[lower(at[1]) == 'n' || lower(at[1]) == 't' ? 2 : 1]);
    return next < 'a' || next > 'z';
}

static bool read_line(const obj *o, chunk *c, const char **at, gn_error *err)
{
    const gn_attribute attribute = accept_table_keyword(at);
    if (attribute == GN_POSITION)
        return read_vertex(o, c, at, err);
    if (attribute != COUNTED)
        return read_normal_or_uv(o, c, at, attribute, err);
    const char kind = lower(**at);
    if ((kind == 'f' || kind == 'l' || kind == 'p') && gn_ends_word((*at)[1]))
        return read_element(o, c, at, err);
    if (is_garbled(*at))
        return gn_text_expected(o->text, *at, "a keyword between plain spaces or tabs", err);
    if (gn_ends_word(**at))
        return true;
    return add_note(c, *at) || GN_FAIL_MEMORY(err);
}

static bool read_chunk(const obj *o, chunk *c, gn_error *err)
{
    for (const char *at = c->begin; at < c->end; at = gn_next_line(at)) {
        at = gn_skip_blanks(at);
        if (!*at && at < c->end)
            return err && GN_FAIL(err, GN_ERR_INPUT, "line %zu: a zero byte, which no text has",
                                  gn_text_line(o->text, at));
        if (!read_line(o, c, &at, err))
            return false;
    }
    return true;
}

static void release_chunk(chunk *c)
{
    gn_corners_release(&c->corners);
    free(c->notes.items);
    free(c->colors.items);
    free(c->polygon.items);
    *c = (chunk){0};
}

/* A chunk that fails is left as it was, to be read again for its message. */
static void try_chunk(void *context, size_t index, int thread)
{
    (void)thread;
    const obj *o = context;
    chunk c = o->chunks.items[index];
    if (read_chunk(o, &c, NULL)) {
        o->chunks.items[index] = c;
    } else {
        release_chunk(&c);
        o->chunks.items[index].failed = true;
    }
}

/* ---- Chunks --------------------------------------------------------------------------------- */

/* Whether the line that ends before `at` goes on there. */
static bool is_continued(const char *begin, const char *at)
{
    at -= at[-1] == '\n' && at[-2] == '\r' ? 2 : 1;
    while (at > begin && gn_is_blank(at[-1]))
        at--;
    return at[-1] == '\\';
}

static bool cut_chunks(obj *o)
{
    const char *end = (const char *)o->reader->file.data + o->reader->file.size;
    end -= end > o->text && end[-1] == '\0'; /* a C string written whole */
    for (const char *begin = o->text, *cut; begin < end; begin = cut) {
        cut = end - begin > CHUNK_BYTES ? gn_next_line(begin + CHUNK_BYTES) : end;
        while (cut < end && *cut && is_continued(begin, cut))
            cut = gn_next_line(cut);
        if (!GN_PUSH(&o->chunks, (chunk){.begin = begin, .end = cut}))
            return GN_FAIL_MEMORY(o->reader->err);
    }
    return true;
}

static bool make_tables(obj *o)
{
    gn_parallel(&o->reader->scene->team, o->chunks.count, count_chunk, o);
    for (size_t i = 0; i < o->chunks.count; i++) {
        chunk *c = &o->chunks.items[i];
        c->first_vertex = o->totals[GN_POSITION];
        for (int a = 0; a < COUNTED; a++) {
            const size_t own = c->counts[a];
            c->counts[a] = o->totals[a];
            o->totals[a] += own;
        }
    }
    gn_error *err = o->reader->err;
    for (int a = 0; a < COUNTED; a++)
        if (o->totals[a] > (a == GN_POSITION ? 1U : 3U) * GN_MAX_MESH_TRIANGLES)
            return GN_FAIL(err, GN_ERR_LIMIT, "more vertices than the limit of %d",
                           GN_MAX_MESH_TRIANGLES);
    return gn_faces_add_positions(&o->faces, o->totals[GN_POSITION], true, err) &&
           gn_faces_add_table(&o->faces, GN_NORMAL, o->totals[GN_NORMAL], true, err) &&
           gn_faces_add_table(&o->faces, GN_UV, o->totals[GN_UV], true, err);
}

static bool read_chunks(obj *o)
{
    gn_parallel(&o->reader->scene->team, o->chunks.count, try_chunk, o);
    for (size_t i = 0; i < o->chunks.count; i++)
        if (o->chunks.items[i].failed && !read_chunk(o, &o->chunks.items[i], o->reader->err))
            return false;
    return true;
}

/* A vertex without a colour is white, whatever the range of the others. */
static bool merge_colors(obj *o)
{
    const size_t count = o->totals[GN_POSITION];
    float *colors = NULL;
    for (size_t i = 0; i < o->chunks.count; i++) {
        const chunk *c = &o->chunks.items[i];
        if (c->colors.count == 0)
            continue;
        if (!colors) {
            if (!gn_faces_add_table(&o->faces, GN_COLOR, count, false, o->reader->err))
                return false;
            colors = memset(o->faces.tables[GN_COLOR].values, 0, 4 * count * sizeof *colors);
        }
        memcpy(colors + 4 * c->first_vertex, c->colors.items, c->colors.count * sizeof *colors);
    }
    if (!colors)
        return true;
    gn_faces_scale_colors(&o->faces, false);
    for (float *color = colors; color < colors + 4 * count; color += 4)
        if (color[3] == 0)
            color[0] = color[1] = color[2] = color[3] = 1;
    return true;
}

/* ---- State ---------------------------------------------------------------------------------- */

static bool warn_once(obj *o, const char *line, const char *cause, gn_phrase name)
{
    const uint64_t hash = gn_phrase_hash(name);
    for (size_t i = 0; i < o->warned.count; i++)
        if (o->warned.items[i] == hash)
            return true;
    if (o->warned.count == MAX_WARNINGS)
        return true;
    return (GN_PUSH(&o->warned, hash) || GN_FAIL_MEMORY(o->reader->err)) &&
           gn_reader_warn(o->reader, "line %zu: %s \"%.*s\"", gn_text_line(o->text, line), cause,
                          GN_PHRASE(name));
}

/* A file that never chooses a material means the one that it has, as scanning programs do. */
static bool load_libraries(obj *o)
{
    bool chooses = false;
    for (size_t i = 0; i < o->chunks.count; i++)
        for (size_t n = 0; n < o->chunks.items[i].notes.count; n++) {
            const char *at = o->chunks.items[i].notes.items[n].line;
            if (gn_text_accept(&at, "mtllib") && !gn_mtl_load(&o->mtl, o->reader, gn_text_name(at)))
                return false;
            chooses |= gn_text_accept(&at, "usemtl");
        }
    o->first_material = chooses ? 0 : gn_mtl_only(&o->mtl);
    return true;
}

/* Exporters have names of their own for "no material". */
static bool use_material(obj *o, const char *at, gn_run *state)
{
    const gn_phrase name = gn_text_name(at);
    state->material = gn_mtl_find(&o->mtl, name);
    if (state->material || o->mtl.files.count == 0 || o->mtl.incomplete || name.length == 0 ||
        gn_phrase_is(name, "(null)") || gn_phrase_is(name, "none") || gn_phrase_is(name, "default"))
        return true;
    return warn_once(o, at, "no material file defines", name);
}

static uint32_t smoothing_group(const char *at)
{
    double number;
    if (gn_text_number(&at, &number))
        return (uint32_t)GN_CLAMP(number, 0, GN_GROUP_BY_ANGLE - 1);
    return gn_text_accept(&at, "on");
}

static bool follow(obj *o, const char *at, gn_run *state)
{
    const gn_phrase keyword = gn_text_word(&at);
    if (gn_phrase_is(keyword, "usemtl"))
        return use_material(o, at, state);
    if (gn_phrase_is(keyword, "curv") || gn_phrase_is(keyword, "surf"))
        return warn_once(o, at, "free-form geometry is not drawn; export polygons instead of",
                         keyword);
    switch (keyword.length == 1 ? lower(*keyword.start) : 0) {
    case 'o':
        state->object++;
        state->name = gn_text_name(at);
        break;
    case 'g':
        if (gn_text_more(&at) && !gn_phrase_is(gn_text_name(at), "(null)"))
            state->name = gn_text_name(at);
        break;
    case 's':
        state->smoothing = smoothing_group(at);
        break;
    case 'f':
        state->primitive = GN_TRIANGLES;
        break;
    case 'l':
        state->primitive = GN_LINES;
        break;
    case 'p':
        state->primitive = GN_POINTS;
        break;
    default:
        break;
    }
    return true;
}

static bool merge_chunks(obj *o)
{
    gn_faces *faces = &o->faces;
    gn_run state = {.material = o->first_material, .smoothing = GN_GROUP_BY_ANGLE};
    for (size_t i = 0; i < o->chunks.count; i++) {
        chunk *c = &o->chunks.items[i];
        for (size_t n = 0; n < c->notes.count; n++) {
            const size_t start = faces->corners.rows[GN_POSITION].count + c->notes.items[n].corner;
            faces->runs.count -= faces->runs.count > 0 && state.start == start; /* it is empty */
            state.start = start;
            if (!follow(o, c->notes.items[n].line, &state) ||
                !(GN_PUSH(&faces->runs, state) || GN_FAIL_MEMORY(o->reader->err)))
                return false;
        }
        if (!gn_corners_append(&faces->corners, &c->corners))
            return GN_FAIL_MEMORY(o->reader->err);
        release_chunk(c);
    }
    if (faces->corners.rows[GN_POSITION].count > 0)
        return true;

    /* Vertices alone are a point cloud, with the normals if there is one for each. */
    struct gn_table *normals = &faces->tables[GN_NORMAL];
    if (o->totals[GN_NORMAL] == o->totals[GN_POSITION]) {
        memmove(normals->values, normals->values + 3, 3 * sizeof(float) * --normals->count);
        normals->picked = false;
    }
    faces->runs.count = 0;
    state.primitive = GN_POINTS;
    return GN_PUSH(&faces->runs, state) || GN_FAIL_MEMORY(o->reader->err);
}

bool gn_read_obj(gn_reader *reader)
{
    obj o = {.reader = reader, .text = gn_text_begin(&reader->file, reader->err)};
    const bool ok = o.text && cut_chunks(&o) && make_tables(&o) && read_chunks(&o) &&
                    merge_colors(&o) && load_libraries(&o) && merge_chunks(&o) &&
                    gn_faces_finish(&o.faces, reader) && gn_mtl_finish(&o.mtl, reader);
    for (size_t i = 0; i < o.chunks.count; i++)
        release_chunk(&o.chunks.items[i]);
    free(o.chunks.items);
    free(o.warned.items);
    gn_faces_release(&o.faces);
    gn_mtl_release(&o.mtl);
    return ok;
}
