/* Every allocation of the library passes through here, so that tests can fail each in turn.
 * All return NULL or false when memory runs out or the size overflows. Release with free(). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* Vector loads may run this many bytes past the end of any block from this file. */
enum { GN_SLACK = 192 };

#define GN_COUNT(array) (sizeof(array) / sizeof *(array))

/* Uninitialised, aligned to a cache line, and on huge pages when large. */
void *gn_alloc(size_t count, size_t size);
void *gn_alloc_zero(size_t count, size_t size);

/* As gn_alloc, but a large block gets ordinary pages: at once for the first `populated` items, and
 * for the rest when they are touched. A virtual machine that hands its free huge pages back to the
 * host takes twice as long to fill hundreds of them. */
void *gn_alloc_populated(size_t count, size_t size, size_t populated);

/* Without slack or alignment, since a scene may hold millions of names. */
char *gn_copy_text(const char *text);

/* A growing array. `GN_ARRAY(int) list = {0};` is empty, and `free(list.items)` releases it. */
#define GN_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Visits the items. An empty array may have no pointer to add its count to. */
// NOLINTBEGIN(bugprone-macro-parentheses): `type` and `name` make a declaration
#define GN_EACH(type, name, array)                                                                 \
    for (type *name = (array)->items; name && name < (array)->items + (array)->count; name++)
// NOLINTEND(bugprone-macro-parentheses)

/* Makes room for `wanted` items in all, keeping those that are there. */
#define GN_RESERVE(array, wanted)                                                                  \
    gn_reserve(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items)

/* Sets the count; new items are uninitialised. */
#define GN_RESIZE(array, wanted) (GN_RESERVE(array, wanted) && ((array)->count = (wanted), true))

#define GN_PUSH(array, ...)                                                                        \
    (GN_RESERVE(array, (array)->count + 1) &&                                                      \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

bool gn_grow(void *items, size_t *capacity, size_t wanted, size_t size);

static inline bool gn_reserve(void *items, size_t *capacity, size_t wanted, size_t size)
{
    return wanted <= *capacity || gn_grow(items, capacity, wanted, size);
}

/* Scratch whose old content is not needed and whose items may need a cache line's alignment. */
#define GN_SCRATCH(array, wanted)                                                                  \
    (gn_scratch(&(array)->items, &(array)->capacity, wanted, sizeof *(array)->items) &&            \
     ((array)->count = (wanted), true))

bool gn_scratch(void *items, size_t *capacity, size_t wanted, size_t size);
