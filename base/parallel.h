/* The one parallel loop, on OpenMP. */
#pragma once

#include <stddef.h>

/* Threads, and an account of the time that they spent in loops. */
typedef struct gn_team {
    int threads;
    double loop_ms;       /* on the clock */
    double busy_ms;       /* summed over the threads */
    struct gn_crew *crew; /* while in gn_team_run */
} gn_team;

/* A team of `threads`, or for 0 of as many as the process is granted processors. */
gn_team gn_team_make(int threads);

/* Calls `task` on this thread while the team's other threads stand by for its loops. A loop then
 * starts within a microsecond or so, and never waits for a thread that has none of its jobs. */
void gn_team_run(gn_team *team, void (*task)(void *context), void *context);

/* `thread` is below the team's size and names scratch memory that the job may use. */
typedef void gn_job(void *context, size_t index, int thread);

/* Runs job 0 to count - 1, starting them in order, and returns when all are done. A job that has
 * loops of its own needs a team of its own. */
void gn_parallel(gn_team *team, size_t count, gn_job *job, void *context);

double gn_now_ms(void);
