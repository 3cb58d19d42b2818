/* NumPy's array format, version 1: a signature, the header's length in two bytes, a Python
 * dictionary padded with spaces, and then the samples. */
#include "codecs.h"
#include "report.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples are copied as they are");

enum { PREFIX_SIZE = 10, HEADER_SIZE = 128 };

static const char *const TYPES[] = {
    [APP_U8] = "'|u1'", [APP_U16] = "'<u2'", [APP_U32] = "'<u4'", [APP_F32] = "'<f4'"};

bool app_npy_encode(const app_image *image, app_bytes *file, gn_error *err)
{
    char shape[48];
    if (image->cube)
        snprintf(shape, sizeof shape, "6, %d, %d", image->width, image->width);
    else if (image->channels > 1)
        snprintf(shape, sizeof shape, "%d, %d, %d", image->height, image->width, image->channels);
    else
        snprintf(shape, sizeof shape, "%d, %d", image->height, image->width);

    const size_t size = app_image_pixel_count(image) * app_image_pixel_size(image);
    char *data = app_alloc_large(HEADER_SIZE + size);
    if (!data)
        return APP_FAIL_MEMORY(err);
    const int length = snprintf(
        data, HEADER_SIZE, "\x93NUMPY%c%c%c%c{'descr': %s, 'fortran_order': False, 'shape': (%s)}",
        1, 0, HEADER_SIZE - PREFIX_SIZE, 0, TYPES[image->sample], shape);
    memset(data + length, ' ', (size_t)(HEADER_SIZE - length));
    data[HEADER_SIZE - 1] = '\n';
    memcpy(data + HEADER_SIZE, image->pixels, size);
    *file = (app_bytes){data, HEADER_SIZE + size};
    return true;
}

static bool read_shape(const char *header, app_image *image, gn_error *err)
{
    int64_t shape[4] = {0, 0, 1};
    int rank = 0;
    for (char *at = strchr(header, '('); at && rank < 4 && (*at == '(' || *at == ','); rank++)
        shape[rank] = strtoll(at + 1, &at, 10);
    image->cube = rank == 3 && shape[0] == 6 && shape[1] == shape[2] && shape[2] > 4 &&
                  shape[2] <= GN_MAX_SHADOW_SIZE;
    if (image->cube) {
        image->channels = 1;
        return app_image_set_size(image, shape[1], 6 * shape[1], err);
    }
    if (rank < 2 || rank > 3 || (shape[2] != 1 && shape[2] != 3 && shape[2] != 4))
        return APP_FAIL_USAGE(err, "the array's shape is not (H, W), (H, W, 3) or (H, W, 4)");
    image->channels = (int)shape[2];
    return app_image_set_size(image, shape[1], shape[0], err);
}

static bool read_type(const char *header, app_image *image, gn_error *err)
{
    for (size_t i = 0; i < APP_COUNT(TYPES); i++) {
        image->sample = (app_sample)i;
        if (strstr(header, TYPES[i]) && strstr(header, "False"))
            return true;
    }
    return APP_FAIL_USAGE(err, "the array is not uint8, uint16, uint32 or float32 in C order");
}

bool app_npy_decode(app_bytes file, app_image *image, gn_error *err)
{
    const unsigned char *data = file.data;
    if (file.size < PREFIX_SIZE || data[6] != 1)
        return APP_FAIL_USAGE(err, "not version 1 of NumPy's format");
    const size_t length = data[8] | (size_t)data[9] << 8;
    if (file.size < PREFIX_SIZE + length)
        return APP_FAIL_USAGE(err, "the file ends inside its header");
    char header[4 * HEADER_SIZE];
    snprintf(header, sizeof header, "%.*s", (int)length, data + PREFIX_SIZE);
    if (!read_type(header, image, err) || !read_shape(header, image, err))
        return false;
    const size_t size = app_image_pixel_count(image) * app_image_pixel_size(image);
    if (file.size - PREFIX_SIZE - length < size)
        return APP_FAIL_USAGE(err, "the file ends inside its array");
    if (!app_image_alloc(image, err))
        return false;
    memcpy(image->pixels, data + PREFIX_SIZE + length, size);
    return true;
}
