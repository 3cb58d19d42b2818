/* Carries out what the user asks for that needs the scene, a file or the window. */
#include "app/view/viewer.h"

#include "app/input/input.h"
#include "app/view/state/lighting.h"
#include "app/view/state/navigation.h"
#include "app/view/state/objects.h"

/* A camera from the file may be animated, so it is fetched for every frame. The automatic camera is
 * fetched only after a resize, or it would chase the moving objects. */
void viewer_follow_camera(viewer *viewer)
{
    state *state = &viewer->state;
    const gn_settings settings = state_settings(state, LEFT);
    const app_args *args = viewer->args;
    const bool resized =
        settings.width != viewer->followed.width || settings.height != viewer->followed.height;
    if (state->steered || !(resized || state->released || state->camera_number))
        return;
    state->released = false;
    viewer->followed = settings;
    /* The command line's camera options are about its own choice of camera. */
    const bool as_given = state->camera_number == args->camera + 1;
    const gn_view_desc view =
        as_given ? app_view(args) : (gn_view_desc){.camera = state->camera_number};
    gn_camera camera;
    gn_error err;
    if (as_given ? !app_camera(args, &view, viewer->scene, &settings, &camera, &err)
                 : !gn_scene_get_camera(viewer->scene, &view, settings.width, settings.height,
                                        &camera, &err)) {
        viewer_notify(viewer, true, "%s", err.message);
        navigate_frame_all(state);
        return;
    }
    camera_resize(&camera, state->base_settings.width, state->base_settings.height, state->width,
                  state->height);
    state->camera = camera;
}

void viewer_follow_requests(viewer *viewer)
{
    state *state = &viewer->state;
    gn_error err;
    if (state->choices_changed && viewer->scene)
        loader_reload(&viewer->loader, viewer->input.text, CHOICE_CHANGED, &state->choices);
    state->choices_changed = false;
    if (!viewer->scene || !(state->showing.what || state->released))
        return;
    viewer_take_scene(viewer);
    if (state->showing.what && !objects_show(state, viewer->scene, &err))
        viewer_notify(viewer, true, "%s", err.message);
    viewer_follow_camera(viewer);
}

static void start_saving(viewer *viewer, action action)
{
    state *state = &viewer->state;
    if (!viewer->scene) {
        viewer->postponed = action;
        return;
    }
    lighting_put_down(state);
    viewer_take_scene(viewer);
    viewer_follow_camera(viewer);
    viewer->save = (save){.args = viewer->args,
                          .view_options = viewer->options,
                          .renderer = viewer->pane_renderers[state->display.side],
                          .scene = viewer->scene,
                          .input = viewer->input.text,
                          .number = viewer->save.number,
                          .camera = state->camera,
                          .settings = state_settings(state, state->display.side),
                          .aov = display_aov(&state->display, state->light_count > 0)};
    viewer->started_ms = gn_now_ms();
    worker_start(&viewer->render_thread, action == ACTION_SAVE_PICTURE ? save_picture : save_scene,
                 &viewer->save);
}

void viewer_act(viewer *viewer, action action)
{
    switch (action) {
    case ACTION_NONE:
        return;
    case ACTION_QUIT:
        viewer->quitting = true;
        break;
    case ACTION_FULL_SCREEN:
        window_toggle_full_screen(&viewer->window);
        break;
    case ACTION_RELOAD:
        loader_reload(&viewer->loader, viewer->input.text, FILE_CHANGED, &viewer->state.choices);
        break;
    case ACTION_NEXT_INPUT:
    case ACTION_PREVIOUS_INPUT:
        loader_step(&viewer->loader, action == ACTION_NEXT_INPUT ? 1 : -1);
        break;
    case ACTION_SAVE_PICTURE:
    case ACTION_SAVE_SCENE:
        start_saving(viewer, action);
    }
    viewer->overlay_changed = true;
}
