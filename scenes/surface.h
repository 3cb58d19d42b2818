/* Indexed triangles, and what follows from how they meet: normals, and whether they are closed.
 * A corner is an entry of `indices`. A place is a position that one or more vertices share. */
#pragma once

#include "base/parallel.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct gn_surface {
    const float *positions;
    uint32_t vertex_count;
    const uint32_t *indices;
    uint32_t triangle_count;
    bool distinct; /* known: no two vertices share a position */

    /* Filled in by gn_surface_link. The corners at place p, its fan, are those from
     * fan_corners[fan_starts[p]] up to the next place's. */
    uint32_t *places; /* of each vertex, in order of appearance; NULL if each has its own */
    uint32_t place_count;
    uint32_t *fan_starts, *fan_corners;
} gn_surface;

/* Does nothing the second time. Like all here, it returns false only when memory runs out. */
bool gn_surface_link(gn_surface *surface, gn_team *team);
void gn_surface_unlink(gn_surface *surface);

static inline uint32_t gn_surface_place(const gn_surface *surface, size_t corner)
{
    const uint32_t vertex = surface->indices[corner];
    return surface->places ? surface->places[vertex] : vertex;
}

/* As gn_geometry's `closed`. It links the surface if it has to. */
bool gn_surface_test_closed(gn_surface *surface, gn_team *team, bool *closed);

typedef struct gn_smoothing {
    float crease_angle; /* as in gn_mesh_desc */
    const float *given; /* per vertex, optional: normals to keep, or zero for none */
    /* Per triangle, optional: only faces of one group are smoothed, at any angle, and those of
     * group 0 are flat. Within GN_GROUP_BY_ANGLE the crease angle decides. */
    const uint32_t *groups;
} gn_smoothing;

#define GN_GROUP_BY_ANGLE UINT32_MAX

/* A vertex on a crease needs several normals, so copies of it follow the surface's vertices. */
typedef struct gn_normals {
    float *normals; /* of each vertex and copy; NULL, like the rest, if every face is flat */
    uint32_t vertex_count;
    uint32_t *parents; /* of each vertex and copy: the surface's vertex; NULL without copies */
    uint32_t *indices; /* in place of the surface's; NULL without copies */
} gn_normals;

bool gn_surface_make_normals(gn_surface *surface, const gn_smoothing *smoothing, gn_team *team,
                             gn_normals *normals);
void gn_normals_release(gn_normals *normals);

/* Whether the unit `normals` of the vertices say no more than the faces do. */
bool gn_surface_is_flat(const gn_surface *surface, const float *normals);
