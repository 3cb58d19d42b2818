/* How much quality to give up so that movement stays fluid. */
#pragma once

#include "gnomon.h"

/* Level 0 is the full picture. Level 1 takes one sample per pixel and few on a light, and level N
 * also draws one pixel in N along each side. */
enum { PACE_LEVELS = 5, PACE_BUDGET_MS = 40 };

typedef struct pace {
    double ms[PACE_LEVELS]; /* what a frame is expected to take; 0 before the first */
} pace;

/* The finest level that fits the budget. */
int pace_level(const pace *pace);
/* The time of a frame that was not `finished` is only a lower bound. */
void pace_learn(pace *pace, int level, double ms, bool finished);
gn_settings pace_settings(gn_settings full, int level);
