/* Messages and exit statuses. Commands pass gn_error values up and report them once. */
#pragma once

#include "base/error.h"

#include <limits.h>

enum { APP_EXIT_OK, APP_EXIT_DIFFERENT, APP_EXIT_INPUT, APP_EXIT_FAILURE };

#define APP_FAIL_USAGE(err, ...) GN_FAIL(err, GN_ERR_INPUT, __VA_ARGS__)

typedef struct app_line {
    char text[PATH_MAX];
} app_line;

/* A copy of a file's name, or of other text from a user, that cannot steer a terminal. app_say
 * and GN_FAIL do this to their messages themselves. */
app_line app_printable(const char *text);

/* Prints "gnomon: MESSAGE" as one line on standard error. */
__attribute__((format(printf, 1, 2))) void app_say(const char *format, ...);

/* Prints the error and returns the exit status that goes with it. */
int app_report(const gn_error *err);

/* Draws a progress bar if standard error is a terminal; `done == total` removes it. */
void app_progress(size_t done, size_t total);
