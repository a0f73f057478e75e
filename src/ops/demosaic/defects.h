/* A defect is a sample that lies more than a threshold beyond all eight samples two rows or columns
 * away, which have its colour. It becomes the nearest of them in level.
 *
 * A mirrored border would make a sample in the second or the last but one row or column its own
 * neighbour. There the neighbours on the other side stand in. */
#pragma once

#include "ops/demosaic/demosaic.h"

/* Rows of words, each at the same column. */
typedef struct PxDefectRows {
    const uint8_t *above, *own, *below;
} PxDefectRows;

static inline PxDefectRows px_defect_rows(const PxRows *rows) {
    const uint32_t y = rows->y, height = rows->node->height;
    return (PxDefectRows){rows->in[y == 1 ? 4 : 0], rows->in[2], rows->in[y + 2 == height ? 0 : 4]};
}

/* Sample `index` of the rows, which is in `column` of a mosaic that is `width` wide. */
uint32_t px_repaired(const PxDefectRows *rows, size_t index, size_t column, uint32_t width,
                     uint32_t threshold);
/* Writes sample `index` of a call's output. */
void px_repair_sample(const PxRows *rows, size_t index);
