/* Shades a block of a plain, flat surface at eight points only. Where the four on its sides agree
 * with the corners to a small part of an 8-bit step, the pixels are interpolated. */
#pragma once

#include "render/surface.h"

#define gn_sparse_suits GN_FN(gn_sparse_suits)
#define gn_sparse_begin GN_FN(gn_sparse_begin)
#define gn_sparse_end GN_FN(gn_sparse_end)

/* For a surface without shadows on it: whether nothing could hide between the points. */
bool gn_sparse_suits(const gn_surface *s);

/* Puts the points in the place of the surface's fragments. */
void gn_sparse_begin(gn_surface *s);

/* Takes their exposed colours, and puts the fragments back. Returns whether it has written the
 * block's RGBA bytes. */
bool gn_sparse_end(gn_surface *s, int32_t bytes[GN_BLOCK_PIXELS]);
