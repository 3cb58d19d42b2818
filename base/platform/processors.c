#include "base/platform/processors.h"

#include "base/scalar.h"
#include "gnomon.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number at the start of a file, or the one after it. 0 for "max" or without the file. */
static long read_number(const char *folder, const char *name, bool second)
{
    char path[PATH_MAX], text[64] = "", *rest;
    FILE *file = NULL;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX)
        file = fopen(path, "re");
    if (!file)
        return 0;
    const long first = strtol(fgets(text, sizeof text, file) ? text : "", &rest, 10);
    fclose(file);
    return second ? strtol(rest, NULL, 10) : first;
}

static int folder_quota(const char *folder, bool unified)
{
    const long quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota <= 0)
        return INT_MAX;
    const long period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return period > 0 ? (int)GN_MIN((quota - 1) / period + 1, INT_MAX) : INT_MAX;
}

/* In a container the group's own folder is often missing, and its files lie at the top. */
static int group_quota(const char *mount, const char *group, bool unified)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%s%s%s/", mount, unified ? "" : "/cpu", group) >= PATH_MAX)
        return INT_MAX;
    int least = INT_MAX;
    for (char *slash; (slash = strrchr(folder + strlen(mount), '/'));) {
        *slash = '\0';
        const int quota = folder_quota(folder, unified);
        least = GN_MIN(least, quota);
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int gn_processor_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    int least = INT_MAX;
    /* Lines are "ID:CONTROLLERS:GROUP", and version 2 names no controllers: see cgroups(7). */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const bool unified = group && !*controllers;
        if (group && (unified || lists_cpu(controllers))) {
            const int quota = group_quota(mount, group, unified);
            least = GN_MIN(least, quota);
        }
    }
    fclose(file);
    return least;
}

int gn_processor_affinity(void)
{
    cpu_set_t sets[8192 / CPU_SETSIZE]; /* the most processors that Linux can be built for */
    return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
}

/* Job schedulers and `nproc` use this variable for a process's share, with or without OpenMP. */
static int count_environment(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    const long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 ? (int)GN_MIN(count, INT_MAX) : INT_MAX;
}

int gn_processor_count(void)
{
    const int quota = gn_processor_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    const int affinity = gn_processor_affinity(), asked = count_environment();
    return GN_MIN(GN_MIN(affinity, quota), GN_MIN(asked, GN_MAX_THREADS));
}

int gn_processor_current(void)
{
    return sched_getcpu();
}

/* Linux often starts or wakes a thread on the processor of the thread that asked, and may leave
 * the two there for many frames while another processor idles. */
void gn_processor_leave(int processor, int threads)
{
    cpu_set_t allowed, elsewhere;
    if (sched_getcpu() != processor || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) < threads)
        return;
    elsewhere = allowed;
    CPU_CLR(processor, &elsewhere);
    sched_setaffinity(0, sizeof elsewhere, &elsewhere);
    sched_setaffinity(0, sizeof allowed, &allowed);
}
