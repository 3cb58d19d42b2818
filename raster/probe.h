/* An irregular z-buffer (Johnson et al. 2005): samples at arbitrary places in a tile, each with a
 * depth of its own, which triangles in front of them dim. */
#pragma once

#include "raster/tile.h"

enum { GN_PROBE_TILE = 128, GN_PROBE_CELL = 2, GN_PROBE_CELLS = GN_PROBE_TILE / GN_PROBE_CELL };

typedef struct gn_probe {
    float x, y; /* from 0 to below the tile's size */
    float nearness;
    uint32_t tag; /* the caller's */
} gn_probe;

struct gn_probes {
    /* Most tiles meet no triangle but the one that their probes lie on, so the probes are asked
     * for only when another comes. `give` fills in `given`, or sets `failed`. */
    uint32_t own_id;
    void (*give)(void *context);
    void *context;
    bool asked, failed;
    GN_ARRAY(gn_probe) given;

    /* The same, sorted by cell, row after row. */
    GN_ARRAY(float) words;
    float *x, *y, *nearness;
    float *clear; /* the share that no triangle in front has taken */
    uint32_t *tags;
    uint32_t starts[GN_PROBE_CELLS * GN_PROBE_CELLS + 2];
};
