/* Splits a file into its JPEG pictures: one, many end to end, or many with text between. */
#include <string.h>

#include "io/jpeg/describe.h"
#include "io/jpeg/markers.h"
#include "io/path.h"
#include "io/read/file.h"

enum { LONGEST_PREAMBLE = 4096, LONGEST_TAIL = 4 << 20, MOST_FALSE_MARKERS = 64 };

bool px_leads_to_jpeg(PxStream *stream) {
    for (size_t i = 0; i < LONGEST_PREAMBLE && px_stream_need(stream, i + 2); i++) {
        const uint8_t *at = px_stream_data(stream) + i;
        if (at[0] == 0xFF && at[1] == 0xD8)
            return i == 0 ||
                   (px_stream_need(stream, i + 3) && px_stream_data(stream)[i + 2] == 0xFF);
        if (at[0] < '\t' || (at[0] > '\r' && at[0] < ' ') || (at[0] > '~' && at[0] != 0xFF))
            return false;
    }
    return false;
}

/* A scan has no 0xFF before a byte that is no marker, so noise is soon turned away. A start counts
 * after another picture's end, or if the next one is like it. A lone one is some file's preview. */
bool px_joins_mjpeg(PxFile *file) {
    PxStream *stream = &file->stream;
    size_t lone_start = 0, found = 0;
    bool has_ended = px_stream_at(stream, "\xD9");
    for (size_t at = 1, false_markers = 0; !found; at++) {
        if (at == LONGEST_TAIL || false_markers > MOST_FALSE_MARKERS ||
            !px_stream_need(stream, at + PX_JPEG_START_BYTES))
            return false;
        const uint8_t *data = px_stream_data(stream);
        if (data[at - 1] == FILL) {
            has_ended |= data[at] == EOI;
            false_markers += data[at] != 0 && data[at] < SOF0;
        }
        if (data[at] != FILL || px_jpeg_find_start(data + at, 1) != 0)
            continue;
        if (has_ended)
            found = at;
        else if (lone_start && memcmp(data + lone_start, data + at, PX_JPEG_START_BYTES) == 0)
            found = lone_start;
        lone_start = at;
    }
    stream->start += found;
    px_source_note(file->source, "it begins inside a JPEG frame, so %zu bytes are passed over",
                   found);
    return true;
}

static bool seek_frame(PxFile *file) {
    PxStream *stream = &file->stream;
    while (px_stream_need(stream, PX_JPEG_START_BYTES)) {
        const size_t searched = px_stream_buffered(stream) - (PX_JPEG_START_BYTES - 1);
        const size_t start = px_jpeg_find_start(px_stream_data(stream), searched);
        stream->start += start;
        if (start < searched)
            return true;
    }
    return false;
}

/* On failure `walk->at` is where the next picture may start. */
static pxl_status walk_picture(PxFile *file, PxJpegWalk *walk, pxl_packet *picture) {
    PxStream *stream = &file->stream;
    *walk = (PxJpegWalk){.max_pixels = file->source->options.max_pixels};
    for (;;) {
        PX_TRY(
            px_jpeg_walk(walk, px_stream_data(stream), px_stream_buffered(stream), stream->ended));
        if (walk->whole)
            return px_jpeg_take_picture(walk, px_stream_data(stream), picture);
        (void)px_stream_need(stream, px_stream_buffered(stream) + 1);
    }
}

/* Phones attach depth maps, previews and video to a photo. Those are no frames of a stream. */
static bool is_photo_with_extras(PxFile *file, const PxJpegWalk *walk) {
    if (file->frames > 0 || !file->stream.regular ||
        !px_has_extension(file->name, PX_JPEG_STILL_EXTENSIONS " mpo"))
        return false;
    return walk->has_attachments || (walk->exif_at && !px_stream_at(&file->stream, "\xFF\xD8"));
}

static bool has_more_than_padding(PxStream *stream) {
    int32_t byte = 0;
    while (byte == 0 || byte == 0xFF)
        byte = px_stream_take(stream);
    return byte > 0;
}

/* Moves a picture from the stream to the end of the packet, which is in the loan. */
static pxl_status keep(PxFile *file, const PxJpegWalk *walk, size_t bytes, pxl_packet *packet) {
    PxBuffer *buffer = &file->source->loan->buffer;
    PX_TRY(px_buffer_grow(buffer, packet->jpeg_bytes + bytes));
    memcpy(buffer->data + packet->jpeg_bytes, px_stream_data(&file->stream), bytes);
    packet->jpeg = buffer->data;
    packet->jpeg_bytes += bytes;
    file->stream.start += walk->at;
    return PXL_OK;
}

/* The damaged pictures before a good one. */
typedef struct Losses {
    bool any;
    pxl_field field; /* of the first */
} Losses;

/* PXL_END if the stream has no good one left. */
static pxl_status read_picture(PxFile *file, PxJpegWalk *walk, pxl_packet *packet, Losses *losses) {
    PxStream *stream = &file->stream;
    for (pxl_status status; (status = walk_picture(file, walk, packet)) != PXL_OK;) {
        stream->start += walk->at;
        const bool first = file->frames == 0;
        if (stream->status != PXL_OK || (first && status == PXL_ERROR_LIMIT) ||
            is_photo_with_extras(file, walk))
            return status;
        const bool more = seek_frame(file);
        if (first && !more)
            return status;
        px_source_drop(file->source, 1, pxl_reason());
        if (!losses->any)
            *losses = (Losses){true, walk->field};
        if (!more)
            return PXL_END;
    }
    const size_t bytes = packet->jpeg_bytes;
    packet->jpeg_bytes = 0;
    return keep(file, walk, bytes, packet);
}

/* Adds the next picture if it is the other field. Some cameras mark every whole frame as one field,
 * so marks count only once two have taken turns. PXL_ERROR_DATA for a field that stays alone. */
static pxl_status pair_field(PxFile *file, const PxJpegWalk *first, pxl_packet *packet) {
    pxl_field *order = &file->mjpeg.first_field;
    if (*order && first->field != *order)
        return PXL_ERROR_DATA;
    PxJpegWalk second = {0};
    pxl_packet other = {0};
    const bool whole = seek_frame(file) && walk_picture(file, &second, &other) == PXL_OK;
    const bool is_other = second.field && second.field != first->field;
    if (is_other)
        *order = first->field;
    if (!*order) {
        file->mjpeg.progressive = whole;
        return PXL_OK;
    }
    if (!is_other || !whole || !px_jpeg_fields_match(first, &second)) {
        file->stream.start += is_other ? second.at : 0;
        return PXL_ERROR_DATA;
    }
    PX_TRY(keep(file, &second, other.jpeg_bytes, packet));
    return px_jpeg_describe_frame(first, &packet->frame.desc);
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    for (;;) {
        PxJpegWalk walk;
        Losses losses = {0};
        PX_TRY(read_picture(file, &walk, packet, &losses));
        file->finished = is_photo_with_extras(file, &walk);
        if (file->finished)
            file->source->input->has_extras = has_more_than_padding(&file->stream);
        if (file->finished || !walk.field || file->mjpeg.progressive)
            return PXL_OK;
        if (!file->mjpeg.first_field && losses.field != walk.field)
            file->mjpeg.first_field = losses.field;
        const pxl_status status = pair_field(file, &walk, packet);
        if (status != PXL_ERROR_DATA)
            return status;
        /* A second field has been counted with its damaged first. */
        if (!losses.any || walk.field == file->mjpeg.first_field)
            px_source_drop(file->source, 1, "one field of a frame is missing or damaged");
        if (!seek_frame(file))
            return PXL_END;
    }
}

static pxl_status begin(PxFile *file) {
    if (px_stream_at(&file->stream, "\xFF\xD8") &&
        !px_stream_need(&file->stream, PX_JPEG_START_BYTES))
        return px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
    return PXL_OK;
}

const PxFileType px_jpeg_file = {"jpeg", begin, seek_frame, read_frame};
