#include "job/no_signal.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/thread.h"
#include "io/write/borrow.h"
#include "plan/notice.h"

#define REPEAT_NS (PX_NS_PER_SECOND / 4)

struct PxNoSignal {
    const PxOutput *output;
    PxEvents *events;
    char text[PX_MOST_NOTICE_BYTES + 1];
    bool has_thread;
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest, and the sink */
    pthread_cond_t wake;
    bool ended;
    pxl_packet like;   /* the latest frame, of which only the description is used */
    pxl_frame picture; /* painted when it is first needed */
};

static pxl_status paint(PxNoSignal *stand_in) {
    const pxl_desc *like = &stand_in->like.frame.desc;
    char stages[PX_NOTICE_STAGES_BYTES];
    px_notice_stages(stand_in->text, like->width, like->height, stages);
    pxl_pipeline_options options = {PXL_BACKEND_CPU, .threads = 1,
                                    .accept = pxl_sink_get_info(stand_in->output->sink)->accept};
    if (like->format && !stand_in->output->info.takes_jpeg)
        options.accept = (pxl_accept){{like->format}, like->matrix, like->range};
    pxl_frame black = {.desc = {PXL_FORMAT_RGB24, like->width, like->height}};
    pxl_pipeline *pipeline = NULL;
    pxl_status status = pxl_pipeline_create(stages, &black.desc, &options, &pipeline);
    if (status == PXL_OK)
        status = pxl_frame_alloc(&black, &(pxl_desc){PXL_FORMAT_RGB24, like->width, like->height});
    if (status == PXL_OK)
        status = pxl_frame_alloc(&stand_in->picture, pxl_pipeline_output(pipeline));
    if (status == PXL_OK) {
        memset(black.data[0], 0, (size_t)black.stride[0] * like->height);
        status = pxl_pipeline_run(pipeline, &black, &stand_in->picture);
    }
    pxl_frame_free(&black);
    pxl_pipeline_destroy(pipeline);
    return status;
}

static pxl_status write_picture(PxNoSignal *stand_in) {
    pxl_sink *sink = stand_in->output->sink;
    PX_TRY(px_sink_connect(sink));
    if (!stand_in->picture.owner)
        PX_TRY(paint(stand_in));
    pxl_packet packet = {stand_in->picture, .rate = stand_in->like.rate};
    packet.frame.sequence = stand_in->like.frame.sequence;
    packet.frame.timestamp_ns = px_now_ns();
    /* This is no buffer of the camera's, and must not count as one that the device turned down. */
    PxImports *imports = px_sink_imports(sink);
    const bool imports_frames = imports->reserved;
    imports->reserved = false;
    const pxl_status status = pxl_sink_write_packet(sink, &packet);
    imports->reserved = imports_frames;
    return status;
}

static void show(PxNoSignal *stand_in) {
    const pxl_status status = write_picture(stand_in);
    if (status == PXL_OK || status == PXL_INTERRUPTED)
        return;
    px_events_note_once(stand_in->events, pxl_reason());
    pxl_frame_free(&stand_in->picture);
    if (stand_in->output->options.optional)
        px_sink_restart(stand_in->output->sink);
}

static void *keep_watch(void *context) {
    PxNoSignal *stand_in = context;
    pthread_mutex_lock(&stand_in->lock);
    while (!stand_in->ended) {
        const int64_t until = px_now_ns() + REPEAT_NS;
        pthread_cond_timedwait(&stand_in->wake, &stand_in->lock,
                               &(struct timespec){(time_t)(until / PX_NS_PER_SECOND),
                                                  (long)(until % PX_NS_PER_SECOND)});
        if (stand_in->events->news.camera_lost && !stand_in->ended)
            show(stand_in);
    }
    show(stand_in);
    pthread_mutex_unlock(&stand_in->lock);
    return NULL;
}

pxl_status px_no_signal_create(PxOutput *output, PxEvents *events) {
    if (!output->sink || !px_sink_is_device(output->sink))
        return px_fail(PXL_ERROR_USAGE, "%s: --no-signal is for a display or an http:// output",
                       px_output_name(output));
    const size_t length = strlen(output->options.no_signal);
    if (length > PX_MOST_NOTICE_BYTES)
        return px_fail(PXL_ERROR_USAGE, "--no-signal takes up to %d bytes", PX_MOST_NOTICE_BYTES);
    PxNoSignal *made = output->stand_in = calloc(1, sizeof *made);
    if (!made)
        return px_out_of_memory();
    made->output = output;
    made->events = events;
    made->like.frame.desc.width = 640;
    made->like.frame.desc.height = 360;
    memcpy(made->text, output->options.no_signal, length);
    pthread_mutex_init(&made->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&made->wake, &monotonic);
    return PXL_OK;
}

void px_no_signal_start(PxNoSignal *stand_in) {
    if (stand_in && !(stand_in->has_thread =
                          px_thread_start(&stand_in->thread, PX_LARGE_STACK, keep_watch, stand_in)))
        px_events_pass_note(stand_in->events, "--no-signal: cannot start its thread");
}

void px_no_signal_destroy(PxNoSignal *stand_in) {
    if (!stand_in)
        return;
    px_no_signal_hold(stand_in);
    stand_in->ended = true;
    pthread_cond_signal(&stand_in->wake);
    px_no_signal_release(stand_in);
    if (stand_in->has_thread)
        pthread_join(stand_in->thread, NULL);
    pxl_frame_free(&stand_in->picture);
    pthread_cond_destroy(&stand_in->wake);
    pthread_mutex_destroy(&stand_in->lock);
    free(stand_in);
}

void px_no_signal_hold(PxNoSignal *stand_in) {
    if (stand_in)
        pthread_mutex_lock(&stand_in->lock);
}

void px_no_signal_release(PxNoSignal *stand_in) {
    if (stand_in)
        pthread_mutex_unlock(&stand_in->lock);
}

void px_no_signal_match(PxNoSignal *stand_in, const pxl_packet *packet) {
    if (!stand_in)
        return;
    stand_in->like = *packet;
    pxl_frame_free(&stand_in->picture);
}
