#include "app/batch/render_options.h"

#include "app/batch/pattern.h"
#include "app/report.h"

#include <stdlib.h>
#include <string.h>

static bool choose_format(const app_render_options *options, app_output *output, gn_error *err)
{
    if (output->kind == APP_OUTPUT_METADATA || output->kind == APP_OUTPUT_ANNOTATIONS)
        return true;
    if (!app_file_check_not_terminal(output->pattern, err))
        return false;
    if (output->kind == APP_OUTPUT_DIFFERENCE)
        return app_picture_format_of(output->pattern, &output->format, err);
    const bool named = app_format_of(output->pattern, &output->format, err);
    if (options->format < 0 || (named && !app_file_is_stream(output->pattern)))
        return named;
    output->format = (gn_image_format)(GN_IMAGE_PNG + options->format);
    return true;
}

/* Does nothing without a pattern. */
static bool add_output(app_render_options *options, app_output output, gn_error *err)
{
    if (!output.pattern)
        return true;
    if (!choose_format(options, &output, err))
        return false;
    options->streams |= app_file_is_stream(output.pattern);
    options->aov_count += output.kind == APP_OUTPUT_AOV;
    options->outputs[options->output_count++] = output;
    return true;
}

static bool add_aov(app_render_options *options, const char *text, gn_error *err)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        return APP_FAIL_USAGE(err, "--aov: \"%s\" is not NAME=FILE, as in depth=depth.npy", text);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);
    app_output output = {.pattern = equals + 1};
    if (!app_aov_parse(name, &output.aov, err))
        return APP_FAIL_USAGE(err, "--aov: %s", err->message);
    return add_output(options, output, err);
}

static bool add_annotations(app_render_options *options, gn_error *err)
{
    if (!options->coco)
        return true;
    const char *picture = options->picture;
    if (!picture || app_file_is_stream(picture))
        return APP_FAIL_USAGE(err, "--coco needs pictures in files, as from -o '{frame}.png'");
    if (app_pattern_has_fields(options->coco))
        return APP_FAIL_USAGE(err,
                              "--coco writes one file for all frames, so its name takes no fields");
    const char *name = gn_path_name(picture);
    if (!app_path_format(&options->annotations, "%.*s.gnomon/%s.json", (int)(name - picture),
                         picture, name))
        return APP_FAIL_USAGE(err, "the name is too long: %s", picture);
    return add_output(
        options, (app_output){.kind = APP_OUTPUT_ANNOTATIONS, .pattern = options->annotations.text},
        err);
}

static bool add_outputs(app_render_options *options, gn_error *err)
{
    options->outputs = calloc(options->aovs.count + 4, sizeof *options->outputs);
    if (!options->outputs)
        return GN_FAIL_MEMORY(err);
    const app_output picture = {.pattern = options->picture, .aov.type = app_aov_type_get(0)};
    bool ok = add_output(options, picture, err);
    for (size_t i = 0; ok && i < options->aovs.count; i++)
        ok = add_aov(options, options->aovs.items[i], err);
    return ok &&
           add_output(options,
                      (app_output){.kind = APP_OUTPUT_METADATA, .pattern = options->metadata},
                      err) &&
           add_annotations(options, err) &&
           add_output(options,
                      (app_output){.kind = APP_OUTPUT_DIFFERENCE, .pattern = options->diff}, err);
}

static bool read_shard(app_render_options *options, gn_error *err)
{
    const char *text = options->shard_text ? options->shard_text : "1/1";
    char *end;
    const long shard = strtol(text, &end, 10);
    const long count = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > count || count > INT_MAX)
        return APP_FAIL_USAGE(err, "--shard: \"%s\" is not K/N with K from 1 to N", text);
    options->shard = (size_t)shard - 1;
    options->shard_count = (size_t)count;
    return true;
}

bool app_output_is_quantized_depth(const app_render_options *options, const app_output *output)
{
    return options->depth_unit > 0 && output->kind == APP_OUTPUT_AOV &&
           output->format == GN_IMAGE_PNG && output->aov.type->kind == GN_OUTPUT_DEPTH &&
           !output->aov.type->is_map;
}

bool app_output_has_legend(const app_render_options *options, const app_output *output)
{
    return options->legend && output->kind == APP_OUTPUT_AOV &&
           (output->aov.type->is_map || output->aov.type->kind == GN_OUTPUT_DEPTH) &&
           !app_format_is_data(output->format) && !app_output_is_quantized_depth(options, output);
}

static bool check_together(const app_render_options *options, const app_args *args, gn_error *err)
{
    size_t piped = 0, quantized = 0, legends = 0;
    for (size_t i = 0; i < args->operands.count; i++)
        piped += app_path_is_standard(args->operands.items[i]);
    for (size_t i = 0; i < options->output_count; i++) {
        quantized += app_output_is_quantized_depth(options, &options->outputs[i]);
        legends += app_output_has_legend(options, &options->outputs[i]);
    }

    if (args->operands.count == 0)
        return APP_FAIL_USAGE(err, "render needs an input: a model, a scene file or an example");
    if (piped > 1)
        return APP_FAIL_USAGE(err, "standard input can be read only once");
    if (options->output_count == 0 && !options->reference)
        return APP_FAIL_USAGE(err, "render needs an output, such as -o picture.png");
    if (options->depth_unit > 0 && !quantized)
        return APP_FAIL_USAGE(err, "--depth-unit needs --aov depth=FILE.png");
    if (options->legend && !legends)
        return APP_FAIL_USAGE(
            err, "--legend needs a picture of depth or of a map, such as --aov map=map.png");
    if (!options->reference &&
        (options->diff || options->tolerance.channel + options->tolerance.percent > 0))
        return APP_FAIL_USAGE(err, "--diff, --tolerance and --allow-percent need --reference");
    if (options->resume && (options->reference || options->streams))
        return APP_FAIL_USAGE(err,
                              "--resume cannot go with --reference, a pipe or standard output");
    return true;
}

/* A WebP picture whose name does not tell a sequence's frames apart holds them all. */
static bool find_movies(app_render_options *options, gn_error *err)
{
    const bool is_sequence = app_sequence_length(&options->sequence, NULL) != 1;
    for (size_t i = 0; is_sequence && i < options->aov_count; i++) {
        app_output *output = &options->outputs[i];
        output->movie = output->format == GN_IMAGE_WEBP && !app_pattern_has_frame(output->pattern);
        options->movies |= output->movie;
    }
    if (options->movies && (options->resume || options->coco))
        return APP_FAIL_USAGE(err, "--resume and --coco need a file for each frame, and not an "
                                   "animated WebP; put {frame} in its name");
    return true;
}

bool app_render_options_resolve(app_render_options *options, const app_args *args, gn_error *err)
{
    return add_outputs(options, err) && read_shard(options, err) &&
           check_together(options, args, err) &&
           app_sequence_start(&options->sequence, args, err) && find_movies(options, err);
}

void app_render_options_free(app_render_options *options)
{
    free(options->outputs);
    free(options->sequence.cameras);
}
