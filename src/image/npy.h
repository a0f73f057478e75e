/* The header of NumPy's .npy format, versions 1 to 3. */
#pragma once

#include "pixlane.h"

#define PX_NPY_MAGIC "\x93NUMPY"

enum { PX_NPY_LEAD_BYTES = 12, PX_NPY_MOST_AXES = 8 };

typedef struct PxNpyHeader {
    size_t bytes; /* the elements start here */
    char type[8]; /* as NumPy writes it: "<f4", "|u1" */
    bool fortran_order;
    uint32_t axes;
    uint32_t shape[PX_NPY_MOST_AXES];
} PxNpyHeader;

/* The size of the whole header, from the file's first PX_NPY_LEAD_BYTES: for a reader that does not
 * yet have the rest. It is at least that many, and under 128 KiB. */
pxl_status px_npy_header_bytes(const void *file, size_t file_bytes, size_t *header_bytes);
/* `file` holds at least the header. Failures are PXL_ERROR_DATA. */
pxl_status px_npy_parse(const void *file, size_t file_bytes, PxNpyHeader *header);
/* The shape as Python prints it, for messages. */
void px_npy_describe_shape(const PxNpyHeader *header, char *text, size_t bytes);
