/* Parses the JSON. Jansson takes 14 ns for each character of a string, and data URIs are most of a
 * file that has them. So their base64 is cut out first, and "#N" stands for the nth such piece. */
#include "formats/gltf/gltf.h"

#include "formats/json.h"

#include <stdio.h>

/* Moves past white space and then `token`, if that is there. */
static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    if (strncmp(*at, token, strlen(token)) != 0)
        return false;
    *at += strlen(token);
    return true;
}

/* The base64 in the value that follows a key, if that is a data URI without escapes. */
static gn_bytes base64_after(const char *at)
{
    if (!accept(&at, ":") || !accept(&at, "\"data:"))
        return (gn_bytes){0};
    at += strcspn(at, "\"\\;,");
    if (!accept(&at, ";base64,"))
        return (gn_bytes){0};
    const size_t size = strspn(at, GN_BASE64_DIGITS "=");
    return at[size] == '"' ? (gn_bytes){(const uint8_t *)at, size} : (gn_bytes){0};
}

/* The file, which `text` lies in, ends in a NUL. */
static bool list_base64(gn_gltf *gltf, gn_bytes text)
{
    static const char key[] = "\"uri\"";
    const uint8_t *end = text.data + text.size;
    for (const uint8_t *at = text.data; (at = memmem(at, (size_t)(end - at), key, strlen(key)));) {
        at += strlen(key);
        const gn_bytes piece = base64_after((const char *)at);
        if (!piece.data || piece.data + piece.size > end)
            continue;
        if (!GN_PUSH(&gltf->base64_pieces, piece))
            return false;
        at = piece.data + piece.size;
    }
    return true;
}

/* Every number becomes a real, so that 1.0 is as good an index as 1. */
static json_t *decode(gn_bytes text, gn_error *err)
{
    json_error_t error;
    json_t *root = gn_json_decode(text.data, text.size, JSON_ALLOW_NUL, &error);
    if (!root && (!error.text[0] || json_error_code(&error) == json_error_out_of_memory))
        (void)GN_FAIL_MEMORY(err);
    else if (!root)
        gn_error_set(err, GN_ERR_INPUT, "line %d, column %d: %s", error.line, error.column,
                     error.text);
    return root;
}

static json_t *decode_without_base64(const gn_gltf *gltf, gn_bytes text, gn_error *err)
{
    enum { MARK_ROOM = 24 };
    size_t room = text.size;
    GN_EACH (const gn_bytes, piece, &gltf->base64_pieces)
        room = room - piece->size + MARK_ROOM;
    char *rest = gn_alloc(room, 1), *out = rest;
    if (!rest) {
        (void)GN_FAIL_MEMORY(err);
        return NULL;
    }
    const uint8_t *at = text.data;
    for (size_t i = 0; i < gltf->base64_pieces.count; i++) {
        const gn_bytes piece = gltf->base64_pieces.items[i];
        out = mempcpy(out, at, (size_t)(piece.data - at));
        out += snprintf(out, MARK_ROOM, "#%zu", i);
        at = piece.data + piece.size;
    }
    out = mempcpy(out, at, (size_t)(text.data + text.size - at));
    json_t *root = decode((gn_bytes){(const uint8_t *)rest, (size_t)(out - rest)}, err);
    free(rest);
    return root;
}

json_t *gn_gltf_parse(gn_gltf *gltf, gn_bytes text)
{
    text = gn_bytes_skip_bom(text);
    while (text.size > 0 && text.data[text.size - 1] == 0)
        text.size--;
    gn_error *err = gltf->reader->err;
    if (!list_base64(gltf, text)) {
        (void)GN_FAIL_MEMORY(err);
        return NULL;
    }
    if (gltf->base64_pieces.count > 0) {
        json_t *root = decode_without_base64(gltf, text, err);
        if (root || err->status == GN_ERR_MEMORY)
            return root;
        /* Only the whole text gives the fault's true column. */
    }
    return decode(text, err);
}

gn_bytes gn_gltf_cut_base64(const gn_gltf *gltf, const char *mark)
{
    char *end = NULL;
    const size_t index = mark[0] == '#' ? strtoul(mark + 1, &end, 10) : SIZE_MAX;
    return index < gltf->base64_pieces.count && end > mark + 1 && !*end
               ? gltf->base64_pieces.items[index]
               : (gn_bytes){0};
}
