/* The descriptors, as the public header shows them. */
#include "plan/parser.h"
#include "plan/values.h"

bool pxl_stage_get(uint32_t stage, pxl_stage_info *info) {
    if (!info)
        return false;
    const PxOp *op = px_op(stage);
    if (op)
        *info = (pxl_stage_info){
            .name = op->name, .summary = op->summary, .parameter_count = op->param_count};
    return op != NULL;
}

bool pxl_stage_parameter_get(uint32_t stage, uint32_t parameter, pxl_parameter_info *info) {
    if (!info)
        return false;
    const PxOp *op = px_op(stage);
    if (!op || parameter >= op->param_count)
        return false;
    const PxParam *param = &op->params[parameter];
    *info = (pxl_parameter_info){
        .name = param->name, .summary = param->summary, .fallback = param->fallback};
    px_describe_values(param, info->values, sizeof info->values);
    return true;
}

pxl_status pxl_stages_check(const char *stages) {
    PxArena arena = {0};
    PxChain chain;
    const pxl_status status = px_parse_chain(&arena, stages, &chain);
    px_arena_free(&arena);
    return status;
}
