/* The files of kernels/, which the build embeds in the library. */
#pragma once

#include <stdint.h>

typedef struct PxClFile {
    const char *name;
    const char *source;     /* without comments, and with numbers in place of shared constants */
    uint8_t values, tables; /* how many of its node's it reads, by its #pragma lines */
} PxClFile;

/* kernels/NAME.cl, or NULL. */
const PxClFile *px_cl_file(const char *name);
