#include "scenes/tilt.h"

#include "base/scalar.h"
#include "base/spans.h"

#include <string.h>

typedef struct measuring {
    gn_tilt *tilts;
    const gn_geometry *geometry;
    const float *normals;
} measuring;

static int16_t to_octahedron(double own, double fold, double scale)
{
    const double value = (own + copysign(fold, own)) * scale;
    return (int16_t)(value + copysign(0.5, value));
}

static uint16_t upper_half(double value)
{
    const float narrow = (float)GN_MIN(value, 1e38);
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return (uint16_t)((bits + 0xffff) >> 16);
}

static gn_tilt tilt_of(const measuring *m, const uint32_t vertices[3])
{
    const gn_vec3 face = gn_face_vector(m->geometry->positions, vertices);
    const double size = fabs(face.x) + fabs(face.y) + fabs(face.z),
                 fold = (fabs(face.z) - face.z) / 2;
    const double scale = size > 0 ? INT16_MAX / size : 0;
    gn_tilt tilt = {to_octahedron(face.x, fold, scale), to_octahedron(face.y, fold, scale), 0, 0};
    if (!m->normals)
        return tilt;
    gn_vec3 points[3], normals[3];
    for (int k = 0; k < 3; k++) {
        points[k] = gn_vec3_from(m->geometry->positions + 3 * (size_t)vertices[k]);
        normals[k] = gn_vec3_from(m->normals + 3 * (size_t)vertices[k]);
    }
    const gn_vec3 unit = gn_normalize(face);
    double bend = 0, bulge = 0;
    for (int k = 0; k < 3; k++) {
        const gn_vec3 apart = gn_sub(normals[k], unit),
                      edge = gn_sub(points[(k + 1) % 3], points[k]);
        const double heights =
            fabs(gn_dot(edge, normals[k])) + fabs(gn_dot(edge, normals[(k + 1) % 3]));
        bend = GN_MAX(bend, gn_dot(apart, apart));
        bulge = GN_MAX(bulge, heights);
    }
    tilt.bend = upper_half(sqrt(bend));
    tilt.relief = upper_half(bulge / 3); /* the products of two weights add up to a third at most */
    return tilt;
}

static void measure_span(void *context, size_t begin, size_t end)
{
    const measuring *m = context;
    for (size_t t = begin; t < end; t++) {
        const uint32_t corners = m->geometry->corners[t], base = m->geometry->bases[t];
        m->tilts[t] =
            tilt_of(m, (const uint32_t[]){base + (corners & 255), base + (corners >> 8 & 255),
                                          base + (corners >> 16)});
    }
}

void gn_tilts_measure(gn_tilt *tilts, const gn_geometry *geometry, const float *normals,
                      gn_team *team)
{
    gn_parallel_spans(team, geometry->triangle_count, measure_span,
                      &(measuring){tilts, geometry, normals});
}
