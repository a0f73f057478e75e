/* Built programs on disk, one file to a key, under the user's cache folder. A file appears whole
 * or not at all, and there are no locks. Every failure is just a miss. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caller frees the binary. NULL for a miss. */
uint8_t *px_cl_cache_load(uint64_t key, size_t *bytes);
/* Makes the folder if need be. */
bool px_cl_cache_is_writable(void);
void px_cl_cache_store(uint64_t key, const uint8_t *binary, size_t bytes);
void px_cl_cache_remove(uint64_t key);
