/* Finds where each patch falls in a light's maps, and at what resolution. */
#include "base/vec.h"
#include "shadow/lookup.h"

/* A texel appears on the screen from half this many pixels wide to this many. */
#define TEXEL_PIXELS 1.0f
#define COARSEST_PERSPECTIVE 13 /* the level with 128 texels across a cube's face */

typedef struct point {
    float x, y, z;
} point;

static point in_face(const gn_matrix *to_face, const float v[3], float w)
{
    const float(*m)[4] = to_face->m;
    return (point){m[0][0] * v[0] + m[0][1] * v[1] + m[0][2] * v[2] + m[0][3] * w,
                   m[1][0] * v[0] + m[1][1] * v[1] + m[1][2] * v[2] + m[1][3] * w,
                   m[2][0] * v[0] + m[2][1] * v[1] + m[2][2] * v[2] + m[2][3] * w};
}

static float dot(point a, point b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* A step across the light's rays lands on the surface stretched by 1 / N.L and is seen
 * foreshortened. The two singular values of that map have the mean square
 *     (1 - (V.L)^2) / (2 (N.L)^2) + (N.V)(V.L) / N.L. */
static float squared_stretch(point normal, point view, point light)
{
    const float per_view = 1 / sqrtf(dot(view, view) + FLT_MIN),
                per_light = 1 / sqrtf(dot(light, light) + FLT_MIN);
    const float nl = GN_MAX(-dot(normal, light) * per_light, 0.2f),
                nv = -dot(normal, view) * per_view;
    const float vl = dot(view, light) * per_view * per_light;
    const float squared = (1 - vl * vl) / (2 * nl * nl) + nv * vl / nl;
    return GN_CLAMP(squared, 0.25f, 9);
}

int gn_sweep_level_of(const gn_sweep *sweep, const gn_patch *patch, int face)
{
    const gn_plan *plan = sweep->job.plan;
    if (plan->desc.size)
        return sweep->coarsen;
    const gn_lens *lens = &sweep->job.receivers->lens;
    const gn_matrix *to_face = &sweep->to_face[face];
    const point p = in_face(to_face, patch->center, 1), ahead = {0, 0, 1};
    const point view =
        in_face(to_face, lens->perspective ? patch->center : (const float[]){0, 0, 1}, 0);
    const float stretch =
        squared_stretch(in_face(to_face, patch->normal, 0), view, plan->perspective ? p : ahead);
    const float pixel =
        GN_MIN(lens->per_x, lens->per_y) * (lens->perspective ? patch->center[2] : 1);
    float texel = GN_MAX(TEXEL_PIXELS * pixel / sqrtf(stretch), patch->center[2] * 0x1p-18f);
    if (plan->perspective)
        texel /= GN_MAX(p.z, FLT_MIN);
    const float levels = GN_CLAMP(texel / (float)plan->faces[face].texel, 1, 0x1p40f);
    uint32_t bits;
    memcpy(&bits, &levels, sizeof bits);
    const int level = (int)(bits >> 23) - 127;
    return GN_MIN(GN_MIN(level, plan->perspective ? COARSEST_PERSPECTIVE : level) + sweep->coarsen,
                  GN_LEVELS - 1);
}

static bool may_touch(const gn_sweep *sweep, const gn_patch *patch, int index)
{
    const gn_plan *plan = sweep->job.plan;
    const gn_face *face = &plan->faces[index];
    if (plan->layout == GN_LAYOUT_CASCADES)
        return patch->center[2] + patch->radius >= face->from_depth &&
               patch->center[2] - patch->radius <= face->to_depth;
    if (plan->layout != GN_LAYOUT_CUBE)
        return true;
    const point p = in_face(&sweep->to_face[index], patch->center, 1);
    return p.z * 1.0001f + patch->radius * 1.5f >= GN_MAX(fabsf(p.x), fabsf(p.y));
}

typedef struct extent {
    gn_vrange x, y, nearness, rise;
    gn_vmask all_mine;
} extent;

GN_INLINE extent no_extent(void)
{
    return (extent){gn_vrange_empty(), gn_vrange_empty(), gn_vrange_empty(), gn_vrange_empty(),
                    gn_splati(-1)};
}

GN_INLINE void include(extent *e, const gn_lookup *look)
{
    const gn_vf rise = gn_abs(look->dx) + gn_abs(look->dy);
    gn_vrange_include(&e->x, look->mine, look->x, look->x);
    gn_vrange_include(&e->y, look->mine, look->y, look->y);
    gn_vrange_include(&e->nearness, look->mine, look->nearness, look->nearness + look->bias);
    gn_vrange_include(&e->rise, look->mine, rise, rise);
    e->all_mine &= look->mine;
}

/* Returns what is left for pages to settle. `outside` collects, as bits, what no face has held. */
GN_INLINE extent survey(const gn_sweep *sweep, const gn_footprint *f, uint8_t *outside)
{
    const gn_patch *patch = f->patch;
    const gn_lens *lens = &sweep->job.receivers->lens;
    const gn_level *level = &sweep->levels[f->face][f->level];
    extent e = no_extent();
    if (!patch->words) {
        const gn_lookup look =
            gn_look(sweep, f->face, level, patch, 0, gn_patch_corners(lens, patch));
        if (gn_all(look.mine)) { /* a face's share of a plane is convex */
            include(&e, &look);
            if (outside)
                memset(outside, 0, patch->padded);
            return e;
        }
    }
    for (int i = 0; i < patch->padded; i += GN_LANES) {
        const gn_lookup look =
            gn_look(sweep, f->face, level, patch, i, gn_patch_point(lens, patch, i));
        include(&e, &look);
        const gn_vmask turned = look.inside & ~look.mine;
        if (outside)
            gn_store_bytes(outside + i, gn_load_bytes(outside + i) & ~look.inside);
        for (int plane = 0; plane < sweep->planes && gn_any(turned); plane++) {
            uint8_t *bytes = sweep->bytes + plane * sweep->job.receivers->padded + f->first + i;
            gn_store_bytes(bytes, gn_load_bytes(bytes) & ~turned);
        }
    }
    return e;
}

/* The radius, in texels, of the widest penumbra that could fall on a nearness. */
static float widest_penumbra(const gn_sweep *sweep, const gn_footprint *f)
{
    const gn_plan *plan = sweep->job.plan;
    return (plan->faces[f->face].nearest_caster - f->far) * plan->softness *
           sweep->levels[f->face][f->level].scale;
}

GN_INLINE bool find_footprint(const gn_sweep *sweep, gn_footprint *f, uint8_t *outside)
{
    const extent e = survey(sweep, f, outside);
    /* The margin is for the pixels between a block's corners, which round in their own way. */
    f->left = gn_lowest(e.x.low) - 0.25f;
    f->right = gn_highest(e.x.high) + 0.25f;
    f->top = gn_lowest(e.y.low) - 0.25f;
    f->bottom = gn_highest(e.y.high) + 0.25f;
    f->far = gn_lowest(e.nearness.low);
    f->near = gn_highest(e.nearness.high);
    f->rise = gn_highest(e.rise.high);
    f->all_mine = gn_all(e.all_mine);
    const float limit = 0x1p23f; /* beyond any map; also keeps out NaN */
    if (!(f->left <= f->right && f->top <= f->bottom && f->left > -limit && f->right < limit &&
          f->top > -limit && f->bottom < limit))
        return false;
    return sweep->least_penumbra == 0 || widest_penumbra(sweep, f) > sweep->least_penumbra;
}

static void fill_planes(const gn_sweep *sweep, size_t first, size_t count, uint8_t value)
{
    for (int plane = 0; plane < sweep->planes; plane++)
        memset(sweep->bytes + plane * sweep->job.receivers->padded + first, value, count);
}

static bool is_dark(const gn_sweep *sweep, size_t first, int count)
{
    for (int plane = 0; plane < sweep->planes; plane++)
        if (!gn_bytes_are(sweep->bytes + plane * sweep->job.receivers->padded + first, count, 0))
            return false;
    return sweep->planes > 0;
}

static void keep_footprint(const gn_sweep *sweep, gn_footprint f, const gn_footprint **list,
                           int thread)
{
    gn_workshop *shop = sweep->job.shop;
    gn_footprint *kept = gn_arena_take(&shop->arenas[thread], sizeof *kept);
    if (!kept)
        return;
    const float per_step = 1 / (float)gn_sweep_step(sweep);
    f.pages = (gn_rect){(int)floorf(f.left * per_step), (int)floorf(f.top * per_step),
                        (int)floorf(f.right * per_step), (int)floorf(f.bottom * per_step)};
    gn_rect *marked = &shop->scratch->threads[thread].pages[f.face][f.level];
    *marked = gn_rect_union(*marked, f.pages);
    f.next = *list;
    *kept = f;
    *list = kept;
}

static void mark_patch(const gn_sweep *sweep, const gn_patch *patch, size_t first,
                       const gn_footprint **list, int thread)
{
    const gn_plan *plan = sweep->job.plan;
    uint8_t bits[GN_PATCH_FRAGMENTS];
    uint8_t *outside = plan->desc.outside_dark ? memset(bits, 255, sizeof bits) : NULL;
    for (int face = 0; face < plan->face_count; face++) {
        if (!may_touch(sweep, patch, face))
            continue;
        gn_footprint f = {.patch = patch,
                          .first = first,
                          .face = (uint8_t)face,
                          .level = (uint8_t)gn_sweep_level_of(sweep, patch, face)};
        if (find_footprint(sweep, &f, outside))
            keep_footprint(sweep, f, list, thread);
        if (f.all_mine)
            break;
    }
    for (int plane = 0; outside && plane < sweep->planes; plane++)
        for (int i = 0; i < patch->padded; i++)
            sweep->bytes[plane * sweep->job.receivers->padded + first + i] &= (uint8_t)~outside[i];
}

void gn_sweep_mark(void *context, size_t index, int thread)
{
    const gn_sweep *sweep = context;
    const gn_group *group = &sweep->job.receivers->groups[index];
    const gn_footprint *list = NULL;
    const bool reached = gn_job_reaches(&sweep->job, group->center, group->radius);
    if (reached && sweep->fresh)
        fill_planes(sweep, group->first, group->padded, 255);
    for (size_t i = 0; reached && i < group->patches.count; i++) {
        const gn_patch *patch = &group->patches.items[i];
        const size_t first = group->first + patch->first;
        if (!patch->receives || (!sweep->fresh && is_dark(sweep, first, patch->padded)))
            continue;
        if (gn_job_reaches(&sweep->job, patch->center, patch->radius))
            mark_patch(sweep, patch, first, &list, thread);
        else
            fill_planes(sweep, first, patch->padded, 0);
    }
    sweep->job.shop->scratch->footprints.items[index] = list;
}
