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
};
