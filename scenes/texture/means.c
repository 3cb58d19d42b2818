#include "scenes/texture/means.h"

gn_rgb gn_map_mean(const gn_texture *textures, const gn_material *material, gn_map map,
                   float *alpha)
{
    const gn_id id = material->maps[map].texture;
    *alpha = 1;
    if (!id)
        return (gn_rgb){1, 1, 1};
    const gn_texture *texture = &textures[id - 1];
    int last = 0; /* the level of one texel, which an atlas leaves out of `level_count` */
    while (texture->level_starts[last + 1] != 0)
        last++;
    return gn_texture_color(texture, texture->level_starts[last], alpha);
}

float gn_material_mean_metallic(const gn_texture *textures, const gn_material *material)
{
    if (material->specular_glossiness)
        return 0;
    float alpha;
    return material->metallic * gn_map_mean(textures, material, GN_MAP_METAL_ROUGHNESS, &alpha).b;
}

gn_rgb gn_material_mean(const gn_texture *textures, const gn_material *material, float *opacity)
{
    float alpha;
    const gn_rgb mean = gn_map_mean(textures, material, GN_MAP_COLOR, &alpha);
    if (material->alpha_mode == GN_ALPHA_OPAQUE ||
        (material->alpha_mode == GN_ALPHA_CUTOUT && material->alpha_cutoff == 0))
        *opacity = 1;
    else if (material->alpha_mode == GN_ALPHA_CUTOUT)
        *opacity = material->alpha >= material->alpha_cutoff ? alpha : 0;
    else
        *opacity = material->alpha * alpha;
    return gn_rgb_mul(material->color, mean);
}
