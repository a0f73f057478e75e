#include "base/cpu_features.h"
#include "engine/engine.h"

const char *pxl_transfer_name(pxl_transfer transfer) {
    static const char *const names[] = {NULL, "copy", "mapped", "in-place"};
    return (size_t)transfer < PX_COUNT(names) ? names[transfer] : NULL;
}

pxl_status px_choice_of_options(const pxl_pipeline_options *options, PxChoice *choice) {
    const pxl_backend asked = options->backend;
    const uint32_t *local = options->local_size;
    PX_TRY(px_check_reserved(options, pxl_pipeline_options));
    if (!pxl_backend_name(asked))
        return px_fail(PXL_ERROR_USAGE, "the options name an unknown back end");
    if (options->transfer != PXL_TRANSFER_DEFAULT && !pxl_transfer_name(options->transfer))
        return px_fail(PXL_ERROR_USAGE, "the options name an unknown kind of transfer");
    if (options->threads > PXL_MAX_THREADS)
        return px_fail(PXL_ERROR_USAGE, "%u threads are past the limit of %d", options->threads,
                       PXL_MAX_THREADS);
    if (options->batch > PXL_MAX_BATCH)
        return px_fail(PXL_ERROR_USAGE, "a batch of %u frames is past the limit of %d",
                       options->batch, PXL_MAX_BATCH);
    if (local[0] > PXL_MAX_SIDE || local[1] > PXL_MAX_SIDE || (local[0] == 0) != (local[1] == 0))
        return px_fail(PXL_ERROR_USAGE, "local size %ux%u: each side is from 1 to the limit of %d",
                       local[0], local[1], PXL_MAX_SIDE);
    const bool opencl = asked == PXL_BACKEND_OPENCL;
    if (!opencl && !pxl_cpu_supports(asked))
        return px_fail(PXL_ERROR_UNAVAILABLE,
                       "the %s back end cannot run on this machine; the best that can is %s",
                       pxl_backend_name(asked), pxl_backend_name(px_best_cpu_backend()));
    *choice = (PxChoice){
        .cpu = {.backend = opencl ? PXL_BACKEND_AUTO : asked,
                .bands = options->threads,
                .strip_rows = options->strip_rows,
                .copy_input = options->copy_input},
        .opencl = opencl,
        .cl = {.device = options->cl_device,
               .no_fusion = options->no_fusion,
               .transfer = options->transfer,
               .local = {(uint16_t)local[0], (uint16_t)local[1]}},
    };
    return PXL_OK;
}

pxl_status px_guard_of_options(const pxl_pipeline_options *options, PxGuardOptions *guard) {
    enum { DEFAULT_S = 15, LONGEST_S = 24 * 60 * 60 };
    const double timeout_s = options->driver_timeout_s;
    if (!(timeout_s >= 0 && timeout_s <= LONGEST_S))
        return px_fail(PXL_ERROR_USAGE, "the driver's timeout is from 0 to the limit of %d seconds",
                       LONGEST_S);
    *guard = (PxGuardOptions){timeout_s > 0 ? timeout_s : DEFAULT_S};
    return PXL_OK;
}
