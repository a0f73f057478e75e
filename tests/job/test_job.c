/* pxl_job from a program: functions as outputs, cancelling, updating and optional outputs. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/support.h"

typedef struct Receiver {
    pxl_job *job;
    _Atomic uint64_t frames;
    uint64_t last_sequence, stop_at;
    pxl_status stop_with;
    _Atomic uint32_t level; /* the first sample of the latest frame */
    _Atomic bool blocked;
    pxl_measures measures;
} Receiver;

static pxl_status receive(void *context, const pxl_result *result) {
    Receiver *receiver = context;
    REQUIRE(receiver->frames == 0 || result->frame->sequence > receiver->last_sequence, "order");
    receiver->last_sequence = result->frame->sequence;
    receiver->level = result->frame->data[0][0];
    if (result->measures)
        receiver->measures = *result->measures;
    while (receiver->blocked)
        usleep(1000);
    return ++receiver->frames == receiver->stop_at ? receiver->stop_with : PXL_OK;
}

static _Atomic uint32_t heard[PXL_EVENT_STOPPED + 1];

static void hear(void *context, const pxl_event *event) {
    (void)context;
    heard[event->kind]++;
}

/* The first bar is white. */
static pxl_job_options bars(const pxl_job_output *outputs, uint32_t count, uint64_t frames) {
    static const char *const input = "test:bars";
    for (size_t i = 0; i < PX_COUNT(heard); i++)
        heard[i] = 0;
    return (pxl_job_options){&input,
                             1,
                             {PXL_FORMAT_GRAY, .width = 64, .height = 32},
                             .outputs = outputs,
                             .output_count = count,
                             .frames = frames,
                             .pipeline = {PXL_BACKEND_CPU, .threads = 3},
                             .event = hear};
}

static pxl_job *job_for(pxl_job_options options) {
    pxl_job *job = NULL;
    REQUIRE_OK(pxl_job_create(&options, &job));
    return job;
}

static pxl_job_info finish(pxl_job *job) {
    pxl_job_info info;
    pxl_job_get_info(job, &info);
    pxl_job_destroy(job);
    return info;
}

static void *run_to_the_end(void *job) {
    REQUIRE_OK(pxl_job_run(job));
    return NULL;
}

static pthread_t start(pxl_job *job) {
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_to_the_end, job), 0);
    return thread;
}

static pxl_job_info stop(pxl_job *job, pthread_t thread) {
    pxl_job_cancel(job);
    pthread_join(thread, NULL);
    return finish(job);
}

START_TEST(a_function_gets_every_frame_in_order_with_its_measures) {
    Receiver all = {0}, few = {0};
    const pxl_job_output outputs[] = {{.stages = "stats", .receive = receive, .context = &all},
                                      {.receive = receive, .context = &few, .max_rate = {5, 1}}};
    pxl_job_options options = bars(outputs, 2, 100);
    options.first = "gain=0:offset=77";
    options.source.rate = (pxl_ratio){25, 1};
    pxl_job *job = job_for(options);
    REQUIRE_OK(pxl_job_run(job));
    REQUIRE_FAILURE(pxl_job_run(job), PXL_ERROR_USAGE, "runs once");
    const pxl_job_info info = finish(job);
    ck_assert(all.frames == 100 && all.level == 77 && all.measures.mean == 77);
    ck_assert(few.frames == 20 && few.last_sequence == 95 && few.level == 77);
    ck_assert(info.frames == 100 && info.outputs[1].frames == 20 && info.end == PXL_JOB_FINISHED);
    ck_assert_uint_eq(heard[PXL_EVENT_PLANNED], 2);
}
END_TEST

START_TEST(a_function_can_end_or_fail_the_job) {
    Receiver receiver = {.stop_at = 5, .stop_with = PXL_END};
    const pxl_job_output output = {"detector", .receive = receive, .context = &receiver};
    pxl_job *job = job_for(bars(&output, 1, 100));
    REQUIRE_OK(pxl_job_run(job));
    ck_assert(finish(job).end == PXL_JOB_READER_LEFT && receiver.frames == 5);

    receiver = (Receiver){.stop_at = 5, .stop_with = PXL_ERROR_IO};
    job = job_for(bars(&output, 1, 100));
    REQUIRE_FAILURE(pxl_job_run(job), PXL_ERROR_IO, "detector");
    ck_assert(finish(job).end == PXL_JOB_FAILED && receiver.frames == 5);
    ck_assert_uint_eq(heard[PXL_EVENT_ERROR], 1);
}
END_TEST

START_TEST(another_thread_updates_and_cancels) {
    Receiver first = {0}, second = {0};
    const pxl_job_output outputs[] = {{.stages = "gain=1", .receive = receive, .context = &first},
                                      {.receive = receive, .context = &second},
                                      {"null:"}};
    pxl_job_options options = bars(outputs, 3, UINT32_MAX);
    options.first = "blur=5,gain=0:offset=1";
    pxl_job *job = job_for(options);
    const pthread_t thread = start(job);
    for (uint32_t level = 2; level < 30; level++) {
        REQUIRE_OK(
            pxl_job_update(job, PXL_FIRST_STAGES, FORMATTED("blur=5,gain=0:offset=%u", level)));
        REQUIRE_OK(pxl_job_update(job, 0, level % 2 ? "gain=2" : "flip=h,gain=2"));
        while (first.level != 2 * level || second.level != level)
            sched_yield();
    }
    REQUIRE_FAILURE(pxl_job_update(job, 0, "crop=999x1+0+0"), PXL_ERROR_USAGE, "crop");
    REQUIRE_FAILURE(pxl_job_update(job, 0, "blurr"), PXL_ERROR_USAGE, "'blur'");
    REQUIRE_FAILURE(pxl_job_update(job, 3, ""), PXL_ERROR_USAGE, "no output 3");
    const pxl_job_info info = stop(job, thread);
    ck_assert(first.level == 58 && first.frames == info.frames &&
              first.last_sequence + 1 == info.frames);
}
END_TEST

static pxl_status count_motion_and_update(void *context, const pxl_result *result) {
    Receiver *receiver = context;
    receiver->frames += result->measures->motion;
    return pxl_job_update(
        receiver->job, 0,
        FORMATTED("gain=0:offset=%u,motion=5", result->frame->sequence % 2 ? 0 : 200));
}

START_TEST(an_update_of_values_keeps_what_a_stage_remembers) {
    Receiver receiver = {0};
    const pxl_job_output output = {
        .stages = "gain=0,motion=5", .receive = count_motion_and_update, .context = &receiver};
    pxl_job_options options = bars(&output, 1, 20);
    options.pipeline.threads = 1;
    receiver.job = job_for(options);
    REQUIRE_OK(pxl_job_run(receiver.job));
    pxl_job_destroy(receiver.job);
    ck_assert_uint_eq(receiver.frames, 19);
}
END_TEST

START_TEST(an_update_cannot_change_the_size_of_a_files_frames) {
    const Path folder = temp_folder(), path = path_in(&folder, "a.y4m");
    const pxl_job_output output = {path.text, "resize=2x2"};
    pxl_job *job = job_for(bars(&output, 1, 3));
    REQUIRE_OK(pxl_job_run(job));
    REQUIRE_FAILURE(pxl_job_update(job, 0, "resize=4x4"), PXL_ERROR_USAGE, "must stay 2x2");
    pxl_job_destroy(job);
}
END_TEST

START_TEST(a_blocked_optional_function_holds_nothing_up_and_then_gets_the_newest) {
    Receiver steady = {0}, slow = {.blocked = true};
    const pxl_job_output outputs[] = {
        {.receive = receive, .context = &steady},
        {.stages = "flip=h", .receive = receive, .context = &slow, .optional = true}};
    pxl_job *job = job_for(bars(outputs, 2, 500));
    const pthread_t thread = start(job);
    for (pxl_job_info info = {0}; info.frames < 500; sched_yield())
        pxl_job_get_info(job, &info);
    slow.blocked = false;
    const pxl_job_info info = stop(job, thread);
    ck_assert(steady.frames == 500 && slow.frames <= 3 && slow.last_sequence == 499);
    ck_assert(info.outputs[1].frames == slow.frames &&
              info.outputs[1].dropped == 500 - slow.frames);
}
END_TEST

START_TEST(an_optional_output_that_fails_is_tried_again) {
    Receiver flaky = {.stop_at = 1, .stop_with = PXL_ERROR_IO};
    const pxl_job_output outputs[] = {{"null:"},
                                      {.receive = receive, .context = &flaky, .optional = true},
                                      {"null:", "crop=999x1+0+0", .optional = true}};
    pxl_job *job = job_for(bars(outputs, 3, UINT32_MAX));
    const pthread_t thread = start(job);
    while (heard[PXL_EVENT_OUTPUT_BACK] == 0)
        usleep(1000);
    const pxl_job_info info = stop(job, thread);
    ck_assert(heard[PXL_EVENT_OUTPUT_FAILED] == 2 && heard[PXL_EVENT_ERROR] == 0);
    ck_assert(info.outputs[0].frames == info.frames && info.outputs[2].dropped == info.frames);
    ck_assert(info.outputs[1].frames + info.outputs[1].dropped == info.frames);
}
END_TEST

static pxl_status run_with_everything(void *context) {
    (void)context;
    Receiver receiver = {0};
    const pxl_job_output outputs[] = {{.stages = "stats", .receive = receive, .context = &receiver},
                                      {"null:", "sobel"},
                                      {"null:", "resize=8x8", .optional = true}};
    pxl_job_options options = bars(outputs, 3, 3);
    options.first = "blur=5";
    options.pipeline.threads = 1;
    pxl_job *job = NULL;
    pxl_status status = pxl_job_create(&options, &job);
    if (status == PXL_OK)
        status = pxl_job_update(job, 1, "sobel,flip=h");
    if (status == PXL_OK)
        status = pxl_job_run(job);
    pxl_job_destroy(job);
    return status;
}

START_TEST(each_allocation_may_fail) {
    ck_assert_uint_gt(fail_each_allocation(run_with_everything, NULL), 20);
}
END_TEST

SUITE(a_function_gets_every_frame_in_order_with_its_measures, a_function_can_end_or_fail_the_job,
      another_thread_updates_and_cancels, an_update_of_values_keeps_what_a_stage_remembers,
      an_update_cannot_change_the_size_of_a_files_frames,
      a_blocked_optional_function_holds_nothing_up_and_then_gets_the_newest,
      an_optional_output_that_fails_is_tried_again, each_allocation_may_fail)
