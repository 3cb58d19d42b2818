/* The one parallel loop, on OpenMP. */
#pragma once

#include <stddef.h>

/* Threads, and an account of the time that they spent in loops. */
typedef struct gn_team {
    int threads;
    double loop_ms; /* on the clock */
    double busy_ms; /* summed over the threads */
} gn_team;

/* A team of `threads`, or for 0 of as many as the process is granted processors. */
gn_team gn_team_make(int threads);

/* `thread` is below the team's size and names scratch memory that the job may use. */
typedef void gn_job(void *context, size_t index, int thread);

/* Runs job 0 to count - 1, starting them in order, and returns when all are done. */
void gn_parallel(gn_team *team, size_t count, gn_job *job, void *context);

double gn_now_ms(void);
