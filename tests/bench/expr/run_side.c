/* run_side expr|hand NAME FRAMES WxH: runs one side of a job on NEON, for counting what it costs.
 * Without arguments it lists the jobs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "by_hand.h"
#include "pixlane.h"

static bool run(const ExprJob *job, bool by_hand, long frames, pxl_desc desc) {
    const pxl_pipeline_options options = {.backend = PXL_BACKEND_NEON, .threads = 1};
    pxl_pipeline *pipeline = NULL;
    pxl_frame in = {0}, out = {0}, expected = {0};
    bool good = pxl_format_parse(job->format, &desc.format, NULL) == PXL_OK &&
                pxl_pipeline_create(job->stages, &desc, &options, &pipeline) == PXL_OK &&
                pxl_frame_alloc(&in, &desc) == PXL_OK &&
                pxl_frame_alloc(&out, pxl_pipeline_output(pipeline)) == PXL_OK &&
                pxl_frame_alloc(&expected, &out.desc) == PXL_OK;
    for (uint32_t i = 0; good && i < pxl_plane_row_bytes(&desc, 0) * desc.height; i++)
        in.data[0][i] = (uint8_t)(i * i * 2654435761U >> 24);
    good = good && pxl_pipeline_run(pipeline, &in, &expected) == PXL_OK;
    for (; good && frames > 0; frames--) {
        if (by_hand)
            job->by_hand(in.data[0], out.data[0], desc.width, desc.height);
        else
            good = pxl_pipeline_run(pipeline, &in, &out) == PXL_OK;
    }
    good = good && pxl_frame_hash(&out) == pxl_frame_hash(&expected);
    pxl_frame_free(&in);
    pxl_frame_free(&out);
    pxl_frame_free(&expected);
    pxl_pipeline_destroy(pipeline);
    return good;
}

int main(int count, char **arguments) {
    for (const ExprJob *job = expr_jobs; job < expr_jobs + EXPR_JOBS; job++) {
        if (count != 5) {
            puts(job->name);
        } else if (strcmp(job->name, arguments[2]) == 0) {
            char *rest = NULL;
            pxl_desc desc = {.width = (uint32_t)strtoul(arguments[4], &rest, 10)};
            desc.height = (uint32_t)strtoul(rest + 1, NULL, 10);
            if (run(job, strcmp(arguments[1], "hand") == 0, strtol(arguments[3], NULL, 10), desc))
                return EXIT_SUCCESS;
            (void)fprintf(stderr, "%s failed, or its two sides differ: %s\n", job->name,
                          pxl_reason());
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
