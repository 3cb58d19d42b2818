#include "file.h"

#include "interrupt.h"
#include "path.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* More than any model within the library's limits; it stops an endless pipe. */
#define MAX_READ_BYTES ((size_t)16 << 30)

static bool read_stream(FILE *stream, const char *name, app_bytes *bytes, gn_error *err)
{
    struct stat status;
    size_t capacity = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    for (capacity += 1 << 16; capacity <= MAX_READ_BYTES; capacity *= 2) {
        char *data = realloc(bytes->data, capacity);
        if (!data)
            return APP_FAIL_MEMORY(err);
        bytes->data = data;
        bytes->size += fread(data + bytes->size, 1, capacity - bytes->size, stream);
        if (ferror(stream))
            return APP_FAIL_USAGE(err, "%s: %s", name, strerror(errno));
        if (bytes->size < capacity) {
            data[bytes->size] = '\0';
            return true;
        }
    }
    return APP_FAIL(err, GN_ERR_LIMIT, "%s: larger than the limit of 16 GiB", name);
}

bool app_file_read(const char *path, app_bytes *bytes, gn_error *err)
{
    *bytes = (app_bytes){0};
    const bool standard = app_path_is_standard(path);
    FILE *stream = standard ? stdin : fopen(path, "rbe");
    if (!stream)
        return APP_FAIL_USAGE(err, "%s: %s", path, strerror(errno));
    const bool ok = read_stream(stream, standard ? "standard input" : path, bytes, err);
    if (!standard)
        fclose(stream);
    if (!ok) {
        free(bytes->data);
        *bytes = (app_bytes){0};
    }
    return ok;
}

bool app_file_is_stream(const char *path)
{
    struct stat status;
    return app_path_is_standard(path) || strcmp(path, "/dev/stdout") == 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool fail_write(const char *path, gn_status status, gn_error *err)
{
    return APP_FAIL(err, status, "cannot write %s: %s",
                    app_path_is_standard(path) ? "to standard output" : path, strerror(errno));
}

/* Closes `fd` whatever happens. Some file systems report a full disk only then. */
static bool write_and_close(int fd, app_bytes bytes)
{
    size_t done = 0;
    while (done < bytes.size) {
        const ssize_t count = write(fd, (const char *)bytes.data + done, bytes.size - done);
        if (count < 0 && errno != EINTR)
            break;
        done += count > 0 ? (size_t)count : 0;
    }
    return close(fd) == 0 && done == bytes.size;
}

static bool write_stream(const app_file *file, gn_error *err)
{
    const int fd = app_path_is_standard(file->path)
                       ? dup(STDOUT_FILENO)
                       : open(file->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return (fd >= 0 && write_and_close(fd, file->bytes)) ||
           fail_write(file->path, GN_ERR_SYSTEM, err);
}

typedef struct draft {
    app_path target; /* a link is followed, not replaced */
    char *path;      /* NULL unless the draft exists */
} draft;

/* Not mkstemp, whose files are private whatever the umask says. Machines that share a folder
 * may have equal process ids, hence the loop. */
static int create_draft(draft *d)
{
    static atomic_uint serial;
    const app_path folder = app_path_folder(d->target.text);
    for (;;) {
        char *path;
        if (asprintf(&path, "%s/.gnomon-%d-%u.tmp", folder.text, getpid(), serial++) < 0)
            return -1;
        const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0) {
            d->path = path;
            return fd;
        }
        free(path);
        if (errno != EEXIST)
            return -1;
    }
}

static bool write_draft(const app_file *file, draft *d, gn_error *err)
{
    d->target = app_path_resolve(file->path);
    const int fd = create_draft(d);
    struct stat old;
    if (fd >= 0 && stat(d->target.text, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    return (fd >= 0 && write_and_close(fd, file->bytes)) ||
           fail_write(file->path, GN_ERR_SYSTEM, err);
}

bool app_files_write(const app_file *files, size_t count, gn_error *err)
{
    /* Streams go first, while an interrupt can still end a wait for their reader. */
    for (size_t i = 0; i < count; i++)
        if (app_file_is_stream(files[i].path) && !write_stream(&files[i], err))
            return false;

    draft *drafts = calloc(count + 1, sizeof *drafts);
    if (!drafts)
        return APP_FAIL_MEMORY(err);
    app_interrupts_hold();
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = app_file_is_stream(files[i].path) || write_draft(&files[i], &drafts[i], err);
    for (size_t i = 0; i < count; i++) {
        if (!drafts[i].path)
            continue;
        ok = ok && (rename(drafts[i].path, drafts[i].target.text) == 0 ||
                    fail_write(files[i].path, GN_ERR_SYSTEM, err));
        if (!ok)
            unlink(drafts[i].path);
        free(drafts[i].path);
    }
    app_interrupts_release();
    free(drafts);
    return ok;
}

bool app_file_write(const char *path, const void *data, size_t size, gn_error *err)
{
    return app_files_write(&(app_file){path, {(void *)data, size}}, 1, err);
}

bool app_file_check_writable(const char *path, gn_error *err)
{
    if (app_file_is_stream(path))
        return true;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return APP_FAIL_USAGE(err, "cannot write %s: it is a folder", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return fail_write(path, GN_ERR_INPUT, err);
    const app_path target = app_path_resolve(path);
    const app_path folder = app_path_folder(target.text);
    if (access(folder.text, W_OK | X_OK) == 0)
        return true;
    if (errno == ENOENT)
        return APP_FAIL_USAGE(err, "cannot write %s: its folder does not exist", path);
    return fail_write(path, GN_ERR_INPUT, err);
}

bool app_file_check_distinct(const char *path, const char *input, gn_error *err)
{
    return app_file_is_stream(path) || !app_path_same_file(path, input) ||
           APP_FAIL_USAGE(err, "will not overwrite %s, which is an input", path);
}

bool app_file_check_not_input(const char *path, const gn_scene *scene, gn_error *err)
{
    const gn_scene_info info = gn_scene_get_info(scene);
    for (size_t i = 0; i < info.file_count; i++)
        if (!app_file_check_distinct(path, info.files[i], err))
            return false;
    return true;
}

void app_file_make_folders(const char *path)
{
    app_path folder;
    app_path_format(&folder, "%s", path);
    for (char *slash = folder.text; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(folder.text, 0777);
        *slash = '/';
    }
}
