/* Works out how a patch's surface lies: what both shadows and shading need to know of it. */
#pragma once

#include "render/setup.h"
#include "shadow/fragment.h"

#define gn_patch_describe GN_FN(gn_patch_describe)
#define gn_patch_describe_even GN_FN(gn_patch_describe_even)
#define gn_patch_enclose GN_FN(gn_patch_enclose)

/* For a patch on one triangle, fills in the normals. False if its shading normal varies. */
bool gn_patch_describe_even(gn_patch *patch, const gn_setup *setup);

/* Finds the plane, if there is one, and fills in the words from GN_WORD_NORMAL on with the patch's
 * bounds on them. An even patch needs none, unless it turns out not to be planar. */
void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words);

/* Fills in the centre and the radius. */
void gn_patch_enclose(gn_patch *patch, const gn_lens *lens);
