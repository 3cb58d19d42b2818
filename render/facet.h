/* From a fragment's triangle id back to its triangle. */
#pragma once

#include "render/band.h"

#define gn_facets_load GN_FN(gn_facets_load)

/* A triangle per lane, in the camera's space. */
typedef struct gn_facet {
    gn_vi vertices[3];
    gn_v3 local[2]; /* the edges from vertex 0 to 1 and 2, in the mesh's space */
    gn_v3 origin;   /* vertex 0 */
    gn_v3 normal;   /* of the front, of unit length */
    gn_vmask back;  /* the camera sees the other side */
    /* The weights of vertices 1 and 2 at a point are (point - origin) . these. Being taken in
     * space, not on the screen, they are perspective-correct. */
    gn_v3 gradients[2];
} gn_facet;

/* Vector v of a patch lies on items[v & mask]: a patch on one triangle needs only one.
 *
 * Most patches lie on no more triangles than there are lanes. Whatever depends on the triangle
 * alone is then worked out for the one vector `distinct`, and dealt out to the fragments. Otherwise
 * `distinct` is just `items`. */
typedef struct gn_facets {
    int count, mask;
    gn_facet items[GN_PATCH_VECTORS];
    const gn_facet *distinct;
    int distinct_count;
    gn_facet few;
    gn_vi lanes[GN_PATCH_VECTORS]; /* of `few`, per fragment */
} gn_facets;

/* Fills in `distinct`; the items are yet to be dealt. */
void gn_facets_load(gn_facets *facets, const gn_setup *setup, const gn_patch *patch);

/* Turns a table of structs of vectors, with an entry per `distinct`, into one per item. */
GN_INLINE void gn_facets_deal(const gn_facets *facets, void *table, size_t size)
{
    typedef gn_vi __attribute__((may_alias)) word;
    word *words = table;
    const size_t pitch = size / sizeof *words;
    for (size_t v = facets->distinct_count < facets->count ? facets->count : 0; v-- > 0;) {
        const gn_vi lanes = facets->lanes[v];
        for (size_t k = 0; k < pitch; k++)
            words[v * pitch + k] = gn_permute(words[k], lanes);
    }
}

typedef struct gn_weights {
    gn_vf second, third;
} gn_weights;

/* Kept within reason, since a sample may lie well outside a sliver that was snapped onto it. */
GN_INLINE gn_weights gn_facet_weights(const gn_facet *f, gn_v3 point)
{
    const gn_v3 offset = gn_v3_sub(point, f->origin);
    return (gn_weights){gn_saturate(gn_v3_dot(offset, f->gradients[0])),
                        gn_saturate(gn_v3_dot(offset, f->gradients[1]))};
}

GN_INLINE gn_vf gn_weigh(gn_weights w, gn_vf a, gn_vf b, gn_vf c)
{
    return a + (b - a) * w.second + (c - a) * w.third;
}

GN_INLINE gn_v3 gn_v3_weigh(gn_weights w, const gn_v3 v[3])
{
    return (gn_v3){gn_weigh(w, v[0].x, v[1].x, v[2].x), gn_weigh(w, v[0].y, v[1].y, v[2].y),
                   gn_weigh(w, v[0].z, v[1].z, v[2].z)};
}

/* The octahedral map (Cigolle et al. 2014) at 16 bits a side. `n` may have any length. */
GN_INLINE gn_vi gn_smooth_pack(gn_v3 n)
{
    const gn_vf scale = 32767.0f / gn_at_least(gn_abs(n.x) + gn_abs(n.y) + gn_abs(n.z), 1e-30f);
    const gn_vf fold = gn_at_least(n.z * scale, 0); /* the half that faces away is folded out */
    const gn_vi x = gn_round(n.x * scale + gn_negate_where(n.x < 0.0f, fold));
    const gn_vi y = gn_round(n.y * scale + gn_negate_where(n.y < 0.0f, fold));
    return (x & 0xffff) | (gn_vi)((gn_vu)y << 16);
}

/* Of all its fragments. */
GN_INLINE void gn_patch_smooth(const gn_patch *patch, gn_v3 *restrict normals)
{
    const int vectors = patch->padded / GN_LANES;
    const gn_v3 flat = gn_v3_splat(patch->smooth);
    for (int v = 0; patch->even && v < vectors; v++)
        normals[v] = flat;
    for (int v = 0; !patch->even && v < vectors; v++) {
        const gn_vi word = gn_patch_word(patch, GN_WORD_SMOOTH, v * GN_LANES);
        const gn_vf x = gn_to_float((gn_vi)((gn_vu)word << 16) >> 16), y = gn_to_float(word >> 16);
        const gn_vf z = gn_abs(x) + gn_abs(y) - 32767.0f, fold = gn_at_least(z, 0);
        normals[v] =
            (gn_v3){x - gn_negate_where(x < 0.0f, fold), y - gn_negate_where(y < 0.0f, fold), z};
    }
    for (int v = 0; !patch->even && v < vectors; v++)
        normals[v] = gn_v3_normalize(normals[v]);
}
