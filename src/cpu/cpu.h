/* The strip executor: rows pass through rings that stay in cache, so a frame is read once and
 * written once. Each thread takes a band of the output, with rings of its own. */
#pragma once

#include "base/thread_pool.h"
#include "graph/builder.h"

typedef struct PxCpuOptions {
    pxl_backend backend; /* scalar, SSE, AVX2 or NEON; the processor must have it */
    uint32_t bands;
    uint32_t strip_rows;
    bool copy_input;
} PxCpuOptions;

typedef struct PxCpuPlan PxCpuPlan;

/* Takes the graph over and adds to it. The plan lives in the graph's arena. */
pxl_status px_cpu_plan(PxGraph *graph, const PxCpuOptions *options, PxCpuPlan **planned);
void px_cpu_run(PxCpuPlan *plan, PxThreadPool *pool, const pxl_frame *input,
                const pxl_frame *output);

/* For a plan whose bands only ever run one at a time: the pages of their own rings stay untouched.
 */
pxl_status px_cpu_share_rings(PxCpuPlan *plan);
/* Makes one band's rows of the output in `scratch`, without running hooks, and says whether `other`
 * has the same bytes there. Its rows of the next state are compared with those in the store. */
bool px_cpu_band_agrees(PxCpuPlan *plan, uint32_t band, const pxl_frame *input,
                        const pxl_frame *scratch, const pxl_frame *other);

typedef struct PxRowRange {
    uint32_t first, end;
} PxRowRange;

/* The rows that this reads or writes in a plane that is no ring. */
PxRowRange px_cpu_band_rows(const PxCpuPlan *plan, uint32_t band, const PxPlane *plane);
/* False if that takes all the bands of an earlier pass. */
bool px_cpu_bands_stand_alone(const PxCpuPlan *plan);

void px_cpu_describe(const PxCpuPlan *plan, pxl_plan *description);
bool px_cpu_describe_step(const PxCpuPlan *plan, uint32_t index, pxl_step *step);
