#include "codecs.h"
#include "path.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static const struct {
    const char *extensions[2];
    const char *signature;
    bool (*decode)(app_bytes file, app_image *image, gn_error *err);
} FORMATS[] = {
    [APP_PNG] = {{".png"}, "\x89PNG", app_png_decode},
    [APP_JPEG] = {{".jpg", ".jpeg"}, "\xff\xd8\xff", app_jpeg_decode},
    [APP_EXR] = {{".exr"}, "\x76\x2f\x31\x01", app_exr_decode},
    [APP_NPY] = {{".npy"}, "\x93NUMPY", app_npy_decode},
};

void *app_alloc_large(size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    if (size < HUGE_PAGE)
        return malloc(size);
    void *block;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0)
        return NULL;
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

size_t app_image_pixel_count(const app_image *image)
{
    return (size_t)image->width * (size_t)image->height;
}

size_t app_image_pixel_size(const app_image *image)
{
    static const size_t sizes[] = {[APP_U8] = 1, [APP_U16] = 2, [APP_U32] = 4, [APP_F32] = 4};
    return sizes[image->sample] * (size_t)image->channels;
}

bool app_image_alloc(app_image *image, gn_error *err)
{
    image->pixels = app_alloc_large(app_image_pixel_count(image) * app_image_pixel_size(image));
    return image->pixels || APP_FAIL_MEMORY(err);
}

void app_image_replace(app_image *image, app_image other)
{
    free(image->pixels);
    *image = other;
}

bool app_image_crop(const app_image *image, app_rect rect, app_image *part, gn_error *err)
{
    *part = *image;
    part->width = rect.width;
    part->height = rect.height;
    part->cube = false;
    if (!app_image_alloc(part, err))
        return false;
    const size_t size = app_image_pixel_size(image);
    for (size_t y = 0; y < (size_t)rect.height; y++)
        memcpy((char *)part->pixels + y * rect.width * size,
               (const char *)image->pixels + ((rect.y + y) * image->width + rect.x) * size,
               rect.width * size);
    return true;
}

bool app_image_cut(app_image *image, app_rect rect, gn_error *err)
{
    app_image part;
    if (!app_image_crop(image, rect, &part, err))
        return false;
    app_image_replace(image, part);
    return true;
}

bool app_image_is_opaque(const app_image *image)
{
    const uint8_t *rgba = image->pixels;
    uint32_t all = UINT32_MAX;
    for (size_t i = 0, count = app_image_pixel_count(image); i < count; i++) {
        uint32_t pixel;
        memcpy(&pixel, rgba + 4 * i, sizeof pixel);
        all &= pixel;
    }
    return ((const uint8_t *)&all)[3] == UINT8_MAX;
}

static void drop_opaque_alpha(app_image *image)
{
    if (image->sample != APP_U8 || image->channels != 4 || !app_image_is_opaque(image))
        return;
    uint8_t *bytes = image->pixels;
    for (size_t i = 0, count = app_image_pixel_count(image); i < count; i++)
        memmove(bytes + 3 * i, bytes + 4 * i, 4); /* one move; the next pixel covers its alpha */
    image->channels = 3;
}

bool app_image_set_size(app_image *image, int64_t width, int64_t height, gn_error *err)
{
    /* Six faces of the largest map are taller than any picture. */
    const int64_t max_height =
        width <= GN_MAX_SHADOW_SIZE ? (int64_t)6 * GN_MAX_SHADOW_SIZE : GN_MAX_PICTURE_SIDE;
    if (width < 1 || height < 1 || width > GN_MAX_PICTURE_SIDE || height > max_height)
        return APP_FAIL(err, GN_ERR_LIMIT, "%lldx%lld pixels: each side must be from 1 to %d",
                        (long long)width, (long long)height, GN_MAX_PICTURE_SIDE);
    image->width = (int)width;
    image->height = (int)height;
    return true;
}

bool app_format_of(const char *path, app_format *format, gn_error *err)
{
    for (size_t i = 0; i < APP_COUNT(FORMATS); i++) {
        for (size_t k = 0; k < 2 && FORMATS[i].extensions[k]; k++) {
            if (strcasecmp(app_path_extension(path), FORMATS[i].extensions[k]) == 0) {
                *format = (app_format)i;
                return true;
            }
        }
    }
    *format = APP_PNG;
    return app_file_is_stream(path) ||
           APP_FAIL_USAGE(err, "%s: the name must end in .png, .jpg, .exr or .npy", path);
}

bool app_picture_format_of(const char *path, app_format *format, gn_error *err)
{
    return (app_format_of(path, format, err) && !app_format_is_data(*format)) ||
           APP_FAIL_USAGE(err, "%s: the name must end in .png or .jpg", path);
}

bool app_format_is_data(app_format format)
{
    return format == APP_EXR || format == APP_NPY;
}

bool app_image_encode(app_image *image, app_format format, int quality, app_bytes *file,
                      gn_error *err)
{
    *file = (app_bytes){0};
    switch (format) {
    case APP_PNG:
        drop_opaque_alpha(image);
        return app_png_encode(image, file, err);
    case APP_JPEG:
        return app_jpeg_encode(image, quality, file, err);
    case APP_EXR:
        return app_exr_encode(image, file, err);
    default:
        return app_npy_encode(image, file, err);
    }
}

bool app_image_decode(app_bytes file, app_format format, app_image *image, gn_error *err)
{
    *image = (app_image){0};
    if (FORMATS[format].decode(file, image, err))
        return true;
    app_image_replace(image, (app_image){0});
    return false;
}

bool app_image_write(const app_image *image, const char *path, app_format format, gn_error *err)
{
    app_image copy;
    if (!app_image_crop(image, (app_rect){0, 0, image->width, image->height}, &copy, err))
        return false;
    copy.cube = image->cube;
    app_bytes file;
    const bool ok = app_image_encode(&copy, format, APP_JPEG_QUALITY, &file, err) &&
                    app_file_write(path, file.data, file.size, err);
    free(file.data);
    free(copy.pixels);
    return ok;
}

static bool detect_format(app_bytes file, app_format *format, gn_error *err)
{
    for (size_t i = 0; i < APP_COUNT(FORMATS); i++) {
        *format = (app_format)i;
        if (strncmp(file.data, FORMATS[i].signature, strlen(FORMATS[i].signature)) == 0)
            return true;
    }
    return APP_FAIL_USAGE(err, "not a PNG, JPEG, EXR or NumPy file");
}

bool app_image_read(const char *path, app_image *image, app_format *format, gn_error *err)
{
    app_bytes file;
    if (!app_file_read(path, &file, err))
        return false;
    const bool ok = detect_format(file, format, err) && app_image_decode(file, *format, image, err);
    free(file.data);
    return ok || APP_FAIL(err, err->status, "%s: %s", path, err->message);
}
