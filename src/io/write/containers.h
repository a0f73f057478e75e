/* The bytes of a frame in each type of output. */
#pragma once

#include "image/format.h"
#include "io/write/out_file.h"

/* What such an output can hold. `name` tells PGM from PPM. */
pxl_accept px_container_accept(const pxl_sink_options *options, const char *name);
/* Whether all frames of one file must have the same format and size. */
bool px_container_is_uniform(pxl_sink_type type);
/* Sample `x` of a row of deep gray or Bayer, at most the white of `desc`, which is resolved. */
uint32_t px_deep_sample(const pxl_desc *desc, const PxFormat *format, const uint8_t *row, size_t x);
/* Writes a whole frame, after `earlier` others in the same output. AVI is in avi.h. */
pxl_status px_container_write(PxOutFile *output, const pxl_sink_options *options,
                              const pxl_packet *packet, const PxMetadata *metadata,
                              uint64_t earlier);
