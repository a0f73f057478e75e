/* Stages that remember or measure count each frame once, however it reaches them. */
#include "engine/state.h"
#include "on_standin.h"

enum { FRAMES = 6, BATCH = 2, FAILING_FRAME = 3 };

/* The last stage is a barrier, so the hooks have run by the time that its kernel fails. */
static const char CHAIN[] = "isp,format=gray,motion=40,stats,rotate=90";
static const pxl_desc MOSAIC = {PXL_FORMAT_RGGB8, 32, 16};

typedef enum Manner { SINGLY, IN_BATCHES, OVERLAPPED, MANNERS } Manner;

/* The light changes with each frame, so a balance that moved twice or not at all would show. */
static pxl_frame tinted_frame(uint32_t index) {
    pxl_frame frame = frame_random(MOSAIC, index);
    for (uint32_t y = index % 2; y < MOSAIC.height; y += 2)
        for (uint32_t x = index % 2; x < MOSAIC.width; x += 2)
            frame.data[0][(ptrdiff_t)y * frame.stride[0] + x] /= 2;
    return frame;
}

static void run_pair(pxl_pipeline *pipeline, Manner manner, const pxl_frame *in, pxl_frame *out) {
    if (manner == IN_BATCHES)
        REQUIRE_OK(pxl_pipeline_run_batch(pipeline, in, out, BATCH));
    for (uint32_t i = 0; manner == SINGLY && i < BATCH; i++)
        REQUIRE_OK(pxl_pipeline_run(pipeline, &in[i], &out[i]));
    for (uint32_t i = 0; manner == OVERLAPPED && i < BATCH; i++)
        REQUIRE_OK(pxl_pipeline_submit(pipeline, &in[i], &out[i]));
    for (uint32_t i = 0; manner == OVERLAPPED && i < BATCH; i++)
        REQUIRE_OK(pxl_pipeline_collect(pipeline));
}

static void require_stream(pxl_pipeline *pipeline, Manner manner, bool fails) {
    pxl_pipeline *scalar = pipeline_for(CHAIN, MOSAIC, &ON_SCALAR);
    const pxl_desc result = *pxl_pipeline_output(scalar);
    for (uint32_t first = 0; first < FRAMES; first += BATCH) {
        pxl_frame in[BATCH] = {tinted_frame(first), tinted_frame(first + 1)};
        pxl_frame out[BATCH] = {frame_new(result), frame_new(result)};
        run_pair(pipeline, manner, in, out);
        for (uint32_t i = 0; i < BATCH; i++) {
            pxl_frame expected = run_pipeline(scalar, &in[i]);
            require_same_frames(&expected, &out[i], CHAIN);
            frame_free(&expected);
            frame_free(&in[i]);
            frame_free(&out[i]);
        }
        const pxl_measures *got = pxl_pipeline_measures(pipeline);
        const pxl_measures *wanted = pxl_pipeline_measures(scalar);
        ck_assert(wanted->changed > 0 && got->changed == wanted->changed);
        ck_assert(wanted->mean > 0 && got->mean == wanted->mean);
        ck_assert_mem_eq(got->histogram, wanted->histogram, sizeof got->histogram);
        ck_assert_int_eq(plan_of(pipeline).backend == PXL_BACKEND_OPENCL,
                         !fails || first + BATCH <= FAILING_FRAME);
    }
    pxl_pipeline_destroy(scalar);
    pxl_pipeline_destroy(pipeline);
}

START_TEST(each_frame_counts_once_even_if_it_is_redone) {
    static const char *const faults[] = {"", "refuse", "late"};
    const Manner manner = (Manner)(_i % MANNERS);
    NEED_STANDIN(counts);
    const pxl_pipeline_options options = {.batch = manner == IN_BATCHES ? BATCH : 0,
                                          .overlap = manner == OVERLAPPED};
    pxl_pipeline *pipeline = NULL;
    REQUIRE_OK(create_chosen(CHAIN, MOSAIC, options, (PxChoice){0}, true, &pipeline));
    set("STANDIN_FAULT", faults[_i / MANNERS]);
    set("STANDIN_FAULT_KERNEL", "transpose");
    set("STANDIN_FAULT_AFTER", "3");
    require_stream(pipeline, manner, _i >= MANNERS);
}
END_TEST

START_TEST(each_frame_counts_once_across_a_cut) {
    NEED_STANDIN(counts);
    set("STANDIN_FAULT", "build");
    set("STANDIN_FAULT_KERNEL", "histogram");
    pxl_pipeline *pipeline = NULL;
    const PxChoice choice = {.cut = _i ? PX_CUT_CPU_FIRST : PX_CUT_GPU_FIRST};
    REQUIRE_OK(create_chosen(CHAIN, MOSAIC, ON_DEVICE, choice, true, &pipeline));
    ck_assert(pipeline->engine->current->cpu && pipeline->engine->current->cl);
    set("STANDIN_FAULT", "late");
    set("STANDIN_FAULT_KERNEL", _i ? "transpose" : "changes");
    set("STANDIN_FAULT_AFTER", "3");
    require_stream(pipeline, SINGLY, true);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("hooks");
    TCase *cases = tcase_create("hooks");
    tcase_add_loop_test(cases, each_frame_counts_once_even_if_it_is_redone, 0, 3 * MANNERS);
    tcase_add_loop_test(cases, each_frame_counts_once_across_a_cut, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
