#include "app/pictures/canvas.h"

#include "base/assert.h"
#include "base/scalar.h"

#include <string.h>

app_color app_color_mix(app_color from, app_color to, double share)
{
    app_color mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        const double a = from >> shift & 255, b = to >> shift & 255;
        mixed |= (app_color)(a + (b - a) * share + 0.5) << shift;
    }
    return mixed;
}

static app_rect clip(const gn_image *canvas, app_rect rect)
{
    const int x = GN_MAX(rect.x, 0), y = GN_MAX(rect.y, 0);
    return (app_rect){x, y, GN_MIN(rect.x + rect.width, canvas->width) - x,
                      GN_MIN(rect.y + rect.height, canvas->height) - y};
}

static uint8_t *pixel_at(const gn_image *image, int x, int y)
{
    GN_ASSERT(image->channels == 4 && image->type == GN_UINT8 && image->stride == 0);
    return (uint8_t *)image->pixels + 4 * ((size_t)y * (size_t)image->width + (size_t)x);
}

static void blend(uint8_t *pixel, const uint8_t rgb[3], unsigned alpha)
{
    if (alpha == UINT8_MAX) {
        memcpy(pixel, rgb, 3);
        pixel[3] = UINT8_MAX;
        return;
    }
    for (int c = 0; c < 4; c++)
        pixel[c] =
            (uint8_t)(((c < 3 ? rgb[c] : 255) * alpha + pixel[c] * (255 - alpha) + 127) / 255);
}

void app_fill_masked(gn_image *canvas, app_rect rect, app_color color, const uint8_t *mask)
{
    const uint8_t rgb[] = {(uint8_t)(color >> 24), (uint8_t)(color >> 16), (uint8_t)(color >> 8)};
    const unsigned alpha = color & 0xff;
    const app_rect seen = clip(canvas, rect);
    for (int y = seen.y; y < seen.y + seen.height; y++)
        for (int x = seen.x; x < seen.x + seen.width; x++)
            blend(pixel_at(canvas, x, y), rgb,
                  mask ? alpha * mask[(y - rect.y) * rect.width + x - rect.x] / 255 : alpha);
}

void app_fill(gn_image *canvas, app_rect rect, app_color color)
{
    app_fill_masked(canvas, rect, color, NULL);
}

/* The columns or rows of the source that one pixel of the target covers; at least one. */
typedef struct span {
    int first, end;
} span;

static span source_span(int index, int target_size, int source_size)
{
    const int first = (int)((int64_t)index * source_size / target_size);
    return (span){first, GN_MAX((int)((index + 1LL) * source_size / target_size), first + 1)};
}

static void blend_mean(uint8_t *pixel, const gn_image *image, span columns, span rows)
{
    uint64_t sums[4] = {0};
    for (int y = rows.first; y < rows.end; y++) {
        for (int x = columns.first; x < columns.end; x++) {
            const uint8_t *source = pixel_at(image, x, y);
            for (int c = 0; c < 4; c++)
                sums[c] += (uint64_t)source[3] * (c < 3 ? source[c] : 1);
        }
    }
    if (sums[3] == 0)
        return;
    const uint8_t rgb[] = {(uint8_t)(sums[0] / sums[3]), (uint8_t)(sums[1] / sums[3]),
                           (uint8_t)(sums[2] / sums[3])};
    const uint64_t count = (uint64_t)(columns.end - columns.first) * (rows.end - rows.first);
    blend(pixel, rgb, (unsigned)(sums[3] / count));
}

void app_blit(gn_image *canvas, app_rect rect, const gn_image *image)
{
    const app_rect seen = clip(canvas, rect);
    const bool same_size = rect.width == image->width && rect.height == image->height;
    for (int y = seen.y; y < seen.y + seen.height; y++) {
        const span rows = source_span(y - rect.y, rect.height, image->height);
        for (int x = seen.x; x < seen.x + seen.width; x++) {
            if (same_size) {
                const uint8_t *source = pixel_at(image, x - rect.x, rows.first);
                blend(pixel_at(canvas, x, y), source, source[3]);
            } else {
                blend_mean(pixel_at(canvas, x, y), image,
                           source_span(x - rect.x, rect.width, image->width), rows);
            }
        }
    }
}
