/* What the commands that write a sheet about one frame have in common. */
#pragma once

#include "options.h"
#include "sheet.h"

typedef struct app_study {
    /* Options. */
    const char *output;
    int light; /* from 0 */
    app_list variants;

    /* Ready by the time that the sheet is filled. */
    const char *name; /* of the input */
    gn_renderer *renderer;
    gn_camera camera;
    gn_frame_desc frame;
    app_sheet sheet;
} app_study;

#define APP_STUDY_OPTIONS                                                                          \
    {"output", 'o',                                                                                \
     "FILE",   "The sheet: .png or .jpg, or - for standard output.",                               \
     APP_TEXT, offsetof(app_study, output),                                                        \
     0,        0},                                                                                 \
    {                                                                                              \
        "light", 0, "N", "The light to look at, from 0. Default: 0.", APP_INT,                     \
            offsetof(app_study, light), 0, GN_MAX_LIGHTS - 1                                       \
    }

/* Runs a command whose options describe an app_study: loads its input, has `fill` add panels to
 * the sheet, and writes that. `check`, unless NULL, sees the options before any work. */
int app_study_run(const app_command *command, int argc, char **argv,
                  bool (*check)(const app_study *study, gn_error *err),
                  bool (*fill)(app_study *study, gn_error *err));
