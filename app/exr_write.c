/* Writes OpenEXR scan lines with ZIP compression, as "OpenEXR File Layout" describes them. tinyexr
 * could, but its deflate takes several times as long as drawing the picture. */
#include "codecs.h"
#include "report.h"

#include <assert.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

enum { MAGIC = 20000630, VERSION = 2, TYPE_UINT = 0, TYPE_FLOAT = 2, ZIP = 3, BLOCK_ROWS = 16 };
enum { MAX_HEADER_SIZE = 512 };

static void put(app_bytes *file, const void *data, size_t size)
{
    memcpy((char *)file->data + file->size, data, size);
    file->size += size;
}

static void put_text(app_bytes *file, const char *text)
{
    put(file, text, strlen(text) + 1);
}

static void put_attribute(app_bytes *file, const char *name, const char *type, const void *value,
                          size_t size)
{
    put_text(file, name);
    put_text(file, type);
    put(file, &(int32_t){(int32_t)size}, 4);
    put(file, value, size);
}

static const char *channel_name(const app_image *image, int channel)
{
    static const char *const colors[] = {"R", "G", "B", "A"};
    if (image->channels > 1)
        return colors[channel];
    if (image->sample == APP_U32)
        return "id";
    return image->distances ? "Z" : "Y";
}

/* Channels go in alphabetical order, which is ours reversed: A, B, G, R. */
static void put_header(app_bytes *file, const app_image *image)
{
    app_bytes list = {(char[MAX_HEADER_SIZE]){0}, 0};
    const int32_t layout[] = {image->sample == APP_U32 ? TYPE_UINT : TYPE_FLOAT, 0, 1, 1};
    for (int channel = image->channels - 1; channel >= 0; channel--) {
        put_text(&list, channel_name(image, channel));
        put(&list, layout, sizeof layout);
    }
    put_text(&list, "");

    const int32_t window[] = {0, 0, image->width - 1, image->height - 1};
    put(file, (int32_t[]){MAGIC, VERSION}, 8);
    put_attribute(file, "channels", "chlist", list.data, list.size);
    put_attribute(file, "compression", "compression", &(uint8_t){ZIP}, 1);
    put_attribute(file, "dataWindow", "box2i", window, sizeof window);
    put_attribute(file, "displayWindow", "box2i", window, sizeof window);
    put_attribute(file, "lineOrder", "lineOrder", &(uint8_t){0}, 1);
    put_attribute(file, "pixelAspectRatio", "float", &(float){1}, 4);
    put_attribute(file, "screenWindowCenter", "v2f", (float[]){0, 0}, 8);
    put_attribute(file, "screenWindowWidth", "float", &(float){1}, 4);
    put_text(file, "");
}

/* Each row holds one channel after another. Returns the size. */
static size_t gather_block(const app_image *image, int first_row, uint8_t *block)
{
    const size_t pixel_size = app_image_pixel_size(image), row_size = pixel_size * image->width;
    uint8_t *to = block;
    for (int y = first_row; y < first_row + BLOCK_ROWS && y < image->height; y++) {
        const uint8_t *row = (const uint8_t *)image->pixels + row_size * y;
        for (int channel = image->channels - 1; channel >= 0; channel--)
            for (size_t at = 4 * channel; at < row_size; at += pixel_size, to += 4)
                memcpy(to, row + at, 4);
    }
    return (size_t)(to - block);
}

/* The even bytes and then the odd ones, each as its difference from the one before. */
static void predict(const uint8_t *restrict block, size_t size, uint8_t *restrict out)
{
    const size_t half = size / 2;
    out[0] = block[0];
    out[half] = (uint8_t)(block[1] - block[size - 2] + 128);
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(block[2 * i] - block[2 * i - 2] + 128);
        out[half + i] = (uint8_t)(block[2 * i + 1] - block[2 * i - 1] + 128);
    }
}

/* A block that does not shrink is stored as it is. `scratch` has room for two. */
static void put_block(app_bytes *file, const app_image *image, int first_row,
                      struct libdeflate_compressor *compressor, uint8_t *scratch)
{
    const size_t size = gather_block(image, first_row, scratch);
    assert(size >= 4);
    predict(scratch, size, scratch + size);
    uint8_t *data = (uint8_t *)file->data + file->size + 8;
    const size_t packed =
        libdeflate_zlib_compress(compressor, scratch + size, size, data, size - 1);
    put(file, (int32_t[]){first_row, (int32_t)(packed ? packed : size)}, 8);
    if (packed)
        file->size += packed;
    else
        put(file, scratch, size);
}

bool app_exr_encode(const app_image *image, app_bytes *file, gn_error *err)
{
    const size_t block_count = ((size_t)image->height + BLOCK_ROWS - 1) / BLOCK_ROWS;
    const size_t block_size = app_image_pixel_size(image) * image->width * BLOCK_ROWS;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    uint8_t *scratch = malloc(2 * block_size);
    const size_t bound = MAX_HEADER_SIZE + block_count * (16 + block_size);
    *file = (app_bytes){compressor && scratch ? app_alloc_large(bound) : NULL, 0};
    if (scratch && file->data) {
        put_header(file, image);
        app_bytes offsets = *file;
        file->size += 8 * block_count;
        for (int y = 0; y < image->height; y += BLOCK_ROWS) {
            put(&offsets, &(uint64_t){file->size}, 8);
            put_block(file, image, y, compressor, scratch);
        }
    }
    free(scratch);
    libdeflate_free_compressor(compressor);
    return file->data || APP_FAIL_MEMORY(err);
}
