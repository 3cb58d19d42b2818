#include "app/batch/batch.h"

#include "app/batch/claims.h"
#include "app/batch/job.h"
#include "app/batch/json/coco.h"
#include "app/batch/movies.h"
#include "app/batch/small_frames.h"
#include "app/batch/write_queue.h"
#include "app/input/input.h"
#include "app/report.h"
#include "formats/image/codec.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct batch {
    const app_render_options *options;
    const app_args *args;
    app_claims claims;
    gn_renderer *renderer;
    size_t length;   /* frames for each input; 0 if that depends on the scene */
    size_t *lengths; /* the same for each input once it is known, but 0 if it has failed */
    app_write_queue queue;
    app_movies movies;        /* of the input that is loaded */
    app_stream *streams;      /* for each output: kept open if an input's frames all go there */
    atomic_bool streaming;    /* the present input has sent a frame to a stream */
    const char *failed_input; /* its files cannot be written, so its other frames are dropped */
    char *option_lines;       /* with which each job begins; NULL if frames are not recorded */
    char *job;                /* of the input that is loaded; may be NULL */
    int status;
} batch;

static void raise_status(batch *b, int status)
{
    b->status = status > b->status ? status : b->status;
}

/* ---- Shards and resuming ---- */

/* With enough inputs to go round, each is loaded by one shard only. So is one that makes a movie.
 */
static bool shards_share_inputs(const batch *b)
{
    return b->length != 1 && !b->options->movies &&
           b->args->operands.count < 4 * b->options->shard_count;
}

static bool is_ours(const batch *b, app_frame_id id, size_t length)
{
    const size_t number = shards_share_inputs(b) ? id.index * length + id.frame : id.index;
    return number % b->options->shard_count == b->options->shard;
}

/* Any batch may be interrupted and then resumed. A single picture gets no record unasked. */
static bool keeps_records(const app_render_options *options)
{
    bool has_fields = false;
    for (size_t i = 0; i < options->output_count; i++)
        has_fields |= app_pattern_has_fields(options->outputs[i].pattern);
    return options->resume ||
           (has_fields && !options->reference && !options->streams && !options->movies);
}

static bool is_due(const batch *b, const char *job, app_frame_id id, size_t length)
{
    return is_ours(b, id, length) &&
           !(b->options->resume && app_job_has_finished(job, b->options, id));
}

static bool needs_loading(const batch *b, size_t index)
{
    if (b->length == 0)
        return shards_share_inputs(b) || is_ours(b, app_frame_of(b->args, index, 0), 0);
    char *job = NULL;
    bool due = false;
    for (size_t frame = 0; !due && frame < b->length; frame++) {
        const app_frame_id id = app_frame_of(b->args, index, frame);
        if (b->options->resume && !job && is_ours(b, id, b->length))
            job = app_job_of_record(b->option_lines, b->options, id);
        due = is_due(b, job, id, b->length);
    }
    free(job);
    return due;
}

/* ---- Drawing ---- */

/* The frames of the input that is loaded. */
typedef struct frame_cursor {
    batch *batch;
    size_t index, length; /* the input's number, and its number of frames */
    size_t next;
} frame_cursor;

static bool next_due(void *cursor, app_frame_id *id)
{
    frame_cursor *c = cursor;
    const batch *b = c->batch;
    while (c->next < c->length) {
        *id = app_frame_of(b->args, c->index, c->next++);
        if (id->input != b->failed_input && is_due(b, b->job, *id, c->length))
            return true;
    }
    return false;
}

/* Names the frame's files and its record, and sees that none of them is an input. */
static bool name_files(void *cursor, app_frame_files *frame, gn_error *err)
{
    const frame_cursor *c = cursor;
    batch *b = c->batch;
    if (!app_frame_files_name(frame, err))
        return false;
    for (size_t i = 0; i < b->options->output_count; i++) {
        if (!app_claims_check(&b->claims, frame->files[i].path, err))
            return false;
        if (c->length > 1 && !app_pattern_has_frame(b->options->outputs[i].pattern))
            frame->files[i].stream = &b->streams[i];
    }
    if (frame->in_order)
        b->streaming = true;
    if (!b->job || frame->in_order)
        return true;
    frame->job = strdup(b->job);
    const app_path record = app_job_record_path(frame->files[0].path);
    return frame->job ? app_claims_check(&b->claims, record.text, err) : GN_FAIL_MEMORY(err);
}

static bool draw(batch *b, gn_scene *scene, app_frame_files *frame, gn_frame_stats *stats,
                 gn_error *err)
{
    const app_sequence *sequence = &b->options->sequence;
    gn_camera camera;
    gn_frame_desc desc = {.scene = scene,
                          .camera = &camera,
                          .settings = app_settings(b->args, scene),
                          .stats = stats};
    return app_sequence_pose(sequence, b->args, scene, frame->id.frame, err) &&
           app_sequence_camera(sequence, b->args, scene, frame->id.frame, NULL, &camera, err) &&
           app_frame_files_draw(frame, b->renderer, &desc, err);
}

static void report_written(void *user, const app_frame_files *frame, const gn_error *err)
{
    batch *b = user;
    gn_error of_movie;
    if (!err && !app_movies_add(&b->movies, frame, &of_movie))
        err = &of_movie;
    if (err && b->failed_input != frame->id.input) {
        b->failed_input = frame->id.input;
        b->lengths[frame->id.index] = 0;
        gn_error named;
        gn_error_set(&named, err->status, "%s: %s", frame->id.input, err->message);
        raise_status(b, app_report(&named));
    } else if (!err && b->options->reference) {
        app_progress(0, 0);
        app_difference_print(&frame->difference, frame->paths[b->options->output_count].text,
                             b->options->streams ? stderr : stdout);
        raise_status(b, frame->difference.same ? APP_EXIT_OK : APP_EXIT_DIFFERENT);
    }
}

static void show_progress(const frame_cursor *c, size_t frame)
{
    const size_t total = c->batch->args->operands.count * c->length;
    if (total > 1)
        app_progress(c->index * c->length + frame, total);
}

/* All threads draw each frame, while earlier ones are being written. */
static bool render_in_turn(frame_cursor *c, gn_scene *scene, gn_error *err)
{
    batch *b = c->batch;
    for (app_frame_id id; next_due(c, &id);) {
        show_progress(c, id.frame);
        app_frame_files frame = {.options = b->options, .id = id, .axes = b->args->axes};
        gn_frame_stats stats = {0};
        if (!name_files(c, &frame, err) || !draw(b, scene, &frame, &stats, err)) {
            app_frame_files_free(&frame);
            return false;
        }
        app_write_queue_push(&b->queue, &frame, stats.threads);
    }
    return true;
}

static void report_small_frame(void *cursor, const app_frame_files *frame)
{
    const frame_cursor *c = cursor;
    report_written(c->batch, frame, NULL);
    show_progress(c, frame->id.frame + 1);
}

static bool render_small_frames(frame_cursor *c, const gn_scene *scene, gn_error *err)
{
    batch *b = c->batch;
    app_write_queue_drain(&b->queue); /* earlier inputs are reported first */
    show_progress(c, 0);
    return app_small_frames_run(&(app_small_frames){.options = b->options,
                                                    .args = b->args,
                                                    .scene = scene,
                                                    .renderer = b->renderer,
                                                    .next = next_due,
                                                    .name = name_files,
                                                    .done = report_small_frame,
                                                    .user = c},
                                err);
}

static bool draw_frames(frame_cursor *c, gn_scene *scene, gn_error *err)
{
    return app_small_frames_suit(c->batch->options, c->batch->args, scene)
               ? render_small_frames(c, scene, err)
               : render_in_turn(c, scene, err);
}

/* A movie that lacks a frame is not written. */
static bool draw_movies(frame_cursor *c, gn_scene *scene, gn_error *err)
{
    batch *b = c->batch;
    const app_frame_id first = app_frame_of(b->args, c->index, 0);
    bool ok = app_movies_begin(&b->movies, scene, c->length, err) && draw_frames(c, scene, err);
    app_write_queue_drain(&b->queue);
    ok = ok && (b->failed_input == first.input || app_movies_write(&b->movies, first, err));
    app_movies_free(&b->movies);
    return ok;
}

/* Saves drawing a picture that is too large for its format. */
static bool check_picture_size(const batch *b, const gn_scene *scene, gn_error *err)
{
    const gn_settings settings = app_settings(b->args, scene);
    for (size_t i = 0; i < b->options->aov_count; i++)
        if (b->options->outputs[i].format == GN_IMAGE_WEBP &&
            !b->options->outputs[i].aov.type->is_map)
            return gn_webp_check_size(settings.width, settings.height, err);
    return true;
}

static void warn_of_night(const char *input, const gn_scene *scene)
{
    gn_sun_desc sun;
    gn_sun_position position;
    if (gn_scene_get_sun(scene, &sun) && gn_sun_locate(&sun, &position, NULL) &&
        position.elevation <= 0)
        app_say("warning: %s: at %s the sun is %.1f degrees below the horizon, and gives no light",
                input, gn_moment_format(&sun.when).text, -position.elevation);
}

static bool render_frames(batch *b, size_t index, gn_scene *scene, gn_error *err)
{
    const size_t length = app_sequence_length(&b->options->sequence, scene);
    if (length > APP_MAX_FRAMES)
        return GN_FAIL(err, GN_ERR_LIMIT, "more than the limit of %d frames", APP_MAX_FRAMES);
    if (!app_claims_add_scene(&b->claims, index, scene, length, err))
        return false;
    if (app_sequence_is_still(&b->options->sequence, scene))
        app_say("warning: %s: nothing in it moves", b->args->operands.items[index]);
    if (!b->options->sequence.until)
        warn_of_night(b->args->operands.items[index], scene);
    b->lengths[index] = length;
    frame_cursor cursor = {.batch = b, .index = index, .length = length};
    return check_picture_size(b, scene, err) &&
           (b->options->movies ? draw_movies : draw_frames)(&cursor, scene, err);
}

/* Tells the readers that the input's last frame has come. Without streams, that frame is left to be
 * written while the next input loads. */
static void close_streams(batch *b)
{
    if (!b->streaming)
        return;
    app_write_queue_drain(&b->queue);
    for (size_t i = 0; i < b->options->output_count; i++)
        app_stream_close(&b->streams[i]);
    b->streaming = false;
}

static void report_warning(void *load, const char *message)
{
    ((app_load_report *)load)->warned = true;
    app_say("warning: %s", message);
}

static bool needs_all_maps(const app_render_options *options, const app_args *args)
{
    for (size_t i = 0; i < options->aov_count; i++)
        if (options->outputs[i].aov.type->kind == GN_OUTPUT_SHADING_NORMAL)
            return true;
    return app_settings(args, NULL).shading == GN_SHADING_PBR;
}

static bool render_input(batch *b, size_t index, gn_error *err)
{
    const char *input = b->args->operands.items[index];
    app_args args = *b->args;
    args.lighting_only = true;
    args.color_maps_only = !needs_all_maps(b->options, &args);
    app_load_report load = {0};
    timespec_get(&load.started, TIME_UTC);
    gn_scene *scene = app_load(&args, input, report_warning, &load, err);
    if (!scene)
        return false;
    b->job =
        b->option_lines ? app_job_of_scene(b->option_lines, b->options, input, scene, load) : NULL;
    const bool ok = render_frames(b, index, scene, err);
    close_streams(b);
    free(b->job);
    gn_scene_destroy(scene);
    return ok || GN_FAIL(err, err->status, "%s: %s", input, err->message);
}

/* A broken input is left out. After any other failure, an older file is better than a partial one.
 */
static bool join_annotations(batch *b, gn_error *err)
{
    const char *path = b->options->coco;
    bool any = false;
    for (size_t i = 0; i < b->args->operands.count; i++)
        any |= b->lengths[i] > 0;
    if (!any || b->status == APP_EXIT_FAILURE)
        return true;
    if (b->options->shard_count == 1)
        return app_claims_check(&b->claims, path, err) &&
               app_coco_write(b->options, b->args, b->lengths, err);
    app_say("%s is written by a last run with --resume and without --shard", path);
    return true;
}

static void render_all(batch *b)
{
    gn_error err;
    for (size_t i = 0; i < b->args->operands.count; i++) {
        b->lengths[i] = b->length;
        if (needs_loading(b, i) && !render_input(b, i, &err)) {
            b->lengths[i] = 0;
            raise_status(b, app_report(&err));
        }
    }
    app_write_queue_drain(&b->queue);
    app_progress(0, 0);
    if (b->options->coco && !join_annotations(b, &err))
        raise_status(b, app_report(&err));
}

/* Each file that is being written takes a descriptor, and a frame may have an AOV for each of a
 * thousand lights. */
static void allow_many_open_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static bool prepare_writing(batch *b, gn_error *err)
{
    allow_many_open_files();
    const bool records = keeps_records(b->options);
    b->option_lines = records ? app_job_describe_options(b->options, b->args) : NULL;
    b->streams = calloc(b->options->output_count + 1, sizeof *b->streams);
    b->lengths = calloc(b->args->operands.count, sizeof *b->lengths);
    return (b->streams && b->lengths && (b->option_lines || !records)) || GN_FAIL_MEMORY(err);
}

int app_batch_run(const app_render_options *options, const app_args *args)
{
    batch b = {.options = options,
               .args = args,
               .movies.options = options,
               .length = app_sequence_length(&options->sequence, NULL)};
    b.queue = (app_write_queue){.done = report_written, .user = &b};
    gn_error err;
    if (app_claims_start(&b.claims, options, args, &err) && prepare_writing(&b, &err))
        b.renderer = gn_renderer_create(&args->renderer, &err);
    if (b.renderer)
        render_all(&b);
    else
        b.status = app_report(&err);
    gn_renderer_destroy(b.renderer);
    app_claims_finish(&b.claims);
    free(b.option_lines);
    free(b.streams);
    free(b.lengths);
    return b.status;
}
