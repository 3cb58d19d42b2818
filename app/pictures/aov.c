#include "app/pictures/aov.h"

#include "app/report.h"
#include "base/memory.h"
#include "scenes/ids.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const app_aov_type TYPES[] = {
    {"color", "the picture", GN_OUTPUT_COLOR, false, false},
    {"shadow", "a light's visibility", GN_OUTPUT_SHADOW, true, false},
    {"depth", "distance along the view axis", GN_OUTPUT_DEPTH, false, false},
    {"normal", "world-space normals", GN_OUTPUT_NORMAL, false, false},
    {"id", "the number of the object", GN_OUTPUT_ID, false, false},
    {"albedo", "the base colour", GN_OUTPUT_ALBEDO, false, false},
    {"ambient", "the ambient term", GN_OUTPUT_AMBIENT, false, false},
    {"ao", "the open share of the hemisphere", GN_OUTPUT_OCCLUSION, false, false},
    {"light", "a light's contribution", GN_OUTPUT_LIGHT, true, false},
    {"levels", "the picture tinted by cascade or level", GN_OUTPUT_LEVELS, true, false},
    {"map", "a light's depth map", GN_OUTPUT_DEPTH, true, true},
    {"raw-map", "a light's depth map as it is stored", GN_OUTPUT_OCCLUSION, true, true},
    {"position", "points in the world", GN_OUTPUT_POSITION, false, false},
    {"shading-normal", "world-space normals, with normal maps", GN_OUTPUT_SHADING_NORMAL, false,
     false},
    {"triangle", "the triangle's index in its file", GN_OUTPUT_TRIANGLE, false, false},
};

static const char *const FACES[] = {"+x", "-x", "+y", "-y", "+z", "-z"};

const app_aov_type *app_aov_type_get(size_t index)
{
    return index < GN_COUNT(TYPES) ? &TYPES[index] : NULL;
}

gn_id app_light_id(const gn_scene *scene, int light)
{
    return gn_scene_id(scene, GN_KIND_LIGHT, (size_t)light + 1);
}

static bool parse_type(const char *text, size_t length, app_aov *aov, gn_error *err)
{
    char names[256] = "";
    for (size_t i = 0; i < GN_COUNT(TYPES); i++) {
        *aov = (app_aov){.type = &TYPES[i]};
        if (strlen(TYPES[i].name) == length && strncmp(TYPES[i].name, text, length) == 0)
            return true;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", TYPES[i].name);
    }
    return APP_FAIL_USAGE(err, "\"%.*s\" is not one of %s", (int)length, text, names);
}

static bool parse_part(const char *text, const char *part, app_aov *aov, gn_error *err)
{
    if (!aov->type->is_map && aov->type->kind != GN_OUTPUT_LIGHT)
        return APP_FAIL_USAGE(err, "\"%s\": only light and map have faces", text);
    for (size_t i = 0; i < GN_COUNT(FACES); i++)
        if (strcasecmp(part, FACES[i]) == 0)
            aov->face = (int)i + 1;
    if (aov->type->is_map && part[0] >= '0' && part[0] < '0' + GN_MAX_CASCADES && !part[1])
        aov->cascade = part[0] - '0' + 1;
    return aov->face || aov->cascade ||
           APP_FAIL_USAGE(err, "\"%s\": a face is +x, -x, +y, -y, +z or -z%s", text,
                          aov->type->is_map ? ", and a cascade is a number from 0 to 7" : "");
}

bool app_aov_parse(const char *text, app_aov *aov, gn_error *err)
{
    const size_t length = strcspn(text, ":");
    if (!parse_type(text, length, aov, err))
        return false;
    if (!text[length])
        return true;
    if (!aov->type->per_light)
        return APP_FAIL_USAGE(err, "\"%s\": %s is not about one light", text, aov->type->name);

    char *end;
    const long light = strtol(text + length + 1, &end, 10);
    if (end == text + length + 1 || (*end && *end != ':') || light < 0 || light >= GN_MAX_LIGHTS)
        return APP_FAIL_USAGE(err, "\"%s\": a light's number, from 0, must follow the colon", text);
    aov->light = (int)light;
    return !*end || parse_part(text, end + 1, aov, err);
}

gn_map_desc app_aov_map(const app_aov *aov, gn_id light)
{
    return (gn_map_desc){
        .light = light, .cascade = aov->cascade, .raw = aov->type->kind != GN_OUTPUT_DEPTH};
}

/* The formulas of gn_shadow_depth, solved for the distance. */
app_grey_scale app_raw_map_scale(const gn_map_info *map)
{
    app_grey_scale scale = {.near_grey = 0, .far_grey = UINT8_MAX};
    for (int i = 0; i < APP_GREY_TICKS; i++) {
        const double depth = i / (APP_GREY_TICKS - 1.0);
        scale.distances[i] =
            (float)(map->perspective_depth ? 1 / ((1 - depth) / map->near + depth / map->far)
                                           : depth * map->far);
    }
    return scale;
}

static bool check_light(const gn_scene *scene, const app_aov *aov, gn_error *err)
{
    if (!aov->type->per_light)
        return true;
    gn_light light;
    if (!gn_scene_get_light(scene, app_light_id(scene, aov->light), &light, NULL))
        return APP_FAIL_USAGE(err, "%s:%d: no such light; the scene has %zu, counted from 0",
                              aov->type->name, aov->light, gn_scene_get_info(scene).light_count);
    if (aov->face && light.type != GN_LIGHT_POINT)
        return APP_FAIL_USAGE(err, "%s:%d:%s: only a point light has faces", aov->type->name,
                              aov->light, FACES[aov->face - 1]);
    return true;
}

static bool draw_map(gn_renderer *renderer, const gn_frame_desc *frame, app_layer *layer,
                     gn_error *err)
{
    const gn_map_desc map = app_aov_map(&layer->aov, app_light_id(frame->scene, layer->aov.light));
    gn_map_info info;
    if (!gn_map_describe(frame, &map, &info, err))
        return false;
    if (map.raw)
        layer->scale = app_raw_map_scale(&info);
    gn_image *image = &layer->image;
    *image = (gn_image){.width = info.size,
                        .height = info.size * info.face_count,
                        .channels = 1,
                        .type = GN_FLOAT32,
                        .distances = !map.raw,
                        .cube = info.face_count > 1};
    const app_rect face = {0, (layer->aov.face - 1) * info.size, info.size, info.size};
    return gn_image_alloc(image, err) && gn_map_draw(renderer, frame, &map, image->pixels, err) &&
           (!layer->aov.face || app_image_cut(image, face, err));
}

static bool prepare_output(const gn_frame_desc *frame, app_layer *layer, gn_output *output,
                           gn_error *err)
{
    *output = (gn_output){
        .kind = layer->aov.type->kind,
        .floats = layer->floats,
        .light = layer->aov.type->per_light ? app_light_id(frame->scene, layer->aov.light) : 0,
        .face = layer->aov.face};
    layer->image = gn_output_image(output, frame->settings.width, frame->settings.height);
    if (!gn_image_alloc(&layer->image, err))
        return false;
    output->pixels = layer->image.pixels;
    return true;
}

bool app_layers_prepare(gn_frame_desc *frame, app_layer *layers, size_t count, gn_output *outputs,
                        gn_error *err)
{
    for (size_t i = 0; i < count; i++) {
        app_image_replace(&layers[i].image, (gn_image){0});
        layers[i].scale = (app_grey_scale){0};
        if (!check_light(frame->scene, &layers[i].aov, err))
            return false;
    }
    frame->outputs = outputs;
    frame->output_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!layers[i].aov.type->is_map &&
            !prepare_output(frame, &layers[i], &outputs[frame->output_count++], err))
            return false;
    return true;
}

bool app_layers_draw(gn_renderer *renderer, const gn_frame_desc *frame, app_layer *layers,
                     size_t count, gn_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (layers[i].aov.type->is_map && !draw_map(renderer, frame, &layers[i], err))
            return false;
    return (frame->output_count == 0 && !frame->labels) || gn_render(renderer, frame, err);
}

bool app_render_layers(gn_renderer *renderer, const gn_frame_desc *frame, app_layer *layers,
                       size_t count, gn_error *err)
{
    gn_output *outputs = calloc(count + 1, sizeof *outputs);
    if (!outputs)
        return GN_FAIL_MEMORY(err);
    gn_frame_desc desc = *frame;
    const bool ok = app_layers_prepare(&desc, layers, count, outputs, err) &&
                    app_layers_draw(renderer, &desc, layers, count, err);
    free(outputs);
    return ok;
}
