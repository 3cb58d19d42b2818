/* The body of a PLY file: text, or binary of either byte order. */
#include "scenes/ply.h"

#include "base/spans.h"
#include "scenes/faces.h"

#include <float.h>
#include <limits.h>

typedef struct ply {
    gn_reader *reader;
    gn_ply_header header;
    const char *text, *end;
    gn_faces faces;
    const gn_ply_element *vertices;
    GN_ARRAY(gn_id) materials; /* one for each texture */
    GN_ARRAY(gn_corner) polygon;
    GN_ARRAY(float) corner_uvs;
} ply;

/* Reads one element, row by row. */
typedef struct cursor {
    ply *file;
    const gn_ply_element *element;
    const char *at;
    size_t row;
    double values[GN_PLY_ROLES];
    GN_ARRAY(double) lists[GN_PLY_ROLES - GN_PLY_INDICES];
} cursor;

/* ---- Rows ----------------------------------------------------------------------------------- */

static bool fail_at(const cursor *c, const char *cause)
{
    const ply *p = c->file;
    const bool text = p->header.format == GN_PLY_TEXT;
    return GN_READER_FAIL(p->reader, "%s %zu, %.*s %zu of %zu: %s", text ? "line" : "byte",
                          text ? gn_text_line(p->text, c->at) : (size_t)(c->at - p->text),
                          GN_PHRASE(c->element->name), c->row + 1, c->element->count, cause);
}

/* Loads eight bytes, which the file's slack allows, and keeps those of the type. */
static inline double decode(const char *at, gn_ply_type type, bool big_endian)
{
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    if (big_endian)
        bits = __builtin_bswap64(bits) >> (64 - 8 * gn_ply_size(type));
    if (type == GN_PLY_FLOAT32) {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        return single;
    }
    if (type == GN_PLY_FLOAT64) {
        double precise;
        memcpy(&precise, &bits, sizeof precise);
        return precise;
    }
    const size_t unused = 64 - 8 * gn_ply_size(type);
    if (type == GN_PLY_UINT8 || type == GN_PLY_UINT16 || type == GN_PLY_UINT32)
        return (uint32_t)(bits << unused >> unused);
    return (double)((int64_t)(bits << unused) >> unused);
}

static bool read_text_value(cursor *c, double *value)
{
    if (gn_text_number(&c->at, value))
        return true;
    if (!gn_text_seek(&c->at))
        return fail_at(c, "the file ends early");
    return gn_text_number(&c->at, value) ||
           gn_text_expected(c->file->text, c->at, "a number", c->file->reader->err);
}

static inline bool read_value(cursor *c, gn_ply_type type, double *value)
{
    if (c->file->header.format == GN_PLY_TEXT)
        return read_text_value(c, value);
    if ((size_t)(c->file->end - c->at) < gn_ply_size(type))
        return fail_at(c, "the file ends early");
    *value = decode(c->at, type, c->file->header.format == GN_PLY_BIG_ENDIAN);
    c->at += gn_ply_size(type);
    return true;
}

static bool read_list(cursor *c, const gn_ply_property *property)
{
    double length = 0;
    if (!read_value(c, property->count_type, &length))
        return false;
    if (!(length >= 0 && length <= (double)(c->file->end - c->at)))
        return fail_at(c, "a list is longer than the rest of the file");
    const size_t count = (size_t)length;
    double *items = NULL;
    if (property->role != GN_PLY_IGNORED) {
        if (!GN_RESIZE(&c->lists[property->role - GN_PLY_INDICES], count))
            return GN_FAIL_MEMORY(c->file->reader->err);
        items = c->lists[property->role - GN_PLY_INDICES].items;
    }
    for (size_t i = 0; i < count; i++)
        if (!read_value(c, property->type, items ? &items[i] : &c->values[GN_PLY_IGNORED]))
            return false;
    return true;
}

static bool read_row(cursor *c)
{
    const gn_ply_header *header = &c->file->header;
    const gn_ply_property *property = header->properties.items + c->element->first_property;
    for (size_t i = 0; i < c->element->property_count; i++, property++)
        if (!(property->count_type ? read_list(c, property)
                                   : read_value(c, property->type, &c->values[property->role])))
            return false;
    return header->format != GN_PLY_TEXT || !gn_text_more(&c->at) ||
           fail_at(c, "more values than the header declares");
}

typedef bool row_job(cursor *c);

static bool read_rows(cursor *c, size_t end, row_job *job)
{
    for (; c->row < end; c->row++)
        if (!read_row(c) || (job && !job(c)))
            return false;
    return true;
}

/* ---- Vertices ------------------------------------------------------------------------------- */

static bool has_roles(const gn_ply_element *element, gn_ply_role first, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (!element->types[first + k])
            return false;
    return true;
}

static float narrow(double value)
{
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

/* In the file's own range, for gn_faces_scale_colors. */
static void store_color(const cursor *c, float *out)
{
    const gn_ply_type *types = c->element->types;
    const double splat_scale = 0.28209479177387814; /* the constant spherical harmonic */
    for (int k = 0; k < 3; k++)
        out[k] = narrow(types[GN_PLY_RED]
                            ? c->values[GN_PLY_RED + k]
                            : GN_CLAMP(0.5 + splat_scale * c->values[GN_PLY_SPLAT + k], 0, 1));
    out[3] = types[GN_PLY_ALPHA] ? narrow(c->values[GN_PLY_ALPHA]) : 0;
}

static bool store_vertex(cursor *c)
{
    const gn_faces *faces = &c->file->faces;
    const struct gn_table *tables = faces->tables;
    const size_t v = c->row;
    for (size_t k = 0; k < 3; k++) {
        if (faces->precise)
            faces->precise[3 * v + k] = c->values[GN_PLY_X + k];
        else
            tables[GN_POSITION].values[3 * v + k] = (float)c->values[GN_PLY_X + k];
        if (tables[GN_NORMAL].values)
            tables[GN_NORMAL].values[3 * v + k] = narrow(c->values[GN_PLY_NX + k]);
    }
    if (tables[GN_UV].values && !tables[GN_UV].picked) {
        tables[GN_UV].values[2 * v] = narrow(c->values[GN_PLY_U]);
        tables[GN_UV].values[2 * v + 1] = narrow(1 - c->values[GN_PLY_U + 1]);
    }
    if (tables[GN_COLOR].values && !tables[GN_COLOR].picked)
        store_color(c, tables[GN_COLOR].values + 4 * v);
    return true;
}

static bool check_and_store_vertex(cursor *c)
{
    for (int k = 0; k < 3; k++)
        if (!(fabs(c->values[GN_PLY_X + k]) <= FLT_MAX))
            return fail_at(c, "a coordinate is not a finite number");
    return store_vertex(c);
}

/* Rows of one size that are known to be in the file: this cannot fail. */
static void read_vertex_span(void *context, size_t begin, size_t end)
{
    cursor c = *(const cursor *)context;
    c.at += begin * c.element->least_size;
    c.row = begin;
    read_rows(&c, end, store_vertex);
}

static bool read_vertices(cursor *c)
{
    ply *p = c->file;
    const gn_ply_element *e = c->element;
    gn_error *err = p->reader->err;
    if (!has_roles(e, GN_PLY_X, 3))
        return GN_READER_FAIL(p->reader, "the header gives the vertices no x, y and z");
    const bool text = p->header.format == GN_PLY_TEXT;
    bool precise = text;
    for (int k = 0; k < 3; k++)
        precise |= e->types[GN_PLY_X + k] != GN_PLY_FLOAT32;
    const bool present[GN_ATTRIBUTES] = {[GN_NORMAL] = has_roles(e, GN_PLY_NX, 3),
                                         [GN_UV] = has_roles(e, GN_PLY_U, 2),
                                         [GN_COLOR] = has_roles(e, GN_PLY_RED, 3) ||
                                                      has_roles(e, GN_PLY_SPLAT, 3)};
    if (!gn_faces_add_positions(&p->faces, e->count, precise, err))
        return false;
    for (gn_attribute a = 0; a < GN_ATTRIBUTES; a++)
        if (present[a] && !p->faces.tables[a].picked &&
            !gn_faces_add_table(&p->faces, a, e->count, false, err))
            return false;
    if (text || e->has_lists)
        return read_rows(c, e->count, check_and_store_vertex);
    gn_parallel_spans(&p->reader->scene->team, e->count, read_vertex_span, c);
    c->at += e->count * e->least_size;
    for (size_t i = 0; precise && i < 3 * e->count; i++)
        if (!(fabs(p->faces.precise[i]) <= FLT_MAX))
            return GN_READER_FAIL(p->reader, "the position of vertex %zu is not a finite number",
                                  i / 3);
    return true;
}

/* ---- Faces ---------------------------------------------------------------------------------- */

static bool start_run(ply *p, gn_primitive primitive, gn_id material)
{
    if (p->faces.runs.count > 0) {
        const gn_run last = p->faces.runs.items[p->faces.runs.count - 1];
        if (last.primitive == primitive && last.material == material)
            return true;
    }
    const gn_run run = {p->faces.corners.rows[GN_POSITION].count, primitive, material,
                        .smoothing = GN_GROUP_BY_ANGLE};
    return GN_PUSH(&p->faces.runs, run) || GN_FAIL_MEMORY(p->reader->err);
}

static gn_id material_of(const ply *p, double texture)
{
    const bool known = texture >= 0 && texture < (double)p->materials.count;
    return known ? p->materials.items[(size_t)texture] : 0;
}

static bool set_polygon(cursor *c, const double *indices, size_t count)
{
    ply *p = c->file;
    if (!GN_RESIZE(&p->polygon, count))
        return GN_FAIL_MEMORY(p->reader->err);
    for (size_t i = 0; i < count; i++) {
        if (!(indices[i] >= 0 && indices[i] < (double)p->vertices->count) ||
            indices[i] != (uint32_t)indices[i])
            return fail_at(c, "a vertex index is out of range");
        p->polygon.items[i] = (gn_corner){{(uint32_t)indices[i]}};
    }
    return true;
}

static bool add_polygon(const cursor *c)
{
    ply *p = c->file;
    const size_t count = p->polygon.count;
    return start_run(p, count > 2 ? GN_TRIANGLES : GN_LINES,
                     material_of(p, c->values[GN_PLY_TEXTURE])) &&
           (gn_corners_add(&p->faces.corners, p->polygon.items, count) ||
            GN_FAIL_MEMORY(p->reader->err));
}

static bool add_corner_uvs(ply *p, const double *uvs)
{
    for (size_t i = 0; i < p->polygon.count; i++) {
        p->polygon.items[i].rows[GN_UV] = (uint32_t)(p->corner_uvs.count / 2 + 1);
        if (!GN_PUSH(&p->corner_uvs, narrow(uvs[2 * i])) ||
            !GN_PUSH(&p->corner_uvs, narrow(1 - uvs[2 * i + 1])))
            return GN_FAIL_MEMORY(p->reader->err);
    }
    return true;
}

static bool store_face(cursor *c)
{
    ply *p = c->file;
    const size_t count = c->lists[0].count;
    const struct gn_table *colors = &p->faces.tables[GN_COLOR];
    if (colors->picked)
        store_color(c, colors->values + 4 * (c->row + 1));
    if (count < 3)
        return true;
    if (!set_polygon(c, c->lists[0].items, count) ||
        (c->lists[1].count == 2 * count && !add_corner_uvs(p, c->lists[1].items)))
        return false;
    for (size_t i = 0; colors->picked && i < count; i++)
        p->polygon.items[i].rows[GN_COLOR] = (uint32_t)c->row + 1;
    return add_polygon(c);
}

/* Nearly all large files: a byte of 3 and three 32-bit indices. Stops at any other row. */
static bool read_plain_triangles(cursor *c)
{
    ply *p = c->file;
    enum { ROW = 13 };
    const gn_ply_property *list = &p->header.properties.items[c->element->first_property];
    if (p->header.format != GN_PLY_LITTLE_ENDIAN || c->element->property_count != 1 ||
        gn_ply_size(list->count_type) != 1 ||
        (list->type != GN_PLY_INT32 && list->type != GN_PLY_UINT32))
        return true;
    const size_t most = GN_MIN(c->element->count, (size_t)(p->end - c->at) / ROW);
    if (!start_run(p, GN_TRIANGLES, material_of(p, 0)))
        return false;
    if (!GN_SCRATCH(&p->faces.corners.rows[GN_POSITION], 3 * most))
        return GN_FAIL_MEMORY(p->reader->err);
    uint32_t *out = p->faces.corners.rows[GN_POSITION].items;
    const char *at = c->at;
    size_t row = 0;
    for (; row < most && *at == 3; row++, at += ROW, out += 3) {
        memcpy(out, at + 1, 3 * sizeof *out);
        if (GN_MAX(GN_MAX(out[0], out[1]), out[2]) >= p->vertices->count)
            break;
    }
    p->faces.corners.rows[GN_POSITION].count = 3 * row;
    c->row = row;
    c->at = at;
    return true;
}

static bool read_faces(cursor *c)
{
    ply *p = c->file;
    if (!c->element->types[GN_PLY_INDICES])
        return GN_READER_FAIL(p->reader, "the header gives the faces no list vertex_indices");
    if (has_roles(c->element, GN_PLY_RED, 3) && !has_roles(p->vertices, GN_PLY_RED, 3) &&
        !gn_faces_add_table(&p->faces, GN_COLOR, c->element->count, true, p->reader->err))
        return false;
    return read_plain_triangles(c) && read_rows(c, c->element->count, store_face);
}

/* A negative index starts a new strip. */
static bool store_strips(cursor *c)
{
    const double *indices = c->lists[0].items;
    for (size_t i = 0, length = 0; i < c->lists[0].count; i++) {
        length = indices[i] < 0 ? 0 : length + 1;
        if (length < 3)
            continue;
        const size_t odd = length % 2;
        const double triangle[3] = {indices[i - 1 - odd], indices[i - 2 + odd], indices[i]};
        if (!set_polygon(c, triangle, 3) || !add_polygon(c))
            return false;
    }
    return true;
}

static bool store_edge(cursor *c)
{
    return set_polygon(c, &c->values[GN_PLY_ENDS], 2) && add_polygon(c);
}

/* ---- The file ------------------------------------------------------------------------------- */

static const gn_ply_element *find_element(const ply *p, const char *name)
{
    for (size_t i = 0; i < p->header.elements.count; i++) {
        const gn_ply_element *element = &p->header.elements.items[i];
        if (gn_phrase_is(element->name, name) && element->count > 0)
            return element;
    }
    return NULL;
}

/* Of faces, strips and edges, only the first kind that the file has is drawn. */
static const gn_ply_element *find_drawn(const ply *p)
{
    const gn_ply_element *drawn = find_element(p, "face");
    drawn = drawn ? drawn : find_element(p, "tristrips");
    return drawn ? drawn : find_element(p, "edge");
}

static bool read_element(cursor *c, const gn_ply_element *drawn)
{
    const ply *p = c->file;
    const gn_ply_element *e = c->element;
    const size_t room = (size_t)(p->end - c->at) + (p->header.format == GN_PLY_TEXT);
    if (e->least_size > 0 && e->count > room / e->least_size)
        return GN_READER_FAIL(p->reader,
                              "the file ends early: the header declares %zu of element \"%.*s\", "
                              "but only %zu bytes are left",
                              e->count, GN_PHRASE(e->name), (size_t)(p->end - c->at));
    if (e->least_size > 0 && e->count > GN_MAX_MESH_TRIANGLES)
        return GN_FAIL(p->reader->err, GN_ERR_LIMIT,
                       "%zu of element \"%.*s\" are more than the limit of %d", e->count,
                       GN_PHRASE(e->name), GN_MAX_MESH_TRIANGLES);
    if (e == p->vertices)
        return read_vertices(c);
    if (e == drawn && gn_phrase_is(e->name, "face"))
        return read_faces(c);
    row_job *job = NULL;
    if (e == drawn)
        job = has_roles(e, GN_PLY_ENDS, 2) ? store_edge : store_strips;
    return e->property_count == 0 || read_rows(c, e->count, job);
}

static bool read_body(ply *p)
{
    p->vertices = find_element(p, "vertex");
    if (!p->vertices)
        return GN_READER_FAIL(p->reader, "the header declares no vertices");
    const gn_ply_element *drawn = find_drawn(p);
    const char *at = p->header.body;
    for (size_t i = 0; i < p->header.elements.count; i++) {
        cursor c = {.file = p, .element = &p->header.elements.items[i], .at = at};
        const bool ok = read_element(&c, drawn);
        free(c.lists[0].items);
        free(c.lists[1].items);
        if (!ok)
            return false;
        at = c.at;
    }
    if (p->header.format == GN_PLY_TEXT && gn_text_seek(&at))
        return GN_READER_FAIL(p->reader, "line %zu: more rows than the header declares",
                              gn_text_line(p->text, at));
    if (p->faces.corners.rows[GN_POSITION].count > 0)
        return true;
    p->faces.runs.count = 0;
    return start_run(p, GN_POINTS, material_of(p, 0));
}

static bool add_textured_materials(ply *p)
{
    for (size_t i = 0; i < p->header.textures.count; i++) {
        char name[PATH_MAX];
        gn_phrase_copy(name, sizeof name, p->header.textures.items[i]);
        gn_material material = gn_plain_material(1);
        material.maps[GN_MAP_COLOR].texture =
            gn_reader_texture(p->reader, &(gn_texture_request){.image.name = name});
        if (!material.maps[GN_MAP_COLOR].texture)
            return GN_FAIL_MEMORY(p->reader->err);
        const gn_id id = gn_scene_add_material(p->reader->scene, &material, p->reader->err);
        if (!id || !(GN_PUSH(&p->materials, id) || GN_FAIL_MEMORY(p->reader->err)))
            return false;
    }
    return true;
}

static bool settle_uvs(ply *p)
{
    if (p->corner_uvs.count > 0) {
        if (!gn_faces_add_table(&p->faces, GN_UV, p->corner_uvs.count / 2, true, p->reader->err))
            return false;
        memcpy(p->faces.tables[GN_UV].values + 2, p->corner_uvs.items,
               p->corner_uvs.count * sizeof(float));
    }
    return true;
}

/* Vertex colours beside a texture are a coarser copy of it, and would darken it. */
static bool settle_colors(ply *p)
{
    const struct gn_table *colors = &p->faces.tables[GN_COLOR];
    if (p->materials.count > 0 && p->faces.tables[GN_UV].values)
        gn_faces_drop_table(&p->faces, GN_COLOR);
    if (!colors->values)
        return true;
    const gn_ply_element *owner = colors->picked ? find_drawn(p) : p->vertices;
    if (!gn_faces_scale_colors(&p->faces, owner->types[GN_PLY_RED] == GN_PLY_UINT8))
        return true;
    gn_material material = gn_plain_material(1);
    material.alpha_mode = GN_ALPHA_BLEND;
    const gn_id id = gn_scene_add_material(p->reader->scene, &material, p->reader->err);
    for (size_t i = 0; i < p->faces.runs.count; i++)
        p->faces.runs.items[i].material = id;
    return id != 0;
}

bool gn_read_ply(gn_reader *reader)
{
    ply p = {.reader = reader, .text = gn_text_begin(&reader->file, reader->err)};
    p.end = (const char *)reader->file.data + reader->file.size;
    const bool ok = p.text && gn_ply_header_read(&p.header, p.text, reader->err) &&
                    add_textured_materials(&p) && read_body(&p) && settle_uvs(&p) &&
                    settle_colors(&p) && gn_faces_finish(&p.faces, reader);
    gn_ply_header_release(&p.header);
    gn_faces_release(&p.faces);
    free(p.materials.items);
    free(p.polygon.items);
    free(p.corner_uvs.items);
    return ok;
}
