/* Reads OpenEXR through tinyexr, which keeps each channel in a plane of its own. */
#include "codecs.h"
#include "report.h"

#include <string.h>
#include <tinyexr.h>

static const char *const COLOR_NAMES[] = {"R", "G", "B", "A"};

static bool fail_tinyexr(const char *message, gn_error *err)
{
    app_error(err, GN_ERR_INPUT, "EXR: %s", message ? message : "the file is damaged");
    FreeEXRErrorMessage(message);
    return false;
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
        return fail_tinyexr(message, err);
    uint32_t *sample = image->pixels;
    for (size_t i = 0, count = app_image_pixel_count(image); i < count; i++)
        for (int c = 0; c < image->channels; c++)
            memcpy(sample++, exr.images[sources[c]] + 4 * i, 4);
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
    const bool ok = parsed ? decode(file, &header, image, err) : fail_tinyexr(message, err);
    FreeEXRHeader(&header);
    return ok;
}
