/* A light's settings with their defaults filled in, and the views from which it is drawn. */
#pragma once

#include "shadow/patch.h"

/* A draw's `layers`. The caller may use higher bits. */
enum {
    GN_LAYER_CASTS = 1,
    GN_LAYER_DIMS = 2, /* glass and blended surfaces, which block only part of the light */
};

/* What the lights shine on. The shared space is the camera's, scaled by a power of two so that
 * floats behave alike whether the scene is in millimetres or kilometres. */
typedef struct gn_stage {
    gn_transform from_world;
    double per_unit; /* its scale */
    gn_vec3 anchor;  /* a point that stays put in the world; texels are laid out from it */
    double anchor_radius;
    gn_lens lens;
    int width, height;
    gn_draws draws;
    unsigned layers; /* of all draws together */
} gn_stage;

/* One view of a light: its only one, a face of its cube, or a cascade. */
typedef struct gn_face {
    gn_view view;
    double texel;              /* its width on the image plane, at level 0; each level doubles it */
    double origin_u, origin_v; /* a corner of a texel at every level; a classic map's first */
    double start, end;         /* the z at which the map's distances are 0, and greatest */
    double closest;            /* a bound on the z of anything in it */
    float nearest_caster;      /* a bound on their nearness */

    /* The receivers that are its own. */
    bool wins_x, wins_y;          /* cube: those on the border with the face along that axis */
    float from_depth, to_depth;   /* cascade: by the camera's depth */
    float near, far, half_extent; /* one classic map: those inside it */
} gn_face;

typedef enum gn_layout {
    GN_LAYOUT_OPEN,
    GN_LAYOUT_BOUNDED,
    GN_LAYOUT_CUBE,
    GN_LAYOUT_CASCADES
} gn_layout;

/* Light that grazes more than this counts as this steep, which bounds the bias. */
#define GN_LEAST_FACING 0.12f

/* In texel widths, as in gn_shadow_bias. */
typedef struct gn_bias {
    float constant, adaptive, normal, lift;
    bool plane;
    bool lenient; /* where the plane falls away, a texel must pass the receiver itself to block */
    bool terminator; /* look up from the smooth surface where light grazes a coarse mesh */
} gn_bias;

typedef struct gn_plan {
    const gn_light *source; /* in the world */
    gn_light light;         /* in the shared space */
    gn_shadow_desc desc;    /* never unset or auto; size 0 where resolution follows the pixels */
    bool perspective;
    float cos_outer, sin_outer;
    /* A blocker nearer than the receiver by d has a penumbra of radius softness x d on the image
     * plane. That holds for both kinds of nearness. */
    float softness;
    gn_bias bias;
    gn_layout layout;
    int face_count;
    gn_face faces[GN_MAX_CASCADES];
} gn_plan;

/* `light` is in the world, and `desc` has been merged with its own. */
void gn_plan_make(gn_plan *plan, const gn_stage *stage, const gn_light *light,
                  const gn_shadow_desc *desc);

/* The same light's single classic map, or cube of them. */
void gn_plan_make_map(gn_plan *plan, const gn_stage *stage, const gn_light *light,
                      const gn_shadow_desc *desc);

/* Moves the light to point `index` of `count` that are spread over its size. */
void gn_plan_displace(gn_plan *plan, int index, int count);

/* False if the light's cone or range is sure to miss a sphere. */
bool gn_plan_reaches(const gn_plan *plan, const float center[3], float radius);
