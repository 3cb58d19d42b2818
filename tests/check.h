/* What every cmocka program needs: cmocka itself, two assertions, seeded numbers and a scratch
 * folder. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In place of cmocka's assert_float_equal, which lets NaN and infinity pass for any number. */
#undef assert_float_equal
#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *what,
                              int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("line %d: %s is %.17g, not %.17g", line, what, actual, expected);
}

static inline void assert_says(const char *message, const char *part)
{
    if (!strstr(message, part))
        fail_msg("\"%s\" does not say \"%s\"", message, part);
}

/* The next number from `low` up to `high`, by Knuth's MMIX generator. */
static inline double check_random(uint64_t *seed, double low, double high)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ((double)(*seed >> 11) / 0x1p53);
}

/* A group's set-up and tear-down: the tests run in a new folder, which is then removed. */
static inline int check_enter_scratch(void **state)
{
    static char folder[] = "/tmp/gnomon-test-XXXXXX";
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static inline int check_remove(const char *path, const struct stat *info, int type, struct FTW *at)
{
    (void)info, (void)type, (void)at;
    return remove(path);
}

static inline int check_leave_scratch(void **state)
{
    return nftw(*state, check_remove, 16, FTW_DEPTH | FTW_PHYS);
}

/* Writes a file, and makes the folders on its relative path. */
static inline void check_write_bytes(const char *path, const void *data, size_t size)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char folder[256];
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void check_write(const char *path, const char *text)
{
    check_write_bytes(path, text, strlen(text));
}
