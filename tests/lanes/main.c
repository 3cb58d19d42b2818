/* Runs the lane tests unless the processor lacks their instruction set. This file is built without
 * that set, so that it can say so. */
#include "gnomon.h"

#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 }; /* as meson understands it */

int run_lane_tests(void);

int main(int argc, char **argv)
{
    for (gn_isa isa = GN_ISA_GENERIC; argc > 1 && gn_isa_name(isa); isa++) {
        if (strcmp(gn_isa_name(isa), argv[1]) != 0)
            continue;
        gn_renderer *renderer = gn_renderer_create(&(gn_renderer_desc){1, isa}, NULL);
        if (!renderer)
            return SKIPPED;
        gn_renderer_destroy(renderer);
    }
    return run_lane_tests() ? EXIT_FAILURE : EXIT_SUCCESS;
}
