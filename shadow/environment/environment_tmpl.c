/* The steps of the pass: place the sensors, sight the directions from them, and add the sights up.
 */
#include "shadow/environment/environment.h"

#include "base/error.h"
#include "scenes/texture/means.h"
#include "shadow/environment/lattice.h"
#include "shadow/environment/maps.h"
#include "shadow/environment/rays.h"
#include "shadow/exact/batch.h"
#include "shadow/exact/transmittance.h"
#include "shadow/scratch.h"

enum { MOST_SIGHTS = 64 << 20 }; /* at one time, unless a single group has more */

enum { FEWEST_DIRECTIONS = 24, DRAFT_DIRECTIONS = 32 };
enum { USUAL_RAYS = 256 }; /* per fragment; the error is then about 1% */

typedef struct pass {
    gn_occlusion *occlusion;
    const gn_shadow_job *job;
    size_t first_group; /* of those whose sights are at hand */
} pass;

/* How finely a picture is measured. Its cost should follow the pixels, but that of a direction does
 * so only down to the casters' coarsest levels of detail. So a small picture takes fewer
 * directions. Its details are fewer pixels wide, and get smaller cells. */
typedef struct effort {
    size_t most_pixels;
    int directions, cell_shift;
    float texel; /* in cells */
} effort;

static effort effort_for(const gn_draw_list *list)
{
    static const effort EFFORTS[] = {{40000, 48, 1, 1},
                                     {100000, 64, 1, 1.4f},
                                     {400000, 128, 1, 1.8f},
                                     {4000000, 128, 2, 1},
                                     {SIZE_MAX, 128, 3, 1}};
    const effort *fitting = EFFORTS;
    while ((size_t)list->space.width * list->space.height > fitting->most_pixels)
        fitting++;
    /* No level of detail merges draws, so a crowded scene takes fewer directions too. */
    const uint32_t draws = list->draws.count;
    effort chosen = *fitting;
    chosen.directions = GN_MAX(chosen.directions / (draws > 40000  ? 3
                                                    : draws > 8000 ? 2
                                                                   : 1),
                               FEWEST_DIRECTIONS);
    return chosen;
}

static void empty_row(void *context, size_t row, int thread)
{
    (void)thread;
    const gn_occlusion *o = context;
    memset(o->nodes.items + row * o->columns, 0, o->columns * sizeof(gn_sensor));
    for (size_t i = row * o->columns; i < (row + 1) * o->columns; i++)
        o->readings[GN_SHARES].items[i] = (gn_reading){{1, 1, 1, 1}};
    if (o->parts > GN_TINT)
        memset(o->readings[GN_TINT].items + row * o->columns, 0, o->columns * sizeof(gn_reading));
}

static bool make_lattice(gn_occlusion *o, gn_team *team)
{
    const gn_fragment_buffer *fragments = o->fragments;
    const int blocks_across = (fragments->width + GN_BLOCK_WIDTH - 1) / GN_BLOCK_WIDTH,
              blocks_down = (fragments->height + GN_BLOCK_HEIGHT - 1) / GN_BLOCK_HEIGHT;
    /* Whole vectors of any width fill a row. */
    o->columns = ((blocks_across * GN_BLOCK_WIDTH >> o->cell_shift) + 2 + 15) / 16 * 16;
    o->rows = (blocks_down * GN_BLOCK_HEIGHT >> o->cell_shift) + 2 * GN_LATTICE_BORDER;
    o->sheets = fragments->list->categories & (GN_DRAW_BLENDED | GN_DRAW_BLENDED_SCENERY) ? 2 : 1;
    const size_t rows = (size_t)o->rows * o->sheets, nodes = rows * o->columns;
    while (o->groups.count < fragments->group_count)
        if (!GN_PUSH(&o->groups, (gn_sensor_group){0}))
            return false;
    o->block_columns = blocks_across + 2;
    for (int part = 0; part < o->parts; part++)
        if (!GN_SCRATCH(&o->readings[part], nodes))
            return false;
    if (!GN_SCRATCH(&o->nodes, nodes) || !GN_SCRATCH(&o->spare_readings, nodes) ||
        // NOLINTNEXTLINE(bugprone-sizeof-expression): its items are pointers
        !GN_SCRATCH(&o->planes, (size_t)o->block_columns * (blocks_down + 2)))
        return false;
    memset(o->planes.items, 0, o->planes.count * sizeof(const gn_patch *));
    gn_parallel_tiles(team, rows, empty_row, o);
    return true;
}

static void find_planes(void *occlusion, size_t group, int thread)
{
    (void)thread;
    gn_lattice_find_planes(occlusion, group);
}

static void place_group(void *occlusion, size_t group, int thread)
{
    (void)thread;
    gn_lattice_place(occlusion, group);
}

static void fill_group(void *occlusion, size_t group, int thread)
{
    (void)thread;
    gn_lattice_fill(occlusion, group);
}

/* Maps can be wrong, but a ray that reaches the sky proves that there is a way out. A tile that has
 * no such proof gets no light, so none ever gets into a sealed room. */
static void tally_group(void *context, size_t job, int thread)
{
    const pass *p = context;
    const gn_occlusion *o = p->occlusion;
    const gn_sensor_group *group = &o->groups.items[p->first_group + job];
    const bool lit = gn_rays_confirm_light(o, p->job, p->first_group + job, thread);
    for (size_t k = 0; k < group->bundles.count; k++) {
        const gn_bundle *bundle = &group->bundles.items[k];
        const gn_sights sights = gn_sights_of(o, group->first_bundle + k);
        gn_reading readings[GN_PARTS][GN_BUNDLE_SENSORS] = {0};
        if (lit)
            gn_tally_shares(o, bundle, sights, false, readings[GN_SHARES]);
        if (sights.blockers && bundle->tinted)
            gn_tally_tint(o, bundle, sights, readings[GN_TINT]);
        for (int part = 0; part < o->parts; part++)
            for (int i = 0; i < bundle->count; i++) {
                const int32_t owner = bundle->owner[i];
                *(owner < 0 ? &group->strays.items[~owner].readings[part]
                            : &o->readings[part].items[owner]) = readings[part][i];
            }
    }
}

/* Lists the bundles of as many groups from `first` on as have room for their sights, and gives
 * where those groups end. */
static bool list_bundles(gn_occlusion *o, size_t first, size_t *end)
{
    const size_t most = MOST_SIGHTS / GN_BUNDLE_SENSORS / o->directions.count;
    o->bundles.count = 0;
    for (*end = first; *end < o->fragments->group_count && o->bundles.count < most; ++*end) {
        gn_sensor_group *group = &o->groups.items[*end];
        group->first_bundle = o->bundles.count;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): its items are pointers
        if (group->failed || !GN_RESERVE(&o->bundles, o->bundles.count + group->bundles.count))
            return false;
        GN_EACH (gn_bundle, bundle, &group->bundles)
            o->bundles.items[o->bundles.count++] = bundle;
    }
    return true;
}

static bool find_at_sensors(gn_occlusion *o, const gn_shadow_job *job)
{
    gn_team *team = job->raster->team;
    pass p = {o, job, 0};
    if (!make_lattice(o, team))
        return false;
    gn_parallel_tiles(team, job->fragments->group_count, find_planes, o);
    gn_parallel_tiles(team, job->fragments->group_count, place_group, o);
    for (size_t end; p.first_group < job->fragments->group_count; p.first_group = end) {
        if (!list_bundles(o, p.first_group, &end))
            return false;
        if (o->bundles.count == 0)
            continue;
        if (!gn_sight_by_maps(o, job))
            return false;
        gn_parallel_tiles(team, end - p.first_group, tally_group, &p);
    }
    gn_parallel_tiles(team, job->fragments->group_count, fill_group, o);
    gn_lattice_smooth(o, team);
    return true;
}

/* Whether it matters which material blocks the light: shadow catchers apart, there are several. */
static bool has_several_materials(const gn_draw_list *list)
{
    gn_id first = 0;
    for (uint32_t i = 0; i < list->draws.count; i++) {
        const gn_id material = list->parts[i].material;
        if (material == first || list->materials[material - 1].shadow_catcher)
            continue;
        if (first)
            return true;
        first = material;
    }
    return false;
}

/* As in gn_mean_material. One channel stands for all. */
static float gloss_of(const gn_draw_list *list, const gn_material *m, gn_rgb color)
{
    const float dielectric = 0.04f, base = GN_MAX(color.r, GN_MAX(color.g, color.b));
    float alpha;
    const float map = gn_map_mean(list->textures, m, GN_MAP_METAL_ROUGHNESS, &alpha).b,
                metal = gn_material_mean_metallic(list->textures, m);
    const float glossy =
        dielectric + (m->specular_glossiness ? m->specular_color.b * map : base * metal);
    return glossy / (glossy + base * (1 - metal) * (1 - m->transmission));
}

static bool find_mean_materials(gn_occlusion *o, const gn_draw_list *list)
{
    if (!GN_SCRATCH(&o->materials, o->of_faces ? 0 : list->material_count))
        return false;
    for (size_t i = 0; i < o->materials.count; i++) {
        const gn_material *m = &list->materials[i];
        float opacity;
        const gn_rgb mean = gn_material_mean(list->textures, m, &opacity);
        /* Of what glass does not let pass, only what it does not absorb either comes back. */
        const gn_mean_glass glass = gn_mean_glass_of(list, m, (float)list->space.per_unit);
        const float left = 1 - glass.absorbed / (1 - glass.passed);
        const gn_rgb albedo = {mean.r * left, mean.g * left, mean.b * left};
        o->materials.items[i] = (gn_mean_material){albedo, gloss_of(list, m, albedo)};
    }
    return true;
}

static bool spread_directions(gn_occlusion *o, const gn_occlusion_desc *desc, int count)
{
    if (!GN_SCRATCH(&o->directions, (size_t)count))
        return false;
    gn_directions_spread(o->directions.items, count, desc->brightness, &desc->rotation);
    return true;
}

bool gn_occlusion_find(gn_occlusion *o, const gn_shadow_job *job, const gn_occlusion_desc *desc,
                       gn_error *err)
{
    const effort chosen = effort_for(job->list);
    const bool draft = desc->light_samples > 0 && desc->light_samples <= DRAFT_DIRECTIONS;
    const int most = draft ? DRAFT_DIRECTIONS : GN_MOST_DIRECTIONS;
    o->fragments = job->fragments;
    o->by_rays = desc->exact || desc->of_faces;
    o->of_faces = desc->of_faces;
    o->parts = !desc->of_faces && has_several_materials(job->list) ? GN_PARTS : 1;
    o->cell_shift = chosen.cell_shift;
    o->texel = chosen.texel;
    bool ok = GN_SCRATCH(&job->scratch->batches, (size_t)job->raster->team->threads) &&
              find_mean_materials(o, job->list);
    /* Rays do not tell what blocks them, so the tint always comes from the sensors. */
    if (ok && (!o->by_rays || o->parts > GN_TINT))
        ok = spread_directions(o, desc, GN_MIN(chosen.directions, most)) && find_at_sensors(o, job);
    if (ok && o->by_rays)
        ok = spread_directions(o, desc, desc->exact ? most : GN_MIN(USUAL_RAYS, most)) &&
             gn_shares_by_rays(o, job);
    return ok ? gn_raster_context_check(job->raster, err) : GN_FAIL_MEMORY(err);
}
