/* The camera as the frame uses it. */
#pragma once

#include "shadow/plan.h"

/* Fills in the stage's space and lens. `focus` is the distance to the camera's target. */
void gn_stage_aim(gn_stage *stage, const gn_camera_matrices *camera, double focus, gn_box anchor,
                  int width, int height);
