/* undistort and warp as stages: exact cases, wild ones, updates and refusals. */
#include <math.h>
#include <string.h>

#include "examples.h"

static void require_same_result(const char *stages, const char *other, pxl_desc desc) {
    pxl_frame input = frame_random(desc, 1);
    pxl_frame got = run_chain_everywhere(stages, &input), expected = run_chain(other, &input, NULL);
    require_same_frames(&expected, &got, stages);
    frame_free(&expected);
    frame_free(&got);
    frame_free(&input);
}

START_TEST(whole_pixel_moves_lose_nothing) {
    const pxl_format formats[] = {PXL_FORMAT_GRAY, PXL_FORMAT_BGRA, PXL_FORMAT_RGB565,
                                  PXL_FORMAT_NV12};
    for (size_t i = 0; i < PX_COUNT(formats); i++) {
        pxl_desc desc = desc_of(formats[i], 70, 38);
        desc.siting_x = PXL_SITING_CENTRE;
        require_same_result("undistort=50/50/30/20:k=0", "", desc);
        require_same_result("warp=turn=180", "rotate=180", desc);
        require_same_result("warp=38x70:turn=90", "rotate=90", desc);
        require_same_result("warp=corners=70/0/0/0/0/38/70/38", "flip=h", desc);
        require_same_result("warp=20x10:corners=4/6/24/6/24/16/4/16", "crop=20x10+4+6", desc);
    }
}
END_TEST

START_TEST(packed_formats_move_as_their_planes_do) {
    const char *lens = examples[1].stages;
    require_same_result(lens, FORMATTED("format=i422,%s,format=yuyv", lens),
                        desc_of(PXL_FORMAT_YUYV, 142, 83));
    require_same_result(FORMATTED("%s:fill=102030", lens),
                        FORMATTED("format=bgra,%s:fill=102030,format=rgb24", lens),
                        desc_of(PXL_FORMAT_RGB24, 141, 83));
}
END_TEST

START_TEST(either_of_two_joined_stages_names_the_fill_and_the_filter) {
    require_same_result("undistort=50/50/30/20:k=0.4:fill=ff8000:filter=nearest,warp=turn=20",
                        "undistort=50/50/30/20:k=0.4,warp=turn=20:fill=ff8000:filter=nearest",
                        desc_of(PXL_FORMAT_RGB24, 60, 40));
}
END_TEST

/* Beyond 1.05 focal lengths this polynomial turns back, and at 1.83 it shows the centre again. */
START_TEST(a_view_past_the_corrected_frame_shows_no_ghost) {
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 64, 48));
    frame_fill(&input, 255);
    pxl_frame output =
        run_chain_everywhere("undistort=60/60/32/24:k=-0.3,warp=260x2:turn=0", &input);
    for (uint32_t x = 0; x < 260; x++) {
        const uint8_t level = frame_row(&output, 0, 0)[x];
        REQUIRE(x < 66 || x > 194 ? level == 0 : x < 97 || x > 163 || level == 255, "column %u", x);
    }
    frame_free(&output);
    frame_free(&input);
}
END_TEST

static void run_between_guard_pages(const char *stages, pxl_pipeline_options options) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    for (uint32_t layout = 0; layout < 4; layout++) {
        const pxl_desc desc = desc_of(PXL_FORMAT_I420, layout == 3 ? 1 : 45, layout == 3 ? 1 : 35);
        pxl_frame input = frame_guarded(desc, (Layout){0, layout == 2, layout == 1});
        frame_fill_random(&input, layout);
        options.backend = PXL_BACKEND_SCALAR;
        pxl_frame expected = run_chain(stages, &input, &options);
        for (uint32_t i = 1; i < count; i++) {
            options.backend = backends[i];
            pxl_frame got = run_chain(stages, &input, &options);
            require_same_frames(&expected, &got, stages);
            frame_free(&got);
        }
        frame_free(&expected);
        frame_free(&input);
    }
}

START_TEST(no_position_reads_outside_the_frame) {
    static const char *const wild[] = {
        "undistort=0.001/1e6/-1e6/1e6:k=1e6/-1e6/1e6/1e6/1e6/-1e6/1e6/1e6:zoom=0.01",
        "undistort=20/20/22/17:k=0/0/0/0/0/-1", /* the divisor reaches 0 */
        "undistort=3/3/22/17:k=-9/9/-9/9:model=fisheye:zoom=100",
        "warp=corners=-1e6/-1e6/1e6/-1e6/1e6/1e6/-1e6/1e6",
        "warp=corners=22/0/22.01/0/1e6/1e6/-1e6/1e6",
        "warp=90x70:corners=-1/-1/46/-1/46/36/-1/36",
        "warp=24x20:corners=-1/-1/46/-1/46/36/-1/36"};
    for (size_t i = 0; i < PX_COUNT(wild); i++)
        run_between_guard_pages(wild[i], (pxl_pipeline_options){0});

    static const float places[] = {-INFINITY, -3e38F, -32769, -1,     -0.99F, 0,       17.5F,
                                   33.99F,    34,     44,     44.01F, 65536,  1048576, INFINITY};
    static struct {
        uint8_t header[NPY_HEADER_BYTES];
        float at[21 * 19 * 2];
    } map;
    write_npy_header(map.header, "(21, 19, 2)");
    Random random = {8};
    for (size_t i = 0; i < PX_COUNT(map.at); i++)
        map.at[i] = RANDOM_ITEM(&random, places);
    const pxl_supplied_file file = {"wild", NULL, &map, sizeof map};
    run_between_guard_pages("warp=map=wild",
                            (pxl_pipeline_options){.supplied = &file, .supplied_count = 1});
}
END_TEST

START_TEST(an_update_equals_a_new_pipeline_and_allocates_nothing) {
    static const char *const updates[] = {"turn=31.5", "corners=9/4/150/-8/170/80/0/95", "turn=-2"};
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_NV12, 160, 90), 2);
    pxl_pipeline *pipeline =
        pipeline_for(FORMATTED("%s,warp=turn=0", examples[0].stages), input.desc, NULL);
    for (size_t i = 0; i < PX_COUNT(updates); i++) {
        const char *stages = FORMATTED("%s,warp=%s", examples[0].stages, updates[i]);
        allocations_watch(0);
        REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
        ck_assert_uint_eq(allocations_stop().calls, 0);
        pxl_frame got = run_pipeline(pipeline, &input), expected = run_chain(stages, &input, NULL);
        require_same_frames(&expected, &got, stages);
        frame_free(&expected);
        frame_free(&got);
    }
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
}
END_TEST

START_TEST(uncached_input_is_read_once_by_a_copy) {
    pxl_pipeline *pipeline = pipeline_for("warp=turn=5", desc_of(PXL_FORMAT_GRAY, 64, 48),
                                          &(pxl_pipeline_options){.copy_input = true});
    pxl_step step;
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    ck_assert(pxl_pipeline_step(pipeline, 0, &step) && plan.passes == 2);
    ck_assert_str_eq(step.kernel, "copy");
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(refusals_name_the_cause) {
    static const char *const cases[][2] = {
        {"warp=64x48", "exactly one of turn, corners and map"},
        {"warp=turn=1:corners=0/0/9/0/9/9/0/9", "exactly one"},
        {"warp=corners=0/0/5/5/9/9/0/9", "corners 1, 2 and 3 lie on one line"},
        {"warp=corners=0/0/9/0/9/0/0/9", "lie on one line"},
        {"warp=corners=0/0/9/0/0/9/9/9", "crosses itself"},
        {"warp=corners=0/0/9/0/2/2/0/9", "has a dent"},
        {"warp=corners=0/0/9/0", "X/Y/X/Y/X/Y/X/Y"},
        {"warp=64x48:map=ripple", "ripple is a map for 70x50"},
        {"undistort=50/50/30/20", "coefficients are missing"},
        {"undistort=0/50/30/20:k=0.1", "focal lengths"},
        {"undistort=50/50/30/20:k=1/2/3/4/5:model=fisheye", "four coefficients, not 5"},
        {"undistort=50/50/30/20:k=1/2/3/4/5/6/7/8/9", "K1/K2"},
        {"undistort=@ripple:k=1", "leave k out"},
        {"undistort=@ripple", "not plain text"}};
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 64, 48);
    const pxl_pipeline_options options = with_maps(PXL_BACKEND_CPU);
    pxl_pipeline *pipeline = NULL;
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        REQUIRE_FAILURE(pxl_pipeline_create(cases[i][0], &desc, &options, &pipeline),
                        PXL_ERROR_USAGE, cases[i][1]);
}
END_TEST

static pxl_status create_and_destroy(void *options) {
    const pxl_desc desc = desc_of(PXL_FORMAT_NV12, 160, 90);
    pxl_pipeline *pipeline = NULL;
    const pxl_status status = pxl_pipeline_create(
        "undistort=9/9/80/45:k=-1,warp=map=specks,warp=400x300:turn=9", &desc, options, &pipeline);
    pxl_pipeline_destroy(pipeline);
    return status;
}

START_TEST(running_out_of_memory_is_an_error) {
    pxl_pipeline_options options = with_maps(PXL_BACKEND_CPU);
    options.threads = 1;
    options.copy_input = true;
    ck_assert_uint_gt(fail_each_allocation(create_and_destroy, &options), 2);
}
END_TEST

SUITE(whole_pixel_moves_lose_nothing, packed_formats_move_as_their_planes_do,
      either_of_two_joined_stages_names_the_fill_and_the_filter,
      a_view_past_the_corrected_frame_shows_no_ghost, no_position_reads_outside_the_frame,
      an_update_equals_a_new_pipeline_and_allocates_nothing, uncached_input_is_read_once_by_a_copy,
      refusals_name_the_cause, running_out_of_memory_is_an_error)
