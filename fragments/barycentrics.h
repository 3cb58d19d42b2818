/* From a fragment's triangle id back to the triangle's vertices and their barycentric weights, with
 * which attributes are interpolated. */
#pragma once

#include "fragments/load.h"
#include "raster/texel.h"
#include "raster/weights.h"

#define gn_barycentrics_find GN_FN(gn_barycentrics_find)
#define gn_expand_to_fragments GN_FN(gn_expand_to_fragments)
#define gn_interpolate_attribute GN_FN(gn_interpolate_attribute)
#define gn_interpolate_uvs GN_FN(gn_interpolate_uvs)

/* One float for each fragment of a patch, or for each of its triangles. */
typedef gn_vf gn_varying[GN_PATCH_VECTORS];

/* The barycentric weights of vertices 1 and 2; vertex 0 has the rest. */
typedef struct gn_weights {
    gn_vf second, third;
} gn_weights;

/* Most patches lie on one triangle, or on no more than there are lanes. Whatever depends on the
 * triangle alone is then worked out for one vector, and expanded to the fragments. */
typedef enum gn_triangle_layout {
    GN_TRIANGLE_SINGLE,
    GN_TRIANGLE_INDEXED,
    GN_TRIANGLE_PER_FRAGMENT
} gn_triangle_layout;

typedef struct gn_barycentrics {
    int vectors, triangle_vectors; /* how many vectors the fragments fill, and the triangles */
    gn_triangle_layout layout;
    gn_vi vertices[GN_PATCH_VECTORS][3];  /* per triangle; the arrays below are per fragment */
    gn_vi lanes[GN_PATCH_VECTORS];        /* if indexed: the lane that holds its triangle */
    gn_vmask back[GN_PATCH_VECTORS];      /* the camera sees the triangle's back */
    gn_weights weights[GN_PATCH_VECTORS]; /* perspective-correct */
    gn_weights per_x[GN_PATCH_VECTORS], per_y[GN_PATCH_VECTORS]; /* the weights' change per pixel */
} gn_barycentrics;

/* Gives the numbers of the patch's triangles within their mesh, in the layout above, and returns
 * how many vectors they fill. */
GN_INLINE int gn_patch_triangles(const gn_patch *patch, const gn_instance *instance,
                                 gn_vi *restrict triangles)
{
    const int32_t first = (int32_t)instance->first_id;
    if (patch->id || patch->indexed) {
        triangles[0] =
            (patch->id ? gn_splati((int32_t)patch->id) : gn_patch_word(patch, GN_WORD_COUNT, 0)) -
            first;
        return 1;
    }
    for (int v = 0; v < patch->padded / GN_LANES; v++)
        triangles[v] = gn_patch_word(patch, GN_WORD_ID, v * GN_LANES) - first;
    return patch->padded / GN_LANES;
}

/* Prefetches the numbers of those triangles' vertices. It reads the patch's ids, so they should be
 * prefetched earlier. */
GN_INLINE void gn_patch_prefetch_triangles(const gn_patch *patch)
{
    enum { FRAGMENT_STEP = 3 }; /* neighbours mostly share cache lines */
    const gn_geometry *geometry = &patch->instance->mesh->geometry;
    const int32_t *ids = patch->id
                             ? (const int32_t *)&patch->id
                             : gn_patch_words(patch, patch->indexed ? GN_WORD_COUNT : GN_WORD_ID);
    const int count = patch->id ? 1 : patch->indexed ? GN_LANES : patch->padded;
    for (int i = 0; geometry->corners && i < count; i += patch->indexed ? 1 : FRAGMENT_STEP) {
        __builtin_prefetch(geometry->corners + (ids[i] - patch->instance->first_id));
        __builtin_prefetch(geometry->bases + (ids[i] - patch->instance->first_id));
    }
}

/* `per_x` and `per_y` are filled in only `with_changes`. */
void gn_barycentrics_find(gn_barycentrics *bary, const gn_draw_list *list, const gn_patch *patch,
                          bool with_changes);

/* An attribute with `width` floats per vertex, at one corner of vector `d` of the triangles. */
GN_INLINE void gn_load_corner(const gn_barycentrics *bary, int d, int corner,
                              const float *attribute, int width, gn_vf out[4])
{
    const int32_t *vertices = (const int32_t *)&bary->vertices[d][corner];
    if (bary->layout != GN_TRIANGLE_SINGLE) {
        gn_gather4_at(attribute, vertices, width, out);
        return;
    }
    for (int k = 0; k < width; k++)
        out[k] = gn_splat(attribute[(size_t)vertices[0] * width + k]);
}

GN_INLINE gn_v3 gn_load_corner_v3(const gn_barycentrics *bary, int d, int corner,
                                  const float *attribute)
{
    gn_vf words[4];
    gn_load_corner(bary, d, corner, attribute, 3, words);
    return (gn_v3){words[0], words[1], words[2]};
}

/* Vertex 0 of those triangles, and the edges from there to vertices 1 and 2. */
GN_INLINE void gn_load_edges(const gn_barycentrics *bary, int d, const float *positions,
                             gn_v3 out[3])
{
    out[0] = gn_load_corner_v3(bary, d, 0, positions);
    for (int k = 1; k < 3; k++)
        out[k] = gn_v3_sub(gn_load_corner_v3(bary, d, k, positions), out[0]);
}

/* Turns `count` arrays that are per triangle into ones per fragment, in place. */
void gn_expand_to_fragments(const gn_barycentrics *bary, gn_varying *arrays, int count);

/* Interpolates an attribute with `width` floats per vertex, 3 or 4, into as many arrays. */
void gn_interpolate_attribute(const gn_barycentrics *bary, const float *attribute, int width,
                              gn_varying *out);

/* Needs the weights' changes. `uvs` may be NULL for zeros. */
void gn_interpolate_uvs(const gn_barycentrics *bary, const float *uvs, gn_uv *out);

GN_INLINE gn_v3 gn_varyings_get(gn_varying *arrays, int v)
{
    return (gn_v3){arrays[0][v], arrays[1][v], arrays[2][v]};
}

GN_INLINE void gn_varyings_set(gn_varying *arrays, int v, gn_v3 value)
{
    arrays[0][v] = value.x;
    arrays[1][v] = value.y;
    arrays[2][v] = value.z;
}
