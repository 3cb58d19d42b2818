/* Moving lights by hand. */
#pragma once

#include "state.h"

/* Where a light's marker stands. A sun has no place of its own, so its marker lies on a ball
 * around the camera's target, where it is always in view. */
gn_vec3 light_marker(const gn_light *light, const gn_camera *camera, const lens *lens, int height);

/* The light whose marker is shown at `pixel`, or -1. */
int light_at(const state *state, point pixel);

/* These move the selected light; a spot keeps its aim. The first brings its marker to `pixel`,
 * and the second carries it around the camera's target, by degrees. */
void light_drag(state *state, point pixel);
void light_orbit(state *state, double turn, double rise);
