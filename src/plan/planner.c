#include "plan/planner.h"

#include <string.h>

#include "graph/geometry.h"
#include "image/desc.h"
#include "image/mapping.h"
#include "plan/values.h"

/* Coordinates count from the upright picture at its full size. */
static void turn_upright(PxGraph *graph, PxPicture *picture) {
    pxl_desc *desc = &picture->desc;
    px_picture_orient(graph, picture, desc->orientation);
    const uint32_t divisor = PX_MAX(desc->reduced_from.divisor, 1U);
    double corner[2] = {0, 0};
    if (divisor > 1) {
        const uint32_t width = desc->reduced_from.width, height = desc->reduced_from.height;
        double opposite[2] = {(double)width / divisor, (double)height / divisor};
        pxl_mapping_apply(picture->mapping, &corner[0], &corner[1]);
        pxl_mapping_apply(picture->mapping, &opposite[0], &opposite[1]);
        corner[0] = PX_MIN(corner[0], opposite[0]);
        corner[1] = PX_MIN(corner[1], opposite[1]);
        if (desc->orientation >= 5) {
            desc->reduced_from.width = height;
            desc->reduced_from.height = width;
        }
    }
    picture->mapping = px_mapping_scale(1.0 / divisor, 1.0 / divisor, corner[0], corner[1]);
    desc->orientation = 1;
}

/* Brings the picture to a form that an operation with these traits takes. */
static pxl_status adapt(PxGraph *graph, PxPicture *picture, uint32_t traits) {
    const pxl_family family = px_picture_family(picture);
    if (family == PXL_FAMILY_TENSOR)
        return px_fail(PXL_ERROR_USAGE, "nothing can follow a tensor; make that the last stage");
    px_picture_narrow_yuv(graph, picture);
    if (!(traits & PX_ONLY_MOVES))
        px_picture_make_little_endian(graph, picture);
    if (family == PXL_FAMILY_BAYER)
        return traits & PX_TAKES_MOSAIC ? PXL_OK : px_picture_develop(graph, picture);
    if (px_picture_is_deep(picture) && !(traits & PX_TAKES_DEEP))
        px_picture_narrow(graph, picture);
    return PXL_OK;
}

/* Plans a stage whose first value follows from the size that the picture has at full scale. */
static pxl_status plan_by_formula(PxGraph *graph, PxPicture *picture, const PxStage *stage) {
    const pxl_desc *desc = &picture->desc;
    uint32_t size[2] = {desc->width, desc->height};
    if (desc->reduced_from.divisor > 1) { /* at most turns and flips came before */
        const bool turned = picture->mapping.xx == 0;
        size[turned] = desc->reduced_from.width;
        size[!turned] = desc->reduced_from.height;
    }
    char text[PX_GEOMETRY_BYTES];
    PxValue values[PX_MAX_PARAMS];
    memcpy(values, stage->values, stage->op->param_count * sizeof *values);
    PX_TRY(px_formula_solve(stage->formula, size[0], size[1], text));
    PX_TRY(px_parse_value(stage->op->params, text, values));
    return stage->op->plan(graph, picture, values);
}

static pxl_status add_stage(PxGraph *graph, PxPicture *picture, const PxStage *stage) {
    graph->stage = stage->op->name;
    graph->traits |= stage->op->traits;
    picture->reducible &= (stage->op->traits & PX_SCALE_FREE) != 0;
    PX_TRY(adapt(graph, picture, stage->op->traits));
    if (stage->note)
        px_graph_note(graph, "%s", stage->note);
    return stage->formula ? plan_by_formula(graph, picture, stage)
                          : stage->op->plan(graph, picture, stage->values);
}

/* During the stages, the field tag still describes the input's rows. This makes it describe the
 * output's. */
static void tag_fields(PxGraph *graph, PxPicture *picture) {
    pxl_field *field = &picture->desc.field;
    const int32_t top = px_picture_top_row(picture);
    if (*field >= PXL_FIELD_SEQ_TOP)
        px_graph_note(graph, "the fields are stored one after the other, so the picture shows two "
                             "halves; add the deinterlace stage first");
    else if (top < 0)
        *field = PXL_FIELD_NONE;
    else if (*field != PXL_FIELD_NONE && top % 2 != 0)
        *field = *field == PXL_FIELD_TOP ? PXL_FIELD_BOTTOM : PXL_FIELD_TOP;
}

/* Files do not record a mosaic's order, so the user must hear of a change. */
static void note_mosaic_order(PxGraph *graph) {
    const PxFormat *from = px_format(graph->input.format), *to = px_format(graph->output.format);
    if (to->info.family == PXL_FAMILY_BAYER && to->bayer_phase != from->bayer_phase)
        px_graph_note(graph, "the stages changed the mosaic's order; read the output as %s",
                      to->info.name);
}

static pxl_status take_input(PxGraph *graph, PxPicture *picture) {
    graph->stage = "input";
    *picture = px_picture_of_input(graph, &graph->input);
    if (px_picture_family(picture) == PXL_FAMILY_TENSOR)
        return px_fail(PXL_ERROR_USAGE, "%s is a tensor, which can only be an output",
                       pxl_format_get(graph->input.format)->name);
    px_picture_narrow_yuv(graph, picture);
    turn_upright(graph, picture);
    return PXL_OK;
}

static pxl_status add_stages(PxGraph *graph, PxPicture *picture, const PxChain *chain,
                             uint32_t begin, uint32_t end) {
    for (uint32_t i = begin; i < end; i++) {
        graph->stage_index = i;
        graph->next_stage = i + 1 < chain->count ? chain->stage[i + 1].op->name : "";
        PX_TRY(add_stage(graph, picture, &chain->stage[i]));
        if (graph->out_of_memory)
            return px_out_of_memory();
    }
    return PXL_OK;
}

/* Plans the first `count` stages in a graph that is thrown away, to learn what state they leave the
 * picture in. Its views then become the planes of the frame that is handed over. */
static pxl_status take_handover(PxGraph *graph, PxPicture *picture, const PxChain *chain,
                                uint32_t count, pxl_desc *handed) {
    PxArena arena = {0};
    PxMemory memory = {0};
    PxGraph earlier = *graph;
    earlier.arena = &arena;
    earlier.memory = &memory;
    pxl_status status = take_input(&earlier, picture);
    if (status == PXL_OK)
        status = add_stages(&earlier, picture, chain, 0, count);
    if (status == PXL_OK)
        status = px_describe_handover(&earlier, picture, handed);
    if (status == PXL_OK)
        status = px_geometry_keep(graph->files, graph->arena, &picture->geometry);
    px_arena_free(&arena);
    px_arena_free(&memory.arena);
    graph->stage = earlier.stage;
    graph->decode_divisor = earlier.decode_divisor;
    PX_TRY(status);

    const PxPicture planes = px_picture_of_input(graph, handed);
    for (uint32_t i = 0; i < picture->view_count; i++) {
        const uint32_t sample_bytes = picture->view[i].sample_bytes;
        picture->view[i] = planes.view[i];
        picture->view[i].sample_bytes = sample_bytes;
    }
    return PXL_OK;
}

static pxl_status convert_for_consumer(PxGraph *graph, PxPicture *picture,
                                       const pxl_accept *accept) {
    if (graph->input.reduced_from.divisor > graph->decode_divisor)
        return px_fail(PXL_ERROR_USAGE, "these stages do not allow a picture decoded at 1/%u scale",
                       graph->input.reduced_from.divisor);
    tag_fields(graph, picture);
    PX_TRY(px_fit_to_consumer(graph, picture, accept));
    px_picture_pack(graph, picture);
    graph->output = px_desc_resolve(&picture->desc);
    note_mosaic_order(graph);
    return PXL_OK;
}

static pxl_status record_geometry(PxGraph *graph, const PxPicture *picture) {
    graph->geometry = picture->geometry;
    graph->mapping = picture->geometry ? px_mapping_invalid() : picture->mapping;
    return picture->geometry ? px_geometry_add(graph->arena, &graph->geometry, picture->mapping,
                                               &(PxWarp){PX_WARP_NONE})
                             : PXL_OK;
}

static pxl_status add_span(PxGraph *graph, const PxChain *chain, PxSpan span,
                           const pxl_accept *accept) {
    PxPicture picture;
    pxl_desc input = graph->input;
    PX_TRY(span.begin > 0 ? take_handover(graph, &picture, chain, span.begin, &input)
                          : take_input(graph, &picture));
    PX_TRY(add_stages(graph, &picture, chain, span.begin, span.end ? span.end : chain->count));
    graph->stage = "output";
    graph->stage_index = chain->count;
    PX_TRY(span.end ? px_describe_handover(graph, &picture, &graph->output)
                    : convert_for_consumer(graph, &picture, accept));
    if (span.begin > 0 && graph->hooks_read_input)
        return px_fail(PXL_ERROR_UNAVAILABLE, "a stage reads the frame that the chain began with");
    /* Stages were planned against the chain's input. Executors need the frame that they get. */
    graph->input = input;
    PX_TRY(record_geometry(graph, &picture));
    if (!graph->out_of_memory)
        px_bind_outputs(graph, picture.view, picture.view_count);
    return graph->out_of_memory ? px_out_of_memory() : PXL_OK;
}

pxl_status px_build_graph(PxArena *arena, PxMemory *memory, const PxChain *chain, PxSpan span,
                          const pxl_desc *input, const pxl_pipeline_options *options,
                          PxGraph **built) {
    PX_TRY(px_check_reserved(options, pxl_pipeline_options));
    PX_TRY(px_check_reserved(&options->accept, pxl_accept));
    if (span.begin > chain->count || span.end > chain->count)
        return px_fail(PXL_ERROR_UNAVAILABLE, "the chain is shorter than its shared stages");
    PX_TRY(px_desc_check(input, options->max_pixels));
    PxGraph *graph = PX_NEW(arena, PxGraph, 1);
    if (!graph)
        return px_out_of_memory();
    graph->arena = arena;
    graph->memory = memory;
    graph->files = options->file_store;
    graph->fuse = !options->no_fusion;
    graph->max_pixels = options->max_pixels;
    graph->input = px_desc_resolve(input);
    graph->decode_divisor = 1;
    const pxl_status status = add_span(graph, chain, span, &options->accept);
    if (status != PXL_OK)
        return px_fail_in(status, graph->stage);
    *built = graph;
    return PXL_OK;
}

pxl_status px_draft_graph(PxDraft *draft, const char *stages, PxSpan span, const pxl_desc *input,
                          const pxl_pipeline_options *options) {
    *draft = (PxDraft){0};
    PX_TRY(px_parse_chain(&draft->arena, stages, &draft->chain));
    return px_build_graph(&draft->arena, &draft->memory, &draft->chain, span, input, options,
                          &draft->graph);
}

void px_draft_free(PxDraft *draft) {
    px_arena_free(&draft->arena);
    px_arena_free(&draft->memory.arena);
}
