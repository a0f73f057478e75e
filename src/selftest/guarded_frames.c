#include "selftest/guarded_frames.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "image/compare.h"
#include "pipeline/pipeline.h"

enum {
    REGIONS = 2 * PXL_MAX_PLANES,
    MOST_PADDING = 7,
    MOST_PIXEL_BYTES = 12,
    MARGIN = 64 /* watched on the side of a plane that has no guard page */
};

/* The bytes around and between a plane's rows all hold one value. */
typedef struct Guarded {
    pxl_frame frame;
    uint8_t *start[PXL_MAX_PLANES];
    size_t bytes[PXL_MAX_PLANES];
    uint8_t filler;
} Guarded;

static size_t total_bytes(const PxGuardedMemory *memory) {
    return memory->page + REGIONS * (memory->region + memory->page);
}

static uint8_t *region_start(const PxGuardedMemory *memory, size_t region) {
    return memory->start + memory->page + region * (memory->region + memory->page);
}

pxl_status px_guarded_create(PxGuardedMemory *memory) {
    memory->page = (size_t)sysconf(_SC_PAGESIZE);
    memory->region =
        px_round_up(PX_GUARDED_PIXELS * (MOST_PIXEL_BYTES + MOST_PADDING) + MARGIN, memory->page);
    memory->start = mmap(NULL, total_bytes(memory), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory->start == MAP_FAILED)
        return px_out_of_memory();
    for (size_t region = 0; region < REGIONS; region++) {
        if (mprotect(region_start(memory, region), memory->region, PROT_READ | PROT_WRITE) != 0) {
            px_guarded_destroy(memory);
            return px_out_of_memory();
        }
    }
    return PXL_OK;
}

void px_guarded_destroy(PxGuardedMemory *memory) {
    munmap(memory->start, total_bytes(memory));
}

static Guarded place(const PxGuardedMemory *memory, size_t first_region, const pxl_desc *desc,
                     PxRandom *random) {
    Guarded placed = {.frame.desc = *desc, .filler = (uint8_t)px_random_below(random, 256)};
    for (uint32_t p = 0; p < pxl_format_get(desc->format)->planes; p++) {
        const size_t padding =
            px_random_below(random, 2) ? 0 : px_random_below(random, MOST_PADDING + 1);
        const size_t row_bytes = pxl_plane_row_bytes(desc, p), stride = row_bytes + padding;
        const size_t span = stride * pxl_plane_rows(desc, p) - padding;
        const bool at_end = px_random_below(random, 3) != 0;
        const bool bottom_up = px_random_below(random, 4) == 0;
        placed.bytes[p] = span + MARGIN;
        placed.start[p] = region_start(memory, first_region + p) +
                          (at_end ? memory->region - placed.bytes[p] : 0);
        memset(placed.start[p], placed.filler, placed.bytes[p]);
        uint8_t *lowest = placed.start[p] + (at_end ? MARGIN : 0);
        placed.frame.data[p] = bottom_up ? lowest + span - row_bytes : lowest;
        placed.frame.stride[p] = bottom_up ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
    }
    return placed;
}

/* Noise, black and white, all white, or a slope with little noise. */
static void paint(const pxl_frame *frame, PxRandom *random) {
    const uint32_t kind = px_random_below(random, 8);
    const uint32_t base = px_random_below(random, 256);
    for (uint32_t p = 0; p < PXL_MAX_PLANES && frame->data[p]; p++) {
        const uint32_t bytes = (uint32_t)pxl_plane_row_bytes(&frame->desc, p);
        for (uint32_t y = 0; y < pxl_plane_rows(&frame->desc, p); y++) {
            uint8_t *row = frame->data[p] + (ptrdiff_t)y * frame->stride[p];
            for (uint32_t x = 0; x < bytes; x++) {
                const uint32_t noise = px_random_below(random, 256);
                const uint32_t extreme = kind == 0 || noise > 127 ? 255 : 0;
                const uint32_t slope = base + x / 4 + y + noise / 32;
                row[x] = (uint8_t)(kind < 3 ? extreme : kind < 5 ? slope : noise);
            }
        }
    }
}

/* This overwrites the rows with the filler, after which every byte must be the same. */
static bool is_intact_around_rows(const Guarded *guarded) {
    const pxl_frame *frame = &guarded->frame;
    bool intact = true;
    for (uint32_t p = 0; p < PXL_MAX_PLANES && guarded->start[p]; p++) {
        for (uint32_t y = 0; y < pxl_plane_rows(&frame->desc, p); y++)
            memset(frame->data[p] + (ptrdiff_t)y * frame->stride[p], guarded->filler,
                   pxl_plane_row_bytes(&frame->desc, p));
        const uint8_t *start = guarded->start[p];
        intact &= *start == guarded->filler && memcmp(start, start + 1, guarded->bytes[p] - 1) == 0;
    }
    return intact;
}

pxl_status px_guarded_run(const PxGuardedMemory *memory, pxl_pipeline *pipeline, uint64_t seed,
                          PxRandom *random, uint64_t *hash) {
    const int64_t july_2020_ns = INT64_C(1593561600000000000);
    PxRandom content = {seed};
    *hash = PX_HASH_START;
    /* It takes a third frame to see what the second made of a state. */
    const uint32_t frames = px_engine_graph(pipeline->engine)->states ? 3 : 2;
    for (uint32_t sequence = 0; sequence < frames; sequence++) {
        Guarded in = place(memory, 0, pxl_pipeline_input(pipeline), random);
        Guarded out = place(memory, PXL_MAX_PLANES, pxl_pipeline_output(pipeline), random);
        paint(&in.frame, &content);
        in.frame.sequence = sequence;
        in.frame.wall_clock_ns = july_2020_ns;
        const uint64_t given = pxl_frame_hash(&in.frame);
        PX_TRY(pxl_pipeline_run(pipeline, &in.frame, &out.frame));
        *hash = px_hash_results(*hash, &out.frame, pxl_pipeline_measures(pipeline));
        if (pxl_frame_hash(&in.frame) != given || !is_intact_around_rows(&in) ||
            !is_intact_around_rows(&out))
            return px_fail(PXL_ERROR_DATA, "a byte outside the output's rows was written");
    }
    return PXL_OK;
}
