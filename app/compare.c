#include "aov.h"
#include "canvas.h"
#include "commands.h"
#include "difference.h"
#include "report.h"
#include "study.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *CLASSICS[] = {
    "shadows=hard shadow-size=512",
    "shadows=pcf shadow-size=512",
    "shadows=variance shadow-size=1024",
    "shadows=pcf shadow-size=2048",
    "shadows=auto shadow-size=auto shadow-bias=auto",
};
static const char EXACT[] = "shadows=exact";

/* A pixel is wrong if its visibility is off by more than a tenth. */
static const app_tolerance WRONG = {.channel = 25};

enum { TIMED_FRAMES = 3, ZOOM = 4 };
static const app_color HIGHLIGHT = 0xffc53dff;

/* Applies words such as "shadows=hard" or "--shadow-back-faces", between spaces or commas. */
static bool apply(const char *variant, gn_settings *settings, gn_error *err)
{
    for (const char *at = variant; *(at += strspn(at, " ,-"));) {
        char word[128];
        const int length = (int)strcspn(at, " ,");
        snprintf(word, sizeof word, "%.*s", length, at);
        at += length;
        char *value = word;
        const gn_option *option = gn_option_find(strsep(&value, "="), err);
        if (!option)
            return APP_FAIL_USAGE(err, "--with: %s; write NAME=VALUE", err->message);
        if (option->kind == GN_OPTION_RESOLUTION)
            return APP_FAIL_USAGE(err, "--with: the panels share one resolution");
        if (!gn_option_set(option, settings, value ? value : "true", err))
            return APP_FAIL_USAGE(err, "--with: %s=VALUE: %s", option->name, err->message);
    }
    return true;
}

static bool check(const app_study *study, gn_error *err)
{
    if (study->variants.count >= APP_MAX_PANELS)
        return APP_FAIL(err, GN_ERR_LIMIT, "--with: at most %d fit a sheet", APP_MAX_PANELS - 1);
    for (size_t i = 0; i < study->variants.count; i++)
        if (!apply(study->variants.items[i], &(gn_settings){0}, err))
            return false;
    return true;
}

/* One variant's pictures and its fastest frame. */
typedef struct trial {
    app_layer color, shadow;
    double ms;
} trial;

static bool run_trial(const app_study *study, const char *variant, trial *t, gn_error *err)
{
    gn_frame_stats stats;
    gn_frame_desc frame = study->frame;
    frame.stats = &stats;
    if (!apply(variant, &frame.settings, err) || !app_aov_parse("color", &t->color.aov, err) ||
        !app_aov_parse("shadow", &t->shadow.aov, err))
        return false;
    t->shadow.aov.light = study->light;
    if (!app_draw(study->renderer, &frame, &t->shadow, 1, err))
        return false;
    t->ms = INFINITY;
    for (int i = 0; i < TIMED_FRAMES && (i == 0 || t->ms < 200); i++) {
        if (!app_draw(study->renderer, &frame, &t->color, 1, err))
            return false;
        t->ms = fmin(t->ms, stats.ms);
    }
    return true;
}

static bool add_panel(app_study *study, const char *variant, trial *t, const trial *exact,
                      gn_error *err)
{
    app_difference shadow, color;
    if (!app_compare(&t->shadow.image, &exact->shadow.image, WRONG, &shadow, NULL, err) ||
        !app_compare(&t->color.image, &exact->color.image, WRONG, &color, NULL, err))
        return false;
    app_panel *panel = &study->sheet.panels[study->sheet.count++];
    snprintf(panel->title, sizeof panel->title, "%s", variant);
    if (t == exact)
        snprintf(panel->caption, sizeof panel->caption, "%.1f ms  ·  the reference", t->ms);
    else
        snprintf(panel->caption, sizeof panel->caption,
                 "%.1f ms  ·  %.2f%% of pixels wrong  ·  PSNR %.1f dB", t->ms,
                 100 * (double)shadow.count / (double)app_image_pixel_count(&t->shadow.image),
                 color.psnr);
    panel->image = t->color.image;
    t->color.image.pixels = NULL;
    fprintf(app_file_is_stream(study->output) ? stderr : stdout, "%-48s %s\n", panel->title,
            panel->caption);
    return true;
}

/* ---- The enlarged detail ---- */

static const uint8_t *row_in(const app_image *image, app_rect rect, int y)
{
    return (const uint8_t *)image->pixels + 4 * ((size_t)(rect.y + y) * image->width + rect.x);
}

/* Between `rect` in `a` and the same, moved right by `shift`, in `b`. */
static uint64_t sum_differences(const app_image *a, const app_image *b, app_rect rect, int shift)
{
    uint64_t sum = 0;
    for (int y = 0; y < rect.height; y++) {
        const uint8_t *first = row_in(a, rect, y), *second = row_in(b, rect, y) + 4 * shift;
        for (int x = 0; x < 4 * rect.width; x++)
            sum += (uint64_t)abs(first[x] - second[x]);
    }
    return sum;
}

/* How far the panels are from the last, which is the reference. */
static uint64_t disagreement(const app_sheet *sheet, app_rect rect)
{
    const app_image *exact = &sheet->panels[sheet->count - 1].image;
    uint64_t sum = 0;
    for (int i = 0; i + 1 < sheet->count; i++)
        sum += sum_differences(&sheet->panels[i].image, exact, rect, 0);
    return sum;
}

static app_rect find_detail(const app_sheet *sheet, int side)
{
    const app_image *image = &sheet->panels[0].image;
    app_rect best = {(image->width - side) / 2, (image->height - side) / 2, side, side};
    uint64_t most = 0;
    for (int y = 0; y + side <= image->height; y += side / 2) {
        for (int x = 0; x + side <= image->width; x += side / 2) {
            const app_rect rect = {x, y, side, side};
            const uint64_t sum = disagreement(sheet, rect);
            best = sum > most ? rect : best;
            most = sum > most ? sum : most;
        }
    }
    return best;
}

/* The plainest corner that leaves the detail itself in view. */
static app_rect place_inset(const app_image *image, app_rect detail)
{
    const int side = ZOOM * detail.width, margin = detail.width / 4;
    app_rect best = {margin, margin, side, side};
    uint64_t least = UINT64_MAX;
    for (int corner = 0; corner < 4; corner++) {
        const app_rect r = {corner % 2 ? image->width - margin - side : margin,
                            corner / 2 ? image->height - margin - side : margin, side, side};
        const bool covers = r.x < detail.x + detail.width && detail.x < r.x + side &&
                            r.y < detail.y + detail.height && detail.y < r.y + side;
        const uint64_t edges = covers ? UINT64_MAX : sum_differences(image, image, r, 1);
        best = edges < least ? r : best;
        least = edges < least ? edges : least;
    }
    return best;
}

static void outline(app_image *image, app_rect r, int width)
{
    app_fill(image, (app_rect){r.x - width, r.y - width, r.width + 2 * width, width}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x - width, r.y + r.height, r.width + 2 * width, width}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x - width, r.y, width, r.height}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x + r.width, r.y, width, r.height}, HIGHLIGHT);
}

/* Enlarges, in a corner of every panel, the square in which they differ most. */
static bool add_details(app_sheet *sheet, gn_error *err)
{
    const int width = sheet->panels[0].image.width, height = sheet->panels[0].image.height;
    const int side = (width < height ? width : height) / (2 * ZOOM);
    if (side < 16)
        return true;
    const app_rect detail = find_detail(sheet, side);
    const app_rect inset = place_inset(&sheet->panels[0].image, detail);
    for (int i = 0; i < sheet->count; i++) {
        app_image *image = &sheet->panels[i].image, crop;
        if (!app_image_crop(image, detail, &crop, err))
            return false;
        outline(image, detail, 1);
        app_fill(image, inset, 0xffffffff);
        app_blit(image, inset, &crop);
        outline(image, inset, 2);
        free(crop.pixels);
    }
    return true;
}

static void free_trial(trial *t)
{
    free(t->color.image.pixels);
    free(t->shadow.image.pixels);
}

static bool fill(app_study *study, gn_error *err)
{
    const app_list variants =
        study->variants.count ? study->variants : (app_list){CLASSICS, APP_COUNT(CLASSICS)};
    trial exact = {0}, t = {0};
    bool ok = run_trial(study, EXACT, &exact, err);
    for (size_t i = 0; ok && i < variants.count; i++)
        ok = run_trial(study, variants.items[i], &t, err) &&
             add_panel(study, variants.items[i], &t, &exact, err);
    ok = ok && add_panel(study, EXACT, &exact, &exact, err);
    free_trial(&t);
    free_trial(&exact);

    app_sheet *sheet = &study->sheet;
    sheet->columns = sheet->count <= 3 ? sheet->count : (int)ceil(sqrt(sheet->count));
    snprintf(sheet->title, sizeof sheet->title, "Shadow settings for %s", study->name);
    snprintf(sheet->subtitle, sizeof sheet->subtitle,
             "Frames of %d × %d. A pixel is wrong if light %d's visibility is more than a tenth "
             "from the exact one. Insets show where the settings differ most.",
             study->frame.settings.width, study->frame.settings.height, study->light);
    return ok && add_details(sheet, err);
}

static int run(int argc, char **argv)
{
    return app_study_run(&app_compare_command, argc, argv, check, fill);
}

static const app_option OPTIONS[] = {
    APP_STUDY_OPTIONS,
    {"with", 0, "SETTINGS",
     "A panel with these picture and shadow options, as in \"shadows=pcf shadow-size=512\". "
     "Repeatable. Default: five common choices.",
     APP_LIST, offsetof(app_study, variants), 0, 0},
    {0},
};

const app_command app_compare_command = {
    .name = "compare",
    .operands = "INPUT -o FILE",
    .summary = "Write a sheet of one scene under several shadow settings.",
    .details = "Each panel states its time and its error against exact shadows, which come last. "
               "The same figures go to standard output. --resolution sets the size of one panel.",
    .options = OPTIONS,
    .draws = true,
    .run = run,
};
