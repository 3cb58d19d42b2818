#include "guard.h"

#include "input.h"
#include "report.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Inputs exist, so they are known by inode, under whatever name or link. */
typedef struct identity {
    uint64_t device, inode;
} identity;

/* Outputs may not exist yet, so they are known by their resolved path. */
typedef struct claim {
    app_job job;
    char path[];
} claim;

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(identity));
}

static int compare_claims(const void *a, const void *b)
{
    return strcmp(((const claim *)a)->path, ((const claim *)b)->path);
}

static bool identify(const char *path, identity *id)
{
    struct stat status;
    if (!path || app_path_is_standard(path) || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *id = (identity){status.st_dev, status.st_ino};
    return true;
}

static bool insert_identity(app_guard *guard, identity id, gn_error *err)
{
    if (tfind(&id, &guard->inputs, compare_identities))
        return true;
    identity *copy = malloc(sizeof *copy);
    if (copy)
        *copy = id;
    if (copy && tsearch(copy, &guard->inputs, compare_identities))
        return true;
    free(copy);
    return APP_FAIL_MEMORY(err);
}

bool app_guard_protect(app_guard *guard, const char *path, gn_error *err)
{
    identity id;
    if (path && app_path_is_standard(path))
        path = "/dev/stdin"; /* it may be redirected from a file */
    return !identify(path, &id) || insert_identity(guard, id, err);
}

bool app_guard_start(app_guard *guard, const app_args *args, gn_error *err)
{
    *guard = (app_guard){.args = args, .known = calloc(args->operands.count + 1, sizeof(bool))};
    if (!guard->known)
        return APP_FAIL_MEMORY(err);
    for (size_t i = 0; i < args->operands.count; i++)
        if (!app_guard_protect(guard, args->operands.items[i], err))
            return false;
    return true;
}

void app_guard_finish(app_guard *guard)
{
    tdestroy(guard->inputs, free);
    tdestroy(guard->outputs, free);
    free(guard->known);
}

bool app_guard_protect_scene(app_guard *guard, size_t index, const gn_scene *scene, gn_error *err)
{
    const gn_scene_info info = scene ? gn_scene_get_info(scene) : (gn_scene_info){0};
    for (size_t i = 0; i < info.file_count; i++)
        if (!app_guard_protect(guard, info.files[i], err))
            return false;
    guard->known[index] = true;
    return true;
}

static bool check_unprotected(app_guard *guard, const char *path, gn_error *err)
{
    identity id;
    return !identify(path, &id) || !tfind(&id, &guard->inputs, compare_identities) ||
           APP_FAIL_USAGE(err, "will not overwrite %s, which is an input", path);
}

static bool fail_collision(const char *path, app_job first, app_job second, gn_error *err)
{
    if (first.index != second.index)
        return APP_FAIL_USAGE(err,
                              "%s and %s would both be written to %s; tell them apart with "
                              "{name}, {ext}, {parent} or {index}",
                              first.input, second.input, path);
    if (first.frame != second.frame)
        return APP_FAIL_USAGE(err, "every frame would be written to %s; put {frame} in the name",
                              path);
    return APP_FAIL_USAGE(err, "two outputs would be written to %s", path);
}

bool app_guard_claim(app_guard *guard, const char *path, app_job job, gn_error *err)
{
    const app_path resolved = app_path_resolve(app_path_is_standard(path) ? "/dev/stdout" : path);
    const size_t size = strlen(resolved.text) + 1;
    claim *wanted = malloc(sizeof *wanted + size);
    if (!wanted)
        return APP_FAIL_MEMORY(err);
    wanted->job = job;
    memcpy(wanted->path, resolved.text, size);
    claim **holder = tsearch(wanted, &guard->outputs, compare_claims);
    if (holder && *holder == wanted)
        return check_unprotected(guard, path, err);
    free(wanted);
    return holder ? fail_collision(path, (*holder)->job, job, err) : APP_FAIL_MEMORY(err);
}

/* A scene file can name any file; a model only those below its own or an allowed folder. */
static bool may_read(const app_args *args, const char *input, const char *folder)
{
    identity id;
    if (!identify(input, &id))
        return false;
    bool within = strcasecmp(app_path_extension(input), ".json") == 0 ||
                  app_path_is_within(folder, app_path_resolve(app_path_folder(input).text).text) ||
                  app_path_is_within(folder, app_path_folder(app_path_resolve(input).text).text);
    for (size_t i = 0; !within && i < args->folders.count; i++)
        within = app_path_is_within(folder, app_path_resolve(args->folders.items[i]).text);
    return within;
}

static void ignore_warning(void *user, const char *message)
{
    (void)user, (void)message;
}

static bool protect_readers(app_guard *guard, const app_path *folder, gn_error *err)
{
    app_args lenient = *guard->args;
    lenient.strict = false;
    for (size_t i = 0; i < lenient.operands.count; i++) {
        const char *input = lenient.operands.items[i];
        if (guard->known[i] || !may_read(&lenient, input, folder->text))
            continue;
        gn_scene *scene = app_load(&lenient, input, ignore_warning, NULL, err);
        const bool ok = app_guard_protect_scene(guard, i, scene, err);
        gn_scene_destroy(scene);
        if (!ok)
            return false;
    }
    guard->searched = *folder;
    return true;
}

bool app_guard_check(app_guard *guard, const char *path, gn_error *err)
{
    identity id;
    if (!identify(path, &id))
        return true;
    const app_path folder = app_path_folder(app_path_resolve(path).text);
    return (strcmp(folder.text, guard->searched.text) == 0 ||
            protect_readers(guard, &folder, err)) &&
           check_unprotected(guard, path, err);
}
