/* Sinks: choosing a writer, and giving it only what it can hold. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"
#include "base/names.h"
#include "image/desc.h"
#include "image/padding.h"
#include "io/encoder.h"
#include "io/http/http.h"
#include "io/jpeg/complete.h"
#include "io/jpeg/describe.h"
#include "io/note.h"
#include "io/path.h"
#include "io/png/writer.h"
#include "io/write/borrow.h"
#include "io/write/containers.h"
#include "io/write/files.h"
#include "io/write/pattern.h"

struct pxl_sink {
    pxl_sink_options options;
    pxl_sink_info info;
    PxWriter *writer; /* NULL for null: */
    bool is_device;   /* or a live view, which is opened again in the same way */
    bool failed, told_of_tags;
    _Atomic bool cancelled, unwatched;
    PxSinkOwner owner;
    PxEncoder *encoder; /* NULL if the writer takes pixels */
    uint32_t event;     /* as last cued */
    bool owes_packet;   /* the latest write to a hardware encoder has not had one written */
    PxBuffer repaired;
    PxImports imports;
    char name[];
};

static const struct {
    const char *name, *extensions;
} types[] = {
    [PXL_SINK_RAW] = {"raw", ""},
    [PXL_SINK_JPEG] = {"jpeg", PX_JPEG_STILL_EXTENSIONS " " PX_JPEG_STREAM_EXTENSIONS},
    [PXL_SINK_PNM] = {"pnm", "pnm ppm pgm"},
    [PXL_SINK_Y4M] = {"y4m", "y4m"},
    [PXL_SINK_NPY] = {"npy", "npy"},
    [PXL_SINK_MULTIPART] = {"multipart", ""},
    [PXL_SINK_PNG] = {"png", "png"},
    [PXL_SINK_AVI] = {"avi", "avi"},
    [PXL_SINK_H264] = {"h264", "h264"},
};

/* Raw bytes under such a name would only mislead. */
static const char foreign_extensions[] = "gif bmp tif tiff webp avif heic jxl pbm pam pdf dng "
                                         "mp4 mov mkv webm h265 ts npz";

const char *pxl_sink_type_name(pxl_sink_type type) {
    return (size_t)type < PX_COUNT(types) ? types[type].name : NULL;
}

pxl_status pxl_sink_type_parse(const char *name, pxl_sink_type *type) {
    PX_REQUIRE(name && type);
    PxGuess guess = {.typed = name};
    for (size_t i = 1; i < PX_COUNT(types); i++) {
        if (px_same_name(name, types[i].name) || px_is_one_of(name, types[i].extensions)) {
            *type = (pxl_sink_type)i;
            return PXL_OK;
        }
        px_guess_offer(&guess, types[i].name);
    }
    return px_fail(
        PXL_ERROR_USAGE, "unknown output type '%s'; %s", name,
        px_guess_advice(&guess, "use raw, jpeg, avi, h264, png, pnm, y4m, npy or multipart"));
}

const pxl_sink_options *px_sink_options(const pxl_sink *sink) {
    return &sink->options;
}

const pxl_sink_info *pxl_sink_get_info(const pxl_sink *sink) {
    if (!sink)
        return NULL;
    return &sink->info;
}

const char *pxl_sink_path(const pxl_sink *sink) {
    if (!sink)
        return NULL;
    return sink->writer && sink->writer->path ? sink->writer->path : sink->name;
}

void pxl_sink_cancel(pxl_sink *sink) {
    if (!sink)
        return;
    sink->cancelled = true;
}

bool px_sink_cancelled(const pxl_sink *sink) {
    return sink->cancelled || (sink->owner.cancelled && *sink->owner.cancelled);
}

void px_sink_set_watched(pxl_sink *sink, bool watched) {
    sink->unwatched = !watched;
}

bool px_sink_is_watched(const pxl_sink *sink) {
    return !sink->unwatched;
}

bool px_sink_is_device(const pxl_sink *sink) {
    return sink->is_device;
}

bool px_sink_keeps_shape(const pxl_sink *sink) {
    return sink->writer && sink->writer->keeps_shape;
}

const PxSinkOwner *px_sink_owner(const pxl_sink *sink) {
    return &sink->owner;
}

PxImports *px_sink_imports(pxl_sink *sink) {
    return &sink->imports;
}

PxWriter *px_sink_writer(pxl_sink *sink) {
    return sink->info.encoder ? &sink->encoder->writer : sink->writer;
}

void px_sink_note(const pxl_sink *sink, const char *format, ...) {
    char text[PX_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    px_send_note(sink->options.note, sink->options.note_context, "%s: %s",
                 px_output_title(sink->name), text);
}

static pxl_status settle_options(pxl_sink *sink) {
    pxl_sink_options *options = &sink->options;
    PX_TRY(px_check_reserved(options, pxl_sink_options));
    if (px_names_live_view(sink->name)) {
        PX_TRY(px_http_require());
        if (options->type != PXL_SINK_DEFAULT && options->type != PXL_SINK_JPEG &&
            options->type != PXL_SINK_MULTIPART)
            return px_fail(PXL_ERROR_USAGE, "a live view is JPEG; leave --out-type out");
        options->type = PXL_SINK_MULTIPART;
    }
    for (size_t i = 1; i < PX_COUNT(types) && options->type == PXL_SINK_DEFAULT; i++)
        if (px_has_extension(sink->name, types[i].extensions))
            options->type = (pxl_sink_type)i;
    if (options->type == PXL_SINK_DEFAULT && px_has_extension(sink->name, foreign_extensions))
        return px_fail(PXL_ERROR_USAGE,
                       "this type of file cannot be written; use .jpg, .mjpg, .avi, "
                       ".h264, .png, .ppm, .pgm, .y4m, .npy or .raw, or give --out-type");
    if (options->type == PXL_SINK_DEFAULT)
        options->type = PXL_SINK_RAW;
    if (!pxl_sink_type_name(options->type) || options->numbering > PXL_NUMBER_NEXT ||
        options->split_ns < 0)
        return px_fail(PXL_ERROR_USAGE, "a sink option is out of range; zero the struct first");
    if (options->type == PXL_SINK_PNG)
        PX_TRY(px_png_require(PXL_ERROR_USAGE));
    const bool jpeg = px_holds_jpeg(options->type);
    const uint32_t subsampling = options->subsampling;
    if (subsampling != 0 && subsampling != 420 && subsampling != 422 && subsampling != 444)
        return px_fail(PXL_ERROR_USAGE, "subsampling is 420, 422 or 444, not %u", subsampling);
    if (!jpeg && (options->quality != 0 || subsampling != 0))
        return px_fail(PXL_ERROR_USAGE,
                       "--quality and --subsampling are for JPEG, and this output "
                       "is %s; give --out-type jpeg",
                       types[options->type].name);
    if (options->type != PXL_SINK_RAW && px_is_padded(PX_PADDING_OF(options)))
        return px_fail(PXL_ERROR_USAGE, "--out-stride and --out-rows are for raw output, not %s",
                       types[options->type].name);
    sink->info = (pxl_sink_info){
        .type = options->type,
        .accept = px_container_accept(options, sink->name),
        .takes_jpeg = jpeg,
        .quality = jpeg && options->quality == 0 ? PX_JPEG_DEFAULT_QUALITY : options->quality,
        .standard_output = px_names_standard_output(sink->name),
    };
    return PXL_OK;
}

static pxl_status open_encoder(pxl_sink *sink) {
    PX_TRY(px_encoder_open(sink, sink->name, &sink->encoder));
    sink->options.encoder = sink->info.encoder = sink->encoder ? sink->encoder->path : NULL;
    if (sink->info.encoder)
        sink->info.accept = sink->encoder->writer.accept;
    return PXL_OK;
}

static bool names_device(const char *name) {
#ifdef PX_HAVE_DEVICES
    return px_names_output_device(name);
#else
    return px_looks_like_device(name);
#endif
}

static pxl_status open_device(pxl_sink *sink) {
    if (px_names_live_view(sink->name))
        return px_http_open(sink, sink->name, &sink->writer);
#ifdef PX_HAVE_DEVICES
    PxWriter *writer = NULL;
    PX_TRY(px_output_device_open(sink, sink->name, &writer));
    sink->writer = writer;
    if (!sink->info.takes_jpeg)
        sink->info.accept = writer->accept;
    return PXL_OK;
#else
    (void)sink;
    return px_fail(PXL_ERROR_IO, "this build has no devices; build with -DPIXLANE_V4L2=ON");
#endif
}

bool px_sink_records(const pxl_sink *sink) {
    return sink->options.type == PXL_SINK_AVI || sink->options.split_ns ||
           sink->options.keep_bytes || sink->owner.before_ns || sink->owner.split_events;
}

static pxl_status set_up(pxl_sink *sink) {
    if (sink->name[0] == '\0')
        return px_fail(PXL_ERROR_USAGE, "the output's name is empty");
    if (px_is_url(sink->name) && !px_names_live_view(sink->name))
        return px_fail(PXL_ERROR_USAGE,
                       "%s: the only URL that pixlane serves is http://; name a file, or pipe -o - "
                       "into a program that sends it",
                       sink->name);
    const bool by_name = sink->options.type == PXL_SINK_DEFAULT;
    pxl_status status = settle_options(sink);
    sink->is_device = px_names_live_view(sink->name) || names_device(sink->name);
    if (status == PXL_OK && sink->is_device && px_sink_records(sink))
        status = px_fail(PXL_ERROR_USAGE, "--before, --split, --keep and AVI are for files");
    if (status == PXL_OK)
        status = open_encoder(sink);
    if (status == PXL_OK && sink->is_device)
        status = open_device(sink);
    if (status == PXL_ERROR_IO && sink->is_device && sink->owner.optional)
        return PXL_OK;
    if (status != PXL_OK)
        return px_fail_in(status, px_output_title(sink->name));
    if (sink->is_device || strcmp(sink->name, "null:") == 0)
        return PXL_OK;
    PX_TRY(px_files_open(sink, sink->name, &sink->writer, &sink->info.uniform));
    if (by_name && sink->options.type == PXL_SINK_RAW && !sink->encoder &&
        px_seems_typed(sink->name))
        px_sink_note(sink, "the extension names no type that pixlane writes, so the file is raw "
                           "pixels with no header; --out-type chooses another, or confirms raw");
    if (!sink->options.dated && px_seems_dated(sink->name))
        px_sink_note(sink, "the name seems to hold a date or time, which needs --strftime; without "
                           "it %%d counts frames and the rest stays as written");
    return PXL_OK;
}

static pxl_status flush_encoder(pxl_sink *sink, bool ends) {
    sink->owes_packet = false;
    return sink->info.encoder && !sink->failed ? sink->encoder->flush(sink->encoder, ends) : PXL_OK;
}

void px_sink_restart(pxl_sink *sink) {
    (void)flush_encoder(sink, true);
    if (sink->writer && sink->is_device) {
        (void)sink->writer->close(sink->writer, false);
        sink->writer = NULL;
    } else if (sink->writer) {
        sink->writer->restart(sink->writer, !sink->failed);
    }
    sink->failed = false;
}

pxl_status px_sink_connect(pxl_sink *sink) {
    if (!sink->is_device || sink->writer)
        return PXL_OK;
    const pxl_status status = open_device(sink);
    return status == PXL_OK ? PXL_OK : px_fail_in(status, sink->name);
}

static pxl_status destroy(pxl_sink *sink, bool complete) {
    if (!sink)
        return PXL_OK;
    const pxl_status drained = flush_encoder(sink, true);
    pxl_status status = PXL_OK;
    if (sink->writer)
        status = sink->writer->close(sink->writer, complete && !sink->failed && drained == PXL_OK);
    if (status != PXL_OK && sink->is_device)
        status = px_fail_in(status, sink->name);
    if (sink->encoder)
        (void)sink->encoder->writer.close(&sink->encoder->writer, complete);
    free(sink->repaired.data);
    free(sink);
    return status == PXL_OK ? drained : status;
}

pxl_status px_sink_open(const char *name, const pxl_sink_options *options, PxSinkOwner owner,
                        pxl_sink **sink) {
    *sink = NULL;
    pxl_sink *made = calloc(1, sizeof *made + strlen(name) + 1);
    if (!made)
        return px_out_of_memory();
    memcpy(made->name, name, strlen(name) + 1);
    made->owner = owner;
    if (options)
        made->options = *options;
    const pxl_status status = set_up(made);
    if (status == PXL_OK) {
        *sink = made;
    } else {
        made->writer = NULL;
        pxl_sink_abandon(made);
    }
    return status;
}

pxl_status pxl_sink_open(const char *name, const pxl_sink_options *options, pxl_sink **sink) {
    PX_REQUIRE(name && sink);
    PX_TRY(px_sink_open(name, options, (PxSinkOwner){0}, sink));
    px_sink_reserve_imports(*sink);
    return PXL_OK;
}

pxl_status pxl_sink_close(pxl_sink *sink) {
    return destroy(sink, true);
}

void pxl_sink_abandon(pxl_sink *sink) {
    (void)destroy(sink, false);
}

/* A viewer of stills, or a browser, would show one field alone. */
static bool takes_fields(const pxl_sink *sink) {
    return sink->options.type != PXL_SINK_MULTIPART &&
           !px_has_extension(sink->name, PX_JPEG_STILL_EXTENSIONS);
}

bool pxl_sink_forwards(const pxl_sink *sink, const pxl_packet *packet) {
    if (!sink || !packet)
        return false;
    return packet->jpeg && sink->info.takes_jpeg && sink->options.quality == 0 &&
           sink->options.subsampling == 0 && packet->frame.desc.orientation <= 1 &&
           px_jpeg_tells_its_colours(packet) && (!px_jpeg_has_fields(packet) || takes_fields(sink));
}

static pxl_status check_pixels(const pxl_sink *sink, const pxl_frame *frame) {
    PX_TRY(px_desc_check(&frame->desc, UINT64_MAX));
    PX_TRY(px_frame_check(frame, &frame->desc));
    const pxl_accept *accept = &sink->info.accept;
    const pxl_desc desc = px_desc_resolve(&frame->desc);
    const pxl_format_info *info = pxl_format_get(desc.format);
    bool listed = accept->formats[0] == PXL_FORMAT_NONE;
    for (size_t i = 0; i < PX_COUNT(accept->formats) && accept->formats[i] != PXL_FORMAT_NONE; i++)
        listed |= accept->formats[i] == desc.format;
    const bool yuv = info->family == PXL_FAMILY_YUV, gray = desc.format == PXL_FORMAT_GRAY;
    if (!listed || (yuv && accept->matrix && accept->matrix != desc.matrix) ||
        ((yuv || gray) && accept->range && accept->range != desc.range) || desc.orientation != 1)
        return px_fail(PXL_ERROR_USAGE,
                       "it cannot hold this %s frame as it is; pass it through a "
                       "pipeline made with the sink's accept",
                       info->name);
    return PXL_OK;
}

/* Readers take untagged YUV as 601 limited, and gray as full. */
static void tell_of_lost_tags(pxl_sink *sink, const pxl_desc *given) {
    const pxl_sink_type type = sink->options.type;
    if (sink->told_of_tags || !sink->writer || sink->is_device || sink->encoder ||
        (type != PXL_SINK_RAW && type != PXL_SINK_Y4M))
        return;
    const pxl_desc desc = px_desc_resolve(given);
    const pxl_format_info *info = pxl_format_get(desc.format);
    const bool yuv = info->family == PXL_FAMILY_YUV;
    const bool matrix = yuv && desc.matrix != PXL_MATRIX_601;
    const bool range = type == PXL_SINK_RAW && (desc.range == PXL_RANGE_FULL) == yuv;
    const char *range_name = yuv ? "full-range " : "limited-range ";
    const char *range_mend = yuv ? ":range=limited" : ":range=full";
    sink->told_of_tags = matrix || range;
    if (sink->told_of_tags)
        px_sink_note(sink,
                     "%s output cannot say that this is %s%s%s; the stage format=%s%s%s "
                     "converts it to what readers assume",
                     types[type].name, range ? range_name : "", matrix ? "BT.709 " : "",
                     yuv ? "YUV" : "gray", info->name, matrix ? ":matrix=601" : "",
                     range ? range_mend : "");
}

static void tell_of_lost_white(pxl_sink *sink, const pxl_desc *given) {
    if (sink->told_of_tags || sink->options.type != PXL_SINK_PNG)
        return;
    const uint32_t white = px_desc_resolve(given).max_value;
    sink->told_of_tags = pxl_format_get(given->format)->depth > 8 && white < UINT16_MAX;
    if (sink->told_of_tags)
        px_sink_note(sink,
                     "the samples are kept, but a 16-bit PNG cannot say that white is %u, so it "
                     "looks dark; the stage format=gray16 scales them",
                     white);
}

static pxl_status check_packet(pxl_sink *sink, const pxl_packet *packet) {
    PX_TRY(px_check_reserved(packet, pxl_packet));
    if (sink->failed)
        return px_fail(PXL_ERROR_IO, "an earlier write failed");
    if (packet->jpeg)
        return sink->info.takes_jpeg
                   ? PXL_OK
                   : px_fail(PXL_ERROR_USAGE, "it takes pixels; decode the JPEG first");
    PX_TRY(check_pixels(sink, &packet->frame));
    tell_of_lost_tags(sink, &packet->frame.desc);
    tell_of_lost_white(sink, &packet->frame.desc);
    return PXL_OK;
}

pxl_status px_sink_write_ready(pxl_sink *sink, const pxl_packet *packet,
                               const PxMetadata *metadata) {
    PxWriter *writer = sink->options.dry_run ? NULL : sink->writer;
    pxl_packet ready = *packet;
    pxl_status status =
        sink->info.takes_jpeg ? px_jpeg_complete(&ready, metadata, &sink->repaired) : PXL_OK;
    const bool needs_name = status != PXL_OK || sink->is_device;
    if (status == PXL_OK && writer) {
        writer->metadata = metadata;
        status = ready.jpeg ? writer->write(writer, &ready) : px_write_or_lend(sink, &ready);
    }
    sink->failed = status != PXL_OK && !px_is_refusal(status);
    if (status != PXL_OK)
        return needs_name ? px_fail_in(status, px_output_title(sink->name)) : status;
    /* A job counts one frame for each write that is not deferred. Any more are late. */
    if (sink->info.encoder && !(writer && writer->deferred)) {
        if (!sink->owes_packet && sink->owner.late)
            sink->owner.late->written++;
        sink->owes_packet = false;
    }
    return PXL_OK;
}

pxl_status px_sink_write(pxl_sink *sink, const pxl_packet *packet, const PxMetadata *metadata) {
    const pxl_status status = check_packet(sink, packet);
    if (status != PXL_OK)
        return px_fail_in(status, px_output_title(sink->name));
    if (packet->jpeg)
        PX_TRY(flush_encoder(sink, false));
    sink->owes_packet = true;
    if (packet->jpeg || !sink->encoder)
        return px_sink_write_ready(sink, packet, metadata);
    PxWriter *encoder = &sink->encoder->writer;
    encoder->metadata = metadata;
    encoder->awaits_key = sink->writer && sink->writer->awaits_key;
    if (!sink->info.encoder)
        return encoder->write(encoder, packet);
    const pxl_status written = px_write_or_lend(sink, packet);
    /* A job counts nothing for a write that fails, although an earlier frame may have come out. */
    if (written != PXL_OK && !sink->owes_packet && sink->owner.late)
        sink->owner.late->written++;
    return written;
}

PxDeviceLoan *px_sink_lend(pxl_sink *sink, pxl_frame *frame) {
    /* An optional display or a live view is opened and closed by its own thread. */
    if (!sink->info.encoder && (!sink->is_device || sink->owner.optional || sink->info.takes_jpeg ||
                                sink->options.dry_run))
        return NULL;
    PxWriter *writer = px_sink_writer(sink);
    return writer && writer->lend ? writer->lend(writer, frame) : NULL;
}

pxl_status px_sink_cue(pxl_sink *sink, uint32_t event) {
    /* An event's last frames must not stay in the encoder until the next event. */
    const bool needs_key = sink->owner.before_ns || sink->owner.split_events;
    if (event != sink->event && sink->event != PX_NO_EVENT)
        PX_TRY(flush_encoder(sink, needs_key && !sink->info.takes_jpeg));
    sink->event = event;
    if (!sink->writer || !sink->writer->cue)
        return PXL_OK;
    const pxl_status status = sink->writer->cue(sink->writer, event);
    sink->failed |= status != PXL_OK && !px_is_refusal(status);
    return status;
}

bool px_sink_deferred(const pxl_sink *sink) {
    return sink->info.encoder ? sink->owes_packet : sink->writer && sink->writer->deferred;
}

pxl_status pxl_sink_write_packet(pxl_sink *sink, const pxl_packet *packet) {
    PX_REQUIRE(sink && packet);
    static const PxMetadata none = {0};
    return sink->unwatched ? PXL_OK : px_sink_write(sink, packet, &none);
}

pxl_status pxl_sink_write(pxl_sink *sink, const pxl_frame *frame) {
    PX_REQUIRE(frame);
    return pxl_sink_write_packet(sink, &(pxl_packet){.frame = *frame});
}
