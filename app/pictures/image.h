/* What the commands add to the library's images: cropping, and files named on the command line.
 * The commands' images never have padded rows. */
#pragma once

#include "app/file.h"

size_t app_image_pixel_count(const gn_image *image);

/* Frees the pixels of `image` and puts `other` in its place. */
void app_image_replace(gn_image *image, gn_image other);

/* Gives `image` this shape, and pixels. Those that it has are kept if they fit, which saves their
 * page faults from frame to frame. */
bool app_image_reserve(gn_image *image, gn_image shape, gn_error *err);

typedef struct app_rect {
    int x, y, width, height;
} app_rect;

/* Copies a part that lies inside the image into a new one. */
bool app_image_crop(const gn_image *image, app_rect rect, gn_image *part, gn_error *err);

/* Crops the image in place. */
bool app_image_cut(gn_image *image, app_rect rect, gn_error *err);

/* The format to write that a path's extension names. A stream without one gets PNG. */
bool app_format_of(const char *path, gn_image_format *format, gn_error *err);

/* The same, but it refuses the data formats. */
bool app_picture_format_of(const char *path, gn_image_format *format, gn_error *err);

/* Whether the format holds floats for programs (EXR, NumPy), rather than bytes to look at. */
bool app_format_is_data(gn_image_format format);

/* gn_image_encode, for app_files_write. */
bool app_image_encode(const gn_image *image, gn_image_format format, int quality, app_bytes *file,
                      gn_error *err);

/* As gn_image_save and gn_image_load, but the path may be "-" or a pipe, and an interrupt leaves
 * no temporary file behind. */
bool app_image_write(const gn_image *image, const char *path, gn_image_format format,
                     gn_error *err);
bool app_image_read(const char *path, gn_image *image, gn_image_format *format, gn_error *err);
