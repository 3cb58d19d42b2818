/* Results as JSON, and as a table beside those of a saved run. */
#pragma once

#include "bench/timing.h"

#include <jansson.h>

/* NULL when memory runs out. */
json_t *results_entry(const char *name, const gn_frame_desc *frame, int frames, const timing *time);

/* The entries that `gnomon bench --json` once printed, as an array. */
json_t *results_load(const char *path, gn_error *err);

/* `saved` may be NULL. */
void results_print_heading(const json_t *entry, const json_t *saved);
void results_print(const json_t *entry, const json_t *saved);
