/* Works out how a patch's surface lies: what both shadows and shading need to know of it. */
#pragma once

#include "render/setup.h"
#include "shadow/fragment.h"

#define gn_patch_describe GN_FN(gn_patch_describe)
#define gn_patch_enclose GN_FN(gn_patch_enclose)

/* Fills in the bounds on its normals and its relief. A patch with `words` also gets its plane if it
 * has one, and otherwise GN_WORD_NORMAL. */
void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words);

/* Fills in the centre and the radius. */
void gn_patch_enclose(gn_patch *patch, const gn_lens *lens);
