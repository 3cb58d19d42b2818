#include "render/facet.h"

/* Calls a kernel with the way of dealing as a constant. */
#define BY_DEALING(facets, kernel, ...)                                                            \
    ((facets)->dealing == GN_DEAL_ONE   ? kernel(GN_DEAL_ONE, __VA_ARGS__)                         \
     : (facets)->dealing == GN_DEAL_FEW ? kernel(GN_DEAL_FEW, __VA_ARGS__)                         \
                                        : kernel(GN_DEAL_MANY, __VA_ARGS__))

GN_INLINE gn_vf dealt(gn_dealing dealing, const gn_facets *facets, const gn_vf *column, int v)
{
    return dealing == GN_DEAL_FEW ? (gn_vf)gn_permute((gn_vi)column[0], facets->lanes[v])
                                  : column[dealing == GN_DEAL_ONE ? 0 : v];
}

static void find_vertices(gn_facets *restrict facets, const gn_item *item, const gn_patch *patch)
{
    gn_vi triangles[GN_PATCH_VECTORS];
    facets->distinct = gn_patch_triangles(patch, item, triangles);
    facets->dealing = patch->id ? GN_DEAL_ONE : patch->few ? GN_DEAL_FEW : GN_DEAL_MANY;
    for (int v = 0; patch->few && v < facets->vectors; v++)
        facets->lanes[v] = gn_patch_word(patch, GN_WORD_ID, v * GN_LANES);
    for (int d = 0; d < facets->distinct; d++)
        gn_triangle_vertices(&item->mesh->geometry, triangles[d], facets->vertices[d]);
}

/* These misses then overlap with the positions'. Neighbouring triangles mostly have neighbouring
 * vertices. */
GN_INLINE void prefetch_attributes(const gn_facets *facets, const gn_mesh *mesh, bool textured)
{
    for (int d = 0; d < facets->distinct; d++)
        for (int lane = 0; lane<GN_LANES; lane += facets->distinct> 1 ? 4 : 1) {
            const size_t vertex = (uint32_t)facets->vertices[d][lane % 3][lane];
            if (mesh->normals)
                __builtin_prefetch(mesh->normals + 3 * vertex);
            if (textured && mesh->uvs[0])
                __builtin_prefetch(mesh->uvs[0] + 2 * vertex);
            if (textured && mesh->tangents)
                __builtin_prefetch(mesh->tangents + 4 * vertex);
        }
}

/* The weights are kept within reason, since a sample may lie well outside a sliver that was snapped
 * onto it. */
GN_INLINE void weigh(gn_dealing dealing, gn_facets *restrict facets, gn_column *restrict rows,
                     const gn_lens *lens, const gn_patch *patch, bool with_changes)
{
    gn_column divisors;
    for (int v = 0; v < facets->vectors; v++) {
        const gn_v3 ray = gn_patch_ray(lens, patch, v * GN_LANES);
        gn_vf sums[3];
        for (size_t k = 0; k < 3; k++)
            sums[k] = ray.x * dealt(dealing, facets, rows[3 * k], v) +
                      dealt(dealing, facets, rows[3 * k + 2], v) +
                      ray.y * dealt(dealing, facets, rows[3 * k + 1], v);
        facets->weights[v] = (gn_weights){sums[0], sums[1]};
        divisors[v] = sums[2];
    }
    for (int v = 0; v < facets->vectors; v++) {
        facets->back[v] = divisors[v] > 0.0f;
        const gn_vf factor = divisors[v] = 1.0f / divisors[v];
        facets->weights[v] = (gn_weights){gn_saturate(facets->weights[v].second * factor),
                                          gn_saturate(facets->weights[v].third * factor)};
    }
    for (int axis = 0; with_changes && axis < 2; axis++) {
        gn_weights *changes = axis ? facets->per_y : facets->per_x;
        const float pixel = axis ? lens->per_y : lens->per_x;
        for (int v = 0; v < facets->vectors; v++) {
            const gn_vf growth = dealt(dealing, facets, rows[6 + axis], v),
                        factor = divisors[v] * pixel;
            changes[v] = (gn_weights){
                (dealt(dealing, facets, rows[axis], v) - facets->weights[v].second * growth) *
                    factor,
                (dealt(dealing, facets, rows[3 + axis], v) - facets->weights[v].third * growth) *
                    factor};
        }
    }
}

void gn_facets_find(gn_facets *restrict facets, const gn_setup *setup, const gn_patch *patch,
                    bool with_changes)
{

    const gn_item *item = &setup->items.items[patch->draw];
    const gn_lens lens = setup->stage.lens;
    facets->vectors = patch->padded / GN_LANES;
    find_vertices(facets, item, patch);
    prefetch_attributes(facets, item->mesh, with_changes);
    gn_v3 corners[GN_PATCH_VECTORS][3];
    for (int d = 0; d < facets->distinct; d++)
        corners[d][0] =
            gn_triangle_edges(item->mesh->geometry.positions, facets->vertices[d], &corners[d][1]);
    gn_column rows[9];
    for (int d = 0; d < facets->distinct; d++) {
        gn_v3 found[3];
        gn_weight_rows(&item->to_camera, lens.perspective, corners[d][0], &corners[d][1], found);
        for (size_t k = 0; k < 3; k++)
            gn_columns_set(rows + 3 * k, d, found[k]);
    }
    const gn_patch copy = *patch; /* which no store can change */
    BY_DEALING(facets, weigh, facets, rows, &lens, &copy, with_changes);
    for (int v = 0; (item->front_only || item->mirrored) && v < facets->vectors; v++)
        facets->back[v] = item->front_only ? gn_splati(0) : ~facets->back[v];
}

void gn_facets_deal(const gn_facets *facets, gn_column *columns, int count)
{
    for (int k = 0; facets->dealing != GN_DEAL_MANY && k < count; k++)
        for (int v = facets->vectors - 1; v >= 0; v--)
            columns[k][v] = dealt(facets->dealing, facets, columns[k], v);
}

/* `corners` has, for each component, its value at vertex 0 and the changes from there to vertices 1
 * and 2. */
GN_INLINE void mix(gn_dealing dealing, const gn_facets *facets, gn_column *restrict corners,
                   int width, gn_column *restrict out)
{
    for (int v = 0; v < facets->vectors; v++)
        for (int k = 0; k < width; k++)
            out[k][v] = dealt(dealing, facets, corners[3 * k], v) +
                        dealt(dealing, facets, corners[3 * k + 1], v) * facets->weights[v].second +
                        dealt(dealing, facets, corners[3 * k + 2], v) * facets->weights[v].third;
}

GN_INLINE void interpolate(const gn_facets *facets, const float *attribute, int width,
                           gn_column *restrict out)
{
    gn_column corners[4 * 3];
    for (int d = 0; d < facets->distinct; d++)
        for (int corner = 0; corner < 3; corner++) {
            gn_vf values[4];
            gn_gather4(attribute, facets->vertices[d][corner] * width, values);
            for (size_t k = 0; k < (size_t)width; k++)
                corners[3 * k + corner][d] = corner ? values[k] - corners[3 * k][d] : values[k];
        }
    BY_DEALING(facets, mix, facets, corners, width, out);
}

void gn_facets_interpolate(const gn_facets *facets, const float *attribute, int width,
                           gn_column *out)
{
    if (width == 3)
        interpolate(facets, attribute, 3, out);
    else
        interpolate(facets, attribute, 4, out);
}

GN_INLINE void map(gn_dealing dealing, const gn_facets *facets, gn_column *restrict corners,
                   gn_uv *restrict out)
{
    for (int v = 0; v < facets->vectors; v++) {
        const gn_weights w = facets->weights[v], x = facets->per_x[v], y = facets->per_y[v];
        gn_vf c[6];
        for (int k = 0; k < 6; k++)
            c[k] = dealt(dealing, facets, corners[k], v);
        out[v] = (gn_uv){
            c[0] + (c[1] * w.second + c[2] * w.third), c[3] + (c[4] * w.second + c[5] * w.third),
            c[1] * x.second + c[2] * x.third,          c[4] * x.second + c[5] * x.third,
            c[1] * y.second + c[2] * y.third,          c[4] * y.second + c[5] * y.third};
    }
}

void gn_facets_map(const gn_facets *facets, const float *uvs, gn_uv *out)
{
    gn_column corners[2 * 3];
    for (int d = 0; d < facets->distinct; d++)
        for (int corner = 0; corner < 3; corner++) {
            gn_vi values[2] = {0};
            if (uvs)
                gn_gather2(uvs, facets->vertices[d][corner] << 1, values);
            for (size_t k = 0; k < 2; k++)
                corners[3 * k + corner][d] =
                    corner ? (gn_vf)values[k] - corners[3 * k][d] : (gn_vf)values[k];
        }
    BY_DEALING(facets, map, facets, corners, out);
}
