/* Going between the world and a camera's picture. Depth is distance along the view axis. */
#pragma once

#include "gnomon.h"

/* In pixels from the picture's top left corner, so that pixel centres lie at halves. */
typedef struct app_point {
    double x, y;
} app_point;

/* False behind a perspective camera. */
bool app_project(const gn_camera_matrices *camera, gn_vec3 position, app_point *pixel);
gn_vec3 app_unproject(const gn_camera_matrices *camera, app_point pixel, double depth);
