#include "app/options/options.h"

#include "app/options/groups.h"
#include "app/options/help.h"
#include "app/report.h"
#include "base/assert.h"
#include "scenes/spelling.h"
#include "scenes/staging/framing.h"
#include "scenes/sun/position.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns an option's letter, or FIRST_CODE plus its index. */
enum { MAX_OPTIONS = 128, FIRST_CODE = 256, OPERAND = 1 };

typedef struct parser {
    const app_option *options[MAX_OPTIONS];
    void *fields[MAX_OPTIONS];
    int count;
    struct option names[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS];
} parser;

static void add_option(parser *p, const app_option *option, void *base)
{
    GN_ASSERT(p->count < MAX_OPTIONS);
    /* A setting's flag may be taken back with "=false", to override a scene file. */
    const int flag_argument = option->type == APP_SETTING ? optional_argument : no_argument;
    p->options[p->count] = option;
    p->fields[p->count] = (char *)base + option->offset;
    p->names[p->count] =
        (struct option){option->name, option->value ? required_argument : flag_argument, NULL,
                        option->letter ? option->letter : FIRST_CODE + p->count};
    p->count++;
    if (option->letter) {
        char *end = p->letters + strlen(p->letters);
        end[0] = option->letter;
        end[1] = option->value ? ':' : '\0';
    }
}

static void make_parser(parser *p, const app_command *command, void *own, app_args *args)
{
    *p = (parser){.letters = "-:h"}; /* operands in their place; no messages from getopt */
    app_group group;
    for (size_t i = 0; (group = app_group_get(command, i)).title; i++)
        for (const app_option *option = group.options; option->name; option++)
            add_option(p, option, group.shared ? args : own);
    p->names[p->count] = (struct option){"help", no_argument, NULL, 'h'};
}

/* The list doubles whenever its count is a power of two. */
static bool append(app_list *list, const char *item, gn_error *err)
{
    if ((list->count & (list->count - 1)) == 0) {
        const char **items = realloc(list->items, (2 * list->count + 1) * sizeof *items);
        if (!items)
            return GN_FAIL_MEMORY(err);
        list->items = items;
    }
    list->items[list->count++] = item;
    return true;
}

static bool read_number(const app_option *option, const char *text, double *value, gn_error *err)
{
    const char *end = gn_number_parse(text, value);
    const bool whole = option->type == APP_INT;
    if (!end || *end || !(*value >= option->min && *value <= option->max) ||
        (whole && *value != floor(*value)))
        return APP_FAIL_USAGE(err, "\"%s\" is not a %s from %.10g to %.10g", text,
                              whole ? "whole number" : "number", option->min, option->max);
    return true;
}

static bool read_numbers(const app_option *option, const char *text, app_numbers *numbers,
                         gn_error *err)
{
    /* Brackets are skipped so that a matrix can be pasted from Python or JSON. */
    static const char separators[] = ", \t\n[]";
    const char *at = text + strspn(text, separators);
    for (numbers->count = 0; *at && numbers->count < option->max; numbers->count++) {
        double value;
        const char *end = gn_number_parse(at, &value);
        if (!end || !isfinite(value) || !strchr(separators, *end))
            break;
        numbers->values[numbers->count] = value;
        at = end + strspn(end, separators);
    }
    if (*at || (numbers->count != option->min && numbers->count != option->max))
        return APP_FAIL_USAGE(err, "\"%s\" is not %s. %s", text, option->value, option->help);
    return true;
}

static bool read_view(const app_option *option, const char *text, app_numbers *view, gn_error *err)
{
    int index;
    if (!isalpha((unsigned char)*text))
        return read_numbers(option, text, view, err);
    if (!gn_choose(GN_WORDS(GN_SIDE_NAMES), text, &index, err))
        return false;
    *view = (app_numbers){.values = {GN_SIDE_FRONT + index}, .count = 1};
    return true;
}

static bool read_choice(const app_option *option, const char *text, int *choice, gn_error *err)
{
    const char *word = option->value;
    for (*choice = 0; word && *word; ++*choice) {
        const size_t length = strcspn(word, "|");
        if (length == strlen(text) && strncasecmp(word, text, length) == 0)
            return true;
        word += length + (word[length] == '|');
    }
    return APP_FAIL_USAGE(err, "\"%s\" is not one of %s", text, option->value);
}

static bool add_setting(app_args *args, const char *name, const char *text, gn_error *err)
{
    gn_settings trial = {0};
    return gn_option_set(gn_option_find(name, err), &trial, text, err) &&
           append(&args->setting_names, name, err) && append(&args->setting_values, text, err);
}

static bool store(const app_option *option, void *field, const char *text, app_args *args,
                  gn_error *err)
{
    if (option->value && !*text)
        return APP_FAIL_USAGE(err, "the value is empty");
    double number;
    switch (option->type) {
    case APP_FLAG:
        *(bool *)field = true;
        return true;
    case APP_INT:
        if (!read_number(option, text, &number, err))
            return false;
        *(int *)field = (int)number;
        return true;
    case APP_NUMBER:
        return read_number(option, text, field, err);
    case APP_NUMBERS:
        return read_numbers(option, text, field, err);
    case APP_VIEW:
        return read_view(option, text, field, err);
    case APP_CHOICE:
        return read_choice(option, text, field, err);
    case APP_TEXT:
        *(const char **)field = text;
        return true;
    case APP_LIST:
        return append(field, text, err);
    default:
        return add_setting(args, option->name, text, err);
    }
}

static int find_code(const parser *p, int code)
{
    for (int i = 0; i < p->count; i++)
        if (p->names[i].val == code)
            return i;
    return -1;
}

/* getopt_long accepts any unambiguous start of a name. A guessed option would then be taken for
 * another, and every new option could change what a script means, so names must be whole. */
static bool check_whole_name(const parser *p, const app_command *command, const char *word,
                             gn_error *err)
{
    if (!word || strncmp(word, "--", 2) != 0 || !word[2])
        return true;
    const char *name = word + 2, *completion = NULL;
    const size_t length = strcspn(name, "=");
    int completions = 0;
    for (const struct option *known = p->names; known->name; known++) {
        if (strncmp(known->name, name, length) != 0)
            continue;
        if (!known->name[length])
            return true;
        completion = known->name;
        completions++;
    }
    if (completions == 1)
        return APP_FAIL_USAGE(err, "unknown option \"--%.*s\"; did you mean --%s?", (int)length,
                              name, completion);
    return APP_FAIL_USAGE(err, "unknown option \"--%.*s\"; see gnomon %s --help", (int)length, name,
                          command->name);
}

static bool take(const parser *p, const app_command *command, int code, app_args *args,
                 gn_error *err)
{
    if (code == OPERAND)
        return append(&args->operands, optarg, err);
    const bool mistaken = code == ':' || code == '?';
    const int index = find_code(p, mistaken ? optopt : code);
    if (index < 0 && optopt == 'h')
        return APP_FAIL_USAGE(err, "--help takes no value");
    if (index < 0)
        return APP_FAIL_USAGE(err, "unknown option \"-%c\"; see gnomon %s --help", optopt,
                              command->name);
    const app_option *option = p->options[index];
    if (mistaken)
        return APP_FAIL_USAGE(err, "--%s %s", option->name,
                              option->value ? "needs a value" : "takes no value");
    if (!app_option_applies(command, option))
        app_say("warning: --%s has no effect on gnomon %s", option->name, command->name);
    return store(option, p->fields[index], optarg ? optarg : "true", args, err) ||
           GN_FAIL(err, err->status, "--%s: %s", option->name, err->message);
}

/* A matrix that was wrongly given column by column has its translation in the last row. */
static bool read_pose(app_args *args, gn_error *err)
{
    const double *m = args->pose.values;
    if (args->pose.count == 16 && fabs(m[12]) + fabs(m[13]) + fabs(m[14]) > 1e-4)
        return APP_FAIL_USAGE(err, "--pose: the last row is not 0,0,0,1; write it row by row");
    gn_transform pose;
    memcpy(pose.m, m, sizeof pose.m);
    return !args->pose.count || gn_camera_set_pose(&args->posed, &pose, args->axes, err) ||
           APP_FAIL_USAGE(err, "--pose: %s", err->message);
}

/* Refuses camera options that contradict each other. */
static bool check_camera(const app_args *args, gn_error *err)
{
    const bool placed = args->eye.count || args->target.count || args->camera_up.count;
    if (args->pose.count && placed)
        return APP_FAIL_USAGE(err, "--pose cannot go with --eye, --target or --camera-up");
    if (args->view.count && (args->camera >= 0 || args->pose.count || args->eye.count))
        return APP_FAIL_USAGE(err, "--view cannot go with --camera, --eye or --pose");
    if (args->view.count && fabs(args->view.values[1]) > 90)
        return APP_FAIL_USAGE(err, "--view: the elevation runs from -90 to 90");
    if (args->intrinsics.count && (args->fov > 0 || args->orthographic || args->zoom > 0))
        return APP_FAIL_USAGE(err, "--intrinsics cannot go with --fov, --orthographic or --zoom");
    if (args->intrinsics.count && fmin(args->intrinsics.values[0], args->intrinsics.values[1]) <= 0)
        return APP_FAIL_USAGE(err, "--intrinsics: FX and FY must be above 0");
    return true;
}

static bool check_color(const char *name, const app_numbers *color, int most, gn_error *err)
{
    for (int i = 0; i < color->count; i++)
        if (color->values[i] < 0 || color->values[i] > most)
            return APP_FAIL_USAGE(err, "--%s: each channel runs from 0 to %d", name, most);
    return true;
}

static bool check_colors(const app_args *args, gn_error *err)
{
    return check_color("background", &args->background, 1, err) &&
           check_color("color", &args->color, 1, err) &&
           check_color("ambient", &args->ambient, 100, err);
}

static bool read_sun(app_args *args, gn_error *err)
{
    const gn_place place = {.latitude = args->place.values[0], .longitude = args->place.values[1]};
    if (!gn_record_check(&gn_place_record, &place, err))
        return APP_FAIL_USAGE(err, "--place: %s (the latitude comes first)", err->message);
    return !args->when || gn_moment_parse(args->when, &args->moment, err) ||
           APP_FAIL_USAGE(err, "--when: %s", err->message);
}

void app_parse(const app_command *command, int argc, char **argv, void *own, app_args *args)
{
    *args = app_args_default();
    parser p;
    make_parser(&p, command, own, args);
    gn_error err;
    bool ok = true;
    int code = 0;
    optind = 0; /* restarts getopt_long, at argv[1] */
    while (ok && (ok = check_whole_name(&p, command, argv[optind ? optind : 1], &err))) {
        code = getopt_long(argc, argv, p.letters, p.names, NULL);
        if (code == -1 || code == 'h')
            break;
        ok = take(&p, command, code, args, &err);
    }
    while (ok && optind < argc)
        ok = append(&args->operands, argv[optind++], &err);
    if (code == 'h')
        app_print_help(command);
    else if (ok && check_camera(args, &err) && check_colors(args, &err) && read_pose(args, &err) &&
             read_sun(args, &err))
        return;
    app_args_free(command, own, args);
    exit(code == 'h' ? APP_EXIT_OK : app_report(&err));
}

void app_args_free(const app_command *command, void *own, app_args *args)
{
    parser p;
    make_parser(&p, command, own, args);
    for (int i = 0; i < p.count; i++)
        if (p.options[i]->type == APP_LIST)
            free(((app_list *)p.fields[i])->items);
    free(args->operands.items);
    free(args->setting_names.items);
    free(args->setting_values.items);
}

bool app_args_has_setting(const app_args *args, const char *name)
{
    for (size_t i = 0; i < args->setting_names.count; i++)
        if (strcmp(args->setting_names.items[i], name) == 0)
            return true;
    return false;
}
