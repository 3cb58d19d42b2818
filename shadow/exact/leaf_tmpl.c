#include "shadow/exact/leaf.h"

/* Gives the corners of the triangles from `i` on in view space. A point is a square that faces the
 * view. */
GN_INLINE void place_corners(const gn_light_view *view, const gn_caster *caster,
                             const gn_cluster *cluster, uint32_t first, int i, gn_vmask real,
                             gn_v3 corners[3])
{
    const gn_geometry *geometry = &caster->instance.mesh->geometry;
    if (geometry->corners) {
        const float *positions = geometry->positions + 3 * (size_t)cluster->first_vertex;
        const gn_vi numbers = gn_loadi(geometry->corners + first + i) & real;
        for (int k = 0; k < 3; k++)
            corners[k] =
                gn_matrix_point(&caster->to_view, gn_v3_gather(positions, numbers >> 8 * k & 255));
        return;
    }
    gn_v3 center = gn_matrix_point(
        &caster->to_view,
        gn_v3_gather(geometry->positions + 3 * (size_t)(first / 2), gn_ramp(i) >> 1 & real));
    center.z -= view->point_setback;
    const gn_vf half = gn_splat(geometry->point_radius * caster->instance.scale);
    const gn_vf tip = gn_negate_where((gn_ramp(0) & 1) != 0, half);
    corners[0] = (gn_v3){center.x + half, center.y - half, center.z};
    corners[1] = (gn_v3){center.x - half, center.y + half, center.z};
    corners[2] = (gn_v3){center.x + tip, center.y + tip, center.z};
}

bool gn_leaf_place(gn_leaf *restrict leaf, const gn_light_view *view, const gn_caster *caster,
                   const gn_cluster *cluster, uint32_t first)
{
    const int count =
        (int)GN_MIN(cluster->first_triangle + cluster->triangle_count - first, GN_WIDE);
    unsigned shown = 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        gn_vmask kept = gn_ramp(i) < count;
        gn_v3 corners[3];
        place_corners(view, caster, cluster, first, i, kept, corners);
        const gn_v3 normal =
            gn_v3_cross(gn_v3_sub(corners[1], corners[0]), gn_v3_sub(corners[2], corners[0]));
        const gn_vf offset = gn_v3_dot(normal, corners[0]),
                    determinant = normal.z - offset * view->per_distance;
        /* Rays that drift may meet a steep triangle from its other side, or one that is edge on. */
        const gn_vf lean = (gn_abs(normal.x) + gn_abs(normal.y)) * view->widening;
        kept &=
            (gn_abs(determinant) + lean > FLT_MIN) & (determinant * caster->culled_sign <= lean);

        gn_vrange box[3] = {{corners[0].x, corners[0].x},
                            {corners[0].y, corners[0].y},
                            {corners[0].z, corners[0].z}};
        for (int k = 1; k < 3; k++) {
            gn_vrange_widen(&box[0], corners[k].x);
            gn_vrange_widen(&box[1], corners[k].y);
            gn_vrange_widen(&box[2], corners[k].z);
        }
        for (int k = 0; k < 3; k++) {
            box[k] = (gn_vrange){box[k].low - caster->margin, box[k].high + caster->margin};
            gn_store3(leaf->corners[k], i, corners[k]);
        }
        shown |= gn_bits(kept & gn_light_view_project(view, box, &leaf->extents, i)) << i;
        gn_store3(leaf->normal, i, normal);
        gn_store(leaf->offset + i, offset);
        gn_store(leaf->determinant + i, determinant);
    }
    leaf->caster = caster;
    leaf->first = first;
    leaf->shown = shown;
    return shown != 0;
}

/* Two triangles with a common edge get exactly opposite functions, so no receiver falls between
 * them. Solid ones also grow by the rounding error, which closes the seams between separate meshes.
 * The cross product of the ends' sum and difference stays accurate for an edge of any length. */
GN_INLINE gn_v3 edge_between(const gn_light_view *view, gn_v3 from, gn_v3 to, gn_vmask turned,
                             float growth)
{
    const gn_v3 sum = gn_v3_add(from, to), along = gn_v3_sub(to, from);
    gn_v3 edge = gn_v3_negate_where(
        turned, gn_v3_cross((gn_v3){sum.x, sum.y, 2.0f - sum.z * view->per_distance},
                            (gn_v3){along.x, along.y, along.z * -view->per_distance}));
    const gn_vf length = gn_abs(along.x) + gn_abs(along.y);
    edge.z += (view->per_distance > 0 ? length + gn_abs(along.z) : length) * (2 * growth);
    return edge;
}

void gn_leaf_set_up(gn_leaf *restrict leaf, const gn_light_view *view)
{
    const float growth = leaf->caster->instance.solid ? leaf->caster->margin : 0;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        if (GN_LANES < GN_WIDE && !(leaf->shown >> i & GN_ALL_LANES))
            continue;
        const gn_v3 normal = gn_load3(leaf->normal, i);
        const gn_vf offset = gn_load(leaf->offset + i),
                    determinant = gn_load(leaf->determinant + i);
        const gn_vf size = gn_abs(normal.x) + gn_abs(normal.y) + gn_abs(normal.z);
        const gn_vmask turned = determinant < 0.0f;
        const gn_vf per_magnitude = 1.0f / gn_max(gn_abs(determinant), size * 1e-12f + FLT_MIN),
                    per_determinant = gn_negate_where(turned, per_magnitude);
        gn_store3(leaf->height, i,
                  gn_v3_scale((gn_v3){-normal.x, -normal.y, offset}, per_determinant));
        gn_store(leaf->retreat + i,
                 gn_negate_where((gn_camera_side(view, normal, offset) > 0.0f) ^ turned,
                                 size * per_magnitude));
        for (int k = 0; k < 3; k++)
            gn_store3(leaf->edges[k], i,
                      edge_between(view, gn_load3(leaf->corners[(k + 1) % 3], i),
                                   gn_load3(leaf->corners[(k + 2) % 3], i), turned, growth));
    }
}

gn_region gn_leaf_region(const gn_leaf *leaf)
{
    gn_vrange u = gn_vrange_empty(), v = u, heights = u;
    for (int i = 0; i < GN_WIDE; i += GN_LANES) {
        const gn_vmask shown = gn_lanes_of(leaf->shown >> i);
        const gn_v3 low = gn_load3(leaf->extents.low, i), high = gn_load3(leaf->extents.high, i);
        gn_vrange_include(&u, shown, low.x, high.x);
        gn_vrange_include(&v, shown, low.y, high.y);
        gn_vrange_include(&heights, shown, low.z, high.z);
    }
    const gn_vf sides = gn_vrange_bounds(u, v);
    return (gn_region){{sides[0], sides[2], gn_lowest(heights.low)},
                       {sides[1], sides[3], gn_highest(heights.high)}};
}
