/* How many processors this process may really use. */
#pragma once

/* The least of its affinity mask, its control groups' quotas and OMP_NUM_THREADS. */
int gn_processor_count(void);

/* The tightest quota, rounded up to whole processors, on the groups that the file `membership`
 * lists and on their ancestors, in a hierarchy of version 1 or 2 under `mount`. INT_MAX if none. */
int gn_processor_quota(const char *membership, const char *mount);
