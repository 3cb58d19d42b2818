/* How much of a light reaches each fragment that the camera sees.
 *
 * A light's map is never held whole. Receivers say which of its square *pages* they will read, and
 * at which level of resolution. Each such page is then drawn into a thread's tile, compared with
 * its receivers while it is in the cache, and forgotten. A classic map is the case of one level. */
#pragma once

#include "base/lanes.h"
#include "shadow/workshop.h"

#define gn_shadow_cast GN_FN(gn_shadow_cast)
#define gn_shadow_levels GN_FN(gn_shadow_levels)
#define gn_shadow_distances GN_FN(gn_shadow_distances)
#define gn_shadow_draw_map GN_FN(gn_shadow_draw_map)

/* These write one value per fragment, at gn_group.first + gn_patch.first onwards. */

/* Visibility, from 0 to 255. Groups that the light does not reach are left unwritten. */
bool gn_shadow_cast(const gn_shadow_job *job, uint8_t *visibility, gn_error *err);

/* The number of the cascade or the level that is read. */
void gn_shadow_levels(const gn_shadow_job *job, uint8_t *levels);

/* The fragment's own distance in a classic map's terms, or the one that the map holds there. */
bool gn_shadow_distances(const gn_shadow_job *job, bool of_map, float *distances, gn_error *err);

/* A classic map, whole, in scene units. The job needs no receivers. */
bool gn_shadow_draw_map(const gn_shadow_job *job, float *distances, gn_error *err);
