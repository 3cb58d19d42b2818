/* What the default scene's nodes carry: objects, with EXT_mesh_gpu_instancing; cameras (section
 * 3.10); and the lights of KHR_lights_punctual. */
#include "base/vec.h"
#include "scenes/gltf/gltf.h"

#include <stdio.h>

static double degrees(double radians)
{
    return radians * (180 / GN_PI);
}

/* ---- Objects -------------------------------------------------------------------------------- */

typedef struct instances {
    gn_floats translations, rotations, scales;
    size_t count;
} instances;

static instances read_instances(gn_item node)
{
    const gn_item attributes =
        gn_item_object(gn_item_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    static const size_t widths[] = {3, 4, 3};
    instances all = {.count = 1};
    gn_floats *lists[] = {&all.translations, &all.rotations, &all.scales};
    bool counted = false;
    for (size_t i = 0; i < GN_COUNT(names); i++) {
        const gn_item accessor = gn_item_follow(attributes, names[i], "accessors");
        *lists[i] = gn_gltf_finite_floats(accessor, widths[i], false);
        if (!lists[i]->data)
            continue;
        if (counted && lists[i]->count != all.count)
            gn_item_fail(node, GN_ERR_INPUT, "the attributes of its instances differ in count");
        all.count = lists[i]->count;
        counted = true;
    }
    return all;
}

static void take_element(gn_floats floats, size_t index, double *out)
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

static void add_objects(gn_item item, gn_parts *parts)
{
    gn_gltf *gltf = item.gltf;
    gn_gltf_read_mesh(item, parts);
    if (parts->count == 0)
        return;
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "node %zu", item.index);
    const gn_item mesh = gn_item_follow(item, "mesh", "meshes");
    const char *name = gn_item_text(item, "name", gn_item_text(mesh, "name", unnamed));

    const gn_node *node = &gltf->rig->nodes[item.index];
    const bool skinned = gn_item_has(item, "skin");
    const gn_transform unmirror =
        gn_scaling((gn_vec3){gn_transform_determinant(&node->world) < 0 ? -1 : 1, 1, 1});
    const instances all = read_instances(item);
    if (all.count > GN_MAX_OBJECTS)
        gn_item_fail(item, GN_ERR_LIMIT, "more instances than the limit of %d", GN_MAX_OBJECTS);
    gn_gltf_charge(item, all.count,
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
        if (gn_item_check(item, gn_reader_add_object(gltf->reader, &desc)) &&
            gltf->rig->channels.count > 0)
            gn_gltf_allocated(gltf, GN_PUSH(&gltf->rig->objects, mount));
    }
}

/* ---- Lights and cameras --------------------------------------------------------------------- */

static gn_light read_light(gn_item item)
{
    static const char *const types[] = {"directional", "spot", "point", NULL};
    gn_light light = gn_light_default((gn_light_type)gn_item_choice(item, "type", types));
    double color[3] = {1, 1, 1};
    gn_item_numbers(item, "color", color, 3);
    light.color = (gn_rgb){(float)GN_MAX(color[0], 0), (float)GN_MAX(color[1], 0),
                           (float)GN_MAX(color[2], 0)};

    /* Khronos's viewer shows lux and candela unscaled through Lambert's BRDF, which is 1 / pi. */
    light.intensity = (float)(gn_item_number(item, "intensity", 1) / GN_PI);
    const double range = gn_item_number(item, "range", 0);
    light.range = GN_MAX(range, 0);

    /* A right angle in single precision is a little more than 90 degrees. */
    const gn_item spot = gn_item_object(item, "spot");
    const double outer = degrees(gn_item_number(spot, "outerConeAngle", GN_PI / 4));
    const double inner = degrees(gn_item_number(spot, "innerConeAngle", 0));
    light.outer_angle = GN_MIN(outer, 90);
    light.inner_angle = GN_CLAMP(inner, 0, light.outer_angle);
    return light;
}

static void add_light(gn_item item)
{
    gn_gltf *gltf = item.gltf;
    gn_item reference = gn_item_extension(item, "KHR_lights_punctual");
    reference.json = json_object_get(reference.json, "light");
    if (!reference.json)
        return;
    gn_item lights = gn_item_array(gn_item_extension(gltf->root, "KHR_lights_punctual"), "lights");
    lights.list = "lights";
    const gn_node *node = &gltf->rig->nodes[item.index];
    gn_light light = read_light(gn_list_follow(lights, reference));
    gn_light_follow(&light, &node->world);

    /* One that is switched off would only keep the automatic lights away. */
    if (light.intensity > 0 && light.outer_angle > 0)
        gn_gltf_allocated(gltf, GN_PUSH(&gltf->reader->model->lights, light) &&
                                    GN_PUSH(&gltf->rig->lights, item.index));
}

/* glTF gives a camera no target, but a turntable needs one: abreast of the model's centre. */
static double target_distance(const gn_camera *facing, gn_box box)
{
    const gn_vec3 ahead = gn_sub(facing->target, facing->position);
    const double abreast = gn_dot(gn_sub(gn_box_center(box), facing->position), ahead);
    const double distance = GN_MAX(abreast, gn_box_radius(box) / 4);
    return distance > 0 && isfinite(distance) ? distance : 1;
}

static void add_camera(gn_item item, gn_box box)
{
    static const char *const types[] = {"perspective", "orthographic", NULL};
    gn_gltf *gltf = item.gltf;
    const gn_item camera = gn_item_follow(item, "camera", "cameras");
    if (!camera.json)
        return;
    const int orthographic = gn_item_choice(camera, "type", types);
    const gn_item lens = gn_item_object(camera, types[orthographic]);
    gn_camera_mount mount = {.node = &gltf->rig->nodes[item.index], .target_distance = 1};
    if (orthographic)
        mount.ortho_height = 2 * fabs(gn_item_number(lens, "ymag", 0));
    else
        mount.fov = degrees(gn_item_number(lens, "yfov", 0));
    if (mount.ortho_height == 0 && !(mount.fov > 0 && mount.fov < 180)) {
        if (!gltf->failed)
            gn_item_check(gltf->root, gn_reader_warn(gltf->reader,
                                                     "cameras[%zu]: its field of view is unusable",
                                                     camera.index));
        mount.fov = 0;
    }
    const gn_camera facing = gn_mount_camera(&mount);
    mount.target_distance = target_distance(&facing, box);
    gn_gltf_allocated(gltf, GN_PUSH(&gltf->reader->model->cameras, gn_mount_camera(&mount)) &&
                                GN_PUSH(&gltf->rig->cameras, mount));
}

static gn_box model_box(const gn_reader *reader)
{
    gn_box box = GN_EMPTY_BOX;
    for (size_t i = 0; i < reader->model->objects.count; i++) {
        const gn_model_object *object = &reader->model->objects.items[i];
        for (size_t j = 0; j < object->part_count; j++) {
            const gn_part part = reader->model->parts.items[object->first_part + j];
            const gn_mesh *mesh = &reader->scene->meshes.items[part.mesh - 1];
            const gn_box own = {gn_add(mesh->geometry.box.min, mesh->origin),
                                gn_add(mesh->geometry.box.max, mesh->origin)};
            box = gn_box_union(box, gn_box_transform(&object->transform, own));
        }
    }
    return box;
}

/* ---- The scene ------------------------------------------------------------------------------ */

/* A file without scenes is a library of nodes, and all are shown. */
static bool *find_shown_nodes(gn_item nodes)
{
    gn_gltf *gltf = nodes.gltf;
    const gn_item scenes = gn_gltf_list(gltf, "scenes");
    bool *shown = gn_gltf_alloc(gltf->root, gn_item_count(nodes), sizeof *shown);
    if (gn_item_count(scenes) == 0)
        return shown ? memset(shown, true, gn_item_count(nodes)) : NULL;
    const gn_item scene = gn_item_has(gltf->root, "scene")
                              ? gn_item_follow(gltf->root, "scene", "scenes")
                              : gn_list_entry(scenes, 0);
    const gn_item roots = gn_item_array(scene, "nodes");
    for (size_t i = 0; i < gn_item_count(roots); i++) {
        const gn_item root = gn_list_follow(nodes, gn_item_at(roots, i));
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

static void check_finite(gn_item item)
{
    for (int column = 0; column < 4; column++)
        if (!gn_vec3_finite(gn_transform_column(&item.gltf->rig->nodes[item.index].world, column)))
            gn_item_fail(item, GN_ERR_INPUT, "its transform overflows");
}

void gn_gltf_read_scene(gn_gltf *gltf)
{
    const gn_item nodes = gn_gltf_list(gltf, "nodes");
    const bool *shown = find_shown_nodes(nodes);
    gn_parts parts = {0};
    for (size_t i = 0; i < gn_item_count(nodes); i++) {
        if (!shown[i])
            continue;
        const gn_item node = gn_list_entry(nodes, i);
        check_finite(node);
        add_objects(node, &parts);
        add_light(node);
    }
    free(parts.items);
    gn_gltf_build_meshes(gltf);
    if (gn_item_count(gn_gltf_list(gltf, "cameras")) == 0)
        return;
    const gn_box box = model_box(gltf->reader);
    for (size_t i = 0; i < gn_item_count(nodes); i++)
        if (shown[i])
            add_camera(gn_list_entry(nodes, i), box);
}
