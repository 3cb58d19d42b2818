#include "shadow/environment/rays.h"

#include "shadow/exact/batch.h"
#include "shadow/scratch.h"

enum {
    SLOTS = GN_SINGLE_SLOTS, /* fragments that go through the directions together */
    MOST_TRIALS = 24,        /* of a group's clear sights */
};

static gn_caster_query query_for(const gn_shadow_job *job, const gn_direction *direction)
{
    gn_caster_query query = {job->list, job->fragments,
                             .categories = GN_DRAW_CASTER | GN_DRAW_TRANSLUCENT_CASTER,
                             .nearest_first = true};
    memcpy(query.light.direction, direction->to_light, sizeof direction->to_light);
    return query;
}

static void add_patch(gn_zbuffer *z, const gn_patch *patch, gn_set wanted)
{
    gn_receivers receivers;
    gn_receivers_find(&receivers, z->query, patch);
    gn_zbuffer_add_receivers(z, &receivers, wanted & receivers.facing);
}

typedef struct pass {
    gn_occlusion *occlusion;
    const gn_shadow_job *job;
} pass;

/* Writes one direction's sights for `count` patches in a row, as their fragments are laid out. */
static void sight_patches(const pass *p, gn_zbuffer *z, const gn_direction *direction,
                          const gn_patch *patches, int count, uint8_t *sights)
{
    const gn_caster_query query = query_for(p->job, direction);
    gn_zbuffer_begin(z, &query, GN_ZBUFFER_CENTER);
    gn_zbuffer_allow_singles(z);
    for (const gn_patch *patch = patches; patch < patches + count; patch++) {
        const float *to = direction->to_light, *normal = patch->normal;
        memset(sights + (patch->first - patches->first), GN_CLEAR_SIGHT, patch->padded);
        if (!gn_occlusion_falls_on(p->occlusion, patch) ||
            to[0] * normal[0] + to[1] * normal[1] + to[2] * normal[2] + patch->normal_spread <= 0)
            continue;
        if (gn_patch_has_outline(patch))
            gn_zbuffer_add(z, patch, patch->padded, gn_set_below(patch->count), false);
        else
            add_patch(z, patch, gn_set_below(patch->count));
    }
    gn_zbuffer_draw(z);
    for (int k = 0; k < z->count; k++)
        for (int i = 0; i < z->packets[k].patch->padded; i += GN_LANES) {
            gn_vf sum = {0};
            for (int channel = 0; channel < 3; channel++)
                sum += gn_zbuffer_light(z, &z->packets[k], p->job->list->tints_light * channel, i);
            gn_store_bytes(sights + (z->packets[k].patch->first - patches->first) + i,
                           gn_round(gn_saturate(sum / 3.0f) * GN_CLEAR_SIGHT));
        }
}

static void tally_patch(const pass *p, const gn_patch *patch, const uint8_t *sights,
                        gn_reading *shares)
{
    gn_v3 points[GN_PATCH_VECTORS], normals[GN_PATCH_VECTORS];
    gn_patch_points(&p->job->fragments->lens, patch, points);
    gn_patch_sensor_normals(p->occlusion, patch, normals);
    gn_bundle bundle = {.spread = patch->normal_spread + 0.01f};
    memcpy(bundle.axis, patch->normal, sizeof bundle.axis);
    for (int first = 0; first < patch->padded; first += GN_BUNDLE_SENSORS) {
        for (int i = 0; i < GN_BUNDLE_SENSORS; i += GN_LANES) {
            gn_bundle_store(bundle.position, i, points[(first + i) / GN_LANES]);
            gn_bundle_store(bundle.face, i, gn_patch_normal(patch, first + i));
            gn_bundle_store(bundle.normal, i, normals[(first + i) / GN_LANES]);
        }
        const gn_sights own = {sights + first, .stride = SLOTS / GN_BUNDLE_SENSORS};
        gn_tally_shares(p->occlusion, &bundle, own, true, shares + first);
    }
}

static void measure_group(void *context, size_t index, int thread)
{
    const pass *p = context;
    const gn_occlusion *o = p->occlusion;
    const gn_patch_group *group = &o->fragments->groups[index];
    uint8_t *sights = o->sights.items + (size_t)thread * o->directions.count * SLOTS;
    for (size_t first = 0, end = 0; first < group->patches.count; first = end) {
        const gn_patch *patches = group->patches.items + first;
        for (int slots = 0;
             end < group->patches.count && (slots += group->patches.items[end].padded) <= SLOTS;)
            end++;
        for (size_t d = 0; d < o->directions.count; d++)
            sight_patches(p, &p->job->scratch->batches.items[thread].z, &o->directions.items[d],
                          patches, (int)(end - first), sights + d * SLOTS);
        for (const gn_patch *patch = patches; patch < patches + (end - first); patch++)
            tally_patch(p, patch, sights + (patch->first - patches->first),
                        o->exact_shares.items + group->first + patch->first);
    }
}

bool gn_shares_by_rays(gn_occlusion *o, const gn_shadow_job *job)
{
    gn_team *team = job->raster->team;
    if (!GN_SCRATCH(&o->exact_shares, job->fragments->padded) ||
        !GN_SCRATCH(&o->sights, (size_t)team->threads * o->directions.count * SLOTS))
        return false;
    gn_parallel_tiles(team, job->fragments->group_count, measure_group, &(pass){o, job});
    return true;
}

static bool ray_is_lit(const gn_shadow_job *job, gn_zbuffer *z, const gn_direction *direction,
                       const gn_patch_group *group, int32_t source)
{
    const gn_caster_query query = query_for(job, direction);
    gn_set wanted = {0};
    gn_set_add(&wanted, source % GN_PATCH_FRAGMENTS, 1);
    gn_zbuffer_begin(z, &query, GN_ZBUFFER_CENTER);
    add_patch(z, &group->patches.items[source / GN_PATCH_FRAGMENTS], wanted);
    gn_zbuffer_draw(z);
    return gn_set_any(z->packets[0].lit);
}

/* The first sensor of a bundle that faces a direction and has a clear sight of it, or -1. */
static int clear_sensor(const gn_bundle *bundle, const gn_direction *direction,
                        const uint8_t *sights)
{
    unsigned clear = 0;
    for (int i = 0; i < GN_BUNDLE_SENSORS; i += GN_LANES)
        clear |= gn_bits((gn_load_bytes(sights + i) == GN_CLEAR_SIGHT) &
                         (gn_v3_dot(gn_bundle_load(bundle->face, i),
                                    gn_v3_splat(direction->to_light)) > 0.01f))
                 << i;
    return clear ? __builtin_ctz(clear) : -1;
}

/* Each trial is at another bundle, and they are spread over the group. */
bool gn_rays_confirm_light(const gn_occlusion *o, const gn_shadow_job *job, size_t index,
                           int thread)
{
    const gn_sensor_group *group = &o->groups.items[index];
    const size_t count = group->bundles.count, directions = o->directions.count;
    int trials = 0;
    for (size_t start = 0; start < 16; start++)
        for (size_t i = start; i < count && trials < MOST_TRIALS; i += 16) {
            const gn_bundle *bundle = &group->bundles.items[i];
            size_t d = i * 37 % directions;
            int sensor = -1;
            for (size_t k = 0; k < directions && sensor < 0; k++) {
                d = d + 1 < directions ? d + 1 : 0;
                sensor =
                    clear_sensor(bundle, &o->directions.items[d],
                                 gn_sights_towards(gn_sights_of(o, group->first_bundle + i), d));
            }
            if (sensor >= 0 &&
                ray_is_lit(job, &job->scratch->batches.items[thread].z, &o->directions.items[d],
                           &o->fragments->groups[index], bundle->source[sensor]))
                return true;
            trials += sensor >= 0;
        }
    return false;
}
