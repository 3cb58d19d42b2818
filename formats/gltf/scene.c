/* The default scene (section 3.5.1) and its objects, with EXT_mesh_gpu_instancing. */
#include "base/vec.h"
#include "formats/gltf/gltf.h"

#include <stdio.h>

/* ---- Objects -------------------------------------------------------------------------------- */

/* The GPU instances of a node. A node without the extension has one, at the identity. */
typedef struct instances {
    gn_gltf_floats translations, rotations, scales;
    size_t count;
} instances;

static instances read_instances(gn_gltf_value node)
{
    const gn_gltf_value attributes =
        gn_gltf_object(gn_gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const size_t widths[] = {3, 4, 3};
    instances all = {.count = 1};
    gn_gltf_floats *lists[] = {&all.translations, &all.rotations, &all.scales};
    bool counted = false;
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        const gn_gltf_value accessor = gn_gltf_follow(attributes, names[i], "accessors");
        *lists[i] = gn_gltf_read_finite_floats(accessor, widths[i], false);
        if (!lists[i]->data)
            continue;
        if (counted && lists[i]->count != all.count)
            gn_gltf_fail(node, GN_ERR_INPUT, "the attributes of its instances differ in count");
        all.count = lists[i]->count;
        counted = true;
    }
    return all;
}

/* Leaves `out` alone if the accessor is absent. */
static void take_element(gn_gltf_floats floats, size_t index, double *out)
{
    for (size_t i = 0; i < floats.width; i++)
        out[i] = floats.data[index * floats.width + i];
}

static gn_transform instance_transform(const instances *all, size_t index)
{
    double translation[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    take_element(all->translations, index, translation);
    take_element(all->rotations, index, rotation);
    take_element(all->scales, index, scale);
    return gn_compose(translation, rotation, scale);
}

static void add_objects(gn_gltf_value source, gn_gltf_parts *parts)
{
    gn_gltf *gltf = source.gltf;
    gn_gltf_read_mesh(source, parts);
    if (parts->count == 0)
        return;
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "node %zu", source.index);
    const gn_gltf_value mesh = gn_gltf_follow(source, "mesh", "meshes");
    const char *name = gn_gltf_string(source, "name", gn_gltf_string(mesh, "name", unnamed));

    const gn_node *node = &gltf->rig->nodes[source.index];
    const bool skinned = gn_gltf_has(source, "skin");
    const gn_transform unmirror =
        gn_scaling((gn_vec3){gn_transform_determinant(&node->world) < 0 ? -1 : 1, 1, 1});
    const instances all = read_instances(source);
    if (all.count > GN_MAX_OBJECTS)
        gn_gltf_fail(source, GN_ERR_LIMIT, "more instances than the limit of %d", GN_MAX_OBJECTS);
    gn_gltf_charge(source, all.count,
                   2 * (sizeof(gn_mount) + strlen(name) + parts->count * sizeof(gn_part)));
    for (size_t i = 0; i < all.count && !gltf->failed; i++) {
        gn_mount mount = {skinned ? NULL : node, instance_transform(&all, i)};
        if (skinned)
            mount.local = gn_transform_mul(&mount.local, &unmirror);
        const gn_transform transform = gn_mount_transform(&mount);
        const gn_object_desc desc = {.name = name,
                                     .parts = parts->items,
                                     .part_count = parts->count,
                                     .transform = &transform};
        if (gn_gltf_check(source, gn_reader_add_object(gltf->reader, &desc)) &&
            gltf->rig->channels.count > 0)
            gn_gltf_allocated(gltf, GN_PUSH(&gltf->rig->objects, mount));
    }
}

/* ---- The scene ------------------------------------------------------------------------------ */

/* Flags the nodes of the default scene. A file without scenes is a library of nodes, and all are
 * shown. */
static bool *find_shown_nodes(gn_gltf_value nodes)
{
    gn_gltf *gltf = nodes.gltf;
    const gn_gltf_value scenes = gn_gltf_list(gltf, "scenes");
    bool *shown = gn_gltf_alloc(gltf->root, gn_gltf_count(nodes), sizeof *shown);
    if (gn_gltf_count(scenes) == 0)
        return shown ? memset(shown, true, gn_gltf_count(nodes)) : NULL;
    const gn_gltf_value scene = gn_gltf_has(gltf->root, "scene")
                                    ? gn_gltf_follow(gltf->root, "scene", "scenes")
                                    : gn_gltf_entry(scenes, 0);
    const gn_gltf_value roots = gn_gltf_array(scene, "nodes");
    for (size_t i = 0; i < gn_gltf_count(roots); i++) {
        const gn_gltf_value root = gn_gltf_resolve(nodes, gn_gltf_at(roots, i));
        if (root.json)
            shown[root.index] = true;
    }
    for (size_t i = 0; i < gltf->rig->order.count; i++) {
        const size_t index = gltf->rig->order.items[i];
        const gn_node *parent = gltf->rig->nodes[index].parent;
        shown[index] |= parent && shown[parent - gltf->rig->nodes];
    }
    return shown;
}

/* KHR_node_visibility hides the meshes and lights of a node and its descendants, but no camera. */
static bool *find_drawn_nodes(gn_gltf_value nodes, const bool *shown)
{
    const gn_rig *rig = nodes.gltf->rig;
    bool *drawn = gn_gltf_alloc(nodes.gltf->root, gn_gltf_count(nodes), sizeof *drawn);
    for (size_t i = 0; i < gn_gltf_count(nodes); i++) {
        const size_t index = rig->order.items[i];
        const gn_gltf_value visibility =
            gn_gltf_extension(gn_gltf_entry(nodes, index), "KHR_node_visibility");
        const gn_node *parent = rig->nodes[index].parent;
        const bool inherited = !parent || !shown[parent - rig->nodes] || drawn[parent - rig->nodes];
        drawn[index] = shown[index] && inherited &&
                       (!gn_gltf_has(visibility, "visible") || gn_gltf_bool(visibility, "visible"));
    }
    return drawn;
}

static void check_finite(gn_gltf_value source)
{
    for (int column = 0; column < 4; column++)
        if (!gn_vec3_finite(
                gn_transform_column(&source.gltf->rig->nodes[source.index].world, column)))
            gn_gltf_fail(source, GN_ERR_INPUT, "its transform overflows");
}

void gn_gltf_read_scene(gn_gltf *gltf)
{
    const gn_gltf_value nodes = gn_gltf_list(gltf, "nodes");
    const bool *shown = find_shown_nodes(nodes);
    const bool *drawn = find_drawn_nodes(nodes, shown);
    gn_gltf_decode_draco(gltf, drawn);
    gn_gltf_parts parts = {0};
    for (size_t i = 0; i < gn_gltf_count(nodes); i++) {
        if (!drawn[i])
            continue;
        const gn_gltf_value node = gn_gltf_entry(nodes, i);
        check_finite(node);
        add_objects(node, &parts);
        gn_gltf_read_light(node);
    }
    free(parts.items);
    gn_gltf_finish_queues(gltf);
    gn_gltf_read_cameras(gltf, shown);
}
