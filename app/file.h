/* Files that appear whole or not at all, also on a full disk or an interrupt. */
#pragma once

#include "gnomon.h"

/* Writes beside `path` and then renames. "-" is standard output. */
bool app_file_write(const char *path, const void *data, size_t size, gn_error *err);

/* Fails if `path` is, under any name, one of the files that the scene was read from. */
bool app_file_check_not_input(const char *path, const gn_scene *scene, gn_error *err);
