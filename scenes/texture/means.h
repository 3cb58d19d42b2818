/* What a material looks like from so far away that each of its maps is one colour. */
#pragma once

#include "scenes/texture/texture.h"

static inline gn_rgb gn_rgb_mul(gn_rgb a, gn_rgb b)
{
    return (gn_rgb){a.r * b.r, a.g * b.g, a.b * b.b};
}

/* The mean of a map's colours, in linear light, and in `*alpha` that of its alpha. A map that the
 * material lacks is opaque white. `textures` are the scene's. */
gn_rgb gn_map_mean(const gn_texture *textures, const gn_material *material, gn_map map,
                   float *alpha);

/* 0 for a material that is given by its specular colour and glossiness. */
float gn_material_mean_metallic(const gn_texture *textures, const gn_material *material);

/* The base colour times its map's mean, and in `*opacity` how much of its area it covers. */
gn_rgb gn_material_mean(const gn_texture *textures, const gn_material *material, float *opacity);
