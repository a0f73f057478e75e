/* MJPEG in AVI. A recording that was cut off has no index, and the sizes of its lists are wrong.
 * So neither is used: chunks are taken as they come, which suits a pipe too. */
#include "io/avi.h"

#include <stdio.h>
#include <string.h>

#include "base/maths.h"
#include "image/aspect.h"
#include "io/jpeg/describe.h"
#include "io/path.h"
#include "io/read/file.h"

/* A larger frame is a damaged size, for which no memory must be taken. */
enum { SPARE_FRAME_BYTES = 1 << 20, MOST_BYTES_PER_PIXEL = 4, MOST_UNSIZED_BYTES = 32 << 20 };
enum { MOST_STREAMS = 100 };

static const char jpeg_codecs[] = "mjpg jpeg avrn avdj dmb1 mjpa ijpg jpgl qivg slmj acdv";

static bool is_text(const char id[4]) {
    for (size_t i = 0; i < 4; i++)
        if (id[i] < ' ' || id[i] > '~')
            return false;
    return true;
}

static bool is_frame(const PxFile *file, const void *chunk) {
    const char *id = chunk;
    return file->avi.video[0] && memcmp(id, file->avi.video, 2) == 0 && id[2] == 'd' &&
           (id[3] == 'c' || id[3] == 'b');
}

static uint64_t most_frame_bytes(const PxFile *file) {
    const uint64_t pixels = (uint64_t)file->desc.width * file->desc.height;
    if (pixels == 0 || pixels > file->source->options.max_pixels)
        return MOST_UNSIZED_BYTES;
    return PX_MIN(SPARE_FRAME_BYTES + pixels * MOST_BYTES_PER_PIXEL, (uint64_t)INT32_MAX);
}

/* The stream is at the chunk's data, and stays there. */
static pxl_status read_header(PxFile *file, const PxRiffChunk *chunk) {
    union {
        PxAviHeader file;
        PxAviStream stream;
        PxAviFormat format;
        PxAviProperties properties;
    } header = {0};
    const size_t bytes = PX_MIN(chunk->bytes, sizeof header);
    if (!px_stream_need(&file->stream, bytes))
        return PXL_OK;
    memcpy(&header, px_stream_data(&file->stream), bytes);
    if (memcmp(chunk->id, "avih", 4) == 0) {
        file->rate = (pxl_ratio){1000000, header.file.frame_microseconds};
    } else if (memcmp(chunk->id, "strh", 4) == 0 && file->avi.streams < MOST_STREAMS) {
        const uint8_t number = (uint8_t)file->avi.streams++;
        file->avi.in_video = !file->avi.video[0] && memcmp(header.stream.type, "vids", 4) == 0;
        if (!file->avi.in_video)
            return PXL_OK;
        file->avi.video[0] = (char)('0' + number / 10);
        file->avi.video[1] = (char)('0' + number % 10);
        if (header.stream.rate != 0 && header.stream.scale != 0)
            file->rate = (pxl_ratio){header.stream.rate, header.stream.scale};
    } else if (memcmp(chunk->id, "strf", 4) == 0 && file->avi.in_video) {
        char codec[16];
        (void)snprintf(codec, sizeof codec, "%.4s", header.format.codec);
        if (!px_is_one_of(codec, jpeg_codecs))
            return px_fail(PXL_ERROR_DATA,
                           "its video is %s, and an AVI is read only if it is MJPEG; pipe it "
                           "through 'ffmpeg -i FILE -f yuv4mpegpipe -'",
                           is_text(header.format.codec) ? codec : "uncompressed");
        file->desc.width = (uint32_t)px_abs(header.format.width);
        file->desc.height = (uint32_t)px_abs(header.format.height);
    } else if (memcmp(chunk->id, "vprp", 4) == 0 && file->avi.in_video) {
        const PxAviProperties *given = &header.properties;
        if (given->shape_height != 0 && given->width != 0)
            file->aspect = px_aspect_near((double)given->shape_width * given->height /
                                          given->shape_height / given->width);
    }
    return PXL_OK;
}

static bool peek_chunk(PxStream *stream, PxRiffChunk *chunk) {
    if (!px_stream_need(stream, sizeof *chunk))
        return false;
    memcpy(chunk, px_stream_data(stream), sizeof *chunk);
    return true;
}

static bool is_list(const PxRiffChunk *chunk) {
    return memcmp(chunk->id, "LIST", 4) == 0 || memcmp(chunk->id, "RIFF", 4) == 0;
}

static pxl_status begin(PxFile *file) {
    PxStream *stream = &file->stream;
    for (PxRiffChunk chunk; peek_chunk(stream, &chunk) && is_text(chunk.id);) {
        stream->start += sizeof chunk;
        if (is_list(&chunk) && px_stream_at(stream, "movi")) {
            stream->start += 4;
            file->source->input->has_extras = file->avi.streams > 1;
            return file->avi.video[0] ? PXL_OK : px_fail(PXL_ERROR_DATA, "the AVI has no video");
        }
        PX_TRY(read_header(file, &chunk));
        px_stream_skip(stream, is_list(&chunk) ? 4 : chunk.bytes + (uint64_t)(chunk.bytes & 1));
    }
    return px_fail(PXL_ERROR_DATA, "the AVI is cut short or damaged before its first frame");
}

/* After damage, only a frame's id with a JPEG behind it is believed. */
static bool find_frame_after_damage(PxFile *file) {
    PxStream *stream = &file->stream;
    file->avi.lost = true;
    for (; px_stream_need(stream, sizeof(PxRiffChunk) + PX_JPEG_START_BYTES); stream->start++)
        if (is_frame(file, px_stream_data(stream)) &&
            px_jpeg_find_start(px_stream_data(stream) + sizeof(PxRiffChunk), 1) == 0)
            return true;
    file->finished = true;
    return false;
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/* Some writers leave the padding out, so a stream's two digits may come at once. */
static void skip_padding(PxStream *stream, uint32_t bytes) {
    if (bytes % 2 == 0 || !px_stream_need(stream, 3))
        return;
    const uint8_t *next = px_stream_data(stream);
    stream->start += !is_digit(next[0]) || !is_digit(next[1]) || is_digit(next[2]);
}

/* Stops at the header of a frame that is not empty. */
static bool seek_frame(PxFile *file) {
    PxStream *stream = &file->stream;
    skip_padding(stream, file->avi.chunk_bytes);
    file->avi.chunk_bytes = 0;
    for (PxRiffChunk chunk; peek_chunk(stream, &chunk);) {
        const bool frame = is_frame(file, chunk.id);
        if (frame && chunk.bytes > 0)
            return true;
        file->avi.repeats += frame;
        const uint32_t bytes = is_list(&chunk) ? 4 : chunk.bytes;
        if (!is_text(chunk.id) || (bytes > SPARE_FRAME_BYTES && bytes > px_stream_left(stream)))
            return find_frame_after_damage(file);
        px_stream_skip(stream, sizeof chunk + (uint64_t)bytes);
        skip_padding(stream, bytes);
    }
    return false;
}

/* Leaves the stream after the frame, or on failure after its header. */
static pxl_status read_chunk(PxFile *file, pxl_packet *packet) {
    PxStream *stream = &file->stream;
    PxRiffChunk chunk;
    memcpy(&chunk, px_stream_data(stream), sizeof chunk);
    stream->start += sizeof chunk;
    if (chunk.bytes > most_frame_bytes(file))
        return px_fail(PXL_ERROR_DATA, "the AVI is damaged: a frame claims %u bytes", chunk.bytes);
    (void)px_stream_need(stream, chunk.bytes);
    const uint8_t *data = px_stream_data(stream);
    size_t bytes = PX_MIN(chunk.bytes, px_stream_buffered(stream));
    *packet = (pxl_packet){.jpeg = data, .jpeg_bytes = bytes, .rate = file->rate};
    PX_TRY(px_jpeg_describe(packet, file->source->options.max_pixels, file->desc.height));
    if (bytes < chunk.bytes && 2 * packet->frame.desc.height == file->desc.height)
        return px_fail(PXL_ERROR_DATA, "the JPEG is cut short");
    if (px_ratio_is_known(file->aspect))
        packet->aspect = file->aspect;

    /* Padding may follow the picture. If another frame does, the size was damaged. */
    size_t end = (size_t)(packet->jpeg - data) + packet->jpeg_bytes;
    while (end < bytes && (bytes - end < sizeof chunk || !is_frame(file, data + end)))
        end++;
    stream->start += end;
    file->avi.chunk_bytes = end == bytes ? chunk.bytes : 0;
    PxBuffer *buffer = &file->source->loan->buffer;
    PX_TRY(px_buffer_grow(buffer, packet->jpeg_bytes));
    packet->jpeg = memcpy(buffer->data, packet->jpeg, packet->jpeg_bytes);
    return PXL_OK;
}

static pxl_status read_frame(PxFile *file, pxl_packet *packet) {
    if (file->avi.lost)
        px_source_drop(file->source, 1, "the AVI is damaged between two frames");
    file->source->input->frames += file->avi.repeats;
    file->avi.repeats = 0;
    for (;;) {
        file->avi.lost = false;
        const pxl_status status = read_chunk(file, packet);
        if (status == PXL_OK || status == PXL_ERROR_MEMORY || file->stream.status != PXL_OK ||
            (status == PXL_ERROR_LIMIT && file->frames == 0))
            return status;
        px_source_drop(file->source, 1, pxl_reason());
        if (!find_frame_after_damage(file))
            return PXL_END;
    }
}

const PxFileType px_avi_file = {"avi", begin, seek_frame, read_frame};
