#include "image/overlap.h"

#include "base/status.h"

/* A plane's rows in the order of their addresses. */
typedef struct Rows {
    uintptr_t start, stride, bytes, count;
} Rows;

static Rows rows_of(const pxl_frame *frame, uint32_t plane) {
    const ptrdiff_t stride = frame->stride[plane];
    Rows rows = {(uintptr_t)frame->data[plane], (uintptr_t)(stride < 0 ? -stride : stride),
                 pxl_plane_row_bytes(&frame->desc, plane), pxl_plane_rows(&frame->desc, plane)};
    if (stride < 0)
        rows.start -= (rows.count - 1) * rows.stride;
    return rows;
}

static uintptr_t end_of(const Rows *rows) {
    return rows->start + (rows->count - 1) * rows->stride + rows->bytes;
}

static bool overlap(Rows a, Rows b) {
    if (end_of(&a) <= b.start || end_of(&b) <= a.start)
        return false;
    /* Whichever first row ends before the other begins is dropped, until two meet. */
    while (a.count > 0 && b.count > 0) {
        Rows *lower = a.start < b.start ? &a : &b;
        const Rows *higher = lower == &a ? &b : &a;
        if (lower->start + lower->bytes > higher->start)
            return true;
        lower->start += lower->stride;
        lower->count--;
    }
    return false;
}

pxl_status px_check_no_overlap(const pxl_frame *input, const pxl_frame *output) {
    const uint32_t input_planes = pxl_format_get(input->desc.format)->planes;
    for (uint32_t plane = 0; plane < pxl_format_get(output->desc.format)->planes; plane++) {
        const Rows written = rows_of(output, plane);
        for (uint32_t other = 0; other < input_planes; other++)
            if (overlap(written, rows_of(input, other)))
                return px_fail(PXL_ERROR_USAGE, "the output overlaps the input, and nothing can "
                                                "run in place; give it separate memory");
        for (uint32_t other = 0; other < plane; other++)
            if (overlap(written, rows_of(output, other)))
                return px_fail(PXL_ERROR_USAGE, "planes %u and %u of the output overlap", other,
                               plane);
    }
    return PXL_OK;
}
