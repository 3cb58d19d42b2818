#include "render/describe.h"

#include "render/normals.h"

#include <math.h>

#define ROUNDING 0.002f   /* of a normal, to 10 bits */
#define LEAST_RELIEF 0.1f /* in pixels */

/* Gives the patch the centre and the half-diagonal of a box of normals. */
static void bound_normals(gn_patch *patch, const gn_v3 *normals, int vectors)
{
    gn_vrange box[3] = {gn_vrange_empty(), gn_vrange_empty(), gn_vrange_empty()};
    for (int v = 0; v < vectors; v++) {
        gn_vrange_widen(&box[0], normals[v].x);
        gn_vrange_widen(&box[1], normals[v].y);
        gn_vrange_widen(&box[2], normals[v].z);
    }
    float squared = 0;
    for (int k = 0; k < 3; k++) {
        const float low = gn_lowest(box[k].low), high = gn_highest(box[k].high);
        patch->normal[k] =
            (low + high) / 2 + 0.0f; /* which of 0 and -0 is lowest depends on the lanes */
        squared += (high - low) * (high - low);
    }
    patch->spread = sqrtf(squared) / 2;
}

/* The plane with the patch's normal through its first fragment, unless that leaves the patch's
 * depth within the block. */
static bool find_plane(const gn_patch *patch, const gn_lens *lens, float pixel, float plane[3])
{
    const float x = (float)(patch->words[0] & 255) / 16,
                y = (float)(patch->words[0] >> 8 & 255) / 16;
    const float nearness = ((gn_vf)gn_patch_word(patch, GN_WORD_NEARNESS, 0))[0],
                *n = patch->normal;
    const float u = (x + (float)patch->x) * lens->per_x + lens->left,
                v = (y + (float)patch->y) * lens->per_y + lens->top;
    const float rate = lens->perspective ? nearness / (n[0] * u + n[1] * v + n[2]) : 1 / n[2];
    const float dx = n[0] * lens->per_x * rate, dy = n[1] * lens->per_y * rate;
    if (!(fabsf(dx) * GN_BLOCK_WIDTH + fabsf(dy) * GN_BLOCK_HEIGHT <
          GN_MIN(100 * pixel, fabsf(nearness) / 8)))
        return false;
    memcpy(plane, (const float[]){dx, dy, nearness - dx * x - dy * y}, sizeof(float[3]));
    return true;
}

/* Tilts the slab with the surface where that makes it thinner. Returns whether it is so thin that
 * the fragments lie in its plane. */
static bool fit_slab(gn_patch *patch, const gn_lens *lens, bool may_be_planar)
{
    const float pixel =
        lens->per_y * (lens->perspective ? patch->near : 1); /* as a change in nearness */
    float plane[3] = {0};
    const bool tilts = find_plane(patch, lens, pixel, plane);
    gn_vrange xs = gn_vrange_empty(), ys = xs, offsets = xs;
    for (int i = 0; i < patch->padded; i += GN_LANES) {
        const gn_vi place = gn_patch_word(patch, GN_WORD_PLACE, i);
        const gn_vf x = gn_field(place, 0, 8), y = gn_field(place, 8, 8);
        gn_vrange_widen(&xs, x);
        gn_vrange_widen(&ys, y);
        gn_vrange_widen(&offsets, (gn_vf)gn_patch_word(patch, GN_WORD_NEARNESS, i) -
                                      (x * (plane[0] / 16) + y * (plane[1] / 16) + plane[2]));
    }
    patch->left = (uint8_t)(gn_lowest(xs.low) / 16);
    patch->top = (uint8_t)(gn_lowest(ys.low) / 16);
    patch->right = (uint8_t)(gn_highest(xs.high) / 16 + 1);
    patch->bottom = (uint8_t)(gn_highest(ys.high) / 16 + 1);
    const float low = gn_lowest(offsets.low), high = gn_highest(offsets.high);
    const bool planar = may_be_planar && tilts && GN_MAX(-low, high) <= pixel / 64;
    if (planar || (tilts && high - low < patch->near - patch->far)) {
        memcpy(patch->plane, plane, sizeof plane);
        patch->plane[2] += planar ? 0 : low;
        patch->rise = planar ? 0 : high - low;
    } else {
        patch->plane[2] = patch->far;
        patch->rise = patch->near - patch->far;
    }
    return planar;
}

/* If the ids are few, lists them and puts their places in that list in their stead. */
static bool find_few(int32_t *words, int padded)
{
    int32_t *const ids = words + (ptrdiff_t)GN_WORD_ID * padded;
    const gn_vi start = gn_loadi(ids);
    if (gn_count(gn_permute(start, gn_maxi(gn_ramp(-1), gn_splati(0))) != start) >
        GN_LANES / 2) /* not worth trying */
        return false;
    gn_vi few = start, lanes[GN_PATCH_VECTORS], id = gn_splati(ids[0]);
    const ptrdiff_t count = padded / GN_LANES;
    for (ptrdiff_t v = 0; v < count; v++)
        lanes[v] = gn_splati(-1);
    /* Each round places one id, and finds the highest of those that are left. */
    for (int found = 0; id[0] != 0; found++) {
        if (found == GN_LANES)
            return false;
        few = gn_selecti(gn_ramp(0) == found, id, few);
        gn_vi highest = {0};
        for (ptrdiff_t v = 0; v < count; v++) {
            const gn_vi own = gn_loadi(ids + v * GN_LANES);
            lanes[v] += (own == id) & (found + 1);
            highest = gn_maxi(own & lanes[v] >> 31, highest);
        }
        for (int step = 1; step < GN_LANES; step *= 2)
            highest = gn_maxi(highest, gn_permute(highest, gn_ramp(0) ^ step));
        id = highest;
    }
    for (ptrdiff_t v = 0; v < count; v++)
        gn_storei(ids + v * GN_LANES, lanes[v]);
    gn_storei(words + (ptrdiff_t)GN_WORD_COUNT * padded, few);
    return true;
}

static void store_normals(const gn_patch *patch, const gn_faces *faces, int32_t *words)
{
    const gn_vi first = gn_normal_pack(faces ? faces->normals[0] : gn_v3_splat(patch->normal));
    for (int i = 0; i < patch->padded; i += GN_LANES)
        gn_storei(words + (ptrdiff_t)GN_WORD_NORMAL * patch->padded + i,
                  !faces       ? first
                  : patch->few ? gn_permute(first, gn_patch_word(patch, GN_WORD_ID, i))
                               : gn_normal_pack(faces->normals[i / GN_LANES]));
}

static const struct gn_known_face *face_of(const gn_patch *patch, const gn_setup *setup,
                                           gn_known *known)
{
    struct gn_known_face *face = &known->faces[patch->id % GN_COUNT(known->faces)];
    if (face->id != patch->id) {
        gn_faces found;
        gn_patch_faces(setup, patch, &found);
        *face =
            (struct gn_known_face){patch->id,
                                   {found.normals->x[0], found.normals->y[0], found.normals->z[0]},
                                   found.bend,
                                   found.relief};
    }
    return face;
}

void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words, gn_known *known)
{
    const gn_mesh *mesh = setup->items.items[patch->draw].mesh;
    const gn_lens *lens = &setup->stage.lens;
    if (!mesh->tilts) { /* points face the camera */
        patch->normal[2] = -1;
        fit_slab(patch, lens, false);
        patch->bend = mesh->normals ? 2 : 0;
        store_normals(patch, NULL, words);
        return;
    }
    gn_faces faces;
    if (patch->id) {
        const struct gn_known_face *face = face_of(patch, setup, known);
        memcpy(patch->normal, face->normal, sizeof patch->normal);
        faces.bend = face->bend;
        faces.relief = face->relief;
    } else {
        patch->few = find_few(words, patch->padded);
        gn_patch_faces(setup, patch, &faces);
        bound_normals(patch, faces.normals, faces.distinct);
    }
    patch->bend = faces.bend;
    patch->relief =
        faces.relief * (lens->perspective ? patch->near : 1) > LEAST_RELIEF * lens->per_y
            ? faces.relief
            : 0;
    patch->planar = !words || fit_slab(patch, lens, patch->spread < ROUNDING);
    patch->even = patch->planar && !gn_patch_is_smooth(patch);
    patch->spread = patch->planar ? 0 : patch->spread + ROUNDING;
    if (!patch->planar)
        store_normals(patch, patch->id ? NULL : &faces, words);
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
