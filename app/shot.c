#include "shot.h"

#include "metadata.h"
#include "report.h"

#include <stdlib.h>

bool app_shot_name(app_shot *shot, gn_error *err)
{
    const app_plan *plan = shot->plan;
    shot->files = calloc(plan->target_count + 1, sizeof *shot->files);
    shot->paths = calloc(plan->target_count + 1, sizeof *shot->paths);
    shot->layers = calloc(plan->aov_count + 1, sizeof *shot->layers);
    if (!shot->files || !shot->paths || !shot->layers)
        return APP_FAIL_MEMORY(err);
    for (size_t i = 0; i < plan->target_count; i++) {
        shot->files[i].path = shot->paths[i].text;
        if (!app_pattern_expand(plan->targets[i].pattern, shot->job, &shot->paths[i], err))
            return false;
    }
    return !plan->reference ||
           app_pattern_expand(plan->reference, shot->job, &shot->paths[plan->target_count], err);
}

/* Visibility is a byte wherever the format has bytes. */
static bool wants_floats(const app_target *target)
{
    if (target->aov.type->kind == GN_OUTPUT_SHADOW)
        return target->format == APP_EXR;
    return app_format_is_data(target->format);
}

bool app_shot_draw(app_shot *shot, gn_renderer *renderer, const gn_frame_desc *frame, gn_error *err)
{
    const app_plan *plan = shot->plan;
    size_t count = 0;
    for (size_t i = 0; i < plan->target_count; i++) {
        const app_target *target = &plan->targets[i];
        if (target->kind == APP_TARGET_AOV)
            shot->layers[count++] = (app_layer){.aov = target->aov, .floats = wants_floats(target)};
        if (target->kind == APP_TARGET_METADATA &&
            !app_metadata_encode(frame, shot->job, shot->axes, plan->depth_unit,
                                 &shot->files[i].bytes, err))
            return false;
    }
    if (plan->reference) {
        if (!app_image_read(shot->paths[plan->target_count].text, &shot->reference,
                            &shot->reference_format, err))
            return false;
        shot->layers[count++] = (app_layer){.aov.type = app_aov_type_get(0),
                                            .floats = shot->reference.sample == APP_F32};
    }
    return app_draw(renderer, frame, shot->layers, count, err);
}

/* 0 stays the background's alone. */
static bool step_depth(app_image *depth, double unit, gn_error *err)
{
    app_image result = {
        .width = depth->width, .height = depth->height, .channels = 1, .sample = APP_U16};
    if (!app_image_alloc(&result, err))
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
           APP_FAIL(err, GN_ERR_LIMIT,
                    "a depth of %g does not fit 16 bits; --depth-unit must be %.3g or more",
                    farthest, farthest * 1.01 / UINT16_MAX);
}

static bool encode_aov(app_shot *shot, size_t index, gn_error *err)
{
    const app_plan *plan = shot->plan;
    const app_target *target = &plan->targets[index];
    app_layer *layer = &shot->layers[index];
    const bool ok =
        app_plan_steps_depth(plan, target)
            ? step_depth(&layer->image, plan->depth_unit, err)
            : app_format_is_data(target->format) || app_layer_for_eye(layer, false, err);
    return ok && app_image_encode(&layer->image, target->format, plan->quality,
                                  &shot->files[index].bytes, err);
}

/* Gives the picture the losses that a JPEG reference has had. */
static bool pass_through_jpeg(app_image *image, int quality, gn_error *err)
{
    app_bytes file;
    app_image decoded;
    const bool ok = app_image_encode(image, APP_JPEG, quality, &file, err) &&
                    app_image_decode(file, APP_JPEG, &decoded, err);
    free(file.data);
    if (ok)
        app_image_replace(image, decoded);
    return ok;
}

/* The picture of the differences, if asked for, is the last target. */
static bool compare(app_shot *shot, gn_error *err)
{
    const app_plan *plan = shot->plan;
    app_image *drawn = &shot->layers[plan->aov_count].image;
    app_image picture = {0};
    const size_t last = plan->target_count - 1;
    const bool ok =
        (shot->reference_format != APP_JPEG || pass_through_jpeg(drawn, plan->quality, err)) &&
        app_compare(drawn, &shot->reference, plan->tolerance, &shot->difference,
                    plan->diff ? &picture : NULL, err) &&
        (!picture.pixels || app_image_encode(&picture, plan->targets[last].format, plan->quality,
                                             &shot->files[last].bytes, err));
    free(picture.pixels);
    return ok;
}

bool app_shot_deliver(app_shot *shot, gn_error *err)
{
    const app_plan *plan = shot->plan;
    if (plan->reference && !compare(shot, err))
        return false;
    for (size_t i = 0; i < plan->aov_count; i++) {
        if (!encode_aov(shot, i, err))
            return false;
        app_image_replace(&shot->layers[i].image, (app_image){0});
    }
    const size_t count = plan->target_count - (plan->diff && !shot->difference.same_size);
    for (size_t i = 0; i < count; i++)
        if (app_pattern_has_fields(plan->targets[i].pattern))
            app_file_make_folders(shot->files[i].path);
    return app_files_write(shot->files, count, err);
}

void app_shot_free(app_shot *shot)
{
    for (size_t i = 0; shot->files && i < shot->plan->target_count; i++)
        free(shot->files[i].bytes.data);
    for (size_t i = 0; shot->layers && i <= shot->plan->aov_count; i++)
        free(shot->layers[i].image.pixels);
    free(shot->reference.pixels);
    free(shot->files);
    free(shot->paths);
    free(shot->layers);
}
