#include "app/commands/sheet_command.h"

#include "app/batch/overwrite.h"
#include "app/input/input.h"
#include "app/report.h"

#include <stdlib.h>

enum { DEFAULT_PANEL_SIDE = 640 };

/* Without --resolution, the picture's longer side shrinks to fit a sheet on a screen. */
static gn_settings panel_settings(const app_args *args, const gn_scene *scene)
{
    gn_settings settings = app_settings(args, scene);
    const int longer = settings.width > settings.height ? settings.width : settings.height;
    if (!app_args_has_setting(args, "resolution") && !args->intrinsics.count &&
        longer > DEFAULT_PANEL_SIDE) {
        settings.width = (settings.width * DEFAULT_PANEL_SIDE + longer - 1) / longer;
        settings.height = (settings.height * DEFAULT_PANEL_SIDE + longer - 1) / longer;
    }
    return settings;
}

static bool write_sheet(app_sheet_command *cmd, const app_args *args, const gn_scene *scene,
                        gn_image_format format, bool (*fill)(app_sheet_command *, gn_error *),
                        gn_error *err)
{
    const size_t light_count = gn_scene_get_info(scene).light_count;
    if ((size_t)cmd->light >= light_count)
        return APP_FAIL_USAGE(err, "--light %d: no such light; the scene has %zu, counted from 0",
                              cmd->light, light_count);
    const gn_view_desc view = app_view(args);
    cmd->frame = (gn_frame_desc){
        .scene = scene, .camera = &cmd->camera, .settings = panel_settings(args, scene)};
    cmd->sheet.row_height = cmd->frame.settings.height;
    gn_image image = {0};
    const bool ok = app_overwrite_check_single(args, scene, cmd->output, err) &&
                    app_camera(args, &view, scene, &cmd->frame.settings, &cmd->camera, err) &&
                    fill(cmd, err) && app_sheet_draw(&cmd->sheet, &image, err) &&
                    app_image_write(&image, cmd->output, format, err);
    free(image.pixels);
    return ok;
}

static bool run(app_sheet_command *cmd, const app_args *args,
                bool (*fill)(app_sheet_command *, gn_error *), gn_error *err)
{
    if (args->operands.count != 1 || !cmd->output)
        return APP_FAIL_USAGE(err, "a sheet needs one input and an output, such as -o sheet.png");
    gn_image_format format;
    if (!app_picture_format_of(cmd->output, &format, err) ||
        !app_file_check_writable(cmd->output, err) ||
        !app_file_check_not_terminal(cmd->output, err))
        return false;
    cmd->name = gn_path_name(args->operands.items[0]);
    cmd->renderer = gn_renderer_create(&args->renderer, err);
    gn_scene *scene =
        cmd->renderer ? app_load(args, args->operands.items[0], NULL, NULL, err) : NULL;
    const bool ok = scene && write_sheet(cmd, args, scene, format, fill, err);
    gn_scene_destroy(scene);
    gn_renderer_destroy(cmd->renderer);
    return ok;
}

int app_sheet_command_run(const app_command *command, int argc, char **argv,
                          bool (*check)(const app_sheet_command *cmd, gn_error *err),
                          bool (*fill)(app_sheet_command *cmd, gn_error *err))
{
    app_sheet_command cmd = {0};
    app_args args;
    app_parse(command, argc, argv, &cmd, &args);
    gn_error err;
    const bool ok = (!check || check(&cmd, &err)) && run(&cmd, &args, fill, &err);
    for (size_t i = 0; i < APP_MAX_PANELS; i++)
        free(cmd.sheet.panels[i].image.pixels);
    app_args_free(command, &cmd, &args);
    return ok ? APP_EXIT_OK : app_report(&err);
}
