#include "bench/results.h"

#include "app/report.h"
#include "base/memory.h"
#include "base/platform/host.h"

#include <stdio.h>

static const char *row_name(int pass)
{
    return pass < GN_PASS_COUNT ? gn_pass_name((gn_pass)pass) : "frame";
}

static bool set_row(json_t *entry, const char *table, int pass, double value)
{
    return json_object_set_new(json_object_get(entry, table), row_name(pass), json_real(value)) ==
           0;
}

json_t *results_entry(const char *name, const gn_frame_desc *frame, int frames, const timing *time)
{
    json_t *entry = json_pack(
        "{s:s, s:{s:f, s:f, s:f}, s:{}, s:{}, s:{}, s:s, s:i, s:I, s:i, s:i, s:i, s:s, s:s}",
        "name", app_printable(name).text, "frame_ms", "min", time->frame_ms.min, "median",
        time->frame_ms.median, "p95", time->frame_ms.p95, "passes_ms", "serial_share",
        "load_balance", "isa", gn_isa_name(time->isa), "threads", time->threads, "triangles",
        (json_int_t)gn_scene_get_info(frame->scene).triangle_count, "width", frame->settings.width,
        "height", frame->settings.height, "frames", frames, "processor",
        gn_host_get_processor().name, "version", gn_version());
    for (int pass = 0; entry && pass <= GN_PASS_COUNT; pass++) {
        const timing_pass *row = &time->passes[pass];
        if ((pass < GN_PASS_COUNT && !set_row(entry, "passes_ms", pass, row->ms)) ||
            !set_row(entry, "serial_share", pass, row->serial) ||
            !set_row(entry, "load_balance", pass, row->balance)) {
            json_decref(entry);
            return NULL;
        }
    }
    return entry;
}

static const char *text(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

static double number(const json_t *entry, const char *key)
{
    return json_number_value(json_object_get(entry, key));
}

static double cell(const json_t *entry, const char *table, const char *row)
{
    return number(json_object_get(entry, table), row);
}

static double row_ms(const json_t *entry, int pass)
{
    return pass < GN_PASS_COUNT ? cell(entry, "passes_ms", row_name(pass))
                                : cell(entry, "frame_ms", "median");
}

json_t *results_load(const char *path, gn_error *err)
{
    json_error_t problem;
    json_t *saved = json_load_file(path, 0, &problem);
    if (!saved) {
        if (problem.line > 0)
            gn_error_set(err, GN_ERR_INPUT, "%s:%d: %s", path, problem.line, problem.text);
        else
            gn_error_set(err, GN_ERR_INPUT, "%s", problem.text);
        return NULL;
    }
    if (json_is_object(saved))
        saved = json_pack("[o]", saved);
    bool valid = json_array_size(saved) > 0;
    for (size_t i = 0; valid && i < json_array_size(saved); i++) {
        const json_t *entry = json_array_get(saved, i);
        valid = text(entry, "name") && row_ms(entry, GN_PASS_COUNT) > 0;
    }
    if (valid)
        return saved;
    json_decref(saved);
    gn_error_set(err, GN_ERR_INPUT, "%s: not the output of `gnomon bench --json`", path);
    return NULL;
}

/* Times compare only for the same scene at the same size. */
static const json_t *find_match(const json_t *entry, const json_t *saved)
{
    static const char *const keys[] = {"name", "triangles", "width", "height"};
    for (size_t i = 0; i < json_array_size(saved); i++) {
        const json_t *candidate = json_array_get(saved, i);
        bool same = true;
        for (size_t k = 0; k < GN_COUNT(keys); k++)
            same &=
                json_equal(json_object_get(entry, keys[k]), json_object_get(candidate, keys[k]));
        if (same)
            return candidate;
    }
    return NULL;
}

void results_print_heading(const json_t *entry, const json_t *saved)
{
    printf("%s, %s, threads: %.0f, frames: %.0f\n\n", text(entry, "processor"), text(entry, "isa"),
           number(entry, "threads"), number(entry, "frames"));
    printf("  %-12s %10s %8s %8s%s\n", "pass", "median ms", "serial", "balance",
           saved ? "   saved ms   change" : "");
}

void results_print(const json_t *entry, const json_t *saved)
{
    const json_t *match = find_match(entry, saved);
    printf("\n%s: %.0fx%.0f, %.0f triangles; min %.2f ms, p95 %.2f ms%s\n", text(entry, "name"),
           number(entry, "width"), number(entry, "height"), number(entry, "triangles"),
           cell(entry, "frame_ms", "min"), cell(entry, "frame_ms", "p95"),
           saved && !match ? "; not in the saved run" : "");
    for (int pass = 0; pass <= GN_PASS_COUNT; pass++) {
        const char *name = row_name(pass);
        const double ms = row_ms(entry, pass), before = row_ms(match, pass);
        printf("  %-12s %10.2f %7.0f%% %7.0f%%", name, ms, 100 * cell(entry, "serial_share", name),
               100 * cell(entry, "load_balance", name));
        if (before > 0)
            printf(" %10.2f %+7.0f%%", before, 100 * (ms / before - 1));
        putchar('\n');
    }
    fflush(stdout);
}
