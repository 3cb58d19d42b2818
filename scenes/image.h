/* Image files, known by their content: PNG, JPEG, WebP, BMP and TGA. Any other is
 * GN_ERR_UNSUPPORTED. Colour profiles and orientation tags are ignored, as glTF demands. */
#pragma once

#include "scenes/file.h"
#include "scenes/texture.h"

/* Reads the header alone, and refuses a size past the limit. */
bool gn_image_measure(gn_bytes bytes, int *width, int *height, gn_error *err);

/* Begins `texture` and fills in its level 0. On failure nothing is left to release. */
bool gn_image_decode(gn_bytes bytes, gn_texture *texture, bool linear, gn_error *err);
