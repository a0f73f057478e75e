/* What the stages share that measure a frame and leave it as it is. */
#pragma once

#include "ops/picture.h"

/* The luma comes from a branch of its own, so the picture stays packed. */
static inline pxl_status px_luma_to_measure(PxGraph *graph, const PxPicture *picture,
                                            PxView *luma) {
    PxPicture branch = *picture;
    const uint32_t notes = graph->note_count;
    PX_TRY(px_picture_take_luma(graph, &branch));
    if (px_picture_family(picture) == PXL_FAMILY_BAYER) {
        graph->note_count =
            notes; /* isp's own note would wrongly say that the frame was developed */
        px_graph_note(graph,
                      "%s measures a copy to which isp was applied, and the mosaic passes "
                      "unchanged; if the chain has an isp, measure after it",
                      graph->stage);
    }
    *luma = branch.view[PX_Y];
    return PXL_OK;
}

/* As px_write, but to memory that the node's hooks can read. */
static inline void px_write_host(PxGraph *graph, PxNode *node, uint32_t bits, uint8_t *memory) {
    PxPlane *plane = px_write(graph, node, bits).plane;
    plane->role = PX_PLANE_HOST;
    plane->host = memory;
}
