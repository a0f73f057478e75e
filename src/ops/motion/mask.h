/* Which samples `motion` watches. */
#pragma once

#include "graph/builder.h"

typedef struct PxWatched {
    PxView view; /* as px_add_background takes it */
    uint32_t count;
} PxWatched;

/* Those that the picture in `path` does not have black, once it is scaled to the luma's size. All,
 * if `path` is NULL. */
pxl_status px_watched_samples(PxGraph *graph, const char *path, const PxView *luma,
                              PxWatched *watched);
