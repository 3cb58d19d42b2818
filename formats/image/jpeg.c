/* JPEG, through libjpeg-turbo's libjpeg interface, which reports errors by a long jump. */
#include "formats/image/codec.h"

#include "base/allocations.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

typedef struct error_handler {
    struct jpeg_error_mgr base;
    jmp_buf escape;
    gn_error *err;
} error_handler;

static void on_error(j_common_ptr common)
{
    error_handler *handler = (error_handler *)common->err;
    char cause[JMSG_LENGTH_MAX];
    handler->base.format_message(common, cause);
    if (handler->base.msg_code == JERR_OUT_OF_MEMORY)
        (void)GN_FAIL_MEMORY(handler->err);
    else
        (void)GN_FAIL_CORRUPT(handler->err, "JPEG", cause);
    longjmp(handler->escape, 1);
}

/* libjpeg only warns when it makes up pixels, and we take that for an error. Its other warnings
 * are about harmless quirks. */
static void on_message(j_common_ptr common, int level)
{
    if (level >= 0 || !common->is_decompressor)
        return;
    /* A file of one Huffman scan may lack its end marker: if pixels are missing too, the decoder
     * also reports JWRN_HIT_MARKER. In other files, whole scans could be missing unnoticed. */
    const struct jpeg_decompress_struct *jpeg = (j_decompress_ptr)common;
    const int code = common->err->msg_code;
    const bool cut = code == JWRN_JPEG_EOF && (jpeg->progressive_mode || jpeg->arith_code ||
                                               jpeg->comps_in_scan < jpeg->num_components);
    if (cut || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
        on_error(common);
}

static struct jpeg_error_mgr *handle_errors(error_handler *handler, gn_error *err)
{
    jpeg_std_error(&handler->base);
    handler->base.error_exit = on_error;
    handler->base.emit_message = on_message;
    handler->err = err;
    return &handler->base;
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* Encoders write about ten scans. Each is a pass over the whole picture, however few its bytes. */
enum { MAX_SCANS = 100 };

static bool recognizes(gn_bytes file)
{
    return gn_bytes_start_with(file, "\xff\xd8");
}

static void limit_scans(j_common_ptr common)
{
    error_handler *handler = (error_handler *)common->err;
    if (((j_decompress_ptr)common)->input_scan_number > MAX_SCANS) {
        (void)GN_FAIL_CORRUPT(handler->err, "JPEG", "too many scans");
        longjmp(handler->escape, 1);
    }
}

/* A progressive file needs all of a component's coefficients in memory. The next two functions
 * stand in for libjpeg's, so that those get huge pages, which spares a fifth of the time. */
typedef struct block_array {
    JDIMENSION width;
    JDIMENSION zeroed_rows; /* the rest are untouched, in case the file is shorter than it claims */
    JBLOCKROW rows[];
} block_array;

static jvirt_barray_ptr request_blocks(j_common_ptr common, int pool, boolean zeroed,
                                       JDIMENSION width, JDIMENSION height, JDIMENSION most_rows)
{
    (void)zeroed, (void)most_rows;
    block_array *array =
        common->mem->alloc_small(common, pool, sizeof *array + height * sizeof(JBLOCKROW));
    JBLOCKROW blocks = gn_alloc((size_t)width * height, sizeof(JBLOCK));
    if (!blocks || !GN_PUSH((gn_allocations *)common->client_data, blocks)) {
        free(blocks);
        ERREXIT1(common, JERR_OUT_OF_MEMORY, 0);
        return NULL;
    }
    *array = (block_array){.width = width};
    for (size_t y = 0; y < height; y++)
        array->rows[y] = blocks + y * width;
    return (jvirt_barray_ptr)array;
}

static JBLOCKARRAY access_blocks(j_common_ptr common, jvirt_barray_ptr handle, JDIMENSION first,
                                 JDIMENSION count, boolean writable)
{
    (void)common, (void)writable;
    block_array *array = (block_array *)handle;
    for (; array->zeroed_rows < first + count; array->zeroed_rows++)
        memset(array->rows[array->zeroed_rows], 0, array->width * sizeof(JBLOCK));
    return array->rows + first;
}

/* Adobe's CMYK, the only kind in use, stores the light that each ink lets through. */
static void cmyk_to_rgba(uint8_t *row, int width)
{
    for (int x = 0; x < width; x++, row += 4) {
        for (int c = 0; c < 3; c++)
            row[c] = (uint8_t)((row[c] * row[3] + 127) / 255);
        row[3] = 255;
    }
}

static void read_rows(struct jpeg_decompress_struct *jpeg, const gn_image *image)
{
    const bool cmyk = jpeg->out_color_space == JCS_CMYK;
    if (!cmyk)
        jpeg->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(jpeg);
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = gn_image_row(image, y);
        jpeg_read_scanlines(jpeg, &row, 1);
        if (cmyk)
            cmyk_to_rgba(row, image->width);
    }
}

static bool try_decode(struct jpeg_decompress_struct *jpeg, error_handler *handler, gn_decoder *d)
{
    struct jpeg_progress_mgr progress = {.progress_monitor = limit_scans};
    if (setjmp(handler->escape))
        return false;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &progress;
    jpeg->mem->request_virt_barray = request_blocks;
    jpeg->mem->access_virt_barray = access_blocks;
    jpeg_mem_src(jpeg, d->file.data, d->file.size);
    jpeg_read_header(jpeg, TRUE);
    if (!gn_decoder_begin(d, jpeg->image_width, jpeg->image_height, 4, GN_UINT8))
        return false;
    if (d->image.pixels)
        read_rows(jpeg, &d->image);
    d->opaque = true;
    return true;
}

static bool decode(gn_decoder *d)
{
    error_handler handler;
    gn_allocations blocks = {0};
    struct jpeg_decompress_struct jpeg = {.err = handle_errors(&handler, d->err),
                                          .client_data = &blocks};
    const bool ok = try_decode(&jpeg, &handler, d);
    jpeg_destroy_decompress(&jpeg);
    gn_allocations_release(&blocks);
    return ok;
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* In place of jpeg_mem_dest, whose buffer cannot be released after an error. */
typedef struct destination {
    struct jpeg_destination_mgr base;
    GN_ARRAY(uint8_t) bytes;
} destination;

/* Called at the start, and whenever the buffer is full. */
static boolean grow(j_compress_ptr jpeg)
{
    enum { LEAST_GROWTH = 1 << 16 };
    destination *to = (destination *)jpeg->dest;
    const size_t used = to->bytes.capacity;
    if (!GN_RESERVE(&to->bytes, used + LEAST_GROWTH))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    to->base.next_output_byte = to->bytes.items + used;
    to->base.free_in_buffer = to->bytes.capacity - used;
    return TRUE;
}

static void start_output(j_compress_ptr jpeg)
{
    grow(jpeg);
}

static void end_output(j_compress_ptr jpeg)
{
    destination *to = (destination *)jpeg->dest;
    to->bytes.count = to->bytes.capacity - to->base.free_in_buffer;
}

static void blend_over_white(const uint8_t *restrict rgba, int width, uint8_t *restrict out)
{
    for (int x = 0; x < width; x++, rgba += 4, out += 4)
        for (int c = 0; c < 3; c++)
            out[c] = (uint8_t)((rgba[c] * rgba[3] + 255 * (255 - rgba[3]) + 127) / 255);
}

static void write_rows(struct jpeg_compress_struct *jpeg, const gn_image *image)
{
    uint8_t *scratch =
        jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, gn_image_row_size(image));
    for (int y = 0; y < image->height; y++) {
        uint8_t *row = gn_image_row(image, y);
        if (image->channels == 4 && !gn_pixels_are_opaque(row, (size_t)image->width)) {
            blend_over_white(row, image->width, scratch);
            row = scratch;
        }
        jpeg_write_scanlines(jpeg, &row, 1);
    }
}

static bool try_encode(struct jpeg_compress_struct *jpeg, error_handler *handler, destination *to,
                       const gn_image *image, int quality)
{
    static const J_COLOR_SPACE layouts[] = {[1] = JCS_GRAYSCALE, [3] = JCS_RGB, [4] = JCS_EXT_RGBX};
    if (setjmp(handler->escape))
        return false;
    jpeg_create_compress(jpeg);
    jpeg->dest = &to->base;
    jpeg->image_width = (JDIMENSION)image->width;
    jpeg->image_height = (JDIMENSION)image->height;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = layouts[image->channels];
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    /* Colour keeps its full resolution (4:4:4), because renders have sharp, saturated edges. */
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(jpeg, TRUE);
    write_rows(jpeg, image);
    jpeg_finish_compress(jpeg);
    return true;
}

static bool encode(const gn_image *image, const gn_encode_desc *desc, gn_encoded *file,
                   gn_error *err)
{
    error_handler handler;
    struct jpeg_compress_struct jpeg = {.err = handle_errors(&handler, err)};
    destination to = {.base = {.init_destination = start_output,
                               .empty_output_buffer = grow,
                               .term_destination = end_output}};
    const bool ok =
        try_encode(&jpeg, &handler, &to, image, desc->quality ? desc->quality : GN_DEFAULT_QUALITY);
    jpeg_destroy_compress(&jpeg);
    if (ok)
        *file = (gn_encoded){to.bytes.items, to.bytes.count};
    else
        free(to.bytes.items);
    return ok;
}

const gn_codec gn_jpeg_codec = {
    .name = "JPEG",
    .extensions = {".jpg", ".jpeg"},
    .recognizes = recognizes,
    .decode = decode,
    .for_textures = true,
    .encode = encode,
    .stores = {[GN_UINT8] = true},
};
