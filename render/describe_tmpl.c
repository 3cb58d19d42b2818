#include "render/describe.h"

#include "render/facet.h"

#include <math.h>

#define ROUNDING 0.002f /* of a normal, to 10 bits */

typedef struct corner_normals {
    gn_v3 at[3]; /* in the mesh's space */
} corner_normals;

GN_INLINE corner_normals load_normals(const gn_mesh *mesh, const gn_facet *f)
{
    return (corner_normals){{gn_v3_gather(mesh->normals, f->vertices[0]),
                             gn_v3_gather(mesh->normals, f->vertices[1]),
                             gn_v3_gather(mesh->normals, f->vertices[2])}};
}

/* The weighted height of the planes that touch the smooth surface at the vertices. */
GN_INLINE gn_vf relief_at(const gn_facet *f, const corner_normals *normals, gn_weights w)
{
    const gn_v3 offset = gn_v3_step(gn_v3_scale(f->local[0], -w.second), f->local[1], -w.third);
    gn_vf heights[3];
    for (int k = 0; k < 3; k++) {
        const gn_v3 to_vertex = k ? gn_v3_add(offset, f->local[k - 1]) : offset;
        heights[k] = gn_at_least(gn_negate_where(f->back, gn_v3_dot(to_vertex, normals->at[k])), 0);
    }
    return gn_weigh(w, heights[0], heights[1], heights[2]);
}

/* Fills in the relief, and the shading normals of the side that is seen. */
static void interpolate(gn_patch *patch, const gn_setup *setup, gn_facets *facets,
                        float *restrict reliefs, gn_v3 *restrict smooth)
{
    const gn_item item = setup->items.items[patch->draw];
    const int vectors = patch->padded / GN_LANES;
    const bool of_points = item.mesh->geometry.point_radius > 0;
    gn_v3 points[GN_PATCH_VECTORS];
    gn_weights weights[GN_PATCH_VECTORS];
    corner_normals normals[GN_PATCH_VECTORS];
    gn_patch_points(&setup->stage.lens, patch, points);
    for (int v = 0; v < facets->distinct_count; v++)
        normals[v] = load_normals(item.mesh, &facets->distinct[v]);
    gn_facets_deal(facets, normals, sizeof *normals);
    gn_facets_deal(facets, facets->items, sizeof *facets->items);
    for (int v = 0; v < vectors; v++)
        weights[v] = gn_facet_weights(&facets->items[v & facets->mask], points[v]);
    gn_vf highest = {0};
    for (int v = 0; v < vectors; v++) {
        const int at = v & facets->mask;
        const gn_vf relief =
            gn_clamp(relief_at(&facets->items[at], &normals[at], weights[v]) * item.scale, 0, 1);
        gn_store(reliefs + (ptrdiff_t)v * GN_LANES, relief);
        highest = gn_max(relief, highest);
    }
    patch->relief = gn_highest(highest);
    for (int v = 0; v < vectors; v++) {
        const gn_v3 normal =
            gn_matrix_vector(&item.normals, gn_v3_weigh(weights[v], normals[v & facets->mask].at));
        smooth[v] = gn_v3_negate_where(of_points ? gn_v3_dot(normal, points[v]) > 0.0f
                                                 : facets->items[v & facets->mask].back,
                                       normal);
    }
    for (int v = 0; v < vectors; v++)
        smooth[v] = gn_v3_normalize(smooth[v]);
}

/* Gives the patch the centre and the half-diagonal of a box of normals. */
static void bound_normals(gn_patch *patch, const gn_vrange box[3])
{
    float squared = 0;
    for (int k = 0; k < 3; k++) {
        const float low = gn_lowest(box[k].low), high = gn_highest(box[k].high);
        patch->normal[k] = (low + high) / 2;
        squared += (high - low) * (high - low);
    }
    patch->spread = sqrtf(squared) / 2;
}

static void first_lane(float out[3], gn_v3 v)
{
    out[0] = v.x[0];
    out[1] = v.y[0];
    out[2] = v.z[0];
}

bool gn_patch_describe_even(gn_patch *patch, const gn_setup *setup)
{
    const gn_item *item = &setup->items.items[patch->draw];
    gn_facets facets;
    gn_facets_load(&facets, setup, patch);
    const gn_facet *f = facets.distinct;
    gn_v3 smooth = f->normal;
    if (item->mesh->geometry.point_radius > 0)
        return false;
    if (item->mesh->normals) {
        const corner_normals n = load_normals(item->mesh, f);
        const gn_v3 first = gn_v3_sub(n.at[1], n.at[0]), second = gn_v3_sub(n.at[2], n.at[0]);
        if ((gn_v3_dot(first, first) + gn_v3_dot(second, second))[0] > 1e-6f)
            return false;
        smooth = gn_v3_normalize(gn_matrix_vector(&item->normals, n.at[0]));
    }
    const gn_v3 apart = gn_v3_sub(smooth, f->normal);
    first_lane(patch->normal, gn_v3_negate_where(f->back, f->normal));
    first_lane(patch->smooth, gn_v3_negate_where(f->back, smooth));
    patch->bend = sqrtf(gn_v3_dot(apart, apart)[0]);
    return true;
}

/* Tries the plane with the patch's normal through its first fragment. It has to hold them all, and
 * to stay at about their depth over the whole block, which will stand in for them. */
static bool find_plane(gn_patch *patch, const gn_lens *lens)
{
    const float x = (float)(patch->words[0] & 255) / 16,
                y = (float)(patch->words[0] >> 8 & 255) / 16;
    const float nearness = ((gn_vf)gn_patch_word(patch, GN_WORD_NEARNESS, 0))[0],
                *n = patch->normal;
    const float u = (x + (float)patch->x) * lens->per_x + lens->left,
                v = (y + (float)patch->y) * lens->per_y + lens->top;
    const float rate = lens->perspective ? nearness / (n[0] * u + n[1] * v + n[2]) : 1 / n[2];
    const float dx = n[0] * lens->per_x * rate, dy = n[1] * lens->per_y * rate,
                at_corner = nearness - dx * x - dy * y;
    const float pixel =
        lens->per_y * (lens->perspective ? nearness : 1); /* as a change in nearness */
    if (!(fabsf(dx) * GN_BLOCK_WIDTH + fabsf(dy) * GN_BLOCK_HEIGHT <
          GN_MIN(100 * pixel, fabsf(nearness) / 8)))
        return false;
    gn_vmask off = {0};
    for (int i = 0; i < patch->padded; i += GN_LANES) {
        const gn_vi place = gn_patch_word(patch, GN_WORD_PLACE, i);
        const gn_vf expected =
            gn_field(place, 0, 8) * (dx / 16) + gn_field(place, 8, 8) * (dy / 16) + at_corner;
        off |= gn_abs(expected - (gn_vf)gn_patch_word(patch, GN_WORD_NEARNESS, i)) > pixel / 64;
    }
    patch->plane[0] = dx;
    patch->plane[1] = dy;
    patch->plane[2] = at_corner;
    return !gn_any(off);
}

void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words)
{
    const gn_item *item = &setup->items.items[patch->draw];
    const ptrdiff_t stride = patch->padded;
    const int vectors = patch->padded / GN_LANES;
    if (patch->even && find_plane(patch, &setup->stage.lens))
        return;
    patch->even = false;
    gn_facets facets;
    gn_facets_load(&facets, setup, patch);
    gn_v3 faces[GN_PATCH_VECTORS], smooth[GN_PATCH_VECTORS];
    gn_vrange box[3] = {gn_vrange_empty(), gn_vrange_empty(), gn_vrange_empty()};
    for (int v = 0; v < facets.distinct_count; v++) {
        const gn_v3 n = gn_v3_negate_where(facets.distinct[v].back, facets.distinct[v].normal);
        faces[v] = (gn_v3){gn_clamp(n.x, -1, 1), gn_clamp(n.y, -1, 1), gn_clamp(n.z, -1, 1)};
        gn_vrange_widen(&box[0], faces[v].x);
        gn_vrange_widen(&box[1], faces[v].y);
        gn_vrange_widen(&box[2], faces[v].z);
    }
    gn_facets_deal(&facets, faces, sizeof *faces);
    bound_normals(patch, box);
    patch->planar = patch->spread < ROUNDING && item->mesh->geometry.point_radius == 0 &&
                    find_plane(patch, &setup->stage.lens);
    patch->spread = patch->planar ? 0 : patch->spread + ROUNDING;
    for (ptrdiff_t v = 0; !patch->planar && v < vectors; v++)
        gn_storei(words + GN_WORD_NORMAL * stride + v * GN_LANES,
                  gn_normal_pack(faces[v & facets.mask]));

    if (item->mesh->normals)
        interpolate(patch, setup, &facets, (float *)words + GN_WORD_RELIEF * stride, smooth);
    gn_vf bend = {0};
    for (ptrdiff_t v = 0; v < vectors; v++) {
        const gn_v3 face = faces[v & facets.mask], shading = item->mesh->normals ? smooth[v] : face,
                    apart = gn_v3_sub(shading, face);
        gn_storei(words + GN_WORD_SMOOTH * stride + v * GN_LANES, gn_smooth_pack(shading));
        bend = gn_max(gn_v3_dot(apart, apart), bend);
    }
    patch->bend = sqrtf(gn_highest(bend)) + ROUNDING;
}

/* Around the ray through the middle of the block. */
void gn_patch_enclose(gn_patch *patch, const gn_lens *lens)
{
    const float u = ((float)patch->x + GN_BLOCK_WIDTH / 2.0f) * lens->per_x + lens->left;
    const float v = ((float)patch->y + GN_BLOCK_HEIGHT / 2.0f) * lens->per_y + lens->top;
    const float aside = GN_BLOCK_WIDTH / 2.0f * lens->per_x + GN_BLOCK_HEIGHT / 2.0f * lens->per_y;
    const float front = lens->perspective ? 1 / patch->near : -patch->near,
                back = lens->perspective ? 1 / patch->far : -patch->far;
    const float z = (front + back) / 2, along = (back - front) * 0.501f;
    patch->center[0] = lens->perspective ? u * z : u;
    patch->center[1] = lens->perspective ? v * z : v;
    patch->center[2] = z;
    patch->radius =
        lens->perspective ? along * sqrtf(1 + u * u + v * v) + aside * back : along + aside;
}
