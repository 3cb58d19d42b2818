#include "app/batch/overwrite.h"

#include "app/input/input.h"
#include "app/report.h"
#include "base/platform/descriptors.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Inputs exist, so they are known by inode, under whatever name or link. */
typedef struct identity {
    uint64_t device, inode;
} identity;

/* Outputs may not exist yet, so they are known by their resolved path. */
typedef struct output {
    app_frame_id id;
    char path[];
} output;

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(identity));
}

static int compare_outputs(const void *a, const void *b)
{
    return strcmp(((const output *)a)->path, ((const output *)b)->path);
}

/* `type` is S_IFREG or S_IFDIR. */
static bool identify(const char *path, mode_t type, identity *file)
{
    struct stat status;
    if (stat(path, &status) != 0 || (status.st_mode & S_IFMT) != type)
        return false;
    *file = (identity){status.st_dev, status.st_ino};
    return true;
}

/* Where an output goes. The folders on the way need not exist yet, as in "new/../texture.png". */
static app_path resolve_output(const char *path)
{
    const app_path resolved = app_path_resolve(app_path_is_standard(path) ? "/dev/stdout" : path);
    app_path file; /* that a descriptor is open on */
    return gn_descriptor_is_named(resolved.text) && realpath(resolved.text, file.text) ? file
                                                                                       : resolved;
}

static bool insert_identity(app_overwrite_check *check, identity file, gn_error *err)
{
    if (tfind(&file, &check->inputs, compare_identities))
        return true;
    identity *copy = malloc(sizeof *copy);
    if (copy)
        *copy = file;
    if (copy && tsearch(copy, &check->inputs, compare_identities))
        return true;
    free(copy);
    return GN_FAIL_MEMORY(err);
}

bool app_overwrite_add_input(app_overwrite_check *check, const char *path, gn_error *err)
{
    identity file;
    if (path && app_path_is_standard(path))
        path = "/dev/stdin"; /* it may be redirected from a file */
    return !path || !identify(path, S_IFREG, &file) || insert_identity(check, file, err);
}

bool app_overwrite_start(app_overwrite_check *check, const app_args *args, gn_error *err)
{
    *check = (app_overwrite_check){.args = args,
                                   .loaded = calloc(args->operands.count + 1, sizeof(bool))};
    if (!check->loaded)
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < args->operands.count; i++)
        if (!app_overwrite_add_input(check, args->operands.items[i], err))
            return false;
    return true;
}

static void keep(void *node)
{
    (void)node;
}

void app_overwrite_finish(app_overwrite_check *check)
{
    tdestroy(check->inputs, free);
    tdestroy(check->outputs, free);
    tdestroy(check->unvisited_folders, keep);
    free(check->folders);
    free(check->loaded);
}

bool app_overwrite_add_scene(app_overwrite_check *check, size_t index, const gn_scene *scene,
                             gn_error *err)
{
    const gn_scene_info info = scene ? gn_scene_get_info(scene) : (gn_scene_info){0};
    for (size_t i = 0; i < info.file_count; i++)
        if (!app_overwrite_add_input(check, info.files[i], err))
            return false;
    check->loaded[index] = true;
    return true;
}

static bool check_not_input(const app_overwrite_check *check, const char *path,
                            const app_path *resolved, gn_error *err)
{
    identity file;
    return !identify(resolved->text, S_IFREG, &file) ||
           !tfind(&file, &check->inputs, compare_identities) ||
           APP_FAIL_USAGE(err, "will not overwrite %s, which is an input",
                          app_path_is_standard(path) ? "the file on standard output" : path);
}

static bool fail_collision(const char *path, app_frame_id first, app_frame_id second, gn_error *err)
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

bool app_overwrite_add_output(app_overwrite_check *check, const char *path, app_frame_id id,
                              gn_error *err)
{
    const app_path resolved = resolve_output(path);
    const size_t size = strlen(resolved.text) + 1;
    output *wanted = malloc(sizeof *wanted + size);
    if (!wanted)
        return GN_FAIL_MEMORY(err);
    wanted->id = id;
    memcpy(wanted->path, resolved.text, size);
    output **holder = tsearch(wanted, &check->outputs, compare_outputs);
    if (holder && *holder == wanted)
        return check_not_input(check, path, &resolved, err);
    free(wanted);
    return holder ? fail_collision(path, (*holder)->id, id, err) : GN_FAIL_MEMORY(err);
}

bool app_overwrite_check_single(const app_args *args, const gn_scene *scene, const char *path,
                                gn_error *err)
{
    app_overwrite_check check;
    const bool ok = app_overwrite_start(&check, args, err) &&
                    app_overwrite_add_scene(&check, 0, scene, err) &&
                    app_overwrite_add_output(&check, path, (app_frame_id){0}, err);
    app_overwrite_finish(&check);
    return ok;
}

/* ---- The files of operands that have not been loaded ---- */

/* The operands from `first` up to `end` may read files in and below a folder. */
typedef struct app_readable_folder {
    identity folder; /* first, for compare_identities */
    size_t first, end;
    struct app_readable_folder *next; /* with the same folder */
} readable_folder;

static bool add_folder(app_overwrite_check *check, readable_folder *entry, const char *path,
                       gn_error *err)
{
    if (!identify(path, S_IFDIR, &entry->folder))
        return true;
    readable_folder **head = tsearch(entry, &check->unvisited_folders, compare_identities);
    if (head && *head != entry) {
        entry->next = (*head)->next;
        (*head)->next = entry;
    }
    return head || GN_FAIL_MEMORY(err);
}

/* A scene file can name any file; a model only those below its own or an allowed folder. */
static bool index_folders(app_overwrite_check *check, gn_error *err)
{
    const app_list operands = check->args->operands, allowed = check->args->folders;
    readable_folder *entry = calloc(operands.count + allowed.count + 1, sizeof *entry);
    check->folders = entry;
    bool ok = entry || GN_FAIL_MEMORY(err);
    for (size_t i = 0; ok && i < operands.count; i++, entry++) {
        const char *input = operands.items[i];
        const bool scene_file = app_path_is_scene_file(input);
        *entry = (readable_folder){.first = i, .end = i + 1};
        ok = add_folder(check, entry, scene_file ? "/" : app_path_folder(input).text, err);
    }
    for (size_t i = 0; ok && i < allowed.count; i++, entry++) {
        *entry = (readable_folder){.end = operands.count};
        ok = add_folder(check, entry, allowed.items[i], err);
    }
    return ok;
}

static void ignore_warning(void *user, const char *message)
{
    (void)user, (void)message;
}

/* Loads an operand only to learn which files it reads. An example or a pipe reads none. */
static bool add_operand(app_overwrite_check *check, size_t index, gn_error *err)
{
    const char *input = check->args->operands.items[index];
    identity file;
    if (check->loaded[index] || app_path_is_standard(input) || !identify(input, S_IFREG, &file))
        return true;
    app_args lenient = *check->args;
    lenient.strict = false;
    lenient.color_maps_only = lenient.lighting_only = true;
    gn_scene *scene = app_load(&lenient, input, ignore_warning, NULL, err);
    const bool ok = app_overwrite_add_scene(check, index, scene, err);
    gn_scene_destroy(scene);
    return ok;
}

static bool visit_folder(app_overwrite_check *check, const char *path, gn_error *err)
{
    identity folder;
    readable_folder **head = identify(path, S_IFDIR, &folder)
                                 ? tfind(&folder, &check->unvisited_folders, compare_identities)
                                 : NULL;
    if (!head)
        return true;
    for (const readable_folder *entry = *head; entry; entry = entry->next)
        for (size_t i = entry->first; i < entry->end; i++)
            if (!add_operand(check, i, err))
                return false;
    tdelete(&folder, &check->unvisited_folders, compare_identities);
    return true;
}

bool app_overwrite_check_path(app_overwrite_check *check, const char *path, gn_error *err)
{
    const app_path resolved = resolve_output(path);
    identity file;
    if (!identify(resolved.text, S_IFREG, &file))
        return true;
    bool ok = check->folders || index_folders(check, err);
    /* Each step up shortens the path, and the last gives "/". */
    for (app_path folder = resolved; ok && check->unvisited_folders && folder.text[1];) {
        folder = app_path_folder(folder.text);
        ok = visit_folder(check, folder.text, err);
    }
    return ok && check_not_input(check, path, &resolved, err);
}
