/* A grid under the scene with the world's axes on it, and in a corner the axes' directions. */
#include "app/view/overlay/overlay.h"

#include "app/view/state/vector.h"

enum { HALF_CELLS = 20 }; /* from the grid's middle to its edge */

static const app_color line_color = 0x78808c80U,
                       axis_colors[] = {0xf0505affU, 0x64c83cffU, 0x4690ffffU};
static const gn_vec3 world_axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/* A line in a plane is hidden wherever the picture's surface lies on the camera's side of that
 * plane. Unlike a comparison of depths, this holds on a floor that is seen at a grazing angle. */
typedef struct plane_test {
    const frame *frame;
    projection projection;
    gn_vec3 point, normal; /* which faces the camera */
} plane_test;

static bool is_hidden(const void *context, int x, int y)
{
    const plane_test *test = context;
    const frame *frame = test->frame;
    const gn_image *depths = &frame->depths;
    const int column = x * depths->width / frame->width, row = y * depths->height / frame->height;
    if (column >= depths->width || row >= depths->height)
        return false;
    const double depth = ((const float *)depths->pixels)[(size_t)row * depths->width + column];
    const projection *projection = &test->projection;
    const gn_vec3 surface = app_unproject(projection, (point){column + 0.5, row + 0.5}, depth);
    const double pixel = (projection->orthographic ? 1 : depth) / projection->fy;
    return depth > 0 && gn_dot(between(test->point, surface), test->normal) > pixel / 2;
}

static gn_vec3 towards_camera(const frame *frame, gn_vec3 from)
{
    const gn_camera *camera = &frame->camera;
    return between(camera->ortho_height > 0 ? camera->target : from, camera->position);
}

static plane_test test_for(const frame *frame, gn_vec3 point, gn_vec3 normal)
{
    gn_camera camera = frame->camera;
    const gn_image *depths = &frame->depths;
    camera_resize(&camera, frame->width, frame->height, depths->width, depths->height);
    const double side = gn_dot(towards_camera(frame, point), normal) < 0 ? -1 : 1;
    return (plane_test){frame, projection_make(&camera, depths->width, depths->height), point,
                        gn_scale(gn_normalize(normal), side)};
}

static void paint_tested(painter painter, const plane_test *test, gn_vec3 a, gn_vec3 b,
                         double width, app_color color)
{
    const frame *frame = test->frame;
    const projection projection = projection_make(&frame->camera, frame->width, frame->height);
    point from, to;
    painter.stencil = (stencil){is_hidden, test};
    if (project_segment(&projection, a, b, &from, &to))
        paint_line(&painter, from, to, width * painter.state->ui_scale, color);
}

static int up_index(const state *state)
{
    const gn_vec3 up = vertical(&state->upright_to_world);
    return up.x != 0 ? 0 : up.y != 0 ? 1 : 2;
}

double grid_spacing(gn_box subject)
{
    return round_length(distance(subject.min, subject.max) / (1.25 * HALF_CELLS));
}

/* On a crossing near the scene's middle. Its height is that of the scene's bottom, or 0 if that is
 * close, since most scenes have their floor there. */
static gn_vec3 grid_middle(gn_box box, int up, double spacing)
{
    const double bottom = gn_dot(box.min, world_axes[up]), top = gn_dot(box.max, world_axes[up]);
    const bool sunk = bottom < 0 && -bottom < 0.15 * (top - bottom);
    gn_vec3 middle = gn_scale(world_axes[up], sunk ? 0 : bottom);
    for (int i = 1; i <= 2; i++) {
        const gn_vec3 axis = world_axes[(up + i) % 3];
        middle = gn_step(middle, axis, round(gn_dot(gn_box_center(box), axis) / spacing) * spacing);
    }
    return middle;
}

void overlay_grid(painter *painter, const frame *frame)
{
    const int up = up_index(painter->state);
    const double spacing = grid_spacing(frame->subject), half = HALF_CELLS * spacing;
    const gn_vec3 middle = grid_middle(frame->subject, up, spacing), rise = world_axes[up];
    const plane_test floor = test_for(frame, middle, rise);
    int axes_on_grid = 0;
    for (int i = 1; i <= 2; i++) {
        const gn_vec3 way = world_axes[(up + i) % 3], across = world_axes[(up + 3 - i) % 3];
        for (int line = -HALF_CELLS; line <= HALF_CELLS; line++) {
            const gn_vec3 through = gn_step(middle, across, line * spacing);
            const bool is_axis = fabs(gn_dot(through, across)) < spacing / 2;
            axes_on_grid += is_axis;
            paint_tested(*painter, &floor, gn_step(through, way, -half),
                         gn_step(through, way, half), is_axis ? 1.5 : 1,
                         is_axis ? axis_colors[(up + i) % 3] : line_color);
        }
    }
    if (axes_on_grid < 2)
        return;
    const gn_vec3 origin = gn_scale(rise, gn_dot(middle, rise));
    const plane_test wall =
        test_for(frame, origin, gn_cross(rise, gn_cross(towards_camera(frame, origin), rise)));
    paint_tested(*painter, &wall, origin, gn_step(origin, rise, half / 2), 1.5, axis_colors[up]);
}

/* The axis that points most away from the viewer is drawn first. */
void overlay_compass(painter *painter, const frame *frame, int edge, int bottom)
{
    const state *state = painter->state;
    const projection projection = projection_make(&frame->camera, frame->width, frame->height);
    const gn_transform *turn = &projection.world_to_camera;
    const int arm = scaled(state, 26), tip = scaled(state, 8),
              radius = arm + tip + scaled(state, 3);
    const point centre = {edge - scaled(state, MARGIN) - radius, bottom - radius};
    paint_disc(painter, centre, radius, COLOR_CARD);
    bool drawn[3] = {0};
    for (int round = 0; round < 3; round++) {
        int axis = drawn[0] ? drawn[1] ? 2 : 1 : 0;
        for (int i = axis + 1; i < 3; i++)
            axis = !drawn[i] && turn->m[2][i] > turn->m[2][axis] ? i : axis;
        drawn[axis] = true;
        const point end = {centre.x + arm * turn->m[0][axis], centre.y + arm * turn->m[1][axis]};
        paint_line(painter, centre, end, 2 * state->ui_scale, axis_colors[axis]);
        paint_disc(painter, end, tip, axis_colors[axis]);
        paint_text(painter,
                   (app_rect){(int)lround(end.x) - tip, (int)lround(end.y) - tip, 2 * tip, 2 * tip},
                   ALIGN_CENTRE, COLOR_BACKDROP, (char[]){(char)('X' + axis), '\0'});
    }
}
