/* From triangle ids back to triangles. */
#include "render/facet.h"

/* False if there are more distinct ones than lanes. Otherwise they replace triangles[0]. */
static bool find_few(gn_vi *triangles, int count, gn_vi *restrict lanes)
{
    const gn_vi before = gn_permute(triangles[0], gn_maxi(gn_ramp(-1), gn_splati(0)));
    if (gn_count(before != triangles[0]) > GN_LANES / 2) /* not worth trying */
        return false;
    gn_vi few = triangles[0];
    for (int v = 0; v < count; v++)
        lanes[v] = gn_splati(-1);
    for (int first = 0, found = 0; first < count;) {
        const unsigned open = gn_bits(lanes[first] < 0);
        if (!open) {
            first++;
            continue;
        }
        if (found == GN_LANES)
            return false;
        const gn_vi triangle = gn_permute(triangles[first], gn_splati(__builtin_ctz(open))),
                    step = gn_splati(found + 1);
        few = gn_selecti(gn_ramp(0) == found++, triangle, few);
        for (int v = 0; v < count; v++)
            lanes[v] += (triangles[v] == triangle) & step;
    }
    triangles[0] = few;
    return true;
}

static void load_points(gn_facet *facets, const gn_vi *triangles, int count)
{
    for (int v = 0; v < count; v++) {
        const gn_vi point = triangles[v] >> 1;
        facets[v] = (gn_facet){.vertices = {point, point, point}, .normal.z = gn_splat(-1)};
    }
}

static void load_triangles(gn_facet *restrict first, const gn_vi *triangles, int count,
                           const gn_setup *setup, uint32_t index)
{
    const gn_item *item = &setup->items.items[index];
    const gn_draw *draw = &setup->draws.items[index];
    const gn_geometry *geometry = draw->geometry;
    const gn_matrix to_camera = item->to_camera;
    for (int v = 0; v < count; v++) {
        const gn_vi corners = gn_gather(geometry->corners, triangles[v]),
                    base = gn_gather(geometry->bases, triangles[v]);
        for (int k = 0; k < 3; k++)
            first[v].vertices[k] = base + (corners >> 8 * k & 255);
    }
    for (gn_facet *f = first; f < first + count; f++) {
        const gn_v3 origin = gn_v3_gather(geometry->positions, f->vertices[0]);
        f->origin = gn_matrix_point(&to_camera, origin);
        for (int k = 0; k < 2; k++) {
            f->local[k] = gn_v3_sub(gn_v3_gather(geometry->positions, f->vertices[k + 1]), origin);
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

void gn_facets_load(gn_facets *facets, const gn_setup *setup, const gn_patch *patch)
{
    const gn_draw *draw = &setup->draws.items[patch->draw];
    const int count = facets->count = patch->id ? 1 : patch->padded / GN_LANES;
    facets->mask = patch->id ? 0 : -1;
    gn_vi triangles[GN_PATCH_VECTORS];
    triangles[0] = gn_splati((int32_t)(patch->id - draw->first_id));
    for (int v = 0; !patch->id && v < count; v++)
        triangles[v] = gn_patch_word(patch, GN_WORD_ID, v * GN_LANES) - (int32_t)draw->first_id;
    const bool few = count > 2 && find_few(triangles, count, facets->lanes);
    facets->distinct = few ? &facets->few : facets->items;
    facets->distinct_count = few ? 1 : count;
    if (draw->geometry->point_radius > 0)
        load_points(facets->items, triangles, facets->distinct_count);
    else
        load_triangles(facets->items, triangles, facets->distinct_count, setup, patch->draw);
    if (few)
        facets->few = facets->items[0];
}
