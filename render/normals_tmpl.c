#include "render/normals.h"

/* A transform that widens angles by more would bring out the rounding of a tilt. */
#define MOST_SKEW 64

GN_INLINE gn_v3 from_octahedron(gn_vi word)
{
    const gn_vf x = gn_to_float((gn_vi)((gn_vu)word << 16) >> 16), y = gn_to_float(word >> 16);
    const gn_vf z = (float)INT16_MAX - gn_abs(x) - gn_abs(y), fold = gn_min(z, gn_splat(0));
    return (gn_v3){x + gn_negate_where(x < 0.0f, fold), y + gn_negate_where(y < 0.0f, fold), z};
}

GN_INLINE void face_the_camera(const gn_lens *lens, const gn_patch *patch, int vectors,
                               gn_v3 *restrict normals)
{
    for (int v = 0; v < vectors; v++) {
        const gn_vf away = lens->perspective
                               ? gn_v3_dot(normals[v], gn_patch_ray(lens, patch, v * GN_LANES))
                               : normals[v].z;
        normals[v] = gn_v3_negate_where(away > 0.0f, normals[v]);
    }
}

/* Of the side that the camera sees. */
static gn_v3 from_vertices(const gn_item *item, bool perspective, gn_vi triangles)
{
    gn_vi vertices[3];
    gn_v3 edges[2];
    gn_triangle_vertices(&item->mesh->geometry, triangles, vertices);
    const gn_v3 origin = gn_triangle_edges(item->mesh->geometry.positions, vertices, edges);
    const gn_v3 normal = gn_v3_normalize(gn_v3_cross(gn_matrix_vector(&item->to_camera, edges[0]),
                                                     gn_matrix_vector(&item->to_camera, edges[1])));
    const gn_vf away =
        perspective ? gn_v3_dot(normal, gn_matrix_point(&item->to_camera, origin)) : normal.z;
    return gn_v3_negate_where(away > 0.0f, normal);
}

/* Any ray that meets a triangle tells which side is seen. Mostly all of the block's rays agree. */
static void show_seen_sides(const gn_lens *lens, const gn_item *item, const gn_patch *patch,
                            const gn_vi *triangles, gn_faces *restrict faces)
{
    const float width = lens->perspective ? lens->per_x * (GN_BLOCK_WIDTH / 2.0f) : 0;
    const float height = lens->perspective ? lens->per_y * (GN_BLOCK_HEIGHT / 2.0f) : 0;
    const float u = lens->perspective ? (float)patch->x * lens->per_x + lens->left + width : 0;
    const float v = lens->perspective ? (float)patch->y * lens->per_y + lens->top + height : 0;
    for (int d = 0; d < faces->distinct; d++) {
        const gn_v3 n = faces->normals[d];
        const gn_vf away = n.x * u + n.y * v + n.z;
        const gn_vmask unsure = gn_abs(away) < gn_abs(n.x) * width + gn_abs(n.y) * height;
        faces->normals[d] = gn_v3_negate_where(away > 0.0f, n);
        if (gn_any(unsure))
            faces->normals[d] =
                gn_v3_select(unsure, from_vertices(item, true, triangles[d]), faces->normals[d]);
    }
}

void gn_patch_faces(const gn_setup *setup, const gn_patch *patch, gn_faces *restrict faces)
{
    const gn_item *item = &setup->items.items[patch->draw];
    gn_vi triangles[GN_PATCH_VECTORS], tilts[GN_PATCH_VECTORS][2];
    const int count = faces->distinct = gn_patch_triangles(patch, item, triangles);
    for (int d = 0; d < count; d++)
        gn_gather2(item->mesh->tilts, triangles[d] << 1, tilts[d]);
    gn_vi bend = {0}, relief = {0}; /* floats above 0 are in the order of their bits */
    for (int d = 0; d < count; d++) {
        faces->normals[d] = gn_matrix_vector(&item->normals, from_octahedron(tilts[d][0]));
        const gn_vu bounds = (gn_vu)tilts[d][1];
        bend = gn_maxi((gn_vi)(bounds >> 20 << 19), bend);
        relief = gn_maxi((gn_vi)(bounds << 11 & 0x7fe00000), relief);
        relief = gn_maxi((gn_vi)(bounds << 21 & (item->front_only ? 0 : 0x7fe00000)), relief);
    }
    for (int d = 0; d < count; d++)
        faces->normals[d] = gn_v3_normalize(faces->normals[d]);
    faces->bend = GN_MIN(gn_highest((gn_vf)bend) * item->skew, 2);
    faces->relief = GN_MIN(gn_highest((gn_vf)relief) * item->scale, 1);
    if (item->skew > MOST_SKEW)
        for (int d = 0; d < count; d++)
            faces->normals[d] = from_vertices(item, setup->stage.lens.perspective, triangles[d]);
    else if (!item->front_only)
        show_seen_sides(&setup->stage.lens, item, patch, triangles, faces);
}

static void shade_flat(const gn_setup *setup, const gn_patch *patch, gn_v3 *restrict normals)
{
    const int vectors = patch->padded / GN_LANES;
    if (patch->planar || patch->id || patch->thickness > 0) {
        for (int v = 0; v < vectors; v++)
            normals[v] = gn_v3_splat(patch->normal);
        return;
    }
    gn_faces faces;
    gn_patch_faces(setup, patch, &faces);
    for (int v = 0; v < vectors; v++)
        normals[v] = patch->few ? gn_v3_permute(faces.normals[0],
                                                gn_patch_word(patch, GN_WORD_ID, v * GN_LANES))
                                : faces.normals[v];
}

void gn_patch_smooth(const gn_setup *setup, const gn_patch *patch, const gn_facets *facets,
                     gn_v3 *restrict normals)
{
    const gn_item *item = &setup->items.items[patch->draw];
    const int vectors = patch->padded / GN_LANES;
    if (!gn_patch_is_smooth(patch)) {
        shade_flat(setup, patch, normals);
        return;
    }
    gn_column given[3];
    gn_facets_interpolate(facets, item->mesh->normals, 3, given);
    for (int v = 0; v < vectors; v++)
        normals[v] = gn_matrix_vector(&item->normals, gn_columns_get(given, v));
    for (int v = 0; v < vectors; v++)
        normals[v] = gn_v3_scale(
            normals[v],
            gn_negate_where(facets->back[v], gn_inverse_sqrt(gn_v3_dot(normals[v], normals[v]))));
    if (!item->mesh->tilts) /* points have no front */
        face_the_camera(&setup->stage.lens, patch, vectors, normals);
}

/* The weighted height of the planes that touch the smooth surface at the vertices. Each plane's
 * height is linear, and 0 at its own vertex. */
void gn_patch_relief(const void *setup, const gn_patch *patch, float *reliefs)
{
    const gn_item *item = &((const gn_setup *)setup)->items.items[patch->draw];
    gn_facets facets;
    gn_facets_find(&facets, setup, patch, false);
    gn_column heights[6]; /* of the plane at vertex k, over the next vertex and the one after */
    for (int d = 0; d < facets.distinct; d++) {
        gn_v3 corners[3] = {0};
        gn_triangle_edges(item->mesh->geometry.positions, facets.vertices[d], corners + 1);
        for (int k = 0; k < 3; k++) {
            const gn_v3 normal = gn_v3_gather(item->mesh->normals, facets.vertices[d][k]);
            for (int step = 0; step < 2; step++)
                heights[2 * k + step][d] =
                    gn_v3_dot(gn_v3_sub(corners[k], corners[(k + step + 1) % 3]), normal);
        }
    }
    gn_facets_deal(&facets, heights, 6);
    for (int v = 0; v < facets.vectors; v++) {
        const gn_vf w[3] = {
            gn_at_least(1.0f - facets.weights[v].second - facets.weights[v].third, 0),
            facets.weights[v].second, facets.weights[v].third};
        gn_vf sum = {0};
        for (size_t k = 0; k < 3; k++)
            sum += w[k] * gn_at_least(gn_negate_where(facets.back[v],
                                                      heights[2 * k][v] * w[(k + 1) % 3] +
                                                          heights[2 * k + 1][v] * w[(k + 2) % 3]),
                                      0);
        gn_store(reliefs + (ptrdiff_t)v * GN_LANES, gn_clamp(sum * item->scale, 0, patch->relief));
    }
}
