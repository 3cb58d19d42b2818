/* Taking paths apart, resolving them and comparing them. */
#pragma once

#include "formats/path.h"

typedef struct app_path {
    char text[PATH_MAX];
} app_path;

/* "-", which stands for standard input or output. */
bool app_path_is_standard(const char *path);

/* The end of the name from its last dot, or "". */
const char *app_path_extension(const char *path);

bool app_path_is_scene_file(const char *path);

/* The part before the last slash; "." without one. */
app_path app_path_folder(const char *path);

/* As gn_path_resolve. A path that cannot be resolved comes back as it is. */
app_path app_path_resolve(const char *path);

/* Whether both exist and are one file. */
bool app_path_same_file(const char *a, const char *b);

/* Formats a path. False if it is too long. */
__attribute__((format(printf, 2, 3))) bool app_path_format(app_path *path, const char *format, ...);
