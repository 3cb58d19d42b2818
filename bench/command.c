/* `gnomon bench`. */
#include "app/commands/commands.h"
#include "app/input/input.h"
#include "app/report.h"
#include "bench/results.h"
#include "bench/suite.h"

#include <stdlib.h>

typedef struct bench_options {
    int frames;
    bool json;
    const char *compare;
} bench_options;

typedef struct bench {
    bench_options options;
    app_args args;
    gn_renderer *renderer;
    json_t *entries, *saved;
} bench;

static bool add_entry(bench *b, json_t *entry, gn_error *err)
{
    if (json_array_append_new(b->entries, entry) != 0)
        return GN_FAIL_MEMORY(err);
    if (b->options.json)
        return true;
    if (json_array_size(b->entries) == 1)
        results_print_heading(entry, b->saved);
    results_print(entry, b->saved);
    return true;
}

/* Without `camera`, the options choose one. */
static bool time_scene(bench *b, const char *name, const gn_scene *scene, const gn_camera *camera,
                       gn_error *err)
{
    const gn_settings settings = app_settings(&b->args, scene);
    const gn_view_desc view = app_view(&b->args);
    gn_camera chosen;
    gn_image image = {.width = settings.width, .height = settings.height, .channels = 4};
    if ((!camera && !app_camera(&b->args, &view, scene, &settings, &chosen, err)) ||
        !gn_image_alloc(&image, err))
        return false;
    const gn_frame_desc frame = {.scene = scene,
                                 .camera = camera ? camera : &chosen,
                                 .settings = settings,
                                 .outputs = &(gn_output){.pixels = image.pixels},
                                 .output_count = 1};
    timing time;
    const bool ok = timing_run(b->renderer, frame, b->options.frames, &time, err) &&
                    add_entry(b, results_entry(name, &frame, b->options.frames, &time), err);
    free(image.pixels);
    return ok;
}

static bool time_input(bench *b, const char *input, gn_error *err)
{
    const suite_case *test = suite_find(input);
    gn_scene *scene = test ? suite_build(test, b->args.renderer.threads, err)
                           : app_load(&b->args, input, NULL, NULL, err);
    const bool ok = scene && time_scene(b, input, scene, test ? &test->camera : NULL, err);
    gn_scene_destroy(scene);
    return ok;
}

static bool time_all(bench *b, gn_error *err)
{
    const app_list *inputs = &b->args.operands;
    if (b->options.compare && b->options.json)
        return APP_FAIL_USAGE(err, "--compare prints a table, so it does not go with --json");
    if (b->options.compare && !(b->saved = results_load(b->options.compare, err)))
        return false;
    if (!(b->renderer = gn_renderer_create(&b->args.renderer, err)))
        return false;
    for (size_t i = 0; inputs->count ? i < inputs->count : suite_get(i) != NULL; i++)
        if (!time_input(b, inputs->count ? inputs->items[i] : suite_get(i)->name, err))
            return false;
    if (b->options.json) {
        json_dumpf(inputs->count == 1 ? json_array_get(b->entries, 0) : b->entries, stdout,
                   JSON_INDENT(2) | JSON_REAL_PRECISION(5));
        putchar('\n');
    }
    return true;
}

static int run(int argc, char **argv)
{
    bench b = {.options = {.frames = 20}};
    app_parse(&app_bench_command, argc, argv, &b.options, &b.args);
    b.entries = json_array();
    gn_error err;
    const int status = time_all(&b, &err) ? APP_EXIT_OK : app_report(&err);
    json_decref(b.entries);
    json_decref(b.saved);
    gn_renderer_destroy(b.renderer);
    app_args_free(&app_bench_command, &b.options, &b.args);
    return status;
}

#define FIELD(name) offsetof(bench_options, name)

static const app_option options[] = {
    {"frames", 0, "N", "Timed frames, after one that is not timed. Default: 20.", APP_INT,
     FIELD(frames), 1, 1e6},
    {"json", 0, NULL, "Print JSON: an object for one input, else an array.", APP_FLAG, FIELD(json),
     0, 0},
    {"compare", 0, "FILE", "Show the change since a run saved with --json.", APP_TEXT,
     FIELD(compare), 0, 0},
    {0},
};

const app_command app_bench_command = {
    .name = "bench",
    .operands = "[INPUT...]",
    .summary = "Time frames, pass by pass.",
    .details = "A frame runs from the loaded scene to 8-bit pixels, and reuses no result of the "
               "frame before. Without input, the built-in suite is timed. Its scenes have their "
               "own cameras, and are inputs too: big-floor, dense-mesh, crowd, army, interior, "
               "small-objects, many-lights and penumbra.\n"
               "Serial is the share of a pass that one thread does alone. Balance is the share of "
               "the rest for which the average thread has work.",
    .options = options,
    .draws = true,
    .run = run,
};
