#include "base/vec.h"

gn_transform gn_transform_from_columns(gn_vec3 x, gn_vec3 y, gn_vec3 z, gn_vec3 translation)
{
    return (gn_transform){{{x.x, y.x, z.x, translation.x},
                           {x.y, y.y, z.y, translation.y},
                           {x.z, y.z, z.z, translation.z}}};
}

gn_transform gn_translation(gn_vec3 offset)
{
    return (gn_transform){{{1, 0, 0, offset.x}, {0, 1, 0, offset.y}, {0, 0, 1, offset.z}}};
}

gn_transform gn_scaling(gn_vec3 factors)
{
    return (gn_transform){{{factors.x, 0, 0, 0}, {0, factors.y, 0, 0}, {0, 0, factors.z, 0}}};
}

/* Rodrigues' formula, applied to each axis. */
gn_transform gn_rotation(gn_vec3 unit_axis, double degrees)
{
    const double sine = gn_sin(degrees), cosine = gn_cos(degrees);
    gn_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int i = 0; i < 3; i++) {
        const gn_vec3 along = gn_scale(unit_axis, gn_dot(unit_axis, axes[i]));
        const gn_vec3 across = gn_sub(axes[i], along);
        axes[i] = gn_step(gn_step(along, across, cosine), gn_cross(unit_axis, across), sine);
    }
    return gn_transform_from_columns(axes[0], axes[1], axes[2], (gn_vec3){0, 0, 0});
}

gn_transform gn_transform_mul(const gn_transform *outer, const gn_transform *inner)
{
    return gn_transform_from_columns(gn_transform_vector(outer, gn_transform_column(inner, 0)),
                                     gn_transform_vector(outer, gn_transform_column(inner, 1)),
                                     gn_transform_vector(outer, gn_transform_column(inner, 2)),
                                     gn_transform_point(outer, gn_transform_column(inner, 3)));
}

double gn_transform_determinant(const gn_transform *t)
{
    return gn_dot(gn_transform_row(t, 0), gn_cross(gn_transform_row(t, 1), gn_transform_row(t, 2)));
}

/* The cofactors are the inverse transpose times the determinant, whose sign is taken out. */
gn_transform gn_transform_normals(const gn_transform *t)
{
    const double sign = gn_transform_determinant(t) < 0 ? -1 : 1;
    gn_vec3 columns[3];
    for (int i = 0; i < 3; i++)
        columns[i] = gn_scale(
            gn_cross(gn_transform_column(t, (i + 1) % 3), gn_transform_column(t, (i + 2) % 3)),
            sign);
    return gn_transform_from_columns(columns[0], columns[1], columns[2], (gn_vec3){0, 0, 0});
}

gn_transform gn_rigid_inverse(const gn_transform *t)
{
    const gn_transform turn = gn_transform_from_columns(
        gn_transform_row(t, 0), gn_transform_row(t, 1), gn_transform_row(t, 2), (gn_vec3){0, 0, 0});
    const gn_transform shift = gn_translation(gn_scale(gn_transform_column(t, 3), -1));
    return gn_transform_mul(&turn, &shift);
}

gn_transform gn_look_along(gn_vec3 eye, gn_vec3 ahead, gn_vec3 up)
{
    ahead = gn_normalize(ahead);
    gn_vec3 right = gn_cross(ahead, gn_normalize(up));
    if (gn_length(right) < 1e-9) /* as if tilted there while facing -Z */
        right =
            gn_cross(ahead, fabs(ahead.y) > 0.5 ? (gn_vec3){0, 0, ahead.y} : (gn_vec3){0, 1, 0});
    right = gn_normalize(right);
    return gn_transform_from_columns(right, gn_cross(ahead, right), ahead, eye);
}

gn_box gn_box_transform(const gn_transform *t, gn_box box)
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
