/* Advice to the kernel about memory. It changes speed and peak use, never content. */
#pragma once

#include <stddef.h>

enum { GN_HUGE_PAGE_BYTES = 2 << 20 }; /* on x86-64, and on AArch64 with 4 KiB pages */

/* Where the calling thread should start a large block: on a huge page, unless its whole heap has
 * those. The gaps that alignment leaves there would take memory. */
size_t gn_pages_alignment(void);

/* Asks for huge pages under a block that is so aligned. First touches of small pages would cost
 * more than drawing a frame into them. */
void gn_pages_prefer_huge(void *block, size_t bytes);

/* Maps all of a block that is aligned to a page, which is quicker than a fault for each page. */
void gn_pages_populate(void *block, size_t bytes);

/* Has malloc serve small and middling blocks from huge pages too, and reuse what is freed. That
 * spares a short run a tenth of its time in page faults. It changes the whole process, so only a
 * program calls it, before it starts threads. */
void gn_pages_prefer_huge_heap(void);

/* Takes a read-only mapping of a file out of the process's resident memory. It stays readable. */
void gn_pages_evict(const void *mapping, size_t bytes);
