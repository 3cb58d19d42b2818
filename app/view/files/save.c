/* Pictures are drawn and written by the code of `gnomon render`, so their pixels are the same. */
#include "app/view/files/save.h"

#include "app/batch/frame_files.h"
#include "app/batch/overwrite.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char numbered_picture[] = "{name}-{frame}.png",
                  numbered_scene[] = "{name}-{frame}.json";

/* Counts `id->frame` up from 1 until the pattern names a file that does not exist. */
static bool find_unused(const char *pattern, app_frame_id *id, app_path *path, gn_error *err)
{
    struct stat status;
    for (id->frame = 1; app_pattern_expand(pattern, *id, path, err); id->frame++)
        if (lstat(path->text, &status) != 0)
            return true;
    return false;
}

static bool resolve_options(app_render_options *options, const app_args *args,
                            const app_view_options *view_options, gn_error *err)
{
    *options = (app_render_options){.picture = view_options->output ? view_options->output
                                                                    : numbered_picture,
                                    .aovs = view_options->aovs,
                                    .format = -1};
    app_args one_input = *args;
    one_input.operands = (app_list){(const char *[]){""}, 1};
    return app_render_options_resolve(options, &one_input, err);
}

/* The number of operands if the input is none of them. */
static size_t operand_index(const app_args *args, const char *input)
{
    size_t index = 0;
    while (index < args->operands.count && strcmp(args->operands.items[index], input) != 0)
        index++;
    return index;
}

/* `scene` is NULL before the window opens, and then no other operand is loaded either. */
static bool check_paths(const app_frame_files *frame, const app_args *args, const gn_scene *scene,
                        gn_error *err)
{
    app_overwrite_check overwrite;
    bool ok = app_overwrite_start(&overwrite, args, err) &&
              app_overwrite_add_scene(&overwrite, operand_index(args, frame->id.input), scene, err);
    for (size_t i = 0; ok && i < frame->options->output_count; i++) {
        const char *path = frame->files[i].path;
        ok = app_overwrite_add_output(&overwrite, path, frame->id, err) &&
             (!scene || app_overwrite_check_path(&overwrite, path, err)) &&
             app_pattern_check_writable(frame->options->outputs[i].pattern, path, err);
    }
    app_overwrite_finish(&overwrite);
    return ok;
}

bool save_check(const app_args *args, const app_view_options *view_options, gn_error *err)
{
    app_render_options options;
    app_frame_files frame = {.options = &options, .id.input = "picture"};
    const bool ok = resolve_options(&options, args, view_options, err) &&
                    app_frame_files_name(&frame, err) && check_paths(&frame, args, NULL, err);
    app_frame_files_free(&frame);
    app_render_options_free(&options);
    return ok;
}

static bool draw_and_write(save *save, app_frame_files *frame)
{
    gn_error *err = &save->err;
    if (!save->view_options->output && !find_unused(numbered_picture, &frame->id, &save->path, err))
        return false;
    if (!app_frame_files_name(frame, err) || !check_paths(frame, save->args, save->scene, err))
        return false;
    save->path = frame->paths[0];
    gn_frame_desc desc = {
        .scene = save->scene, .camera = &save->camera, .settings = save->settings};
    return app_frame_files_draw(frame, save->renderer, &desc, err) &&
           app_frame_files_encode(frame, err) && app_frame_files_write(frame, err);
}

void save_picture(void *context)
{
    save *save = context;
    app_render_options options;
    app_frame_files frame = {.options = &options,
                             .id = {.input = save->input, .frame = save->number++}};
    if (resolve_options(&options, save->args, save->view_options, &save->err)) {
        options.outputs[0].aov = save->aov;
        if (draw_and_write(save, &frame))
            save->err.status = GN_OK;
    }
    app_frame_files_free(&frame);
    app_render_options_free(&options);
}

void save_scene(void *context)
{
    save *save = context;
    app_frame_id id = {.input = save->input};
    if (!find_unused(numbered_scene, &id, &save->path, &save->err))
        return;
    const gn_save_desc desc = {save->path.text, &save->camera, save->settings};
    char *text = gn_scene_save(save->scene, &desc, &save->err);
    if (text && app_file_write(desc.path, text, strlen(text), &save->err))
        save->err.status = GN_OK;
    free(text);
}
