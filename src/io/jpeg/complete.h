/* Making a JPEG ready for a file. */
#pragma once

#include "io/metadata.h"

/* Adds what the packet's JPEG lacks: Huffman tables, an end marker, the packet's aspect, and the
 * metadata that applies to it. If there is any such thing, the packet then points into `copy`. */
pxl_status px_jpeg_complete(pxl_packet *packet, const PxMetadata *metadata, PxBuffer *copy);

/* A profile with a missing piece is left out. */
pxl_status px_jpeg_read_metadata(const pxl_packet *packet, PxMetadata *metadata);

enum { PX_HUFFMAN_SEGMENT_BYTES = 420 };
extern const uint8_t px_standard_huffman_tables[PX_HUFFMAN_SEGMENT_BYTES];
