/* The CPU's shortcuts run where they should, and give the bytes of the nodes that they replace. */
#include <stdio.h>
#include <string.h>

#include "ops/shortcuts/rules.h"
#include "selftest/cases.h"
#include "support/support.h"

static const pxl_pipeline_options GENERAL = {.backend = PXL_BACKEND_SCALAR, .no_fusion = true};

/* The kernels that ran, in order. */
static const char *kernels_of(const pxl_pipeline *pipeline, char names[512]) {
    pxl_step step;
    size_t used = 0;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step) && used < 512; i++)
        if (step.calls > 0)
            used += (size_t)snprintf(names + used, 512 - used, " %s", step.kernel);
    return names + 1;
}

/* With rows that touch a guard page at either end, so that no window may stick out. `kernels` may
 * be NULL. */
static void compare(pxl_desc desc, const char *stages, const char *kernels, Random *random) {
    const uint32_t bits = random_next(random);
    pxl_frame input = frame_guarded(
        desc,
        (Layout){.padding = bits & 1 ? 3 : 0, .bottom_up = (bits & 6) == 0, .at_start = bits & 8});
    frame_fill_random(&input, bits);
    pxl_frame expected = run_chain(stages, &input, &GENERAL);
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t i = 1, count = cpu_backends(backends); i < count; i++) {
        const char *what =
            FORMATTED("'%.400s' on %s %ux%u with %s", stages, pxl_format_get(desc.format)->name,
                      desc.width, desc.height, pxl_backend_name(backends[i]));
        pxl_pipeline *pipeline = pipeline_for(
            stages, desc,
            &(pxl_pipeline_options){.backend = backends[i], .threads = bits & 48 ? 1 : 3});
        pxl_frame output = run_pipeline(pipeline, &input);
        require_same_frames(&expected, &output, what);
        require_own_kernels(pipeline, backends[i], what);
        char names[512] = "";
        REQUIRE(!kernels || strcmp(kernels_of(pipeline, names), kernels) == 0, "%s ran%s", what,
                names);
        frame_free(&output);
        pxl_pipeline_destroy(pipeline);
    }
    frame_free(&expected);
    frame_free(&input);
}

static bool has_vectors(void) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    return cpu_backends(backends) > 1;
}

START_TEST(everyday_jobs_take_their_shortcuts) {
    static const struct {
        const char *format, *stages, *kernels;
    } jobs[] = {
        {"yuyv", "format=nv12", "split packed_chroma"},
        {"uyvy", "format=i420", "split packed_chroma"},
        {"yvyu", "format=i420", "split packed_chroma"},
        {"yuyv", "format=uyvy", "gather"},
        {"nv21", "format=nv12", "gather copy"},
        {"bgra", "format=rgb24", "gather"},
        {"rgb24", "format=bgra", "gather"},
        {"bgra", "format=i420", "packed_rgb_to_luma packed_rgb_to_chroma"},
        {"rgb24", "format=i444", "packed_rgb_to_luma packed_rgb_to_chroma"},
        {"bgr24", "format=gray", "packed_rgb_to_luma"},
        {"i444", "format=nv21", "average_chroma_pairs copy"},
        {"gray", "format=nv12", "fill copy"},
        {"gray", "flip=h", "gather"},
        {"i420", "format=yuyv", "merge_422"},
        {"i422", "format=uyvy", "merge_422"},
        {"gray16", "flip=h", "gather"},
        {"nv12", "flip=h", "gather gather"},
        {"yuyv", "rotate=180", "gather"},
        {"rgb24", "flip=h", "gather"},
        {"bgra", "flip=h,format=rgb24", "gather"},
        {"nv12", "rotate=90", "transpose transpose_pixels"},
        {"rgb24", "rotate=270", "transpose_pixels"},
        {"bgra", "rotate=90", "transpose_pixels"},
        {"yuyv", "rotate=270,format=i420", "split transpose packed_chroma transpose transpose"},
        {"rgb24", "gamma=2.2", "lookup"},
        {"i420", "resize=240x12:filter=area", "box box box"},
        {"nv12", "resize=240x12:filter=bilinear", "box box"},
        {"nv12", "resize=120x6:filter=area", "box box"},
        {"bgra", "resize=120x6:filter=area", "box"},
        {"bgra", "resize=120x6:filter=bilinear", "box"},
        {"bgra", "resize=160x8:filter=bilinear", "gather"},
        {"bgra", "resize=200x10:filter=nearest", "gather"},
        {"gray", "resize=360x18:filter=nearest", "gather"},
        {"gray", "resize=180x9:filter=nearest", "gather"},
        {"rgb24", "resize=200x10:filter=bilinear", "blend_rows mix"},
        {"gray", "resize=240x12", "mix_rows mix"},
        {"gray", "resize=320x16", "mix_rows mix"},
        {"gray", "resize=960x48", "mix mix_rows"},
        {"bgra", "resize=1440x72", "mix mix_rows"},
        {"gray", "resize=200x10", "resize_rows resize_near"},
    };
    if (!has_vectors())
        SKIP("this processor has no vector code");
    Random random = {1};
    for (size_t i = 0; i < PX_COUNT(jobs); i++) {
        pxl_desc desc = {.width = 480, .height = 24};
        REQUIRE_OK(pxl_format_parse(jobs[i].format, &desc.format, NULL));
        compare(desc, jobs[i].stages, jobs[i].kernels, &random);
    }
}
END_TEST

START_TEST(invented_jobs_equal_the_general_path) {
    if (!has_vectors())
        SKIP("this processor has no vector code");
    PxRandom cases = {15};
    Random random = {2};
    for (uint32_t i = 0; i < (TEST_EMULATED || TEST_SANITISED ? 600 : 4000); i++) {
        PxCase given;
        px_invent_everyday_case(&cases, &given);
        given.input.matrix = i % 2 ? PXL_MATRIX_709 : PXL_MATRIX_601;
        compare(given.input, given.stages, NULL, &random);
    }
}
END_TEST

/* Rules know kernels and not formats, so a format that is added later must be right too. The rows
 * end within a block. */
START_TEST(every_pair_of_formats_equals_the_general_path) {
    static const char *const moves[] = {"", "flip=h,", "rotate=90,", "resize=100x4:filter=area,",
                                        "resize=150x6:filter=nearest,"};
    if (!has_vectors())
        SKIP("this processor has no vector code");
    Random random = {3};
    uint32_t pairs = 0, compared = 0;
    for (pxl_format from = 1; pxl_format_get(from); from++) {
        for (pxl_format to = 1; pxl_format_get(to); to++) {
            if ((TEST_EMULATED || TEST_SANITISED) && random_next(&random) % 8 != 0)
                continue;
            const pxl_desc desc = desc_of(from, 200, 8);
            char stages[80];
            (void)snprintf(stages, sizeof stages, "%sformat=%s",
                           moves[random_next(&random) % PX_COUNT(moves)], pxl_format_get(to)->name);
            pxl_pipeline *pipeline = NULL;
            pairs++;
            if (pxl_pipeline_create(stages, &desc, &GENERAL, &pipeline) != PXL_OK)
                continue; /* as for most of those that involve a mosaic */
            pxl_pipeline_destroy(pipeline);
            compare(desc, stages, NULL, &random);
            compared++;
        }
    }
    ck_assert_uint_gt(compared, pairs / 4);
}
END_TEST

START_TEST(no_fusion_takes_no_shortcut) {
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_BGRA, 64, 4), 1);
    pxl_pipeline *pipeline =
        pipeline_for("format=rgba", input.desc,
                     &(pxl_pipeline_options){.backend = PXL_BACKEND_CPU, .no_fusion = true});
    pxl_frame output = run_pipeline(pipeline, &input);
    char names[512] = "";
    ck_assert_str_eq(kernels_of(pipeline, names), "split merge");
    frame_free(&input);
    frame_free(&output);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

/* Two weights near each share of each total, against every pair of bytes. */
START_TEST(small_weights_round_every_mean_alike) {
    enum { SHIFT = 14, ONE = 1 << SHIFT };
    static const int32_t totals[] = {3, 5, 7, 9, 11, 13, 6, 64};
    uint32_t accepted = 0, refused = 0;
    for (size_t i = 0; i < PX_COUNT(totals); i++) {
        for (int32_t off = -34; off <= 34; off += off < -2 || off >= 2 ? 8 : 1) {
            const int32_t first = ONE / totals[i] + off;
            int32_t small[2] = {first, ONE - first};
            const int32_t factor = px_shrink_weights(small, 2, SHIFT);
            *(factor ? &accepted : &refused) += 1;
            for (int32_t both = 0; factor && both < 65536; both++) {
                const int32_t a = both >> 8, b = both & 255;
                REQUIRE(px_mul_q15(a * small[0] + b * small[1], factor) ==
                            (a * first + b * (ONE - first) + ONE / 2) >> SHIFT,
                        "weight %d on %d and %d", first, a, b);
            }
        }
    }
    ck_assert_uint_gt(accepted, 20);
    ck_assert_uint_gt(refused, 20);
}
END_TEST

SUITE(everyday_jobs_take_their_shortcuts, invented_jobs_equal_the_general_path,
      every_pair_of_formats_equals_the_general_path, no_fusion_takes_no_shortcut,
      small_weights_round_every_mean_alike)
