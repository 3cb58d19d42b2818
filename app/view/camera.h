/* Steering a gn_camera, and going between the world and the picture. */
#pragma once

#include "gnomon.h"

/* In pixels from the picture's top left corner, so that pixel centres lie at halves. */
typedef struct point {
    double x, y;
} point;

/* A camera at one picture size. */
typedef gn_camera_matrices lens;

/* All zero for a camera that the library refuses. */
lens lens_make(const gn_camera *camera, int width, int height);
double lens_depth(const lens *lens, gn_vec3 position);
/* False behind a perspective camera. */
bool lens_project(const lens *lens, gn_vec3 position, point *pixel);
gn_vec3 lens_unproject(const lens *lens, point pixel, double depth);

/* Turns `direction` about the unit vector `up`, then raises it, stopping short of the poles. */
gn_vec3 swing(gn_vec3 direction, gn_vec3 up, double turn, double rise);

/* Angles are in degrees; a positive turn is counter-clockwise seen from above. */
void camera_orbit(gn_camera *camera, double turn, double rise);
void camera_look(gn_camera *camera, double turn, double rise);
/* Puts the camera at these angles around its target: (0, 0) looks from +Z, (90, 0) from +X. */
void camera_look_from(gn_camera *camera, double azimuth, double elevation);
/* What lies at the target's depth under `from` comes to lie under `to`. */
void camera_pan(gn_camera *camera, const lens *lens, point from, point to);
/* Magnifies the picture, and what is under `pixel` stays there. */
void camera_zoom(gn_camera *camera, const lens *lens, point pixel, double factor);
/* Moves by x to the right, y up and z ahead. */
void camera_fly(gn_camera *camera, gn_vec3 step);
/* Swaps perspective and orthographic; the target's surroundings keep their size. */
void camera_toggle_projection(gn_camera *camera, const lens *lens, int height);
/* Backs away from the box's centre until all of it is in view. */
void camera_frame(gn_camera *camera, gn_box box, int width, int height);
/* A pinhole is given in pixels, so it changes with the picture's size; it keeps its height. */
void camera_resize(gn_camera *camera, int old_width, int old_height, int width, int height);
