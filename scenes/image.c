#include "scenes/image.h"

#include "base/error.h"

#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>
#include <spng.h>
#include <webp/decode.h>

/* Compiled here rather than linked, so that its other decoders never see a stranger's file. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_FAILURE_STRINGS
#ifdef __clang_analyzer__
#undef STB_IMAGE_IMPLEMENTATION
#undef STB_IMAGE_STATIC
#endif
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb/stb_image.h>

typedef struct decoding {
    gn_bytes bytes;
    gn_texture *texture; /* NULL to stop after the header */
    bool linear;
    int width, height;
    gn_error *err;
} decoding;

static bool take_size(decoding *d, long long width, long long height)
{
    if (!gn_texture_check_size(width, height, d->err))
        return false;
    d->width = (int)width;
    d->height = (int)height;
    return !d->texture || gn_texture_begin(d->texture, d->width, d->height, d->linear, d->err);
}

static bool fail_corrupt(const decoding *d, const char *format, const char *cause)
{
    return GN_FAIL(d->err, GN_ERR_INPUT, "corrupt %s image: %s", format, cause);
}

/* ---- PNG ------------------------------------------------------------------------------------ */

static int read_png_rows(const decoding *d, spng_ctx *png)
{
    int code =
        spng_decode_image(png, NULL, 0, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE);
    struct spng_row_info row;
    while (code == 0 && (code = spng_get_row_info(png, &row)) == 0)
        code = spng_decode_row(png, gn_texture_row(d->texture, (int)row.row_num),
                               (size_t)d->width * 4);
    return code == SPNG_EOI ? 0 : code;
}

static bool read_png(decoding *d)
{
    spng_ctx *png = spng_ctx_new(0);
    if (!png)
        return GN_FAIL_MEMORY(d->err);
    const size_t metadata_limit = (size_t)256 << 20;
    spng_set_chunk_limits(png, metadata_limit, metadata_limit);
    spng_set_png_buffer(png, d->bytes.data, d->bytes.size);
    struct spng_ihdr header;
    int code = spng_get_ihdr(png, &header);
    const bool sized = code == 0 && take_size(d, header.width, header.height);
    if (sized && d->texture)
        code = read_png_rows(d, png);
    spng_ctx_free(png);
    if (code == SPNG_EMEM)
        return GN_FAIL_MEMORY(d->err);
    return code == 0 ? sized : fail_corrupt(d, "PNG", spng_strerror(code));
}

/* ---- JPEG ----------------------------------------------------------------------------------- */

/* Encoders write about ten. Each is a pass over the whole picture, however few its bytes. */
enum { MAX_JPEG_SCANS = 100 };

typedef struct jpeg {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    decoding *d;
} jpeg;

static void on_jpeg_error(j_common_ptr common)
{
    jpeg *j = common->client_data;
    char cause[JMSG_LENGTH_MAX];
    j->errors.format_message(common, cause);
    if (j->errors.msg_code == JERR_OUT_OF_MEMORY)
        (void)GN_FAIL_MEMORY(j->d->err);
    else
        fail_corrupt(j->d, "JPEG", cause);
    longjmp(j->escape, 1);
}

/* libjpeg only warns when it makes up pixels. Its other warnings are about harmless quirks. */
static void on_jpeg_message(j_common_ptr common, int level)
{
    /* A single Huffman scan that only lacks its end marker is whole; else it hits that marker. */
    const struct jpeg_decompress_struct *decoder = (j_decompress_ptr)common;
    const int code = common->err->msg_code;
    const bool cut = code == JWRN_JPEG_EOF && (decoder->progressive_mode || decoder->arith_code ||
                                               decoder->comps_in_scan < decoder->num_components);
    if (level < 0 &&
        (cut || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_jpeg_error(common);
}

static void on_jpeg_progress(j_common_ptr common)
{
    jpeg *j = common->client_data;
    if (j->decoder.input_scan_number > MAX_JPEG_SCANS) {
        fail_corrupt(j->d, "JPEG", "too many scans");
        longjmp(j->escape, 1);
    }
}

/* Adobe's CMYK, the only kind in use, stores the light that each ink lets through. */
static void inks_to_rgb(uint8_t *row, int width)
{
    for (int x = 0; x < width; x++, row += 4) {
        for (int c = 0; c < 3; c++)
            row[c] = (uint8_t)((row[c] * row[3] + 127) / 255);
        row[3] = 255;
    }
}

static void read_jpeg_rows(struct jpeg_decompress_struct *decoder, gn_texture *texture)
{
    const bool inks = decoder->out_color_space == JCS_CMYK;
    if (!inks)
        decoder->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(decoder);
    for (int y = 0; y < texture->height; y++) {
        uint8_t *row = (uint8_t *)gn_texture_row(texture, y);
        jpeg_read_scanlines(decoder, &row, 1);
        if (inks)
            inks_to_rgb(row, texture->width);
    }
    texture->opaque = true;
}

static bool run_jpeg(jpeg *j)
{
    if (setjmp(j->escape))
        return false;
    jpeg_create_decompress(&j->decoder);
    j->decoder.progress = &j->progress;
    jpeg_mem_src(&j->decoder, j->d->bytes.data, j->d->bytes.size);
    jpeg_read_header(&j->decoder, TRUE);
    if (!take_size(j->d, j->decoder.image_width, j->decoder.image_height))
        return false;
    if (j->d->texture)
        read_jpeg_rows(&j->decoder, j->d->texture);
    return true;
}

static bool read_jpeg(decoding *d)
{
    jpeg j = {.d = d, .progress.progress_monitor = on_jpeg_progress};
    j.decoder.client_data = &j;
    j.decoder.err = jpeg_std_error(&j.errors);
    j.errors.error_exit = on_jpeg_error;
    j.errors.emit_message = on_jpeg_message;
    const bool ok = run_jpeg(&j);
    jpeg_destroy_decompress(&j.decoder);
    return ok;
}

/* ---- WebP, BMP and TGA ---------------------------------------------------------------------- */

static bool read_webp(decoding *d)
{
    int width, height;
    if (!WebPGetInfo(d->bytes.data, d->bytes.size, &width, &height))
        return fail_corrupt(d, "WebP", "bad header");
    if (!take_size(d, width, height))
        return false;
    const int stride = (width + 1) * 4;
    return !d->texture ||
           WebPDecodeRGBAInto(d->bytes.data, d->bytes.size, (uint8_t *)d->texture->texels,
                              (size_t)stride * (size_t)height, stride) ||
           fail_corrupt(d, "WebP", "bad or missing data");
}

/* stb_image takes zeros for missing bytes in silence. Feeding it by hand shows when it does. */
typedef struct stream {
    gn_bytes rest;
    bool starved;
} stream;

static void stream_skip(void *user, int count)
{
    stream *s = user;
    const size_t taken = (size_t)count < s->rest.size ? (size_t)count : s->rest.size;
    s->rest = (gn_bytes){s->rest.data + taken, s->rest.size - taken};
}

static int stream_read(void *user, char *out, int count)
{
    /* It fills a buffer of this size ahead of need; any other read is for pixels. */
    enum { READ_AHEAD = 128 };
    stream *s = user;
    const int taken = (size_t)count < s->rest.size ? count : (int)s->rest.size;
    s->starved |= taken < count && (taken == 0 || count != READ_AHEAD);
    memcpy(out, s->rest.data, (size_t)taken);
    stream_skip(s, taken);
    return taken;
}

static int stream_ended(void *user)
{
    return ((const stream *)user)->rest.size == 0;
}

static bool read_bmp_or_tga(decoding *d)
{
    enum { MAX_TEXELS_PER_BYTE = 64 }; /* TGA's longest run, in grey */
    int width, height, channels;
    if (d->bytes.size > INT_MAX ||
        !stbi_info_from_memory(d->bytes.data, (int)d->bytes.size, &width, &height, &channels))
        return GN_FAIL(d->err, GN_ERR_UNSUPPORTED, "not a PNG, JPEG, WebP, BMP or TGA image");
    const long long rows = llabs(height); /* a top-down BMP gives a negative height */
    if (width * rows / MAX_TEXELS_PER_BYTE > (long long)d->bytes.size)
        return fail_corrupt(d, "BMP or TGA", "too short for its size");
    if (!take_size(d, width, rows))
        return false;
    if (!d->texture)
        return true;

    stream s = {.rest = d->bytes};
    const stbi_io_callbacks callbacks = {stream_read, stream_skip, stream_ended};
    uint8_t *pixels = stbi_load_from_callbacks(&callbacks, &s, &width, &height, &channels, 4);
    const bool ok = pixels && !s.starved && width == d->width && height == d->height;
    const size_t row_size = (size_t)width * 4;
    for (int y = 0; ok && y < height; y++)
        memcpy(gn_texture_row(d->texture, y), pixels + (size_t)y * row_size, row_size);
    stbi_image_free(pixels);
    return ok || fail_corrupt(d, "BMP or TGA", "bad or missing data");
}

static bool read_image(decoding *d)
{
    if (gn_bytes_start_with(d->bytes, "\x89PNG"))
        return read_png(d);
    if (gn_bytes_start_with(d->bytes, "\xff\xd8"))
        return read_jpeg(d);
    if (gn_bytes_start_with(d->bytes, "RIFF"))
        return read_webp(d);
    return read_bmp_or_tga(d);
}

bool gn_image_measure(gn_bytes bytes, int *width, int *height, gn_error *err)
{
    decoding d = {.bytes = bytes, .err = err};
    const bool ok = read_image(&d);
    *width = d.width;
    *height = d.height;
    return ok;
}

bool gn_image_decode(gn_bytes bytes, gn_texture *texture, bool linear, gn_error *err)
{
    *texture = (gn_texture){0};
    if (read_image(&(decoding){.bytes = bytes, .texture = texture, .linear = linear, .err = err}))
        return true;
    gn_texture_release(texture);
    return false;
}
