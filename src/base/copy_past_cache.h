/* A copy for memory that a device will read next, and the processor will not. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Smaller copies gain nothing, and go through the cache. */
enum { PX_LEAST_BYTES_PAST_CACHE = 64 * 1024 };

/* As memcpy. On x86 a large copy is written straight to memory, since a card fetches slowly what is
 * still in a core's cache. */
void px_copy_past_cache(uint8_t *to, const uint8_t *from, size_t bytes);
