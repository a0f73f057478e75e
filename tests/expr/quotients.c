#include "quotients.h"

#include <math.h>
#include <stdlib.h>

/* With -32768 a quotient may not fit 16 bits, so that range takes other steps than the second. */
const Division divisions[DIVISIONS] = {{0, 65535, '/'}, {-32767, 32767, '/'}, {-32768, 32767, '/'},
                                       {0, 65535, '%'}, {-32767, 32767, '%'}, {0, 255, '/'}};

uint16_t expected_sample(const Division *division, int32_t dividend, int32_t divisor) {
    const int32_t result = divisor == 0              ? 0
                           : division->symbol == '/' ? dividend / divisor
                                                     : dividend % divisor;
    return (uint16_t)PX_MIN(result - division->low, UINT16_MAX);
}

pxl_pipeline *dividing_pipeline(const Division *division, const pxl_frame *dividends,
                                pxl_backend backend) {
    const pxl_supplied_file image = {"dividends", dividends};
    const pxl_pipeline_options options = {.backend = backend,
                                          .threads = 1,
                                          .driver_timeout_s = 600,
                                          .supplied = &image,
                                          .supplied_count = 1};
    return pipeline_for(FORMATTED("expr='low = %d; span = %d; (min(image, span) + low) %c "
                                  "(min(p, span) + low) - low':image=dividends",
                                  division->low, division->high - division->low, division->symbol),
                        dividends->desc, &options);
}

static size_t list_boundaries(const Division *division, uint32_t stride, uint16_t *dividends,
                              uint16_t *divisors) {
    const int32_t low = division->low, high = division->high;
    size_t count = 0, seen = 0;
    for (int32_t divisor = low; divisor <= high; divisor++) {
        const int32_t step = PX_MAX(abs(divisor), 1);
        for (int32_t multiple = (low / step - 1) * step; multiple <= high + step;
             multiple += step) {
            if (seen++ % stride != 0)
                continue;
            for (int32_t near = multiple - 1; near <= multiple + (low < 0); near++, count++) {
                if (dividends) {
                    dividends[count] = (uint16_t)(px_clamp(near, low, high) - low);
                    divisors[count] = (uint16_t)(divisor - low);
                }
            }
        }
    }
    return count;
}

void require_boundary_quotients(const Division *division, const pxl_backend *backends,
                                uint32_t backend_count, uint32_t stride) {
    enum { WIDTH = 2048 };
    const size_t count = list_boundaries(division, stride, NULL, NULL);
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY16, WIDTH, (uint32_t)(count / WIDTH + 1));
    pxl_frame dividends = frame_new(desc), divisors = frame_new(desc);
    list_boundaries(division, stride, words_of(&dividends), words_of(&divisors));
    for (const pxl_backend *backend = backends; backend < backends + backend_count; backend++) {
        pxl_pipeline *pipeline = dividing_pipeline(division, &dividends, *backend);
        pxl_frame got = run_pipeline(pipeline, &divisors);
        require_own_kernels(pipeline, *backend, "division");
        for (size_t i = 0; i < count; i++) {
            const int32_t a = words_of(&dividends)[i] + division->low;
            const int32_t b = words_of(&divisors)[i] + division->low;
            REQUIRE(words_of(&got)[i] == expected_sample(division, a, b), "%s: %d %c %d gave %d",
                    pxl_backend_name(*backend), a, division->symbol, b,
                    words_of(&got)[i] + division->low);
        }
        frame_free(&got);
        pxl_pipeline_destroy(pipeline);
    }
    frame_free(&dividends);
    frame_free(&divisors);
}

void require_square_roots(pxl_backend backend) {
    enum { LARGEST_ROOT = 46340 };
    static const struct {
        bool squares;
        int32_t less;
    } operands[] = {{false, 0}, {false, 32768}, {true, 0}, {true, 1}};
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY16, 256, 256));
    for (uint32_t i = 0; i <= UINT16_MAX; i++)
        words_of(&input)[i] = (uint16_t)i;
    for (size_t k = 0; k < PX_COUNT(operands); k++) {
        const char *stages = FORMATTED("expr='n = min(p, %d); sqrt(%s - %d)'", LARGEST_ROOT,
                                       operands[k].squares ? "n*n" : "p", operands[k].less);
        pxl_pipeline *pipeline =
            pipeline_for(stages, input.desc,
                         &(pxl_pipeline_options){.backend = backend, .driver_timeout_s = 600});
        pxl_frame got = run_pipeline(pipeline, &input);
        require_own_kernels(pipeline, backend, stages);
        for (int32_t p = 0; p <= UINT16_MAX; p++) {
            const int32_t n = PX_MIN(p, LARGEST_ROOT);
            const int32_t operand = (operands[k].squares ? n * n : p) - operands[k].less;
            REQUIRE(words_of(&got)[p] == (uint16_t)sqrt(PX_MAX(operand, 0)), "%s: sqrt(%d) gave %u",
                    pxl_backend_name(backend), operand, words_of(&got)[p]);
        }
        frame_free(&got);
        pxl_pipeline_destroy(pipeline);
    }
    frame_free(&input);
}
