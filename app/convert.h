/* Converts the formats that the library does not read, through the assimp program. */
#pragma once

#include "options.h"
#include "path.h"

/* Start with only `args` set. */
typedef struct app_converter {
    const app_args *args;
    app_path scratch; /* holds a folder for each copy; made on first use */
    int count;
    app_path model, copy; /* the latest */
    size_t way;           /* in which that copy was made */
    app_path retried;     /* a model that must be converted in `retry_way` or a later one */
    size_t retry_way;
} app_converter;

/* The path of a converted copy, or NULL. Copies last until app_converter_finish. */
const char *app_convert(app_converter *converter, const char *path, gn_error *err);

/* Whether `err` is about the latest copy, and a plainer one can be made if the load is repeated. */
bool app_converter_retry(app_converter *converter, const gn_error *err);

void app_converter_finish(app_converter *converter);
