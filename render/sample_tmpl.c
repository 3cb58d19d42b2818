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

GN_INLINE gn_texel read_level(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at,
                              gn_vi level, gn_vmask nearest, bool encoded, bool with_alpha)
{
    const gn_vi one = gn_splati(1);
    const gn_vi start = gn_all(level == level[0]) ? gn_splati(texture->level_starts[level[0]])
                                                  : gn_gather(texture->level_starts, level);
    const gn_quad quad = gn_quad_fetch(
        texture->texels, sampler, start, gn_maxi(gn_splati(texture->width) >> level, one),
        gn_maxi(gn_splati(texture->height) >> level, one), nearest, at->u, at->v);
    return (gn_texel){{gn_quad_channel(&quad, 0, encoded), gn_quad_channel(&quad, 1, encoded),
                       gn_quad_channel(&quad, 2, encoded)},
                      with_alpha ? gn_quad_channel(&quad, 3, false) : gn_splat(255)};
}

/* sRGB texels are blended as squares, which is close to blending them in linear light and needs
 * the exact curve once instead of eight times. */
GN_INLINE gn_texel read_levels(const gn_texture *texture, const gn_sampler *sampler,
                               const gn_uv *at, bool encoded, bool with_alpha)
{
    const gn_vf detail = level_of_detail(texture, at);
    const gn_vi level = gn_to_int(detail);
    const gn_vf share = detail - gn_to_float(level);
    gn_texel t = read_level(texture, sampler, at, level, (detail == 0.0f) & -sampler->nearest,
                            encoded, with_alpha);
    if (gn_any(share > 0.0f)) {
        const gn_texel next = read_level(texture, sampler, at, level - (share > 0.0f), gn_splati(0),
                                         encoded, with_alpha);
        t = (gn_texel){gn_v3_mix(t.rgb, next.rgb, share), gn_mix(t.alpha, next.alpha, share)};
    }
    t.alpha /= 255.0f;
    if (!encoded)
        return (gn_texel){gn_v3_scale(t.rgb, gn_splat(1.0f / 255)), t.alpha};
    const gn_v3 squares = gn_v3_scale(t.rgb, gn_splat(1.0f / (255 * 255)));
    return (gn_texel){{gn_srgb_decode(gn_sqrt(squares.x)), gn_srgb_decode(gn_sqrt(squares.y)),
                       gn_srgb_decode(gn_sqrt(squares.z))},
                      t.alpha};
}

gn_texel gn_sample(const gn_texture *texture, const gn_sampler *sampler, const gn_uv *at,
                   bool with_alpha)
{
    gn_uv moved;
    if (sampler->transformed) {
        moved = transformed(sampler->uv_matrix, at);
        at = &moved;
    }
    with_alpha &= !texture->opaque;
    return texture->linear ? read_levels(texture, sampler, at, false, with_alpha)
                           : read_levels(texture, sampler, at, true, with_alpha);
}
