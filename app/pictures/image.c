#include "app/pictures/image.h"

#include "app/report.h"
#include "base/assert.h"

#include <stdlib.h>
#include <string.h>

size_t app_image_pixel_count(const gn_image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

void app_image_replace(gn_image *image, gn_image other)
{
    free(image->pixels);
    *image = other;
}

bool app_image_reserve(gn_image *image, gn_image shape, gn_error *err)
{
    if (image->pixels && image->width == shape.width && image->height == shape.height &&
        image->channels == shape.channels && image->type == shape.type)
        return true;
    app_image_replace(image, shape);
    return gn_image_alloc(image, err);
}

bool app_image_crop(const gn_image *image, app_rect rect, gn_image *part, gn_error *err)
{
    GN_ASSERT(image->stride == 0 && rect.x >= 0 && rect.x + rect.width <= image->width &&
              rect.y >= 0 && rect.y + rect.height <= image->height);
    *part = *image;
    part->width = rect.width;
    part->height = rect.height;
    part->cube = false;
    if (!gn_image_alloc(part, err))
        return false;
    const size_t size = gn_image_pixel_size(image);
    for (size_t y = 0; y < (size_t)rect.height; y++)
        memcpy((char *)part->pixels + y * rect.width * size,
               (const char *)image->pixels + ((rect.y + y) * image->width + rect.x) * size,
               rect.width * size);
    return true;
}

bool app_image_cut(gn_image *image, app_rect rect, gn_error *err)
{
    gn_image part;
    if (!app_image_crop(image, rect, &part, err))
        return false;
    app_image_replace(image, part);
    return true;
}

bool app_format_of(const char *path, gn_image_format *format, gn_error *err)
{
    *format = gn_image_format_of(path);
    if (gn_image_format_stores(*format, GN_UINT8) || app_format_is_data(*format))
        return true;
    *format = GN_IMAGE_PNG;
    return app_file_is_stream(path) ||
           APP_FAIL_USAGE(err, "%s: the name must end in .png, .jpg, .webp, .exr or .npy", path);
}

bool app_picture_format_of(const char *path, gn_image_format *format, gn_error *err)
{
    return (app_format_of(path, format, err) && !app_format_is_data(*format)) ||
           APP_FAIL_USAGE(err, "%s: the name must end in .png, .jpg or .webp", path);
}

bool app_format_is_data(gn_image_format format)
{
    return gn_image_format_stores(format, GN_FLOAT32);
}

bool app_image_encode(const gn_image *image, gn_image_format format, int quality, app_bytes *file,
                      gn_error *err)
{
    file->data = gn_image_encode(image, &(gn_encode_desc){format, quality}, &file->size, err);
    return file->data != NULL;
}

bool app_image_write(const gn_image *image, const char *path, gn_image_format format, gn_error *err)
{
    app_bytes file;
    const bool ok = app_image_encode(image, format, 0, &file, err) &&
                    app_file_write(path, file.data, file.size, err);
    free(file.data);
    return ok;
}

bool app_image_read(const char *path, gn_image *image, gn_image_format *format, gn_error *err)
{
    app_bytes file;
    if (!app_file_read(path, &file, err))
        return false;
    const bool ok = gn_image_decode(file.data, file.size, image, format, err);
    free(file.data);
    return ok || GN_FAIL(err, err->status, "%s: %s", path, err->message);
}
