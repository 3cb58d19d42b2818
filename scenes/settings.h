/* Defaults and validation of what a frame is given. */
#pragma once

#include "gnomon.h"

/* Fills in the size, the samples and the bound on memory, and validates every field. The zeros in
 * `shadow` stay, to be merged with each light's. */
bool gn_settings_resolve(gn_settings *settings, gn_error *err);

bool gn_shadow_validate(const gn_shadow_desc *shadow, gn_error *err);

/* The frame's fields where they are set, else the light's; zero where neither is. */
gn_shadow_desc gn_shadow_merge(const gn_shadow_desc *frame, const gn_shadow_desc *light);

/* Fills in `up` and `fov`, and validates every field. */
bool gn_camera_resolve(gn_camera *camera, gn_error *err);
