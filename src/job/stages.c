#include "job/stages.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "engine/files.h"
#include "plan/move.h"
#include "plan/planner.h"

static const char *copy_text(PxStages *stages, const char *text) {
    return px_arena_string(&stages->arena, text ? text + strspn(text, " \t\r\n") : "");
}

static void stamp_files(PxStages *stages, const PxChain *chain) {
    for (const PxStage *stage = chain->stage; stage < chain->stage + chain->count; stage++) {
        for (uint32_t i = 0; i < stage->op->param_count; i++) {
            struct stat file;
            if (!stage->values[i].file || stat(stage->values[i].file, &file) != 0)
                continue;
            const int64_t facts[] = {file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
            stages->file_stamp = px_hash(stages->file_stamp, facts, sizeof facts);
        }
    }
}

/* `first` has been checked alone, so no quote of it can reach into the output's text. */
static pxl_status read_output(PxStages *stages, const pxl_pipeline_options *options,
                              uint32_t output, const pxl_job_output *given) {
    const char *first = stages->first,
               *own = stages->own[output] = copy_text(stages, given->stages);
    const size_t bytes = own ? strlen(first) + strlen(own) + 2 : 0;
    char *whole = own ? PX_NEW(&stages->arena, char, bytes) : NULL;
    if (!whole)
        return px_out_of_memory();
    (void)snprintf(whole, bytes, "%s%s%s", first, *first && *own ? "," : "", own);
    stages->text[output] = whole;
    PxChain chain;
    PX_TRY(px_parse_chain(&stages->arena, whole, &chain));
    if (given->lossless)
        PX_TRY(px_check_only_moves(&chain));
    stages->count[output] = chain.count;
    for (uint32_t i = 0; i < chain.count; i++)
        if (chain.stage[i].op->traits & PX_DETECTS_MOTION)
            stages->detecting_motion |= 1U << output;
    if (!options->no_files)
        stamp_files(stages, &chain);
    for (const PxStage *stage = chain.stage; stage < chain.stage + chain.count; stage++)
        for (uint32_t i = 0; i < stage->op->param_count && stages->black_level == 0; i++)
            if (stage->op->params[i].is_black_level)
                stages->black_level = px_unsigned(&stage->values[i], 0);
    return px_hold_files(options, &chain, &stages->arena);
}

pxl_status px_stages_read(PxStages *stages, const pxl_pipeline_options *options, const char *first,
                          const pxl_job_output *outputs, uint32_t count) {
    *stages = (PxStages){0};
    pxl_status status = pxl_stages_check(first);
    if (status != PXL_OK)
        return px_fail_in(status, "--first");
    stages->first = copy_text(stages, first);
    if (!stages->first)
        return px_out_of_memory();
    for (uint32_t i = 0; i < count; i++) {
        status = read_output(stages, options, i, &outputs[i]);
        if (status != PXL_OK)
            return count > 1 && outputs[i].name ? px_fail_in(status, outputs[i].name) : status;
    }
    for (uint32_t i = 0; i < count; i++)
        if (outputs[i].when == PXL_WHEN_MOTION && !stages->detecting_motion)
            return px_fail(PXL_ERROR_USAGE, "--when motion needs a motion stage; add one to any "
                                            "output, as in -p resize=320x0,motion=20 -o null:");
    return PXL_OK;
}

void px_stages_free(PxStages *stages) {
    px_arena_free(&stages->arena);
}

bool px_stages_result(const PxStages *stages, const PxSetup *setup, uint32_t output,
                      const pxl_desc *input, pxl_desc *result) {
    const pxl_pipeline_options options = px_output_options(setup, output);
    PxMove move;
    pxl_mapping mapping;
    if (setup->outputs[output].options.lossless &&
        px_plan_move(stages->first, stages->text[output], input, &options, &move, &mapping) !=
            PXL_OK)
        return false;
    PxDraft draft;
    const bool planned =
        px_draft_graph(&draft, stages->text[output], PX_WHOLE_CHAIN, input, &options) == PXL_OK;
    if (planned)
        *result = draft.graph->output;
    px_draft_free(&draft);
    return planned;
}
