/* The pool, and pipelines side by side. ThreadSanitizer runs these too. */
#include <pthread.h>
#include <string.h>

#include "base/thread_pool.h"
#include "core/properties.h"

enum { ITEMS = 37, DRIVERS = 4 };

static void count_item(void *context, uint32_t item) {
    ((uint32_t *)context)[item]++;
}

START_TEST(the_pool_runs_each_item_once) {
    for (uint32_t threads = 1; threads <= 5; threads++) {
        PxThreadPool *pool = NULL;
        REQUIRE_OK(px_pool_create(threads, &pool));
        for (uint32_t round = 0; round < 200; round++) {
            uint32_t counts[ITEMS] = {0};
            px_pool_run(pool, count_item, counts, round % ITEMS);
            for (uint32_t i = 0; i < ITEMS; i++)
                REQUIRE(counts[i] == (i < round % ITEMS), "item %u ran %u times", i, counts[i]);
        }
        px_pool_destroy(pool);
    }
}
END_TEST

typedef struct Driver {
    pthread_t thread;
    const pxl_frame *input;
    uint32_t number;
    uint64_t hash;
    bool kept_its_reason;
} Driver;

static const char *stages_of(uint32_t number) {
    return number % 2 ? "blur=5,rotate=90,resize=50x70,format=rgb24" : "format=gray,sobel,stats";
}

static void *drive(void *context) {
    Driver *driver = context;
    const pxl_pipeline_options options = {.threads = 1 + driver->number};
    const char *mistake = FORMATTED("mistake%u", driver->number);
    pxl_pipeline *pipeline = pipeline_for(stages_of(driver->number), driver->input->desc, &options);
    pxl_frame output = run_pipeline(pipeline, driver->input);
    driver->kept_its_reason = true;
    for (uint32_t i = 0; i < 20; i++) {
        REQUIRE_OK(pxl_pipeline_update(pipeline, stages_of(driver->number)));
        REQUIRE_OK(pxl_pipeline_run(pipeline, driver->input, &output));
        driver->kept_its_reason &=
            pxl_stages_check(mistake) != PXL_OK && strstr(pxl_reason(), mistake);
    }
    driver->hash = pxl_frame_hash(&output);
    frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return NULL;
}

START_TEST(pipelines_run_side_by_side) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_YUYV, 130, 60), 1);
    Driver drivers[DRIVERS];
    for (uint32_t i = 0; i < DRIVERS; i++) {
        drivers[i] = (Driver){.input = &input, .number = i};
        REQUIRE(pthread_create(&drivers[i].thread, NULL, drive, &drivers[i]) == 0, "no thread");
    }
    for (uint32_t i = 0; i < DRIVERS; i++) {
        pthread_join(drivers[i].thread, NULL);
        const pxl_frame alone = run_chain(stages_of(i), &input, NULL);
        REQUIRE(drivers[i].hash == pxl_frame_hash(&alone) && drivers[i].kept_its_reason,
                "driver %u was disturbed", i);
    }
}
END_TEST

START_TEST(more_threads_than_rows) {
    const pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 40, 3), 2);
    const pxl_pipeline_options options = {.threads = 64};
    const pxl_frame one = run_chain_everywhere("blur=7,rotate=270", &input);
    const pxl_frame many = run_chain("blur=7,rotate=270", &input, &options);
    require_same_frames(&one, &many, "64 threads");
}
END_TEST

/* ThreadSanitizer follows scalar code best. */
START_TEST(bands_of_any_chain_keep_apart) {
    require_random_chains(PXL_BACKEND_SCALAR, TEST_EMULATED ? 10 : 150);
}
END_TEST

SUITE(the_pool_runs_each_item_once, pipelines_run_side_by_side, more_threads_than_rows,
      bands_of_any_chain_keep_apart)
