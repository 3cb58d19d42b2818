/* Output names with fields, such as "out/{name}-{frame}.png". */
#pragma once

#include "gnomon.h"
#include "path.h"

/* One frame of one input. */
typedef struct app_job {
    const char *input;
    size_t index; /* of the input, from 0 */
    size_t frame;
} app_job;

/* Replaces {name}, {ext} and {parent} by parts of the input's path, and {index} and {frame} by
 * numbers of four digits, or as many as in {frame:6}. "{{" is a brace. */
bool app_pattern_expand(const char *pattern, app_job job, app_path *path, gn_error *err);

bool app_pattern_has_fields(const char *pattern);
