#include "input.h"

#include "convert.h"
#include "file.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>

typedef struct loader {
    void (*warn)(void *user, const char *message);
    void *user;
    app_converter converter;
} loader;

static void pass_warning(void *user, const char *message)
{
    const loader *l = user;
    if (l->warn)
        l->warn(l->user, message);
    else
        app_say("warning: %s", message);
}

static const char *convert(void *user, const char *path, gn_error *err)
{
    return app_convert(&((loader *)user)->converter, path, err);
}

/* On the command line 0 means flat; for the library it means the default. */
static float crease_angle(const app_args *args)
{
    if (args->crease_angle < 0)
        return 0;
    return args->crease_angle > 0 ? (float)args->crease_angle : -1;
}

gn_scene *app_load(const app_args *args, const char *input,
                   void (*warn)(void *user, const char *message), void *user, gn_error *err)
{
    const bool piped = app_path_is_standard(input);
    app_bytes model = {0};
    if (piped && !app_file_read(input, &model, err))
        return NULL;
    loader l = {warn, user, {.args = args}};
    const gn_load_desc desc = {
        .path = piped ? "standard input" : input,
        .data = model.data,
        .size = model.size,
        .folders = args->folders.items,
        .folder_count = args->folders.count,
        .strict = args->strict,
        .warn = pass_warning,
        .convert = piped ? NULL : convert,
        .user = &l,
        .animation = args->animation,
        .up = (gn_up_axis)args->up,
        .no_ground = args->no_ground,
        .crease_angle = crease_angle(args),
        .point_radius = (float)args->point_radius,
        .color_from_position = args->color_from_position,
        .markers = args->markers,
        .threads = args->renderer.threads,
    };
    gn_scene *scene = gn_scene_load(&desc, err);
    app_converter_finish(&l.converter);
    free(model.data);
    if (scene && args->time >= 0 && !gn_scene_set_time(scene, args->time, err)) {
        gn_scene_destroy(scene);
        return NULL;
    }
    return scene;
}

gn_settings app_settings(const app_args *args, const gn_scene *scene)
{
    gn_settings settings = gn_scene_get_info(scene).settings;
    const gn_option *resolution = gn_option_find("resolution", NULL);
    if (settings.width == 0)
        gn_option_set(resolution, &settings, resolution->preset, NULL);
    for (size_t i = 0; i < args->setting_names.count; i++)
        gn_option_set(gn_option_find(args->setting_names.items[i], NULL), &settings,
                      args->setting_values.items[i], NULL);
    return settings;
}

gn_view_desc app_view(const app_args *args)
{
    return (gn_view_desc){.camera = args->camera + 1,
                          .angled = args->view.count > 0,
                          .azimuth = args->view.values[0],
                          .elevation = args->view.values[1],
                          .orthographic = args->orthographic,
                          .fov = args->fov};
}

static void take_vector(const app_numbers *numbers, gn_vec3 *vector)
{
    if (numbers->count)
        *vector = (gn_vec3){numbers->values[0], numbers->values[1], numbers->values[2]};
}

/* Whether the rows of 4 begin with a rotation, as far as typed digits allow. A matrix that was
 * given column by column shows in its last row. */
static bool is_rigid(const app_numbers *pose)
{
    const double *m = pose->values;
    double error = pose->count == 16 ? fabs(m[12]) + fabs(m[13]) + fabs(m[14]) : 0;
    for (size_t i = 0; i < 3; i++) {
        const double *x = m + 4 * i, *y = m + 4 * ((i + 1) % 3), *z = m + 4 * ((i + 2) % 3);
        error += fabs(x[0] * x[0] + x[1] * x[1] + x[2] * x[2] - 1);
        error += fabs(y[0] * z[1] - y[1] * z[0] - x[2]);
        error += fabs(x[0] * y[0] + x[1] * y[1] + x[2] * y[2]);
    }
    return error < 0.05;
}

static bool take_pose(const app_args *args, gn_camera *camera, gn_error *err)
{
    if (!is_rigid(&args->pose))
        return APP_FAIL_USAGE(err, "--pose: the matrix is not a rotation and a translation, "
                                   "written row by row");
    const double *m = args->pose.values;
    const double ahead = args->axes == APP_AXES_OPENCV ? 1 : -1;
    camera->position = (gn_vec3){m[3], m[7], m[11]};
    camera->target = (gn_vec3){m[3] + ahead * m[2], m[7] + ahead * m[6], m[11] + ahead * m[10]};
    camera->up = (gn_vec3){-ahead * m[1], -ahead * m[5], -ahead * m[9]};
    return true;
}

bool app_camera(const app_args *args, const gn_view_desc *view, const gn_scene *scene,
                const gn_settings *settings, gn_camera *camera, gn_error *err)
{
    if (!gn_scene_get_camera(scene, view, settings->width, settings->height, camera, err))
        return false;
    take_vector(&args->eye, &camera->position);
    take_vector(&args->target, &camera->target);
    take_vector(&args->camera_up, &camera->up);
    if (args->intrinsics.count) {
        const double *k = args->intrinsics.values;
        *camera = (gn_camera){camera->position, camera->target, camera->up, .fx = k[0],
                              .fy = k[1],       .cx = k[2],     .cy = k[3]};
    }
    return !args->pose.count || take_pose(args, camera, err);
}
