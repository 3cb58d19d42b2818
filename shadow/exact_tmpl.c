/* Exact shadows: the fragments themselves are the samples of the light's view. */
#include "base/error.h"
#include "shadow/lookup.h"

#include <math.h>

static void add_probes(gn_page *page, const gn_footprint *f)
{
    gn_probes *probes = &page->thread->probes;
    probes->failed |=
        !GN_RESERVE(&probes->given, probes->given.count + GN_PATCH_FRAGMENTS + GN_LANES);
    if (probes->failed)
        return;
    gn_lookup looks[GN_PATCH_VECTORS];
    gn_page_look(page, f, looks);
    for (int i = 0; i < f->patch->padded; i += GN_LANES) {
        const gn_lookup *look = &looks[i / GN_LANES];
        gn_vf words[4] = {look->x, look->y, look->nearness + look->bias,
                          (gn_vf)((gn_vu)gn_ramp(i) + (uint32_t)f->first)};
        for (int k = 0; k < 4 && !gn_all(look->mine); k++)
            words[k] = (gn_vf)gn_compress(look->mine, (gn_vi)words[k]);
        gn_store4(&probes->given.items[probes->given.count].x, words);
        probes->given.count += gn_count(look->mine);
    }
}

static void give_probes(void *page)
{
    gn_page_visit(page, NULL, add_probes);
}

static void resolve(gn_page *page)
{
    gn_probes *probes = &page->thread->probes;
    probes->give = give_probes;
    probes->context = page;
    probes->asked = probes->failed = false;
    gn_page_draw(page);
    probes->context = NULL;
    page->tile->failed |= probes->failed;
    for (size_t i = 0; probes->asked && !probes->failed && i < probes->given.count; i += GN_LANES)
        GN_EACH_BIT (lane, gn_bits(gn_load(probes->clear + i) < 1.0f)) {
            uint8_t *byte = &page->sweep->bytes[probes->tags[i + lane]];
            *byte = (uint8_t)lrintf((float)*byte * probes->clear[i + lane]);
        }
}

static bool sweep_exactly(const gn_shadow_job *job, unsigned layers, bool fresh,
                          uint8_t *visibility, gn_error *err)
{
    gn_sweep sweep;
    gn_sweep_begin(&sweep, job, visibility);
    sweep.resolve = resolve;
    sweep.size = GN_PROBE_TILE;
    sweep.coarsen = 1; /* texels only sort the probes: about one to a texel does that best */
    sweep.exact = true;
    sweep.layers = layers;
    sweep.fresh = fresh;
    return gn_sweep_run(&sweep, err);
}

typedef struct tally {
    const uint8_t *bytes;
    int32_t *sums;
    uint8_t *visibility;
    int done, count;
    bool dims;
} tally;

static void add_group(const void *context, const gn_group *group)
{
    const tally *t = context;
    for (size_t i = group->first; i < group->first + group->padded; i += GN_LANES) {
        const gn_vi sum =
            gn_load_bytes(t->bytes + i) + (t->done ? gn_loadi(t->sums + i) : gn_splati(0));
        gn_storei(t->sums + i, sum);
        if (t->done + 1 < t->count)
            continue;
        const gn_vf before =
            t->dims ? gn_to_float(gn_load_bytes(t->visibility + i)) / 255.0f : gn_splat(1);
        gn_store_bytes(t->visibility + i, gn_round(gn_to_float(sum) / (float)t->count * before));
    }
}

/* The mean over `count` points on the light. With `dims`, it scales what is there already. */
static bool sweep_over_light(const gn_shadow_job *job, unsigned layers, int count, bool dims,
                             uint8_t *visibility, gn_error *err)
{
    if (job->plan->softness == 0 || count == 1)
        return sweep_exactly(job, layers, !dims, visibility, err);
    gn_shadow_scratch *scratch = job->shop->scratch;
    if (!GN_SCRATCH(&scratch->bytes, job->receivers->padded) ||
        !GN_SCRATCH(&scratch->sums, job->receivers->padded))
        return GN_FAIL_MEMORY(err);
    tally t = {scratch->bytes.items, scratch->sums.items, visibility, 0, count, dims};
    for (; t.done < count; t.done++) {
        gn_plan plan = *job->plan;
        gn_plan_displace(&plan, t.done, count);
        gn_shadow_job point = *job;
        point.plan = &plan;
        if (!sweep_exactly(&point, layers, true, scratch->bytes.items, err))
            return false;
        gn_each_reached_group(job, add_group, &t);
    }
    return true;
}

bool gn_cast_exact(const gn_shadow_job *job, uint8_t *visibility, gn_error *err)
{
    return sweep_over_light(job, GN_LAYER_CASTS | GN_LAYER_DIMS, job->plan->desc.light_samples,
                            false, visibility, err);
}

/* A depth map cannot hold "partly", so under every filter glass is dealt with exactly. */
bool gn_cast_through_glass(const gn_shadow_job *job, uint8_t *visibility, gn_error *err)
{
    if (!(job->stage->layers & GN_LAYER_DIMS))
        return true;
    gn_plan plan;
    gn_plan_make(&plan, job->stage, job->plan->source, &(gn_shadow_desc){.mode = GN_SHADOW_EXACT});
    gn_shadow_job exact = *job;
    exact.plan = &plan;
    const int count = job->plan->desc.mode == GN_SHADOW_PCSS ? job->plan->desc.samples : 1;
    return sweep_over_light(&exact, GN_LAYER_DIMS, count, true, visibility, err);
}
