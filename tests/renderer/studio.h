/* A scene, a camera and a renderer for one test, and the geometry to work out its answers with. */
#pragma once

#include "tests/scene_check.h"

/* As it was given, for those who work out what should be seen. */
typedef struct triangle {
    gn_vec3 corners[3];
    gn_id object;
    double opacity;
} triangle;

typedef struct studio {
    gn_scene *scene;
    gn_renderer *renderer;
    gn_settings settings; /* 160 x 120, one sample, Phong */
    gn_camera camera;
    gn_material material; /* of the next object, */
    gn_object_desc flags; /* and whether it casts and receives */
    bool faceted;         /* the next balls are shaded flat */
    bool without_levels;  /* the next meshes always show their true triangles */
    /* Everything reaches the library scaled by `unit` and then moved to `origin`. */
    double unit;
    gn_vec3 origin;
    uint64_t seed;
    GN_ARRAY(triangle) triangles;
    GN_ARRAY(void *) blocks; /* freed with the studio */
} studio;

int studio_open(void **state);
int studio_close(void **state);
#define studio_test(function) cmocka_unit_test_setup_teardown(function, studio_open, studio_close)

/* Empties the scene, and frees the pictures. */
void studio_clear(studio *s);
void *studio_alloc(studio *s, size_t size);

double studio_random(studio *s, double low, double high);
gn_vec3 studio_random_point(studio *s, gn_vec3 low, gn_vec3 high);
gn_vec3 studio_random_direction(studio *s);

gn_id add_mesh(studio *s, const gn_mesh_desc *mesh);
/* Reaches `across` and `up` either way, and faces across x up. Its UVs run from 0 to 1. */
gn_id add_quad(studio *s, gn_vec3 center, gn_vec3 across, gn_vec3 up);
gn_id add_level_square(studio *s, gn_vec3 center, double half_width);
/* The cube from -1 to 1, transformed. */
gn_id add_box(studio *s, gn_transform transform);
gn_id add_upright_box(studio *s, gn_vec3 center, gn_vec3 half_sizes);
/* With smooth normals. */
gn_id add_ball(studio *s, gn_vec3 center, double radius, int rings);
gn_id add_texture(studio *s, int width, int height, const uint8_t *rgba, bool linear);

/* A light that shines from `position` on the origin, as brightly as a sun of intensity 1. */
gn_light light_at(gn_light_type type, gn_vec3 position);
gn_id add_light(studio *s, gn_light light);

/* An environment whose radiance is `above` over the horizon and `below` under it. */
void add_sky(studio *s, float above, float below, gn_environment environment);

/* Straight down from y = 10, orthographically, with +X to the right. */
void look_down(studio *s, double height);

gn_frame_desc studio_frame(const studio *s, gn_camera *placed);
void *draw_output(studio *s, gn_output output);
/* As floats, and of the first light. */
float *draw(studio *s, gn_output_kind kind);
gn_id *draw_ids(studio *s);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares variables */
#define EACH_PIXEL(s, x, y, i)                                                                     \
    for (int y = 0, i = 0; (y) < (s)->settings.height; (y)++)                                      \
        for (int x = 0; (x) < (s)->settings.width; (x)++, (i)++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Inside EACH_PIXEL (s, x, y, i), in a loop over `round`. */
#define assert_pixel(actual, expected, tolerance)                                                  \
    do {                                                                                           \
        if (!(fabs((double)(actual) - (expected)) <= (tolerance)))                                 \
            fail_msg("round %d, pixel %d, %d: %s is %g, not %g", (int)round, x, y, #actual,        \
                     (double)(actual), (double)(expected));                                        \
    } while (0)

typedef struct ray {
    gn_vec3 from, along;
} ray;

/* Through a place in the picture, whose first pixel spans 0 to 1. A step of `along` adds one to
 * the depth. */
ray camera_ray(const gn_camera *camera, int width, int height, double x, double y);
ray pixel_ray(const studio *s, int x, int y);
gn_vec3 floor_point(const studio *s, int x, int y);

gn_vec3 triangle_normal(const triangle *t);
/* The steps to the triangle's plane, and the weights of its corners there. */
double meet_plane(ray r, const triangle *t, double weights[3]);

typedef struct nearest_hit {
    const triangle *triangle; /* NULL if the ray meets none */
    double depth, weights[3];
} nearest_hit;

nearest_hit nearest_along(const studio *s, ray r);

/* Bits 0, 1 and 2 of `corner` choose the far end of x, y and z. */
static inline gn_vec3 box_corner(gn_box box, int corner)
{
    return (gn_vec3){corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                     corner & 4 ? box.max.z : box.min.z};
}
