#include "scenes/surface.h"

#include "base/memory.h"
#include "scenes/weld.h"

/* A counting sort of the corners by place. */
static void sort_corners(const gn_surface *restrict surface)
{
    const size_t corner_count = 3 * (size_t)surface->triangle_count;
    uint32_t *starts = surface->fan_starts;
    for (size_t corner = 0; corner < corner_count; corner++)
        starts[gn_surface_place(surface, corner)]++;
    for (size_t place = 0; place < surface->place_count; place++)
        starts[place + 1] += starts[place];
    for (size_t corner = corner_count; corner-- > 0;)
        surface->fan_corners[--starts[gn_surface_place(surface, corner)]] = (uint32_t)corner;
}

static bool find_places(gn_surface *surface, gn_team *team)
{
    surface->place_count = surface->vertex_count;
    if (surface->distinct)
        return true;
    gn_weld weld;
    if (!gn_weld_rows(&weld, &(gn_column){surface->positions, 3}, 1, surface->vertex_count, team))
        return false;
    if (weld.class_count < surface->vertex_count) {
        surface->place_count = weld.class_count;
        surface->places = weld.classes;
        weld.classes = NULL;
    }
    gn_weld_release(&weld);
    return true;
}

bool gn_surface_link(gn_surface *surface, gn_team *team)
{
    if (surface->fan_starts)
        return true;
    if (!find_places(surface, team))
        return false;
    surface->fan_starts = gn_alloc_zero(surface->place_count + 1, sizeof(uint32_t));
    surface->fan_corners = gn_alloc(surface->triangle_count, 3 * sizeof(uint32_t));
    if (!surface->fan_starts || !surface->fan_corners) {
        gn_surface_unlink(surface);
        return false;
    }
    sort_corners(surface);
    return true;
}

void gn_surface_unlink(gn_surface *surface)
{
    free(surface->places);
    free(surface->fan_starts);
    free(surface->fan_corners);
    surface->places = surface->fan_starts = surface->fan_corners = NULL;
}
