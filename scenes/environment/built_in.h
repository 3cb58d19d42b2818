/* The environments that need no file. */
#pragma once

#include "scenes/environment/map.h"

enum { GN_STUDIO_AZIMUTH = 30 }; /* of the view that the studio is laid out for, in degrees */

extern const gn_environment_map gn_studio_map; /* printed by studio.c during the build */

/* The rows of "studio", "sky" or "skylight"; NULL for any other name. */
const gn_radiance_rows *gn_built_in_environment(const char *name);
