/* A block of memory that is kept between frames and only grows. */
#pragma once

#include "pixlane.h"

typedef struct PxBuffer {
    uint8_t *data; /* the owner frees it */
    size_t capacity;
} PxBuffer;

/* Page-aligned room for `bytes`. The contents are lost. */
pxl_status px_buffer_fit(PxBuffer *buffer, size_t bytes);
/* Room for `bytes` and some to spare, for data whose size varies. The contents are kept. */
pxl_status px_buffer_grow(PxBuffer *buffer, size_t bytes);
