/* A light's workings as outputs: its levels, its distances and its whole map. */
#include "base/error.h"
#include "raster/bin.h"
#include "raster/piece.h"
#include "shadow/lookup.h"

GN_INLINE gn_vf distance_of(const gn_shadow_job *job, int face, gn_vf z)
{
    return (z - (float)job->plan->faces[face].start) / (float)job->stage->per_unit;
}

GN_INLINE gn_vf distance_in_map(const gn_shadow_job *job, int face, gn_vf nearness)
{
    return gn_keep(nearness != GN_NOTHING,
                   distance_of(job, face, job->plan->perspective ? 1.0f / nearness : -nearness));
}

typedef struct survey {
    gn_sweep sweep;
    uint8_t *levels; /* one of these */
    float *distances;
} survey;

static void survey_patch(const survey *s, const gn_patch *patch, size_t first)
{
    const gn_plan *plan = s->sweep.job.plan;
    gn_v3 points[GN_PATCH_VECTORS];
    gn_patch_points(&s->sweep.job.receivers->lens, patch, points);
    for (int face = 0; face < plan->face_count; face++) {
        const int level =
            plan->layout == GN_LAYOUT_CASCADES ? face : gn_sweep_level_of(&s->sweep, patch, face);
        for (int i = 0; i < patch->padded; i += GN_LANES) {
            const gn_v3 point = points[i / GN_LANES];
            const gn_v3 p = gn_matrix_point(&s->sweep.to_face[face], point);
            const gn_vmask inside = plan->face_count == 1
                                        ? gn_splati(-1)
                                        : gn_face_holds(plan, &plan->faces[face], p, point.z);
            if (s->levels)
                gn_store_bytes(
                    s->levels + first + i,
                    gn_selecti(inside, gn_splati(level), gn_load_bytes(s->levels + first + i)));
            else
                gn_store(s->distances + first + i,
                         gn_select(inside, distance_of(&s->sweep.job, face, p.z),
                                   gn_load(s->distances + first + i)));
        }
    }
}

static void survey_group(const void *context, const gn_group *group)
{
    const survey *s = context;
    for (size_t i = 0; i < group->patches.count; i++)
        survey_patch(s, &group->patches.items[i], group->first + group->patches.items[i].first);
}

void gn_shadow_levels(const gn_shadow_job *job, uint8_t *levels)
{
    survey s = {.levels = memset(levels, 0, job->receivers->padded)};
    gn_sweep_begin(&s.sweep, job, NULL);
    gn_each_reached_group(job, survey_group, &s);
}

static void read_map(gn_page *page, const gn_footprint *f)
{
    const survey *s = page->sweep->filter;
    gn_lookup looks[GN_PATCH_VECTORS];
    gn_page_open(page, f, 1);
    gn_page_look(page, f, looks);
    for (int i = 0; i < f->patch->padded; i += GN_LANES) {
        const gn_lookup *look = &looks[i / GN_LANES];
        const gn_vf held =
            distance_in_map(&s->sweep.job, f->face, gn_page_texel(page, look->x, look->y));
        GN_EACH_BIT (lane, gn_bits(look->mine))
            s->distances[f->first + i + lane] = held[lane];
    }
}

static void read_page(gn_page *page)
{
    gn_page_draw(page);
    gn_page_visit(page, NULL, read_map);
}

bool gn_shadow_distances(const gn_shadow_job *job, bool of_map, float *distances, gn_error *err)
{
    survey s = {.distances = memset(distances, 0, job->receivers->padded * sizeof *distances)};
    gn_sweep_begin(&s.sweep, job, NULL);
    if (!of_map) {
        gn_each_reached_group(job, survey_group, &s);
        return true;
    }
    s.sweep.resolve = read_page;
    s.sweep.filter = &s;
    s.sweep.reads_depths = true;
    s.sweep.reach = 1;
    return gn_sweep_run(&s.sweep, err);
}

typedef struct whole_map {
    const gn_shadow_job *job;
    gn_view views[GN_MAX_CASCADES];
    gn_grid grids[GN_MAX_CASCADES];
    float *distances;
} whole_map;

static void draw_map_tile(void *context, size_t index, int thread)
{
    const whole_map *map = context;
    const gn_plan *plan = map->job->plan;
    const int across = map->grids[0].columns, size = plan->desc.size;
    const int column = (int)index % across, row = (int)index / across % across,
              face = (int)index / across / across;
    gn_tile *tile = map->job->shop->tiles[thread];
    gn_tile_begin(tile, map->grids[0].size, gn_pattern_get(1), false, GN_NOTHING);
    gn_draw_tile(tile, &map->job->stage->draws, &map->views[face], &map->grids[face], column, row);
    if (plan->desc.depth_bits < 32)
        gn_page_round_depth(tile, &plan->faces[face], plan->desc.depth_bits);
    gn_tile_expand(tile, gn_blocks_under((gn_rect){0, 0, tile->size - 1, tile->size - 1}));
    const int left = column * tile->size, top = row * tile->size;
    for (int y = 0; y < GN_MIN(tile->size, size - top); y++) {
        float *line = tile->depth + (ptrdiff_t)y * tile->size;
        for (int x = 0; x < tile->size; x += GN_LANES) {
            const gn_vf distance = distance_in_map(map->job, face, gn_load(line + x));
            const gn_vf far = distance_of(map->job, face, gn_splat(plan->faces[face].far));
            gn_store(line + x, gn_keep(distance <= far, distance));
        }
        memcpy(map->distances + ((size_t)face * size + top + y) * size + left, line,
               GN_MIN(tile->size, size - left) * sizeof *line);
    }
}

bool gn_shadow_draw_map(const gn_shadow_job *job, float *distances, gn_error *err)
{
    const gn_plan *plan = job->plan;
    gn_workshop *shop = job->shop;
    const int size = GN_MAX_TILE, across = (plan->desc.size + size - 1) / size;
    const size_t tiles = (size_t)across * across;
    if (!GN_SCRATCH(&shop->scratch->bins, tiles * plan->face_count))
        return GN_FAIL_MEMORY(err);
    whole_map map = {.job = job};
    map.distances = distances;
    for (int i = 0; i < plan->face_count; i++) {
        const gn_face *face = &plan->faces[i];
        const double scale = 1 / face->texel;
        map.grids[i] = (gn_grid){scale,
                                 scale,
                                 -face->origin_u * scale,
                                 -face->origin_v * scale,
                                 across,
                                 across,
                                 size,
                                 size,
                                 shop->scratch->bins.items + i * tiles};
        gn_grid_want_all(&map.grids[i]);
        map.views[i] = face->view;
        map.views[i].grids = &map.grids[i];
        map.views[i].grid_count = 1;
    }
    gn_workshop_reset_arenas(shop);
    gn_bin_clusters(&job->stage->draws, map.views, plan->face_count, shop->team, shop->arenas);
    gn_parallel(shop->team, tiles * plan->face_count, draw_map_tile, &map);
    return gn_workshop_check(shop, err);
}
