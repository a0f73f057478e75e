/* The `key = value` lines of one entry in format 1. */
#pragma once

#include "tune/profile.h"

#define PX_HEADING "[pixlane-profile"

typedef struct PxEntryReader {
    PxEntry *entry;
    uint32_t seen; /* a bit for each known key */
    uint32_t sum, check;
    bool has_check, unchecked, damaged;
} PxEntryReader;

/* `line` has no space at its ends, and is changed. */
void px_entry_read_line(PxEntryReader *reader, char *line);
bool px_entry_is_sound(const PxEntryReader *reader);
