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

GN_INLINE void locate(gn_taps *restrict taps, const gn_texture *texture, const gn_sampler *sampler,
                      const gn_uv *at, const gn_vf *details)
{
    const gn_vi one = gn_splati(1), width = gn_splati(texture->width),
                height = gn_splati(texture->height);
    gn_column us, vs;
    gn_vi levels[GN_PATCH_VECTORS][2], starts[GN_PATCH_VECTORS][2];
    for (int v = 0; v < taps->vectors; v++) {
        us[v] = gn_wrapped(at[v].u, sampler->wrap_u);
        vs[v] = gn_wrapped(at[v].v, sampler->wrap_v);
        const gn_vi level = gn_to_int(details[v]);
        taps->share[v] = details[v] - gn_to_float(level);
        const gn_vmask between = taps->share[v] > 0.0f;
        levels[v][0] = level;
        levels[v][1] = level - between;
        gn_gather2(texture->level_starts, level, starts[v]);
        starts[v][1] = gn_selecti(between, starts[v][1], starts[v][0]);
    }
    for (int k = 0; k < taps->levels; k++)
        for (int v = 0; v < taps->vectors; v++)
            gn_quad_locate(&taps->quads[k][v], sampler, starts[v][k],
                           gn_maxi(width >> levels[v][k], one),
                           gn_maxi(height >> levels[v][k], one), details[v] == 0.0f, us[v], vs[v]);
}

void gn_taps_locate(gn_taps *restrict taps, const gn_texture *texture, const gn_sampler *sampler,
                    const gn_uv *at, int vectors)
{
    static const gn_sampler USUAL = {.wrap_u = GN_WRAP_REPEAT, .wrap_v = GN_WRAP_REPEAT};
    gn_uv moved[GN_PATCH_VECTORS];
    for (int v = 0; sampler->transformed && v < vectors; v++)
        moved[v] = transformed(sampler->uv_matrix, &at[v]);
    at = sampler->transformed ? moved : at;
    gn_vf details[GN_PATCH_VECTORS], most = {0};
    for (int v = 0; v < vectors; v++) {
        details[v] = level_of_detail(texture, &at[v]);
        most = gn_max(details[v], most);
    }
    taps->vectors = vectors;
    taps->levels = 1 + gn_any(most > 0.0f);
    if (sampler->wrap_u == USUAL.wrap_u && sampler->wrap_v == USUAL.wrap_v && !sampler->nearest)
        locate(taps, texture, &USUAL, at, details);
    else
        locate(taps, texture, sampler, at, details);
}

/* A load holds up what follows it and a prefetch does not, so many more misses overlap. A few lanes
 * of each vector stand in for their neighbours. */
void gn_taps_prefetch(const gn_taps *taps, const gn_texture *texture)
{
    for (int k = 0; k < taps->levels; k++)
        for (int v = 0; v < taps->vectors; v++)
            for (int lane = v >> 1 & 3; lane < GN_LANES; lane += 4) {
                __builtin_prefetch(texture->texels + taps->quads[k][v].top[lane]);
                __builtin_prefetch(texture->texels + taps->quads[k][v].bottom[lane]);
            }
}

/* Green and blue are converted where they lie in their texel, and scaled down once at the end. */
GN_INLINE float unit_of(int channel)
{
    return channel == 3 ? 255 : (float)(255 << 8 * channel);
}

GN_INLINE gn_vf filter(const gn_quad *quad, const gn_vi texels[4], int channel, bool squared)
{
    gn_vf values[4];
    for (int k = 0; k < 4; k++) {
        values[k] =
            channel == 3 ? gn_field(texels[k], 24, 8) : gn_to_float(texels[k] & 255 << 8 * channel);
        values[k] = squared ? values[k] * values[k] : values[k];
    }
    return gn_quad_mix(quad, values);
}

/* The second level is mixed into the first. */
GN_INLINE void read_level(const gn_taps *taps, const uint32_t *image, bool second,
                          unsigned channels, bool encoded, gn_column *restrict out)
{
    const gn_quad *quads = taps->quads[second];
    gn_vi texels[GN_PATCH_VECTORS][4];
    for (int v = 0; v < taps->vectors; v++) {
        gn_gather2(image, quads[v].top, texels[v]);
        gn_gather2(image, quads[v].bottom, texels[v] + 2);
    }
    for (int v = 0; v < taps->vectors; v++)
        for (int c = 0; c < 4; c++) {
            if (!(channels >> c & 1))
                continue;
            const gn_vf value = filter(&quads[v], texels[v], c, encoded && c < 3);
            out[c][v] = second ? gn_mix(out[c][v], value, taps->share[v]) : value;
        }
}

/* sRGB texels are blended as squares, which is close to blending them in linear light and needs
 * the exact curve once instead of eight times. */
GN_INLINE void read(const gn_taps *taps, const gn_texture *texture, unsigned channels, bool encoded,
                    gn_column *restrict out)
{
    read_level(taps, texture->texels, false, channels, encoded, out);
    if (taps->levels > 1)
        read_level(taps, texture->texels, true, channels, encoded, out);
    for (int v = 0; v < taps->vectors; v++)
        for (int c = 0; c < 4; c++)
            if (channels >> c & 1)
                out[c][v] = (encoded && c < 3 ? gn_sqrt(out[c][v]) : out[c][v]) * (1 / unit_of(c));
    for (int v = 0; encoded && v < taps->vectors; v++)
        for (int c = 0; c < 3; c++)
            out[c][v] = gn_srgb_decode(out[c][v]);
}

void gn_taps_read(const gn_taps *taps, const gn_texture *texture, unsigned channels, gn_column *out)
{
    if (channels & GN_ALPHA)
        read(taps, texture, GN_RGB | GN_ALPHA, !texture->linear, out);
    else if (!texture->linear)
        read(taps, texture, GN_RGB, true, out);
    else if (channels & GN_RED)
        read(taps, texture, GN_RGB, false, out);
    else
        read(taps, texture, GN_GREEN | GN_BLUE, false, out);
}
