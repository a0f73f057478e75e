/* The way that points take through a chain which no one pxl_mapping describes. */
#pragma once

#include "graph/file_store.h"
#include "image/warp.h"

/* Points pass through `earlier`, if any, then `mapping`, and then from the warp's source to its
 * result. */
typedef struct pxl_geometry {
    const struct pxl_geometry *earlier;
    pxl_mapping mapping;
    PxWarp warp;
} PxGeometry;

/* Adds a step, which lives in `arena`, to the end of `*geometry`. That may be NULL at first. */
pxl_status px_geometry_add(PxArena *arena, const PxGeometry **geometry, pxl_mapping mapping,
                           const PxWarp *warp);
/* Replaces `*geometry`, which may be NULL, with a copy that needs only `arena`. Maps are not
 * copied: the arena holds their files, which must still be in the store. The copy cannot be kept in
 * turn once the stage text that names them is gone. */
pxl_status px_geometry_keep(PxFileStore *files, PxArena *arena, const PxGeometry **geometry);

/* The geometry's mappings alone, which say how it turns and mirrors the picture. */
pxl_mapping px_geometry_without_warps(const PxGeometry *geometry);

/* These follow `geometry`, or `mapping` if it is NULL. On false the point is as it was. */
bool px_point_to_input(const PxGeometry *geometry, pxl_mapping mapping, double *x, double *y);
bool px_point_to_output(const PxGeometry *geometry, pxl_mapping mapping, double *x, double *y);
