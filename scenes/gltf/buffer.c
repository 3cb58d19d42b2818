/* URIs, buffers and buffer views (sections 2.8 and 3.6.1), and EXT_meshopt_compression. */
#include "scenes/gltf/gltf.h"

#include <meshoptimizer.h>

/* ---- URIs ----------------------------------------------------------------------------------- */

static int hex_digit(char c)
{
    if (c >= '0' && c <= '9')
        return c - '0';
    return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : -1;
}

/* A '%' without two digits stands for itself, as exporters that do not escape mean it to. */
static gn_bytes unescape(gn_item place, const char *text)
{
    uint8_t *out = gn_gltf_alloc(place, strlen(text) + 1, 1);
    size_t size = 0;
    for (const char *c = text; out && *c; c++) {
        const bool escape = c[0] == '%' && hex_digit(c[1]) >= 0 && hex_digit(c[2]) >= 0;
        out[size++] = (uint8_t)(escape ? hex_digit(c[1]) * 16 + hex_digit(c[2]) : c[0]);
        c += escape ? 2 : 0;
    }
    return (gn_bytes){out, size};
}

/* In place. White space and padding are skipped. */
static gn_bytes decode_base64(gn_item place, gn_bytes text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int8_t values[256];
    memset(values, -1, sizeof values);
    for (int i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = (int8_t)i;

    uint8_t *out = (uint8_t *)text.data;
    size_t size = 0;
    uint32_t bits = 0;
    int bit_count = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t c = text.data[i];
        if (values[c] >= 0) {
            bits = bits << 6 | (uint32_t)values[c];
            bit_count += 6;
        } else if (!strchr("= \t\r\n", c)) {
            gn_item_fail(place, GN_ERR_INPUT, "the data URI is not base64 at character %zu", i);
            return (gn_bytes){0};
        }
        if (bit_count >= 8) {
            bit_count -= 8;
            out[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    return (gn_bytes){out, size};
}

gn_bytes gn_gltf_uri(gn_item place, const char *uri, const char **path)
{
    static const char mark[] = ";base64";
    const size_t mark_length = sizeof mark - 1;
    const char *comma = strncmp(uri, "data:", 5) == 0 ? strchr(uri, ',') : NULL;
    const gn_bytes text = unescape(place, comma ? comma + 1 : uri);
    *path = comma ? NULL : (const char *)text.data;
    if (!comma)
        return (gn_bytes){0};
    const bool base64 =
        (size_t)(comma - uri) >= mark_length && memcmp(comma - mark_length, mark, mark_length) == 0;
    return base64 ? decode_base64(place, text) : text;
}

/* ---- Buffers -------------------------------------------------------------------------------- */

static gn_bytes open_file(gn_item buffer, const char *name)
{
    gn_gltf *gltf = buffer.gltf;
    char path[PATH_MAX];
    if (!gn_item_check(buffer, gn_sandbox_find(&gltf->reader->sandbox, gltf->reader->file.path,
                                               name, path, gltf->reader->err)))
        return (gn_bytes){0};

    /* Naming one file many times must not raise the budget. */
    const json_t *known = json_object_get(gltf->file_indices, path);
    if (known)
        return gn_file_bytes(&gltf->files.items[json_integer_value(known)]);
    const json_int_t index = (json_int_t)gltf->files.count;
    if (!gn_gltf_allocated(gltf, GN_PUSH(&gltf->files, (gn_file){0}) &&
                                     json_object_set_new_nocheck(gltf->file_indices, path,
                                                                 json_integer(index)) == 0))
        return (gn_bytes){0};
    gn_file *file = &gltf->files.items[index];
    gn_item_check(buffer, gn_reader_open(gltf->reader, NULL, name, file, gltf->reader->err));
    gn_gltf_credit(gltf, file->size);
    return gn_file_bytes(file);
}

static gn_bytes read_buffer(gn_item buffer)
{
    gn_gltf *gltf = buffer.gltf;
    const size_t length = gn_item_size(buffer, "byteLength", GN_REQUIRED);
    const char *uri = gn_item_text(buffer, "uri", NULL);
    const char *path = NULL;
    gn_bytes bytes = uri ? gn_gltf_uri(buffer, uri, &path) : gltf->binary_chunk;
    if (path && !gltf->failed)
        bytes = open_file(buffer, path);
    if (!uri && (buffer.index > 0 || !bytes.data))
        gn_item_fail(buffer, GN_ERR_INPUT, "has neither a \"uri\" nor a binary chunk");
    if (bytes.size < length)
        gn_item_fail(buffer, GN_ERR_INPUT, "%s is cut short: it has %zu of %zu bytes",
                     path ? path : "the data", bytes.size, length);
    return gltf->failed ? (gn_bytes){0} : (gn_bytes){bytes.data, length};
}

/* ---- Views ---------------------------------------------------------------------------------- */

static gn_bytes read_range(gn_item range)
{
    const size_t offset = gn_item_size(range, "byteOffset", 0);
    const size_t length = gn_item_size(range, "byteLength", GN_REQUIRED);
    const gn_item buffer = gn_item_require(range, "buffer", "buffers");
    if (range.gltf->failed)
        return (gn_bytes){0};
    gn_bytes *bytes = &range.gltf->buffers[buffer.index];
    if (!bytes->data)
        *bytes = read_buffer(buffer);
    if (offset + length > bytes->size)
        gn_item_fail(range, GN_ERR_INPUT, "ends at byte %zu of a buffer of %zu", offset + length,
                     bytes->size);
    return range.gltf->failed ? (gn_bytes){0} : (gn_bytes){bytes->data + offset, length};
}

enum { ATTRIBUTES, TRIANGLES, INDICES };
enum { NO_FILTER, OCTAHEDRAL, QUATERNION, EXPONENTIAL };

/* The decoder asserts these rather than checking them. */
static bool decodable(int mode, int filter, size_t count, size_t stride)
{
    if (mode != ATTRIBUTES)
        return (stride == 2 || stride == 4) && filter == NO_FILTER &&
               (mode == INDICES || count % 3 == 0);
    if (filter == OCTAHEDRAL || filter == QUATERNION)
        return stride == 8 || (stride == 4 && filter == OCTAHEDRAL);
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

static gn_bytes decompress(gn_item meshopt)
{
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const unfilters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp};

    const int mode = gn_item_choice(meshopt, "mode", modes);
    const int filter = gn_item_choice(meshopt, "filter", filters);
    const size_t count = gn_item_size(meshopt, "count", GN_REQUIRED);
    const size_t stride = gn_item_size(meshopt, "byteStride", GN_REQUIRED);
    const gn_bytes packed = read_range(meshopt);
    if (!decodable(mode, filter, count, stride))
        gn_item_fail(meshopt, GN_ERR_INPUT, "%s with filter %s cannot be %zu elements of %zu bytes",
                     modes[mode], filters[filter], count, stride);
    uint8_t *out = gn_gltf_alloc(meshopt, count, stride);
    if (!out)
        return (gn_bytes){0};
    if (decoders[mode](out, count, stride, packed.data, packed.size) != 0) {
        gn_item_fail(meshopt, GN_ERR_INPUT, "the compressed data is corrupt");
        return (gn_bytes){0};
    }
    if (filter != NO_FILTER)
        unfilters[filter](out, count, stride);
    return (gn_bytes){out, count * stride};
}

gn_bytes gn_gltf_view(gn_item view)
{
    if (!view.json || view.gltf->failed)
        return (gn_bytes){0};
    gn_bytes *bytes = &view.gltf->views[view.index];
    if (!bytes->data) {
        const gn_item meshopt = gn_item_extension(view, "EXT_meshopt_compression");
        *bytes = meshopt.json ? decompress(meshopt) : read_range(view);
    }
    return *bytes;
}
