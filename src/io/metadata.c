#include "io/metadata.h"

#include <string.h>

#include "base/status.h"

/* Offsets in an ICC profile's header, and its size. */
enum { ICC_SPACE = 16, ICC_SIGNATURE = 36, ICC_HEADER_BYTES = 128 };

static size_t offset_of(const PxMetadata *metadata, PxMetadataPart part) {
    size_t offset = 0;
    for (size_t i = 0; i < part; i++)
        offset += metadata->bytes[i];
    return offset;
}

const uint8_t *px_metadata_part(const PxMetadata *metadata, PxMetadataPart part) {
    return metadata->bytes[part] ? metadata->buffer.data + offset_of(metadata, part) : NULL;
}

void px_metadata_clear(PxMetadata *metadata) {
    *metadata = (PxMetadata){metadata->buffer};
}

pxl_status px_metadata_add(PxMetadata *metadata, PxMetadataPart part, const void *data,
                           size_t bytes) {
    if (!data || bytes == 0)
        return PXL_OK;
    const size_t used = offset_of(metadata, PX_METADATA_PARTS);
    PX_TRY(px_buffer_grow(&metadata->buffer, used + bytes));
    memcpy(metadata->buffer.data + used, data, bytes);
    metadata->bytes[part] += bytes;
    return PXL_OK;
}

pxl_status px_metadata_copy(PxMetadata *to, const PxMetadata *from) {
    px_metadata_clear(to);
    for (PxMetadataPart part = PX_PROFILE; part < PX_METADATA_PARTS; part++)
        PX_TRY(px_metadata_add(to, part, px_metadata_part(from, part), from->bytes[part]));
    return PXL_OK;
}

size_t px_metadata_profile_for(const PxMetadata *metadata, pxl_format format) {
    const uint8_t *profile = metadata->buffer.data;
    const size_t bytes = metadata->bytes[PX_PROFILE];
    if (bytes < ICC_HEADER_BYTES || memcmp(profile + ICC_SIGNATURE, "acsp", 4) != 0)
        return 0;
    const pxl_format_info *info = pxl_format_get(format);
    const char *space = info && info->family == PXL_FAMILY_GRAY ? "GRAY" : "RGB ";
    return memcmp(profile + ICC_SPACE, space, 4) == 0 ? bytes : 0;
}
