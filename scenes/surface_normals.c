/* Vertex normals by a crease angle. Each place is settled from its fan alone, in parallel. */
#include "base/memory.h"
#include "base/spans.h"
#include "raster/geometry.h"
#include "scenes/surface.h"

#include <stdatomic.h>
#include <string.h>

enum {
    DEFAULT_CREASE = 45,
    /* Up to this many faces at a place are compared in pairs. More are first pooled by direction,
     * in a grid of CELLS^3, so that the time stays linear. */
    PAIRED_FACES = 48,
    CELLS = 7,
};

#define SAME_DIRECTION 0.999999 /* the cosine of 0.08 degrees, which no 8-bit picture shows */
#define CREASE_MARGIN 1e-4      /* keeps edges of just the crease angle sharp despite rounding */

typedef struct face {
    gn_vec3 normal; /* zero without area */
    double weight;
    uint32_t group, corner;
} face;

typedef struct copy {
    uint32_t parent;
    float normal[3];
} copy;

/* A corner that takes a copy instead of its vertex. */
typedef struct move {
    uint32_t corner, copy;
} move;

/* What one span of places adds to the surface. */
typedef struct additions {
    GN_ARRAY(copy) copies;
    GN_ARRAY(move) moves;
} additions;

typedef struct smoother {
    const gn_surface *surface;
    const gn_smoothing *smoothing;
    double least_cosine, half_cosine; /* of the crease angle, and of half of it */
    bool by_angle;                    /* otherwise all faces count the same */
    float *normals;                   /* zero until a corner claims its vertex */
    additions *spans;
    atomic_bool curved, failed;
} smoother;

static bool is_zero(const float v[3])
{
    return v[0] == 0 && v[1] == 0 && v[2] == 0;
}

/* Faces count by their angle at the corner, so that it does not matter how a polygon was cut up
 * (Thurmer and Wuthrich 1998). The angle is measured along a diamond instead of a circle, which is
 * within 4 degrees and keeps the two parts of a right angle adding up. */
static face face_at(const smoother *s, uint32_t corner)
{
    gn_vec3 p[3];
    for (uint32_t k = 0; k < 3; k++)
        p[k] = gn_vec3_from(s->surface->positions +
                            3 * (size_t)gn_surface_vertex(s->surface, corner, k));
    const gn_vec3 u = gn_sub(p[1], p[0]), v = gn_sub(p[2], p[0]);
    const gn_vec3 normal = gn_cross(u, v);
    const double sine = gn_length(normal), cosine = gn_dot(u, v);
    const uint32_t *groups = s->smoothing->groups;
    face f = {.group = groups ? groups[corner / 3] : GN_GROUP_BY_ANGLE, .corner = corner};
    if (sine > 0) {
        f.normal = gn_scale(normal, 1 / sine);
        f.weight = s->by_angle ? 1 - cosine / (fabs(cosine) + sine) : 1;
    }
    return f;
}

/* `sum` as a unit vector, unless its faces cancelled out. */
static gn_vec3 direction_or(gn_vec3 sum, gn_vec3 fallback)
{
    const double length = gn_length(sum);
    return length > 1e-6 ? gn_scale(sum, 1 / length) : fallback;
}

static gn_vec3 blend(const smoother *s, const face *own, const face *others, size_t count)
{
    gn_vec3 sum = {0};
    const double least = own->group == GN_GROUP_BY_ANGLE ? s->least_cosine : -INFINITY;
    for (const face *other = others; own->group != 0 && other < others + count; other++)
        if (other->group == own->group && gn_dot(own->normal, other->normal) > least)
            sum = gn_step(sum, other->normal, other->weight);
    return direction_or(sum, own->normal);
}

/* Most places are on no crease: all their faces lie within half the angle of their mean. */
static bool blend_all(const smoother *s, const face *faces, size_t count, gn_vec3 *mean)
{
    gn_vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = gn_step(sum, faces[i].normal, faces[i].weight);
    *mean = direction_or(sum, (gn_vec3){0});
    bool smooth = gn_dot(*mean, *mean) > 0;
    for (size_t i = 0; i < count; i++)
        smooth &=
            faces[i].group == GN_GROUP_BY_ANGLE && gn_dot(faces[i].normal, *mean) > s->half_cosine;
    return smooth;
}

/* Gives a corner its normal: in its own vertex if that is free or agrees, else in a copy. */
static bool assign(const smoother *s, additions *added, uint32_t corner, gn_vec3 normal,
                   size_t first_copy)
{
    copy wanted = {.parent = s->surface->indices[corner]};
    gn_vec3_store(wanted.normal, normal);
    float *own = s->normals + 3 * (size_t)wanted.parent;
    if (is_zero(own)) {
        memcpy(own, wanted.normal, sizeof wanted.normal);
        return true;
    }
    if (gn_dot(gn_vec3_from(own), normal) > SAME_DIRECTION)
        return true;
    const size_t count = added->copies.count;
    size_t i = count - GN_MIN(count - first_copy, PAIRED_FACES);
    while (i < count &&
           (added->copies.items[i].parent != wanted.parent ||
            gn_dot(gn_vec3_from(added->copies.items[i].normal), normal) <= SAME_DIRECTION))
        i++;
    return (i < count || GN_PUSH(&added->copies, wanted)) &&
           GN_PUSH(&added->moves, (move){corner, (uint32_t)i});
}

/* Sums a huge fan's faces by direction. Faces of a second group in a cell are left out. */
static size_t pool_faces(const smoother *s, const uint32_t *corners, size_t count, face *pools)
{
    uint16_t numbers[CELLS][CELLS][CELLS] = {0};
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const face f = face_at(s, corners[i]);
        const gn_vec3 cell = gn_scale(gn_add(f.normal, (gn_vec3){1, 1, 1}), (CELLS - 0.01) / 2);
        uint16_t *number = &numbers[(int)cell.x][(int)cell.y][(int)cell.z];
        if (*number == 0) {
            pools[used++] = (face){.group = f.group};
            *number = (uint16_t)used;
        }
        face *pool = &pools[*number - 1];
        if (pool->group == f.group)
            pool->normal = gn_step(pool->normal, f.normal, f.weight);
    }
    for (size_t i = 0; i < used; i++) {
        pools[i].weight = gn_length(pools[i].normal);
        pools[i].normal = gn_normalize(pools[i].normal);
    }
    return used;
}

static bool smooth_place(const smoother *s, size_t place, additions *added, bool *curved)
{
    const uint32_t *corners = s->surface->fan_corners + s->surface->fan_starts[place];
    const size_t count = s->surface->fan_starts[place + 1] - s->surface->fan_starts[place];
    const bool pooled = count > PAIRED_FACES;
    face faces[CELLS * CELLS * CELLS];
    const size_t face_count = pooled ? pool_faces(s, corners, count, faces) : count;
    for (size_t i = 0; !pooled && i < count; i++)
        faces[i] = face_at(s, corners[i]);

    gn_vec3 mean;
    const bool smooth = blend_all(s, faces, face_count, &mean);
    const size_t first_copy = added->copies.count;
    const float *given = s->smoothing->given;
    for (size_t i = 0; i < count; i++) {
        if (given && !is_zero(given + 3 * (size_t)s->surface->indices[corners[i]]))
            continue;
        const face own = pooled ? face_at(s, corners[i]) : faces[i];
        if (own.weight == 0)
            continue;
        const gn_vec3 normal = smooth ? mean : blend(s, &own, faces, face_count);
        *curved |= gn_dot(normal, own.normal) < SAME_DIRECTION;
        if (!assign(s, added, corners[i], normal, first_copy))
            return false;
    }
    return true;
}

static void smooth_span(void *context, size_t begin, size_t end)
{
    smoother *s = context;
    additions added = {0};
    bool curved = false, ok = true;
    for (size_t place = begin; ok && place < end; place++)
        ok = smooth_place(s, place, &added, &curved);
    s->spans[begin / GN_SPAN] = added;
    if (curved)
        s->curved = true;
    if (!ok)
        s->failed = true;
}

static bool append_copies(const smoother *s, size_t span_count, gn_normals *out)
{
    const gn_surface *surface = s->surface;
    size_t total = surface->vertex_count;
    for (size_t i = 0; i < span_count; i++)
        total += s->spans[i].copies.count;
    if (total == surface->vertex_count)
        return true;
    size_t capacity = 0;
    out->parents = gn_alloc(total, sizeof *out->parents);
    out->indices = gn_alloc(surface->triangle_count, 3 * sizeof *out->indices);
    if (!out->parents || !out->indices ||
        !gn_grow((void *)&out->normals, &capacity, total, 3 * sizeof *out->normals))
        return false;
    memcpy(out->indices, surface->indices, 3 * sizeof *out->indices * surface->triangle_count);
    for (uint32_t v = 0; v < surface->vertex_count; v++)
        out->parents[v] = v;
    for (const additions *added = s->spans; added < s->spans + span_count; added++) {
        for (size_t i = 0; i < added->moves.count; i++)
            out->indices[added->moves.items[i].corner] =
                out->vertex_count + added->moves.items[i].copy;
        for (size_t i = 0; i < added->copies.count; i++) {
            const copy *c = &added->copies.items[i];
            memcpy(out->normals + 3 * (size_t)out->vertex_count, c->normal, sizeof c->normal);
            out->parents[out->vertex_count++] = c->parent;
        }
    }
    return true;
}

static bool smooth_surface(smoother *s, gn_team *team, gn_normals *out)
{
    const gn_surface *surface = s->surface;
    const size_t span_count = gn_span_count(surface->place_count);
    if (s->smoothing->given) {
        memcpy(s->normals, s->smoothing->given, 3 * sizeof(float) * surface->vertex_count);
        s->curved = true;
    }
    gn_parallel_spans(team, surface->place_count, smooth_span, s);
    for (size_t v = 0; v < surface->vertex_count; v++)
        if (is_zero(s->normals + 3 * v)) /* only faces without area use it */
            s->normals[3 * v + 1] = 1;
    const bool ok = !s->failed && (!s->curved || append_copies(s, span_count, out));
    for (size_t i = 0; i < span_count; i++) {
        free(s->spans[i].copies.items);
        free(s->spans[i].moves.items);
    }
    return ok;
}

bool gn_surface_make_normals(gn_surface *surface, const gn_smoothing *smoothing, gn_team *team,
                             gn_normals *normals)
{
    *normals = (gn_normals){0};
    const double angle = smoothing->crease_angle != 0 ? smoothing->crease_angle : DEFAULT_CREASE;
    if (angle < 0 && !smoothing->given && !smoothing->groups)
        return true;
    if (!gn_surface_link(surface, team))
        return false;
    /* Without creases this is the plain mean, as in Gouraud's paper and in most other tools. */
    smoother s = {.surface = surface,
                  .smoothing = smoothing,
                  .least_cosine = -INFINITY,
                  .half_cosine = -INFINITY};
    if (angle < 180) {
        s.least_cosine = gn_cos(GN_MAX(angle, 0)) + CREASE_MARGIN;
        s.half_cosine = sqrt((1 + s.least_cosine) / 2);
        s.by_angle = true;
    }
    s.spans = gn_alloc(gn_span_count(surface->place_count), sizeof *s.spans);
    s.normals = normals->normals = gn_alloc_zero(surface->vertex_count, 3 * sizeof(float));
    normals->vertex_count = surface->vertex_count;
    const bool ok = s.spans && s.normals && smooth_surface(&s, team, normals);
    free(s.spans);
    if (!ok || !s.curved)
        gn_normals_release(normals);
    return ok;
}

void gn_normals_release(gn_normals *normals)
{
    free(normals->normals);
    free(normals->parents);
    free(normals->indices);
    *normals = (gn_normals){0};
}

bool gn_surface_is_flat(const gn_surface *surface, const float *normals)
{
    for (size_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *vertices = surface->indices + 3 * t;
        const gn_vec3 plane = gn_face_vector(surface->positions, vertices);
        const double least = SAME_DIRECTION * gn_length(plane);
        for (size_t k = 0; k < 3; k++)
            if (gn_dot(plane, gn_vec3_from(normals + 3 * (size_t)vertices[k])) < least)
                return false;
    }
    return true;
}
