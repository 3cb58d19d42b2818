/* `gnomon view`, which hands over to the gnomon-view program so that `gnomon` needs no SDL. */
#pragma once

#include "options.h"

typedef struct app_view_options {
    const char *output;
} app_view_options;

/* gnomon-view parses its arguments with this too. */
extern const app_command app_view_command;
