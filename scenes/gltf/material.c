/* Materials, textures and images (sections 3.8 and 3.9), with their extensions. */
#include "base/scalar.h"
#include "scenes/gltf/gltf.h"

#include <float.h>
#include <stdio.h>

enum { NEAREST = 9728, CLAMP_TO_EDGE = 33071, MIRRORED_REPEAT = 33648 };

typedef struct draft {
    gn_material material;
    gn_gltf_material *result;
} draft;

static gn_id queue_image(gn_item image, bool linear)
{
    gn_gltf *gltf = image.gltf;
    gn_bytes *bytes = &gltf->images[image.index];
    const char *uri = gn_item_text(image, "uri", NULL);
    const char *path = NULL;
    if (!bytes->data)
        *bytes = uri ? gn_gltf_uri(image, uri, &path)
                     : gn_gltf_view(gn_item_require(image, "bufferView", "bufferViews"));
    if (gltf->failed)
        return 0;
    char label[32];
    snprintf(label, sizeof label, "images[%zu]", image.index);
    const gn_id id = gn_reader_texture(
        gltf->reader,
        &(gn_texture_request){.image = {path ? path : label, *bytes}, .linear = linear});
    gn_item_check(image, id != 0);
    return id;
}

static gn_wrap read_wrap(gn_item sampler, const char *key)
{
    const size_t mode = gn_item_size(sampler, key, 0);
    if (mode == CLAMP_TO_EDGE)
        return GN_WRAP_CLAMP;
    return mode == MIRRORED_REPEAT ? GN_WRAP_MIRROR : GN_WRAP_REPEAT;
}

/* Scales, then turns counter-clockwise as seen with v pointing down, then offsets. */
static void read_uv_transform(gn_item transform, gn_sampler *sampler)
{
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    gn_item_numbers(transform, "offset", offset, 2);
    gn_item_numbers(transform, "scale", scale, 2);
    const double degrees = gn_item_number(transform, "rotation", 0) * (180 / GN_PI);
    const double cosine = gn_cos(degrees), sine = gn_sin(degrees);
    const float matrix[2][3] = {
        {(float)(cosine * scale[0]), (float)(sine * scale[1]), (float)offset[0]},
        {(float)(-sine * scale[0]), (float)(cosine * scale[1]), (float)offset[1]},
    };
    memcpy(sampler->uv_matrix, matrix, sizeof matrix);
    sampler->transformed = true;
}

/* A mesh holds two sets, which need not be the file's first two. -1 if both are taken. */
static int uv_slot(gn_gltf_material *result, size_t set)
{
    for (size_t slot = 0; slot < result->uv_set_count; slot++)
        if (result->uv_sets[slot] == set)
            return (int)slot;
    if (result->uv_set_count == GN_COUNT(result->uv_sets))
        return -1;
    result->uv_sets[result->uv_set_count] = set;
    return (int)result->uv_set_count++;
}

static void leave_out(gn_item info, const char *key, const char *reason)
{
    gn_gltf *gltf = info.gltf;
    gn_item_check(gltf->root,
                  gn_reader_warn(gltf->reader, "materials[%zu]: %s %s", info.index, key, reason));
}

/* Returns the textureInfo, which may hold a strength. */
static gn_item read_map(draft *d, gn_map map, gn_item owner, const char *key)
{
    const gn_item info = gn_item_object(owner, key);
    if (!info.json)
        return info;
    const gn_item texture = gn_item_require(info, "index", "textures");
    const gn_item webp = gn_item_extension(texture, "EXT_texture_webp");
    const gn_item image = gn_item_follow(webp.json ? webp : texture, "source", "images");
    const gn_item sampler = gn_item_follow(texture, "sampler", "samplers");
    const gn_item transform = gn_item_extension(info, "KHR_texture_transform");
    const int slot =
        uv_slot(d->result, gn_item_size(transform, "texCoord", gn_item_size(info, "texCoord", 0)));
    if (owner.gltf->failed)
        return info;
    if (!image.json || slot < 0) {
        leave_out(info, key, image.json ? "needs a third set of UVs" : "has no readable image");
        return info;
    }

    const bool srgb = map == GN_MAP_COLOR || map == GN_MAP_EMISSIVE ||
                      (map == GN_MAP_METAL_ROUGHNESS && d->material.specular_glossiness);
    gn_sampler *out = &d->material.maps[map];
    out->texture = queue_image(image, !srgb);
    out->uv_set = slot;
    out->wrap_u = read_wrap(sampler, "wrapS");
    out->wrap_v = read_wrap(sampler, "wrapT");
    out->nearest = gn_item_size(sampler, "magFilter", 0) == NEAREST;
    if (transform.json)
        read_uv_transform(transform, out);
    return info;
}

/* Exporters stray a little outside the ranges, which viewers forgive. */
static float unit(double value)
{
    return (float)GN_CLAMP(value, 0, 1);
}

static float read_factor(gn_item item, const char *key, double fallback)
{
    return unit(gn_item_number(item, key, fallback));
}

static gn_rgb read_rgb(gn_item item, const char *key, double fallback, double gain)
{
    double rgb[3] = {fallback, fallback, fallback};
    gn_item_numbers(item, key, rgb, 3);
    for (int i = 0; i < 3; i++)
        rgb[i] = GN_CLAMP(rgb[i] * gain, 0, FLT_MAX);
    return (gn_rgb){(float)rgb[0], (float)rgb[1], (float)rgb[2]};
}

static void read_color(draft *d, gn_item owner, const char *factor, const char *texture)
{
    double rgba[4] = {1, 1, 1, 1};
    gn_item_numbers(owner, factor, rgba, 4);
    d->material.color = (gn_rgb){unit(rgba[0]), unit(rgba[1]), unit(rgba[2])};
    d->material.alpha = d->material.alpha_mode == GN_ALPHA_OPAQUE ? 1 : unit(rgba[3]);
    read_map(d, GN_MAP_COLOR, owner, texture);
}

static void read_metallic_roughness(draft *d, gn_item pbr)
{
    read_color(d, pbr, "baseColorFactor", "baseColorTexture");
    if (d->material.unlit)
        return;
    d->material.metallic = read_factor(pbr, "metallicFactor", 1);
    d->material.roughness = read_factor(pbr, "roughnessFactor", 1);
    read_map(d, GN_MAP_METAL_ROUGHNESS, pbr, "metallicRoughnessTexture");
}

static void read_specular_glossiness(draft *d, gn_item pbr)
{
    read_color(d, pbr, "diffuseFactor", "diffuseTexture");
    d->material.specular_glossiness = true;
    d->material.specular_color = read_rgb(pbr, "specularFactor", 1, 1);
    d->material.roughness = 1 - read_factor(pbr, "glossinessFactor", 1);
    read_map(d, GN_MAP_METAL_ROUGHNESS, pbr, "specularGlossinessTexture");
}

static void read_lit_details(draft *d, gn_item item)
{
    gn_material *m = &d->material;
    const gn_item strength = gn_item_extension(item, "KHR_materials_emissive_strength");
    const gn_item glass = gn_item_extension(item, "KHR_materials_transmission");
    m->normal_scale =
        (float)gn_item_number(read_map(d, GN_MAP_NORMAL, item, "normalTexture"), "scale", 1);
    m->occlusion_strength =
        read_factor(read_map(d, GN_MAP_OCCLUSION, item, "occlusionTexture"), "strength", 1);

    /* A map under a factor of zero would be decoded for nothing. */
    m->emissive =
        read_rgb(item, "emissiveFactor", 0, gn_item_number(strength, "emissiveStrength", 1));
    if (m->emissive.r + m->emissive.g + m->emissive.b > 0)
        read_map(d, GN_MAP_EMISSIVE, item, "emissiveTexture");
    m->transmission = read_factor(glass, "transmissionFactor", 0);
    if (m->transmission > 0)
        read_map(d, GN_MAP_TRANSMISSION, glass, "transmissionTexture");
}

/* An absent item gives the specification's default material. */
static void read_material(gn_item item, gn_gltf_material *result)
{
    static const char *const alpha_modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    draft d = {gn_material_default(), result};
    d.material.alpha_mode = (gn_alpha_mode)gn_item_choice(item, "alphaMode", alpha_modes);
    d.material.alpha_cutoff = read_factor(item, "alphaCutoff", 0.5);
    d.material.double_sided = gn_item_flag(item, "doubleSided");
    d.material.unlit = gn_item_extension(item, "KHR_materials_unlit").json != NULL;

    const gn_item glossy = gn_item_extension(item, "KHR_materials_pbrSpecularGlossiness");
    if (glossy.json && !d.material.unlit)
        read_specular_glossiness(&d, glossy);
    else
        read_metallic_roughness(&d, gn_item_object(item, "pbrMetallicRoughness"));
    if (!d.material.unlit)
        read_lit_details(&d, item);
    if (item.gltf->failed)
        return;
    result->normal_mapped = d.material.maps[GN_MAP_NORMAL].texture != 0;
    result->id =
        gn_scene_add_material(item.gltf->reader->scene, &d.material, item.gltf->reader->err);
    gn_item_check(item, result->id != 0);
}

const gn_gltf_material *gn_gltf_read_material(gn_item primitive)
{
    gn_gltf *gltf = primitive.gltf;
    const gn_item item = gn_item_follow(primitive, "material", "materials");
    gn_gltf_material *material = &gltf->materials[item.json ? item.index + 1 : 0];
    if (!material->id && !gltf->failed)
        read_material(item, material);
    return material;
}
