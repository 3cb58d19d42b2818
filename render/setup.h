/* Turns a scene into draws in the camera's space. */
#pragma once

#include "base/matrix.h"
#include "scenes/scene.h"
#include "shadow/plan.h"

/* A draw's `layers`, besides those that lights use. Each draw has one. */
enum { GN_LAYER_SOLID = 4, GN_LAYER_BLENDED = 8, GN_LAYER_SCENERY = 16 };

/* What shading needs to know of a draw. */
typedef struct gn_item {
    const gn_mesh *mesh;
    const gn_material *material;
    gn_id object;
    uint32_t first_id; /* the draw's */
    gn_matrix to_camera, normals;
    float scale;     /* its largest */
    float skew;      /* the most by which it widens an angle */
    float slack;     /* as in gn_patch */
    float faintest;  /* the N.H below which a Phong highlight is under 2^-12; above 1 without one */
    bool front_only; /* the camera draws none of its back faces */
    bool mirrored, receives;
} gn_item;

/* Where ambient light comes from: directions that are fixed in the world, in the camera's space. */
typedef struct gn_studio {
    float up[3], windows[2][3];
} gn_studio;

typedef struct gn_setup {
    gn_studio studio;
    gn_stage stage;
    gn_view camera; /* without grids or layers */
    gn_camera_matrices matrices;
    GN_ARRAY(gn_draw) draws;
    GN_ARRAY(gn_item) items; /* beside them */
    GN_ARRAY(uint32_t) first_ids;
    GN_ARRAY(gn_opacity) opacities; /* of those that have one */
} gn_setup;

/* Checks the frame's scene, settings and camera, and fills in the settings' defaults. */
bool gn_setup_prepare(gn_setup *setup, gn_frame_desc *frame, gn_team *team, gn_error *err);
void gn_setup_release(gn_setup *setup);

/* The shadow settings of a light, which must exist. 0 means the first. */
bool gn_frame_light(const gn_frame_desc *frame, gn_id id, const gn_light **light,
                    gn_shadow_desc *desc, gn_error *err);

static inline bool gn_material_blends(const gn_material *material)
{
    return material->alpha_mode == GN_ALPHA_BLEND || material->transmission > 0;
}
