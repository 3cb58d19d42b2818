/* Soft shadows: percentage-closer soft shadows (Fernando 2005), in slices.
 *
 * Plain PCSS averages the depths of all blockers, so a railing in front of a distant roof gets a
 * penumbra that fits neither. Here blockers are sorted into slices by the width of their penumbra.
 * Each slice is one sweep, at a resolution where that width is a few texels, with a search and a
 * filter of its own. All slices test the same points on the light, one bit per point, and a point
 * counts as visible only if no slice hides it. */
#include "base/error.h"
#include "shadow/lookup.h"
#include "shadow/smooth.h"

#include <math.h>

enum { APRON = 32, LEVELS_PER_SLICE = 2, MOST_SLICES = 6 };

/* Penumbra radii, in texels. */
#define WIDEST 30.0f
#define NARROWEST 1.0f

typedef struct filter {
    gn_disc search, taps, turns;
    bool last; /* no slice takes the wider penumbrae */
} filter;

/* Maps a point of the unit disc to texels per unit of penumbra radius. */
typedef struct ellipse {
    gn_vf xx, xy, yx, yy;
} ellipse;

/* A disc that faces the receiver is seen on the image plane stretched away from the axis, by the
 * length of the ray (u, v, 1), which is returned. */
GN_INLINE gn_vf shape_of_light(const gn_page *page, const gn_lookup *look, const gn_patch *patch,
                               int i, ellipse *e)
{
    const filter *f = page->sweep->filter;
    gn_vf cosine, sine;
    gn_patch_turn(patch, i, &f->turns, &cosine, &sine);
    *e = (ellipse){cosine, -sine, sine, cosine};
    if (!page->sweep->job.plan->perspective)
        return gn_splat(1);
    const gn_vf length = gn_sqrt(1.0f + look->u * look->u + look->v * look->v),
                per = 1.0f / (length + 1.0f);
    const gn_vf first = (cosine * look->u + sine * look->v) * per,
                second = (cosine * look->v - sine * look->u) * per;
    const gn_vf per_length = 1.0f / length;
    *e = (ellipse){(e->xx + first * look->u) * per_length, (e->xy + second * look->u) * per_length,
                   (e->yx + first * look->v) * per_length, (e->yy + second * look->v) * per_length};
    return length;
}

/* Taps about a lookup, out to a radius. */
typedef struct prober {
    ellipse to_texels;
    gn_vf x, y, limit, rise_x, rise_y;
    gn_vf nearness, widening; /* a blocker's penumbra is (its nearness - this) x widening */
} prober;

GN_INLINE prober prober_for(const gn_lookup *look, ellipse e, gn_vf radius, gn_vf widening)
{
    e = (ellipse){e.xx * radius, e.xy * radius, e.yx * radius, e.yy * radius};
    return (prober){e,
                    look->x,
                    look->y,
                    look->nearness + look->bias,
                    look->dx * e.xx + look->dy * e.yx,
                    look->dx * e.xy + look->dy * e.yy,
                    look->nearness,
                    widening};
}

/* Returns the lanes that meet a blocker, and the radius of its penumbra. */
GN_INLINE gn_vmask tap(const gn_page *page, const prober *p, float x, float y, gn_vf *penumbra)
{
    const gn_vf depth = gn_page_texel(page, p->x + p->to_texels.xx * x + p->to_texels.xy * y,
                                      p->y + p->to_texels.yx * x + p->to_texels.yy * y);
    const gn_vmask blocks = depth > p->limit + p->rise_x * x + p->rise_y * y;
    *penumbra = gn_keep(blocks, depth - p->nearness) * p->widening;
    return blocks;
}

/* The mean penumbra of the slice's blockers; 0 without any. Those too far aside for their own
 * penumbra to reach the receiver count only when there are no others. */
GN_INLINE gn_vf search(const gn_page *page, const prober *p, float radius)
{
    const filter *f = page->sweep->filter;
    const float least = page->sweep->least_penumbra > 0 ? page->sweep->least_penumbra : -FLT_MAX;
    const float most = f->last ? FLT_MAX : WIDEST;
    gn_vf sum = {0}, weights = {0};
    for (int k = 0; k < f->search.count; k++) {
        gn_vf penumbra;
        gn_vmask found = tap(page, p, f->search.x[k], f->search.y[k], &penumbra);
        found &= (penumbra > least) & (penumbra <= most);
        const gn_vmask reaches = penumbra > f->search.radius[k] * radius * 0.8f - NARROWEST;
        const gn_vf weight = gn_keep(found, gn_select(reaches, gn_splat(1), gn_splat(0.01f)));
        sum += penumbra * weight;
        weights += weight;
    }
    return gn_keep(weights > 0.0f, gn_clamp(sum / weights, NARROWEST, WIDEST));
}

static void filter_patch(gn_page *page, const gn_footprint *footprint, float widest)
{
    const gn_sweep *sweep = page->sweep;
    const filter *f = sweep->filter;
    const gn_patch *patch = footprint->patch;
    gn_lookup looks[GN_PATCH_VECTORS];
    gn_page_look(page, patch, looks);
    for (int i = 0; i < patch->padded; i += GN_LANES) {
        const gn_lookup look = looks[i / GN_LANES];
        if (!gn_any(look.mine))
            continue;
        ellipse shape;
        const gn_vf widening = shape_of_light(page, &look, patch, i, &shape) *
                               (sweep->job.plan->softness * page->level->scale);
        prober p = prober_for(&look, shape, gn_splat(widest), widening);
        const gn_vf radius = gn_min(gn_keep(look.mine, search(page, &p, widest)), gn_splat(widest));
        const gn_vmask shaded = radius > 0.0f;
        if (!gn_any(shaded))
            continue;
        p = prober_for(&look, shape, radius, widening);
        const float most = f->last ? FLT_MAX : 2 * WIDEST;
        for (int first = 0; first < f->taps.count; first += 8) {
            gn_vi hidden = {0};
            for (int k = first; k < GN_MIN(first + 8, f->taps.count); k++) {
                gn_vf penumbra;
                const gn_vmask blocks = tap(page, &p, f->taps.x[k], f->taps.y[k], &penumbra);
                const gn_vmask fits =
                    (penumbra > radius * (0.4f * f->taps.radius[k]) - 2 * NARROWEST) &
                    (penumbra < most);
                hidden |= blocks & fits & 1 << k % 8;
            }
            gn_darken_bytes(sweep->bytes + first / 8 * sweep->job.receivers->padded +
                                footprint->first + i,
                            look.mine, ~(hidden & shaded) & 255);
        }
    }
}

/* The most that the light's disc is stretched anywhere in the footprint. */
static float longest_ray(const gn_page *page, const gn_footprint *f)
{
    if (!page->sweep->job.plan->perspective)
        return 1;
    const gn_level *level = page->level;
    const float u = GN_MAX(f->right - level->left, level->left - f->left) / level->scale;
    const float v = GN_MAX(f->bottom - level->top, level->top - f->top) / level->scale;
    return sqrtf(1 + u * u + v * v);
}

/* From the blocks' bounds: the widest penumbra that can fall on the footprint, or below 0. */
static float widest_nearby(gn_page *page, const gn_footprint *f)
{
    const gn_rect inner = gn_page_texels(page, f, 0),
                  blocks = gn_blocks_under(gn_page_texels(page, f, APRON));
    const float widening =
        page->sweep->job.plan->softness * page->level->scale * longest_ray(page, f);
    float widest = -1;
    for (int row = blocks.top; row <= blocks.bottom; row++)
        GN_EACH_BIT (bit, gn_page_suspects(page, f->patch, blocks, row)) {
            const int column = (int)bit, left = column * GN_BLOCK_WIDTH,
                      top = row * GN_BLOCK_HEIGHT;
            if (gn_page_is_own(page, f->patch->id, column, row))
                continue;
            gn_tile_measure(page->tile, column, row);
            const float penumbra = (page->tile->near[row][column] - f->far) * widening;
            const int aside = GN_MAX(GN_MAX(left - inner.right, inner.left - left - GN_BLOCK_WIDTH),
                                     GN_MAX(top - inner.bottom, inner.top - top - GN_BLOCK_HEIGHT));
            if (penumbra > page->sweep->least_penumbra && penumbra + 2 * NARROWEST > (float)aside)
                widest = GN_MAX(widest, penumbra);
        }
    return widest;
}

static bool is_covered(gn_page *page, const gn_footprint *f, float reach)
{
    const gn_rect blocks = gn_blocks_under(gn_page_texels(page, f, reach));
    for (int row = blocks.top; row <= blocks.bottom; row++)
        for (int column = blocks.left; column <= blocks.right; column++) {
            gn_tile_measure(page->tile, column, row);
            if (page->tile->far[row][column] <= f->near + f->rise * reach)
                return false;
        }
    return true;
}

static void resolve(gn_page *page)
{
    const filter *f = page->sweep->filter;
    gn_page_draw(page);
    GN_EACH_FOOTPRINT (footprint, page) {
        const float widest = widest_nearby(page, footprint);
        if (widest < 0)
            continue;
        const float radius = GN_CLAMP(widest, NARROWEST, WIDEST);
        if ((widest <= WIDEST || f->last) && is_covered(page, footprint, radius + 1)) {
            gn_page_darken(page, footprint);
        } else {
            gn_page_open(page, footprint, radius + 1);
            filter_patch(page, footprint, radius);
        }
    }
}

typedef struct counting {
    const gn_shadow_job *job;
    const uint8_t *bits;
    uint8_t *visibility;
} counting;

static void count_group(void *context, size_t index, int thread)
{
    (void)thread;
    const counting *c = context;
    const gn_group *group = &c->job->receivers->groups[index];
    const int taps = c->job->plan->desc.samples;
    if (!gn_job_reaches(c->job, group->center, group->radius))
        return;
    for (size_t i = group->first; i < group->first + group->padded; i += GN_LANES) {
        gn_vi lit = {0};
        for (int first = 0; first < taps; first += 8) {
            gn_vi bits = gn_load_bytes(c->bits + first / 8 * c->job->receivers->padded + i) &
                         ((1 << GN_MIN(taps - first, 8)) - 1);
            bits -= bits >> 1 & 0x55;
            bits = (bits & 0x33) + (bits >> 2 & 0x33);
            lit += (bits & 15) + (bits >> 4);
        }
        gn_store_bytes(c->visibility + i, gn_round(gn_to_float(lit) * (255 / (float)taps)));
    }
}

bool gn_cast_pcss(const gn_shadow_job *job, uint8_t *visibility, gn_error *err)
{
    const gn_shadow_desc *desc = &job->plan->desc;
    gn_shadow_scratch *scratch = job->shop->scratch;
    const int planes = (desc->samples + 7) / 8;
    if (!GN_SCRATCH(&scratch->bytes, job->receivers->padded * planes))
        return GN_FAIL_MEMORY(err);
    filter f;
    gn_disc_spiral(&f.taps, desc->samples, 0.5);
    gn_disc_turns(&f.turns);
    gn_sweep sweep;
    gn_sweep_begin(&sweep, job, scratch->bytes.items);
    sweep.resolve = resolve;
    sweep.filter = &f;
    sweep.size = GN_MAX_TILE;
    sweep.apron = APRON;
    sweep.reach = APRON;
    sweep.planes = planes;
    sweep.coarsen = desc->size ? 0 : 1;
    for (int slice = 0; slice < MOST_SLICES; slice++, sweep.coarsen += LEVELS_PER_SLICE) {
        f.last = slice == MOST_SLICES - 1;
        /* The first slice has penumbrae down to nothing, which only taps near the centre find. */
        gn_disc_spiral(&f.search, desc->blocker_samples, slice ? 0.75 : 1.5);
        sweep.least_penumbra = slice ? WIDEST / (1 << LEVELS_PER_SLICE) : 0;
        if (!gn_sweep_run(&sweep, err))
            return false;
        if (scratch->jobs.count == 0)
            break;
    }
    counting c = {job, scratch->bytes.items, visibility};
    gn_parallel(job->shop->team, job->receivers->group_count, count_group, &c);
    return gn_smooth(job, visibility, err);
}
