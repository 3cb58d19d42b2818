/* Meshes and their primitives (section 3.7.2). */
#include "base/assert.h"
#include "base/scalar.h"
#include "formats/gltf/gltf.h"

#include <stdio.h>

/* The values of a primitive's "mode". */
enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

/* Roughly the memory of a built mesh, for the budget. A line becomes a prism of several triangles.
 */
enum { BYTES_PER_INDEX = 8, BYTES_PER_VERTEX = 32, LINE_FACTOR = 8 };

/* ---- Topology ------------------------------------------------------------------------------- */

typedef struct index_list {
    uint32_t *items; /* NULL stands for 0, 1, 2 and so on */
    size_t count;
} index_list;

/* Which of a strip's, loop's or fan's `count` indices is the i-th of the plain list. */
static size_t unrolled_position(size_t mode, size_t i, size_t count)
{
    if (mode == LINE_LOOP || mode == LINE_STRIP)
        return (i + 1) / 2 % count;
    const size_t triangle = i / 3, corner = i % 3;
    if (mode == TRIANGLE_FAN)
        return corner == 2 ? 0 : triangle + corner + 1;
    return triangle + (triangle % 2 && corner ? 3 - corner : corner);
}

/* Turns a strip, loop or fan into a plain list of triangles or lines. */
static index_list unroll(gn_gltf_value primitive, size_t mode, index_list in)
{
    size_t count = 0;
    if (mode >= TRIANGLES && in.count > 2)
        count = 3 * (in.count - 2);
    if (mode < TRIANGLES && in.count > 1)
        count = 2 * (mode == LINE_LOOP ? in.count : in.count - 1);
    const index_list out = {gn_gltf_alloc(primitive, count, sizeof *out.items), count};
    for (size_t i = 0; out.items && i < count; i++) {
        const size_t position = unrolled_position(mode, i, in.count);
        out.items[i] = in.items ? in.items[position] : (uint32_t)position;
    }
    return out;
}

/* Primitives often draw small runs of one large vertex array, so each keeps only the span that it
 * uses. Returns the first vertex of that span. */
static size_t trim_to_used_vertices(gn_gltf_value primitive, index_list indices, gn_mesh_desc *desc)
{
    GN_ASSERT(indices.items && indices.count > 0);
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < indices.count; i++) {
        low = GN_MIN(low, indices.items[i]);
        high = GN_MAX(high, indices.items[i]);
    }
    if (high >= desc->vertex_count)
        return GN_GLTF_FAIL(primitive, "index %u is out of range for %zu vertices", high,
                            desc->vertex_count);
    for (size_t i = 0; low > 0 && i < indices.count; i++)
        indices.items[i] -= low;
    desc->vertex_count = (size_t)high - low + 1;
    desc->indices = indices.items;
    desc->index_count = indices.count;
    return low;
}

/* The indices as the file lists them, in memory that the caller may change. */
static index_list read_indices(gn_gltf_value primitive, const gn_draco_geometry *draco,
                               size_t vertex_count)
{
    index_list indices = {.count = vertex_count};
    const gn_gltf_value accessor = gn_gltf_follow(primitive, "indices", "accessors");
    if (draco && draco->indices) {
        indices.count = draco->index_count;
        indices.items = gn_gltf_alloc(primitive, indices.count, sizeof *indices.items);
        if (indices.items)
            memcpy(indices.items, draco->indices, indices.count * sizeof *indices.items);
    } else if (!draco && accessor.json) {
        indices.items = gn_gltf_read_indices(accessor, &indices.count);
    }
    return indices;
}

/* Sets the primitive type and indices of `desc`, and narrows its vertex count to the vertices
 * drawn, which may be none. Returns the index of the first of them in the file's attributes. */
static size_t read_topology(gn_gltf_value primitive, const gn_draco_geometry *draco,
                            gn_mesh_desc *desc)
{
    size_t mode = gn_gltf_size(primitive, "mode", TRIANGLES);
    if (draco) /* which holds lists of triangles or of points, even for a strip */
        mode = draco->indices ? TRIANGLES : POINTS;
    if (mode > TRIANGLE_FAN)
        return GN_GLTF_FAIL(primitive, "\"mode\" cannot be %zu", mode);
    desc->primitive = mode >= TRIANGLES ? GN_TRIANGLES : mode == POINTS ? GN_POINTS : GN_LINES;

    index_list indices = read_indices(primitive, draco, desc->vertex_count);
    if (mode == TRIANGLES || mode == LINES)
        indices.count -= indices.count % (mode == LINES ? 2 : 3);
    else if (mode != POINTS)
        indices = unroll(primitive, mode, indices);
    if (primitive.gltf->failed)
        return 0;
    if (indices.items && indices.count > 0)
        return trim_to_used_vertices(primitive, indices, desc);
    desc->vertex_count = indices.count;
    return 0;
}

/* ---- The triangles' indices in the file ------------------------------------------------------ */

/* Primitives count whether or not a node draws them. One that is not drawn may be malformed, so
 * this reads the document without checking it. */
static uint32_t count_triangles(const gn_gltf *gltf, const json_t *primitive)
{
    const json_t *index = json_object_get(primitive, "indices");
    if (!index)
        index = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
    const json_t *accessor =
        json_array_get(json_object_get(gltf->root.json, "accessors"),
                       (size_t)GN_CLAMP(json_number_value(index), 0, INT32_MAX));
    const double stated = json_number_value(json_object_get(accessor, "count"));
    const uint32_t count = index ? (uint32_t)GN_CLAMP(stated, 0, UINT32_MAX) : 0;
    const json_t *mode = json_object_get(primitive, "mode");
    if (!mode || json_number_value(mode) == TRIANGLES)
        return count / 3;
    return json_number_value(mode) > TRIANGLES && count > 2 ? count - 2 : 0;
}

/* The triangles of the meshes that come before `mesh` in the file. */
static uint32_t triangles_before(gn_gltf_value mesh)
{
    gn_gltf *gltf = mesh.gltf;
    if (!gltf->triangles_before && mesh.json) {
        const json_t *meshes = json_object_get(gltf->root.json, "meshes");
        const size_t count = json_array_size(meshes);
        gltf->triangles_before = gn_gltf_alloc(mesh, count, sizeof *gltf->triangles_before);
        uint32_t sum = 0;
        for (size_t m = 0; gltf->triangles_before && m < count; m++) {
            gltf->triangles_before[m] = sum;
            const json_t *primitives = json_object_get(json_array_get(meshes, m), "primitives");
            for (size_t i = 0; i < json_array_size(primitives); i++)
                sum += count_triangles(gltf, json_array_get(primitives, i));
        }
    }
    return gltf->triangles_before && mesh.json ? gltf->triangles_before[mesh.index] : 0;
}

/* ---- Attributes ----------------------------------------------------------------------------- */

/* RGBA for each vertex, or NULL. */
static const float *read_colors(gn_gltf_value attributes, size_t first, size_t count)
{
    const size_t width =
        gn_gltf_read_floats(gn_gltf_follow(attributes, "COLOR_0", "accessors"), 0, false).width;
    const float *given =
        gn_gltf_read_attribute(attributes, "COLOR_0", width == 3 ? 3 : 4, first, count, false);
    if (!given || width == 4)
        return given;
    float *rgba = gn_gltf_alloc(attributes, count, 4 * sizeof *rgba);
    for (size_t i = 0; rgba && i < 4 * count; i++)
        rgba[i] = i % 4 == 3 ? 1 : given[i - i / 4];
    return rgba;
}

/* Tangents and UV sets are read only if the material needs them. */
static void read_attributes(gn_gltf_value attributes, const gn_gltf_material *material,
                            size_t first, bool persistent, gn_mesh_desc *desc)
{
    const size_t count = desc->vertex_count;
    desc->positions = gn_gltf_read_attribute(attributes, "POSITION", 3, first, count, persistent);
    desc->normals = gn_gltf_read_attribute(attributes, "NORMAL", 3, first, count, persistent);
    if (desc->normals && material->uses_tangents)
        desc->tangents = gn_gltf_read_attribute(attributes, "TANGENT", 4, first, count, persistent);
    for (size_t slot = 0; slot < material->uv_set_count; slot++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", material->uv_sets[slot]);
        desc->uvs[slot] = gn_gltf_read_attribute(attributes, name, 2, first, count, false);
    }
    desc->colors = read_colors(attributes, first, count);
}

/* Puts `desc` in the pose at time 0, and keeps the deformer if an animation can change that. */
static void deform(gn_gltf_value node, gn_gltf_value primitive, size_t first, gn_id mesh,
                   gn_mesh_desc *desc)
{
    gn_gltf *gltf = node.gltf;
    gn_deformer deformer = {.mesh = mesh,
                            .vertex_count = desc->vertex_count,
                            .positions = desc->positions,
                            .normals = desc->normals,
                            .tangents = desc->tangents};
    gn_gltf_read_deformer(node, primitive, first, &deformer);
    float *posed = gn_gltf_alloc(primitive, desc->vertex_count, GN_POSED_FLOATS * sizeof *posed);
    if (posed && gn_gltf_allocated(gltf, GN_PUSH(&gltf->rig->deformers, deformer)))
        gn_deformer_apply(&deformer, posed, desc, &gltf->reader->scene->team);
}

/* ---- Primitives ----------------------------------------------------------------------------- */

/* Returns the id that the mesh will have once it is built, or 0 if the primitive draws nothing.
 * `start` is the number of triangles that come before it in the file. */
static gn_id queue_mesh(gn_gltf_value node, gn_gltf_value primitive, uint32_t start,
                        const gn_gltf_material *material, bool deformed)
{
    gn_gltf *gltf = node.gltf;
    const bool animated = deformed && gltf->rig->channels.count > 0;
    const gn_gltf_value attributes = gn_gltf_object(primitive, "attributes");
    const gn_gltf_value positions = gn_gltf_follow(attributes, "POSITION", "accessors");
    const gn_draco_geometry *draco = gn_gltf_read_draco(primitive);
    const float crease_angle = gltf->reader->options->crease_angle;

    /* The specification asks for flat faces where normals are missing. Converted models are
     * smoothed like those of the other formats. */
    gn_mesh_desc desc = {.vertex_count = gn_gltf_read_floats(positions, 3, animated).count,
                         .crease_angle =
                             crease_angle != 0 || material->classic ? crease_angle : -1};
    const size_t first = positions.json ? read_topology(primitive, draco, &desc) : 0;
    const size_t factor = desc.primitive == GN_LINES ? LINE_FACTOR : 1;
    if (desc.vertex_count == 0 ||
        !gn_gltf_charge(primitive, desc.index_count, factor * BYTES_PER_INDEX) ||
        !gn_gltf_charge(primitive, desc.vertex_count, factor * BYTES_PER_VERTEX))
        return 0;

    const gn_id id = gn_reader_next_mesh(gltf->reader);
    read_attributes(attributes, material, first, animated, &desc);
    if (deformed)
        deform(node, primitive, first, id, &desc);
    if (gltf->failed)
        return 0;
    gn_file_order order = {0};
    gn_gltf_allocated(gltf, gn_file_order_note(&order, 0, start) &&
                                gn_reader_mesh(gltf->reader, &desc, animated, &order) &&
                                GN_PUSH(&gltf->mesh_primitives, primitive));
    free(order.items);
    return id;
}

/* Like queue_mesh, but primitives with the same accessors get the same mesh: nodes share meshes,
 * and exporters repeat a mesh for each material that it is drawn with. */
static gn_id shared_mesh(gn_gltf_value node, gn_gltf_value primitive, uint32_t start,
                         const gn_gltf_material *material)
{
    const gn_gltf_value attributes = gn_gltf_object(primitive, "attributes");
    char sets[2][32];
    for (size_t slot = 0; slot < 2; slot++)
        snprintf(sets[slot], sizeof sets[slot], "TEXCOORD_%zu", material->uv_sets[slot]);
    const size_t none = SIZE_MAX - 1;
    const size_t key[] = {
        gn_gltf_size(primitive, "mode", TRIANGLES),
        gn_gltf_size(primitive, "indices", none),
        gn_gltf_size(gn_gltf_draco_extension(primitive), "bufferView", none),
        gn_gltf_size(attributes, "POSITION", none),
        gn_gltf_size(attributes, "NORMAL", none),
        gn_gltf_size(attributes, "COLOR_0", none),
        material->uses_tangents ? gn_gltf_size(attributes, "TANGENT", none) : none,
        material->uv_set_count > 0 ? gn_gltf_size(attributes, sets[0], none) : none,
        material->uv_set_count > 1 ? gn_gltf_size(attributes, sets[1], none) : none,
    };
    json_t *ids = node.gltf->mesh_ids;
    const json_t *cached = json_object_getn(ids, (const char *)key, sizeof key);
    if (cached)
        return (gn_id)json_integer_value(cached);
    const gn_id id = queue_mesh(node, primitive, start, material, false);
    gn_gltf_allocated(node.gltf, json_object_setn_new_nocheck(ids, (const char *)key, sizeof key,
                                                              json_integer(id)) == 0);
    return id;
}

void gn_gltf_read_mesh(gn_gltf_value node, gn_gltf_parts *parts)
{
    gn_gltf *gltf = node.gltf;
    const gn_gltf_value source = gn_gltf_follow(node, "mesh", "meshes");
    const gn_gltf_value primitives = gn_gltf_array(source, "primitives");
    uint32_t start = triangles_before(source);
    const bool deformed =
        gn_gltf_has(node, "skin") || gltf->rig->nodes[node.index].weight_count > 0;
    parts->count = 0;
    gn_gltf_charge(node, gn_gltf_count(primitives), 8 * sizeof(gn_part));
    for (size_t i = 0; i < gn_gltf_count(primitives); i++) {
        const gn_gltf_value primitive = gn_gltf_at(primitives, i);
        const gn_gltf_material *material = gn_gltf_read_material(primitive);
        const gn_id mesh = deformed ? queue_mesh(node, primitive, start, material, true)
                                    : shared_mesh(node, primitive, start, material);
        if (mesh)
            gn_gltf_allocated(gltf, GN_PUSH(parts, (gn_part){mesh, material->id}));
        start += count_triangles(gltf, primitive.json);
    }
}

void gn_gltf_finish_queues(gn_gltf *gltf)
{
    if (gltf->failed || gn_reader_finish(gltf->reader))
        return;
    const size_t bad = gltf->reader->bad_mesh;
    gn_gltf_check(bad ? gltf->mesh_primitives.items[bad - 1] : gltf->root, false);
}
