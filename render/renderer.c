/* The public calls: checks, and the choice of instruction set. */
#include "render/renderer.h"

#include "base/error.h"
#include "base/vec.h"

const char *gn_version(void)
{
    return GN_VERSION;
}

const char *gn_isa_name(gn_isa isa)
{
    static const char *const NAMES[] = {"auto", "generic", "avx2", "avx512", "neon"};
    return (size_t)isa < GN_COUNT(NAMES) ? NAMES[isa] : NULL;
}

const char *gn_pass_name(gn_pass pass)
{
    static const char *const NAMES[] = {"setup", "visibility", "shadows", "shading"};
    return (size_t)pass < GN_COUNT(NAMES) ? NAMES[pass] : NULL;
}

#if defined(GN_HAVE_AVX2) || defined(GN_HAVE_AVX512)
static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
}
#endif

/* NULL if the set was not built or the processor lacks it. */
static const gn_kernels *kernels_for(gn_isa isa)
{
#ifdef GN_HAVE_AVX512
    if (isa == GN_ISA_AVX512 && has_avx2() && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return &gn_kernels_avx512;
#endif
#ifdef GN_HAVE_AVX2
    if (isa == GN_ISA_AVX2 && has_avx2())
        return &gn_kernels_avx2;
#endif
#ifdef GN_HAVE_NEON
    if (isa == GN_ISA_NEON)
        return &gn_kernels_neon;
#endif
    return isa == GN_ISA_GENERIC ? &gn_kernels_generic : NULL;
}

static bool choose_isa(gn_isa *isa, gn_error *err)
{
    if (!gn_isa_name(*isa))
        return GN_FAIL(err, GN_ERR_INPUT, "there is no instruction set number %d", (int)*isa);
    for (gn_isa best = GN_ISA_NEON; *isa == GN_ISA_AUTO; best--)
        *isa = kernels_for(best) ? best : GN_ISA_AUTO;
    return kernels_for(*isa) ||
           GN_FAIL(err, GN_ERR_INPUT, "this processor or this build has no %s", gn_isa_name(*isa));
}

gn_renderer *gn_renderer_create(const gn_renderer_desc *desc, gn_error *err)
{
    gn_renderer_desc d = desc ? *desc : (gn_renderer_desc){0};
    if (d.threads < 0 || d.threads > GN_MAX_THREADS) {
        gn_error_set(err, GN_ERR_INPUT, "threads must be from 1 to %d, not %d", GN_MAX_THREADS,
                     d.threads);
        return NULL;
    }
    if (!choose_isa(&d.isa, err))
        return NULL;
    gn_renderer *renderer = gn_alloc_zero(1, sizeof *renderer);
    if (renderer) {
        renderer->team = gn_team_make(d.threads);
        renderer->isa = d.isa;
        renderer->workers = gn_alloc_zero(renderer->team.threads, sizeof *renderer->workers);
        if (renderer->workers && gn_workshop_init(&renderer->shop, &renderer->team))
            return renderer;
    }
    gn_renderer_destroy(renderer);
    (void)GN_FAIL_MEMORY(err);
    return NULL;
}

void gn_renderer_destroy(gn_renderer *renderer)
{
    if (!renderer)
        return;
    for (int i = 0; renderer->workers && i < renderer->team.threads; i++) {
        gn_arena_release(&renderer->workers[i].fragments);
        gn_tile_destroy(renderer->workers[i].layers[0]);
        gn_tile_destroy(renderer->workers[i].layers[1]);
    }
    for (size_t i = 0; i < renderer->groups.count; i++)
        free(renderer->groups.items[i].patches.items);
    gn_workshop_release(&renderer->shop);
    gn_setup_release(&renderer->setup);
    free(renderer->workers);
    free(renderer->lamps.items);
    free(renderer->bins.items);
    free(renderer->groups.items);
    free(renderer->visibility.items);
    free(renderer->findings.items);
    free(renderer);
}

gn_lap gn_lap_start(const gn_team *team)
{
    return (gn_lap){gn_now_ms(), team->loop_ms, team->busy_ms};
}

void gn_lap_end(gn_lap *since, const gn_team *team, gn_pass_stats *pass)
{
    const gn_lap now = gn_lap_start(team);
    pass->ms += now.ms - since->ms;
    pass->serial_ms += (now.ms - since->ms) - (now.loop_ms - since->loop_ms);
    pass->busy_ms += now.busy_ms - since->busy_ms;
    *since = now;
}

size_t gn_output_pixel_size(const gn_output *output)
{
    if (output->kind <= GN_OUTPUT_LEVELS)
        return output->floats ? 16 : 4;
    if (output->kind == GN_OUTPUT_SHADOW)
        return output->floats ? 4 : 1;
    return output->kind == GN_OUTPUT_NORMAL ? 12 : 4;
}

static bool check_output(const gn_frame_desc *frame, const gn_output *output, gn_error *err)
{
    const gn_output_kind kind = output->kind;
    if ((unsigned)kind > GN_OUTPUT_MAP_DISTANCE || !output->pixels)
        return GN_FAIL(err, GN_ERR_INPUT, "an output needs a known kind and pixels");
    if (output->stride && output->stride < gn_output_pixel_size(output) * frame->settings.width)
        return GN_FAIL(err, GN_ERR_INPUT, "an output's stride of %zu bytes is less than a row",
                       output->stride);
    if (kind < GN_OUTPUT_LIGHT || (kind > GN_OUTPUT_SHADOW && kind < GN_OUTPUT_LIGHT_DISTANCE))
        return true;
    const gn_light *light;
    gn_shadow_desc desc;
    if (!gn_frame_light(frame, output->light, &light, &desc, err))
        return false;
    if (output->face && (output->face < 1 || output->face > 6 || light->type != GN_LIGHT_POINT))
        return GN_FAIL(err, GN_ERR_INPUT, "only a point light has faces, and it has six");
    return true;
}

typedef struct call {
    gn_renderer *renderer;
    gn_frame_desc frame;
    gn_id light;      /* of a map, */
    float *distances; /* to go here */
    gn_error *err;
    bool ok;
} call;

static void render_frame(void *context)
{
    call *c = context;
    gn_renderer *r = c->renderer;
    gn_lap lap = gn_lap_start(&r->team);
    c->ok = gn_setup_prepare(&r->setup, &c->frame, &r->team, c->err) &&
            gn_lamps_prepare(r, &c->frame, c->err);
    for (size_t i = 0; c->ok && i < c->frame.output_count; i++)
        c->ok = check_output(&c->frame, &c->frame.outputs[i], c->err);
    gn_lap_end(&lap, &r->team, &c->frame.stats->passes[GN_PASS_SETUP]);
    c->ok = c->ok && kernels_for(r->isa)->draw_frame(r, &c->frame, c->err);
}

static bool plan_map(gn_setup *setup, gn_team *team, gn_frame_desc *frame, gn_id id, gn_plan *plan,
                     gn_error *err)
{
    const gn_light *light;
    gn_shadow_desc desc;
    if (!gn_setup_prepare(setup, frame, team, err) ||
        !gn_frame_light(frame, id, &light, &desc, err))
        return false;
    gn_plan_make_map(plan, &setup->stage, light, &desc);
    return true;
}

static void render_map(void *context)
{
    call *c = context;
    gn_renderer *r = c->renderer;
    gn_plan plan;
    const gn_shadow_job job = {.shop = &r->shop, .stage = &r->setup.stage, .plan = &plan};
    c->ok = plan_map(&r->setup, &r->team, &c->frame, c->light, &plan, c->err) &&
            kernels_for(r->isa)->draw_map(&job, c->distances, c->err);
}

static bool run(call *c, const gn_frame_desc *frame, void (*task)(void *context))
{
    gn_renderer *r = c->renderer;
    if (!r || !frame)
        return GN_FAIL(c->err, GN_ERR_INPUT, "rendering needs a renderer and a frame");
    const double start = gn_now_ms();
    gn_frame_stats stats = {.isa = r->isa, .threads = r->team.threads};
    c->frame = *frame;
    c->frame.stats = &stats;
    r->shop.pages = 0;
    r->shop.cancelled = frame->cancelled;
    r->shop.user = frame->user;
    gn_team_run(&r->team, task, c);
    c->frame.stats = NULL;
    stats.shadow_pages = r->shop.pages;
    stats.ms = gn_now_ms() - start;
    if (frame->stats)
        *frame->stats = stats;
    return c->ok;
}

bool gn_render(gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err)
{
    if (frame && (frame->output_count == 0 || !frame->outputs))
        return GN_FAIL(err, GN_ERR_INPUT, "the frame has no outputs");
    return run(&(call){.renderer = renderer, .err = err}, frame, render_frame);
}

bool gn_render_map(gn_renderer *renderer, const gn_frame_desc *frame, gn_id light, float *distances,
                   gn_error *err)
{
    if (!distances)
        return GN_FAIL(err, GN_ERR_INPUT, "a map needs somewhere to go");
    return run(&(call){.renderer = renderer, .light = light, .distances = distances, .err = err},
               frame, render_map);
}

static gn_camera camera_of(const gn_setup *setup, const gn_plan *plan, const gn_face *face)
{
    const double unit = 1 / setup->stage.per_unit;
    const gn_transform scaling = gn_scaling((gn_vec3){unit, unit, unit});
    const gn_transform placed = gn_rigid_inverse(&face->view.transform);
    const gn_transform scaled = gn_transform_mul(&scaling, &placed);
    const gn_transform to_world = gn_transform_mul(&setup->matrices.camera_to_world, &scaled);
    const gn_vec3 eye = {face->origin_u + face->half_extent, face->origin_v + face->half_extent,
                         face->start};
    return (gn_camera){
        .position = gn_transform_point(&to_world, eye),
        .target = gn_transform_point(&to_world, gn_add(eye, (gn_vec3){0, 0, 1})),
        .up = gn_normalize(gn_scale(gn_transform_column(&to_world, 1), -1)),
        .fov = plan->perspective ? 2 * gn_atan2(face->half_extent, 1) : 0,
        .ortho_height = plan->perspective ? 0 : 2 * face->half_extent * unit,
    };
}

bool gn_map_get_info(const gn_frame_desc *frame, gn_id light, gn_map_info *info, gn_error *err)
{
    if (!frame || !info)
        return GN_FAIL(err, GN_ERR_INPUT, "a map's description needs a frame and somewhere to go");
    gn_frame_desc checked = *frame;
    gn_setup setup = {0};
    gn_team team = gn_team_make(1);
    gn_plan plan;
    const bool ok = plan_map(&setup, &team, &checked, light, &plan, err);
    if (ok) {
        const gn_face *first = plan.faces;
        *info = (gn_map_info){.size = plan.desc.size,
                              .face_count = plan.face_count,
                              .near = GN_MAX(plan.desc.near, first->closest / setup.stage.per_unit),
                              .far = (first->end - first->start) / setup.stage.per_unit};
        for (int i = 0; i < plan.face_count; i++)
            info->cameras[i] = camera_of(&setup, &plan, &plan.faces[i]);
    }
    gn_setup_release(&setup);
    return ok;
}
