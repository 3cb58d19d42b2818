/* Sets up a leaf of a mesh's tree for a view, a triangle to a lane. This happens in homogeneous
 * coordinates, so none needs clipping (Olano and Greer 1997). */
#pragma once

#include "shadow/exact/view.h"

#define gn_leaf_place GN_FN(gn_leaf_place)
#define gn_leaf_set_up GN_FN(gn_leaf_set_up)
#define gn_leaf_region GN_FN(gn_leaf_region)

_Static_assert((int)GN_LEAF_TRIANGLES == (int)GN_WIDE, "a leaf is set up in one go");

/* One draw as a view sees it. */
typedef struct gn_caster {
    gn_matrix to_view; /* from the mesh's space */
    gn_instance instance;
    uint32_t draw;
    float margin;      /* how far rounding may move a point */
    float culled_sign; /* of the determinants of triangles that are left out; 0 for none */
} gn_caster;

/* A function a u + b v + c over the image plane, for each of sixteen triangles. */
typedef float gn_functions[3][GN_WIDE];

typedef struct gn_leaf {
    _Alignas(64) float corners[3][3][GN_WIDE]; /* in view space */
    gn_extents extents;
    /* Each triangle's plane is normal . (x, y, z) = offset. The `determinant` is the distance from
     * that plane to the light's centre, in the normal's length and as a share of the origin's. */
    float normal[3][GN_WIDE], offset[GN_WIDE], determinant[GN_WIDE];

    /* These come from gn_leaf_set_up. Edge k lies opposite vertex k. Its function is not negative
     * inside the triangle, and is in proportion to that vertex's barycentric weight. */
    gn_functions edges[3], height;
    /* The change in height that moves the triangle by one unit away from the camera, where w is 1.
     * It is positive for a triangle that parts the camera from the light. */
    float retreat[GN_WIDE];

    const gn_caster *caster;
    uint32_t first; /* the number of its first triangle in the mesh */
    unsigned shown; /* a bit for each triangle that may show; the others' fields are undefined */
} gn_leaf;

/* Fills in the first group of fields for the leaf of a cluster that begins with triangle `first`.
 * Returns whether any triangle may show. */
bool gn_leaf_place(gn_leaf *leaf, const gn_light_view *view, const gn_caster *caster,
                   const gn_cluster *cluster, uint32_t first);

void gn_leaf_set_up(gn_leaf *leaf, const gn_light_view *view);

/* Around the triangles that may show. */
gn_region gn_leaf_region(const gn_leaf *leaf);

GN_INLINE gn_v3 gn_load3(const float (*arrays)[GN_WIDE], int i)
{
    return (gn_v3){gn_load(arrays[0] + i), gn_load(arrays[1] + i), gn_load(arrays[2] + i)};
}

GN_INLINE void gn_store3(float (*arrays)[GN_WIDE], int i, gn_v3 v)
{
    gn_store(arrays[0] + i, v.x);
    gn_store(arrays[1] + i, v.y);
    gn_store(arrays[2] + i, v.z);
}

/* One triangle's, in every lane. */
GN_INLINE gn_v3 gn_function_of(const gn_functions functions, unsigned triangle)
{
    return (gn_v3){gn_splat(functions[0][triangle]), gn_splat(functions[1][triangle]),
                   gn_splat(functions[2][triangle])};
}

GN_INLINE gn_vf gn_function_at(gn_v3 function, gn_vf u, gn_vf v)
{
    return (u * function.x + function.z) + v * function.y;
}
