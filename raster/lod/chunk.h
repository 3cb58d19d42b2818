/* A chunk of a mesh while it is being simplified: triangles that know their neighbours.
 *
 * A *vertex* here is a position. A *wedge* is a vertex with one set of attributes, so a vertex on a
 * seam has several (Hoppe, "Progressive meshes", 1996). Corner k of triangle t is corner 4t + k. */
#pragma once

#include "base/lanes.h"
#include "raster/clusters/clustering.h"
#include "raster/lod/rings.h"

/* Outside the kernels a vector has four lanes on every processor, so sums across them are safe. */
_Static_assert(GN_LANES == 4, "a vector holds one position");

#define GN_CHUNK_NONE UINT32_MAX

/* Some clusters that go into a chunk. */
typedef struct gn_chunk_part {
    const gn_clustering *clustering;
    uint32_t first, end;
    const float *deviations; /* as in gn_level; NULL for true clusters */
} gn_chunk_part;

typedef GN_ARRAY(gn_chunk_part) gn_chunk_parts;

typedef struct gn_chunk_vertex {
    uint32_t first_wedge;
    uint16_t valence; /* the number of its corners, unless it is locked */
    uint16_t barred;  /* as in gn_rings */
    bool locked;      /* it stays: it lies on a border, or has too many corners */
    bool on_seam;     /* it has several wedges */
    float deviation;  /* of the surface that has collapsed into it */
    float cost; /* the error that its collapse was last found to need; infinite if none will do */
    uint32_t changed_in; /* the latest batch of collapses that changed its triangles */
} gn_chunk_vertex;

typedef struct gn_wedge {
    uint32_t source; /* a vertex of the mesh's descriptor */
    uint32_t vertex;
    uint32_t next; /* of the same vertex, or GN_CHUNK_NONE */
} gn_wedge;

typedef struct gn_chunk_triangle {
    uint32_t vertices[3]; /* the first is GN_CHUNK_NONE once the triangle has collapsed */
    uint32_t wedges[3];
    uint8_t slots[3]; /* where each corner is in its vertex's fan */
} gn_chunk_triangle;
_Static_assert(sizeof(gn_chunk_triangle) == GN_TRIANGLE_WORDS * sizeof(uint32_t), "as in gn_rings");

/* The corners at one vertex that is not locked, in no particular order. */
typedef struct gn_fan {
    uint32_t corners[GN_MOST_VALENCE];
} gn_fan;

/* Zero it once, and use it for any number of chunks. */
typedef struct gn_chunk {
    gn_chunk_parts parts; /* the caller fills these in before loading */
    const gn_geometry_desc *desc;
    /* Lengths in a chunk are the mesh's times this power of two, so that no product of six of them
     * overflows. */
    double scale;
    GN_ARRAY(gn_vf) positions; /* these three have an item per vertex */
    GN_ARRAY(gn_chunk_vertex) vertices;
    GN_ARRAY(gn_fan) fans;
    GN_ARRAY(gn_wedge) wedges;
    /* The wedges' attributes. Normals and rows are copied, since the mesh's lie far apart. */
    gn_attributes attributes;
    GN_ARRAY(float) normals;
    GN_ARRAY(uint32_t) rows;
    GN_ARRAY(gn_chunk_triangle) triangles;
    uint32_t loaded_triangles, live_triangles;
    uint32_t free_count;      /* of vertices that were not locked when it was loaded */
    GN_ARRAY(uint32_t) words; /* scratch: at least two per vertex */
} gn_chunk;

/* The longest side of a chunk's box is below this, and at least half of it. */
#define GN_CHUNK_EXTENT 1024.0f

/* Joins the parts where their positions are equal. Both calls are false when memory runs out. */
bool gn_chunk_load(gn_chunk *chunk, const gn_geometry_desc *desc);

/* Makes clusters of the triangles that are left; see gn_level. The caller releases both results. */
bool gn_chunk_store(gn_chunk *chunk, gn_clustering *clustering, float **deviations);

void gn_chunk_release(gn_chunk *chunk);

/* Which corner of its triangle follows a corner after 1 or 2 steps. */
static inline uint32_t gn_corner_after(uint32_t corner, uint32_t steps)
{
    return 0x124U >> 2 * (corner % 4 + steps) & 3;
}

/* Adds a corner to the fan of a vertex, or locks the vertex if there is no room. */
static inline void gn_chunk_link(gn_chunk *chunk, uint32_t vertex, uint32_t corner)
{
    gn_chunk_vertex *v = &chunk->vertices.items[vertex];
    const uint32_t slot = v->valence % GN_MOST_VALENCE;
    v->locked |= v->valence++ >= GN_MOST_VALENCE;
    chunk->fans.items[vertex].corners[slot] = corner;
    chunk->triangles.items[corner / 4].slots[corner % 4] = (uint8_t)slot;
}
