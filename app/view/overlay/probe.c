/* The shadow test under the pointer, in numbers. */
#include "app/view/overlay/overlay.h"

#include "app/view/overlay/table.h"

#include <math.h>

static void describe_verdict(table *table, float visibility)
{
    if (visibility == 0 || visibility == 1)
        add_row(table, "Verdict", visibility == 1 ? "lit" : "in shadow");
    else
        add_row(table, "Verdict", "%.0f%% lit", fmin(fmax(100 * visibility, 1), 99));
}

static void describe_map(table *table, const probe *probe, const app_light_maps *maps)
{
    const gn_map_info *info = &maps->info;
    if (probe->map < 0)
        add_row(table, "map", "none here");
    else if (info->in_use && maps->count > 1)
        add_row(table, "map", "%s", app_light_maps_name(maps, probe->map).text);
    else if (info->in_use)
        add_row(table, "map", "%d × %d", info->size, info->size);
    else if (!app_light_has_texels(info))
        add_row(table, "if a map were used", "%d × %d", info->size, info->size);
    else
        add_row(table, "map", "follows the pixels");
}

static void describe_texel(table *table, const probe *probe)
{
    add_row(table, "texel's width", "%.3g", probe->texel_width);
    if (probe->map_distance == 0) {
        add_row(table, "texel holds", "nothing");
        return;
    }
    add_row(table, "texel holds", "%.5g", probe->map_distance);
    add_row(table, "nearer by", "%.3g", probe->light_distance - probe->map_distance);
    add_row(table, "bias", "%.3g", probe->bias);
    add_row(table, "so this texel", probe_is_blocked(probe) ? "blocks" : "does not block");
}

static void describe_probe(table *table, const probe *probe, const app_light_maps *maps)
{
    if (probe->light_distance == 0) {
        add_row(table, "Verdict", "no surface");
        return;
    }
    describe_verdict(table, probe->visibility);
    add_row(table, "from the light", "%.5g", probe->light_distance);
    describe_map(table, probe, maps);
    if (probe->map >= 0)
        describe_texel(table, probe);
    const char *exception = probe_exception(probe, &maps->info);
    if (exception)
        add_row(table, "but", "%s", exception);
}

/* Along one axis, where the card starts: after the pointer if it then ends by `end`, and else
 * before it, but never outside the window. */
static int place_beside(int pointer, int gap, int length, int end)
{
    return pointer + gap + length <= end ? pointer + gap : (int)fmax(pointer - gap - length, 0);
}

void overlay_probe(painter *painter, const frame *frame, int edge)
{
    const state *state = painter->state;
    const point at = state->pointer.at;
    const int side = frame->display.split && at.x >= layout_divider(state) ? RIGHT : LEFT;
    const probes *probes = &frame->panes[side].probes;
    probe probe;
    if (!probes_read(probes, at.x / state->width, at.y / state->height, &probe))
        return;
    table table = {0};
    describe_probe(&table, &probe, &probes->maps);
    app_rect card = table_size(state, &table, 240);
    const int gap = scaled(state, 18), x = (int)at.x, y = (int)at.y;
    card.x = place_beside(x, gap, card.width, edge);
    card.y = place_beside(y, gap, card.height, state->height);
    paint_disc(painter, at, 4 * state->ui_scale, COLOR_BACKDROP);
    paint_disc(painter, at, 2.5 * state->ui_scale, COLOR_ACCENT);
    paint_table(painter, card, &table);
}
