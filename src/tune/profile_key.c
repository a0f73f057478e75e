/* Names the job, the processor and the device that an entry is valid for. */
#include <inttypes.h>
#include <string.h>

#include "base/cpu_features.h"
#include "base/hash.h"
#include "measure/machine.h"
#include "tune/profile.h"

static uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count) {
    return px_hash(hash, words, count * sizeof *words);
}

/* Values that can change between frames, such as a gain, cost nothing and are left out. */
static uint64_t hash_work(const PxGraph *graph) {
    uint64_t hash = PX_HASH_START;
    for (const PxNode *node = graph->nodes; node; node = node->next) {
        hash = px_hash(hash, node->kernel->name, strlen(node->kernel->name));
        hash = hash_words(hash, (uint32_t[]){node->width, node->height, node->pass}, 3);
        hash = px_hash(hash, node->shape, sizeof node->shape);
        if (node->kernel->generated)
            hash = px_hash(hash, &node->kernel->generated->identity, sizeof(uint64_t));
        for (const PxPort *port = node->in; port < node->in + node->input_count; port++)
            hash = hash_words(hash, (uint32_t[]){port->taps, port->bits, port->view.height}, 3);
    }
    return hash;
}

static void name_job(const PxRequest *request, PxSpan span, const PxChain *chain,
                     const PxGraph *graph, PxLine job) {
    PxLine stages = "", longer, batch = "";
    const uint32_t begin = span.begin, end = span.end ? span.end : chain->count;
    for (uint32_t i = begin; i < end; i++) {
        px_line_set(longer, "%s%s%s", stages, i > begin ? "," : "", chain->stage[i].op->name);
        px_line_set(stages, "%s", longer);
    }
    if (request->options.batch > 1)
        px_line_set(batch, ", batch %u", request->options.batch);
    const pxl_desc *in = &graph->input, *out = &graph->output;
    px_line_set(job, "%s %ux%u > %.120s%s%s %ux%u%s", pxl_format_get(in->format)->name, in->width,
                in->height, stages, end > begin ? " > " : "", pxl_format_get(out->format)->name,
                out->width, out->height, batch);
}

static pxl_status make_key(const PxRequest *request, PxSpan span, PxDraft *draft,
                           PxProfileKey *key) {
    PX_TRY(px_build_graph(&draft->arena, &draft->memory, &draft->chain, span, &request->input,
                          &request->options, &draft->graph));
    PxLine cpu;
    px_cpu_name(cpu);
    const uint32_t cores = px_allowed_cores();
    name_job(request, span, &draft->chain, draft->graph, key->job);
    px_line_set(key->kernels, "%016" PRIx64, hash_work(draft->graph));
    px_line_set(key->cpu, "%s, %s, %u core%s", cpu, pxl_backend_name(px_best_cpu_backend()), cores,
                cores == 1 ? "" : "s");
    px_line_set(key->version, "%s", PXL_VERSION);
    return PXL_OK;
}

pxl_status px_profile_key(const PxRequest *request, PxProfileKey *key) {
    PxDraft draft = {0};
    pxl_status status = px_parse_chain(&draft.arena, request->stages, &draft.chain);
    if (status == PXL_OK)
        status = make_key(request, request->span, &draft, key);
    px_draft_free(&draft);
    return status;
}

/* A stage that takes free text only writes it on the picture. */
static bool is_caption(const PxOp *op) {
    return op->param_count > 0 && op->params[0].kind == PX_PARAM_TEXT;
}

/* Gives the span in what is left. */
static PxSpan drop_captions(PxChain *chain, PxSpan span) {
    PxSpan left = span;
    uint32_t count = 0;
    for (uint32_t i = 0; i < chain->count; i++) {
        if (!is_caption(chain->stage[i].op)) {
            chain->stage[count++] = chain->stage[i];
            continue;
        }
        left.begin -= i < span.begin;
        left.end -= i < span.end;
    }
    chain->count = count;
    return left;
}

pxl_status px_profile_key_without_captions(const PxRequest *request, PxProfileKey *key,
                                           bool *has_any) {
    PxDraft draft = {0};
    pxl_status status = px_parse_chain(&draft.arena, request->stages, &draft.chain);
    const uint32_t count = draft.chain.count;
    const PxSpan span =
        status == PXL_OK ? drop_captions(&draft.chain, request->span) : request->span;
    *has_any = draft.chain.count < count && (request->span.end == 0 || span.end > span.begin);
    if (*has_any)
        status = make_key(request, span, &draft, key);
    *has_any &= status == PXL_OK;
    px_draft_free(&draft);
    return status == PXL_ERROR_MEMORY ? status : PXL_OK;
}

/* Devices may be numbered differently by now; of equal ones, the one that was tuned comes first. */
bool px_entry_find_device(PxEntry *entry) {
    uint32_t count = 0;
    if (px_cl_device_count(&count) != PXL_OK)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t index = (entry->choice.cl.device + i) % count;
        PxClDeviceInfo info;
        PxLine device, driver;
        if (px_cl_device_info(index, &info) != PXL_OK)
            continue;
        px_name_device(&info, device, driver);
        if (strcmp(device, entry->device) == 0 && strcmp(driver, entry->driver) == 0) {
            entry->choice.cl.device = index;
            return true;
        }
    }
    return false;
}
