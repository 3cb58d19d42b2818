#include "app/input/convert.h"

#include "app/file.h"
#include "app/input/sandbox.h"
#include "app/interrupt.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/platform/host.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_converter(app_path *program, gn_error *err)
{
    /* Beside this program once installed. In a build tree it has a folder of its own, which the
     * viewer's lies beside. */
    static const char *const places[] = {"", "converter/", "../converter/"};
    const app_path folder = app_path_folder(app_path_resolve(GN_HOST_PROGRAM_LINK).text);
    for (size_t i = 0; i < GN_COUNT(places); i++)
        if (app_path_format(program, "%s/%sgnomon-convert", folder.text, places[i]) &&
            access(program->text, X_OK) == 0)
            return true;
    return GN_FAIL(err, GN_ERR_UNSUPPORTED,
                   "this format is read by gnomon-convert, which was not built: install assimp "
                   "(Debian and Ubuntu: apt install libassimp-dev) and build again");
}

/* Makes an empty folder for one converted copy. */
static bool make_folder(app_converter *converter, app_path *folder, gn_error *err)
{
    const char *base = getenv("TMPDIR");
    base = base && *base == '/' ? base : "/tmp";
    if (!*converter->scratch.text) {
        app_interrupts_hold();
        if (app_path_format(folder, "%s/gnomon-XXXXXX", base) && mkdtemp(folder->text))
            converter->scratch = *folder;
        else
            app_interrupts_release();
    }
    return (*converter->scratch.text &&
            app_path_format(folder, "%s/%d", converter->scratch.text, converter->count++) &&
            mkdir(folder->text, 0700) == 0) ||
           GN_FAIL(err, GN_ERR_SYSTEM, "cannot make a folder in %s: %s", base, strerror(errno));
}

/* Passes on the line in which the converter gives its reason. */
static bool fail_from_log(const char *path, gn_error *err)
{
    static const char marker[] = "\ngnomon-convert: ";
    app_bytes log;
    if (!app_file_read(path, &log, err))
        return false;
    const char *reason = strstr(log.data, marker);
    reason = reason ? reason + strlen(marker) : "it stopped without giving a reason";
    gn_error_set(err, GN_ERR_INPUT, "assimp cannot convert it: %.*s", (int)strcspn(reason, "\r\n"),
                 reason);
    free(log.data);
    return false;
}

static bool convert(app_converter *converter, const char *path, gn_error *err)
{
    app_path program, scratch, log, model;
    if (!find_converter(&program, err) || !make_folder(converter, &scratch, err))
        return false;
    /* The converter works in the scratch folder, so it needs an absolute path. */
    const app_path folder = app_path_resolve(app_path_folder(path).text);
    app_path_format(&model, "%s/%s", folder.text, gn_path_name(path));
    app_path_format(&log, "%s.log", scratch.text);
    app_path_format(&converter->copy, "%s/converted.glb", scratch.text);

    const app_sandbox sandbox = {
        .argv = (const char *[]){program.text, model.text, converter->copy.text, NULL},
        .model = model.text,
        .more_folders = converter->args->folders,
        .scratch = scratch.text,
        .log = log.text,
        .seconds = converter->args->convert_seconds,
    };
    bool succeeded;
    return app_sandbox_run(&sandbox, &succeeded, err) &&
           (succeeded || fail_from_log(log.text, err));
}

const char *app_convert(app_converter *converter, const char *path, gn_error *err)
{
    if (convert(converter, path, err))
        return converter->copy.text;
    gn_error_set(err, err->status, "%s: %s", path, err->message);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void app_converter_finish(app_converter *converter)
{
    if (!*converter->scratch.text)
        return;
    nftw(converter->scratch.text, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    app_interrupts_release();
}
