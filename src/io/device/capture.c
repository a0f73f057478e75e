/* A camera as a source's reader: frames lent in place, losses counted, and reconnection. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/maths.h"
#include "io/device/camera.h"
#include "io/device/exposure.h"
#include "io/device/lending.h"
#include "io/jpeg/describe.h"
#include "io/reader.h"

#define MILLISECOND ((int64_t)1000000)
#define DEFAULT_TIMEOUT (5000 * MILLISECOND)
#define RETRY_PAUSE (250 * MILLISECOND)
#define IDLE_PAUSE (2 * MILLISECOND) /* in place of a poll that does not wait */

typedef struct Capture {
    PxReader reader;
    pxl_source *source;
    const pxl_source_options *options;
    const char *path;
    pxl_camera camera;
    PxGrant grant;
    PxAutoExposure *exposure; /* NULL unless it was asked for */
    char described[160];      /* the latest grant */
    bool ever_connected;      /* so the options' controls are among the camera's settings */
    bool counting;            /* this stream has given a frame, whose number is `driver_sequence` */
    uint32_t driver_sequence;
    uint64_t next_sequence;
    bool saw_damage; /* during this read */
    uint64_t outage; /* a hash of the reason last reported; 0 while all is well */
    PxLender lender;
} Capture;

/* A buffer that the driver has filled. */
typedef struct Filled {
    PxDeviceBuffer *buffer;
    PxPayload payload;
    pxl_packet packet;
} Filled;

static void disconnect(Capture *capture) {
    px_lender_disconnect(&capture->lender);
    px_device_node_close(&capture->camera.node);
}

static pxl_status configure(Capture *capture) {
    const pxl_source_options *options = capture->options;
    pxl_camera *camera = &capture->camera;
    PxLayout *layout = &capture->grant.layout;
    PX_TRY(px_device_node_open(&camera->node, capture->path, PX_CAPTURE));
    PX_TRY(px_negotiate(&camera->node, options, &capture->grant));
    px_controls_restore(camera);
    for (uint32_t i = 0; i < options->camera.control_count && !capture->ever_connected; i++)
        PX_TRY(px_control_set(camera, options->camera.controls[i]));
    /* A control may change the format, as a flip does the Bayer order. mx6s-csi forgets its own. */
    PxLayout now;
    PX_TRY(px_layout_get(&camera->node, &now));
    if (now.fourcc != 0)
        *layout = now;
    layout->padding = PX_PADDING_OF(options);
    layout->desc.shift = options->shift;
    if (options->camera.auto_exposure > 0)
        PX_TRY(px_exposure_connect(&capture->exposure, capture->source, camera, &capture->grant));
    return px_lender_open(&capture->lender, &camera->node, layout);
}

static pxl_status connect_camera(Capture *capture) {
    const pxl_status status = configure(capture);
    if (status != PXL_OK) {
        disconnect(capture);
        return status;
    }
    char text[sizeof capture->described];
    const bool surprising = px_describe_grant(capture->options, &capture->grant, text, sizeof text);
    if (strcmp(text, capture->described) != 0 && (surprising || capture->ever_connected))
        px_source_note(capture->source, "%s", text);
    memcpy(capture->described, text, sizeof text);
    capture->ever_connected = true;
    capture->counting = false;
    return PXL_OK;
}

/* Follows the driver's numbers, where it has any, and counts the gaps. */
static uint64_t count_frame(Capture *capture, uint32_t driver_sequence) {
    const uint32_t step = driver_sequence - capture->driver_sequence;
    if (capture->counting && step > 1 && step <= INT32_MAX) {
        px_source_drop(capture->source, step - 1, NULL);
        capture->next_sequence += step - 1;
    }
    capture->counting = true;
    capture->driver_sequence = driver_sequence;
    return capture->next_sequence++;
}

/* Older drivers stamp frames with the wall clock, or not at all. */
static void set_times(const PxPayload *payload, pxl_frame *frame) {
    const int64_t plausible = 3600000 * MILLISECOND;
    const int64_t now = px_now_ns();
    const int64_t wall_clock = px_wall_clock_ns();
    int64_t age = wall_clock - payload->timestamp_ns;
    if ((payload->flags & V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC) || age < 0 || age > plausible)
        age = now - payload->timestamp_ns;
    if (payload->timestamp_ns == 0 || age < -1000 * MILLISECOND || age > plausible)
        age = 0;
    frame->timestamp_ns = now - age;
    frame->wall_clock_ns = wall_clock - age;
}

/* Fills the packet, or says what is wrong with the buffer. */
static const char *unpack(Capture *capture, Filled *filled) {
    const PxLayout *layout = &capture->grant.layout;
    const PxPayload *payload = &filled->payload;
    pxl_packet *packet = &filled->packet;
    const uint64_t sequence = count_frame(capture, payload->sequence);
    if (payload->flags & V4L2_BUF_FLAG_ERROR)
        return "the driver marked a frame as damaged";

    uint8_t *memory[PX_MEMORY_PLANES] = {0};
    size_t needed[PX_MEMORY_PLANES] = {1};
    for (uint32_t plane = 0; plane < layout->memory_planes; plane++)
        memory[plane] = filled->buffer->memory[plane] + payload->start[plane];
    *packet = (pxl_packet){0};
    if (layout->jpeg) {
        /* Parsed here, so that a damaged one neither ends the time-out nor displaces a good one. */
        packet->jpeg = memory[0];
        packet->jpeg_bytes = payload->end[0] - payload->start[0];
        if (packet->jpeg_bytes > 0 && px_jpeg_describe(packet, capture->options->max_pixels, 0))
            return pxl_reason();
    } else {
        (void)px_layout_wrap(layout, memory, &packet->frame, needed); /* the queue has tried it */
        /* mxc_v4l2 tells of fields only here. */
        if (layout->desc.field == PXL_FIELD_NONE)
            packet->frame.desc.field = px_field_from_v4l2(payload->field, layout->desc.height);
    }
    for (uint32_t plane = 0; plane < layout->memory_planes; plane++) {
        if (payload->end[plane] - payload->start[plane] < needed[plane])
            return "a frame is cut short";
    }
    packet->rate = capture->grant.rate;
    packet->frame.sequence = sequence;
    packet->frame.owner = filled->buffer;
    set_times(payload, &packet->frame);
    return NULL;
}

static void discard(Capture *capture, Filled *filled, const char *why) {
    px_source_drop(capture->source, 1, why);
    px_lender_give_back(&capture->lender, filled->buffer);
    filled->buffer = NULL;
}

/* A driver that ran out of buffers has missed newer frames than the last one it filled. */
static bool is_stale(const Capture *capture, const Filled *filled, uint32_t unfilled) {
    const pxl_ratio rate = capture->grant.rate;
    const int64_t interval =
        rate.numerator ? 1000 * MILLISECOND * rate.denominator / rate.numerator : 0;
    return unfilled < 2 && px_now_ns() - filled->packet.frame.timestamp_ns > interval;
}

/* Takes the first good frame that is ready, or with `latest` the last. It takes no more than were
 * queued at the start, so a flood of damaged frames cannot hold it. */
static pxl_status take_ready(Capture *capture, bool waited, Filled *good) {
    const bool latest = capture->options->camera.latest;
    uint32_t unfilled = px_lender_depth(&capture->lender);
    for (; unfilled > 0 && (latest || !good->buffer); unfilled--) {
        Filled filled;
        const int error = px_lender_take(&capture->lender, &filled.buffer, &filled.payload);
        if (error == EAGAIN || (error && good->buffer))
            break;
        if (error)
            return px_device_fail(error, "capture");

        const char *damage = unpack(capture, &filled);
        if (damage) {
            capture->saw_damage = true;
            discard(capture, &filled, damage);
            continue;
        }
        if (good->buffer)
            discard(capture, good, NULL);
        *good = filled;
    }
    if (good->buffer && latest && !waited && is_stale(capture, good, unfilled))
        discard(capture, good, NULL);
    return PXL_OK;
}

static pxl_status fail_timeout(bool damaged, int64_t timeout_ns) {
    return px_fail(PXL_ERROR_TIMEOUT, "%s for %g s; check the camera and its cable",
                   damaged ? "only damaged frames" : "no frame", (double)timeout_ns / 1e9);
}

/* A new signal needs a new stream, whether or not the caller asked to reconnect. */
static pxl_status follow_signal(Capture *capture) {
    if (!px_timings_changed(&capture->camera.node, &capture->grant.timings))
        return PXL_OK;
    disconnect(capture);
    PX_TRY(connect_camera(capture));
    return px_lender_feed(&capture->lender);
}

static pxl_status wait_for_frame(Capture *capture, pxl_packet *packet) {
    const int64_t asked = capture->options->timeout_ns;
    const int64_t timeout = asked > 0 ? asked : DEFAULT_TIMEOUT;
    if (px_source_rejected_all_for(capture->source, timeout)) /* damage that only decoding shows */
        return fail_timeout(true, timeout);
    capture->saw_damage = false;
    /* The stream starts only now, so that no frame grows old while the caller prepares. */
    PX_TRY(px_lender_feed(&capture->lender));
    const int64_t start = px_now_ns();
    for (bool waited = false;; waited = true) {
        /* The clock is read before the buffers are tried. Otherwise a process that was suspended in
         * between would take the camera for silent. */
        const int64_t left = timeout - (px_now_ns() - start);
        const uint64_t sequence = capture->next_sequence;
        PX_TRY(follow_signal(capture));
        Filled good = {0};
        PX_TRY(take_ready(capture, waited, &good));
        if (good.buffer) {
            *packet = good.packet;
            if (capture->exposure)
                px_exposure_see(capture->exposure, packet, capture->lender.queue.count);
            return PXL_OK;
        }
        if (left <= 0)
            return fail_timeout(capture->saw_damage, timeout);
        /* mxc_v4l2 always polls as readable, and so does any driver that has no buffer. */
        pxl_status status = PXL_OK;
        if (waited && sequence == capture->next_sequence)
            status = px_source_wait(capture->source, -1, 0, IDLE_PAUSE);
        if (status == PXL_OK || status == PXL_ERROR_TIMEOUT)
            status =
                px_source_wait(capture->source, capture->camera.node.fd, POLLIN | POLLPRI, left);
        if (status != PXL_OK && status != PXL_ERROR_TIMEOUT)
            return status;
    }
}

static bool worth_retrying(const Capture *capture, pxl_status status) {
    return capture->options->camera.reconnect &&
           (status == PXL_ERROR_IO || status == PXL_ERROR_TIMEOUT);
}

/* Each cause is reported once. After a camera is lost, its missing device file is not reported as a
 * new cause. */
static void note_outage(Capture *capture) {
    const uint64_t cause = px_hash(PX_HASH_START, pxl_reason(), strlen(pxl_reason()));
    if (cause == capture->outage || (capture->outage && capture->camera.node.absent))
        return;
    px_source_note(capture->source, "waiting for the camera: %s", pxl_reason());
    capture->outage = cause;
}

static pxl_status next_frame(PxReader *reader, pxl_packet *packet) {
    Capture *capture = (Capture *)reader;
    for (;;) {
        pxl_status status = capture->camera.node.fd < 0 ? connect_camera(capture) : PXL_OK;
        if (status == PXL_OK)
            status = wait_for_frame(capture, packet);
        if (status == PXL_OK && capture->outage && !px_source_is_rejecting(capture->source)) {
            px_source_note(capture->source, "the camera is back");
            capture->outage = 0;
        }
        if (!worth_retrying(capture, status))
            return status;
        note_outage(capture);
        px_source_tell_lost(capture->source);
        disconnect(capture);
        if (px_source_wait(capture->source, -1, 0, RETRY_PAUSE) == PXL_INTERRUPTED)
            return PXL_INTERRUPTED;
    }
}

static void release_frame(PxReader *reader, const pxl_packet *packet) {
    px_lender_give_back(&((Capture *)reader)->lender, packet->frame.owner);
}

static void reserve_buffers(PxReader *reader, uint32_t count) {
    Capture *capture = (Capture *)reader;
    PxLender *lender = &capture->lender;
    if (capture->next_sequence > 0 || lender->queue.streaming)
        return;
    lender->borrowable += count;
    if (lender->queue.count > 0 &&
        px_lender_open(lender, &capture->camera.node, &capture->grant.layout) != PXL_OK)
        disconnect(capture); /* the first read connects again, and meets the failure */
}

static pxl_status share_frame(PxReader *reader, pxl_frame *frame, void **kept) {
    return px_lender_share(&((Capture *)reader)->lender, frame, kept);
}

static void close_capture(PxReader *reader) {
    Capture *capture = (Capture *)reader;
    px_lender_free(&capture->lender);
    px_exposure_close(capture->exposure);
    px_device_node_close(&capture->camera.node);
    free(capture);
}

bool px_names_camera(const char *name) {
    return px_device_kind(name) == PX_DEVICE_VIDEO;
}

pxl_status px_camera_open(pxl_source *source, const char *name, PxReader **reader) {
    if (px_source_options(source)->offset != 0)
        return px_fail(PXL_ERROR_USAGE, "a camera has no header; leave --in-offset out");
    Capture *capture = malloc(sizeof *capture);
    if (!capture)
        return px_out_of_memory();
    *capture =
        (Capture){.reader = {.kind = "camera",
                             .live = true,
                             .next = next_frame,
                             .release = release_frame,
                             .close = close_capture,
                             .share = share_frame,
                             .reserve = reserve_buffers,
                             .granted = &capture->grant.layout.desc},
                  .source = source,
                  .options = px_source_options(source),
                  .path = name,
                  .lender = {PTHREAD_MUTEX_INITIALIZER, px_source_options(source)->max_held}};
    const pxl_status status = connect_camera(capture);
    /* Only a camera that is not there yet is waited for: anything else is a mistake to mend. */
    if (status != PXL_OK && !(worth_retrying(capture, status) && capture->camera.node.absent)) {
        close_capture(&capture->reader);
        return status;
    }
    *reader = &capture->reader;
    return PXL_OK;
}

pxl_camera *pxl_source_camera(pxl_source *source) {
    if (!source)
        return NULL;
    PxReader *reader = px_source_reader(source);
    return reader && reader->next == next_frame ? &((Capture *)reader)->camera : NULL;
}
