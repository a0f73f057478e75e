/* Splits a file into its JPEG pictures: one, many end to end, or many with text between. */
#include <string.h>

#include "io/jpeg/syntax.h"
#include "io/path.h"
#include "io/read/file.h"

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
static pxl_status walk_picture(PxFile *file, PxJpegWalk *walk) {
    PxStream *stream = &file->stream;
    *walk = (PxJpegWalk){.max_pixels = file->source->options.max_pixels};
    for (;;) {
        PX_TRY(
            px_jpeg_walk(walk, px_stream_data(stream), px_stream_buffered(stream), stream->ended));
        if (walk->whole)
            return PXL_OK;
        (void)px_stream_need(stream, px_stream_buffered(stream) + 1);
    }
}

/* Phones attach depth maps, previews and video to a photo. Those are no frames of a stream. */
static bool is_photo_with_extras(PxFile *file, const PxJpegWalk *walk) {
    if (file->frames > 0 || !file->stream.regular ||
        !px_has_extension(file->name, PX_JPEG_STILL_EXTENSIONS " mpo"))
        return false;
    return walk->has_attachments || (walk->has_exif && !px_stream_at(&file->stream, "\xFF\xD8"));
}

static bool has_more_than_padding(PxStream *stream) {
    int32_t byte = 0;
    while (byte == 0 || byte == 0xFF)
        byte = px_stream_take(stream);
    return byte > 0;
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    PxStream *stream = &file->stream;
    PxJpegWalk walk;
    for (pxl_status status; (status = walk_picture(file, &walk)) != PXL_OK;) {
        stream->start += walk.at;
        const bool first = file->frames == 0;
        if (stream->status != PXL_OK || (first && status == PXL_ERROR_LIMIT) ||
            is_photo_with_extras(file, &walk))
            return status;
        const bool more = seek_frame(file);
        if (first && !more)
            return status;
        px_source_drop(file->source, 1, pxl_reason());
        if (!more)
            return PXL_END;
    }
    PxBuffer *buffer = &file->source->loan->buffer;
    PX_TRY(px_buffer_grow(buffer, walk.at));
    packet->jpeg = memcpy(buffer->data, px_stream_data(stream), walk.at);
    packet->jpeg_bytes = walk.at;
    packet->frame.desc = px_jpeg_desc(&walk);
    stream->start += walk.at;
    file->finished = is_photo_with_extras(file, &walk);
    if (file->finished)
        file->source->input->has_extras = has_more_than_padding(stream);
    return PXL_OK;
}

static pxl_status begin(PxFile *file) {
    if (px_stream_at(&file->stream, "\xFF\xD8") &&
        !px_stream_need(&file->stream, PX_JPEG_START_BYTES))
        return px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
    return PXL_OK;
}

const PxFileType px_jpeg_file = {"jpeg", begin, seek_frame, read_frame};
