/* A V4L2 mem2mem encoder as a sink's encoder. It starts a stream at the first frame, and another
 * when the frames change. That is also how a key frame is forced, for which CODA has no control. */
#include "io/encoder.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "base/pace.h"
#include "image/desc.h"
#include "io/device/encoder_stream.h"
#include "io/device/queue.h"
#include "io/jpeg/describe.h"
#include "io/path.h"
#include "io/write/files.h"
#include "io/write/h264.h"
#include "io/write/pattern.h"

/* A frame is waited for, briefly, if the next is not due soon. An encoder may keep one back until
 * the next comes or the stream stops, so these waits may pass in vain. */
enum { SLOW_PERIOD_NS = 100 * 1000 * 1000, SLOW_WAIT_MS = 50, FLUSH_WAIT_MS = 200 };

typedef struct Hardware {
    PxEncoder encoder;
    pxl_sink *sink;
    const char *name;
    const pxl_sink_options *options;
    PxCodec codec;
    bool names_inputs; /* each input begins a file */
    bool in_step;      /* each write waits for its own packet */
    uint32_t loans;    /* that a new stream gets buffers for */

    pthread_mutex_t lock; /* for a change of `stream`, and for reading it on another thread */
    PxEncoderStream *stream;
    pxl_packet latest; /* that was put into it */
    bool imports, has_begun;
    PxBuffer bytes;
    PxH264 h264;
} Hardware;

static void set_stream(Hardware *hardware, PxEncoderStream *stream) {
    pthread_mutex_lock(&hardware->lock);
    px_encoder_stream_close(hardware->stream);
    hardware->stream = stream;
    pthread_mutex_unlock(&hardware->lock);
    hardware->has_begun = false;
}

/* Other outputs can be completed after this, as they cannot after the I/O error of a disk. */
static pxl_status fail_encoder(Hardware *hardware, pxl_status status) {
    set_stream(hardware, NULL);
    return px_fail(status == PXL_ERROR_IO ? PXL_ERROR_DEVICE : status, "%s: encoder %s: %s",
                   px_output_title(hardware->name), hardware->codec.info.path, pxl_reason());
}

/* Cuts off the padding after it. */
static pxl_status check_jpeg(pxl_packet *packet) {
    const pxl_desc *desc = &packet->frame.desc;
    pxl_packet found;
    if (pxl_packet_wrap_jpeg(&found, packet->jpeg, packet->jpeg_bytes) != PXL_OK)
        return px_fail_in(PXL_ERROR_IO, "its JPEG is damaged");
    if (found.frame.desc.width != desc->width || found.frame.desc.height != desc->height)
        return px_fail(PXL_ERROR_IO, "it makes %ux%u of %ux%u; resize or crop to a multiple of 16",
                       found.frame.desc.width, found.frame.desc.height, desc->width, desc->height);
    packet->jpeg_bytes = found.jpeg_bytes;
    packet->dependent = false;
    return PXL_OK;
}

static pxl_status complete_packet(Hardware *hardware, pxl_packet *packet) {
    memset((void *)packet->frame.data, 0, sizeof packet->frame.data);
    if (hardware->codec.is_jpeg)
        return check_jpeg(packet);
    if (hardware->codec.is_h264)
        return px_h264_complete(&hardware->h264, packet);
    /* Not every driver marks key frames. */
    packet->dependent &= hardware->has_begun && hardware->options->gop != 1;
    return PXL_OK;
}

/* `metadata` is that of the frame that was put last, and the earlier ones have none. */
static pxl_status hand_over(Hardware *hardware, uint32_t patience_ms, const PxMetadata *metadata) {
    static const PxMetadata none = {0};
    for (pxl_packet packet; hardware->stream;) {
        pxl_status status =
            px_encoder_stream_take(hardware->stream, patience_ms, &hardware->bytes, &packet);
        if (status == PXL_END)
            break;
        if (status == PXL_OK && packet.jpeg_bytes > 0)
            status = complete_packet(hardware, &packet);
        if (status != PXL_OK)
            return fail_encoder(hardware, status);
        if (packet.jpeg_bytes == 0)
            continue;
        hardware->has_begun = true;
        const bool is_latest = metadata && px_encoder_stream_pending(hardware->stream) == 0;
        status = px_sink_write_ready(hardware->sink, &packet, is_latest ? metadata : &none);
        if (status != PXL_OK) { /* later packets would depend on this one */
            set_stream(hardware, NULL);
            return status;
        }
    }
    return PXL_OK;
}

/* CODA loses the frames that are done but not yet taken when it is told to stop, so they are taken
 * first. */
static pxl_status flush(PxEncoder *encoder, bool ends) {
    Hardware *hardware = (Hardware *)encoder;
    PX_TRY(hand_over(hardware, hardware->codec.is_jpeg ? PX_ENCODER_HANG_MS : FLUSH_WAIT_MS, NULL));
    if (!ends || !hardware->stream)
        return PXL_OK;
    px_encoder_stream_stop(hardware->stream);
    PX_TRY(hand_over(hardware, PX_ENCODER_HANG_MS, NULL));
    set_stream(hardware, NULL);
    return PXL_OK;
}

static bool continues_stream(const Hardware *hardware, const pxl_packet *packet, bool imports) {
    const pxl_packet *latest = &hardware->latest;
    if (!hardware->stream || imports != hardware->imports ||
        !px_desc_equal(&latest->frame.desc, &packet->frame.desc) ||
        (imports && latest->frame.stride[0] != packet->frame.stride[0]))
        return false;
    return hardware->codec.is_jpeg ||
           ((!hardware->names_inputs || packet->name == latest->name) &&
            !(hardware->has_begun && hardware->encoder.writer.awaits_key));
}

/* PXL_END if the frame is to be put again, as a copy: the driver has turned a borrowed buffer down,
 * or the buffers for loans have left it no memory for its own, which CODA takes at the start. */
static pxl_status put_frame(Hardware *hardware, const pxl_packet *packet, PxBorrowed *borrowed) {
    const bool imports = borrowed->buffer != NULL;
    const bool starts = !continues_stream(hardware, packet, imports);
    pxl_status status = PXL_OK;
    if (starts) {
        PX_TRY(flush(&hardware->encoder, true));
        PxEncoderStream *stream = NULL;
        status = px_encoder_stream_open(&hardware->codec, hardware->options, packet, imports,
                                        hardware->loans, &stream);
        set_stream(hardware, stream);
        hardware->imports = imports;
    }
    if (status == PXL_OK)
        status = px_encoder_stream_put(hardware->stream, packet, borrowed);
    if (status == PXL_OK)
        return PXL_OK;
    if (imports) {
        px_sink_refuse_import(hardware->sink);
    } else if (starts && hardware->loans > 0 && status == PXL_ERROR_IO && errno == ENOMEM) {
        px_sink_note(hardware->sink, "frames are copied: %s", pxl_reason());
        hardware->loans = 0;
    } else {
        return fail_encoder(hardware, status);
    }
    if (starts) /* it has nothing to drain */
        set_stream(hardware, NULL);
    return PXL_END;
}

static uint32_t patience_for(const Hardware *hardware, const pxl_packet *packet,
                             const PxMetadata *metadata) {
    const bool has_metadata =
        metadata->bytes[PX_PROFILE] || metadata->bytes[PX_EXIF] || metadata->bytes[PX_XMP];
    if (hardware->codec.is_jpeg && (hardware->in_step || has_metadata))
        return PX_ENCODER_HANG_MS;
    const int64_t period_ns = packet->frame.timestamp_ns - hardware->latest.frame.timestamp_ns;
    return packet->frame.wall_clock_ns && period_ns >= SLOW_PERIOD_NS ? SLOW_WAIT_MS : 0;
}

static pxl_status write_frame(PxWriter *writer, const pxl_packet *given) {
    Hardware *hardware = (Hardware *)writer;
    if (hardware->options->dry_run)
        return PXL_OK;
    pxl_packet packet = *given;
    packet.frame.desc = px_desc_resolve(&given->frame.desc);
    packet.frame.dmabuf = (pxl_dmabuf){0}; /* it lasts only while it is borrowed */
    if (!px_ratio_is_known(packet.rate))
        packet.rate = (pxl_ratio){PX_DEFAULT_RATE, 1};
    PxBorrowed borrowed;
    (void)px_sink_borrow(hardware->sink, &borrowed);
    pxl_status status = put_frame(hardware, &packet, &borrowed);
    px_give_back(&borrowed);
    while (status == PXL_END)
        status = put_frame(hardware, &packet, &borrowed);
    PX_TRY(status);
    const PxMetadata *metadata = writer->metadata;
    const uint32_t patience_ms = patience_for(hardware, &packet, metadata);
    hardware->latest = packet;
    return hand_over(hardware, patience_ms, metadata);
}

static pxl_status try_import(PxWriter *writer, const pxl_packet *packet) {
    const PxCodec *codec = &((Hardware *)writer)->codec;
    const pxl_frame *frame = &packet->frame;
    PxEncoderNode node;
    PxLayout raw, coded;
    pxl_status status = px_encoder_node_open(&node, codec->info.path);
    if (status == PXL_OK)
        status = px_encoder_node_set(&node, codec, &frame->desc, (uint32_t)frame->stride[0], &raw,
                                     &coded);
    if (status == PXL_OK)
        status = px_queue_try_import(&node.raw, &raw, frame);
    px_device_node_close(&node.raw);
    return status;
}

static PxDeviceLoan *lend(PxWriter *writer, pxl_frame *frame) {
    Hardware *hardware = (Hardware *)writer;
    pthread_mutex_lock(&hardware->lock);
    PxDeviceLoan *loan = hardware->stream ? px_encoder_stream_lend(hardware->stream, frame) : NULL;
    pthread_mutex_unlock(&hardware->lock);
    return loan;
}

static pxl_status close_hardware(PxWriter *writer, bool complete) {
    Hardware *hardware = (Hardware *)writer;
    (void)complete;
    set_stream(hardware, NULL);
    pthread_mutex_destroy(&hardware->lock);
    free(hardware->bytes.data);
    free(hardware->h264.out.data);
    free(hardware);
    return PXL_OK;
}

/* Players expect limited range of video, and learn the matrix from the stream. JPEG has one of
 * each. An encoder that lacks 4:2:0 subsamples what it gets by itself. */
static pxl_status choose_formats(Hardware *hardware) {
    const PxCodec *codec = &hardware->codec;
    const uint32_t asked = hardware->options->subsampling;
    const uint32_t shifts = asked == 444 ? 0 : 1U + (asked != 422);
    pxl_accept *accept = &hardware->encoder.writer.accept;
    *accept = codec->is_jpeg ? (pxl_accept){{0}, PXL_MATRIX_601, PXL_RANGE_FULL, PXL_SITING_CENTRE}
                             : (pxl_accept){.range = PXL_RANGE_LIMITED};
    for (uint32_t takes_any = 0; takes_any <= !asked; takes_any++) {
        size_t count = 0, colour_count = 0;
        for (const pxl_format *format = codec->info.formats; *format; format++) {
            const pxl_format_info *info = pxl_format_get(*format);
            const bool is_gray = info->family == PXL_FAMILY_GRAY;
            if (is_gray ? codec->is_jpeg
                        : takes_any || info->chroma_shift_x + info->chroma_shift_y == shifts) {
                accept->formats[count++] = *format;
                colour_count += !is_gray;
            }
        }
        if (colour_count > 0)
            return PXL_OK;
    }
    return px_fail(PXL_ERROR_USAGE, "it has no subsampling %u", asked ? asked : 420);
}

static pxl_status check_limit(const char *option, uint32_t value, uint32_t most) {
    if (value <= most)
        return PXL_OK;
    return most ? px_fail(PXL_ERROR_USAGE, "its --%s is at most %u", option, most)
                : px_fail(PXL_ERROR_USAGE, "it has no --%s", option);
}

static pxl_status suit_options(Hardware *hardware, const PxPattern *pattern) {
    const pxl_sink_options *options = hardware->options;
    const PxCodec *codec = &hardware->codec;
    PX_TRY(check_limit("bitrate", options->bitrate, codec->info.max_bitrate));
    PX_TRY(check_limit("gop", options->gop, codec->info.max_gop));
    if (!codec->is_jpeg && pattern->counts && !options->split_ns &&
        !px_sink_owner(hardware->sink)->split_events)
        return px_fail(PXL_ERROR_USAGE, "video cannot have a file for each frame; add --split");
    if (!px_holds_jpeg(options->type) && px_sink_is_device(hardware->sink))
        return px_fail(PXL_ERROR_USAGE, "its video goes to a file or a pipe, not to a device");
    return choose_formats(hardware);
}

pxl_status px_hardware_encoder_open(pxl_sink *sink, const char *name, PxEncoder **encoder) {
    const pxl_sink_options *options = px_sink_options(sink);
    const PxPattern pattern = px_pattern_parse(name, options->dated);
    Hardware *hardware = calloc(1, sizeof *hardware);
    if (!hardware)
        return px_out_of_memory();
    *encoder = &hardware->encoder;
    hardware->encoder = (PxEncoder){{.write = write_frame,
                                     .close = close_hardware,
                                     .try_import = try_import,
                                     .lend = lend,
                                     .most_borrowed = PX_ENCODER_DEPTH},
                                    hardware->codec.info.path,
                                    flush};
    hardware->sink = sink;
    hardware->name = name;
    hardware->options = options;
    hardware->names_inputs = pattern.names;
    hardware->loans = px_sink_owner(sink)->claims ? PX_ENCODER_LOANS : 0;
    /* A caller asks where a still went, and a viewer wants the frame now. */
    hardware->in_step = name[pattern.fixed_length] != '\0' || px_sink_is_device(sink) ||
                        px_has_extension(name, PX_JPEG_STILL_EXTENSIONS);
    pthread_mutex_init(&hardware->lock, NULL);

    const char *path =
        options->encoder && strcmp(options->encoder, "auto") != 0 ? options->encoder : NULL;
    const char *codec = options->type == PXL_SINK_H264 ? "h264" : NULL;
    PX_TRY(px_codec_find(path, px_holds_jpeg(options->type) ? "jpeg" : codec, &hardware->codec));
    const pxl_status status = suit_options(hardware, &pattern);
    return status == PXL_OK
               ? PXL_OK
               : px_fail(status, "encoder %s: %s", hardware->codec.info.path, pxl_reason());
}
