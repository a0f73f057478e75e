/* The contents of the files that one pipeline's or one job's stages name. A file stays in the store
 * while some arena holds it, and is read again only after the last has let go. Any thread may use
 * a store at any time. */
#pragma once

#include "graph/files.h"

typedef struct PxFileStore PxFileStore;

/* Decoding and converting are the work of higher layers. Frames come from pxl_frame_alloc. */
typedef struct PxFileReader {
    /* `*data` comes from malloc, and has a zero after its `*bytes`. */
    pxl_status (*read_bytes)(const char *path, size_t most_bytes, void **data, size_t *bytes);
    pxl_status (*read_still)(const char *path, uint64_t max_pixels, pxl_frame *upright);
    /* PXL_FORMAT_NONE keeps the format. */
    pxl_status (*convert)(const pxl_frame *still, pxl_format format, uint64_t max_pixels,
                          pxl_frame *upright);
} PxFileReader;

/* Takes no_files and max_pixels from the options, and copies what they supply. */
pxl_status px_store_create(const PxFileReader *reader, const pxl_pipeline_options *options,
                           PxFileStore **store);
/* Each call of this, like creation, needs one release. */
void px_store_retain(PxFileStore *store);
/* NULL is accepted. */
void px_store_release(PxFileStore *store);

/* As their namesakes in graph/files.h, with `holder` in place of the graph. A store that is NULL
 * forbids every file. */
pxl_status px_store_bytes(PxFileStore *store, PxArena *holder, const char *path, size_t most_bytes,
                          PxTable *contents);
pxl_status px_store_still(PxFileStore *store, PxArena *holder, const char *path, pxl_format format,
                          const pxl_frame **still);
pxl_status px_store_derive(PxFileStore *store, PxArena *holder, const char *path,
                           const PxDerivation *derivation, const void **data);
