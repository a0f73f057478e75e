#include "io/buffer.h"

#include <stdlib.h>

#include "base/status.h"

enum { PAGE_BYTES = 4096 };

pxl_status px_buffer_fit(PxBuffer *buffer, size_t bytes) {
    if (bytes <= buffer->capacity)
        return PXL_OK;
    free(buffer->data);
    *buffer = (PxBuffer){0};
    void *data = NULL;
    if (posix_memalign(&data, PAGE_BYTES, bytes) != 0)
        return px_fail(PXL_ERROR_MEMORY, "out of memory for a frame of %zu bytes", bytes);
    *buffer = (PxBuffer){data, bytes};
    return PXL_OK;
}

pxl_status px_buffer_grow(PxBuffer *buffer, size_t bytes) {
    if (bytes <= buffer->capacity)
        return PXL_OK;
    if (bytes > PTRDIFF_MAX / 3 * 2)
        return px_out_of_memory();
    const size_t capacity = bytes + bytes / 2;
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data)
        return px_out_of_memory();
    *buffer = (PxBuffer){data, capacity};
    return PXL_OK;
}
