/* Errors are values: a function that fails describes why and returns false. */
#pragma once

#include "gnomon.h"

/* Fills in `err`, if any, whose old message may be among the arguments. The new one is made
 * printable, so it stays one line of UTF-8. */
__attribute__((format(printf, 3, 4))) void gn_error_set(gn_error *err, gn_status status,
                                                        const char *format, ...);

/* Puts context such as "hall.json:14: " in front of the message that `err` already holds. */
__attribute__((format(printf, 2, 3))) void gn_error_prefix(gn_error *err, const char *format, ...);

/* For `return GN_FAIL(...)`. Macros, so that readers and analysers alike see the false. */
#define GN_FAIL(err, status, ...) (gn_error_set(err, status, __VA_ARGS__), false)
#define GN_FAIL_MEMORY(err) GN_FAIL(err, GN_ERR_MEMORY, "out of memory")

/* For a public call's pointers: true if `pointer` is not NULL, or else an error that names both. */
#define GN_GIVEN(pointer, err)                                                                     \
    ((pointer) != NULL || GN_FAIL(err, GN_ERR_INPUT, "%s: %s is NULL", __func__, #pointer))
