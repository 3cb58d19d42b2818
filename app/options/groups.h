/* All of a command's options, under the headings that its help shows. */
#pragma once

#include "app/options/options.h"

typedef struct app_group {
    const char *title;
    const app_option *options;
    bool shared; /* the fields are in app_args rather than in the command's own struct */
} app_group;

/* From index 0; past the last, the title is NULL. */
app_group app_group_get(const app_command *command, size_t index);

/* Whether an option can change what the command does. The others are taken with a warning, so that
 * a script may give all commands the same picture options, but no help lists them. */
bool app_option_applies(const app_command *command, const app_option *option);

/* The app_args of a command line without options. */
app_args app_args_default(void);
