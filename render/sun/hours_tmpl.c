/* Shares the pixels or the points of a study out among the threads. Each gathers some into a tally,
 * and takes that through all the beams. */
#include "render/sun/hours.h"

#include "base/error.h"
#include "render/schedule.h"
#include "shadow/beams/tally.h"

#include <stdatomic.h>

enum { SQUARE = 64, POINTS_PER_TASK = 32 * GN_POINTS_PER_PACKET }; /* that a thread takes at once */

/* One thread's memory. */
typedef struct worker {
    gn_tally tally;
    float *results[GN_TALLY_SLOTS]; /* where each receiver's goes; NULL if it is off the picture */
} worker;

typedef struct pass {
    const gn_hours_job *job;
    gn_caster_query query;
    worker *workers;

    /* For the progress. A loop covers these shares of the study, with this many receivers. */
    double start, end;
    size_t receivers;
    atomic_size_t casts; /* of a beam from a receiver, so far */
    atomic_bool cancelled;
} pass;

/* ---- Tallies -------------------------------------------------------------------------------- */

static void report(pass *p, double done)
{
    const gn_sun_study *study = p->job->study;
    const gn_raster_context *raster = &p->job->renderer->raster;
    if ((study->progress && !study->progress(study->user, done)) ||
        (raster->cancelled && raster->cancelled(raster->user)))
        p->cancelled = true;
}

/* Thread 0 is the caller's. */
static void finish_tally(pass *p, int thread)
{
    worker *w = &p->workers[thread];
    gn_tally *tally = &w->tally;
    const gn_beams *beams = &p->job->beams;
    for (size_t i = 0; i < beams->count && !p->cancelled; i++) {
        gn_tally_cast(tally, &beams->items[i]);
        const size_t casts = atomic_fetch_add(&p->casts, (size_t)tally->slots);
        const double done = (double)casts / (double)(p->receivers * beams->count);
        if (thread == 0)
            report(p, p->start + (p->end - p->start) * GN_MIN(done, 1));
    }
    for (const gn_tally_packet *packet = tally->packets; packet < tally->packets + tally->count;
         packet++)
        for (int slot = packet->first; slot < packet->first + packet->count; slot++)
            if (w->results[slot])
                *w->results[slot] = (float)((double)tally->totals[slot] * p->job->hours_per_weight);
    tally->count = 0;
}

static bool run_loop(pass *p, size_t count, gn_job *task, gn_error *err)
{
    p->casts = 0;
    gn_parallel(&p->job->renderer->team, count, task, p);
    if (!p->cancelled)
        report(p, p->end);
    return !p->cancelled || GN_FAIL(err, GN_ERR_CANCELLED, "cancelled");
}

/* ---- Pixels --------------------------------------------------------------------------------- */

static void add_patch(const pass *p, worker *w, const gn_patch *patch)
{
    const gn_render_space *space = &p->query.list->space;
    gn_patch faceted = *patch;
    faceted.terminator_offset = 0; /* the true triangles count, and not their smooth shading */
    gn_receivers receivers;
    gn_receivers_find(&receivers, &p->query, &faceted);
    gn_v3 points[GN_PATCH_VECTORS], normals[GN_PATCH_VECTORS];
    for (int i = 0, v = 0; i < patch->count; i += GN_LANES, v++) {
        points[v] = gn_receivers_center(&receivers, v);
        normals[v] = patch->point_depth > 0 ? (gn_v3){0} : gn_patch_normal(patch, i);
        const gn_vi pixel = gn_pixel_of_position(receivers.position[v]);
        for (int lane = 0; lane < GN_LANES; lane++) {
            const int x = patch->x + pixel[lane] % GN_BLOCK_WIDTH,
                      y = patch->y + pixel[lane] / GN_BLOCK_WIDTH;
            w->results[w->tally.slots + i + lane] =
                x < space->width && y < space->height ? p->job->hours + (size_t)y * space->width + x
                                                      : NULL;
        }
    }
    w->tally.point_setback = GN_MAX(patch->point_depth, w->tally.point_setback);
    gn_tally_add(&w->tally, points, normals, patch->count);
}

static size_t squares_per_tile(const gn_fragment_buffer *fragments)
{
    const size_t side = (size_t)fragments->tile_size / SQUARE;
    return side * side;
}

static void measure_square(void *context, size_t index, int thread)
{
    pass *p = context;
    worker *w = &p->workers[thread];
    const gn_fragment_buffer *fragments = p->query.fragments;
    const int size = fragments->tile_size, square = (int)(index % squares_per_tile(fragments));
    w->tally.count = 0;
    GN_EACH (const gn_patch, patch,
             &fragments->groups[index / squares_per_tile(fragments)].patches) {
        const int column = patch->x % size / SQUARE,
                  row = (patch->y - fragments->top) % size / SQUARE;
        if (row * (size / SQUARE) + column != square || p->cancelled)
            continue;
        if (w->tally.count == 0)
            gn_tally_begin(&w->tally, &p->query, patch->center);
        add_patch(p, w, patch);
        if (!gn_tally_has_room(&w->tally))
            finish_tally(p, thread);
    }
    if (w->tally.count > 0)
        finish_tally(p, thread);
}

static bool measure_pixels(pass *p, gn_fragment_buffer *fragments, gn_error *err)
{
    gn_renderer *r = p->job->renderer;
    const gn_draw_list *list = &r->setup.list;
    const int width = list->space.width, height = list->space.height;
    for (size_t i = 0; i < (size_t)width * height; i++)
        p->job->hours[i] = p->job->study->background;
    gn_visibility_desc band = {.samples = 1,
                               .opaque = GN_DRAW_OPAQUE | GN_DRAW_BLENDED | GN_DRAW_SCENERY |
                                         GN_DRAW_BLENDED_SCENERY};
    gn_schedule_bands(&list->space, 0, &band);
    for (; band.top < height; band.top += fragments->height) {
        if (!gn_find_fragments(list, &band, &r->raster, &r->fragments, fragments, err))
            return false;
        p->start = p->end;
        p->end = (double)(band.top + fragments->height) / height;
        p->receivers = fragments->padded;
        if (!run_loop(p, fragments->group_count * squares_per_tile(fragments), measure_square, err))
            return false;
    }
    return true;
}

/* ---- Points --------------------------------------------------------------------------------- */

static void set_lane(gn_v3 *vectors, int index, gn_vec3 value)
{
    vectors[index / GN_LANES].x[index % GN_LANES] = (float)value.x;
    vectors[index / GN_LANES].y[index % GN_LANES] = (float)value.y;
    vectors[index / GN_LANES].z[index % GN_LANES] = (float)value.z;
}

static void add_points(const pass *p, worker *w, const gn_kd_item *items, int count)
{
    const gn_draw_list *list = p->query.list;
    const gn_sun_points *given = p->job->points;
    gn_v3 points[GN_POINTS_PER_PACKET / GN_LANES] = {0}, normals[GN_COUNT(points)] = {0};
    for (int i = 0; i < count; i++) {
        const uint32_t id = items[i].id;
        const gn_vec3 from_camera = gn_sub(given->positions[id], list->camera_position);
        set_lane(points, i, gn_transform_vector(&list->world_axes, from_camera));
        if (given->normals)
            set_lane(normals, i,
                     gn_normalize(gn_transform_vector(&list->world_axes, given->normals[id])));
        w->results[w->tally.slots + i] = p->job->hours + id;
    }
    gn_tally_add(&w->tally, points, normals, count);
}

static void measure_some_points(void *context, size_t index, int thread)
{
    pass *p = context;
    worker *w = &p->workers[thread];
    const size_t end = GN_MIN((index + 1) * POINTS_PER_TASK, p->receivers);
    gn_tally_begin(&w->tally, &p->query, (const float[3]){0});
    for (size_t i = index * POINTS_PER_TASK; i < end; i += GN_POINTS_PER_PACKET)
        add_points(p, w, p->job->order + i, (int)GN_MIN(end - i, GN_POINTS_PER_PACKET));
    finish_tally(p, thread);
}

static bool measure_points(pass *p, gn_error *err)
{
    p->query.unseen = true;
    p->end = 1;
    p->receivers = p->job->points->count;
    return run_loop(p, (p->receivers + POINTS_PER_TASK - 1) / POINTS_PER_TASK, measure_some_points,
                    err);
}

bool GN_FN(gn_hours)(const gn_hours_job *job, gn_error *err)
{
    gn_fragment_buffer fragments = {0}; /* for points, it only rules out levels of detail */
    pass p = {.job = job,
              .query = {.list = &job->renderer->setup.list,
                        .fragments = &fragments,
                        .categories = GN_DRAW_CASTER | GN_DRAW_TRANSLUCENT_CASTER},
              .workers = gn_alloc((size_t)job->renderer->team.threads, sizeof *p.workers)};
    if (!p.workers)
        return GN_FAIL_MEMORY(err);
    const bool ok = job->points ? measure_points(&p, err) : measure_pixels(&p, &fragments, err);
    free(p.workers);
    return ok;
}
