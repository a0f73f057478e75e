#include "image/compare.h"

#include <string.h>

#include "base/hash.h"
#include "base/maths.h"
#include "base/random.h"

void px_fill_with_noise(const pxl_frame *frame, uint64_t seed) {
    PxRandom random = {seed};
    for (uint32_t plane = 0; plane < PXL_MAX_PLANES; plane++) {
        const size_t bytes = pxl_plane_row_bytes(&frame->desc, plane);
        for (uint32_t y = 0, rows = pxl_plane_rows(&frame->desc, plane); y < rows; y++) {
            uint8_t *row = frame->data[plane] + (ptrdiff_t)y * frame->stride[plane];
            for (size_t x = 0; x < bytes; x += sizeof(uint32_t)) {
                const uint32_t noise = px_random_next(&random);
                memcpy(row + x, &noise, PX_MIN(bytes - x, sizeof noise));
            }
        }
    }
}

uint64_t px_hash_results(uint64_t hash, const pxl_frame *output, const pxl_measures *found) {
    const uint64_t summary[] = {pxl_frame_hash(output), found->motion, found->min, found->max};
    const double fractions[] = {found->changed, found->mean};
    hash = px_hash(hash, summary, sizeof summary);
    hash = px_hash(hash, fractions, sizeof fractions);
    hash = px_hash(hash, &found->box, sizeof found->box);
    return found->has_stats ? px_hash(hash, found->histogram, sizeof found->histogram) : hash;
}

void px_read_every_byte(const pxl_frame *frame) {
    static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
    uint8_t chunk[4096];
    size_t bytes = 0;
    (void)pxl_frame_wrap(NULL, &frame->desc, NULL, 0, 0, &bytes);
    for (size_t at = 0; at < bytes; at += sizeof chunk)
        copy(chunk, frame->data[0] + at, PX_MIN(bytes - at, sizeof chunk));
}
