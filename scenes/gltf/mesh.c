/* Meshes and their primitives (section 3.7.2). */
#include "base/scalar.h"
#include "scenes/gltf/gltf.h"

#include <stdio.h>

enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN };

/* About what a built mesh takes. A line becomes a prism of several triangles. */
enum { BYTES_PER_INDEX = 8, BYTES_PER_VERTEX = 32, LINE_FACTOR = 8 };

/* ---- Topology ------------------------------------------------------------------------------- */

typedef struct index_list {
    uint32_t *items;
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

static index_list unroll(gn_item primitive, size_t mode, index_list in)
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
static size_t narrow(gn_item primitive, index_list indices, gn_mesh_desc *desc)
{
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < indices.count; i++) {
        low = GN_MIN(low, indices.items[i]);
        high = GN_MAX(high, indices.items[i]);
    }
    if (high >= desc->vertex_count)
        return GN_ITEM_FAIL(primitive, "index %u is out of range for %zu vertices", high,
                            desc->vertex_count);
    for (size_t i = 0; low > 0 && i < indices.count; i++)
        indices.items[i] -= low;
    desc->vertex_count = (size_t)high - low + 1;
    desc->indices = indices.items;
    desc->index_count = indices.count;
    return low;
}

/* Leaves no vertices if there is nothing to draw. Returns the first vertex. */
static size_t read_topology(gn_item primitive, gn_mesh_desc *desc)
{
    const size_t mode = gn_item_size(primitive, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        return GN_ITEM_FAIL(primitive, "\"mode\" cannot be %zu", mode);
    desc->primitive = mode >= TRIANGLES ? GN_TRIANGLES : mode == POINTS ? GN_POINTS : GN_LINES;

    index_list indices = {.count = desc->vertex_count};
    const gn_item accessor = gn_item_follow(primitive, "indices", "accessors");
    if (accessor.json)
        indices.items = gn_gltf_indices(accessor, &indices.count);
    if (mode == TRIANGLES || mode == LINES)
        indices.count -= indices.count % (mode == LINES ? 2 : 3);
    else if (mode != POINTS)
        indices = unroll(primitive, mode, indices);
    if (primitive.gltf->failed)
        return 0;
    if (indices.items && indices.count > 0)
        return narrow(primitive, indices, desc);
    desc->vertex_count = indices.count;
    return 0;
}

/* ---- Attributes ----------------------------------------------------------------------------- */

static const float *read_colors(gn_item attributes, size_t first, size_t count)
{
    const size_t width =
        gn_gltf_floats(gn_item_follow(attributes, "COLOR_0", "accessors"), 0, false).width;
    const float *given =
        gn_gltf_attribute(attributes, "COLOR_0", width == 3 ? 3 : 4, first, count, false);
    if (!given || width == 4)
        return given;
    float *rgba = gn_gltf_alloc(attributes, count, 4 * sizeof *rgba);
    for (size_t i = 0; rgba && i < 4 * count; i++)
        rgba[i] = i % 4 == 3 ? 1 : given[i - i / 4];
    return rgba;
}

/* Only those that the material reads. */
static void read_attributes(gn_item attributes, const gn_gltf_material *material, size_t first,
                            bool lasting, gn_mesh_desc *desc)
{
    const size_t count = desc->vertex_count;
    desc->positions = gn_gltf_attribute(attributes, "POSITION", 3, first, count, lasting);
    desc->normals = gn_gltf_attribute(attributes, "NORMAL", 3, first, count, lasting);
    if (desc->normals && material->normal_mapped)
        desc->tangents = gn_gltf_attribute(attributes, "TANGENT", 4, first, count, lasting);
    for (size_t slot = 0; slot < material->uv_set_count; slot++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", material->uv_sets[slot]);
        desc->uvs[slot] = gn_gltf_attribute(attributes, name, 2, first, count, false);
    }
    desc->colors = read_colors(attributes, first, count);
}

/* Puts `desc` in the pose at time 0, and keeps the deformer if an animation can change that. */
static void deform(gn_item node, gn_item primitive, size_t first, gn_id mesh, gn_mesh_desc *desc)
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

/* 0 if the primitive draws nothing. */
static gn_id queue_mesh(gn_item node, gn_item primitive, const gn_gltf_material *material,
                        bool deformed)
{
    gn_gltf *gltf = node.gltf;
    const bool animated = deformed && gltf->rig->channels.count > 0;
    const gn_item attributes = gn_item_object(primitive, "attributes");
    const gn_item positions = gn_item_follow(attributes, "POSITION", "accessors");
    const float crease_angle = gltf->reader->options->crease_angle;

    /* The specification asks for flat faces where normals are missing. */
    gn_mesh_desc desc = {.vertex_count = gn_gltf_floats(positions, 3, animated).count,
                         .crease_angle = crease_angle != 0 ? crease_angle : -1};
    const size_t first = positions.json ? read_topology(primitive, &desc) : 0;
    const size_t factor = desc.primitive == GN_LINES ? LINE_FACTOR : 1;
    if (desc.vertex_count == 0 ||
        !gn_gltf_charge(primitive, desc.index_count, factor * BYTES_PER_INDEX) ||
        !gn_gltf_charge(primitive, desc.vertex_count, factor * BYTES_PER_VERTEX))
        return 0;

    const gn_id id = (gn_id)(gltf->reader->scene->meshes.count + gltf->mesh_descs.count + 1);
    read_attributes(attributes, material, first, animated, &desc);
    if (deformed)
        deform(node, primitive, first, id, &desc);
    gn_gltf_allocated(gltf, GN_PUSH(&gltf->mesh_descs, desc) &&
                                GN_PUSH(&gltf->mesh_deformable, animated) &&
                                GN_PUSH(&gltf->mesh_places, primitive));
    return id;
}

/* Nodes share a mesh, and exporters repeat one for each material that it is drawn with. */
static gn_id shared_mesh(gn_item node, gn_item primitive, const gn_gltf_material *material)
{
    const gn_item attributes = gn_item_object(primitive, "attributes");
    char sets[2][32];
    for (size_t slot = 0; slot < 2; slot++)
        snprintf(sets[slot], sizeof sets[slot], "TEXCOORD_%zu", material->uv_sets[slot]);
    const size_t none = SIZE_MAX - 1;
    const size_t key[] = {
        gn_item_size(primitive, "mode", TRIANGLES),
        gn_item_size(primitive, "indices", none),
        gn_item_size(attributes, "POSITION", none),
        gn_item_size(attributes, "NORMAL", none),
        gn_item_size(attributes, "COLOR_0", none),
        material->normal_mapped ? gn_item_size(attributes, "TANGENT", none) : none,
        material->uv_set_count > 0 ? gn_item_size(attributes, sets[0], none) : none,
        material->uv_set_count > 1 ? gn_item_size(attributes, sets[1], none) : none,
    };
    json_t *ids = node.gltf->mesh_ids;
    const json_t *known = json_object_getn(ids, (const char *)key, sizeof key);
    if (known)
        return (gn_id)json_integer_value(known);
    const gn_id id = queue_mesh(node, primitive, material, false);
    gn_gltf_allocated(node.gltf, json_object_setn_new_nocheck(ids, (const char *)key, sizeof key,
                                                              json_integer(id)) == 0);
    return id;
}

void gn_gltf_read_mesh(gn_item node, gn_parts *parts)
{
    gn_gltf *gltf = node.gltf;
    const gn_item primitives = gn_item_array(gn_item_follow(node, "mesh", "meshes"), "primitives");
    const bool deformed =
        gn_item_has(node, "skin") || gltf->rig->nodes[node.index].weight_count > 0;
    parts->count = 0;
    gn_gltf_charge(node, gn_item_count(primitives), 8 * sizeof(gn_part));
    for (size_t i = 0; i < gn_item_count(primitives); i++) {
        const gn_item primitive = gn_item_at(primitives, i);
        const gn_gltf_material *material = gn_gltf_read_material(primitive);
        const gn_id mesh = deformed ? queue_mesh(node, primitive, material, true)
                                    : shared_mesh(node, primitive, material);
        if (mesh)
            gn_gltf_allocated(gltf, GN_PUSH(parts, (gn_part){mesh, material->id}));
    }
}

void gn_gltf_build_meshes(gn_gltf *gltf)
{
    size_t bad;
    if (!gltf->failed && gltf->mesh_descs.count > 0 &&
        !gn_reader_add_meshes(gltf->reader, gltf->mesh_descs.items, gltf->mesh_deformable.items,
                              gltf->mesh_descs.count, &bad))
        gn_item_check(gltf->mesh_places.items[bad], false);
}
