#include "shadow/exact/soft/mask.h"

#include "shadow/exact/transmittance.h"

enum { COLUMNS = GN_MASK_COLUMNS, GROUP = COLUMNS / GN_MASK_GROUPS, GROUP_BITS = (1 << GROUP) - 1 };

typedef struct gn_mask_pattern {
    int rows, points;
    /* Point i of row j lies i + (shifts[j] + 1/2) / rows columns from the left. The shifts are van
     * der Corput's sequence, so that no edge runs along a column of points. */
    int32_t shifts[GN_MASK_ROWS];
    uint32_t disc[GN_MASK_ROWS + 1]; /* the points of each row that lie on the disc */
} pattern;

static const pattern COARSE = {.rows = 16,
                               .points = 350,
                               .shifts = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15},
                               .disc = {0x007fc00, 0x03fffc0, 0x0fffff0, 0x1fffffc, 0x7fffffc,
                                        0x7fffffe, 0xfffffff, 0xfffffff, 0xfffffff, 0xfffffff,
                                        0x7fffffe, 0x3fffffe, 0x3fffff8, 0x0fffff0, 0x03fffc0,
                                        0x003fe00}};
static const pattern FINE = {
    .rows = 32,
    .points = GN_MASK_POINTS,
    .shifts = {0, 16, 8, 24, 4, 20, 12, 28, 2, 18, 10, 26, 6, 22, 14, 30,
               1, 17, 9, 25, 5, 21, 13, 29, 3, 19, 11, 27, 7, 23, 15, 31},
    .disc = {0x003f800, 0x00fff00, 0x03fff80, 0x03fffe0, 0x0ffffe0, 0x0fffff8, 0x1fffff8,
             0x1fffffc, 0x7fffffc, 0x7fffffe, 0x7fffffe, 0x7ffffff, 0xffffffe, 0xfffffff,
             0xfffffff, 0xfffffff, 0xfffffff, 0xfffffff, 0xfffffff, 0x7ffffff, 0xffffffe,
             0x7fffffe, 0x7fffffe, 0x3fffffe, 0x3fffff8, 0x1fffff8, 0x1fffff0, 0x07ffff0,
             0x07fffc0, 0x01fffc0, 0x00fff00, 0x001fc00}};

/* The distance of some rows from the centre, in radii. */
GN_INLINE gn_vf place_of(const pattern *p, gn_vi rows)
{
    return (gn_to_float(rows) + 0.5f) * (2 / (float)p->rows) - 1.0f;
}

/* The distance from the centre of the first points of rows with these shifts, in columns. */
GN_INLINE gn_vf start_of(const pattern *p, gn_vi shifts)
{
    return (gn_to_float(shifts) + 0.5f) * (1 / (float)p->rows) - COLUMNS / 2.0f;
}

void gn_mask_begin(gn_mask *m, bool fine)
{
    m->pattern = fine ? &FINE : &COARSE;
    memcpy(m->open, m->pattern->disc, sizeof m->open);

    m->finished = m->dimmed = false;
    m->lowest = FLT_MAX;
}

/* The points of rows with some `start` that lie right of `u`, in columns from the centre. */
GN_INLINE gn_vi right_of(gn_vf u, gn_vf start)
{
    const gn_vf first = u + (1.0f - start);
    return (gn_vi)(~(gn_vu){0} << (gn_vu)gn_to_int(gn_clamp(first, 0, COLUMNS)));
}

/* The queued triangles as lines over the disc, u = slope v + offset, with u in columns and v in
 * radii. A triangle lies right of those whose `flip` is 0, and left of the others. The fourth cuts
 * off what lies beyond a lamp. */
typedef struct lines {
    _Alignas(64) float slope[4][GN_MASK_QUEUE], offset[4][GN_MASK_QUEUE];
    int32_t flip[4][GN_MASK_QUEUE];
    float edges[3][3][GN_MASK_QUEUE]; /* as in gn_leaf, for triangles that are not solid */
    int32_t rows[2][GN_MASK_QUEUE];   /* the first and last that each can touch */
    float lowest[GN_MASK_QUEUE];      /* a lower bound on the z at which each can hide the light */
    uint64_t shown, beyond; /* a bit for each that may, and for each that reaches past the light */
    uint64_t solid;
} lines;

/* From the functions a u + b v + c of triangles from `i` on. Opposite ones give the same line. */
GN_INLINE void set_line(const gn_mask *m, lines *restrict out, int k, int i, gn_v3 function)
{
    const gn_vf least = gn_abs(function.y) * 1e-9f + FLT_MIN;
    const gn_vmask level = gn_abs(function.x) < least;
    const gn_vf a = gn_select(level, gn_negate_where(function.y < 0.0f, least), function.x);
    const gn_vf per_a = -COLUMNS / 2.0f / a;
    gn_store(out->slope[k] + i, function.y * per_a);
    gn_store(out->offset[k] + i, function.z * (1 / m->view.light_tangent) * per_a);
    gn_storei(out->flip[k] + i, a < 0.0f);
}

/* A receiver in a crease may lie a hair behind the surface next to it. Such a surface is moved away
 * from the camera, until the receiver at the origin is in front of it again. */
GN_INLINE void pass_the_receiver(const gn_mask *m, gn_vf margin, gn_v3 normal, gn_vf *offset,
                                 gn_v3 corners[3])
{
    const gn_vf tolerance =
        gn_at_least(gn_abs(margin) - GN_CLEARED_TOLERANCES * m->tolerance, 0) + m->tolerance;
    const gn_vf squared = gn_v3_dot(normal, normal);
    const gn_vmask close = *offset * *offset < squared * (tolerance * tolerance);
    if (!gn_any(close))
        return;
    const gn_vf side = gn_camera_side(&m->view, normal, *offset);
    const gn_vmask behind = close & (((gn_vi)side ^ (gn_vi)*offset) >= 0);
    const gn_vf step = gn_negate_where(side > 0.0f, gn_inverse_sqrt(squared) * (tolerance * 2.0f));
    for (int k = 0; k < 3; k++)
        corners[k] = gn_v3_select(behind, gn_v3_step(corners[k], normal, step), corners[k]);
    *offset = gn_select(behind, *offset + step * squared, *offset);
}

/* A triangle that reaches down to the receiver may touch any row. */
GN_INLINE void find_rows(const gn_mask *m, const gn_v3 corners[3], gn_vf growth, int i,
                         lines *restrict out)
{
    const float middle = (float)m->pattern->rows / 2, scale = middle / m->view.light_tangent;
    gn_vf low = gn_splat(2 * middle), high = gn_splat(-1);
    for (int k = 0; k < 3; k++) {
        const gn_vf per_z = scale / gn_at_least(corners[k].z, 1e-20f);
        low = gn_min((corners[k].y - growth) * per_z + middle, low);
        high = gn_max((corners[k].y + growth) * per_z + middle, high);
    }
    const gn_vmask above = gn_min(gn_min(corners[0].z, corners[1].z), corners[2].z) > growth;
    gn_storei(out->rows[0] + i, gn_to_int(gn_keep(above, gn_at_least(low + 0.25f, 0))));
    gn_storei(out->rows[1] + i,
              gn_to_int(gn_select(above, gn_min(high, gn_splat(2 * middle)) + 1.75f,
                                  gn_splat(2 * middle + 2))) -
                  2);
}

/* Sets up the triangles from `i` on, much as gn_leaf_set_up does. */
GN_INLINE void find_lines(const gn_mask *m, const gn_mask_queue *q, int i, lines *restrict out)
{
    const gn_light_view *view = &m->view;
    const float tangent = view->light_tangent, (*rows)[4] = m->to_view.m;
    gn_v3 corners[3];
    gn_vmask kept = gn_ramp(i) < q->count;
    for (int k = 0; k < 3; k++) {
        const gn_v3 p = {gn_keep(kept, gn_load(q->corners[k][0] + i)),
                         gn_keep(kept, gn_load(q->corners[k][1] + i)),
                         gn_keep(kept, gn_load(q->corners[k][2] + i))};
        corners[k] =
            m->turns
                ? gn_matrix_point(&m->to_view, p)
                : gn_v3_add(p, gn_v3_splat((const float[]){rows[0][3], rows[1][3], rows[2][3]}));
    }
    const gn_v3 sides[3] = {gn_v3_sub(corners[2], corners[1]), gn_v3_sub(corners[0], corners[2]),
                            gn_v3_sub(corners[1], corners[0])};
    const gn_v3 normal = gn_v3_cross(sides[1], sides[2]);
    const gn_vf margin = gn_keep(kept, gn_load(q->margin + i)),
                growth = gn_at_least(margin, 0) * 2.0f;
    gn_vf offset = gn_v3_dot(normal, corners[0]);
    pass_the_receiver(m, margin, normal, &offset, corners);
    const gn_vmask turned = offset < 0.0f;
    const gn_vf top = gn_max(gn_max(corners[0].z, corners[1].z), corners[2].z);
    kept &= (gn_abs(offset) > FLT_MIN) & (top > 0.0f);
    gn_v3 edges[3];
    for (int k = 0; k < 3; k++) {
        edges[k] = gn_v3_negate_where(
            turned, gn_v3_cross(gn_v3_add(corners[(k + 1) % 3], corners[(k + 2) % 3]), sides[k]));
        edges[k].z +=
            (gn_abs(sides[k].x) + gn_abs(sides[k].y) + gn_abs(sides[k].z) * tangent) * growth;
        kept &= edges[k].z + (gn_abs(edges[k].x) + gn_abs(edges[k].y)) * tangent >= 0.0f;
    }
    if (!gn_any(kept))
        return;
    const uint64_t shown = gn_bits(kept), solid = gn_bits(margin > 0.0f);
    for (int k = 0; k < 3; k++) {
        set_line(m, out, k, i, edges[k]);
        if (!(shown & ~solid))
            continue;
        gn_store(out->edges[k][0] + i, edges[k].x);
        gn_store(out->edges[k][1] + i, edges[k].y);
        gn_store(out->edges[k][2] + i, edges[k].z);
    }
    find_rows(m, corners, growth, i, out);
    const gn_vf steepest = gn_abs(normal.z) + (gn_abs(normal.x) + gn_abs(normal.y)) * tangent;
    gn_store(out->lowest + i, gn_max(gn_abs(offset) / steepest,
                                     gn_min(gn_min(corners[0].z, corners[1].z), corners[2].z)));
    out->shown |= shown << i;
    out->solid |= solid << i;
    const uint64_t beyond = shown & gn_bits(top * view->per_distance > 1.0f);
    if (beyond)
        set_line(m, out, 3, i,
                 gn_v3_negate_where(
                     turned, (gn_v3){normal.x, normal.y, normal.z - offset * view->per_distance}));
    out->beyond |= beyond << i;
}

/* The points in the rows of vector `v` that a triangle covers. */
GN_INLINE gn_vi inside(const pattern *p, const lines *l, unsigned triangle, bool beyond, int v)
{
    const gn_vi row = gn_ramp(v * GN_LANES);
    gn_vi covered = (row >= l->rows[0][triangle]) & (row <= l->rows[1][triangle]);
    for (int k = 0; k < 4; k++)
        if (k < 3 || beyond)
            covered &= right_of(place_of(p, row) * l->slope[k][triangle] + l->offset[k][triangle],
                                start_of(p, gn_loadi(p->shifts + (ptrdiff_t)v * GN_LANES))) ^
                       l->flip[k][triangle];
    return covered;
}

/* The first bit of each group. */
enum { GROUP_STARTS = 1 | 1 << GROUP | 1 << 2 * GROUP | 1 << 3 * GROUP };
_Static_assert((int)GN_MASK_QUEUE <= (int)GROUP_BITS, "a group's bits can count a whole queue");

/* Which of its points stands for a group. It differs from row to row. */
GN_INLINE gn_vi chosen_in(gn_vi rows)
{
    return rows * 3 % GROUP;
}

static void begin_dimming(gn_mask *m)
{
    for (int i = 0; !m->dimmed && i < GN_MASK_GROUPS * GN_MASK_VECTORS; i++)
        m->light[i / GN_MASK_VECTORS][i % GN_MASK_VECTORS] = gn_v3_grey(gn_splat(1));
    m->dimmed = true;
}

/* Lets only a share of the light pass to a group, in the rows that are `hit`. */
GN_INLINE void dim(gn_mask *m, int group, int v, gn_vmask hit, gn_v3 passed)
{
    gn_v3 *light = &m->light[group][v];
    *light = gn_v3_select(hit, gn_v3_mul(*light, passed), *light);
    m->open[v] &= ~(GROUP_BITS << group * GROUP & (gn_v3_largest(*light) < GN_LEAST_TRANSMITTANCE));
}

/* Chosen points that triangles cover, whose textures have yet to be read. A small triangle covers
 * too few to fill a vector. Each is its triangle, its group and its row: bits 7 up, 5 to 6 and 0 to
 * 4. */
enum { MOST_CROSSINGS = 256 };
typedef struct crossings {
    int32_t names[MOST_CROSSINGS + (GN_MASK_GROUPS + 1) * GN_LANES];
    int count;
} crossings;

GN_INLINE gn_vmask is_open(const gn_mask *m, int group, int v)
{
    return (m->open[v] & GROUP_BITS << group * GROUP) != 0;
}

GN_INLINE gn_vmask takes_light(gn_v3 passed)
{
    return gn_min(gn_min(passed.x, passed.y), passed.z) < 1.0f;
}

GN_INLINE gn_v3 passed_at(const gn_mask *m, const gn_mask_queue *q, const lines *l, gn_vi names,
                          bool one_triangle)
{
    const pattern *p = m->pattern;
    const float tangent = m->view.light_tangent;
    const gn_vi triangles = names >> 7, rows = names & 31,
                columns = chosen_in(rows) + (names >> 5 & 3) * GROUP;
    const gn_vi shifts = one_triangle ? gn_loadi(p->shifts + rows[0]) : gn_gather(p->shifts, rows);
    const gn_vf x = (gn_to_float(columns) + start_of(p, shifts)) * (tangent * 2 / COLUMNS),
                y = place_of(p, rows) * tangent;
    gn_vf edges[3];
    for (int k = 0; k < 3; k++) {
        gn_vf f[3];
        for (int i = 0; i < 3; i++)
            f[i] = one_triangle ? gn_splat(l->edges[k][i][triangles[0]])
                                : (gn_vf)gn_gather(l->edges[k][i], triangles);
        edges[k] = (x * f[0] + f[2]) + y * f[1];
    }
    return gn_transmittance(
        m->view.query->list, &q->last_instance,
        one_triangle ? gn_splati(q->number[triangles[0]]) : gn_gather(q->number, triangles), edges);
}

/* Dims the groups by what their crossings let pass. Returns the triangles that take any light. */
static uint64_t read_crossings(crossings *c, gn_mask *m, const gn_mask_queue *q, const lines *l)
{
    uint64_t blockers = 0;
    for (int i = 0; i < c->count; i += GN_LANES) {
        const gn_vmask real = gn_ramp(i) < c->count;
        const gn_v3 passed = passed_at(
            m, q, l, gn_selecti(real, gn_loadi(c->names + i), gn_splati(c->names[i])), false);
        GN_EACH_BIT (lane, gn_bits(real & takes_light(passed))) {
            const int name = c->names[i + lane], group = name >> 5 & 3;
            const int v = (name & 31) / GN_LANES, row = name % GN_LANES;
            if (!(m->open[v][row] & GROUP_BITS << group * GROUP))
                continue;
            begin_dimming(m);
            gn_v3 *light = &m->light[group][v];
            const float red = light->x[row] *= passed.x[lane],
                        green = light->y[row] *= passed.y[lane],
                        blue = light->z[row] *= passed.z[lane];
            if (GN_MAX(GN_MAX(red, green), blue) < GN_LEAST_TRANSMITTANCE)
                m->open[v][row] &= ~(GROUP_BITS << group * GROUP);
            blockers |= (uint64_t)1 << (name >> 7);
        }
    }
    c->count = 0;
    return blockers;
}

/* `covered` has the first bit of each group whose chosen point the triangle covers. Where that is
 * in most rows, the texture is read at once. Returns the triangles that have turned out to take any
 * light. */
GN_INLINE uint64_t dim_unevenly(crossings *c, gn_mask *m, const gn_mask_queue *q, const lines *l,
                                unsigned triangle, int v, gn_vi covered)
{
    uint64_t blockers = 0;
    for (int group = 0; group < GN_MASK_GROUPS; group++) {
        const gn_vi names = gn_ramp(v * GN_LANES) | (int32_t)(triangle << 7 | group << 5);
        gn_vmask hit = ((covered >> group * GROUP & 1) != 0) & is_open(m, group, v);
        if (gn_count(hit) <= GN_LANES / 2) {
            gn_storei(c->names + c->count, gn_compress(hit, names));
            c->count += gn_count(hit);
            continue;
        }
        blockers |= read_crossings(c, m, q, l); /* so that no order depends on the lanes */
        const gn_v3 passed = passed_at(m, q, l, names, true);
        hit &= is_open(m, group, v) & takes_light(passed);
        if (!gn_any(hit))
            continue;
        begin_dimming(m);
        dim(m, group, v, hit, passed);
        blockers |= (uint64_t)1 << triangle;
    }
    return c->count > MOST_CROSSINGS ? blockers | read_crossings(c, m, q, l) : blockers;
}

/* Dims the groups of vector `v` once for each layer that their bits count. */
static void dim_evenly(gn_mask *m, int v, gn_vi layers, gn_v3 passed)
{
    begin_dimming(m);
    for (int group = 0; group < GN_MASK_GROUPS; group++)
        for (gn_vi left = layers >> group * GROUP & GROUP_BITS; gn_any(left > 0); left -= 1)
            dim(m, group, v, left > 0, passed);
}

/* Those of the first `count` triangles that touch the rows of vector `v`. */
GN_INLINE uint64_t touching(const lines *l, int count, int v)
{
    uint64_t found = 0;
    for (int i = 0; i < count; i += GN_LANES)
        found |= (uint64_t)gn_bits((gn_loadi(l->rows[0] + i) < (v + 1) * GN_LANES) &
                                   (gn_loadi(l->rows[1] + i) >= v * GN_LANES))
                 << i;
    return found;
}

/* Draws triangles of the queue's last instance, which is not solid. Returns those that take any
 * light. */
static uint64_t draw_translucent(gn_mask *m, const gn_mask_queue *q, const lines *l,
                                 uint64_t triangles)
{
    const bool even = gn_transmittance_is_even(&q->last_instance);
    uint64_t blockers = 0;
    crossings c;
    c.count = 0;
    for (int v = 0; v < m->pattern->rows / GN_LANES; v++) {
        const gn_vi chosen = chosen_in(gn_ramp(v * GN_LANES));
        gn_vi layers = {0};
        for (uint64_t left = triangles & touching(l, q->count, v); left; left &= left - 1) {
            const unsigned triangle = (unsigned)__builtin_ctzll(left);
            const gn_vi covered = inside(m->pattern, l, triangle, l->beyond & left & -left, v),
                        read = covered >> chosen & GROUP_STARTS;
            if (even) {
                layers += read;
                blockers |= left & -left & -(uint64_t)gn_any((covered & m->open[v]) != 0);
            } else if (gn_any(read != 0)) {
                blockers |= dim_unevenly(&c, m, q, l, triangle, v, read);
            }
        }
        if (gn_any(layers != 0))
            dim_evenly(m, v, layers, q->last_transmittance);
    }
    return blockers | read_crossings(&c, m, q, l);
}

/* Makes the draw of the first of some triangles the queue's last, and returns those that are of it.
 */
static uint64_t take_draw(const gn_mask *m, gn_mask_queue *q, uint64_t triangles)
{
    const int32_t draw = q->draw[__builtin_ctzll(triangles)];
    if (q->last_draw != (uint32_t)draw) {
        const gn_draw_list *list = m->view.query->list;
        gn_instance_init(&q->last_instance, list, q->last_draw = (uint32_t)draw);
        if (gn_transmittance_is_even(&q->last_instance))
            q->last_transmittance = gn_transmittance(list, &q->last_instance, gn_splati(0), NULL);
    }
    uint64_t same = 0;
    for (int i = 0; i < q->count; i += GN_LANES)
        same |= (uint64_t)gn_bits(gn_loadi(q->draw + i) == draw) << i;
    return same & triangles;
}

/* Draws solid triangles, with a row in each lane. Lowers some lane of `lowest` to the height of
 * each that takes any light. */
GN_INLINE void draw_solid(gn_mask *m, const lines *l, int count, uint64_t triangles, bool beyond,
                          gn_vf *lowest)
{
    const pattern *p = m->pattern;
    for (int v = 0; triangles && v < p->rows / GN_LANES; v++) {
        gn_vi open = m->open[v];
        if (!gn_any(open != 0))
            continue;
        for (uint64_t left = triangles & touching(l, count, v); left; left &= left - 1) {
            const unsigned triangle = (unsigned)__builtin_ctzll(left);
            const gn_vi hidden = open & inside(p, l, triangle, beyond, v);
            open ^= hidden;
            *lowest = gn_min(
                gn_select(hidden != 0, gn_splat(l->lowest[triangle]), gn_splat(FLT_MAX)), *lowest);
        }
        m->open[v] = open;
    }
}

void gn_mask_draw(gn_mask *restrict m, gn_mask_queue *q)
{
    lines l;
    l.shown = l.beyond = l.solid = 0;
    for (int i = 0; i < q->count; i += GN_LANES)
        find_lines(m, q, i, &l);
    gn_vf lowest = gn_splat(m->lowest);
    draw_solid(m, &l, q->count, l.shown & l.solid & ~l.beyond, false, &lowest);
    draw_solid(m, &l, q->count, l.shown & l.solid & l.beyond, true, &lowest);
    uint64_t blockers = 0;
    for (uint64_t left = l.shown & ~l.solid; left;) {
        const uint64_t own = take_draw(m, q, left);
        blockers |= draw_translucent(m, q, &l, own);
        left ^= own;
    }
    for (int i = 0; blockers && i < q->count; i += GN_LANES)
        lowest =
            gn_min(gn_select(gn_lanes_of((unsigned)(blockers >> i)), gn_load(l.lowest + i), lowest),
                   lowest);
    m->lowest = gn_lowest(lowest);
    gn_vi open = {0};
    for (int v = 0; v < GN_MASK_VECTORS; v++)
        open |= m->open[v];
    m->finished = !gn_any(open != 0);
}

/* Of the bits in all rows. */
GN_INLINE int count_bits(const gn_vi rows[GN_MASK_VECTORS])
{
    uint64_t pairs[GN_MASK_ROWS / 2];
    memcpy(pairs, rows, sizeof pairs);
    int count = 0;
    for (int i = 0; i < GN_MASK_ROWS / 2; i++)
        count += __builtin_popcountll(pairs[i]);
    return count;
}

/* Counts the pairs of neighbours of which just one is hidden. */
void gn_mask_borders(const gn_mask *m, float *across, float *along)
{
    uint32_t open[GN_MASK_ROWS + 1] = {0};
    memcpy(open, m->open, sizeof m->open);
    gn_vi beside[GN_MASK_VECTORS], below[GN_MASK_VECTORS];
    for (ptrdiff_t v = 0; v < GN_MASK_VECTORS; v++) {
        const gn_vi own = m->open[v], disc = gn_loadi(m->pattern->disc + v * GN_LANES);
        beside[v] = (own ^ own >> 1) & disc & disc >> 1;
        below[v] = (own ^ gn_loadi(open + v * GN_LANES + 1)) & disc &
                   gn_loadi(m->pattern->disc + v * GN_LANES + 1);
    }
    *across = (float)count_bits(beside) / (float)m->pattern->rows;
    *along = (float)count_bits(below) / COLUMNS;
}

void gn_mask_count(const gn_mask *m, float shares[3])
{
    const float per_point = 1 / (float)m->pattern->points;
    if (!m->dimmed) {
        const float seen = (float)count_bits(m->open) / (float)m->pattern->points;
        for (int c = 0; c < 3; c++)
            shares[c] = seen;
        return;
    }
    /* Whole numbers add up to the same in any order, and so for any number of lanes. */
    gn_vi lanes[3] = {0};
    for (int i = 0; i < GN_MASK_GROUPS * GN_MASK_VECTORS; i++) {
        const int group = i / GN_MASK_VECTORS, v = i % GN_MASK_VECTORS;
        const gn_vf points =
            gn_to_float(gn_popcount(m->open[v] >> group * GROUP & GROUP_BITS)) * 0x1p16f;
        lanes[0] += gn_round(m->light[group][v].x * points);
        lanes[1] += gn_round(m->light[group][v].y * points);
        lanes[2] += gn_round(m->light[group][v].z * points);
    }
    for (int c = 0; c < 3; c++) {
        int32_t sum = 0;
        for (int lane = 0; lane < GN_LANES; lane++)
            sum += lanes[c][lane];
        shares[c] = (float)sum * 0x1p-16f * per_point;
    }
}
