/* Moving, changing and adding lights by hand. */
#pragma once

#include "app/view/state/state.h"

/* Where a light's marker stands. A sun has no place of its own, so its marker lies on a ball
 * around the camera's target, where it is always in view. */
gn_vec3 light_marker(const gn_light *light, const gn_camera *camera, const projection *projection,
                     int height);

/* The light whose marker is shown at `pixel`, or -1. */
int light_at(const state *state, point pixel);

/* Both carry the selected light (see lighting_carry), and a spot keeps its aim. light_drag brings
 * the light's marker to `pixel`; light_orbit carries the light around the camera's target, by
 * angles in degrees. */
void light_drag(state *state, point pixel);
void light_orbit(state *state, double turn, double rise);

/* Makes the selected light one of another kind, which lights the camera's target much as before. */
void light_change_type(state *state, gn_light_type type);
/* Adds a point light, selects it and shows the markers. There must be room for one. */
void light_add(state *state);
