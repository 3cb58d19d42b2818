/* One frame, pass by pass. */
#include "base/error.h"
#include "render/band.h"
#include "render/normals.h"
#include "shadow/shadow.h"

/* A band has at most this many samples, and this many pixels times lights with shadows. Memory
 * then stays near 200 MB however large the picture. */
enum { BAND_SAMPLES = 9 << 20, BAND_VISIBILITIES = 96 << 20 };

static bool is_painted(const gn_output *output)
{
    return output->kind <= GN_OUTPUT_SHADOW;
}

static gn_sight sight_for(const gn_renderer *r, const gn_frame_desc *frame, const gn_output *output)
{
    gn_sight sight = {1, GN_LAYER_SOLID | GN_LAYER_BLENDED, 0};
    if (output->kind >= GN_OUTPUT_LIGHT_DISTANCE)
        sight.solid |= GN_LAYER_SCENERY;
    if (is_painted(output))
        sight = (gn_sight){frame->settings.samples, GN_LAYER_SOLID | GN_LAYER_SCENERY,
                           GN_LAYER_BLENDED};
    /* Outputs share a sight where the scene has nothing to tell theirs apart. */
    sight.solid &= r->setup.stage.layers;
    sight.blended &= r->setup.stage.layers;
    return sight;
}

static bool has_sight(const gn_renderer *r, const gn_frame_desc *frame, size_t output,
                      gn_sight sight)
{
    const gn_sight own = sight_for(r, frame, &frame->outputs[output]);
    return own.samples == sight.samples && own.solid == sight.solid && own.blended == sight.blended;
}

typedef enum need { UNUSED, WHERE_IT_REACHES, EVERYWHERE } need;

static need need_of_light(const gn_band *band, size_t light)
{
    const gn_frame_desc *frame = band->frame;
    need most = UNUSED;
    for (size_t i = 0; i < frame->output_count; i++) {
        const gn_output *output = &frame->outputs[i];
        const bool named = GN_MAX(output->light, 1) == light + 1;
        if (!has_sight(band->renderer, frame, i, band->sight))
            continue;
        if (output->kind == GN_OUTPUT_SHADOW && named)
            most = EVERYWHERE;
        if (output->kind == GN_OUTPUT_COLOR || output->kind == GN_OUTPUT_LEVELS ||
            (output->kind == GN_OUTPUT_LIGHT && named))
            most = GN_MAX(most, WHERE_IT_REACHES);
    }
    return band->renderer->lamps.items[light].plan.desc.mode == GN_SHADOW_OFF ? UNUSED : most;
}

static size_t count_shadows(const gn_band *band)
{
    size_t count = 0;
    for (size_t i = 0; i < band->renderer->lamps.count; i++)
        count += need_of_light(band, i) != UNUSED;
    return count;
}

static gn_shadow_job job_for(const gn_band *band, const gn_plan *plan, bool everywhere)
{
    return (gn_shadow_job){&band->renderer->shop, &band->renderer->setup.stage, &band->receivers,
                           plan, everywhere};
}

static bool cast_shadows(const gn_band *band, gn_error *err)
{
    gn_renderer *r = band->renderer;
    const size_t wanted = count_shadows(band) * band->receivers.padded;
    if (!GN_SCRATCH(&r->visibility, wanted))
        return GN_FAIL_MEMORY(err);
    uint8_t *next = r->visibility.items;
    for (size_t i = 0; i < r->lamps.count; i++) {
        const need need = need_of_light(band, i);
        r->lamps.items[i].visibility = need == UNUSED ? NULL : next;
        if (need == UNUSED)
            continue;
        const gn_shadow_job job = job_for(band, &r->lamps.items[i].plan, need == EVERYWHERE);
        if (!gn_shadow_cast(&job, next, err))
            return false;
        next += band->receivers.padded;
    }
    return true;
}

/* Fills the renderer's `findings` for an output that needs them. */
static bool inspect_light(const gn_band *band, const gn_output *output, gn_error *err)
{
    if (output->kind != GN_OUTPUT_LEVELS && output->kind < GN_OUTPUT_LIGHT_DISTANCE)
        return true;
    gn_renderer *r = band->renderer;
    const gn_light *light;
    gn_shadow_desc desc;
    if (!gn_frame_light(band->frame, output->light, &light, &desc, err))
        return false;
    if (!GN_SCRATCH(&r->findings, band->receivers.padded))
        return GN_FAIL_MEMORY(err);
    gn_plan plan = r->lamps.items[GN_MAX(output->light, 1) - 1].plan;
    const gn_shadow_job job = job_for(band, &plan, true);
    if (output->kind == GN_OUTPUT_LEVELS) {
        gn_shadow_levels(&job, (uint8_t *)r->findings.items);
        return true;
    }
    gn_plan_make_map(&plan, job.stage, light, &desc);
    return gn_shadow_distances(&job, output->kind == GN_OUTPUT_MAP_DISTANCE, r->findings.items,
                               err);
}

static bool draw_band(gn_band *band, gn_error *err)
{
    gn_renderer *r = band->renderer;
    const gn_frame_desc *frame = band->frame;
    gn_pass_stats *passes = frame->stats->passes;
    gn_lap lap = gn_lap_start(&r->team);

    if (!gn_band_find_fragments(band, err))
        return false;
    frame->stats->fragments += band->receivers.padded;
    gn_lap_end(&lap, &r->team, &passes[GN_PASS_VISIBILITY]);

    if (!cast_shadows(band, err))
        return false;
    gn_lap_end(&lap, &r->team, &passes[GN_PASS_SHADOWS]);

    for (size_t i = 0; i < frame->output_count; i++) {
        const gn_output *output = &frame->outputs[i];
        if (!has_sight(r, frame, i, band->sight))
            continue;
        if (!inspect_light(band, output, err))
            return false;
        (is_painted(output) ? gn_band_paint : gn_band_record)(band, output);
    }
    gn_lap_end(&lap, &r->team, &passes[GN_PASS_SHADING]);
    return true;
}

/* Large tiles transform fewer clusters twice; small ones stay in the cache and share out better. */
static int tile_size_for(int width, int height, int samples)
{
    const bool large = (size_t)width * height > 400000;
    return large && samples <= 4 ? 128 : 64;
}

static bool draw_sight(gn_renderer *r, const gn_frame_desc *frame, gn_sight sight, gn_error *err)
{
    const int width = frame->settings.width, height = frame->settings.height;
    gn_band band = {.renderer = r,
                    .frame = frame,
                    .sight = sight,
                    .tile_size = tile_size_for(width, height, sight.samples)};
    band.columns = (width + band.tile_size - 1) / band.tile_size;
    const size_t lights = GN_MAX(r->lamps.count, 1);
    const size_t pixels = GN_MIN((size_t)BAND_SAMPLES / sight.samples, BAND_VISIBILITIES / lights);
    const int rows = (int)GN_CLAMP(pixels / band.columns / band.tile_size / band.tile_size, 1,
                                   GN_MAX_PICTURE_SIDE) *
                     band.tile_size;
    for (int top = 0; top < height; top += rows) {
        band.receivers = (gn_receivers){.lens = r->setup.stage.lens,
                                        .width = width,
                                        .top = top,
                                        .height = GN_MIN(rows, height - top),
                                        .find_relief = gn_patch_relief,
                                        .context = &r->setup};
        if (!draw_band(&band, err))
            return false;
    }
    return true;
}

static bool draw_frame(gn_renderer *r, const gn_frame_desc *frame, gn_error *err)
{
    for (size_t i = 0; i < frame->output_count; i++) {
        const gn_sight sight = sight_for(r, frame, &frame->outputs[i]);
        size_t first = 0;
        while (!has_sight(r, frame, first, sight))
            first++;
        if (first == i && !draw_sight(r, frame, sight, err))
            return false;
    }
    return true;
}

const gn_kernels GN_FN(gn_kernels) = {draw_frame, gn_shadow_draw_map};
