/* From a fragment's triangle id back to its triangle, and its place on that. */
#pragma once

#include "raster/weights.h"
#include "render/setup.h"
#include "shadow/fragment.h"

#define gn_facets_find GN_FN(gn_facets_find)
#define gn_facets_deal GN_FN(gn_facets_deal)
#define gn_facets_interpolate GN_FN(gn_facets_interpolate)
#define gn_facets_map GN_FN(gn_facets_map)

/* One number for each fragment of a patch, or for each of its distinct triangles. */
typedef gn_vf gn_column[GN_PATCH_VECTORS];

/* Of vertices 1 and 2. */
typedef struct gn_weights {
    gn_vf second, third;
} gn_weights;

/* Most patches lie on no more triangles than there are lanes. Whatever depends on the triangle
 * alone is then worked out for one vector, and *dealt* out to the fragments. */
typedef enum gn_dealing { GN_DEAL_ONE, GN_DEAL_FEW, GN_DEAL_MANY } gn_dealing;

typedef struct gn_facets {
    int vectors, distinct; /* of fragments, and of triangles */
    gn_dealing dealing;
    gn_vi vertices[GN_PATCH_VECTORS][3];  /* per triangle; the rest is per fragment */
    gn_vi lanes[GN_PATCH_VECTORS];        /* GN_DEAL_FEW: its triangle's */
    gn_vmask back[GN_PATCH_VECTORS];      /* the camera sees the other side */
    gn_weights weights[GN_PATCH_VECTORS]; /* perspective-correct */
    gn_weights per_x[GN_PATCH_VECTORS], per_y[GN_PATCH_VECTORS]; /* their change over a pixel */
} gn_facets;

/* Texture coordinates, and their change from one pixel to the next. */
typedef struct gn_uv {
    gn_vf u, v, du_dx, dv_dx, du_dy, dv_dy;
} gn_uv;

/* Gives the numbers of its distinct triangles, as above, and returns how many vectors they fill. */
GN_INLINE int gn_patch_triangles(const gn_patch *patch, const gn_item *item,
                                 gn_vi *restrict triangles)
{
    const int32_t first = (int32_t)item->first_id;
    if (patch->id || patch->few) {
        triangles[0] =
            (patch->id ? gn_splati((int32_t)patch->id) : gn_patch_word(patch, GN_WORD_COUNT, 0)) -
            first;
        return 1;
    }
    for (int v = 0; v < patch->padded / GN_LANES; v++)
        triangles[v] = gn_patch_word(patch, GN_WORD_ID, v * GN_LANES) - first;
    return patch->padded / GN_LANES;
}

/* The weights' changes are found only `with_changes`. */
void gn_facets_find(gn_facets *facets, const gn_setup *setup, const gn_patch *patch,
                    bool with_changes);

/* Turns columns that are per triangle into ones per fragment. */
void gn_facets_deal(const gn_facets *facets, gn_column *columns, int count);

/* Of an attribute with `width` floats per vertex, 3 or 4. */
void gn_facets_interpolate(const gn_facets *facets, const float *attribute, int width,
                           gn_column *out);

/* `uvs` may be NULL for zeros. */
void gn_facets_map(const gn_facets *facets, const float *uvs, gn_uv *out);

GN_INLINE gn_v3 gn_columns_get(gn_column *columns, int v)
{
    return (gn_v3){columns[0][v], columns[1][v], columns[2][v]};
}

GN_INLINE void gn_columns_set(gn_column *columns, int v, gn_v3 value)
{
    columns[0][v] = value.x;
    columns[1][v] = value.y;
    columns[2][v] = value.z;
}
