#include "cli/delivery.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/json.h"
#include "cli/message.h"

/* The first failure gives the exit status. */
static void keep_status(Delivery *delivery, int status) {
    if (delivery->status == EXIT_DONE)
        delivery->status = status;
}

static bool check_write(Delivery *delivery, pxl_status status) {
    if (status == PXL_ERROR_CLOSED || status == PXL_INTERRUPTED) {
        delivery->reader_left = true;
    } else if (status != PXL_OK) {
        /* What the first frame passed is no wrong usage. */
        const int exit_status = check(status, NULL);
        keep_status(delivery, delivery->out > 0 ? EXIT_FAILED : exit_status);
        delivery->failed = true;
    }
    return status == PXL_OK;
}

static bool fail_log(Delivery *delivery) {
    if (errno == EPIPE || errno == EINTR)
        return check_write(delivery, PXL_ERROR_CLOSED);
    say_error("%s: cannot write the log: %s", delivery->session->job->log, strerror(errno));
    keep_status(delivery, EXIT_FAILED);
    delivery->failed = true;
    return false;
}

static double frames_per_second(const Delivery *delivery) {
    /* A camera's frames come at the ends of the intervals; a file's fill them. */
    const uint64_t frames = delivery->good - (delivery->session->live && delivery->good > 1);
    return (double)frames * 1e9 / (double)(delivery->last_ns - delivery->first_ns + 1);
}

static void show_progress(Delivery *delivery) {
    if (delivery->last_ns < delivery->progress_ns)
        return;
    delivery->progress_ns = delivery->last_ns + seconds_to_ns(0.25);
    pxl_source_info info;
    pxl_source_get_info(delivery->session->source, &info);
    const uint64_t asked = delivery->session->job->frames;
    const uint64_t total =
        asked && (!info.expected || asked < info.expected) ? asked : info.expected;
    char of_total[32] = "";
    if (total >= delivery->good)
        (void)snprintf(of_total, sizeof of_total, " of %" PRIu64, total);
    say_progress("frame %" PRIu64 "%s, %" PRIu64 " dropped, %.1f frames/s", delivery->good,
                 of_total, info.dropped, frames_per_second(delivery));
}

static void count_frame(Delivery *delivery, const Slot *slot, bool written) {
    delivery->last_ns = now_ns();
    if (delivery->good++ == 0) {
        delivery->first_ns = slot->captured_ns;
        delivery->progress_ns = delivery->last_ns + seconds_to_ns(0.5);
    }
    if (written) {
        const double latency_ms = (double)(delivery->last_ns - slot->captured_ns) / 1e6;
        delivery->out++;
        delivery->latency_sum_ms += latency_ms;
        if (latency_ms > delivery->latency_max_ms)
            delivery->latency_max_ms = latency_ms;
    }
    show_progress(delivery);
}

static bool write_frame(Delivery *delivery, const Slot *slot) {
    const Session *session = delivery->session;
    const char *log = session->job->log;
    if (log && !delivery->log) {
        /* Opening a standard stream anew would empty a file that the shell appends to. */
        delivery->log = is_standard_output(log)
                            ? stdout
                            : fopen(log, strcmp(log, "/dev/stderr") == 0 ? "ae" : "we");
        if (!delivery->log)
            return fail_log(delivery);
    }
    /* The other outputs get this frame even if one's reader has left. */
    bool written = false, kept = false, only_null = true;
    for (uint32_t i = 0; i < session->branch_count && !delivery->failed; i++) {
        const Branch *branch = &session->branches[i];
        const bool null = strcmp(branch->name, "null:") == 0;
        only_null &= null;
        if (!slot->lanes[i].wanted ||
            !check_write(delivery, pxl_sink_write_packet(branch->sink, &slot->lanes[i].result)))
            continue;
        delivery->written[i]++;
        written = true;
        kept |= !null;
    }
    if (delivery->failed)
        return false;
    count_frame(delivery, slot, kept || (written && only_null));
    if (log) {
        write_log_line(delivery->log, session, slot);
        if (fflush(delivery->log) != 0)
            return fail_log(delivery);
    }
    return !delivery->reader_left;
}

bool deliver(Delivery *delivery, const Slot *slot) {
    if (slot->state == SLOT_GOOD)
        return write_frame(delivery, slot);
    if (slot->state == SLOT_DROPPED)
        return true;
    const int status = slot_say_failure(slot);
    keep_status(delivery, status == EXIT_USAGE && delivery->good > 0 ? EXIT_FAILED : status);
    delivery->failed = slot->state == SLOT_FAILED;
    return !delivery->failed;
}

static void report_json(const Delivery *delivery, const pxl_source_info *info, double latency_ms) {
    const Session *session = delivery->session;
    Json json = {delivery->log == stdout ? stderr : stdout};
    for (uint32_t i = 0; i < session->branch_count; i++)
        if (session->branches[i].standard_output)
            json.file = stderr;
    json_object(&json, NULL);
    json_integer(&json, "frames_in", (int64_t)(delivery->good + info->dropped));
    json_integer(&json, "frames_out", (int64_t)delivery->out);
    json_integer(&json, "dropped", (int64_t)info->dropped);
    json_number(&json, "fps", frames_per_second(delivery));
    json_number(&json, "latency_ms", latency_ms);
    json_number(&json, "max_latency_ms", delivery->latency_max_ms);
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < session->branch_count; i++) {
        json_object(&json, NULL);
        json_string(&json, "output", session->branches[i].name);
        json_integer(&json, "frames", (int64_t)delivery->written[i]);
        json_close(&json);
    }
    json_close(&json);
    json_close(&json);
}

static void report(const Delivery *delivery) {
    pxl_source_info info;
    pxl_source_get_info(delivery->session->source, &info);
    const uint64_t in = delivery->good + info.dropped;
    const double latency_ms = delivery->out ? delivery->latency_sum_ms / (double)delivery->out : 0;
    wipe_progress();
    if (delivery->session->job->json)
        report_json(delivery, &info, latency_ms);
    else if (delivery->status == EXIT_DONE || delivery->session->live)
        say_note("%" PRIu64 " frame%s in, %" PRIu64 " out, %" PRIu64
                 " dropped, %.1f frames/s, latency %.1f ms (at most %.1f)",
                 in, in == 1 ? "" : "s", delivery->out, info.dropped, frames_per_second(delivery),
                 latency_ms, delivery->latency_max_ms);
}

/* Frames from a camera or a pipe cannot be had again, so they are worth more than an older file. */
static bool can_be_repeated(const Session *session) {
    const Texts *inputs = &session->job->inputs;
    struct stat file;
    for (uint32_t i = 0; i < inputs->count; i++)
        if (strcmp(inputs->items[i], "-") == 0 ||
            (stat(inputs->items[i], &file) == 0 && S_ISFIFO(file.st_mode)))
            return false;
    return !session->live;
}

/* An input's error does not make it plain that the good frames went nowhere. */
static void note_if_unchanged(const Branch *branch) {
    const struct stat *earlier = &branch->earlier;
    struct stat file;
    if (S_ISREG(earlier->st_mode) && stat(branch->name, &file) == 0 &&
        file.st_ino == earlier->st_ino && file.st_size == earlier->st_size &&
        memcmp(&file.st_mtim, &earlier->st_mtim, sizeof file.st_mtim) == 0)
        say_note("%s is left as it was; remove it to get the good frames", branch->name);
}

/* Those that stay open are abandoned with the session. */
static void close_outputs(Delivery *delivery) {
    Session *session = delivery->session;
    const bool irreplaceable = delivery->good > 0 && !can_be_repeated(session);
    for (uint32_t i = 0; i < session->branch_count; i++) {
        Branch *branch = &session->branches[i];
        if (delivery->status == EXIT_DONE || irreplaceable) {
            check_write(delivery, pxl_sink_close(branch->sink));
            branch->sink = NULL;
        } else if (!delivery->failed && delivery->written[i] > 0) {
            note_if_unchanged(branch);
        }
    }
}

int delivery_finish(Delivery *delivery) {
    Session *session = delivery->session;
    close_outputs(delivery);
    if (delivery->good == 0 && delivery->status == EXIT_DONE)
        delivery->status = fail_no_frame(session->job, session->source);
    if (delivery->good > 0 && (!delivery->failed || session->live) && !delivery->reader_left)
        report(delivery);
    if (delivery->log && delivery->log != stdout && fclose(delivery->log) != 0 && !delivery->failed)
        fail_log(delivery);
    if (delivery->reader_left)
        clearerr(stdout);
    return delivery->status;
}
