/* What explains a picture of hours of sun: the colour for each value, and a footer with those
 * colours, the place, the dates and a north arrow. */
#pragma once

#include "app/pictures/canvas.h"
#include "app/sun/map.h"

#define APP_SUN_PAPER 0xffffffffU
#define APP_SUN_INK 0x22262effU

/* For a share of the hours at the top of the legend. It runs from night blue to sunlight, and grows
 * lighter all the way, so it also reads in grey. */
app_color app_sun_color(double share);

/* Covers the bottom of `picture`. The legend ends at `most` hours. */
void app_sun_footer_draw(gn_image *picture, const app_sun_map *map,
                         const gn_camera_matrices *camera, double most);
