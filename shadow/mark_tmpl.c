/* Finds where each patch falls in a light's maps. */
#include "base/vec.h"
#include "shadow/lookup.h"

#define LONGEST_RUN 8
#define HIGHEST_RELIEF 16 /* in texels; above it, a hull would ask for far too many */

static bool may_touch(const gn_sweep *sweep, const gn_patch *patch, int index)
{
    const gn_plan *plan = sweep->job.plan;
    const gn_face *face = &plan->faces[index];
    if (plan->layout == GN_LAYOUT_CASCADES)
        return patch->center[2] + patch->radius >= face->from_depth &&
               patch->center[2] - patch->radius <= face->to_depth;
    if (plan->layout != GN_LAYOUT_CUBE)
        return true;
    const gn_vec3 p = gn_transform_point(&face->view.transform, gn_vec3_from(patch->center));
    return p.z * 1.0001 + patch->radius * 1.5 >= GN_MAX(fabs(p.x), fabs(p.y));
}

typedef struct extent {
    gn_vrange x, y, nearness;
    gn_vf rise;
} extent;

GN_INLINE extent extent_of(const gn_lookup *looks, int count, float doubt)
{
    extent e = {gn_vrange_empty(), gn_vrange_empty(), gn_vrange_empty(), gn_splat(0)};
    for (const gn_lookup *look = looks; look < looks + count; look++) {
        gn_vrange_include(&e.x, look->mine, look->x, look->x);
        gn_vrange_include(&e.y, look->mine, look->y, look->y);
        gn_vrange_include(&e.nearness, look->mine, look->nearness, look->nearness + look->bias);
        e.rise = gn_max(
            gn_keep(look->mine, gn_abs(look->dx) + gn_abs(look->dy) - look->rise * (1.5f * doubt)),
            e.rise);
    }
    return e;
}

/* `aside` in texels and `nearer` in nearness make up for lookups that may move off the hull. */
GN_INLINE void set_extent(gn_footprint *f, extent e, gn_vf aside, gn_vf nearer)
{
    f->left = gn_lowest(e.x.low - aside);
    f->right = gn_highest(e.x.high + aside);
    f->top = gn_lowest(e.y.low - aside);
    f->bottom = gn_highest(e.y.high + aside);
    f->far = gn_lowest(e.nearness.low - nearer);
    f->near = gn_highest(e.nearness.high + nearer);
    f->rise = gn_highest(e.rise);
}

static void set_plane(gn_footprint *f, const gn_lookup *look)
{
    const float least = gn_lowest(look->bias);
    f->flat = true;
    f->dx = look->dx[0];
    f->dy = look->dy[0];
    f->at_corner =
        look->nearness[0] + least + f->dx * (f->left - look->x[0]) + f->dy * (f->top - look->y[0]);
    f->bias_range = gn_highest(look->bias) - least;
}

typedef enum finding { FOUND, TURNED_AWAY, SPLIT } finding;

/* Looks up the corners of the hull, raised by `height`. False if they are not all in the face. */
static bool look_at_hull(const gn_sweep *sweep, const gn_footprint *f, float height,
                         gn_lookup *looks)
{
    gn_v3 points[GN_HULL_VECTORS];
    for (int v = 0; v < GN_HULL_VECTORS; v++)
        points[v] =
            gn_v3_step(gn_patch_hull(&sweep->job.receivers->lens, f->patch, f->run, v * GN_LANES),
                       gn_v3_splat(f->patch->normal), gn_splat(height));
    gn_look_around(sweep, f, points, looks);
    gn_vmask mine = looks->mine;
    for (int v = 1; v < GN_HULL_VECTORS; v++)
        mine &= looks[v].mine;
    return gn_all(mine);
}

/* Nearly every patch lies in one face, where the corners of its hull bound it. */
static finding survey_hull(const gn_sweep *sweep, gn_footprint *f)
{
    const gn_patch *patch = f->patch;
    const gn_plan *plan = sweep->job.plan;
    const gn_level *level = &sweep->levels[f->face][f->level];
    gn_lookup looks[2 * GN_HULL_VECTORS];
    if (!look_at_hull(sweep, f, 0, looks))
        return SPLIT;
    gn_vmask turned = gn_splati(-1), grazed = {0};
    gn_vf longest = gn_splat(1), nearest = gn_splat(0);
    for (const gn_lookup *look = looks; look < looks + GN_HULL_VECTORS; look++) {
        const gn_vf ray = gn_ray_bound(plan->perspective, look);
        turned &= look->facing + (patch->spread + patch->bend) * ray <= 0.0f;
        grazed |= look->facing - patch->spread * ray < GN_TERMINATOR;
        longest = gn_max(ray, longest);
        nearest = gn_max(look->nearness, nearest);
    }
    f->all_mine = true;
    if (gn_all(turned) && sweep->planes > 0)
        return TURNED_AWAY;
    const float per_unit = plan->perspective ? gn_highest(nearest) : 1,
                ray = plan->perspective ? 1.4f * gn_highest(longest) : 1;
    const float relief = patch->relief * per_unit * level->scale; /* in texels */
    const bool lifted = gn_any(grazed) && plan->bias.terminator && relief > plan->bias.lift;
    if (lifted && (relief > HIGHEST_RELIEF ||
                   !look_at_hull(sweep, f, patch->relief, looks + GN_HULL_VECTORS)))
        return SPLIT;
    float shift = lifted ? patch->relief * patch->spread : 0;
    if (sweep->exact)
        shift +=
            2 * patch->spread * GN_RAY_OFFSET *
            (fabsf(patch->center[0]) + fabsf(patch->center[1]) + patch->center[2] + patch->radius);
    shift = plan->perspective ? GN_MIN(shift * per_unit, 0.25f) : shift;
    shift += 2 * patch->spread * plan->bias.normal / level->scale;
    set_extent(f, extent_of(looks, GN_HULL_VECTORS << lifted, patch->spread),
               gn_splat(shift * ray * level->scale + 0.25f),
               gn_splat(plan->perspective ? 1.4f * shift * per_unit : shift));
    if (patch->planar && plan->bias.plane && !gn_any(grazed))
        set_plane(f, looks);
    return FOUND;
}

/* Clears the bytes of `outside`, if given, for the fragments that this face holds. */
static void survey_fragments(const gn_sweep *sweep, gn_footprint *f, uint8_t *outside)
{
    gn_lookup looks[GN_PATCH_VECTORS];
    const int count = f->patch->padded / GN_LANES;
    gn_look_at_fragments(sweep, f, looks);
    set_extent(f, extent_of(looks, count, 0), gn_splat(0.25f), gn_splat(0));
    for (ptrdiff_t v = 0; outside && v < count; v++)
        gn_store_bytes(outside + v * GN_LANES,
                       gn_load_bytes(outside + v * GN_LANES) & ~looks[v].mine);
}

/* The radius, in texels, of the widest penumbra that could fall on a nearness. */
static float widest_penumbra(const gn_sweep *sweep, const gn_footprint *f)
{
    const gn_plan *plan = sweep->job.plan;
    return (plan->faces[f->face].nearest_caster - f->far) * plan->softness *
           sweep->levels[f->face][f->level].scale;
}

static bool needs_pages(const gn_sweep *sweep, const gn_footprint *f)
{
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

static void find_pages(const gn_sweep *sweep, gn_footprint *f)
{
    const float per_step = 1 / (float)gn_sweep_step(sweep);
    f->pages = (gn_rect){(int)floorf(f->left * per_step), (int)floorf(f->top * per_step),
                         (int)floorf(f->right * per_step), (int)floorf(f->bottom * per_step)};
}

gn_footprint gn_footprint_in_run(const gn_sweep *sweep, const gn_footprint *run, int index)
{
    gn_footprint f = {.patch = run->patch + index,
                      .first = run->first + (size_t)index * GN_PATCH_FRAGMENTS,
                      .id = run->id,
                      .run = 1,
                      .face = run->face,
                      .level = run->level};
    /* Rounding may put a corner just outside the face; then the run's bounds have to do. */
    if (survey_hull(sweep, &f) != FOUND || !needs_pages(sweep, &f)) {
        f = *run;
        f.patch += index;
        f.first += (size_t)index * GN_PATCH_FRAGMENTS;
        f.run = 1;
    }
    find_pages(sweep, &f);
    return f;
}

static void keep_footprint(const gn_sweep *sweep, const gn_footprint *found,
                           const gn_footprint **list, int thread)
{
    gn_workshop *shop = sweep->job.shop;
    gn_footprint *kept = gn_arena_take(&shop->arenas[thread], sizeof *kept);
    if (!kept)
        return;
    gn_prefetch(kept + 8, sizeof *kept);
    *kept = *found;
    find_pages(sweep, kept);
    gn_shadow_thread *own = &shop->scratch->threads[thread];
    if (sweep->soft)
        own->wider |= widest_penumbra(sweep, kept) > sweep->reach - 2;
    own->pages[kept->face][kept->level] =
        gn_rect_union(own->pages[kept->face][kept->level], kept->pages);
    const int64_t pages = gn_footprint_pages(kept);
    if (kept->run == 1 && kept->all_mine && pages > 1 && pages <= GN_DARK_PAGES)
        kept->darkness = gn_arena_take(&shop->arenas[thread], sizeof *kept->darkness);
    if (kept->darkness)
        *kept->darkness = (gn_darkness){.footprint = kept};
    kept->next = *list;
    *list = kept;
}

/* False if a run of several has to be taken patch by patch. */
static bool mark_run(const gn_sweep *sweep, const gn_patch *patch, int run, size_t first,
                     const gn_footprint **list, int thread)
{
    const gn_plan *plan = sweep->job.plan;
    uint8_t flags[GN_PATCH_FRAGMENTS],
        *outside = plan->desc.outside_dark ? memset(flags, 255, sizeof flags) : NULL;
    for (int face = 0; face < plan->face_count; face++) {
        if (!may_touch(sweep, patch, face))
            continue;
        gn_footprint f = {.patch = patch,
                          .first = first,
                          .id = patch->id,
                          .run = (uint8_t)run,
                          .face = (uint8_t)face,
                          .level = (uint8_t)gn_sweep_level_of(sweep, patch, face)};
        if (run > 1 && gn_sweep_level_of(sweep, patch + run - 1, face) != f.level)
            return false;
        const finding found = survey_hull(sweep, &f);
        if (found == SPLIT && run > 1)
            return false;
        if (found == SPLIT)
            survey_fragments(sweep, &f, outside);
        if (found == TURNED_AWAY)
            fill_planes(sweep, first, (size_t)run * patch->padded, 0);
        else if (needs_pages(sweep, &f))
            keep_footprint(sweep, &f, list, thread);
        if (f.all_mine)
            return true;
    }
    for (int plane = 0; outside && plane < sweep->planes; plane++)
        for (int i = 0; i < patch->padded; i++)
            sweep->bytes[plane * sweep->job.receivers->padded + first + i] &= (uint8_t)~outside[i];
    return true;
}

/* Settles a patch that the light does not reach. */
static bool is_pending(const gn_sweep *sweep, const gn_group *group, const gn_patch *patch)
{
    const size_t first = group->first + patch->first;
    if (!patch->receives || (!sweep->fresh && is_dark(sweep, first, patch->padded)))
        return false;
    if (gn_job_reaches(&sweep->job, patch->center, patch->radius))
        return true;
    fill_planes(sweep, first, patch->padded, 0);
    return false;
}

static int run_from(const gn_sweep *sweep, const gn_group *group, const gn_patch *patch)
{
    const ptrdiff_t left = group->patches.items + group->patches.count - patch;
    int run = 1;
    while (!patch->words && run < GN_MIN(LONGEST_RUN, left)) {
        const gn_patch *next = &patch[run];
        const bool follows = !next->words && next->id == patch->id && next->y == patch->y &&
                             next->x == patch->x + run * GN_BLOCK_WIDTH &&
                             next->first == patch->first + run * GN_PATCH_FRAGMENTS;
        if (!follows || fabsf(next->center[2] - patch->center[2]) > patch->center[2] / 8 ||
            !is_pending(sweep, group, next))
            break;
        run++;
    }
    return run;
}

void gn_sweep_mark(void *context, size_t index, int thread)
{
    const gn_sweep *sweep = context;
    const gn_group *group = &sweep->job.receivers->groups[index];
    const gn_footprint *list = NULL;
    const bool reached = gn_job_reaches(&sweep->job, group->center, group->radius);
    if (reached && sweep->fresh)
        fill_planes(sweep, group->first, group->padded, 255);
    for (size_t i = 0, run; reached && i < group->patches.count; i += run) {
        const gn_patch *patch = &group->patches.items[i];
        if (i + 6 < group->patches.count)
            gn_prefetch(patch + 6, sizeof *patch);
        const bool pending = is_pending(sweep, group, patch);
        run = pending ? run_from(sweep, group, patch) : 1;
        if (!pending ||
            mark_run(sweep, patch, (int)run, group->first + patch->first, &list, thread))
            continue;
        for (size_t k = 0; k < run; k++)
            mark_run(sweep, &patch[k], 1, group->first + patch[k].first, &list, thread);
    }
    sweep->job.shop->scratch->footprints.items[index].first = list;
}
