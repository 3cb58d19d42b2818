/* How far the subject and single objects reach in a direction, and the tight boxes that follow. */
#include "base/error.h"
#include "base/vec.h"
#include "scenes/editing/models.h"
#include "scenes/mesh/extent.h"
#include "scenes/staging/subject.h"

/* A support query in the world, carried into the space of an object's meshes. */
typedef struct local_query {
    gn_vec3 direction;
    double offset; /* the value at the mesh's origin */
} local_query;

static local_query to_mesh(const gn_transform *t, const gn_mesh *mesh, gn_vec3 origin,
                           gn_vec3 direction)
{
    return (local_query){gn_transform_pull_back(t, direction),
                         gn_dot(gn_sub(gn_transform_point(t, mesh->origin), origin), direction)};
}

/* Raises `best` to the object's support in the world, or with `loosely` to that of its boxes. */
static double object_support(const gn_subject *s, const gn_object *object, gn_vec3 origin,
                             gn_vec3 direction, bool loosely, double best)
{
    for (size_t part = 0; part < object->part_count; part++) {
        const gn_mesh *mesh = gn_object_mesh(s->scene, object, part);
        const local_query q = to_mesh(&object->transform, mesh, origin, direction);
        double support =
            q.offset +
            gn_box_support(gn_box_grow(mesh->core, mesh->geometry.point_radius), q.direction);
        if (!(support > best) || !gn_subject_has(s, object, part))
            continue;
        if (!loosely)
            support = q.offset + gn_geometry_support(&mesh->geometry, mesh->core, q.direction);
        best = GN_MAX(best, support);
    }
    return best;
}

/* Starts with the most promising object, after which few others can do better. */
double gn_subject_support(const gn_subject *subject, gn_vec3 origin, gn_vec3 direction)
{
    origin = gn_transform_vector(&subject->to_world, origin);
    direction = gn_transform_vector(&subject->to_world, direction);
    const gn_object *likely = NULL;
    double best = -INFINITY;
    GN_EACH (const gn_object, object, &subject->scene->objects) {
        const double bound = object_support(subject, object, origin, direction, true, best);
        likely = bound > best ? object : likely;
        best = bound;
    }
    if (!likely)
        return -INFINITY;
    best = object_support(subject, likely, origin, direction, false, -INFINITY);
    GN_EACH (const gn_object, object, &subject->scene->objects)
        if (object != likely)
            best = object_support(subject, object, origin, direction, false, best);
    return best;
}

/* The outward normals of a box's sides: -X, -Y, -Z, +X, +Y and +Z. */
static const gn_vec3 side_normals[6] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1},
                                        {1, 0, 0},  {0, 1, 0},  {0, 0, 1}};

static gn_box box_from_supports(const double s[6])
{
    return (gn_box){{0 - s[0], 0 - s[1], 0 - s[2]}, {s[3], s[4], s[5]}}; /* 0 - 0 is not -0 */
}

gn_box gn_subject_box(const gn_subject *subject)
{
    double supports[6];
    for (int side = 0; side < 6; side++)
        supports[side] = gn_subject_support(subject, (gn_vec3){0, 0, 0}, side_normals[side]);
    return box_from_supports(supports);
}

static gn_box tight_box(const gn_scene *scene, const gn_object *object)
{
    gn_box box = GN_EMPTY_BOX;
    for (size_t part = 0; part < object->part_count; part++) {
        const gn_mesh *mesh = gn_object_mesh(scene, object, part);
        double supports[6];
        for (int side = 0; side < 6; side++) {
            const local_query q =
                to_mesh(&object->transform, mesh, (gn_vec3){0, 0, 0}, side_normals[side]);
            supports[side] =
                q.offset + gn_geometry_support(&mesh->geometry, mesh->geometry.box, q.direction);
        }
        box = gn_box_union(box, box_from_supports(supports));
    }
    return box;
}

bool gn_scene_measure_object(const gn_scene *scene, gn_id object, gn_box *box, gn_error *err)
{
    if (!GN_GIVEN(scene, err) || !GN_GIVEN(box, err))
        return false;
    const gn_object *found = gn_scene_object(scene, object, err);
    if (!found)
        return false;
    *box = tight_box(scene, found);
    for (size_t node = 1, run = gn_object_run(scene, found); node < run; node++)
        if (!found[node].hidden)
            *box = gn_box_union(*box, tight_box(scene, &found[node]));
    return true;
}

gn_box gn_upright_box(const gn_scene *scene, gn_box world_box)
{
    const gn_transform to_world = gn_upright_to_world(scene->up),
                       to_upright = gn_rigid_inverse(&to_world);
    return gn_box_transform(&to_upright, world_box);
}
