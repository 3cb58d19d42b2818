#include "app/file.h"

#include "app/interrupt.h"
#include "app/path.h"
#include "app/report.h"
#include "formats/write.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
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
            return GN_FAIL_MEMORY(err);
        bytes->data = data;
        bytes->size += fread(data + bytes->size, 1, capacity - bytes->size, stream);
        if (ferror(stream))
            return APP_FAIL_USAGE(err, "%s: %s", name, strerror(errno));
        if (bytes->size < capacity) {
            data[bytes->size] = '\0';
            return true;
        }
    }
    return GN_FAIL(err, GN_ERR_LIMIT, "%s: larger than the limit of 16 GiB", name);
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

app_checksum app_bytes_checksum(app_bytes bytes)
{
    return (app_checksum){bytes.size, libdeflate_crc32(0, bytes.data, bytes.size)};
}

static bool is_regular(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

bool app_file_checksum(const char *path, app_checksum *sum)
{
    struct stat status;
    const int descriptor = is_regular(path, &status) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    *sum = (app_checksum){0};
    char block[1 << 16];
    ssize_t count;
    while ((count = read(descriptor, block, sizeof block)) > 0) {
        sum->size += (uint64_t)count;
        sum->crc = libdeflate_crc32(sum->crc, block, (size_t)count);
    }
    close(descriptor);
    return count == 0;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

/* A stamp from the future comes from another machine's clock, and says nothing. */
bool app_file_changed_since(const char *path, struct timespec since)
{
    struct stat status;
    struct timespec now;
    return is_regular(path, &status) && is_before(since, status.st_ctim) &&
           timespec_get(&now, TIME_UTC) && !is_before(now, status.st_ctim);
}

bool app_file_is_stream(const char *path)
{
    return app_path_is_standard(path) || gn_path_is_stream(path);
}

static bool fail_write(const char *path, gn_error *err)
{
    return APP_FAIL_USAGE(err, "cannot write %s: %s", path, strerror(errno));
}

static int descriptor_of(const char *path)
{
    return app_path_is_standard(path) ? STDOUT_FILENO : gn_path_descriptor(path);
}

bool app_file_check_not_terminal(const char *path, gn_error *err)
{
    return !isatty(descriptor_of(path)) ||
           APP_FAIL_USAGE(err, "will not write a picture to the terminal; redirect it");
}

void app_stream_close(app_stream *stream)
{
    if (stream->open)
        close(stream->descriptor);
    stream->open = false;
}

static bool write_stream(gn_file_content file, app_stream *kept, gn_error *err)
{
    if (app_path_is_standard(file.path)) {
        file.path = "to standard output";
        return gn_descriptor_write(STDOUT_FILENO, &file, err);
    }
    if (!kept)
        return gn_stream_write(&file, err);
    if (!kept->open)
        kept->descriptor = gn_stream_open(file.path);
    kept->open = kept->descriptor >= 0;
    return gn_descriptor_write(kept->descriptor, &file, err);
}

bool app_files_write(const app_file *files, size_t count, gn_error *err)
{
    gn_file_content *regular = calloc(count + 1, sizeof *regular);
    if (!regular)
        return GN_FAIL_MEMORY(err);
    /* Streams go first, while an interrupt can still end a wait for their reader. */
    size_t regular_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const gn_file_content file = {files[i].path, files[i].bytes.data, files[i].bytes.size};
        if (app_file_is_stream(file.path))
            ok = write_stream(file, files[i].stream, err);
        else
            regular[regular_count++] = file;
    }
    app_interrupts_hold();
    ok = ok && gn_files_replace(regular, regular_count, err);
    app_interrupts_release();
    free(regular);
    return ok;
}

bool app_file_write(const char *path, const void *data, size_t size, gn_error *err)
{
    return app_files_write(&(app_file){.path = path, .bytes = {(void *)data, size}}, 1, err);
}

bool app_file_check_writable(const char *path, gn_error *err)
{
    /* The number of a closed descriptor would soon be that of some other file. */
    const int descriptor = gn_path_descriptor(path);
    if (descriptor >= 0) {
        const int flags = fcntl(descriptor, F_GETFL);
        return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) ||
               APP_FAIL_USAGE(err, "cannot write %s: it is not open for writing", path);
    }
    if (app_file_is_stream(path))
        return true;
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists ? S_ISDIR(status.st_mode) : !*gn_path_name(path))
        return APP_FAIL_USAGE(err, "cannot write %s: it is a folder", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return fail_write(path, err);
    const app_path target = app_path_resolve(path);
    const app_path folder = app_path_folder(target.text);
    /* The path as given must lead somewhere too, which "missing/../name" does not. */
    if (access(app_path_folder(path).text, F_OK) == 0 && access(folder.text, W_OK | X_OK) == 0)
        return true;
    if (errno == ENOENT)
        return APP_FAIL_USAGE(err, "cannot write %s: its folder does not exist", path);
    return fail_write(path, err);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

bool app_file_check_creatable(const char *path, gn_error *err)
{
    app_path folder = app_path_folder(path);
    if (!is_missing(folder.text) || !*gn_path_name(path))
        return app_file_check_writable(path, err);
    while (strcmp(folder.text, ".") != 0 && is_missing(folder.text))
        folder = app_path_folder(folder.text);
    return access(folder.text, W_OK | X_OK) == 0 || fail_write(path, err);
}

bool app_file_make_folders(const char *path, gn_error *err)
{
    if (!is_missing(app_path_folder(path).text))
        return true;
    app_path folder;
    app_path_format(&folder, "%s", path);
    for (char *slash = folder.text; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (is_missing(folder.text) && mkdir(folder.text, 0777) != 0 && errno != EEXIST)
            return GN_FAIL(err, GN_ERR_SYSTEM, "cannot make the folder %s: %s", folder.text,
                           strerror(errno));
        *slash = '/';
    }
    return true;
}
