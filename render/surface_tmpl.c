/* Interpolates a patch's attributes and reads its textures. */
#include "render/surface.h"

#include "base/vec.h"
#include "render/facet.h"
#include "render/sample.h"

/* A vector of fragments on their triangles. */
typedef struct site {
    gn_facet facet;
    gn_vf corner_uvs[2][3][2];
    gn_weights weights;
    gn_uv uvs[2];
} site;

static bool has_map(const gn_material *material, gn_map map)
{
    return material->maps[map].texture != 0;
}

static bool is_pbr(const gn_surface *s)
{
    return s->band->frame->settings.shading == GN_SHADING_PBR && !s->item->material->unlit;
}

/* Bit n is set if UV set n is read. */
static unsigned uv_sets_read(const gn_surface *s)
{
    unsigned sets = 0;
    for (gn_map map = 0; map < (is_pbr(s) ? GN_MAP_COUNT : 1); map++)
        sets |= (unsigned)has_map(s->item->material, map) << s->item->material->maps[map].uv_set;
    return sets;
}

GN_INLINE gn_v3 to_eye(const gn_lens *lens, gn_v3 point)
{
    return lens->perspective ? gn_v3_scale(point, -gn_inverse_sqrt(gn_v3_dot(point, point)))
                             : (gn_v3){gn_splat(0), gn_splat(0), gn_splat(-1)};
}

GN_INLINE void load_triangles(const gn_surface *s, int v, unsigned sets, site *at)
{
    at->facet = gn_facet_load(&s->band->renderer->setup, s->patch->draw,
                              gn_patch_ids(s->patch, v * GN_LANES));
    GN_EACH_BIT (set, sets)
        for (int k = 0; k < 3; k++) {
            gn_vi words[2] = {{0}, {0}};
            if (s->item->mesh->uvs[set])
                gn_gather2(s->item->mesh->uvs[set], at->facet.vertices[k] << 1, words);
            at->corner_uvs[set][k][0] = (gn_vf)words[0];
            at->corner_uvs[set][k][1] = (gn_vf)words[1];
        }
}

/* Derivatives come from where the neighbouring pixels' rays meet the triangle's plane (Igehy,
 * Tracing ray differentials, 1999), so they need no neighbouring fragments. */
GN_INLINE void interpolate_uvs(const gn_lens *lens, gn_v3 point, unsigned sets, site *at)
{
    const gn_facet *f = &at->facet;
    const gn_v3 ray = lens->perspective ? point : (gn_v3){gn_splat(0), gn_splat(0), gn_splat(1)};
    const gn_vf per_facing = 1.0f / gn_v3_dot(f->normal, ray),
                spread = lens->perspective ? point.z : gn_splat(1);
    gn_vf per_x[2], per_y[2];
    for (int k = 0; k < 2; k++) {
        const gn_vf slide = gn_v3_dot(f->gradients[k], ray) * per_facing;
        per_x[k] = (f->gradients[k].x - slide * f->normal.x) * (spread * lens->per_x);
        per_y[k] = (f->gradients[k].y - slide * f->normal.y) * (spread * lens->per_y);
    }
    GN_EACH_BIT (set, sets) {
        gn_vf(*c)[2] = at->corner_uvs[set];
        const gn_vf u1 = c[1][0] - c[0][0], u2 = c[2][0] - c[0][0], v1 = c[1][1] - c[0][1],
                    v2 = c[2][1] - c[0][1];
        at->uvs[set] = (gn_uv){gn_weigh(at->weights, c[0][0], c[1][0], c[2][0]),
                               gn_weigh(at->weights, c[0][1], c[1][1], c[2][1]),
                               u1 * per_x[0] + u2 * per_x[1],
                               v1 * per_x[0] + v2 * per_x[1],
                               u1 * per_y[0] + u2 * per_y[1],
                               v1 * per_y[0] + v2 * per_y[1]};
    }
}

/* White without the map. */
GN_INLINE gn_texel read_map(const gn_surface *s, gn_map map, const site *at, bool with_alpha)
{
    const gn_sampler *sampler = &s->item->material->maps[map];
    if (!sampler->texture)
        return (gn_texel){gn_v3_grey(gn_splat(1)), gn_splat(1)};
    return gn_sample(&s->band->frame->scene->textures.items[sampler->texture - 1], sampler,
                     &at->uvs[sampler->uv_set], with_alpha);
}

static gn_texel interpolate_quads(const float *quads, const site *at)
{
    gn_vf c[3][4], mixed[4];
    for (int k = 0; k < 3; k++)
        gn_gather4(quads, at->facet.vertices[k] << 2, c[k]);
    for (int k = 0; k < 4; k++)
        mixed[k] = gn_weigh(at->weights, c[0][k], c[1][k], c[2][k]);
    return (gn_texel){{mixed[0], mixed[1], mixed[2]}, mixed[3]};
}

static gn_v3 color_from_position(const gn_geometry *geometry, const site *at)
{
    gn_v3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = gn_v3_gather(geometry->positions, at->facet.vertices[k]);
    float low[3], size[3];
    gn_vec3_store(low, geometry->box.min);
    gn_vec3_store(size, gn_sub(geometry->box.max, geometry->box.min));
    const gn_v3 p = gn_v3_sub(gn_v3_weigh(at->weights, corners), gn_v3_splat(low));
    return (gn_v3){gn_saturate(p.x / size[0]), gn_saturate(p.y / size[1]),
                   gn_saturate(p.z / size[2])};
}

GN_INLINE void load_albedo(gn_surface *s, int v, const site *at)
{
    const gn_material *m = s->item->material;
    const bool blends = m->alpha_mode == GN_ALPHA_BLEND;
    gn_texel t = read_map(s, GN_MAP_COLOR, at, blends);
    if (s->item->mesh->colors) {
        const gn_texel vertex = interpolate_quads(s->item->mesh->colors, at);
        t = (gn_texel){gn_v3_mul(t.rgb, vertex.rgb), t.alpha * vertex.alpha};
    }
    if (m->color_from_position)
        t.rgb = gn_v3_mul(t.rgb, color_from_position(&s->item->mesh->geometry, at));
    s->albedo[v] = gn_v3_mul(t.rgb, gn_v3_rgb(m->color));
    s->alpha[v] = blends ? gn_saturate(t.alpha * m->alpha) : gn_splat(1);
}

GN_INLINE gn_v3 across(gn_v3 v, gn_v3 normal)
{
    return gn_v3_normalize(gn_v3_step(v, normal, -gn_v3_dot(v, normal)));
}

static void map_normal(gn_surface *s, int v, const site *at)
{
    const gn_item *item = s->item;
    const gn_facet *f = &at->facet;
    const gn_v3 normal = gn_v3_negate_where(f->back, s->at.normal[v]); /* of the front */
    gn_v3 tangent, bitangent;
    if (item->mesh->tangents) {
        const gn_texel given = interpolate_quads(item->mesh->tangents, at);
        const gn_vmask mirrored =
            gn_splati(-s->band->renderer->setup.draws.items[s->patch->draw].mirrored);
        tangent = across(
            gn_v3_scale(gn_matrix_vector(&item->to_camera, given.rgb), gn_splat(1 / item->scale)),
            normal);
        bitangent =
            gn_v3_negate_where((given.alpha < 0.0f) ^ mirrored, gn_v3_cross(normal, tangent));
    } else {
        /* The ways in which u rises and, as a map's green points up, v falls. */
        const gn_vf(*c)[2] = at->corner_uvs[item->material->maps[GN_MAP_NORMAL].uv_set];
        tangent = across(gn_v3_step(gn_v3_scale(f->gradients[0], c[1][0] - c[0][0]),
                                    f->gradients[1], c[2][0] - c[0][0]),
                         normal);
        bitangent = across(gn_v3_step(gn_v3_scale(f->gradients[0], c[0][1] - c[1][1]),
                                      f->gradients[1], c[0][1] - c[2][1]),
                           normal);
    }
    const gn_v3 t = read_map(s, GN_MAP_NORMAL, at, false).rgb;
    const float scale = 2 * item->material->normal_scale;
    gn_v3 mapped =
        gn_v3_step(gn_v3_scale(tangent, (t.x - 0.5f) * scale), bitangent, (t.y - 0.5f) * scale);
    mapped = gn_v3_step(mapped, normal, gn_at_least(t.z * 2.0f - 1.0f, 0.01f));
    s->unmapped[v] = s->at.normal[v];
    s->at.normal[v] = gn_v3_negate_where(f->back, gn_v3_normalize(mapped));
}

static bool same_map(const gn_sampler *a, const gn_sampler *b)
{
    return a->texture == b->texture && a->uv_set == b->uv_set && a->wrap_u == b->wrap_u &&
           a->wrap_v == b->wrap_v && !a->transformed && !b->transformed;
}

GN_INLINE void load_pbr(gn_surface *s, int v, const site *at)
{
    const gn_material *m = s->item->material;
    const gn_texel t = read_map(s, GN_MAP_METAL_ROUGHNESS, at, m->specular_glossiness);
    gn_vf dielectric;
    if (m->specular_glossiness) {
        s->reflectance[v] = gn_v3_mul(t.rgb, gn_v3_rgb(m->specular_color));
        s->roughness[v] = gn_saturate(1.0f - t.alpha * (1 - m->roughness));
        dielectric = gn_saturate(1.0f - gn_v3_largest(s->reflectance[v]));
    } else {
        dielectric = gn_saturate(1.0f - t.rgb.z * m->metallic);
        s->reflectance[v] = gn_v3_mix(s->albedo[v], gn_v3_grey(gn_splat(0.04f)), dielectric);
        s->roughness[v] = gn_saturate(t.rgb.y * m->roughness);
    }
    s->diffuse[v] = gn_v3_scale(s->albedo[v], dielectric);
    if (m->transmission > 0) {
        const gn_vf share = read_map(s, GN_MAP_TRANSMISSION, at, false).rgb.x * m->transmission;
        s->transmitted[v] = gn_v3_scale(s->diffuse[v], share);
        s->diffuse[v] = gn_v3_scale(s->diffuse[v], 1.0f - share);
    }
    const bool shared = same_map(&m->maps[GN_MAP_OCCLUSION], &m->maps[GN_MAP_METAL_ROUGHNESS]);
    const gn_vf open = shared ? t.rgb.x : read_map(s, GN_MAP_OCCLUSION, at, false).rgb.x;
    s->occlusion[v] = 1.0f + (open - 1.0f) * m->occlusion_strength;
    s->emissive[v] = gn_v3_mul(read_map(s, GN_MAP_EMISSIVE, at, false).rgb, gn_v3_rgb(m->emissive));
    if (has_map(m, GN_MAP_NORMAL))
        map_normal(s, v, at);
}

static void load_corners(gn_surface *s, int v, const site *at)
{
    const gn_item *item = s->item;
    const bool smooth = item->mesh->normals && item->mesh->geometry.point_radius == 0;
    for (int k = 0; k < 3; k++) {
        gn_spots *corner = &s->corners[k];
        corner->position[v] = gn_matrix_point(
            &item->to_camera, gn_v3_gather(item->mesh->geometry.positions, at->facet.vertices[k]));
        corner->to_eye[v] = to_eye(&s->band->receivers.lens, corner->position[v]);
        corner->normal[v] = s->at.normal[v];
        if (smooth) {
            const gn_v3 normal = gn_matrix_vector(
                &item->normals, gn_v3_gather(item->mesh->normals, at->facet.vertices[k]));
            corner->normal[v] = gn_v3_negate_where(at->facet.back, gn_v3_normalize(normal));
        }
    }
    s->weights[0][v] = 1.0f - at->weights.second - at->weights.third;
    s->weights[1][v] = at->weights.second;
    s->weights[2][v] = at->weights.third;
}

static void load_spots(gn_surface *s)
{
    const gn_lens lens = s->band->receivers.lens;
    const gn_patch patch = *s->patch;
    for (int v = 0; v < s->vectors; v++) {
        s->at.position[v] = gn_patch_point(&lens, &patch, v * GN_LANES);
        s->at.to_eye[v] = to_eye(&lens, s->at.position[v]);
        s->at.normal[v] = gn_patch_smooth(&patch, v * GN_LANES);
    }
}

void gn_surface_load(gn_surface *s)
{
    const gn_material *m = s->item->material;
    const unsigned sets = uv_sets_read(s);
    const bool pbr = is_pbr(s), gouraud = s->band->frame->settings.shading == GN_SHADING_GOURAUD;
    const bool needs_triangles = sets || s->item->mesh->colors || m->color_from_position || gouraud;
    load_spots(s);
    site at;
    for (int v = 0; v < s->vectors; v++) {
        if (needs_triangles) {
            if (v == 0 || !s->patch->id)
                load_triangles(s, v, sets, &at);
            at.weights = gn_facet_weights(&at.facet, s->at.position[v]);
            interpolate_uvs(&s->band->receivers.lens, s->at.position[v], sets, &at);
        }
        load_albedo(s, v, &at);
        if (pbr)
            load_pbr(s, v, &at);
        else if (m->transmission > 0) {
            s->transmitted[v] = gn_v3_scale(s->albedo[v], gn_splat(m->transmission));
            s->albedo[v] = gn_v3_sub(s->albedo[v], s->transmitted[v]);
        }
        if (gouraud)
            load_corners(s, v, &at);
    }
}
