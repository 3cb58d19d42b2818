/* Chooses a light's views and fits its maps. */
#pragma once

#include "shadow/plan.h"

/* Fills in the plan's layout and faces. Maps are aligned to the world's axes, so that they keep
 * still when the camera turns. */
void gn_fit_faces(gn_plan *plan, const gn_stage *stage);

/* In the world: a spot's or a sun's +Z is its direction, and a point light has the world's own. */
gn_transform gn_light_axes(const gn_light *light);

/* The same axes in the shared space, set at the light or, for a sun, at the camera. */
gn_transform gn_plan_frame(const gn_plan *plan, const gn_stage *stage, const gn_transform *axes);
