#include "batch.h"

#include "guard.h"
#include "input.h"
#include "outbox.h"
#include "report.h"

#include <unistd.h>

typedef struct batch {
    const app_plan *plan;
    const app_args *args;
    app_guard guard;
    gn_renderer *renderer;
    size_t length; /* frames for each input; 0 if that depends on the scene */
    app_outbox outbox;
    const char *failed_input; /* its files cannot be written, so its other frames are dropped */
    int status;
} batch;

static app_job job_of(const batch *b, size_t index, size_t frame)
{
    return (app_job){b->args->operands.items[index], index, frame};
}

static void raise_status(batch *b, int status)
{
    b->status = status > b->status ? status : b->status;
}

/* ---- Names ---- */

static bool claim_output(batch *b, const app_target *target, app_job job, gn_error *err)
{
    app_path path;
    if (!app_pattern_expand(target->pattern, job, &path, err))
        return false;
    if (app_file_is_stream(path.text) && job.frame > 0)
        return true; /* frames follow each other, as a video encoder wants them */
    const bool folder_to_come = app_pattern_has_fields(target->pattern) &&
                                access(app_path_folder(path.text).text, F_OK) != 0;
    return app_guard_claim(&b->guard, path.text, job, err) &&
           (folder_to_come || app_file_check_writable(path.text, err));
}

/* Every shard claims every name, so that they all find the same collisions. */
static bool claim_frames(batch *b, size_t index, size_t first, size_t end, gn_error *err)
{
    for (size_t frame = first; frame < end; frame++)
        for (size_t i = 0; i < b->plan->target_count; i++)
            if (!claim_output(b, &b->plan->targets[i], job_of(b, index, frame), err))
                return false;
    return true;
}

static bool protect_references(batch *b, size_t index, size_t length, gn_error *err)
{
    app_path path;
    for (size_t frame = 0; b->plan->reference && frame < length; frame++)
        if (!app_pattern_expand(b->plan->reference, job_of(b, index, frame), &path, err) ||
            !app_guard_protect(&b->guard, path.text, err))
            return false;
    return true;
}

/* Where the length is still unknown, two frames show whether the names tell frames apart. */
static size_t frames_claimed_early(const batch *b)
{
    return b->length ? b->length : 2;
}

static bool claim_all(batch *b, gn_error *err)
{
    bool ok = app_guard_protect(&b->guard, b->plan->sequence.camera_file, err);
    for (size_t i = 0; ok && i < b->args->operands.count; i++)
        ok = protect_references(b, i, frames_claimed_early(b), err);
    for (size_t i = 0; ok && i < b->args->operands.count; i++)
        ok = claim_frames(b, i, 0, frames_claimed_early(b), err);
    return ok;
}

/* ---- Shards and resuming ---- */

/* With enough inputs to go round, each is loaded by one shard only. */
static bool shards_share_inputs(const batch *b)
{
    return b->length != 1 && b->args->operands.count < 4 * b->plan->shard_count;
}

static bool is_ours(const batch *b, app_job job, size_t length)
{
    const size_t number = shards_share_inputs(b) ? job.index * length + job.frame : job.index;
    return number % b->plan->shard_count == b->plan->shard;
}

/* Files appear whole, so one that exists is finished. */
static bool is_finished(const batch *b, app_job job)
{
    app_path path;
    gn_error err;
    for (size_t i = 0; i < b->plan->target_count; i++)
        if (!app_pattern_expand(b->plan->targets[i].pattern, job, &path, &err) ||
            access(path.text, F_OK) != 0)
            return false;
    return true;
}

static bool is_due(const batch *b, app_job job, size_t length)
{
    return is_ours(b, job, length) && !(b->plan->resume && is_finished(b, job));
}

static bool needs_loading(const batch *b, size_t index)
{
    if (b->length == 0)
        return shards_share_inputs(b) || is_ours(b, job_of(b, index, 0), 0);
    for (size_t frame = 0; frame < b->length; frame++)
        if (is_due(b, job_of(b, index, frame), b->length))
            return true;
    return false;
}

/* ---- Drawing ---- */

static bool draw(batch *b, gn_scene *scene, app_shot *shot, gn_frame_stats *stats, gn_error *err)
{
    if (!app_shot_name(shot, err))
        return false;
    for (size_t i = 0; i < b->plan->target_count; i++)
        if (!app_guard_check(&b->guard, shot->files[i].path, err))
            return false;
    gn_camera camera;
    const gn_frame_desc frame = {.scene = scene,
                                 .camera = &camera,
                                 .settings = app_settings(b->args, scene),
                                 .stats = stats};
    return app_sequence_seek(&b->plan->sequence, b->args, scene, shot->job.frame, &camera, err) &&
           app_shot_draw(shot, b->renderer, &frame, err);
}

static bool render_frame(batch *b, gn_scene *scene, app_job job, gn_error *err)
{
    app_shot shot = {.plan = b->plan, .job = job, .axes = b->args->axes};
    gn_frame_stats stats = {0};
    if (!draw(b, scene, &shot, &stats, err)) {
        app_shot_free(&shot);
        return false;
    }
    app_outbox_post(&b->outbox, &shot, stats.threads);
    return true;
}

static void note_delivery(void *user, const app_shot *shot, const gn_error *err)
{
    batch *b = user;
    if (err && b->failed_input != shot->job.input) {
        b->failed_input = shot->job.input;
        gn_error named;
        app_error(&named, err->status, "%s: %s", shot->job.input, err->message);
        raise_status(b, app_report(&named));
    } else if (!err && b->plan->reference) {
        app_progress(0, 0);
        app_difference_print(&shot->difference, shot->paths[b->plan->target_count].text,
                             b->plan->streams ? stderr : stdout);
        raise_status(b, shot->difference.same ? APP_EXIT_OK : APP_EXIT_DIFFERENT);
    }
}

static void show_progress(const batch *b, size_t index, size_t frame, size_t length)
{
    const size_t total = b->args->operands.count * length;
    if (total > 1)
        app_progress(index * length + frame, total);
}

static bool render_frames(batch *b, size_t index, gn_scene *scene, gn_error *err)
{
    const size_t length = app_sequence_length(&b->plan->sequence, scene);
    if (length > APP_MAX_FRAMES)
        return APP_FAIL(err, GN_ERR_LIMIT, "more than the limit of %d frames", APP_MAX_FRAMES);
    if (!b->length && !(protect_references(b, index, length, err) &&
                        claim_frames(b, index, frames_claimed_early(b), length, err)))
        return false;
    if (app_sequence_is_still(&b->plan->sequence, scene))
        app_say("warning: %s: nothing in it moves", b->args->operands.items[index]);
    for (size_t frame = 0; frame < length; frame++) {
        const app_job job = job_of(b, index, frame);
        if (job.input == b->failed_input || !is_due(b, job, length))
            continue;
        show_progress(b, index, frame, length);
        if (!render_frame(b, scene, job, err))
            return false;
    }
    return true;
}

static bool render_input(batch *b, size_t index, gn_error *err)
{
    const char *input = b->args->operands.items[index];
    app_args args = *b->args;
    args.color_maps_only = app_settings(&args, NULL).shading != GN_SHADING_PBR;
    gn_scene *scene = app_load(&args, input, NULL, NULL, err);
    if (!scene)
        return false;
    const bool ok = app_guard_protect_scene(&b->guard, index, scene, err) &&
                    render_frames(b, index, scene, err);
    gn_scene_destroy(scene);
    return ok || APP_FAIL(err, err->status, "%s: %s", input, err->message);
}

static void render_all(batch *b)
{
    gn_error err;
    for (size_t i = 0; i < b->args->operands.count; i++)
        if (needs_loading(b, i) && !render_input(b, i, &err))
            raise_status(b, app_report(&err));
    app_outbox_drain(&b->outbox);
    app_progress(0, 0);
}

int app_batch_run(const app_plan *plan, const app_args *args)
{
    batch b = {.plan = plan, .args = args, .length = app_sequence_length(&plan->sequence, NULL)};
    b.outbox = (app_outbox){.done = note_delivery, .user = &b};
    gn_error err;
    if (app_guard_start(&b.guard, args, &err) && claim_all(&b, &err))
        b.renderer = gn_renderer_create(&args->renderer, &err);
    if (b.renderer)
        render_all(&b);
    else
        b.status = app_report(&err);
    gn_renderer_destroy(b.renderer);
    app_guard_finish(&b.guard);
    return b.status;
}
