#include "fragments/collect.h"

#include "base/assert.h"
#include "fragments/merge.h"
#include "raster/scan/blend.h"

#include <math.h>

/* A patch's fragments are within this share of their depth from each other, so that one level of a
 * shadow map suits them all. */
#define DEPTH_SPREAD 0.15f

enum { LISTED_WORDS = 4 * GN_PATCH_PADDING }; /* for the ids and normals of an indexed patch */

/* One block's samples: sample s of pixel (x, y) is at s * sample_stride + y * pitch + x. */
typedef struct block_samples {
    const float *depth;
    const int32_t *ids;
    int pitch, sample_stride;
    const gn_pattern *pattern;
} block_samples;

/* Appends the fragments whose first sample is `s`. One that covers its whole pixel is shaded at the
 * centre, and any other at that sample, which unlike the centre is sure to lie on the triangle.
 * Returns the lanes whose pixels have other fragments too. */
GN_INLINE gn_vmask find_at_sample(const block_samples *from, int pixel, int s, int samples,
                                  gn_found_fragments *list, int *count)
{
    const int at = pixel / GN_BLOCK_WIDTH * from->pitch + pixel % GN_BLOCK_WIDTH;
    const gn_vi id = gn_loadi(from->ids + at + (ptrdiff_t)s * from->sample_stride);
    gn_vi covered = {0};
    gn_vf sum = {0};
    for (ptrdiff_t t = 0; t < samples; t++) {
        covered |= (gn_loadi(from->ids + at + t * from->sample_stride) == id) & 1 << t;
        if (s == 0)
            sum += gn_keep(id != 0, gn_load(from->depth + at + t * from->sample_stride));
    }
    const gn_vmask full = covered == (1 << samples) - 1;
    const int offset = (from->pattern->x[s] - 8) + (from->pattern->y[s] - 8) * 256;
    const gn_vf own = gn_load(from->depth + at + (ptrdiff_t)s * from->sample_stride);
    const gn_vi words[GN_FOUND_WORDS] = {
        (gn_position_of_pixel(gn_ramp(pixel)) + (~full & offset)) | (gn_vi)((gn_vu)covered << 16),
        (gn_vi)gn_select(full, sum * (1 / (float)samples), own), id & ~GN_BLENDED_ID};
    gn_found_append(list, count, (id != 0) & ((covered & ((1 << s) - 1)) == 0), words);
    return ~full;
}

GN_INLINE void find_fragments(const block_samples *from, int samples, gn_found_fragments *list)
{
    uint32_t mixed = 0;
    int count = 0;
    for (int pixel = 0; pixel < GN_BLOCK_PIXELS; pixel += GN_LANES)
        mixed |= (uint32_t)gn_any(find_at_sample(from, pixel, 0, samples, list, &count))
                 << pixel / GN_LANES;
    for (int s = 1; s < samples; s++)
        GN_EACH_BIT (vector, mixed)
            find_at_sample(from, (int)vector * GN_LANES, s, samples, list, &count);
    list->count = count;
}

/* The instance of a draw, which is made when the tile first meets it. NULL if memory runs out. */
static const gn_met_draw *meet_draw(gn_collector *c, uint32_t index)
{
    gn_met_draw *met = &c->met[index * 0x9e3779b9U >> (32 - GN_MET_DRAW_BITS)];
    if (met->instance && met->index == index)
        return met;
    gn_instance *instance = gn_arena_take(c->arena, sizeof *instance);
    if (!instance) {
        c->group->failed = true;
        return NULL;
    }
    gn_instance_init(instance, c->list, index);
    *met = (gn_met_draw){instance, index, instance->first_id,
                         instance->mesh->geometry.stored_triangles};
    return met;
}

static bool has_id(const gn_met_draw *draw, uint32_t id)
{
    return id - draw->first_id < draw->id_count;
}

/* Makes the draw of a sample's id the current one. Things mostly stand before a backdrop, so the
 * draw before last is tried before a search. False if memory runs out. */
static bool find_draw(gn_collector *c, uint32_t id)
{
    const gn_met_draw *met = c->numbered ? meet_draw(c, gn_numbered_draw(c->numbered, id))
                             : has_id(&c->current, id) ? &c->current
                             : has_id(&c->before, id)
                                 ? &c->before
                                 : meet_draw(c, gn_draw_of_id(&c->list->draws, id));
    if (met && met != &c->current) {
        const gn_met_draw found = *met;
        c->before = c->current;
        c->current = found;
    }
    return met;
}

/* The lanes whose samples' ids are not of the current draw. */
GN_INLINE gn_vmask of_other_draws(const gn_collector *c, gn_vi ids)
{
    if (!c->numbered)
        return (gn_vu)ids - c->current.first_id >= c->current.id_count;
    return gn_gather(c->numbered, (ids / GN_CLUSTER_TRIANGLES - 1) * 2) !=
           (int32_t)c->current.index;
}

/* Turns samples' ids of the current draw into those that its patches hold. */
static void renumber(const gn_collector *c, int32_t *ids, int count)
{
    for (int i = 0; c->numbered && i < count; i++)
        ids[i] =
            (int32_t)(c->current.first_id + gn_numbered_triangle(c->numbered, (uint32_t)ids[i]));
}

static float depth_tolerance(const gn_lens *lens, float nearness)
{
    return DEPTH_SPREAD * (lens->perspective ? fabsf(nearness) : 1000 * lens->per_y);
}

/* Moves the fragments that can share a patch with the first one, whose draw is current, from `rest`
 * to `taken`. Returns the list that then holds them: `rest` itself if all can. */
static gn_found_fragments *take_alike(gn_collector *c, gn_found_fragments *rest,
                                      gn_found_fragments *taken)
{
    const int32_t seed_id = rest->words[GN_WORD_ID][0];
    float seed;
    memcpy(&seed, rest->words[GN_WORD_NEARNESS], sizeof seed);
    const float tolerance = depth_tolerance(&c->list->space.lens, seed);
    const int count = rest->count;
    gn_storei(rest->words[GN_WORD_ID] + count,
              gn_splati(seed_id)); /* so that the rest of the last vector is alike */
    gn_storei(rest->words[GN_WORD_NEARNESS] + count, (gn_vi)gn_splat(seed));
    gn_vmask others[GN_MOST_FOUND / GN_LANES], any = {0};
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi id = gn_loadi(rest->words[GN_WORD_ID] + i);
        const gn_vf apart = gn_abs((gn_vf)gn_loadi(rest->words[GN_WORD_NEARNESS] + i) - seed);
        any |= others[i / GN_LANES] = of_other_draws(c, id) | (apart > tolerance);
    }
    if (!gn_any(any))
        return rest;
    int kept = 0, left = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi words[GN_FOUND_WORDS] = {gn_loadi(rest->words[0] + i),
                                             gn_loadi(rest->words[1] + i),
                                             gn_loadi(rest->words[2] + i)};
        gn_found_append(taken, &kept, ~others[i / GN_LANES], words);
        gn_found_append(rest, &left, others[i / GN_LANES], words);
    }
    taken->count = count - left;
    rest->count = left;
    return taken;
}

/* Makes room for a patch of the current draw, to be filled in where it lies. NULL if memory runs
 * out. */
static gn_patch *begin_patch(gn_collector *c, gn_rect block, int count)
{
    GN_ASSERT(count > 0 && count <= GN_PATCH_FRAGMENTS);
    gn_patch_group *group = c->group;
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
                        .instance = c->current.instance,
                        .draw = c->current.index,
                        .first = (uint32_t)group->padded};
    group->padded += patch->padded;
    return patch;
}

GN_INLINE void end_patch(gn_collector *c, gn_patch *patch, int32_t *words)
{
    if (c->bare)
        return;
    const gn_instance *instance = patch->instance;
    gn_patch_bound_surface(patch, c->list, words, &c->cache);
    gn_patch_bound_sphere(patch, &c->list->space.lens);
    patch->radius += instance->position_error;
    patch->receives = instance->receives;
    patch->position_error = instance->position_error;
    patch->point_depth = 4 * instance->mesh->geometry.point_radius * instance->scale;
}

/* `covered` has the bits that all of the patch's positions have. */
GN_INLINE bool is_whole(const gn_collector *c, const gn_patch *patch, gn_vi covered)
{
    return patch->count == GN_BLOCK_PIXELS &&
           gn_all((covered >> 16 & 0xffff) == (1 << c->samples) - 1);
}

/* Sets the patch's `whole` and `shaded` from what gn_merge_fragments gave for its fragments. */
static void keep_merged(gn_collector *c, gn_patch *patch, const int32_t *shaded)
{
    gn_vi covered = gn_splati(-1);
    for (int i = 0; patch->count == GN_BLOCK_PIXELS && i < GN_BLOCK_PIXELS; i += GN_LANES)
        covered &= gn_loadi(shaded + i);
    patch->whole = is_whole(c, patch, covered);
    if (patch->whole)
        return;
    int32_t *kept = gn_arena_take(c->arena, sizeof *kept * patch->padded);
    c->group->failed |= !kept;
    for (int i = 0; kept && i < patch->padded; i += GN_LANES)
        gn_storei(kept + i, gn_selecti(gn_ramp(i) < patch->count, gn_loadi(shaded + i),
                                       gn_splati(shaded[patch->count - 1])));
    patch->shaded = kept;
}

/* Takes up to a patch's worth of the list, from `first` on. `shaded` is NULL unless it was merged.
 */
static void add_fragments(gn_collector *c, gn_rect block, const gn_found_fragments *list,
                          const int32_t *shaded, int first)
{
    const int count = GN_MIN(list->count - first, GN_PATCH_FRAGMENTS);
    gn_patch *patch = begin_patch(c, block, count);
    const ptrdiff_t padded = patch ? patch->padded : 0;
    int32_t *words =
        gn_arena_take(c->arena, sizeof *words * (GN_WORD_COUNT * padded + LISTED_WORDS));
    if (!patch || !words) {
        c->group->failed = true;
        return;
    }
    const int32_t id = list->words[GN_WORD_ID][first];
    gn_vi lasts[GN_FOUND_WORDS];
    for (int k = 0; k < GN_FOUND_WORDS; k++)
        lasts[k] = gn_splati(list->words[k][first + count - 1]);
    gn_vmask one_id = gn_splati(-1);
    gn_vi covered = one_id;
    gn_vrange nearness = gn_vrange_empty();
    for (int i = 0; i < padded; i += GN_LANES) {
        gn_vi found[GN_FOUND_WORDS];
        for (int k = 0; k < GN_FOUND_WORDS; k++)
            found[k] =
                gn_selecti(gn_ramp(i) < count, gn_loadi(list->words[k] + first + i), lasts[k]);
        for (int k = 0; k < GN_FOUND_WORDS; k++)
            gn_storei(words + k * padded + i, found[k]);
        for (int k = 0; k < GN_WORD_COUNT * GN_LANES; k += 16) /* for the next patch */
            __builtin_prefetch(words + GN_WORD_COUNT * (GN_PATCH_FRAGMENTS + i) + k, 1);
        one_id &= found[GN_WORD_ID] == id;
        gn_vrange_widen(&nearness, (gn_vf)found[GN_WORD_NEARNESS]);
        covered &= found[GN_WORD_POSITION];
    }
    patch->words = words;
    patch->id = gn_all(one_id) ? (uint32_t)id : 0;
    if (shaded) {
        keep_merged(c, patch, shaded + first);
    } else {
        patch->whole = is_whole(c, patch, covered);
        patch->shaded = patch->whole ? NULL : words;
    }
    patch->far = gn_lowest(nearness.low);
    patch->near = gn_highest(nearness.high);
    end_patch(c, patch, words);
}

/* Makes a patch without words from a block that one triangle covers. False if the block is too deep
 * for one patch, or shows a point. */
static bool add_flat(gn_collector *c, gn_rect block, const gn_tile *tile, int column, int row)
{
    int32_t id = tile->owner[row][column] & ~GN_BLENDED_ID;
    const float far = tile->far[row][column], near = tile->near[row][column];
    if (!find_draw(c, (uint32_t)id) || !c->current.instance->mesh->face_normals ||
        near - far > depth_tolerance(&c->list->space.lens, far))
        return false;
    gn_patch *patch = begin_patch(c, block, GN_BLOCK_PIXELS);
    if (!patch)
        return true;
    const gn_plane *plane = &tile->planes[row][column];
    renumber(c, &id, 1);
    patch->id = (uint32_t)id;
    patch->whole = true;
    patch->far = far;
    patch->near = near;
    patch->plane[0] = plane->dx;
    patch->plane[1] = plane->dy;
    patch->plane[2] = (float)(column * GN_BLOCK_WIDTH) * plane->dx + plane->at_origin +
                      (float)(row * GN_BLOCK_HEIGHT) * plane->dy;
    end_patch(c, patch, NULL);
    return true;
}

static void add_samples(gn_collector *c, gn_rect block, const block_samples *shared)
{
    const block_samples from = *shared; /* a copy, which no store can change */
    gn_found_fragments found, taken;
    if (c->samples == 1)
        find_fragments(&from, 1, &found);
    else if (c->samples == 4)
        find_fragments(&from, 4, &found);
    else
        find_fragments(&from, c->samples, &found);
    for (gn_found_fragments *alike = NULL; alike != &found && found.count > 0;) {
        if (!find_draw(c, (uint32_t)found.words[GN_WORD_ID][0]))
            return;
        alike = take_alike(c, &found, &taken);
        renumber(c, alike->words[GN_WORD_ID], alike->count);
        _Alignas(64) int32_t shaded[GN_MOST_FOUND];
        const bool merged =
            c->merges && gn_merge_fragments(alike, c->current.instance, &c->list->space.lens,
                                            c->samples, shaded);
        for (int first = 0; first < alike->count; first += GN_PATCH_FRAGMENTS)
            add_fragments(c, block, alike, merged ? shaded : NULL, first);
    }
}

void gn_collect_block(gn_collector *c, gn_tile *tile, int column, int row)
{
    const gn_rect block = {.left = c->pixels.left + column * GN_BLOCK_WIDTH,
                           .top = c->pixels.top + row * GN_BLOCK_HEIGHT};
    c->numbered = tile->numbered.count > 0 ? tile->numbered.items : NULL;
    const gn_layer *layers[GN_MAX_LAYERS];
    const int count = tile->abuffer ? gn_abuffer_resolve(tile, column, row, layers) : 0;
    for (int i = 0; i < count; i++) {
        c->layer = (uint8_t)(i + 1);
        add_samples(c, block,
                    &(block_samples){layers[i]->depth, layers[i]->ids, GN_BLOCK_WIDTH,
                                     GN_BLOCK_PIXELS, tile->pattern});
    }
    c->layer = 0;
    if (gn_tile_is_planar(tile, column, row) &&
        (tile->owner[row][column] == 0 || add_flat(c, block, tile, column, row)))
        return;
    gn_tile_expand(tile, (gn_rect){column, row, column, row});
    const int start = gn_block_start(tile, column, row);
    add_samples(c, block,
                &(block_samples){tile->depth + start, tile->ids + start, tile->size,
                                 tile->sample_stride, tile->pattern});
}
