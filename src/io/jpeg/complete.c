#include "io/jpeg/complete.h"

#include <string.h>

#include "base/maths.h"
#include "base/pace.h"
#include "base/status.h"
#include "image/aspect.h"
#include "io/jpeg/describe.h"
#include "io/jpeg/exif.h"
#include "io/jpeg/markers.h"

/* A profile is cut into numbered pieces. Each has its name, its number from 1, and their count. */
enum {
    MOST_BODY_BYTES = UINT16_MAX - 2,
    PIECE_HEAD_BYTES = sizeof ICC_NAME + 2,
    PIECE_BYTES = MOST_BODY_BYTES - PIECE_HEAD_BYTES,
    MOST_PIECES = UINT8_MAX,
    LARGEST_HEAD_BYTES = 4 + sizeof XMP_NAME
};

/* From the start of a JFIF segment's body. */
enum { JFIF_UNITS = 7, JFIF_DENSITIES = 8 };

static size_t body_bytes(const uint8_t *body) {
    return ((size_t)body[-2] << 8 | body[-1]) - 2;
}

static pxl_status add_body(PxMetadata *metadata, PxMetadataPart part, const uint8_t *jpeg,
                           uint32_t at, size_t head_bytes) {
    return at == 0 ? PXL_OK
                   : px_metadata_add(metadata, part, jpeg + at + head_bytes,
                                     body_bytes(jpeg + at) - head_bytes);
}

pxl_status px_jpeg_read_metadata(const pxl_packet *packet, PxMetadata *metadata) {
    uint32_t pieces[MOST_PIECES + 1] = {0};
    PxJpegWalk walk = {.max_pixels = UINT64_MAX, .header_only = true, .profile_pieces = pieces};
    PX_TRY(px_jpeg_walk(&walk, packet->jpeg, packet->jpeg_bytes, true));
    px_metadata_clear(metadata);
    const uint32_t count = pieces[1] ? packet->jpeg[pieces[1] + PIECE_HEAD_BYTES - 1] : 0;
    for (uint32_t i = 1; i <= count; i++) {
        PX_TRY(add_body(metadata, PX_PROFILE, packet->jpeg, pieces[i], PIECE_HEAD_BYTES));
        if (pieces[i] == 0) {
            px_metadata_clear(metadata);
            break;
        }
    }
    PX_TRY(add_body(metadata, PX_EXIF, packet->jpeg, walk.exif_at, sizeof EXIF_NAME));
    return add_body(metadata, PX_XMP, packet->jpeg, walk.xmp_at, sizeof XMP_NAME);
}

static uint8_t *put_word(uint8_t *to, size_t word) {
    to[0] = (uint8_t)(word >> 8);
    to[1] = (uint8_t)word;
    return to + 2;
}

static uint8_t *put_segment(uint8_t *to, uint8_t marker, const void *head, size_t head_bytes,
                            const uint8_t *data, size_t bytes) {
    to = put_word(put_word(to, FILL << 8 | marker), 2 + head_bytes + bytes);
    return mempcpy(mempcpy(to, head, head_bytes), data, bytes);
}

/* `bytes` has the size of each part that is to be written, and 0 for the others. */
static uint8_t *put_metadata(uint8_t *to, const PxMetadata *metadata, const size_t *bytes,
                             const PxJpegWalk *walk) {
    if (bytes[PX_EXIF]) {
        to = put_segment(to, APP1, EXIF_NAME, sizeof EXIF_NAME, px_metadata_part(metadata, PX_EXIF),
                         bytes[PX_EXIF]);
        px_exif_renew(to - bytes[PX_EXIF], bytes[PX_EXIF], walk->width, walk->height);
    }
    if (bytes[PX_XMP]) {
        to = put_segment(to, APP1, XMP_NAME, sizeof XMP_NAME, px_metadata_part(metadata, PX_XMP),
                         bytes[PX_XMP]);
        px_xmp_renew(to - bytes[PX_XMP], bytes[PX_XMP]);
    }
    uint8_t head[PIECE_HEAD_BYTES] = ICC_NAME;
    head[PIECE_HEAD_BYTES - 1] = (uint8_t)((bytes[PX_PROFILE] + PIECE_BYTES - 1) / PIECE_BYTES);
    for (size_t done = 0; done < bytes[PX_PROFILE]; done += PIECE_BYTES) {
        head[PIECE_HEAD_BYTES - 2]++;
        to = put_segment(to, APP2, head, sizeof head, px_metadata_part(metadata, PX_PROFILE) + done,
                         PX_MIN(bytes[PX_PROFILE] - done, (size_t)PIECE_BYTES));
    }
    return to;
}

static bool lacks_end(const pxl_packet *picture) {
    if (memcmp(picture->jpeg + picture->jpeg_bytes - 2, "\xFF\xD9", 2) == 0)
        return false;
    PxJpegWalk walk = {.max_pixels = UINT64_MAX};
    return px_jpeg_walk(&walk, picture->jpeg, picture->jpeg_bytes, true) == PXL_OK &&
           walk.lacks_end;
}

/* Appends the picture to the `*used` bytes of `copy`, unless it is `alone` and lacks nothing. */
static pxl_status complete_picture(const pxl_packet *picture, const PxMetadata *metadata,
                                   bool alone, PxBuffer *copy, size_t *used) {
    const uint8_t *jpeg = picture->jpeg;
    PxJpegWalk walk = {.max_pixels = UINT64_MAX, .header_only = true};
    PX_TRY(px_jpeg_walk(&walk, jpeg, picture->jpeg_bytes, true));
    const size_t bytes[PX_METADATA_PARTS] = {
        walk.has_profile ? 0 : px_metadata_profile_for(metadata, picture->frame.desc.format),
        walk.exif_at ? 0 : metadata->bytes[PX_EXIF], walk.xmp_at ? 0 : metadata->bytes[PX_XMP]};
    const size_t metadata_bytes = bytes[PX_PROFILE] + bytes[PX_EXIF] + bytes[PX_XMP];
    const pxl_ratio aspect = picture->aspect;
    const bool needs_aspect = walk.jfif_at && !px_ratio_is_known(walk.aspect) &&
                              px_ratio_is_known(aspect) && aspect.numerator != aspect.denominator;
    const bool needs_tables = !walk.has_huffman_tables && !(walk.process & SOF_ARITHMETIC);
    const bool needs_end = lacks_end(picture);
    if (alone && metadata_bytes == 0 && !needs_aspect && !needs_tables && !needs_end)
        return PXL_OK;

    const size_t segments = PX_METADATA_PARTS + bytes[PX_PROFILE] / PIECE_BYTES;
    PX_TRY(px_buffer_grow(copy, *used + picture->jpeg_bytes + metadata_bytes +
                                    segments * LARGEST_HEAD_BYTES + PX_HUFFMAN_SEGMENT_BYTES + 2));
    /* JFIF's segment comes before all others. */
    const size_t lead = walk.jfif_at ? walk.jfif_at + body_bytes(jpeg + walk.jfif_at) : 2;
    uint8_t *start = copy->data + *used;
    uint8_t *to = put_metadata(mempcpy(start, jpeg, lead), metadata, bytes, &walk);
    to = mempcpy(to, jpeg + lead, walk.at - lead);
    to = mempcpy(to, px_standard_huffman_tables, needs_tables ? PX_HUFFMAN_SEGMENT_BYTES : 0);
    to = mempcpy(to, jpeg + walk.at, picture->jpeg_bytes - walk.at);
    if (needs_end)
        to = put_word(to, FILL << 8 | EOI);
    const pxl_ratio density =
        needs_aspect ? px_aspect_near((double)aspect.numerator / aspect.denominator) : aspect;
    if (needs_aspect && px_ratio_is_known(density)) {
        start[walk.jfif_at + JFIF_UNITS] = 0;
        put_word(put_word(start + walk.jfif_at + JFIF_DENSITIES, density.numerator),
                 density.denominator);
    }
    *used = (size_t)(to - copy->data);
    return PXL_OK;
}

pxl_status px_jpeg_complete(pxl_packet *packet, const PxMetadata *metadata, PxBuffer *copy) {
    pxl_packet pictures[2];
    const uint32_t count = px_jpeg_split(packet, pictures);
    size_t used = 0;
    for (uint32_t i = 0; i < count; i++)
        PX_TRY(complete_picture(&pictures[i], metadata, count == 1, copy, &used));
    if (used > 0) {
        packet->jpeg = copy->data;
        packet->jpeg_bytes = used;
    }
    return PXL_OK;
}
