/* Stretches that must clean up after themselves. Inside one, SIGINT, SIGTERM and SIGHUP are only
 * noted; they take effect when the last stretch ends. Any thread may open one. */
#pragma once

#include <stdbool.h>

void app_interrupts_hold(void);
bool app_interrupted(void);
void app_interrupts_release(void);
