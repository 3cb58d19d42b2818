/* The material libraries of an OBJ file. */
#pragma once

#include "scenes/text.h"

typedef struct gn_mtl {
    GN_ARRAY(uint64_t) files; /* the hashes of their names */
    bool incomplete;          /* one of them is missing */
    GN_ARRAY(struct gn_mtl_entry) entries;
    bool sorted;
} gn_mtl;

/* Adds the materials of the files that an `mtllib` statement names to the scene. */
bool gn_mtl_load(gn_mtl *mtl, gn_reader *reader, gn_phrase names);

/* The last material of that name, or 0. */
gn_id gn_mtl_find(gn_mtl *mtl, gn_phrase name);

/* The material if there is just one, or 0. */
gn_id gn_mtl_only(const gn_mtl *mtl);

/* MTL cannot say whether a texture's alpha cuts out or blends, so this decodes the textures and
 * looks. Call it once the objects have been added. */
bool gn_mtl_finish(const gn_mtl *mtl, gn_reader *reader);

void gn_mtl_release(gn_mtl *mtl);
