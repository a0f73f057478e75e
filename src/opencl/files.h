/* The files of kernels/, which the build embeds in the library. */
#pragma once

#include "graph/node.h"

typedef struct PxClFile {
    const char *name;
    const char *source;     /* without comments, and with numbers in place of shared constants */
    uint8_t values, tables; /* how many of its node's it reads, by its #pragma lines */
    /* From its `#pragma quads` line: a unit's instructions, and how many more for each 1 of a
     * shape. */
    bool has_quads, floats;
    uint16_t operations;
    uint8_t shape_operations[PX_NODE_SHAPES];
} PxClFile;

/* kernels/NAME.cl, or NULL. */
const PxClFile *px_cl_file(const char *name);
/* The node's file, or its generated statements as one. The source is NULL if it has neither. */
PxClFile px_cl_node_file(const PxNode *node);
