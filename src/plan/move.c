#include "plan/move.h"

#include "plan/planner.h"

enum { BLOCK_SIDE = 8 };

pxl_status px_check_only_moves(const PxChain *chain) {
    for (uint32_t i = 0; i < chain->count; i++)
        if (!(chain->stage[i].op->traits & PX_ONLY_MOVES))
            return px_fail(PXL_ERROR_USAGE,
                           "--lossless can only turn, flip and crop, and %s needs the pixels; "
                           "drop --lossless",
                           chain->stage[i].op->name);
    return PXL_OK;
}

/* Makes `move` that of the graph, in the upright picture. False if it takes in anything that the
 * move so far had left out: a crop may overhang, and fills what it finds there. */
static bool follow_graph(const PxGraph *graph, PxMove *move) {
    const pxl_mapping back = pxl_mapping_invert(graph->mapping);
    double first[2] = {0, 0}, last[2] = {graph->output.width, graph->output.height};
    pxl_mapping_apply(back, &first[0], &first[1]);
    pxl_mapping_apply(back, &last[0], &last[1]);
    for (uint32_t axis = 0; axis < 2; axis++) {
        const double start = PX_MIN(first[axis], last[axis]), end = PX_MAX(first[axis], last[axis]);
        if (start < move->start[axis] || end > move->start[axis] + move->length[axis])
            return false;
        move->start[axis] = (uint32_t)start;
        move->length[axis] = (uint32_t)(end - start);
        move->reverses[axis] = last[axis] < first[axis];
    }
    move->transposes = back.xx == 0;
    return true;
}

/* Plans ever more of the draft's chain, to see the picture after each stage. `shown` becomes
 * the move of `first` alone. */
static pxl_status follow_stages(PxDraft *draft, const char *first, const pxl_desc *stored,
                                const pxl_pipeline_options *options, PxMove *move, PxMove *shown) {
    PxChain *chain = &draft->chain, first_chain;
    PX_TRY(px_parse_chain(&draft->arena, first, &first_chain));
    PX_TRY(px_check_only_moves(chain));
    const uint32_t count = chain->count;
    for (chain->count = 1; chain->count <= count; chain->count++) {
        PxGraph *graph = NULL;
        PX_TRY(px_build_graph(&draft->arena, &draft->memory, chain, PX_WHOLE_CHAIN, stored, options,
                              &graph));
        if (!follow_graph(graph, move))
            return px_fail(PXL_ERROR_USAGE, "--lossless cannot fill what is outside the picture");
        if (chain->count == first_chain.count)
            *shown = *move;
    }
    return PXL_OK;
}

static PxMove in_stored_axes(const PxMove *upright, const pxl_desc *stored) {
    /* For each axis, a bit for each EXIF orientation that reverses it. */
    static const uint32_t reversing[2] = {1 << 2 | 1 << 3 | 1 << 7 | 1 << 8,
                                          1 << 3 | 1 << 4 | 1 << 6 | 1 << 7};
    const bool turned = stored->orientation >= 5;
    PxMove move = {.transposes = upright->transposes != turned};
    for (uint32_t axis = 0; axis < 2; axis++) {
        const uint32_t start = upright->start[axis ^ turned];
        const uint32_t size = axis == 0 ? stored->width : stored->height;
        const bool reversed = (reversing[axis] >> stored->orientation & 1) != 0;
        move.length[axis] = upright->length[axis ^ turned];
        move.start[axis] = reversed ? size - start - move.length[axis] : start;
        move.reverses[axis] = upright->reverses[axis ^ turned] != reversed;
    }
    return move;
}

pxl_status px_plan_move(const char *first, const char *stages, const pxl_desc *stored,
                        const pxl_pipeline_options *options, PxMove *move, pxl_mapping *mapping) {
    const bool turned = stored->orientation >= 5;
    PxMove upright = {0};
    upright.length[turned] = stored->width;
    upright.length[!turned] = stored->height;
    PxMove shown = upright;
    PxDraft draft;
    pxl_status status = px_draft_graph(&draft, stages, PX_WHOLE_CHAIN, stored, options);
    if (status == PXL_OK) {
        *mapping = draft.graph->mapping;
        status = follow_stages(&draft, first, stored, options, &upright, &shown);
    }
    px_draft_free(&draft);
    PX_TRY(status);
    *move = in_stored_axes(&upright, stored);
    shown = in_stored_axes(&shown, stored);
    for (uint32_t axis = 0; axis < 2; axis++) {
        const uint32_t end = shown.start[axis] + shown.length[axis];
        move->shown_start[axis] = shown.start[axis];
        move->shown_end[axis] = end < (axis == 0 ? stored->width : stored->height) ? end : 0;
    }
    const pxl_format_info *info = pxl_format_get(stored->format);
    return px_move_check_blocks(move, (uint32_t)BLOCK_SIDE << info->chroma_shift_x,
                                (uint32_t)BLOCK_SIDE << info->chroma_shift_y);
}
