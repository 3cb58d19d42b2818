/* What OBJ, PLY and STL files have in common: polygons whose corners pick their attributes from
 * tables. A reader fills one in, and gn_faces_finish makes the meshes and objects. */
#pragma once

#include "scenes/surface.h"
#include "scenes/text.h"

typedef enum gn_attribute { GN_POSITION, GN_NORMAL, GN_UV, GN_COLOR, GN_ATTRIBUTES } gn_attribute;

static inline size_t gn_attribute_width(gn_attribute attribute)
{
    return (size_t[]){3, 3, 2, 4}[attribute];
}

typedef struct gn_fan {
    size_t start, corner_count;
} gn_fan;

/* Triangles, three corners each. A line or a point is a triangle that repeats its last corner. */
typedef struct gn_corners {
    /* Each corner's row of a table. A list other than the positions' may be short or empty, which
     * stands for row 0. */
    GN_ARRAY(uint32_t) rows[GN_ATTRIBUTES];
    GN_ARRAY(gn_fan) fans; /* polygons of four corners or more; see scenes/polygon.h */
} gn_corners;

typedef struct gn_corner {
    uint32_t rows[GN_ATTRIBUTES];
} gn_corner;

/* Adds a polygon, or for one or two corners a point or a line. False when memory runs out. */
bool gn_corners_add(gn_corners *list, const gn_corner *corners, size_t count);
bool gn_corners_append(gn_corners *list, const gn_corners *more);
void gn_corners_release(gn_corners *list);

/* Consecutive corners with the same properties. It lasts until the next one starts. */
typedef struct gn_run {
    size_t start;
    gn_primitive primitive;
    gn_id material;     /* 0: plain light grey, or white under vertex colours */
    uint32_t smoothing; /* a group as in gn_smoothing */
    uint32_t object;    /* runs with the same number and the same name form an object */
    gn_phrase name;
} gn_run;

typedef struct gn_faces {
    struct gn_table {
        float *values; /* as in gn_mesh_desc, but colours are in sRGB; NULL if there is none */
        size_t count;
        /* Corners pick their rows, and row 0 is for those that name none. Otherwise there is a row
         * for each position. */
        bool picked;
    } tables[GN_ATTRIBUTES];
    double *precise; /* xyz, in place of the positions' `values` */
    gn_vec3 origin;
    /* Without corners the positions are taken in order, and the runs count positions. */
    gn_corners corners;
    GN_ARRAY(gn_run) runs;
} gn_faces;

/* Allocates a table of `count` rows. Row 0 of a picked table comes on top, and is filled in. */
bool gn_faces_add_table(gn_faces *faces, gn_attribute attribute, size_t count, bool picked,
                        gn_error *err);
bool gn_faces_add_positions(gn_faces *faces, size_t count, bool precise, gn_error *err);
void gn_faces_drop_table(gn_faces *faces, gn_attribute attribute);

/* Brings colours and alphas from 0..1, 0..255 or 0..65535, whichever they fit, to 0..1; `bytes`
 * rules out the first. Alphas that are all 0 mean nothing and become 1. True if any is below 1. */
bool gn_faces_scale_colors(gn_faces *faces, bool bytes);

/* Makes the positions floats about `origin` and the colours linear, cuts up concave polygons, and
 * pads the corners' lists. The first step of gn_faces_finish. */
bool gn_faces_prepare(gn_faces *faces, gn_team *team, gn_error *err);

bool gn_faces_finish(gn_faces *faces, gn_reader *reader);
void gn_faces_release(gn_faces *faces);

/* The look of a surface that its file says nothing about. */
gn_material gn_plain_material(float grey);

#define GN_PLAIN_GREY 0.5F
