/* Works out how a patch's surface lies: what both shadows and shading need to know of it. */
#pragma once

#include "render/setup.h"
#include "shadow/fragment.h"

#define gn_patch_describe GN_FN(gn_patch_describe)
#define gn_patch_enclose GN_FN(gn_patch_enclose)

/* Triangles that have lately had a patch to themselves, by id. */
typedef struct gn_known {
    struct gn_known_face {
        uint32_t id;
        float normal[3], bend, relief;
    } faces[16];
} gn_known;

/* Fills in the bounds on its normals and its relief. A patch with `words` also gets its plane if it
 * has one, and otherwise GN_WORD_NORMAL. */
void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words, gn_known *known);

/* Fills in the centre and the radius. */
void gn_patch_enclose(gn_patch *patch, const gn_lens *lens);
