/* A mesh as the rasterizer wants it: small, compact clusters that can be culled whole. */
#pragma once

#include "base/parallel.h"
#include "base/vec.h"

enum {
    GN_CLUSTER_TRIANGLES = 128,
    GN_CLUSTER_VERTICES = 128,
    GN_CLUSTER_POINTS = GN_CLUSTER_VERTICES / 4, /* each is drawn as a square */
};

/* Sixteen words, so that the culling kernel can load it in fours. */
typedef struct gn_cluster {
    float center[3]; /* of the box around its vertices, with a point's radius included */
    float radius;    /* of the sphere about `center` that holds them */
    float half[3];   /* the box's half-widths, rounded up */
    uint32_t first_triangle;
    /* Every face normal is within an angle of `axis` whose sine is `spread`. 2 where there is no
     * such cone under 90 degrees. */
    float axis[3];
    float spread;
    uint32_t triangle_count, first_vertex, vertex_count, unused;
} gn_cluster;

/* Each cluster owns a run of triangles and a run of vertices, so vertices on a border between
 * clusters are repeated. A point cloud has no `corners` or `bases`: vertex i makes triangles 2i
 * and 2i + 1. */
typedef struct gn_geometry {
    gn_cluster *clusters;
    uint32_t cluster_count, triangle_count, vertex_count;
    float *positions;   /* xyz per vertex */
    uint32_t *corners;  /* per triangle: three bytes, lowest first, that count from its base */
    uint32_t *bases;    /* per triangle: its cluster's first vertex */
    float point_radius; /* above 0 for a point cloud */
    gn_box box;
    /* Every edge, by position, is run as often one way as the other, and every shell encloses a
     * positive volume. From outside, back faces are then always hidden behind front faces.
     * Set by whoever knows that, after building; a refit clears it. */
    bool closed;
} gn_geometry;

typedef struct gn_geometry_desc {
    const float *positions; /* finite */
    uint32_t vertex_count;
    const uint32_t *indices; /* three per triangle, in range; NULL for a point cloud */
    uint32_t triangle_count;
    float point_radius;
} gn_geometry_desc;

/* `*sources` gets, for each vertex of the geometry, the vertex of `desc` that it came from; the
 * caller frees it. The result does not depend on the team. False when memory runs out. */
bool gn_geometry_build(gn_geometry *geometry, const gn_geometry_desc *desc, gn_team *team,
                       uint32_t **sources);

/* Brings the bounds up to date after `positions` changed. */
void gn_geometry_refit(gn_geometry *geometry, gn_team *team);

void gn_geometry_release(gn_geometry *geometry);

gn_box gn_box_around(const float *positions, size_t count);

/* A triangle's normal, at twice the length of its area. No finite float overflows it. */
static inline gn_vec3 gn_face_vector(const float *positions, const uint32_t vertices[3])
{
    const gn_vec3 a = gn_vec3_from(positions + 3 * (size_t)vertices[0]);
    const gn_vec3 b = gn_vec3_from(positions + 3 * (size_t)vertices[1]);
    const gn_vec3 c = gn_vec3_from(positions + 3 * (size_t)vertices[2]);
    return gn_cross(gn_sub(b, a), gn_sub(c, a));
}
