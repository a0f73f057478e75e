#include "base/maths.h"
#include "base/names.h"
#include "base/status.h"

static const char *const names[] = {
    [PXL_BACKEND_AUTO] = "auto",     [PXL_BACKEND_CPU] = "cpu",   [PXL_BACKEND_SCALAR] = "scalar",
    [PXL_BACKEND_SSE] = "sse",       [PXL_BACKEND_AVX2] = "avx2", [PXL_BACKEND_NEON] = "neon",
    [PXL_BACKEND_OPENCL] = "opencl",
};

const char *pxl_backend_name(pxl_backend backend) {
    return (size_t)backend < PX_COUNT(names) ? names[backend] : NULL;
}

pxl_status pxl_backend_parse(const char *name, pxl_backend *backend) {
    PX_REQUIRE(name && backend);
    PxGuess guess = {.typed = name};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        if (px_same_name(name, names[i])) {
            *backend = (pxl_backend)i;
            return PXL_OK;
        }
        px_guess_offer(&guess, names[i]);
    }
    return px_fail(PXL_ERROR_USAGE, "unknown back end '%s'; %s", name,
                   px_guess_advice(&guess, "use auto, cpu, scalar, sse, avx2, neon or opencl"));
}
