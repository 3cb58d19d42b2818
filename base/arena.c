#include "base/arena.h"

bool gn_arena_next_chunk(gn_arena *arena)
{
    if (arena->used_chunks == arena->chunks.count) {
        char *chunk = gn_alloc(GN_ARENA_CHUNK, 1);
        if (!chunk || !GN_PUSH(&arena->chunks, chunk)) {
            free(chunk);
            arena->failed = true;
            return false;
        }
    }
    arena->next = arena->chunks.items[arena->used_chunks++];
    arena->left = GN_ARENA_CHUNK;
    return true;
}

void gn_arena_reset(gn_arena *arena)
{
    *arena = (gn_arena){.chunks = arena->chunks};
}

void gn_arena_release(gn_arena *arena)
{
    for (size_t i = 0; i < arena->chunks.count; i++)
        free(arena->chunks.items[i]);
    free(arena->chunks.items);
}
