/* Cameras: validation, and reading them from JSON. */
#include "base/error.h"
#include "base/memory.h"
#include "base/vec.h"
#include "scenes/format.h"
#include "scenes/settings.h"

static bool check_camera(gn_camera *camera, gn_error *err)
{
    if (gn_length(camera->up) == 0)
        camera->up = (gn_vec3){0, 1, 0};
    if (camera->fov == 0)
        camera->fov = 45;
    if (camera->fy == 0)
        camera->fy = camera->fx;
    if (!gn_record_check(&gn_camera_record, camera, err))
        return false;
    if (gn_length(gn_sub(camera->target, camera->position)) == 0)
        return GN_FAIL(err, GN_ERR_INPUT, "the position and the target are the same point");
    if (camera->fx > 0 && camera->ortho_height > 0)
        return GN_FAIL(err, GN_ERR_INPUT, "a pinhole (fx) cannot be orthographic (ortho_height)");
    return true;
}

bool gn_camera_resolve(gn_camera *camera, gn_error *err)
{
    if (check_camera(camera, err))
        return true;
    gn_error_prefix(err, "camera: ");
    return false;
}

/* Calibration files round their numbers, so this is lenient. */
static bool is_rigid(const gn_transform *t)
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j <= i; j++)
            if (fabs(gn_dot(gn_transform_row(t, i), gn_transform_row(t, j)) - (i == j)) > 0.02)
                return false;
    return gn_transform_determinant(t) > 0;
}

bool gn_camera_set_pose(gn_camera *camera, const gn_transform *camera_to_world, gn_axes axes,
                        gn_error *err)
{
    if (!is_rigid(camera_to_world))
        return GN_FAIL(err, GN_ERR_INPUT, "the matrix is not a rotation and a translation");
    const double ahead = axes == GN_AXES_OPENCV ? 1 : -1;
    camera->position = gn_transform_column(camera_to_world, 3);
    camera->target = gn_step(camera->position, gn_transform_column(camera_to_world, 2), ahead);
    camera->up = gn_scale(gn_transform_column(camera_to_world, 1), -ahead);
    return true;
}

static bool has(const json_t *json, const char *key)
{
    return json_object_get(json, key) != NULL;
}

static bool apply_pose(const json_t *json, gn_camera_entry *entry, gn_error *err)
{
    const bool inverse = has(json, "world_to_camera");
    if (has(json, "target") || has(json, "up"))
        return GN_FAIL(err, GN_ERR_INPUT, "\"target\" and \"up\" do not go with a matrix");
    if (!has(json, "axes"))
        return GN_FAIL(err, GN_ERR_INPUT,
                       "a matrix needs \"axes\": \"opencv\" (+Y down, +Z ahead) or \"opengl\" "
                       "(+Y up, -Z ahead)");
    const gn_transform pose =
        inverse ? gn_rigid_inverse(&entry->world_to_camera) : entry->camera_to_world;
    return gn_camera_set_pose(&entry->camera, &pose, entry->axes, err);
}

bool gn_camera_read(json_t *json, gn_camera *camera, gn_error *err)
{
    gn_camera_entry entry = {0};
    if (!gn_record_read(&gn_camera_entry_record, json, &entry, err))
        return false;
    if (!has(json, "position") && !apply_pose(json, &entry, err))
        return false;
    const int intrinsics = has(json, "fx") + has(json, "cx") + has(json, "cy");
    if ((intrinsics > 0 || has(json, "fy")) && (intrinsics < 3 || entry.camera.fx == 0))
        return GN_FAIL(err, GN_ERR_INPUT, "a pinhole needs fx above 0, cx and cy");
    *camera = entry.camera;
    return check_camera(camera, err);
}

static bool read_cameras(json_t *json, gn_camera *cameras, size_t count, gn_error *err)
{
    if (count == 0)
        return GN_FAIL(err, GN_ERR_INPUT, "the list holds no camera");
    if (!cameras)
        return GN_FAIL_MEMORY(err);
    if (!json_is_array(json))
        return gn_camera_read(json, cameras, err);
    for (size_t i = 0; i < count; i++)
        if (!gn_camera_read(json_array_get(json, i), &cameras[i], err)) {
            gn_error_prefix(err, "[%zu]: ", i);
            return false;
        }
    return true;
}

gn_camera *gn_cameras_load(const char *path, size_t *count, gn_error *err)
{
    json_t *json = gn_document_load(path, err);
    if (!json)
        return NULL;
    *count = json_is_array(json) ? json_array_size(json) : 1;
    gn_camera *cameras = gn_alloc(*count, sizeof *cameras);
    if (!read_cameras(json, cameras, *count, err)) {
        gn_error_prefix(err, "%s: ", path);
        free(cameras);
        cameras = NULL;
    }
    json_decref(json);
    return cameras;
}
