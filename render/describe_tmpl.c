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
        patch->normal[k] = (low + high) / 2;
        squared += (high - low) * (high - low);
    }
    patch->spread = sqrtf(squared) / 2;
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
    patch->planar = !words || (patch->spread < ROUNDING && find_plane(patch, lens));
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
