/* Points and lines have no size of their own. These give them one. */
#pragma once

#include "raster/geometry.h"

/* Half the side of a square that closes the gaps of a scanned surface, or that makes a dot of each
 * point where they are few. */
float gn_point_radius(const gn_geometry *cloud);

/* `ends` holds two vertices per line. */
float gn_line_radius(const float *positions, const uint32_t *ends, size_t line_count, gn_box box);

enum { GN_PRISM_VERTICES = 6, GN_PRISM_TRIANGLES = 6 };

/* Wraps line number `line` in an open, three-sided prism, and fills in that prism's share of each
 * array. A prism's vertex lies one radius along its normal from its parent, an end of the line. */
void gn_prism_make(const float *positions, const uint32_t *ends, size_t line, uint32_t *parents,
                   float *normals, uint32_t *indices);
