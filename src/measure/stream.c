#include "measure/stream.h"

#include "base/thread.h"

typedef struct Stream Stream;

/* A thread, which makes every PX_TURN_FRAMESth frame. */
typedef struct Carrier {
    Stream *stream;
    pthread_t thread;
    pthread_cond_t frame_used;
    uint32_t next; /* its frame in hand */
    bool has_result;
    pxl_status status;
    PxLine reason;
} Carrier;

struct Stream {
    const PxWorkload *workload;
    PxTurns *turns;
    pthread_mutex_t lock; /* for all below */
    pthread_cond_t frame_made;
    uint32_t count; /* 0 ends it early */
    Carrier carriers[PX_TURN_FRAMES];
};

static void *carry(void *argument) {
    Carrier *own = argument;
    Stream *stream = own->stream;
    const PxWorkload *workload = stream->workload;
    pthread_mutex_lock(&stream->lock);
    for (; own->next < stream->count; own->next += PX_TURN_FRAMES) {
        pthread_mutex_unlock(&stream->lock);
        own->status = px_turns_run(stream->turns, &workload->inputs[own->next % workload->turns],
                                   &workload->stream_outputs[own->next % PX_TURN_FRAMES]);
        if (own->status != PXL_OK)
            px_line_set(own->reason, "%s", pxl_reason());
        pthread_mutex_lock(&stream->lock);
        own->has_result = true;
        pthread_cond_signal(&stream->frame_made);
        while (own->has_result && stream->count > 0)
            pthread_cond_wait(&own->frame_used, &stream->lock);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

static pxl_status use_frame(Stream *stream, uint32_t index) {
    const PxWorkload *workload = stream->workload;
    Carrier *carrier = &stream->carriers[index];
    pthread_mutex_lock(&stream->lock);
    while (!carrier->has_result)
        pthread_cond_wait(&stream->frame_made, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
    if (carrier->status != PXL_OK)
        return px_fail(carrier->status, "%s", carrier->reason);
    px_watchdog_step(workload->watchdog, workload->watchdog->suspect);
    PX_TRY(px_workload_consume(workload, &workload->stream_outputs[index]));
    pthread_mutex_lock(&stream->lock);
    carrier->has_result = false;
    pthread_mutex_unlock(&stream->lock);
    pthread_cond_signal(&carrier->frame_used);
    return PXL_OK;
}

pxl_status px_stream_run(const PxWorkload *workload, PxTurns *turns, uint32_t count) {
    Stream stream = {workload, turns, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, count};
    pxl_status status = PXL_OK;
    uint32_t started = 0;
    while (started < PX_TURN_FRAMES && status == PXL_OK) {
        Carrier *carrier = &stream.carriers[started];
        *carrier = (Carrier){&stream, .frame_used = PTHREAD_COND_INITIALIZER, .next = started};
        if (px_thread_start(&carrier->thread, PX_LARGE_STACK, carry, carrier))
            started++;
        else
            status = px_fail(PXL_ERROR_MEMORY, "cannot start the threads of a stream");
    }
    for (uint32_t i = 0; i < count && status == PXL_OK; i++)
        status = use_frame(&stream, i % PX_TURN_FRAMES);

    pthread_mutex_lock(&stream.lock);
    stream.count = 0;
    pthread_mutex_unlock(&stream.lock);
    for (Carrier *carrier = stream.carriers; carrier < stream.carriers + started; carrier++) {
        pthread_cond_signal(&carrier->frame_used);
        pthread_join(carrier->thread, NULL);
    }
    return status;
}
