/* Turns the ranges of a face set into objects, with one mesh per material and primitive. */
#include "base/assert.h"
#include "base/spans.h"
#include "formats/polygons/steps.h"
#include "scenes/mesh/weld.h"

/* A copy of a range that knows its own end, so that it can be sorted. */
typedef struct piece {
    gn_face_range range;
    size_t end;
    uint32_t object; /* numbered in the order of first appearance */
} piece;

/* The pieces that make one mesh. */
typedef struct part {
    const piece *pieces;
    size_t piece_count;
    gn_indexed_mesh mesh;     /* empty if the face set has no indices, and so is used as it is */
    gn_file_order file_order; /* until the mesh is queued */
} part;

typedef struct builder {
    gn_face_set *faces;
    gn_reader *reader;
    gn_team *team;
    GN_ARRAY(piece) pieces;
    GN_ARRAY(part) parts;
    GN_ARRAY(gn_mesh_desc) descs; /* one for each part */
    float crease_angle;           /* for the meshes, as in gn_mesh_desc */
} builder;

/* ---- Grouping ------------------------------------------------------------------------------- */

static bool list_pieces(builder *b)
{
    GN_EACH (const gn_face_range, range, &b->faces->ranges)
        if (!GN_PUSH(&b->pieces,
                     (piece){.range = *range, .end = gn_face_range_end(b->faces, range)}))
            return false;
    return true;
}

static bool number_objects(const builder *b)
{
    uint64_t(*keys)[2] = gn_alloc(b->pieces.count, sizeof *keys);
    if (!keys)
        return false;
    for (size_t i = 0; i < b->pieces.count; i++) {
        keys[i][0] = b->pieces.items[i].range.object;
        keys[i][1] = gn_substring_hash(b->pieces.items[i].range.name);
    }
    gn_weld weld;
    const bool ok = gn_weld_rows(&weld, &(gn_weld_column){keys, 4}, 1, b->pieces.count, b->team);
    for (size_t i = 0; ok && i < b->pieces.count; i++)
        b->pieces.items[i].object = weld.classes[i];
    gn_weld_release(&weld);
    free(keys);
    return ok;
}

static int compare_parts(const piece *a, const piece *b)
{
    if (a->object != b->object)
        return a->object < b->object ? -1 : 1;
    if (a->range.material != b->range.material)
        return a->range.material < b->range.material ? -1 : 1;
    if (a->range.twin != b->range.twin)
        return a->range.twin < b->range.twin ? -1 : 1;
    return (int)a->range.primitive - (int)b->range.primitive;
}

static int compare_pieces(const void *left, const void *right)
{
    const piece *a = left, *b = right;
    const int order = compare_parts(a, b);
    return order ? order : (a->end > b->end) - (a->end < b->end);
}

static bool list_parts(builder *b)
{
    if (b->pieces.count > 1)
        qsort(b->pieces.items, b->pieces.count, sizeof(piece), compare_pieces);
    for (size_t i = 0; i < b->pieces.count; i++) {
        const piece *own = &b->pieces.items[i];
        if ((i == 0 || compare_parts(own - 1, own)) && !GN_PUSH(&b->parts, (part){.pieces = own}))
            return false;
        b->parts.items[b->parts.count - 1].piece_count++;
    }
    return GN_RESIZE(&b->descs, b->parts.count);
}

/* ---- Meshes --------------------------------------------------------------------------------- */

static size_t corners_used(const part *own)
{
    return (size_t[]){
        [GN_TRIANGLES] = 3, [GN_LINES] = 2, [GN_POINTS] = 1}[own->pieces->range.primitive];
}

/* Whether the part's corners lie side by side in the face set. */
static bool is_contiguous(const part *own)
{
    return own->piece_count == 1 && corners_used(own) == 3;
}

/* The rows that a part's corners take of one attribute, free to be overwritten: the set's own if
 * the part is contiguous, or else a copy in `*scratch`, which then moves past it. */
static uint32_t *collect_rows(const part *own, uint32_t *rows, uint32_t **scratch)
{
    if (is_contiguous(own))
        return rows + own->pieces->range.start;
    const size_t used = corners_used(own);
    uint32_t *copy = *scratch, *out = copy;
    for (const piece *p = own->pieces; p < own->pieces + own->piece_count; p++)
        for (size_t i = p->range.start; i < p->end; i += 3)
            for (size_t k = 0; k < used; k++)
                *out++ = rows[i + k];
    *scratch = out;
    return copy;
}

static bool names_any_row(const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i] != 0)
            return true;
    return false;
}

/* Makes a vertex of each distinct combination of rows. Unless the part is contiguous, `scratch` has
 * room for its rows of the positions and of every per-corner attribute. */
static bool gather_part(const builder *b, part *own, uint32_t *scratch)
{
    gn_indexed_mesh *mesh = &own->mesh;
    const gn_face_set *faces = b->faces;
    gn_weld_column columns[GN_ATTR_COUNT] = {0};
    uint32_t *lists[GN_ATTR_COUNT] = {0};
    for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++) {
        if (a != GN_ATTR_POSITION && !faces->tables[a].per_corner) {
            lists[a] = faces->tables[a].values ? lists[GN_ATTR_POSITION] : NULL;
            continue;
        }
        uint32_t *rows = collect_rows(own, faces->corners.rows[a].items, &scratch);
        if (a == GN_ATTR_POSITION || names_any_row(rows, mesh->index_count)) {
            columns[a] = (gn_weld_column){rows, 1};
            lists[a] = rows;
        }
    }
    gn_weld weld;
    bool ok = gn_weld_rows(&weld, columns, GN_ATTR_COUNT, mesh->index_count, b->team);
    mesh->indices = weld.classes;
    mesh->vertex_count = weld.class_count;
    for (gn_vertex_attribute a = 0; ok && a < GN_ATTR_COUNT; a++) {
        for (size_t v = 0; columns[a].words && v < weld.class_count; v++) {
            GN_ASSERT(weld.firsts[v] >= v); /* so that the list can be packed in place */
            lists[a][v] = lists[a][weld.firsts[v]];
        }
        if (lists[a]) {
            mesh->values[a] = gn_copy_rows(faces->tables[a].values, gn_attribute_width(a), lists[a],
                                           weld.class_count, b->team);
            ok = mesh->values[a] != NULL;
        }
    }
    free(weld.firsts);
    return ok;
}

/* Hands the set's arrays over to its only part. */
static void take_whole_set(gn_face_set *faces, gn_indexed_mesh *mesh)
{
    for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++) {
        mesh->values[a] = faces->tables[a].values;
        faces->tables[a].values = NULL;
    }
    mesh->vertex_count = faces->tables[GN_ATTR_POSITION].count;
    mesh->indices = faces->corners.rows[GN_ATTR_POSITION].items;
    faces->corners.rows[GN_ATTR_POSITION].items = NULL;
}

static bool index_part(const builder *b, part *own)
{
    for (const piece *p = own->pieces; p < own->pieces + own->piece_count; p++)
        own->mesh.index_count += (p->end - p->range.start) / 3 * corners_used(own);
    size_t per_corner = 0;
    for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++)
        per_corner += b->faces->tables[a].per_corner;
    const bool triangles = own->pieces->range.primitive == GN_TRIANGLES;
    if (b->parts.count == 1 && per_corner == 0 && triangles) {
        take_whole_set(b->faces, &own->mesh);
    } else {
        const size_t copied = is_contiguous(own) ? 0 : own->mesh.index_count;
        uint32_t *scratch = gn_alloc(copied, (1 + per_corner) * sizeof *scratch);
        const bool ok = scratch && gather_part(b, own, scratch);
        free(scratch);
        if (!ok)
            return false;
    }
    return !triangles || gn_match_normals_to_winding(&own->mesh, b->team);
}

/* The rows of the set's own tables that a part covers, if the set has no indices. */
static gn_indexed_mesh borrow_rows(const gn_face_set *faces, const part *own)
{
    GN_ASSERT(own->piece_count == 1);
    const size_t start = own->pieces->range.start;
    gn_indexed_mesh mesh = {.vertex_count = own->pieces->end - start};
    for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++)
        if (faces->tables[a].values)
            mesh.values[a] = faces->tables[a].values + gn_attribute_width(a) * start;
    return mesh;
}

static bool note_file_order(const gn_face_set *faces, part *own)
{
    uint32_t next = 0;
    for (const piece *p = own->pieces; p < own->pieces + own->piece_count; p++) {
        const uint32_t first = (uint32_t)(p->range.start / 3),
                       count = (uint32_t)(p->end / 3) - first;
        /* In most files a piece is one run, which its first triangle describes. */
        for (uint32_t t = 0; t < (faces->file_order.count > 0 ? count : 1); t++)
            if (!gn_file_order_note(&own->file_order, next + t,
                                    gn_file_order_find(&faces->file_order, first + t)))
                return false;
        next += count;
    }
    return true;
}

static bool describe_parts(const builder *b)
{
    const bool indexed = gn_corners_count(&b->faces->corners) > 0;
    for (size_t i = 0; i < b->parts.count; i++) {
        part *own = &b->parts.items[i];
        if (own->pieces->range.primitive == GN_TRIANGLES && !note_file_order(b->faces, own))
            return false;
        if (indexed && !index_part(b, own))
            return false;
        const gn_indexed_mesh mesh = indexed ? own->mesh : borrow_rows(b->faces, own);
        b->descs.items[i] = (gn_mesh_desc){.primitive = own->pieces->range.primitive,
                                           .vertex_count = mesh.vertex_count,
                                           .positions = mesh.values[GN_ATTR_POSITION],
                                           .normals = mesh.values[GN_ATTR_NORMAL],
                                           .uvs = {mesh.values[GN_ATTR_UV]},
                                           .colors = mesh.values[GN_ATTR_COLOR],
                                           .index_count = mesh.index_count,
                                           .indices = mesh.indices,
                                           .origin = b->faces->origin,
                                           .crease_angle = b->crease_angle};
    }
    if (indexed) /* the parts have all that they need, and the set only takes up memory */
        gn_face_set_release(b->faces);
    return true;
}

/* ---- Objects --------------------------------------------------------------------------------- */

/* The ways in which a part's material may differ from the one that its ranges name. */
enum {
    ONE_SIDED = 1, /* for twins */
    /* For a mesh with vertex colours, if no material is named or there are no UVs for its texture.
     */
    WHITE = 2,
    VARIANTS = 4
};

static gn_id add_variant(gn_reader *reader, gn_id named, int variant)
{
    gn_material material =
        named ? reader->scene->materials.items[named - 1] : gn_plain_material(GN_PLAIN_GREY);
    if (variant & WHITE) {
        material.color = (gn_rgb){1, 1, 1};
        material.maps[GN_MAP_COLOR] = (gn_sampler){0};
    }
    if (variant & ONE_SIDED)
        material.double_sided = false;
    return gn_scene_add_material(reader->scene, &material, reader->err);
}

static bool choose_materials(const builder *b, gn_id first_mesh, gn_part *parts)
{
    const gn_scene *scene = b->reader->scene;
    gn_id(*variants)[VARIANTS] = gn_alloc_zero(scene->materials.count + 1, sizeof *variants);
    bool ok = variants || GN_FAIL_MEMORY(b->reader->err);
    for (size_t i = 0; ok && i < b->parts.count; i++) {
        const gn_face_range *range = &b->parts.items[i].pieces->range;
        const gn_mesh_desc *desc = &b->descs.items[i];
        const gn_id named = range->material;
        const bool unmapped =
            named && !desc->uvs[0] && scene->materials.items[named - 1].maps[GN_MAP_COLOR].texture;
        const int variant = (range->twin != GN_NO_TWIN ? ONE_SIDED : 0) |
                            (desc->colors && (!named || unmapped) ? WHITE : 0);
        gn_id *id = &variants[named][variant];
        if (!*id)
            *id = named && variant == 0 ? named : add_variant(b->reader, named, variant);
        parts[i] = (gn_part){first_mesh + (gn_id)i, *id};
        ok = *id != 0;
    }
    free(variants);
    return ok;
}

/* The reader takes over their arrays: the parts' own, or else the set's tables. */
static bool queue_meshes(const builder *b)
{
    bool ok = true;
    for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++) {
        ok &= gn_reader_keep(b->reader, b->faces->tables[a].values);
        b->faces->tables[a].values = NULL;
    }
    for (size_t i = 0; ok && i < b->parts.count; i++) {
        part *own = &b->parts.items[i];
        ok = gn_reader_keep(b->reader, own->mesh.indices);
        for (gn_vertex_attribute a = 0; a < GN_ATTR_COUNT; a++)
            ok &= gn_reader_keep(b->reader, own->mesh.values[a]);
        own->mesh = (gn_indexed_mesh){0};
        ok = ok && gn_reader_mesh(b->reader, &b->descs.items[i], false, &own->file_order);
    }
    return ok;
}

static bool add_objects(const builder *b)
{
    const gn_id first_mesh = gn_reader_next_mesh(b->reader);
    if (!queue_meshes(b))
        return false;
    gn_part *parts = gn_alloc(b->parts.count, sizeof *parts);
    bool ok = parts ? choose_materials(b, first_mesh, parts) : GN_FAIL_MEMORY(b->reader->err);
    for (size_t begin = 0, end = 0; ok && begin < b->parts.count; begin = end) {
        const piece *first = b->parts.items[begin].pieces;
        while (end < b->parts.count && b->parts.items[end].pieces->object == first->object)
            end++;
        char name[1024];
        gn_substring_copy(name, sizeof name, first->range.name);
        ok = gn_reader_add_object(
            b->reader,
            &(gn_object_desc){.name = name, .parts = parts + begin, .part_count = end - begin});
    }
    free(parts);
    return ok;
}

static bool smooth(builder *b)
{
    const float crease_angle = b->reader->options->crease_angle;
    if (!gn_face_set_needs_smoothing(b->faces, crease_angle, b->parts.count > 1))
        return true;
    b->crease_angle = -1; /* whatever gets no normals from this is flat */
    return gn_face_set_smooth(b->faces, crease_angle, b->team);
}

bool gn_face_set_add_objects(gn_face_set *faces, gn_reader *reader)
{
    GN_ASSERT(faces->ranges.count > 0);
    builder b = {.faces = faces, .reader = reader, .team = &reader->scene->team};
    const bool described =
        list_pieces(&b) && number_objects(&b) && list_parts(&b) && smooth(&b) && describe_parts(&b);
    const bool ok = described ? add_objects(&b) : GN_FAIL_MEMORY(reader->err);
    for (size_t i = 0; i < b.parts.count; i++) {
        for (int a = 0; a < GN_ATTR_COUNT; a++)
            free(b.parts.items[i].mesh.values[a]);
        free(b.parts.items[i].mesh.indices);
        free(b.parts.items[i].file_order.items);
    }
    free(b.pieces.items);
    free(b.parts.items);
    free(b.descs.items);
    return ok;
}
