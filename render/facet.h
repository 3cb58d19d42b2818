/* From a fragment's triangle id back to its triangle. */
#pragma once

#include "render/band.h"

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

GN_INLINE gn_vi gn_patch_ids(const gn_patch *patch, int i)
{
    return patch->id ? gn_splati((int32_t)patch->id) : gn_patch_word(patch, GN_WORD_ID, i);
}

GN_INLINE gn_facet gn_facet_load(const gn_setup *setup, uint32_t draw, gn_vi ids)
{
    const gn_item *item = &setup->items.items[draw];
    const gn_geometry *geometry = &item->mesh->geometry;
    const gn_vi triangles = ids - (int32_t)setup->draws.items[draw].first_id;
    if (geometry->point_radius > 0)
        return (gn_facet){.vertices = {triangles >> 1, triangles >> 1, triangles >> 1},
                          .normal.z = gn_splat(-1)};
    gn_facet f;
    const gn_vi corners = gn_gather(geometry->corners, triangles),
                base = gn_gather(geometry->bases, triangles);
    gn_v3 at[3];
    for (int k = 0; k < 3; k++) {
        f.vertices[k] = base + (corners >> 8 * k & 255);
        at[k] = gn_v3_gather(geometry->positions, f.vertices[k]);
    }
    f.local[0] = gn_v3_sub(at[1], at[0]);
    f.local[1] = gn_v3_sub(at[2], at[0]);
    f.origin = gn_matrix_point(&item->to_camera, at[0]);
    const gn_v3 first = gn_matrix_vector(&item->to_camera, f.local[0]);
    const gn_v3 second = gn_matrix_vector(&item->to_camera, f.local[1]);
    const gn_v3 area = gn_v3_cross(first, second);
    const gn_vf per_area = gn_inverse_sqrt(gn_v3_dot(area, area));
    const gn_v3 unit = gn_v3_scale(area, per_area), dual = gn_v3_scale(unit, per_area);
    f.gradients[0] = gn_v3_cross(second, dual);
    f.gradients[1] = gn_v3_cross(dual, first);
    f.normal = gn_v3_negate_where(gn_splati(-setup->draws.items[draw].mirrored), unit);
    f.back = item->front_only ? gn_splati(0)
                              : (setup->stage.lens.perspective ? gn_v3_dot(f.normal, f.origin)
                                                               : f.normal.z) > 0.0f;
    return f;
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

GN_INLINE gn_v3 gn_patch_smooth(const gn_patch *patch, int i)
{
    if (!patch->words)
        return gn_v3_splat(patch->smooth);
    const gn_vi word = gn_patch_word(patch, GN_WORD_SMOOTH, i);
    const gn_vf x = gn_to_float((gn_vi)((gn_vu)word << 16) >> 16), y = gn_to_float(word >> 16);
    const gn_vf z = gn_abs(x) + gn_abs(y) - 32767.0f, fold = gn_at_least(z, 0);
    return gn_v3_normalize(
        (gn_v3){x - gn_negate_where(x < 0.0f, fold), y - gn_negate_where(y < 0.0f, fold), z});
}
