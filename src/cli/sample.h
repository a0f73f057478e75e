/* A job's first good frame as each output's pipeline would get it: for the commands that write no
 * frames. A raw frame lies in the source's own buffer. */
#pragma once

#include "cli/slot.h"

typedef struct SampleOutput {
    const char *name, *stages;
    pxl_frame input;              /* decoded as the stages allow */
    pxl_pipeline_options options; /* with what the output accepts */
    bool forwarded;               /* a JPEG that is written as it is: no pipeline runs */
    uint32_t jpeg_quality;        /* 0 unless the output is encoded */
} SampleOutput;

typedef struct Sample {
    uint32_t output_count;
    SampleOutput outputs[MAX_OUTPUTS];
    Session session;
    Slot *slot;
} Sample;

/* Returns an exit status, having said what is wrong. The sample is to be closed in either case. It
 * makes no pipeline, so it starts no thread and opens no OpenCL driver. */
int sample_open(Sample *sample, const Job *job);
void sample_close(Sample *sample);

/* What --tune asks for, on a decoded slot, before any pipeline is made. Returns an exit status. */
int session_tune(const Session *session, const Slot *slot);
