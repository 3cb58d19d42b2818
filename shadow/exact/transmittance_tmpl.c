#include "shadow/exact/transmittance.h"

#include "fragments/attenuation.h"
#include "raster/texel.h"
#include "raster/weights.h"
#include "scenes/texture/means.h"

/* Even clear glass turns back about 4% of the light at each of its two faces. */
#define CLEAREST_GLASS 0.92f

/* Points on an instance's triangles. */
typedef struct points {
    const gn_draw_list *list;
    const gn_instance *instance;
    gn_vi vertices[3];
    gn_vf weights[2]; /* of vertices 1 and 2 */
    gn_vf color[4];   /* the vertices', or white */
} points;

/* Interpolates two neighbouring components of an attribute with `width` floats per vertex. */
GN_INLINE void interpolate(const points *p, const float *attribute, int width, gn_vf out[2])
{
    gn_vi at[3][2];
    for (int k = 0; k < 3; k++)
        gn_gather2(attribute, p->vertices[k] * width, at[k]);
    for (int c = 0; c < 2; c++)
        out[c] = (gn_vf)at[0][c] + (p->weights[0] * ((gn_vf)at[1][c] - (gn_vf)at[0][c]) +
                                    p->weights[1] * ((gn_vf)at[2][c] - (gn_vf)at[0][c]));
}

GN_INLINE const gn_texture *texture_of(const points *p, gn_map map)
{
    const gn_id id = p->instance->material->maps[map].texture;
    return id ? &p->list->textures[id - 1] : NULL;
}

GN_INLINE gn_texel_quad locate(const points *p, gn_map map, const gn_texture *texture)
{
    const gn_sampler *sampler = &p->instance->material->maps[map];
    const float *uvs = p->instance->mesh->uvs[sampler->uv_set];
    gn_vf uv[2] = {0};
    if (uvs)
        interpolate(p, uvs, 2, uv);
    gn_uv_transform(sampler, true, &uv[0], &uv[1]);
    gn_texel_quad quad;
    gn_texel_quad_locate(&quad, sampler, gn_splati(0), gn_splati(texture->width),
                         gn_splati(texture->height), gn_splati(-1),
                         gn_wrapped(uv[0], sampler->wrap_u), gn_wrapped(uv[1], sampler->wrap_v));
    return quad;
}

/* A map's red, green and blue in linear light; white without the map. */
static gn_v3 read_map(const points *p, gn_map map)
{
    const gn_texture *texture = texture_of(p, map);
    if (!texture)
        return gn_v3_grey(gn_splat(1));
    const gn_texel_quad quad = locate(p, map, texture);
    gn_vi top[2], bottom[2];
    gn_gather2(texture->texels, quad.top, top);
    gn_gather2(texture->texels, quad.bottom, bottom);
    gn_vf c[3];
    for (int k = 0; k < 3; k++) {
        c[k] = gn_mix(gn_mix(gn_field(top[0], 8 * k, 8), gn_field(top[1], 8 * k, 8), quad.across),
                      gn_mix(gn_field(bottom[0], 8 * k, 8), gn_field(bottom[1], 8 * k, 8),
                             quad.across),
                      quad.down) *
               (1.0f / 255);
        c[k] = texture->linear ? c[k] : gn_srgb_decode(c[k]);
    }
    return (gn_v3){c[0], c[1], c[2]};
}

/* The share of the surface that is there at all. */
GN_INLINE gn_vf coverage(const points *p)
{
    const gn_material *m = p->instance->material;
    if (m->alpha_mode == GN_ALPHA_OPAQUE)
        return gn_splat(1);
    const gn_texture *texture = texture_of(p, GN_MAP_COLOR);
    gn_vf alpha = p->color[3] * m->alpha;
    if (texture && !texture->opaque) {
        const gn_texel_quad quad = locate(p, GN_MAP_COLOR, texture);
        alpha *= gn_texel_quad_read_bytes(texture->alphas, &quad) / 255.0f;
    }
    return m->alpha_mode == GN_ALPHA_CUTOUT ? gn_keep(alpha >= m->alpha_cutoff, gn_splat(1))
                                            : gn_saturate(alpha);
}

/* What glass lets through: light of its base colour, as far as it is not metal. Light
 * passes two faces of a volume, and each stands for half of its thickness. */
static gn_v3 through_glass(const points *p)
{
    const gn_material *m = p->instance->material;

    gn_v3 tint = gn_v3_mul(read_map(p, GN_MAP_COLOR), gn_v3_rgb(m->color));
    tint = gn_v3_mul(tint, (gn_v3){p->color[0], p->color[1], p->color[2]});
    const gn_vf metal =
        m->specular_glossiness ? gn_splat(0) : read_map(p, GN_MAP_METAL_ROUGHNESS).z * m->metallic;
    tint = gn_v3_scale(tint, read_map(p, GN_MAP_TRANSMISSION).x * (1.0f - metal) *
                                 (m->transmission * CLEAREST_GLASS));
    if (gn_material_attenuates(m)) {
        const gn_vf half =
            read_map(p, GN_MAP_THICKNESS).y * (gn_instance_thickness(p->instance) / 2);
        tint = gn_v3_mul(tint, gn_attenuation(p->list, m, half));
    }
    return (gn_v3){gn_saturate(tint.x), gn_saturate(tint.y), gn_saturate(tint.z)};
}

GN_INLINE void place_on_triangles(points *p, gn_vi triangles, const gn_vf edges[3])
{
    const gn_mesh *mesh = p->instance->mesh;
    gn_triangle_vertices(&mesh->geometry, triangles, p->vertices);
    const gn_vf per_sum = 1.0f / (edges[0] + edges[1] + edges[2]);
    for (int k = 0; k < 2; k++)
        p->weights[k] = gn_saturate(edges[k + 1] * per_sum);
    for (int c = 0; mesh->colors && c < 4; c += 2)
        interpolate(p, mesh->colors + c, 4, p->color + c);
}

gn_v3 gn_transmittance(const gn_draw_list *list, const gn_instance *instance, gn_vi triangles,
                       const gn_vf edges[3])
{
    points p;
    p.list = list;
    p.instance = instance;
    for (int c = 0; c < 4; c++)
        p.color[c] = gn_splat(1);
    if (!gn_transmittance_is_even(instance))
        place_on_triangles(&p, triangles, edges);
    const gn_vf covered = coverage(&p);
    const gn_v3 past = gn_v3_grey(1.0f - covered);
    return instance->material->transmission > 0 ? gn_v3_step(past, through_glass(&p), covered)
                                                : past;
}

gn_mean_glass gn_mean_glass_of(const gn_draw_list *list, const gn_material *m, float scale)
{
    if (!(m->transmission > 0))
        return (gn_mean_glass){0};
    const gn_texture *textures = list->textures;
    float alpha;
    const float metal = gn_material_mean_metallic(textures, m);
    const float share =
        gn_map_mean(textures, m, GN_MAP_TRANSMISSION, &alpha).r * (1 - metal) * m->transmission;
    gn_v3 tint = gn_v3_rgb(gn_material_mean(textures, m, &alpha));
    if (gn_material_attenuates(m)) {
        const float thickness =
            m->volume_thickness * gn_map_mean(textures, m, GN_MAP_THICKNESS, &alpha).g;
        tint = gn_v3_mul(tint, gn_attenuation(list, m, gn_splat(thickness * scale)));
    }
    const float unabsorbed = gn_v3_mean(tint)[0];
    return (gn_mean_glass){share * unabsorbed * CLEAREST_GLASS, share * (1 - unabsorbed)};
}
