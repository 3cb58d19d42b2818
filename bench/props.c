#include "bench/props.h"

#include "base/vec.h"

#include <stdlib.h>

enum { TEXTURE_SIDE = 1024 };

#define TURN (2 * GN_PI)

double prop_noise(uint32_t a, uint32_t b)
{
    uint32_t bits = a * 0x9e3779b1U + b * 0x85ebca77U + 1;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    return bits / 0x1p32;
}

/* A shape is one or more patches over the unit square, whose outside is d/du x d/dv. */
typedef gn_vec3 surface(int patch, double u, double v);

static gn_vec3 box_point(int patch, double u, double v)
{
    const double side = patch & 1 ? -1 : 1;
    const double p[] = {side * (2 * v - 1), side, 2 * u - 1};
    const int shift = patch / 2;
    return (gn_vec3){p[shift], p[(shift + 1) % 3], p[(shift + 2) % 3]};
}

static gn_vec3 floor_point(int patch, double u, double v)
{
    return gn_sub(box_point(patch, u, v), (gn_vec3){0, 1, 0});
}

static gn_vec3 lathe(double u, double radius, double height)
{
    return (gn_vec3){radius * sin(TURN * u), height, radius * cos(TURN * u)};
}

static gn_vec3 pebble_point(int patch, double u, double v)
{
    (void)patch;
    return lathe(u, sin(GN_PI * v), -cos(GN_PI * v));
}

static gn_vec3 column_point(int patch, double u, double v)
{
    (void)patch;
    const double height = -cos(GN_PI * v);
    const double flutes = 0.7 + 0.04 * cos(12 * TURN * u) + 0.25 * pow(height, 16);
    return lathe(u, flutes * fmin(1, 12 * sin(GN_PI * v)), height);
}

static gn_vec3 trefoil(double u)
{
    const double radius = 0.55 + 0.23 * cos(3 * TURN * u);
    return (gn_vec3){radius * cos(2 * TURN * u), radius * sin(2 * TURN * u),
                     0.3 * sin(3 * TURN * u)};
}

static gn_vec3 knot_point(int patch, double u, double v)
{
    (void)patch;
    const gn_vec3 center = trefoil(u);
    const gn_vec3 along = gn_normalize(gn_sub(trefoil(u + 1e-3), trefoil(u - 1e-3)));
    const gn_vec3 side = gn_normalize(gn_cross(along, (gn_vec3){0, 0, 1}));
    const double radius = 0.17 + 0.012 * sin(60 * TURN * u) * sin(6 * TURN * v);
    return gn_step(gn_step(center, side, radius * sin(TURN * v)), gn_cross(along, side),
                   radius * cos(TURN * v));
}

typedef struct grid {
    surface *point;
    int patches, columns, rows;
    float uv_repeats;
} grid;

static const grid grids[PROP_SHAPE_COUNT] = {
    [PROP_FLOOR] = {floor_point, 1, 1, 1, 8},    [PROP_BOX] = {box_point, 6, 1, 1, 2},
    [PROP_PEBBLE] = {pebble_point, 1, 12, 6, 1}, [PROP_COLUMN] = {column_point, 1, 96, 48, 2},
    [PROP_KNOT] = {knot_point, 1, 684, 48, 1},   [PROP_DENSE_KNOT] = {knot_point, 1, 2605, 192, 1},
};

static gn_vec3 grid_normal(const grid *g, int patch, double u, double v)
{
    const double step = 1e-5;
    v = GN_CLAMP(v, step, 1 - 2 * step); /* off the poles */
    const gn_vec3 here = g->point(patch, u, v);
    return gn_normalize(gn_cross(gn_sub(g->point(patch, u + step, v), here),
                                 gn_sub(g->point(patch, u, v + step), here)));
}

bool prop_mesh(prop_shape shape, gn_mesh_desc *mesh)
{
    const grid *g = &grids[shape];
    const uint32_t across = g->columns + 1, down = g->rows + 1;
    const size_t count = (size_t)g->patches * across * down;
    float *positions = calloc(count, 3 * sizeof(float));
    float *normals = calloc(count, 3 * sizeof(float));
    float *uvs = calloc(count, 2 * sizeof(float));
    uint32_t *indices = calloc(count, 6 * sizeof(uint32_t));
    *mesh = (gn_mesh_desc){.vertex_count = count,
                           .positions = positions,
                           .normals = normals,
                           .uvs = {uvs},
                           .indices = indices};
    if (!positions || !normals || !uvs || !indices) {
        prop_mesh_free(mesh);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const int column = i % across, row = i / across % down, patch = i / across / down;
        const double u = (double)column / g->columns, v = (double)row / g->rows;
        gn_vec3_store(&positions[3 * i], g->point(patch, u, v));
        gn_vec3_store(&normals[3 * i], grid_normal(g, patch, u, v));
        uvs[2 * i] = (float)u * g->uv_repeats;
        uvs[2 * i + 1] = (float)v * g->uv_repeats;
        const uint32_t quad[] = {i, i + 1, i + across + 1, i, i + across + 1, i + across};
        for (int k = 0; k < 6 && column < g->columns && row < g->rows; k++)
            indices[mesh->index_count++] = quad[k];
    }
    return true;
}

void prop_mesh_free(gn_mesh_desc *mesh)
{
    free((void *)mesh->positions);
    free((void *)mesh->normals);
    free((void *)mesh->uvs[0]);
    free((void *)mesh->indices);
    *mesh = (gn_mesh_desc){0};
}

static const struct {
    gn_rgb color;
    float specular;
    int block_width, block_height; /* of the masonry in its texture, in texels */
} paints[PAINT_COUNT] = {
    [PAINT_GREY] = {{0.6F, 0.6F, 0.6F}, 0, 0, 0},
    [PAINT_RED] = {{0.7F, 0.16F, 0.1F}, 0.4F, 0, 0},
    [PAINT_TEAL] = {{0.1F, 0.45F, 0.5F}, 0.4F, 0, 0},
    [PAINT_GOLD] = {{0.8F, 0.55F, 0.15F}, 0.4F, 0, 0},
    [PAINT_BRICK] = {{0.9F, 0.6F, 0.45F}, 0, 128, 64},
    [PAINT_TILE] = {{0.8F, 0.8F, 0.75F}, 0.2F, 256, 256},
};

gn_material prop_material(prop_paint paint)
{
    gn_material material = gn_material_default();
    material.color = paints[paint].color;
    material.specular = paints[paint].specular;
    material.shininess = 32;
    material.double_sided = false;
    return material;
}

bool prop_texture(prop_paint paint, gn_texture_desc *texture)
{
    const int width = paints[paint].block_width, height = paints[paint].block_height;
    *texture = (gn_texture_desc){0};
    if (width == 0)
        return true;
    uint8_t *rgba = calloc((size_t)TEXTURE_SIDE * TEXTURE_SIDE, 4);
    if (!rgba)
        return false;
    for (int i = 0; i < TEXTURE_SIDE * TEXTURE_SIDE; i++) {
        const int y = i / TEXTURE_SIDE, course = y / height;
        const int x = (i + course * width / 2) % TEXTURE_SIDE;
        const bool joint = x % width < 5 || y % height < 5;
        const double tone = joint ? 110 : 170 + 55 * prop_noise(x / width, course);
        for (int channel = 0; channel < 3; channel++)
            rgba[4 * i + channel] = (uint8_t)(tone + 30 * prop_noise(i, channel));
        rgba[4 * i + 3] = 255;
    }
    *texture = (gn_texture_desc){.width = TEXTURE_SIDE, .height = TEXTURE_SIDE, .rgba = rgba};
    return true;
}

void prop_texture_free(gn_texture_desc *texture)
{
    free((void *)texture->rgba);
    *texture = (gn_texture_desc){0};
}
