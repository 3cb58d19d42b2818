#include "app/batch/json/json.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

json_t *app_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

/* A copy with DEL escaped, which is the one control character that Jansson always leaves alone. */
static char *escape_delete(const char *json)
{
    static const char escape[] = "\\u007F";
    size_t size = 1;
    for (const char *c = json; *c; c++)
        size += *c == '\x7f' ? strlen(escape) : 1;
    char *text = calloc(size, 1);
    for (char *out = text; out && *json; json++) {
        if (*json == '\x7f')
            out = stpcpy(out, escape);
        else
            *out++ = *json;
    }
    return text;
}

char *app_json_text(json_t *value, size_t layout)
{
    char *json = json_dumps(value, layout | JSON_REAL_PRECISION(15) | JSON_ENSURE_ASCII);
    json_decref(value);
    char *text = json ? escape_delete(json) : NULL;
    free(json);
    return text;
}

bool app_json_encode(json_t *value, size_t layout, app_bytes *file, gn_error *err)
{
    char *text = app_json_text(value, layout);
    if (!text)
        return GN_FAIL_MEMORY(err);
    *file = (app_bytes){text, strlen(text) + 1};
    text[file->size - 1] = '\n';
    return true;
}
