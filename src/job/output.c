#include "job/output.h"

#include <string.h>

#include "base/pace.h"
#include "io/write/borrow.h"
#include "io/write/files.h"
#include "job/no_signal.h"

static void tell_closed(void *events, uint32_t output, const char *path) {
    px_events_say(events, (pxl_event){PXL_EVENT_FILE_CLOSED, .output = output, .path = path},
                  "%s is complete", path);
}

pxl_status px_output_open(PxOutput *output, const pxl_job_output *options, PxEvents *events,
                          PxSinkOwner owner) {
    *output = (PxOutput){.options = *options};
    if (px_ratio_is_known(options->max_rate))
        output->period_ns = px_period_ns(options->max_rate);
    if (options->receive) {
        output->info = (pxl_sink_info){.type = PXL_SINK_RAW, .accept = options->accept};
        return PXL_OK;
    }
    output->options.sink.note = px_events_pass_note;
    output->options.sink.note_context = events;
    owner.before_ns = options->before_ns;
    owner.split_events = options->split_events;
    owner.late = &output->late;
    owner.tell_closed = tell_closed;
    PX_TRY(px_sink_open(options->name, &output->options.sink, owner, &output->sink));
    output->info = *pxl_sink_get_info(output->sink);
    output->keeps_shape = px_sink_keeps_shape(output->sink);
    output->can_import = px_sink_can_import(output->sink);
    (void)stat(options->name, &output->earlier);
    return PXL_OK;
}

pxl_status px_output_write(const PxOutput *output, const pxl_packet *packet,
                           const PxMetadata *metadata, const pxl_result *result) {
    const PxMetadata profile = {metadata->buffer, {[PX_PROFILE] = metadata->bytes[PX_PROFILE]}};
    px_no_signal_match(output->stand_in, packet);
    if (output->sink)
        return px_sink_write(output->sink, packet,
                             output->options.keep_metadata ? metadata : &profile);
    const pxl_status status = output->options.receive(output->options.context, result);
    if (status == PXL_END)
        return px_fail(PXL_ERROR_CLOSED, "%s: it wants no more frames", output->options.name);
    return status == PXL_OK ? PXL_OK
                            : px_fail(status, "%s: it refused a frame with status %u",
                                      output->options.name, (uint32_t)status);
}

pxl_status px_output_cue(const PxOutput *output, uint32_t event) {
    return output->sink ? px_sink_cue(output->sink, event) : PXL_OK;
}

bool px_output_deferred(const PxOutput *output) {
    return output->sink && px_sink_deferred(output->sink);
}

static pxl_sink *take_sink(PxOutput *output) {
    px_no_signal_destroy(output->stand_in);
    output->stand_in = NULL;
    pxl_sink *sink = output->sink;
    output->sink = NULL;
    return sink;
}

pxl_status px_output_close(PxOutput *output) {
    return pxl_sink_close(take_sink(output));
}

void px_output_abandon(PxOutput *output) {
    pxl_sink_abandon(take_sink(output));
}

bool px_output_forwards(const PxOutput *output, const pxl_packet *packet) {
    return output->sink && pxl_sink_forwards(output->sink, packet);
}

const char *px_output_name(const PxOutput *output) {
    return px_output_title(output->options.name);
}

bool px_output_is_null(const PxOutput *output) {
    return !output->options.receive && strcmp(output->options.name, "null:") == 0;
}

bool px_output_left_earlier_file(const PxOutput *output) {
    const struct stat *earlier = &output->earlier;
    struct stat file;
    return S_ISREG(earlier->st_mode) && stat(output->options.name, &file) == 0 &&
           file.st_ino == earlier->st_ino && file.st_size == earlier->st_size &&
           memcmp(&file.st_mtim, &earlier->st_mtim, sizeof file.st_mtim) == 0;
}
