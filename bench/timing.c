#include "bench/timing.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/scalar.h"

#include <stdlib.h>

timing_spread timing_spread_of(double *ms, size_t count)
{
    qsort(ms, count, sizeof *ms, gn_compare_doubles);
    return (timing_spread){.min = ms[0],
                           .median = (ms[(count - 1) / 2] + ms[count / 2]) / 2,
                           .p95 = ms[(95 * count + 99) / 100 - 1]};
}

static void add_stats(gn_pass_stats *sum, const gn_pass_stats *stats)
{
    sum->ms += stats->ms;
    sum->serial_ms += stats->serial_ms;
    sum->busy_ms += stats->busy_ms;
}

timing_pass timing_pass_of(const gn_pass_stats *frames, size_t count, int threads, double *scratch)
{
    gn_pass_stats sum = {0};
    for (size_t i = 0; i < count; i++) {
        scratch[i] = frames[i].ms;
        add_stats(&sum, &frames[i]);
    }
    const double offered_ms = (sum.ms - sum.serial_ms) * threads;
    return (timing_pass){.ms = timing_spread_of(scratch, count).median,
                         .serial = sum.ms > 0 ? sum.serial_ms / sum.ms : 0,
                         .balance = offered_ms > 0 ? sum.busy_ms / offered_ms : 1};
}

/* Fills in one entry of each pass's row of `count`, and of a last row for the whole frame. */
static void record(gn_pass_stats *column, size_t count, const gn_frame_stats *stats, double ms)
{
    gn_pass_stats *whole = &column[GN_PASS_COUNT * count];
    for (size_t pass = 0; pass < GN_PASS_COUNT; pass++) {
        column[pass * count] = stats->passes[pass];
        add_stats(whole, &stats->passes[pass]);
    }
    whole->serial_ms += ms - whole->ms; /* what no pass accounts for */
    whole->ms = ms;
}

bool timing_run(gn_renderer *renderer, gn_frame_desc frame, size_t count, timing *result,
                gn_error *err)
{
    gn_frame_stats stats = {0};
    frame.stats = &stats;
    gn_pass_stats *rows = calloc(count, (GN_PASS_COUNT + 1) * sizeof *rows);
    double *ms = calloc(count, sizeof *ms);
    bool ok = rows && ms ? gn_render(renderer, &frame, err) : GN_FAIL_MEMORY(err);
    for (size_t i = 0; ok && i < count; i++) {
        const double start = gn_now_ms();
        ok = gn_render(renderer, &frame, err);
        ms[i] = gn_now_ms() - start;
        record(&rows[i], count, &stats, ms[i]);
    }
    if (ok) {
        *result = (timing){
            .frame_ms = timing_spread_of(ms, count), .isa = stats.isa, .threads = stats.threads};
        for (size_t pass = 0; pass <= GN_PASS_COUNT; pass++)
            result->passes[pass] = timing_pass_of(&rows[pass * count], count, stats.threads, ms);
    }
    free(rows);
    free(ms);
    return ok;
}
