#include "scenes/texture/texture.h"

#include "base/error.h"
#include "base/lanes.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>
#include <string.h>

/* Linear light in fixed point, fine enough that every sRGB byte survives the round trip. */
enum { LINEAR_ONE = (1 << 14) - 1 };

/* In texels. Reads of a texture whose rows fit a small page are no quicker from huge ones. */
enum { WIDEST_ON_SMALL_PAGES = 1024 };

typedef struct filter {
    uint16_t decode[256];
    uint8_t encode[LINEAR_ONE + 1];
    bool linear, opacity;
} filter;

typedef struct level {
    uint32_t *texels;
    int width, height;
} level;

typedef float rgba __attribute__((vector_size(16)));

static void make_tables(filter *f)
{
    int next = 0;
    for (int byte = 0; byte < 256; byte++) {
        const double value = byte / 255.0;
        const double edge = GN_MIN((byte + 0.5) / 255, 1);
        f->decode[byte] =
            (uint16_t)((f->linear ? value : gn_srgb_to_linear(value)) * LINEAR_ONE + 0.5);
        const int last = byte == 255
                             ? LINEAR_ONE
                             : (int)((f->linear ? edge : gn_srgb_to_linear(edge)) * LINEAR_ONE);
        memset(f->encode + next, byte, (size_t)(last + 1 - next));
        next = last + 1;
    }
}

static level get_level(const gn_texture *texture, int n)
{
    return (level){texture->texels + texture->level_starts[n], GN_MAX(texture->width >> n, 1),
                   GN_MAX(texture->height >> n, 1)};
}

static uint32_t *row_of(level l, int y)
{
    return l.texels + (size_t)y * ((size_t)l.width + 1);
}

/* The source texels, from 2i on, under texel i of the next level. Along an odd side a texel covers
 * a little more than two, so it takes shares of three and the picture does not drift. */
typedef struct footprint {
    int count;
    float shares[3];
} footprint;

static inline footprint footprint_of(int i, int source_size)
{
    if (source_size == 1)
        return (footprint){1, {1}};
    if (source_size % 2 == 0)
        return (footprint){2, {0.5f, 0.5f}};
    const int size = source_size / 2;
    const float unit = 1 / (float)source_size;
    return (footprint){3, {(float)(size - i) * unit, (float)size * unit, (float)(i + 1) * unit}};
}

/* The box filter in full. The two functions after it are its fast cases. */
static uint32_t mean_texel(const filter *f, level source, int x, int y)
{
    const footprint across = footprint_of(x, source.width);
    const footprint down = footprint_of(y, source.height);
    rgba plain = {0};
    rgba weighted = {0};
    for (int j = 0; j < down.count; j++) {
        const uint32_t *row = row_of(source, 2 * y + j);
        for (int i = 0; i < across.count; i++) {
            const uint32_t t = row[2 * x + i];
            const float alpha = (float)(t >> 24);
            const rgba value = (rgba){f->decode[t & 255], f->decode[t >> 8 & 255],
                                      f->decode[t >> 16 & 255], alpha} *
                               (across.shares[i] * down.shares[j]);
            plain += value;
            weighted += value * alpha;
        }
    }
    const rgba color = (f->opacity && plain[3] > 0 ? weighted / plain[3] : plain) + 0.5f;
    return f->encode[(int)color[0]] | (uint32_t)f->encode[(int)color[1]] << 8 |
           (uint32_t)f->encode[(int)color[2]] << 16 | (uint32_t)(plain[3] + 0.5f) << 24;
}

/* Two channels at a time, in the halves of a word; the compiler vectorises the loop. */
static void halve_linear_row(uint32_t *restrict out, const uint32_t *top, const uint32_t *bottom,
                             size_t width)
{
    const uint32_t mask = 0x00ff00ff;
    const uint32_t half = 0x00020002;
    for (size_t x = 0; x < width; x++) {
        const uint32_t a = top[2 * x], b = top[2 * x + 1], c = bottom[2 * x], d = bottom[2 * x + 1];
        const uint32_t even = (a & mask) + (b & mask) + (c & mask) + (d & mask) + half;
        const uint32_t odd =
            (a >> 8 & mask) + (b >> 8 & mask) + (c >> 8 & mask) + (d >> 8 & mask) + half;
        out[x] = (even >> 2 & mask) | (odd >> 2 & mask) << 8;
    }
}

static inline uint8_t mean_srgb(const filter *f, const uint8_t *top, const uint8_t *bottom)
{
    const uint16_t *decode = f->decode;
    return f
        ->encode[(2U + decode[top[0]] + decode[top[4]] + decode[bottom[0]] + decode[bottom[4]]) /
                 4];
}

static void halve_opaque_srgb_row(const filter *f, uint32_t *restrict out, const uint8_t *top,
                                  const uint8_t *bottom, size_t width)
{
    for (size_t x = 0; x < width; x++, top += 8, bottom += 8)
        out[x] = mean_srgb(f, top, bottom) | (uint32_t)mean_srgb(f, top + 1, bottom + 1) << 8 |
                 (uint32_t)mean_srgb(f, top + 2, bottom + 2) << 16 | 0xff000000;
}

static void halve(const filter *f, level source, level target, bool opaque)
{
    const bool even = source.width % 2 == 0 && source.height % 2 == 0;
    const size_t width = (size_t)target.width;
    for (int y = 0; y < target.height; y++) {
        uint32_t *out = row_of(target, y);
        const uint32_t *top = row_of(source, 2 * y);
        const uint32_t *bottom = row_of(source, 2 * y + 1);
        /* The next two rows begin new pages, which the processor does not fetch ahead by itself. */
        if (2 * y + 3 < source.height)
            gn_prefetch(row_of(source, 2 * y + 2), 2 * sizeof *top * (size_t)source.width);
        if (even && f->linear && !f->opacity)
            halve_linear_row(out, top, bottom, width);
        else if (even && opaque)
            halve_opaque_srgb_row(f, out, (const uint8_t *)top, (const uint8_t *)bottom, width);
        else
            for (int x = 0; x < target.width; x++)
                out[x] = mean_texel(f, source, x, y);
    }
}

static void repeat_edges(level l)
{
    for (int y = 0; y < l.height; y++)
        row_of(l, y)[l.width] = row_of(l, y)[0];
    memcpy(row_of(l, l.height), l.texels, ((size_t)l.width + 1) * sizeof *l.texels);
}

static bool is_opaque(level l)
{
    uint32_t common = UINT32_MAX;
    for (int y = 0; y < l.height && common >> 24 == 255; y++) {
        const uint32_t *row = row_of(l, y);
        for (int x = 0; x < l.width; x++)
            common &= row[x];
    }
    return common >> 24 == 255;
}

static size_t alpha_count(const gn_texture *texture)
{
    return ((size_t)texture->width + 1) * ((size_t)texture->height + 1);
}

static void copy_alphas(uint8_t *restrict alphas, const uint32_t *texels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        alphas[i] = (uint8_t)(texels[i] >> 24);
}

bool gn_texture_check_size(long long width, long long height, gn_error *err)
{
    if (width < 1 || height < 1)
        return GN_FAIL(err, GN_ERR_INPUT, "a texture of %lld x %lld is empty", width, height);
    if (width > GN_MAX_TEXTURE_SIDE || height > GN_MAX_TEXTURE_SIDE)
        return GN_FAIL(err, GN_ERR_LIMIT, "a texture of %lld x %lld is past the limit of %d a side",
                       width, height, GN_MAX_TEXTURE_SIDE);
    return true;
}

bool gn_texture_begin(gn_texture *texture, int width, int height, bool linear, gn_error *err)
{
    *texture = (gn_texture){0};
    if (!gn_texture_check_size(width, height, err))
        return false;
    *texture = (gn_texture){.width = width, .height = height, .linear = linear};
    int32_t total = 0;
    for (int n = 0; (width | height) >> n; n++) {
        texture->level_starts[texture->level_count++] = total;
        total += (GN_MAX(width >> n, 1) + 1) * (GN_MAX(height >> n, 1) + 1);
    }
    const size_t words = (size_t)total + alpha_count(texture) / 4 + 1;
    /* The alphas of an opaque texture are never touched. */
    texture->texels = width > WIDEST_ON_SMALL_PAGES
                          ? gn_alloc(words, sizeof *texture->texels)
                          : gn_alloc_populated(words, sizeof *texture->texels, (size_t)total);
    if (!texture->texels)
        return GN_FAIL_MEMORY(err);
    texture->alphas = (uint8_t *)(texture->texels + total);
    return true;
}

/* Compression and careless tools leave normals short, so a grid of them is measured. */
static float usual_normal_length(level l)
{
    enum { SIDE = 23 };
    double sum = 0, squares = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const uint32_t t = row_of(l, i / SIDE * l.height / SIDE)[i % SIDE * l.width / SIDE];
        const double x = (t & 255) - 127.5, y = (t >> 8 & 255) - 127.5, z = (t >> 16 & 255) - 127.5;
        const double length = GN_MIN(sqrt(x * x + y * y + z * z) / 127.5, 1);
        sum += length;
        squares += length * length;
    }
    const double mean = sum / (SIDE * SIDE), variance = squares / (SIDE * SIDE) - mean * mean;
    const double margin = GN_MAX(2 * sqrt(fabs(variance)), 1.0 / 255); /* the second for rounding */
    return (float)GN_MAX(mean - margin, 0);
}

void gn_texture_finish(gn_texture *texture, bool opacity)
{
    texture->opaque = texture->opaque || is_opaque(get_level(texture, 0));
    filter f = {.linear = texture->linear, .opacity = opacity && !texture->opaque};
    make_tables(&f);
    for (int n = 0; n < texture->level_count; n++) {
        if (n > 0)
            halve(&f, get_level(texture, n - 1), get_level(texture, n), texture->opaque);
        repeat_edges(get_level(texture, n));
    }
    if (texture->linear)
        texture->normal_length = usual_normal_length(get_level(texture, 0));
    if (!texture->opaque)
        copy_alphas(texture->alphas, texture->texels, alpha_count(texture));
}

bool gn_texture_build(gn_texture *texture, const gn_texture_desc *desc, gn_error *err)
{
    *texture = (gn_texture){0};
    if (!desc->rgba)
        return GN_FAIL(err, GN_ERR_INPUT, "a texture needs pixels");
    if (!gn_texture_begin(texture, desc->width, desc->height, desc->linear, err))
        return false;
    const size_t row_size = (size_t)desc->width * 4;
    for (int y = 0; y < desc->height; y++)
        memcpy(gn_texture_row(texture, y), desc->rgba + (size_t)y * row_size, row_size);
    gn_texture_finish(texture, !desc->linear);
    return true;
}

gn_rgb gn_texture_color(const gn_texture *texture, size_t index, float *alpha)
{
    const uint32_t texel = texture->texels[index];
    float color[3];
    *alpha = (float)(texel >> 24) / 255;
    for (int i = 0; i < 3; i++) {
        const double value = (texel >> 8 * i & 0xff) / 255.0;
        color[i] = (float)(texture->linear ? value : gn_srgb_to_linear(value));
    }
    return (gn_rgb){color[0], color[1], color[2]};
}

void gn_texture_release(gn_texture *texture)
{
    free(texture->texels);
    *texture = (gn_texture){0};
}
