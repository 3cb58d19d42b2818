#include "path.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool app_path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *app_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *app_path_extension(const char *path)
{
    const char *name = app_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

app_path app_path_folder(const char *path)
{
    app_path folder = {"."};
    const int length = (int)(app_path_name(path) - path);
    if (length > 0)
        snprintf(folder.text, sizeof folder.text, "%.*s", length > 1 ? length - 1 : 1, path);
    return folder;
}

app_path app_path_resolve(const char *path)
{
    /* Resolve the longest start that exists, then append the rest name by name. */
    app_path start, resolved;
    snprintf(start.text, sizeof start.text, "%s", path);
    const char *rest = path + strlen(start.text);
    while (!realpath(start.text, resolved.text)) {
        if (strcmp(start.text, ".") == 0) {
            resolved = start;
            break;
        }
        rest = path + (app_path_name(start.text) - start.text);
        start = app_path_folder(start.text);
    }
    while (*rest) {
        const int length = (int)strcspn(rest, "/");
        const size_t used = strcmp(resolved.text, "/") == 0 ? 0 : strlen(resolved.text);
        if (length == 2 && strncmp(rest, "..", 2) == 0)
            resolved = app_path_folder(resolved.text);
        else if (length > 1 || (length == 1 && *rest != '.'))
            snprintf(resolved.text + used, sizeof resolved.text - used, "/%.*s", length, rest);
        rest += length + (rest[length] == '/');
    }
    return resolved;
}

bool app_path_is_within(const char *path, const char *folder)
{
    const size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

bool app_path_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool app_path_format(app_path *path, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(path->text, sizeof path->text, format, args);
    va_end(args);
    return length >= 0 && (size_t)length < sizeof path->text;
}
