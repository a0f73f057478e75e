#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/maths.h"

/* AddressSanitizer sees each piece as an allocation of its own, with a gap after it. */
#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 1 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { MIN_BLOCK_BYTES = 256 * 1024 };

/* The pieces start one cache line after the header. */
typedef struct PxArenaBlock {
    struct PxArenaBlock *next;
    size_t capacity, used;
} Block;

static Block *add_block(PxArena *arena, size_t capacity) {
    void *memory = NULL;
    if (capacity > PTRDIFF_MAX - PX_CACHE_LINE ||
        posix_memalign(&memory, PX_CACHE_LINE, capacity + PX_CACHE_LINE) != 0)
        return NULL;
    Block **last = &arena->blocks;
    while (*last)
        last = &(*last)->next;
    *last = memory;
    **last = (Block){.capacity = capacity};
    ASAN_POISON_MEMORY_REGION((uint8_t *)memory + PX_CACHE_LINE, capacity);
    return *last;
}

void *px_arena_pixels(PxArena *arena, uint64_t rows, uint64_t row_bytes) {
    size_t asked = 0;
    if (!px_checked_size(rows, row_bytes, &asked))
        return NULL;
    const size_t bytes = px_round_up(asked + GAP_BYTES, PX_CACHE_LINE);

    Block *block = arena->blocks;
    while (block && block->capacity - block->used < bytes)
        block = block->next;
    if (!block)
        block = add_block(arena, PX_MAX(bytes, (size_t)MIN_BLOCK_BYTES));
    if (!block)
        return NULL;
    uint8_t *piece = (uint8_t *)block + PX_CACHE_LINE + block->used;
    block->used += bytes;
    arena->used += bytes;
    ASAN_UNPOISON_MEMORY_REGION(piece, asked);
    return piece;
}

void *px_arena_array(PxArena *arena, uint64_t count, uint64_t size) {
    void *piece = px_arena_pixels(arena, count, size);
    return piece ? memset(piece, 0, (size_t)(count * size)) : NULL;
}

char *px_arena_string(PxArena *arena, const char *text) {
    const size_t bytes = strlen(text) + 1;
    char *copy = px_arena_pixels(arena, 1, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

typedef struct PxArenaHold {
    struct PxArenaHold *next;
    void (*release)(void *object);
    void *object;
} Hold;

bool px_arena_hold(PxArena *arena, void (*release)(void *object), void *object) {
    Hold *hold = PX_NEW(arena, Hold, 1);
    if (!hold) {
        release(object);
        return false;
    }
    *hold = (Hold){arena->holds, release, object};
    arena->holds = hold;
    return true;
}

void px_arena_let_go(PxArena *arena) {
    for (; arena->holds; arena->holds = arena->holds->next)
        arena->holds->release(arena->holds->object);
}

bool px_arena_reserve(PxArena *arena, size_t bytes) {
    return add_block(arena, bytes) != NULL;
}

void px_arena_reset(PxArena *arena) {
    px_arena_let_go(arena);
    for (Block *block = arena->blocks; block; block = block->next) {
        ASAN_POISON_MEMORY_REGION((uint8_t *)block + PX_CACHE_LINE, block->used);
        block->used = 0;
    }
    arena->used = 0;
}

void px_arena_free(PxArena *arena) {
    px_arena_let_go(arena);
    while (arena->blocks) {
        Block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->used = 0;
}
