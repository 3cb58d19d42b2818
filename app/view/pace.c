#include "pace.h"

#include <math.h>

int pace_level(const pace *pace)
{
    int level = 0;
    while (level < PACE_LEVELS - 1 && pace->ms[level] > PACE_BUDGET_MS)
        level++;
    return level;
}

/* The finer levels are not being drawn, so they are taken to change in proportion. */
void pace_learn(pace *pace, int level, double ms, bool finished)
{
    const double expected = pace->ms[level];
    if (!finished) {
        pace->ms[level] = fmax(expected, ms);
        return;
    }
    for (int finer = 0; finer < level && expected > 0; finer++)
        pace->ms[finer] *= ms / expected;
    pace->ms[level] = ms;
}

gn_settings pace_settings(gn_settings full, int level)
{
    if (level == 0)
        return full;
    gn_settings draft = full;
    draft.samples = 1;
    draft.width = (full.width + level - 1) / level;
    draft.height = (full.height + level - 1) / level;
    draft.shadow.light_samples = full.shadow.light_samples == 1 || level > 2 ? 1 : 4;
    return draft;
}
