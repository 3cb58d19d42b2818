/* stb_image_write with libdeflate writes the usual PNG files, fast. libspng writes the ones that
 * it cannot (16 bits, or beyond 2 GB), and reads. */
#include "codecs.h"
#include "report.h"

#include <libdeflate.h>
#include <limits.h>
#include <spng.h>
#include <stdlib.h>

enum { COMPRESSION_LEVEL = 1, FILTER_UP = 2 };

static unsigned char *compress(unsigned char *data, int size, int *compressed_size, int level)
{
    (void)level;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        return NULL;
    const size_t bound = libdeflate_zlib_compress_bound(compressor, (size_t)size);
    unsigned char *out = malloc(bound);
    if (out)
        *compressed_size =
            (int)libdeflate_zlib_compress(compressor, data, (size_t)size, out, bound);
    libdeflate_free_compressor(compressor);
    return out;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS compress
#define STBIW_CRC32(data, size) libdeflate_crc32(0, data, (size_t)(size))
#define STBIW_MALLOC app_alloc_large
#define STBIW_REALLOC realloc
#define STBIW_FREE free
#include <stb_image_write.h>

/* Trying all five filters on each row takes longer than compressing it. Set before any thread. */
__attribute__((constructor)) static void fix_filter(void)
{
    stbi_write_force_png_filter = FILTER_UP;
}

static bool fail_spng(int code, gn_error *err)
{
    if (code == SPNG_EMEM)
        return APP_FAIL_MEMORY(err);
    return APP_FAIL_USAGE(err, "PNG: %s", spng_strerror(code));
}

static bool encode_with_spng(const app_image *image, app_bytes *file, gn_error *err)
{
    static const uint8_t color_types[] = {[1] = SPNG_COLOR_TYPE_GRAYSCALE,
                                          [3] = SPNG_COLOR_TYPE_TRUECOLOR,
                                          [4] = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    struct spng_ihdr header = {.width = (uint32_t)image->width,
                               .height = (uint32_t)image->height,
                               .bit_depth = image->sample == APP_U16 ? 16 : 8,
                               .color_type = color_types[image->channels]};
    spng_ctx *png = spng_ctx_new(SPNG_CTX_ENCODER);
    if (!png)
        return APP_FAIL_MEMORY(err);
    spng_set_option(png, SPNG_ENCODE_TO_BUFFER, 1);
    spng_set_option(png, SPNG_IMG_COMPRESSION_LEVEL, COMPRESSION_LEVEL);
    spng_set_option(png, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP);
    spng_set_ihdr(png, &header);
    const size_t size = app_image_pixel_count(image) * app_image_pixel_size(image);
    int code = spng_encode_image(png, image->pixels, size, SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    if (code == 0)
        file->data = spng_get_png_buffer(png, &file->size, &code);
    spng_ctx_free(png);
    return code == 0 || fail_spng(code, err);
}

bool app_png_encode(const app_image *image, app_bytes *file, gn_error *err)
{
    const size_t size = app_image_pixel_count(image) * app_image_pixel_size(image);
    if (image->sample != APP_U8 || size > INT_MAX - INT_MAX / 16)
        return encode_with_spng(image, file, err);
    int length = 0;
    file->data = stbi_write_png_to_mem(image->pixels, 0, image->width, image->height,
                                       image->channels, &length);
    file->size = (size_t)length;
    return file->data || APP_FAIL_MEMORY(err);
}

static bool decode(spng_ctx *png, app_image *image, gn_error *err)
{
    struct spng_ihdr header;
    int code = spng_get_ihdr(png, &header);
    if (code != 0)
        return fail_spng(code, err);
    image->channels = 4;
    image->sample = header.bit_depth == 16 ? APP_U16 : APP_U8;
    if (!app_image_set_size(image, header.width, header.height, err) ||
        !app_image_alloc(image, err))
        return false;
    code = spng_decode_image(
        png, image->pixels, app_image_pixel_count(image) * app_image_pixel_size(image),
        image->sample == APP_U16 ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
    return code == 0 || fail_spng(code, err);
}

bool app_png_decode(app_bytes file, app_image *image, gn_error *err)
{
    spng_ctx *png = spng_ctx_new(0);
    if (!png)
        return APP_FAIL_MEMORY(err);
    spng_set_png_buffer(png, file.data, file.size);
    const bool ok = decode(png, image, err);
    spng_ctx_free(png);
    return ok;
}
