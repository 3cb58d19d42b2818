/* What `gnomon render` is asked to write for each frame. */
#pragma once

#include "aov.h"
#include "difference.h"
#include "sequence.h"

typedef enum app_target_kind {
    APP_TARGET_AOV,
    APP_TARGET_METADATA,
    APP_TARGET_DIFFERENCE,
} app_target_kind;

typedef struct app_target {
    app_target_kind kind;
    const char *pattern;
    app_format format;
    app_aov aov;
} app_target;

typedef struct app_plan {
    /* The options as given. */
    const char *output, *metadata, *reference, *diff, *shard_text;
    app_list aovs;
    int format; /* an app_format; negative if not given */
    int quality;
    double depth_unit;
    app_tolerance tolerance;
    app_sequence sequence;
    bool resume;

    /* What app_plan_start makes of them. */
    app_target *targets; /* the AOVs come first */
    size_t target_count, aov_count;
    size_t shard, shard_count; /* from 0 */
    bool streams;              /* an output goes to standard output or the like */
} app_plan;

/* Checks the options together. Finish the plan even if this fails. */
bool app_plan_start(app_plan *plan, const app_args *args, gn_error *err);
void app_plan_finish(app_plan *plan);

/* Whether the target is depth in 16-bit steps of `depth_unit`. */
bool app_plan_steps_depth(const app_plan *plan, const app_target *target);
