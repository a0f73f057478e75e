#include "engine/files.h"

#include "engine/engine.h"
#include "io/read/named_file.h"

static pxl_status convert(const pxl_frame *still, pxl_format format, uint64_t max_pixels,
                          pxl_frame *upright) {
    const PxRequest request = {
        .input = still->desc,
        .options = {
            .backend = PXL_BACKEND_CPU,
            .max_pixels = max_pixels,
            .accept = {{format},
                       .range = format == PXL_FORMAT_GRAY ? PXL_RANGE_FULL : PXL_RANGE_DEFAULT}}};
    PxEngine *engine = NULL;
    PX_TRY(px_engine_create(&request, &(PxChoice){.cpu.bands = 1}, &engine));
    pxl_status status = pxl_frame_alloc(upright, &px_engine_graph(engine)->output);
    if (status == PXL_OK)
        status = px_engine_run(engine, still, upright, 1, NULL);
    px_engine_destroy(engine);
    return status;
}

static pxl_status read_still(const char *path, uint64_t max_pixels, pxl_frame *upright) {
    pxl_source *source = NULL;
    pxl_frame stored;
    pxl_status status = px_read_named_still(path, max_pixels, &source, &stored);
    if (status == PXL_OK)
        status = convert(&stored, PXL_FORMAT_NONE, max_pixels, upright);
    pxl_source_close(source);
    return status;
}

pxl_status px_use_store(pxl_pipeline_options *options) {
    static const PxFileReader reader = {px_read_named_bytes, read_still, convert};
    PxFileStore *store = options->file_store;
    options->file_store = NULL;
    PX_TRY(px_check_reserved(options, pxl_pipeline_options));
    if (store)
        px_store_retain(store);
    else
        PX_TRY(px_store_create(&reader, options, &store));
    options->file_store = store;
    options->supplied = NULL;
    options->supplied_count = 0;
    return PXL_OK;
}

static pxl_status hold_value(PxFileStore *store, const PxParam *param, const PxValue *value,
                             PxArena *holder) {
    const pxl_frame *still = NULL;
    PxTable contents;
    if (!value->file)
        return PXL_OK;
    return param->kind == PX_PARAM_STILL
               ? px_store_still(store, holder, value->file, PXL_FORMAT_NONE, &still)
               : px_store_bytes(store, holder, value->file, param->most_bytes, &contents);
}

pxl_status px_hold_files(const pxl_pipeline_options *options, const PxChain *chain,
                         PxArena *holder) {
    for (const PxStage *stage = chain->stage; stage < chain->stage + chain->count; stage++) {
        for (uint32_t i = 0; i < stage->op->param_count; i++) {
            const pxl_status status =
                hold_value(options->file_store, &stage->op->params[i], &stage->values[i], holder);
            if (status != PXL_OK)
                return px_fail_in(status, stage->op->name);
        }
    }
    return PXL_OK;
}

static void release_store(void *store) {
    px_store_release(store);
}

pxl_status px_use_store_for(pxl_pipeline_options *options, const char *stages, PxArena *holder) {
    PX_TRY(px_use_store(options));
    if (!px_arena_hold(holder, release_store, options->file_store))
        return px_out_of_memory();
    PxChain chain;
    const pxl_status parsed = px_parse_chain(holder, stages, &chain);
    if (parsed != PXL_OK)
        return parsed == PXL_ERROR_MEMORY ? parsed : PXL_OK;
    return px_hold_files(options, &chain, holder);
}
