/* The node hierarchy (section 3.5). */
#include "base/scalar.h"
#include "scenes/gltf/gltf.h"

gn_transform gn_gltf_matrix(const double columns[16])
{
    gn_transform t;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            t.m[row][column] = columns[4 * column + row];
    return t;
}

static void read_weights(gn_item item, gn_node *node)
{
    const gn_item mesh = gn_item_follow(item, "mesh", "meshes");
    const gn_item primitives = gn_item_array(mesh, "primitives");
    gn_gltf_charge(item, gn_item_count(primitives), sizeof(gn_part));
    for (size_t i = 0; i < gn_item_count(primitives); i++) {
        const size_t count = gn_item_count(gn_item_array(gn_item_at(primitives, i), "targets"));
        node->weight_count = GN_MAX(node->weight_count, count);
    }
    if (node->weight_count == 0)
        return;
    node->weights = gn_gltf_alloc_lasting(item, node->weight_count, sizeof *node->weights);
    if (node->weights)
        gn_item_numbers(gn_item_has(item, "weights") ? item : mesh, "weights", node->weights,
                        node->weight_count);
}

static void read_node(gn_item item, gn_node *node)
{
    *node = (gn_node){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    gn_item_numbers(item, "translation", node->translation, 3);
    gn_item_numbers(item, "rotation", node->rotation, 4);
    gn_item_numbers(item, "scale", node->scale, 3);
    double columns[16];
    node->has_matrix = gn_item_numbers(item, "matrix", columns, 16);
    if (node->has_matrix)
        node->matrix = gn_gltf_matrix(columns);
    read_weights(item, node);
}

/* With one parent each, nodes cannot multiply on the way down. */
static void adopt_children(gn_item nodes, size_t index)
{
    gn_node *all = nodes.gltf->rig->nodes;
    const gn_item children = gn_item_array(gn_list_entry(nodes, index), "children");
    for (size_t i = 0; i < gn_item_count(children); i++) {
        const gn_item child = gn_list_follow(nodes, gn_item_at(children, i));
        if (!child.json)
            return;
        if (all[child.index].parent)
            gn_item_fail(child, GN_ERR_INPUT,
                         "is a child of both nodes[%td] and nodes[%zu], which shares it or makes a "
                         "cycle",
                         all[child.index].parent - all, index);
        all[child.index].parent = &all[index];
    }
}

/* Lists a node after those of its ancestors that are not listed yet. A depth of 0 means that. */
static void list_with_ancestors(gn_item item, uint16_t *depths)
{
    enum { ON_PATH = UINT16_MAX };
    gn_rig *rig = item.gltf->rig;
    size_t path[GN_MAX_NESTING + 1];
    size_t length = 0;
    const gn_node *node = &rig->nodes[item.index];
    while (node && depths[node - rig->nodes] == 0 && length < GN_COUNT(path)) {
        depths[node - rig->nodes] = ON_PATH;
        path[length++] = (size_t)(node - rig->nodes);
        node = node->parent;
    }
    size_t depth = node ? depths[node - rig->nodes] : 0;
    if (depth == ON_PATH)
        gn_item_fail(item, GN_ERR_INPUT, "its ancestors form a cycle");
    if (depth + length > GN_MAX_NESTING)
        gn_item_fail(item, GN_ERR_LIMIT, "is nested past the limit of %d", GN_MAX_NESTING);
    while (length > 0 && !item.gltf->failed) {
        const size_t index = path[--length];
        depths[index] = (uint16_t)++depth;
        gn_gltf_allocated(item.gltf, GN_PUSH(&rig->order, index));
    }
}

void gn_gltf_read_nodes(gn_gltf *gltf)
{
    const gn_item nodes = gn_gltf_list(gltf, "nodes");
    gltf->rig->nodes =
        gn_gltf_alloc_lasting(gltf->root, gn_item_count(nodes), sizeof *gltf->rig->nodes);
    uint16_t *depths = gn_gltf_alloc(gltf->root, gn_item_count(nodes), sizeof *depths);
    for (size_t i = 0; i < gn_item_count(nodes); i++)
        read_node(gn_list_entry(nodes, i), &gltf->rig->nodes[i]);
    for (size_t i = 0; i < gn_item_count(nodes); i++)
        adopt_children(nodes, i);
    for (size_t i = 0; i < gn_item_count(nodes); i++)
        list_with_ancestors(gn_list_entry(nodes, i), depths);
}
