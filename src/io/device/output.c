/* A V4L2 output as a sink's writer. The device's own pace holds the writer back, if it has one. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/maths.h"
#include "base/pace.h"
#include "image/desc.h"
#include "image/format.h"
#include "io/device/framebuffer.h"
#include "io/device/kms.h"
#include "io/device/queue.h"
#include "io/read/inputs.h"

/* A display shows one buffer and has the next ready. A camera's are dearer than its own. */
enum { BUFFERS = 4, BORROWED = 3, WAIT_STEP_MS = 100, STALL_MS = 30000, DRAIN_MS = 1000 };

typedef struct Output {
    PxWriter writer;
    pxl_sink *sink;
    PxDeviceNode node;
    uint32_t jpeg_fourcc;
    uint32_t fourccs[PX_COUNT(((pxl_accept *)0)->formats)]; /* of each accepted format */
    PxLayout layout;
    PxQueue queue;
    int64_t due_ns; /* when v4l2loopback is to get the next frame */
} Output;

static void accept_format(Output *output, uint32_t fourcc, pxl_format format) {
    pxl_format *formats = output->writer.accept.formats;
    for (size_t i = 0; i + 1 < PX_COUNT(output->fourccs) && formats[i] != format; i++) {
        if (formats[i] == PXL_FORMAT_NONE) {
            formats[i] = format;
            output->fourccs[i] = fourcc;
            return;
        }
    }
}

/* In the driver's order, but YUV first: every reader of video takes it. Rare formats are last. */
static void list_formats(Output *output) {
    for (int pass = 0; pass < 3; pass++) {
        uint32_t fourcc = 0;
        for (uint32_t index = 0; (fourcc = px_node_fourcc(&output->node, index)) != 0; index++) {
            pxl_camera_mode mode = {0};
            px_describe_fourcc(fourcc, &mode);
            if (mode.jpeg && output->jpeg_fourcc == 0)
                output->jpeg_fourcc = fourcc;
            if (mode.format != PXL_FORMAT_NONE && (pass == 2 || !px_is_rare(mode.format)) &&
                (pass > 0 || pxl_format_get(mode.format)->family == PXL_FAMILY_YUV))
                accept_format(output, fourcc, mode.format);
        }
    }
    output->writer.accept.matrix = PXL_MATRIX_601;
    output->writer.accept.range = PXL_RANGE_LIMITED;
}

/* Takes back a buffer that the device has shown. */
static pxl_status take_buffer(Output *output, int limit_ms, PxDeviceBuffer **buffer) {
    const int64_t deadline = px_now_ns() + (int64_t)limit_ms * 1000000;
    for (bool ready = false;;) {
        const bool late = px_now_ns() > deadline;
        PxPayload payload;
        const int error = px_queue_take(&output->queue, buffer, &payload);
        if (error != EAGAIN)
            return error ? px_device_fail(error, "show a frame") : PXL_OK;
        if (late)
            return px_fail(PXL_ERROR_TIMEOUT, "the device took no frame for %d s", limit_ms / 1000);
        if (px_sink_cancelled(output->sink))
            return px_fail(PXL_INTERRUPTED, "interrupted");
        /* Some drivers poll as ready when they are not. After that, this sleeps instead of polling.
         */
        struct pollfd watched = {.fd = ready ? -1 : output->node.fd, .events = POLLOUT};
        ready = poll(&watched, 1, ready ? 2 : WAIT_STEP_MS) > 0;
    }
}

/* Lets the queued frames be shown. A display keeps the last one. */
static void finish_stream(Output *output) {
    PxDeviceBuffer *buffer = NULL;
    while (output->queue.streaming && px_queue_depth(&output->queue) > 1 &&
           take_buffer(output, DRAIN_MS, &buffer) == PXL_OK) {
    }
    px_queue_close(&output->queue);
}

/* A pipe without a rate may have one of its own, so only a file gets the default. */
static pxl_ratio rate_of(const Output *output, const pxl_packet *packet) {
    const pxl_source *source = px_sink_options(output->sink)->source;
    return !px_ratio_is_known(packet->rate) && source && px_source_is_repeatable(source)
               ? (pxl_ratio){PX_DEFAULT_RATE, 1}
               : packet->rate;
}

/* Most displays have a rate of their own, and refuse this. */
static void send_rate(const Output *output, pxl_ratio rate) {
    struct v4l2_streamparm parameters;
    memset(&parameters, 0, sizeof parameters);
    parameters.type = output->node.type;
    parameters.parm.output.timeperframe = (struct v4l2_fract){rate.denominator, rate.numerator};
    if (px_ratio_is_known(rate))
        (void)px_ioctl(output->node.fd, VIDIOC_S_PARM, &parameters);
}

/* v4l2loopback never waits, so frames that no camera paces are held back here. Its readers take a
 * timestamp for the time of capture, so such frames get the present. */
static pxl_status keep_pace(Output *output, const pxl_packet *packet, int64_t *timestamp_ns) {
    const pxl_ratio rate = rate_of(output, packet);
    if (!output->node.loopback || packet->frame.wall_clock_ns != 0)
        return PXL_OK;
    int64_t now = 0;
    while ((now = px_now_ns()) < output->due_ns) {
        if (px_sink_cancelled(output->sink))
            return px_fail(PXL_INTERRUPTED, "interrupted");
        (void)poll(NULL, 0, (int)PX_MIN((output->due_ns - now) / 1000000 + 1, WAIT_STEP_MS));
    }
    *timestamp_ns = now;
    /* A little lateness is made up for, and a stall is not. */
    const int64_t period = px_ratio_is_known(rate) ? px_period_ns(rate) : 0;
    output->due_ns = (now - output->due_ns > period ? now : output->due_ns) + period;
    return PXL_OK;
}

/* A device that is to import the frame is asked for the frame's stride. */
static pxl_status set_format(Output *output, const pxl_packet *packet, bool importing) {
    const pxl_desc *desc = &packet->frame.desc;
    PxLayout wanted = {.desc = {.width = desc->width, .height = desc->height},
                       .jpeg = packet->jpeg != NULL,
                       .stride = {importing ? (uint32_t)packet->frame.stride[0] : 0},
                       .fourcc = packet->jpeg ? output->jpeg_fourcc : 0};
    for (size_t i = 0; i < PX_COUNT(output->fourccs) && !packet->jpeg; i++) {
        if (output->writer.accept.formats[i] == desc->format) {
            wanted.fourcc = output->fourccs[i];
            wanted.desc.format = desc->format;
        }
    }
    PxLayout *layout = &output->layout;
    finish_stream(output);
    *layout = wanted;
    PX_TRY(px_layout_set(&output->node, layout));
    if (layout->fourcc != wanted.fourcc)
        return px_fail(PXL_ERROR_IO, "the device lists this format but refuses it; end the stages "
                                     "with another, such as format=yuyv");
    if (!px_desc_same_shape(&wanted.desc, &layout->desc))
        return px_fail(PXL_ERROR_IO, "the device takes %ux%u, not %ux%u; add resize=%ux%u:fit=pad",
                       layout->desc.width, layout->desc.height, desc->width, desc->height,
                       layout->desc.width, layout->desc.height);
    send_rate(output, rate_of(output, packet));
    return PXL_OK;
}

static pxl_status configure(Output *output, const pxl_packet *packet, bool importing) {
    PxQueue *queue = &output->queue;
    pxl_desc desc = packet->frame.desc;
    desc.format = packet->jpeg ? PXL_FORMAT_NONE : desc.format;
    if (queue->count > 0 && queue->importing == importing &&
        px_desc_same_shape(&desc, &output->layout.desc))
        return PXL_OK;
    PX_TRY(set_format(output, packet, importing));
    const pxl_status status = importing
                                  ? px_queue_open_importing(queue, &output->node, BORROWED)
                                  : px_queue_open(queue, &output->node, &output->layout, BUFFERS);
    if (status != PXL_OK)
        px_queue_close(queue);
    return status;
}

static pxl_status try_import(PxWriter *writer, const pxl_packet *packet) {
    Output *output = (Output *)writer;
    PX_TRY(set_format(output, packet, true));
    PX_TRY(px_queue_try_import(&output->node, &output->layout, &packet->frame));
    PX_TRY(configure(output, packet, true));
    if (output->queue.count > BORROWED)
        return px_fail(PXL_ERROR_IO, "the device would keep %u of the camera's buffers",
                       output->queue.count);
    return PXL_OK;
}

static pxl_status fill(const PxLayout *layout, const pxl_packet *packet,
                       const PxDeviceBuffer *buffer, PxPayload *payload) {
    if (packet->jpeg) {
        if (packet->jpeg_bytes > buffer->length[0])
            return px_fail(PXL_ERROR_IO,
                           "a JPEG of %zu bytes overflows the device's %zu; lower the quality",
                           packet->jpeg_bytes, buffer->length[0]);
        memcpy(buffer->memory[0], packet->jpeg, packet->jpeg_bytes);
        payload->end[0] = (uint32_t)packet->jpeg_bytes;
        return PXL_OK;
    }
    pxl_frame target;
    size_t needed[PX_MEMORY_PLANES] = {0};
    PX_TRY(px_layout_wrap(layout, buffer->memory, &target, needed));
    for (uint32_t plane = 0; plane < layout->memory_planes; plane++)
        payload->end[plane] =
            (uint32_t)PX_MIN(PX_MAX(needed[plane], layout->bytes[plane]), buffer->length[plane]);
    return pxl_frame_copy(&packet->frame, &target);
}

/* Gives the device the borrowed buffer, if there is one, and else a copy of the frame. `refused` is
 * set if it turns the buffer down. */
static pxl_status send_frame(Output *output, const pxl_packet *packet, PxBorrowed *borrowed,
                             bool *refused) {
    PxQueue *queue = &output->queue;
    PX_TRY(configure(output, packet, borrowed->buffer != NULL));
    PxDeviceBuffer *buffer = NULL;
    for (uint32_t i = 0; i < queue->count && !buffer; i++)
        buffer = queue->buffers[i]->queued ? NULL : queue->buffers[i];
    if (!buffer)
        PX_TRY(take_buffer(output, STALL_MS, &buffer));

    PxPayload payload = {.end = {output->layout.bytes[0]},
                         .timestamp_ns = packet->frame.timestamp_ns};
    if (!queue->importing)
        PX_TRY(fill(&output->layout, packet, buffer, &payload));
    PX_TRY(keep_pace(output, packet, &payload.timestamp_ns));
    buffer->borrowed = *borrowed;
    *borrowed = (PxBorrowed){0};
    const int error = px_queue_put(queue, buffer, &payload);
    *refused = error && error != ENODEV && queue->importing;
    if (error)
        return px_device_fail(error, "queue a frame");
    return queue->streaming ? PXL_OK : px_queue_start(queue);
}

static pxl_status write_frame(PxWriter *writer, const pxl_packet *packet) {
    Output *output = (Output *)writer;
    PxBorrowed borrowed;
    bool refused = false;
    (void)px_sink_borrow(output->sink, &borrowed);
    const pxl_status status = send_frame(output, packet, &borrowed, &refused);
    px_give_back(&borrowed);
    if (!refused)
        return status;
    px_sink_refuse_import(output->sink);
    return send_frame(output, packet, &borrowed, &refused);
}

static pxl_status close_output(PxWriter *writer, bool complete) {
    Output *output = (Output *)writer;
    if (complete)
        finish_stream(output);
    px_queue_close(&output->queue);
    px_device_node_close(&output->node);
    free(output);
    return PXL_OK;
}

static pxl_status prepare(Output *output, const char *path, bool jpeg) {
    PX_TRY(px_device_node_open(&output->node, path, PX_OUTPUT));
    list_formats(output);
    if (jpeg && output->jpeg_fourcc == 0)
        return px_fail(PXL_ERROR_IO, "the device takes no JPEG; leave --out-type out");
    if (!jpeg && output->fourccs[0] == 0)
        return px_fail(PXL_ERROR_IO, "the device takes no pixel format that pixlane writes");
    return PXL_OK;
}

bool px_names_output_device(const char *name) {
    return px_device_kind(name) != PX_DEVICE_NONE;
}

pxl_status px_output_device_open(pxl_sink *sink, const char *name, PxWriter **writer) {
    const pxl_sink_options *options = px_sink_options(sink);
    const PxDeviceKind kind = px_device_kind(name);
    const bool jpeg = options->type == PXL_SINK_JPEG && kind == PX_DEVICE_VIDEO;
    if (options->type != PXL_SINK_RAW && !jpeg)
        return px_fail(PXL_ERROR_USAGE, "this device takes no %s; leave --out-type out",
                       pxl_sink_type_name(options->type));
    if (px_is_padded(PX_PADDING_OF(options)))
        return px_fail(PXL_ERROR_USAGE,
                       "a device has its own padding; leave --out-stride and --out-rows out");
    if (kind == PX_DEVICE_FRAMEBUFFER)
        return px_framebuffer_open(sink, name, writer);
    if (kind == PX_DEVICE_KMS)
        return px_kms_open(sink, name, writer);

    Output *output = malloc(sizeof *output);
    if (!output)
        return px_out_of_memory();
    *output = (Output){.writer = {.write = write_frame, .close = close_output}, .sink = sink};
    output->writer.try_import = jpeg ? NULL : try_import;
    output->writer.most_borrowed = BORROWED;
    const pxl_status status = prepare(output, name, jpeg);
    if (status == PXL_OK)
        *writer = &output->writer;
    else
        (void)close_output(&output->writer, false);
    return status;
}
