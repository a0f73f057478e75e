/* The job's pipelines, which are made anew when the frames change. Each sees its frames in order,
 * so a stage that remembers gives the same bytes with any number of threads. One thread at a time
 * uses all this, apart from a pipeline's turns. */
#pragma once

#include "job/sharing.h"
#include "tune/profile.h"

/* A share of the job's stages, as a pipeline. */
typedef struct PxPart {
    PxShare share;
    pxl_pipeline *pipeline; /* NULL before its first frame */
    /* What it was made for: the input of the chain's first stage, its file, and the stage text. */
    pxl_desc input;
    const char *file;
    bool has_current_text;
    uint32_t notes_said;
    bool on_device; /* as planned; it may since have gone over to the CPU */
    pxl_tune_report *tuning;
} PxPart;

typedef struct PxPipelines {
    const PxSetup *setup;
    const PxStages *stages;
    PxBlockPool blocks;
    uint64_t kind; /* of the frames that the parts are arranged for */
    uint32_t count;
    PxPart parts[PX_MAX_PARTS]; /* parents first */
    pxl_pipeline_options options[PXL_MAX_OUTPUTS];
    pxl_desc first_output[PXL_MAX_OUTPUTS]; /* a file of like frames keeps this format */
    PxOutputSet device_failed;              /* later plans for these do not try it again */
    PxOutputSet forwarding_told;
    bool is_stream; /* workers can bring several frames at once to pipelines made from now on */
    PxText unsaved; /* entries that were tuned for this run and that no file could take */
} PxPipelines;

void px_pipelines_init(PxPipelines *pipelines, const PxSetup *setup, const PxStages *stages);
/* Every block must have been released. */
void px_pipelines_free(PxPipelines *pipelines);
/* Lets pipelines that are made from now on work on two frames at once. */
void px_pipelines_allow_overlap(PxPipelines *pipelines);

/* Divides the stages into parts for this kind of frame. Parts that stay the same keep their
 * pipelines, and with them what their stages remember. No frame may be submitted. */
void px_pipelines_arrange(PxPipelines *pipelines, const PxFrame *frame);

static inline bool px_part_is_shared(const PxPart *part) {
    return part->share.span.end != 0;
}

/* The outputs for which the part has to run on this frame. */
static inline PxOutputSet px_part_serves(const PxPart *part, const PxFrame *frame) {
    return frame->state == PX_FRAME_GOOD ? part->share.outputs & frame->due & ~frame->forwarded : 0;
}

/* The frame as the first stage of the part's chain gets it. It must be due for one of its outputs.
 */
static inline const pxl_frame *px_chain_input(const PxPart *part, const PxFrame *frame) {
    return &frame->outputs[px_set_first(part->share.outputs & frame->due)].input;
}

/* What the part's pipeline is made from. */
PxRequest px_part_request(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame);
/* Whether the part's pipeline exists and suits the frame. */
bool px_part_fits(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame);
/* Makes it so. False after a failure, which is kept in the frame. */
bool px_part_plan(PxPipelines *pipelines, PxPart *part, PxFrame *frame);
/* Sends those of the pipeline's notes that are new. */
void px_part_say_notes(const PxPipelines *pipelines, PxPart *part);
/* Tells the owner of the outputs that forward this frame, the first time that each does. */
void px_pipelines_tell_forwarding(PxPipelines *pipelines, PxFrame *frame);

pxl_route px_pipelines_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output);
