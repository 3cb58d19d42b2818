/* A patch on its way to colour: first its material, then its lighting. */
#pragma once

#include "render/band.h"

#define gn_surface_load GN_FN(gn_surface_load)
#define gn_surface_is_uniform GN_FN(gn_surface_is_uniform)
#define gn_surface_find_beams GN_FN(gn_surface_find_beams)
#define gn_surface_reflect_environment GN_FN(gn_surface_reflect_environment)
#define gn_surface_light GN_FN(gn_surface_light)

/* Of the squared roughness: a light without a size would not show in a perfect mirror. */
#define GN_LEAST_ALPHA 0.008f

/* Points to be lit. */
typedef struct gn_spots {
    gn_v3 position[GN_PATCH_VECTORS], normal[GN_PATCH_VECTORS];
    gn_v3 to_eye[GN_PATCH_VECTORS]; /* only once `has_eye` */
    bool has_eye;
} gn_spots;

/* A light that may add something to the patch. */
typedef struct gn_beam {
    const gn_lamp *lamp;
    const uint8_t *visibility; /* of the patch's fragments; NULL if they are all lit */
} gn_beam;

typedef struct gn_surface {
    const gn_band *band;
    const gn_patch *patch;
    size_t first; /* of its fragments in the band */
    const gn_item *item;
    int vectors;
    bool sparse; /* `at` is given: a few points of an even patch, not its fragments */
    size_t beam_count;
    gn_beam beams[GN_MAX_LIGHTS];
    gn_spots at;
    gn_v3 albedo[GN_PATCH_VECTORS];
    gn_vf alpha[GN_PATCH_VECTORS]; /* blended materials only */

    /* PBR only */
    int glow_mask; /* vector v has the `emissive` and the `occlusion` at v & glow_mask */
    gn_v3 diffuse[GN_PATCH_VECTORS], reflectance[GN_PATCH_VECTORS], emissive[GN_PATCH_VECTORS];
    gn_vf roughness[GN_PATCH_VECTORS], occlusion[GN_PATCH_VECTORS];
    gn_v3 unmapped[GN_PATCH_VECTORS]; /* the normal before its map, if there is one */

    gn_v3 transmitted[GN_PATCH_VECTORS]; /* glass only */

    /* Gouraud only */
    gn_spots corners[3];
    gn_vf weights[3][GN_PATCH_VECTORS];

    gn_v3 color[GN_PATCH_VECTORS]; /* the result */
} gn_surface;

/* Evaluates the material. The fields down to `beams` must be set. */
void gn_surface_load(gn_surface *surface);

/* Whether the material is the same all over. */
bool gn_surface_is_uniform(const gn_surface *s);

static inline void gn_spots_find_eye(const gn_surface *s, gn_spots *restrict at)
{
    if (at->has_eye)
        return;
    at->has_eye = true;
    const bool perspective = s->band->receivers.lens.perspective;
    for (int v = 0; v < s->vectors; v++)
        at->to_eye[v] =
            perspective ? gn_v3_scale(at->position[v],
                                      -gn_inverse_sqrt(gn_v3_dot(at->position[v], at->position[v])))
                        : (gn_v3){gn_splat(0), gn_splat(0), gn_splat(-1)};
}

/* Sets `color` to what the surface emits and what it reflects of the ambient light. */
void gn_surface_reflect_environment(gn_surface *s);

/* Which terms to add up. */
typedef struct gn_terms {
    bool ambient; /* and what the surface emits */
    const gn_lamp *const *lamps;
    size_t lamp_count;
    int face; /* above 0: only where that face of a point light's cube shines */
} gn_terms;

/* Keeps those of the terms' lights that reach the patch and are not wholly hidden. */
void gn_surface_find_beams(gn_surface *s, const gn_terms *terms);

/* Sets `color`; for a shadow catcher, `alpha` instead: the share of its light that is blocked. */
void gn_surface_light(gn_surface *surface, const gn_terms *terms);
