#include "raster/lod/rings.h"

#include "base/lanes_math.h"

#include <math.h>

/* A face may turn until the cosine with its old normal, or with the ring's, falls to this. */
#define LEAST_COSINE 0.7f
/* The share by which a ring's area may change. A convex body covers pixels in proportion to its
 * area (Cauchy's formula), so this keeps wires and sheets from thinning. */
#define AREA_TOLERANCE 0.07f
/* A new triangle's height is at least this share of its longest side, or half the old one's. */
#define LEAST_ASPECT 0.05f
/* A guess at a squared error has this share of the squared distance, to favour short edges. */
#define LENGTH_WEIGHT 0.02f
/* Added to a divisor, this spares a test for 0. Its square is still a normal float. */
#define TINY 1e-18f

/* One triangle of each ring, relative to the ring's vertex. Areas are doubled. */
typedef struct face {
    gn_v3 next, last;
    gn_v3 normal; /* as long as `area` */
    gn_vf area;
} face;

/* A vector's worth of the batch, from its vertex `first` on. */
typedef struct ring {
    const gn_rings *batch;
    int first, slots;
    gn_vi valence;
    face faces[GN_MOST_VALENCE];
    gn_vf area;
    gn_v3 axis; /* the unit mean normal, which no collapse changes */
    /* The quadric of the faces' planes: the sums of xx, yy and zz, and of xy, yz and zx. */
    gn_v3 squares, products;
} ring;

typedef struct target {
    gn_vi slot, id;
    gn_v3 position;
} target;

GN_INLINE gn_vf squared(gn_v3 v)
{
    return gn_v3_dot(v, v);
}

GN_INLINE gn_v3 rotated(gn_v3 v)
{
    return (gn_v3){v.y, v.z, v.x};
}

GN_INLINE gn_v3 positions_of(const gn_rings *batch, const int32_t *ids)
{
    gn_vf p[4];
    gn_gather4_at(batch->positions, ids, 4, p);
    return (gn_v3){p[0], p[1], p[2]};
}

/* Spare slots name the vertex itself. */
static void find_neighbours(gn_rings *batch, int first, int slots)
{
    const gn_vi own = gn_loadi(batch->vertices + first),
                valence = gn_loadi(batch->valences + first);
    gn_vf corners[4], vertices[4];
    for (int slot = 0; slot < slots; slot++) {
        if (slot % 4 == 0)
            gn_gather4_at((const int32_t *)batch->fans + slot, batch->vertices + first,
                          GN_MOST_VALENCE, corners);
        const gn_vmask used = slot < valence;
        const gn_vi corner = (gn_vi)corners[slot % 4] & used;
        gn_gather4(batch->triangles, (corner >> 2) * GN_TRIANGLE_WORDS, vertices);
        const gn_vmask second = (corner & 1) != 0, third = (corner & 2) != 0;
        const gn_vf next =
            gn_select(third, vertices[0], gn_select(second, vertices[2], vertices[1]));
        const gn_vf last =
            gn_select(third, vertices[1], gn_select(second, vertices[0], vertices[2]));
        gn_storei(batch->next[slot] + first, gn_selecti(used, (gn_vi)next, own));
        gn_storei(batch->last[slot] + first, gn_selecti(used, (gn_vi)last, own));
    }
}

static void load_ring(ring *restrict r, gn_rings *batch, int first)
{
    r->batch = batch;
    r->first = first;
    r->valence = gn_loadi(batch->valences + first);
    const int slots = r->slots = (int)gn_highest(gn_to_float(r->valence));
    find_neighbours(batch, first, slots);
    const gn_v3 origin = positions_of(batch, batch->vertices + first);
    gn_v3 sum = {{0}, {0}, {0}}, squares = sum, products = sum;
    gn_vf area = {0};
    for (int slot = 0; slot < slots; slot++) {
        const gn_v3 next = gn_v3_sub(positions_of(batch, batch->next[slot] + first), origin);
        const gn_v3 last = gn_v3_sub(positions_of(batch, batch->last[slot] + first), origin);
        const gn_v3 normal = gn_v3_cross(next, last);
        r->faces[slot] = (face){next, last, normal, gn_sqrt(squared(normal))};
        area += r->faces[slot].area;
        sum = gn_v3_add(sum, normal);
        squares = gn_v3_add(squares, gn_v3_mul(normal, normal));
        products = gn_v3_add(products, gn_v3_mul(normal, rotated(normal)));
    }
    r->area = area;
    r->axis = gn_v3_scale(sum, 1 / (gn_sqrt(squared(sum)) + TINY));
    r->squares = squares;
    r->products = products;
}

/* Guesses the squared error of a move to each neighbour, from its distance and from the planes of
 * the faces as they are now (Lindstrom and Turk 1998), and takes the least. */
static target choose_target(const ring *r)
{
    const gn_vf weight = 1 / (r->squares.x + r->squares.y + r->squares.z + TINY * TINY);
    const gn_v3 squares = gn_v3_step(gn_v3_grey(gn_splat(LENGTH_WEIGHT)), r->squares, weight);
    const gn_v3 products = gn_v3_scale(r->products, 2 * weight);
    const gn_vi barred = gn_loadi(r->batch->barred + r->first);
    target best = {.slot = gn_splati(-1)};
    gn_vf least = gn_splat(INFINITY);
    for (int slot = 0; slot < r->slots; slot++) {
        const gn_v3 p = r->faces[slot].next;
        const gn_vf guess =
            gn_v3_dot(p, gn_v3_add(gn_v3_mul(squares, p), gn_v3_mul(products, rotated(p))));
        const gn_vmask better = (guess < least) & ((barred & 1 << slot) == 0) & (slot < r->valence);
        least = gn_select(better, guess, least);
        best.slot = gn_selecti(better, gn_splati(slot), best.slot);
        best.id = gn_selecti(better, gn_loadi(r->batch->next[slot] + r->first), best.id);
        best.position = gn_v3_select(better, p, best.position);
    }
    return best;
}

/* What the new triangles come to, summed over the slots so far. */
typedef struct outcome {
    gn_vmask faulty, creased;
    gn_vi ending; /* counts the triangles that end at the target from bit 8 on, above their slots */
    gn_vf area, height;
    gn_vf longest,
        widest;   /* the squares of a new edge, and of a triangle's height over its long side */
    gn_vf cosine; /* of the greatest turn */
    gn_vi below;
    gn_vf least_weight, weights[2];
} outcome;

/* Whether a new triangle faces much as the old one did, or as the whole ring does. */
GN_INLINE gn_vmask is_steady(gn_vf own_cosine, gn_vf old_upright, gn_vf new_upright)
{
    return (new_upright > LEAST_COSINE) |
           ((own_cosine > LEAST_COSINE) & (new_upright > old_upright - (1 - LEAST_COSINE)));
}

/* The square of a triangle's longest side. */
GN_INLINE gn_vf longest_side(const face *f)
{
    return gn_max(gn_max(squared(f->next), squared(f->last)), squared(gn_v3_sub(f->next, f->last)));
}

GN_INLINE void move_face(const ring *r, int slot, const target *to, outcome *o)
{
    const face *old = &r->faces[slot];
    const gn_vmask ends = gn_loadi(r->batch->last[slot] + r->first) == to->id;
    const gn_vmask used = slot < r->valence, kept = used & ~ends & (to->slot != slot);
    o->ending += ends & used & (256 + slot);

    face new = {.next = gn_v3_sub(old->next, to->position),
                .last = gn_v3_sub(old->last, to->position)};
    new.normal = gn_v3_cross(new.next, new.last);
    new.area = gn_sqrt(squared(new.normal));
    const gn_vf per_old = 1 / (old->area + TINY), per_new = 1 / (new.area + TINY);
    const gn_vf cosine = gn_v3_dot(new.normal, old->normal) * per_old * per_new;
    const gn_vf upright = gn_v3_dot(old->normal, r->axis) * per_old;
    const gn_vmask steady = is_steady(cosine, upright, gn_v3_dot(new.normal, r->axis) * per_new);
    const gn_vf aspect = new.area / (longest_side(&new) + TINY);
    const gn_vmask plump = (aspect > LEAST_ASPECT) | (2 * aspect * longest_side(old) > old->area);
    o->faulty |= kept & ~(steady & plump);
    o->widest = gn_max(o->widest, gn_keep(kept, aspect * new.area));
    o->creased |= (upright < LEAST_COSINE) & (old->area > 0);
    o->area += gn_keep(kept, new.area);
    o->longest = gn_max(o->longest, gn_keep(used, squared(new.next)));
    o->cosine = gn_select(kept, gn_min(o->cosine, cosine), o->cosine);

    /* The face sweeps a tetrahedron. Over the larger of its two areas, that volume bounds the gap
     * at the vertex, and where a new edge crosses an old one. */
    const gn_vf volume = gn_abs(gn_v3_dot(old->normal, to->position));
    o->height = gn_max(o->height, volume * gn_min(per_old, per_new));

    const gn_v3 across = gn_v3_cross(to->position, gn_v3_scale(new.normal, per_new));
    const gn_vf next = gn_v3_dot(old->last, across) * per_new;
    const gn_vf last = -gn_v3_dot(old->next, across) * per_new;
    const gn_vf least_weight = gn_min(gn_min(next, last), 1 - next - last);
    const gn_vmask nearer = kept & (least_weight > o->least_weight);
    o->least_weight = gn_select(nearer, least_weight, o->least_weight);
    o->below = gn_selecti(nearer, gn_splati(slot), o->below);
    o->weights[0] = gn_select(nearer, next, o->weights[0]);
    o->weights[1] = gn_select(nearer, last, o->weights[1]);
}

void GN_FN(gn_rings_move)(gn_rings *rings, gn_moves *moves)
{
    for (int first = 0; first < GN_RING_BATCH; first += GN_LANES) {
        ring r;
        load_ring(&r, rings, first);
        const target to = choose_target(&r);
        outcome o = {.cosine = gn_splat(1), .least_weight = gn_splat(-INFINITY)};
        for (int slot = 0; slot < r.slots; slot++)
            move_face(&r, slot, &to, &o);
        const gn_vmask keeps_area = gn_abs(o.area - r.area) < AREA_TOLERANCE * r.area;
        gn_storei(moves->vanishing[0] + first, to.slot);
        gn_storei(moves->vanishing[1] + first, o.ending & 255);
        gn_storei(moves->faulty + first, o.faulty | ~keeps_area | (o.ending >> 8 != 1));
        gn_storei(moves->creased + first, o.creased);
        gn_store(moves->heights + first, o.height);
        gn_store(moves->lengths + first, gn_sqrt(o.longest));
        gn_store(moves->widths + first, gn_sqrt(gn_max(squared(to.position), o.widest)));
        gn_store(moves->turns + first, gn_sqrt(gn_abs(2 - 2 * o.cosine)));
        gn_storei(moves->below + first, o.below);
        gn_store(moves->weights[0] + first, o.weights[0]);
        gn_store(moves->weights[1] + first, o.weights[1]);
    }
}
