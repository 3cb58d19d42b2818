/* Arbitrary output variables (AOVs): the outputs of a frame by name, such as "depth" or "light:2".
 */
#pragma once

#include "app/pictures/grey_scale.h"

typedef struct app_aov_type {
    const char *name;
    const char *help;
    gn_output_kind kind;
    bool per_light;
    /* A light's depth map rather than an output of the camera. `kind` then only has the same sort
     * of pixels: distances, or for a raw map values from 0 to 1. */
    bool is_map;
} app_aov_type;

/* The types from index 0, which is the picture itself; NULL past the last. */
const app_aov_type *app_aov_type_get(size_t index);

/* The id of a scene's light, from its place among them, which counts from 0. Past the last, it is
 * an id that the library refuses. */
gn_id app_light_id(const gn_scene *scene, int light);

typedef struct app_aov {
    const app_aov_type *type;
    int light;   /* among the scene's lights, from 0 */
    int face;    /* of a point light: 1 to 6, or 0 for all */
    int cascade; /* of a map: from 1, or 0 for the light's classic map */
} app_aov;

/* Reads NAME, NAME:LIGHT or NAME:LIGHT:PART. A part is a face (+x, -x, +y, -y, +z or -z) or the
 * number of a cascade, from 0. */
bool app_aov_parse(const char *text, app_aov *aov, gn_error *err);

/* What to ask the library for, if the AOV is a map. `light` is the id of its light. */
gn_map_desc app_aov_map(const app_aov *aov, gn_id light);
app_grey_scale app_raw_map_scale(const gn_map_info *map);

/* One output to draw. */
typedef struct app_layer {
    app_aov aov;
    bool floats;          /* colours and visibility as floats rather than bytes */
    gn_image image;       /* the result; the caller frees its pixels, also after a failure */
    bool ranked;          /* greys are to follow the ranks of distances, so that all get used */
    app_grey_scale scale; /* of a picture of distances, once it has been visualized */
} app_layer;

/* Draws all layers from one frame, whose own outputs are not used. Layers that have pixels from
 * an earlier call are given new ones. A point light's six maps lie one below the other. */
bool app_render_layers(gn_renderer *renderer, const gn_frame_desc *frame, app_layer *layers,
                       size_t count, gn_error *err);

/* The two halves of app_render_layers. The first gives pixels to the layers that are not maps, and
 * makes them the frame's outputs; `outputs` has room for `count`. */
bool app_layers_prepare(gn_frame_desc *frame, app_layer *layers, size_t count, gn_output *outputs,
                        gn_error *err);
bool app_layers_draw(gn_renderer *renderer, const gn_frame_desc *frame, app_layer *layers,
                     size_t count, gn_error *err);

/* Replaces the image of a layer drawn without `floats` by 8-bit pixels to look at: distances
 * stretched from white (near) to dark, normals and ids as colours, six faces in two rows. With
 * `rgba` the result has four channels; otherwise grey stays grey. The layer needs no `aov`. */
bool app_layer_visualize(app_layer *layer, bool rgba, gn_error *err);
