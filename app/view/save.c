/* Pictures go the way that `gnomon render` takes, and so have its pixels. */
#include "save.h"

#include "app/guard.h"
#include "app/report.h"
#include "app/shot.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char numbered_picture[] = "{name}-{frame}.png",
                  numbered_scene[] = "{name}-{frame}.json";

/* Counts the job's frame up until the pattern names nothing that exists. */
static bool find_unused(const char *pattern, app_job *job, app_path *path, gn_error *err)
{
    struct stat status;
    for (job->frame = 1; app_pattern_expand(pattern, *job, path, err); job->frame++)
        if (lstat(path->text, &status) != 0)
            return true;
    return false;
}

static bool start_plan(app_plan *plan, const app_args *args, const app_view_options *options,
                       gn_error *err)
{
    *plan = (app_plan){.output = options->output ? options->output : numbered_picture,
                       .aovs = options->aovs,
                       .format = -1,
                       .quality = APP_JPEG_QUALITY};
    app_args one_input = *args;
    one_input.operands = (app_list){(const char *[]){""}, 1};
    return app_plan_start(plan, &one_input, err);
}

static bool check_paths(const app_shot *shot, const app_args *args, gn_error *err)
{
    app_guard guard;
    bool ok = app_guard_start(&guard, args, err);
    for (size_t i = 0; ok && i < shot->plan->target_count; i++) {
        const char *path = shot->files[i].path;
        ok = app_guard_claim(&guard, path, shot->job, err) &&
             (app_pattern_has_fields(shot->plan->targets[i].pattern) ||
              app_file_check_writable(path, err));
    }
    app_guard_finish(&guard);
    return ok;
}

bool save_check(const app_args *args, const app_view_options *options, gn_error *err)
{
    app_plan plan;
    app_shot shot = {.plan = &plan, .job.input = "picture"};
    const bool ok = start_plan(&plan, args, options, err) && app_shot_name(&shot, err) &&
                    check_paths(&shot, args, err);
    app_shot_free(&shot);
    app_plan_finish(&plan);
    return ok;
}

static bool shoot(save *save, app_shot *shot)
{
    gn_error *err = &save->err;
    if (!save->options->output && !find_unused(numbered_picture, &shot->job, &save->path, err))
        return false;
    if (!app_shot_name(shot, err) || !check_paths(shot, save->args, err))
        return false;
    for (size_t i = 0; i < shot->plan->target_count; i++)
        if (!app_file_check_not_input(shot->files[i].path, save->scene, err))
            return false;
    save->path = shot->paths[0];
    const gn_frame_desc desc = {
        .scene = save->scene, .camera = &save->camera, .settings = save->settings};
    return pose_scene(save->scene, save->time, err) &&
           app_shot_draw(shot, save->renderer, &desc, err) && app_shot_deliver(shot, err);
}

void save_picture(void *context)
{
    save *save = context;
    app_plan plan;
    app_shot shot = {.plan = &plan, .job = {.input = save->input, .frame = save->number++}};
    if (start_plan(&plan, save->args, save->options, &save->err)) {
        plan.targets[0].aov = display_aov(&save->display, save->scene);
        if (shoot(save, &shot))
            save->err.status = GN_OK;
    }
    app_shot_free(&shot);
    app_plan_finish(&plan);
}

void save_scene(void *context)
{
    save *save = context;
    app_job job = {.input = save->input};
    if (!find_unused(numbered_scene, &job, &save->path, &save->err) ||
        !pose_scene(save->scene, save->time, &save->err))
        return;
    const gn_save_desc desc = {save->path.text, &save->camera, save->settings};
    char *text = gn_scene_save(save->scene, &desc, &save->err);
    if (text && app_file_write(desc.path, text, strlen(text), &save->err))
        save->err.status = GN_OK;
    free(text);
}
