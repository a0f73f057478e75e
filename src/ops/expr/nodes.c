/* Brings the picture to the form that a program reads, and adds a node for each time it runs. */
#include "ops/expr/nodes.h"

#include "base/hash.h"
#include "graph/files.h"
#include "image/desc.h"
#include "ops/depth/depth.h"
#include "ops/expr/bind.h"
#include "ops/expr/compiled.h"

PX_KERNEL(expr, px_expr_evaluate, 1, 0);

/* How far a program reads from a pixel, in each direction. */
typedef struct Reach {
    bool is_read;
    uint8_t left, right, above, below;
} Reach;

typedef struct Planner {
    PxGraph *graph;
    const PxExprStage *stage;
    PxExprFacts facts;
    PxCompiled *compiled;
    PxKernel *kernel;
    Reach reach[PX_EXPR_PLANES];
    bool is_deep, uses_x, uses_y;
    PxView image;
} Planner;

static void find_reach(Planner *planner, const PxProgram *program) {
    for (const PxExprValue *value = program->values; value < program->values + program->count;
         value++) {
        planner->uses_x |= value->op == PX_EXPR_X;
        planner->uses_y |= value->op == PX_EXPR_Y;
        if (value->op != PX_EXPR_SAMPLE)
            continue;
        Reach *reach = &planner->reach[value->number];
        *reach = (Reach){true, (uint8_t)PX_MAX(reach->left, -value->dx),
                         (uint8_t)PX_MAX(reach->right, value->dx),
                         (uint8_t)PX_MAX(reach->above, -value->dy),
                         (uint8_t)PX_MAX(reach->below, value->dy)};
    }
}

static const PxExprValue *find_sample(const PxProgram *program, int32_t plane) {
    for (uint32_t i = 0; i < program->count; i++)
        if (program->values[i].op == PX_EXPR_SAMPLE && program->values[i].number == plane)
            return &program->values[i];
    return NULL;
}

/* Leaves deep gray as words from 0 to its white. Unused bits may hold anything, and the ranges of
 * a program's values rest on there being none. */
static void take_words(PxGraph *graph, PxPicture *picture) {
    const PxLevels levels = {0, px_white(&picture->desc)};
    px_picture_make_little_endian(graph, picture);
    if (levels.span < UINT16_MAX)
        px_rescale(graph, picture, levels, levels, 16);
    picture->view[0].sample_bytes = 2;
}

static pxl_status take_image(Planner *planner, const PxProgram *parsed, const pxl_desc *frame) {
    const char *name = planner->stage->image;
    const PxExprValue *use = find_sample(parsed, PX_EXPR_IMAGE);
    if (!use) {
        if (name)
            px_graph_note(planner->graph, "expr: the program does not use its image");
        return PXL_OK;
    }
    if (!name)
        return px_expr_fail(PXL_ERROR_USAGE, parsed->text, use->span.start,
                            "there is no image; name a gray picture with :image=FILE");
    const pxl_frame *still = NULL;
    PX_TRY(px_graph_still(planner->graph, name, &still));
    const pxl_desc stored = px_desc_resolve(&still->desc);
    const pxl_format_info *info = pxl_format_get(stored.format);
    if (stored.width != frame->width || stored.height != frame->height)
        return px_fail(PXL_ERROR_USAGE,
                       "the image %s is %ux%u, and the frame here is %ux%u; resize the image", name,
                       stored.width, stored.height, frame->width, frame->height);
    const bool is_deep = info->family == PXL_FAMILY_GRAY && info->depth > 8;
    if (info->family != PXL_FAMILY_GRAY)
        PX_TRY(px_graph_still_as(planner->graph, name, PXL_FORMAT_GRAY, &still));
    PxPicture image = {.desc = stored, .packed_as = stored.format, .view_count = 1};
    image.view[0] = px_constant_plane(planner->graph, still->data[0],
                                      (uint32_t)pxl_plane_row_bytes(&still->desc, 0), stored.height,
                                      still->stride[0]);
    if (is_deep)
        take_words(planner->graph, &image);
    planner->image = image.view[0];
    planner->facts.highest[PX_EXPR_IMAGE] = is_deep ? (int32_t)px_white(&stored) : UINT8_MAX;
    return PXL_OK;
}

/* Converts the picture to the program's set of channels, but may leave it packed. */
static pxl_status take_channels(PxGraph *graph, PxPicture *picture, PxChannelSet channels) {
    if (channels == PX_CHANNELS_P) {
        if (px_picture_is_deep(picture))
            take_words(graph, picture);
        return PXL_OK;
    }
    if (px_picture_is_deep(picture))
        px_picture_narrow(graph, picture);
    if (channels == PX_CHANNELS_RGB && px_picture_family(picture) == PXL_FAMILY_RGB)
        return PXL_OK;
    const pxl_format format = channels == PX_CHANNELS_RGB ? PXL_FORMAT_RGB24 : PXL_FORMAT_I444;
    return px_picture_convert(graph, picture, (PxConversion){.format = format});
}

static void lay_out_rows(Planner *planner) {
    PxExprRows *rows = &planner->compiled->rows;
    const PxProgram *program = &planner->compiled->general;
    uint32_t ports = 0, taps = 0, outputs = 0;
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        const Reach *reach = &planner->reach[plane];
        const bool is_deep = plane < PX_EXPR_IMAGE    ? planner->is_deep
                             : plane == PX_EXPR_IMAGE ? planner->image.sample_bytes == 2
                                                      : true;
        rows->sample_bytes[plane] = (uint8_t)(1 + is_deep);
        rows->port[plane] = (uint8_t)ports;
        rows->output[plane] = (uint8_t)outputs;
        rows->above[plane] = reach->above;
        rows->centre[plane] = (uint16_t)(taps + reach->above);
        ports += reach->is_read;
        taps += reach->is_read ? 1U + reach->above + reach->below : 0;
        outputs += program->result[plane] != PX_EXPR_NONE;
    }
}

/* The vector code gets the parameters as numbers, which often allows narrower lanes. */
static pxl_status lower(Planner *planner, bool is_first_frame, PxProgram *current) {
    PxCompiled *compiled = planner->compiled;
    PxExprFacts facts = planner->facts;
    for (uint32_t i = 0; i < planner->stage->parameter_count; i++)
        facts.parameter[i].low = facts.parameter[i].high = planner->stage->parameters[i].value;
    facts.parameter[PX_EXPR_FIRST_FRAME_VALUE] = (PxRange){is_first_frame, is_first_frame};
    PX_TRY(px_expr_bind(planner->graph->arena, &compiled->general, &facts, current));
    px_expr_lower(planner->graph, current, &compiled->rows, &compiled->steps[is_first_frame]);
    return PXL_OK;
}

static bool has_state(const PxProgram *program) {
    return program->result[PX_EXPR_FIRST_STATE] != PX_EXPR_NONE;
}

/* Spelling, comments and the parameters' values make no difference. */
static uint64_t identity_of(const PxProgram *program) {
    uint64_t hash = px_hash(PX_HASH_START, program->result, sizeof program->result);
    hash = px_hash(hash, program->entries, program->entry_count * sizeof *program->entries);
    for (const PxExprValue *value = program->values; value < program->values + program->count;
         value++) {
        const int32_t fields[] = {(int32_t)value->op, value->operand[0], value->operand[1],
                                  value->operand[2],  value->dx,         value->dy,
                                  value->number};
        hash = px_hash(hash, fields, sizeof fields);
    }
    return hash;
}

static bool is_pointwise(const Planner *planner) {
    bool pointwise = !planner->uses_x && !planner->uses_y;
    for (const Reach *reach = planner->reach; reach < planner->reach + PX_EXPR_PLANES; reach++)
        pointwise &= reach->left + reach->right + reach->above + reach->below == 0;
    return pointwise;
}

static pxl_status compile(Planner *planner, const PxProgram *parsed) {
    PxGraph *graph = planner->graph;
    PxCompiled *compiled = planner->compiled = px_graph_alloc(graph, 1, sizeof *compiled);
    PxGenerated *generated = px_graph_alloc(graph, 1, sizeof *generated);
    planner->kernel = px_graph_alloc(graph, 1, sizeof *planner->kernel);
    if (!compiled || !generated || !planner->kernel)
        return px_out_of_memory();
    PX_TRY(px_expr_bind(graph->arena, parsed, &planner->facts, &compiled->general));
    find_reach(planner, &compiled->general);
    lay_out_rows(planner);
    PxProgram at_first;
    PX_TRY(lower(planner, false, &compiled->current));
    if (has_state(parsed))
        PX_TRY(lower(planner, true, &at_first));
    px_expr_write_source(graph, compiled, generated);
    generated->scratch_bytes =
        PX_MAX(PX_MAX(compiled->steps[0].scratch_bytes, compiled->steps[1].scratch_bytes),
               sizeof(int32_t) * PX_EXPR_SCALAR_CHUNK * compiled->general.count);
    generated->identity = identity_of(&compiled->general);
    generated->explain = px_expr_explain;
    *planner->kernel = px_expr_kernel;
    planner->kernel->pointwise = is_pointwise(planner);
    planner->kernel->generated = generated;
    return graph->out_of_memory ? px_out_of_memory() : PXL_OK;
}

static void add_port(PxNode *node, PxView view, uint32_t sample_bytes, const Reach *reach) {
    view.sample_bytes = sample_bytes;
    PxPort *port = px_read(node, view, 8 * sample_bytes);
    port->taps += reach->above + reach->below;
    port->first_tap = -(int32_t)reach->above;
    port->left = reach->left;
    port->right = reach->right;
}

/* Replaces the `channels` that the program writes. Each `run` of a stage has its own states. */
static void add_node(const Planner *planner, PxView *channels, uint32_t width, uint32_t run) {
    PxGraph *graph = planner->graph;
    const PxProgram *program = &planner->compiled->general;
    const uint8_t *sample_bytes = planner->compiled->rows.sample_bytes;
    PxNode *node = px_add_node(graph, planner->kernel, width, planner->facts.height);
    node->context = planner->compiled;
    node->table[0] = (PxTable){program->entries, program->entry_count * sizeof(int32_t)};
    for (uint32_t i = 0; i < planner->stage->parameter_count; i++)
        node->value[i] = planner->stage->parameters[i].value;
    for (uint32_t plane = 0; plane < PX_EXPR_PLANES; plane++) {
        const bool is_written = program->result[plane] != PX_EXPR_NONE;
        const bool is_state = plane >= PX_EXPR_FIRST_STATE && is_written;
        PxView view = planner->image;
        if (is_state)
            view = px_read_state(graph, run * PX_EXPR_MAX_STATES + plane - PX_EXPR_FIRST_STATE,
                                 2 * width, node->height);
        else if (plane < PX_EXPR_CHANNELS && planner->reach[plane].is_read)
            view = channels[plane];
        if (planner->reach[plane].is_read)
            add_port(node, view, sample_bytes[plane], &planner->reach[plane]);
        if (is_state) {
            px_write_state(graph, node, 16, view);
        } else if (is_written) {
            channels[plane] = px_write(graph, node, 8U * sample_bytes[plane]);
            channels[plane].sample_bytes = sample_bytes[plane];
        }
    }
    if (has_state(program))
        px_flag_first_frame(graph, node, PX_EXPR_FIRST_FRAME_VALUE);
}

/* Three-byte RGB needs no unpacking if each sample is treated alike, whatever its column. */
static bool runs_on_packed_rgb(const Planner *planner, const PxPicture *picture) {
    const PxFormat *packed = px_format(picture->packed_as);
    return planner->graph->fuse && packed && packed->packing == PX_PACKING_INTERLEAVED &&
           packed->group_bytes == 3 && !planner->uses_x && !planner->reach[PX_EXPR_IMAGE].is_read &&
           planner->reach[0].left + planner->reach[0].right == 0;
}

static void add_nodes(const Planner *planner, PxPicture *picture) {
    const PxProgram *program = &planner->compiled->general;
    const uint32_t width = picture->desc.width;
    if (program->channels == PX_CHANNELS_P && runs_on_packed_rgb(planner, picture)) {
        add_node(planner, picture->view, 3 * width, 0);
        return;
    }
    px_picture_unpack(planner->graph, picture);
    const bool each_colour =
        program->channels == PX_CHANNELS_P && px_picture_family(picture) == PXL_FAMILY_RGB;
    for (uint32_t run = 0; run < (each_colour ? 3 : 1); run++)
        add_node(planner, &picture->view[run], width, run);
    if (!program->makes_gray)
        return;
    picture->view_count = 1;
    picture->chroma_shift_x = picture->chroma_shift_y = 0;
    picture->desc.format = PXL_FORMAT_GRAY;
    picture->desc.range = PXL_RANGE_FULL;
    picture->desc = px_desc_resolve(&picture->desc);
}

pxl_status px_expr_plan(PxGraph *graph, PxPicture *picture, PxExprStage *stage) {
    PxProgram parsed;
    PX_TRY(px_expr_parse(graph->arena, stage->text, stage->parameters, stage->parameter_count,
                         &parsed));
    Planner planner = {graph, stage, {picture->desc.width, picture->desc.height}};
    PX_TRY(take_image(&planner, &parsed, &picture->desc));
    PX_TRY(take_channels(graph, picture, parsed.channels));
    planner.is_deep = px_picture_is_deep(picture);
    for (uint32_t plane = 0; plane < PX_EXPR_CHANNELS; plane++)
        planner.facts.highest[plane] =
            planner.is_deep ? (int32_t)px_white(&picture->desc) : UINT8_MAX;
    for (uint32_t plane = PX_EXPR_FIRST_STATE; plane < PX_EXPR_PLANES; plane++)
        planner.facts.highest[plane] = UINT16_MAX;
    planner.facts.parameter[PX_EXPR_FIRST_FRAME_VALUE] = (PxRange){0, 1};
    for (uint32_t i = 0; i < stage->parameter_count; i++) {
        planner.facts.parameter[i] = stage->parameters[i].range;
        if (!stage->parameters[i].is_used)
            px_graph_note(graph, "expr: the program does not use the parameter %s",
                          stage->parameters[i].name);
    }
    if (parsed.doubt)
        px_graph_note(graph, "expr: '%s' %s", px_expr_quote(parsed.text, parsed.doubted).text,
                      parsed.doubt);
    PX_TRY(compile(&planner, &parsed));
    if (has_state(&parsed))
        px_state_means(graph, planner.kernel->generated->identity);
    add_nodes(&planner, picture);
    return PXL_OK;
}
