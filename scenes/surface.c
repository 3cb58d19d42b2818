#include "scenes/surface.h"

#include "base/memory.h"
#include "scenes/weld.h"

/* A counting sort of the corners by place. */
static void sort_corners(const gn_surface *surface)
{
    const size_t corner_count = 3 * (size_t)surface->triangle_count;
    uint32_t *starts = surface->fan_starts;
    for (size_t corner = 0; corner < corner_count; corner++)
        starts[surface->places[surface->indices[corner]]]++;
    for (size_t place = 0; place < surface->place_count; place++)
        starts[place + 1] += starts[place];
    for (size_t corner = corner_count; corner-- > 0;)
        surface->fan_corners[--starts[surface->places[surface->indices[corner]]]] =
            (uint32_t)corner;
}

bool gn_surface_link(gn_surface *surface, gn_team *team)
{
    if (surface->places)
        return true;
    gn_weld weld;
    if (!gn_weld_rows(&weld, &(gn_column){surface->positions, 3}, 1, surface->vertex_count, team))
        return false;
    free(weld.firsts);
    surface->places = weld.classes;
    surface->place_count = weld.class_count;
    surface->fan_starts = gn_alloc_zero(weld.class_count + 1, sizeof(uint32_t));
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
