#include "app/view/benchmark.h"

#include "app/report.h"
#include "app/view/state/lights.h"
#include "app/view/state/vector.h"

enum { WARM_UP_FRAMES = 5, SWAY_DEGREES = 10 };

/* The camera only sways, since a full turn indoors would spend most frames behind a wall. */
static void move(viewer *viewer)
{
    state *state = &viewer->state;
    const double turn = 360.0 / viewer->options->frames;
    if (viewer->options->benchmark == APP_BENCHMARK_LIGHT && state->light_count > 0) {
        light_orbit(state, turn, 0);
    } else {
        const double phase =
            turn * ((double)viewer->frames_shown + 0.25) * DEGREE; /* it never rests */
        camera_orbit(&state->camera, &state->upright_to_world,
                     SWAY_DEGREES * turn * DEGREE * cos(phase), 0);
        state_steered(state);
    }
}

/* Runs the loop until one more frame is shown. The next movement is made while that frame is being
 * drawn, as happens during a drag. */
static bool show_frame(viewer *viewer)
{
    const size_t before = viewer->frames_shown;
    while (viewer->frames_shown == before) {
        if (viewer->scene && viewer->started_revision == viewer->state.revision)
            move(viewer);
        if (!viewer_step(viewer))
            return false;
        if (viewer->state.notice.error) {
            viewer->status = APP_EXIT_FAILURE;
            return false;
        }
    }
    return true;
}

void benchmark_run(viewer *viewer)
{
    const int frames = viewer->options->frames;
    double start = 0, draw_ms = 0, present_ms = 0, slowest_ms = 0, pass_ms[GN_PASS_COUNT] = {0};
    viewer->benchmarking = true;
    for (int i = -WARM_UP_FRAMES; i < frames; i++) {
        const double before = gn_now_ms();
        start = i == 0 ? before : start;
        if (!show_frame(viewer))
            return;
        if (i < 0)
            continue;
        draw_ms += viewer->shown->ms;
        for (gn_pass pass = 0; pass < GN_PASS_COUNT; pass++)
            pass_ms[pass] += viewer->shown->stats.passes[pass].ms;
        present_ms += viewer->present_cost_ms;
        slowest_ms = fmax(slowest_ms, gn_now_ms() - before);
    }
    printf("{\"frames_per_second\": %.1f, \"slowest_frame_ms\": %.2f, \"draw_ms\": %.2f, "
           "\"present_ms\": %.2f, \"frames\": %d, \"width\": %d, \"height\": %d, \"passes_ms\": {",
           1e3 * frames / (gn_now_ms() - start), slowest_ms, draw_ms / frames, present_ms / frames,
           frames, viewer->state.width, viewer->state.height);
    for (gn_pass pass = 0; pass < GN_PASS_COUNT; pass++)
        printf("%s\"%s\": %.2f", pass ? ", " : "", gn_pass_name(pass), pass_ms[pass] / frames);
    puts("}}");
}
