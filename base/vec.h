/* Vectors, affine transforms and boxes in double precision. */
#pragma once

#include "base/scalar.h"
#include "gnomon.h"

#include <math.h>

static inline gn_vec3 gn_vec3_from(const float v[3])
{
    return (gn_vec3){v[0], v[1], v[2]};
}

static inline void gn_vec3_store(float out[3], gn_vec3 v)
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static inline gn_vec3 gn_add(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline gn_vec3 gn_sub(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline gn_vec3 gn_scale(gn_vec3 v, double factor)
{
    return (gn_vec3){v.x * factor, v.y * factor, v.z * factor};
}

/* from + along x distance */
static inline gn_vec3 gn_step(gn_vec3 from, gn_vec3 along, double distance)
{
    return gn_add(from, gn_scale(along, distance));
}

static inline double gn_dot(gn_vec3 a, gn_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline gn_vec3 gn_cross(gn_vec3 a, gn_vec3 b)
{
    return (gn_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double gn_length(gn_vec3 v)
{
    return sqrt(gn_dot(v, v));
}

/* Zero stays zero. */
static inline gn_vec3 gn_normalize(gn_vec3 v)
{
    const double length = gn_length(v);
    return length > 0 ? (gn_vec3){v.x / length, v.y / length, v.z / length} : v;
}

static inline bool gn_vec3_finite(gn_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* A direction in degrees: (0, 0) is +Z, (90, 0) is +X and (0, 90) is +Y. */
typedef struct gn_angles {
    double azimuth, elevation;
} gn_angles;

gn_vec3 gn_angles_to_vector(gn_angles angles);

#define GN_IDENTITY ((gn_transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

static inline gn_vec3 gn_transform_row(const gn_transform *t, int row)
{
    return (gn_vec3){t->m[row][0], t->m[row][1], t->m[row][2]};
}

/* Columns 0 to 2 are the axes, and 3 is the translation. */
static inline gn_vec3 gn_transform_column(const gn_transform *t, int column)
{
    return (gn_vec3){t->m[0][column], t->m[1][column], t->m[2][column]};
}

static inline gn_vec3 gn_transform_vector(const gn_transform *t, gn_vec3 v)
{
    return (gn_vec3){gn_dot(gn_transform_row(t, 0), v), gn_dot(gn_transform_row(t, 1), v),
                     gn_dot(gn_transform_row(t, 2), v)};
}

/* By the transpose: takes a direction back, as a measure of the points that `t` transforms. */
static inline gn_vec3 gn_transform_pull_back(const gn_transform *t, gn_vec3 direction)
{
    return (gn_vec3){gn_dot(gn_transform_column(t, 0), direction),
                     gn_dot(gn_transform_column(t, 1), direction),
                     gn_dot(gn_transform_column(t, 2), direction)};
}

static inline gn_vec3 gn_transform_point(const gn_transform *t, gn_vec3 p)
{
    return gn_add(gn_transform_vector(t, p), gn_transform_column(t, 3));
}

static inline gn_transform gn_transform_from_columns(gn_vec3 x, gn_vec3 y, gn_vec3 z,
                                                     gn_vec3 translation)
{
    return (gn_transform){{{x.x, y.x, z.x, translation.x},
                           {x.y, y.y, z.y, translation.y},
                           {x.z, y.z, z.z, translation.z}}};
}

gn_transform gn_translation(gn_vec3 offset);
gn_transform gn_scaling(gn_vec3 factors);
gn_transform gn_rotation(gn_vec3 unit_axis, double degrees);

/* Applies `inner` first. */
static inline gn_transform gn_transform_mul(const gn_transform *outer, const gn_transform *inner)
{
    return gn_transform_from_columns(gn_transform_vector(outer, gn_transform_column(inner, 0)),
                                     gn_transform_vector(outer, gn_transform_column(inner, 1)),
                                     gn_transform_vector(outer, gn_transform_column(inner, 2)),
                                     gn_transform_point(outer, gn_transform_column(inner, 3)));
}

static inline double gn_transform_determinant(const gn_transform *t)
{
    return gn_dot(gn_transform_row(t, 0), gn_cross(gn_transform_row(t, 1), gn_transform_row(t, 2)));
}

/* The transform for normals, which does not keep their length. Outward normals stay outward under
 * mirroring, and the result is defined even if `t` is singular. It is the cofactors: the inverse
 * transpose times the determinant, whose sign is taken out. */
static inline gn_transform gn_transform_normals(const gn_transform *t)
{
    const double sign = gn_transform_determinant(t) < 0 ? -1 : 1;
    gn_vec3 columns[3];
    for (int i = 0; i < 3; i++)
        columns[i] = gn_scale(
            gn_cross(gn_transform_column(t, (i + 1) % 3), gn_transform_column(t, (i + 2) % 3)),
            sign);
    return gn_transform_from_columns(columns[0], columns[1], columns[2], (gn_vec3){0, 0, 0});
}

/* The inverse of a rotation and translation. */
gn_transform gn_rigid_inverse(const gn_transform *t);

/* The frame at `eye` whose +Z is along `ahead`, +X right and +Y down. Any `up` will do. */
gn_transform gn_look_along(gn_vec3 eye, gn_vec3 ahead, gn_vec3 up);

#define GN_EMPTY_BOX ((gn_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline bool gn_box_empty(gn_box box)
{
    return box.min.x > box.max.x;
}

static inline gn_vec3 gn_box_center(gn_box box)
{
    return gn_scale(gn_add(box.min, box.max), 0.5);
}

/* Half the diagonal. */
static inline double gn_box_radius(gn_box box)
{
    return gn_length(gn_sub(box.max, box.min)) / 2;
}

static inline gn_box gn_box_union(gn_box a, gn_box b)
{
    return (gn_box){{GN_MIN(a.min.x, b.min.x), GN_MIN(a.min.y, b.min.y), GN_MIN(a.min.z, b.min.z)},
                    {GN_MAX(a.max.x, b.max.x), GN_MAX(a.max.y, b.max.y), GN_MAX(a.max.z, b.max.z)}};
}

static inline gn_box gn_box_overlap(gn_box a, gn_box b)
{
    const gn_box box = {
        {GN_MAX(a.min.x, b.min.x), GN_MAX(a.min.y, b.min.y), GN_MAX(a.min.z, b.min.z)},
        {GN_MIN(a.max.x, b.max.x), GN_MIN(a.max.y, b.max.y), GN_MIN(a.max.z, b.max.z)}};
    return box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z ? GN_EMPTY_BOX
                                                                                   : box;
}

static inline gn_box gn_box_include(gn_box box, gn_vec3 point)
{
    return gn_box_union(box, (gn_box){point, point});
}

/* Every box contains the empty one. */
static inline bool gn_box_contains(gn_box outer, gn_box inner)
{
    return inner.min.x >= outer.min.x && inner.min.y >= outer.min.y && inner.min.z >= outer.min.z &&
           inner.max.x <= outer.max.x && inner.max.y <= outer.max.y && inner.max.z <= outer.max.z;
}

static inline bool gn_box_holds(gn_box box, gn_vec3 point)
{
    return gn_box_contains(box, (gn_box){point, point});
}

/* Moves every side outwards by `margin`. */
static inline gn_box gn_box_grow(gn_box box, double margin)
{
    const gn_vec3 step = {margin, margin, margin};
    return (gn_box){gn_sub(box.min, step), gn_add(box.max, step)};
}

/* The greatest value of direction . p over a box that is not empty. */
static inline double gn_box_support(gn_box box, gn_vec3 direction)
{
    return gn_dot(direction, (gn_vec3){direction.x > 0 ? box.max.x : box.min.x,
                                       direction.y > 0 ? box.max.y : box.min.y,
                                       direction.z > 0 ? box.max.z : box.min.z});
}

static inline gn_box gn_box_transform(const gn_transform *t, gn_box box)
{
    if (gn_box_empty(box))
        return box;
    const gn_vec3 center = gn_transform_point(t, gn_box_center(box));
    const gn_vec3 half = gn_scale(gn_sub(box.max, box.min), 0.5);
    double reach[3];
    for (int i = 0; i < 3; i++)
        reach[i] =
            fabs(t->m[i][0]) * half.x + fabs(t->m[i][1]) * half.y + fabs(t->m[i][2]) * half.z;
    const gn_vec3 extent = {reach[0], reach[1], reach[2]};
    return (gn_box){gn_sub(center, extent), gn_add(center, extent)};
}
