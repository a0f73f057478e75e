/* pxl_job_hints: estimates other requests for the job's sample, and tells of the much cheaper. */
#include <stdarg.h>
#include <string.h>

#include "job/cost.h"
#include "job/job.h"
#include "plan/rewrites.h"

/* A hint saves at least this part of the whole job. A rewrite also saves this part of the stages
 * that it replaces, since their estimate is the roughest. */
static const double LEAST_OF_JOB = 0.05, LEAST_OF_STAGES = 0.25;

typedef struct Adviser {
    pxl_job *job;
    const pxl_packet *packet;
    pxl_hint_handler *handler;
    void *context;
    PxJobVariant asked;
    PxCost cost;
    /* The best rewrite of one output's stages so far. */
    uint32_t output;
    PxRewrite best;
    double best_saving;
} Adviser;

/* 0 unless the variant is much cheaper. */
static double saving_of(const Adviser *adviser, const PxJobVariant *variant) {
    PxCost cost;
    if (px_estimate_cost(&adviser->job->setup, adviser->packet, variant, &cost) != PXL_OK)
        return 0;
    const double saving = adviser->cost.whole - cost.whole;
    return saving >= LEAST_OF_JOB * adviser->cost.whole ? saving : 0;
}

PX_PRINTF(3, 4) static void tell(const Adviser *adviser, pxl_hint hint, const char *format, ...) {
    PxReason text;
    va_list arguments;
    va_start(arguments, format);
    px_format_line(text, format, arguments);
    va_end(arguments);
    hint.text = text;
    adviser->handler(adviser->context, &hint);
}

/* The move is made on the sample, so a hint is never one that the job would refuse. */
static void consider_lossless(const Adviser *adviser, uint32_t output) {
    const PxOutput *own = &adviser->job->setup.outputs[output];
    PxJobVariant variant = adviser->asked;
    PxMove *move = &variant.ways[output].move;
    variant.ways[output].forwarded = true;
    pxl_mapping mapping;
    PxLossless lossless = {0};
    pxl_packet moved;
    if (px_check_lossless(own) == PXL_OK &&
        px_intake_plan_move(&adviser->job->intake, adviser->packet, output, move, &mapping) ==
            PXL_OK &&
        saving_of(adviser, &variant) > 0 &&
        px_lossless_run(&lossless, adviser->packet, move, &moved) == PXL_OK)
        tell(adviser, (pxl_hint){output, .option = "--lossless", .changes_bytes = true},
             "--lossless before -o %s skips decoding and encoding; the bytes change, since the "
             "JPEG keeps its own quality and subsampling%s",
             own->options.name,
             move->transposes && adviser->packet->frame.desc.format == PXL_FORMAT_I422
                 ? " (turned, 4:2:2 is 4:4:0, which some hardware cannot decode)"
                 : "");
    px_lossless_free(&lossless);
}

static void weigh_rewrite(void *context, const PxRewrite *rewrite) {
    Adviser *adviser = context;
    PxJobVariant variant = adviser->asked;
    variant.ways[adviser->output].stages = rewrite->whole;
    const double saving = saving_of(adviser, &variant);
    if (saving > adviser->best_saving) {
        adviser->best = *rewrite;
        adviser->best_saving = saving;
    }
}

/* Stages that are shared stay, since a rewrite would end the sharing. */
static pxl_status consider_rewrites(Adviser *adviser, uint32_t output) {
    const pxl_job *job = adviser->job;
    const pxl_route route = px_pipelines_route(&job->pipelines, job->samples, output);
    if (route.own.outputs != 1U << output)
        return PXL_OK;
    PxArena arena = {0};
    PxChain first;
    pxl_status status = px_parse_chain(&arena, job->stages.first, &first);
    adviser->output = output;
    adviser->best = (PxRewrite){0};
    adviser->best_saving = LEAST_OF_STAGES * adviser->cost.stages[output];
    if (status == PXL_OK)
        status = px_find_rewrites(&(PxRewriteRequest){
            route.stages, first.count, PX_MAX(first.count, route.own.first_stage),
            &adviser->packet->frame.desc, route.options, &arena, weigh_rewrite, adviser});
    const char *own = adviser->best.own;
    if (own) {
        /* The text is for pasting into a shell. */
        const char *quote = own[strcspn(own, " '<>|&;()?*")] ? "\"" : "";
        tell(adviser, (pxl_hint){output, .stages = own, .changes_bytes = true},
             "-p %s%s%s before -o %s %s", quote, own, quote, route.name, adviser->best.why);
    }
    px_arena_free(&arena);
    return status;
}

static void consider_job_options(const Adviser *adviser) {
    uint32_t reduced = 0, forwarded = 0;
    bool decodes_fully = false; /* without that, the option only trades decoding for shrinking */
    for (uint32_t i = adviser->job->setup.output_count; i-- > 0;) {
        reduced = adviser->cost.requests[i].divisor > 1 ? i : reduced;
        decodes_fully |= adviser->cost.requests[i].divisor == 1;
        forwarded = adviser->asked.ways[i].forwarded ? i : forwarded;
    }
    PxJobVariant variant = adviser->asked;
    variant.full_decode = true;
    if (decodes_fully && saving_of(adviser, &variant) > 0)
        tell(adviser, (pxl_hint){reduced, .option = "--full-decode", .changes_bytes = true},
             "--full-decode lets the outputs share one decode; the smaller pictures change "
             "slightly");
    variant = adviser->asked;
    variant.no_scan_check = true;
    if (!adviser->packet->lone && saving_of(adviser, &variant) > 0)
        tell(adviser, (pxl_hint){forwarded, .option = "--no-scan-check"},
             "--no-scan-check forwards each JPEG without reading its scan; the bytes stay, but a "
             "frame that has lost data in the middle is no longer dropped");
}

pxl_status pxl_job_hints(pxl_job *job, pxl_hint_handler *handler, void *context) {
    PX_REQUIRE(handler);
    PX_TRY(pxl_job_sample(job));
    const PxSetup *setup = &job->setup;
    const PxFrame *sample = job->samples;
    Adviser adviser = {job, &sample->packet, handler, context,
                       .asked = {.full_decode = setup->options.full_decode,
                                 .no_scan_check = setup->options.no_scan_check}};
    for (uint32_t i = 0; i < setup->output_count; i++)
        adviser.asked.ways[i] =
            (PxWay){job->stages.text[i], px_set_has(sample->forwarded, i), sample->outputs[i].move};
    PX_TRY(px_estimate_cost(setup, adviser.packet, &adviser.asked, &adviser.cost));
    for (uint32_t i = 0; i < setup->output_count; i++) {
        if (adviser.asked.ways[i].forwarded)
            continue;
        consider_lossless(&adviser, i);
        PX_TRY(consider_rewrites(&adviser, i));
    }
    consider_job_options(&adviser);
    return PXL_OK;
}
