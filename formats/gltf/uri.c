/* URIs (section 2.8): percent-encoded paths, and data URIs. */
#include "formats/gltf/gltf.h"

static gn_bytes unescape(gn_gltf_value place, const char *text)
{
    uint8_t *out = gn_gltf_alloc(place, strlen(text) + 1, 1);
    return (gn_bytes){out, out ? gn_percent_decode(text, out) : 0};
}

/* White space and padding are skipped. */
static gn_bytes decode_base64(gn_gltf_value place, gn_bytes text)
{
    int16_t values[256];
    memset(values, -1, sizeof values);
    for (int i = 0; i < 64; i++)
        values[(uint8_t)GN_BASE64_DIGITS[i]] = (int16_t)i;

    uint8_t *out = gn_gltf_alloc(place, text.size / 4 + 1, 3);
    if (!out)
        return (gn_bytes){0};
    size_t size = 0, i = 0;
    /* Whole groups of four digits, as far as they go. */
    for (const uint8_t *at = text.data; i + 4 <= text.size; i += 4, at += 4) {
        const int32_t a = values[at[0]], b = values[at[1]], c = values[at[2]], d = values[at[3]];
        if ((a | b | c | d) < 0)
            break;
        out[size++] = (uint8_t)(a << 2 | b >> 4);
        out[size++] = (uint8_t)(b << 4 | c >> 2);
        out[size++] = (uint8_t)(c << 6 | d);
    }
    uint32_t bits = 0;
    int bit_count = 0;
    for (; i < text.size; i++) {
        const uint8_t c = text.data[i];
        if (values[c] >= 0) {
            bits = bits << 6 | (uint32_t)values[c];
            bit_count += 6;
        } else if (!strchr("= \t\r\n", c)) {
            gn_gltf_fail(place, GN_ERR_INPUT, "the data URI is not base64 at character %zu", i);
            return (gn_bytes){0};
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            out[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    return (gn_bytes){out, size};
}

gn_bytes gn_gltf_read_uri(gn_gltf_value place, const char *uri, const char **path)
{
    static const char mark[] = ";base64";
    const size_t mark_length = sizeof mark - 1;
    const char *comma = strncmp(uri, "data:", 5) == 0 ? strchr(uri, ',') : NULL;
    const bool base64 = comma && (size_t)(comma - uri) >= mark_length &&
                        memcmp(comma - mark_length, mark, mark_length) == 0;
    gn_bytes text = base64 ? gn_gltf_cut_base64(place.gltf, comma + 1) : (gn_bytes){0};
    if (!text.data)
        text = unescape(place, comma ? comma + 1 : uri);
    *path = comma ? NULL : (const char *)text.data;
    if (!comma)
        return (gn_bytes){0};
    return base64 ? decode_base64(place, text) : text;
}

static void note_file(gn_gltf_value list, size_t index)
{
    /* An entry that nothing uses may be malformed, which is no reason to refuse the model. */
    const char *uri = json_string_value(json_object_get(gn_gltf_at(list, index).json, "uri"));
    if (!uri || strncmp(uri, "data:", 5) == 0)
        return;
    const gn_bytes name = unescape(list.gltf->root, uri);
    if (name.data)
        gn_gltf_check(list.gltf->root,
                      gn_reader_note_file(list.gltf->reader, NULL, (const char *)name.data));
}

void gn_gltf_note_unread_files(gn_gltf *gltf)
{
    const gn_gltf_value buffers = gn_gltf_list(gltf, "buffers");
    for (size_t i = 0; i < gn_gltf_count(buffers); i++)
        if (!gltf->buffers[i].data)
            note_file(buffers, i);
    const gn_gltf_value images = gn_gltf_list(gltf, "images");
    for (size_t i = 0; i < gn_gltf_count(images); i++)
        if (!gltf->images_queued[i])
            note_file(images, i);
}
