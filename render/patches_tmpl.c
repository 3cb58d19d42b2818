/* Turns a block's samples into fragments, and sorts those into patches. */
#include "raster/block.h"
#include "render/facet.h"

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
    const bool all = gn_all(which);
    for (int k = 0; k < FOUND_WORDS; k++)
        gn_storei(list->words[k] + *count, all ? words[k] : gn_compress(which, words[k]));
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

static const gn_draw *draw_of(gn_collector *c, uint32_t id)
{
    const gn_draws *draws = &setup_of(c)->stage.draws;
    if (id - draws->items[c->draw].first_id >= draws->items[c->draw].geometry->triangle_count)
        c->draw = gn_draw_of_id(draws, id);
    return &draws->items[c->draw];
}

static float depth_tolerance(const gn_lens *lens, float nearness)
{
    return DEPTH_SPREAD * (lens->perspective ? nearness : 1000 * lens->per_y);
}

/* Moves the fragments that belong with the first from `rest` to `taken`. */
static void take_alike(gn_collector *c, fragments *rest, fragments *taken)
{
    const gn_draw *draw = draw_of(c, (uint32_t)rest->words[GN_WORD_ID][0]);
    const int32_t first_id = (int32_t)draw->first_id,
                  end_id = first_id + (int32_t)draw->geometry->triangle_count;
    float seed;
    memcpy(&seed, rest->words[GN_WORD_NEARNESS], sizeof seed);
    const float tolerance = depth_tolerance(&c->band->receivers.lens, seed);
    const int count = rest->count;
    int kept = 0, left = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi words[FOUND_WORDS] = {gn_loadi(rest->words[0] + i),
                                          gn_loadi(rest->words[1] + i),
                                          gn_loadi(rest->words[2] + i)};
        const gn_vmask real = gn_ramp(i) < count;
        const gn_vmask alike = ((words[GN_WORD_ID] >= first_id) & (words[GN_WORD_ID] < end_id) &
                                (gn_abs((gn_vf)words[GN_WORD_NEARNESS] - seed) <= tolerance)) |
                               (gn_ramp(i) == 0);
        append(taken, &kept, real & alike, words);
        if (gn_any(real & ~alike))
            append(rest, &left, real & ~alike, words);
    }
    taken->count = kept;
    rest->count = left;
}

/* A triangle per lane, with its vertex normals in the mesh's space. */
typedef struct shape {
    gn_facet facet;
    gn_v3 normals[3];
} shape;

GN_INLINE shape load_shape(const gn_collector *c, gn_vi ids)
{
    const float *normals = setup_of(c)->items.items[c->draw].mesh->normals;
    shape s;
    s.facet = gn_facet_load(setup_of(c), c->draw, ids);
    for (int k = 0; k < 3; k++)
        s.normals[k] =
            normals ? gn_v3_gather(normals, s.facet.vertices[k]) : gn_v3_grey(gn_splat(0));
    return s;
}

typedef struct lie {
    gn_v3 face, smooth; /* on the side that is seen */
    gn_vf bend, relief;
} lie;

GN_INLINE lie lie_at(const gn_item *item, const shape *s, gn_v3 point)
{
    const gn_facet *f = &s->facet;
    lie l = {.face = gn_v3_negate_where(f->back, f->normal)};
    l.smooth = l.face;
    if (!item->mesh->normals)
        return l;
    const gn_weights w = gn_facet_weights(f, point);
    l.smooth = gn_v3_normalize(gn_matrix_vector(&item->normals, gn_v3_weigh(w, s->normals)));
    const bool is_point = item->mesh->geometry.point_radius > 0;
    l.smooth = gn_v3_negate_where(is_point ? gn_v3_dot(l.smooth, point) > 0.0f : f->back, l.smooth);
    const gn_v3 apart = gn_v3_sub(l.smooth, l.face);
    l.bend = gn_saturate(gn_sqrt(gn_v3_dot(apart, apart)));
    /* The weighted height of the planes that touch the smooth surface at the vertices. */
    const gn_v3 offset = gn_v3_step(gn_v3_scale(f->local[0], -w.second), f->local[1], -w.third);
    gn_vf heights[3];
    for (int k = 0; k < 3; k++) {
        const gn_v3 to_vertex = k ? gn_v3_add(offset, f->local[k - 1]) : offset;
        heights[k] = gn_at_least(gn_negate_where(f->back, gn_v3_dot(to_vertex, s->normals[k])), 0);
    }
    l.relief = gn_clamp(gn_weigh(w, heights[0], heights[1], heights[2]) * item->scale, 0, 1);
    return l;
}

typedef struct bounds {
    gn_v3 low, high;
} bounds;

GN_INLINE bounds grow(bounds b, gn_v3 p)
{
    return (bounds){{gn_min(p.x, b.low.x), gn_min(p.y, b.low.y), gn_min(p.z, b.low.z)},
                    {gn_max(p.x, b.high.x), gn_max(p.y, b.high.y), gn_max(p.z, b.high.z)}};
}

#define NO_BOUNDS ((bounds){gn_v3_grey(gn_splat(FLT_MAX)), gn_v3_grey(gn_splat(-FLT_MAX))})

GN_INLINE void add_patch(gn_collector *c, gn_patch *patch, bounds b)
{
    const float low[3] = {gn_lowest(b.low.x), gn_lowest(b.low.y), gn_lowest(b.low.z)};
    const float high[3] = {gn_highest(b.high.x), gn_highest(b.high.y), gn_highest(b.high.z)};
    float squared = 0;
    for (int k = 0; k < 3; k++) {
        patch->center[k] = low[k] / 2 + high[k] / 2;
        squared += (high[k] - low[k]) * (high[k] - low[k]);
    }
    const gn_item *item = &setup_of(c)->items.items[c->draw];
    patch->radius = sqrtf(squared) * 0.501f + item->slack;
    patch->layer = c->layer;
    patch->receives = item->receives;
    patch->draw = c->draw;
    patch->slack = item->slack;
    patch->thickness = 4 * item->mesh->geometry.point_radius * item->scale;
    patch->first = (uint32_t)c->group->padded;
    c->group->padded += patch->padded;
    c->group->failed |= !GN_PUSH(&c->group->patches, *patch);
}

/* Fills in the words that describe the surface, and the mean normal. */
static bounds describe(const gn_collector *c, gn_patch *patch, int32_t *words)
{
    const gn_item *item = &setup_of(c)->items.items[c->draw];
    const ptrdiff_t stride = patch->padded;
    bounds b = NO_BOUNDS;
    gn_v3 sum = gn_v3_grey(gn_splat(0)); /* of small integers, so exact in any order */
    shape s;
    for (int i = 0; i < patch->padded; i += GN_LANES) {
        if (i == 0 || !patch->id)
            s = load_shape(c, gn_patch_ids(patch, i));
        const gn_v3 point = gn_patch_point(&c->band->receivers.lens, patch, i);
        const lie l = lie_at(item, &s, point);
        const gn_vi normal = gn_normal_pack(l.face),
                    bend = gn_mini(gn_to_int(l.bend * 255.0f) + 2, gn_splati(255));
        gn_storei(words + GN_WORD_NORMAL * stride + i, normal);
        gn_storei(words + GN_WORD_RELIEF * stride + i, ((gn_vi)l.relief & ~255) | bend);
        gn_storei(words + GN_WORD_SMOOTH * stride + i, gn_smooth_pack(l.smooth));
        b = grow(b, point);
        sum = gn_v3_add(sum, (gn_v3){gn_normal_field(normal, 0), gn_normal_field(normal, 10),
                                     gn_normal_field(normal, 20)});
    }
    float total[3] = {0};
    for (int lane = 0; lane < GN_LANES; lane++) {
        total[0] += sum.x[lane];
        total[1] += sum.y[lane];
        total[2] += sum.z[lane];
    }
    const float per_length =
        1 / sqrtf(total[0] * total[0] + total[1] * total[1] + total[2] * total[2] + 1);
    for (int k = 0; k < 3; k++)
        patch->normal[k] = total[k] * per_length;
    return b;
}

static void add_fragments(gn_collector *c, gn_patch patch, const fragments *list, int first,
                          int count)
{
    patch.count = (uint8_t)count;
    patch.padded = (uint8_t)((count + GN_PATCH_PADDING - 1) & -GN_PATCH_PADDING);
    int32_t *words = gn_arena_take(c->arena, sizeof *words * GN_WORD_COUNT * patch.padded);
    if (!words) {
        c->group->failed = true;
        return;
    }
    const int32_t id = list->words[GN_WORD_ID][first],
                  all_samples = (1 << c->band->sight.samples) - 1;
    gn_vmask one_id = gn_splati(-1), full = one_id;
    for (int i = 0; i < patch.padded; i += GN_LANES) {
        gn_vi found[FOUND_WORDS];
        for (int k = 0; k < FOUND_WORDS; k++) {
            const int32_t *from = list->words[k] + first;
            found[k] =
                gn_selecti(gn_ramp(i) < count, gn_loadi(from + i), gn_splati(from[count - 1]));
            gn_storei(words + (ptrdiff_t)k * patch.padded + i, found[k]);
        }
        one_id &= found[GN_WORD_ID] == id;
        full &= (found[GN_WORD_PLACE] >> 16 & 0xffff) == all_samples;
    }
    patch.words = words;
    patch.id = gn_all(one_id) ? (uint32_t)id : 0;
    patch.whole = count == GN_BLOCK_PIXELS && gn_all(full);
    add_patch(c, &patch, describe(c, &patch, words));
}

/* Remembers whether a triangle's shading normal is the same all over. */
static void study_triangle(gn_collector *c, uint32_t id)
{
    const gn_item *item = &setup_of(c)->items.items[c->draw];
    const shape s = load_shape(c, gn_splati((int32_t)id));
    const gn_v3 first = gn_v3_sub(s.normals[1], s.normals[0]),
                second = gn_v3_sub(s.normals[2], s.normals[0]);
    const lie l = lie_at(item, &s, s.facet.origin);
    c->flat_id = id;
    c->is_flat = (gn_v3_dot(first, first) + gn_v3_dot(second, second))[0] < 1e-6f &&
                 item->mesh->geometry.point_radius == 0;
    c->flat = (gn_patch){.count = GN_BLOCK_PIXELS,
                         .padded = GN_BLOCK_PIXELS,
                         .whole = true,
                         .id = id,
                         .normal = {l.face.x[0], l.face.y[0], l.face.z[0]},
                         .smooth = {l.smooth.x[0], l.smooth.y[0], l.smooth.z[0]},
                         .bend = l.bend[0]};
}

/* A planar block on a flat triangle needs no fragments of its own. */
static bool add_flat(gn_collector *c, gn_patch corner, const gn_block *block)
{
    const gn_lens *lens = &c->band->receivers.lens;
    draw_of(c, block->id);
    if (block->id != c->flat_id)
        study_triangle(c, block->id);
    if (!c->is_flat || block->near - block->far > depth_tolerance(lens, block->far))
        return false;
    gn_patch patch = c->flat;
    patch.x = corner.x;
    patch.y = corner.y;
    patch.plane[0] = block->plane.dx;
    patch.plane[1] = block->plane.dy;
    patch.plane[2] = (float)(patch.x - c->pixels.left) * block->plane.dx + block->plane.at_origin +
                     (float)(patch.y - c->pixels.top) * block->plane.dy;
    add_patch(c, &patch, grow(NO_BOUNDS, gn_patch_corners(lens, &patch)));
    return true;
}

void gn_patches_from_block(gn_collector *c, gn_tile *tile, int column, int row)
{
    const gn_block *block = &tile->blocks[row][column];
    const gn_patch corner = {.x = (uint16_t)(c->pixels.left + column * GN_BLOCK_WIDTH),
                             .y = (uint16_t)(c->pixels.top + row * GN_BLOCK_HEIGHT)};
    if (gn_tile_is_planar(tile, column, row) && (block->id == 0 || add_flat(c, corner, block)))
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
    while (found.count > 0) {
        take_alike(c, &found, &taken);
        for (int first = 0; first < taken.count; first += GN_PATCH_FRAGMENTS)
            add_fragments(c, corner, &taken, first,
                          GN_MIN(taken.count - first, GN_PATCH_FRAGMENTS));
    }
}
