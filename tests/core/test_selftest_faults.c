/* The self-test finds faults. The linker's --wrap plants them in the vector back end's blur. */
#include <string.h>

#include "pixlane.h"
#include "support/support.h"

static enum { WRONG_PIXEL, STRAY_WRITE, FALLBACK } fault;

pxl_status __real_pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input,
                                   pxl_frame *output);
pxl_status __wrap_pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input,
                                   pxl_frame *output);
bool __real_pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step);
bool __wrap_pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step);

static bool is_target(const pxl_step *step) {
    return step->backend != PXL_BACKEND_SCALAR && strcmp(step->stage, "blur") == 0;
}

pxl_status __wrap_pxl_pipeline_run(pxl_pipeline *pipeline, const pxl_frame *input,
                                   pxl_frame *output) {
    const pxl_status status = __real_pxl_pipeline_run(pipeline, input, output);
    const size_t row_bytes = pxl_plane_row_bytes(&output->desc, 0);
    const bool padded = output->desc.height > 1 && output->stride[0] > (ptrdiff_t)row_bytes;
    pxl_step step;
    if (__real_pxl_pipeline_step(pipeline, 0, &step) && is_target(&step)) {
        if (fault == WRONG_PIXEL && input->sequence == 1)
            frame_row(output, 0, output->desc.height - 1)[row_bytes - 1] ^= 1;
        if (fault == STRAY_WRITE && padded)
            output->data[0][row_bytes] ^= 1;
    }
    return status;
}

bool __wrap_pxl_pipeline_step(const pxl_pipeline *pipeline, uint32_t index, pxl_step *step) {
    const bool found = __real_pxl_pipeline_step(pipeline, index, step);
    if (found && fault == FALLBACK && is_target(step))
        step->backend = PXL_BACKEND_SCALAR;
    return found;
}

START_TEST(each_fault_is_reported_with_its_case) {
    static const char *const reasons[] = {"differs from plain scalar code: blur",
                                          "outside the output's rows was written: blur",
                                          "blur ran as scalar code: blur"};
    for (fault = WRONG_PIXEL; fault <= FALLBACK; fault++) {
        pxl_selftest_report report;
        REQUIRE_OK(pxl_selftest(PXL_BACKEND_CPU, 0, &report));
        REQUIRE(strstr(report.first_failure, reasons[fault]), "it says '%s'", report.first_failure);
        ck_assert(report.failures > 0 && report.failures < report.cases / 10);
    }
}
END_TEST

/* The first few dozen allocations pass through every place that the test allocates from. */
START_TEST(running_out_of_memory_is_no_verdict) {
    for (uint64_t failing = 1; failing <= 40; failing++) {
        pxl_selftest_report report;
        allocations_watch(failing);
        const pxl_status status = pxl_selftest(PXL_BACKEND_SCALAR, 0, &report);
        const Allocations seen = allocations_stop();
        ck_assert(status == PXL_ERROR_MEMORY && seen.live == 0);
    }
}
END_TEST

SUITE(each_fault_is_reported_with_its_case, running_out_of_memory_is_no_verdict)
