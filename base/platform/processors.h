/* How many processors this process may really use, and which one a thread is on. */
#pragma once

/* The least of its affinity mask, its control groups' quotas and OMP_NUM_THREADS. */
int gn_processor_count(void);

/* How many are in its affinity mask. */
int gn_processor_affinity(void);

/* The tightest quota, rounded up to whole processors, on the groups that the file `membership`
 * lists and on their ancestors, in a hierarchy of version 1 or 2 under `mount`. INT_MAX if none. */
int gn_processor_quota(const char *membership, const char *mount);

int gn_processor_current(void);

/* Moves the calling thread to another processor if it is on `processor`, and if it is allowed
 * enough of them for each of `threads` to have its own. Its affinity mask ends up as it was. */
void gn_processor_leave(int processor, int threads);
