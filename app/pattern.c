#include "pattern.h"

#include "report.h"

#include <string.h>

/* `field` points just past the opening brace. */
static bool expand_number(const char *field, const char *name, size_t number, app_path *value)
{
    const size_t length = strlen(name);
    if (strncmp(field, name, length) != 0)
        return false;
    const char *rest = field + length;
    const bool has_width = rest[0] == ':' && rest[1] >= '1' && rest[1] <= '9';
    return rest[has_width ? 2 : 0] == '}' &&
           app_path_format(value, "%0*zu", has_width ? rest[1] - '0' : 4, number);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool expand_field(const char *field, app_job job, app_path *value)
{
    const char *name = app_path_is_standard(job.input) ? "stdin" : app_path_name(job.input);
    /* Leading dots belong to the name, so that no field can be "..". */
    const char *extension = app_path_extension(name + strspn(name, "."));
    if (starts_with(field, "name}")) {
        const bool dots = strspn(name, ".") == strlen(name);
        return app_path_format(value, "%.*s", dots ? 0 : (int)(extension - name), name);
    }
    if (starts_with(field, "ext}"))
        return app_path_format(value, "%s", extension + (*extension == '.'));
    if (starts_with(field, "parent}")) {
        const app_path folder = app_path_resolve(app_path_folder(job.input).text);
        return app_path_format(value, "%s", app_path_name(folder.text));
    }
    return expand_number(field, "index", job.index, value) ||
           expand_number(field, "frame", job.frame, value);
}

bool app_pattern_expand(const char *pattern, app_job job, app_path *path, gn_error *err)
{
    size_t used = 0;
    for (const char *at = pattern; *at; at++) {
        app_path value;
        const char *text = at;
        size_t length = 1;
        if (at[0] == '{' && at[1] == '{') {
            at++;
        } else if (at[0] == '{') {
            if (!expand_field(at + 1, job, &value))
                return APP_FAIL_USAGE(err,
                                      "%s: the fields are {name}, {ext}, {parent}, {index} and "
                                      "{frame}, and {{ is a brace",
                                      pattern);
            text = value.text;
            length = strlen(text);
            at = strchr(at, '}');
        }
        if (used + length >= sizeof path->text)
            return APP_FAIL_USAGE(err, "the name is too long: %s", pattern);
        memcpy(path->text + used, text, length);
        used += length;
    }
    path->text[used] = '\0';
    return true;
}

bool app_pattern_has_fields(const char *pattern)
{
    const char *brace = strchr(pattern, '{');
    while (brace && brace[1] == '{')
        brace = strchr(brace + 2, '{');
    return brace != NULL;
}
