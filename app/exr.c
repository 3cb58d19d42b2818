/* OpenEXR through tinyexr, which keeps each channel in a plane of its own. */
#include "codecs.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tinyexr.h>

static const char *const COLOR_NAMES[] = {"R", "G", "B", "A"};

static bool fail_tinyexr(const char *message, gn_status status, gn_error *err)
{
    app_error(err, status, "EXR: %s", message ? message : "the file is damaged");
    FreeEXRErrorMessage(message);
    return false;
}

static const char *channel_name(const app_image *image, int channel)
{
    if (image->channels > 1)
        return COLOR_NAMES[channel];
    if (image->sample == APP_U32)
        return "id";
    return image->distances ? "Z" : "Y";
}

static void copy_channel(void *to, size_t to_step, const void *from, size_t from_step, size_t count)
{
    for (size_t i = 0; i < count; i++)
        memcpy((uint32_t *)to + i * to_step, (const uint32_t *)from + i * from_step, 4);
}

bool app_exr_encode(const app_image *image, app_bytes *file, gn_error *err)
{
    app_image planar = *image;
    if (!app_image_alloc(&planar, err))
        return false;
    const size_t count = app_image_pixel_count(image);
    unsigned char *planes[4];
    EXRChannelInfo channels[4] = {0};
    int types[4];
    for (int i = 0; i < image->channels; i++) {
        const int source = image->channels - 1 - i; /* files list channels by name: A, B, G, R */
        planes[i] = (unsigned char *)planar.pixels + 4 * count * (size_t)i;
        copy_channel(planes[i], 1, (const uint32_t *)image->pixels + source,
                     (size_t)image->channels, count);
        snprintf(channels[i].name, sizeof channels[i].name, "%s", channel_name(image, source));
        types[i] = image->sample == APP_U32 ? TINYEXR_PIXELTYPE_UINT : TINYEXR_PIXELTYPE_FLOAT;
    }
    const EXRImage exr = {.images = planes,
                          .width = image->width,
                          .height = image->height,
                          .num_channels = image->channels};
    const EXRHeader header = {.channels = channels,
                              .pixel_types = types,
                              .requested_pixel_types = types,
                              .num_channels = image->channels,
                              .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP};
    unsigned char *data = NULL;
    const char *message = NULL;
    file->size = SaveEXRImageToMemory(&exr, &header, &data, &message);
    file->data = data;
    free(planar.pixels);
    return file->size > 0 || fail_tinyexr(message, GN_ERR_SYSTEM, err);
}

/* Where each of the image's channels lies among the file's. */
static bool find_channels(const EXRHeader *header, app_image *image, int sources[4], gn_error *err)
{
    for (int c = 0; c < 4 && image->channels == c; c++) {
        for (int i = 0; i < header->num_channels && image->channels == c; i++)
            if (strcmp(header->channels[i].name, COLOR_NAMES[c]) == 0)
                sources[image->channels++] = i;
    }
    if (header->num_channels == 1)
        image->channels = 1;
    if (image->channels != header->num_channels || image->channels == 2 || header->tiled)
        return APP_FAIL_USAGE(err, "EXR: only scan lines of one channel, RGB or RGBA are read");
    image->sample = header->pixel_types[0] == TINYEXR_PIXELTYPE_UINT ? APP_U32 : APP_F32;
    for (int i = 0; i < header->num_channels; i++)
        if (header->pixel_types[i] == TINYEXR_PIXELTYPE_HALF)
            header->requested_pixel_types[i] = TINYEXR_PIXELTYPE_FLOAT;
    return true;
}

static bool decode(app_bytes file, const EXRHeader *header, app_image *image, gn_error *err)
{
    const EXRBox2i *box = &header->data_window;
    int sources[4] = {0};
    if (!app_image_set_size(image, (int64_t)box->max_x - box->min_x + 1,
                            (int64_t)box->max_y - box->min_y + 1, err) ||
        !find_channels(header, image, sources, err) || !app_image_alloc(image, err))
        return false;
    EXRImage exr = {0};
    const char *message = NULL;
    if (LoadEXRImageFromMemory(&exr, header, file.data, file.size, &message) != TINYEXR_SUCCESS)
        return fail_tinyexr(message, GN_ERR_INPUT, err);
    for (int c = 0; c < image->channels; c++)
        copy_channel((uint32_t *)image->pixels + c, (size_t)image->channels, exr.images[sources[c]],
                     1, app_image_pixel_count(image));
    FreeEXRImage(&exr);
    return true;
}

bool app_exr_decode(app_bytes file, app_image *image, gn_error *err)
{
    EXRVersion version;
    EXRHeader header = {0};
    const char *message = NULL;
    const bool parsed =
        ParseEXRVersionFromMemory(&version, file.data, file.size) == TINYEXR_SUCCESS &&
        ParseEXRHeaderFromMemory(&header, &version, file.data, file.size, &message) ==
            TINYEXR_SUCCESS;
    const bool ok =
        parsed ? decode(file, &header, image, err) : fail_tinyexr(message, GN_ERR_INPUT, err);
    FreeEXRHeader(&header);
    return ok;
}
