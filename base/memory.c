#include "base/memory.h"

#include "base/platform/pages.h"

#include <stdint.h>
#include <string.h>

enum { CACHE_LINE = 64 };

static bool padded_size(size_t count, size_t size, size_t *bytes)
{
    return !__builtin_mul_overflow(count, size, bytes) &&
           !__builtin_add_overflow(*bytes, GN_SLACK, bytes) && *bytes <= PTRDIFF_MAX;
}

/* A large block gets its first `populated` bytes at once, or for 0 gets huge pages. */
static void *allocate(size_t count, size_t size, size_t populated)
{
    size_t bytes;
    void *block;
    if (!padded_size(count, size, &bytes))
        return NULL;
    const bool large = bytes >= GN_HUGE_PAGE_BYTES;
    if (posix_memalign(&block, large ? gn_pages_alignment() : CACHE_LINE, bytes) != 0)
        return NULL;
    if (large && populated > 0)
        gn_pages_populate(block, populated);
    else if (large)
        gn_pages_prefer_huge(block, bytes);
    return block;
}

void *gn_alloc(size_t count, size_t size)
{
    return allocate(count, size, 0);
}

void *gn_alloc_populated(size_t count, size_t size, size_t populated)
{
    return allocate(count, size, populated * size);
}

void *gn_alloc_zero(size_t count, size_t size)
{
    void *block = gn_alloc(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

char *gn_copy_text(const char *text)
{
    const size_t size = strlen(text) + 1;
    void *copy;
    return posix_memalign(&copy, sizeof copy, size) == 0 ? memcpy(copy, text, size) : NULL;
}

/* `items` is the address of a pointer of any type, hence the copies. */
bool gn_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    const size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
    const size_t count = wanted > doubled ? wanted : doubled;
    size_t bytes;
    void *block;
    memcpy(&block, items, sizeof block);
    if (!padded_size(count, size, &bytes) || !(block = realloc(block, bytes)))
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = count;
    return true;
}

bool gn_scratch(void *items, size_t *capacity, size_t wanted, size_t size)
{
    void *block;
    memcpy(&block, items, sizeof block);
    if (block && wanted <= *capacity)
        return true;
    free(block);
    wanted += wanted / 4; /* room for the next frame to be a little larger */
    block = gn_alloc(wanted, size);
    memcpy(items, &block, sizeof block);
    *capacity = block ? wanted : 0;
    return block != NULL;
}
