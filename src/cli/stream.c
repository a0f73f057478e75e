/* Each worker takes a batch of frames the whole way: read, decode, process, encode, write. Reading,
 * processing and writing each admit one worker at a time, in the order of the frames; decoding and
 * encoding admit all. So the steps overlap, frames stay in one core's cache, and no queue exists
 * that could grow. The calling thread is the first worker, and the only one for a single picture.
 */
#include "cli/stream.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/sample.h"
#include "cli/signals.h"

enum { MAX_WORKERS = 33, STACK_BYTES = 8 << 20 /* OpenCL compilers need the usual size */ };

/* The next file may be far larger than the one that the count is judged by. */
enum { WORKERS_FOR_FILES = 8 };

typedef struct Stream Stream;

typedef struct Worker {
    Stream *stream;
    pthread_t thread;
    pthread_cond_t wake;
    Slot *slots;
    uint32_t count;
    /* Under the stream's lock. */
    uint64_t ticket;
    bool waits_to_process, airborne;
} Worker;

struct Stream {
    Session *session;
    Delivery *delivery;
    uint32_t batch, most_workers;
    /* These belong to the worker whose turn it is to process. */
    bool begun;
    Worker *airborne; /* whose frame is still on a GPU */
    /* And this to the one whose turn it is to write. */
    bool stopped;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t source_free;
    uint64_t next_ticket, processing, writing;
    uint64_t claimed, good; /* towards --frames: those that may yet be good, and those that were */
    bool ended;             /* nothing more is to be read */
    Worker *reader;         /* who has the source, or NULL */
    uint32_t worker_count;
    Worker workers[MAX_WORKERS];
};

static uint32_t least(uint64_t a, uint32_t b) {
    return a < b ? (uint32_t)a : b;
}

/* Unless told, one more than the cores, to fill in while another waits for its turn or for I/O. */
static uint32_t most_workers(const Job *job) {
    cpu_set_t allowed;
    uint32_t count = job->threads;
    if (count == 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = (uint32_t)CPU_COUNT(&allowed) + (CPU_COUNT(&allowed) > 1);
    /* A frame that waited behind another would not be the latest. */
    return count == 0 || job->latest || job->frames == 1 ? 1 : least(count, MAX_WORKERS);
}

uint32_t stream_most_held(const Job *job) {
    const uint32_t held = most_workers(job) * (job->batch ? job->batch : 1);
    /* Each costs a camera a buffer of scarce memory, in which a frame can grow old. */
    return names_camera(job) ? least(held, MAX_HELD_LIVE) : held;
}

/* How many are worth their memory and their wake-ups, judging by one frame. */
static uint32_t useful_workers(const Stream *stream, const Slot *slot) {
    const Session *session = stream->session;
    const pxl_desc *desc = &slot->packet.frame.desc;
    const uint64_t pixels = (uint64_t)desc->width * desc->height * stream->batch;
    bool coding = slot->packet.jpeg != NULL || session->job->log != NULL;
    for (uint32_t i = 0; i < session->branch_count; i++)
        coding |= session->branches[i].sink_info->takes_jpeg;
    if (!session->job->threads && pixels < (coding ? 4096U : 65536U))
        return 1;
    /* Without coding there are only reading, processing (of two frames on a GPU) and writing. */
    uint32_t count = least(coding ? MAX_WORKERS : 4, stream->most_workers);
    if (session->several_inputs)
        count = least(WORKERS_FOR_FILES, count);
    count = least(2 + (16U << 20) / pixels * 2, count);
    return session->live ? least(MAX_HELD_LIVE / stream->batch, count) : count;
}

/* Called with the lock held. */
static Worker *holder_of(Stream *stream, uint64_t ticket) {
    for (uint32_t i = 0; i < stream->worker_count; i++)
        if (stream->workers[i].ticket == ticket)
            return &stream->workers[i];
    return NULL;
}

static void await_turn(Worker *worker, const uint64_t *turn) {
    Stream *stream = worker->stream;
    pthread_mutex_lock(&stream->lock);
    worker->waits_to_process = turn == &stream->processing;
    while (*turn != worker->ticket)
        pthread_cond_wait(&worker->wake, &stream->lock);
    worker->waits_to_process = false;
    pthread_mutex_unlock(&stream->lock);
}

static void pass_turn(Stream *stream, uint64_t *turn) {
    pthread_mutex_lock(&stream->lock);
    Worker *next = holder_of(stream, ++*turn);
    pthread_mutex_unlock(&stream->lock);
    if (next)
        pthread_cond_signal(&next->wake);
}

/* No frame past --frames is read: a pipe might never supply it. */
static bool claim_frame(Worker *worker) {
    Stream *stream = worker->stream;
    const uint64_t limit = stream->session->job->frames ? stream->session->job->frames : UINT64_MAX;
    pthread_mutex_lock(&stream->lock);
    while (!stream->ended && stream->claimed == limit && stream->good < limit && !worker->count)
        pthread_cond_wait(&worker->wake, &stream->lock);
    const bool claimed = !stream->ended && stream->claimed < limit;
    stream->claimed += claimed;
    pthread_mutex_unlock(&stream->lock);
    return claimed;
}

/* False if there is nothing more to do. */
static bool read_batch(Worker *worker) {
    Stream *stream = worker->stream;
    bool last = false;
    pthread_mutex_lock(&stream->lock);
    while (stream->reader)
        pthread_cond_wait(&stream->source_free, &stream->lock);
    stream->reader = worker;
    pthread_mutex_unlock(&stream->lock);

    for (worker->count = 0; !last && worker->count < stream->batch && claim_frame(worker);) {
        Slot *slot = &worker->slots[worker->count];
        slot_read(slot, stream->session);
        worker->count += slot->state != SLOT_END;
        last = slot->state == SLOT_END || slot->state == SLOT_FAILED ||
               (slot->state == SLOT_BAD_INPUT &&
                (stream->session->live || slot->status == PXL_ERROR_TIMEOUT));
    }
    pthread_mutex_lock(&stream->lock);
    stream->ended |= last;
    if (worker->count > 0)
        worker->ticket = stream->next_ticket++;
    stream->reader = NULL;
    pthread_mutex_unlock(&stream->lock);
    pthread_cond_signal(&stream->source_free);
    return worker->count > 0;
}

static void land_airborne(Stream *stream) {
    Worker *worker = stream->airborne;
    if (!worker)
        return;
    slot_collect(worker->slots, stream->session);
    stream->airborne = NULL;
    pthread_mutex_lock(&stream->lock);
    worker->airborne = false;
    pthread_mutex_unlock(&stream->lock);
    pthread_cond_signal(&worker->wake);
}

/* If the next frame is ready, its worker sends it up before collecting this one, so that transfers
 * overlap kernels. If not, this one is collected at once, and never waits for a camera. */
static void process_overlapped(Worker *worker) {
    Stream *stream = worker->stream;
    slot_submit(worker->slots, stream->session);
    land_airborne(stream);
    stream->airborne = worker;

    pthread_mutex_lock(&stream->lock);
    const Worker *next = holder_of(stream, worker->ticket + 1);
    const bool followed = next && next->waits_to_process;
    worker->airborne = true;
    pthread_mutex_unlock(&stream->lock);
    if (!followed)
        land_airborne(stream);
    pass_turn(stream, &stream->processing);

    pthread_mutex_lock(&stream->lock);
    while (worker->airborne)
        pthread_cond_wait(&worker->wake, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
}

/* At the first good frame, before any pipeline exists and any other thread has started. */
static void begin(Stream *stream, const Slot *slot) {
    Session *session = stream->session;
    stream->begun = true;
    for (uint32_t i = 0; i < session->branch_count; i++)
        session->branches[i].options.overlap =
            stream->batch == 1 && !slot->packet.lone && useful_workers(stream, slot) > 1;
    const int status = session_tune(session, slot);
    if (status != EXIT_DONE) {
        stream->delivery->status = status;
        stream->delivery->failed = stream->stopped = true;
    }
}

static void process_batch(Worker *worker) {
    Stream *stream = worker->stream;
    Session *session = stream->session;
    await_turn(worker, &stream->processing);
    for (uint32_t i = 0; i < worker->count && !stream->begun; i++)
        if (worker->slots[i].state == SLOT_GOOD)
            begin(stream, &worker->slots[i]);
    bool overlap = false;
    for (uint32_t i = 0; i < session->branch_count; i++)
        overlap |= session->branches[i].on_device && session->branches[i].options.overlap;
    if (overlap && slot_fits(worker->slots, session)) {
        process_overlapped(worker);
        return;
    }
    land_airborne(stream);
    slots_process(worker->slots, worker->count, session, NULL);
    pass_turn(stream, &stream->processing);
}

static void write_batch(Worker *worker) {
    Stream *stream = worker->stream;
    uint32_t good = 0;
    await_turn(worker, &stream->writing);
    signals_interrupt_writes(true);
    for (Slot *slot = worker->slots; slot < worker->slots + worker->count; slot++) {
        if (!stream->stopped && !deliver(stream->delivery, slot)) {
            stream->stopped = true;
            pxl_source_cancel(stream->session->source);
        }
        good += slot->state == SLOT_GOOD;
        slot_release(slot, stream->session);
    }
    signals_interrupt_writes(false);
    pthread_mutex_lock(&stream->lock);
    stream->good += good;
    stream->claimed -= worker->count - good;
    stream->ended |= stream->stopped;
    if (stream->reader) /* it may be waiting to hear whether --frames is reached */
        pthread_cond_signal(&stream->reader->wake);
    pthread_mutex_unlock(&stream->lock);
    pass_turn(stream, &stream->writing);
}

static void carry_batch(Worker *worker) {
    const Session *session = worker->stream->session;
    const Slot *end = worker->slots + worker->count;
    for (Slot *slot = worker->slots; slot < end; slot++)
        slot_decode(slot, session, session->job->log != NULL);
    process_batch(worker);
    for (Slot *slot = worker->slots; slot < end; slot++) {
        bool forwarded = false;
        for (uint32_t i = 0; i < session->branch_count; i++)
            forwarded |= slot->lanes[i].forwarded;
        if (!forwarded)
            slot_release(slot, session); /* a camera can fill it meanwhile */
        slot_encode(slot, session);
    }
    write_batch(worker);
}

static void *work(void *worker) {
    while (read_batch(worker))
        carry_batch(worker);
    return NULL;
}

static void free_worker(Worker *worker) {
    slots_free(worker->slots, worker->stream->batch, worker->stream->session);
    pthread_cond_destroy(&worker->wake);
}

static bool init_worker(Worker *worker, Stream *stream) {
    *worker = (Worker){.stream = stream, .ticket = UINT64_MAX};
    worker->slots = slots_create(stream->batch, stream->session);
    return worker->slots && pthread_cond_init(&worker->wake, NULL) == 0;
}

/* Where memory or threads run out, fewer do the work. Signals are left to the first. */
static void start_helpers(Stream *stream, uint32_t total) {
    pthread_attr_t attributes;
    sigset_t all, before;
    if (total <= stream->worker_count || pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&stream->lock);
    for (; stream->worker_count < total; stream->worker_count++) {
        Worker *worker = &stream->workers[stream->worker_count];
        if (!init_worker(worker, stream))
            break;
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0) {
            free_worker(worker);
            break;
        }
    }
    pthread_mutex_unlock(&stream->lock);
    if (stream->worker_count < total)
        stream->most_workers = stream->worker_count;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void stream_frames(Delivery *delivery) {
    Stream stream = {.session = delivery->session,
                     .delivery = delivery,
                     .batch = delivery->session->batch,
                     .most_workers = most_workers(delivery->session->job),
                     .source_free = PTHREAD_COND_INITIALIZER,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .worker_count = 1};
    Worker *first = stream.workers;
    if (!init_worker(first, &stream)) {
        delivery->status = fail_memory();
        return;
    }
    while (read_batch(first)) {
        /* Only the first worker begins the job, so it may look without a turn. */
        if (stream.begun && first->slots->state == SLOT_GOOD)
            start_helpers(&stream, useful_workers(&stream, first->slots));
        carry_batch(first);
    }
    for (uint32_t i = 1; i < stream.worker_count; i++)
        pthread_join(stream.workers[i].thread, NULL);
    for (uint32_t i = 0; i < stream.worker_count; i++)
        free_worker(&stream.workers[i]);
}
