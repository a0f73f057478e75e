/* Vector code divides by way of floats and by multiplying, so it is checked at every step of every
 * quotient. Natively, unsigned division also gets all 2^32 pairs. EXPR_EXHAUSTIVE=1 does that for
 * every form, and takes away the strides that keep emulated and sanitised runs short. */
#include <stdlib.h>
#include <string.h>

#include "quotients.h"
#include "trial.h"

static bool is_exhaustive(void) {
    return number_from("EXPR_EXHAUSTIVE", 0) != 0;
}

static uint32_t stride_of(uint32_t native, uint32_t slow) {
    return is_exhaustive() ? 1 : TEST_EMULATED || TEST_SANITISED ? slow : native;
}

START_TEST(every_divisor_at_its_boundaries) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    ck_assert_uint_gt(count, 1);
    /* NEON's reciprocal differs from x86's division, so its two steps are never thinned out. */
    for (uint32_t i = 0; i < DIVISIONS; i++)
        require_boundary_quotients(&divisions[i], backends + 1, count - 1,
                                   TEST_EMULATED && i < 2 ? 1 : stride_of(1, 17));
}
END_TEST

/* A number or a parameter as the divisor becomes a multiplication. */
static void require_fixed_divisors(const Division *division, pxl_backend backend, uint32_t stride) {
    enum { COUNT = 64 };
    const int32_t low = division->low, high = division->high;
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY16, COUNT, 1)), got = frame_new(input.desc);
    pxl_pipeline *pipeline = NULL;
    for (int32_t divisor = low; divisor <= high; divisor += abs(divisor) < 300 ? 1 : (int)stride) {
        const char *stages = FORMATTED("expr='(min(p, %d) + %d) %c %d - %d'", high - low, low,
                                       division->symbol, divisor, low);
        if (!pipeline)
            pipeline = pipeline_for(stages, input.desc, &(pxl_pipeline_options){backend, 1});
        REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
        /* A multiplier's error grows with the dividend, so these are the outermost steps. */
        const int32_t step = PX_MAX(abs(divisor), 1);
        for (int32_t i = 0; i < COUNT; i++) {
            const int32_t multiple = (i % 2 ? high / step + 1 - i / 6 : low / step + i / 6) * step;
            words_of(&input)[i] = (uint16_t)(px_clamp(multiple + i % 3 - 1, low, high) - low);
        }
        REQUIRE_OK(pxl_pipeline_run(pipeline, &input, &got));
        for (int32_t i = 0; i < COUNT; i++)
            REQUIRE(words_of(&got)[i] ==
                        expected_sample(division, words_of(&input)[i] + low, divisor),
                    "%s: %s of %u gave %u", pxl_backend_name(backend), stages, words_of(&input)[i],
                    words_of(&got)[i]);
    }
    require_own_kernels(pipeline, backend, "fixed divisors");
    pxl_pipeline_destroy(pipeline);
    frame_free(&input);
    frame_free(&got);
}

START_TEST(fixed_divisors) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    /* All back ends share the multipliers, so one gets them all. */
    for (uint32_t k = 1; k < count; k++)
        for (uint32_t i = 0; i < DIVISIONS; i++)
            require_fixed_divisors(&divisions[i], backends[k],
                                   stride_of(k == 1 && i < 2 ? 1 : 61, 997));
}
END_TEST

enum { SAMPLES = UINT16_MAX + 1 };

static void fill_words(uint16_t *words, size_t count, uint16_t value) {
    for (size_t i = 0; i < count; i++)
        words[i] = value;
}

/* An unsigned quotient counts up in runs, which is much faster than dividing. */
static void expect_all_dividends(const Division *division, int32_t divisor, uint16_t *expected) {
    if (division == divisions && divisor > 0)
        for (int32_t start = 0; start < SAMPLES; start += divisor)
            fill_words(expected + start, (size_t)PX_MIN(divisor, SAMPLES - start),
                       (uint16_t)(start / divisor));
    else
        for (int32_t i = 0; i < SAMPLES; i++)
            expected[i] =
                expected_sample(division, PX_MIN(i + division->low, division->high), divisor);
}

static void require_all_pairs(const Division *division, uint32_t stride) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    pxl_pipeline *pipelines[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY16, 4096, SAMPLES / 4096);
    pxl_frame input = frame_new(desc), expected = frame_new(desc), got = frame_new(desc);
    for (uint32_t i = 0; i < SAMPLES; i++)
        words_of(&input)[i] = (uint16_t)i;
    for (uint32_t k = 1; k < count; k++)
        pipelines[k] = dividing_pipeline(division, &input, backends[k]);
    for (int32_t divisor = division->low; divisor <= division->high; divisor += (int32_t)stride) {
        fill_words(words_of(&input), SAMPLES, (uint16_t)(divisor - division->low));
        expect_all_dividends(division, divisor, words_of(&expected));
        for (uint32_t k = 1; k < count; k++) {
            REQUIRE_OK(pxl_pipeline_run(pipelines[k], &input, &got));
            REQUIRE(memcmp(got.data[0], expected.data[0], sizeof(uint16_t) * SAMPLES) == 0,
                    "%s: %c %d", pxl_backend_name(backends[k]), division->symbol, divisor);
        }
    }
    for (uint32_t k = 1; k < count; k++) {
        require_own_kernels(pipelines[k], backends[k], "all pairs");
        pxl_pipeline_destroy(pipelines[k]);
    }
    frame_free(&input);
    frame_free(&expected);
    frame_free(&got);
}

START_TEST(all_pairs) {
    for (uint32_t i = 0; i < DIVISIONS; i++)
        require_all_pairs(&divisions[i], stride_of(i == 0 ? 1 : 251, 16381));
}
END_TEST

START_TEST(square_roots) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    for (uint32_t i = 0, count = cpu_backends(backends); i < count; i++)
        require_square_roots(backends[i]);
}
END_TEST

SUITE(every_divisor_at_its_boundaries, fixed_divisors, all_pairs, square_roots)
