/* A tuned pipeline whose driver hangs, dies or gives wrong frames, as a C program sees it. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "engine/state.h"
#include "image/compare.h"
#include "on_standin.h"

static const pxl_desc GRAY = {PXL_FORMAT_GRAY, 64, 48};
static const char *const BLUR = "blur=3";

/* Building is never taken for a hang. On a busy machine, haste may give the driver up a call before
 * the one that hangs, which has to end in the same way. */
static const double PATIENT_S = 600, HASTY_S = 0.05;

static Path cache;
static const char *profile;

static void save_entry(const char *stages, pxl_desc input, pxl_transfer transfer) {
    profile = save_standin_entry(stages, input, (PxChoice){.cl.transfer = transfer});
}

static pxl_pipeline *follow(const char *stages, pxl_desc input, pxl_pipeline_options options) {
    options.profile = profile;
    options.driver_timeout_s = options.driver_timeout_s > 0 ? options.driver_timeout_s : PATIENT_S;
    return pipeline_for(stages, input, &options);
}

static bool is_on_device(const pxl_pipeline *pipeline) {
    return plan_of(pipeline).backend == PXL_BACKEND_OPENCL;
}

static void require_cpu_with_note(const pxl_pipeline *pipeline, const char *words) {
    const char *note = pxl_pipeline_note(pipeline, 0);
    REQUIRE(note && strstr(note, words), "'%s' lacks '%s'", note ? note : "", words);
    const char *second = pxl_pipeline_note(pipeline, 1);
    ck_assert(!second || strstr(second, "start afresh"));
    ck_assert(!is_on_device(pipeline) && !pxl_pipeline_note(pipeline, 2));
}

/* ---- Hangs ---- */

static void stop_being_patient(const pxl_pipeline *pipeline) {
    px_guard_set_timeout(pipeline->engine->guard, HASTY_S);
}

static void wake_driver(void) {
    StandinCounts *counts = standin_controls();
    __atomic_store_n(&counts->awake, 1, __ATOMIC_RELAXED);
    while (__atomic_load_n(&counts->stalls, __ATOMIC_RELAXED) >
           __atomic_load_n(&counts->late_writes, __ATOMIC_RELAXED))
        usleep(1000);
}

/* The driver hangs in the read of `motion`'s counts or of the output, and fills that with junk when
 * it wakes. The frame before is lost with the device, so `motion` starts afresh. */
START_TEST(a_hang_loses_no_frame_and_a_late_write_spoils_none) {
    const char *stages = _i % 2 ? "blur=3,motion" : BLUR;
    set("STANDIN_DISCRETE", _i == 6 ? "1" : "0");
    NEED_STANDIN(counts);
    save_entry(stages, GRAY, (pxl_transfer)(1 + _i / 2 % 3));
    pxl_pipeline *pipeline = follow(stages, GRAY, (pxl_pipeline_options){0});
    pxl_pipeline *scalar = pipeline_for(stages, GRAY, &ON_SCALAR);
    pxl_frame output = frame_new(GRAY);
    for (uint32_t i = 0; i < 5; i++) {
        ck_assert(is_on_device(pipeline) == (i <= 2));
        if (i == 2) {
            set("STANDIN_FAULT", "stall");
            stop_being_patient(pipeline);
        }
        pxl_frame input = frame_random(GRAY, i - (i == 3));
        pxl_frame expected = run_pipeline(scalar, &input);
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
        if (i == 2)
            wake_driver();
        require_same_frames(&expected, &output, stages);
        ck_assert_double_eq_tol(pxl_pipeline_measures(pipeline)->changed,
                                i == 2 ? 0 : pxl_pipeline_measures(scalar)->changed, 1e-12);
        frame_free(&input);
        frame_free(&expected);
    }
    require_cpu_with_note(pipeline, "the driver hung");
    ck_assert_pstr_eq(pxl_pipeline_note(pipeline, 1),
                      _i % 2 ? "stages that remember earlier frames start afresh" : NULL);
    ck_assert(pxl_opencl_has_hung() && plan_of(pipeline).device_failed);
    pxl_pipeline_destroy(pipeline);
    pxl_pipeline_destroy(scalar);
    frame_free(&output);
}
END_TEST

START_TEST(a_hang_ends_every_use_of_the_driver) {
    NEED_STANDIN(counts);
    save_entry(BLUR, GRAY, PXL_TRANSFER_COPY);
    pxl_pipeline *hanging = follow(BLUR, GRAY, (pxl_pipeline_options){.overlap = true});
    pxl_pipeline *other = follow(BLUR, GRAY, (pxl_pipeline_options){0});
    pxl_pipeline *named = follow(BLUR, GRAY, ON_DEVICE), *later = NULL;
    pxl_frame in[2] = {frame_random(GRAY, 1), frame_random(GRAY, 2)}, out[2];
    REQUIRE_OK(pxl_fast_frames_alloc(hanging, &GRAY, out, 2));
    REQUIRE_OK(pxl_pipeline_submit(hanging, &in[0], &out[0]));
    set("STANDIN_FAULT", "hang");
    stop_being_patient(hanging);
    REQUIRE_OK(pxl_pipeline_submit(hanging, &in[1], &out[1]));
    for (uint32_t i = 0; i < 2; i++) {
        REQUIRE_OK(pxl_pipeline_collect(hanging));
        require_scalar_result(BLUR, &in[i], &out[i]);
    }
    require_right_frame(other, BLUR, 3);
    require_cpu_with_note(other, "the driver hung");
    REQUIRE_FAILURE(pxl_pipeline_run(named, &in[0], &out[0]), PXL_ERROR_DEVICE, "the driver hung");
    REQUIRE_FAILURE(pxl_pipeline_create(BLUR, &GRAY, &ON_DEVICE, &later), PXL_ERROR_DEVICE, "hung");
    later = follow(BLUR, GRAY, (pxl_pipeline_options){0});
    require_cpu_with_note(later, "the driver hung");
    pxl_pipeline *const all[] = {hanging, other, named, later};
    for (size_t i = 0; i < PX_COUNT(all); i++)
        pxl_pipeline_destroy(all[i]);
    pxl_fast_frames_free(out, 2);
    frame_free(&in[0]);
    frame_free(&in[1]);
}
END_TEST

START_TEST(a_hang_in_an_update_or_at_the_end_is_left_too) {
    NEED_STANDIN(counts);
    save_entry(BLUR, GRAY, PXL_TRANSFER_COPY);
    pxl_pipeline *pipeline = follow(BLUR, GRAY, (pxl_pipeline_options){0});
    set("STANDIN_FAULT", "hang");
    set("STANDIN_FAULT_AT", _i ? "release" : "build");
    stop_being_patient(pipeline);
    if (!_i) {
        REQUIRE_OK(pxl_pipeline_update(pipeline, "blur=5"));
        require_right_frame(pipeline, "blur=5", 1);
        require_cpu_with_note(pipeline, "the driver hung");
    }
    pxl_pipeline_destroy(pipeline);
    ck_assert(pxl_opencl_has_hung());
}
END_TEST

/* ---- Wrong frames ---- */

/* The scene never changes, so a device that is idle shows only by its marks. */
START_TEST(spot_checks_catch_wrong_frames_within_a_hundred) {
    const bool overlap = _i & 2;
    const char *stages = _i & 4 ? "blur=3,motion,text=a" : BLUR;
    NEED_STANDIN(counts);
    save_entry(stages, GRAY, PXL_TRANSFER_COPY);
    pxl_pipeline *pipeline = follow(stages, GRAY, (pxl_pipeline_options){.overlap = overlap});
    pxl_frame input = frame_random(GRAY, 1), output = frame_new(GRAY);
    for (uint32_t i = 0; i < 10 + 100 && is_on_device(pipeline); i++) {
        if (i == 10)
            set("STANDIN_FAULT", _i & 1 ? "idle" : "garble");
        REQUIRE_OK(pxl_pipeline_submit(pipeline, &input, &output));
        REQUIRE_OK(pxl_pipeline_collect(pipeline));
        REQUIRE(i >= 10 || is_on_device(pipeline), "a sound device is left at frame %u", i);
    }
    require_cpu_with_note(pipeline, "a spot check found");
    require_scalar_result(stages, &input, &output);
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
    frame_free(&output);
    ck_assert(counts->live_bytes == 0 && counts->live_events == 0);
}
END_TEST

START_TEST(spot_checks_leave_a_sound_device_and_its_bytes_alone) {
    static const char *const jobs[][2] = {
        {"isp:wb=auto,gain=1,text=%T,flip=v,format=i420",
         "isp:wb=auto,gain=2,text=%S,flip=v,format=i420"},
        {"format=gray,motion=9:background=4,rotate=90,normalize,stats",
         "format=gray,motion=99:background=9,rotate=90,normalize,stats"}};
    const char *const *job = jobs[_i];
    const pxl_desc desc = desc_of(_i ? PXL_FORMAT_YUYV : PXL_FORMAT_RGGB8, 48, 40);
    NEED_STANDIN(counts);
    save_entry(job[0], desc, PXL_TRANSFER_COPY);
    pxl_pipeline *both[] = {follow(job[0], desc, (pxl_pipeline_options){0}),
                            pipeline_for(job[0], desc, &ON_SCALAR)};
    for (uint32_t i = 0; i < 2 * PX_SPOT_MOST_FRAMES + 20; i++) {
        pxl_frame input = frame_random(desc, i), got[2];
        input.wall_clock_ns = (i + 1) * INT64_C(400000000);
        for (size_t way = 0; way < 2; way++) {
            if (i == PX_SPOT_MOST_FRAMES + 10)
                REQUIRE_OK(pxl_pipeline_update(both[way], job[1]));
            got[way] = run_pipeline(both[way], &input);
        }
        require_same_frames(&got[1], &got[0], job[0]);
        REQUIRE(px_hash_results(0, &got[0], pxl_pipeline_measures(both[0])) ==
                    px_hash_results(0, &got[1], pxl_pipeline_measures(both[1])),
                "the measures of frame %u differ", i);
        frame_free(&input);
        frame_free(&got[0]);
        frame_free(&got[1]);
    }
    ck_assert(is_on_device(both[0]));
    pxl_pipeline_destroy(both[0]);
    pxl_pipeline_destroy(both[1]);
}
END_TEST

/* Frames take the device 1,000 ns. Gives the number of comparisons in 10,000 of them. */
static int64_t count_comparisons(int64_t cost_ns, bool is_costly) {
    PxSpotPace pace = {.cost_ns = cost_ns, .is_costly = is_costly};
    int64_t count = 0;
    for (uint32_t frame = 0; frame < 10000; frame++) {
        pace.frames++;
        pace.device_ns += 1000;
        if (px_spot_is_due(&pace)) {
            pace = (PxSpotPace){.cost_ns = cost_ns, .is_costly = is_costly};
            count++;
        }
    }
    return count;
}

START_TEST(spot_checks_keep_to_their_share_of_the_time) {
    for (int64_t cost_ns = 1; cost_ns < 900; cost_ns *= 3) {
        ck_assert_int_lt(count_comparisons(cost_ns, false) * cost_ns, 10000 * 1000 / 100);
        ck_assert_int_gt(count_comparisons(cost_ns, false), 100);
    }
    ck_assert_int_gt(count_comparisons(5000, false), 100);
    ck_assert_int_eq(count_comparisons(5000, true), 10);
}
END_TEST

/* ---- Deaths ---- */

/* Runs the job in a child, which has no handler. `fault` begins after its first frame, or at
 * `place`; with none it is killed between frames. Gives how it ended. */
static int live_and_die(const char *fault, const char *place) {
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        (void)signal(SIGSEGV, SIG_DFL);
        if (place) {
            set("STANDIN_FAULT", fault);
            set("STANDIN_FAULT_AT", place);
        }
        pxl_pipeline *pipeline = follow(BLUR, GRAY, (pxl_pipeline_options){0});
        require_right_frame(pipeline, BLUR, 1);
        if (!is_on_device(pipeline))
            _exit(0);
        if (!fault)
            (void)raise(SIGKILL);
        set("STANDIN_FAULT", fault ? fault : "");
        require_right_frame(pipeline, BLUR, 2);
        _exit(0);
    }
    int how = 0;
    ck_assert_int_eq(waitpid(child, &how, 0), child);
    return how;
}

/* A driver does not survive a fork, so only a child may look for it. */
static bool prepare_children(void) {
    const pid_t child = fork();
    if (child == 0)
        _exit(open_standin() == NULL);
    int how = 0;
    cache = name_standin();
    save_entry(BLUR, GRAY, PXL_TRANSFER_COPY);
    return waitpid(child, &how, 0) == child && how == 0;
}

START_TEST(after_a_death_in_the_driver_the_cpu_runs_the_job_until_it_is_tuned_again) {
    static const char *const deaths[][2] = {
        {"crash", "platform"}, {"exit", "platform"}, {"crash", "build"}, {"vanish", NULL}};
    if (!prepare_children())
        SKIP_MISSING("PoCL");
    ck_assert_int_ne(live_and_die(deaths[_i][0], deaths[_i][1]), 0);
    for (uint32_t start = 0; start < 2; start++) {
        pxl_pipeline *pipeline = follow(BLUR, GRAY, (pxl_pipeline_options){.tune = start});
        require_right_frame(pipeline, BLUR, 1);
        require_cpu_with_note(pipeline, "until it is tuned again");
        ck_assert(!px_cl_is_loaded());
        pxl_pipeline_destroy(pipeline);
    }
    save_entry(BLUR, GRAY, PXL_TRANSFER_COPY);
    pxl_pipeline *pipeline = follow(BLUR, GRAY, (pxl_pipeline_options){0});
    ck_assert(is_on_device(pipeline) && !pxl_pipeline_note(pipeline, 0));
    pxl_pipeline_destroy(pipeline);
}
END_TEST

static pxl_status run_job_that_tunes(void) {
    const pxl_job_options options = {
        .inputs = (const char *[]){"test:bars"},
        .input_count = 1,
        .source = {.format = GRAY.format, .width = GRAY.width, .height = GRAY.height},
        .outputs = &(pxl_job_output){.name = "null:", .stages = BLUR},
        .output_count = 1,
        .frames = 2,
        .pipeline = {.tune = true, .profile = profile}};
    pxl_job *job = NULL;
    PX_TRY(pxl_job_create(&options, &job));
    const pxl_status status = pxl_job_run(job);
    pxl_job_destroy(job);
    return status;
}

START_TEST(a_job_that_would_tune_itself_dies_only_once) {
    if (!prepare_children())
        SKIP_MISSING("PoCL");
    set("STANDIN_FAULT", "vanish");
    set("STANDIN_FAULT_AT", "platform");
    if (fork() == 0)
        _exit(run_job_that_tunes() == PXL_OK ? 0 : 2);
    int how = 0;
    ck_assert(wait(&how) > 0 && WIFEXITED(how) && WEXITSTATUS(how) == 1);
    REQUIRE_OK(run_job_that_tunes());
    ck_assert(!px_cl_is_loaded());
}
END_TEST

/* A record has the hash of the boot's identity in its second eight bytes. */
static void pretend_another_boot(void) {
    const Path folder = path_in(&cache, "pixlane/runs");
    struct dirent **entries = NULL;
    const int count = scandir(folder.text, &entries, NULL, alphasort);
    ck_assert_int_eq(count, 3);
    const Path path = path_in(&folder, entries[2]->d_name);
    size_t bytes = 0;
    uint8_t *record = read_file(path.text, &bytes);
    record[8] ^= 1;
    write_file(path.text, record, bytes);
    free(record);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
}

START_TEST(neither_a_kill_nor_a_power_cut_is_the_drivers_fault) {
    if (!prepare_children())
        SKIP_MISSING("PoCL");
    for (uint32_t run = 0; run < 2; run++) {
        ck_assert_int_ne(live_and_die(_i ? "vanish" : NULL, NULL), 0);
        if (_i)
            pretend_another_boot();
    }
    pxl_pipeline *pipeline = follow(BLUR, GRAY, (pxl_pipeline_options){0});
    ck_assert(is_on_device(pipeline) && !pxl_pipeline_note(pipeline, 0));
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(the_cpu_takes_over_an_overlay_whose_file_is_gone) {
    NEED_STANDIN(counts);
    const Path folder = temp_folder(), path = path_in(&folder, "logo.pgm");
    const char *stages = FORMATTED("overlay=%s:at=3/2:opacity=0.6", path.text);
    write_file(path.text, "P5 2 2 255 abcd", 15);
    pxl_frame input = frame_random(GRAY, 1), expected = run_chain(stages, &input, &ON_SCALAR);
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create_chosen(stages, GRAY, (pxl_pipeline_options){0}, (PxChoice){.opencl = true},
                             true, &pipeline));
    ck_assert_int_eq(unlink(path.text), 0);
    REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
    for (uint32_t i = 0; i < 120; i++) { /* enough for a spot check, which plans once more */
        ck_assert(is_on_device(pipeline) == (i <= 110));
        if (i == 110)
            set("STANDIN_FAULT", "refuse");
        pxl_frame got = run_pipeline(pipeline, &input);
        require_same_frames(&expected, &got, stages);
        frame_free(&got);
    }
    pxl_pipeline_destroy(pipeline);
    frame_free(&expected);
    frame_free(&input);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("takeover");
    TCase *cases = tcase_create("takeover");
    tcase_add_loop_test(cases, a_hang_loses_no_frame_and_a_late_write_spoils_none, 0, 7);
    tcase_add_test(cases, the_cpu_takes_over_an_overlay_whose_file_is_gone);
    tcase_add_test(cases, a_hang_ends_every_use_of_the_driver);
    tcase_add_loop_test(cases, a_hang_in_an_update_or_at_the_end_is_left_too, 0, 2);
    tcase_add_loop_test(cases, spot_checks_catch_wrong_frames_within_a_hundred, 0, 6);
    tcase_add_loop_test(cases, spot_checks_leave_a_sound_device_and_its_bytes_alone, 0, 2);
    tcase_add_test(cases, spot_checks_keep_to_their_share_of_the_time);
    tcase_add_loop_test(
        cases, after_a_death_in_the_driver_the_cpu_runs_the_job_until_it_is_tuned_again, 0, 4);
    tcase_add_test(cases, a_job_that_would_tune_itself_dies_only_once);
    tcase_add_loop_test(cases, neither_a_kill_nor_a_power_cut_is_the_drivers_fault, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
