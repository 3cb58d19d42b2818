#include "app/view/state/camera.h"

#include "app/view/state/vector.h"

/* In degrees. At 90 the view would be parallel to `up`, which leaves no direction for right. At
 * this angle a view from above is off by 1/50 pixel over 1,000 pixels. */
static const double max_elevation = 89.999;

gn_vec3 vertical(const gn_transform *upright_to_world)
{
    return gn_transform_column(upright_to_world, 1);
}

projection projection_make(const gn_camera *camera, int width, int height)
{
    projection made;
    return gn_camera_get_matrices(camera, width, height, &made, NULL) ? made : (projection){0};
}

double view_depth(const projection *projection, gn_vec3 position)
{
    return gn_transform_point(&projection->world_to_camera, position).z;
}

gn_vec3 swing(gn_vec3 direction, gn_vec3 up, double turn, double rise)
{
    gn_vec3 hinge = gn_normalize(gn_cross(direction, up));
    if (gn_dot(hinge, hinge) == 0)
        hinge = gn_normalize(gn_cross(up, (gn_vec3){up.z, -up.x, up.y}));
    const double elevation = asin(clamp(gn_dot(gn_normalize(direction), up), -1, 1)) / DEGREE;
    const double allowed = clamp(elevation + rise, -max_elevation, max_elevation) - elevation;
    const gn_transform raising = gn_rotation(hinge, allowed), turning = gn_rotation(up, turn);
    return gn_transform_vector(&turning, gn_transform_vector(&raising, direction));
}

bool cameras_equal(const gn_camera *a, const gn_camera *b)
{
    return distance(a->position, b->position) == 0 && distance(a->target, b->target) == 0 &&
           distance(a->up, b->up) == 0 && a->fov == b->fov && a->ortho_height == b->ortho_height &&
           a->fx == b->fx && a->fy == b->fy && a->cx == b->cx && a->cy == b->cy;
}

static gn_vec3 up_of(const gn_camera *camera)
{
    return gn_dot(camera->up, camera->up) > 0 ? gn_normalize(camera->up) : (gn_vec3){0, 1, 0};
}

static gn_vec3 ahead_of(const gn_camera *camera)
{
    return gn_normalize(between(camera->position, camera->target));
}

/* A camera from a file has an `up` that tilts with it, and would wobble if it turned about that.
 * The scene's vertical takes over, unless the camera is rolled or stands along another axis. */
static gn_vec3 level(gn_camera *camera, const gn_transform *upright_to_world)
{
    const gn_vec3 up = up_of(camera), scene_up = vertical(upright_to_world);
    const gn_vec3 right = gn_normalize(gn_cross(ahead_of(camera), up));
    const bool along_axis = fmax(fmax(fabs(up.x), fabs(up.y)), fabs(up.z)) > 1 - 1e-9;
    const bool upright = gn_dot(up, scene_up) > 0 && fabs(gn_dot(right, scene_up)) < 0.1;
    camera->up = upright && !along_axis ? scene_up : up;
    return camera->up;
}

static void shift(gn_camera *camera, gn_vec3 offset)
{
    camera->position = gn_add(camera->position, offset);
    camera->target = gn_add(camera->target, offset);
}

void camera_orbit(gn_camera *camera, const gn_transform *upright_to_world, double turn, double rise)
{
    const gn_vec3 arm = between(camera->target, camera->position);
    camera->position =
        gn_add(camera->target, swing(arm, level(camera, upright_to_world), turn, rise));
}

void camera_look(gn_camera *camera, const gn_transform *upright_to_world, double turn, double rise)
{
    const gn_vec3 gaze = between(camera->position, camera->target);
    camera->target =
        gn_add(camera->position, swing(gaze, level(camera, upright_to_world), turn, rise));
}

void camera_look_from(gn_camera *camera, const gn_transform *upright_to_world, double azimuth,
                      double elevation)
{
    const gn_vec3 front = gn_transform_point(
        upright_to_world, (gn_vec3){0, 0, distance(camera->position, camera->target)});
    camera->up = vertical(upright_to_world);
    camera->position = gn_add(camera->target, swing(front, camera->up, azimuth, elevation));
}

void camera_pan(gn_camera *camera, const projection *projection, double depth, point from, point to)
{
    shift(camera,
          between(app_unproject(projection, to, depth), app_unproject(projection, from, depth)));
}

void camera_zoom(gn_camera *camera, const projection *projection, gn_vec3 anchor, double factor)
{
    const gn_vec3 target = gn_step(anchor, between(anchor, camera->target), 1 / factor);
    const double reach = distance(camera->position, camera->target);
    const double size = projection->orthographic ? camera->ortho_height : reach;
    /* Any closer, and rounding would merge the camera with its target. */
    if (factor > 1 && size / factor < 1e-10 * distance((gn_vec3){0}, target))
        return;
    const gn_vec3 ahead = ahead_of(camera);
    /* An orthographic camera moves only sideways, so that it cuts nothing off. */
    const double depth = projection->orthographic ? view_depth(projection, target) : reach / factor;
    if (depth <= 0)
        return;
    camera->target = target;
    camera->position = gn_step(target, ahead, -depth);
    camera->ortho_height /= factor;
}

void camera_fly(gn_camera *camera, const gn_transform *upright_to_world, gn_vec3 step)
{
    const gn_vec3 up = level(camera, upright_to_world), ahead = ahead_of(camera),
                  right = gn_normalize(gn_cross(ahead, up));
    shift(camera, gn_step(gn_step(gn_scale(right, step.x), up, step.y), ahead, step.z));
}

void camera_toggle_projection(gn_camera *camera, const projection *projection, int height)
{
    const double seen = height / projection->fy;
    camera->fx = camera->fy = camera->cx = camera->cy = 0;
    if (!projection->orthographic) {
        camera->fov = 2 * atan(seen / 2) / DEGREE;
        camera->ortho_height = seen * distance(camera->position, camera->target);
        return;
    }
    camera->ortho_height = 0;
    const double focal_length = projection_make(camera, height, height).fy;
    camera->position = gn_step(camera->target, ahead_of(camera), -seen * focal_length / height);
}

void camera_frame(gn_camera *camera, gn_box box, int width, int height)
{
    const double margin = 1.1, diagonal = distance(box.min, box.max);
    if (gn_box_empty(box) || diagonal == 0)
        return;
    const gn_vec3 ahead = ahead_of(camera);
    camera->target = gn_box_center(box);
    camera->position = gn_step(camera->target, ahead, -diagonal);

    const projection projection = projection_make(camera, width, height);
    double overflow = 0, retreat = -diagonal;
    for (int i = 0; i < 8; i++) {
        const gn_vec3 seen = gn_transform_point(&projection.world_to_camera, box_corner(box, i));
        /* In perspective, the depth at which this corner just fits. */
        const double need =
            2 * margin *
            fmax(fabs(seen.x) * projection.fx / width, fabs(seen.y) * projection.fy / height);
        overflow = fmax(overflow, need);
        retreat = fmax(retreat, need - seen.z);
    }
    if (projection.orthographic)
        camera->ortho_height *= overflow;
    else
        camera->position = gn_step(camera->position, ahead, -retreat);
}

void camera_resize(gn_camera *camera, int old_width, int old_height, int width, int height)
{
    if (camera->fx <= 0 || (width == old_width && height == old_height))
        return;
    const double factor = (double)height / old_height;
    camera->fx *= factor;
    camera->fy *= factor;
    camera->cx = (camera->cx - (old_width - 1) / 2.0) * factor + (width - 1) / 2.0;
    camera->cy = (camera->cy - (old_height - 1) / 2.0) * factor + (height - 1) / 2.0;
}
