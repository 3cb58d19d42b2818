#include "shade/texturing/texture.h"

/* Texels are weighted in fixed point, and the weights of one read add up to WHOLE. */
enum { WEIGHT_BITS = 14, WHOLE = 1 << WEIGHT_BITS };

#define BLENDED_SHARE 0.3f /* of the way between two levels, under GN_ANISOTROPIC */

/* Under GN_ANISOTROPIC. A bilinear read is wider than a texel, so one tap serves a footprint that
 * is somewhat longer than wide. A footprint that is stretched past the second ratio blurs. */
#define TAP_STRETCH 1.8f
#define MOST_STRETCH (TAP_STRETCH * GN_MOST_TAPS)
#define TEXEL_AREA 0.65f /* in taps: mipmapping and a bilinear read each add their own blur */
#define WIDENING 1.5f    /* of a stretched footprint, which saves taps and cache misses */

GN_INLINE gn_uv transformed(const gn_sampler *sampler, gn_uv at)
{
    gn_uv_transform(sampler, true, &at.u, &at.v);
    gn_uv_transform(sampler, false, &at.du_dx, &at.dv_dx);
    gn_uv_transform(sampler, false, &at.du_dy, &at.dv_dy);
    return at;
}

GN_INLINE gn_vf brilinear(gn_vf detail)
{
    const gn_vf level = gn_floor(detail);
    return level + gn_saturate((detail - level - 0.5f) * (1 / BLENDED_SHARE) + 0.5f);
}

/* Shares a weight out between a row's two texels, so that rounding loses none of it. */
GN_INLINE void set_row(gn_tap_row *row, int v, gn_vi left, gn_vi weight, gn_vi across)
{
    const gn_vi right = gn_dot_halves(weight, across) >> WEIGHT_BITS;
    row->weights[v] = (weight - right) | right << 16;
    gn_storei(row->left + (ptrdiff_t)v * GN_LANES, left);
}

GN_INLINE gn_vi level_start(const gn_texture *texture, gn_vi level)
{
    return gn_look_up(texture->level_starts, GN_COUNT(texture->level_starts), level);
}

/* One tap for each fragment: its wrapped coordinates, its level and its weight. */
typedef struct tap_places {
    gn_varying u, v;
    gn_vi level[GN_PATCH_VECTORS], weight[GN_PATCH_VECTORS];
} tap_places;

/* What is the same for all of a patch's taps. */
typedef struct footprints {
    const gn_uv *at;
    gn_varying detail; /* the mipmap level, with a fraction */
    gn_vmask magnified[GN_PATCH_VECTORS];
    gn_varying along_u, along_v; /* if stretched: the line over which the taps are spread */
} footprints;

GN_INLINE void add_tap(gn_taps *restrict taps, const gn_texture *texture, const gn_sampler *sampler,
                       const tap_places *places, const gn_vmask *magnified)
{
    const gn_vi one = gn_splati(1), width = gn_splati(texture->width),
                height = gn_splati(texture->height);
    gn_tap_row *rows = taps->rows[taps->count++];
    gn_texel_quad quads[GN_PATCH_VECTORS];
    for (int v = 0; v < taps->vectors; v++)
        gn_texel_quad_locate(&quads[v], sampler, level_start(texture, places->level[v]),
                             gn_maxi(width >> places->level[v], one),
                             gn_maxi(height >> places->level[v], one), magnified[v], places->u[v],
                             places->v[v]);
    for (int v = 0; v < taps->vectors; v++) {
        const gn_vi across = gn_to_int(quads[v].across * (float)WHOLE);
        const gn_vi lower =
            gn_dot_halves(places->weight[v], gn_to_int(quads[v].down * (float)WHOLE)) >>
            WEIGHT_BITS;
        set_row(&rows[0], v, quads[v].top, places->weight[v] - lower, across);
        set_row(&rows[1], v, quads[v].bottom, lower, across);
    }
}

GN_INLINE void add_any_tap(gn_taps *taps, const gn_texture *texture, const gn_sampler *sampler,
                           const tap_places *places, const gn_vmask *magnified)
{
    static const gn_sampler USUAL = {.wrap_u = GN_WRAP_REPEAT, .wrap_v = GN_WRAP_REPEAT};
    if (sampler->wrap_u == USUAL.wrap_u && sampler->wrap_v == USUAL.wrap_v && !sampler->nearest)
        add_tap(taps, texture, &USUAL, places, magnified);
    else
        add_tap(taps, texture, sampler, places, magnified);
}

/* One tap in the finer level, and one in the coarser if any fragment lies between them. */
static void add_level_taps(gn_taps *restrict taps, const gn_texture *texture,
                           const gn_sampler *sampler, const footprints *f)
{
    tap_places places;
    gn_vmask between = {0};
    for (int v = 0; v < taps->vectors; v++) {
        const gn_vi detail = gn_to_int(f->detail[v] * (float)WHOLE);
        places.u[v] = gn_wrapped(f->at[v].u, sampler->wrap_u);
        places.v[v] = gn_wrapped(f->at[v].v, sampler->wrap_v);
        places.level[v] = detail >> WEIGHT_BITS;
        places.weight[v] = WHOLE - (detail & (WHOLE - 1));
        between |= places.weight[v] < WHOLE;
    }
    add_any_tap(taps, texture, sampler, &places, f->magnified);
    if (!gn_any(between))
        return;
    for (int v = 0; v < taps->vectors; v++) {
        places.weight[v] = WHOLE - places.weight[v];
        places.level[v] -= places.weight[v] > 0;
    }
    add_any_tap(taps, texture, sampler, &places, f->magnified);
}

/* Taps of equal weight along the footprints. They blend the levels too, by going over to the
 * coarser one after another, from the ends inwards. */
static void add_spread_taps(gn_taps *restrict taps, const gn_texture *texture,
                            const gn_sampler *sampler, const footprints *f, int count)
{
    static const float TURNS[GN_MOST_TAPS + 1][GN_MOST_TAPS] = {[2] = {0, 1}, [3] = {0, 2, 1}};
    for (int k = 0; k < count; k++) {
        const float offset = ((float)k + 0.5f) / (float)count - 0.5f,
                    rounding = 1 - (TURNS[count][k] + 0.5f) / (float)count;
        const gn_vi weight = gn_splati(WHOLE * (k + 1) / count - WHOLE * k / count);
        tap_places places;
        for (int v = 0; v < taps->vectors; v++) {
            places.u[v] = gn_wrapped(f->at[v].u + f->along_u[v] * offset, sampler->wrap_u);
            places.v[v] = gn_wrapped(f->at[v].v + f->along_v[v] * offset, sampler->wrap_v);
            places.level[v] = gn_to_int(f->detail[v] + rounding);
            places.weight[v] = weight;
        }
        add_any_tap(taps, texture, sampler, &places, f->magnified);
    }
}

/* Takes each footprint for an ellipse, and chooses the level by its minor axis (McCormack et al.,
 * Feline, 1999). The axes are the singular values of the derivatives, here squared and in texels of
 * level 0. The longer derivative gives the direction. Returns the taps that the patch needs. */
static int stretch(footprints *restrict f, const gn_texture *texture, const gn_sampler *sampler,
                   int vectors)
{
    const int level_count = sampler->no_mipmaps ? 1 : texture->level_count;
    const float width = (float)texture->width, height = (float)texture->height;
    gn_vmask needs_two = {0}, needs_three = {0};
    for (int v = 0; v < vectors; v++) {
        const gn_uv *at = &f->at[v];
        const gn_vf ux = at->du_dx * width, vx = at->dv_dx * height, uy = at->du_dy * width,
                    vy = at->dv_dy * height;
        const gn_vf across = ux * ux + vx * vx, down = uy * uy + vy * vy, area = ux * vy - vx * uy;
        const gn_vf mean = (across + down) * 0.5f,
                    apart = gn_sqrt(gn_at_least(mean * mean - area * area, 0));
        const gn_vf major = gn_at_least(mean + apart, 1),
                    minor = gn_at_least((mean - apart) * (WIDENING * WIDENING), 1);
        const gn_vf tap = gn_min(gn_max(minor, major * (1 / (MOST_STRETCH * MOST_STRETCH))), major);
        f->detail[v] = brilinear(gn_level_of_square(tap * TEXEL_AREA, level_count));
        f->magnified[v] = major == 1.0f;
        /* Variances add, so the taps' own width takes some of the length. */
        const gn_vf span = gn_sqrt(gn_clamp((major - tap) / gn_max(across, down), 0, 2));
        f->along_u[v] = gn_select(across > down, at->du_dx, at->du_dy) * span;
        f->along_v[v] = gn_select(across > down, at->dv_dx, at->dv_dy) * span;
        needs_two |= major > tap * (TAP_STRETCH * TAP_STRETCH);
        needs_three |= major > tap * (4 * TAP_STRETCH * TAP_STRETCH);
    }
    return 1 + gn_any(needs_two) + gn_any(needs_three);
}

void gn_taps_locate(gn_taps *restrict taps, const gn_texture *texture, const gn_sampler *sampler,
                    gn_mip_filter filter, const gn_uv *at, int vectors)
{
    gn_uv moved[GN_PATCH_VECTORS];
    for (int v = 0; sampler->transformed && v < vectors; v++)
        moved[v] = transformed(sampler, at[v]);
    footprints f;
    f.at = sampler->transformed ? moved : at;
    const int spread = filter == GN_ANISOTROPIC ? stretch(&f, texture, sampler, vectors) : 1;
    for (int v = 0; filter == GN_TRILINEAR && v < vectors; v++) {
        f.detail[v] =
            gn_level_of_detail(texture->width, texture->height, texture->level_count, &f.at[v]);
        f.magnified[v] = f.detail[v] == 0.0f;
    }
    taps->vectors = vectors;
    taps->count = 0;
    if (spread > 1)
        add_spread_taps(taps, texture, sampler, &f, spread);
    else
        add_level_taps(taps, texture, sampler, &f);
}

/* A load holds up what follows it and a prefetch does not, so many more misses overlap. Neighbours
 * mostly share cache lines, but leaving any out costs more than it saves. */
GN_INLINE void prefetch(const gn_tap_row rows[2], ptrdiff_t v, const uint32_t *image)
{
    __asm__("" : "+r"(rows)); /* or the compiler spills the indices that a gather has just read */
    for (int lane = 0; lane < GN_LANES; lane++)
        for (int k = 0; k < 2; k++)
            __builtin_prefetch(image + rows[k].left[v * GN_LANES + lane] + (lane + k) % 2);
}

void gn_taps_prefetch(const gn_taps *taps, const gn_texture *texture)
{
    for (int k = 0; k < taps->count; k++)
        for (int v = 0; v < taps->vectors; v++)
            prefetch(taps->rows[k], v, texture->texels);
}

/* The square of a byte is offset by this to fit a signed 16-bit half of a lane. */
enum { SQUARE_OFFSET = 1 << 15 };

GN_INLINE gn_vi weigh_row(const gn_vi texels[2], gn_vi weights, int channel, bool squared)
{
    const gn_vhalves both =
        (gn_vhalves)(channel < 2 ? gn_join_halves(texels[0], (gn_vi)((gn_vu)texels[1] << 16))
                                 : gn_join_halves(texels[0] >> 16, texels[1]));
    const gn_vhalves values = channel % 2 ? both >> 8 : both & 255;
    return gn_dot_halves((gn_vi)(squared ? values * values ^ SQUARE_OFFSET : values), weights);
}

/* A `later` tap is added to those before it. */
GN_INLINE void read_tap(const gn_taps *taps, const uint32_t *image, const uint32_t *next,
                        const gn_tap_row *rows, bool later, unsigned channels, bool encoded,
                        gn_varying *restrict out)
{
    for (ptrdiff_t v = 0; v < taps->vectors; v++) {
        gn_vi texels[2][2];
        for (int k = 0; k < 2; k++)
            gn_gather2_at(image, rows[k].left + v * GN_LANES, texels[k]);
        if (next)
            prefetch(rows, v, next);
        for (int c = 0; c < 4; c++) {
            const bool squared = encoded && c < 3;
            const gn_vi before =
                later ? (gn_vi)out[c][v] : gn_splati(squared ? SQUARE_OFFSET * WHOLE : 0);
            if (channels >> c & 1)
                out[c][v] = (gn_vf)(before + weigh_row(texels[0], rows[0].weights[v], c, squared) +
                                    weigh_row(texels[1], rows[1].weights[v], c, squared));
        }
    }
}

/* sRGB texels are blended as squares, which is close to blending them in linear light and needs
 * the exact curve once instead of eight times. */
GN_INLINE void read(const gn_taps *taps, const gn_texture *texture, const gn_texture *next,
                    unsigned channels, bool encoded, gn_varying *restrict out)
{
    const uint32_t *ahead = next ? next->texels : NULL;
    read_tap(taps, texture->texels, ahead, taps->rows[0], false, channels, encoded, out);
    for (int k = 1; k < taps->count; k++)
        read_tap(taps, texture->texels, ahead, taps->rows[k], true, channels, encoded, out);
    for (int v = 0; v < taps->vectors; v++)
        for (int c = 0; c < 4; c++)
            if (channels >> c & 1)
                out[c][v] =
                    encoded && c < 3
                        ? gn_sqrt(gn_to_float((gn_vi)out[c][v]) * (1.0f / (255 * 255 * WHOLE)))
                        : gn_to_float((gn_vi)out[c][v]) * (1.0f / (255 * WHOLE));
    for (int v = 0; encoded && v < taps->vectors; v++)
        for (int c = 0; c < 3; c++)
            out[c][v] = gn_srgb_decode(out[c][v]);
}

void gn_taps_read(const gn_taps *taps, const gn_texture *texture, const gn_texture *next,
                  unsigned channels, gn_varying *out)
{
    if (channels & GN_ALPHA)
        read(taps, texture, next, GN_RGB | GN_ALPHA, !texture->linear, out);
    else if (!texture->linear)
        read(taps, texture, next, GN_RGB, true, out);
    else if (channels & GN_RED)
        read(taps, texture, next, GN_RGB, false, out);
    else
        read(taps, texture, next, GN_GREEN | GN_BLUE, false, out);
}
