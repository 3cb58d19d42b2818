#include "raster/lod/simplify.h"

#include "base/isa.h"
#include "raster/lod/attributes.h"
#include "raster/lod/collapse.h"

/* The allowed error, as shares of the length of a typical edge and of the chunk's extent. */
#define FIRST_ERROR 0.14f
#define LAST_ERROR 0.75f
#define LARGEST_ERROR 0.125f
/* It rises by these factors from pass to pass: the second after a pass that gained little. */
#define ERROR_STEP 1.4f
#define STALLED_STEP 1.8f

enum { MOST_TRIES = 3 }; /* targets for one vertex */

/* Takes a corner out of its vertex's fan, and fills the gap with the last. */
static void unlink_corner(gn_chunk *chunk, const gn_chunk_triangle *triangle, uint32_t k)
{
    gn_chunk_vertex *v = &chunk->vertices.items[triangle->vertices[k]];
    if (v->locked)
        return;
    uint32_t *corners = chunk->fans.items[triangle->vertices[k]].corners;
    const uint32_t last = corners[--v->valence];
    corners[triangle->slots[k]] = last;
    chunk->triangles.items[last / 4].slots[last % 4] = triangle->slots[k];
}

/* Notes that a vertex's triangles have changed, so what was impossible may no longer be. */
static void touch(gn_chunk_vertex *v, uint32_t batch)
{
    v->changed_in = batch;
    v->barred = 0;
    v->cost = v->cost < INFINITY ? v->cost : 0;
}

static void apply(gn_chunk *chunk, const gn_collapse *c, uint32_t batch)
{
    gn_chunk_vertex *vertices = chunk->vertices.items;
    const uint32_t *corners = chunk->fans.items[c->vertex].corners;
    for (int i = 0; i < 2; i++) {
        const uint32_t corner = corners[c->vanishing[i]];
        gn_chunk_triangle *triangle = &chunk->triangles.items[corner / 4];
        unlink_corner(chunk, triangle, gn_corner_after(corner, 1));
        unlink_corner(chunk, triangle, gn_corner_after(corner, 2));
        touch(&vertices[triangle->vertices[gn_corner_after(corner, 1)]], batch);
        triangle->vertices[0] = GN_CHUNK_NONE;
    }
    const uint32_t slots = (1U << vertices[c->vertex].valence) - 1;
    GN_EACH_BIT (i, slots ^ 1U << c->vanishing[0] ^ 1U << c->vanishing[1]) {
        gn_chunk_triangle *triangle = &chunk->triangles.items[corners[i] / 4];
        touch(&vertices[triangle->vertices[gn_corner_after(corners[i], 1)]], batch);
        triangle->vertices[corners[i] % 4] = c->target;
        triangle->wedges[corners[i] % 4] = c->wedges[i];
        gn_chunk_link(chunk, c->target, corners[i]);
    }
    vertices[c->target].deviation = GN_MAX(vertices[c->target].deviation, c->deviation);
    vertices[c->vertex].locked = true;
    chunk->live_triangles -= 2;
}

/* A pass takes its candidates in batches. All of a batch are judged as the chunk was before it, so
 * one whose triangles an earlier one has changed must wait. */
typedef struct pass {
    gn_chunk *chunk;
    gn_rings_kernel *move_rings;
    float allowed, greatest; /* errors: the second of the collapses so far */
    uint32_t batch;          /* counts from 1 */
    gn_rings rings;
    gn_moves moves;
} pass;

/* The seams of a texture lead only to other vertices on seams, so the rest need no try. */
static int32_t slots_off_seams(const gn_chunk *chunk, uint32_t vertex)
{
    const gn_chunk_vertex *vertices = chunk->vertices.items;
    int32_t slots = 0;
    for (uint32_t slot = 0; slot < vertices[vertex].valence; slot++) {
        const uint32_t corner = chunk->fans.items[vertex].corners[slot];
        const uint32_t next =
            chunk->triangles.items[corner / 4].vertices[gn_corner_after(corner, 1)];
        slots |= !vertices[next].on_seam << slot;
    }
    return slots;
}

/* The batch is the candidates from `first` on, `stride` apart, as far as there are any. The other
 * lanes get empty rings. */
static int load_batch(pass *p, const uint32_t *candidates, uint32_t first, uint32_t stride,
                      uint32_t count)
{
    const gn_chunk *chunk = p->chunk;
    const bool textured = gn_attributes_textured(&chunk->attributes);
    int lanes = 0;
    for (uint32_t i = first; i < count; i += stride, lanes++) {
        const gn_chunk_vertex *v = &chunk->vertices.items[candidates[i]];
        p->rings.vertices[lanes] = (int32_t)candidates[i];
        p->rings.valences[lanes] = v->valence >= 3 ? v->valence : 0;
        p->rings.barred[lanes] =
            v->barred | (textured && v->on_seam ? slots_off_seams(chunk, candidates[i]) : 0);
        const uint32_t coming = candidates[GN_MIN(i + 1, count - 1)];
        __builtin_prefetch(&chunk->vertices.items[coming]);
        __builtin_prefetch(&chunk->fans.items[coming]);
    }
    for (int lane = lanes; lane < GN_RING_BATCH; lane++)
        p->rings.vertices[lane] = p->rings.valences[lane] = 0;
    return lanes;
}

static bool has_room(const gn_chunk_vertex *target, const gn_chunk_vertex *vertex)
{
    return target->locked || target->valence + vertex->valence - 4 <= GN_MOST_VALENCE;
}

/* Makes a lane's collapse, or notes why not. False if the vertex is to be tried again. */
static bool settle(pass *p, int lane)
{
    gn_chunk_vertex *vertices = p->chunk->vertices.items, *v = &vertices[p->rings.vertices[lane]];
    if (v->changed_in == p->batch)
        return false;
    const int slot = p->moves.vanishing[0][lane];
    if (slot < 0) {
        v->cost = INFINITY;
        return true;
    }
    gn_collapse collapse;
    const bool sound = !p->moves.faulty[lane] && has_room(&vertices[p->rings.next[slot][lane]], v);
    if (sound && gn_collapse_judge(&collapse, p->chunk, &p->rings, &p->moves, lane, p->allowed)) {
        v->cost = collapse.error;
        if (collapse.error <= p->allowed) {
            apply(p->chunk, &collapse, p->batch);
            p->greatest = GN_MAX(p->greatest, collapse.error);
        }
        return true;
    }
    /* On a seam only two of the neighbours may do, so all are tried. */
    v->barred |= 1U << slot;
    if (v->on_seam || __builtin_popcount(v->barred) < MOST_TRIES)
        return false;
    v->cost = INFINITY;
    return true;
}

static void run_pass(pass *p)
{
    /* Listed first, without a branch that could not be predicted. */
    const gn_chunk_vertex *vertices = p->chunk->vertices.items;
    const uint32_t vertex_count = (uint32_t)p->chunk->vertices.count;
    uint32_t *candidates = p->chunk->words.items, *again = candidates + vertex_count, count = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        candidates[count] = v;
        count += !vertices[v].locked & (vertices[v].cost <= p->allowed);
    }
    while (count > 0) {
        /* Vertices that are far apart in the list are seldom neighbours. */
        const uint32_t stride = (count + GN_RING_BATCH - 1) / GN_RING_BATCH;
        uint32_t waiting = 0;
        for (uint32_t first = 0; first < stride; first++) {
            const int lanes = load_batch(p, candidates, first, stride, count);
            p->move_rings(&p->rings, &p->moves);
            p->batch++;
            for (int lane = 0; lane < lanes; lane++)
                if (!settle(p, lane))
                    again[waiting++] = (uint32_t)p->rings.vertices[lane];
        }
        count = waiting;
        memcpy(candidates, again, count * sizeof *again);
    }
}

/* The mean over some triangles of their shortest sides. */
static float typical_edge(const gn_chunk *chunk)
{
    float sum = 0;
    size_t count = 0;
    for (size_t t = 0; t < chunk->triangles.count; t += 7, count++) {
        const uint32_t *vertices = chunk->triangles.items[t].vertices;
        const gn_vf *at = chunk->positions.items;
        const gn_vf a = at[vertices[0]], b = at[vertices[1]], c = at[vertices[2]];
        sum += gn_lowest((gn_vf){gn_norm(b - a), gn_norm(c - b), gn_norm(a - c), INFINITY});
    }
    return sum / (float)GN_MAX(count, 1);
}

float gn_chunk_simplify(gn_chunk *chunk, const gn_simplify_goal *goal)
{
    /* Moving the chunk to the origin has rounded its positions. */
    const float error =
        GN_MAX((float)(goal->least_error * chunk->scale), GN_CHUNK_EXTENT * 0x1p-22f);
    const float edge = typical_edge(chunk);
    const float limit =
        goal->at_any_error ? LARGEST_ERROR * GN_CHUNK_EXTENT : GN_MAX(LAST_ERROR * edge, 2 * error);
    const gn_isa isa = chunk->desc->isa ? chunk->desc->isa : gn_isa_best();
    pass p = {chunk, GN_FOR_ISA(isa, gn_rings_move), GN_MAX(FIRST_ERROR * edge, ERROR_STEP * error),
              error,
              .rings = {.positions = chunk->positions.items,
                        .fans = chunk->fans.items,
                        .triangles = chunk->triangles.items}};
    while (p.allowed <= limit) {
        const uint32_t before = chunk->live_triangles;
        run_pass(&p);
        if (chunk->live_triangles < before / 2) /* a flat chunk has more to give at this error */
            continue;
        const bool stalls = chunk->live_triangles > before - before / 8;
        if (chunk->live_triangles <= (stalls ? goal->most_triangles : goal->triangles))
            break;
        p.allowed *= stalls ? STALLED_STEP : ERROR_STEP;
    }
    return (float)(p.greatest / chunk->scale);
}
