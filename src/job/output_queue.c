#include "job/output_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/maths.h"
#include "base/thread.h"
#include "io/buffer.h"
#include "job/late_format.h"
#include "job/no_signal.h"

/* Two frames absorb jitter without making a slow output lag. A batch must fit too. */
enum { LEAST_ROOM = 2 };
#define REST_NS (PX_NS_PER_SECOND / 2)
/* One write that takes this long is a stall. */
#define STALL_NS (PX_NS_PER_SECOND / 4)

typedef struct Entry {
    uint32_t event;
    bool is_mark; /* of an event's end; it has no packet */
    pxl_packet packet;
    PxBlock *block; /* a reference to the packet's pixels, or NULL */
    PxBuffer jpeg;  /* a copy of a forwarded JPEG, since the source needs its own memory back */
    PxMetadata metadata;
    pxl_mapping mapping;
    bool has_measures;
    pxl_measures measures;
} Entry;

struct PxOutputQueue {
    const PxSetup *setup;
    uint32_t index;
    bool has_thread;
    pthread_t thread;

    /* These belong to the thread. */
    Entry in_hand;
    PxLateFormat late_format;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool ended, failing;
    int64_t rests_until_ns; /* INT64_MAX if its reader has left, and no other can come */
    int64_t busy_since_ns;  /* 0 while the thread is idle */
    bool in_event;          /* a frame was put since the last end of an event */
    bool owes_mark;         /* the output hears of that end once the queue is empty */
    uint64_t written, dropped;
    uint32_t room, oldest, count;
    Entry entries[];
};

pxl_status px_output_queue_create(const PxSetup *setup, uint32_t output, PxOutputQueue **created) {
    const uint32_t room = PX_MAX(setup->batch, (uint32_t)LEAST_ROOM);
    PxOutputQueue *queue = calloc(1, sizeof *queue + room * sizeof(Entry));
    if (!queue)
        return px_out_of_memory();
    queue->setup = setup;
    queue->index = output;
    queue->room = room;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
    *created = queue;
    return PXL_OK;
}

static void free_entry(Entry *entry) {
    free(entry->jpeg.data);
    free(entry->metadata.buffer.data);
}

void px_output_queue_destroy(PxOutputQueue *queue) {
    if (!queue)
        return;
    for (uint32_t i = 0; i < queue->room; i++)
        free_entry(&queue->entries[i]);
    free_entry(&queue->in_hand);
    px_late_format_free(&queue->late_format);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

void px_output_queue_get_counts(PxOutputQueue *queue, pxl_output_info *info) {
    pthread_mutex_lock(&queue->lock);
    info->frames = queue->written;
    info->dropped += queue->dropped;
    pthread_mutex_unlock(&queue->lock);
}

/* Counts a frame. The owner hears when the output starts failing and when it works again, and not
 * of each attempt between. The thread's reason explains a failure. */
static void count_attempt(PxOutputQueue *queue, pxl_status status) {
    const bool failed = status != PXL_OK;
    pthread_mutex_lock(&queue->lock);
    ++*(failed ? &queue->dropped : &queue->written);
    const bool is_news = failed != queue->failing;
    queue->failing = failed;
    pthread_mutex_unlock(&queue->lock);
    PxEvents *events = queue->setup->events;
    if (is_news && failed)
        px_events_say(events, (pxl_event){PXL_EVENT_OUTPUT_FAILED, NULL, status, queue->index},
                      "%s; this output is optional, so that does not fail the job", pxl_reason());
    else if (is_news)
        px_events_say(events, (pxl_event){PXL_EVENT_OUTPUT_BACK, .output = queue->index},
                      "%s works again", px_output_name(&queue->setup->outputs[queue->index]));
}

void px_output_queue_miss(PxOutputQueue *queue, pxl_status status, const char *reason) {
    count_attempt(queue, px_fail(status, "%s: %s",
                                 px_output_name(&queue->setup->outputs[queue->index]), reason));
}

static pxl_status write_entry(PxOutputQueue *queue, Entry *entry) {
    const PxOutput *output = &queue->setup->outputs[queue->index];
    PX_TRY(px_output_cue(output, entry->event));
    if (entry->is_mark)
        return PXL_OK;
    if (output->sink) {
        PX_TRY(px_sink_connect(output->sink));
        PX_TRY(px_late_format_convert(&queue->late_format, output, &entry->packet));
    }
    const pxl_result result = {&entry->packet.frame, entry->mapping,
                               entry->has_measures ? &entry->measures : NULL, entry->packet.name,
                               .geometry = px_block_geometry(entry->block)};
    return px_output_write(output, &entry->packet, &entry->metadata, &result);
}

static void rest(PxOutputQueue *queue, int64_t until_ns) {
    pthread_mutex_lock(&queue->lock);
    queue->rests_until_ns = until_ns;
    pthread_mutex_unlock(&queue->lock);
}

static void count_drop(PxOutputQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->dropped++;
    pthread_mutex_unlock(&queue->lock);
}

static void try_entry(PxOutputQueue *queue, Entry *entry) {
    const PxOutput *output = &queue->setup->outputs[queue->index];
    if (!entry->is_mark && px_now_ns() < queue->rests_until_ns) { /* only this thread changes it */
        count_drop(queue);
        return;
    }
    const pxl_status status = write_entry(queue, entry);
    /* A function wants no more, or a sink is stalled and the job is ending. Neither is a fault. */
    if (status == (output->sink ? PXL_INTERRUPTED : PXL_ERROR_CLOSED)) {
        rest(queue, INT64_MAX);
        count_drop(queue);
        return;
    }
    if (status != PXL_OK || !(entry->is_mark || px_output_deferred(output)))
        count_attempt(queue, status);
    if (status == PXL_OK)
        return;
    if (output->sink)
        px_sink_restart(output->sink);
    const bool for_good = status == PXL_ERROR_CLOSED && output->info.standard_output;
    rest(queue, for_good ? INT64_MAX : px_now_ns() + REST_NS);
}

/* Called with the lock held. */
static Entry *take_oldest(PxOutputQueue *queue) {
    Entry *oldest = &queue->entries[queue->oldest];
    queue->oldest = (queue->oldest + 1) % queue->room;
    queue->count--;
    return oldest;
}

/* False once the queue has ended and is empty. */
static bool await_entry(PxOutputQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    queue->busy_since_ns = 0;
    while (queue->count == 0 && !queue->owes_mark && !queue->ended)
        pthread_cond_wait(&queue->changed, &queue->lock);
    const bool has_entry = queue->count > 0 || queue->owes_mark;
    queue->busy_since_ns = px_now_ns();
    if (queue->count > 0) {
        /* The two exchange their buffers, so that each keeps its own. */
        Entry *oldest = take_oldest(queue);
        const PxBuffer spare = queue->in_hand.jpeg, spare_metadata = queue->in_hand.metadata.buffer;
        queue->in_hand = *oldest;
        oldest->jpeg = spare;
        oldest->metadata.buffer = spare_metadata;
    } else {
        queue->in_hand.event = PX_NO_EVENT;
        queue->in_hand.is_mark = true;
        queue->in_hand.block = NULL;
        queue->owes_mark = false;
    }
    pthread_mutex_unlock(&queue->lock);
    return has_entry;
}

static void *serve(void *context) {
    PxOutputQueue *queue = context;
    PxNoSignal *stand_in = queue->setup->outputs[queue->index].stand_in;
    while (await_entry(queue)) {
        px_no_signal_hold(stand_in);
        try_entry(queue, &queue->in_hand);
        px_no_signal_release(stand_in);
        px_block_release(queue->in_hand.block);
    }
    return NULL;
}

static pxl_status fill_entry(Entry *entry, const PxFrame *frame, uint32_t output) {
    const PxFrameOutput *own = &frame->outputs[output];
    entry->event = own->event;
    entry->packet = own->packet;
    PX_TRY(px_metadata_copy(&entry->metadata, &frame->metadata));
    if (own->packet.jpeg) {
        PX_TRY(px_buffer_grow(&entry->jpeg, own->packet.jpeg_bytes));
        entry->packet.jpeg = memcpy(entry->jpeg.data, own->packet.jpeg, own->packet.jpeg_bytes);
    }
    entry->block = px_block_retain(own->block);
    entry->mapping = own->mapping;
    entry->has_measures = px_set_has(frame->measured, output);
    if (entry->has_measures)
        entry->measures = *own->measures;
    return PXL_OK;
}

void px_output_queue_put(PxOutputQueue *queue, const PxFrame *frame) {
    if (!queue->has_thread &&
        !(queue->has_thread = px_thread_start(&queue->thread, PX_LARGE_STACK, serve, queue))) {
        px_output_queue_miss(queue, PXL_ERROR_MEMORY, "cannot start its thread");
        return;
    }
    pthread_mutex_lock(&queue->lock);
    if (queue->count == queue->room) {
        px_block_release(take_oldest(queue)->block);
        queue->dropped++;
    }
    const pxl_status status = fill_entry(
        &queue->entries[(queue->oldest + queue->count) % queue->room], frame, queue->index);
    queue->count += status == PXL_OK;
    queue->in_event = true;
    queue->owes_mark = false;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
    if (status != PXL_OK)
        px_output_queue_miss(queue, status, pxl_reason());
}

void px_output_queue_end_event(PxOutputQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    if (queue->in_event) {
        queue->in_event = false;
        queue->owes_mark = true;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
}

bool px_output_queue_skips(PxOutputQueue *queue) {
    const int64_t now = px_now_ns();
    pthread_mutex_lock(&queue->lock);
    const bool stuck = now < queue->rests_until_ns ||
                       (queue->busy_since_ns && now - queue->busy_since_ns > STALL_NS);
    queue->dropped += stuck;
    /* The frames that wait would be stale by the time that the output came back. */
    for (; stuck && queue->count > 0; queue->dropped++)
        px_block_release(take_oldest(queue)->block);
    pthread_mutex_unlock(&queue->lock);
    return stuck;
}

bool px_output_queue_is_gone(PxOutputQueue *queue) {
    pthread_mutex_lock(&queue->lock);
    const bool gone = queue->rests_until_ns == INT64_MAX;
    pthread_mutex_unlock(&queue->lock);
    return gone;
}

void px_output_queue_end(PxOutputQueue *queue) {
    pxl_sink_cancel(queue->setup->outputs[queue->index].sink);
    pthread_mutex_lock(&queue->lock);
    queue->ended = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->changed);
}

void px_output_queue_drain(PxOutputQueue *queue) {
    if (queue->has_thread)
        pthread_join(queue->thread, NULL);
    queue->has_thread = false;
}
