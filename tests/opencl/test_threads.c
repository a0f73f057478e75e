/* Several threads, each with a pipeline of its own on one device. */
#include <pthread.h>

#include "on_standin.h"

enum { THREADS = 4, FRAMES = 50 };

typedef struct Worker {
    pthread_t thread;
    const char *stages;
    pxl_frame input, expected;
    uint32_t right_frames;
} Worker;

static void *work(void *context) {
    Worker *worker = context;
    pxl_pipeline *pipeline = NULL;
    pxl_frame output = {0};
    if (pxl_pipeline_create(worker->stages, &worker->input.desc, &ON_DEVICE, &pipeline) == PXL_OK &&
        pxl_fast_frames_alloc(pipeline, pxl_pipeline_output(pipeline), &output, 1) == PXL_OK)
        for (uint32_t i = 0; i < FRAMES; i++)
            worker->right_frames += pxl_pipeline_run(pipeline, &worker->input, &output) == PXL_OK &&
                                    pxl_frame_hash(&output) == pxl_frame_hash(&worker->expected);
    pxl_pipeline_destroy(pipeline);
    pxl_fast_frames_free(&output, 1);
    return NULL;
}

START_TEST(threads_share_a_device_and_its_programs) {
    static const char *const stages[THREADS] = {"threshold=9", "threshold=99", "threshold=199",
                                                "blur=3,threshold=128"};
    NEED_STANDIN(counts);
    PxClDevice *held = NULL;
    REQUIRE_OK(px_cl_device_open(0, &held));
    Worker workers[THREADS] = {0};
    for (uint32_t i = 0; i < THREADS; i++) {
        workers[i].stages = stages[i];
        workers[i].input = frame_random(desc_of(PXL_FORMAT_GRAY, 64, 32), i);
        workers[i].expected = run_chain(stages[i], &workers[i].input, &ON_SCALAR);
    }
    for (uint32_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0, "no thread");
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (uint32_t i = 0; i < THREADS; i++) {
        ck_assert_uint_eq(workers[i].right_frames, FRAMES);
        frame_free(&workers[i].input);
        frame_free(&workers[i].expected);
    }
    px_cl_device_close(held);
    ck_assert(counts->source_builds == 2 && counts->live_bytes == 0);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("threads");
    TCase *cases = tcase_create("threads");
    tcase_add_test(cases, threads_share_a_device_and_its_programs);
    suite_add_tcase(suite, cases);
    return suite;
}
