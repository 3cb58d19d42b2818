#include "app/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool app_path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *app_path_extension(const char *path)
{
    const char *name = gn_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

bool app_path_is_scene_file(const char *path)
{
    return strcasecmp(app_path_extension(path), ".json") == 0;
}

app_path app_path_folder(const char *path)
{
    app_path folder = {"."};
    const int length = (int)(gn_path_name(path) - path);
    if (length > 0)
        snprintf(folder.text, sizeof folder.text, "%.*s", length > 1 ? length - 1 : 1, path);
    return folder;
}

app_path app_path_resolve(const char *path)
{
    app_path resolved;
    if (!gn_path_resolve(path, resolved.text))
        app_path_format(&resolved, "%s", path);
    return resolved;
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
