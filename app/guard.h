/* Keeps the outputs of a batch off its inputs, and off each other. */
#pragma once

#include "options.h"
#include "pattern.h"

typedef struct app_guard {
    const app_args *args;
    void *inputs, *outputs; /* search trees */
    bool *known;            /* for each operand: the files that it reads are among `inputs` */
    app_path searched;      /* the last folder whose possible readers were all made known */
} app_guard;

/* Protects the operands. Finish the guard even if this fails. */
bool app_guard_start(app_guard *guard, const app_args *args, gn_error *err);
void app_guard_finish(app_guard *guard);

/* `path` may be NULL or missing. */
bool app_guard_protect(app_guard *guard, const char *path, gn_error *err);

/* Protects all that was read for operand `index`. `scene` is NULL if it failed to load. */
bool app_guard_protect_scene(app_guard *guard, size_t index, const gn_scene *scene, gn_error *err);

/* Reserves a path for one output. Fails if another has it, or it is protected. */
bool app_guard_claim(app_guard *guard, const char *path, app_job job, gn_error *err);

/* Call before writing. If the file exists, it may be a texture of an operand whose turn has not
 * come, so those that could reach it are loaded to find out. */
bool app_guard_check(app_guard *guard, const char *path, gn_error *err);
