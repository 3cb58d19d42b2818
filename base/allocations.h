/* Blocks of memory that are freed together. */
#pragma once

#include "base/memory.h"

typedef GN_ARRAY(void *) gn_allocations;

static inline void gn_allocations_release(gn_allocations *allocations)
{
    for (size_t i = 0; i < allocations->count; i++)
        free(allocations->items[i]);
    free(allocations->items);
    *allocations = (gn_allocations){0};
}
