/* What cannot be seen from outside the program: failing allocations, and its calls to pipelines. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "support/support.h"

static struct {
    bool plays_device;
    uint32_t in_flight, most_in_flight, batches, largest_batch;
} spy;

#define SPY(type, name, parameters)             \
    type __real_pxl_pipeline_##name parameters; \
    type __wrap_pxl_pipeline_##name parameters; \
    type __wrap_pxl_pipeline_##name parameters

SPY(void, plan, (const pxl_pipeline *pipeline, pxl_plan *plan)) {
    __real_pxl_pipeline_plan(pipeline, plan);
    if (spy.plays_device)
        plan->device = "spy";
}

SPY(pxl_status, submit, (pxl_pipeline * pipeline, const pxl_frame *input, pxl_frame *output)) {
    spy.in_flight++;
    spy.most_in_flight = PX_MAX(spy.most_in_flight, spy.in_flight);
    if (spy.most_in_flight < PXL_MAX_IN_FLIGHT)
        usleep(20000); /* the device is the slow part, until the next frame has caught up */
    return __real_pxl_pipeline_submit(pipeline, input, output);
}

SPY(pxl_status, collect, (pxl_pipeline * pipeline)) {
    spy.in_flight--;
    return __real_pxl_pipeline_collect(pipeline);
}

SPY(pxl_status, run_batch,
    (pxl_pipeline * pipeline, const pxl_frame *inputs, pxl_frame *outputs, uint32_t count)) {
    REQUIRE(spy.in_flight == 0, "a run began with a frame in flight");
    spy.batches++;
    spy.largest_batch = PX_MAX(spy.largest_batch, count);
    return __real_pxl_pipeline_run_batch(pipeline, inputs, outputs, count);
}

static int call(int (*command)(const Arguments *), const char *line) {
    char text[400];
    char *words[40] = {NULL};
    int count = 0;
    (void)snprintf(text, sizeof text, "pixlane job -q --backend cpu %s", line);
    for (char *rest = text; rest;)
        words[count++] = strsep(&rest, " ");
    Arguments args;
    int status = arguments_parse(count, words, &args);
    message_set_quiet(true);
    if (status == EXIT_DONE)
        status = command(&args);
    arguments_free(&args);
    return status;
}

static void set_up(void) {
    memset(&spy, 0, sizeof spy);
    ck_assert_int_eq(chdir(temp_folder().text), 0);
}

static void require_same_files(const char *first, const char *second) {
    size_t first_bytes = 0, second_bytes = 0;
    uint8_t *a = read_file(first, &first_bytes), *b = read_file(second, &second_bytes);
    ck_assert_uint_eq(first_bytes, second_bytes);
    ck_assert_mem_eq(a, b, first_bytes);
    free(a);
    free(b);
}

START_TEST(a_device_gets_the_next_frame_before_it_gives_back_the_last) {
    ck_assert(!call(command_run, "-i test:scene --in-size 32x16 --frames 90 -o a.y4m"));
    ck_assert(!call(command_run, "-i test:scene --in-size 48x16 --frames 90 -o b.y4m"));
    ck_assert(!call(command_run, "-i a.y4m -i b.y4m -i a.y4m -p resize=16x8 -o plain.raw"));
    ck_assert_uint_eq(spy.most_in_flight, 0);
    spy.plays_device = true;
    ck_assert(!call(command_run, "-i a.y4m -i b.y4m -i a.y4m -p resize=16x8 --threads 4 -o o.raw"));
    ck_assert_uint_eq(spy.most_in_flight, PXL_MAX_IN_FLIGHT);
    ck_assert_uint_eq(spy.in_flight, 0);
    require_same_files("plain.raw", "o.raw");
}
END_TEST

START_TEST(a_batch_is_one_call) {
    ck_assert(!call(command_run, "-i test:bars --in-size 32x16 --frames 20 --batch 8 -o null:"));
    ck_assert_uint_eq(spy.batches, 3);
    ck_assert_uint_eq(spy.largest_batch, 8);
}
END_TEST

typedef struct Scenario {
    int (*command)(const Arguments *);
    const char *line;
} Scenario;

static Scenario scenarios[] = {
    {command_run, "-i in.mjpg --threads 2 --batch 2 --log log -p stats -o a.jpg -o b.mjpg"},
    {command_run, "-i in.mjpg -i wide.mjpg --threads 1 --batch 2 --quality 50 -o a.jpg"},
    {command_plan, "-i in.mjpg -p flip=h -o a.jpg"},
    {command_bench, "-i in.mjpg --frames 2 --threads 1 -o a.ppm"},
    {command_info, "-i in.mjpg -i in.mjpg"},
};

static pxl_status play(void *context) {
    const Scenario *scenario = context;
    const int status = call(scenario->command, scenario->line);
    REQUIRE(status <= EXIT_FAILED, "exit status %d", status);
    return status == EXIT_DONE ? PXL_OK : PXL_ERROR_MEMORY;
}

START_TEST(each_allocation_may_fail) {
    ck_assert(!call(command_run, "-i test:scene --in-size 32x16 --frames 6 -o in.mjpg"));
    ck_assert(!call(command_run, "-i test:scene --in-size 48x16 --frames 2 -o wide.mjpg"));
    ck_assert_ptr_nonnull(freopen("report", "w", stdout));
    ck_assert_uint_gt(fail_each_allocation(play, &scenarios[_i]), 5);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("inside");
    TCase *cases = tcase_create("inside");
    tcase_add_checked_fixture(cases, set_up, NULL);
    tcase_add_test(cases, a_device_gets_the_next_frame_before_it_gives_back_the_last);
    tcase_add_test(cases, a_batch_is_one_call);
    tcase_add_loop_test(cases, each_allocation_may_fail, 0, PX_COUNT(scenarios));
    suite_add_tcase(suite, cases);
    return suite;
}
