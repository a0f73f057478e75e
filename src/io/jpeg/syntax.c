#include "io/jpeg/syntax.h"

#include <string.h>

#include "base/maths.h"
#include "base/status.h"
#include "image/desc.h"
#include "io/jpeg/exif.h"
#include "io/jpeg/markers.h"

/* No real picture is longer than this, and so an endless one cannot take all memory. */
enum { MOST_METADATA_BYTES = 32 << 20, MOST_BYTES_PER_PIXEL = 16 };
enum { BLOCK_COEFFICIENTS = 64 };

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

/* Without units the densities are the aspect itself. Equal ones are every encoder's default, and so
 * say nothing. */
static void read_densities(PxJpegWalk *walk, const uint8_t *jfif) {
    const uint32_t across = word_at(jfif + 8), down = word_at(jfif + 10);
    if (across != down && across != 0 && down != 0)
        walk->aspect = jfif[7] == 0 ? (pxl_ratio){across, down} : (pxl_ratio){down, across};
}

static bool is_named(const uint8_t *body, size_t size, const char *name, size_t least_bytes) {
    return size >= least_bytes && memcmp(body, name, PX_MIN(strlen(name) + 1, least_bytes)) == 0;
}

/* `walk->at` is the segment's end. */
static void read_metadata(PxJpegWalk *walk, uint8_t marker, const uint8_t *body, size_t size) {
    const uint32_t at = (uint32_t)(walk->at - size);
    if (marker == APP0 && is_named(body, size, "JFIF", 14)) {
        walk->jfif_at = at;
        read_densities(walk, body);
    } else if (marker == APP0 && is_named(body, size, "AVI1", 4) && size > 4) {
        walk->field = body[4] <= PXL_FIELD_BOTTOM ? (pxl_field)body[4] : PXL_FIELD_NONE;
    } else if (marker == APP1 && is_named(body, size, EXIF_NAME, sizeof EXIF_NAME) &&
               !walk->exif_at) {
        walk->exif_at = at;
        walk->orientation = px_exif_orientation(body + sizeof EXIF_NAME, size - sizeof EXIF_NAME);
    } else if (marker == APP1 && is_named(body, size, XMP_NAME, sizeof XMP_NAME)) {
        walk->xmp_at = at;
    } else if (marker == APP2 && is_named(body, size, ICC_NAME, sizeof ICC_NAME + 2)) {
        walk->has_profile = true;
        if (walk->profile_pieces)
            walk->profile_pieces[body[sizeof ICC_NAME]] = at;
    } else if (marker == APP2 && is_named(body, size, "MPF", 4)) {
        walk->has_attachments = true;
    } else if (marker == APP14 && is_named(body, size, "Adobe", 5) && size >= 12) {
        walk->has_adobe = true;
        walk->adobe_rgb = body[11] == 0;
    } else if (marker == COM) {
        walk->limited |= is_named(body, size, PX_JPEG_LIMITED, sizeof PX_JPEG_LIMITED - 1);
    }
}

static void count_coefficients(PxJpegWalk *walk, const uint8_t *scan, size_t size) {
    if (size < 4 || size != 4 + 2 * (size_t)scan[0])
        return;
    const uint8_t first = scan[size - 3], last = scan[size - 2], lowest_bit = scan[size - 1] & 15;
    if (!(walk->process & SOF_PROGRESSIVE))
        walk->coefficients += scan[0] * BLOCK_COEFFICIENTS;
    else if (lowest_bit == 0)
        walk->coefficients += scan[0] * (last - first + 1);
}

/* The picture stops at `at` with no end marker. It may be whole if its last scan has begun, but an
 * arithmetic scan never shows that it is cut. */
static pxl_status stop_without_end(PxJpegWalk *walk, size_t at) {
    if (walk->scans == 0 || walk->coefficients < walk->components * BLOCK_COEFFICIENTS ||
        (walk->process & SOF_ARITHMETIC))
        return cut_short(walk, at);
    walk->at = at;
    walk->whole = walk->lacks_end = true;
    return PXL_OK;
}

static pxl_status read_segment(PxJpegWalk *walk, uint8_t marker, const uint8_t *body, size_t size) {
    if (marker <= SOF15 && marker != DHT && marker != JPG && marker != DAC)
        return read_frame_header(walk, marker, body, size);
    if (marker == SOS && walk->process == 0)
        return damaged("it has no frame header");
    if (marker == SOS && ++walk->scans > PXL_MAX_JPEG_SCANS)
        return px_fail(PXL_ERROR_LIMIT, "the JPEG is past the limit of %d scans",
                       PXL_MAX_JPEG_SCANS);
    if (marker == SOS)
        count_coefficients(walk, body, size);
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
            return stop_without_end(walk, at);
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
    return ended ? stop_without_end(walk, size) : PXL_OK;
}
