/* From runs of corners to objects, with one mesh per material and primitive. */
#include "base/spans.h"
#include "scenes/faces.h"
#include "scenes/weld.h"

#include <sys/mman.h>

/* A run that has corners, and its object's number by first appearance. */
typedef struct piece {
    gn_run run;
    size_t end;
    uint32_t object;
} piece;

/* The pieces that make one mesh. */
typedef struct part {
    const piece *pieces;
    size_t piece_count;
    float *values[GN_ATTRIBUTES]; /* those that had to be gathered for it */
    uint32_t *indices;
} part;

typedef struct finisher {
    gn_faces *faces;
    gn_reader *reader;
    gn_team *team;
    GN_ARRAY(piece) pieces;
    GN_ARRAY(part) parts;
    GN_ARRAY(gn_mesh_desc) descs; /* of each part */
    float crease_angle;
} finisher;

gn_material gn_plain_material(float grey)
{
    gn_material material = gn_material_default();
    material.color = (gn_rgb){grey, grey, grey};
    return material;
}

/* ---- Grouping ------------------------------------------------------------------------------- */

static bool list_pieces(finisher *f)
{
    const gn_faces *faces = f->faces;
    const size_t corner_count = faces->corners.rows[GN_POSITION].count;
    const size_t total = corner_count ? corner_count : faces->tables[GN_POSITION].count;
    for (size_t i = 0; i < faces->runs.count; i++) {
        const gn_run *run = &faces->runs.items[i];
        const size_t end = i + 1 < faces->runs.count ? run[1].start : total;
        if (end > run->start && !GN_PUSH(&f->pieces, (piece){.run = *run, .end = end}))
            return false;
    }
    return true;
}

static bool number_objects(const finisher *f)
{
    uint64_t(*keys)[2] = gn_alloc(f->pieces.count, sizeof *keys);
    if (!keys)
        return false;
    for (size_t i = 0; i < f->pieces.count; i++) {
        keys[i][0] = f->pieces.items[i].run.object;
        keys[i][1] = gn_phrase_hash(f->pieces.items[i].run.name);
    }
    gn_weld weld;
    const bool ok = gn_weld_rows(&weld, &(gn_column){keys, 4}, 1, f->pieces.count, f->team);
    for (size_t i = 0; ok && i < f->pieces.count; i++)
        f->pieces.items[i].object = weld.classes[i];
    gn_weld_release(&weld);
    free(keys);
    return ok;
}

static int compare_parts(const piece *a, const piece *b)
{
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    if (a->run.material != b->run.material)
        return a->run.material < b->run.material ? -1 : 1;
    return (int)a->run.primitive - (int)b->run.primitive;
}

static int compare_pieces(const void *left, const void *right)
{
    const piece *a = left, *b = right;
    const int order = compare_parts(a, b);
    return order ? order : (a->end > b->end) - (a->end < b->end);
}

static bool list_parts(finisher *f)
{
    qsort(f->pieces.items, f->pieces.count, sizeof(piece), compare_pieces);
    for (size_t i = 0; i < f->pieces.count; i++) {
        const piece *own = &f->pieces.items[i];
        if ((i == 0 || compare_parts(own - 1, own)) && !GN_PUSH(&f->parts, (part){.pieces = own}))
            return false;
        f->parts.items[f->parts.count - 1].piece_count++;
    }
    return GN_RESIZE(&f->descs, f->parts.count);
}

/* ---- Normals -------------------------------------------------------------------------------- */

static bool lacks_normals(const gn_faces *faces, const piece *own)
{
    if (own->run.primitive != GN_TRIANGLES)
        return false;
    const struct gn_table *table = &faces->tables[GN_NORMAL];
    for (size_t i = own->run.start; table->picked && i < own->end; i++)
        if (faces->corners.rows[GN_NORMAL].items[i] == 0)
            return true;
    return !table->values;
}

/* Gives the normals in `made` to the triangles' corners that have none. */
static bool adopt_normals(const finisher *f, const gn_normals *made)
{
    gn_faces *faces = f->faces;
    struct gn_table *table = &faces->tables[GN_NORMAL];
    const size_t corner_count = faces->corners.rows[GN_POSITION].count;
    if (!table->values) {
        if (!gn_faces_add_table(faces, GN_NORMAL, 0, true, NULL) ||
            !GN_RESIZE(&faces->corners.rows[GN_NORMAL], corner_count))
            return false;
        memset(faces->corners.rows[GN_NORMAL].items, 0, corner_count * sizeof(uint32_t));
    }
    const size_t first = table->count, row_size = 3 * sizeof(float);
    size_t capacity = 0;
    if (!gn_grow((void *)&table->values, &capacity, first + made->vertex_count, row_size))
        return false;
    memcpy(table->values + 3 * first, made->normals, made->vertex_count * row_size);
    table->count += made->vertex_count;

    uint32_t *rows = faces->corners.rows[GN_NORMAL].items;
    const uint32_t *indices = made->indices;
    if (!indices)
        indices = faces->corners.rows[GN_POSITION].items;
    GN_EACH (const piece, p, &f->pieces)
        for (size_t i = p->run.start; p->run.primitive == GN_TRIANGLES && i < p->end; i++)
            rows[i] = rows[i] ? rows[i] : (uint32_t)first + indices[i];
    return true;
}

/* A lone mesh makes its own normals. Several are smoothed as one surface, or the borders between
 * materials would show. A crease angle that the user gives overrides smoothing groups. */
static bool smooth(finisher *f)
{
    const gn_faces *faces = f->faces;
    gn_smoothing smoothing = {.crease_angle = f->reader->options->crease_angle};
    bool lacking = false, grouped = false;
    GN_EACH (const piece, p, &f->pieces) {
        lacking = lacking || lacks_normals(faces, p);
        grouped |= p->run.smoothing != GN_GROUP_BY_ANGLE && smoothing.crease_angle == 0;
    }
    gn_surface surface = {faces->tables[GN_POSITION].values,
                          (uint32_t)faces->tables[GN_POSITION].count,
                          faces->corners.rows[GN_POSITION].items,
                          .triangle_count = (uint32_t)(faces->corners.rows[GN_POSITION].count / 3)};
    if (!lacking || surface.triangle_count == 0 || (!grouped && f->parts.count == 1))
        return true;

    uint32_t *groups = grouped ? gn_alloc(surface.triangle_count, sizeof *groups) : NULL;
    if (grouped && !groups)
        return false;
    GN_EACH (const piece, p, &f->pieces)
        for (size_t t = p->run.start / 3; groups && t < p->end / 3; t++)
            groups[t] = p->run.smoothing;
    smoothing.groups = groups;
    gn_normals made;
    bool ok = gn_surface_make_normals(&surface, &smoothing, f->team, &made);
    gn_surface_unlink(&surface);
    free(groups);
    ok = ok && (!made.normals || adopt_normals(f, &made));
    gn_normals_release(&made);
    f->crease_angle = -1; /* what has no normals now is flat */
    return ok;
}

/* ---- Meshes --------------------------------------------------------------------------------- */

static size_t corners_used(const part *own)
{
    return (size_t[]){
        [GN_TRIANGLES] = 3, [GN_LINES] = 2, [GN_POINTS] = 1}[own->pieces->run.primitive];
}

/* Copies a part's rows of one attribute. Says whether any is not row 0. */
static bool collect_rows(const part *own, const uint32_t *rows, uint32_t *out)
{
    const size_t used = corners_used(own);
    uint32_t any = 0;
    for (const piece *p = own->pieces; p < own->pieces + own->piece_count; p++)
        for (size_t i = p->run.start; i < p->end; i += 3)
            for (size_t k = 0; k < used; k++)
                any |= *out++ = rows[i + k];
    return any != 0;
}

/* Makes a vertex of each distinct combination of rows. `rows` is scratch for all of them. */
static bool gather_part(const finisher *f, part *own, gn_mesh_desc *desc, uint32_t *rows)
{
    const gn_faces *faces = f->faces;
    gn_column columns[GN_ATTRIBUTES] = {0};
    uint32_t *lists[GN_ATTRIBUTES] = {0};
    for (gn_attribute a = 0; a < GN_ATTRIBUTES; a++) {
        if (a != GN_POSITION && !faces->tables[a].picked) {
            lists[a] = faces->tables[a].values ? lists[GN_POSITION] : NULL;
        } else if (collect_rows(own, faces->corners.rows[a].items, rows) || a == GN_POSITION) {
            columns[a] = (gn_column){rows, 1};
            lists[a] = rows;
            rows += desc->index_count;
        }
    }
    gn_weld weld;
    bool ok = gn_weld_rows(&weld, columns, GN_ATTRIBUTES, desc->index_count, f->team);
    desc->indices = own->indices = weld.classes;
    desc->vertex_count = weld.class_count;
    for (gn_attribute a = 0; ok && a < GN_ATTRIBUTES; a++) {
        for (size_t v = 0; columns[a].words && v < weld.class_count; v++)
            lists[a][v] = lists[a][weld.firsts[v]]; /* in place, as firsts[v] >= v */
        if (lists[a]) {
            own->values[a] = gn_gather(faces->tables[a].values, gn_attribute_width(a), lists[a],
                                       weld.class_count, f->team);
            ok = own->values[a] != NULL;
        }
    }
    free(weld.firsts);
    return ok;
}

static void set_attributes(gn_mesh_desc *desc, float *const values[GN_ATTRIBUTES])
{
    desc->positions = values[GN_POSITION];
    desc->normals = values[GN_NORMAL];
    desc->uvs[0] = values[GN_UV];
    desc->colors = values[GN_COLOR];
}

static bool describe_part(const finisher *f, part *own, gn_mesh_desc *desc)
{
    const gn_faces *faces = f->faces;
    const piece *first = own->pieces;
    *desc = (gn_mesh_desc){.primitive = first->run.primitive,
                           .origin = faces->origin,
                           .crease_angle = f->crease_angle};
    const bool indexed = faces->corners.rows[GN_POSITION].count > 0;
    float *values[GN_ATTRIBUTES] = {0};
    size_t picked = 0;
    for (gn_attribute a = 0; a < GN_ATTRIBUTES; a++) {
        picked += faces->tables[a].picked;
        if (faces->tables[a].values)
            values[a] =
                faces->tables[a].values + gn_attribute_width(a) * (indexed ? 0 : first->run.start);
    }
    set_attributes(desc, values);
    if (!indexed) {
        desc->vertex_count = first->end - first->run.start;
        return true;
    }
    for (size_t i = 0; i < own->piece_count; i++)
        desc->index_count += (first[i].end - first[i].run.start) / 3 * corners_used(own);
    if (f->parts.count == 1 && picked == 0 && desc->primitive == GN_TRIANGLES) {
        desc->vertex_count = faces->tables[GN_POSITION].count;
        desc->indices = faces->corners.rows[GN_POSITION].items;
        return true;
    }
    uint32_t *rows = gn_alloc(desc->index_count, (1 + picked) * sizeof *rows);
    const bool ok = rows && gather_part(f, own, desc, rows);
    free(rows);
    set_attributes(desc, own->values);
    return ok;
}

static bool describe_parts(const finisher *f)
{
    for (size_t i = 0; i < f->parts.count; i++)
        if (!describe_part(f, &f->parts.items[i], &f->descs.items[i]))
            return false;
    if (f->parts.items->indices) /* all is copied, so make room for the clusters */
        gn_faces_release(f->faces);
    return true;
}

/* ---- Objects -------------------------------------------------------------------------------- */

static bool choose_materials(const finisher *f, gn_id first_mesh, gn_part *parts)
{
    gn_id plain[2] = {0}; /* without and with vertex colours */
    for (size_t i = 0; i < f->parts.count; i++) {
        const gn_id named = f->parts.items[i].pieces->run.material;
        const bool colored = f->descs.items[i].colors != NULL;
        if (!named && !plain[colored]) {
            const gn_material material = gn_plain_material(colored ? 1 : GN_PLAIN_GREY);
            plain[colored] = gn_scene_add_material(f->reader->scene, &material, f->reader->err);
        }
        parts[i] = (gn_part){first_mesh + (gn_id)i, named ? named : plain[colored]};
        if (!parts[i].material)
            return false;
    }
    return true;
}

static bool add_objects(const finisher *f)
{
    size_t failed;
    const gn_id first_mesh =
        gn_reader_add_meshes(f->reader, f->descs.items, NULL, f->descs.count, &failed);
    if (!first_mesh)
        return false;
    gn_part *parts = gn_alloc(f->parts.count, sizeof *parts);
    bool ok = parts ? choose_materials(f, first_mesh, parts) : GN_FAIL_MEMORY(f->reader->err);
    for (size_t begin = 0, end = 0; ok && begin < f->parts.count; begin = end) {
        const piece *first = f->parts.items[begin].pieces;
        while (end < f->parts.count && f->parts.items[end].pieces->object == first->object)
            end++;
        char name[1024];
        gn_phrase_copy(name, sizeof name, first->run.name);
        ok = gn_reader_add_object(
            f->reader,
            &(gn_object_desc){.name = name, .parts = parts + begin, .part_count = end - begin});
    }
    free(parts);
    return ok;
}

bool gn_faces_finish(gn_faces *faces, gn_reader *reader)
{
    /* The file has been parsed, and its pages would only add to the peak of memory. */
    if (reader->file.mapped)
        madvise((void *)reader->file.data, reader->file.size, MADV_DONTNEED);

    finisher f = {.faces = faces, .reader = reader, .team = &reader->scene->team};
    bool ok = gn_faces_prepare(faces, f.team, reader->err) &&
              (list_pieces(&f) || GN_FAIL_MEMORY(reader->err));
    if (ok && f.pieces.count > 0)
        ok = number_objects(&f) && list_parts(&f) && smooth(&f) && describe_parts(&f)
                 ? add_objects(&f)
                 : GN_FAIL_MEMORY(reader->err);
    for (size_t i = 0; i < f.parts.count; i++) {
        for (int a = 0; a < GN_ATTRIBUTES; a++)
            free(f.parts.items[i].values[a]);
        free(f.parts.items[i].indices);
    }
    free(f.pieces.items);
    free(f.parts.items);
    free(f.descs.items);
    return ok;
}
