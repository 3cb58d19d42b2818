/* One frame of `gnomon render`, from the scene to its files. */
#pragma once

#include "pattern.h"
#include "plan.h"

/* Set `plan`, `job` and `axes`, then name, draw and deliver the shot. Free it in any case. */
typedef struct app_shot {
    const app_plan *plan;
    app_job job;
    gn_axes axes;

    app_file *files;   /* one for each target */
    app_path *paths;   /* likewise, and then the reference's */
    app_layer *layers; /* one for each AOV, and then the one to compare */
    app_image reference;
    app_format reference_format;
    app_difference difference;
} app_shot;

/* Fills in the paths. */
bool app_shot_name(app_shot *shot, gn_error *err);

/* All that needs the scene. */
bool app_shot_draw(app_shot *shot, gn_renderer *renderer, const gn_frame_desc *frame,
                   gn_error *err);

/* Compares, encodes and writes: all of the files, or none. */
bool app_shot_deliver(app_shot *shot, gn_error *err);

void app_shot_free(app_shot *shot);
