/* State planes and constant planes, through an invented stage that uses all that they offer. */
#include "base/cpu_features.h"
#include "engine/state.h"
#include "on_standin.h"
#include "ops/picture.h"

enum { WIDTH = 70, HEIGHT = 37, STRIDE = 77 };

static const pxl_desc GRAY = {PXL_FORMAT_GRAY, WIDTH, HEIGHT};

/* ---- The stage ---- */

/* `peek` reads the last frame's first state at (-1, -1). `trail` reads that, the second state, and
 * the still picture at (1, -1), and writes both states and the output. */
static void peek_row(const PxRows *rows) {
    memcpy(rows->out[0], rows->in[0] - 1, rows->count);
}

static void trail_row(const PxRows *rows) {
    const bool first = rows->node->value[0] != 0;
    for (size_t x = 0; x < rows->count; x++) {
        const uint32_t p = rows->in[0][x], corner = rows->in[1][x];
        const uint32_t old = rows->in[2][2 * x] + 256U * rows->in[2][2 * x + 1];
        const uint32_t sum = first ? p * 200 : old * 3 + p;
        rows->out[0][x] = (uint8_t)((old >> 4) + corner + rows->in[3][x + 1] + 7U * first);
        rows->out[1][x] = (uint8_t)(p ^ corner);
        rows->out[2][2 * x] = (uint8_t)sum;
        rows->out[2][2 * x + 1] = (uint8_t)(sum >> 8);
    }
}

#define TRAIL(later_sum)                                                      \
    "const int p = IN(0, 0, 0), corner = IN(1, 0, 0), old = IN16(2, 0, 0);\n" \
    "const int sum = VALUE_0 ? p * 200 : " later_sum ";\n"                    \
    "OUT(0, 0, 0, (old >> 4) + corner + IN(3, 0, 1) + 7 * VALUE_0);\n"        \
    "OUT(1, 0, 0, p ^ corner);\nOUT16(2, 0, 0, sum);\n"

static PxGenerated peek_source = {"OUT(0, 0, 0, IN(0, 0, -1));\n"};
static PxGenerated trail_source = {TRAIL("old * 3 + p"), .values = 1};
static PxVariant best_variants[2];
static const PxKernel peek_kernel = {
    "peek", {PXL_BACKEND_SCALAR, 1, peek_row}, {&best_variants[0]}, .generated = &peek_source};
static const PxKernel trail_kernel = {
    "trail", {PXL_BACKEND_SCALAR, 1, trail_row}, {&best_variants[1]}, .generated = &trail_source};

static uint8_t still[HEIGHT][STRIDE];
static bool still_is_bottom_up;

static const uint8_t *still_row(uint32_t y) {
    return still[still_is_bottom_up ? HEIGHT - 1 - y : y];
}

static pxl_status plan_trail(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    const uint32_t width = picture->desc.width, height = picture->desc.height;
    px_state_means(graph, (uint64_t)px_whole(&values[0], 0));
    const PxView first = px_read_state(graph, 0, width, height);
    const PxView second = px_read_state(graph, PX_MAX_STATE_PLANES - 1, 2 * width, height);
    const PxNode *peek = px_add_filter(graph, &peek_kernel, first, 1);
    PxNode *node = px_add_node(graph, &trail_kernel, width, height);
    px_read(node, picture->view[0], 8);
    px_read(node, px_view_of(peek->out[0]), 8);
    px_read(node, second, 16);
    px_read_window(node,
                   px_constant_plane(graph, still_row(0), width, height,
                                     still_is_bottom_up ? -STRIDE : STRIDE),
                   1);
    picture->view[0] = px_write(graph, node, 8);
    px_write_state(graph, node, 8, px_read_state(graph, 0, width, height));
    px_write_state(graph, node, 16, second);
    px_flag_first_frame(graph, node, 0);
    return PXL_OK;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__typeof__(px_op) __real_px_op, __wrap_px_op;

const PxOp *__wrap_px_op(uint32_t index) {
    static const PxParam meaning = {"meaning", "", "0", .max = 9, .step = 1};
    static const PxOp trail = {"trail", "", &meaning, 1, 0, plan_trail};
    return index == 0 ? &trail : __real_px_op(index - 1);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* ---- What it must give ---- */

static struct Oracle {
    bool has_state;
    uint8_t first[HEIGHT][WIDTH];
    uint16_t second[HEIGHT][WIDTH];
} oracle;

static uint64_t frames_made;

static void set_up(void) {
    best_variants[0] = (PxVariant){px_best_cpu_backend(), 16, peek_row};
    best_variants[1] = (PxVariant){px_best_cpu_backend(), 16, trail_row};
    Random random = {5};
    for (size_t i = 0; i < sizeof still; i++)
        still[i / STRIDE][i % STRIDE] = (uint8_t)random_next(&random);
}

/* `after` is the rest of the chain. */
static void require_result(const pxl_frame *input, const pxl_frame *got, const char *after) {
    const struct Oracle old = oracle;
    pxl_frame trailed = frame_new(GRAY);
    for (uint32_t y = 0; y < HEIGHT; y++) {
        for (uint32_t x = 0; x < WIDTH; x++) {
            const uint32_t up = y ? y - 1 : 1, p = frame_row(input, 0, y)[x];
            const uint32_t corner = old.first[up][x ? x - 1 : 1], sum = old.second[y][x];
            const uint32_t behind = still_row(up)[x + 1 < WIDTH ? x + 1 : x - 1];
            frame_row(&trailed, 0, y)[x] =
                (uint8_t)(sum / 16 + corner + behind + (old.has_state ? 0 : 7));
            oracle.first[y][x] = (uint8_t)(p ^ corner);
            oracle.second[y][x] = (uint16_t)(old.has_state ? sum * 3 + p : p * 200);
        }
    }
    oracle.has_state = true;
    require_scalar_result(after, &trailed, got);
    frame_free(&trailed);
}

static void start_afresh(void) {
    oracle = (struct Oracle){0};
}

static void require_frames(pxl_pipeline *pipeline, uint32_t count, const char *after) {
    for (uint32_t i = 0; i < count; i++) {
        pxl_frame input = frame_random(GRAY, ++frames_made);
        pxl_frame output = run_pipeline(pipeline, &input);
        require_result(&input, &output, after);
        frame_free(&input);
        frame_free(&output);
    }
}

static pxl_pipeline *on_device(const char *stages, PxChoice choice, pxl_pipeline_options options) {
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create_chosen(stages, GRAY, options, choice, true, &pipeline));
    REQUIRE(plan_of(pipeline).device, "%s", pxl_pipeline_note(pipeline, 0));
    return pipeline;
}

static void require_takeover(pxl_pipeline *pipeline, bool afresh) {
    ck_assert(plan_of(pipeline).device_failed && pxl_pipeline_note(pipeline, 0));
    ck_assert_pstr_eq(pxl_pipeline_note(pipeline, 1),
                      afresh ? "stages that remember earlier frames start afresh" : NULL);
    require_frames(pipeline, 2, "");
    pxl_pipeline_destroy(pipeline);
}

/* ---- Tests ---- */

START_TEST(any_threads_and_any_later_stage_see_the_same_state) {
    static const char *const chains[] = {
        "", "blur=5", "flip=v,median=3", "crop=9x5+3+20", "blur=3,rotate=90", "normalize"};
    for (uint32_t i = 0; i < 4 * PX_COUNT(chains); i++) {
        const char *after = chains[i / 4];
        still_is_bottom_up = i % 2;
        const pxl_pipeline_options options = {PXL_BACKEND_CPU, .threads = 1 + i % 4 * 2,
                                              .strip_rows = 1 + i % 3 * 4};
        pxl_pipeline *pipeline =
            pipeline_for(FORMATTED("trail%s%s", *after ? "," : "", after), GRAY, &options);
        start_afresh();
        require_frames(pipeline, 4, after);
        pxl_pipeline_destroy(pipeline);
    }
}
END_TEST

START_TEST(only_frames_travel_and_nothing_is_allocated) {
    NEED_STANDIN(counts);
    still_is_bottom_up = _i;
    const PxChoice choice = {.cl = {.item_pixels = _i ? 8 : 1, .tiles = _i}};
    pxl_pipeline *pipeline = on_device("trail", choice, (pxl_pipeline_options){.batch = 3});
    require_frames(pipeline, 1, "");
    pxl_frame in[3], out[3];
    for (size_t i = 0; i < 3; i++) {
        in[i] = frame_random(GRAY, ++frames_made);
        out[i] = frame_new(GRAY);
    }
    const StandinCounts before = *counts;
    allocations_watch(0);
    REQUIRE_OK(pxl_pipeline_run_batch(pipeline, in, out, 3));
    ck_assert_uint_eq(allocations_stop().calls, 0);
    ck_assert_int_eq(counts->copied_bytes - before.copied_bytes, (int64_t)3 * 2 * WIDTH * HEIGHT);
    ck_assert_int_eq(counts->buffers, before.buffers);
    for (size_t i = 0; i < 3; i++) {
        require_result(&in[i], &out[i], "");
        frame_free(&in[i]);
        frame_free(&out[i]);
    }
    require_frames(pipeline, 3 * PX_SPOT_MOST_FRAMES, "");
    ck_assert(pipeline->engine->spot.turn >= 3 && plan_of(pipeline).device);
    pxl_pipeline_destroy(pipeline);
    ck_assert_int_eq(counts->live_bytes, 0);
}
END_TEST

START_TEST(an_update_keeps_state_unless_it_changes_its_meaning) {
    static const char *const same = "trail,crop=70x37+0+0";
    NEED_STANDIN(counts);
    const pxl_pipeline_options options = {PXL_BACKEND_CPU};
    pxl_pipeline *pipeline =
        _i ? on_device(same, (PxChoice){0}, options) : pipeline_for(same, GRAY, &options);
    require_frames(pipeline, 2, "");
    REQUIRE_OK(pxl_pipeline_update(pipeline, same));
    require_frames(pipeline, 1, "");
    /* Neither an update that is refused, nor one that no frame sees, changes anything. */
    ck_assert(pxl_pipeline_update(pipeline, "trail=1,crop=8x8+0+0") != PXL_OK);
    REQUIRE_OK(pxl_pipeline_update(pipeline, "trail=1,crop=70x37+0+0"));
    REQUIRE_OK(pxl_pipeline_update(pipeline, same));
    require_frames(pipeline, 1, "");

    REQUIRE_OK(pxl_pipeline_update(pipeline, "trail=1,crop=70x37+0+0"));
    start_afresh();
    require_frames(pipeline, 2, "");
    ck_assert_int_eq(plan_of(pipeline).device != NULL, _i);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(state_outlives_the_growth_of_its_memory) {
    NEED_STANDIN(counts);
    const char *const sizes[] = {"crop=70x10+0+0,motion=0,crop=70x8+0+0",
                                 "crop=70x37+0+0,motion=0,crop=70x8+0+0"};
    pxl_pipeline *pipeline = pipeline_for(sizes[0], GRAY, _i ? &ON_DEVICE : &ON_SCALAR);
    pxl_frame input = frame_new(GRAY), output = frame_new(*pxl_pipeline_output(pipeline));
    frame_fill(&input, 9);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    REQUIRE_OK(pxl_pipeline_update(pipeline, sizes[1]));
    REQUIRE_OK(pxl_pipeline_update(pipeline, sizes[0]));
    memset(frame_row(&input, 0, 5), 10, WIDTH);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    ck_assert_double_eq_tol(pxl_pipeline_measures(pipeline)->changed, 0.1, 1e-12);
    /* A frame of the other size starts afresh. */
    REQUIRE_OK(pxl_pipeline_update(pipeline, sizes[1]));
    frame_fill(&input, 20);
    REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    ck_assert(pxl_pipeline_measures(pipeline)->changed == 0);
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
    frame_free(&output);
}
END_TEST

START_TEST(state_crosses_a_cut_either_way) {
    NEED_STANDIN(counts);
    set("STANDIN_FAULT", "build");
    set("STANDIN_FAULT_KERNEL", _i ? "peek" : "trail");
    const PxChoice choice = {.cut = _i ? PX_CUT_CPU_FIRST : PX_CUT_GPU_FIRST};
    pxl_pipeline *pipeline = on_device("trail", choice, (pxl_pipeline_options){0});
    ck_assert(pipeline->engine->current->cpu);
    require_frames(pipeline, PX_SPOT_MOST_FRAMES, "");
    ck_assert(pipeline->engine->spot.turn > 0 && plan_of(pipeline).device);
    /* It is on the host, where not even a hang can take it. */
    REQUIRE_OK(px_guard_create((PxGuardOptions){0.05}, &pipeline->engine->guard));
    set("STANDIN_FAULT", "hang");
    set("STANDIN_FAULT_KERNEL", _i ? "trail" : "peek");
    require_frames(pipeline, 1, "");
    require_takeover(pipeline, false);
}
END_TEST

START_TEST(after_an_error_the_cpu_goes_on_from_the_devices_state) {
    NEED_STANDIN(counts);
    pxl_pipeline *pipeline = on_device("trail", (PxChoice){0}, (pxl_pipeline_options){0});
    require_frames(pipeline, (uint32_t)_i / 2 * 3, "");
    set("STANDIN_FAULT", _i % 2 ? "late" : "refuse");
    require_frames(pipeline, 1, "");
    require_takeover(pipeline, false);
}
END_TEST

START_TEST(state_that_cannot_be_read_back_starts_afresh) {
    NEED_STANDIN(counts);
    pxl_pipeline *pipeline = on_device("trail", (PxChoice){0}, (pxl_pipeline_options){0});
    require_frames(pipeline, 3, "");
    REQUIRE_OK(px_guard_create((PxGuardOptions){_i ? 600 : 0.05}, &pipeline->engine->guard));
    set("STANDIN_FAULT", _i ? "reset" : "hang");
    start_afresh();
    require_frames(pipeline, 1, "");
    require_takeover(pipeline, true);
}
END_TEST

/* In these two, each frame is right for the state that it was given. */
START_TEST(a_program_that_spoils_only_the_state_is_not_trusted) {
    NEED_STANDIN(counts);
    trail_source.statements = TRAIL("old * 3");
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create("trail", &GRAY, &ON_DEVICE, &pipeline), PXL_ERROR_DEVICE,
                    "wrong pixels");
}
END_TEST

START_TEST(a_spot_check_sees_spoilt_state_and_drops_it) {
    NEED_STANDIN(counts);
    /* The state of a second frame, which is all that a program's check sees, is still right. */
    trail_source.statements = TRAIL("old * 3 + p + (old % 200 != 0)");
    pxl_pipeline *pipeline = on_device("trail", (PxChoice){0}, (pxl_pipeline_options){0});
    pxl_frame input = frame_random(GRAY, 1), output = frame_new(GRAY);
    for (uint32_t i = 0; i < PX_SPOT_MOST_FRAMES && plan_of(pipeline).device; i++)
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &output));
    require_result(&input, &output, "");
    require_takeover(pipeline, true);
    frame_free(&input);
    frame_free(&output);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("state");
    TCase *cases = tcase_create("state");
    tcase_add_checked_fixture(cases, set_up, NULL);
    tcase_add_test(cases, any_threads_and_any_later_stage_see_the_same_state);
    tcase_add_loop_test(cases, only_frames_travel_and_nothing_is_allocated, 0, 2);
    tcase_add_loop_test(cases, an_update_keeps_state_unless_it_changes_its_meaning, 0, 2);
    tcase_add_loop_test(cases, state_outlives_the_growth_of_its_memory, 0, 2);
    tcase_add_loop_test(cases, state_crosses_a_cut_either_way, 0, 2);
    tcase_add_loop_test(cases, after_an_error_the_cpu_goes_on_from_the_devices_state, 0, 4);
    tcase_add_loop_test(cases, state_that_cannot_be_read_back_starts_afresh, 0, 2);
    tcase_add_test(cases, a_program_that_spoils_only_the_state_is_not_trusted);
    tcase_add_test(cases, a_spot_check_sees_spoilt_state_and_drops_it);
    suite_add_tcase(suite, cases);
    return suite;
}
