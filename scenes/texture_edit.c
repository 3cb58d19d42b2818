#include "scenes/texture_edit.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vec.h"

static bool every_texel(const gn_texture *texture, bool (*holds)(uint32_t texel))
{
    for (int y = 0; y < texture->height; y++)
        for (int x = 0; x < texture->width; x++)
            if (!holds(gn_texture_row(texture, y)[x]))
                return false;
    return true;
}

static bool is_opaque(uint32_t texel)
{
    return texel >> 24 == 255;
}

/* Leniently, since JPEG tints grey. A normal map is blue by far more. */
static bool is_grey(uint32_t texel)
{
    const int red = (int)(texel & 255);
    return abs(red - (int)(texel >> 8 & 255)) < 48 && abs(red - (int)(texel >> 16 & 255)) < 48;
}

void gn_texture_apply_mask(gn_texture *texture, const gn_texture *mask)
{
    const int shift = every_texel(mask, is_opaque) ? 8 : 24;
    for (int y = 0; y < texture->height; y++) {
        uint32_t *row = gn_texture_row(texture, y);
        const uint32_t *from =
            gn_texture_row(mask, (2 * y + 1) * mask->height / texture->height / 2);
        for (int x = 0; x < texture->width; x++) {
            const uint32_t alpha = from[(2 * x + 1) * mask->width / texture->width / 2] >> shift;
            row[x] = (row[x] & 0xffffff) | alpha << 24;
        }
    }
    texture->opaque = false;
}

void gn_texture_whiten(gn_texture *texture)
{
    for (int y = 0; y < texture->height; y++)
        for (int x = 0; x < texture->width; x++)
            gn_texture_row(texture, y)[x] |= 0xffffff;
}

static uint32_t encode_unit(double value)
{
    return (uint32_t)(value * 127.5 + 128);
}

/* Of a texture that repeats. */
static double height_at(const gn_texture *heights, int x, int y)
{
    const uint32_t *row = gn_texture_row(heights, (y + heights->height) % heights->height);
    return (row[(x + heights->width) % heights->width] >> 8 & 255) / 255.0;
}

bool gn_texture_heights_to_normals(gn_texture *texture, gn_error *err)
{
    /* No format says how high white stands. This many texels gives a relief that reads well. */
    const double white_height = 4;
    if (!every_texel(texture, is_grey))
        return true;
    gn_texture normals;
    if (!gn_texture_begin(&normals, texture->width, texture->height, true, err))
        return false;
    for (int y = 0; y < texture->height; y++) {
        for (int x = 0; x < texture->width; x++) {
            /* A normal map's +Y is towards the top row. */
            const gn_vec3 n = gn_normalize((gn_vec3){
                height_at(texture, x - 1, y) - height_at(texture, x + 1, y),
                height_at(texture, x, y + 1) - height_at(texture, x, y - 1), 2 / white_height});
            gn_texture_row(&normals, y)[x] =
                encode_unit(n.x) | encode_unit(n.y) << 8 | encode_unit(n.z) << 16 | 0xff000000;
        }
    }
    gn_texture_release(texture);
    *texture = normals;
    return true;
}
