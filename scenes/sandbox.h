/* Which files a model may name. Servers draw strangers' uploads, so a model reaches only regular
 * files in or below a few folders, with every link resolved. */
#pragma once

#include "base/memory.h"
#include "gnomon.h"

#include <limits.h>

/* Zeroed, it reaches nothing. */
typedef struct gn_sandbox {
    GN_ARRAY(char *) folders; /* resolved, each ending in a slash */
} gn_sandbox;

bool gn_sandbox_allow(gn_sandbox *sandbox, const char *folder, gn_error *err);
bool gn_sandbox_allow_beside(gn_sandbox *sandbox, const char *file, gn_error *err);

/* Finds the file that the file at `from` calls `name`. Exporters write paths of their own machine,
 * so backslashes are slashes, letter case may differ, and a path that leaves the folder is also
 * tried by its trailing components. A failure never tells whether a file outside exists. */
bool gn_sandbox_find(const gn_sandbox *sandbox, const char *from, const char *name,
                     char found[PATH_MAX], gn_error *err);

void gn_sandbox_release(gn_sandbox *sandbox);
