/* Takes on a scene that has been loaded, in place of the one that is shown. */
#include "app/view/viewer.h"

#include "app/input/input.h"
#include "app/report.h"
#include "app/view/state/objects.h"

static void name_model(viewer *viewer)
{
    model *model = &viewer->state.model;
    const char *input = viewer->input.text;
    char title[NAME_MAX + 16];
    snprintf(model->name, sizeof model->name, "%.*s", NAME_MAX, gn_path_name(input));
    snprintf(title, sizeof title, "%s - gnomon", model->name);
    SDL_SetWindowTitle(viewer->window.sdl, app_printable(title).text);
    model->piped = app_path_is_standard(input);
    model->bare = model->has_files && !app_path_is_scene_file(input);
}

/* With nothing else to show, a bad input ends the viewer as it ends `render`. */
static void fail_to_load(viewer *viewer, const gn_error *err)
{
    if (viewer->scene || viewer->args->operands.count > 1 || viewer->options->keep_open) {
        viewer_notify(viewer, true, "%s", err->message);
        return;
    }
    viewer->status = app_report(err);
    viewer->quitting = true;
}

/* What the user has done to the last scene goes on to another reading of the same input. */
static void replace_scene(viewer *viewer, const load *load, bool turned)
{
    state *state = &viewer->state;
    const bool again = load->reason != NEW_INPUT;
    const double time = state->time;
    gn_error err;
    viewer_take_scene(viewer);
    state->hidden_by_hand &= again;
    if (state->hidden_by_hand && !objects_hide_alike(load->scene, viewer->scene, &err))
        viewer_notify(viewer, true, "%s", err.message);
    gn_scene_destroy(viewer->scene);
    watch_destroy(viewer->watch);
    viewer->scene = load->scene;
    viewer->watch = load->watch;
    viewer->input = load->input;
    viewer->moving_times = viewer->still_times = (draft_times){0};

    state->picked = again ? state->picked : 0;
    state->scroll = again ? state->scroll : 0;
    state->choices = load->choices;
    state_adopt_scene(state, viewer->scene, load->reason == CHOICE_CHANGED && !turned);
    name_model(viewer);
    viewer->posed_time = state->time;
    if (!again || state->duration <= 0)
        return;
    /* Moving lights that are carried over start again from where they stand at this time. */
    state_seek(state, time);
    if (gn_scene_set_time(viewer->scene, state->time, NULL))
        viewer->posed_time = state->time;
}

void viewer_adopt(viewer *viewer, const load *load)
{
    state *state = &viewer->state;
    const action postponed = viewer->postponed;
    const bool first = !viewer->scene;
    viewer->postponed = ACTION_NONE;
    viewer->frame_failed = false;
    if (!load->scene) {
        fail_to_load(viewer, &load->err);
        return;
    }
    if (state->notice.error)
        state->notice = (notice){0};
    const bool turned = gn_scene_get_info(load->scene).up != state->model.up;
    replace_scene(viewer, load, turned);
    state->base_settings = app_settings(viewer->args, viewer->scene);
    if (load->warning_count > 0)
        viewer_notify(viewer, false, "%s%s", load->warning,
                      load->warning_count > 1 ? " (and more)" : "");
    if (first &&
        (state->base_settings.width != viewer->followed.width ||
         state->base_settings.height != viewer->followed.height || state->pixel_ratio != 1))
        window_resize(&viewer->window, state, state->base_settings.width,
                      state->base_settings.height);
    if (load->reason == NEW_INPUT || state->camera_number > state->model.camera_count)
        state->camera_number = viewer->args->camera + 1;
    if (load->reason == NEW_INPUT || turned || (load->reason == CHOICE_CHANGED && !state->steered))
        state_release_camera(state);
    else
        state->steered |= !state->camera_number;
    viewer_follow_requests(viewer);
    state_changed(state);
    viewer_act(viewer, postponed);
}
