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
#include "io/jpeg/syntax.h"
#include "io/note.h"
#include "io/path.h"

enum { NS_PER_SECOND = 1000000000, NS_PER_MS = 1000000, DEFAULT_RATE = 25 };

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

pxl_status pxl_source_reject(pxl_source *source, const pxl_packet *packet) {
    pthread_mutex_lock(&source->lock);
    source->info.frames--;
    source->held_rejects++;
    source->last_reject_ns = px_now_ns();
    if (source->rejects_in_a_row++ == 0)
        source->first_reject_ns = source->last_reject_ns;
    pthread_mutex_unlock(&source->lock);
    if (count_loss(source, 1, !packet->lone))
        px_send_note(source->options.note, source->options.note_context,
                     "%s; such frames are dropped and counted", pxl_reason());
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
    pthread_mutex_lock(&source->lock);
    *info = source->info;
    pthread_mutex_unlock(&source->lock);
}

pxl_status pxl_source_why_empty(pxl_source *source) {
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

static bool is_known(pxl_ratio ratio) {
    return ratio.numerator != 0 && ratio.denominator != 0;
}

static int64_t time_of_frame(int64_t start_ns, uint64_t index, pxl_ratio rate) {
    const uint64_t ticks = index * rate.denominator;
    return (int64_t)((uint64_t)start_ns + ticks / rate.numerator * NS_PER_SECOND +
                     ticks % rate.numerator * NS_PER_SECOND / rate.numerator);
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
    if (source->reader->live)
        return;
    const uint64_t index = source->input->frames++;
    if (is_known(options->rate))
        packet->rate = options->rate;
    const pxl_ratio rate = is_known(packet->rate) ? packet->rate : (pxl_ratio){DEFAULT_RATE, 1};
    packet->frame.sequence = source->sequence + index;
    packet->frame.timestamp_ns = time_of_frame(source->start_ns, index, rate);
    source->end_ns = time_of_frame(source->start_ns, index + 1, rate);
    packet->frame.owner = source->loan;
    packet->lone = source->at_last_frame && index == 0;
    if (source->at_last_frame)
        source->input->complete = true;
}

/* Periods lie on a grid, so that jitter does not add up. A jump of the clock starts a new one. */
static bool is_wanted(pxl_source *source, int64_t time_ns) {
    if (source->skipped < source->options.skip) {
        source->skipped++;
        return false;
    }
    const int64_t period = source->options.every_ns;
    if (period == 0)
        return true;
    const int64_t slack = 1000; /* for a period that was rounded */
    const int64_t since = (int64_t)((uint64_t)time_ns - (uint64_t)source->period_start_ns);
    const bool on_grid = source->has_period && since >= -slack && since / 2 < period;
    if (on_grid && since < period - slack)
        return false;
    source->period_start_ns = on_grid ? source->period_start_ns + period : time_ns;
    source->has_period = true;
    return true;
}

/* A camera hands over its buffer unread. */
static bool describe_live_jpeg(pxl_source *source, pxl_packet *packet) {
    if (!packet->jpeg || packet->frame.desc.format != PXL_FORMAT_NONE ||
        px_jpeg_describe(packet, source->options.max_pixels) == PXL_OK)
        return true;
    px_source_drop(source, 1, pxl_reason());
    return false;
}

static pxl_status next_of_input(pxl_source *source, pxl_packet *packet) {
    PxReader *reader = source->reader;
    for (;;) {
        if (source->cancelled)
            return px_fail(PXL_INTERRUPTED, "interrupted");
        *packet = (pxl_packet){0};
        PX_TRY(reader->next(reader, packet));
        if (describe_live_jpeg(source, packet)) {
            stamp(source, packet);
            if (is_wanted(source, packet->frame.timestamp_ns))
                return PXL_OK;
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
    source->loan->held = !source->info.live;
    source->held++;
    source->info.frames++;
    source->info.expected = frames_expected(source);
    pthread_mutex_unlock(&source->lock);
    return PXL_OK;
}

void pxl_source_release(pxl_source *source, const pxl_packet *packet) {
    if (source->info.live)
        source->reader->release(source->reader, packet);
    pthread_mutex_lock(&source->lock);
    if (!source->info.live)
        ((PxLoan *)packet->frame.owner)->held = false;
    source->held--;
    /* A release that no rejection accounts for is that of a good packet, which ends the run of
     * rejections. */
    if (source->held_rejects > 0)
        source->held_rejects--;
    else
        source->rejects_in_a_row = 0;
    pthread_mutex_unlock(&source->lock);
}

pxl_status pxl_source_read(pxl_source *source, pxl_frame *frame) {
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
