/* Which way the subject's surfaces face. */
#include "base/vec.h"
#include "raster/clusters/bounds.h"
#include "scenes/mesh/extent.h"
#include "scenes/staging/subject.h"

enum { AREA_SAMPLES = 16384 };

/* Twice the triangle's area, along its normal. `normals` takes it out of the mesh's space. */
static gn_vec3 area_vector(const gn_geometry *geometry, size_t triangle,
                           const gn_transform *normals)
{
    uint32_t vertices[3];
    gn_geometry_triangle(geometry, triangle, vertices);
    return gn_transform_vector(normals, gn_face_vector(geometry->positions, vertices));
}

bool gn_scene_has_surface(const gn_scene *scene)
{
    GN_EACH (const gn_object, object, &scene->objects)
        for (size_t part = 0; part < object->part_count; part++) {
            const gn_geometry *geometry = &gn_object_mesh(scene, object, part)->geometry;
            const gn_transform normals = gn_transform_normals(&object->transform);
            for (size_t i = 0;
                 gn_part_has_area(scene, object, part) && i < geometry->triangle_count; i++)
                if (!geometry->corners || gn_length(area_vector(geometry, i, &normals)) > 0)
                    return true;
        }
    return false;
}

void gn_subject_facing_areas(const gn_subject *subject, const gn_vec3 *sides, double *areas,
                             int count)
{
    const gn_scene *scene = subject->scene;
    const gn_transform to_upright = gn_rigid_inverse(&subject->to_world);
    const size_t stride = 1 + scene->triangle_count / AREA_SAMPLES;
    size_t next = 0; /* the next triangle to sample, counted from the start of the coming part */
    for (int i = 0; i < count; i++)
        areas[i] = 0;
    GN_EACH (const gn_object, object, &scene->objects)
        for (size_t part = 0; part < object->part_count; part++) {
            const gn_geometry *geometry = &gn_object_mesh(scene, object, part)->geometry;
            if (!geometry->corners || !gn_subject_has(subject, object, part))
                continue;
            const bool double_sided = gn_object_material(scene, object, part)->double_sided;
            const gn_transform normals = gn_transform_normals(&object->transform);
            for (; next < geometry->triangle_count; next += stride) {
                const gn_vec3 area =
                    gn_transform_vector(&to_upright, area_vector(geometry, next, &normals));
                for (int i = 0; i < count; i++) {
                    const double facing = gn_dot(area, sides[i]);
                    areas[i] += double_sided ? fabs(facing) : GN_MAX(facing, 0);
                }
            }
            next -= geometry->triangle_count;
        }
}

/* Six times the signed volume between a point and those of a part's triangles that are not small.
 */
static double volume_of_walls(const gn_geometry *geometry, const gn_transform *transform,
                              gn_vec3 apex, double least_radius)
{
    const gn_transform normals = gn_transform_normals(transform);
    double volume = 0;
    for (uint32_t c = 0; geometry->corners && c < geometry->cluster_count; c++) {
        const gn_bvh_box own = gn_cluster_box(geometry, c);
        const gn_box box = {gn_vec3_from(own.low), gn_vec3_from(own.high)};
        if (gn_box_radius(gn_box_transform(transform, box)) < least_radius)
            continue;
        const gn_cluster *cluster = &geometry->clusters[c];
        for (size_t i = 0, t = cluster->first_triangle; i < cluster->triangle_count; i++, t++) {
            const gn_vec3 corner =
                gn_vec3_from(geometry->positions + 3 * gn_geometry_vertex(geometry, t, 0));
            volume += gn_dot(area_vector(geometry, t, &normals),
                             gn_sub(gn_transform_point(transform, corner), apex));
        }
    }
    return volume;
}

/* Faces that look inwards enclose a negative volume. A room's fill much of its box. */
bool gn_subject_is_cutaway(const gn_subject *subject)
{
    const gn_scene *scene = subject->scene;
    const gn_box box = subject->world_box;
    const double least_radius = gn_box_radius(box) / 16;
    double volume = 0;
    GN_EACH (const gn_object, object, &scene->objects)
        for (size_t part = 0; part < object->part_count; part++)
            if (!gn_object_material(scene, object, part)->double_sided &&
                gn_box_radius(gn_part_core(scene, object, part)) >= least_radius &&
                gn_subject_has(subject, object, part))
                volume += volume_of_walls(&gn_object_mesh(scene, object, part)->geometry,
                                          &object->transform, gn_box_center(box), least_radius);
    const gn_vec3 size = gn_sub(box.max, box.min);
    const double shortest = fmin(fmin(size.x, size.y), size.z);
    return shortest > least_radius && volume / 6 < -0.25 * size.x * size.y * size.z;
}
