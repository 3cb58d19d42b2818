/* A photographer's studio for objects that come without one. */
#pragma once

#include "scenes/scene.h"

/* For a scene that lists no lights. `own_lights`: its models brought some. */
gn_environment gn_stage_environment(bool own_lights);

/* A soft sun that casts the shadow, and a weak fill light that casts none. */
bool gn_stage_lights(gn_scene *scene, gn_error *err);

/* Sets the scene's `sweep`, by posing it at several times. */
bool gn_stage_sweep(gn_scene *scene, gn_error *err);

/* Under the objects at every moment of the sweep. */
bool gn_stage_ground(gn_scene *scene, gn_error *err);
