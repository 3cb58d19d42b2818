#include "scenes/animation/rig_data.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/editing/models.h"

/* ---- Nodes ---------------------------------------------------------------------------------- */

gn_transform gn_compose(const double translation[3], const double rotation[4],
                        const double scale[3])
{
    /* Dividing by the squared length serves a quaternion of any length. */
    const double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    const double squared = x * x + y * y + z * z + w * w;
    const double s = squared > 0 ? 2 / squared : 0;
    gn_transform t = {{
        {1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]},
        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]},
        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]},
    }};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            t.m[row][column] *= scale[column];
    return t;
}

void gn_rig_evaluate(gn_rig *rig, double seconds)
{
    for (size_t i = 0; i < rig->channels.count; i++)
        gn_channel_apply(&rig->channels.items[i], seconds);
    for (size_t i = 0; i < rig->order.count; i++) {
        gn_node *node = &rig->nodes[rig->order.items[i]];
        const gn_transform local = node->has_matrix
                                       ? node->matrix
                                       : gn_compose(node->translation, node->rotation, node->scale);
        node->world = node->parent ? gn_transform_mul(&node->parent->world, &local) : local;
        node->moves |= node->parent && node->parent->moves;
    }
    for (size_t i = 0; i < rig->skin_count; i++) {
        for (size_t j = 0; j < rig->skins[i].joint_count; j++) {
            gn_joint *joint = &rig->skins[i].joints[j];
            joint->matrix = gn_transform_mul(&joint->node->world, &joint->inverse_bind);
        }
    }
}

/* ---- Objects, lights and cameras on the nodes
 * --------------------------------------------------------------------- */

/* Transforms a unit vector and normalises it. Under a scale of 0 it stays as it was. */
static gn_vec3 turned(const gn_transform *t, gn_vec3 direction)
{
    const gn_vec3 result = gn_normalize(gn_transform_vector(t, direction));
    return gn_length(result) > 0.5 ? result : direction;
}

gn_transform gn_mount_transform(const gn_mount *mount)
{
    return mount->node ? gn_transform_mul(&mount->node->world, &mount->local) : mount->local;
}

gn_camera gn_mount_camera(const gn_camera_mount *mount)
{
    const gn_transform *world = &mount->node->world;
    const gn_vec3 position = gn_transform_column(world, 3);
    return (gn_camera){
        .position = position,
        .target = gn_step(position, turned(world, (gn_vec3){0, 0, -1}), mount->target_distance),
        .up = turned(world, (gn_vec3){0, 1, 0}),
        .fov = mount->fov,
        .ortho_height = mount->ortho_height,
    };
}

void gn_light_follow(gn_light *light, const gn_transform *world)
{
    light->position = gn_transform_column(world, 3);
    light->direction = turned(world, (gn_vec3){0, 0, -1});
}

/* The square of the factor on lengths, averaged over the three axes. */
static double squared_scale(const gn_transform *t)
{
    double sum = 0;
    for (int row = 0; row < 3; row++)
        sum += gn_dot(gn_transform_row(t, row), gn_transform_row(t, row));
    return sum / 3;
}

gn_light gn_light_placed(const gn_light *light, const gn_transform *transform)
{
    const double squared = squared_scale(transform);
    gn_light placed = *light;
    placed.position = gn_transform_point(transform, light->position);
    placed.direction = turned(transform, light->direction);
    placed.radius *= sqrt(squared);
    placed.range *= sqrt(squared);
    if (light->type != GN_LIGHT_DIRECTIONAL)
        placed.intensity = (float)(light->intensity * squared);
    return placed;
}

gn_camera gn_camera_placed(const gn_camera *camera, const gn_transform *transform)
{
    gn_camera placed = *camera;
    placed.position = gn_transform_point(transform, camera->position);
    placed.target = gn_transform_point(transform, camera->target);
    placed.up = turned(transform, camera->up);
    placed.ortho_height *= sqrt(squared_scale(transform));
    return placed;
}

/* ---- Posing a scene ------------------------------------------------------------------------- */

static bool deform_mesh(const gn_deformer *deformer, gn_scene *scene, float *scratch, gn_error *err)
{
    const gn_id number = gn_scene_number(scene, GN_KIND_MESH, deformer->mesh, NULL);
    if (!number)
        return true;
    gn_mesh_desc pose = {0};
    gn_deformer_apply(deformer, scratch, &pose, &scene->team);
    return gn_mesh_deform(&scene->meshes.items[number - 1], &pose, &scene->team, err);
}

/* Passes over what has been removed from the scene. */
static bool move_mounts(const gn_rig *rig, const gn_placement *at, gn_scene *scene, gn_error *err)
{
    for (size_t i = 0; at->first_object && i < rig->objects.count; i++) {
        const gn_mount *mount = &rig->objects.items[i];
        if (!mount->node || !mount->node->moves)
            continue;
        const gn_transform in_model = gn_mount_transform(mount);
        const gn_transform in_scene = gn_transform_mul(&at->transform, &in_model);
        gn_object *object = gn_scene_object(scene, at->first_object + (gn_id)i, NULL);
        if (object && !gn_object_set_transform(object, &in_scene, err))
            return false;
    }
    for (size_t i = 0; at->first_light && i < rig->lights.count; i++) {
        const gn_node *node = &rig->nodes[rig->lights.items[i]];
        const gn_transform world = gn_transform_mul(&at->transform, &node->world);
        const gn_id number =
            gn_scene_number(scene, GN_KIND_LIGHT, at->first_light + (gn_id)i, NULL);
        if (node->moves && number)
            gn_light_follow(&scene->lights.items[number - 1], &world);
    }
    for (size_t i = 0; at->first_camera && i < rig->cameras.count; i++) {
        const gn_camera camera = gn_mount_camera(&rig->cameras.items[i]);
        scene->cameras.items[at->first_camera - 1 + i] = gn_camera_placed(&camera, &at->transform);
    }
    return true;
}

static bool apply_pose(gn_rig *rig, gn_scene *scene, double seconds, float *scratch, gn_error *err)
{
    if (rig->duration > 0 && (seconds < 0 || seconds > rig->duration))
        seconds = fmod(seconds, rig->duration) + (seconds < 0 ? rig->duration : 0);
    gn_rig_evaluate(rig, seconds);
    for (size_t i = 0; i < rig->deformers.count; i++)
        if (!deform_mesh(&rig->deformers.items[i], scene, scratch, err))
            return false;
    for (size_t i = 0; i < rig->placements.count; i++)
        if (!move_mounts(rig, &rig->placements.items[i], scene, err))
            return false;
    return gn_models_follow_rig(scene, rig, err);
}

bool gn_rig_pose(gn_rig *rig, gn_scene *scene, double seconds, gn_error *err)
{
    size_t most = 1;
    GN_EACH (const gn_deformer, deformer, &rig->deformers)
        most = GN_MAX(most, deformer->vertex_count);
    float *scratch = gn_alloc(most, GN_POSED_FLOATS * sizeof *scratch);
    if (!scratch)
        return GN_FAIL_MEMORY(err);
    const bool ok = apply_pose(rig, scene, seconds, scratch, err);
    if (ok)
        rig->posed_at = seconds;
    else
        apply_pose(rig, scene, rig->posed_at, scratch, NULL);
    free(scratch);
    return ok;
}

bool gn_rig_places(const gn_rig *rig, gn_id object)
{
    GN_EACH (const gn_placement, at, &rig->placements)
        if (at->first_object && object - at->first_object < rig->objects.count)
            return true;
    return false;
}

bool gn_rig_place(gn_rig *rig, const gn_placement *placement, gn_error *err)
{
    return GN_PUSH(&rig->placements, *placement) || GN_FAIL_MEMORY(err);
}

double gn_rig_duration(const gn_rig *rig)
{
    return rig->duration;
}

void gn_rig_destroy(gn_rig *rig)
{
    if (!rig)
        return;
    free(rig->order.items);
    free(rig->channels.items);
    free(rig->deformers.items);
    free(rig->objects.items);
    free(rig->lights.items);
    free(rig->cameras.items);
    free(rig->placements.items);
    gn_allocations_release(&rig->allocations);
    free(rig);
}
