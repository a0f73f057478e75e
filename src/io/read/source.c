/* Lending packets: choosing, stamping and counting them. */
#include "io/read/source.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/maths.h"
#include "image/desc.h"
#include "io/jpeg/complete.h"
#include "io/jpeg/describe.h"
#include "io/note.h"
#include "io/path.h"
#include "io/read/white_check.h"

enum { NS_PER_MS = 1000000 };

const pxl_source_options *px_source_options(const pxl_source *source) {
    return &source->options;
}

const PxInputs *px_source_inputs(const pxl_source *source) {
    return &source->inputs;
}

bool px_source_is_repeatable(const pxl_source *source) {
    for (size_t i = 0; i < source->inputs.count; i++)
        if (source->inputs.input[i].is_stream)
            return false;
    return !source->info.live;
}

PxReader *px_source_reader(pxl_source *source) {
    return source->reader;
}

void px_source_note(pxl_source *source, const char *format, ...) {
    char text[PX_REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    px_send_note(source->options.note, source->options.note_context, "%s: %s",
                 px_input_title(source->input->name), text);
}

void px_source_watch(pxl_source *source, PxSourceWatcher *watcher, void *context) {
    source->watcher = watcher;
    source->watcher_context = context;
}

void px_source_set_black_level(pxl_source *source, uint32_t level) {
    source->options.camera.black_level = level;
}

static void tell_watcher(const pxl_source *source, PxSourceNews news) {
    if (source->watcher)
        source->watcher(source->watcher_context, news, source->input->name);
}

void px_source_tell_lost(pxl_source *source) {
    tell_watcher(source, source->is_lost ? PX_SOURCE_WAITING : PX_SOURCE_LOST);
    source->is_lost = true;
}

/* A camera that gives only damaged frames is not back yet. */
static pxl_status read_and_tell(pxl_source *source, pxl_packet *packet) {
    const pxl_status status = source->reader->next(source->reader, packet);
    if (source->reader->live && (status == PXL_ERROR_IO || status == PXL_ERROR_TIMEOUT))
        px_source_tell_lost(source);
    PX_TRY(status);
    if (source->is_lost && !px_source_is_rejecting(source)) {
        source->is_lost = false;
        tell_watcher(source, PX_SOURCE_BACK);
    }
    tell_watcher(source, PX_SOURCE_FRAME);
    return PXL_OK;
}

/* True for the first loss that has a reason. */
static bool count_loss(pxl_source *source, uint64_t count, bool has_reason) {
    pthread_mutex_lock(&source->lock);
    source->info.dropped += count;
    const bool first = has_reason && !source->told_of_drop;
    source->told_of_drop |= has_reason;
    pthread_mutex_unlock(&source->lock);
    return first;
}

void px_source_drop(pxl_source *source, uint64_t count, const char *why) {
    source->input->frames += count;
    if (count_loss(source, count, why != NULL))
        px_source_note(source, "%s; such frames are dropped and counted", why);
}

/* NULL if the packet is not, or no longer, on loan. Called with the lock held. */
static PxLoan *loan_of(const pxl_source *source, const pxl_packet *packet) {
    PxLoan *loan = &source->loans[packet->loan % source->options.max_held];
    return packet->loan != 0 && loan->id == packet->loan ? loan : NULL;
}

pxl_status px_source_metadata(pxl_source *source, const pxl_packet *packet, PxMetadata *metadata) {
    if (packet->jpeg)
        return px_jpeg_read_metadata(packet, metadata);
    pthread_mutex_lock(&source->lock);
    const PxLoan *loan = loan_of(source, packet);
    pthread_mutex_unlock(&source->lock);
    return px_metadata_copy(metadata, loan ? &loan->metadata : &(PxMetadata){0});
}

void px_source_count_as_damaged(pxl_source *source, const char *why) {
    pthread_mutex_lock(&source->lock);
    source->info.frames--;
    pthread_mutex_unlock(&source->lock);
    if (count_loss(source, 1, why != NULL))
        px_send_note(source->options.note, source->options.note_context,
                     "%s; such frames are dropped and counted", why);
}

pxl_status pxl_source_reject(pxl_source *source, const pxl_packet *packet) {
    PX_REQUIRE(source && packet);
    pthread_mutex_lock(&source->lock);
    PxLoan *loan = loan_of(source, packet);
    const bool valid = loan && !loan->rejected;
    if (valid) {
        loan->rejected = true;
        source->last_reject_ns = px_now_ns();
        if (source->rejects_in_a_row++ == 0)
            source->first_reject_ns = source->last_reject_ns;
    }
    pthread_mutex_unlock(&source->lock);
    if (!valid)
        return px_fail(PXL_ERROR_USAGE, "the packet is not on loan, or was rejected before");
    px_source_count_as_damaged(source, packet->lone ? NULL : pxl_reason());
    return packet->lone ? PXL_ERROR_DATA : PXL_OK;
}

bool px_source_is_rejecting(pxl_source *source) {
    pthread_mutex_lock(&source->lock);
    const bool rejecting = source->rejects_in_a_row > 0;
    pthread_mutex_unlock(&source->lock);
    return rejecting;
}

bool px_source_rejected_all_for(pxl_source *source, int64_t period_ns) {
    enum { LEAST_REJECTS = 5 /* under every_ns, two may be hours apart */ };
    pthread_mutex_lock(&source->lock);
    const bool all = source->rejects_in_a_row >= LEAST_REJECTS &&
                     source->last_reject_ns - source->first_reject_ns >= period_ns;
    if (all) {
        source->rejects_in_a_row = 1;
        source->first_reject_ns = px_now_ns();
    }
    pthread_mutex_unlock(&source->lock);
    return all;
}

void pxl_source_cancel(pxl_source *source) {
    if (!source)
        return;
    const int saved = errno;
    const uint64_t one = 1;
    source->cancelled = true;
    while (write(source->wake, &one, sizeof one) < 0 && errno == EINTR)
        continue;
    errno = saved;
}

pxl_status px_source_wait(pxl_source *source, int fd, short events, int64_t timeout_ns) {
    const int64_t start = px_now_ns();
    while (!source->cancelled) {
        const int64_t left = PX_MAX(timeout_ns - (px_now_ns() - start), 0);
        const int64_t ms = timeout_ns < 0 ? -1 : left / NS_PER_MS + (left % NS_PER_MS != 0);
        struct pollfd watched[] = {{.fd = fd, .events = events},
                                   {.fd = source->wake, .events = POLLIN}};
        if (poll(watched, 2, (int)PX_MIN(ms, INT32_MAX)) < 0 && errno != EINTR)
            return px_fail(PXL_ERROR_IO, "cannot wait for input: %s", strerror(errno));
        if (watched[0].revents != 0)
            return PXL_OK;
        if (ms == 0)
            return px_fail(PXL_ERROR_TIMEOUT, "nothing arrived in time");
    }
    return px_fail(PXL_INTERRUPTED, "interrupted");
}

void pxl_source_get_info(pxl_source *source, pxl_source_info *info) {
    if (!source || !info)
        return;
    pthread_mutex_lock(&source->lock);
    *info = source->info;
    pthread_mutex_unlock(&source->lock);
}

pxl_status pxl_source_why_empty(pxl_source *source) {
    PX_REQUIRE(source);
    const char *name = px_input_title(source->inputs.input[0].name);
    pxl_source_info info;
    pxl_source_get_info(source, &info);
    if (info.dropped > 0)
        return px_fail(PXL_ERROR_DATA, "%s: no good frame; %" PRIu64 " damaged or lost", name,
                       info.dropped);
    if (source->cancelled)
        return px_fail(PXL_INTERRUPTED, "%s: stopped before the first frame", name);
    return px_fail(PXL_ERROR_DATA, "%s: no frame %s", name,
                   source->options.skip ? "is left after --skip; skip fewer" : "arrived");
}

pxl_status px_source_frame(pxl_source *source, const pxl_desc *desc, pxl_packet *packet) {
    size_t bytes = 0;
    PX_TRY(px_desc_check(desc, source->options.max_pixels));
    PX_TRY(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    PX_TRY(px_buffer_fit(&source->loan->buffer, bytes));
    return pxl_frame_wrap(&packet->frame, desc, source->loan->buffer.data, 0, 0, NULL);
}

static int64_t time_of_frame(int64_t start_ns, uint64_t index, pxl_ratio rate) {
    const uint64_t ticks = index * rate.denominator;
    return (int64_t)((uint64_t)start_ns + ticks / rate.numerator * PX_NS_PER_SECOND +
                     ticks % rate.numerator * PX_NS_PER_SECOND / rate.numerator);
}

static void tell_of_idle_tags(pxl_source *source, pxl_format format) {
    const pxl_format_info *info = pxl_format_get(format);
    const bool limited = source->options.range == PXL_RANGE_LIMITED;
    if (source->told_of_tags || (!source->options.matrix && !limited) ||
        info->family == PXL_FAMILY_YUV || info->family == PXL_FAMILY_GRAY)
        return;
    source->told_of_tags = true;
    px_source_note(source, "%s has no matrix and is always full range, so %s has no effect",
                   info->name, limited ? "--in-range" : "--in-matrix");
}

static void stamp(pxl_source *source, pxl_packet *packet) {
    const pxl_source_options *options = &source->options;
    pxl_desc *desc = &packet->frame.desc;
    tell_of_idle_tags(source, desc->format);
    desc->matrix = options->matrix ? options->matrix : desc->matrix;
    desc->range = options->range ? options->range : desc->range;
    desc->field = options->field ? options->field : desc->field;
    if (options->no_exif_rotate)
        desc->orientation = 0;
    packet->name = source->input->name;
    if (source->reader->live) {
        packet->rate = px_pace_rate(&source->pace, packet->rate);
        return;
    }
    const uint64_t index = source->input->frames++;
    if (px_ratio_is_known(options->rate))
        packet->rate = options->rate;
    const pxl_ratio rate =
        px_ratio_is_known(packet->rate) ? packet->rate : (pxl_ratio){PX_DEFAULT_RATE, 1};
    packet->frame.sequence = source->sequence + index;
    packet->frame.timestamp_ns = time_of_frame(source->start_ns, index, rate);
    source->end_ns = time_of_frame(source->start_ns, index + 1, rate);
    if (source->pace.period_ns != 0)
        packet->rate = px_pace_rate(&source->pace, rate);
    packet->lone = source->at_last_frame && index == 0;
    if (source->at_last_frame)
        source->input->complete = true;
}

/* In the first frame of each input. */
static void check_white(pxl_source *source, const pxl_frame *frame) {
    if (!source->told_of_white && source->inputs_checked != source->inputs_begun)
        source->told_of_white = px_tell_of_samples_above_white(source, frame);
    source->inputs_checked = source->inputs_begun;
}

static bool is_wanted(pxl_source *source, int64_t time_ns) {
    if (source->skipped < source->options.skip) {
        source->skipped++;
        return false;
    }
    return px_pace_keeps(&source->pace, time_ns);
}

/* A camera hands over its buffer unread. */
static bool describe_live_jpeg(pxl_source *source, pxl_packet *packet) {
    if (!packet->jpeg || packet->frame.desc.format != PXL_FORMAT_NONE ||
        px_jpeg_describe(packet, source->options.max_pixels, 0) == PXL_OK)
        return true;
    px_source_drop(source, 1, pxl_reason());
    return false;
}

/* Passes over up to `count` frames of the current input without reading them, if it can. */
static uint64_t seek_past(pxl_source *source, uint64_t count) {
    PxReader *reader = source->reader;
    const uint64_t passed = reader && reader->skip ? reader->skip(reader, count) : 0;
    if (passed > 0) {
        const pxl_ratio asked = source->options.rate;
        source->input->frames += passed;
        source->end_ns =
            time_of_frame(source->start_ns, source->input->frames,
                          px_ratio_is_known(asked) ? asked : (pxl_ratio){PX_DEFAULT_RATE, 1});
    }
    return passed;
}

uint64_t pxl_source_skip(pxl_source *source, uint64_t count) {
    if (!source)
        return 0;
    return source->options.every_ns == 0 && source->skipped == source->options.skip
               ? seek_past(source, count)
               : 0;
}

static pxl_status next_of_input(pxl_source *source, pxl_packet *packet) {
    PxReader *reader = source->reader;
    for (;;) {
        if (source->cancelled)
            return px_fail(PXL_INTERRUPTED, "interrupted");
        if (source->skipped < source->options.skip)
            source->skipped += seek_past(source, source->options.skip - source->skipped);
        *packet = (pxl_packet){0};
        px_metadata_clear(&source->loan->metadata);
        PX_TRY(read_and_tell(source, packet));
        if (describe_live_jpeg(source, packet)) {
            stamp(source, packet);
            if (is_wanted(source, packet->frame.timestamp_ns)) {
                check_white(source, &packet->frame);
                return PXL_OK;
            }
        }
        if (reader->live)
            reader->release(reader, packet);
    }
}

static pxl_status next_of_any_input(pxl_source *source, pxl_packet *packet) {
    for (;;) {
        if (!source->reader && source->inputs_begun == source->inputs.count)
            return PXL_END;
        pxl_status status = source->reader ? PXL_OK : px_source_begin_input(source);
        if (status == PXL_OK)
            status = next_of_input(source, packet);
        if (status == PXL_OK || (status == PXL_END && source->info.live))
            return status;
        if (status == PXL_END && source->input->frames == 0)
            status = px_fail(PXL_ERROR_DATA, "it holds no frame");
        if (!source->info.live)
            px_source_end_input(source);
        if (status != PXL_END)
            return px_fail_in(status, px_input_title(source->input->name));
        source->input->complete = true;
    }
}

static uint64_t frames_expected(const pxl_source *source) {
    const uint64_t frames = source->reader->expected;
    if (source->inputs.count > 1 || source->options.every_ns != 0)
        return 0;
    return frames - PX_MIN(frames, source->options.skip);
}

pxl_status pxl_source_next(pxl_source *source, pxl_packet *packet) {
    PX_REQUIRE(source && packet);
    if (source->cancelled)
        return px_fail(PXL_INTERRUPTED, "interrupted");
    pthread_mutex_lock(&source->lock);
    const bool has_room = source->held < source->options.max_held;
    for (source->loan = source->loans; has_room && source->loan->held;)
        source->loan++;
    pthread_mutex_unlock(&source->lock);
    if (!has_room)
        return px_fail(PXL_ERROR_USAGE, "%u packets are held; release one or raise max_held",
                       source->options.max_held);
    PX_TRY(next_of_any_input(source, packet));
    pthread_mutex_lock(&source->lock);
    PxLoan *loan = source->loan;
    loan->held = true;
    loan->rejected = false;
    loan->owner = packet->frame.owner;
    /* No two loans have the same id, and its remainder says where to look for one. */
    loan->id = ++source->loans_made * source->options.max_held + (uint64_t)(loan - source->loans);
    packet->loan = loan->id;
    source->held++;
    source->info.frames++;
    source->info.expected = frames_expected(source);
    pthread_mutex_unlock(&source->lock);
    return PXL_OK;
}

void pxl_source_release(pxl_source *source, const pxl_packet *packet) {
    if (!source || !packet)
        return;
    pthread_mutex_lock(&source->lock);
    PxLoan *loan = loan_of(source, packet);
    if (loan)
        loan->id = 0;
    pthread_mutex_unlock(&source->lock);
    if (!loan)
        return;
    if (source->info.live)
        source->reader->release(source->reader, &(pxl_packet){.frame.owner = loan->owner});
    pthread_mutex_lock(&source->lock);
    loan->held = false;
    source->held--;
    if (!loan->rejected)
        source->rejects_in_a_row = 0;
    pthread_mutex_unlock(&source->lock);
}

pxl_status pxl_source_export(pxl_source *source, pxl_frame *frame) {
    PX_REQUIRE(source && frame);
    if (!source->info.live || !source->reader->share)
        return px_fail(PXL_ERROR_UNAVAILABLE, "only a camera's frames can be exported");
    return source->reader->share(source->reader, frame, NULL);
}

pxl_status pxl_source_read(pxl_source *source, pxl_frame *frame) {
    PX_REQUIRE(source && frame);
    pxl_packet *packet = &source->packet;
    for (;;) {
        if (source->reading)
            pxl_source_release(source, packet);
        source->reading = false;
        PX_TRY(pxl_source_next(source, packet));
        source->reading = true;
        if (!packet->jpeg) {
            *frame = packet->frame;
            frame->owner = NULL;
            return PXL_OK;
        }
        if (!source->decoder)
            PX_TRY(pxl_decoder_create(&source->decoder));
        const pxl_status status = pxl_decoder_run(source->decoder, packet, NULL, frame);
        if (status != PXL_ERROR_DATA)
            return status;
        PX_TRY(pxl_source_reject(source, packet));
    }
}
