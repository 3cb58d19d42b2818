/* Compares the attributes of a mesh's vertices. In a chunk, those are its wedges. */
#pragma once

#include "base/lanes.h"
#include "raster/geometry.h"

static inline bool gn_attributes_textured(const gn_attributes *attributes)
{
    return attributes->uvs[0] || attributes->uvs[1];
}

/* Whether two vertices at one position have the same place in every texture. */
bool gn_attributes_share_chart(const gn_attributes *attributes, uint32_t a, uint32_t b);

/* Whether two vertices at one position can stand in for each other. */
bool gn_attributes_equal(const gn_attributes *attributes, uint32_t a, uint32_t b);

/* The distance between two vertices' unit normals, plus that between their colours. */
float gn_attributes_contrast(const gn_attributes *attributes, uint32_t a, uint32_t b);

/* A triangle that takes the place of a vertex. Positions are relative to that vertex. */
typedef struct gn_replacement {
    uint32_t removed, corners[3];
    gn_vf positions[3];
    float weights[3]; /* barycentric, of the point in the triangle's plane nearest the vertex */
} gn_replacement;

/* What the triangle's interpolated attributes get wrong about the vertex. */
typedef struct gn_attribute_loss {
    float slide; /* the distance to where its texture coordinates now are; may be infinite */
    float normal, color; /* distances between the values */
} gn_attribute_loss;

gn_attribute_loss gn_attributes_loss(const gn_attributes *attributes, const gn_replacement *r);

static inline float gn_sum(gn_vf v)
{
    return (v[0] + v[2]) + (v[1] + v[3]);
}

static inline float gn_norm(gn_vf v)
{
    return sqrtf(gn_sum(v * v));
}
