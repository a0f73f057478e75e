/* Whether a pattern could have named a file, at any time and with any count. Files are deleted on
 * the strength of this, so it is exact: a month is 01 to 12, a count has its own padding, and a
 * field that comes twice has one value. */
#pragma once

#include "io/write/pattern.h"

typedef enum PxOwnName {
    PX_OWN_FILE,
    PX_OWN_STREAM, /* such a file, or one that moved beside it as NAME-2.EXT */
    PX_OWN_FOLDER  /* one on the way to such a file */
} PxOwnName;

/* Refuses a pattern with a field that cannot be read back, such as {name}. */
pxl_status px_own_names_check(const PxPattern *pattern);
/* The pattern has passed that check. `count` gets the name's count, or 0. */
bool px_is_own_name(const PxPattern *pattern, const char *path, PxOwnName kind, uint64_t *count);
