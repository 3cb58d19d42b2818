#include "render/sample.h"

GN_INLINE gn_uv transformed(const float m[2][3], const gn_uv *at)
{
    return (gn_uv){
        at->u * m[0][0] + at->v * m[0][1] + m[0][2], at->u * m[1][0] + at->v * m[1][1] + m[1][2],
        at->du_dx * m[0][0] + at->dv_dx * m[0][1],   at->du_dx * m[1][0] + at->dv_dx * m[1][1],
        at->du_dy * m[0][0] + at->dv_dy * m[0][1],   at->du_dy * m[1][0] + at->dv_dy * m[1][1]};
}

/* As in OpenGL: by the longer of a pixel's two sides. A float's bits are a piecewise linear
 * logarithm, good to a twentieth of a level here. */
GN_INLINE gn_vf level_of_detail(const gn_texture *texture, const gn_uv *at)
{
    const float width = (float)texture->width, height = (float)texture->height;
    const gn_vf ux = at->du_dx * width, vx = at->dv_dx * height, uy = at->du_dy * width,
                vy = at->dv_dy * height;
    const gn_vf squared = gn_at_least(gn_max(ux * ux + vx * vx, uy * uy + vy * vy), 1);
    return gn_min(gn_to_float((gn_vi)squared - 0x3f800000) * 0x1p-24f,
                  gn_splat((float)(texture->level_count - 1)));
}

/* Finds the texels in the level below each lane's detail or, with `second`, in the one above. */
GN_INLINE void locate_level(const gn_texture *texture, gn_sampler sampler, const gn_uv *at,
                            const gn_vf *details, int vectors, bool second, gn_quad *restrict quads)
{
    const gn_vi one = gn_splati(1), width = gn_splati(texture->width),
                height = gn_splati(texture->height);
    for (int v = 0; v < vectors; v++) {
        gn_vi level = gn_to_int(details[v]);
        level = second ? level - (details[v] > gn_to_float(level)) : level;
        gn_quad_locate(&quads[v], &sampler, gn_gather(texture->level_starts, level),
                       gn_maxi(width >> level, one), gn_maxi(height >> level, one),
                       details[v] == 0.0f, at[v].u, at[v].v);
    }
    for (int v = 0; v < vectors; v++)
        gn_quad_prefetch(&quads[v], texture->texels);
}

/* The second level is mixed into the first. */
GN_INLINE void read_level(const uint32_t *texels, gn_quad *restrict quads, const gn_vf *details,
                          int vectors, bool second, bool encoded, bool with_alpha,
                          gn_texel *restrict out)
{
    for (int v = 0; v < vectors; v++)
        gn_quad_fetch(&quads[v], texels);
    for (int v = 0; v < vectors; v++) {
        const gn_v3 rgb = {gn_quad_channel(&quads[v], 0, encoded),
                           gn_quad_channel(&quads[v], 1, encoded),
                           gn_quad_channel(&quads[v], 2, encoded)};
        out[v].rgb = second ? gn_v3_mix(out[v].rgb, rgb, details[v] - gn_floor(details[v])) : rgb;
    }
    for (int v = 0; with_alpha && v < vectors; v++) {
        const gn_vf alpha = gn_quad_channel(&quads[v], 3, false) / 255.0f;
        out[v].alpha =
            second ? gn_mix(out[v].alpha, alpha, details[v] - gn_floor(details[v])) : alpha;
    }
}

/* sRGB texels are blended as squares, which is close to blending them in linear light and needs
 * the exact curve once instead of eight times. */
GN_INLINE void read_levels(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at,
                           int vectors, bool encoded, bool with_alpha, gn_texel *restrict out)
{
    gn_vf details[GN_PATCH_VECTORS], most = {0};
    for (int v = 0; v < vectors; v++) {
        details[v] = level_of_detail(texture, &at[v]);
        most = gn_max(details[v], most);
        out[v].alpha = gn_splat(1);
    }
    gn_quad quads[2][GN_PATCH_VECTORS];
    const bool minified = gn_any(most > 0.0f);
    locate_level(texture, *sampler, at, details, vectors, false, quads[0]);
    if (minified)
        locate_level(texture, *sampler, at, details, vectors, true, quads[1]);
    read_level(texture->texels, quads[0], details, vectors, false, encoded, with_alpha, out);
    if (minified)
        read_level(texture->texels, quads[1], details, vectors, true, encoded, with_alpha, out);
    for (int v = 0; v < vectors; v++) {
        const gn_v3 c =
            gn_v3_scale(out[v].rgb, gn_splat(encoded ? 1.0f / (255 * 255) : 1.0f / 255));
        out[v].rgb = encoded ? (gn_v3){gn_sqrt(c.x), gn_sqrt(c.y), gn_sqrt(c.z)} : c;
    }
    for (int v = 0; encoded && v < vectors; v++)
        out[v].rgb = (gn_v3){gn_srgb_decode(out[v].rgb.x), gn_srgb_decode(out[v].rgb.y),
                             gn_srgb_decode(out[v].rgb.z)};
}

void gn_sample(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at, int vectors,
               bool with_alpha, gn_texel *out)
{
    gn_uv moved[GN_PATCH_VECTORS];
    for (int v = 0; sampler->transformed && v < vectors; v++)
        moved[v] = transformed(sampler->uv_matrix, &at[v]);
    at = sampler->transformed ? moved : at;
    with_alpha &= !texture->opaque;
    if (texture->linear)
        read_levels(texture, sampler, at, vectors, false, with_alpha, out);
    else
        read_levels(texture, sampler, at, vectors, true, with_alpha, out);
}
