/* What the selected light sees, as a picture or as its depth maps. */
#include "app/view/frame/frame.h"

#include "app/view/state/vector.h"

/* A sun's map that spans a wide floor would show the objects as a speck. */
static bool crop_to_subject(const frame *frame, app_light_maps *maps, gn_error *err)
{
    const gn_box box = frame->subject;
    const projection projection = projection_make(maps->cameras, maps->info.size, maps->info.size);
    point centre;
    return gn_box_empty(box) || !app_project(&projection, gn_box_center(box), &centre) ||
           app_light_maps_crop(maps, centre.x, centre.y, distance(box.min, box.max) * projection.fy,
                               err);
}

bool frame_draw_light(frame *frame, gn_frame_desc desc)
{
    const display *display = &frame->display;
    gn_error *err = &frame->err;
    desc.stats = NULL;
    if (display->inset == INSET_OFF && display->guides != GUIDES_FRUSTA)
        return true;
    if (!app_light_maps_find(&desc, display->light, &frame->maps, err))
        return false;
    if (display->inset == INSET_OFF)
        return true;
    app_light_maps shown = frame->maps;
    if (!crop_to_subject(frame, &shown, err))
        return false;
    frame->inset_cropped = shown.texels.width < shown.info.size;
    frame->inset.scale = (app_grey_scale){0};
    frame->inset.ranked = shown.info.cascade_count > 0; /* or the last would take all the greys */
    return display->inset == INSET_VIEW
               ? app_light_maps_draw_views(frame->renderer, desc, &shown, frame->inset_side,
                                           &frame->inset.image, err)
               : app_light_maps_draw(frame->renderer, desc, &shown, display->inset == INSET_RAW_MAP,
                                     frame->inset_side, &frame->inset, err);
}
