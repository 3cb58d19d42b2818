/* `gnomon compare`: a sheet of one frame under several shadow settings, each timed and measured
 * against exact shadows. */
#include "app/commands/commands.h"
#include "app/commands/difference.h"
#include "app/commands/sheet_command.h"
#include "app/pictures/aov.h"
#include "app/pictures/canvas.h"
#include "app/report.h"
#include "base/memory.h"

#include <ctype.h>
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

enum { TIMED_FRAMES = 3, ZOOM = 4, BORDER = 2 };
static const app_color HIGHLIGHT = 0xffc53dff;

/* A word ends at a space or a comma, but not at a comma before a number, as in "section=0,1,0,2".
 */
static int word_length(const char *text)
{
    size_t length = strcspn(text, " ,");
    while (text[length] == ',') {
        const char *next = text + length + 1;
        if (!isdigit((unsigned char)next[strspn(next, "+-.")]))
            break;
        length += 1 + strcspn(next, " ,");
    }
    return (int)length;
}

/* Applies words such as "shadows=hard" or "--shadow-back-faces", between spaces or commas. */
static bool apply(const char *variant, gn_settings *settings, gn_error *err)
{
    for (const char *at = variant; *(at += strspn(at, " ,-"));) {
        char word[128];
        const int length = word_length(at);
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

static bool check(const app_sheet_command *cmd, gn_error *err)
{
    if (cmd->variants.count >= APP_MAX_PANELS)
        return GN_FAIL(err, GN_ERR_LIMIT, "--with: at most %d fit a sheet", APP_MAX_PANELS - 1);
    for (size_t i = 0; i < cmd->variants.count; i++)
        if (!apply(cmd->variants.items[i], &(gn_settings){0}, err))
            return false;
    return true;
}

/* One variant's pictures and its fastest frame. */
typedef struct trial {
    app_layer color, shadow;
    double ms;
} trial;

static bool run_trial(const app_sheet_command *cmd, const char *variant, trial *t, gn_error *err)
{
    gn_frame_stats stats;
    gn_frame_desc frame = cmd->frame;
    frame.stats = &stats;
    if (!apply(variant, &frame.settings, err) || !app_aov_parse("color", &t->color.aov, err) ||
        !app_aov_parse("shadow", &t->shadow.aov, err))
        return false;
    t->shadow.aov.light = cmd->light;
    if (!app_render_layers(cmd->renderer, &frame, &t->shadow, 1, err))
        return false;
    t->ms = INFINITY;
    for (int i = 0; i < TIMED_FRAMES && (i == 0 || t->ms < 200); i++) {
        if (!app_render_layers(cmd->renderer, &frame, &t->color, 1, err))
            return false;
        t->ms = fmin(t->ms, stats.ms);
    }
    return true;
}

static bool add_panel(app_sheet_command *cmd, const char *variant, trial *t, const trial *exact,
                      gn_error *err)
{
    app_difference shadow, color;
    if (!app_compare(&t->shadow.image, &exact->shadow.image, WRONG, &shadow, NULL, err) ||
        !app_compare(&t->color.image, &exact->color.image, WRONG, &color, NULL, err))
        return false;
    app_panel *panel = &cmd->sheet.panels[cmd->sheet.count++];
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
    fprintf(app_file_is_stream(cmd->output) ? stderr : stdout, "%-48s %s\n",
            app_printable(panel->title).text, panel->caption);
    return true;
}

/* ---- The enlarged detail ---- */

static const uint8_t *row_in(const gn_image *image, app_rect rect, int y)
{
    return (const uint8_t *)image->pixels + 4 * ((size_t)(rect.y + y) * image->width + rect.x);
}

/* The sum of absolute differences within `rect`. */
static uint64_t sum_differences(const gn_image *a, const gn_image *b, app_rect rect)
{
    uint64_t sum = 0;
    for (int y = 0; y < rect.height; y++) {
        const uint8_t *first = row_in(a, rect, y), *second = row_in(b, rect, y);
        for (int x = 0; x < 4 * rect.width; x++)
            sum += (uint64_t)abs(first[x] - second[x]);
    }
    return sum;
}

/* How much the panels differ within `rect` from the last panel, which is the reference. */
static uint64_t disagreement(const app_sheet *sheet, app_rect rect)
{
    const gn_image *exact = &sheet->panels[sheet->count - 1].image;
    uint64_t sum = 0;
    for (int i = 0; i + 1 < sheet->count; i++)
        sum += sum_differences(&sheet->panels[i].image, exact, rect);
    return sum;
}

static app_rect find_detail(const app_sheet *sheet, int width, int height)
{
    const gn_image *image = &sheet->panels[0].image;
    app_rect best = {(image->width - width) / 2, (image->height - height) / 2, width, height};
    uint64_t most = 0;
    for (int y = 0; y + height <= image->height; y += height / 2) {
        for (int x = 0; x + width <= image->width; x += width / 4) {
            const app_rect rect = {x, y, width, height};
            const uint64_t sum = disagreement(sheet, rect);
            best = sum > most ? rect : best;
            most = sum > most ? sum : most;
        }
    }
    return best;
}

static void outline(gn_image *image, app_rect r, int width)
{
    app_fill(image, (app_rect){r.x - width, r.y - width, r.width + 2 * width, width}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x - width, r.y + r.height, r.width + 2 * width, width}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x - width, r.y, width, r.height}, HIGHLIGHT);
    app_fill(image, (app_rect){r.x + r.width, r.y, width, r.height}, HIGHLIGHT);
}

/* Lengthens a picture by a strip that shows `detail` enlarged. */
static bool append_detail(gn_image *picture, app_rect detail, gn_error *err)
{
    const app_rect whole = {0, 0, picture->width, picture->height};
    const app_rect strip = {(whole.width - ZOOM * detail.width) / 2, whole.height + BORDER,
                            ZOOM * detail.width, ZOOM * detail.height};
    gn_image crop = {0}, longer = {.width = whole.width,
                                   .height = strip.y + strip.height + BORDER,
                                   .channels = 4};
    const bool ok = app_image_crop(picture, detail, &crop, err) && gn_image_alloc(&longer, err);
    if (ok) {
        app_fill(&longer, (app_rect){0, 0, longer.width, longer.height}, HIGHLIGHT);
        app_fill(&longer, whole, APP_SHEET_BACKDROP);
        app_fill(&longer, strip, APP_SHEET_BACKDROP);
        app_blit(&longer, whole, picture);
        app_blit(&longer, strip, &crop);
        outline(&longer, detail, 1);
        app_image_replace(picture, longer);
    }
    free(crop.pixels);
    return ok;
}

/* Enlarges, under every panel, the part in which they differ most. */
static bool add_details(app_sheet *sheet, gn_error *err)
{
    const gn_image *first = &sheet->panels[0].image;
    const int width = (first->width - 2 * BORDER) / ZOOM, height = first->height / (2 * ZOOM);
    if (width < 16 || height < 16)
        return true;
    const app_rect detail = find_detail(sheet, width, height);
    for (int i = 0; i < sheet->count; i++)
        if (!append_detail(&sheet->panels[i].image, detail, err))
            return false;
    sheet->row_height = first->height;
    return true;
}

static void free_trial(trial *t)
{
    free(t->color.image.pixels);
    free(t->shadow.image.pixels);
}

static bool fill(app_sheet_command *cmd, gn_error *err)
{
    const app_list variants =
        cmd->variants.count ? cmd->variants : (app_list){CLASSICS, GN_COUNT(CLASSICS)};
    trial exact = {0}, t = {0};
    bool ok = run_trial(cmd, EXACT, &exact, err);
    for (size_t i = 0; ok && i < variants.count; i++)
        ok = run_trial(cmd, variants.items[i], &t, err) &&
             add_panel(cmd, variants.items[i], &t, &exact, err);
    ok = ok && add_panel(cmd, EXACT, &exact, &exact, err);
    free_trial(&t);
    free_trial(&exact);

    app_sheet *sheet = &cmd->sheet;
    sheet->columns = sheet->count <= 3 ? sheet->count : (int)ceil(sqrt(sheet->count));
    snprintf(sheet->title, sizeof sheet->title, "Shadow settings for %s", cmd->name);
    snprintf(sheet->subtitle, sizeof sheet->subtitle,
             "Frames of %d × %d. A pixel is wrong if light %d's visibility is more than a tenth "
             "from the exact one. The marked part is where the settings differ most.",
             cmd->frame.settings.width, cmd->frame.settings.height, cmd->light);
    return ok && add_details(sheet, err);
}

static int run(int argc, char **argv)
{
    return app_sheet_command_run(&app_compare_command, argc, argv, check, fill);
}

static const app_option OPTIONS[] = {
    APP_SHEET_OPTIONS,
    {"with", 0, "SETTINGS",
     "A panel with these picture and shadow options, as in \"shadows=pcf shadow-size=512\". "
     "Repeatable. Default: five common choices.",
     APP_LIST, offsetof(app_sheet_command, variants), 0, 0},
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
