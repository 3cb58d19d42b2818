/* Normals for a scan that has none, without which it would be drawn as a mere outline. */
#pragma once

#include "raster/geometry.h"

/* Fewer points are separate dots rather than a surface. */
enum { GN_SURFACE_POINTS = 2000 };

/* A unit normal for each vertex, which may face either way. NULL when memory runs out. */
float *gn_point_normals(const gn_geometry *cloud, gn_team *team);
