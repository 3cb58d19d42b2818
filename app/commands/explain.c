/* `gnomon explain`: a sheet that follows one light through the steps of shadow mapping. */
#include "app/commands/commands.h"
#include "app/commands/map_crop.h"
#include "app/commands/sheet_command.h"

#include <stdio.h>
#include <stdlib.h>

/* Two rows; the steps run down the columns. */
enum { LIGHT_VIEW, DISTANCE, VERDICT, MAP, STORED, RESULT, PANEL_COUNT };

/* ---- Words ---------------------------------------------------------------------------------- */

static const char *verdict_caption(const gn_shadow_desc *shadow)
{
    switch (shadow->mode) {
    case GN_SHADOW_OFF:
        return "None is made, since this light's shadows are off";
    case GN_SHADOW_HARD:
        return shadow->bias == GN_BIAS_NONE
                   ? "Dark where 4 is nearer than 3, or the face is turned away; there is no bias"
                   : "Dark where 4 is nearer than 3 by over the bias, or the face is turned away";
    case GN_SHADOW_PCF:
    case GN_SHADOW_PCSS:
        return shadow->bias == GN_BIAS_NONE
                   ? "The share of the texels around that are not nearer than 3; there is no bias"
                   : "The share of the texels around that are not nearer than 3 less the bias";
    case GN_SHADOW_VARIANCE:
        return "A bound on the share of the texels around that are not nearer than 3";
    default:
        return "Made with the triangles themselves, which need no texels and no bias";
    }
}

static void describe_maps(const app_light_maps *maps, char *text, size_t room)
{
    const gn_map_info *info = &maps->info;
    char size[64];
    snprintf(size, sizeof size, "%s%d × %d texels", info->face_count > 1 ? "6 × " : "", info->size,
             info->size);
    if (info->cascade_count)
        snprintf(text, room, "It has %d cascades of %s", info->cascade_count, size);
    else if (info->in_use)
        snprintf(text, room, "Its map has %s", size);
    else if (!app_light_has_texels(info))
        snprintf(text, room, "It uses no map, so 2 and 4 show what one of %s would hold", size);
    else
        snprintf(text, room, "Its texels follow the pixels, and 2 shows one map of %s instead",
                 size);
}

static void label(app_sheet_command *cmd, const gn_light *light, const app_light_maps *maps)
{
    static const char *const types[] = {[GN_LIGHT_DIRECTIONAL] = "directional",
                                        [GN_LIGHT_SPOT] = "spot",
                                        [GN_LIGHT_POINT] = "point"};
    const char *const labels[][2] = {
        [LIGHT_VIEW] = {"1  What the light sees", "Drawn without shadows"},
        [MAP] = {"2  Its depth map", cmd->raw_map ? "As stored: near is black, empty is white"
                                                  : "Near is white, empty is black"},
        [DISTANCE] = {"3  Distance from the light",
                      "Of each point that the camera sees, along the axis of its map"},
        [STORED] = {"4  What the map holds there",
                    "Brighter than in 3 where it holds something nearer; black if nothing"},
        [VERDICT] = {"5  The comparison", verdict_caption(&maps->info.shadow)},
        [RESULT] = {"6  The result", "Each light counts only where it reaches"},
    };
    app_sheet *sheet = &cmd->sheet;
    sheet->count = PANEL_COUNT;
    sheet->columns = PANEL_COUNT / 2;
    for (int i = 0; i < PANEL_COUNT; i++) {
        app_panel *panel = &sheet->panels[i];
        snprintf(panel->title, sizeof panel->title, "%s", labels[i][0]);
        snprintf(panel->caption, sizeof panel->caption, "%s", labels[i][1]);
    }
    char used[128], part[80] = "";
    describe_maps(maps, used, sizeof used);
    if (maps->texels.width < maps->info.size)
        snprintf(part, sizeof part, " 1 and 2 are cropped to the %d × %d that matter here.",
                 maps->texels.width, maps->texels.width);
    snprintf(sheet->title, sizeof sheet->title, "How the shadows in %s are made", cmd->name);
    snprintf(sheet->subtitle, sizeof sheet->subtitle, "Light %d is a %s light. %s.%s", cmd->light,
             types[light->type], used, part);
}

/* ---- Pictures ------------------------------------------------------------------------------- */

static bool draw_aov(const app_sheet_command *cmd, const char *name, gn_image *image, gn_error *err)
{
    app_layer layer = {0};
    const bool parsed = app_aov_parse(name, &layer.aov, err);
    layer.aov.light = cmd->light;
    const bool ok = parsed && app_render_layers(cmd->renderer, &cmd->frame, &layer, 1, err) &&
                    app_layer_visualize(&layer, true, err);
    *image = layer.image;
    return ok;
}

static bool draw_maps(const app_sheet_command *cmd, const app_light_maps *maps, app_panel *panel,
                      gn_error *err)
{
    app_layer layer = {.ranked = true};
    const bool ok = app_light_maps_draw(cmd->renderer, cmd->frame, maps, cmd->raw_map,
                                        cmd->sheet.row_height, &layer, err);
    panel->image = layer.image;
    panel->scale = layer.scale;
    return ok;
}

/* Both distances go into one image, one below the other, so that they get the same greys. */
static bool draw_both_distances(const app_sheet_command *cmd, gn_image *both, gn_error *err)
{
    gn_frame_desc frame = cmd->frame;
    gn_output output = {.kind = GN_OUTPUT_COMPARISON,
                        .light = app_light_id(frame.scene, cmd->light)};
    gn_image tests = gn_output_image(&output, frame.settings.width, frame.settings.height);
    *both = (gn_image){.width = tests.width,
                       .height = 2 * tests.height,
                       .channels = 1,
                       .type = GN_FLOAT32,
                       .distances = true};
    if (!gn_image_alloc(both, err) || !gn_image_alloc(&tests, err))
        return false;
    output.pixels = tests.pixels;
    frame.outputs = &output;
    frame.output_count = 1;
    const bool ok = gn_render(cmd->renderer, &frame, err);
    const size_t count = app_image_pixel_count(&tests);
    const float *test = tests.pixels;
    float *distances = both->pixels;
    for (size_t i = 0; ok && i < count; i++, test += 3) {
        distances[i] = test[0];
        distances[count + i] = test[1];
    }
    free(tests.pixels);
    return ok;
}

static bool draw_distances(const app_sheet_command *cmd, app_panel *panels, gn_error *err)
{
    const int width = cmd->frame.settings.width, height = cmd->frame.settings.height;
    app_layer both = {.ranked = true};
    const bool ok = draw_both_distances(cmd, &both.image, err) &&
                    app_layer_visualize(&both, true, err) &&
                    app_image_crop(&both.image, (app_rect){0, 0, width, height},
                                   &panels[DISTANCE].image, err) &&
                    app_image_crop(&both.image, (app_rect){0, height, width, height},
                                   &panels[STORED].image, err);
    panels[DISTANCE].scale = panels[STORED].scale = both.scale;
    free(both.image.pixels);
    return ok;
}

static bool fill(app_sheet_command *cmd, gn_error *err)
{
    const gn_frame_desc *frame = &cmd->frame;
    gn_light light;
    app_light_maps maps;
    if (!gn_scene_get_light(frame->scene, app_light_id(frame->scene, cmd->light), &light, err) ||
        !app_light_maps_find(frame, cmd->light, &maps, err) ||
        !app_crop_to_shadows(cmd->renderer, frame, &maps, err))
        return false;
    label(cmd, &light, &maps);
    app_panel *panels = cmd->sheet.panels;
    return app_light_maps_draw_views(cmd->renderer, *frame, &maps, cmd->sheet.row_height,
                                     &panels[LIGHT_VIEW].image, err) &&
           draw_maps(cmd, &maps, &panels[MAP], err) && draw_distances(cmd, panels, err) &&
           draw_aov(cmd, "shadow", &panels[VERDICT].image, err) &&
           draw_aov(cmd, "color", &panels[RESULT].image, err);
}

static int run(int argc, char **argv)
{
    return app_sheet_command_run(&app_explain_command, argc, argv, NULL, fill);
}

static const app_option OPTIONS[] = {
    APP_SHEET_OPTIONS,
    {"raw-map", 0, NULL, "Show the map's depths as it holds them, from black (0) to white (1).",
     APP_FLAG, offsetof(app_sheet_command, raw_map), 0, 0},
    {0},
};

const app_command app_explain_command = {
    .name = "explain",
    .operands = "INPUT -o FILE",
    .summary = "Write a sheet that shows how a frame's shadows come about.",
    .details = "The sheet follows one light from its view and its depth map, through the "
               "comparison of distances, to the result. --resolution sets the size of one panel.",
    .options = OPTIONS,
    .draws = true,
    .run = run,
};
