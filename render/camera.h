/* The camera as the frame uses it. */
#pragma once

#include "shadow/plan.h"

/* Fills in the stage's space and lens. */
void gn_stage_aim(gn_stage *stage, const gn_camera_matrices *camera, gn_box anchor, int width,
                  int height);
