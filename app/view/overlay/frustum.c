/* The frusta of the selected light's maps. */
#include "app/view/overlay/overlay.h"

static void paint_frustum(painter *painter, const projection *eye, const app_light_maps *maps,
                          int index)
{
    const gn_map_info *map = &maps->info;
    static const point corners[] = {{0, 0}, {2, 0}, {2, 2}, {0, 2}, {0, 0}};
    const projection light = projection_make(&maps->cameras[index], 2, 2);
    for (int i = 0; i < 4; i++) {
        const gn_vec3 near = app_unproject(&light, corners[i], map->near);
        const gn_vec3 far = app_unproject(&light, corners[i], map->far);
        paint_segment(painter, eye, near, far, COLOR_ACCENT);
        paint_segment(painter, eye, near, app_unproject(&light, corners[i + 1], map->near),
                      COLOR_ACCENT);
        paint_segment(painter, eye, far, app_unproject(&light, corners[i + 1], map->far),
                      COLOR_ACCENT);
    }
}

void overlay_frusta(painter *painter, const frame *frame, const projection *eye)
{
    for (int i = 0; i < frame->maps.count; i++)
        paint_frustum(painter, eye, &frame->maps, i);
}
