#include "app/view/viewer.h"

#include "app/input/input.h"
#include "app/report.h"
#include "app/view/overlay/overlay.h"
#include "app/view/state/lighting.h"
#include "app/view/state/objects.h"
#include "app/view/state/vector.h"
#include "base/memory.h"

enum {
    REST_MS = 120,        /* without movement, after which a draft is refined */
    CANCEL_AFTER_MS = 90, /* that a stale frame may run before a coarser one is tried */
    BUSY_OVERLAY_MS = 50, /* between repaints of the overlay while drafts are being drawn */
    SLOW_MS = 500,        /* after which the window says that it is still drawing */
    NOTICE_MS = 4000,     /* for which a message stays, unless it is an error */
};

void viewer_notify(viewer *viewer, bool error, const char *format, ...)
{
    notice *notice = &viewer->state.notice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice->text, sizeof notice->text, format, arguments);
    va_end(arguments);
    notice->error = error;
    notice->until_ms = error ? INFINITY : gn_now_ms() + NOTICE_MS;
    viewer->overlay_changed = true;
    if (error)
        app_say("%s", notice->text);
}

/* ---- Frames --------------------------------------------------------------------------------- */

static void finish_frame(viewer *viewer, frame *frame)
{
    const gn_status status = frame->err.status;
    draft_record_time(frame->same_view ? &viewer->still_times : &viewer->moving_times, frame->level,
                      frame->ms, status == GN_OK);
    lighting_read(&viewer->state, viewer->scene);
    viewer->unrefined = status == GN_ERR_CANCELLED || (status == GN_OK && frame->level > 0);
    if (status != GN_OK && status != GN_ERR_CANCELLED &&
        strcmp(viewer->state.notice.text, frame->err.message) != 0) {
        viewer_notify(viewer, true, "%s", frame->err.message);
        viewer->frame_failed = true;
    }
    if (status != GN_OK)
        return;
    if (viewer->frame_failed)
        viewer->state.notice.text[0] = '\0';
    viewer->frame_failed = false;

    /* Within a run of frames, the rate at which they arrive; otherwise that of this one. */
    const double now = gn_now_ms(), period = 1e3 / viewer->frames_per_second;
    const bool running = frame->started_ms - viewer->shown_ms < REST_MS / 4.0;
    viewer->frames_per_second = 1e3 / (running ? 0.8 * period + 0.2 * (now - viewer->shown_ms)
                                               : frame->ms + viewer->present_cost_ms);
    viewer->shown = frame;
    viewer->shown_ms = now;
    viewer->frames_shown++;
}

static void collect(viewer *viewer, bool wait)
{
    if (!worker_collect(&viewer->render_thread, wait))
        return;
    const save *save = &viewer->save;
    viewer->overlay_changed |= viewer->said_drawing;
    if (viewer->drawing)
        finish_frame(viewer, viewer->drawing);
    else if (save->err.status == GN_OK)
        viewer_notify(viewer, false, "Saved %s", save->path.text);
    else
        viewer_notify(viewer, true, "%s", save->err.message);
    viewer->drawing = NULL;
}

void viewer_take_scene(viewer *viewer)
{
    if (viewer->drawing) {
        viewer->drawing->cancel_after_ms = 0;
        viewer->drawing->stale = true;
    }
    collect(viewer, true);
    gn_error err;
    state *state = &viewer->state;
    if (!viewer->scene)
        return;
    if (!lighting_write(state, viewer->scene, &err))
        viewer_notify(viewer, true, "%s", err.message);
    if (viewer->posed_time != state->time && !gn_scene_set_time(viewer->scene, state->time, &err))
        viewer_notify(viewer, true, "%s", err.message);
    viewer->posed_time = state->time;
}

static bool is_in_motion(const state *state)
{
    return state->playing || keyboard_is_flying(state);
}

/* When the next frame should start; infinitely late if none is needed. */
static double frame_due_ms(const viewer *viewer)
{
    const state *state = &viewer->state;
    if (!viewer->scene || viewer->render_thread.busy || viewer->quitting)
        return INFINITY;
    if (state->revision != viewer->started_revision || (is_in_motion(state) && !viewer->hidden))
        return viewer->benchmarking ? 0
                                    : viewer->started_ms + window_refresh_ms(&viewer->window) - 1;
    return viewer->unrefined ? fmax(viewer->started_ms, viewer->shown_ms) + REST_MS : INFINITY;
}

static void advance(viewer *viewer, double now)
{
    state *state = &viewer->state;
    const double seconds = (now - viewer->advanced_ms) / 1e3;
    if (state->playing)
        state_seek(state, state->time + seconds);
    if (keyboard_is_flying(state))
        keyboard_fly(state, fmin(seconds, 0.25));
    viewer->advanced_ms = now;
}

/* Whether a frame is to be finished however long it takes. */
static bool is_last_resort(const viewer *viewer, int level)
{
    return viewer->benchmarking || level == DRAFT_LEVELS - 1;
}

static void start_frame(viewer *viewer, double now)
{
    state *state = &viewer->state;
    advance(viewer, now);
    viewer_take_scene(viewer);
    viewer_follow_camera(viewer);
    const bool draft = state->moving && state->revision != viewer->started_revision;
    const bool still = cameras_equal(&state->camera, &viewer->started_camera);
    const draft_times *times = still ? &viewer->still_times : &viewer->moving_times;
    const int level = draft && !viewer->benchmarking ? draft_choose_level(times) : 0;

    frame *frame = &viewer->frames[viewer->shown == &viewer->frames[0]];
    frame_prepare(frame, state, level);
    frame->same_view = still && level == viewer->started_level;
    frame->renderer = viewer->renderer;
    for (int side = 0; side < SIDE_COUNT; side++)
        frame->panes[side].renderer = viewer->pane_renderers[side];
    const bool last_resort = is_last_resort(viewer, level);
    frame->cancel_after_ms = last_resort ? INFINITY : draft || !viewer->shown ? CANCEL_AFTER_MS : 0;
    viewer->drawing = frame;
    viewer->started_revision = state->revision;
    viewer->started_camera = state->camera;
    viewer->started_level = level;
    viewer->started_ms = now;
    worker_start(&viewer->render_thread, frame_draw, frame);
}

/* ---- Presenting ----------------------------------------------------------------------------- */

/* When the overlay should start to say that a frame is slow. */
static double slow_from_ms(const viewer *viewer)
{
    return viewer->render_thread.busy ? viewer->started_ms + SLOW_MS : INFINITY;
}

/* A new frame is shown at once. Repaints for the overlay alone are rationed, so that they do not
 * slow the render thread. */
static double presentation_due_ms(const viewer *viewer)
{
    if (viewer->shown_ms > viewer->presented_ms)
        return 0;
    if (!viewer->overlay_changed)
        return viewer->said_drawing ? INFINITY : slow_from_ms(viewer);
    const bool following = viewer->drawing && viewer->state.moving;
    return viewer->presented_ms +
           (following ? BUSY_OVERLAY_MS : window_refresh_ms(&viewer->window));
}

static void present(viewer *viewer, double now)
{
    const loader *loader = &viewer->loader;
    painter painter = {.state = &viewer->state, .text_scale = viewer->state.ui_scale};
    gn_error err;
    if (!window_begin(&viewer->window, &painter.canvas, &err)) {
        viewer->status = app_report(&err);
        viewer->quitting = true;
        return;
    }
    viewer->said_drawing = now >= slow_from_ms(viewer);
    overlay_compose(&painter, viewer->shown,
                    (progress){loader->worker.busy ? gn_path_name(loader->load.input.text) : NULL,
                               viewer->said_drawing, viewer->frames_per_second});
    window_present(&viewer->window);
    viewer->overlay_changed = false;
    viewer->presented_ms = now;
    viewer->present_cost_ms = gn_now_ms() - now;
}

/* Marks the frame being drawn as stale once the state has changed. If a frame is slow and no draft
 * of it has been shown, a movement is feigned, so that a draft comes first, or a coarser one. */
static void review_frame(viewer *viewer, double now)
{
    state *state = &viewer->state;
    frame *frame = viewer->drawing;
    if (!frame)
        return;
    const bool previewed = viewer->shown && viewer->shown->revision == frame->revision;
    if (!previewed && !frame->stale && !is_last_resort(viewer, frame->level) &&
        now >= slow_from_ms(viewer))
        state_moved(state);
    if (frame->revision != state->revision || is_in_motion(state))
        frame->stale = true;
}

/* ---- Events --------------------------------------------------------------------------------- */

static void handle_window(viewer *viewer, const SDL_WindowEvent *event)
{
    if (event->event == SDL_WINDOWEVENT_SIZE_CHANGED)
        window_measure(&viewer->window, &viewer->state);
    viewer->hidden = SDL_GetWindowFlags(viewer->window.sdl) & SDL_WINDOW_MINIMIZED;
}

static void handle(viewer *viewer, const SDL_Event *event)
{
    state *state = &viewer->state;
    gn_error err;
    if (event->type == SDL_QUIT)
        viewer_act(viewer, ACTION_QUIT);
    if (event->type == SDL_WINDOWEVENT)
        handle_window(viewer, &event->window);
    if (event->type == SDL_DROPFILE && !loader_open(&viewer->loader, event->drop.file, &err))
        viewer_notify(viewer, true, "%s", err.message);
    if (event->type == SDL_DROPFILE || event->type == SDL_DROPTEXT)
        SDL_free(event->drop.file);
    if (!is_in_motion(state))
        viewer->advanced_ms = gn_now_ms();
    const bool outlined = objects_have_outline(state);
    viewer_act(viewer, keyboard_handle(state, event));
    mouse_handle(state, event);
    if (!outlined && objects_have_outline(state)) /* which needs the frame's ids */
        state_changed(state);
    viewer_follow_requests(viewer);

    const bool hoverable = state->panel || state->display.probe || state->pointer.drag != DRAG_NONE;
    viewer->overlay_changed |=
        event->type == SDL_MOUSEMOTION ? hoverable : event->type != SDL_USEREVENT;
}

static double expiry_ms(const notice *notice)
{
    return notice->text[0] ? notice->until_ms : INFINITY;
}

static void expire(viewer *viewer, notice *notice, double now)
{
    if (now < expiry_ms(notice))
        return;
    notice->text[0] = '\0';
    viewer->overlay_changed = true;
}

/* Of a run of mouse movements only the last counts, since each may cost a search for surfaces. */
static bool is_superseded(const SDL_Event *event)
{
    SDL_Event next;
    return event->type == SDL_MOUSEMOTION &&
           SDL_PeepEvents(&next, 1, SDL_PEEKEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT) == 1 &&
           next.type == SDL_MOUSEMOTION;
}

static void wait_for_events(viewer *viewer)
{
    const state *state = &viewer->state;
    const double due = fmin(fmin(frame_due_ms(viewer), presentation_due_ms(viewer)),
                            fmin(expiry_ms(&state->notice), expiry_ms(&state->echo)));
    const int timeout = isinf(due) ? -1 : (int)ceil(fmax(due - gn_now_ms(), 0));
    SDL_Event event;
    for (int more = SDL_WaitEventTimeout(&event, timeout); more; more = SDL_PollEvent(&event))
        if (!is_superseded(&event))
            handle(viewer, &event);
}

bool viewer_step(viewer *viewer)
{
    state *state = &viewer->state;
    wait_for_events(viewer);
    collect(viewer, false);
    const load *load = loader_collect(&viewer->loader);
    if (load)
        viewer_adopt(viewer, load);
    if (watch_changed(viewer->watch))
        viewer_act(viewer, ACTION_RELOAD);

    const double now = gn_now_ms();
    expire(viewer, &state->notice, now);
    expire(viewer, &state->echo, now);
    review_frame(viewer, now);
    /* The next frame is drawn while this one is presented. */
    if (now >= frame_due_ms(viewer))
        start_frame(viewer, now);
    if (now >= presentation_due_ms(viewer))
        present(viewer, now);
    return !viewer->quitting || (viewer->postponed && viewer->loader.worker.busy);
}

/* ---- Opening and closing -------------------------------------------------------------------- */

/* A renderer takes memory and starts threads only once it draws. */
static bool create_renderers(viewer *viewer, gn_error *err)
{
    const gn_renderer_desc *desc = &viewer->args->renderer;
    const gn_renderer_desc alone = {.threads = 1, .isa = desc->isa};
    return (viewer->renderer = gn_renderer_create(desc, err)) &&
           (viewer->pane_renderers[LEFT] = gn_renderer_create(desc, err)) &&
           (viewer->pane_renderers[RIGHT] = gn_renderer_create(desc, err)) &&
           (viewer->state.picker = gn_renderer_create(&alone, err));
}

bool viewer_open(viewer *viewer, const app_args *args, const app_view_options *options,
                 gn_error *err)
{
    viewer->args = args;
    viewer->options = options;
    gn_scene *empty = gn_scene_create(err);
    if (!empty)
        return false;
    const gn_settings settings = app_settings(args, empty);
    gn_scene_destroy(empty);

    state *state = &viewer->state;
    state_init(state, settings.width, settings.height);
    viewer->followed = settings;
    if (!save_check(args, options, err) || !create_renderers(viewer, err) ||
        !window_open(&viewer->window, settings.width, settings.height, err) ||
        !worker_create(&viewer->render_thread, "draw", err) ||
        !loader_create(&viewer->loader, args, err))
        return false;
    loader_step(&viewer->loader, 0);
    window_measure(&viewer->window, state);
    state->ui_scale = window_ui_scale(&viewer->window, state);
    viewer->frames_per_second = 1;
    viewer->overlay_changed = true;
    return true;
}

/* The window goes first, since a picture may still be on its way to the disk. */
void viewer_close(viewer *viewer)
{
    window_close(&viewer->window);
    viewer_take_scene(viewer);
    worker_destroy(&viewer->render_thread);
    loader_destroy(&viewer->loader);
    watch_destroy(viewer->watch);
    gn_scene_destroy(viewer->scene);
    gn_renderer_destroy(viewer->renderer);
    gn_renderer_destroy(viewer->state.picker);
    for (int side = 0; side < SIDE_COUNT; side++)
        gn_renderer_destroy(viewer->pane_renderers[side]);
    for (size_t i = 0; i < GN_COUNT(viewer->frames); i++)
        frame_free(&viewer->frames[i]);
}
