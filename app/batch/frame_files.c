#include "app/batch/frame_files.h"

#include "app/batch/job.h"
#include "app/batch/json/coco.h"
#include "app/batch/json/metadata.h"
#include "app/interrupt.h"
#include "base/error.h"

#include <stdlib.h>

bool app_frame_files_name(app_frame_files *frame, gn_error *err)
{
    const app_render_options *options = frame->options;
    frame->files = calloc(options->output_count + 1, sizeof *frame->files);
    frame->paths = calloc(options->output_count + 1, sizeof *frame->paths);
    frame->layers = calloc(options->aov_count + 1, sizeof *frame->layers);
    frame->outputs = calloc(options->aov_count + 1, sizeof *frame->outputs);
    if (!frame->files || !frame->paths || !frame->layers || !frame->outputs)
        return GN_FAIL_MEMORY(err);
    for (size_t i = 0; i < options->output_count; i++) {
        frame->files[i].path = frame->paths[i].text;
        if (!app_pattern_expand(options->outputs[i].pattern, frame->id, &frame->paths[i], err))
            return false;
        frame->in_order |= app_file_is_stream(frame->paths[i].text);
    }
    return !options->reference || app_pattern_expand(options->reference, frame->id,
                                                     &frame->paths[options->output_count], err);
}

/* Data formats get floats, except that a shadow mask is bytes in NumPy files. */
static bool wants_floats(const app_output *output)
{
    if (output->aov.type->kind == GN_OUTPUT_SHADOW)
        return output->format == GN_IMAGE_EXR;
    return app_format_is_data(output->format);
}

bool app_frame_files_prepare(app_frame_files *frame, gn_frame_desc *desc, gn_error *err)
{
    const app_render_options *options = frame->options;
    size_t count = 0;
    for (size_t i = 0; i < options->output_count; i++) {
        const app_output *output = &options->outputs[i];
        if (output->kind == APP_OUTPUT_AOV)
            frame->layers[count++] =
                (app_layer){.aov = output->aov, .floats = wants_floats(output)};
    }
    desc->labels = options->metadata || options->coco ? &frame->labels : NULL;
    if (options->reference) {
        if (!app_image_read(frame->paths[options->output_count].text, &frame->reference,
                            &frame->reference_format, err))
            return false;
        frame->layers[count++] = (app_layer){.aov.type = app_aov_type_get(0),
                                             .floats = frame->reference.type == GN_FLOAT32};
    }
    return app_layers_prepare(desc, frame->layers, count, frame->outputs, err);
}

bool app_frame_files_describe(app_frame_files *frame, const gn_frame_desc *desc, gn_error *err)
{
    const app_render_options *options = frame->options;
    for (size_t i = 0; i < options->output_count; i++) {
        const app_output *output = &options->outputs[i];
        if (output->kind == APP_OUTPUT_METADATA &&
            !app_metadata_encode(desc, frame->id, frame->axes, options->depth_unit,
                                 &frame->files[i].bytes, err))
            return false;
        if (output->kind == APP_OUTPUT_ANNOTATIONS &&
            !app_coco_encode_frame(desc, &frame->files[i].bytes, err))
            return false;
    }
    free(frame->labels.items); /* early, since the frame may wait to be written */
    frame->labels = (gn_labels){0};
    return true;
}

bool app_frame_files_draw(app_frame_files *frame, gn_renderer *renderer, gn_frame_desc *desc,
                          gn_error *err)
{
    return app_frame_files_prepare(frame, desc, err) &&
           app_layers_draw(renderer, desc, frame->layers, frame->options->aov_count, err) &&
           app_frame_files_describe(frame, desc, err);
}

/* Turns float depth into 16-bit multiples of `unit`. Only the background becomes 0. */
static bool quantize_depth(gn_image *depth, double unit, gn_error *err)
{
    gn_image result = {
        .width = depth->width, .height = depth->height, .channels = 1, .type = GN_UINT16};
    if (!gn_image_alloc(&result, err))
        return false;
    const float *distances = depth->pixels;
    uint16_t *steps = result.pixels;
    double farthest = 0;
    for (size_t i = 0, count = app_image_pixel_count(depth); i < count; i++) {
        const double rounded = distances[i] / unit + 0.5;
        steps[i] = rounded >= 1 && rounded < UINT16_MAX + 1 ? (uint16_t)rounded : distances[i] != 0;
        farthest = distances[i] > farthest ? distances[i] : farthest;
    }
    app_image_replace(depth, result);
    return farthest / unit + 0.5 < UINT16_MAX + 1 ||
           GN_FAIL(err, GN_ERR_LIMIT,
                   "a depth of %g does not fit 16 bits; --depth-unit must be %.3g or more",
                   farthest, farthest * 1.01 / UINT16_MAX);
}

static bool encode_aov(app_frame_files *frame, size_t index, gn_error *err)
{
    const app_render_options *options = frame->options;
    const app_output *output = &options->outputs[index];
    app_layer *layer = &frame->layers[index];
    const bool legend = app_output_has_legend(options, output);
    const bool ok =
        app_output_is_quantized_depth(options, output)
            ? quantize_depth(&layer->image, options->depth_unit, err)
            : app_format_is_data(output->format) || app_layer_visualize(layer, legend, err);
    return ok && (!legend || app_grey_scale_append(&layer->image, &layer->scale, err)) &&
           app_image_encode(&layer->image, output->format, options->quality,
                            &frame->files[index].bytes, err);
}

/* Gives the picture the losses that a JPEG or WebP reference has had. */
static bool pass_through(gn_image_format format, gn_image *image, int quality, gn_error *err)
{
    app_bytes file;
    gn_image decoded;
    const bool ok = app_image_encode(image, format, quality, &file, err) &&
                    gn_image_decode(file.data, file.size, &decoded, NULL, err);
    free(file.data);
    if (ok)
        app_image_replace(image, decoded);
    return ok;
}

/* The picture of the differences, if asked for, is the last output. */
static bool compare(app_frame_files *frame, gn_error *err)
{
    const app_render_options *options = frame->options;
    gn_image *drawn = &frame->layers[options->aov_count].image;
    const gn_image_format format = frame->reference_format;
    const bool lossy = format == GN_IMAGE_JPEG || (format == GN_IMAGE_WEBP && options->quality);
    gn_image picture = {0};
    const size_t last = options->output_count - 1;
    const bool ok =
        (!lossy || pass_through(format, drawn, options->quality, err)) &&
        app_compare(drawn, &frame->reference, options->tolerance, &frame->difference,
                    options->diff ? &picture : NULL, err) &&
        (!picture.pixels || app_image_encode(&picture, options->outputs[last].format,
                                             options->quality, &frame->files[last].bytes, err));
    free(picture.pixels);
    return ok;
}

/* An interrupt waits for the record. Without one a frame is merely drawn again, so a record that
 * cannot be written is a failure only for a run that relies on records. */
static bool write_with_record(const app_frame_files *frame, gn_error *err)
{
    const size_t count = frame->options->output_count;
    app_interrupts_hold();
    const bool ok = app_files_write(frame->files, count, err) &&
                    (app_job_write_record(frame->job, frame->id.frame, frame->files, count, err) ||
                     !frame->options->resume);
    app_interrupts_release();
    return ok;
}

bool app_frame_files_encode(app_frame_files *frame, gn_error *err)
{
    const app_render_options *options = frame->options;
    if (options->reference && !compare(frame, err))
        return false;
    for (size_t i = 0; i < options->aov_count; i++) {
        if (!encode_aov(frame, i, err))
            return false;
        app_image_replace(&frame->layers[i].image, (gn_image){0});
    }
    return true;
}

/* Among the first `count` files, writes either the movies or the others. */
static bool write_some(const app_frame_files *frame, size_t count, bool movies, gn_error *err)
{
    app_file *files = calloc(count + 1, sizeof *files);
    if (!files)
        return GN_FAIL_MEMORY(err);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++)
        if (frame->options->outputs[i].movie == movies)
            files[chosen++] = frame->files[i];
    const bool ok = app_files_write(files, chosen, err);
    free(files);
    return ok;
}

bool app_frame_files_write_movies(const app_frame_files *frame, gn_error *err)
{
    return write_some(frame, frame->options->aov_count, true, err);
}

bool app_frame_files_write(const app_frame_files *frame, gn_error *err)
{
    const app_render_options *options = frame->options;
    const size_t count = options->output_count - (options->diff && !frame->difference.same_size);
    for (size_t i = 0; i < count; i++)
        if ((app_pattern_has_fields(options->outputs[i].pattern) ||
             options->outputs[i].kind == APP_OUTPUT_ANNOTATIONS) &&
            !app_file_make_folders(frame->files[i].path, err))
            return false;
    return frame->job ? write_with_record(frame, err) : write_some(frame, count, false, err);
}

void app_frame_files_free(app_frame_files *frame)
{
    for (size_t i = 0; frame->files && i < frame->options->output_count; i++)
        free(frame->files[i].bytes.data);
    for (size_t i = 0; frame->layers && i <= frame->options->aov_count; i++)
        free(frame->layers[i].image.pixels);
    free(frame->labels.items);
    free(frame->reference.pixels);
    free(frame->files);
    free(frame->paths);
    free(frame->layers);
    free(frame->outputs);
    free(frame->job);
}
