/* Reading whole files, and writing files that appear whole or not at all, also on a full disk or
 * an interrupt. The path "-" is standard input or output. */
#pragma once

#include "gnomon.h"

/* Free `data` with free(). */
typedef struct app_bytes {
    void *data;
    size_t size;
} app_bytes;

/* The data is followed by a zero byte, which is not counted. */
bool app_file_read(const char *path, app_bytes *bytes, gn_error *err);

typedef struct app_file {
    const char *path;
    app_bytes bytes;
} app_file;

/* Writes each file beside its place, and renames them once all are written. */
bool app_files_write(const app_file *files, size_t count, gn_error *err);
bool app_file_write(const char *path, const void *data, size_t size, gn_error *err);

/* Fails if it is plain before any work that `path` cannot be written. */
bool app_file_check_writable(const char *path, gn_error *err);

/* These fail if `path` is, under any name, `input` or a file that the scene was read from. */
bool app_file_check_distinct(const char *path, const char *input, gn_error *err);
bool app_file_check_not_input(const char *path, const gn_scene *scene, gn_error *err);

/* Whether `path` is standard output, a pipe or a device, which is written to and not replaced. */
bool app_file_is_stream(const char *path);

/* Makes the folders that lead to `path`. A failure shows when the file is written. */
void app_file_make_folders(const char *path);
