#include "ops/motion/mask.h"

#include <string.h>

#include "base/maths.h"
#include "graph/files.h"
#include "ops/motion/changes.h"

typedef struct Mask {
    uint32_t count, still_width, still_height;
    uint8_t rows[]; /* of whole runs */
} Mask;

/* The one of `from` pixels that lies under the centre of pixel `at` of `to`. */
static size_t nearest(uint32_t at, uint32_t to, uint32_t from) {
    return (size_t)((2 * (uint64_t)at + 1) * from / (2 * (uint64_t)to));
}

/* Black is up to an eighth of the brightest level. That takes in the ringing of a JPEG and the
 * black of limited range, and still serves a mask of zeros and ones. */
static void scale_mask(const pxl_frame *still, void *zeroed, const void *context) {
    const PxView *luma = context;
    const uint32_t width = still->desc.width, height = still->desc.height;
    uint8_t brightest = 0;
    for (size_t i = 0; i < (size_t)width * height; i++)
        brightest = PX_MAX(brightest, still->data[0][i]);

    Mask *mask = zeroed;
    *mask = (Mask){0, width, height};
    const size_t stride = px_round_up(luma->row_bytes, PX_RUN);
    for (uint32_t y = 0; y < luma->height; y++) {
        const uint8_t *from = still->data[0] + nearest(y, luma->height, height) * width;
        for (uint32_t x = 0; x < luma->row_bytes; x++) {
            const size_t column = width == luma->row_bytes ? x : nearest(x, luma->row_bytes, width);
            if (from[column] > brightest / 8) {
                mask->rows[y * stride + x] = 255;
                mask->count++;
            }
        }
    }
}

static pxl_status watch_all(PxGraph *graph, const PxView *luma, uint32_t stride,
                            PxWatched *watched) {
    uint8_t *row = px_graph_alloc(graph, stride, 1);
    if (!row)
        return px_out_of_memory();
    memset(row, 255, luma->row_bytes);
    *watched = (PxWatched){px_constant_plane(graph, row, stride, 1, (ptrdiff_t)stride),
                           luma->row_bytes * luma->height};
    watched->view.height = luma->height;
    watched->view.row_step = 0;
    return PXL_OK;
}

/* Whether the shapes differ by more than rounding a resize to even sides would explain. */
static bool is_stretched(const Mask *mask, const PxView *luma) {
    const double shape = (double)mask->still_width / mask->still_height;
    const double error = luma->row_bytes - shape * luma->height;
    return PX_MAX(error, -error) > 2 * PX_MAX(shape, 1) + 0.02 * luma->row_bytes;
}

pxl_status px_watched_samples(PxGraph *graph, const char *path, const PxView *luma,
                              PxWatched *watched) {
    const uint32_t stride = (uint32_t)px_round_up(luma->row_bytes, PX_RUN);
    if (!path)
        return watch_all(graph, luma, stride, watched);

    char key[32];
    (void)snprintf(key, sizeof key, "mask %u %u", luma->row_bytes, luma->height);
    const PxDerivation scaling = {key, PXL_FORMAT_GRAY,
                                  sizeof(Mask) + (uint64_t)stride * luma->height, scale_mask, luma};
    const void *memory = NULL;
    PX_TRY(px_graph_derive(graph, path, &scaling, &memory));
    const Mask *mask = memory;
    if (mask->count == 0)
        return px_fail(PXL_ERROR_USAGE,
                       "%s is all black at %ux%u; paint white what is to be watched", path,
                       luma->row_bytes, luma->height);
    if (is_stretched(mask, luma))
        px_graph_note(graph, "motion's mask is %ux%u, and is stretched to a frame of %ux%u",
                      mask->still_width, mask->still_height, luma->row_bytes, luma->height);
    *watched = (PxWatched){
        px_constant_plane(graph, mask->rows, stride, luma->height, (ptrdiff_t)stride), mask->count};
    return PXL_OK;
}
