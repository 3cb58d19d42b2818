/* Filling in the tables and corners, and preparing them. */
#include "scenes/faces.h"

#include "base/spans.h"
#include "scenes/polygon.h"

#include <stdatomic.h>

/* ---- Corners -------------------------------------------------------------------------------- */

/* Fills a short list up to `count` with row 0, and leaves room for `extra` more. */
static bool pad_rows(gn_corners *list, int attribute, size_t count, size_t extra)
{
    if (!GN_RESERVE(&list->rows[attribute], count + extra))
        return false;
    while (list->rows[attribute].count < count)
        list->rows[attribute].items[list->rows[attribute].count++] = 0;
    return true;
}

bool gn_corners_add(gn_corners *list, const gn_corner *corners, size_t count)
{
    const size_t start = list->rows[GN_POSITION].count;
    const size_t triangles = GN_MAX(count, 3) - 2;
    for (int a = 0; a < GN_ATTRIBUTES; a++) {
        if (a != GN_POSITION && corners->rows[a] == 0)
            continue;
        if (!pad_rows(list, a, start, 3 * triangles))
            return false;
        uint32_t *out = list->rows[a].items + start;
        for (size_t t = 0; t < triangles; t++) {
            *out++ = corners[0].rows[a];
            *out++ = corners[GN_MIN(t + 1, count - 1)].rows[a];
            *out++ = corners[GN_MIN(t + 2, count - 1)].rows[a];
        }
        list->rows[a].count += 3 * triangles;
    }
    return count <= 3 || GN_PUSH(&list->fans, (gn_fan){start, count});
}

bool gn_corners_append(gn_corners *list, const gn_corners *more)
{
    const size_t start = list->rows[GN_POSITION].count;
    for (int a = 0; a < GN_ATTRIBUTES; a++) {
        const size_t count = more->rows[a].count;
        if (count == 0)
            continue;
        if (!pad_rows(list, a, start, count))
            return false;
        memcpy(list->rows[a].items + start, more->rows[a].items, count * sizeof(uint32_t));
        list->rows[a].count += count;
    }
    for (size_t i = 0; i < more->fans.count; i++) {
        const gn_fan fan = more->fans.items[i];
        if (!GN_PUSH(&list->fans, (gn_fan){start + fan.start, fan.corner_count}))
            return false;
    }
    return true;
}

void gn_corners_release(gn_corners *list)
{
    for (int a = 0; a < GN_ATTRIBUTES; a++)
        free(list->rows[a].items);
    free(list->fans.items);
    *list = (gn_corners){0};
}

/* ---- Tables --------------------------------------------------------------------------------- */

bool gn_faces_add_table(gn_faces *faces, gn_attribute attribute, size_t count, bool picked,
                        gn_error *err)
{
    const size_t width = gn_attribute_width(attribute);
    float *values = gn_alloc(count + picked, width * sizeof *values);
    if (!values)
        return GN_FAIL_MEMORY(err);
    for (size_t k = 0; picked && k < width; k++)
        values[k] = attribute == GN_COLOR ? 1 : 0;
    free(faces->tables[attribute].values);
    faces->tables[attribute] = (struct gn_table){values, count + picked, picked};
    return true;
}

bool gn_faces_add_positions(gn_faces *faces, size_t count, bool precise, gn_error *err)
{
    if (!precise)
        return gn_faces_add_table(faces, GN_POSITION, count, false, err);
    faces->tables[GN_POSITION].count = count;
    faces->precise = gn_alloc(count, 3 * sizeof *faces->precise);
    return faces->precise || GN_FAIL_MEMORY(err);
}

void gn_faces_drop_table(gn_faces *faces, gn_attribute attribute)
{
    free(faces->tables[attribute].values);
    faces->tables[attribute] = (struct gn_table){0};
}

/* Scanners' floats overshoot 1 a little. */
static float range_of(float highest, bool bytes)
{
    if (highest > 256)
        return 65535;
    return highest > 2 || bytes ? 255 : 1;
}

bool gn_faces_scale_colors(gn_faces *faces, bool bytes)
{
    const struct gn_table *table = &faces->tables[GN_COLOR];
    float *const begin = table->values + (table->picked ? 4 : 0);
    float *const end = table->values + 4 * table->count;
    float highest[4] = {0};
    for (const float *color = begin; color < end; color += 4)
        for (int k = 0; k < 4; k++)
            highest[k] = GN_MAX(color[k], highest[k]);
    const float range = range_of(GN_MAX(GN_MAX(highest[0], highest[1]), highest[2]), bytes);
    const float alpha_range = range_of(highest[3], false);
    bool fades = false;
    for (float *color = begin; color < end; color += 4) {
        for (int k = 0; k < 3; k++)
            color[k] /= range;
        color[3] = highest[3] > 0 ? color[3] / alpha_range : 1;
        fades |= color[3] < 1;
    }
    return fades;
}

void gn_faces_release(gn_faces *faces)
{
    for (gn_attribute a = 0; a < GN_ATTRIBUTES; a++)
        gn_faces_drop_table(faces, a);
    free(faces->precise);
    free(faces->runs.items);
    gn_corners_release(&faces->corners);
    *faces = (gn_faces){0};
}

/* ---- Preparing ------------------------------------------------------------------------------ */

static gn_vec3 precise_position(const gn_faces *faces, size_t v)
{
    return (gn_vec3){faces->precise[3 * v], faces->precise[3 * v + 1], faces->precise[3 * v + 2]};
}

static bool narrow_positions(gn_faces *faces, gn_error *err)
{
    const size_t count = faces->tables[GN_POSITION].count;
    if (!gn_faces_add_table(faces, GN_POSITION, count, false, err))
        return false;
    gn_box box = GN_EMPTY_BOX;
    for (size_t v = 0; v < count; v++)
        box = gn_box_include(box, precise_position(faces, v));
    if (gn_length(gn_box_center(box)) > GN_FAR_RADII * gn_box_radius(box))
        faces->origin = gn_box_center(box);
    for (size_t v = 0; v < count; v++)
        gn_vec3_store(faces->tables[GN_POSITION].values + 3 * v,
                      gn_sub(precise_position(faces, v), faces->origin));
    free(faces->precise);
    faces->precise = NULL;
    return true;
}

typedef struct decoding {
    float *colors;
    float curve[257]; /* at each 8-bit value, and interpolated between them */
} decoding;

static void decode_span(void *context, size_t begin, size_t end)
{
    const decoding *d = context;
    for (size_t i = 4 * begin; i < 4 * end; i++) {
        const float value = GN_CLAMP(d->colors[i], 0, 1); /* also NaN to 0 */
        const int step = (int)(value * 255);
        const float share = value * 255 - (float)step;
        const float linear = d->curve[step] + share * (d->curve[step + 1] - d->curve[step]);
        d->colors[i] = i % 4 == 3 ? value : linear;
    }
}

static void decode_colors(const struct gn_table *table, gn_team *team)
{
    decoding d = {.colors = table->values};
    for (int step = 0; step < 256; step++)
        d.curve[step] = (float)gn_srgb_to_linear(step / 255.0);
    gn_parallel_spans(team, table->count, decode_span, &d);
}

typedef struct recutting {
    const gn_faces *faces;
    atomic_bool failed, too_large;
} recutting;

static bool recut(const gn_faces *faces, gn_fan fan)
{
    const gn_corners *list = &faces->corners;
    const size_t count = 3 * (fan.corner_count - 2);
    uint32_t *triangles = gn_alloc(2 * count, sizeof *triangles);
    const bool ok = triangles && gn_fan_clip_ears(faces->tables[GN_POSITION].values,
                                                  list->rows[GN_POSITION].items + fan.start,
                                                  fan.corner_count, triangles);
    for (int a = 0; ok && a < GN_ATTRIBUTES; a++) {
        if (list->rows[a].count == 0)
            continue;
        uint32_t *rows = list->rows[a].items + fan.start;
        const uint32_t *old = memcpy(triangles + count, rows, count * sizeof *rows);
        for (size_t i = 0; i < count; i++)
            rows[i] = old[gn_fan_slot(triangles[i])];
    }
    free(triangles);
    return ok;
}

static void recut_span(void *context, size_t begin, size_t end)
{
    recutting *r = context;
    const gn_corners *list = &r->faces->corners;
    for (size_t i = begin; i < end; i++) {
        const gn_fan fan = list->fans.items[i];
        if (gn_fan_is_sound(r->faces->tables[GN_POSITION].values,
                            list->rows[GN_POSITION].items + fan.start, fan.corner_count))
            continue;
        if (fan.corner_count > GN_MAX_CONCAVE_CORNERS)
            r->too_large = true;
        else if (!recut(r->faces, fan))
            r->failed = true;
    }
}

bool gn_faces_prepare(gn_faces *faces, gn_team *team, gn_error *err)
{
    gn_corners *list = &faces->corners;
    const size_t corner_count = list->rows[GN_POSITION].count;
    if (corner_count / 3 > GN_MAX_MESH_TRIANGLES)
        return GN_FAIL(err, GN_ERR_LIMIT, "%zu triangles are more than the limit of %d",
                       corner_count / 3, GN_MAX_MESH_TRIANGLES);
    if (faces->precise && !narrow_positions(faces, err))
        return false;
    for (gn_attribute a = GN_NORMAL; a < GN_ATTRIBUTES; a++) {
        if (list->rows[a].count > 0 && !pad_rows(list, a, corner_count, 0))
            return GN_FAIL_MEMORY(err);
        if (list->rows[a].count == 0 && faces->tables[a].picked)
            gn_faces_drop_table(faces, a);
    }
    if (faces->tables[GN_COLOR].values)
        decode_colors(&faces->tables[GN_COLOR], team);

    recutting r = {.faces = faces};
    gn_parallel_spans(team, list->fans.count, recut_span, &r);
    if (r.too_large)
        return GN_FAIL(err, GN_ERR_LIMIT, "a concave polygon has more corners than the limit of %d",
                       GN_MAX_CONCAVE_CORNERS);
    return !r.failed || GN_FAIL_MEMORY(err);
}
