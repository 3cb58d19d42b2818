#include "scenes/gltf/gltf.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* Compressed vertices reach 64 to 1, and a crowd can repeat one skinned mesh hundreds of times. */
enum { BUDGET_PER_BYTE = 1024 };

/* ---- Failures ------------------------------------------------------------------------------- */

bool gn_item_check(gn_item item, bool ok)
{
    gn_error *err = item.gltf->reader->err;
    if (!ok && item.list && err->status != GN_ERR_MEMORY)
        gn_error_prefix(err, "%s[%zu]: ", item.list, item.index);
    item.gltf->failed |= !ok;
    return ok;
}

void gn_item_fail(gn_item item, gn_status status, const char *format, ...)
{
    if (item.gltf->failed)
        return;
    gn_error *err = item.gltf->reader->err;
    char text[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    gn_item_check(item, GN_FAIL(err, status, "%s", text));
}

bool gn_gltf_allocated(gn_gltf *gltf, bool ok)
{
    if (!ok)
        gn_item_fail(gltf->root, GN_ERR_MEMORY, "out of memory");
    return ok;
}

/* ---- Members -------------------------------------------------------------------------------- */

static gn_item with_json(gn_item item, const json_t *json)
{
    item.json = json;
    return item;
}

/* Some exporters write null for what they mean to leave out. */
static const json_t *any_member(gn_item item, const char *key)
{
    const json_t *value = json_object_get(item.json, key);
    return json_is_null(value) ? NULL : value;
}

static const json_t *member(gn_item item, const char *key, json_type type, const char *kind)
{
    const json_t *value = any_member(item, key);
    if (!value || (json_is_boolean(value) ? JSON_TRUE : json_typeof(value)) == type)
        return value;
    gn_item_fail(item, GN_ERR_INPUT, "\"%s\" must be %s", key, kind);
    return NULL;
}

bool gn_item_has(gn_item item, const char *key)
{
    return any_member(item, key) != NULL;
}

gn_item gn_item_object(gn_item item, const char *key)
{
    return with_json(item, member(item, key, JSON_OBJECT, "an object"));
}

gn_item gn_item_array(gn_item item, const char *key)
{
    return with_json(item, member(item, key, JSON_ARRAY, "an array"));
}

gn_item gn_item_extension(gn_item item, const char *name)
{
    return gn_item_object(gn_item_object(item, "extensions"), name);
}

const char *gn_item_text(gn_item item, const char *key, const char *fallback)
{
    const json_t *value = member(item, key, JSON_STRING, "text");
    return value ? json_string_value(value) : fallback;
}

bool gn_item_flag(gn_item item, const char *key)
{
    const json_t *value = member(item, key, JSON_TRUE, "true or false");
    return json_is_true(value);
}

double gn_item_number(gn_item item, const char *key, double fallback)
{
    const json_t *value = member(item, key, JSON_REAL, "a number");
    return value ? json_real_value(value) : fallback;
}

/* Small enough that a product with a stride, or a sum of a few, cannot overflow. */
static bool is_size(double value)
{
    return value >= 0 && value <= (double)(SIZE_MAX >> 16) && value == floor(value);
}

size_t gn_item_size(gn_item item, const char *key, size_t fallback)
{
    if (!gn_item_has(item, key)) {
        if (fallback != GN_REQUIRED)
            return fallback;
        return GN_ITEM_FAIL(item, "\"%s\" is missing", key);
    }
    const double value = gn_item_number(item, key, 0);
    return is_size(value) ? (size_t)value : GN_ITEM_FAIL(item, "\"%s\" cannot be %g", key, value);
}

bool gn_item_numbers(gn_item item, const char *key, double *out, size_t count)
{
    const json_t *array = gn_item_array(item, key).json;
    if (!array)
        return false;
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, i);
        if (!json_is_real(value) || json_array_size(array) != count)
            return GN_ITEM_FAIL(item, "\"%s\" must be %zu numbers", key, count);
        out[i] = json_real_value(value);
    }
    return true;
}

int gn_item_choice(gn_item item, const char *key, const char *const *names)
{
    const char *text = gn_item_text(item, key, names[0]);
    for (int i = 0; names[i]; i++)
        if (strcmp(text, names[i]) == 0)
            return i;
    return GN_ITEM_FAIL(item, "\"%s\" cannot be \"%.100s\"", key, text);
}

/* ---- Arrays and references ------------------------------------------------------------------ */

size_t gn_item_count(gn_item array)
{
    return array.gltf->failed ? 0 : json_array_size(array.json);
}

gn_item gn_item_at(gn_item array, size_t index)
{
    return with_json(array, json_array_get(array.json, index));
}

gn_item gn_gltf_list(gn_gltf *gltf, const char *name)
{
    gn_item list = gn_item_array(gltf->root, name);
    list.list = name;
    return list;
}

gn_item gn_list_entry(gn_item list, size_t index)
{
    gn_item entry = gn_item_at(list, index);
    entry.index = index;
    if (json_is_object(entry.json))
        return entry;
    gn_item_fail(entry, GN_ERR_INPUT, "must be an object");
    return with_json(entry, NULL);
}

gn_item gn_list_follow(gn_item list, gn_item reference)
{
    if (!reference.json || list.gltf->failed)
        return with_json(reference, NULL);
    const double index = json_real_value(reference.json);
    if (!json_is_real(reference.json))
        gn_item_fail(reference, GN_ERR_INPUT, "an index into \"%s\" must be a number", list.list);
    else if (!is_size(index) || (size_t)index >= gn_item_count(list))
        gn_item_fail(reference, GN_ERR_INPUT, "%s[%.17g] does not exist", list.list, index);
    else
        return gn_list_entry(list, (size_t)index);
    return with_json(reference, NULL);
}

gn_item gn_item_follow(gn_item item, const char *key, const char *list)
{
    return gn_list_follow(gn_gltf_list(item.gltf, list), with_json(item, any_member(item, key)));
}

gn_item gn_item_require(gn_item item, const char *key, const char *list)
{
    gn_item_size(item, key, GN_REQUIRED);
    return gn_item_follow(item, key, list);
}

/* ---- Memory --------------------------------------------------------------------------------- */

void gn_gltf_credit(gn_gltf *gltf, size_t bytes_read)
{
    gltf->budget += bytes_read * BUDGET_PER_BYTE;
}

bool gn_gltf_charge(gn_item place, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > place.gltf->budget)
        gn_item_fail(
            place, GN_ERR_LIMIT,
            "with these %zu elements the model unfolds past the limit of %d times its size", count,
            BUDGET_PER_BYTE);
    else
        place.gltf->budget -= bytes;
    return !place.gltf->failed;
}

static void *alloc_in(gn_blocks *blocks, gn_item place, size_t count, size_t size)
{
    if (!gn_gltf_charge(place, count, size))
        return NULL;
    void *block = gn_alloc_zero(count, size);
    if (gn_gltf_allocated(place.gltf, block && GN_PUSH(blocks, block)))
        return block;
    free(block);
    return NULL;
}

void *gn_gltf_alloc(gn_item place, size_t count, size_t size)
{
    return alloc_in(&place.gltf->scratch, place, count, size);
}

void *gn_gltf_alloc_lasting(gn_item place, size_t count, size_t size)
{
    return alloc_in(&place.gltf->rig->blocks, place, count, size);
}
