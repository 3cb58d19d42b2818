#include "app/pictures/projection.h"

#include "base/vec.h"

bool app_project(const gn_camera_matrices *camera, gn_vec3 position, app_point *pixel)
{
    const gn_vec3 seen = gn_transform_point(&camera->world_to_camera, position);
    const double divisor = camera->orthographic ? 1 : seen.z;
    if (divisor <= 0)
        return false;
    *pixel = (app_point){camera->fx * seen.x / divisor + camera->cx + 0.5,
                         camera->fy * seen.y / divisor + camera->cy + 0.5};
    return true;
}

gn_vec3 app_unproject(const gn_camera_matrices *camera, app_point pixel, double depth)
{
    const double factor = camera->orthographic ? 1 : depth;
    return gn_transform_point(&camera->camera_to_world,
                              (gn_vec3){(pixel.x - 0.5 - camera->cx) / camera->fx * factor,
                                        (pixel.y - 0.5 - camera->cy) / camera->fy * factor, depth});
}
