/* Where one output's frames go: a sink, or a function of the caller's. */
#pragma once

#include <sys/stat.h>

#include "io/writer.h"
#include "job/events.h"

typedef struct PxOutput {
    pxl_job_output options;      /* its stages are in PxStages */
    pxl_sink *sink;              /* NULL for a function, and once it is closed */
    struct PxNoSignal *stand_in; /* NULL without `no_signal` */
    pxl_sink_info info;
    bool keeps_shape; /* the frames within one of its files must have one size and format */
    bool can_import;  /* its device could read the buffers of the job's camera */
    PxLateCounts late;
    int64_t period_ns;   /* of max_rate; 0 for none */
    struct stat earlier; /* the file that had the name before the job; zero if none did */
} PxOutput;

/* The name in the options must outlive the output. */
pxl_status px_output_open(PxOutput *output, const pxl_job_output *options, PxEvents *events,
                          PxSinkOwner owner);
/* A sink takes `packet` and `metadata`, and a function `result`. PXL_ERROR_CLOSED if the reader has
 * left. */
pxl_status px_output_write(const PxOutput *output, const pxl_packet *packet,
                           const PxMetadata *metadata, const pxl_result *result);
/* As px_sink_cue and px_sink_deferred. */
pxl_status px_output_cue(const PxOutput *output, uint32_t event);
bool px_output_deferred(const PxOutput *output);
/* As pxl_sink_close and pxl_sink_abandon. Either may follow the other. */
pxl_status px_output_close(PxOutput *output);
void px_output_abandon(PxOutput *output);

/* Whether libjpeg-turbo encodes its frames. */
static inline bool px_output_encodes_on_cpu(const PxOutput *output) {
    return output->info.takes_jpeg && !output->info.encoder;
}

bool px_output_forwards(const PxOutput *output, const pxl_packet *packet);
/* Its name for messages. */
const char *px_output_name(const PxOutput *output);
bool px_output_is_null(const PxOutput *output);
/* Whether a file had the output's name before the job, and still is as it was then. */
bool px_output_left_earlier_file(const PxOutput *output);
