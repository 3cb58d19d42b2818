/* Drawing labels and panels on an 8-bit RGBA image. Everything is clipped to the image. */
#pragma once

#include "app/pictures/image.h"

/* 0xRRGGBBAA in sRGB; alpha blends with what is there. */
typedef uint32_t app_color;

/* Each channel, `share` of the way from one colour to the other. */
app_color app_color_mix(app_color from, app_color to, double share);

void app_fill(gn_image *canvas, app_rect rect, app_color color);

/* `mask` scales the alpha, with one byte for each pixel of `rect`. */
void app_fill_masked(gn_image *canvas, app_rect rect, app_color color, const uint8_t *mask);

/* Copies an 8-bit RGBA image into `rect`, over what is there. Enlarging repeats pixels, and
 * shrinking averages them. */
void app_blit(gn_image *canvas, app_rect rect, const gn_image *image);

/* One line of anti-aliased UTF-8 text in a built-in font. The line is `size` pixels high, and
 * (x, y) is its top left corner. Both return its width. */
int app_text(gn_image *canvas, int x, int y, int size, app_color color, const char *text);
int app_text_width(int size, const char *text);
