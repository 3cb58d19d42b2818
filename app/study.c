#include "study.h"

#include "input.h"
#include "path.h"
#include "report.h"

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

static bool write_sheet(app_study *study, const app_args *args, const gn_scene *scene,
                        app_format format, bool (*fill)(app_study *, gn_error *), gn_error *err)
{
    const size_t light_count = gn_scene_get_info(scene).light_count;
    if ((size_t)study->light >= light_count)
        return APP_FAIL_USAGE(err, "--light %d: no such light; the scene has %zu, counted from 0",
                              study->light, light_count);
    const gn_view_desc view = app_view(args);
    study->frame = (gn_frame_desc){
        .scene = scene, .camera = &study->camera, .settings = panel_settings(args, scene)};
    app_image image = {0};
    const bool ok = app_file_check_not_input(study->output, scene, err) &&
                    app_camera(args, &view, scene, &study->frame.settings, &study->camera, err) &&
                    fill(study, err) &&
                    app_sheet_draw(&study->sheet, study->frame.settings.height, &image, err) &&
                    app_image_write(&image, study->output, format, err);
    free(image.pixels);
    return ok;
}

static bool run(app_study *study, const app_args *args, bool (*fill)(app_study *, gn_error *),
                gn_error *err)
{
    if (args->operands.count != 1 || !study->output)
        return APP_FAIL_USAGE(err, "a sheet needs one input and an output, such as -o sheet.png");
    app_format format;
    if (!app_picture_format_of(study->output, &format, err) ||
        !app_file_check_writable(study->output, err))
        return false;
    study->name = app_path_name(args->operands.items[0]);
    study->renderer = gn_renderer_create(&args->renderer, err);
    gn_scene *scene =
        study->renderer ? app_load(args, args->operands.items[0], NULL, NULL, err) : NULL;
    const bool ok = scene && write_sheet(study, args, scene, format, fill, err);
    gn_scene_destroy(scene);
    gn_renderer_destroy(study->renderer);
    return ok;
}

int app_study_run(const app_command *command, int argc, char **argv,
                  bool (*check)(const app_study *study, gn_error *err),
                  bool (*fill)(app_study *study, gn_error *err))
{
    app_study study = {0};
    app_args args;
    app_parse(command, argc, argv, &study, &args);
    gn_error err;
    const bool ok = (!check || check(&study, &err)) && run(&study, &args, fill, &err);
    for (size_t i = 0; i < APP_MAX_PANELS; i++)
        free(study.sheet.panels[i].image.pixels);
    app_args_free(command, &study, &args);
    return ok ? APP_EXIT_OK : app_report(&err);
}
