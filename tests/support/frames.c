/* Seeded numbers, and frames between guard pages. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/support.h"

enum { CANARY = 0xA5 };

/* Kept in the first page of a frame's mapping. */
typedef struct Mapping {
    size_t bytes;
    pxl_frame frame; /* as it was made: a test may alter its own copy */
    uint8_t *start[PXL_MAX_PLANES];
    size_t size[PXL_MAX_PLANES];
} Mapping;

uint32_t random_next(Random *random) {
    random->state = random->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t folded = random->state ^ (random->state >> 29);
    return (uint32_t)(folded * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

uint32_t random_between(Random *random, uint32_t low, uint32_t high) {
    return low + (uint32_t)(random_next(random) * ((uint64_t)high - low + 1) >> 32);
}

pxl_desc desc_of(pxl_format format, uint32_t width, uint32_t height) {
    return (pxl_desc){.format = format, .width = width, .height = height};
}

static size_t plane_span(const pxl_desc *desc, uint32_t plane, Layout layout) {
    const size_t stride = pxl_plane_row_bytes(desc, plane) + layout.padding;
    return stride * pxl_plane_rows(desc, plane) - layout.padding;
}

pxl_frame frame_guarded(pxl_desc desc, Layout layout) {
    REQUIRE_OK(pxl_frame_wrap(NULL, &desc, NULL, 0, 0, NULL));
    const uint32_t planes = pxl_format_get(desc.format)->planes;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = 2 * page;
    for (uint32_t p = 0; p < planes; p++)
        bytes += px_round_up(plane_span(&desc, p, layout), page) + page;
    uint8_t *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED, "cannot map %zu bytes", bytes);

    Mapping *mapping = (void *)memory;
    pxl_frame frame = {.desc = desc, .owner = mapping};
    uint8_t *guard = memory + page;
    for (uint32_t p = 0; p < planes; p++) {
        const size_t span = plane_span(&desc, p, layout), size = px_round_up(span, page);
        const size_t row_bytes = pxl_plane_row_bytes(&desc, p);
        const ptrdiff_t stride = (ptrdiff_t)(row_bytes + layout.padding);
        uint8_t *start = guard + page, *lowest = layout.at_start ? start : start + size - span;
        REQUIRE(mprotect(guard, page, PROT_NONE) == 0, "cannot make a guard page");
        memset(start, CANARY, size);
        frame.data[p] = layout.bottom_up ? lowest + span - row_bytes : lowest;
        frame.stride[p] = layout.bottom_up ? -stride : stride;
        mapping->start[p] = start;
        mapping->size[p] = size;
        guard = start + size;
    }
    REQUIRE(mprotect(guard, page, PROT_NONE) == 0, "cannot make a guard page");
    mapping->bytes = bytes;
    mapping->frame = frame;
    return frame;
}

pxl_frame frame_new(pxl_desc desc) {
    return frame_guarded(desc, (Layout){0});
}

pxl_frame frame_random(pxl_desc desc, uint64_t seed) {
    const pxl_frame frame = frame_new(desc);
    frame_fill_random(&frame, seed);
    return frame;
}

void frame_free(pxl_frame *frame) {
    Mapping *mapping = frame->owner;
    if (!mapping)
        return;
    frame_fill(&mapping->frame, CANARY);
    for (uint32_t p = 0; p < PXL_MAX_PLANES && mapping->start[p]; p++) {
        const uint8_t *start = mapping->start[p];
        REQUIRE(start[0] == CANARY && memcmp(start, start + 1, mapping->size[p] - 1) == 0,
                "a byte outside the rows of plane %u was written", p);
    }
    munmap(mapping, mapping->bytes);
    *frame = (pxl_frame){0};
}

void frame_fill_random(const pxl_frame *frame, uint64_t seed) {
    Random random = {seed};
    for (uint32_t p = 0; p < PXL_MAX_PLANES; p++) {
        const size_t bytes = pxl_plane_row_bytes(&frame->desc, p);
        for (uint32_t y = 0; y < pxl_plane_rows(&frame->desc, p); y++) {
            uint8_t *row = frame_row(frame, p, y);
            for (size_t x = 0; x < bytes; x++) {
                const uint32_t bits = random_next(&random);
                row[x] = (uint8_t)(bits & 0x300 ? bits : (bits & 1) * 255);
            }
        }
    }
}

void frame_fill(const pxl_frame *frame, uint8_t byte) {
    for (uint32_t p = 0; p < PXL_MAX_PLANES; p++)
        for (uint32_t y = 0; y < pxl_plane_rows(&frame->desc, p); y++)
            memset(frame_row(frame, p, y), byte, pxl_plane_row_bytes(&frame->desc, p));
}

void require_same_frames(const pxl_frame *expected, const pxl_frame *got, const char *what) {
    const pxl_desc *a = &expected->desc, *b = &got->desc;
    REQUIRE(a->format == b->format && a->width == b->width && a->height == b->height,
            "%s: expected %s %ux%u, got %s %ux%u", what, pxl_format_get(a->format)->name, a->width,
            a->height, pxl_format_get(b->format)->name, b->width, b->height);
    for (uint32_t p = 0; p < PXL_MAX_PLANES; p++) {
        const size_t bytes = pxl_plane_row_bytes(a, p);
        for (uint32_t y = 0; y < pxl_plane_rows(a, p); y++) {
            const uint8_t *wanted = frame_row(expected, p, y), *row = frame_row(got, p, y);
            if (memcmp(wanted, row, bytes) == 0)
                continue;
            size_t x = 0;
            while (wanted[x] == row[x])
                x++;
            ck_abort_msg("%s: plane %u, row %u, byte %zu is %u, not %u", what, p, y, x, row[x],
                         wanted[x]);
        }
    }
}
