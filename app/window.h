/* The part of a directional light's map that casts the shadows which the camera sees. Above a
 * wide floor it is a small one, and the whole map would show nothing worth seeing. */
#pragma once

#include "image.h"

typedef struct app_window {
    app_rect texels;  /* a square */
    gn_camera camera; /* the light's view of just that square */
} app_window;

/* `light` counts from 0. Gives the whole map unless the light is directional and the part small. */
bool app_find_window(gn_renderer *renderer, const gn_frame_desc *frame, int light,
                     const gn_map_info *map, app_window *window, gn_error *err);
