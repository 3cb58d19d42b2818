#include "app/view/files/loader.h"

#include "app/input/input.h"
#include "app/report.h"

#include <errno.h>

static void warn(void *context, const char *message)
{
    load *load = context;
    app_say("warning: %s", message);
    if (load->warning_count++ == 0)
        SDL_strlcpy(load->warning, message, sizeof load->warning);
}

static void read_input(void *context)
{
    load *load = context;
    const struct timespec since = watch_now();
    app_args args = *load->args;
    const model_choices *choices = &load->choices;
    args.animation = choices->animation.text[0] ? choices->animation.text : NULL;
    args.variant = choices->variant.text[0] ? choices->variant.text : NULL;
    args.up = choices->up;
    args.color = choices->color;
    args.points = choices->points;
    load->scene = app_load(&args, load->input.text, warn, load, &load->err);
    const gn_scene_info info = load->scene ? gn_scene_get_info(load->scene) : (gn_scene_info){0};
    if (info.file_count > 0 && !(load->watch = watch_create(info.files, info.file_count, since))) {
        gn_error cause;
        gn_error_set(&cause, GN_ERR_SYSTEM, "cannot watch the files (%s); R reloads them",
                     strerror(errno));
        warn(load, cause.message);
    }
}

static void start_next(loader *loader)
{
    if (loader->worker.busy)
        return;
    loader->load = (load){.args = loader->load.args,
                          .input = loader->next,
                          .reason = loader->next_reason,
                          .choices = loader->next_choices};
    loader->next.text[0] = '\0';
    worker_start(&loader->worker, read_input, &loader->load);
}

static void request(loader *loader, const char *input, reason reason, const model_choices *choices)
{
    app_path_format(&loader->next, "%s", input);
    loader->next_reason = reason;
    loader->next_choices = *choices;
    start_next(loader);
}

static bool append(loader *loader, const char *input, gn_error *err)
{
    char **inputs = reallocarray(loader->inputs, loader->count + 1, sizeof *inputs);
    loader->inputs = inputs ? inputs : loader->inputs;
    if (!inputs || !(inputs[loader->count] = strdup(input)))
        return GN_FAIL_MEMORY(err);
    loader->count++;
    return true;
}

bool loader_create(loader *loader, const app_args *args, gn_error *err)
{
    *loader = (struct loader){.load.args = args};
    if (!worker_create(&loader->worker, "load", err))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < args->operands.count; i++)
        ok = append(loader, args->operands.items[i], err);
    for (size_t i = 0; ok && args->operands.count == 0 && gn_example_get(i); i++)
        ok = append(loader, gn_example_get(i)->name, err);
    return ok;
}

static void discard(load *load)
{
    gn_scene_destroy(load->scene);
    watch_destroy(load->watch);
}

void loader_destroy(loader *loader)
{
    if (worker_collect(&loader->worker, true))
        discard(&loader->load);
    worker_destroy(&loader->worker);
    for (size_t i = 0; i < loader->count; i++)
        free(loader->inputs[i]);
    free(loader->inputs);
}

void loader_step(loader *loader, int direction)
{
    loader->current = (loader->current + loader->count + (size_t)direction) % loader->count;
    const app_args *args = loader->load.args;
    model_choices choices = {.up = args->up, .color = args->color, .points = args->points};
    app_path_format(&choices.animation, "%s", args->animation ? args->animation : "");
    app_path_format(&choices.variant, "%s", args->variant ? args->variant : "");
    request(loader, loader->inputs[loader->current], NEW_INPUT, &choices);
}

void loader_reload(loader *loader, const char *shown, reason reason, const model_choices *choices)
{
    const bool leaving = loader->next.text[0]
                             ? loader->next_reason == NEW_INPUT
                             : loader->worker.busy && loader->load.reason == NEW_INPUT;
    if (leaving)
        return;
    if (shown[0])
        request(loader, shown, reason, choices);
    else
        loader_step(loader, 0);
}

bool loader_open(loader *loader, const char *input, gn_error *err)
{
    if (!append(loader, input, err))
        return false;
    loader->current = loader->count - 1;
    loader_step(loader, 0);
    return true;
}

const load *loader_collect(loader *loader)
{
    if (!worker_collect(&loader->worker, false))
        return NULL;
    if (!loader->next.text[0])
        return &loader->load;
    discard(&loader->load);
    start_next(loader);
    return NULL;
}
