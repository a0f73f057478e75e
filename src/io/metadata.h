/* What a picture's file says beside its pixels, on its way to another file. */
#pragma once

#include "io/buffer.h"

typedef enum PxMetadataPart { PX_PROFILE, PX_EXIF, PX_XMP, PX_METADATA_PARTS } PxMetadataPart;

/* Zero it first; the owner frees the buffer's data. */
typedef struct PxMetadata {
    PxBuffer buffer; /* the parts in their order: an ICC profile, a TIFF structure and XML */
    size_t bytes[PX_METADATA_PARTS];
} PxMetadata;

const uint8_t *px_metadata_part(const PxMetadata *metadata, PxMetadataPart part);
void px_metadata_clear(PxMetadata *metadata);
/* Extends a part. Those after it must be empty. */
pxl_status px_metadata_add(PxMetadata *metadata, PxMetadataPart part, const void *data,
                           size_t bytes);
pxl_status px_metadata_copy(PxMetadata *to, const PxMetadata *from);
/* The size of the profile if it applies to pixels of this format, or else 0. */
size_t px_metadata_profile_for(const PxMetadata *metadata, pxl_format format);

/* Of a packet that is on loan. */
pxl_status px_source_metadata(pxl_source *source, const pxl_packet *packet, PxMetadata *metadata);
