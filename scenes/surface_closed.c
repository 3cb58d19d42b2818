/* Whether a surface is made of closed shells that face outwards.
 *
 * Edges are balanced by the shoelace formula: give each position two hashes as coordinates in a
 * plane, and sum the triangles' signed areas there, modulo 2^64. An edge cancels against its
 * reverse, and any left over cancel with a chance of about 2^-58. That rejects an open surface in
 * one pass; only the others are divided into shells. */
#include "base/memory.h"
#include "base/spans.h"
#include "raster/geometry.h"
#include "scenes/surface.h"
#include "scenes/weld.h"

#include <stdatomic.h>

/* A shell's volume must be this share of the terms summed for it, or rounding chose its sign. */
#define LEAST_VOLUME 1e-9

typedef struct shell {
    gn_vec3 apex; /* of the tetrahedra that its volume is summed from */
    double volume, magnitude;
    uint64_t balance;
} shell;

typedef struct tester {
    const gn_surface *surface;
    uint64_t *hashes; /* of each vertex's position */
    _Atomic uint64_t balance;
    uint32_t *roots; /* a union-find forest of triangles, in which a parent is the lower */
    /* Per place: the edge that leads there from the place at hand. */
    struct spoke {
        uint32_t from; /* that place plus 1 */
        uint32_t triangle;
    } * spokes;
    GN_ARRAY(shell) shells;
} tester;

static const uint32_t SHARED = UINT32_MAX; /* a spoke that several triangles run along */

static void hash_span(void *context, size_t begin, size_t end)
{
    const tester *t = context;
    for (size_t v = begin; v < end; v++)
        t->hashes[v] = gn_hash_row(&(gn_column){t->surface->positions, 3}, 1, v);
}

static uint64_t triangle_balance(const tester *t, size_t triangle)
{
    uint64_t x[3], y[3];
    for (size_t k = 0; k < 3; k++) {
        x[k] = t->hashes[t->surface->indices[3 * triangle + k]];
        y[k] = __builtin_bswap64(x[k] * 0xD6E8FEB86659FD93U);
    }
    return (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
}

static void balance_span(void *context, size_t begin, size_t end)
{
    tester *t = context;
    uint64_t balance = 0;
    for (size_t triangle = begin; triangle < end; triangle++)
        balance += triangle_balance(t, triangle);
    t->balance += balance;
}

static uint32_t find_root(uint32_t *roots, uint32_t triangle)
{
    while (roots[triangle] != triangle)
        triangle = roots[triangle] = roots[roots[triangle]];
    return triangle;
}

/* Joins triangles across the edges from `place` to higher places, where just two meet. Shells that
 * only touch stay apart, so that a large one cannot vouch for one that is inside out. */
static void join_fan(const tester *t, uint32_t place)
{
    const gn_surface *s = t->surface;
    const uint32_t *begin = s->fan_corners + s->fan_starts[place];
    const uint32_t *end = s->fan_corners + s->fan_starts[place + 1];
    for (const uint32_t *corner = begin; corner < end; corner++) {
        const uint32_t other = s->places[gn_surface_vertex(s, *corner, 1)];
        const uint32_t third = s->places[gn_surface_vertex(s, *corner, 2)];
        if (third == place || third == other)
            continue;
        struct spoke *spoke = &t->spokes[other];
        *spoke = (struct spoke){place + 1, spoke->from == place + 1 ? SHARED : *corner / 3};
    }
    for (const uint32_t *corner = begin; corner < end; corner++) {
        const uint32_t other = s->places[gn_surface_vertex(s, *corner, 2)];
        const struct spoke spoke = t->spokes[other];
        if (other <= place || spoke.from != place + 1 || spoke.triangle == SHARED)
            continue;
        const uint32_t a = find_root(t->roots, *corner / 3);
        const uint32_t b = find_root(t->roots, spoke.triangle);
        t->roots[GN_MAX(a, b)] = GN_MIN(a, b);
    }
}

/* Going upwards, each entry of `roots` becomes the number of the triangle's shell. */
static bool measure_shells(tester *t)
{
    const gn_surface *s = t->surface;
    for (size_t triangle = 0; triangle < s->triangle_count; triangle++) {
        const uint32_t *vertices = s->indices + 3 * triangle;
        const gn_vec3 corner = gn_vec3_from(s->positions + 3 * (size_t)vertices[0]);
        const uint32_t parent = t->roots[triangle];
        t->roots[triangle] = parent == triangle ? (uint32_t)t->shells.count : t->roots[parent];
        if (parent == triangle && !GN_PUSH(&t->shells, (shell){.apex = corner}))
            return false;
        shell *own = &t->shells.items[t->roots[triangle]];
        const gn_vec3 face = gn_face_vector(s->positions, vertices);
        const gn_vec3 height = gn_sub(corner, own->apex);
        own->volume += gn_dot(face, height);
        own->magnitude += (fabs(face.x) + fabs(face.y) + fabs(face.z)) *
                          (fabs(height.x) + fabs(height.y) + fabs(height.z));
        own->balance += triangle_balance(t, triangle);
    }
    return true;
}

static bool test_shells(tester *t, bool *closed)
{
    const gn_surface *s = t->surface;
    t->roots = gn_alloc(s->triangle_count, sizeof *t->roots);
    t->spokes = gn_alloc_zero(s->place_count, sizeof *t->spokes);
    if (!t->roots || !t->spokes)
        return false;
    for (uint32_t triangle = 0; triangle < s->triangle_count; triangle++)
        t->roots[triangle] = triangle;
    for (uint32_t place = 0; place < s->place_count; place++)
        join_fan(t, place);
    if (!measure_shells(t))
        return false;
    /* A triangle with two corners in one place is a shell of its own, of no size and no harm. */
    for (size_t i = 0; i < t->shells.count; i++) {
        const shell *own = &t->shells.items[i];
        if (own->balance != 0 || own->volume < LEAST_VOLUME * own->magnitude) {
            *closed = false;
            break;
        }
        *closed |= own->volume > 0;
    }
    return true;
}

bool gn_surface_test_closed(gn_surface *surface, gn_team *team, bool *closed)
{
    *closed = false;
    tester t = {.surface = surface, .hashes = gn_alloc(surface->vertex_count, sizeof *t.hashes)};
    if (!t.hashes)
        return false;
    gn_parallel_spans(team, surface->vertex_count, hash_span, &t);
    gn_parallel_spans(team, surface->triangle_count, balance_span, &t);
    const bool ok = t.balance != 0 || (gn_surface_link(surface, team) && test_shells(&t, closed));
    free(t.hashes);
    free(t.roots);
    free(t.spokes);
    free(t.shells.items);
    return ok;
}
