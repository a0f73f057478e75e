#include "ops/warp/map_file.h"

#include <string.h>

#include "base/status.h"
#include "image/npy.h"

static pxl_status check_layout(const PxNpyHeader *header) {
    if (header->axes != 3 || header->shape[2] != 2 || header->shape[0] - 1 >= PXL_MAX_SIDE ||
        header->shape[1] - 1 >= PXL_MAX_SIDE) {
        char shape[64];
        px_npy_describe_shape(header, shape, sizeof shape);
        return px_fail(PXL_ERROR_DATA,
                       "its shape is %s, and a map's is (height, width, 2) with sides of 1 to %d; "
                       "save numpy.dstack((map_x, map_y))",
                       shape, PXL_MAX_SIDE);
    }
    if (strcmp(header->type, "<f4") != 0)
        return px_fail(PXL_ERROR_DATA, "it holds '%s', not float32; save map.astype('<f4')",
                       header->type);
    if (header->fortran_order)
        return px_fail(PXL_ERROR_DATA, "it is in Fortran order; save numpy.ascontiguousarray(map)");
    return PXL_OK;
}

pxl_status px_parse_map(const void *file, size_t bytes, PxMap *map) {
    PxNpyHeader header;
    PX_TRY(px_npy_parse(file, bytes, &header));
    PX_TRY(check_layout(&header));
    *map = (PxMap){(const uint8_t *)file + header.bytes, header.shape[1], header.shape[0]};
    const uint64_t count = 2 * (uint64_t)map->width * map->height;
    if ((bytes - header.bytes) / sizeof(float) < count)
        return px_fail(PXL_ERROR_DATA, "it ends before the last of its %ux%u positions", map->width,
                       map->height);
    for (size_t i = 0; i < count; i++) {
        float number = 0;
        memcpy(&number, map->floats + i * sizeof number, sizeof number);
        if (__builtin_isnan(number))
            return px_fail(PXL_ERROR_DATA,
                           "row %zu, column %zu is NaN; give -1 where the fill should show",
                           i / 2 / map->width, i / 2 % map->width);
    }
    return PXL_OK;
}
