/* The maps that a light's shadows are made with, as labelled pictures: its one classic map, the six
 * faces of its cube, or its cascades. A light that has none of these shows its classic map. */
#pragma once

#include "app/pictures/aov.h"

typedef struct app_light_maps {
    int light;        /* from 0 */
    gn_id id;         /* of that light */
    gn_map_info info; /* of the first map */
    int count;
    gn_camera cameras[GN_MAX_CASCADES]; /* that see what each picture shows */
    app_rect texels;                    /* the square of each map that is shown */
} app_light_maps;

bool app_light_maps_find(const gn_frame_desc *frame, int light, app_light_maps *maps,
                         gn_error *err);

/* Shows only about `side` texels around the texel (x, y) of a directional light's single map. Does
 * nothing for other maps, or for a part that is more than half as wide as the map. */
bool app_light_maps_crop(app_light_maps *maps, double x, double y, double side, gn_error *err);

/* Whether the light's technique reads maps at all, be they these or levels that follow the pixels.
 */
bool app_light_has_texels(const gn_map_info *map);

typedef struct app_map_name {
    char text[24];
} app_map_name;

/* Such as "+X" or "cascade 2", for an index from 0; empty if there is only one map. */
app_map_name app_light_maps_name(const app_light_maps *maps, int index);

/* These two give an RGBA picture that is about `height` pixels high, with the maps side by side.
 * The first shows their depths: the caller sets the layer's `ranked`. The second shows the scene as
 * the light sees it, without shadows. */
bool app_light_maps_draw(gn_renderer *renderer, gn_frame_desc frame, const app_light_maps *maps,
                         bool raw, int height, app_layer *layer, gn_error *err);
bool app_light_maps_draw_views(gn_renderer *renderer, gn_frame_desc frame,
                               const app_light_maps *maps, int height, gn_image *image,
                               gn_error *err);
