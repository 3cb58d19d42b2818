/* Direct light on a surface. A white matte surface that faces a light of intensity 1 shows 1, so
 * the BRDFs here are the usual ones times pi. */

#include "base/vec.h"
#include "render/sample.h"
#include "render/surface.h"

/* What one light does to one patch. */
typedef struct shining {
    const gn_lamp *lamp;
    const uint8_t *visibility; /* NULL if it is all lit */
    int face;
    bool no_normals; /* bare points take light from any side */
    float faintest;  /* as in gn_item */

    gn_v3 to_light[GN_PATCH_VECTORS];
    gn_vf strength[GN_PATCH_VECTORS]; /* falloff x cone x N.L */
    gn_vf nl[GN_PATCH_VECTORS], nv[GN_PATCH_VECTORS], nh[GN_PATCH_VECTORS], vh[GN_PATCH_VECTORS];
    gn_v3 reflected[GN_PATCH_VECTORS]; /* per unit of the light's colour */
} shining;

/* Fills in the way to the light, N.L and the strength. False if no light arrives. */
static bool arrive(shining *restrict sh, const gn_spots *restrict at, int vectors)
{
    const gn_lamp *lamp = sh->lamp;
    const gn_v3 position = gn_v3_splat(lamp->position), axis = gn_v3_splat(lamp->to_light);
    for (int v = 0; !lamp->plan.perspective && v < vectors; v++) {
        sh->to_light[v] = axis;
        sh->strength[v] = gn_splat(1);
    }
    for (int v = 0; lamp->plan.perspective && v < vectors; v++) {
        const gn_v3 offset = gn_v3_sub(position, at->position[v]);
        const gn_vf per_distance = 1.0f / gn_sqrt(gn_at_least(gn_v3_dot(offset, offset), 1e-18f));
        sh->to_light[v] = gn_v3_scale(offset, per_distance);
        sh->strength[v] = per_distance * per_distance;
    }
    for (int v = 0; lamp->per_range_squared > 0 && v < vectors;
         v++) { /* as in KHR_lights_punctual */
        const gn_vf share = lamp->per_range_squared / sh->strength[v];
        sh->strength[v] *= gn_saturate(1.0f - share * share);
    }
    for (int v = 0; lamp->plan.light.type == GN_LIGHT_SPOT && v < vectors; v++) {
        const gn_vf cone =
            gn_saturate(gn_v3_dot(sh->to_light[v], axis) * lamp->cone_scale + lamp->cone_offset);
        sh->strength[v] *= cone * cone;
    }
    gn_vf most = {0};
    for (int v = 0; v < vectors; v++) {
        sh->nl[v] = sh->no_normals ? gn_splat(1)
                                   : gn_at_least(gn_v3_dot(at->normal[v], sh->to_light[v]), 0);
        sh->strength[v] *= sh->nl[v];
        most = gn_max(sh->strength[v], most);
    }
    return gn_any(most > 0.0f);
}

/* N.H and V.H follow from |L + V|^2 = 2 + 2 L.V. */
GN_INLINE void find_half_angles(const gn_surface *s, shining *restrict sh, gn_spots *restrict at,
                                bool with_view)
{
    gn_spots_find_eye(s, at);
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf half_squared = gn_v3_dot(at->to_eye[v], sh->to_light[v]) + 1.0f;
        const gn_vf per_length = gn_inverse_sqrt(half_squared + half_squared),
                    nv = gn_v3_dot(at->normal[v], at->to_eye[v]);
        sh->nh[v] = gn_min((sh->nl[v] + nv) * per_length, gn_splat(1));
        if (with_view) {
            sh->nv[v] = gn_at_least(gn_abs(nv), 1e-3f);
            sh->vh[v] = half_squared * per_length;
        }
    }
}

/* An upper bound on N.H over a patch with one normal: L + V strays from its value at the centre by
 * no more than the angles that the patch subtends at the light and at the eye. */
static float closest_to_highlight(const gn_surface *s, const gn_lamp *lamp)
{
    const gn_patch *patch = s->patch;
    const gn_vec3 center = gn_vec3_from(patch->center);
    const gn_vec3 ways[2] = {s->band->receivers.lens.perspective ? gn_scale(center, -1)
                                                                 : (gn_vec3){0, 0, -1},
                             lamp->plan.perspective ? gn_sub(gn_vec3_from(lamp->position), center)
                                                    : gn_vec3_from(lamp->to_light)};
    const double per_eye = 1 / gn_length(ways[0]), per_light = 1 / gn_length(ways[1]);
    const double stray =
        1.1 * patch->radius *
        (s->band->receivers.lens.perspective * per_eye + lamp->plan.perspective * per_light);
    const gn_vec3 half = gn_step(gn_scale(ways[0], per_eye), ways[1], per_light);
    const double least = gn_length(half) - stray;
    return stray < 0.1 && least > 0
               ? (float)((fabs(gn_dot(half, gn_vec3_from(patch->normal))) + stray) / least + 1e-3)
               : 1;
}

/* Leaves the specular term in `nh`; false if there is none. */
static bool find_highlight(gn_surface *s, shining *restrict sh, gn_spots *at)
{
    const float shininess = s->item->material->shininess, specular = s->item->material->specular,
                faintest = sh->faintest;
    if (faintest > 1 || (s->patch->even && !s->sparse && at == &s->at &&
                         closest_to_highlight(s, sh->lamp) < faintest))
        return false;
    find_half_angles(s, sh, at, false);
    gn_vf most = gn_splat(-1), exponents[GN_PATCH_VECTORS];
    for (int v = 0; v < s->vectors; v++)
        most = gn_max(sh->nh[v], most);
    if (!gn_any(most > faintest))
        return false;
    for (int v = 0; v < s->vectors; v++)
        exponents[v] = gn_at_least(gn_vlog2(gn_at_least(sh->nh[v], FLT_MIN)) * shininess, -60);
    for (int v = 0; v < s->vectors; v++)
        sh->nh[v] =
            gn_keep(sh->nh[v] > faintest, gn_vexp2(exponents[v]) * (specular * sh->strength[v]));
    return true;
}

static bool reflect_phong(gn_surface *s, shining *restrict sh, gn_spots *at)
{
    if (!arrive(sh, at, s->vectors))
        return false;
    const bool shiny = find_highlight(s, sh, at);
    for (int v = 0; v < s->vectors; v++)
        sh->reflected[v] =
            gn_v3_step(gn_v3_grey(shiny ? sh->nh[v] : gn_splat(0)), s->albedo[v], sh->strength[v]);
    return true;
}

static bool reflect_gouraud(gn_surface *s, shining *sh)
{
    gn_v3 sum[GN_PATCH_VECTORS] = {0};
    for (int k = 0; k < 3; k++)
        for (int v = reflect_phong(s, sh, &s->corners[k]) ? 0 : s->vectors; v < s->vectors; v++)
            sum[v] = gn_v3_step(sum[v], sh->reflected[v], s->weights[k][v]);
    /* Shadows are not worked out for fragments that are turned from the light. */
    arrive(sh, &s->at, s->vectors);
    for (int v = 0; v < s->vectors; v++)
        sh->reflected[v] =
            sh->lamp->visibility ? gn_v3_scale(sum[v], gn_saturate(sh->nl[v] * 8.0f)) : sum[v];
    return true;
}

GN_INLINE gn_vf fifth_power(gn_vf x)
{
    const gn_vf square = gn_at_least(x * x, 1e-12f);
    return square * square * x;
}

/* glTF 2.0, appendix B, with Hammon's (2017) form of the height-correlated Smith term. */
static bool reflect_pbr(gn_surface *restrict s, shining *restrict sh)
{
    if (sh->no_normals)
        return reflect_phong(s, sh, &s->at);
    if (!arrive(sh, &s->at, s->vectors))
        return false;
    /* A map may not turn a surface to a light that is behind it. */
    for (int v = 0; s->item->material->maps[GN_MAP_NORMAL].texture && v < s->vectors; v++)
        sh->strength[v] *= gn_saturate(gn_v3_dot(s->unmapped[v], sh->to_light[v]) * 8.0f);
    find_half_angles(s, sh, &s->at, true);
    gn_vf lobes[GN_PATCH_VECTORS];
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf alpha = gn_at_least(s->roughness[v] * s->roughness[v], GN_LEAST_ALPHA),
                    nl = sh->nl[v], nv = sh->nv[v];
        const gn_vf nh = gn_at_least(sh->nh[v], 0),
                    spread = nh * nh * (alpha * alpha - 1.0f) + 1.0f;
        lobes[v] =
            0.5f * alpha * alpha / (spread * spread * gn_mix(2.0f * nl * nv, nl + nv, alpha));
    }
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf grazing = fifth_power(gn_saturate(1.0f - sh->vh[v])),
                    facing = (1.0f - grazing) * sh->strength[v];
        const gn_v3 mirrored = gn_v3_step(gn_v3_grey(grazing * sh->strength[v] * lobes[v]),
                                          s->reflectance[v], facing * lobes[v]);
        sh->reflected[v] = gn_v3_step(mirrored, s->diffuse[v], 0.96f * facing);
    }
    return true;
}

static void project_texture(const gn_surface *s, shining *sh)
{
    static const gn_sampler CLAMPED = {.wrap_u = GN_WRAP_CLAMP, .wrap_v = GN_WRAP_CLAMP};
    const gn_lamp *lamp = sh->lamp;
    const gn_lens *lens = &s->band->receivers.lens;
    const float zoom = lens->per_x * lamp->plan.cos_outer / GN_MAX(lamp->plan.sin_outer, 1e-4f);
    gn_uv uvs[GN_PATCH_VECTORS];

    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 p = gn_matrix_point(&lamp->to_axes, s->at.position[v]);
        const gn_vf scale = 0.5f / p.z,
                    pixel = (lens->perspective ? s->at.position[v].z : gn_splat(1)) * scale * zoom;
        uvs[v] = (gn_uv){
            .u = p.x * scale + 0.5f, .v = p.y * scale + 0.5f, .du_dx = pixel, .dv_dy = pixel};
    }
    gn_taps taps;
    gn_column texels[4];
    gn_taps_locate(&taps, lamp->projection, &CLAMPED, uvs, s->vectors);
    gn_taps_read(&taps, lamp->projection, NULL, GN_RGB | GN_ALPHA, texels);
    for (int v = 0; v < s->vectors; v++)
        sh->reflected[v] =
            gn_v3_mul(sh->reflected[v], gn_v3_scale(gn_columns_get(texels, v), texels[3][v]));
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

static void add_light(gn_surface *restrict s, shining *restrict sh)
{
    const gn_shading shading = s->band->frame->settings.shading;
    const bool any = shading == GN_SHADING_PBR     ? reflect_pbr(s, sh)
                     : shading == GN_SHADING_PHONG ? reflect_phong(s, sh, &s->at)
                                                   : reflect_gouraud(s, sh);
    if (!any)
        return;
    if (sh->lamp->projection)
        project_texture(s, sh);
    for (int v = 0; sh->face && v < s->vectors; v++)
        sh->reflected[v] = gn_v3_scale(
            sh->reflected[v], gn_keep(in_face(sh->lamp, sh->face, s->at.position[v]), gn_splat(1)));

    const gn_v3 radiance = gn_v3_rgb(sh->lamp->radiance);
    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 light = gn_v3_mul(sh->reflected[v], radiance);
        s->color[v] = gn_v3_add(s->color[v],
                                sh->visibility ? gn_v3_scale(light, visibility_at(sh, v)) : light);
    }
}

void gn_surface_find_beams(gn_surface *s, const gn_terms *terms)
{
    const gn_patch *patch = s->patch;
    const gn_material *m = s->item->material;
    s->beam_count = 0;
    for (size_t i = 0; i < terms->lamp_count && (!m->unlit || m->shadow_catcher); i++) {
        const gn_lamp *lamp = terms->lamps[i];
        const uint8_t *visibility = lamp->visibility ? lamp->visibility + s->first : NULL;
        if (visibility) {
            __builtin_prefetch(visibility + 3 * GN_PATCH_FRAGMENTS);
            __builtin_prefetch(visibility + 3 * GN_PATCH_FRAGMENTS + 64);
        }
        const bool even = visibility && gn_bytes_are(visibility, patch->padded, visibility[0]);
        const bool hidden =
            even && visibility[0] == 0 && lamp->plan.desc.fade == 0 && !m->shadow_catcher;
        if (!hidden && gn_plan_reaches(&lamp->plan, patch->center, patch->radius))
            s->beams[s->beam_count++] =
                (gn_beam){lamp, even && visibility[0] == 255 ? NULL : visibility};
    }
}

static void aim(shining *sh, const gn_beam *beam)
{
    sh->lamp = beam->lamp;
    sh->visibility = beam->visibility;
}

static float brightness(gn_rgb color)
{
    return (color.r + color.g + color.b) / 3;
}

static void catch_shadows(gn_surface *s, shining *sh)
{
    gn_vf total[GN_PATCH_VECTORS];
    for (int v = 0; v < s->vectors; v++) {
        total[v] = gn_splat(brightness(s->band->frame->scene->environment.ambient));
        s->alpha[v] = gn_splat(0);
        s->color[v] = gn_v3_grey(gn_splat(0));
    }
    for (size_t i = 0; i < s->beam_count; i++) {
        aim(sh, &s->beams[i]);
        if (!arrive(sh, &s->at, s->vectors))
            continue;
        for (int v = 0; v < s->vectors; v++) {
            const gn_vf light = sh->strength[v] * brightness(sh->lamp->radiance);
            total[v] += light;
            s->alpha[v] += light * (1.0f - visibility_at(sh, v));
        }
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
        gn_surface_reflect_environment(s);
        return;
    }
    const gn_v3 factor = gn_v3_rgb(ambient ? light : (gn_rgb){0, 0, 0});
    for (int v = 0; v < s->vectors; v++)
        s->color[v] = gn_v3_mul(s->albedo[v], factor);
}

void gn_surface_light(gn_surface *s, const gn_terms *terms)
{
    const gn_material *m = s->item->material;
    shining sh;
    sh.face = terms->face;
    sh.no_normals = s->item->mesh->geometry.point_radius > 0 && !s->item->mesh->normals;
    sh.faintest = sh.no_normals ? 2 : s->item->faintest;
    if (m->shadow_catcher) {
        catch_shadows(s, &sh);
        return;
    }
    start_color(s, terms->ambient);
    for (size_t i = 0; i < s->beam_count; i++) {
        aim(&sh, &s->beams[i]);
        add_light(s, &sh);
    }
}
