/* Ambient light under PBR. */
#include "render/surface.h"

/* The surroundings in a mirror of some roughness, with a mean of about 1: a bright sky over a
 * darker ground, and two windows. Metal needs something to reflect to look like metal. */
GN_INLINE gn_vf surroundings(const gn_studio *room, gn_v3 direction, gn_vf alpha)
{
    const gn_vf height = gn_v3_dot(direction, gn_v3_splat(room->up));
    const gn_vf sky = 0.85f + 0.55f * height / (gn_abs(height) + 0.04f + alpha);
    const gn_vf width = 0.04f + 0.6f * alpha;
    const gn_vf nearer = gn_max(gn_v3_dot(direction, gn_v3_splat(room->windows[0])),
                                gn_v3_dot(direction, gn_v3_splat(room->windows[1])));
    const gn_vf apart = gn_at_least(1.0f - nearer, 0) + width;
    return sky + 0.3f * width * width / (apart * apart * apart);
}

/* The specular term is Karis's (2014) fit of the split-sum table. */
void gn_surface_reflect_environment(gn_surface *restrict s)
{
    const gn_v3 ambient = gn_v3_rgb(s->band->frame->scene->environment.ambient);
    const gn_studio room = s->band->renderer->setup.studio;
    const bool glass = s->item->material->transmission > 0;
    gn_vf cosines[GN_PATCH_VECTORS], edges[GN_PATCH_VECTORS], mirrored[GN_PATCH_VECTORS];
    gn_spots_find_eye(s, &s->at);
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf smooth = 1.0f - s->roughness[v];
        cosines[v] = gn_v3_dot(s->at.normal[v], s->at.to_eye[v]);
        edges[v] = gn_min(smooth * smooth, gn_vexp2(gn_saturate(cosines[v]) * -9.28f)) * smooth;
    }
    for (int v = 0; v < s->vectors; v++)
        mirrored[v] = surroundings(
            &room,
            gn_v3_sub(gn_v3_scale(s->at.normal[v], cosines[v] + cosines[v]), s->at.to_eye[v]),
            s->roughness[v] * s->roughness[v]);
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf r = s->roughness[v], edge = 1.04f * edges[v];
        const gn_vf scale = (0.9958f - 0.5434f * r) - edge,
                    bias = gn_at_least((0.0042f - 0.0066f * r) + edge, 0);
        /* Light that bounces between facets is missing from the fit; without it rough metal is
         * dull. */
        const gn_v3 gain = gn_v3_step(gn_v3_grey(scale), s->reflectance[v], 1.0f - scale - bias);
        const gn_v3 specular = gn_v3_add(gn_v3_mul(s->reflectance[v], gain), gn_v3_grey(bias));
        const gn_vf enters = gn_at_least(1.0f - 0.04f * scale - bias, 0);
        const gn_vf irradiance = 1.0f + 0.3f * gn_v3_dot(s->at.normal[v], gn_v3_splat(room.up));
        const gn_v3 lit =
            gn_v3_step(gn_v3_scale(s->diffuse[v], irradiance * enters), specular, mirrored[v]);
        s->color[v] = gn_v3_step(s->emissive[v & s->glow_mask], gn_v3_mul(lit, ambient),
                                 s->occlusion[v & s->glow_mask]);
        if (glass)
            s->transmitted[v] = gn_v3_scale(s->transmitted[v], enters);
    }
}
