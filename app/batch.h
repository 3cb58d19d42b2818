/* Takes every input of `gnomon render` through its frames. */
#pragma once

#include "plan.h"

/* Checks every output's name before any work. After that, an input that fails is reported and the
 * rest go on. Returns the gravest exit status. */
int app_batch_run(const app_plan *plan, const app_args *args);
