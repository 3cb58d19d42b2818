#include "render/tangents.h"

GN_INLINE gn_v3 across(gn_v3 v, gn_v3 normal)
{
    return gn_v3_normalize(gn_v3_step(v, normal, -gn_v3_dot(v, normal)));
}

/* The ways in which u rises and, as a map's green points up, v falls. */
static void derive_tangents(const gn_item *item, const gn_facets *facets, gn_column ways[6])
{
    const gn_mesh *mesh = item->mesh;
    const float *uvs = mesh->uvs[item->material->maps[GN_MAP_NORMAL].uv_set];
    for (int d = 0; d < facets->distinct; d++) {
        gn_v3 edges[2];
        gn_vi c[3][2] = {0};
        gn_triangle_edges(mesh->geometry.positions, facets->vertices[d], edges);
        for (int k = 0; uvs && k < 3; k++)
            gn_gather2(uvs, facets->vertices[d][k] << 1, c[k]);
        const gn_v3 first = gn_matrix_vector(&item->to_camera, edges[0]),
                    second = gn_matrix_vector(&item->to_camera, edges[1]);
        const gn_v3 normal = gn_v3_normalize(gn_v3_cross(first, second));
        const gn_v3 gradients[2] = {gn_v3_cross(second, normal), gn_v3_cross(normal, first)};
        gn_columns_set(ways, d,
                       gn_v3_step(gn_v3_scale(gradients[0], (gn_vf)c[1][0] - (gn_vf)c[0][0]),
                                  gradients[1], (gn_vf)c[2][0] - (gn_vf)c[0][0]));
        gn_columns_set(ways + 3, d,
                       gn_v3_step(gn_v3_scale(gradients[0], (gn_vf)c[0][1] - (gn_vf)c[1][1]),
                                  gradients[1], (gn_vf)c[0][1] - (gn_vf)c[2][1]));
    }
    gn_facets_deal(facets, ways, 6);
}

void gn_find_tangents(const gn_item *item, const gn_facets *facets, const gn_v3 *normals,
                      gn_column *restrict ways)
{
    if (!item->mesh->tangents) {
        derive_tangents(item, facets, ways);
        for (gn_column *way = ways; way < ways + 6; way += 3)
            for (int v = 0; v < facets->vectors; v++)
                gn_columns_set(way, v,
                               gn_v3_negate_where(facets->back[v],
                                                  across(gn_columns_get(way, v), normals[v])));
        return;
    }
    gn_matrix turn = item->to_camera;
    for (int i = 0; i < 9; i++)
        turn.m[i / 3][i % 3] *= 1 / item->scale;
    const gn_vmask mirrored = gn_splati(-item->mirrored);
    gn_facets_interpolate(facets, item->mesh->tangents, 4, ways);
    for (int v = 0; v < facets->vectors; v++) {
        const gn_v3 tangent = gn_matrix_vector(&turn, gn_columns_get(ways, v));
        gn_columns_set(ways, v, gn_v3_step(tangent, normals[v], -gn_v3_dot(tangent, normals[v])));
    }
    for (int v = 0; v < facets->vectors; v++)
        gn_columns_set(ways, v, gn_v3_normalize(gn_columns_get(ways, v)));
    for (int v = 0; v < facets->vectors; v++) {
        const gn_v3 tangent = gn_columns_get(ways, v);
        gn_columns_set(
            ways + 3, v,
            gn_v3_negate_where((ways[3][v] < 0.0f) ^ mirrored, gn_v3_cross(normals[v], tangent)));
        gn_columns_set(ways, v, gn_v3_negate_where(facets->back[v], tangent));
    }
}
