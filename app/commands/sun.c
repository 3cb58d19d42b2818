/* `gnomon sun`: hours of direct sun, as numbers, a picture or a table. */
#include "app/batch/overwrite.h"
#include "app/commands/commands.h"
#include "app/input/input.h"
#include "app/pictures/image.h"
#include "app/report.h"
#include "app/sun/map.h"
#include "app/sun/tables.h"
#include "base/memory.h"

#include <math.h>
#include <strings.h>

typedef struct sun_command {
    /* The options. */
    const char *image_path, *table_path, *points_path, *date, *until;
    double most;
    bool total;
    gn_sun_study study;

    gn_image_format format;
    app_point_list points;
    gn_renderer *renderer;
    gn_camera camera;
    gn_frame_desc frame;
    size_t percent_shown;
} sun_command;

#define FIELD(name) offsetof(sun_command, name)

static const app_option OPTIONS[] = {
    {"output", 'o', "FILE",
     "A picture with a legend (.png, .jpg, .webp), each pixel's hours (.npy, .exr), or the table "
     "(.csv).",
     APP_TEXT, FIELD(image_path), 0, 0},
    {"csv", 0, "FILE",
     "A table with the mean, least and most hours of each object, over the pixels that show it: "
     "what the camera does not see is not counted.",
     APP_TEXT, FIELD(table_path), 0, 0},
    {"at", 0, "FILE",
     "Make the table of these points instead: lines of x,y,z, or of x,y,z,nx,ny,nz for a surface "
     "that faces one way. Without an output, it is printed.",
     APP_TEXT, FIELD(points_path), 0, 0},
    {"date", 0, "YYYY-MM-DD", "The day, from one solar midnight to the next.", APP_TEXT,
     FIELD(date), 0, 0},
    {"until", 0, "YYYY-MM-DD", "The last of a range of days, which gives the mean hours per day.",
     APP_TEXT, FIELD(until), 0, 0},
    {"total", 0, NULL, "Give the sum over the days instead.", APP_FLAG, FIELD(total), 0, 0},
    {"step", 0, "MINUTES",
     "The time between positions of the sun. Default: 1 for a day, and 19 for a year.", APP_NUMBER,
     FIELD(study.step), 0.1, 240},
    {"legend-max", 0, "HOURS", "The top of the legend, to give several pictures the same colours.",
     APP_NUMBER, FIELD(most), 0.1, 1e6},
    {0},
};

/* ---- Checks --------------------------------------------------------------------------------- */

static bool read_dates(sun_command *cmd, const app_args *args, gn_error *err)
{
    if (args->when)
        return APP_FAIL_USAGE(err, "sun counts whole days, so it takes --date and not --when");
    if (!cmd->date)
        return APP_FAIL_USAGE(err, "sun needs a day, as in --date 2026-06-21");
    if (!gn_date_parse(cmd->date, &cmd->study.first, err))
        return APP_FAIL_USAGE(err, "--date: %s", err->message);
    return gn_date_parse(cmd->until ? cmd->until : cmd->date, &cmd->study.last, err) ||
           APP_FAIL_USAGE(err, "--until: %s", err->message);
}

static bool check_output(const char *path, gn_error *err)
{
    return !path || app_file_check_writable(path, err);
}

static bool choose_outputs(sun_command *cmd, const app_args *args, gn_error *err)
{
    const char *named = cmd->image_path;
    if (named && !cmd->table_path &&
        (strcasecmp(app_path_extension(named), ".csv") == 0 ||
         (cmd->points_path && app_file_is_stream(named)))) {
        cmd->table_path = named;
        cmd->image_path = NULL;
    }
    if (cmd->points_path && !cmd->table_path)
        cmd->table_path = "-";
    if (args->operands.count != 1 || (!cmd->image_path && !cmd->table_path))
        return APP_FAIL_USAGE(err, "sun needs one input and an output, such as -o hours.png");
    if (cmd->image_path && !(app_format_of(cmd->image_path, &cmd->format, err) &&
                             app_file_check_not_terminal(cmd->image_path, err)))
        return false;
    return check_output(cmd->image_path, err) && check_output(cmd->table_path, err);
}

static void warn_without_picture(const sun_command *cmd, const app_args *args)
{
    if (cmd->image_path && !app_format_is_data(cmd->format))
        return;
    if (app_args_has_setting(args, "aa"))
        app_say("warning: --aa has no effect without a picture");
    if (cmd->most > 0)
        app_say("warning: --legend-max has no effect without a picture");
}

static bool protect_inputs(const sun_command *cmd, const app_args *args, gn_error *err)
{
    const char *const outputs[] = {cmd->image_path, cmd->table_path};
    const app_frame_id id = {.input = args->operands.items[0]};
    app_overwrite_check check;
    bool ok = app_overwrite_start(&check, args, err) &&
              app_overwrite_add_input(&check, cmd->points_path, err) &&
              app_overwrite_add_scene(&check, 0, cmd->frame.scene, err);
    for (size_t i = 0; ok && i < GN_COUNT(outputs); i++)
        ok = !outputs[i] || app_overwrite_add_output(&check, outputs[i], id, err);
    app_overwrite_finish(&check);
    return ok;
}

/* ---- Results -------------------------------------------------------------------------------- */

static bool show_progress(void *user, double done)
{
    sun_command *cmd = user;
    const size_t percent = (size_t)(100 * done);
    if (percent != cmd->percent_shown)
        app_progress(cmd->percent_shown = percent, 100);
    return true;
}

static size_t pixel_count(const gn_frame_desc *frame)
{
    return (size_t)frame->settings.width * (size_t)frame->settings.height;
}

/* The hours at some points, or without those at the frame's pixels. Free them. */
static float *measure(const sun_command *cmd, const gn_frame_desc *frame,
                      const gn_sun_points *points, float background, gn_error *err)
{
    const size_t count = points ? points->count : pixel_count(frame);
    gn_sun_study study = cmd->study;
    study.background = background;
    float *hours = gn_alloc(count, sizeof *hours);
    if (!(!hours   ? GN_FAIL_MEMORY(err)
          : points ? gn_measure_sun_hours(cmd->renderer, frame, &study, points, hours, err)
                   : gn_render_sun_hours(cmd->renderer, frame, &study, hours, err))) {
        free(hours);
        return NULL;
    }
    const int days = gn_date_number(study.last) - gn_date_number(study.first) + 1;
    for (size_t i = 0; cmd->total && i < count; i++)
        hours[i] *= (float)days;
    return hours;
}

static bool encode_numbers(const sun_command *cmd, const float *hours, app_bytes *file,
                           gn_error *err)
{
    const gn_image image = {(float *)hours, cmd->frame.settings.width, cmd->frame.settings.height,
                            .channels = 1, .type = GN_FLOAT32};
    return app_image_encode(&image, cmd->format, GN_DEFAULT_QUALITY, file, err);
}

/* Unless --aa is 1, the picture is made at twice its size. */
static bool encode_picture(const sun_command *cmd, app_bytes *file, gn_error *err)
{
    gn_frame_desc frame = cmd->frame;
    gn_settings *settings = &frame.settings;
    gn_image picture = {.width = settings->width, .height = settings->height};
    gn_camera camera = cmd->camera;
    frame.camera = &camera;
    if (settings->samples != 1 && fmax(settings->width, settings->height) <= 4096) {
        settings->width *= 2;
        settings->height *= 2;
        camera.fx *= 2;
        camera.fy *= 2;
        camera.cx = 2 * camera.cx + 0.5;
        camera.cy = 2 * camera.cy + 0.5;
    }
    float *hours = measure(cmd, &frame, NULL, -1, err);
    const app_sun_map map = {&frame, &cmd->study, hours, cmd->total, cmd->most};
    const bool ok = hours && app_sun_map_draw(&map, cmd->renderer, &picture, err) &&
                    app_image_encode(&picture, cmd->format, GN_DEFAULT_QUALITY, file, err);
    free(picture.pixels);
    free(hours);
    return ok;
}

static bool encode_objects(const sun_command *cmd, const float *hours, app_bytes *file,
                           gn_error *err)
{
    gn_frame_desc frame = cmd->frame;
    gn_id *ids = gn_alloc(pixel_count(&frame), sizeof *ids);
    frame.outputs = &(gn_output){.kind = GN_OUTPUT_ID, .pixels = ids};
    frame.output_count = 1;
    const bool ok = (ids || GN_FAIL_MEMORY(err)) && gn_render(cmd->renderer, &frame, err) &&
                    app_table_of_objects(frame.scene, ids, hours, pixel_count(&frame), file, err);
    free(ids);
    return ok;
}

static bool encode_points(const sun_command *cmd, app_bytes *file, gn_error *err)
{
    const app_point_list *list = &cmd->points;
    const gn_sun_points points = {list->positions.count, list->positions.items,
                                  list->normals.items};
    float *hours = measure(cmd, &cmd->frame, &points, 0, err);
    const bool ok = hours && app_table_of_points(list, hours, file, err);
    free(hours);
    return ok;
}

static bool write_outputs(const sun_command *cmd, gn_error *err)
{
    const bool numbers = cmd->image_path && app_format_is_data(cmd->format),
               objects = cmd->table_path && !cmd->points_path;
    float *hours = numbers || objects ? measure(cmd, &cmd->frame, NULL, 0, err) : NULL;
    app_file files[] = {{.path = cmd->image_path}, {.path = cmd->table_path}};
    bool ok = hours || !(numbers || objects);
    if (ok && cmd->image_path)
        ok = numbers ? encode_numbers(cmd, hours, &files[0].bytes, err)
                     : encode_picture(cmd, &files[0].bytes, err);
    if (ok && cmd->table_path)
        ok = objects ? encode_objects(cmd, hours, &files[1].bytes, err)
                     : encode_points(cmd, &files[1].bytes, err);
    ok = ok &&
         app_files_write(files + !cmd->image_path, cmd->image_path && cmd->table_path ? 2 : 1, err);
    free(files[0].bytes.data);
    free(files[1].bytes.data);
    free(hours);
    return ok;
}

static bool study_scene(sun_command *cmd, const app_args *args, const gn_scene *scene,
                        gn_error *err)
{
    const gn_view_desc view = app_view(args);
    cmd->frame = (gn_frame_desc){scene, &cmd->camera, .settings = app_settings(args, scene)};
    if (!app_place(args, scene, &cmd->study.place))
        return APP_FAIL_USAGE(err, "sun needs a place, as in --place 48.14,11.58");
    warn_without_picture(cmd, args);
    return protect_inputs(cmd, args, err) &&
           app_camera(args, &view, scene, &cmd->frame.settings, &cmd->camera, err) &&
           (cmd->renderer = gn_renderer_create(&args->renderer, err)) && write_outputs(cmd, err);
}

/* The place is for the study, and makes no light the true sun. */
static gn_scene *load(app_args args, gn_error *err)
{
    args.place.count = 0;
    args.north = NAN;
    args.lighting_only = true;
    return app_load(&args, args.operands.items[0], NULL, NULL, err);
}

static int run(int argc, char **argv)
{
    sun_command cmd = {.study = {.progress = show_progress, .user = &cmd}};
    app_args args;
    app_parse(&app_sun_command, argc, argv, &cmd, &args);
    gn_error err;
    gn_scene *scene = NULL;
    const bool ok = choose_outputs(&cmd, &args, &err) && read_dates(&cmd, &args, &err) &&
                    (!cmd.points_path || app_point_list_read(cmd.points_path, &cmd.points, &err)) &&
                    (scene = load(args, &err)) && study_scene(&cmd, &args, scene, &err);
    gn_renderer_destroy(cmd.renderer);
    gn_scene_destroy(scene);
    app_point_list_free(&cmd.points);
    app_args_free(&app_sun_command, &cmd, &args);
    return ok ? APP_EXIT_OK : app_report(&err);
}

const app_command app_sun_command = {
    .name = "sun",
    .operands = "INPUT --place LAT,LON --date YYYY-MM-DD -o FILE",
    .summary = "Count the hours of direct sun on every surface.",
    .details =
        "Follows the true sun through a day or a range of days under a clear sky, with exact "
        "shadows. The scene's own lights do not matter. A scene file with a \"sun\" needs no "
        "--place, and --date stands in for --when.",
    .options = OPTIONS,
    .draws = true,
    .unlit = true,
    .run = run,
};
