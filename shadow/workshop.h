/* What a shadow pass works with. */
#pragma once

#include "base/arena.h"
#include "shadow/plan.h"

typedef struct gn_shadow_scratch gn_shadow_scratch;

/* The threads, with one tile and one arena each, and the memory that is kept between frames. */
typedef struct gn_workshop {
    gn_team *team;
    gn_tile **tiles;
    gn_arena *arenas;
    gn_shadow_scratch *scratch;
    size_t pages; /* drawn so far */
    bool (*cancelled)(void *user);
    void *user;
} gn_workshop;

/* False when memory runs out; release it either way. */
bool gn_workshop_init(gn_workshop *shop, gn_team *team);
void gn_workshop_release(gn_workshop *shop);

/* Fails if a tile or an arena ran out of memory, or if the caller has cancelled. */
bool gn_workshop_check(gn_workshop *shop, gn_error *err);
void gn_workshop_reset_arenas(gn_workshop *shop);

typedef struct gn_shadow_job {
    gn_workshop *shop;
    const gn_stage *stage;
    const gn_receivers *receivers;
    const gn_plan *plan;
    bool everywhere; /* also outside the light's cone and range */
} gn_shadow_job;
