#include "fragments/merge.h"

#include "fragments/normals.h"

/* Sines of the angle between two triangles. Below the first they count as parallel, and below the
 * second no crease shows. Above the third, one cannot stand for the other even on a smooth surface.
 */
#define PARALLEL_SINE 0.002f
#define SLIGHT_SINE 0.02f
#define MOST_SINE 0.5f

/* A triangle stands for no other if a shading normal lies farther than this from its own unit
 * normal. A scan's noise has such normals, and one of them would turn a whole pixel into a speck.
 */
#define MOST_DEVIATION 0.4f

/* Fragments that differ in depth by more than this many pixels' widths may be on separate sheets.
 */
#define MOST_STEP_PIXELS 4

/* Each fragment from `first` on, paired with its *leader*: the first fragment of its pixel. Those
 * before `first` cover sample 0, and so are leaders. The arrays begin with fragment `first`. */
typedef struct pairs {
    int first, count;
    _Alignas(64) int32_t leaders[GN_MOST_FOUND];
    int32_t offsets[2][GN_MOST_FOUND];        /* in words, of the two's `face_normals` */
    gn_vmask close[GN_MOST_FOUND / GN_LANES]; /* they are at about one depth */
} pairs;

static int count_first_samples(const gn_found_fragments *found)
{
    const int32_t *positions = found->words[GN_WORD_POSITION];
    if (found->count >= GN_BLOCK_PIXELS && positions[GN_BLOCK_PIXELS - 1] >> 16 & 1)
        return GN_BLOCK_PIXELS;
    int count = 0;
    for (int i = 0; i < GN_MIN(found->count, GN_BLOCK_PIXELS); i += GN_LANES)
        count += gn_count((gn_ramp(i) < found->count) & ((gn_loadi(positions + i) & 1 << 16) != 0));
    return count;
}

static void find_leaders(const gn_found_fragments *found, pairs *restrict p)
{
    const int32_t *positions = found->words[GN_WORD_POSITION];
    if (p->first == GN_BLOCK_PIXELS) {
        for (int i = 0; i < p->count; i += GN_LANES)
            gn_storei(p->leaders + i, gn_pixel_of_position(gn_loadi(positions + p->first + i)));
        return;
    }
    _Alignas(64) int32_t pixels[GN_MOST_FOUND], of_pixel[GN_BLOCK_PIXELS];
    for (int i = 0; i < found->count; i += GN_LANES)
        gn_storei(pixels + i, gn_pixel_of_position(gn_loadi(positions + i)));
    for (int i = found->count - 1; i >= 0; i--)
        of_pixel[pixels[i]] = i;
    for (int i = 0; i < p->count; i += GN_LANES)
        gn_storei(p->leaders + i,
                  gn_look_up(of_pixel, GN_BLOCK_PIXELS,
                             gn_pixel_of_position(gn_loadi(positions + p->first + i))));
}

static void pair_up(const gn_found_fragments *found, const gn_instance *instance,
                    const gn_lens *lens, pairs *restrict p)
{
    const int32_t *ids = found->words[GN_WORD_ID], *nearness = found->words[GN_WORD_NEARNESS];
    const int32_t first_id = (int32_t)instance->first_id;
    find_leaders(found, p);
    for (int i = 0; i < p->count; i += GN_LANES) {
        const gn_vi leaders = gn_loadi(p->leaders + i);
        gn_storei(p->offsets[0] + i, (gn_loadi(ids + p->first + i) - first_id) * 2);
        gn_storei(p->offsets[1] + i, (gn_gather(ids, leaders) - first_id) * 2);
        const gn_vf own = (gn_vf)gn_loadi(nearness + p->first + i);
        const gn_vf step =
            (lens->perspective ? own : gn_splat(1)) * (MOST_STEP_PIXELS * lens->per_y);
        p->close[i / GN_LANES] = gn_abs((gn_vf)gn_gather(nearness, leaders) - own) < step;
    }
}

/* The glossier the surface, the less its normal may turn within what is shaded once. A map may make
 * it glossy anywhere. */
static float most_sine(const gn_material *m)
{
    const float base = m->roughness * (m->maps[GN_MAP_METAL_ROUGHNESS].texture ? 0.3f : 1);
    const float coat =
        m->clearcoat_roughness * (m->maps[GN_MAP_CLEARCOAT_ROUGHNESS].texture ? 0.3f : 1);
    const float roughness = m->clearcoat > 0 ? GN_MIN(base, coat) : base;
    return GN_CLAMP(roughness, 2 * SLIGHT_SINE, MOST_SINE);
}

/* Which of the pairs from `i` on have no crease between them, and which are `parallel`. Triangles
 * that share a shading normal are no farther apart than their deviations add up to. */
GN_INLINE gn_vmask are_smooth(const pairs *p, int i, const gn_instance *instance,
                              gn_vmask *parallel)
{
    gn_vi a[2], b[2];
    gn_gather2_at(instance->mesh->face_normals, p->offsets[0] + i, a);
    gn_gather2_at(instance->mesh->face_normals, p->offsets[1] + i, b);
    const gn_v3 own = gn_face_direction(a[0]), other = gn_face_direction(b[0]);
    const gn_v3 cross = gn_v3_cross(own, other);
    const gn_vf cosine = gn_v3_dot(own, other), squared = gn_v3_dot(cross, cross);
    const gn_vf lengths = squared + cosine * cosine; /* both vectors', squared and multiplied */
    const float narrowing = 1 / instance->condition_number;
    const gn_vf sine =
        gn_min(gn_face_deviation(a[1]) + gn_face_deviation(b[1]) + SLIGHT_SINE * narrowing,
               gn_splat(most_sine(instance->material) * narrowing));
    *parallel = squared < lengths * (PARALLEL_SINE * PARALLEL_SINE * narrowing * narrowing);
    return (cosine > 0.0f) & (squared < lengths * sine * sine) &
           (gn_face_deviation(b[1]) < MOST_DEVIATION);
}

/* Which of the pairs from `i` on have a vertex in common, and with it all its attributes. */
GN_INLINE gn_vmask are_joined(const pairs *p, int i, const gn_geometry *geometry)
{
    gn_vi a[3], b[3];
    gn_triangle_vertices(geometry, gn_loadi(p->offsets[0] + i) >> 1, a);
    gn_triangle_vertices(geometry, gn_loadi(p->offsets[1] + i) >> 1, b);
    gn_vmask joined = {0};
    for (int k = 0; k < 9; k++)
        joined |= a[k / 3] == b[k % 3];
    return joined;
}

/* Whether the colour can jump from one triangle to the next where the normal does not. */
static bool may_have_seams(const gn_instance *instance)
{
    for (gn_map map = 0; map < GN_MAP_COUNT; map++)
        if (instance->material->maps[map].texture)
            return true;
    return instance->mesh->colors || instance->material->anisotropy > 0;
}

/* The fragments that are dropped. */
typedef struct gifts {
    int count;
    _Alignas(64) int32_t leaders[GN_MOST_FOUND];
    /* Their samples from bit 16 on, and again from bit 0 on if they lie in the leader's plane. */
    int32_t samples[GN_MOST_FOUND];
} gifts;

/* Lists the fragments to be dropped, and sets their positions to 0. */
static void choose(gn_found_fragments *found, const gn_instance *instance, const pairs *p,
                   gifts *restrict g)
{
    const bool seams = may_have_seams(instance);
    int32_t *positions = found->words[GN_WORD_POSITION] + p->first;
    int count = 0;
    for (int i = 0; i < p->count; i += GN_LANES) {
        const gn_vi leaders = gn_loadi(p->leaders + i), position = gn_loadi(positions + i);
        gn_vmask parallel, joined = {0};
        const gn_vmask smooth = are_smooth(p, i, instance, &parallel) & (gn_ramp(i) < p->count) &
                                (leaders != gn_ramp(p->first + i));
        if (gn_any(seams ? smooth : smooth & parallel))
            joined = are_joined(p, i, &instance->mesh->geometry);
        const gn_vmask coplanar = parallel & joined;
        const gn_vmask dropped = smooth & (seams ? joined : coplanar | p->close[i / GN_LANES]);
        const gn_vi samples = (position & ~0xffff) | (position >> 16 & 0xffff & coplanar);
        gn_storei(g->leaders + count, gn_compress(dropped, leaders));
        gn_storei(g->samples + count, gn_compress(dropped, samples));
        count += gn_count(dropped);
        gn_storei(positions + i, position & ~dropped);
    }
    g->count = count;
}

/* Gives the leaders their samples, and closes the gaps. */
static void hand_over(gn_found_fragments *found, const gifts *g, int samples,
                      int32_t *restrict shaded)
{
    const int count = found->count;
    _Alignas(64) int32_t gained[GN_MOST_FOUND];
    for (int i = 0; i < count; i += GN_LANES)
        gn_storei(gained + i, gn_splati(0));
    for (int i = 0; i < g->count; i++)
        gained[g->leaders[i]] |= g->samples[i];
    int kept = 0;
    for (int i = 0; i < count; i += GN_LANES) {
        const gn_vi position = gn_loadi(found->words[GN_WORD_POSITION] + i),
                    gain = gn_loadi(gained + i);
        const gn_vi all = position | (gain & ~0xffff);
        const gn_vmask keeps = position != 0, full = (all >> 16 & 0xffff) == (1 << samples) - 1;
        gn_storei(shaded + kept,
                  gn_compress(keeps, gn_selecti(full, (all & ~0x0f0f) | 0x0808, all)));
        gn_found_append(found, &kept, keeps,
                        (const gn_vi[]){position | (gn_vi)((gn_vu)gain << 16),
                                        gn_loadi(found->words[GN_WORD_NEARNESS] + i),
                                        gn_loadi(found->words[GN_WORD_ID] + i)});
    }
    found->count = count - g->count;
}

bool gn_merge_fragments(gn_found_fragments *found, const gn_instance *instance, const gn_lens *lens,
                        int samples, int32_t shaded[GN_MOST_FOUND])
{
    if (found->count <= GN_PATCH_PADDING || !instance->mesh->face_normals)
        return false; /* fewer would cost the same, and points have no surface */
    pairs p;
    p.first = count_first_samples(found);
    p.count = found->count - p.first;
    if (p.count < (p.first == GN_BLOCK_PIXELS ? 1 : GN_PATCH_PADDING))
        return false; /* neither a patch nor a vector is likely to be saved */
    for (int k = 0; k < GN_FOUND_WORDS; k++) /* for the spare lanes of the last vector */
        gn_storei(found->words[k] + found->count, gn_splati(found->words[k][0]));
    pair_up(found, instance, lens, &p);
    gifts g;
    choose(found, instance, &p, &g);
    if (g.count > 0)
        hand_over(found, &g, samples, shaded);
    return g.count > 0;
}
