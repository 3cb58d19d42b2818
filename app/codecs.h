/* The file formats behind image.h. The caller frees the pixels of a decoder that fails. */
#pragma once

#include "image.h"

bool app_png_encode(const app_image *image, app_bytes *file, gn_error *err);
bool app_jpeg_encode(const app_image *image, int quality, app_bytes *file, gn_error *err);
bool app_exr_encode(const app_image *image, app_bytes *file, gn_error *err);
bool app_npy_encode(const app_image *image, app_bytes *file, gn_error *err);

bool app_png_decode(app_bytes file, app_image *image, gn_error *err);
bool app_jpeg_decode(app_bytes file, app_image *image, gn_error *err);
bool app_exr_decode(app_bytes file, app_image *image, gn_error *err);
bool app_npy_decode(app_bytes file, app_image *image, gn_error *err);

/* Like malloc, but on huge pages when large: page faults would cost more than the encoding. */
void *app_alloc_large(size_t size);

/* Checks a size that a file claims, before anything is allocated for it. */
bool app_image_set_size(app_image *image, int64_t width, int64_t height, gn_error *err);

/* For 8-bit RGBA. */
bool app_image_is_opaque(const app_image *image);
