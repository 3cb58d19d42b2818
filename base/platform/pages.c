#include "base/platform/pages.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local bool has_huge_heap; /* malloc gives other threads heaps of their own */

size_t gn_pages_alignment(void)
{
    return has_huge_heap ? (size_t)getpagesize() : GN_HUGE_PAGE_BYTES;
}

void gn_pages_prefer_huge(void *block, size_t bytes)
{
    madvise(block, bytes, MADV_HUGEPAGE);
}

void gn_pages_populate(void *block, size_t bytes)
{
    madvise(block, bytes, MADV_POPULATE_WRITE);
}

void gn_pages_prefer_huge_heap(void)
{
    enum { HEAP_BYTES = 128 << 20, LARGEST_HEAP_BLOCK = 8 << 20, USUAL_MAPPINGS = 65536 };
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BYTES);
    /* A block that may not be mapped by itself makes the heap grow. Nothing touches it. */
    mallopt(M_MMAP_MAX, 0);
    void *heap;
    if (posix_memalign(&heap, (size_t)getpagesize(), HEAP_BYTES) == 0) {
        gn_pages_prefer_huge(heap, HEAP_BYTES);
        free(heap);
        has_huge_heap = true;
    }
    mallopt(M_MMAP_MAX, USUAL_MAPPINGS);
}

void gn_pages_evict(const void *mapping, size_t bytes)
{
    madvise((void *)mapping, bytes, MADV_DONTNEED);
}
