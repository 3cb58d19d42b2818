#include "app/batch/small_frames.h"

#include "app/input/input.h"
#include "app/interrupt.h"
#include "base/error.h"

#include <stdlib.h>

/* Frames go to the renderer in chunks. While a slow reader holds up a stream, the rest of a chunk
 * waits in memory, so its layers must fit MAX_CHUNK_BYTES even as four floats per pixel. */
enum { MAX_CHUNK_FRAMES = 1024, MAX_CHUNK_BYTES = 256 << 20, MAX_PIXEL_BYTES = 16 };

typedef struct chunk {
    const app_small_frames *run;
    gn_camera first_camera; /* of the whole sequence */
    size_t count;
    gn_frame_desc descs[MAX_CHUNK_FRAMES];
    gn_camera cameras[MAX_CHUNK_FRAMES];
    app_frame_files frames[MAX_CHUNK_FRAMES];
} chunk;

static size_t pixel_count(gn_settings settings)
{
    return (size_t)settings.width * (size_t)settings.height;
}

static size_t chunk_capacity(const app_render_options *options, gn_settings settings)
{
    const size_t layers = options->aov_count + (options->reference ? 2 : 0);
    const size_t fitting = MAX_CHUNK_BYTES / (layers * pixel_count(settings) * MAX_PIXEL_BYTES);
    return fitting < MAX_CHUNK_FRAMES ? fitting : MAX_CHUNK_FRAMES;
}

bool app_small_frames_suit(const app_render_options *options, const app_args *args,
                           const gn_scene *scene)
{
    for (size_t i = 0; i < options->aov_count; i++)
        if (options->outputs[i].aov.type->is_map)
            return false;
    const gn_settings settings = app_settings(args, scene);
    return app_sequence_length(&options->sequence, scene) > 1 &&
           !app_sequence_changes_scene(&options->sequence, args) &&
           (options->aov_count > 0 || options->reference) &&
           pixel_count(settings) <= GN_SMALL_FRAME_PIXELS && chunk_capacity(options, settings) > 1;
}

static bool prepare_frame(void *user, size_t index, gn_error *err)
{
    chunk *c = user;
    const app_small_frames *run = c->run;
    app_frame_files *frame = &c->frames[index];
    /* An interrupt waits until no file is being written, which busy threads might never reach. */
    if (app_interrupted())
        return GN_FAIL(err, GN_ERR_CANCELLED, "interrupted");
    return run->name(run->user, frame, err) &&
           app_sequence_camera(&run->options->sequence, run->args, run->scene, frame->id.frame,
                               &c->first_camera, &c->cameras[index], err) &&
           app_frame_files_prepare(frame, &c->descs[index], err);
}

static bool process_frame(void *user, size_t index, gn_error *err)
{
    chunk *c = user;
    app_frame_files *frame = &c->frames[index];
    return app_frame_files_describe(frame, &c->descs[index], err) &&
           app_frame_files_encode(frame, err) &&
           (frame->in_order || app_frame_files_write(frame, err));
}

static void free_frame(app_frame_files *frame)
{
    app_frame_files_free(frame);
    *frame = (app_frame_files){0};
}

static bool finish_frame(void *user, size_t index, gn_error *err)
{
    chunk *c = user;
    app_frame_files *frame = &c->frames[index];
    if (frame->in_order && !app_frame_files_write(frame, err))
        return false;
    c->run->done(c->run->user, frame);
    free_frame(frame);
    return true;
}

/* False when no frame is left. */
static bool fill_chunk(chunk *c)
{
    const app_small_frames *run = c->run;
    const gn_settings settings = app_settings(run->args, run->scene);
    const size_t capacity = chunk_capacity(run->options, settings);
    app_frame_id id;
    for (c->count = 0; c->count < capacity && run->next(run->user, &id); c->count++) {
        c->frames[c->count] =
            (app_frame_files){.options = run->options, .id = id, .axes = run->args->axes};
        c->descs[c->count] =
            (gn_frame_desc){.scene = run->scene,
                            .camera = &c->cameras[c->count],
                            .settings = settings,
                            .light_turn = app_sequence_turn(&run->options->sequence, id.frame)};
    }
    return c->count > 0;
}

static bool draw_chunk(chunk *c, gn_error *err)
{
    const gn_batch_desc batch = {.frames = c->descs,
                                 .frame_count = c->count,
                                 .prepare = prepare_frame,
                                 .process = process_frame,
                                 .finish = finish_frame,
                                 .user = c};
    const bool ok = gn_render_batch(c->run->renderer, &batch, err);
    for (size_t i = 0; i < c->count; i++)
        free_frame(&c->frames[i]);
    return ok;
}

bool app_small_frames_run(const app_small_frames *frames, gn_error *err)
{
    chunk *c = calloc(1, sizeof *c);
    if (!c)
        return GN_FAIL_MEMORY(err);
    c->run = frames;
    bool ok = app_sequence_camera(&frames->options->sequence, frames->args, frames->scene, 0, NULL,
                                  &c->first_camera, err);
    while (ok && fill_chunk(c))
        ok = draw_chunk(c, err);
    free(c);
    return ok;
}
