/* Patterns of taps on the unit disc. */
#pragma once

#include "gnomon.h"

typedef struct gn_disc {
    int count;
    float x[GN_MAX_SHADOW_TAPS], y[GN_MAX_SHADOW_TAPS], radius[GN_MAX_SHADOW_TAPS];
} gn_disc;

/* Vogel's spiral, with tap i at radius ((i + 1/2) / count) ^ power: 1/2 spreads them evenly. */
void gn_disc_spiral(gn_disc *disc, int count, double power);

/* Mitchell's best-candidate approximation of a Poisson disc. */
void gn_disc_poisson(gn_disc *disc, int count);

/* The turns that a pattern is given in each 3 x 3 square of pixels, as points on the circle. */
enum { GN_TURNS = 9 };
void gn_disc_turns(gn_disc *disc);
