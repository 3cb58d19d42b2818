/* The lights' markers, and other lines in the world. */
#include "app/view/overlay/overlay.h"

#include "app/view/state/lights.h"
#include "app/view/state/vector.h"

static const app_color outline = 0x00000090U;

bool project_segment(const projection *projection, gn_vec3 a, gn_vec3 b, point *from, point *to)
{
    const double depth_a = view_depth(projection, a), depth_b = view_depth(projection, b);
    const double near = 1e-4 * fmax(depth_a, depth_b);
    if (!projection->orthographic && near > 0 && fmin(depth_a, depth_b) < near) {
        const gn_vec3 cut = gn_step(a, between(a, b), (near - depth_a) / (depth_b - depth_a));
        *(depth_a < near ? &a : &b) = cut;
    }
    return app_project(projection, a, from) && app_project(projection, b, to);
}

void paint_segment(painter *painter, const projection *projection, gn_vec3 a, gn_vec3 b,
                   app_color color)
{
    point from, to;
    if (!project_segment(projection, a, b, &from, &to))
        return;
    paint_line(painter, from, to, 3 * painter->state->ui_scale, 0x00000038U);
    paint_line(painter, from, to, 1.25 * painter->state->ui_scale, color);
}

/* The light's colour at full brightness. */
static app_color hue_of(gn_rgb color)
{
    const double brightest = fmaxf(fmaxf(fmaxf(color.r, color.g), color.b), 1e-9F);
    const float channels[] = {color.r, color.g, color.b};
    app_color hue = 0xff;
    for (int i = 0; i < 3; i++)
        hue |= (app_color)(255 * sqrt(clamp(channels[i] / brightest, 0, 1))) << (24 - 8 * i);
    return hue;
}

static void paint_marker(painter *painter, const frame *frame, const projection *projection,
                         int index)
{
    const state *state = painter->state;
    const gn_light *light = &state->lights[index];
    const gn_vec3 place = light_marker(light, &frame->camera, projection, frame->height);
    const app_color hue = hue_of(light->color);
    if (light->type != GN_LIGHT_POINT) {
        const double length = distance(place, frame->camera.target) / 3;
        paint_segment(painter, projection, place,
                      gn_step(place, gn_normalize(light->direction), length), hue);
    }
    point centre;
    if (!app_project(projection, place, &centre))
        return;
    const double radius = 7 * state->ui_scale;
    if (index == state->display.light) {
        paint_disc(painter, centre, 1.9 * radius, outline);
        paint_disc(painter, centre, 1.7 * radius, COLOR_ACCENT);
    }
    paint_disc(painter, centre, 1.3 * radius, outline | 0xe0);
    paint_disc(painter, centre, radius, hue);
}

/* Guides are projected with the frame's camera, since the state's camera may have moved on. */
void overlay_guides(painter *painter, const frame *frame)
{
    const projection projection = projection_make(&frame->camera, frame->width, frame->height);
    if (frame->display.guides == GUIDES_FRUSTA)
        overlay_frusta(painter, frame, &projection);
    for (int i = 0; i < painter->state->light_count; i++)
        if (frame->display.guides != GUIDES_OFF || painter->state->carried == i + 1)
            paint_marker(painter, frame, &projection, i);
}
