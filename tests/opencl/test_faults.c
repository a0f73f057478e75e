/* Refused kernels, wrong pixels, failures in mid-stream, and the disk cache. */
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "engine/state.h"
#include "on_standin.h"
#include "opencl/plan.h"

static const char *const CHAIN = "blur=3,threshold=128";
static const pxl_desc GRAY = {PXL_FORMAT_GRAY, 64, 32};

static void set_fault(const char *fault, const char *kernel) {
    set("STANDIN_FAULT", fault);
    set("STANDIN_FAULT_KERNEL", kernel);
}

START_TEST(a_bad_variant_gives_way_to_a_leaner_one) {
    static const char *const faults[] = {"too-large", "build", "wrong"};
    NEED_STANDIN(counts);
    set_fault(faults[_i], "blur_threshold");
    pxl_pipeline *pipeline = NULL;
    const PxChoice wide = {.cl.item_pixels = _i == 0 ? 16 : 1};
    REQUIRE_OK(create_chosen(CHAIN, GRAY, ON_DEVICE, wide, false, &pipeline));
    require_right_frame(pipeline, CHAIN, 1);
    ck_assert_str_eq(step_of(pipeline, 0).kernel, "blur");
    ck_assert_uint_eq(step_of(pipeline, 1).item_pixels, 1);
    const int64_t builds = counts->source_builds;
    REQUIRE_OK(pxl_pipeline_update(pipeline, "blur=3,threshold=7"));
    ck_assert_int_eq(counts->source_builds, builds);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(bad_quads_give_way_to_the_smallest_block_and_then_to_a_lean_kernel) {
    NEED_STANDIN(counts);
    pxl_pipeline *pipeline = pipeline_for("sobel", GRAY, &ON_DEVICE);
    pxl_step step = step_of(pipeline, 0);
    ck_assert(step.quads && step.item_pixels * step.item_rows == 32);
    for (uint32_t round = 0; round < 2; round++) {
        px_cl_program_reject(pipeline->engine->current->cl->launches->kernel.program);
        pxl_pipeline *next = pipeline_for("sobel", GRAY, &ON_DEVICE);
        pxl_pipeline_destroy(pipeline);
        pipeline = next;
        require_right_frame(pipeline, "sobel", round);
        step = step_of(pipeline, 0);
        ck_assert(step.quads == !round && step.item_pixels == (round ? 1 : 4) &&
                  step.item_rows == 1);
    }
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(without_a_usable_kernel_a_named_device_fails_and_auto_goes_on) {
    NEED_STANDIN(counts);
    set_fault(_i ? "wrong" : "build", "blur");
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create(CHAIN, &GRAY, &ON_DEVICE, &pipeline),
                    _i ? PXL_ERROR_DEVICE : PXL_ERROR_UNAVAILABLE,
                    _i ? "wrong pixels" : "blur: OpenCL kernel");
    ck_assert(_i || strstr(pxl_opencl_build_log(), "told to fail"));
    REQUIRE_OK(create_chosen(CHAIN, GRAY, ON_DEVICE, (PxChoice){0}, true, &pipeline));
    require_right_frame(pipeline, CHAIN, 1);
    ck_assert(strstr(pxl_pipeline_note(pipeline, 0), "the CPU takes over"));
    ck_assert_int_eq(counts->live_bytes, 0);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_failed_build_names_its_cause) {
    NEED_STANDIN(counts);
    pxl_pipeline *held = pipeline_for("", GRAY, &ON_DEVICE), *pipeline = NULL;
    set_fault(_i ? "no-memory" : "no-compiler", "");
    REQUIRE_FAILURE(pxl_pipeline_create(CHAIN, &GRAY, &ON_DEVICE, &pipeline), PXL_ERROR_UNAVAILABLE,
                    _i ? "the driver is out of memory" : "the driver has no compiler");
    /* Memory may come back, and then the best kernel is built after all. */
    unsetenv("STANDIN_FAULT");
    if (_i) {
        pipeline = pipeline_for(CHAIN, GRAY, &ON_DEVICE);
        ck_assert_str_eq(step_of(pipeline, 0).kernel, "blur+threshold");
    }
    pxl_pipeline_destroy(pipeline);
    pxl_pipeline_destroy(held);
}
END_TEST

/* With 64x32 each frame is whole cache lines and is used in place; with 63x31 neighbours share one.
 */
START_TEST(two_queues_never_share_a_buffer_in_the_hosts_memory) {
    enum { FRAMES = 4 };
    NEED_STANDIN(counts);
    const pxl_desc desc = _i ? desc_of(PXL_FORMAT_GRAY, 63, 31) : GRAY;
    const pxl_pipeline_options options = {PXL_BACKEND_OPENCL, .batch = 2, .overlap = true,
                                          .transfer = PXL_TRANSFER_IN_PLACE};
    pxl_pipeline *pipeline = pipeline_for(CHAIN, desc, &options);
    pxl_frame frames[2 * FRAMES], *in = frames, *out = frames + FRAMES;
    REQUIRE_OK(pxl_fast_frames_alloc(pipeline, &desc, frames, 2 * FRAMES));
    for (uint32_t round = 0; round < 3; round++) {
        const StandinCounts before = *counts;
        for (uint32_t i = 0; i < FRAMES; i++)
            frame_fill_random(&in[i], round * FRAMES + i);
        for (uint32_t i = 0; i < FRAMES + 2; i++) {
            if (i >= 2)
                REQUIRE_OK(pxl_pipeline_collect(pipeline));
            if (i < FRAMES)
                REQUIRE_OK(pxl_pipeline_submit(pipeline, &in[i], &out[i]));
        }
        for (uint32_t i = 0; i < FRAMES; i++)
            require_scalar_result(CHAIN, &in[i], &out[i]);
        ck_assert(_i || counts->copied_bytes == before.copied_bytes);
        ck_assert(_i || round != 1 || counts->buffers == before.buffers);
        if (round == 1)
            REQUIRE_OK(pxl_pipeline_run_batch(pipeline, in, out, FRAMES));
    }
    REQUIRE_OK(pxl_pipeline_submit(pipeline, &in[0], &out[1]));
    REQUIRE_OK(pxl_pipeline_submit(pipeline, &in[0], &out[2]));
    for (uint32_t i = 1; i <= 2; i++) {
        REQUIRE_OK(pxl_pipeline_collect(pipeline));
        require_scalar_result(CHAIN, &in[0], &out[i]);
    }
    pxl_pipeline_destroy(pipeline);
    pxl_fast_frames_free(frames, 2 * FRAMES);
    ck_assert_int_eq(counts->clashes, 0);
    ck_assert_int_eq(counts->live_bytes, 0);
}
END_TEST

START_TEST(a_cut_gives_the_cpu_what_the_device_refuses) {
    static const char chain[] = "blur=3,rotate=90,flip=h,gamma=2,threshold=128";
    NEED_STANDIN(counts);
    set_fault("build", "mirror");
    const PxChoice choice = {.cut = _i ? PX_CUT_CPU_FIRST : PX_CUT_GPU_FIRST};
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create_chosen(chain, GRAY, ON_DEVICE, choice, false, &pipeline));
    require_right_frame(pipeline, chain, 1);
    REQUIRE_OK(pxl_pipeline_update(pipeline, chain));
    require_right_frame(pipeline, chain, 2);
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++) {
        const bool early = strstr(step.stage, "blur") || strstr(step.stage, "rotate");
        const bool late = strstr(step.stage, "gamma") || strstr(step.stage, "threshold");
        ck_assert((step.backend == PXL_BACKEND_OPENCL) == (_i ? late : early) && step.calls > 0);
    }
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(a_failure_in_mid_stream_loses_no_frame) {
    enum { FRAMES = 6 };
    const bool survive = _i & 2;
    NEED_STANDIN(counts);
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create_chosen(CHAIN, GRAY, (pxl_pipeline_options){.overlap = true}, (PxChoice){0},
                             survive, &pipeline));
    set_fault(_i & 1 ? "late" : "refuse", "");
    set("STANDIN_FAULT_AFTER", "3");
    pxl_frame in[FRAMES], out[FRAMES];
    pxl_status status = PXL_OK;
    for (uint32_t i = 0; i < FRAMES; i++) {
        in[i] = frame_random(GRAY, i);
        out[i] = frame_new(GRAY);
        if (i >= 2 && status == PXL_OK)
            status = pxl_pipeline_collect(pipeline);
        if (status == PXL_OK)
            status = pxl_pipeline_submit(pipeline, &in[i], &out[i]);
    }
    ck_assert_int_eq(status, survive ? PXL_OK : PXL_ERROR_DEVICE);
    for (uint32_t i = 0; survive && i < 2; i++)
        REQUIRE_OK(pxl_pipeline_collect(pipeline));
    ck_assert((plan_of(pipeline).backend == PXL_BACKEND_OPENCL) != survive);
    ck_assert((pxl_pipeline_note(pipeline, 0) != NULL) == survive &&
              !pxl_pipeline_note(pipeline, 1));
    pxl_pipeline_destroy(pipeline);
    for (uint32_t i = 0; i < FRAMES; i++) {
        if (survive)
            require_scalar_result(CHAIN, &in[i], &out[i]);
        frame_free(&in[i]);
        frame_free(&out[i]);
    }
    ck_assert(counts->live_bytes == 0 && counts->live_events == 0);
}
END_TEST

START_TEST(too_large_a_frame_is_refused) {
    NEED_STANDIN(counts);
    const pxl_desc huge = {PXL_FORMAT_GRAY, 8192, 8192};
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create(CHAIN, &huge, &ON_DEVICE, &pipeline), PXL_ERROR_LIMIT,
                    "device's limit");
    ck_assert_int_le(counts->largest_launch, (int64_t)256 * 128); /* the check's frame is small */
    ck_assert_int_eq(counts->live_bytes, 0);
}
END_TEST

/* Closes the device again, so that the next use starts from the disk. */
static void require_builds(const StandinCounts *counts, int64_t sources, int64_t binaries) {
    const StandinCounts before = *counts;
    pxl_pipeline *pipeline = pipeline_for(CHAIN, GRAY, &ON_DEVICE);
    require_right_frame(pipeline, CHAIN, 1);
    pxl_pipeline_destroy(pipeline);
    ck_assert_int_eq(counts->source_builds - before.source_builds, sources);
    ck_assert_int_eq(counts->binary_builds - before.binary_builds, binaries);
}

static Path only_file_in(const Path *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder->text, &entries, NULL, alphasort);
    ck_assert_int_eq(count, 3);
    const Path path = path_in(folder, entries[2]->d_name);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return path;
}

START_TEST(the_cache_saves_builds_and_is_never_trusted) {
    NEED_STANDIN(counts);
    const Path root = temp_folder(), folder = path_in(&root, "pixlane/programs");
    set("XDG_CACHE_HOME", root.text);
    require_builds(counts, 1, 0);
    require_builds(counts, 0, 1);
    set("STANDIN_RELEASE", "1");
    require_builds(counts, 1, 1);
    set("STANDIN_RELEASE", "2");
    set("STANDIN_STALE", "wrong");
    require_builds(counts, 1, 1);
    require_builds(counts, 0, 1);

    const Path file = only_file_in(&folder), abandoned = path_in(&folder, "writing-abcdef");
    size_t bytes = 0;
    uint8_t *data = read_file(file.text, &bytes);
    write_file(abandoned.text, data, bytes / 2);
    ck_assert_int_eq(utimes(abandoned.text, (struct timeval[2]){0}), 0);
    write_file(file.text, data, bytes / 2);
    require_builds(counts, 1, 0);
    data[bytes - 1] ^= 1;
    write_file(only_file_in(&folder).text, data, bytes);
    require_builds(counts, 1, 0);
    free(data);
    set("XDG_CACHE_HOME", "/dev/null");
    require_builds(counts, 1, 0);
}
END_TEST

static pxl_status create_and_destroy(void *context) {
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create("threshold=9", &GRAY, context, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(each_allocation_may_fail) {
    set("STANDIN_DISCRETE", "1");
    NEED_STANDIN(counts);
    set("XDG_CACHE_HOME", "/dev/null");
    pxl_pipeline_options options = ON_DEVICE;
    ck_assert_uint_gt(fail_each_allocation(create_and_destroy, &options), 15);
    ck_assert_int_eq(counts->live_bytes, 0);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("faults");
    TCase *cases = tcase_create("faults");
    tcase_add_loop_test(cases, a_bad_variant_gives_way_to_a_leaner_one, 0, 3);
    tcase_add_test(cases, bad_quads_give_way_to_the_smallest_block_and_then_to_a_lean_kernel);
    tcase_add_loop_test(cases, without_a_usable_kernel_a_named_device_fails_and_auto_goes_on, 0, 2);
    tcase_add_loop_test(cases, a_failed_build_names_its_cause, 0, 2);
    tcase_add_loop_test(cases, two_queues_never_share_a_buffer_in_the_hosts_memory, 0, 2);
    tcase_add_loop_test(cases, a_cut_gives_the_cpu_what_the_device_refuses, 0, 2);
    tcase_add_loop_test(cases, a_failure_in_mid_stream_loses_no_frame, 0, 4);
    tcase_add_test(cases, too_large_a_frame_is_refused);
    tcase_add_test(cases, the_cache_saves_builds_and_is_never_trusted);
    tcase_add_test(cases, each_allocation_may_fail);
    suite_add_tcase(suite, cases);
    return suite;
}
