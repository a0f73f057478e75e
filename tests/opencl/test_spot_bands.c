/* Spot checks on invented requests, with the CPU in the device's place. */
#include "base/cpu_features.h"
#include "engine/spot_check.h"
#include "selftest/cases.h"
#include "support/support.h"

typedef struct Bench {
    PxDraft draft;
    PxSpotSubject subject;
    PxSpotCheck check;
    pxl_frame input, output;
} Bench;

/* Enough turns to come to every band. */
static bool any_band_objects(Bench *bench) {
    bool objects = false;
    for (uint32_t turn = 0; turn < 3 * bench->check.bands; turn++)
        objects |= px_spot_compare(&bench->check, &bench->subject, &bench->input, &bench->output) !=
                   PXL_OK;
    return objects;
}

static void try_frames(Bench *bench, const PxCase *given, PxThreadPool *pool) {
    PxGraph *graph = bench->draft.graph;
    PxCpuPlan *plan = NULL;
    Random random = {given->seed};
    REQUIRE_OK(px_spot_subject(graph, &bench->draft.chain, &bench->subject));
    REQUIRE_OK(px_state_reserve(graph));
    REQUIRE_OK(px_cpu_plan(graph, &(PxCpuOptions){px_best_cpu_backend(), 1, 1}, &plan));
    REQUIRE_OK(px_spot_plan(&bench->check, &bench->subject,
                            &(PxRequest){given->stages, given->input}, &bench->draft.memory));
    for (uint32_t frame = 0; frame < 2; frame++) {
        frame_fill_random(&bench->input, given->seed + frame);
        /* It begins as on a device, which keeps the previous state, and ends on the host. */
        if (frame > 0)
            px_state_commit(graph, false);
        px_state_begin(graph, true);
        px_cpu_run(plan, pool, &bench->input, &bench->output);
        REQUIRE(!any_band_objects(bench), "%s: a right frame is refused", given->stages);
    }
    const pxl_desc *desc = &graph->output;
    const uint32_t plane = random_between(&random, 0, pxl_format_get(desc->format)->planes - 1U);
    const uint32_t y = random_between(&random, 0, pxl_plane_rows(desc, plane) - 1);
    const uint32_t x = random_between(&random, 0, (uint32_t)pxl_plane_row_bytes(desc, plane) - 1);
    frame_row(&bench->output, plane, y)[x] ^= 1;
    REQUIRE(any_band_objects(bench), "%s: a wrong byte is missed", given->stages);
}

START_TEST(no_right_frame_is_refused_and_no_wrong_byte_is_missed) {
    const uint32_t wanted = TEST_EMULATED ? 100 : TEST_SANITISED ? 500 : 3000;
    PxRandom random = {1};
    PxThreadPool *pool = NULL;
    REQUIRE_OK(px_pool_create(1, &pool));
    for (uint32_t tried = 0; tried < wanted;) {
        PxCase given;
        Bench bench = {.check.turn = 0};
        px_invent_case(&random, NULL, 1 + tried % 4, &given);
        given.input.height *= 1 + tried % 3;
        if (px_draft_graph(&bench.draft, given.stages, PX_WHOLE_CHAIN, &given.input,
                           &(pxl_pipeline_options){.max_pixels = 1 << 20}) == PXL_OK) {
            bench.input = frame_new(bench.draft.graph->input);
            bench.output = frame_new(bench.draft.graph->output);
            try_frames(&bench, &given, pool);
            frame_free(&bench.input);
            frame_free(&bench.output);
            tried++;
        }
        px_arena_free(&bench.check.arena);
        px_draft_free(&bench.draft);
    }
    px_pool_destroy(pool);
}
END_TEST

SUITE(no_right_frame_is_refused_and_no_wrong_byte_is_missed)
