/* Interpolates a patch's attributes and reads its textures. */
#include "render/surface.h"

#include "base/vec.h"
#include "render/normals.h"
#include "render/sample.h"
#include "render/tangents.h"

/* A patch's fragments on their triangles, and in their textures. */
typedef struct sites {
    gn_facets facets;
    gn_map located; /* the map that `taps` were found for, or GN_MAP_COUNT */
    gn_taps taps;
} sites;

static bool has_map(const gn_material *material, gn_map map)
{
    return material->maps[map].texture != 0;
}

static const gn_texture *texture_of(const gn_surface *s, gn_map map)
{
    return &s->band->frame->scene->textures.items[s->item->material->maps[map].texture - 1];
}

static bool shares_taps(const gn_surface *s, gn_map map, gn_map other)
{
    if (other == GN_MAP_COUNT || !has_map(s->item->material, map) ||
        !has_map(s->item->material, other))
        return false;
    const gn_sampler *a = &s->item->material->maps[map], *b = &s->item->material->maps[other];
    return map == other ||
           (texture_of(s, map)->width == texture_of(s, other)->width &&
            texture_of(s, map)->height == texture_of(s, other)->height && a->uv_set == b->uv_set &&
            a->wrap_u == b->wrap_u && a->wrap_v == b->wrap_v && a->nearest == b->nearest &&
            !a->transformed && !b->transformed);
}

/* Finds a map's texels, and sends for them. */
static void locate(const gn_surface *s, gn_map map, sites *at)
{
    const gn_sampler *sampler = &s->item->material->maps[map];
    if (!sampler->texture || shares_taps(s, map, at->located))
        return;
    gn_uv uvs[GN_PATCH_VECTORS];
    gn_facets_map(&at->facets, s->item->mesh->uvs[sampler->uv_set], uvs);
    gn_taps_locate(&at->taps, texture_of(s, map), sampler, uvs, s->vectors);
    gn_taps_prefetch(&at->taps, texture_of(s, map));
    at->located = map;
}

static bool is_pbr(const gn_surface *s)
{
    return s->band->frame->settings.shading == GN_SHADING_PBR && !s->item->material->unlit;
}

/* Maps are read in this order. */
static const gn_map ORDER[] = {GN_MAP_COLOR,    GN_MAP_METAL_ROUGHNESS, GN_MAP_OCCLUSION,
                               GN_MAP_EMISSIVE, GN_MAP_NORMAL,          GN_MAP_TRANSMISSION};

/* The other texture that will next be read with the same taps, if any. */
static const gn_texture *texture_after(const gn_surface *s, gn_map map)
{
    bool passed = false;
    for (size_t i = 0; is_pbr(s) && i < GN_COUNT(ORDER); i++) {
        if (passed && has_map(s->item->material, ORDER[i]) &&
            texture_of(s, ORDER[i]) != texture_of(s, map))
            return shares_taps(s, map, ORDER[i]) ? texture_of(s, ORDER[i]) : NULL;
        passed |= ORDER[i] == map;
    }
    return NULL;
}

/* A map's channels: vector v's are at v & mask. White without the map. */
typedef struct texels {
    int mask;
    gn_column channels[4];
} texels;

GN_INLINE gn_vf channel(const texels *t, int which, int v)
{
    return t->channels[which][v & t->mask];
}

GN_INLINE gn_v3 rgb(const texels *t, int v)
{
    return (gn_v3){channel(t, 0, v), channel(t, 1, v), channel(t, 2, v)};
}

static void read_map(const gn_surface *s, gn_map map, sites *at, unsigned channels, texels *out)
{
    out->mask = has_map(s->item->material, map) ? -1 : 0;
    for (int c = 0; c < 4; c++)
        out->channels[c][0] = gn_splat(1);
    if (!out->mask)
        return;
    locate(s, map, at);
    gn_taps_read(&at->taps, texture_of(s, map), texture_after(s, map), channels, out->channels);
}

static void color_from_position(gn_surface *s, const sites *at)
{
    const gn_geometry *geometry = &s->item->mesh->geometry;
    float low[3], size[3];
    gn_vec3_store(low, geometry->box.min);
    gn_vec3_store(size, gn_sub(geometry->box.max, geometry->box.min));
    gn_column places[3];
    gn_facets_interpolate(&at->facets, geometry->positions, 3, places);
    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 p = gn_v3_sub(gn_columns_get(places, v), gn_v3_splat(low));
        s->albedo[v] =
            gn_v3_mul(s->albedo[v], (gn_v3){gn_saturate(p.x / size[0]), gn_saturate(p.y / size[1]),
                                            gn_saturate(p.z / size[2])});
    }
}

static void load_albedo(gn_surface *restrict s, sites *at, texels *restrict t)
{
    const gn_material *m = s->item->material;
    const float *colors = s->item->mesh->colors;
    const bool blends = m->alpha_mode == GN_ALPHA_BLEND;
    const gn_v3 factor = gn_v3_rgb(m->color);
    read_map(s, GN_MAP_COLOR, at, blends ? GN_RGB | GN_ALPHA : GN_RGB, t);
    for (int v = 0; v < s->vectors; v++)
        s->albedo[v] = gn_v3_mul(rgb(t, v), factor);
    for (int v = 0; s->patch->layer > 0 && v < s->vectors; v++)
        s->alpha[v] = blends ? gn_saturate(channel(t, 3, v) * m->alpha) : gn_splat(1);
    if (colors)
        gn_facets_interpolate(&at->facets, colors, 4, t->channels);
    for (int v = 0; colors && v < s->vectors; v++) {
        s->albedo[v] = gn_v3_mul(s->albedo[v], gn_columns_get(t->channels, v));
        if (blends && s->patch->layer > 0)
            s->alpha[v] *= gn_saturate(t->channels[3][v]);
    }
    if (m->color_from_position)
        color_from_position(s, at);
}

static void map_normals(gn_surface *restrict s, sites *at, texels *restrict map)
{
    gn_column ways[6];
    locate(s, GN_MAP_NORMAL, at);
    gn_find_tangents(s->item, &at->facets, s->at.normal, ways);
    read_map(s, GN_MAP_NORMAL, at, GN_RGB, map);
    const float scale = 2 * s->item->material->normal_scale;
    for (int v = 0; v < s->vectors; v++) {
        const gn_v3 t = gn_columns_get(map->channels, v);
        const gn_v3 aside = gn_v3_step(gn_v3_scale(gn_columns_get(ways, v), (t.x - 0.5f) * scale),
                                       gn_columns_get(ways + 3, v), (t.y - 0.5f) * scale);
        s->unmapped[v] = s->at.normal[v];
        s->at.normal[v] = gn_v3_step(aside, s->unmapped[v], gn_at_least(t.z * 2.0f - 1.0f, 0.01f));
    }
    for (int v = 0; v < s->vectors; v++)
        s->at.normal[v] = gn_v3_normalize(s->at.normal[v]);
}

static void load_pbr(gn_surface *restrict s, sites *at, texels *restrict map)
{
    const gn_material *m = s->item->material;
    const bool packed =
        m->maps[GN_MAP_OCCLUSION].texture == m->maps[GN_MAP_METAL_ROUGHNESS].texture &&
        shares_taps(s, GN_MAP_OCCLUSION, GN_MAP_METAL_ROUGHNESS);
    read_map(s, GN_MAP_METAL_ROUGHNESS, at,
             m->specular_glossiness ? GN_RGB | GN_ALPHA
             : packed               ? GN_RGB
                                    : GN_GREEN | GN_BLUE,
             map);
    for (int v = 0; v < s->vectors; v++) {
        gn_vf dielectric;
        if (m->specular_glossiness) {
            s->reflectance[v] = gn_v3_mul(rgb(map, v), gn_v3_rgb(m->specular_color));
            s->roughness[v] = gn_saturate(1.0f - channel(map, 3, v) * (1 - m->roughness));
            dielectric = gn_saturate(1.0f - gn_v3_largest(s->reflectance[v]));
        } else {
            dielectric = gn_saturate(1.0f - channel(map, 2, v) * m->metallic);
            s->reflectance[v] = gn_v3_mix(s->albedo[v], gn_v3_grey(gn_splat(0.04f)), dielectric);
            s->roughness[v] = gn_saturate(channel(map, 1, v) * m->roughness);
        }
        s->diffuse[v] = gn_v3_scale(s->albedo[v], dielectric);
    }
    if (!packed)
        read_map(s, GN_MAP_OCCLUSION, at, GN_RED, map);
    s->glow_mask = has_map(m, GN_MAP_OCCLUSION) || has_map(m, GN_MAP_EMISSIVE) ? -1 : 0;
    const int glows = s->glow_mask ? s->vectors : 1;
    for (int v = 0; v < glows; v++)
        s->occlusion[v] = 1.0f + (channel(map, 0, v) - 1.0f) * m->occlusion_strength;
    read_map(s, GN_MAP_EMISSIVE, at, GN_RGB, map);
    for (int v = 0; v < glows; v++)
        s->emissive[v] = gn_v3_mul(rgb(map, v), gn_v3_rgb(m->emissive));
    if (has_map(m, GN_MAP_NORMAL))
        map_normals(s, at, map);
}

/* What glass lets through, it does not scatter. */
static void load_transmission(gn_surface *s, sites *at, bool pbr, texels *map)
{
    gn_v3 *scattered = pbr ? s->diffuse : s->albedo;
    if (pbr)
        read_map(s, GN_MAP_TRANSMISSION, at, GN_RED, map);
    for (int v = 0; v < s->vectors; v++) {
        const gn_vf share =
            (pbr ? channel(map, 0, v) : gn_splat(1)) * s->item->material->transmission;
        s->transmitted[v] = gn_v3_scale(scattered[v], share);
        scattered[v] = gn_v3_scale(scattered[v], 1.0f - share);
    }
}

static void load_corners(gn_surface *s, const gn_facets *facets)
{
    const gn_item *item = s->item;
    const bool smooth = item->mesh->normals && item->mesh->tilts;
    for (int k = 0; k < 3; k++) {
        gn_column values[6];
        for (int d = 0; d < facets->distinct; d++) {
            const gn_vi vertex = facets->vertices[d][k];
            gn_columns_set(values, d,
                           gn_matrix_point(&item->to_camera,
                                           gn_v3_gather(item->mesh->geometry.positions, vertex)));
            if (smooth)
                gn_columns_set(values + 3, d,
                               gn_v3_normalize(gn_matrix_vector(
                                   &item->normals, gn_v3_gather(item->mesh->normals, vertex))));
        }
        gn_facets_deal(facets, values, smooth ? 6 : 3);
        gn_spots *corner = &s->corners[k];
        corner->has_eye = false;
        for (int v = 0; v < s->vectors; v++) {
            const gn_weights w = facets->weights[v];
            s->weights[k][v] = k == 0 ? 1.0f - w.second - w.third : k == 1 ? w.second : w.third;
            corner->position[v] = gn_columns_get(values, v);
            corner->normal[v] =
                smooth ? gn_v3_negate_where(facets->back[v], gn_columns_get(values + 3, v))
                       : s->at.normal[v];
        }
    }
}

static bool is_textured(const gn_surface *s)
{
    for (gn_map map = 0; map < (is_pbr(s) ? GN_MAP_COUNT : 1); map++)
        if (has_map(s->item->material, map))
            return true;
    return false;
}

bool gn_surface_is_uniform(const gn_surface *s)
{
    return !is_textured(s) && !s->item->mesh->colors && !s->item->material->color_from_position &&
           s->band->frame->settings.shading != GN_SHADING_GOURAUD;
}

void gn_surface_load(gn_surface *s)
{
    const gn_setup *setup = &s->band->renderer->setup;
    const bool pbr = is_pbr(s), lit = s->beam_count > 0, placed = (lit || pbr) && !s->sparse;
    sites at;
    at.located = GN_MAP_COUNT;
    if (!gn_surface_is_uniform(s) || (placed && gn_patch_is_smooth(s->patch)))
        gn_facets_find(&at.facets, setup, s->patch, is_textured(s));
    locate(s, GN_MAP_COLOR, &at);
    if (placed) {
        gn_patch_points(&s->band->receivers.lens, s->patch, s->at.position);
        gn_patch_smooth(setup, s->patch, &at.facets, s->at.normal);
    }
    s->at.has_eye = false;
    texels map;
    load_albedo(s, &at, &map);
    if (pbr)
        load_pbr(s, &at, &map);
    if (s->item->material->transmission > 0)
        load_transmission(s, &at, pbr, &map);
    if (lit && s->band->frame->settings.shading == GN_SHADING_GOURAUD)
        load_corners(s, &at.facets);
}
