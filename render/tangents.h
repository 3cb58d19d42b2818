/* The directions along a surface in which its normal map is laid out. */
#pragma once

#include "render/facet.h"

#define gn_find_tangents GN_FN(gn_find_tangents)

/* Fills three columns with the tangents and three with the bitangents, across the shading
 * `normals`. Like those, they are the front's, reversed where the back is seen. */
void gn_find_tangents(const gn_item *item, const gn_facets *facets, const gn_v3 *normals,
                      gn_column *ways);
