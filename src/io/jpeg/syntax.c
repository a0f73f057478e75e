#include "io/jpeg/syntax.h"

#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "image/desc.h"

enum {
    SOF0 = 0xC0,
    DHT = 0xC4,
    JPG = 0xC8,
    DAC = 0xCC,
    SOF15 = 0xCF,
    RST0 = 0xD0,
    RST7 = 0xD7,
    SOI = 0xD8,
    EOI = 0xD9,
    SOS = 0xDA,
    DQT = 0xDB,
    APP0 = 0xE0,
    APP1 = 0xE1,
    APP2 = 0xE2,
    APP14 = 0xEE,
    FILL = 0xFF
};

/* No real picture is longer than this, and so an endless one cannot take all memory. */
enum { MOST_METADATA_BYTES = 32 << 20, MOST_BYTES_PER_PIXEL = 16 };

size_t px_jpeg_find_start(const uint8_t *data, size_t count) {
    for (size_t at = 0; at < count; at++) {
        const uint8_t *fill = memchr(data + at, FILL, count - at);
        if (!fill)
            break;
        at = (size_t)(fill - data);
        if (fill[1] == SOI && fill[2] == FILL && fill[3] >= SOF0)
            return at;
    }
    return count;
}

static uint32_t word_at(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static pxl_status cut_short(PxJpegWalk *walk, size_t at) {
    walk->at = at;
    return px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
}

static pxl_status damaged(const char *how) {
    return px_fail(PXL_ERROR_DATA, "the JPEG is damaged: %s", how);
}

static pxl_status read_frame_header(PxJpegWalk *walk, uint8_t marker, const uint8_t *body,
                                    size_t size) {
    if (walk->process != 0 || size < 6 || size != 6 + 3 * (size_t)body[5])
        return damaged("its frame header is wrong");
    walk->process = marker;
    walk->height = word_at(body + 1);
    walk->width = word_at(body + 3);
    walk->components = body[5];
    const char *kind = (marker & 3) == 3 ? "lossless" : "hierarchical";
    if ((marker & 3) == 3 || (marker & 4) != 0)
        return px_fail(PXL_ERROR_DATA, "%s JPEG is not supported; convert it to PNM", kind);
    if (body[0] != 8)
        return px_fail(PXL_ERROR_DATA, "%u-bit JPEG is not supported; convert it to 8 bits or PNM",
                       body[0]);
    if (walk->components != 1 && walk->components != 3 && walk->components != 4)
        return px_fail(PXL_ERROR_DATA, "JPEG with %u components is not supported",
                       walk->components);
    if (walk->width == 0 || walk->height == 0)
        return damaged("its width or height is 0");
    for (size_t i = 0; i < PX_MIN(walk->components, 3U); i++) {
        walk->id[i] = body[6 + 3 * i];
        walk->sampling[i] = body[7 + 3 * i];
    }
    return px_check_size(walk->width, walk->height, walk->max_pixels);
}

static void read_metadata(PxJpegWalk *walk, uint8_t marker, const uint8_t *body, size_t size) {
    if (marker == APP0 && size >= 14 && memcmp(body, "JFIF", 5) == 0) {
        walk->has_jfif = true;
    } else if (marker == APP1 && size >= 6 && memcmp(body, "Exif", 5) == 0 && !walk->has_exif) {
        walk->has_exif = true;
        walk->orientation = px_exif_orientation(body + 6, size - 6);
    } else if (marker == APP2 && size >= 4 && memcmp(body, "MPF", 4) == 0) {
        walk->has_attachments = true;
    } else if (marker == APP14 && size >= 12 && memcmp(body, "Adobe", 5) == 0) {
        walk->has_adobe = true;
        walk->adobe_rgb = body[11] == 0;
    }
}

static pxl_status read_segment(PxJpegWalk *walk, uint8_t marker, const uint8_t *body, size_t size) {
    if (marker <= SOF15 && marker != DHT && marker != JPG && marker != DAC)
        return read_frame_header(walk, marker, body, size);
    if (marker == SOS && walk->process == 0)
        return damaged("it has no frame header");
    if (marker == SOS && ++walk->scans > PXL_MAX_JPEG_SCANS)
        return px_fail(PXL_ERROR_LIMIT, "the JPEG is past the limit of %d scans",
                       PXL_MAX_JPEG_SCANS);
    if (walk->scans == 0) {
        walk->has_huffman_tables |= marker == DHT;
        read_metadata(walk, marker, body, size);
    }
    return PXL_OK;
}

/* A picture that was cut inside a segment has the next one's start there, which following the
 * segment's length would miss. Returns that start, or 0. Metadata may hold a thumbnail, so it is
 * suspect only if no marker follows it, and then only for a start just like this picture's. */
static size_t find_intruder(const PxJpegWalk *walk, const uint8_t *data, size_t size, size_t end) {
    const uint8_t marker = data[walk->at + 1];
    const bool metadata = marker >= APP0 && walk->scans == 0;
    if (metadata && end + 1 < size && data[end] == FILL && data[end + 1] >= SOF0)
        return memcmp(data + end - 2, data, PX_JPEG_START_BYTES) == 0 ? end - 2 : 0;
    const size_t limit = PX_MIN(end, size - (PX_JPEG_START_BYTES - 1));
    for (size_t at = walk->at + 2; at < limit; at++) {
        at += px_jpeg_find_start(data + at, limit - at);
        if (at == limit)
            break;
        /* A coarse quantisation table can contain the bytes of a start marker. A real start differs
         * in being followed by a short segment's length. */
        const bool steps =
            marker == DQT && at + 4 < size && data[at + 4] > 1 && data[at + 3] != APP1;
        if (metadata ? data[at + 3] == data[3] : !steps)
            return at;
    }
    return 0;
}

/* Leaves `at` where it is if more bytes are needed. */
static pxl_status walk_segment(PxJpegWalk *walk, const uint8_t *data, size_t size, bool ended) {
    const size_t at = walk->at;
    if (size - at < 4)
        return PXL_OK;
    const uint8_t marker = data[at + 1];
    const size_t end = at + 2 + PX_MAX(word_at(data + at + 2), 2U);
    /* A start may straddle the end. Only the shortest of scans has under four bytes after it. */
    const bool may_be_last = marker == SOS && end + 2 <= size && data[end + 1] == EOI;
    if (!ended && size < end + (may_be_last ? 2 : 3))
        return PXL_OK;
    const size_t intruder = find_intruder(walk, data, size, end);
    if (intruder != 0 || end > size)
        return cut_short(walk, intruder != 0 ? intruder : size);
    if (marker == SOS && walk->header_only) {
        walk->whole = true;
        return PXL_OK;
    }
    walk->at = end;
    return read_segment(walk, marker, data + at + 4, end - at - 4);
}

pxl_status px_jpeg_walk(PxJpegWalk *walk, const uint8_t *data, size_t size, bool ended) {
    walk->at = PX_MAX(walk->at, (size_t)2);
    /* Coded data and stray bytes are alike here: both last until the next marker. */
    while (walk->at + 1 < size && !walk->whole) {
        const uint8_t *fill = memchr(data + walk->at, FILL, size - 1 - walk->at);
        if (!fill) {
            walk->at = size - 1;
            break;
        }
        const size_t at = walk->at = (size_t)(fill - data);
        const uint8_t marker = fill[1];
        if (marker == SOI || (marker == EOI && walk->scans == 0))
            return cut_short(walk, at);
        if (marker == EOI) {
            walk->at += 2;
            walk->whole = true;
        } else if (marker < SOF0 || marker == FILL || (marker >= RST0 && marker <= RST7)) {
            walk->at++;
        } else {
            PX_TRY(walk_segment(walk, data, size, ended));
            if (walk->at == at)
                break;
        }
    }
    if (walk->whole)
        return PXL_OK;
    if (walk->at >
        MOST_METADATA_BYTES + (uint64_t)walk->width * walk->height * MOST_BYTES_PER_PIXEL)
        return damaged("it does not end");
    return ended ? cut_short(walk, size) : PXL_OK;
}

/* The colour space is guessed as libjpeg does. */
static pxl_format format_of(const PxJpegWalk *walk) {
    if (walk->components == 1)
        return PXL_FORMAT_GRAY;
    const bool rgb = walk->has_adobe ? walk->adobe_rgb : memcmp(walk->id, "RGB", 3) == 0;
    if (walk->components == 4 || (rgb && !walk->has_jfif))
        return PXL_FORMAT_RGB24;
    const uint8_t luma = walk->sampling[0], chroma = walk->sampling[1];
    if (chroma != walk->sampling[2] || luma >> 4 != 2 * (chroma >> 4))
        return PXL_FORMAT_I444;
    if ((luma & 15) == (chroma & 15))
        return PXL_FORMAT_I422;
    return (luma & 15) == 2 * (chroma & 15) ? PXL_FORMAT_I420 : PXL_FORMAT_I444;
}

pxl_desc px_jpeg_desc(const PxJpegWalk *walk) {
    return (pxl_desc){
        .format = format_of(walk),
        .width = walk->width,
        .height = walk->height,
        .matrix = PXL_MATRIX_601,
        .range = PXL_RANGE_FULL,
        .siting_x = PXL_SITING_CENTRE,
        .siting_y = PXL_SITING_CENTRE,
        /* libjpeg does not interpolate rows of only one or two chroma samples. */
        .chroma = walk->width > 4 ? PXL_CHROMA_LINEAR : PXL_CHROMA_NEAREST,
        .orientation = walk->orientation,
    };
}

pxl_status px_jpeg_describe(pxl_packet *packet, uint64_t max_pixels) {
    while (packet->jpeg_bytes > 2 && packet->jpeg[0] == FILL && packet->jpeg[1] == FILL) {
        packet->jpeg++;
        packet->jpeg_bytes--;
    }
    if (packet->jpeg_bytes < 2 || packet->jpeg[0] != FILL || packet->jpeg[1] != SOI)
        return px_fail(PXL_ERROR_DATA, "the frame does not start as a JPEG does");
    PxJpegWalk walk = {.max_pixels = max_pixels};
    PX_TRY(px_jpeg_walk(&walk, packet->jpeg, packet->jpeg_bytes, true));
    packet->jpeg_bytes = walk.at;
    packet->frame.desc = px_jpeg_desc(&walk);
    return PXL_OK;
}

pxl_packet px_jpeg_describe_moved(const pxl_packet *packet, const PxMove *move) {
    PxJpegWalk walk = {.max_pixels = UINT64_MAX, .header_only = true};
    (void)px_jpeg_walk(&walk, packet->jpeg, packet->jpeg_bytes, true); /* it has passed before */
    walk.width = move->length[move->transposes];
    walk.height = move->length[!move->transposes];
    walk.orientation = 0;
    for (size_t i = 0; i < PX_COUNT(walk.sampling) && move->transposes; i++)
        walk.sampling[i] = (uint8_t)(walk.sampling[i] << 4 | walk.sampling[i] >> 4);
    pxl_packet moved = *packet;
    moved.frame.desc = px_jpeg_desc(&walk);
    moved.jpeg = NULL;
    moved.jpeg_bytes = 0;
    return moved;
}

pxl_status pxl_packet_wrap_jpeg(pxl_packet *packet, const void *jpeg, size_t bytes) {
    PX_REQUIRE(packet && (bytes == 0 || jpeg));
    *packet = (pxl_packet){.jpeg = jpeg, .jpeg_bytes = bytes};
    return px_jpeg_describe(packet, PXL_DEFAULT_MAX_PIXELS);
}

bool px_jpeg_shows_as_is(const pxl_desc *desc) {
    const pxl_desc tags = px_desc_resolve(desc);
    return tags.orientation == 1 && tags.range == PXL_RANGE_FULL &&
           (tags.matrix == PXL_MATRIX_601 || tags.format == PXL_FORMAT_GRAY);
}
