/* Works out how a patch's surface lies: what both shadows and shading need to know of it. */
#pragma once

#include "render/setup.h"
#include "shadow/fragment.h"

#define gn_patch_describe GN_FN(gn_patch_describe)
#define gn_patch_describe_flat GN_FN(gn_patch_describe_flat)
#define gn_patch_enclose GN_FN(gn_patch_enclose)

/* Fills in the words from GN_WORD_NORMAL on, and the patch's bounds on them. */
void gn_patch_describe(gn_patch *patch, const gn_setup *setup, int32_t *words);

/* The same for a patch without words. False if its triangle's shading normal varies. */
bool gn_patch_describe_flat(gn_patch *patch, const gn_setup *setup);

/* Fills in the centre and the radius. */
void gn_patch_enclose(gn_patch *patch, const gn_lens *lens);
