/* A program for the build: paints the studio, prepares its map and prints that as C. Every bare
 * model is lit by it, and preparing it takes longer than loading a small one. The studio is laid
 * out for the default view, and its constants were chosen by eye. */
#include "base/memory.h"
#include "base/vec.h"
#include "scenes/environment/map.h"
#include "scenes/environment/row_directions.h"

#include <stdio.h>

enum { STUDIO_WIDTH = 256 };

/* ---- Painting ------------------------------------------------------------------------------- */

/* From 0 at `t` = 0 to 1 at `t` = 1. */
static inline float smoothstep(float t)
{
    t = GN_CLAMP(t, 0, 1);
    return t * t * (3 - 2 * t);
}

typedef struct soft_box {
    double azimuth, elevation;
    float half_width, half_height; /* at a distance of 1 */
    float radiance;                /* at its centre; the edges are dimmer */
} soft_box;

static const soft_box SOFT_BOXES[] = {
    {-25, 40, 0.40f, 0.36f, 8},     /* the key, over the viewer's left shoulder */
    {102, 14, 0.26f, 0.45f, 1.8f},  /* the fill, on the right */
    {-118, 16, 0.12f, 0.55f, 7},    /* a strip that draws the left edge */
    {166, 25, 0.12f, 0.50f, 7},     /* and one for the right */
    {-150, 50, 0.55f, 0.20f, 2.4f}, /* a long box behind and above */
};

#define BOX_REACH 33   /* degrees from its centre, within which every box ends */
#define BOX_EDGE 0.06f /* over which a box fades out, at a distance of 1: more than two texels */

static void add_soft_box(const soft_box *box, const gn_row_directions *row,
                         float *restrict radiance)
{
    if (fabs(row->elevation - box->elevation) > BOX_REACH)
        return;
    float ahead[3], right[3], up[3];
    gn_vec3_store(ahead, gn_angles_to_vector((gn_angles){box->azimuth, box->elevation}));
    gn_vec3_store(right, gn_angles_to_vector((gn_angles){box->azimuth + 90, 0}));
    gn_vec3_store(up, gn_angles_to_vector((gn_angles){box->azimuth, box->elevation + 90}));
    const float nearest = (float)gn_cos(BOX_REACH);
    for (int i = 0; i < STUDIO_WIDTH; i++) {
        const float depth = gn_row_along(row, i, ahead);
        if (depth < nearest)
            continue;
        const float x = fabsf(gn_row_along(row, i, right)) / depth,
                    y = fabsf(gn_row_along(row, i, up)) / depth;
        const float inside = smoothstep((box->half_width - x) / BOX_EDGE + 0.5f) *
                             smoothstep((box->half_height - y) / BOX_EDGE + 0.5f);
        const float u = x / box->half_width, v = y / box->half_height;
        radiance[i] += box->radiance * inside / (1 + 0.4f * (u * u + v * v));
    }
}

/* Dark walls give metal its contrast. Flat metal reflects the floor or the wall behind, so each has
 * a pool of light that shades such a face from side to side. */
static void paint_room(const gn_row_directions *row, float *restrict radiance)
{
    float lit_floor[3], lit_wall[3];
    gn_vec3_store(lit_floor, gn_angles_to_vector((gn_angles){-50, 0}));
    gn_vec3_store(lit_wall, gn_angles_to_vector((gn_angles){-150, 12}));
    const float walls = 0.16f + 0.2f * smoothstep(1.2f * row->y),
                ground = smoothstep(0.2f - 3.5f * row->y);
    for (int i = 0; i < STUDIO_WIDTH; i++) {
        const float pool = (1 + row->y) * smoothstep(0.5f + 0.6f * gn_row_along(row, i, lit_floor));
        radiance[i] = walls + ground * (0.22f + 0.55f * pool) +
                      0.8f * smoothstep(4 * gn_row_along(row, i, lit_wall) - 3);
    }
}

static bool read_studio(const gn_radiance_rows *rows, int y, float *const rgb[3], gn_error *err)
{
    (void)rows, (void)err;
    gn_row_directions row;
    gn_row_find_directions(&row, y, STUDIO_WIDTH);
    paint_room(&row, rgb[0]);
    for (size_t i = 0; i < GN_COUNT(SOFT_BOXES); i++)
        add_soft_box(&SOFT_BOXES[i], &row, rgb[0]);
    return true;
}

/* ---- Printing ------------------------------------------------------------------------------- */

/* The array has the slack that gn_alloc would give it. */
static void print_texels(const char *name, const gn_panorama *panorama)
{
    const int count = gn_panorama_texel_count(panorama);
    printf("static const uint32_t %s[%d + GN_SLACK / 4] = {\n", name, count);
    for (int i = 0; i < count; i++)
        printf("%u,%c", panorama->texels[i], i % 8 == 7 ? '\n' : ' ');
    puts("};");
}

static void print_panorama(const char *name, const gn_panorama *panorama)
{
    printf(".%s = {(uint32_t *)%s, %af, %d, {\n", name, name, panorama->step,
           panorama->level_count);
    for (int i = 0; i < panorama->level_count; i++) {
        const gn_panorama_level l = panorama->levels[i];
        printf("{%d, %d, %d, %d},\n", l.first, l.pitch, l.width, l.height);
    }
    puts("}},");
}

static void print_coarse(const gn_environment_map *map)
{
    puts("static const gn_rgb coarse[GN_COARSE_HEIGHT][GN_COARSE_WIDTH] = {");
    for (int y = 0; y < GN_COARSE_HEIGHT; y++) {
        puts("{");
        for (const gn_rgb *c = map->coarse[y]; c < map->coarse[y] + GN_COARSE_WIDTH; c++)
            printf("{%af, %af, %af},\n", c->r, c->g, c->b);
        puts("},");
    }
    puts("};");
}

static void print_map(const gn_environment_map *map)
{
    puts("#include \"base/memory.h\"\n#include \"scenes/environment/built_in.h\"");
    print_texels("picture", &map->picture);
    print_texels("blurred", &map->blurred);
    print_coarse(map);
    puts("const gn_environment_map gn_studio_map = {");
    print_panorama("picture", &map->picture);
    print_panorama("blurred", &map->blurred);
    puts(".coarse = (gn_rgb(*)[GN_COARSE_WIDTH])coarse, .constant = true};");
}

int main(void)
{
    const gn_radiance_rows rows = {STUDIO_WIDTH, STUDIO_WIDTH / 2, .read = read_studio,
                                   .grey = true};
    gn_team alone = gn_team_make(1);
    gn_environment_map map;
    gn_error err;
    if (!gn_environment_map_build(&map, &rows, false, &alone, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    if (map.sun_count > 0)
        puts("#error A soft box is bright enough to count as a sun, and suns are not printed.");
    print_map(&map);
    gn_environment_map_release(&map);
    return fflush(stdout) != 0 || ferror(stdout);
}
