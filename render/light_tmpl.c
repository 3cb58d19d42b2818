/* Lights a surface. A white matte surface that faces a light of intensity 1 shows 1, so the BRDFs
 * here are the usual ones times pi. */
#include "base/vec.h"
#include "render/sample.h"
#include "render/surface.h"

/* Per-fragment results of one light, before the material has its say. */
typedef struct arrival {
    gn_v3 to_light;
    gn_vf strength; /* falloff x cone */
} arrival;

GN_INLINE arrival arrive(const gn_lamp *lamp, gn_v3 position)
{
    if (!lamp->plan.perspective)
        return (arrival){gn_v3_splat(lamp->to_light), gn_splat(1)};
    const gn_v3 offset = gn_v3_sub(gn_v3_splat(lamp->position), position);
    const gn_vf squared = gn_at_least(gn_v3_dot(offset, offset), 1e-18f),
                per_distance = 1.0f / gn_sqrt(squared);
    arrival a = {gn_v3_scale(offset, per_distance), per_distance * per_distance};
    if (lamp->plan.light.type == GN_LIGHT_SPOT) {
        const gn_vf cone =
            gn_saturate(gn_v3_dot(a.to_light, gn_v3_splat(lamp->to_light)) * lamp->cone_scale +
                        lamp->cone_offset);
        a.strength *= cone * cone;
    }
    if (lamp->per_range_squared > 0) { /* as KHR_lights_punctual recommends */
        const gn_vf share = squared * lamp->per_range_squared;
        a.strength *= gn_saturate(1.0f - share * share);
    }
    return a;
}

/* N.L, N.V, N.H and V.H; the last two follow from |L + V|^2 = 2 + 2 L.V. */
typedef struct cosines {
    gn_vf nl, nv, nh, vh;
} cosines;

GN_INLINE cosines cosines_of(gn_v3 normal, gn_v3 to_eye, gn_v3 to_light)
{
    const gn_vf nl = gn_v3_dot(normal, to_light), nv = gn_v3_dot(normal, to_eye);
    const gn_vf half_squared = gn_v3_dot(to_eye, to_light) + 1.0f,
                per_length = gn_inverse_sqrt(half_squared + half_squared);
    return (cosines){gn_at_least(nl, 0), nv, gn_saturate((nl + nv) * per_length),
                     gn_saturate(half_squared * per_length)};
}

/* What one light does to one patch. */
typedef struct shining {
    const gn_lamp *lamp;
    const uint8_t *visibility; /* NULL if it is all lit */
    int face;
    bool no_normals; /* bare points take light from any side */
    float faintest;  /* the N.H below which a Phong highlight is under 2^-12 */
} shining;

/* The diffuse and the specular factor. */
GN_INLINE void phong_terms(const gn_material *m, const shining *sh, const gn_spots *at, int v,
                           gn_vf terms[2])
{
    const arrival a = arrive(sh->lamp, at->position[v]);
    const cosines c =
        cosines_of(sh->no_normals ? a.to_light : at->normal[v], at->to_eye[v], a.to_light);
    const gn_vmask shiny = c.nh > sh->faintest;
    terms[0] = a.strength * c.nl;
    terms[1] = gn_splat(0);
    if (gn_any(shiny))
        terms[1] = gn_keep(shiny, gn_vexp2(gn_at_least(
                                      gn_vlog2(gn_at_least(c.nh, FLT_MIN)) * m->shininess, -100)) *
                                      m->specular * terms[0]);
}

GN_INLINE gn_v3 reflect_phong(const gn_surface *s, const shining *sh, int v, bool at_vertices)
{
    gn_vf terms[2] = {{0}, {0}};
    if (!at_vertices)
        phong_terms(s->item->material, sh, &s->at, v, terms);
    for (int k = 0; at_vertices && k < 3; k++) {
        gn_vf corner[2];
        phong_terms(s->item->material, sh, &s->corners[k], v, corner);
        terms[0] += corner[0] * s->weights[k][v];
        terms[1] += corner[1] * s->weights[k][v];
    }
    return gn_v3_step(gn_v3_grey(terms[1]), s->albedo[v], terms[0]);
}

GN_INLINE gn_vf fifth_power(gn_vf x)
{
    const gn_vf square = gn_at_least(x * x, 1e-12f);
    return square * square * x;
}

/* glTF 2.0, appendix B, with Hammon's (2017) form of the height-correlated Smith term. */
GN_INLINE gn_v3 reflect_pbr(const gn_surface *s, const shining *sh, int v)
{
    arrival a = arrive(sh->lamp, s->at.position[v]);
    if (sh->no_normals)
        return gn_v3_scale(s->albedo[v], a.strength);
    /* A map may not turn a surface to a light that is behind it. */
    if (s->item->material->maps[GN_MAP_NORMAL].texture)
        a.strength *= gn_saturate(gn_v3_dot(s->unmapped[v], a.to_light) * 8.0f);
    const cosines c = cosines_of(s->at.normal[v], s->at.to_eye[v], a.to_light);
    const gn_vf nv = gn_at_least(gn_abs(c.nv), 1e-3f),
                alpha = gn_at_least(s->roughness[v] * s->roughness[v], 0.008f);
    const gn_vf spread = c.nh * c.nh * (alpha * alpha - 1.0f) + 1.0f;
    const gn_vf lobe =
        0.5f * alpha * alpha / (spread * spread * gn_mix(2.0f * c.nl * nv, c.nl + nv, alpha));
    const gn_vf grazing = fifth_power(1.0f - c.vh);
    const gn_v3 fresnel = gn_v3_mix(s->reflectance[v], gn_v3_grey(gn_splat(1)), grazing);
    const gn_v3 diffuse = gn_v3_scale(s->diffuse[v], 0.96f - 0.96f * grazing);
    return gn_v3_scale(gn_v3_step(diffuse, fresnel, lobe), a.strength * c.nl);
}

static gn_v3 projected(const gn_surface *s, const gn_lamp *lamp, int v)
{
    static const gn_sampler CLAMPED = {.wrap_u = GN_WRAP_CLAMP, .wrap_v = GN_WRAP_CLAMP};
    const gn_lens *lens = &s->band->receivers.lens;
    const gn_v3 p = gn_matrix_point(&lamp->to_axes, s->at.position[v]);
    const gn_vf scale = 0.5f / p.z;
    const gn_vf pixel = (lens->perspective ? s->at.position[v].z : gn_splat(1)) * lens->per_x *
                        scale * (lamp->plan.cos_outer / GN_MAX(lamp->plan.sin_outer, 1e-4f));
    const gn_uv uv = {
        .u = p.x * scale + 0.5f, .v = p.y * scale + 0.5f, .du_dx = pixel, .dv_dy = pixel};
    const gn_texel t = gn_sample(lamp->projection, &CLAMPED, &uv, true);
    return gn_v3_scale(t.rgb, t.alpha);
}

static gn_vmask in_face(const gn_lamp *lamp, int face, gn_v3 position)
{
    const gn_v3 p = gn_matrix_point(&lamp->to_axes, position);
    const gn_vf x = gn_abs(p.x), y = gn_abs(p.y), z = gn_abs(p.z);
    const gn_vi axis = gn_selecti((x >= y) & (x >= z), gn_splati(0),
                                  gn_selecti(y >= z, gn_splati(1), gn_splati(2)));
    const gn_vf along = face < 3 ? p.x : face < 5 ? p.y : p.z;
    return (axis == (face - 1) / 2) & (face % 2 ? along >= 0.0f : along < 0.0f);
}

GN_INLINE gn_vf visibility_at(const shining *sh, int v)
{
    const float fade = sh->lamp->plan.desc.fade;
    if (!sh->visibility)
        return gn_splat(1);
    return 1.0f - gn_to_float(255 - gn_load_bytes(sh->visibility + (ptrdiff_t)v * GN_LANES)) *
                      ((1 - fade) / 255);
}

GN_INLINE void add_light(gn_surface *restrict s, const shining *restrict sh, gn_shading shading)
{
    const gn_v3 radiance = gn_v3_rgb(sh->lamp->radiance);
    for (int v = 0; v < s->vectors; v++) {
        gn_v3 light = shading == GN_SHADING_PBR
                          ? reflect_pbr(s, sh, v)
                          : reflect_phong(s, sh, v, shading == GN_SHADING_GOURAUD);
        if (sh->visibility)
            light = gn_v3_scale(light, visibility_at(sh, v));
        if (sh->lamp->projection)
            light = gn_v3_mul(light, projected(s, sh->lamp, v));
        if (sh->face)
            light = gn_v3_scale(
                light, gn_keep(in_face(sh->lamp, sh->face, s->at.position[v]), gn_splat(1)));
        s->color[v] = gn_v3_add(s->color[v], gn_v3_mul(light, radiance));
    }
}

/* Directions that are fixed in the world, in the camera's space. */
typedef struct studio {
    float up[3], windows[2][3];
} studio;

static studio studio_of(const gn_setup *setup)
{
    const gn_transform *turn = &setup->matrices.world_to_camera;
    studio room;
    gn_vec3_store(room.up, gn_transform_column(turn, 1));
    gn_vec3_store(room.windows[0], gn_transform_vector(turn, (gn_vec3){-0.48, 0.6, 0.64}));
    gn_vec3_store(room.windows[1], gn_transform_vector(turn, (gn_vec3){0.8, 0.36, -0.48}));
    return room;
}

/* The surroundings in a mirror of some roughness, with a mean of about 1: a bright sky over a
 * darker ground, and two windows. Metal needs something to reflect to look like metal. */
GN_INLINE gn_vf surroundings(const studio *room, gn_v3 direction, gn_vf alpha)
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
static void add_environment(gn_surface *s, gn_v3 ambient)
{
    const studio room = studio_of(&s->band->renderer->setup);
    const bool glass = s->item->material->transmission > 0;
    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 normal = s->at.normal[v];
        const gn_vf r = s->roughness[v], smooth = 1.0f - r,
                    cosine = gn_v3_dot(normal, s->at.to_eye[v]);
        const gn_vf edge =
            gn_min(smooth * smooth, gn_vexp2(gn_saturate(cosine) * -9.28f)) * smooth +
            (0.0425f - 0.0275f * r);
        const gn_vf scale = (1.04f - 0.572f * r) - 1.04f * edge,
                    bias = (0.022f * r - 0.04f) + 1.04f * edge;
        /* Light that bounces between facets is missing from the fit; without it rough metal is
         * dull. */
        const gn_v3 once = gn_v3_step(gn_v3_grey(gn_at_least(bias, 0)), s->reflectance[v], scale);
        const gn_v3 specular =
            gn_v3_step(once, gn_v3_mul(s->reflectance[v], s->reflectance[v]), 1.0f - scale - bias);
        const gn_vf enters = gn_saturate(1.0f - 0.04f * scale - bias);
        const gn_v3 mirrored = gn_v3_sub(gn_v3_scale(normal, cosine + cosine), s->at.to_eye[v]);
        const gn_vf irradiance = 1.0f + 0.3f * gn_v3_dot(normal, gn_v3_splat(room.up));
        const gn_v3 lit = gn_v3_step(gn_v3_scale(s->diffuse[v], irradiance * enters), specular,
                                     surroundings(&room, mirrored, r * r));
        s->color[v] = gn_v3_step(s->emissive[v], gn_v3_mul(lit, ambient), s->occlusion[v]);
        if (glass)
            s->transmitted[v] = gn_v3_scale(s->transmitted[v], enters);
    }
}

/* False if the light adds nothing. */
static bool aim(const gn_surface *s, const gn_lamp *lamp, shining *sh)
{
    const gn_patch *patch = s->patch;
    if (!gn_plan_reaches(&lamp->plan, patch->center, patch->radius))
        return false;
    sh->lamp = lamp;
    sh->visibility = lamp->visibility ? lamp->visibility + s->first : NULL;
    if (sh->visibility && gn_bytes_are(sh->visibility, patch->padded, 255))
        sh->visibility = NULL;
    return !sh->visibility || lamp->plan.desc.fade > 0 || s->item->material->shadow_catcher ||
           !gn_bytes_are(sh->visibility, patch->padded, 0);
}

static float brightness(gn_rgb color)
{
    return (color.r + color.g + color.b) / 3;
}

static void catch_shadows(gn_surface *s, const gn_terms *terms)
{
    gn_vf total[GN_PATCH_VECTORS];
    for (int v = 0; v < s->vectors; v++) {
        total[v] = gn_splat(brightness(s->band->frame->scene->environment.ambient));
        s->alpha[v] = gn_splat(0);
        s->color[v] = gn_v3_grey(gn_splat(0));
    }
    shining sh = {0};
    for (size_t i = 0; i < terms->lamp_count; i++)
        for (int v = aim(s, terms->lamps[i], &sh) ? 0 : s->vectors; v < s->vectors; v++) {
            const arrival a = arrive(sh.lamp, s->at.position[v]);
            const gn_vf light = a.strength *
                                gn_at_least(gn_v3_dot(s->at.normal[v], a.to_light), 0) *
                                brightness(sh.lamp->radiance);
            total[v] += light;
            s->alpha[v] += light * (1.0f - visibility_at(&sh, v));
        }
    for (int v = 0; v < s->vectors; v++)
        s->alpha[v] = gn_saturate(s->alpha[v] / total[v]);
}

static void start_color(gn_surface *s, bool ambient)
{
    const gn_rgb light =
        s->item->material->unlit ? (gn_rgb){1, 1, 1} : s->band->frame->scene->environment.ambient;
    if (ambient && s->band->frame->settings.shading == GN_SHADING_PBR &&
        !s->item->material->unlit) {
        add_environment(s, gn_v3_rgb(light));
        return;
    }
    const gn_v3 factor = gn_v3_rgb(ambient ? light : (gn_rgb){0, 0, 0});
    for (int v = 0; v < s->vectors; v++)
        s->color[v] = gn_v3_mul(s->albedo[v], factor);
}

void gn_surface_light(gn_surface *s, const gn_terms *terms)
{
    const gn_material *m = s->item->material;
    if (m->shadow_catcher) {
        catch_shadows(s, terms);
        return;
    }
    start_color(s, terms->ambient);
    shining sh = {.face = terms->face,
                  .no_normals = s->item->mesh->geometry.point_radius > 0 && !s->item->mesh->normals,
                  .faintest = 2};
    if (m->specular > 0 && !sh.no_normals)
        sh.faintest = m->shininess > 0.2f ? gn_vexp2(gn_splat(-12 / m->shininess))[0] : -1;
    for (size_t i = 0; i < terms->lamp_count && !m->unlit; i++) {
        if (!aim(s, terms->lamps[i], &sh))
            continue;
        if (s->band->frame->settings.shading == GN_SHADING_PBR)
            add_light(s, &sh, GN_SHADING_PBR);
        else if (s->band->frame->settings.shading == GN_SHADING_PHONG)
            add_light(s, &sh, GN_SHADING_PHONG);
        else
            add_light(s, &sh, GN_SHADING_GOURAUD);
    }
}
