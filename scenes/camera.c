#include "scenes/camera.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/fields.h"

#define GN_STRUCT gn_camera
static const gn_record_field camera_fields[] = {
    GN_FIELD("position", position, VEC3, "Where the camera is", GN_ANY_NUMBER),
    GN_FIELD("target", target, VEC3, "The point that it looks at", GN_ANY_NUMBER),
    GN_FIELD("up", up, VEC3, "The direction that appears upright; default: the scene's up",
             GN_ANY_NUMBER),
    GN_FIELD("fov", fov, DOUBLE, "The vertical field of view; default 45", GN_RANGE(1e-6, 179.9)),
    GN_FIELD("ortho_height", ortho_height, DOUBLE, "Orthographic, and this many units high",
             GN_NOT_NEGATIVE),
    GN_FIELD("fx", fx, DOUBLE, "A pinhole's horizontal focal length, in pixels", GN_NOT_NEGATIVE),
    GN_FIELD("fy", fy, DOUBLE, "Its vertical focal length; default fx", GN_NOT_NEGATIVE),
    GN_FIELD("cx", cx, DOUBLE, "Its principal point; the top left pixel's centre is (0, 0)",
             GN_ANY_NUMBER),
    GN_FIELD("cy", cy, DOUBLE, "Its principal point, downwards", GN_ANY_NUMBER),
    {0},
};
#undef GN_STRUCT

const gn_record gn_camera_record = {.fields = camera_fields};

bool gn_camera_complete(gn_camera *camera, gn_error *err)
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
    if (gn_camera_complete(camera, err))
        return true;
    gn_error_prefix(err, "camera: ");
    return false;
}

bool gn_camera_get_matrices(const gn_camera *camera, int width, int height,
                            gn_camera_matrices *matrices, gn_error *err)
{
    if (!camera || !matrices || width < 1 || height < 1)
        return GN_FAIL(err, GN_ERR_INPUT, "a camera's matrices need a camera and a picture size");
    gn_camera c = *camera;
    if (!gn_camera_resolve(&c, err))
        return false;
    gn_camera_matrices m = {
        .camera_to_world = gn_look_along(c.position, gn_sub(c.target, c.position), c.up),
        .fx = c.fx,
        .fy = c.fy,
        .cx = c.cx,
        .cy = c.cy,
        .orthographic = c.ortho_height > 0,
    };
    m.world_to_camera = gn_rigid_inverse(&m.camera_to_world);
    if (m.orthographic || !(c.fx > 0)) {
        m.fx = m.fy = height / (m.orthographic ? c.ortho_height : 2 * gn_tan(c.fov / 2));
        m.cx = (width - 1) / 2.0;
        m.cy = (height - 1) / 2.0;
    }
    *matrices = m;
    return true;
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
    if (!GN_GIVEN(camera, err) || !GN_GIVEN(camera_to_world, err))
        return false;
    if (!is_rigid(camera_to_world))
        return GN_FAIL(err, GN_ERR_INPUT, "the matrix is not a rotation and a translation");
    const double ahead = axes == GN_AXES_OPENCV ? 1 : -1;
    camera->position = gn_transform_column(camera_to_world, 3);
    camera->target = gn_step(camera->position, gn_transform_column(camera_to_world, 2), ahead);
    camera->up = gn_scale(gn_transform_column(camera_to_world, 1), -ahead);
    return true;
}
