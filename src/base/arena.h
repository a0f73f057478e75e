/* Memory that is taken piece by piece and given back all at once. A zeroed arena is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PX_CACHE_LINE = 64 };

typedef struct PxArena {
    struct PxArenaBlock *blocks;
    size_t used;
    struct PxArenaHold *holds;
} PxArena;

/* Zeroed and aligned to a cache line. NULL if memory runs out or the size overflows. */
void *px_arena_array(PxArena *arena, uint64_t count, uint64_t size);
/* The same, but not zeroed: for pixels. */
void *px_arena_pixels(PxArena *arena, uint64_t rows, uint64_t row_bytes);
char *px_arena_string(PxArena *arena, const char *text);

#define PX_NEW(arena, type, count) ((type *)px_arena_array(arena, count, sizeof(type)))

/* Calls `release` when the arena next lets go, is reset or is freed. If memory runs out it does so
 * at once, and gives false. */
bool px_arena_hold(PxArena *arena, void (*release)(void *object), void *object);
/* Releases what the arena holds, and keeps its pieces. */
void px_arena_let_go(PxArena *arena);

/* Adds room for `bytes` more without touching its pages. */
bool px_arena_reserve(PxArena *arena, size_t bytes);
/* Forgets every piece and keeps the memory. */
void px_arena_reset(PxArena *arena);
void px_arena_free(PxArena *arena);
