#include "app/view/overlay/overlay.h"

#include "app/view/state/objects.h"
#include "app/view/state/vector.h"

#include <stdio.h>

static void paint_picture(painter *painter, const frame *frame)
{
    const state *state = painter->state;
    const app_rect window = {0, 0, state->width, state->height};
    if (!frame) {
        paint_fill(painter, window, COLOR_BACKDROP);
        return;
    }
    const int divider = frame->display.split ? layout_divider(state) : state->width;
    paint_image(painter, window, &frame->panes[LEFT].picture.image, 0, divider);
    if (frame->display.split)
        paint_image(painter, window, &frame->panes[RIGHT].picture.image, divider, state->width);
}

static void paint_divider(painter *painter)
{
    const state *state = painter->state;
    const int x = layout_divider(state), grip = scaled(state, 13), gap = scaled(state, 8);
    const int middle = state->height / 2, half = scaled(state, 1);
    paint_fill(painter, (app_rect){x - half, 0, 2 * half, state->height}, COLOR_TEXT);
    paint_disc(painter, (point){x, middle}, grip, COLOR_TEXT);
    paint_text(painter, (app_rect){x - grip, middle - grip - half, 2 * grip, 2 * grip},
               ALIGN_CENTRE, COLOR_BACKDROP, "◂▸");
    for (int side = 0; side < SIDE_COUNT; side++) {
        char text[96];
        controls_describe_side(state, side, text, sizeof text);
        paint_label(painter, side == LEFT ? x - gap : x + gap, scaled(state, MARGIN),
                    side == LEFT ? ALIGN_RIGHT : ALIGN_LEFT,
                    state->panel && side == state->display.side ? COLOR_ACCENT : COLOR_TEXT, text);
    }
}

static void paint_timeline(painter *painter, timeline_layout timeline)
{
    const state *state = painter->state;
    const int half = scaled(state, 2), middle = timeline.track.y + timeline.track.height / 2;
    app_rect track = {timeline.track.x, middle - half, timeline.track.width, 2 * half};
    paint_card(painter, timeline.whole);
    paint_text(painter, timeline.button, ALIGN_CENTRE, COLOR_TEXT, state->playing ? "▮▮" : "▶");
    paint_fill(painter, track, COLOR_FAINT);
    track.width = (int)(track.width * fmod(state->time / state->duration, 1));
    paint_fill(painter, track, COLOR_ACCENT);
    paint_disc(painter, (point){track.x + track.width, middle}, 3 * half, COLOR_ACCENT);
    char clock[48];
    snprintf(clock, sizeof clock, "%.2f / %.3g s", state->time, state->duration);
    paint_text(painter, narrowed(timeline.whole, scaled(state, PADDING)), ALIGN_RIGHT, COLOR_DIM,
               clock);
}

/* The corner says which mode is on, or else where to find out more. */
static void paint_status(painter *painter, const frame *frame, progress progress, int y)
{
    const state *state = painter->state;
    const app_aov *aov = frame ? &frame->panes[LEFT].picture.aov : NULL;
    char text[256];
    app_color color = COLOR_TEXT;
    if (state->echo.text[0]) {
        snprintf(text, sizeof text, "%.200s", state->echo.text);
    } else if (progress.loading) {
        snprintf(text, sizeof text, "Loading %s …", progress.loading);
    } else if (progress.drawing) {
        snprintf(text, sizeof text, "Drawing …");
    } else if (state->flying) {
        snprintf(text, sizeof text, "Flying at %.3g units/s  ·  W A S D, Q E  ·  Esc lands",
                 state->fly_speed * state_extent(state));
    } else if (aov && aov->type->per_light) {
        snprintf(text, sizeof text, "%s:%d", aov->type->name, aov->light);
    } else if (aov && aov->type->kind != GN_OUTPUT_COLOR) {
        snprintf(text, sizeof text, "%s", aov->type->name);
    } else if (frame && frame->display.grid) {
        snprintf(text, sizeof text, "Grid of %g", grid_spacing(frame->subject));
    } else {
        snprintf(text, sizeof text, "H keys  ·  Tab panel");
        color = COLOR_DIM;
    }
    paint_label(painter, scaled(state, MARGIN), y, ALIGN_LEFT, color, text);
}

static void paint_notice(painter *painter, int bottom)
{
    const state *state = painter->state;
    const notice *notice = &state->notice;
    const int padding = scaled(state, PADDING);
    const int widest = (int)clamp(state->width - 4 * padding, padding, scaled(state, 640));
    app_rect text = {.width = (int)fmin(text_width(painter, notice->text), widest)};
    text.height = paint_paragraph(painter, text, COLOR_TEXT, notice->text);
    text.x = (state->width - text.width) / 2;
    text.y = bottom - text.height - padding;
    paint_card(painter, (app_rect){text.x - padding, text.y - padding, text.width + 2 * padding,
                                   text.height + 2 * padding});
    paint_paragraph(painter, text, notice->error ? COLOR_ERROR : COLOR_TEXT, notice->text);
}

static void paint_tools(painter *painter, const frame *frame, progress progress, int bottom)
{
    const state *state = painter->state;
    const timeline_layout timeline = layout_timeline(state);
    panel_layout panel;
    layout_panel(state, &panel);
    const point at = state->pointer.at;
    const bool of_camera = !frame->panes[LEFT].picture.aov.type->is_map;
    const int edge = panel.whole.width ? panel.whole.x : state->width;

    if (frame->display.grid && of_camera) {
        const int low = state->height - scaled(state, MARGIN);
        const bool covered = panel.whole.y + panel.whole.height > low - scaled(state, 80);
        overlay_grid(painter, frame);
        overlay_compass(painter, frame, covered ? edge : state->width, low);
    }
    if (frame->ids.pixels && objects_have_outline(state) && of_camera)
        overlay_outline(painter, frame);
    if (of_camera)
        overlay_guides(painter, frame);
    if (frame->display.split)
        paint_divider(painter);
    if (frame->display.inset != INSET_OFF && frame->maps.count)
        overlay_inset(painter, frame, bottom);
    if (!frame->display.split)
        overlay_legend(painter, &frame->panes[LEFT].picture.scale, bottom);
    overlay_lesson(painter, edge);
    if (timeline.whole.width)
        paint_timeline(painter, timeline);
    if (state->stats)
        overlay_timings(painter, frame, progress.frames_per_second);
    if (panel.whole.width)
        overlay_panel(painter, &panel);
    if (of_camera && state->pointer.inside && state->pointer.drag == DRAG_NONE &&
        !contains(panel.whole, at) && !contains(timeline.whole, at))
        overlay_probe(painter, frame, edge);
}

void overlay_compose(painter *painter, const frame *frame, progress progress)
{
    const state *state = painter->state;
    const int status = state->height - scaled(state, MARGIN) - scaled(state, BAR);
    const int bottom = status - scaled(state, 8);
    paint_picture(painter, frame);
    if (!state->bare) {
        if (frame)
            paint_tools(painter, frame, progress, bottom);
        paint_status(painter, frame, progress, status);
        if (state->help)
            overlay_help(*painter);
    }
    if (state->notice.text[0])
        paint_notice(painter, bottom);
}
