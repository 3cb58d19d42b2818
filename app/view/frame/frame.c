#include "app/view/frame/frame.h"

#include "app/pictures/canvas.h"
#include "app/view/frame/draft.h"
#include "app/view/state/objects.h"
#include "app/view/state/vector.h"
#include "base/memory.h"

#include <stdlib.h>

void frame_prepare(frame *frame, const state *state, int level)
{
    frame->revision = state->revision;
    frame->width = state->width;
    frame->height = state->height;
    frame->level = level;
    frame->camera = state->camera;
    frame->scene = state->scene;
    frame->lit = state->light_count > 0;
    frame->outlined = objects_have_outline(state);
    frame->subject = state->box;
    frame->display = state->display;
    frame->inset_side = (int)clamp(state->height / 3.0, 8, scaled(state, 256));
    frame->stale = false;
    frame->started_ms = gn_now_ms();
    for (int side = 0; side < SIDE_COUNT; side++)
        frame->panes[side].settings = draft_settings(state_settings(state, side), level);
}

void frame_free(frame *frame)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        free(frame->panes[side].picture.image.pixels);
        probes_clear(&frame->panes[side].probes);
    }
    free(frame->depths.pixels);
    free(frame->ids.pixels);
    free(frame->inset.image.pixels);
}

app_aov display_aov(const display *display, bool lit)
{
    const app_aov_type *type = app_aov_type_get((size_t)display->aov);
    const bool possible = !type->per_light || lit;
    return (app_aov){.type = possible ? type : app_aov_type_get(0), .light = display->light};
}

static bool is_cancelled(void *context)
{
    const frame *frame = context;
    return frame->stale && gn_now_ms() - frame->started_ms >= frame->cancel_after_ms;
}

static gn_image rgba(int width, int height)
{
    return (gn_image){.width = width, .height = height, .channels = 4, .type = GN_UINT8};
}

/* Centres `image` on a backdrop of the given size, chequered if it is to show transparency. */
static bool place_on_backdrop(gn_image *image, int width, int height, bool chequered, gn_error *err)
{
    enum { SQUARE = 16 };
    gn_image backdrop = rgba(width, height);
    if (!gn_image_alloc(&backdrop, err))
        return false;
    app_fill(&backdrop, (app_rect){0, 0, width, height}, chequered ? 0xffffffff : 0x16181dff);
    for (int y = 0; chequered && y < height; y += SQUARE)
        for (int x = y % (2 * SQUARE); x < width; x += 2 * SQUARE)
            app_fill(&backdrop, (app_rect){x, y, SQUARE, SQUARE}, 0xe4e4e4ff);
    const double scale = fmin((double)width / image->width, (double)height / image->height);
    app_rect place = {0, 0, (int)lround(image->width * scale), (int)lround(image->height * scale)};
    place.x = (width - place.width) / 2;
    place.y = (height - place.height) / 2;
    app_blit(&backdrop, place, image);
    app_image_replace(image, backdrop);
    return true;
}

static bool draw_picture(frame *frame, gn_frame_desc desc, pane *pane)
{
    app_layer *layer = &pane->picture;
    const gn_settings *settings = &desc.settings;
    gn_error *err = &frame->err;
    layer->aov = display_aov(&frame->display, frame->lit);
    layer->scale = (app_grey_scale){0};
    const app_aov_type *type = layer->aov.type;
    bool ok;
    if (type->kind == GN_OUTPUT_COLOR) {
        ok = app_image_reserve(&layer->image, rgba(settings->width, settings->height), err);
        desc.outputs = &(gn_output){.pixels = layer->image.pixels};
        desc.output_count = 1;
        ok = ok && gn_render(pane->renderer, &desc, err);
    } else {
        ok = app_render_layers(pane->renderer, &desc, layer, 1, err) &&
             app_layer_visualize(layer, true, err);
    }
    if (!ok || !(type->is_map || settings->no_background))
        return ok;
    return place_on_backdrop(&layer->image, settings->width, settings->height, !type->is_map, err);
}

static bool draw_surfaces(frame *frame, gn_frame_desc desc)
{
    gn_image *images[] = {&frame->depths, &frame->ids};
    gn_output outputs[] = {{.kind = GN_OUTPUT_DEPTH}, {.kind = GN_OUTPUT_ID}};
    const bool wanted = frame->display.grid || frame->outlined;
    for (size_t i = 0; i < GN_COUNT(outputs); i++) {
        const gn_image shape =
            gn_output_image(&outputs[i], desc.settings.width, desc.settings.height);
        if (!wanted)
            app_image_replace(images[i], (gn_image){0});
        else if (!app_image_reserve(images[i], shape, &frame->err))
            return false;
        outputs[i].pixels = images[i]->pixels;
    }
    desc.outputs = outputs;
    desc.output_count = GN_COUNT(outputs);
    desc.stats = NULL;
    return !wanted || gn_render(frame->renderer, &desc, &frame->err);
}

static bool draw_pane(frame *frame, int side)
{
    pane *pane = &frame->panes[side];
    gn_camera camera = frame->camera;
    camera_resize(&camera, frame->width, frame->height, pane->settings.width,
                  pane->settings.height);
    const bool selected = side == frame->display.side;
    const bool probing = frame->lit && frame->display.probe;
    const gn_frame_desc desc = {.scene = frame->scene,
                                .camera = &camera,
                                .settings = pane->settings,
                                .stats = selected ? &frame->stats : NULL,
                                .cancelled = is_cancelled,
                                .user = frame,
                                .reuse = true};
    if (!probing)
        probes_clear(&pane->probes);
    return draw_picture(frame, desc, pane) &&
           (!probing ||
            probes_draw(&pane->probes, frame->renderer, desc, frame->display.light, &frame->err)) &&
           (!selected || draw_surfaces(frame, desc)) &&
           (!frame->lit || !selected || frame_draw_light(frame, desc));
}

void frame_draw(void *context)
{
    frame *frame = context;
    frame->maps.count = 0;
    frame->stats = (gn_frame_stats){0};
    if (draw_pane(frame, LEFT) && (!frame->display.split || draw_pane(frame, RIGHT)))
        frame->err.status = GN_OK;
    frame->ms = gn_now_ms() - frame->started_ms;
}
