/* From triangle ids back to triangles. */
#include "render/facet.h"

static void load_points(gn_facets *facets, const gn_vi *triangles)
{
    for (int v = 0; v < facets->count; v++) {
        const gn_vi point = triangles[v] >> 1;
        facets->items[v] = (gn_facet){.vertices = {point, point, point}, .normal.z = gn_splat(-1)};
    }
}

void gn_facets_load(gn_facets *restrict facets, const gn_setup *setup, const gn_patch *patch)
{
    const gn_item *item = &setup->items.items[patch->draw];
    const gn_draw *draw = &setup->draws.items[patch->draw];
    const gn_geometry geometry = *draw->geometry;
    const gn_matrix to_camera = item->to_camera;
    const int count = facets->count = patch->id ? 1 : patch->padded / GN_LANES;
    facets->mask = patch->id ? 0 : -1;
    gn_facet *const first = facets->items, *const end = first + count;

    gn_vi triangles[GN_PATCH_VECTORS];
    for (int v = 0; v < count; v++)
        triangles[v] = (patch->id ? gn_splati((int32_t)patch->id)
                                  : gn_patch_word(patch, GN_WORD_ID, v * GN_LANES)) -
                       (int32_t)draw->first_id;
    if (geometry.point_radius > 0) {
        load_points(facets, triangles);
        return;
    }
    for (int v = 0; v < count; v++) {
        const gn_vi corners = gn_gather(geometry.corners, triangles[v]),
                    base = gn_gather(geometry.bases, triangles[v]);
        for (int k = 0; k < 3; k++)
            first[v].vertices[k] = base + (corners >> 8 * k & 255);
    }
    for (gn_facet *f = first; f < end; f++) {
        const gn_v3 origin = gn_v3_gather(geometry.positions, f->vertices[0]);
        f->origin = gn_matrix_point(&to_camera, origin);
        for (int k = 0; k < 2; k++) {
            f->local[k] = gn_v3_sub(gn_v3_gather(geometry.positions, f->vertices[k + 1]), origin);
            f->gradients[k] = gn_matrix_vector(&to_camera, f->local[k]); /* the edges, for now */
        }
    }
    gn_vf per_area[GN_PATCH_VECTORS];
    for (int v = 0; v < count; v++) {
        first[v].normal = gn_v3_cross(first[v].gradients[0], first[v].gradients[1]);
        per_area[v] = gn_inverse_sqrt(gn_v3_dot(first[v].normal, first[v].normal));
    }
    const gn_vmask mirrored = gn_splati(-draw->mirrored), two_sided = gn_splati(-!item->front_only);
    for (int v = 0; v < count; v++) {
        gn_facet *f = &first[v];
        const gn_v3 unit = gn_v3_scale(f->normal, per_area[v]),
                    dual = gn_v3_scale(unit, per_area[v]), edge = f->gradients[0];
        f->gradients[0] = gn_v3_cross(f->gradients[1], dual);
        f->gradients[1] = gn_v3_cross(dual, edge);
        f->normal = gn_v3_negate_where(mirrored, unit);
        f->back = two_sided & ((setup->stage.lens.perspective ? gn_v3_dot(f->normal, f->origin)
                                                              : f->normal.z) > 0.0f);
    }
}
