#include "app/view/frame/probe.h"

#include "base/memory.h"

bool probes_draw(probes *probes, gn_renderer *renderer, gn_frame_desc desc, int light,
                 gn_error *err)
{
    gn_image *images[] = {&probes->comparisons, &probes->lookups, &probes->visibilities};
    gn_output outputs[] = {{.kind = GN_OUTPUT_COMPARISON},
                           {.kind = GN_OUTPUT_LOOKUP},
                           {.kind = GN_OUTPUT_SHADOW, .floats = true}};
    for (size_t i = 0; i < GN_COUNT(outputs); i++) {
        const gn_image shape =
            gn_output_image(&outputs[i], desc.settings.width, desc.settings.height);
        if (!app_image_reserve(images[i], shape, err))
            return false;
        outputs[i].pixels = images[i]->pixels;
        outputs[i].light = app_light_id(desc.scene, light);
    }
    desc.settings.samples = 1;
    desc.outputs = outputs;
    desc.output_count = GN_COUNT(outputs);
    desc.stats = NULL;
    return app_light_maps_find(&desc, light, &probes->maps, err) && gn_render(renderer, &desc, err);
}

void probes_clear(probes *probes)
{
    app_image_replace(&probes->comparisons, (gn_image){0});
    app_image_replace(&probes->lookups, (gn_image){0});
    app_image_replace(&probes->visibilities, (gn_image){0});
}

bool probes_read(const probes *probes, double u, double v, probe *probe)
{
    const gn_image *image = &probes->visibilities;
    if (!image->pixels || u < 0 || u >= 1 || v < 0 || v >= 1)
        return false;
    const size_t i =
        (size_t)(v * image->height) * (size_t)image->width + (size_t)(u * image->width);
    const float *comparison = (const float *)probes->comparisons.pixels + 3 * i;
    const float *lookup = (const float *)probes->lookups.pixels + 3 * i;
    *probe = (struct probe){.light_distance = comparison[0],
                            .map_distance = comparison[1],
                            .bias = comparison[2],
                            .map = (int)lookup[0] - 1,
                            .texel_width = lookup[1],
                            .facing = lookup[2],
                            .visibility = ((const float *)image->pixels)[i]};
    return true;
}

bool probe_is_blocked(const probe *probe)
{
    return probe->map_distance != 0 && probe->light_distance - probe->map_distance > probe->bias;
}

const char *probe_exception(const probe *probe, const gn_map_info *map)
{
    const gn_shadow_mode mode = map->shadow.mode;
    const bool blocked = probe_is_blocked(probe);
    if (probe->visibility == (blocked ? 0 : 1))
        return NULL;
    if (mode == GN_SHADOW_OFF)
        return "shadows are off";
    if (probe->map < 0 && probe->visibility == 0 && map->shadow.outside == GN_OUTSIDE_DARK)
        return "outside is dark";
    if (probe->map >= 0 && probe->facing <= 0 && probe->visibility == 0)
        return "it faces away";
    if (!app_light_has_texels(map))
        return "no map is used";
    return mode == GN_SHADOW_HARD || probe->map < 0 ? "glass intervenes" : "the filter reads more";
}
