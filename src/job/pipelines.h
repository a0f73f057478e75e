/* The job's pipelines, which are made anew when the frames change. Each sees its frames in order,
 * so a stage that remembers gives the same bytes with any number of threads. One thread at a time
 * uses all this. */
#pragma once

#include "engine/engine.h"
#include "job/frame.h"
#include "job/stages.h"

/* The stages of one output, as a pipeline. */
typedef struct PxPart {
    PxOutputSet outputs;
    pxl_pipeline *pipeline; /* NULL before its first frame */
    const char *file;       /* the input that it was made for */
    uint32_t notes_said;
    bool on_device; /* as planned; it may since have gone over to the CPU */
    pxl_tune_report *tuning;
} PxPart;

typedef struct PxPipelines {
    const PxSetup *setup;
    const PxStages *stages;
    PxBlockPool blocks;
    uint32_t count;
    PxPart parts[PXL_MAX_OUTPUTS];
    pxl_pipeline_options options[PXL_MAX_OUTPUTS];
    pxl_desc first_output[PXL_MAX_OUTPUTS]; /* a file of like frames keeps this format */
    PxOutputSet device_failed;              /* later plans for these do not try it again */
    PxOutputSet forwarding_told;
} PxPipelines;

void px_pipelines_init(PxPipelines *pipelines, const PxSetup *setup, const PxStages *stages);
/* Every block must have been released. */
void px_pipelines_free(PxPipelines *pipelines);
/* Lets pipelines that are made from now on work on two frames at once. */
void px_pipelines_allow_overlap(PxPipelines *pipelines);

/* Whether the part's pipeline exists and suits the frame. */
bool px_part_fits(const PxPipelines *pipelines, const PxPart *part, const PxFrame *frame);
/* Makes it so. False if the frame failed. */
bool px_part_plan(PxPipelines *pipelines, PxPart *part, PxFrame *frame);
/* Sends those of the pipeline's notes that are new. */
void px_part_say_notes(const PxPipelines *pipelines, PxPart *part);
/* Tells the owner of the outputs that forward this frame, the first time that each does. */
void px_pipelines_tell_forwarding(PxPipelines *pipelines, PxFrame *frame);

pxl_route px_pipelines_route(const PxPipelines *pipelines, const PxFrame *frame, uint32_t output);
