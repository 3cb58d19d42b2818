/* A scene's subject: the parts that decide its framing, lighting and ground. Left out are scenery,
 * what cannot be seen, shadows that were baked into a plane, and far specks and stray points.
 *
 * Boxes and directions are in upright space (see gn_upright_to_world) unless they say otherwise. */
#pragma once

#include "scenes/scene.h"

/* It holds while the scene does not change. */
typedef struct gn_subject {
    const gn_scene *scene;
    gn_transform to_world;
    gn_box world_box; /* loosely around it, in the world; empty if nothing is drawn */

    /* For gn_subject_has: */
    bool everything;     /* nothing else would be left, so every part with an area counts */
    double speck_radius; /* parts of a smaller radius in the world are specks */
    size_t primitives;   /* of all parts that can be seen; 0 if no part is a few stray points */
    gn_box surroundings; /* in the world: specks and stray points count only inside it */
} gn_subject;

gn_subject gn_subject_find(const gn_scene *scene);

bool gn_subject_has(const gn_subject *subject, const gn_object *object, size_t part);

/* The greatest value of direction . (p - origin) over its vertices: the support function. */
double gn_subject_support(const gn_subject *subject, gn_vec3 origin, gn_vec3 direction);

/* The tightest box. Unlike `world_box`, it does not grow when an object is turned. */
gn_box gn_subject_box(const gn_subject *subject);

/* Takes a box from the world to upright space. */
gn_box gn_upright_box(const gn_scene *scene, gn_box world_box);

/* For each unit vector, an estimate of the projected area of the faces that are drawn when seen
 * from that side, hidden ones included. Only their ratios have a meaning. */
void gn_subject_facing_areas(const gn_subject *subject, const gn_vec3 *sides, double *areas,
                             int count);

/* Whether it is a room whose walls are drawn only from inside, so that a camera anywhere looks in.
 */
bool gn_subject_is_cutaway(const gn_subject *subject);

/* Whether the scene has a point, or a triangle with an area, whatever its material. */
bool gn_scene_has_surface(const gn_scene *scene);

/* False for a shadow catcher and a wholly transparent material. */
bool gn_material_is_visible(const gn_scene *scene, const gn_material *material);

/* Also false for scenery, and for a part without an area. */
bool gn_part_is_visible(const gn_scene *scene, const gn_object *object, size_t part);

/* A box in the world around a part without its stray points. */
gn_box gn_part_core(const gn_scene *scene, const gn_object *object, size_t part);

/* False for scenery and what is hidden too. A scale of 0 along two axes leaves no area. */
bool gn_part_has_area(const gn_scene *scene, const gn_object *object, size_t part);
