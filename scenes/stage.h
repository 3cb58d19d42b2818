/* A photographer's studio for objects that come without one. */
#pragma once

#include "scenes/framing.h"

/* For a scene that lists no lights, and so far has only those of its models. */
gn_environment gn_stage_environment(const gn_scene *scene);

/* Not if a model has lamps: their shadows would streak across the picture to the ground's edge. */
bool gn_stage_suits_ground(const gn_scene *scene);

/* A soft sun that casts the shadow, and a fill light that casts none. */
bool gn_stage_lights(gn_scene *scene, gn_angles view, gn_error *err);

/* Sets the scene's `sweep`, by posing it at several times. */
bool gn_stage_sweep(gn_scene *scene, gn_error *err);

/* Under the objects at every moment of the sweep. */
bool gn_stage_ground(gn_scene *scene, gn_error *err);
