/* The files that stage text names, as operations get them. A name is read once, and every later
 * plan that names it sees the same contents. What these calls give lives as long as the graph, and
 * is shared, so it must not be changed. Their reasons begin with the name.
 *
 * Declare the parameter as one that names a file (see PxParam) and pass its value's `file`: that
 * is how a job knows to read it at creation, before there is a frame to plan for. */
#pragma once

#include "graph/builder.h"

/* The bytes, followed by a zero that is not counted. PXL_ERROR_LIMIT for a larger file, and for
 * anything but a regular one. */
pxl_status px_graph_file(PxGraph *graph, const char *path, size_t most_bytes, PxTable *contents);

/* Any readable still, decoded and upright, in the format that it came in. Its planes are unpadded
 * and follow each other. */
pxl_status px_graph_still(PxGraph *graph, const char *path, const pxl_frame **still);
/* The same, converted as the format stage would. Gray comes in full range. */
pxl_status px_graph_still_as(PxGraph *graph, const char *path, pxl_format format,
                             const pxl_frame **still);

/* Data that takes a while to work out from a still. */
typedef struct PxDerivation {
    const char *key;   /* short, and different whenever the data could be */
    pxl_format format; /* in which `make` gets the still */
    uint64_t bytes;
    void (*make)(const pxl_frame *still, void *zeroed, const void *context);
    const void *context;
} PxDerivation;

/* Makes the data, unless another graph has it or it is the latest that was made from this still. */
pxl_status px_graph_derive(PxGraph *graph, const char *path, const PxDerivation *derivation,
                           const void **data);
