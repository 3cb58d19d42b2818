#include "camera.h"

#include "vector.h"

/* At a pole a camera has no sideways. This near, a view from above is off by 1/50 pixel in 1000. */
static const double max_elevation = 89.999;

static gn_vec3 transform(const gn_transform *matrix, gn_vec3 position)
{
    double result[3];
    for (int i = 0; i < 3; i++) {
        const double *row = matrix->m[i];
        result[i] = dot((gn_vec3){row[0], row[1], row[2]}, position) + row[3];
    }
    return (gn_vec3){result[0], result[1], result[2]};
}

lens lens_make(const gn_camera *camera, int width, int height)
{
    lens made;
    return gn_camera_get_matrices(camera, width, height, &made, NULL) ? made : (lens){0};
}

double lens_depth(const lens *lens, gn_vec3 position)
{
    return transform(&lens->world_to_camera, position).z;
}

bool lens_project(const lens *lens, gn_vec3 position, point *pixel)
{
    const gn_vec3 seen = transform(&lens->world_to_camera, position);
    const double divisor = lens->orthographic ? 1 : seen.z;
    if (divisor <= 0)
        return false;
    *pixel = (point){lens->fx * seen.x / divisor + lens->cx + 0.5,
                     lens->fy * seen.y / divisor + lens->cy + 0.5};
    return true;
}

gn_vec3 lens_unproject(const lens *lens, point pixel, double depth)
{
    const double factor = lens->orthographic ? 1 : depth;
    return transform(&lens->camera_to_world,
                     (gn_vec3){(pixel.x - 0.5 - lens->cx) / lens->fx * factor,
                               (pixel.y - 0.5 - lens->cy) / lens->fy * factor, depth});
}

gn_vec3 swing(gn_vec3 direction, gn_vec3 up, double turn, double rise)
{
    gn_vec3 hinge = unit(cross(direction, up));
    if (dot(hinge, hinge) == 0)
        hinge = unit(cross(up, (gn_vec3){up.z, -up.x, up.y}));
    const double elevation = asin(clamp(dot(unit(direction), up), -1, 1)) / DEGREE;
    const double allowed = clamp(elevation + rise, -max_elevation, max_elevation) - elevation;
    return rotate(rotate(direction, hinge, allowed), up, turn);
}

static gn_vec3 up_of(const gn_camera *camera)
{
    return dot(camera->up, camera->up) > 0 ? unit(camera->up) : (gn_vec3){0, 1, 0};
}

static gn_vec3 ahead_of(const gn_camera *camera)
{
    return unit(between(camera->position, camera->target));
}

/* A camera from a file has an `up` that tilts with it, and would wobble if it turned about that.
 * The world's +Y takes over, unless the camera has been stood along another axis. */
static gn_vec3 level(gn_camera *camera)
{
    const gn_vec3 up = up_of(camera);
    const gn_vec3 right = unit(cross(ahead_of(camera), up));
    const bool along_axis = fmax(fabs(up.x), fabs(up.z)) > 1 - 1e-9;
    camera->up = !along_axis && up.y > 0 && fabs(right.y) < 0.1 ? (gn_vec3){0, 1, 0} : up;
    return camera->up;
}

static void shift(gn_camera *camera, gn_vec3 offset)
{
    camera->position = along(camera->position, offset, 1);
    camera->target = along(camera->target, offset, 1);
}

void camera_orbit(gn_camera *camera, double turn, double rise)
{
    const gn_vec3 arm = between(camera->target, camera->position);
    camera->position = along(camera->target, swing(arm, level(camera), turn, rise), 1);
}

void camera_look(gn_camera *camera, double turn, double rise)
{
    const gn_vec3 gaze = between(camera->position, camera->target);
    camera->target = along(camera->position, swing(gaze, level(camera), turn, rise), 1);
}

void camera_look_from(gn_camera *camera, double azimuth, double elevation)
{
    const gn_vec3 front = {0, 0, distance(camera->position, camera->target)};
    camera->up = (gn_vec3){0, 1, 0};
    camera->position = along(camera->target, swing(front, camera->up, azimuth, elevation), 1);
}

void camera_pan(gn_camera *camera, const lens *lens, point from, point to)
{
    const double depth = lens_depth(lens, camera->target);
    shift(camera, between(lens_unproject(lens, to, depth), lens_unproject(lens, from, depth)));
}

void camera_zoom(gn_camera *camera, const lens *lens, point pixel, double factor)
{
    const gn_vec3 anchor = lens_unproject(lens, pixel, lens_depth(lens, camera->target));
    const gn_vec3 target = along(anchor, between(anchor, camera->target), 1 / factor);
    const double reach = distance(camera->position, camera->target);
    const double size = lens->orthographic ? camera->ortho_height : reach;
    /* Any closer, and rounding would merge the camera with its target. */
    if (factor > 1 && size / factor < 1e-10 * distance((gn_vec3){0}, target))
        return;
    const gn_vec3 ahead = ahead_of(camera);
    camera->target = target;
    camera->position = along(target, ahead, lens->orthographic ? -reach : -reach / factor);
    camera->ortho_height /= factor;
}

void camera_fly(gn_camera *camera, gn_vec3 step)
{
    const gn_vec3 up = level(camera), ahead = ahead_of(camera), right = unit(cross(ahead, up));
    shift(camera, along(along(along((gn_vec3){0}, right, step.x), up, step.y), ahead, step.z));
}

void camera_toggle_projection(gn_camera *camera, const lens *lens, int height)
{
    const double seen = height / lens->fy;
    camera->fx = camera->fy = camera->cx = camera->cy = 0;
    if (!lens->orthographic) {
        camera->fov = 2 * atan(seen / 2) / DEGREE;
        camera->ortho_height = seen * distance(camera->position, camera->target);
        return;
    }
    camera->ortho_height = 0;
    const double focal_length = lens_make(camera, height, height).fy;
    camera->position = along(camera->target, ahead_of(camera), -seen * focal_length / height);
}

void camera_frame(gn_camera *camera, gn_box box, int width, int height)
{
    const double margin = 1.1, diagonal = distance(box.min, box.max);
    if (box.min.x > box.max.x || diagonal == 0)
        return;
    const gn_vec3 ahead = ahead_of(camera);
    camera->target = box_centre(box);
    camera->position = along(camera->target, ahead, -diagonal);

    const lens lens = lens_make(camera, width, height);
    double overflow = 0, retreat = -diagonal;
    for (int i = 0; i < 8; i++) {
        const gn_vec3 seen = transform(&lens.world_to_camera, box_corner(box, i));
        /* In perspective, the depth at which this corner just fits. */
        const double need =
            2 * margin * fmax(fabs(seen.x) * lens.fx / width, fabs(seen.y) * lens.fy / height);
        overflow = fmax(overflow, need);
        retreat = fmax(retreat, need - seen.z);
    }
    if (lens.orthographic)
        camera->ortho_height *= overflow;
    else
        camera->position = along(camera->position, ahead, -retreat);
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
