/* The scene model: what the readers fill in and the renderer draws. An id is an index plus 1. */
#pragma once

#include "base/memory.h"
#include "base/parallel.h"
#include "scenes/mesh.h"
#include "scenes/texture.h"

typedef struct gn_object {
    char *name;
    gn_transform transform;
    size_t first_part, part_count;
    bool no_cast, no_receive;
    bool scenery;
} gn_object;

/* A model's nodes, animation, skins and morphs; see scenes/rig.h. */
typedef struct gn_rig gn_rig;

/* What a light's place at any time follows from. */
typedef struct gn_light_track {
    gn_vec3 position, direction; /* as at `start` */
    double start;
    gn_id marker; /* an object, once the light has shown one */
} gn_light_track;

/* Everything in it has been validated, and stands as at `time`. */
struct gn_scene {
    GN_ARRAY(gn_texture) textures;
    GN_ARRAY(gn_material) materials;
    GN_ARRAY(gn_mesh) meshes;
    GN_ARRAY(gn_part) parts; /* each with a material */
    GN_ARRAY(gn_object) objects;
    GN_ARRAY(gn_light) lights;
    GN_ARRAY(gn_camera) cameras;
    GN_ARRAY(gn_rig *) rigs;
    GN_ARRAY(char *) files;
    gn_environment environment;
    gn_settings settings;
    double time;
    size_t triangle_count;
    /* Around the objects as they were placed, scenery apart; moving them does not change it.
     * Shadow texels are laid out from it, so they keep still and do not depend on the unit. */
    gn_box anchor;
    gn_team team;

    GN_ARRAY(gn_light_track) tracks; /* one per light */
    gn_id default_material, marker_mesh;
    bool has_camera; /* the first camera is the scene file's own */
    bool has_ground; /* the automatic one */
    gn_box sweep;    /* around the objects throughout their animation; empty if there is none */

    /* For saving: the scene file that the objects came from, and the folder of its paths. */
    struct json_t *document;
    struct json_t *texture_ids; /* by the names that it gives them */
    char *folder;
    bool edited; /* the objects are no longer those of the document */
};

/* Adds the ground or a marker, which casts no shadow and is not framed. */
gn_id gn_scene_add_scenery(gn_scene *scene, const char *name, gn_part part,
                           const gn_transform *transform, gn_error *err);

/* Around an object's meshes, in the world. */
gn_box gn_object_box(const gn_scene *scene, const gn_object *object);

/* Whether `id` names one of `count` things, which the message calls `what`. */
bool gn_check_id(gn_id id, size_t count, const char *what, gn_error *err);
