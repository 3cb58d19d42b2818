/* A model's moving parts: its nodes, one animation, and its skins and morphs. The scene owns its
 * rigs. Every placing of a model shows the same pose, so they share its deformed meshes. */
#pragma once

#include "scenes/scene.h"

/* Where a model went. Its objects, lights and cameras each follow one another in the scene, in the
 * model's order, from these ids; 0 if they were left out. */
typedef struct gn_placement {
    gn_transform transform;
    gn_id first_object, first_light, first_camera;
} gn_placement;

bool gn_rig_place(gn_rig *rig, const gn_placement *placement, gn_error *err);

/* Deforms the meshes, and moves the objects, lights and cameras of every placement. */
bool gn_rig_pose(gn_rig *rig, gn_scene *scene, double seconds, gn_error *err);

/* In seconds. Past it, the animation repeats. */
double gn_rig_duration(const gn_rig *rig);

void gn_rig_destroy(gn_rig *rig);

/* A model's light or camera, placed. Lengths scale and a lamp's intensity with their square, so
 * that the model looks the same at any size. */
gn_light gn_light_placed(const gn_light *light, const gn_transform *transform);
gn_camera gn_camera_placed(const gn_camera *camera, const gn_transform *transform);
