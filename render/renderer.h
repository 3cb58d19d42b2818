/* A renderer's memory, and the part of it that is compiled per instruction set. */
#pragma once

#include "base/matrix.h"
#include "render/setup.h"
#include "shadow/workshop.h"

/* A light, ready for shading. */
typedef struct gn_lamp {
    gn_plan plan;
    float position[3], to_light[3]; /* the second against its direction */
    gn_rgb radiance;
    float cone_scale, cone_offset; /* of the cosine */
    float per_range_squared;
    const gn_texture *projection;
    gn_matrix to_axes;   /* a spot's or a cube's; x / z and y / z span a projection from -1 to 1 */
    uint8_t *visibility; /* per fragment of the band; NULL without shadows */
} gn_lamp;

typedef struct gn_worker {
    gn_arena fragments;
    gn_tile *layers[2]; /* for depth peeling; made when first needed */
} gn_worker;

struct gn_renderer {
    gn_team team;
    gn_isa isa;
    gn_workshop shop;
    gn_worker *workers;
    gn_setup setup;
    GN_ARRAY(gn_lamp) lamps;
    GN_ARRAY(gn_bin) bins;
    GN_ARRAY(gn_group) groups; /* all that were ever used, with their memory */
    GN_ARRAY(uint8_t) visibility;
    GN_ARRAY(float) findings; /* per fragment, for the outputs that inspect a light */
};

/* These are given a checked frame, with the renderer's `setup` and `lamps` prepared for it. */
typedef struct gn_kernels {
    bool (*draw_frame)(gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err);
    bool (*draw_map)(const gn_shadow_job *job, float *distances, gn_error *err);
} gn_kernels;

extern const gn_kernels gn_kernels_generic, gn_kernels_avx2, gn_kernels_avx512, gn_kernels_neon;

/* Adds the time since the last lap, which `since` holds, to one of the frame's passes. */
typedef struct gn_lap {
    double ms, loop_ms, busy_ms;
} gn_lap;

gn_lap gn_lap_start(const gn_team *team);
void gn_lap_end(gn_lap *since, const gn_team *team, gn_pass_stats *pass);

bool gn_lamps_prepare(gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err);
