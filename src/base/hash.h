/* 64-bit FNV-1a over little-endian words, with a fold after each: for identity, not security. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PX_HASH_START UINT64_C(0xcbf29ce484222325)

uint64_t px_hash(uint64_t hash, const void *data, size_t bytes);
