/* Changes to level 0 of a texture that has been begun but not finished. */
#pragma once

#include "scenes/texture.h"

/* Takes alpha from `mask`, which may be of another size: its alpha if it has any, else its grey. */
void gn_texture_apply_mask(gn_texture *texture, const gn_texture *mask);

void gn_texture_whiten(gn_texture *texture);

/* Turns a grey texture, read as heights, into a normal map. Any other is left alone. */
bool gn_texture_heights_to_normals(gn_texture *texture, gn_error *err);
