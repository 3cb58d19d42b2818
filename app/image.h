/* Pictures in memory, and their files. */
#pragma once

#include "gnomon.h"

typedef enum app_sample { APP_U8, APP_U16, APP_U32, APP_F32 } app_sample;

/* Rows run from the top, without padding. Free `pixels` with free(). */
typedef struct app_image {
    void *pixels;
    int width, height;
    int channels; /* grey, RGB or RGBA: 1, 3 or 4 */
    app_sample sample;
} app_image;

/* Allocates the pixels of an image whose other fields are set. */
bool app_image_alloc(app_image *image, gn_error *err);
size_t app_image_pixel_count(const app_image *image);
size_t app_image_pixel_size(const app_image *image);

typedef enum app_format { APP_PNG, APP_JPEG, APP_EXR, APP_NPY } app_format;

/* The format that a path's extension names. */
bool app_format_of(const char *path, app_format *format, gn_error *err);

/* EXR and NumPy files hold floats, for programs; PNG and JPEG hold bytes, for the eye. */
bool app_format_is_data(app_format format);

/* Writes the file whole or not at all; "-" is standard output. PNG takes 8 or 16 bits, JPEG 8 and
 * EXR 32. An alpha channel that is opaque everywhere is left out of a PNG. */
bool app_image_write(const app_image *image, const char *path, app_format format, gn_error *err);
