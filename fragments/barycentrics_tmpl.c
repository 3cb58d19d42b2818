#include "fragments/barycentrics.h"

/* Calls a kernel with the triangle layout as a constant. */
#define WITH_LAYOUT(bary, kernel, ...)                                                             \
    ((bary)->layout == GN_TRIANGLE_SINGLE    ? kernel(GN_TRIANGLE_SINGLE, __VA_ARGS__)             \
     : (bary)->layout == GN_TRIANGLE_INDEXED ? kernel(GN_TRIANGLE_INDEXED, __VA_ARGS__)            \
                                             : kernel(GN_TRIANGLE_PER_FRAGMENT, __VA_ARGS__))

GN_INLINE gn_vf expanded(gn_triangle_layout layout, const gn_barycentrics *bary, const gn_vf *array,
                         int v)
{
    return layout == GN_TRIANGLE_INDEXED ? (gn_vf)gn_permute((gn_vi)array[0], bary->lanes[v])
                                         : array[layout == GN_TRIANGLE_SINGLE ? 0 : v];
}

static void find_vertices(gn_barycentrics *restrict bary, const gn_instance *instance,
                          const gn_patch *patch)
{
    gn_vi triangles[GN_PATCH_VECTORS];
    bary->triangle_vectors = gn_patch_triangles(patch, instance, triangles);
    bary->layout = patch->id        ? GN_TRIANGLE_SINGLE
                   : patch->indexed ? GN_TRIANGLE_INDEXED
                                    : GN_TRIANGLE_PER_FRAGMENT;
    for (int v = 0; patch->indexed && v < bary->vectors; v++)
        bary->lanes[v] = gn_patch_word(patch, GN_WORD_ID, v * GN_LANES);
    for (int k = 0; patch->id && k < 3; k++)
        bary->vertices[0][k] = gn_splati((int32_t)gn_geometry_vertex(
            &instance->mesh->geometry, patch->id - instance->first_id, k));
    for (int d = 0; !patch->id && d < bary->triangle_vectors; d++)
        gn_triangle_vertices(&instance->mesh->geometry, triangles[d], bary->vertices[d]);
}

/* Fetching the attributes now lets their cache misses overlap with those of the positions.
 * Neighbouring triangles mostly have neighbouring vertices, so one corner of each can stand for the
 * rest.
 */
GN_INLINE void prefetch_attributes(const gn_barycentrics *bary, const gn_mesh *mesh, bool textured)
{
    const float *normals = mesh->normals, *uvs = textured ? mesh->uvs[0] : NULL,
                *tangents = textured ? mesh->tangents : NULL;
    for (int d = 0; bary->layout != GN_TRIANGLE_SINGLE && d < bary->triangle_vectors; d++)
        for (int lane = 0; lane < GN_LANES; lane++) {
            const size_t vertex = (uint32_t)bary->vertices[d][lane % 3][lane];
            if (normals)
                __builtin_prefetch(normals + 3 * vertex);
            if (uvs)
                __builtin_prefetch(uvs + 2 * vertex);
            if (tangents)
                __builtin_prefetch(tangents + 4 * vertex);
        }
}

/* Evaluates the rows of gn_weight_rows at the fragments. The weights are clamped, since a sample
 * may lie well outside a sliver that was snapped onto it, and a merged pixel's centre outside its
 * triangle. */
GN_INLINE void weigh(gn_triangle_layout layout, gn_barycentrics *restrict bary,
                     gn_varying *restrict rows, const gn_lens *lens, const gn_patch *patch,
                     bool with_changes)
{
    gn_varying divisors;
    for (int v = 0; v < bary->vectors; v++) {
        const gn_v3 ray = gn_position_ray(lens, patch, gn_patch_shaded(patch, v * GN_LANES));
        gn_vf sums[3];
        for (size_t k = 0; k < 3; k++)
            sums[k] = ray.x * expanded(layout, bary, rows[3 * k], v) +
                      expanded(layout, bary, rows[3 * k + 2], v) +
                      ray.y * expanded(layout, bary, rows[3 * k + 1], v);
        bary->weights[v] = (gn_weights){sums[0], sums[1]};
        divisors[v] = sums[2];
    }
    for (int v = 0; v < bary->vectors; v++) {
        bary->back[v] = divisors[v] > 0.0f;
        const gn_vf factor = divisors[v] = 1.0f / divisors[v];
        const gn_vf second = gn_saturate(bary->weights[v].second * factor);
        bary->weights[v] = (gn_weights){
            second, gn_min(gn_at_least(bary->weights[v].third * factor, 0), 1.0f - second)};
    }
    for (int axis = 0; with_changes && axis < 2; axis++) {
        gn_weights *changes = axis ? bary->per_y : bary->per_x;
        const float pixel = axis ? lens->per_y : lens->per_x;
        for (int v = 0; v < bary->vectors; v++) {
            const gn_vf growth = expanded(layout, bary, rows[6 + axis], v),
                        factor = divisors[v] * pixel;
            changes[v] = (gn_weights){
                (expanded(layout, bary, rows[axis], v) - bary->weights[v].second * growth) * factor,
                (expanded(layout, bary, rows[3 + axis], v) - bary->weights[v].third * growth) *
                    factor};
        }
    }
}

void gn_barycentrics_find(gn_barycentrics *restrict bary, const gn_draw_list *list,
                          const gn_patch *patch, bool with_changes)
{
    const gn_instance *instance = patch->instance;
    const gn_lens lens = list->space.lens;
    bary->vectors = patch->padded / GN_LANES;
    find_vertices(bary, instance, patch);
    prefetch_attributes(bary, instance->mesh, with_changes);
    gn_v3 corners[GN_PATCH_VECTORS][3];
    for (int d = 0; d < bary->triangle_vectors; d++)
        gn_load_edges(bary, d, instance->mesh->geometry.positions, corners[d]);
    gn_varying rows[9];
    for (int d = 0; d < bary->triangle_vectors; d++) {
        gn_v3 found[3];
        gn_weight_rows(&instance->to_camera, lens.perspective, corners[d][0], &corners[d][1],
                       found);
        for (size_t k = 0; k < 3; k++)
            gn_varyings_set(rows + 3 * k, d, found[k]);
    }
    const gn_patch copy = *patch; /* a copy, which no store can change */
    WITH_LAYOUT(bary, weigh, bary, rows, &lens, &copy, with_changes);
    for (int v = 0; (instance->front_only || instance->mirrored) && v < bary->vectors; v++)
        bary->back[v] = instance->front_only ? gn_splati(0) : ~bary->back[v];
}

void gn_expand_to_fragments(const gn_barycentrics *bary, gn_varying *arrays, int count)
{
    for (int k = 0; bary->layout != GN_TRIANGLE_PER_FRAGMENT && k < count; k++)
        for (int v = bary->vectors - 1; v >= 0; v--)
            arrays[k][v] = expanded(bary->layout, bary, arrays[k], v);
}

/* `corners` has, for each component, its value at vertex 0 and the changes from there to vertices 1
 * and 2. */
GN_INLINE void mix(gn_triangle_layout layout, const gn_barycentrics *bary,
                   gn_varying *restrict corners, int width, gn_varying *restrict out)
{
    for (int v = 0; v < bary->vectors; v++)
        for (int k = 0; k < width; k++)
            out[k][v] = expanded(layout, bary, corners[3 * k], v) +
                        expanded(layout, bary, corners[3 * k + 1], v) * bary->weights[v].second +
                        expanded(layout, bary, corners[3 * k + 2], v) * bary->weights[v].third;
}

GN_INLINE void interpolate(const gn_barycentrics *bary, const float *attribute, int width,
                           gn_varying *restrict out)
{
    gn_varying corners[4 * 3];
    for (int d = 0; d < bary->triangle_vectors; d++)
        for (int corner = 0; corner < 3; corner++) {
            gn_vf values[4];
            gn_load_corner(bary, d, corner, attribute, width, values);
            for (size_t k = 0; k < (size_t)width; k++)
                corners[3 * k + corner][d] = corner ? values[k] - corners[3 * k][d] : values[k];
        }
    WITH_LAYOUT(bary, mix, bary, corners, width, out);
}

void gn_interpolate_attribute(const gn_barycentrics *bary, const float *attribute, int width,
                              gn_varying *out)
{
    GN_ASSERT(width == 3 || width == 4);
    if (width == 3)
        interpolate(bary, attribute, 3, out);
    else
        interpolate(bary, attribute, 4, out);
}

GN_INLINE void map(gn_triangle_layout layout, const gn_barycentrics *bary,
                   gn_varying *restrict corners, gn_uv *restrict out)
{
    for (int v = 0; v < bary->vectors; v++) {
        const gn_weights w = bary->weights[v], x = bary->per_x[v], y = bary->per_y[v];
        gn_vf c[6];
        for (int k = 0; k < 6; k++)
            c[k] = expanded(layout, bary, corners[k], v);
        out[v] = (gn_uv){
            c[0] + (c[1] * w.second + c[2] * w.third), c[3] + (c[4] * w.second + c[5] * w.third),
            c[1] * x.second + c[2] * x.third,          c[4] * x.second + c[5] * x.third,
            c[1] * y.second + c[2] * y.third,          c[4] * y.second + c[5] * y.third};
    }
}

void gn_interpolate_uvs(const gn_barycentrics *bary, const float *uvs, gn_uv *out)
{
    gn_varying corners[2 * 3];
    for (int d = 0; d < bary->triangle_vectors; d++)
        for (int corner = 0; corner < 3; corner++) {
            gn_vf values[4] = {0};
            if (uvs)
                gn_load_corner(bary, d, corner, uvs, 2, values);
            for (size_t k = 0; k < 2; k++)
                corners[3 * k + corner][d] = corner ? values[k] - corners[3 * k][d] : values[k];
        }
    WITH_LAYOUT(bary, map, bary, corners, out);
}
