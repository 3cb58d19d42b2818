#include "scenes/environment/map.h"

#include "base/error.h"
#include "base/isa.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "scenes/environment/prefilter.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>

enum { MIRROR_WIDTH = 2048, MAX_SIZES = 6 }; /* from that down to GN_COARSE_WIDTH */

/* Each level's width, if the picture has as many texels. A blurred level's texel spans at most two
 * thirds of the angle at which its lobe has fallen to half, or else lookups would show the grid. */
static const int LEVEL_WIDTHS[GN_ROUGHEST_LEVEL + 1] = {
    MIRROR_WIDTH, GN_PREFILTER_MAX_WIDTH, 256, 128, 64, 64, 64, 64, 64};

#define PICTURE_STEP 0x1p-20f /* the background then holds radiances up to a million */
#define BRIGHTEST 1e15f       /* keeps every sum finite */

/* The picture at widths that are powers of two, from the largest down to GN_COARSE_WIDTH. */
typedef struct pyramid {
    int count;
    gn_planes sizes[MAX_SIZES];
} pyramid;

bool gn_environment_check_size(int64_t width, int64_t height, gn_error *err)
{
    if (width < 1 || height < 1)
        return GN_FAIL(err, GN_ERR_INPUT, "an environment of %lldx%lld has no pixels",
                       (long long)width, (long long)height);
    if (width > GN_MAX_ENVIRONMENT_SIDE || height > GN_MAX_ENVIRONMENT_SIDE)
        return GN_FAIL(err, GN_ERR_LIMIT,
                       "an environment of %lldx%lld pixels is past the limit of %d on a side",
                       (long long)width, (long long)height, GN_MAX_ENVIRONMENT_SIDE);
    return true;
}

/* NaN and negative values become 0. Infinity is mostly a sun that has overflowed a half float, and
 * becomes the greatest finite value of its row. */
static void repair_row(float *row, int width)
{
    int faults = 0;
    for (int x = 0; x < width; x++)
        faults += !((row[x] >= 0) & (row[x] <= BRIGHTEST));
    if (faults == 0)
        return;
    float greatest = 0;
    for (int x = 0; x < width; x++)
        greatest = row[x] > greatest && row[x] <= FLT_MAX ? row[x] : greatest;
    greatest = GN_MIN(greatest, BRIGHTEST);
    for (int x = 0; x < width; x++)
        row[x] = GN_CLAMP(row[x], 0, greatest);
}

/* Its first size is the least that loses nothing of the picture, up to MIRROR_WIDTH. */
static bool alloc_pyramid(pyramid *p, const gn_radiance_rows *rows)
{
    int width = GN_COARSE_WIDTH;
    while (width < MIRROR_WIDTH && (width < rows->width || width < 2 * rows->height))
        width *= 2;
    do {
        if (!gn_planes_alloc(&p->sizes[p->count++], width, rows->grey ? 1 : 3))
            return false;
        width /= 2;
    } while (width >= GN_COARSE_WIDTH);
    return true;
}

static bool alloc_picture(gn_panorama *picture, int width, int height)
{
    picture->step = PICTURE_STEP;
    gn_panorama_add_level(picture, width, height);
    while (width > GN_COARSE_WIDTH || height > GN_COARSE_HEIGHT) {
        width = (width + 1) / 2;
        height = (height + 1) / 2;
        gn_panorama_add_level(picture, width, height);
    }
    return gn_panorama_alloc(picture);
}

static bool read_rows(const gn_radiance_rows *rows, const gn_planes *planes,
                      const gn_panorama *picture, gn_error *err)
{
    float *values = gn_alloc_zero(3, (size_t)rows->width * sizeof *values);
    if (!values)
        return GN_FAIL_MEMORY(err);
    const ptrdiff_t stride = rows->grey ? 0 : rows->width;
    float *const rgb[3] = {values, values + stride, values + 2 * stride};
    bool ok = true;
    for (int i = 0; i < rows->height; i++) {
        const int y = rows->bottom_up ? rows->height - 1 - i : i;
        if (!(ok = rows->read(rows, y, rgb, err)))
            break;
        for (int c = 0; c < (rows->grey ? 1 : 3); c++)
            repair_row(rgb[c], rows->width);
        gn_planes_add_row(planes, rgb, y, rows->width, rows->height);
        if (picture->texels)
            gn_panorama_set_row(picture, 0, y, rgb);
    }
    free(values);
    return ok;
}

/* Fills in the sizes from `first` on, each from the one before. */
static void reduce(const pyramid *p, int first)
{
    for (int i = first; i < p->count; i++)
        gn_planes_halve(&p->sizes[i - 1], &p->sizes[i]);
}

static void take_out_suns(gn_environment_map *map, const pyramid *p)
{
    const int last = p->count - 1;
    if (last == 0) /* the texels are larger than any sun */
        return;
    map->sun_count = gn_suns_extract(&p->sizes[0], &p->sizes[last], map->suns);
    reduce(p, map->sun_count > 0 ? 1 : last); /* the search has spoilt the last in any case */
}

/* Keeps the coarsest size for the environment's shadows, and returns its greatest value. */
static float keep_coarse(gn_environment_map *map, const gn_planes *coarse)
{
    float greatest = 0;
    for (int y = 0; y < GN_COARSE_HEIGHT; y++)
        for (int x = 0; x < GN_COARSE_WIDTH; x++) {
            const gn_rgb c = {gn_planes_row(coarse, y, 0)[x], gn_planes_row(coarse, y, 1)[x],
                              gn_planes_row(coarse, y, 2)[x]};
            map->coarse[y][x] = c;
            greatest = GN_MAX(GN_MAX(greatest, c.r), GN_MAX(c.g, c.b));
        }
    return greatest;
}

/* A step that suits a picture in any unit. No fine texel is more than 2^15 times as bright as the
 * coarse one that it lies in, and that much happens only at a pole. */
static float step_for(float greatest_coarse)
{
    int exponent;
    (void)frexpf(GN_MAX(greatest_coarse, 1e-15f), &exponent);
    return ldexpf(1, exponent + 15 - 40);
}

static void store_level(const gn_panorama *panorama, int level, const gn_planes *planes)
{
    for (int y = 0; y < planes->height; y++)
        gn_panorama_set_row(panorama, level, y,
                            (float *const[]){gn_planes_row(planes, y, 0),
                                             gn_planes_row(planes, y, 1),
                                             gn_planes_row(planes, y, 2)});
    gn_panorama_fill_border(panorama, level);
}

typedef struct level_loop {
    const gn_environment_map *map;
    const pyramid *pyramid;
    atomic_bool failed;
} level_loop;

static void blur_level(level_loop *loop, int level)
{
    const gn_panorama *blurred = &loop->map->blurred;
    const pyramid *p = loop->pyramid;
    int first = 0;
    while (p->sizes[first].width > blurred->levels[level].width)
        first++;
    const float roughness = (float)level / GN_ROUGHEST_LEVEL;
    gn_prefilter_kernel *prefilter = GN_FOR_ISA(gn_isa_best(), gn_prefilter);
    gn_planes result;
    if (!prefilter(p->sizes + first, p->count - first, roughness * roughness, &result)) {
        loop->failed = true;
        return;
    }
    store_level(blurred, level, &result);
    free(result.values);
}

/* Job 0 does all that needs no blur. */
static void make_level(void *context, size_t index, int thread)
{
    (void)thread;
    level_loop *loop = context;
    if (index > 0) {
        blur_level(loop, (int)index);
        return;
    }
    store_level(&loop->map->blurred, 0, &loop->pyramid->sizes[0]);
    const gn_panorama *picture = &loop->map->picture;
    if (picture->texels)
        gn_panorama_fill_border(picture, 0);
    for (int level = 1; level < picture->level_count; level++)
        gn_panorama_reduce(picture, level);
}

/* False when memory runs out. */
static bool make_levels(gn_environment_map *map, const pyramid *p, gn_team *team)
{
    for (int level = 0; level <= GN_ROUGHEST_LEVEL; level++) {
        const int width = GN_MIN(LEVEL_WIDTHS[level], p->sizes[0].width);
        gn_panorama_add_level(&map->blurred, width, width / 2);
    }
    if (!gn_panorama_alloc(&map->blurred) ||
        !(map->coarse = gn_alloc(GN_COARSE_HEIGHT, sizeof *map->coarse)))
        return false;
    map->blurred.step = step_for(keep_coarse(map, &p->sizes[p->count - 1]));
    for (int i = 0; i < p->count; i++)
        gn_planes_wrap(&p->sizes[i]);
    level_loop loop = {.map = map, .pyramid = p};
    gn_parallel(team, GN_ROUGHEST_LEVEL + 1, make_level, &loop);
    return !loop.failed;
}

bool gn_environment_map_build(gn_environment_map *map, const gn_radiance_rows *rows,
                              bool lighting_only, gn_team *team, gn_error *err)
{
    if (rows->prepared) {
        *map = *rows->prepared;
        if (lighting_only)
            map->picture = (gn_panorama){0};
        return true;
    }
    *map = (gn_environment_map){0};
    if (!gn_environment_check_size(rows->width, rows->height, err))
        return false;
    pyramid p = {0};
    bool ok = (alloc_pyramid(&p, rows) &&
               (lighting_only || alloc_picture(&map->picture, rows->width, rows->height))) ||
              GN_FAIL_MEMORY(err);
    ok = ok && read_rows(rows, &p.sizes[0], &map->picture, err);
    if (ok) {
        reduce(&p, 1);
        take_out_suns(map, &p);
        ok = make_levels(map, &p, team) || GN_FAIL_MEMORY(err);
    }
    for (int i = 0; i < p.count; i++)
        free(p.sizes[i].values);
    if (!ok)
        gn_environment_map_release(map);
    return ok;
}

void gn_environment_map_release(gn_environment_map *map)
{
    free(map->name);
    if (!map->constant) {
        free(map->picture.texels);
        free(map->blurred.texels);
        free(map->coarse);
    }
    *map = (gn_environment_map){0};
}
