/* Pictures in memory, and their files. */
#pragma once

#include "file.h"

typedef enum app_sample { APP_U8, APP_U16, APP_U32, APP_F32 } app_sample;

/* Rows run from the top, without padding. Free `pixels` with free(). */
typedef struct app_image {
    void *pixels;
    int width, height;
    int channels; /* grey, RGB or RGBA: 1, 3 or 4 */
    app_sample sample;
    bool distances; /* EXR files name the channel Z rather than Y */
    bool cube;      /* six square faces, one below the other; NumPy files get an axis for them */
} app_image;

/* Allocates the pixels of an image whose other fields are set. */
bool app_image_alloc(app_image *image, gn_error *err);
size_t app_image_pixel_count(const app_image *image);
size_t app_image_pixel_size(const app_image *image);

/* Frees the pixels of `image` and puts `other` in its place. */
void app_image_replace(app_image *image, app_image other);

typedef struct app_rect {
    int x, y, width, height;
} app_rect;

/* Copies a part that lies inside the image into a new one. */
bool app_image_crop(const app_image *image, app_rect rect, app_image *part, gn_error *err);

/* Keeps only that part. */
bool app_image_cut(app_image *image, app_rect rect, gn_error *err);

typedef enum app_format { APP_PNG, APP_JPEG, APP_EXR, APP_NPY } app_format;

enum { APP_JPEG_QUALITY = 92 };

/* The format that a path's extension names. */
bool app_format_of(const char *path, app_format *format, gn_error *err);

/* The same, for what can only be a PNG or a JPEG. */
bool app_picture_format_of(const char *path, app_format *format, gn_error *err);

/* EXR and NumPy files hold floats, for programs; PNG and JPEG hold bytes, for the eye. */
bool app_format_is_data(app_format format);

/* PNG takes 8 or 16 bits and drops an opaque alpha channel, from `image` too. JPEG takes 8
 * bits and a quality from 1 to 100, and puts white behind what is transparent. EXR takes 32. */
bool app_image_encode(app_image *image, app_format format, int quality, app_bytes *file,
                      gn_error *err);
bool app_image_decode(app_bytes file, app_format format, app_image *image, gn_error *err);

/* Writes the file whole or not at all; "-" is standard output. */
bool app_image_write(const app_image *image, const char *path, app_format format, gn_error *err);

/* Tells the format by the file's first bytes. */
bool app_image_read(const char *path, app_image *image, app_format *format, gn_error *err);
