#include "app/commands/view.h"

#include "app/path.h"
#include "app/report.h"
#include "base/memory.h"
#include "base/platform/host.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const app_option OPTIONS[] = {
    {"output", 'o', "FILE", "Where F12 saves the picture. Default: a new numbered file.", APP_TEXT,
     offsetof(app_view_options, output), 0, 0},
    {"aov", 0, "NAME=FILE", "One more output for F12 to save, as in render; repeatable.", APP_LIST,
     offsetof(app_view_options, aovs), 0, 0},
    {"keep-open", 0, NULL, "If the only input fails to load, say so in the window and stay.",
     APP_FLAG, offsetof(app_view_options, keep_open), 0, 0},
    {"benchmark", 0, "camera|light",
     "Sway the camera or circle the first light, print the frame rate and quit.", APP_CHOICE,
     offsetof(app_view_options, benchmark), 0, 0},
    {"frames", 0, "N", "The length of the benchmark. Default: 120.", APP_INT,
     offsetof(app_view_options, frames), 1, 1e6},
    {0},
};

static int run(int argc, char **argv)
{
    /* Parsing here too answers --help and mistakes where there is no viewer. */
    app_view_options options = {0};
    app_args args;
    app_parse(&app_view_command, argc, argv, &options, &args);
    app_args_free(&app_view_command, &options, &args);

    /* Beside this program once installed, and one folder down in a build tree. */
    static const char *const places[] = {"gnomon-view", "view/gnomon-view"};
    const app_path folder = app_path_folder(app_path_resolve(GN_HOST_PROGRAM_LINK).text);
    app_path program;
    for (size_t i = 0; i < GN_COUNT(places); i++) {
        app_path_format(&program, "%s/%s", folder.text, places[i]);
        argv[0] = program.text;
        execv(program.text, argv);
        if (errno != ENOENT) {
            app_say("cannot start %s: %s", program.text, strerror(errno));
            return APP_EXIT_FAILURE;
        }
    }
    app_say("the viewer was not built: install SDL2 (Debian and Ubuntu: apt install libsdl2-dev) "
            "and build again, or write a picture with gnomon render");
    return APP_EXIT_FAILURE;
}

const app_command app_view_command = {
    .name = "view",
    .operands = "[INPUT...]",
    .summary = "Open a window on a model, a scene file or an example.",
    .details = "H shows the keys, F12 saves the picture and Q quits. Without an input, the window "
               "shows the showcase.",
    .options = OPTIONS,
    .draws = true,
    .run = run,
};
