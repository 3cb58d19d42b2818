#include "canvas.h"
#include "codecs.h"
#include "report.h"

#include <stdlib.h>
#include <turbojpeg.h>

static bool encode(const app_image *image, int quality, app_bytes *file, gn_error *err)
{
    /* Colour keeps its full resolution: renders have sharp, saturated edges. */
    const int sampling = image->channels == 1 ? TJSAMP_GRAY : TJSAMP_444;
    const int layouts[] = {[1] = TJPF_GRAY, [3] = TJPF_RGB, [4] = TJPF_RGBX};
    unsigned long size = tjBufSize(image->width, image->height, sampling);
    unsigned char *data = malloc(size);
    tjhandle encoder = tjInitCompress();
    const bool ok = data && encoder &&
                    tjCompress2(encoder, image->pixels, image->width, 0, image->height,
                                layouts[image->channels], &data, &size, sampling, quality,
                                TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) == 0;
    tjDestroy(encoder);
    if (!ok) {
        free(data);
        return APP_FAIL_MEMORY(err);
    }
    *file = (app_bytes){data, size};
    return true;
}

bool app_jpeg_encode(const app_image *image, int quality, app_bytes *file, gn_error *err)
{
    if (image->channels != 4 || app_image_is_opaque(image))
        return encode(image, quality, file, err);
    app_image flat = *image;
    if (!app_image_alloc(&flat, err))
        return false;
    const app_rect whole = {0, 0, flat.width, flat.height};
    app_fill(&flat, whole, 0xffffffff);
    app_blit(&flat, whole, image);
    const bool ok = encode(&flat, quality, file, err);
    free(flat.pixels);
    return ok;
}

static bool decode(tjhandle decoder, app_bytes file, app_image *image, gn_error *err)
{
    int width = 0, height = 0, sampling, color_space;
    image->channels = 4;
    if (tjDecompressHeader3(decoder, file.data, file.size, &width, &height, &sampling,
                            &color_space) == 0) {
        if (!app_image_set_size(image, width, height, err) || !app_image_alloc(image, err))
            return false;
        if (tjDecompress2(decoder, file.data, file.size, image->pixels, 0, 0, 0, TJPF_RGBA,
                          TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING) == 0)
            return true;
    }
    return APP_FAIL_USAGE(err, "JPEG: %s", tjGetErrorStr2(decoder));
}

bool app_jpeg_decode(app_bytes file, app_image *image, gn_error *err)
{
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return APP_FAIL_MEMORY(err);
    const bool ok = decode(decoder, file, image, err);
    tjDestroy(decoder);
    return ok;
}
