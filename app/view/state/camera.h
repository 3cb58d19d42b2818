/* Steering a gn_camera. */
#pragma once

#include "app/pictures/projection.h"

typedef app_point point;

/* A camera's matrices at one picture size. Depth is distance along the view axis. */
typedef gn_camera_matrices projection;

/* All zero for a camera that the library refuses. */
projection projection_make(const gn_camera *camera, int width, int height);
double view_depth(const projection *projection, gn_vec3 position);

/* The direction that is up in the world, from the matrix in gn_scene_info. */
gn_vec3 vertical(const gn_transform *upright_to_world);

/* Turns `direction` by `turn` degrees about the unit vector `up`, and raises it by `rise` degrees,
 * stopping short of the poles. */
gn_vec3 swing(gn_vec3 direction, gn_vec3 up, double turn, double rise);

bool cameras_equal(const gn_camera *a, const gn_camera *b);

/* Angles are in degrees; a positive turn is counter-clockwise seen from above. */
void camera_orbit(gn_camera *camera, const gn_transform *upright_to_world, double turn,
                  double rise);
void camera_look(gn_camera *camera, const gn_transform *upright_to_world, double turn, double rise);
/* Puts the camera at these angles around its target: (0, 0) is the front, (90, 0) the right. */
void camera_look_from(gn_camera *camera, const gn_transform *upright_to_world, double azimuth,
                      double elevation);
/* What lies at `depth` under `from` comes to lie under `to`. */
void camera_pan(gn_camera *camera, const projection *projection, double depth, point from,
                point to);
/* Magnifies the surroundings of `anchor`, which keeps its place in the picture. */
void camera_zoom(gn_camera *camera, const projection *projection, gn_vec3 anchor, double factor);
/* Moves by x to the right, y up and z ahead. */
void camera_fly(gn_camera *camera, const gn_transform *upright_to_world, gn_vec3 step);
/* Swaps perspective and orthographic; the target's surroundings keep their size. */
void camera_toggle_projection(gn_camera *camera, const projection *projection, int height);
/* Backs away from the box's centre until all of it is in view. */
void camera_frame(gn_camera *camera, gn_box box, int width, int height);
/* Rescales a camera's intrinsics, which are in pixels, so that its vertical field of view stays. */
void camera_resize(gn_camera *camera, int old_width, int old_height, int width, int height);
