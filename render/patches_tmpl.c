/* Turns a block's samples into fragments, and sorts those into patches. */
#include "raster/block.h"
#include "render/band.h"
#include "render/describe.h"

#include <math.h>

/* A patch's fragments are within this share of their depth from each other, so that one level of
 * a light's map suits them all. */
#define DEPTH_SPREAD 0.15f

enum { MOST = GN_BLOCK_PIXELS * GN_MAX_SAMPLES + GN_PATCH_PADDING, FOUND_WORDS = GN_WORD_ID + 1 };

typedef struct fragments {
    int count;
    int32_t words[FOUND_WORDS][MOST];
} fragments;

GN_INLINE void append(fragments *list, int *count, gn_vmask which, const gn_vi words[FOUND_WORDS])
{

    for (int k = 0; k < FOUND_WORDS; k++)
        gn_storei(list->words[k] + *count, gn_compress(which, words[k]));
    *count += gn_count(which);
}

/* The fragments whose first sample is `s`. One that covers its pixel is shaded at the centre, and
 * any other at that sample, which unlike the centre is sure to lie on the triangle.
 * Returns the lanes that have other fragments too. */
GN_INLINE gn_vmask find_at_sample(const gn_tile *tile, int start, int pixel, int s, int samples,
                                  fragments *list, int *count)
{
    const int at = start + pixel / GN_BLOCK_WIDTH * tile->size + pixel % GN_BLOCK_WIDTH;
    const gn_vi id = gn_loadi(tile->ids + at + (ptrdiff_t)s * tile->sample_stride);
    gn_vi covered = {0};
    gn_vf sum = {0};
    for (ptrdiff_t t = 0; t < samples; t++) {
        covered |= (gn_loadi(tile->ids + at + t * tile->sample_stride) == id) & 1 << t;
        if (s == 0)
            sum += gn_keep(id != 0, gn_load(tile->depth + at + t * tile->sample_stride));
    }
    const gn_vmask full = covered == (1 << samples) - 1;
    const int offset = (tile->pattern->x[s] - 8) + (tile->pattern->y[s] - 8) * 256;
    const gn_vf own = gn_load(tile->depth + at + (ptrdiff_t)s * tile->sample_stride);
    const gn_vi words[FOUND_WORDS] = {(gn_place_of_pixel(gn_ramp(pixel)) + (~full & offset)) |
                                          (gn_vi)((gn_vu)covered << 16),
                                      (gn_vi)gn_select(full, sum * (1 / (float)samples), own), id};
    append(list, count, (id != 0) & ((covered & ((1 << s) - 1)) == 0), words);
    return ~full;
}

GN_INLINE void find_fragments(const gn_tile *tile, int start, int samples, fragments *list)
{
    uint32_t mixed = 0;
    int count = 0;
    for (int pixel = 0; pixel < GN_BLOCK_PIXELS; pixel += GN_LANES)
        mixed |= (uint32_t)gn_any(find_at_sample(tile, start, pixel, 0, samples, list, &count))
                 << pixel / GN_LANES;
    for (int s = 1; s < samples; s++)
        GN_EACH_BIT (vector, mixed)
            find_at_sample(tile, start, (int)vector * GN_LANES, s, samples, list, &count);
    list->count = count;
}

static const gn_setup *setup_of(const gn_collector *c)
{
    return &c->band->renderer->setup;
}

/* Things mostly stand before a backdrop, so the draw before last comes round again. */
static void find_draw(gn_collector *c, uint32_t id)
{
    const gn_draws *draws = &setup_of(c)->stage.draws;
    const uint32_t *firsts = draws->first_ids, last = c->draw;
    if (id >= firsts[last] && id < firsts[last + 1])
        return;
    c->draw = id >= firsts[c->draw_before] && id < firsts[c->draw_before + 1]
                  ? c->draw_before
                  : gn_draw_of_id(draws, id);
    c->draw_before = last;
    gn_prefetch(&setup_of(c)->items.items[c->draw], sizeof(gn_item));
}

static float depth_tolerance(const gn_lens *lens, float nearness)
{
    return DEPTH_SPREAD * (lens->perspective ? fabsf(nearness) : 1000 * lens->per_y);
}

/* Moves the fragments that belong with the first from `rest` to `taken`. Returns the list that then
 * holds them: `rest` itself if they are all. */
static fragments *take_alike(gn_collector *c, fragments *rest, fragments *taken)
{
    find_draw(c, (uint32_t)rest->words[GN_WORD_ID][0]);
    const uint32_t *firsts = setup_of(c)->stage.draws.first_ids + c->draw;
    const int32_t first_id = (int32_t)firsts[0], last_id = (int32_t)firsts[1] - 1;
    float seed;
    memcpy(&seed, rest->words[GN_WORD_NEARNESS], sizeof seed);
    const float tolerance = depth_tolerance(&c->band->receivers.lens, seed);
    const int count = rest->count;
    gn_storei(rest->words[GN_WORD_ID] + count,
              gn_splati(first_id)); /* so that the rest of the last vector is alike */
    gn_storei(rest->words[GN_WORD_NEARNESS] + count, (gn_vi)gn_splat(seed));
    gn_vmask others[MOST / GN_LANES], any = {0};
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi id = gn_loadi(rest->words[GN_WORD_ID] + i);
        const gn_vf apart = gn_abs((gn_vf)gn_loadi(rest->words[GN_WORD_NEARNESS] + i) - seed);
        any |= others[i / GN_LANES] = (id < first_id) | (id > last_id) | (apart > tolerance);
    }
    if (!gn_any(any))
        return rest;
    int kept = 0, left = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi words[FOUND_WORDS] = {gn_loadi(rest->words[0] + i),
                                          gn_loadi(rest->words[1] + i),
                                          gn_loadi(rest->words[2] + i)};
        append(taken, &kept, ~others[i / GN_LANES], words);
        append(rest, &left, others[i / GN_LANES], words);
    }
    taken->count = count - left;
    rest->count = left;
    return taken;
}

/* Makes room for a patch of the current draw, to be filled in where it lies. NULL if memory runs
 * out. */
static gn_patch *begin_patch(gn_collector *c, gn_rect block, int count)
{
    gn_group *group = c->group;
    if (!GN_RESERVE(&group->patches, group->patches.count + 1)) {
        group->failed = true;
        return NULL;
    }
    gn_patch *patch = &group->patches.items[group->patches.count++];
    gn_prefetch(patch + 4, sizeof *patch);
    *patch = (gn_patch){.x = (uint16_t)block.left,
                        .y = (uint16_t)block.top,
                        .count = (uint8_t)count,
                        .padded = (uint8_t)((count + GN_PATCH_PADDING - 1) & -GN_PATCH_PADDING),
                        .layer = c->layer,
                        .right = GN_BLOCK_WIDTH,
                        .bottom = GN_BLOCK_HEIGHT,
                        .draw = c->draw,
                        .first = (uint32_t)group->padded};
    group->padded += patch->padded;
    return patch;
}

GN_INLINE void end_patch(const gn_collector *c, gn_patch *patch)
{
    const gn_item *item = &setup_of(c)->items.items[c->draw];
    gn_patch_enclose(patch, &c->band->receivers.lens);
    patch->radius += item->slack;
    patch->receives = item->receives;
    patch->slack = item->slack;
    patch->thickness = 4 * item->mesh->geometry.point_radius * item->scale;
}

/* Takes up to a patch's worth of the list, from `first` on. */
static void add_fragments(gn_collector *c, gn_rect block, const fragments *list, int first)
{
    const int count = GN_MIN(list->count - first, GN_PATCH_FRAGMENTS);
    gn_patch *patch = begin_patch(c, block, count);
    const ptrdiff_t padded = patch ? patch->padded : 0;
    int32_t *words =
        gn_arena_take(c->arena, sizeof *words * (GN_WORD_COUNT * padded + GN_PATCH_PADDING));
    if (!patch || !words) {
        c->group->failed = true;
        return;
    }
    const int32_t id = list->words[GN_WORD_ID][first],
                  all_samples = (1 << c->band->sight.samples) - 1;
    gn_vi lasts[FOUND_WORDS];
    for (int k = 0; k < FOUND_WORDS; k++)
        lasts[k] = gn_splati(list->words[k][first + count - 1]);
    gn_vmask one_id = gn_splati(-1);
    gn_vi covered = one_id;
    gn_vrange nearness = gn_vrange_empty();
    for (int i = 0; i < padded; i += GN_LANES) {
        gn_vi found[FOUND_WORDS];
        for (int k = 0; k < FOUND_WORDS; k++)
            found[k] =
                gn_selecti(gn_ramp(i) < count, gn_loadi(list->words[k] + first + i), lasts[k]);
        for (int k = 0; k < FOUND_WORDS; k++)
            gn_storei(words + k * padded + i, found[k]);
        for (int k = 0; k < GN_WORD_COUNT * GN_LANES; k += 16) /* for the next patch */
            __builtin_prefetch(words + GN_WORD_COUNT * (GN_PATCH_FRAGMENTS + i) + k, 1);
        one_id &= found[GN_WORD_ID] == id;
        gn_vrange_widen(&nearness, (gn_vf)found[GN_WORD_NEARNESS]);
        covered &= found[GN_WORD_PLACE];
    }
    patch->words = words;
    patch->id = gn_all(one_id) ? (uint32_t)id : 0;
    patch->whole = count == GN_BLOCK_PIXELS && gn_all((covered >> 16 & 0xffff) == all_samples);
    patch->far = gn_lowest(nearness.low);
    patch->near = gn_highest(nearness.high);
    gn_patch_describe(patch, setup_of(c), words, &c->known);
    end_patch(c, patch);
}

/* A planar block needs no fragments of its own. */
static bool add_flat(gn_collector *c, gn_rect block, const gn_tile *tile, int column, int row)
{
    const uint32_t id = (uint32_t)tile->owner[row][column];
    const float far = tile->far[row][column], near = tile->near[row][column];
    find_draw(c, id);
    if (!setup_of(c)->items.items[c->draw].mesh->tilts ||
        near - far > depth_tolerance(&c->band->receivers.lens, far))
        return false;
    gn_patch *patch = begin_patch(c, block, GN_BLOCK_PIXELS);
    if (!patch)
        return true;
    const gn_plane *plane = &tile->planes[row][column];
    patch->id = id;
    patch->whole = true;
    patch->far = far;
    patch->near = near;
    patch->plane[0] = plane->dx;
    patch->plane[1] = plane->dy;
    patch->plane[2] = (float)(column * GN_BLOCK_WIDTH) * plane->dx + plane->at_origin +
                      (float)(row * GN_BLOCK_HEIGHT) * plane->dy;
    gn_patch_describe(patch, setup_of(c), NULL, &c->known);
    end_patch(c, patch);
    return true;
}

void gn_patches_from_block(gn_collector *c, gn_tile *tile, int column, int row)
{

    const gn_rect block = {.left = c->pixels.left + column * GN_BLOCK_WIDTH,
                           .top = c->pixels.top + row * GN_BLOCK_HEIGHT};
    if (gn_tile_is_planar(tile, column, row) &&
        (tile->owner[row][column] == 0 || add_flat(c, block, tile, column, row)))
        return;
    gn_tile_expand(tile, (gn_rect){column, row, column, row});
    fragments found, taken;
    const int start = gn_block_start(tile, column, row), samples = tile->pattern->count;
    if (samples == 1)
        find_fragments(tile, start, 1, &found);
    else if (samples == 4)
        find_fragments(tile, start, 4, &found);
    else
        find_fragments(tile, start, samples, &found);
    for (const fragments *alike = NULL; alike != &found && found.count > 0;) {
        alike = take_alike(c, &found, &taken);
        for (int first = 0; first < alike->count; first += GN_PATCH_FRAGMENTS)
            add_fragments(c, block, alike, first);
    }
}
