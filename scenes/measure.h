/* Measurements of a scene's objects, scenery apart, from their vertices. */
#pragma once

#include "scenes/scene.h"

/* The greatest value of direction . (point - origin): the support function. */
double gn_scene_reach(const gn_scene *scene, gn_vec3 origin, gn_vec3 direction);

/* The tightest box. Unlike the union of the objects' boxes, it does not grow with a rotation. */
gn_box gn_scene_tight_box(const gn_scene *scene);

/* Whether there is a point, or a triangle with an area. */
bool gn_scene_has_surface(const gn_scene *scene);

/* For each unit vector, an estimate of the projected area of the faces that are drawn when seen
 * from that side, hidden ones included. Only their ratios have a meaning. */
void gn_scene_facing_areas(const gn_scene *scene, const gn_vec3 *sides, double *areas, int count);
