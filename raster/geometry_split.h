/* Orders triangles or points so that neighbours in space follow each other, as in a k-d tree whose
 * cuts fall on multiples of a cluster's size. That fills the clusters and keeps them round. */
#pragma once

#include "base/parallel.h"

#include <stdbool.h>
#include <stdint.h>

enum { GN_ITEM_SIZE = 3 };

typedef struct gn_item {
    float key[4]; /* the centre's x, y and z, then the longest side of the box */
    uint32_t id;
} gn_item;

/* Offered items that have reached their final place, from several threads. Returns false to have
 * them split further, which it must not do for 16 or fewer. */
typedef bool gn_leaf_job(void *context, uint32_t first, uint32_t count);

/* Reorders `items` and offers them in runs of at most `leaf_size`, a multiple of 16. The result
 * does not depend on the team. False when memory runs out. */
bool gn_split(gn_item *items, uint32_t count, uint32_t leaf_size, gn_leaf_job *leaf, void *context,
              gn_team *team);
