#include "app/pictures/light_maps.h"

#include "app/pictures/canvas.h"
#include "base/vec.h"

#include <stdio.h>
#include <stdlib.h>

static const app_color BACKDROP = 0x16181dff, SHADE = 0x000000b0, INK = 0xffffffff;

static gn_map_desc desc_of(const app_light_maps *maps, int index, bool raw)
{
    return (gn_map_desc){
        .light = maps->id, .cascade = maps->info.cascade_count ? index + 1 : 0, .raw = raw};
}

bool app_light_maps_find(const gn_frame_desc *frame, int light, app_light_maps *maps, gn_error *err)
{
    *maps = (app_light_maps){.light = light, .id = app_light_id(frame->scene, light)};
    if (!gn_map_get_info(frame, maps->id, &maps->info, err))
        return false;
    for (int i = maps->info.cascade_count - 1; i >= 0; i--) {
        const gn_map_desc cascade = desc_of(maps, i, false);
        if (!gn_map_describe(frame, &cascade, &maps->info, err))
            return false;
        maps->cameras[i] = maps->info.cameras[0];
    }
    for (int i = 0; i < maps->info.face_count; i++)
        maps->cameras[i] = maps->info.cameras[i];
    maps->count = GN_MAX(maps->info.cascade_count, maps->info.face_count);
    maps->texels = (app_rect){0, 0, maps->info.size, maps->info.size};
    return true;
}

bool app_light_maps_crop(app_light_maps *maps, double x, double y, double side, gn_error *err)
{
    enum { LEAST_SIDE = 16 };
    gn_camera *camera = &maps->cameras[0];
    const int size = maps->info.size;
    if (maps->count > 1 || camera->ortho_height == 0 || !(side <= size / 2.0))
        return true;
    gn_camera_matrices view;
    if (!gn_camera_get_matrices(camera, size, size, &view, err))
        return false;
    const int width = (int)fmax(side, LEAST_SIDE);
    maps->texels = (app_rect){(int)fmin(fmax(x - width / 2.0, 0), size - width),
                              (int)fmin(fmax(y - width / 2.0, 0), size - width), width, width};
    const gn_vec3 aside = {(maps->texels.x + (width - size) / 2.0) / view.fx,
                           (maps->texels.y + (width - size) / 2.0) / view.fy, 0};
    const gn_vec3 shift = gn_transform_vector(&view.camera_to_world, aside);
    camera->position = gn_add(camera->position, shift);
    camera->target = gn_add(camera->target, shift);
    camera->ortho_height *= (double)width / size;
    return true;
}

bool app_light_has_texels(const gn_map_info *map)
{
    const gn_shadow_mode mode = map->shadow.mode;
    return mode != GN_SHADOW_AUTO && mode != GN_SHADOW_EXACT && mode != GN_SHADOW_OFF;
}

app_map_name app_light_maps_name(const app_light_maps *maps, int index)
{
    app_map_name name = {""};
    if (maps->info.cascade_count)
        snprintf(name.text, sizeof name.text, "cascade %d", index);
    else if (maps->count > 1)
        snprintf(name.text, sizeof name.text, "%s%c", index % 2 ? "−" : "+", 'X' + index / 2);
    return name;
}

static int row_count(const app_light_maps *maps)
{
    return maps->count > 1 ? 2 : 1;
}

static int column_count(const app_light_maps *maps)
{
    return (maps->count + 1) / 2;
}

static bool begin_picture(const app_light_maps *maps, int side, gn_image *image, gn_error *err)
{
    app_image_replace(image, (gn_image){.width = column_count(maps) * side,
                                        .height = row_count(maps) * side,
                                        .channels = 4});
    if (!gn_image_alloc(image, err))
        return false;
    app_fill(image, (app_rect){0, 0, image->width, image->height}, BACKDROP);
    return true;
}

/* A cube has a column for each axis, and cascades run along the rows. */
static void place(const app_light_maps *maps, int index, const gn_image *map, gn_image *picture)
{
    const int side = picture->height / row_count(maps), columns = column_count(maps);
    const bool cube = maps->info.face_count > 1;
    const int x = side * (cube ? index / 2 : index % columns),
              y = side * (cube ? index % 2 : index / columns);
    app_blit(picture, (app_rect){x, y, side, side}, map);
    if (maps->count == 1)
        return;
    app_fill(picture, (app_rect){x, y, x ? 1 : 0, side}, BACKDROP);
    app_fill(picture, (app_rect){x, y, side, y ? 1 : 0}, BACKDROP);
    const app_map_name name = app_light_maps_name(maps, index);
    const int size = GN_MAX(side / 13, GN_MIN(13, side / 6 + 1)), margin = size / 4;
    app_fill(picture,
             (app_rect){x, y, app_text_width(size, name.text) + 2 * margin, size + 2 * margin},
             SHADE);
    app_text(picture, x + margin, y + margin, size, INK, name.text);
}

/* Draws the maps' numbers, one below the other, so that they all get the same greys. */
static bool draw_column(gn_renderer *renderer, const gn_frame_desc *frame,
                        const app_light_maps *maps, bool raw, gn_image *column, gn_error *err)
{
    const int size = frame->settings.shadow.size;
    app_image_replace(column, (gn_image){.width = size,
                                         .height = size * maps->count,
                                         .channels = 1,
                                         .type = GN_FLOAT32,
                                         .distances = !raw});
    bool ok = gn_image_alloc(column, err);
    for (int i = 0; ok && i < maps->count; i += maps->info.face_count) {
        const gn_map_desc map = desc_of(maps, i, raw);
        ok = gn_map_draw(renderer, frame, &map, (float *)column->pixels + (size_t)i * size * size,
                         err);
    }
    const int whole = maps->info.size, side = GN_MAX(maps->texels.width * size / whole, 1);
    const app_rect shown = {maps->texels.x * size / whole, maps->texels.y * size / whole, side,
                            side};
    return ok && (side == size || app_image_cut(column, shown, err));
}

bool app_light_maps_draw(gn_renderer *renderer, gn_frame_desc frame, const app_light_maps *maps,
                         bool raw, int height, app_layer *layer, gn_error *err)
{
    /* Texels finer than the picture can show are not drawn. */
    const int side = GN_MAX(height / row_count(maps), 1), whole = maps->info.size;
    const double useful = 2.0 * side * whole / maps->texels.width;
    frame.settings.shadow.size = (int)GN_CLAMP(useful, GN_MIN_SHADOW_SIZE, whole);
    layer->scale = raw ? app_raw_map_scale(&maps->info) : (app_grey_scale){0};
    gn_image picture = {0};
    const bool ok = draw_column(renderer, &frame, maps, raw, &layer->image, err) &&
                    app_layer_visualize(layer, true, err) &&
                    begin_picture(maps, side, &picture, err);
    gn_image map = layer->image;
    map.height = map.width;
    for (int i = 0; ok && i < maps->count; i++) {
        map.pixels = (uint8_t *)layer->image.pixels + 4 * app_image_pixel_count(&map) * i;
        place(maps, i, &map, &picture);
    }
    app_image_replace(&layer->image, picture);
    return ok;
}

bool app_light_maps_draw_views(gn_renderer *renderer, gn_frame_desc frame,
                               const app_light_maps *maps, int height, gn_image *image,
                               gn_error *err)
{
    const int side = GN_MAX(height / row_count(maps), 1);
    frame.settings.width = frame.settings.height = side;
    frame.settings.no_background = false;
    frame.settings.shadow = (gn_shadow_desc){.mode = GN_SHADOW_OFF};
    app_layer view = {.aov.type = app_aov_type_get(0)};
    bool ok = begin_picture(maps, side, image, err);
    for (int i = 0; ok && i < maps->count; i++) {
        frame.camera = &maps->cameras[i];
        if ((ok = app_render_layers(renderer, &frame, &view, 1, err)))
            place(maps, i, &view.image, image);
    }
    free(view.image.pixels);
    return ok;
}
