#include "io/jpeg/describe.h"

#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "image/desc.h"
#include "io/jpeg/markers.h"

enum { LONGEST_PART_HEADER = 512, ZEROS_OF_A_SCAN = 2 };

/* The colour space is guessed as libjpeg does. */
static pxl_format format_of(const PxJpegWalk *walk) {
    if (walk->components == 1)
        return PXL_FORMAT_GRAY;
    const bool rgb = walk->has_adobe ? walk->adobe_rgb : memcmp(walk->id, "RGB", 3) == 0;
    if (walk->components == 4 || (rgb && !walk->jfif_at))
        return PXL_FORMAT_RGB24;
    const uint8_t luma = walk->sampling[0], chroma = walk->sampling[1];
    if (chroma != walk->sampling[2] || luma >> 4 != 2 * (chroma >> 4))
        return PXL_FORMAT_I444;
    if ((luma & 15) == (chroma & 15))
        return PXL_FORMAT_I422;
    return (luma & 15) == 2 * (chroma & 15) ? PXL_FORMAT_I420 : PXL_FORMAT_I444;
}

static pxl_desc desc_of(const PxJpegWalk *walk) {
    return (pxl_desc){
        .format = format_of(walk),
        .width = walk->width,
        .height = walk->height,
        .matrix = PXL_MATRIX_601,
        .range = walk->limited ? PXL_RANGE_LIMITED : PXL_RANGE_FULL,
        .siting_x = PXL_SITING_CENTRE,
        .siting_y = PXL_SITING_CENTRE,
        /* libjpeg does not interpolate rows of only one or two chroma samples. */
        .chroma = walk->width > 4 ? PXL_CHROMA_LINEAR : PXL_CHROMA_NEAREST,
        .orientation = walk->orientation,
    };
}

static bool decodes(pxl_decoder *decoder, pxl_packet *packet, size_t bytes) {
    packet->jpeg_bytes = bytes;
    return pxl_decoder_check(decoder, packet) == PXL_OK;
}

/* Multipart text and a buffer's padding would pass for the missing codes of a cut scan, so they are
 * left out. More than a few zeros count only if the scan ends exactly with them. */
static pxl_status check_open_scan(pxl_packet *packet) {
    const uint8_t *data = packet->jpeg;
    size_t bytes = packet->jpeg_bytes;
    const size_t tail = PX_MIN(bytes, (size_t)LONGEST_PART_HEADER);
    const uint8_t *text = memmem(data + bytes - tail, tail, "\r\n--", 4);
    bytes = text ? (size_t)(text - data) : bytes;
    while (data[bytes - 1] == FILL)
        bytes--;
    size_t coded = bytes;
    while (data[coded - 1] == 0)
        coded--;
    const size_t most = PX_MIN(coded + ZEROS_OF_A_SCAN, bytes);

    pxl_decoder *decoder = NULL;
    PX_TRY(pxl_decoder_create(&decoder));
    bool whole = false;
    for (; coded <= most && !whole; coded++)
        whole = decodes(decoder, packet, coded);
    if (!whole && most < bytes)
        whole = !decodes(decoder, packet, bytes - 1) && decodes(decoder, packet, bytes);
    pxl_decoder_destroy(decoder);
    return whole ? PXL_OK : px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
}

pxl_status px_jpeg_take_picture(const PxJpegWalk *walk, const uint8_t *data, pxl_packet *packet) {
    packet->jpeg = data;
    packet->jpeg_bytes = walk->at;
    packet->frame.desc = desc_of(walk);
    packet->aspect = walk->aspect;
    return walk->lacks_end ? check_open_scan(packet) : PXL_OK;
}

bool px_jpeg_fields_match(const PxJpegWalk *first, const PxJpegWalk *second) {
    return first->width == second->width && first->height == second->height &&
           format_of(first) == format_of(second) &&
           memcmp(first->sampling, second->sampling, sizeof first->sampling) == 0;
}

pxl_status px_jpeg_describe_frame(const PxJpegWalk *first, pxl_desc *desc) {
    desc->height *= 2;
    desc->field = first->field == PXL_FIELD_TOP ? PXL_FIELD_TOP : PXL_FIELD_BOTTOM;
    return px_check_size(desc->width, desc->height, first->max_pixels);
}

/* Where the picture after the first `at` bytes starts, or 0. */
static size_t find_next_picture(const uint8_t *data, size_t size, size_t at) {
    if (size - at < PX_JPEG_START_BYTES)
        return 0;
    const size_t searched = size - at - (PX_JPEG_START_BYTES - 1);
    const size_t gap = px_jpeg_find_start(data + at, searched);
    return gap < searched ? at + gap : 0;
}

pxl_status px_jpeg_describe(pxl_packet *packet, uint64_t max_pixels, uint32_t height) {
    const uint8_t *data = packet->jpeg;
    size_t size = packet->jpeg_bytes;
    for (; size > 2 && data[0] == FILL && data[1] == FILL; size--)
        data++;
    if (size < 2 || data[0] != FILL || data[1] != SOI)
        return px_fail(PXL_ERROR_DATA, "the frame does not start as a JPEG does");
    PxJpegWalk first = {.max_pixels = max_pixels}, second = first;
    PX_TRY(px_jpeg_walk(&first, data, size, true));
    PX_TRY(px_jpeg_take_picture(&first, data, packet));

    const bool is_half = height == 2 * first.height;
    const size_t next = first.field || is_half ? find_next_picture(data, size, first.at) : 0;
    if (next == 0)
        return PXL_OK;
    const pxl_status status = px_jpeg_walk(&second, data + next, size - next, true);
    if (!is_half && (!second.field || second.field == first.field))
        return PXL_OK;
    PX_TRY(status);
    if (!px_jpeg_fields_match(&first, &second))
        return px_fail(PXL_ERROR_DATA, "the JPEG is damaged: its two fields differ in size");
    pxl_packet other = {0};
    PX_TRY(px_jpeg_take_picture(&second, data + next, &other));
    packet->jpeg_bytes = next + other.jpeg_bytes;
    return px_jpeg_describe_frame(&first, &packet->frame.desc);
}

pxl_status pxl_packet_wrap_jpeg(pxl_packet *packet, const void *jpeg, size_t bytes) {
    PX_REQUIRE(packet && (bytes == 0 || jpeg));
    *packet = (pxl_packet){.jpeg = jpeg, .jpeg_bytes = bytes};
    return px_jpeg_describe(packet, PXL_DEFAULT_MAX_PIXELS, 0);
}

PxJpegWalk px_jpeg_header(const pxl_packet *packet) {
    PxJpegWalk walk = {.max_pixels = UINT64_MAX, .header_only = true};
    (void)px_jpeg_walk(&walk, packet->jpeg, packet->jpeg_bytes, true); /* it has passed before */
    return walk;
}

bool px_jpeg_has_fields(const pxl_packet *packet) {
    const pxl_desc *desc = &packet->frame.desc;
    return packet->jpeg && desc->field && desc->height == 2 * px_jpeg_header(packet).height;
}

uint32_t px_jpeg_split(const pxl_packet *packet, pxl_packet pictures[2]) {
    pictures[0] = pictures[1] = *packet;
    PxJpegWalk walk = {.max_pixels = UINT64_MAX};
    if (!px_jpeg_has_fields(packet) ||
        px_jpeg_walk(&walk, packet->jpeg, packet->jpeg_bytes, true) != PXL_OK)
        return 1;
    const size_t next = find_next_picture(packet->jpeg, packet->jpeg_bytes, walk.at);
    if (next == 0)
        return 1;
    pictures[0].jpeg_bytes = walk.at;
    pictures[1].jpeg += next;
    pictures[1].jpeg_bytes -= next;
    pictures[0].frame.desc.height = pictures[1].frame.desc.height = walk.height;
    return 2;
}

pxl_packet px_jpeg_describe_moved(const pxl_packet *packet, const PxMove *move) {
    PxJpegWalk walk = px_jpeg_header(packet);
    walk.width = move->length[move->transposes];
    walk.height = move->length[!move->transposes];
    walk.orientation = 0;
    walk.limited = packet->frame.desc.range == PXL_RANGE_LIMITED;
    for (size_t i = 0; i < PX_COUNT(walk.sampling) && move->transposes; i++)
        walk.sampling[i] = (uint8_t)(walk.sampling[i] << 4 | walk.sampling[i] >> 4);
    pxl_packet moved = *packet;
    moved.frame.desc = desc_of(&walk);
    moved.jpeg = NULL;
    moved.jpeg_bytes = 0;
    if (move->transposes)
        moved.aspect = (pxl_ratio){packet->aspect.denominator, packet->aspect.numerator};
    return moved;
}

bool px_jpeg_shows_as_is(const pxl_desc *desc) {
    const pxl_desc tags = px_desc_resolve(desc);
    return tags.orientation == 1 && tags.range == PXL_RANGE_FULL &&
           (tags.matrix == PXL_MATRIX_601 || tags.format == PXL_FORMAT_GRAY);
}

bool px_jpeg_tells_its_colours(const pxl_packet *packet) {
    pxl_desc desc = packet->frame.desc;
    desc.orientation = 0;
    if (desc.range == PXL_RANGE_LIMITED && px_jpeg_header(packet).limited)
        desc.range = PXL_RANGE_FULL;
    return px_jpeg_shows_as_is(&desc);
}
