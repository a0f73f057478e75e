#include "base/cpu_features.h"

#include <sched.h>

#include "base/maths.h"

#if defined(PX_HAVE_NEON) && defined(__arm__)
#include <sys/auxv.h>
enum { HWCAP_BIT_NEON = 1 << 12 };
#endif

bool pxl_cpu_supports(pxl_backend backend) {
    switch (backend) {
#if defined(PX_HAVE_X86)
    case PXL_BACKEND_SSE:
        return __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1");
    case PXL_BACKEND_AVX2:
        return __builtin_cpu_supports("avx2");
#elif defined(PX_HAVE_NEON) && defined(__arm__)
    case PXL_BACKEND_NEON: /* /proc/cpuinfo would be the host's under an emulator */
        return (getauxval(AT_HWCAP) & HWCAP_BIT_NEON) != 0;
#elif defined(PX_HAVE_NEON)
    case PXL_BACKEND_NEON:
#endif
    case PXL_BACKEND_AUTO:
    case PXL_BACKEND_CPU:
    case PXL_BACKEND_SCALAR:
        return true;
    default:
        return false;
    }
}

pxl_backend px_best_cpu_backend(void) {
    static const pxl_backend best_first[] = {PXL_BACKEND_AVX2, PXL_BACKEND_SSE, PXL_BACKEND_NEON};
    for (size_t i = 0; i < PX_COUNT(best_first); i++)
        if (pxl_cpu_supports(best_first[i]))
            return best_first[i];
    return PXL_BACKEND_SCALAR;
}

uint32_t px_allowed_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return (uint32_t)px_clamp(CPU_COUNT(&allowed), 1, PXL_MAX_THREADS);
}
