/* Chooses the resolution of a light's map that suits a patch of the picture. */
#pragma once

#include "shadow/plan.h"

enum { GN_LEVELS = 48 };

/* The level of a face whose texels look about a pixel wide there, gone up by `coarsen`. A classic
 * map counts from 0. */
int gn_level_for(const gn_plan *plan, const gn_lens *lens, const gn_patch *patch, int face,
                 int coarsen);
