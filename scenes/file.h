/* Files in memory, and the rule for which files a model may name. */
#pragma once

#include "base/memory.h"
#include "gnomon.h"

typedef struct gn_bytes {
    const uint8_t *data;
    size_t size;
} gn_bytes;

/* Read-only. GN_SLACK zero bytes follow the content, so text ends in a NUL. */
typedef struct gn_file {
    char *path;
    const uint8_t *data;
    size_t size;
    bool mapped;
} gn_file;

/* Maps a regular file; anything else is an error, at once. On failure nothing is left to close. */
bool gn_file_open(gn_file *file, const char *path, gn_error *err);

/* The same over a copy of `bytes`. */
bool gn_file_copy(gn_file *file, const char *name, gn_bytes bytes, gn_error *err);

/* Harmless on a zeroed file. */
void gn_file_close(gn_file *file);
