/* The meshes and materials that the benchmark's scenes are made of. */
#pragma once

#include "gnomon.h"

/* Each fits the cube from -1 to 1. All but the floor are closed. */
typedef enum prop_shape {
    PROP_FLOOR,      /* 2 triangles */
    PROP_BOX,        /* 12 */
    PROP_PEBBLE,     /* 144 */
    PROP_COLUMN,     /* 9 thousand */
    PROP_KNOT,       /* 66 thousand */
    PROP_DENSE_KNOT, /* 1 million */
    PROP_SHAPE_COUNT,
} prop_shape;

typedef enum prop_paint {
    PAINT_GREY,
    PAINT_RED,
    PAINT_TEAL,
    PAINT_GOLD,
    PAINT_BRICK, /* these two are textured */
    PAINT_TILE,
    PAINT_COUNT,
} prop_paint;

/* With normals, UVs and indices. Release with prop_mesh_free. */
bool prop_mesh(prop_shape shape, gn_mesh_desc *mesh);
void prop_mesh_free(gn_mesh_desc *mesh);

/* Single-sided, and without its texture. */
gn_material prop_material(prop_paint paint);

/* The paint's texture, of width 0 if it has none. Release with prop_texture_free. */
bool prop_texture(prop_paint paint, gn_texture_desc *texture);
void prop_texture_free(gn_texture_desc *texture);

/* A number from 0 to 1 that depends on its arguments alone. */
double prop_noise(uint32_t a, uint32_t b);
