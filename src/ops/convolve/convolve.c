/* The convolve stage, which writes a program for expr. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "ops/depth/depth.h"
#include "ops/expr/nodes.h"
#include "ops/op.h"

enum { WEIGHTS, DIVIDE, OFFSET };
enum { MOST_WEIGHTS = 49, TEXT_BYTES = 24 * MOST_WEIGHTS + 64 };

static const PxParam params[] = {
    [WEIGHTS] = {"weights", "of a 3x3, 5x5 or 7x7 window, row by row", .kind = PX_PARAM_WEIGHTS},
    [DIVIDE] = {"divide", "by default the weights' sum, or 1 if that is 0", "", .min = -999999,
                .max = 999999, .step = 1},
    [OFFSET] = {"offset", "is added after dividing", "0", .min = -UINT16_MAX, .max = UINT16_MAX,
                .step = 1},
};

typedef struct Filter {
    int32_t weight[MOST_WEIGHTS];
    int32_t side;
    int32_t divisor; /* above 0: the weights take its sign */
} Filter;

static pxl_status read_weights(const char *text, Filter *filter) {
    int32_t count = 0;
    for (const char *at = text;; count++) {
        char *end = NULL;
        const long weight = strtol(at, &end, 10);
        const char *next = end + strspn(end, " \t\r\n");
        if (*end == '.')
            return px_fail(PXL_ERROR_USAGE,
                           "weight %d has a decimal point, and weights are whole; scale them all, "
                           "as 1/2/1 for 0.25/0.5/0.25, since the result is divided by their sum",
                           count + 1);
        if (end == at || (*next != '/' && *next != '\0') || weight < -INT16_MAX ||
            weight > INT16_MAX)
            return px_fail(PXL_ERROR_USAGE,
                           "weight %d is no whole number from %d to %d; put / between weights, as "
                           "in 1/2/1/2/4/2/1/2/1",
                           count + 1, -INT16_MAX, INT16_MAX);
        filter->weight[count % MOST_WEIGHTS] = (int32_t)weight;
        if (*next == '\0')
            break;
        at = next + 1;
    }
    for (filter->side = 3; filter->side * filter->side <= MOST_WEIGHTS; filter->side += 2)
        if (filter->side * filter->side == count + 1)
            return PXL_OK;
    return px_fail(PXL_ERROR_USAGE, "it takes 9, 25 or 49 weights with / between them, and has %d",
                   count + 1);
}

static pxl_status read_filter(const PxValue *values, Filter *filter) {
    *filter = (Filter){0};
    PX_TRY(read_weights(values[WEIGHTS].text, filter));
    int32_t sum = 0;
    for (size_t i = 0; i < MOST_WEIGHTS; i++)
        sum += filter->weight[i];
    const int32_t divisor =
        values[DIVIDE].present ? px_whole(&values[DIVIDE], 0) : sum + (sum == 0);
    if (divisor == 0)
        return px_fail(PXL_ERROR_USAGE, "divide cannot be 0; write 1 for no division");
    for (size_t i = 0; divisor < 0 && i < MOST_WEIGHTS; i++)
        filter->weight[i] = -filter->weight[i];
    filter->divisor = abs(divisor);
    return PXL_OK;
}

static pxl_status check(const PxValue *values) {
    Filter filter;
    return read_filter(values, &filter);
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    Filter filter;
    PX_TRY(read_filter(values, &filter));
    char *text = px_graph_alloc(graph, TEXT_BYTES, 1);
    if (!text)
        return px_out_of_memory();
    /* With the offset inside the division, a quotient that is negative becomes 0 anyway. So it does
     * not matter that / truncates where rounding needs a floor. */
    const int64_t bias =
        (int64_t)px_whole(&values[OFFSET], 0) * filter.divisor + filter.divisor / 2;
    int64_t reach = llabs(bias);
    int used = snprintf(text, TEXT_BYTES, "(");
    for (int32_t i = 0; i < filter.side * filter.side; i++) {
        reach += (int64_t)abs(filter.weight[i]) * px_white(&picture->desc);
        used += snprintf(text + used, TEXT_BYTES - (size_t)used, "%" PRId32 "*p[%d,%d] + ",
                         filter.weight[i], i % filter.side - filter.side / 2,
                         i / filter.side - filter.side / 2);
    }
    if (reach > INT32_MAX)
        return px_fail(PXL_ERROR_USAGE,
                       "the weighted sum can reach %" PRId64 ", which is past 32 signed bits; use "
                       "smaller weights",
                       reach);
    const bool shifts = (filter.divisor & (filter.divisor - 1)) == 0;
    (void)snprintf(text + used, TEXT_BYTES - (size_t)used, "%" PRId64 ") %s %" PRId32, bias,
                   shifts ? ">>" : "/",
                   shifts ? __builtin_ctz((uint32_t)filter.divisor) : filter.divisor);
    return px_expr_plan(graph, picture, &(PxExprStage){text});
}

const PxOp px_convolve_op = {
    "convolve",    "A filter with your own weights", params, PX_COUNT(params), PX_TAKES_DEEP, plan,
    .check = check};
