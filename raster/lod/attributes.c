#include "raster/lod/attributes.h"

static size_t row_of(const gn_attributes *attributes, uint32_t vertex)
{
    return attributes->rows[vertex];
}

static gn_vf normal_of(const gn_attributes *attributes, uint32_t vertex)
{
    const float *normal = attributes->normals + 3 * (size_t)vertex;
    return (gn_vf){normal[0], normal[1], normal[2], 0};
}

static gn_vf color_of(const gn_attributes *attributes, uint32_t vertex)
{
    return gn_load(attributes->colors + 4 * row_of(attributes, vertex));
}

/* The rows are looked up last, since that is likely to miss the cache. */
static bool rows_equal(const gn_attributes *attributes, const float *table, size_t width,
                       uint32_t a, uint32_t b)
{
    return !table || !memcmp(table + width * row_of(attributes, a),
                             table + width * row_of(attributes, b), width * sizeof *table);
}

static bool is_mirrored(const gn_attributes *attributes, uint32_t vertex)
{
    return attributes->tangents && attributes->tangents[4 * row_of(attributes, vertex) + 3] < 0;
}

bool gn_attributes_share_chart(const gn_attributes *attributes, uint32_t a, uint32_t b)
{
    return rows_equal(attributes, attributes->uvs[0], 2, a, b) &&
           rows_equal(attributes, attributes->uvs[1], 2, a, b) &&
           is_mirrored(attributes, a) == is_mirrored(attributes, b);
}

bool gn_attributes_equal(const gn_attributes *attributes, uint32_t a, uint32_t b)
{
    return (!attributes->normals ||
            !gn_any(normal_of(attributes, a) != normal_of(attributes, b))) &&
           rows_equal(attributes, attributes->colors, 4, a, b) &&
           rows_equal(attributes, attributes->tangents, 4, a, b) &&
           gn_attributes_share_chart(attributes, a, b);
}

float gn_attributes_contrast(const gn_attributes *attributes, uint32_t a, uint32_t b)
{
    float contrast = 0;
    if (attributes->normals)
        contrast += gn_norm(normal_of(attributes, a) - normal_of(attributes, b));
    if (attributes->colors)
        contrast += gn_norm(color_of(attributes, a) - color_of(attributes, b));
    return contrast;
}

/* Finds the point of the triangle's plane that has the removed vertex's texture coordinates. */
static float slide_in(const float *uvs, const gn_attributes *attributes, const gn_replacement *r)
{
    const float *own = uvs + 2 * row_of(attributes, r->removed);
    float s[3], t[3];
    for (int k = 0; k < 3; k++) {
        const float *uv = uvs + 2 * row_of(attributes, r->corners[k]);
        s[k] = uv[0] - own[0];
        t[k] = uv[1] - own[1];
    }
    const float weights[3] = {s[1] * t[2] - s[2] * t[1], s[2] * t[0] - s[0] * t[2],
                              s[0] * t[1] - s[1] * t[0]};
    const float area = weights[0] + weights[1] + weights[2];
    if (area == 0) { /* as where a whole face takes one texel of a palette */
        const float *w = r->weights;
        const float off = fabsf(w[0] * s[0] + w[1] * s[1] + w[2] * s[2]) +
                          fabsf(w[0] * t[0] + w[1] * t[1] + w[2] * t[2]);
        return off < 0x1p-16f ? 0 : INFINITY;
    }
    const float slide = gn_norm(r->positions[0] * weights[0] + r->positions[1] * weights[1] +
                                r->positions[2] * weights[2]) /
                        fabsf(area);
    return slide < INFINITY ? slide : INFINITY; /* the coordinates may be NaN */
}

gn_attribute_loss gn_attributes_loss(const gn_attributes *attributes, const gn_replacement *r)
{
    gn_attribute_loss loss = {0};
    for (int set = 0; set < 2; set++) {
        const float slide =
            attributes->uvs[set] ? slide_in(attributes->uvs[set], attributes, r) : 0;
        loss.slide = GN_MAX(loss.slide, slide);
    }
    if (attributes->normals) {
        gn_vf blend = {0};
        for (int k = 0; k < 3; k++)
            blend += normal_of(attributes, r->corners[k]) * r->weights[k];
        const float length = gn_norm(blend);
        loss.normal = length > 0 ? gn_norm(blend / length - normal_of(attributes, r->removed)) : 2;
    }
    if (attributes->colors) {
        gn_vf difference = -color_of(attributes, r->removed);
        for (int k = 0; k < 3; k++)
            difference += color_of(attributes, r->corners[k]) * r->weights[k];
        const float largest = gn_highest(gn_abs(difference));
        loss.color = largest < 1 ? largest : 1;
    }
    return loss;
}
