/* Points are inserted with Lawson's flips, and the loops' edges are then brought in by flipping
 * those that cross them (Sloan 1993). Where two loops cross, both are led through the nearest point
 * of the grid. */
#include "scenes/section/delaunay.h"

#include <math.h>
#include <string.h>

enum {
    CELL_POINTS = 16,  /* a cell of the quadtree with more is split */
    SNAP_DISTANCE = 8, /* in steps of the grid: about the rounding of a float */
    /* The flips and crossings after which the loops count as tangled. */
    SPARE_STEPS = 1 << 22,
    STEPS_PER_EDGE = 64,
};

/* An edge between two vertices, with the marks for each way along it. */
typedef struct link {
    uint32_t from, to;
    uint32_t forward, backward;
} link;

typedef struct builder {
    gn_delaunay *d;
    GN_ARRAY(uint32_t) spokes;   /* per vertex: a half-edge that starts there */
    GN_ARRAY(uint32_t) suspects; /* half-edges that face a new vertex, and may need a flip */
    GN_ARRAY(link) wanted;       /* still to be brought in, the last first */
    GN_ARRAY(link) crossed;      /* by the one that is being brought in */
    uint32_t corners;            /* the first of the outer triangle's three vertices */
    uint32_t recent, random;     /* where the next search starts, and what steers it */
    int64_t steps_left;
} builder;

/* ---- Half-edges ----------------------------------------------------------------------------- */

static uint32_t next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static uint32_t previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static gn_half_edge *edge_at(const builder *b, uint32_t edge)
{
    return &b->d->edges.items[edge];
}

static gn_grid_point point_of(const builder *b, uint32_t vertex)
{
    return b->d->vertices.items[vertex];
}

static gn_grid_point start_of(const builder *b, uint32_t edge)
{
    return point_of(b, edge_at(b, edge)->from);
}

/* Above 0 if the point is to the left of the half-edge. */
static int64_t side_of(const builder *b, uint32_t edge, gn_grid_point point)
{
    return gn_grid_area(start_of(b, edge), start_of(b, next(edge)), point);
}

static link link_of(const builder *b, uint32_t edge)
{
    const gn_half_edge *own = edge_at(b, edge), *twin = edge_at(b, own->twin);
    return (link){own->from, twin->from, own->mark, twin->mark};
}

/* The next half-edge counter-clockwise around the vertex at which `edge` starts. */
static uint32_t next_spoke(const builder *b, uint32_t edge)
{
    return edge_at(b, previous(edge))->twin;
}

/* Only the corners of the outer triangle have no full turn of spokes. */
static uint32_t find_edge(const builder *b, uint32_t from, uint32_t to)
{
    if (from - b->corners < 3)
        return edge_at(b, find_edge(b, to, from))->twin;
    uint32_t edge = b->spokes.items[from];
    while (edge_at(b, next(edge))->from != to)
        edge = next_spoke(b, edge);
    return edge;
}

static void put(const builder *b, uint32_t edge, gn_half_edge value)
{
    *edge_at(b, edge) = value;
    if (value.twin != GN_NO_EDGE)
        edge_at(b, value.twin)->twin = edge;
    b->spokes.items[value.from] = edge;
}

/* Turns the diagonal between two triangles a quarter counter-clockwise. */
static void flip(const builder *b, uint32_t edge)
{
    const uint32_t twin = edge_at(b, edge)->twin;
    const gn_half_edge left[2] = {*edge_at(b, next(edge)), *edge_at(b, previous(edge))},
                       right[2] = {*edge_at(b, next(twin)), *edge_at(b, previous(twin))};
    put(b, edge, (gn_half_edge){right[1].from, twin, 0});
    put(b, next(edge), left[1]);
    put(b, previous(edge), right[0]);
    put(b, twin, (gn_half_edge){left[1].from, edge, 0});
    put(b, next(twin), right[1]);
    put(b, previous(twin), left[0]);
}

/* ---- Inserting points ----------------------------------------------------------------------- */

/* Whether the vertex across an edge is surely inside the circle around the edge's triangle. Doubt
 * counts as outside, so that flips come to an end. */
static bool breaks_circle(const builder *b, uint32_t edge)
{
    const gn_grid_point far = start_of(b, previous(edge_at(b, edge)->twin));
    double sum = 0, magnitude = 0;
    for (int k = 0; k < 3; k++, edge = next(edge)) {
        const double x = start_of(b, edge).x - far.x, y = start_of(b, edge).y - far.y;
        const double term = (x * x + y * y) * (double)side_of(b, next(edge), far);
        sum += term;
        magnitude += fabs(term);
    }
    return sum > magnitude * 0x1p-48;
}

/* A new vertex that lies on an edge has made a triangle without area, whose other two sides take
 * over the edge's marks. */
static void hand_marks_on(const builder *b, uint32_t edge)
{
    const link old = link_of(b, edge);
    gn_half_edge *sides[2] = {edge_at(b, next(edge)), edge_at(b, previous(edge))};
    for (int k = 0; k < 2; k++) {
        sides[k]->mark = old.backward;
        edge_at(b, sides[k]->twin)->mark = old.forward;
    }
}

static bool flip_suspects(builder *b)
{
    while (b->suspects.count > 0) {
        const uint32_t edge = b->suspects.items[--b->suspects.count], twin = edge_at(b, edge)->twin;
        if (twin == GN_NO_EDGE)
            continue;
        if (side_of(b, edge, start_of(b, previous(edge))) == 0)
            hand_marks_on(b, edge);
        else if (edge_at(b, edge)->mark || edge_at(b, twin)->mark || !breaks_circle(b, edge))
            continue;
        flip(b, edge);
        if (!GN_PUSH(&b->suspects, previous(edge)) || !GN_PUSH(&b->suspects, next(twin)))
            return false;
    }
    return true;
}

/* Walks to the triangle that holds a point, and returns its first half-edge. The sides are tried in
 * a changing order, without which the walk could go round in a circle. */
static uint32_t locate(builder *b, gn_grid_point point)
{
    uint32_t first = b->recent;
    for (bool moved = true; moved;) {
        b->random = b->random * 1664525 + 1013904223;
        uint32_t edge = first + (b->random >> 16) % 3;
        moved = false;
        for (int k = 0; k < 3 && !moved; k++, edge = next(edge))
            if ((moved = side_of(b, edge, point) < 0))
                first = edge_at(b, edge)->twin / 3 * 3;
    }
    return b->recent = first;
}

static bool split_triangle(builder *b, uint32_t first, uint32_t vertex)
{
    const uint32_t end = (uint32_t)b->d->edges.count, firsts[3] = {first, end, end + 3};
    if (!GN_RESIZE(&b->d->edges, (size_t)end + 6) || !GN_RESIZE(&b->suspects, 3))
        return false;
    gn_half_edge sides[3];
    memcpy(sides, edge_at(b, first), sizeof sides);
    for (int k = 0; k < 3; k++) {
        put(b, firsts[k], sides[k]);
        put(b, firsts[k] + 1, (gn_half_edge){sides[(k + 1) % 3].from, firsts[(k + 1) % 3] + 2, 0});
        put(b, firsts[k] + 2, (gn_half_edge){vertex, firsts[(k + 2) % 3] + 1, 0});
        b->suspects.items[k] = firsts[k];
    }
    return flip_suspects(b);
}

static bool add_vertex(builder *b, gn_grid_point point)
{
    return GN_PUSH(&b->d->vertices, point) && GN_PUSH(&b->spokes, GN_NO_EDGE);
}

/* Gives the vertex at a point, which is inserted unless there is one. */
static bool insert_point(builder *b, gn_grid_point point, uint32_t *vertex)
{
    const uint32_t first = locate(b, point);
    for (uint32_t edge = first; edge < first + 3; edge++)
        if (start_of(b, edge).x == point.x && start_of(b, edge).y == point.y) {
            *vertex = edge_at(b, edge)->from;
            return true;
        }
    *vertex = (uint32_t)b->d->vertices.count;
    return add_vertex(b, point) && split_triangle(b, first, *vertex);
}

/* Moves the vertices whose x, or else y, is below `limit` to the front, and counts them. */
static size_t partition(const builder *b, uint32_t *vertices, size_t count, bool by_x, int limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = vertices[i];
        vertices[i] = vertices[below];
        vertices[below] = vertex;
        below += (by_x ? point_of(b, vertex).x : point_of(b, vertex).y) < limit;
    }
    return below;
}

/* Sorts vertices into a quadtree, and inserts the centres of its cells, moved off any of them.
 * Triangles then grow with their distance from the loops. Otherwise a finely divided loop would be
 * filled with slivers, which are slow to make and slower to draw. */
static bool insert_centres(builder *b, uint32_t *vertices, size_t count, gn_grid_point low,
                           int size)
{
    if (count <= CELL_POINTS)
        return true;
    size /= 2;
    const gn_grid_point centre = {low.x + size, low.y + size};
    bool taken = false;
    for (size_t i = 0; i < count; i++)
        taken |= point_of(b, vertices[i]).x == centre.x && point_of(b, vertices[i]).y == centre.y;
    uint32_t vertex;
    if (!taken && !insert_point(b, centre, &vertex))
        return false;
    size_t starts[5] = {[4] = count};
    starts[2] = partition(b, vertices, count, false, centre.y);
    starts[1] = partition(b, vertices, starts[2], true, centre.x);
    starts[3] = starts[2] + partition(b, vertices + starts[2], count - starts[2], true, centre.x);
    for (int k = 0; k < 4; k++)
        if (!insert_centres(b, vertices + starts[k], starts[k + 1] - starts[k],
                            (gn_grid_point){low.x + k % 2 * size, low.y + k / 2 * size}, size))
            return false;
    return true;
}

static bool begin(builder *b, const gn_grid_point *points, uint32_t count)
{
    enum { LOW = -GN_GRID_SIZE, HIGH = 4 * GN_GRID_SIZE };
    static const gn_grid_point outer[3] = {{LOW, LOW}, {HIGH, LOW}, {LOW, HIGH}};
    b->corners = count;
    /* Scratch has room to spare, which mostly holds the added vertices too. */
    if (!GN_SCRATCH(&b->d->vertices, (size_t)count + 3) ||
        !GN_SCRATCH(&b->spokes, (size_t)count + 3) ||
        !GN_SCRATCH(&b->d->edges, 6 * (size_t)count + 3) ||
        !GN_RESERVE(&b->d->marks, (size_t)count + 1))
        return false;
    b->d->edges.count = 3;
    memcpy(b->d->vertices.items, points, count * sizeof *points);
    memcpy(b->d->vertices.items + count, outer, sizeof outer);
    for (uint32_t k = 0; k < 3; k++)
        put(b, k, (gn_half_edge){count + k, GN_NO_EDGE, 0});
    return GN_PUSH(&b->d->marks, (gn_edge_mark){0}); /* so that 0 can end a list */
}

static bool insert_points(builder *b, uint32_t count)
{
    uint32_t *order = gn_alloc(count, sizeof *order);
    for (uint32_t i = 0; order && i < count; i++)
        order[i] = i;
    bool ok = order && insert_centres(b, order, count, (gn_grid_point){0, 0}, GN_GRID_SIZE);
    for (uint32_t i = 0; ok && i < count; i++)
        ok = split_triangle(b, locate(b, point_of(b, order[i])), order[i]);
    free(order);
    return ok;
}

/* ---- Bringing edges in ---------------------------------------------------------------------- */

/* Lists may share their tails, so they are copied and never changed. */
static bool add_marks(const builder *b, uint32_t edge, uint32_t marks)
{
    gn_delaunay *d = b->d;
    uint32_t *own = &edge_at(b, edge)->mark;
    if (!*own) {
        *own = marks;
        return true;
    }
    for (; marks; marks = d->marks.items[marks].next) {
        if (!GN_PUSH(&d->marks, (gn_edge_mark){d->marks.items[marks].loop, *own}))
            return false;
        *own = (uint32_t)d->marks.count - 1;
    }
    return true;
}

/* Asks for a link in two halves, which meet at a vertex. */
static bool want_through(builder *b, link whole, uint32_t vertex)
{
    return GN_PUSH(&b->wanted, (link){vertex, whole.to, whole.forward, whole.backward}) &&
           GN_PUSH(&b->wanted, (link){whole.from, vertex, whole.forward, whole.backward});
}

/* Whether a vertex lies alongside a link, and within SNAP_DISTANCE of it. */
static bool is_beside(const builder *b, link l, uint32_t vertex)
{
    const gn_grid_point from = point_of(b, l.from), to = point_of(b, l.to), p = point_of(b, vertex);
    const double x = to.x - from.x, y = to.y - from.y;
    return (int64_t)(from.x - p.x) * (to.x - p.x) + (int64_t)(from.y - p.y) * (to.y - p.y) < 0 &&
           fabs((double)gn_grid_area(from, to, p)) <= SNAP_DISTANCE * sqrt(x * x + y * y);
}

/* Gives the vertex through which a link and an edge that it crosses are both to go. Links that all
 * but coincide share their ends: a rounded crossing would only make them cross again. */
static bool find_junction(builder *b, link wanted, uint32_t edge, uint32_t *vertex)
{
    const link other = link_of(b, edge);
    const uint32_t ends[4] = {other.from, other.to, wanted.from, wanted.to};
    for (int k = 0; k < 4; k++)
        if (is_beside(b, k < 2 ? wanted : other, *vertex = ends[k]))
            return true;
    const gn_grid_point from = point_of(b, wanted.from), to = point_of(b, wanted.to);
    const double before = (double)side_of(b, edge, from), after = (double)side_of(b, edge, to);
    const double share = before / (before - after);
    b->recent = edge / 3 * 3;
    return insert_point(b,
                        (gn_grid_point){from.x + (int32_t)floor((to.x - from.x) * share + 0.5),
                                        from.y + (int32_t)floor((to.y - from.y) * share + 0.5)},
                        vertex);
}

/* Takes the marks off an edge that a link crosses, and asks for both anew. */
static bool resolve_crossing(builder *b, link wanted, uint32_t edge)
{
    const link other = link_of(b, edge);
    edge_at(b, edge)->mark = edge_at(b, edge_at(b, edge)->twin)->mark = 0;
    uint32_t vertex;
    return find_junction(b, wanted, edge, &vertex) && want_through(b, wanted, vertex) &&
           want_through(b, other, vertex);
}

static bool on_both_sides(gn_grid_point from, gn_grid_point to, gn_grid_point p, gn_grid_point q)
{
    const int64_t first = gn_grid_area(from, to, p), second = gn_grid_area(from, to, q);
    return (first < 0 && second > 0) || (first > 0 && second < 0);
}

/* Flips the edges in `crossed` until none lies between two vertices. One whose quadrilateral is not
 * convex waits for the next round. */
static void clear_way(builder *b, gn_grid_point from, gn_grid_point to)
{
    while (b->crossed.count > 0 && b->steps_left > 0) {
        size_t left = 0;
        GN_EACH (const link, crossed, &b->crossed) {
            const uint32_t edge = find_edge(b, crossed->from, crossed->to);
            if (on_both_sides(start_of(b, previous(edge)),
                              start_of(b, previous(edge_at(b, edge)->twin)), start_of(b, edge),
                              start_of(b, next(edge))))
                flip(b, edge);
            if (on_both_sides(from, to, start_of(b, edge), start_of(b, next(edge))))
                b->crossed.items[left++] = link_of(b, edge);
        }
        b->steps_left -= (int64_t)b->crossed.count;
        b->crossed.count = left;
    }
}

/* The spoke of a vertex that runs towards a point, or else the last one to the right of that. */
static uint32_t spoke_towards(const builder *b, uint32_t vertex, gn_grid_point point)
{
    uint32_t edge = b->spokes.items[vertex];
    while (side_of(b, edge, point) < 0 || side_of(b, previous(edge), point) <= 0)
        edge = next_spoke(b, edge);
    return edge;
}

/* Brings a link in as far as the first vertex or marked edge on its way, and asks for the rest. */
static bool bring_in(builder *b, link wanted)
{
    const gn_grid_point from = point_of(b, wanted.from), to = point_of(b, wanted.to);
    uint32_t edge = next(spoke_towards(b, wanted.from, to));
    uint32_t reached = edge_at(b, edge)->from;
    b->crossed.count = 0;
    while (gn_grid_area(from, to, point_of(b, reached)) != 0) {
        const link crossed = link_of(b, edge);
        if (crossed.forward || crossed.backward)
            return resolve_crossing(b, wanted, edge);
        if (!GN_PUSH(&b->crossed, crossed))
            return false;
        const uint32_t twin = edge_at(b, edge)->twin;
        reached = edge_at(b, previous(twin))->from;
        edge = gn_grid_area(from, to, point_of(b, reached)) > 0 ? next(twin) : previous(twin);
    }
    clear_way(b, from, to);
    if (b->crossed.count > 0)
        return true;
    edge = find_edge(b, wanted.from, reached);
    wanted.from = reached;
    return add_marks(b, edge, wanted.forward) &&
           add_marks(b, edge_at(b, edge)->twin, wanted.backward) && GN_PUSH(&b->wanted, wanted);
}

static bool insert_edge(builder *b, gn_loop_edge edge)
{
    bool ok = GN_PUSH(&b->wanted, (link){edge.from, edge.to, (uint32_t)b->d->marks.count, 0}) &&
              GN_PUSH(&b->d->marks, (gn_edge_mark){edge.loop, 0});
    while (ok && b->wanted.count > 0 && b->steps_left-- > 0) {
        const link wanted = b->wanted.items[--b->wanted.count];
        ok = wanted.from == wanted.to || bring_in(b, wanted);
    }
    return ok;
}

bool gn_delaunay_build(gn_delaunay *result, const gn_grid_point *points, uint32_t point_count,
                       const gn_loop_edge *edges, size_t edge_count)
{
    builder b = {.d = result, .steps_left = SPARE_STEPS + STEPS_PER_EDGE * (int64_t)edge_count};
    bool ok = begin(&b, points, point_count) && insert_points(&b, point_count);
    for (size_t i = 0; ok && i < edge_count && b.steps_left > 0; i++)
        ok = insert_edge(&b, edges[i]);
    result->tangled = b.steps_left <= 0;
    result->outside = ok ? b.spokes.items[b.corners] / 3 : 0;
    free(b.spokes.items);
    free(b.suspects.items);
    free(b.wanted.items);
    free(b.crossed.items);
    return ok;
}

void gn_delaunay_release(gn_delaunay *delaunay)
{
    free(delaunay->vertices.items);
    free(delaunay->edges.items);
    free(delaunay->marks.items);
}
