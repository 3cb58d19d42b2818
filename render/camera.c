#include "render/camera.h"

#include "base/error.h"
#include "base/vec.h"
#include "scenes/settings.h"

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
        .fy = c.fy > 0 ? c.fy : c.fx,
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

void gn_stage_aim(gn_stage *stage, const gn_camera_matrices *camera, double focus, gn_box anchor,
                  int width, int height)
{
    const bool has_size =
        !gn_box_empty(anchor) && gn_box_radius(anchor) > 0 && isfinite(gn_box_radius(anchor));
    const double radius = has_size ? gn_box_radius(anchor) : 1;
    /* The unit is the scene's radius, unless the camera looks at a tiny part of it. */
    int exponent;
    frexp(GN_CLAMP(256 * focus, radius * 0x1p-20, radius), &exponent);
    stage->per_unit = ldexp(1, -exponent);
    stage->anchor_radius = radius * stage->per_unit;
    const gn_transform scaling =
        gn_scaling((gn_vec3){stage->per_unit, stage->per_unit, stage->per_unit});
    stage->from_world = gn_transform_mul(&scaling, &camera->world_to_camera);
    stage->anchor = gn_transform_point(&stage->from_world,
                                       has_size ? gn_box_center(anchor) : (gn_vec3){0, 0, 0});
    stage->width = width;
    stage->height = height;
    /* The lens counts from the corner of the first pixel, and the matrices from its centre. */
    const double unit = camera->orthographic ? stage->per_unit : 1;
    const double per_x = unit / camera->fx, per_y = unit / camera->fy;
    stage->lens =
        (gn_lens){!camera->orthographic, (float)per_x, (float)per_y,
                  (float)(-(camera->cx + 0.5) * per_x), (float)(-(camera->cy + 0.5) * per_y)};
}
