#include "convert.h"

#include "file.h"
#include "interrupt.h"
#include "report.h"
#include "sandbox.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In order of what they keep. The GLB writer fails or writes NaN for some models; most of those
 * pass once their nodes and animations are flattened away, and the rest as OBJ. */
static const struct {
    const char *file, *options[2];
} WAYS[] = {
    {"model.glb", {"-fglb2"}},
    {"model.glb", {"-fglb2", "--pretransform-vertices"}},
    {"model.obj", {"-fobj"}},
};

static bool find_assimp(app_path *program, gn_error *err)
{
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        const int length = (int)strcspn(folder, ":");
        if (*folder == '/' && app_path_format(program, "%.*s/assimp", length, folder) &&
            access(program->text, X_OK) == 0)
            return true;
        folder += length + (folder[length] == ':');
    }
    return APP_FAIL(err, GN_ERR_UNSUPPORTED,
                    "this format is read through the assimp program, which is not installed "
                    "(Debian and Ubuntu: apt install assimp-utils)");
}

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
           APP_FAIL(err, GN_ERR_SYSTEM, "cannot make a folder in %s: %s", base, strerror(errno));
}

/* Passes on the line in which assimp gives its reason. */
static bool fail_from_log(const char *path, gn_error *err)
{
    static const char marker[] = "ERROR: ";
    app_bytes log;
    if (!app_file_read(path, &log, err))
        return false;
    const char *reason = strstr(log.data, marker);
    reason = reason ? reason + strlen(marker) : "it stopped without giving a reason";
    app_error(err, GN_ERR_INPUT, "assimp cannot convert it: %.*s%s", (int)strcspn(reason, "\r\n"),
              reason,
              strstr(reason, "referenced file") ? " (outside its folder? see --allow-folder)" : "");
    free(log.data);
    return false;
}

static bool convert(app_converter *converter, const char *path, gn_error *err)
{
    app_path program, scratch, log, model;
    if (!find_assimp(&program, err) || !make_folder(converter, &scratch, err))
        return false;
    /* An absolute path cannot be taken for an option. */
    const app_path folder = app_path_resolve(app_path_folder(path).text);
    app_path_format(&model, "%s/%s", folder.text, app_path_name(path));
    app_path_format(&log, "%s.log", scratch.text);

    const bool retried = strcmp(path, converter->retried.text) == 0;
    for (size_t i = retried ? converter->retry_way : 0; i < APP_COUNT(WAYS); i++) {
        const app_sandbox sandbox = {
            .argv = (const char *[]){program.text, "export", model.text, WAYS[i].file,
                                     WAYS[i].options[0], WAYS[i].options[1], NULL},
            .model = model.text,
            .more_folders = converter->args->folders,
            .scratch = scratch.text,
            .log = log.text,
            .seconds = converter->args->convert_seconds,
        };
        bool succeeded;
        if (!app_sandbox_run(&sandbox, &succeeded, err))
            return false;
        converter->way = i;
        if (succeeded)
            return app_path_format(&converter->model, "%s", path) &&
                   app_path_format(&converter->copy, "%s/%s", scratch.text, WAYS[i].file);
    }
    return fail_from_log(log.text, err);
}

const char *app_convert(app_converter *converter, const char *path, gn_error *err)
{
    *converter->model.text = '\0';
    if (convert(converter, path, err))
        return converter->copy.text;
    app_error(err, err->status, "%s: %s", path, err->message);
    return NULL;
}

bool app_converter_retry(app_converter *converter, const gn_error *err)
{
    const char *model = converter->model.text;
    if (err->status != GN_ERR_INPUT || !*model || !strstr(err->message, model) ||
        converter->way + 1 == APP_COUNT(WAYS) ||
        (*converter->retried.text && strcmp(model, converter->retried.text) != 0))
        return false;
    converter->retried = converter->model;
    converter->retry_way = converter->way + 1;
    *converter->model.text = '\0';
    return true;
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
