#include "scenes/staging/subject.h"

#include "base/vec.h"
#include "scenes/mesh/extent.h"
#include "scenes/texture/means.h"

/* A part whose radius is below this share of the largest part's is under a pixel in any picture
 * that holds both. Animators hide things by scaling them to a thousandth or less. */
#define SPECK_SHARE 2e-3
/* Specks count after all if together they are as large as one part of this share. */
#define SWARM_SHARE 2e-2

#define LEAST_OPACITY (0.5f / 255) /* less changes no 8-bit pixel */
#define SHADOW_BRIGHTNESS 0.1f     /* a baked shadow's colour is below this */
#define SHADOW_THICKNESS 1e-2      /* and its height below this share of its radius */

/* ---- What can be seen ---- */

gn_box gn_part_core(const gn_scene *scene, const gn_object *object, size_t part)
{
    const gn_mesh *mesh = gn_object_mesh(scene, object, part);
    const gn_box box = gn_box_grow(mesh->core, mesh->geometry.point_radius * M_SQRT2);
    return gn_box_transform(&object->transform,
                            (gn_box){gn_add(box.min, mesh->origin), gn_add(box.max, mesh->origin)});
}

bool gn_part_has_area(const gn_scene *scene, const gn_object *object, size_t part)
{
    const gn_transform *t = &object->transform;
    if (object->scenery || object->left_out ||
        gn_box_empty(gn_object_mesh(scene, object, part)->core))
        return false;
    for (int i = 0; i < 3; i++) {
        const gn_vec3 axis = gn_transform_column(t, i);
        const gn_vec3 face = gn_cross(axis, gn_transform_column(t, (i + 1) % 3));
        const gn_vec3 size = gn_object_mesh(scene, object, part)->geometry.corners ? face : axis;
        if (gn_dot(size, size) > 0)
            return true;
    }
    return false;
}

bool gn_material_is_visible(const gn_scene *scene, const gn_material *material)
{
    float opacity = 1;
    if (material->alpha_mode != GN_ALPHA_OPAQUE)
        gn_material_mean(scene->textures.items, material, &opacity);
    return opacity >= LEAST_OPACITY && !material->shadow_catcher;
}

bool gn_part_is_visible(const gn_scene *scene, const gn_object *object, size_t part)
{
    return gn_material_is_visible(scene, gn_object_material(scene, object, part)) &&
           gn_part_has_area(scene, object, part);
}

/* Shops put a level sheet with a dark, blended texture under a product. */
static bool is_baked_shadow(const gn_scene *scene, const gn_object *object, size_t part)
{
    const gn_material *material = gn_object_material(scene, object, part);
    const gn_rgb glow = material->emissive;
    if (material->alpha_mode != GN_ALPHA_BLEND || glow.r + glow.g + glow.b > 0)
        return false;
    float opacity;
    const gn_rgb color = gn_material_mean(scene->textures.items, material, &opacity);
    const gn_box box = gn_part_core(scene, object, part);
    return GN_MAX(color.r, GN_MAX(color.g, color.b)) < SHADOW_BRIGHTNESS && opacity < 1 &&
           gn_dot(gn_sub(box.max, box.min), gn_scene_up(scene)) <
               SHADOW_THICKNESS * gn_box_radius(box);
}

/* ---- Choosing the parts ---- */

static bool is_candidate(const gn_subject *s, const gn_object *object, size_t part)
{
    if (s->everything)
        return gn_part_has_area(s->scene, object, part);
    return gn_part_is_visible(s->scene, object, part) && !is_baked_shadow(s->scene, object, part);
}

static size_t primitive_count(const gn_mesh *mesh)
{
    return mesh->geometry.corners ? mesh->geometry.triangle_count : mesh->geometry.vertex_count;
}

static bool is_few_points(const gn_subject *s, const gn_mesh *mesh)
{
    return !mesh->geometry.corners && gn_are_few(primitive_count(mesh), s->primitives);
}

/* A minor part is left out unless it is near the others. `box` is its core. */
static bool is_minor(const gn_subject *s, const gn_mesh *mesh, gn_box box)
{
    return gn_box_radius(box) < s->speck_radius || is_few_points(s, mesh);
}

bool gn_subject_has(const gn_subject *subject, const gn_object *object, size_t part)
{
    if (!is_candidate(subject, object, part))
        return false;
    const gn_box box = gn_part_core(subject->scene, object, part);
    return gn_box_contains(subject->surroundings, box) ||
           !is_minor(subject, gn_object_mesh(subject->scene, object, part), box);
}

/* Sums over the candidates, by the subject's rules so far. */
typedef struct census {
    gn_box all, major;        /* in the world */
    double largest, smallest; /* radii of the major parts */
    double speck_area;        /* the sum of the squares of the specks' radii */
    size_t primitives, point_parts, few_points;
} census;

static census take_census(const gn_subject *s)
{
    census c = {.all = GN_EMPTY_BOX, .major = GN_EMPTY_BOX, .smallest = INFINITY};
    GN_EACH (const gn_object, object, &s->scene->objects)
        for (size_t part = 0; part < object->part_count; part++) {
            if (!is_candidate(s, object, part))
                continue;
            const gn_mesh *mesh = gn_object_mesh(s->scene, object, part);
            const gn_box box = gn_part_core(s->scene, object, part);
            const double radius = gn_box_radius(box);
            c.primitives += primitive_count(mesh);
            c.point_parts += !mesh->geometry.corners;
            if (is_few_points(s, mesh)) {
                c.few_points += primitive_count(mesh);
            } else if (radius < s->speck_radius) {
                c.speck_area += radius * radius;
            } else {
                c.major = gn_box_union(c.major, box);
                c.largest = GN_MAX(c.largest, radius);
                c.smallest = GN_MIN(c.smallest, radius);
            }
            if (!is_minor(s, mesh, box) || gn_box_contains(s->surroundings, box))
                c.all = gn_box_union(c.all, box);
        }
    return c;
}

/* Most scenes have no minor parts, and take one census. */
gn_subject gn_subject_find(const gn_scene *scene)
{
    gn_subject s = {
        .scene = scene, .to_world = gn_upright_to_world(scene->up), .surroundings = GN_EMPTY_BOX};
    census c = take_census(&s);
    if (c.primitives == 0) {
        s.everything = true;
        c = take_census(&s);
    }
    if (c.point_parts > 0) {
        s.primitives = c.primitives;
        const census without = take_census(&s);
        if (gn_are_few(without.few_points, s.primitives))
            c = without;
        else
            s.primitives = 0;
    }
    if (c.smallest < SPECK_SHARE * c.largest) {
        s.speck_radius = SPECK_SHARE * c.largest;
        const census without = take_census(&s);
        if (sqrt(without.speck_area) < SWARM_SHARE * c.largest)
            c = without;
        else
            s.speck_radius = 0;
    }
    if (s.speck_radius > 0 || c.few_points > 0) {
        s.surroundings = gn_box_surroundings(c.major);
        c = take_census(&s);
    }
    s.world_box = c.all;
    return s;
}
