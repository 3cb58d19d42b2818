/* Interpolates a patch's attributes and reads its textures. */
#include "render/surface.h"

#include "base/vec.h"
#include "render/facet.h"
#include "render/sample.h"

/* A patch's fragments on their triangles. */
typedef struct sites {
    gn_facets facets;
    gn_weights weights[GN_PATCH_VECTORS];
    struct corner_uvs {
        gn_vf u, v;                 /* at vertex 0 */
        gn_vf du[2], dv[2];         /* from there to vertices 1 and 2 */
    } corners[2][GN_PATCH_VECTORS]; /* per UV set, beside the facets */
    gn_uv uvs[2][GN_PATCH_VECTORS];
} sites;

GN_INLINE const gn_facet *facet_at(const sites *at, int v)
{
    return &at->facets.items[v & at->facets.mask];
}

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

static void load_corner_uvs(const float *uvs, const gn_facets *facets,
                            struct corner_uvs *restrict out)
{
    for (int v = 0; v < facets->distinct_count; v++) {
        gn_vi c[3][2] = {0};
        for (int k = 0; uvs && k < 3; k++)
            gn_gather2(uvs, facets->distinct[v].vertices[k] << 1, c[k]);
        const gn_vf u = (gn_vf)c[0][0], w = (gn_vf)c[0][1];
        out[v] = (struct corner_uvs){u,
                                     w,
                                     {(gn_vf)c[1][0] - u, (gn_vf)c[2][0] - u},
                                     {(gn_vf)c[1][1] - w, (gn_vf)c[2][1] - w}};
    }
    gn_facets_deal(facets, out, sizeof *out);
}

/* Derivatives come from where the neighbouring pixels' rays meet the triangle's plane (Igehy,
 * Tracing ray differentials, 1999), so they need no neighbouring fragments. */
static void interpolate_uvs(const gn_surface *s, unsigned set, sites *restrict at)
{
    const gn_lens lens = s->band->receivers.lens;
    const gn_v3 ahead = {gn_splat(0), gn_splat(0), gn_splat(1)};
    load_corner_uvs(s->item->mesh->uvs[set], &at->facets, at->corners[set]);
    gn_vf per_facing[GN_PATCH_VECTORS];
    for (int v = 0; v < s->vectors; v++)
        per_facing[v] =
            1.0f / gn_v3_dot(facet_at(at, v)->normal, lens.perspective ? s->at.position[v] : ahead);
    for (int v = 0; v < s->vectors; v++) {
        const gn_facet *f = facet_at(at, v);
        const gn_v3 ray = lens.perspective ? s->at.position[v] : ahead;
        gn_vf per_x[2], per_y[2];
        for (int k = 0; k < 2; k++) {
            const gn_vf slide = gn_v3_dot(f->gradients[k], ray) * per_facing[v];
            per_x[k] = (f->gradients[k].x - slide * f->normal.x) * (ray.z * lens.per_x);
            per_y[k] = (f->gradients[k].y - slide * f->normal.y) * (ray.z * lens.per_y);
        }
        const struct corner_uvs *c = &at->corners[set][v & at->facets.mask];
        const gn_weights w = at->weights[v];
        at->uvs[set][v] = (gn_uv){c->u + (c->du[0] * w.second + c->du[1] * w.third),
                                  c->v + (c->dv[0] * w.second + c->dv[1] * w.third),
                                  c->du[0] * per_x[0] + c->du[1] * per_x[1],
                                  c->dv[0] * per_x[0] + c->dv[1] * per_x[1],
                                  c->du[0] * per_y[0] + c->du[1] * per_y[1],
                                  c->dv[0] * per_y[0] + c->dv[1] * per_y[1]};
    }
}

/* A map's texels: vector v's is items[v & mask]. White without the map. */
typedef struct texels {
    int mask;
    gn_texel items[GN_PATCH_VECTORS];
} texels;

static void read_map(const gn_surface *s, gn_map map, const sites *at, bool with_alpha, texels *out)
{
    const gn_sampler *sampler = &s->item->material->maps[map];
    out->mask = sampler->texture ? -1 : 0;
    if (sampler->texture)
        gn_sample(&s->band->frame->scene->textures.items[sampler->texture - 1], sampler,
                  at->uvs[sampler->uv_set], s->vectors, with_alpha, out->items);
    else
        out->items[0] = (gn_texel){gn_v3_grey(gn_splat(1)), gn_splat(1)};
}

/* Of an attribute with four floats per vertex. */
static void interpolate_quads(const gn_surface *s, const float *quads, const sites *at,
                              gn_texel *restrict out)
{
    gn_vf corners[GN_PATCH_VECTORS][3][4];
    for (int v = 0; v < at->facets.distinct_count; v++)
        for (int k = 0; k < 3; k++)
            gn_gather4(quads, at->facets.distinct[v].vertices[k] << 2, corners[v][k]);
    gn_facets_deal(&at->facets, corners, sizeof *corners);
    for (int v = 0; v < s->vectors; v++) {
        gn_vf(*c)[4] = corners[v & at->facets.mask], mixed[4];
        for (int k = 0; k < 4; k++)
            mixed[k] = gn_weigh(at->weights[v], c[0][k], c[1][k], c[2][k]);
        out[v] = (gn_texel){{mixed[0], mixed[1], mixed[2]}, mixed[3]};
    }
}

static void color_from_position(gn_surface *s, const sites *at)
{
    const gn_geometry *geometry = &s->item->mesh->geometry;
    float low[3], size[3];
    gn_vec3_store(low, geometry->box.min);
    gn_vec3_store(size, gn_sub(geometry->box.max, geometry->box.min));
    for (int v = 0; v < s->vectors; v++) {
        gn_v3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = gn_v3_gather(geometry->positions, facet_at(at, v)->vertices[k]);
        const gn_v3 p = gn_v3_sub(gn_v3_weigh(at->weights[v], corners), gn_v3_splat(low));
        s->albedo[v] =
            gn_v3_mul(s->albedo[v], (gn_v3){gn_saturate(p.x / size[0]), gn_saturate(p.y / size[1]),
                                            gn_saturate(p.z / size[2])});
    }
}

static void load_albedo(gn_surface *restrict s, const sites *at, const float *colors)
{
    const gn_material *m = s->item->material;
    const bool blends = m->alpha_mode == GN_ALPHA_BLEND;
    const gn_v3 factor = gn_v3_rgb(m->color);
    texels t;
    read_map(s, GN_MAP_COLOR, at, blends, &t);
    for (int v = 0; v < s->vectors; v++)
        s->albedo[v] = gn_v3_mul(t.items[v & t.mask].rgb, factor);
    for (int v = 0; s->patch->layer > 0 && v < s->vectors; v++)
        s->alpha[v] = blends ? gn_saturate(t.items[v & t.mask].alpha * m->alpha) : gn_splat(1);
    if (colors)
        interpolate_quads(s, colors, at, t.items);
    for (int v = 0; colors && v < s->vectors; v++) {
        const gn_texel vertex = t.items[v];
        s->albedo[v] = gn_v3_mul(s->albedo[v], vertex.rgb);
        if (blends && s->patch->layer > 0)
            s->alpha[v] *= gn_saturate(vertex.alpha);
    }
    if (m->color_from_position)
        color_from_position(s, at);
}

GN_INLINE gn_v3 across(gn_v3 v, gn_v3 normal)
{
    return gn_v3_normalize(gn_v3_step(v, normal, -gn_v3_dot(v, normal)));
}

/* Of the front, like `unmapped` at this point. */
static void find_tangents(const gn_surface *s, const sites *at, gn_v3 *restrict tangents,
                          gn_v3 *restrict bitangents)
{
    const gn_item *item = s->item;
    const gn_vmask mirrored =
        gn_splati(-s->band->renderer->setup.draws.items[s->patch->draw].mirrored);
    if (item->mesh->tangents) {
        gn_texel given[GN_PATCH_VECTORS];
        interpolate_quads(s, item->mesh->tangents, at, given);
        for (int v = 0; v < s->vectors; v++)
            tangents[v] = gn_v3_scale(gn_matrix_vector(&item->to_camera, given[v].rgb),
                                      gn_splat(1 / item->scale));
        for (int v = 0; v < s->vectors; v++)
            tangents[v] = across(tangents[v], s->unmapped[v]);
        for (int v = 0; v < s->vectors; v++)
            bitangents[v] = gn_v3_negate_where((given[v].alpha < 0.0f) ^ mirrored,
                                               gn_v3_cross(s->unmapped[v], tangents[v]));
        return;
    }
    /* The ways in which u rises and, as a map's green points up, v falls. */
    for (int v = 0; v < s->vectors; v++) {
        const struct corner_uvs *c =
            &at->corners[item->material->maps[GN_MAP_NORMAL].uv_set][v & at->facets.mask];
        const gn_v3 *gradients = facet_at(at, v)->gradients;
        tangents[v] =
            across(gn_v3_step(gn_v3_scale(gradients[0], c->du[0]), gradients[1], c->du[1]),
                   s->unmapped[v]);
        bitangents[v] =
            across(gn_v3_step(gn_v3_scale(gradients[0], -c->dv[0]), gradients[1], -c->dv[1]),
                   s->unmapped[v]);
    }
}

static void map_normals(gn_surface *restrict s, const sites *at)
{
    gn_v3 tangents[GN_PATCH_VECTORS], bitangents[GN_PATCH_VECTORS];
    texels map;
    for (int v = 0; v < s->vectors; v++)
        s->unmapped[v] = gn_v3_negate_where(facet_at(at, v)->back, s->at.normal[v]);
    find_tangents(s, at, tangents, bitangents);
    read_map(s, GN_MAP_NORMAL, at, false, &map);
    const float scale = 2 * s->item->material->normal_scale;
    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 t = map.items[v].rgb;
        gn_v3 mapped = gn_v3_step(gn_v3_scale(tangents[v], (t.x - 0.5f) * scale), bitangents[v],
                                  (t.y - 0.5f) * scale);
        mapped = gn_v3_step(mapped, s->unmapped[v], gn_at_least(t.z * 2.0f - 1.0f, 0.01f));
        s->unmapped[v] = s->at.normal[v];
        s->at.normal[v] = gn_v3_negate_where(facet_at(at, v)->back, gn_v3_normalize(mapped));
    }
}

static bool same_map(const gn_sampler *a, const gn_sampler *b)
{
    return a->texture == b->texture && a->uv_set == b->uv_set && a->wrap_u == b->wrap_u &&
           a->wrap_v == b->wrap_v && !a->transformed && !b->transformed;
}

static void load_pbr(gn_surface *restrict s, const sites *at)
{
    const gn_material *m = s->item->material;
    texels map;
    read_map(s, GN_MAP_METAL_ROUGHNESS, at, m->specular_glossiness, &map);
    for (int v = 0; v < s->vectors; v++) {
        const gn_texel *t = &map.items[v & map.mask];
        gn_vf dielectric;
        if (m->specular_glossiness) {
            s->reflectance[v] = gn_v3_mul(t->rgb, gn_v3_rgb(m->specular_color));
            s->roughness[v] = gn_saturate(1.0f - t->alpha * (1 - m->roughness));
            dielectric = gn_saturate(1.0f - gn_v3_largest(s->reflectance[v]));
        } else {
            dielectric = gn_saturate(1.0f - t->rgb.z * m->metallic);
            s->reflectance[v] = gn_v3_mix(s->albedo[v], gn_v3_grey(gn_splat(0.04f)), dielectric);
            s->roughness[v] = gn_saturate(t->rgb.y * m->roughness);
        }
        s->diffuse[v] = gn_v3_scale(s->albedo[v], dielectric);
    }
    if (!same_map(&m->maps[GN_MAP_OCCLUSION], &m->maps[GN_MAP_METAL_ROUGHNESS]))
        read_map(s, GN_MAP_OCCLUSION, at, false, &map);
    for (int v = 0; v < s->vectors; v++)
        s->occlusion[v] = 1.0f + (map.items[v & map.mask].rgb.x - 1.0f) * m->occlusion_strength;
    read_map(s, GN_MAP_EMISSIVE, at, false, &map);
    for (int v = 0; v < s->vectors; v++)
        s->emissive[v] = gn_v3_mul(map.items[v & map.mask].rgb, gn_v3_rgb(m->emissive));
    if (has_map(m, GN_MAP_NORMAL))
        map_normals(s, at);
}

/* What glass lets through, it does not scatter. */
static void load_transmission(gn_surface *s, const sites *at, bool pbr)
{
    gn_v3 *scattered = pbr ? s->diffuse : s->albedo;
    texels map;
    if (pbr)
        read_map(s, GN_MAP_TRANSMISSION, at, false, &map);
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf share =
            (pbr ? map.items[v & map.mask].rgb.x : gn_splat(1)) * s->item->material->transmission;
        s->transmitted[v] = gn_v3_scale(scattered[v], share);
        scattered[v] = gn_v3_scale(scattered[v], 1.0f - share);
    }
}

static void load_corners(gn_surface *s, const sites *at)
{
    const gn_item *item = s->item;
    const bool smooth = item->mesh->normals && item->mesh->geometry.point_radius == 0;
    for (int k = 0; k < 3; k++) {
        gn_spots *corner = &s->corners[k];
        corner->has_eye = false;
        for (int v = 0; v < s->vectors; v++) {
            const gn_facet *f = facet_at(at, v);
            const gn_weights w = at->weights[v];
            s->weights[k][v] = k == 0 ? 1.0f - w.second - w.third : k == 1 ? w.second : w.third;
            corner->position[v] = gn_matrix_point(
                &item->to_camera, gn_v3_gather(item->mesh->geometry.positions, f->vertices[k]));
            corner->normal[v] = s->at.normal[v];
            if (smooth) {
                const gn_v3 normal = gn_matrix_vector(
                    &item->normals, gn_v3_gather(item->mesh->normals, f->vertices[k]));
                corner->normal[v] = gn_v3_negate_where(f->back, gn_v3_normalize(normal));
            }
        }
    }
}

void gn_surface_load(gn_surface *s)
{
    const gn_material *m = s->item->material;
    const unsigned sets = uv_sets_read(s);
    const bool pbr = is_pbr(s), gouraud = s->band->frame->settings.shading == GN_SHADING_GOURAUD;
    gn_patch_points(&s->band->receivers.lens, s->patch, s->at.position);
    gn_patch_smooth(s->patch, s->at.normal);
    s->at.has_eye = false;
    const float *colors = s->item->mesh->colors;
    sites at;
    at.facets.mask = at.facets.count = at.facets.distinct_count = 0;
    if (sets || colors || m->color_from_position || gouraud) {
        gn_facets_load(&at.facets, &s->band->renderer->setup, s->patch);
        gn_facets_deal(&at.facets, at.facets.items, sizeof *at.facets.items);
        for (int v = 0; v < s->vectors; v++)
            at.weights[v] = gn_facet_weights(facet_at(&at, v), s->at.position[v]);
    }
    GN_EACH_BIT (set, sets)
        interpolate_uvs(s, set, &at);
    load_albedo(s, &at, colors);
    if (pbr)
        load_pbr(s, &at);
    if (m->transmission > 0)
        load_transmission(s, &at, pbr);
    if (gouraud)
        load_corners(s, &at);
}
