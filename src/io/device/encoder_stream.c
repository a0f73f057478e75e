#include "io/device/encoder_stream.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "image/desc.h"
#include "image/format.h"
#include "io/device/queue.h"

enum { CODED_BUFFERS = 3, MOST_PENDING = 16, WAIT_STEP_MS = 50, SHORT_STEP_MS = 2 };
enum { FLAG_LAST = 0x00100000 }; /* since Linux 4.2 */

/* One raw buffer. */
typedef struct RawBuffer {
    PxDeviceLoan loan;
    PxEncoderStream *stream;
    _Atomic uint32_t users; /* the borrower and the driver */
    pxl_frame frame;        /* the whole of it, with its padding */
    PxDeviceBuffer *kept;   /* its mapping, if the loan has outlived the stream */
} RawBuffer;

typedef struct Pending {
    pxl_packet packet;
    int64_t stamp_ns; /* as the driver has it: in whole microseconds, and always rising */
} Pending;

struct PxEncoderStream {
    _Atomic uint32_t references; /* the owner's, and one for each loan */
    const PxCodec *codec;
    PxEncoderNode node;
    pxl_desc desc;
    PxLayout layout;
    PxQueue raw, coded;
    uint32_t depth; /* raw buffers that the driver may keep while the next frame is made */
    bool stopping, ended;
    /* A ring. The entry before the oldest is the frame that came out last. */
    Pending pending[MOST_PENDING];
    uint32_t put, taken;
    RawBuffer buffers[PX_MAX_BUFFERS];
};

static void release(PxEncoderStream *stream) {
    if (--stream->references > 0)
        return;
    for (uint32_t i = 0; i < PX_MAX_BUFFERS; i++)
        px_device_buffer_free(stream->buffers[i].kept);
    free(stream);
}

/* Only the buffers on loan stay, since a board seldom has contiguous memory for two streams. */
void px_encoder_stream_close(PxEncoderStream *stream) {
    if (!stream)
        return;
    for (uint32_t i = 0; i < stream->raw.count; i++) {
        if (stream->buffers[i].users > stream->raw.buffers[i]->queued) {
            stream->buffers[i].kept = stream->raw.buffers[i];
            stream->raw.buffers[i] = NULL;
        }
    }
    px_queue_close(&stream->raw);
    px_queue_close(&stream->coded);
    px_device_node_close(&stream->node.raw);
    release(stream);
}

static pxl_status offer_coded(PxEncoderStream *stream, PxDeviceBuffer *buffer) {
    const int error = px_queue_put(&stream->coded, buffer, NULL);
    return error ? px_device_fail(error, "queue a buffer") : PXL_OK;
}

static pxl_status add_raw_buffers(PxEncoderStream *stream, bool imports, uint32_t loans) {
    PxQueue *raw = &stream->raw;
    struct v4l2_control least = {V4L2_CID_MIN_BUFFERS_FOR_OUTPUT};
    (void)px_ioctl(stream->node.raw.fd, VIDIOC_G_CTRL, &least);
    stream->depth = (uint32_t)px_clamp(least.value - 1, PX_ENCODER_DEPTH, MOST_PENDING / 2);
    PX_TRY(imports
               ? px_queue_open_importing(raw, &stream->node.raw, stream->depth + 1)
               : px_queue_open(raw, &stream->node.raw, &stream->layout, stream->depth + 1 + loans));
    stream->depth = PX_MIN(stream->depth, raw->count - 1);
    for (uint32_t i = 0; i < raw->count && !imports; i++) {
        size_t needed[PX_MEMORY_PLANES];
        stream->buffers[i].stream = stream;
        PX_TRY(px_layout_wrap(&stream->layout, raw->buffers[i]->memory, &stream->buffers[i].frame,
                              needed));
    }
    return PXL_OK;
}

/* The coded buffers come first: where memory is short, fewer raw ones only cost copies. */
static pxl_status set_up(PxEncoderStream *stream, const pxl_sink_options *options,
                         const pxl_packet *first, bool imports, uint32_t loans) {
    PxLayout coded;
    PX_TRY(px_encoder_node_open(&stream->node, stream->codec->info.path));
    PX_TRY(px_encoder_node_set(&stream->node, stream->codec, &stream->desc,
                               imports ? (uint32_t)first->frame.stride[0] : 0, &stream->layout,
                               &coded));
    PX_TRY(px_encoder_node_control(&stream->node, stream->codec, options, first->rate));
    PX_TRY(px_queue_open(&stream->coded, &stream->node.coded, &coded, CODED_BUFFERS));
    for (uint32_t i = 0; i < stream->coded.count; i++)
        PX_TRY(offer_coded(stream, stream->coded.buffers[i]));
    return add_raw_buffers(stream, imports, loans);
}

pxl_status px_encoder_stream_open(const PxCodec *codec, const pxl_sink_options *options,
                                  const pxl_packet *first, bool imports, uint32_t loans,
                                  PxEncoderStream **opened) {
    PxEncoderStream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return px_out_of_memory();
    stream->references = 1;
    stream->codec = codec;
    stream->desc = first->frame.desc;
    const pxl_status status = set_up(stream, options, first, imports, loans);
    if (status == PXL_OK)
        *opened = stream;
    else
        px_encoder_stream_close(stream);
    return status;
}

static RawBuffer *claim_buffer(PxEncoderStream *stream) {
    for (uint32_t i = 0; i < stream->raw.count; i++)
        if (atomic_compare_exchange_strong(&stream->buffers[i].users, &(uint32_t){0}, 1))
            return &stream->buffers[i];
    return NULL;
}

static void point_at(const RawBuffer *buffer, pxl_frame *frame) {
    memcpy((void *)frame->data, (const void *)buffer->frame.data, sizeof frame->data);
    memcpy(frame->stride, buffer->frame.stride, sizeof frame->stride);
}

static void repay(PxDeviceLoan *loan) {
    RawBuffer *buffer = (RawBuffer *)loan;
    buffer->users--;
    release(buffer->stream);
}

/* Beside the driver's and the loans, one buffer is kept for a frame that has to be copied. It may
 * be the first in line, and would otherwise wait for those behind it. */
PxDeviceLoan *px_encoder_stream_lend(PxEncoderStream *stream, pxl_frame *frame) {
    if (stream->raw.importing || stream->references + stream->depth >= stream->raw.count ||
        !px_desc_same_shape(&frame->desc, &stream->desc))
        return NULL;
    RawBuffer *buffer = claim_buffer(stream);
    if (!buffer)
        return NULL;
    stream->references++;
    point_at(buffer, frame);
    buffer->loan.repay = repay;
    return &buffer->loan;
}

/* An encoder codes whole blocks. Whatever lay beyond the frame's edge would ring into it, so the
 * last column and row are repeated there. */
static void pad_edges(const pxl_frame *whole, const pxl_desc *desc) {
    const PxFormat *format = px_format(desc->format);
    for (uint32_t plane = 0; plane < format->info.planes; plane++) {
        const size_t used = pxl_plane_row_bytes(desc, plane), stride = (size_t)whole->stride[plane];
        const size_t unit =
            plane ? 1U + (format->packing == PX_PACKING_SEMI_PLANAR) : format->group_bytes;
        const size_t end = PX_MIN((used + 15) & ~(size_t)15, stride);
        const uint32_t rows = pxl_plane_rows(desc, plane);
        uint8_t *row = whole->data[plane];
        for (uint32_t y = 0; y < pxl_plane_rows(&whole->desc, plane); y++, row += stride) {
            if (y >= rows)
                memcpy(row, row - stride, end);
            for (size_t x = used; x < end && y < rows; x++)
                row[x] = row[x - unit];
        }
    }
}

static pxl_status fill_buffer(PxEncoderStream *stream, const pxl_frame *frame, uint32_t *index) {
    RawBuffer *buffer = NULL;
    for (uint32_t i = 0; i < stream->raw.count && !stream->raw.importing; i++)
        if (stream->buffers[i].frame.data[0] == frame->data[0])
            buffer = &stream->buffers[i];
    const bool on_loan = buffer != NULL;
    if (on_loan)
        buffer->users++;
    else if (!(buffer = claim_buffer(stream)))
        return px_fail(PXL_ERROR_IO, "it has no free buffer");
    *index = (uint32_t)(buffer - stream->buffers);
    if (stream->raw.importing)
        return PXL_OK;
    pxl_frame target = {frame->desc};
    point_at(buffer, &target);
    if (!on_loan)
        PX_TRY(pxl_frame_copy(frame, &target));
    pad_edges(&buffer->frame, &frame->desc);
    return PXL_OK;
}

pxl_status px_encoder_stream_put(PxEncoderStream *stream, const pxl_packet *packet,
                                 PxBorrowed *borrowed) {
    uint32_t index = 0;
    PX_TRY(fill_buffer(stream, &packet->frame, &index));
    PxDeviceBuffer *buffer = stream->raw.buffers[index];
    buffer->borrowed = *borrowed;
    *borrowed = (PxBorrowed){0};
    const int64_t time_ns = packet->frame.timestamp_ns;
    const int64_t least_ns =
        stream->put ? stream->pending[(stream->put - 1) % MOST_PENDING].stamp_ns + 1000 : 0;
    PxPayload payload = {.timestamp_ns = PX_MAX(time_ns - time_ns % 1000, least_ns)};
    memcpy(payload.end, stream->layout.bytes, sizeof payload.end);
    const int error = px_queue_put(&stream->raw, buffer, &payload);
    if (error)
        return px_device_fail(error, "queue a frame");
    stream->pending[stream->put++ % MOST_PENDING] = (Pending){*packet, payload.timestamp_ns};
    if (stream->raw.streaming)
        return PXL_OK;
    /* CODA starts only with a buffer in each queue. */
    PX_TRY(px_queue_start(&stream->coded));
    return px_queue_start(&stream->raw);
}

uint32_t px_encoder_stream_pending(const PxEncoderStream *stream) {
    return stream->put - stream->taken;
}

void px_encoder_stream_stop(PxEncoderStream *stream) {
    struct v4l2_encoder_cmd command = {V4L2_ENC_CMD_STOP};
    stream->stopping =
        stream->raw.streaming && px_ioctl(stream->node.raw.fd, VIDIOC_ENCODER_CMD, &command) == 0;
}

static pxl_status fail_frame(const PxEncoderStream *stream) {
    return px_fail(PXL_ERROR_IO, "it failed on a frame%s",
                   stream->codec->is_jpeg ? "; if that was too large, lower the --quality" : "");
}

static pxl_status reclaim_raw(PxEncoderStream *stream) {
    while (px_queue_depth(&stream->raw) > 0) {
        PxDeviceBuffer *buffer = NULL;
        PxPayload payload;
        const int error = px_queue_take(&stream->raw, &buffer, &payload);
        if (error)
            return error == EAGAIN ? PXL_OK : px_device_fail(error, "encode");
        stream->buffers[buffer->index].users--;
    }
    return PXL_OK;
}

/* The frame that a buffer with this stamp is of. Earlier ones were skipped by the encoder's rate
 * control. Headers may come with a stamp of their own, and count as part of the oldest frame. */
static const Pending *find_frame(PxEncoderStream *stream, int64_t stamp_ns) {
    for (uint32_t i = stream->taken - (stream->taken > 0); i != stream->put; i++) {
        if (stream->pending[i % MOST_PENDING].stamp_ns == stamp_ns) {
            stream->taken = i + 1;
            return &stream->pending[i % MOST_PENDING];
        }
    }
    return &stream->pending[(stream->taken - !px_encoder_stream_pending(stream)) % MOST_PENDING];
}

/* PXL_END if no buffer is ready. Its memory is uncached, so it is read once. */
static pxl_status take_coded(PxEncoderStream *stream, PxBuffer *bytes, pxl_packet *packet) {
    PxDeviceBuffer *buffer = NULL;
    PxPayload payload;
    const int error = stream->ended ? EPIPE : px_queue_take(&stream->coded, &buffer, &payload);
    stream->ended = error == EPIPE;
    if (error)
        return stream->ended || error == EAGAIN ? PXL_END : px_device_fail(error, "encode");
    stream->ended = (payload.flags & FLAG_LAST) != 0;
    const size_t count = payload.end[0] - payload.start[0];
    if (payload.flags & V4L2_BUF_FLAG_ERROR && (count > 0 || !stream->ended))
        return fail_frame(stream);
    PX_TRY(px_buffer_grow(bytes, count + 1));
    *packet = find_frame(stream, payload.timestamp_ns)->packet;
    packet->jpeg = memcpy(bytes->data, buffer->memory[0] + payload.start[0], count);
    packet->jpeg_bytes = count;
    packet->dependent = !(payload.flags & V4L2_BUF_FLAG_KEYFRAME);
    return stream->ended ? PXL_OK : offer_coded(stream, buffer);
}

/* Waits are added up, since a clock would also count time for which the process was stopped. */
pxl_status px_encoder_stream_take(PxEncoderStream *stream, uint32_t patience_ms, PxBuffer *bytes,
                                  pxl_packet *packet) {
    bool ready = false;
    for (uint32_t waited_ms = 0; stream->coded.streaming;) {
        PX_TRY(reclaim_raw(stream));
        const pxl_status status = take_coded(stream, bytes, packet);
        if (status != PXL_END)
            return status;
        const uint32_t pending = px_encoder_stream_pending(stream);
        if (stream->ended && (pending > 0 || !stream->stopping))
            return px_fail(PXL_ERROR_IO, "it ended its stream with %u frames left", pending);
        const bool is_full =
            px_queue_depth(&stream->raw) > stream->depth || pending >= MOST_PENDING - 1;
        const bool is_due = stream->stopping ? !stream->ended : pending > 0;
        if (waited_ms >= PX_ENCODER_HANG_MS && (is_full || pending > 0))
            return px_fail(PXL_ERROR_TIMEOUT, "it hangs: no frame came out for %d s",
                           PX_ENCODER_HANG_MS / 1000);
        if (stream->ended || (!is_full && (!is_due || waited_ms >= patience_ms)))
            break;
        /* A driver may poll as ready when it is not. After that, this sleeps instead. */
        struct pollfd watched = {ready ? -1 : stream->node.raw.fd, POLLIN | POLLOUT};
        const int step_ms = ready ? SHORT_STEP_MS : WAIT_STEP_MS;
        const int found = poll(&watched, 1, step_ms);
        waited_ms += found == 0 ? (uint32_t)step_ms : 0;
        ready = found > 0;
    }
    return PXL_END;
}
