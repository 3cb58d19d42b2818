#include "plan.h"

#include "path.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool choose_format(const app_plan *plan, app_target *target, gn_error *err)
{
    if (target->kind == APP_TARGET_METADATA)
        return true;
    if (app_path_is_standard(target->pattern) && isatty(STDOUT_FILENO))
        return APP_FAIL_USAGE(err, "will not write a picture to the terminal; redirect it");
    if (target->kind == APP_TARGET_DIFFERENCE)
        return app_picture_format_of(target->pattern, &target->format, err);
    const bool named = app_format_of(target->pattern, &target->format, err);
    if (plan->format < 0 || (named && !app_file_is_stream(target->pattern)))
        return named;
    target->format = (app_format)plan->format;
    return true;
}

/* Does nothing without a pattern. */
static bool add_target(app_plan *plan, app_target target, gn_error *err)
{
    if (!target.pattern)
        return true;
    if (!choose_format(plan, &target, err))
        return false;
    plan->streams |= app_file_is_stream(target.pattern);
    plan->aov_count += target.kind == APP_TARGET_AOV;
    plan->targets[plan->target_count++] = target;
    return true;
}

static bool add_aov(app_plan *plan, const char *text, gn_error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        return APP_FAIL_USAGE(err, "--aov: \"%s\" is not NAME=FILE, as in depth=depth.npy", text);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);
    app_target target = {.pattern = equals + 1};
    if (!app_aov_parse(name, &target.aov, err))
        return APP_FAIL_USAGE(err, "--aov: %s", err->message);
    return add_target(plan, target, err);
}

static bool add_targets(app_plan *plan, gn_error *err)
{
    plan->targets = calloc(plan->aovs.count + 3, sizeof *plan->targets);
    if (!plan->targets)
        return APP_FAIL_MEMORY(err);
    const app_target picture = {.pattern = plan->output, .aov.type = app_aov_type_get(0)};
    bool ok = add_target(plan, picture, err);
    for (size_t i = 0; ok && i < plan->aovs.count; i++)
        ok = add_aov(plan, plan->aovs.items[i], err);
    return ok &&
           add_target(plan, (app_target){.kind = APP_TARGET_METADATA, .pattern = plan->metadata},
                      err) &&
           add_target(plan, (app_target){.kind = APP_TARGET_DIFFERENCE, .pattern = plan->diff},
                      err);
}

static bool read_shard(app_plan *plan, gn_error *err)
{
    const char *text = plan->shard_text ? plan->shard_text : "1/1";
    char *end;
    const long shard = strtol(text, &end, 10);
    const long count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > count)
        return APP_FAIL_USAGE(err, "--shard: \"%s\" is not K/N with K from 1 to N", text);
    plan->shard = (size_t)shard - 1;
    plan->shard_count = (size_t)count;
    return true;
}

bool app_plan_steps_depth(const app_plan *plan, const app_target *target)
{
    return plan->depth_unit > 0 && target->kind == APP_TARGET_AOV && target->format == APP_PNG &&
           target->aov.type->kind == GN_OUTPUT_DEPTH && !target->aov.type->is_map;
}

static bool check_together(const app_plan *plan, const app_args *args, gn_error *err)
{
    size_t piped = 0, stepped = 0;
    for (size_t i = 0; i < args->operands.count; i++)
        piped += app_path_is_standard(args->operands.items[i]);
    for (size_t i = 0; i < plan->target_count; i++)
        stepped += app_plan_steps_depth(plan, &plan->targets[i]);

    if (args->operands.count == 0)
        return APP_FAIL_USAGE(err, "render needs an input: a model, a scene file or an example");
    if (piped > 1)
        return APP_FAIL_USAGE(err, "standard input can be read only once");
    if (plan->target_count == 0 && !plan->reference)
        return APP_FAIL_USAGE(err, "render needs an output, such as -o picture.png");
    if (plan->depth_unit > 0 && !stepped)
        return APP_FAIL_USAGE(err, "--depth-unit needs --aov depth=FILE.png");
    if (!plan->reference && (plan->diff || plan->tolerance.channel + plan->tolerance.percent > 0))
        return APP_FAIL_USAGE(err, "--diff, --tolerance and --allow-percent need --reference");
    if (plan->resume && (plan->reference || plan->streams))
        return APP_FAIL_USAGE(err, "--resume cannot go with --reference or standard output");
    return true;
}

bool app_plan_start(app_plan *plan, const app_args *args, gn_error *err)
{
    return add_targets(plan, err) && read_shard(plan, err) && check_together(plan, args, err) &&
           app_sequence_start(&plan->sequence, args, err);
}

void app_plan_finish(app_plan *plan)
{
    free(plan->targets);
    free(plan->sequence.cameras);
}
