/* Choosing a camera for a scene. */
#pragma once

#include "scenes/scene.h"

/* (0, 0) is +Z, (90, 0) is +X and (0, 90) is +Y. */
typedef struct gn_angles {
    double azimuth, elevation;
} gn_angles;

gn_vec3 gn_angles_to_vector(gn_angles angles);

/* From the front right and a little above, unless there is next to nothing to see from there. */
gn_angles gn_scene_best_side(const gn_scene *scene);
