/* One frame, pass by pass: set-up, and then for each band of rows visibility, lights and outputs.
 * Where glass refracts, the backdrops that it shows are finished before any output is written. */
#include "base/error.h"
#include "base/vec.h"
#include "fragments/visibility.h"
#include "render/passes/passes.h"
#include "render/renderer.h"
#include "render/schedule.h"
#include "scenes/settings.h"
#include "shadow/shadow.h"

/* A reading of the clocks, from which a pass's time is counted. */
typedef struct lap {
    double ms, loop_ms, busy_ms;
} lap;

static lap lap_start(const gn_team *team)
{
    return (lap){gn_now_ms(), team->loop_ms, team->busy_ms};
}

/* Adds the time since the last lap to a pass, and starts the next. */
static void lap_end(lap *since, const gn_team *team, gn_pass_stats *pass)
{
    const lap now = lap_start(team);
    pass->ms += now.ms - since->ms;
    pass->serial_ms += (now.ms - since->ms) - (now.loop_ms - since->loop_ms);
    pass->busy_ms += now.busy_ms - since->busy_ms;
    *since = now;
}

static bool set_up(gn_renderer *r, gn_frame_desc *frame, gn_error *err)
{
    lap clock = lap_start(&r->team);
    bool ok = gn_setup_draws(&r->setup, frame, &r->team, err) &&
              gn_setup_lights(&r->setup, frame, &r->team, err);
    for (size_t i = 0; ok && i < frame->output_count; i++)
        ok = gn_output_check(&frame->outputs[i], frame, err);
    if (ok)
        gn_schedule_detail(&r->setup, frame);
    lap_end(&clock, &r->team, &frame->stats->passes[GN_PASS_SETUP]);
    return ok;
}

static gn_shading_context shading_context(const gn_renderer *r, const gn_frame_desc *frame,
                                          const gn_output *output)
{
    const gn_setup *setup = &r->setup;
    const bool occluded = gn_output_traits_of(output->kind)->ambient &&
                          gn_environment_casts_shadows(&setup->environment);
    return (gn_shading_context){.model = frame->settings.shading,
                                .samples = frame->settings.samples,
                                .list = &setup->list,
                                .ambient = setup->ambient,
                                .environment = &setup->environment,
                                .occlusion = occluded ? &r->lights.environment : NULL,
                                .lights = setup->lights.items,
                                .light_count = setup->lights.count};
}

static void write_backdrop(gn_renderer *r, const gn_frame_desc *frame,
                           const gn_fragment_buffer *fragments, size_t index)
{
    gn_backdrop *backdrop = gn_backdrop_of(&r->backdrops, index);
    gn_shading_context context = shading_context(r, frame, &frame->outputs[index]);
    context.without_glass = true;
    gn_output colors = frame->outputs[index];
    colors.kind = colors.kind == GN_OUTPUT_LEVELS ? GN_OUTPUT_COLOR : colors.kind;
    colors.pixels = backdrop->colors;
    colors.stride = 0;
    colors.floats = true;
    gn_shading_pass(fragments, &r->lights, &context, &(gn_settings){.no_background = true},
                    (gn_rgb){0}, &colors, &r->team);
    gn_backdrop_depth_pass(fragments, backdrop, &r->team);
    if (fragments->top + fragments->height == backdrop->height)
        gn_backdrop_blur_pass(backdrop, &r->team);
}

static bool write_output(gn_renderer *r, const gn_frame_desc *frame, const gn_shadow_job *job,
                         size_t index, gn_error *err)
{
    const gn_setup *setup = &r->setup;
    const gn_output *output = &frame->outputs[index];
    const gn_output_traits *traits = gn_output_traits_of(output->kind);
    const gn_light *source;
    gn_shadow_desc desc;
    if (traits->inspects &&
        !(gn_frame_light(frame, output->light, &source, &desc, err) &&
          gn_inspect_pass(job,
                          &setup->lights.items[gn_output_light(output, setup->lights.items)].shadow,
                          &desc, traits->inspects, &r->lights, err)))
        return false;
    if (output->kind == GN_OUTPUT_OCCLUSION &&
        !gn_occlusion_pass(job, &frame->settings.shadow, &r->lights, err))
        return false;
    gn_shading_context context = shading_context(r, frame, output);
    context.backdrop = gn_backdrop_of(&r->backdrops, index);
    if (traits->averaged)
        gn_shading_pass(job->fragments, &r->lights, &context, &frame->settings,
                        frame->scene->environment.background, output, &r->team);
    else
        gn_data_pass(job->fragments, &r->lights, &setup->matrices.camera_to_world, output,
                     &r->team);
    return true;
}

static bool shows_refracting_glass(const gn_fragment_buffer *fragments)
{
    for (size_t i = 0; i < fragments->group_count; i++)
        GN_EACH (const gn_patch, patch, &fragments->groups[i].patches)
            if (patch->instance->categories & GN_DRAW_REFRACTING)
                return true;
    return false;
}

static bool find_fragments(gn_renderer *r, const gn_frame_desc *frame,
                           const gn_visibility_desc *band, gn_error *err)
{
    const bool kept = gn_reuse_fragments(&r->reuse, &r->setup, frame, band, &r->fragments);
    frame->stats->reused += kept;
    return kept || gn_find_fragments(&r->setup.list, band, &r->raster, &r->fragments,
                                     &r->reuse.fragments, err);
}

static bool find_shadows(gn_renderer *r, const gn_frame_desc *frame, const gn_visibility_desc *band,
                         const gn_shadow_job *job, const gn_light_need *needs, gn_error *err)
{
    const gn_setup *setup = &r->setup;
    bool kept[GN_MAX_FRAME_LIGHTS];
    if (!gn_reuse_lights(&r->reuse, setup, frame, needs, kept))
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < setup->lights.count; i++)
        frame->stats->reused += kept[i];
    if (!gn_light_pass(job, setup->lights.items, needs, kept, setup->lights.count, &r->lights, err))
        return false;
    if (!gn_schedule_needs_environment(setup, frame, band))
        return true;
    const bool environment_kept = gn_reuse_environment(&r->reuse, setup, frame);
    frame->stats->reused += environment_kept;
    return environment_kept || gn_environment_pass(job, &setup->environment, &r->lights, err);
}

/* What a sweep over the bands writes. */
enum { BACKDROPS = 1, OUTPUTS = 2 };

/* Only a band that is the whole picture can write both backdrops and outputs; any other takes
 * OUTPUTS out of `targets`. */
static bool draw_band(gn_renderer *r, const gn_frame_desc *frame, const gn_visibility_desc *band,
                      const gn_light_need *needs, unsigned *targets, gn_error *err)
{
    const gn_setup *setup = &r->setup;
    gn_frame_stats *stats = frame->stats;
    lap clock = lap_start(&r->team);

    const gn_fragment_buffer *fragments = &r->reuse.fragments;
    if (!find_fragments(r, frame, band, err))
        return false;
    stats->fragments += fragments->padded;
    lap_end(&clock, &r->team, &stats->passes[GN_PASS_VISIBILITY]);

    const gn_shadow_job job = {.list = &setup->list,
                               .fragments = fragments,
                               .raster = &r->raster,
                               .scratch = r->shadows,
                               .pages_drawn = &stats->shadow_pages};
    if (!find_shadows(r, frame, band, &job, needs, err))
        return false;
    lap_end(&clock, &r->team, &stats->passes[GN_PASS_SHADOWS]);

    if (*targets & BACKDROPS && fragments->height < frame->settings.height)
        *targets = BACKDROPS;
    if (*targets == BACKDROPS || (*targets & BACKDROPS && shows_refracting_glass(fragments)))
        for (size_t i = 0; i < frame->output_count; i++)
            if (gn_backdrop_of(&r->backdrops, i) && gn_schedule_serves(setup, frame, band, i))
                write_backdrop(r, frame, fragments, i);
    for (size_t i = 0; *targets & OUTPUTS && i < frame->output_count; i++)
        if (gn_schedule_serves(setup, frame, band, i) && !write_output(r, frame, &job, i, err))
            return false;
    lap_end(&clock, &r->team, &stats->passes[GN_PASS_SHADING]);
    return true;
}

static bool draw_bands(gn_renderer *r, const gn_frame_desc *frame, gn_visibility_desc band,
                       const gn_light_need *needs, unsigned *targets, gn_error *err)
{
    for (; band.top < frame->settings.height; band.top += r->reuse.fragments.height)
        if (!draw_band(r, frame, &band, needs, targets, err))
            return false;
    return true;
}

static bool serves_backdrop(const gn_renderer *r, const gn_frame_desc *frame,
                            const gn_visibility_desc *band)
{
    for (size_t i = 0; i < frame->output_count; i++)
        if (gn_backdrop_of(&r->backdrops, i) && gn_schedule_serves(&r->setup, frame, band, i))
            return true;
    return false;
}

static bool draw_runs(gn_renderer *r, const gn_frame_desc *frame, unsigned targets, gn_error *err)
{
    for (size_t i = 0; i < frame->output_count; i++) {
        gn_visibility_desc band;
        gn_light_need needs[GN_MAX_FRAME_LIGHTS];
        if (!gn_schedule_output(&r->setup, frame, i, &band, needs))
            continue;
        unsigned left = serves_backdrop(r, frame, &band) ? targets : targets & OUTPUTS;
        while (left) {
            unsigned written = left;
            if (!draw_bands(r, frame, band, needs, &written, err))
                return false;
            left &= ~written;
        }
    }
    return true;
}

/* Draws the normals and depth of the volumes' back faces. */
static bool draw_exits(gn_renderer *r, const gn_frame_desc *frame, gn_error *err)
{
    const gn_output outputs[] = {{.kind = GN_OUTPUT_NORMAL, .pixels = r->backdrops.exit_normals},
                                 {.kind = GN_OUTPUT_DEPTH, .pixels = r->backdrops.exit_depths}};
    lap clock = lap_start(&r->team);
    gn_draw_list list = r->setup.list;
    list.camera.cull = GN_CULL_FRONT;
    gn_visibility_desc band = {.samples = 1, .opaque = GN_DRAW_VOLUME, .detail = r->setup.detail};
    gn_schedule_bands(&list.space, 0, &band);
    for (gn_fragment_buffer fragments; band.top < list.space.height; band.top += fragments.height) {
        if (!gn_find_fragments(&list, &band, &r->raster, &r->exit_fragments, &fragments, err))
            return false;
        for (size_t i = 0; i < GN_COUNT(outputs); i++)
            gn_data_pass(&fragments, &r->lights, &GN_IDENTITY, &outputs[i], &r->team);
    }
    lap_end(&clock, &r->team, &frame->stats->passes[GN_PASS_VISIBILITY]);
    return true;
}

static bool begin_backdrops(gn_renderer *r, const gn_frame_desc *frame, gn_error *err)
{
    return gn_backdrops_reserve(&r->backdrops, &r->setup.list, frame, err) &&
           (!r->backdrops.exit_depths || draw_exits(r, frame, err));
}

static bool draw_outputs(gn_renderer *r, gn_frame_desc *frame, gn_error *err)
{
    r->backdrops.of_output.count = 0;
    if (!set_up(r, frame, err))
        return false;
    if (!gn_backdrops_needed(&r->setup.list, frame))
        return draw_runs(r, frame, OUTPUTS, err);

    frame->light_turn = 0; /* set-up has turned the frame's scene, and may run again */
    gn_frame_desc smaller;
    gn_camera camera;
    if (!gn_backdrops_frame(frame, &smaller, &camera, err))
        return false;
    if (smaller.settings.height == frame->settings.height)
        return begin_backdrops(r, frame, err) && draw_runs(r, frame, BACKDROPS | OUTPUTS, err);
    return set_up(r, &smaller, err) && begin_backdrops(r, &smaller, err) &&
           draw_runs(r, &smaller, BACKDROPS, err) && set_up(r, frame, err) &&
           draw_runs(r, frame, OUTPUTS, err);
}

static bool draw_lines(gn_renderer *r, const gn_frame_desc *frame, gn_error *err)
{
    if (!gn_schedule_needs_lines(frame))
        return true;
    lap clock = lap_start(&r->team);
    const bool ok =
        gn_line_pass(&r->setup.list, frame, r->setup.detail, &r->raster, &r->lines, err);
    lap_end(&clock, &r->team, &frame->stats->passes[GN_PASS_SHADING]);
    return ok;
}

static bool draw_labels(gn_renderer *r, const gn_frame_desc *frame, const gn_output *ids,
                        gn_error *err)
{
    lap clock = lap_start(&r->team);
    /* Vertices are snapped relative to their tile, so the tiles are those that the ids had. */
    gn_visibility_desc band = {.samples = 1};
    gn_schedule_bands(&r->setup.list.space, 0, &band);
    const bool ok = gn_label_pass(&r->setup.list, ids, band.tile_size, &r->raster, &r->labels,
                                  frame->labels, err);
    lap_end(&clock, &r->team, &frame->stats->passes[GN_PASS_VISIBILITY]);
    return ok;
}

static bool draw_frame(gn_renderer *r, gn_frame_desc *frame, gn_error *err)
{
    if (!frame->labels)
        return draw_outputs(r, frame, err) && draw_lines(r, frame, err);
    if (!gn_settings_resolve(&frame->settings, err))
        return false;
    const gn_output *ids = gn_labels_begin(&r->labels, frame, r->team.threads);
    return ids ? draw_outputs(r, frame, err) && draw_lines(r, frame, err) &&
                     draw_labels(r, frame, ids, err)
               : GN_FAIL_MEMORY(err);
}

const gn_kernels GN_FN(gn_kernels) = {draw_frame, gn_shadow_draw_map};
