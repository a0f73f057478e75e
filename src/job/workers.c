/* Each worker takes a batch of frames the whole way: read, decode, process, encode, write. Reading,
 * processing and writing each admit one worker at a time, in the order of the frames; decoding and
 * encoding admit all. So the steps overlap, frames stay in one core's cache, and no queue exists
 * that could grow. Where the CPU and a device take turns, workers only begin their processing in
 * order, and do the rest side by side. The calling thread is the first worker, and the only one for
 * a single picture.
 */
#include "job/workers.h"

#include <semaphore.h>

#include "base/maths.h"
#include "base/thread.h"
#include "io/encoder.h"
#include "job/coding.h"
#include "job/tuning.h"

/* The count is judged by one file, and the next may be far larger, so it is kept low. */
enum { WORKERS_FOR_FILES = 8 };

typedef struct Crew Crew;

typedef struct Worker {
    Crew *crew;
    pthread_t thread;
    pthread_cond_t wake;
    PxFrame *frames;
    uint32_t count;
    /* Under the crew's lock. */
    uint64_t ticket; /* its batch's place in the order of the frames */
    bool waits_to_process, awaits_device;
} Worker;

struct Crew {
    const PxSetup *setup;
    PxIntake *intake;
    PxProcessor *processor;
    PxDelivery *delivery;
    uint32_t most_workers; /* that could be started */
    sem_t coders; /* workers may outnumber the threads that were asked for, but only to wait */
    _Atomic bool has_turns;
    /* These belong to the worker whose turn it is to process. */
    bool begun;
    Worker *submitter; /* whose frame is still on a GPU */
    /* This belongs to the one whose turn it is to write. */
    bool stopped;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t source_free, turns_over;
    uint32_t in_turns; /* frames that are in the second half of their processing */
    uint64_t next_ticket, processing, writing;
    uint64_t claimed, good; /* frames that may yet count towards the limit, and those that did */
    bool ended;             /* nothing more is to be read */
    Worker *reader;         /* who has the source, or NULL */
    uint32_t worker_count;
    Worker workers[PX_MAX_WORKERS];
};

/* How many workers are worth their memory and their wake-ups, judging by one frame. */
static uint32_t useful_workers(const Crew *crew, const PxFrame *frame) {
    const PxSetup *setup = crew->setup;
    const pxl_desc *desc = &frame->packet.frame.desc;
    const uint64_t pixels = (uint64_t)desc->width * desc->height * setup->batch;
    bool coding = frame->packet.jpeg != NULL || setup->options.hashes;
    uint32_t plain = 4; /* for reading, processing (of two frames on a GPU) and writing */
    for (uint32_t i = 0; i < setup->output_count; i++) {
        coding |= px_output_encodes_on_cpu(&setup->outputs[i]) && !px_set_has(setup->optional, i);
        plain = setup->outputs[i].info.encoder ? PX_ENCODER_LOANS : plain;
    }
    if (!setup->options.pipeline.threads && pixels < (coding ? 4096U : 65536U))
        return 1;
    uint32_t count = coding ? setup->most_workers : PX_MIN(setup->most_workers, plain);
    if (setup->several_inputs)
        count = PX_MIN(count, (uint32_t)WORKERS_FOR_FILES);
    count = PX_MIN(count, 2 + (uint32_t)((16U << 20) / pixels) * 2);
    return setup->live ? PX_MIN(count, PX_MAX_HELD_LIVE / setup->batch) : count;
}

/* Called with the lock held. */
static Worker *holder_of(Crew *crew, uint64_t ticket) {
    for (uint32_t i = 0; i < crew->worker_count; i++)
        if (crew->workers[i].ticket == ticket)
            return &crew->workers[i];
    return NULL;
}

static void await_turn(Worker *worker, const uint64_t *turn) {
    Crew *crew = worker->crew;
    pthread_mutex_lock(&crew->lock);
    worker->waits_to_process = turn == &crew->processing;
    while (*turn != worker->ticket)
        pthread_cond_wait(&worker->wake, &crew->lock);
    worker->waits_to_process = false;
    pthread_mutex_unlock(&crew->lock);
}

static void pass_turn(Crew *crew, uint64_t *turn) {
    pthread_mutex_lock(&crew->lock);
    Worker *next = holder_of(crew, ++*turn);
    pthread_mutex_unlock(&crew->lock);
    if (next)
        pthread_cond_signal(&next->wake);
}

/* No frame past the limit is read, because a pipe might never supply it. */
static bool claim_frame(Worker *worker) {
    Crew *crew = worker->crew;
    const uint64_t limit = crew->setup->options.frames ? crew->setup->options.frames : UINT64_MAX;
    pthread_mutex_lock(&crew->lock);
    while (!crew->ended && crew->claimed == limit && crew->good < limit && !worker->count)
        pthread_cond_wait(&worker->wake, &crew->lock);
    const bool claimed = !crew->ended && crew->claimed < limit;
    crew->claimed += claimed;
    pthread_mutex_unlock(&crew->lock);
    return claimed;
}

/* False if there is nothing more to do. */
static bool read_batch(Worker *worker) {
    Crew *crew = worker->crew;
    bool last = false;
    pthread_mutex_lock(&crew->lock);
    while (crew->reader)
        pthread_cond_wait(&crew->source_free, &crew->lock);
    crew->reader = worker;
    pthread_mutex_unlock(&crew->lock);

    for (worker->count = 0; !last && worker->count < crew->setup->batch && claim_frame(worker);) {
        PxFrame *frame = &worker->frames[worker->count];
        px_intake_read(crew->intake, frame);
        worker->count += frame->state != PX_FRAME_END;
        last = frame->state == PX_FRAME_END || frame->state == PX_FRAME_FAILED ||
               (frame->state == PX_FRAME_BAD_INPUT &&
                (crew->setup->live || frame->status == PXL_ERROR_TIMEOUT));
    }
    pthread_mutex_lock(&crew->lock);
    crew->ended |= last;
    if (worker->count > 0)
        worker->ticket = crew->next_ticket++;
    pthread_mutex_unlock(&crew->lock);

    /* When it is this worker's turn to write, every earlier frame has left the job. */
    if (worker->count > 0 && crew->intake->updates->is_waiting) {
        await_turn(worker, &crew->writing);
        px_intake_update(crew->intake);
    }
    for (uint32_t i = 0; i < worker->count; i++)
        px_intake_route(crew->intake, &worker->frames[i]);
    pthread_mutex_lock(&crew->lock);
    crew->reader = NULL;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&crew->source_free);
    return worker->count > 0;
}

static void collect_submitted(Crew *crew) {
    Worker *worker = crew->submitter;
    if (!worker)
        return;
    px_process_collect(crew->processor, worker->frames);
    crew->submitter = NULL;
    pthread_mutex_lock(&crew->lock);
    worker->awaits_device = false;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_signal(&worker->wake);
}

/* If the next frame is ready, its worker submits it before collecting this one, so that transfers
 * overlap kernels. If not, this one is collected at once, and never waits for a camera. */
static void process_overlapped(Worker *worker) {
    Crew *crew = worker->crew;
    px_process_submit(crew->processor, worker->frames);
    collect_submitted(crew);
    crew->submitter = worker;

    pthread_mutex_lock(&crew->lock);
    const Worker *next = holder_of(crew, worker->ticket + 1);
    const bool followed = next && next->waits_to_process;
    worker->awaits_device = true;
    pthread_mutex_unlock(&crew->lock);
    if (!followed)
        collect_submitted(crew);
    pass_turn(crew, &crew->processing);

    pthread_mutex_lock(&crew->lock);
    while (worker->awaits_device)
        pthread_cond_wait(&worker->wake, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static void process_in_turns(Worker *worker) {
    Crew *crew = worker->crew;
    px_process_in_order(crew->processor, worker->frames);
    pthread_mutex_lock(&crew->lock);
    crew->in_turns++;
    pthread_mutex_unlock(&crew->lock);
    pass_turn(crew, &crew->processing);

    px_process_in_turns(crew->processor, worker->frames);
    pthread_mutex_lock(&crew->lock);
    if (--crew->in_turns == 0)
        pthread_cond_signal(&crew->turns_over);
    pthread_mutex_unlock(&crew->lock);
}

/* Pipelines must not be changed, or run in another way, under the frames that are taking turns. */
static pxl_status end_turns(Crew *crew) {
    if (!crew->has_turns)
        return PXL_OK;
    pthread_mutex_lock(&crew->lock);
    while (crew->in_turns > 0)
        pthread_cond_wait(&crew->turns_over, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    return px_process_settle(crew->processor);
}

/* At the first good frame, before any pipeline exists and any other thread has started. */
static void begin(Crew *crew, PxFrame *frame) {
    PxPipelines *pipelines = crew->processor->pipelines;
    crew->begun = true;
    if (crew->setup->batch == 1 && !frame->packet.lone && useful_workers(crew, frame) > 1)
        px_pipelines_allow_overlap(pipelines);
    pipelines->is_stream = !frame->packet.lone && crew->setup->turn_workers > 1;
    const pxl_status status = px_tune_if_asked(pipelines, frame);
    if (status != PXL_OK)
        px_frame_fail(frame, PX_FRAME_FAILED, status);
}

static void process_batch(Worker *worker) {
    Crew *crew = worker->crew;
    await_turn(worker, &crew->processing);
    for (uint32_t i = 0; i < worker->count && !crew->begun; i++)
        if (worker->frames[i].state == PX_FRAME_GOOD)
            begin(crew, &worker->frames[i]);
    if (crew->has_turns && px_can_take_turns(crew->processor, worker->frames)) {
        collect_submitted(crew);
        process_in_turns(worker);
        return;
    }
    const pxl_status status = end_turns(crew);
    if (status != PXL_OK)
        px_frame_fail(worker->frames, PX_FRAME_FAILED, status);
    if (px_can_overlap(crew->processor, worker->frames)) {
        process_overlapped(worker);
        return;
    }
    collect_submitted(crew);
    px_process(crew->processor, worker->frames, worker->count, NULL);
    crew->has_turns = px_has_turns(crew->processor);
    pass_turn(crew, &crew->processing);
}

static void write_batch(Worker *worker) {
    Crew *crew = worker->crew;
    uint32_t good = 0;
    await_turn(worker, &crew->writing);
    for (PxFrame *frame = worker->frames; frame < worker->frames + worker->count; frame++) {
        if (!crew->stopped && !px_deliver(crew->delivery, frame)) {
            crew->stopped = true;
            pxl_source_cancel(crew->setup->source);
        }
        good += frame->state == PX_FRAME_GOOD;
        px_frame_release(frame, crew->setup);
    }
    pthread_mutex_lock(&crew->lock);
    crew->good += good;
    crew->claimed -= worker->count - good;
    crew->ended |= crew->stopped;
    if (crew->reader) /* it may be waiting to hear whether the limit is reached */
        pthread_cond_signal(&crew->reader->wake);
    pthread_mutex_unlock(&crew->lock);
    pass_turn(crew, &crew->writing);
}

static void await_coder(Crew *crew) {
    while (sem_wait(&crew->coders) != 0) { /* a signal came */
    }
}

static void carry_batch(Worker *worker) {
    Crew *crew = worker->crew;
    const PxSetup *setup = crew->setup;
    const PxFrame *end = worker->frames + worker->count;
    await_coder(crew);
    for (PxFrame *frame = worker->frames; frame < end; frame++)
        px_frame_decode(frame, setup, setup->options.hashes);
    sem_post(&crew->coders);
    process_batch(worker);
    await_coder(crew);
    for (PxFrame *frame = worker->frames; frame < end; frame++) {
        if (!(frame->forwarded & frame->due))
            px_frame_release_packet(frame, setup); /* a camera can fill it meanwhile */
        px_frame_encode(frame, setup);
    }
    sem_post(&crew->coders);
    write_batch(worker);
}

static void *work(void *worker) {
    while (read_batch(worker))
        carry_batch(worker);
    return NULL;
}

static void free_worker(Worker *worker) {
    px_frames_free(worker->frames, worker->crew->setup->batch, worker->crew->setup);
    pthread_cond_destroy(&worker->wake);
}

static bool init_worker(Worker *worker, Crew *crew) {
    *worker = (Worker){.crew = crew, .ticket = UINT64_MAX};
    worker->frames = px_frames_create(crew->setup->batch, crew->setup);
    return worker->frames && pthread_cond_init(&worker->wake, NULL) == 0;
}

/* Where memory or threads run out, fewer workers do the work. */
static void start_helpers(Crew *crew, uint32_t total) {
    total =
        PX_MIN(PX_MAX(total, crew->has_turns ? crew->setup->turn_workers : 1), crew->most_workers);
    if (total <= crew->worker_count)
        return;
    pthread_mutex_lock(&crew->lock);
    for (; crew->worker_count < total; crew->worker_count++) {
        Worker *worker = &crew->workers[crew->worker_count];
        if (!init_worker(worker, crew))
            break;
        if (!px_thread_start(&worker->thread, PX_LARGE_STACK, work, worker)) {
            free_worker(worker);
            break;
        }
    }
    pthread_mutex_unlock(&crew->lock);
    if (crew->worker_count < total)
        crew->most_workers = crew->worker_count;
}

void px_run_workers(PxIntake *intake, PxProcessor *processor, PxDelivery *delivery) {
    Crew crew = {.setup = intake->setup,
                 .intake = intake,
                 .processor = processor,
                 .delivery = delivery,
                 .most_workers = PX_MAX_WORKERS,
                 .turns_over = PTHREAD_COND_INITIALIZER,
                 .source_free = PTHREAD_COND_INITIALIZER,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .worker_count = 1};
    Worker *first = crew.workers;
    if (!init_worker(first, &crew)) {
        px_delivery_fail(delivery, px_out_of_memory());
        return;
    }
    sem_init(&crew.coders, 0, crew.setup->most_workers);
    while (read_batch(first)) {
        /* Only the first worker ever sets `begun`, so it may read that outside its turn. */
        if (crew.begun && first->frames->state == PX_FRAME_GOOD)
            start_helpers(&crew, useful_workers(&crew, first->frames));
        carry_batch(first);
    }
    for (uint32_t i = 1; i < crew.worker_count; i++)
        pthread_join(crew.workers[i].thread, NULL);
    for (uint32_t i = 0; i < crew.worker_count; i++)
        free_worker(&crew.workers[i]);
    (void)end_turns(&crew); /* for its note: the frames are all made */
    sem_destroy(&crew.coders);
}
