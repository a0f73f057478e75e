/* What the files of `pixlane compare` share. An int is an exit status, after any message. */
#pragma once

#include <sys/stat.h>

#include "cli/arguments.h"

/* `extensions` are each followed by a space. Letter case does not matter. */
bool has_extension(const char *name, const char *extensions);

/* ---- Frames in another form ---- */

/* A pipeline that follows its frames' size and format. Zero it first. */
typedef struct Converter {
    pxl_pipeline *pipeline;
    pxl_frame output;
} Converter;

/* Replaces `frame` by one that lasts until the converter's next call. */
int convert(Converter *converter, const char *stages, const pxl_pipeline_options *options,
            pxl_frame *frame);
void converter_free(Converter *converter);

/* ---- Samples ---- */

typedef struct Difference {
    uint64_t frame; /* from 0 */
    uint32_t x, y;  /* of the first pixel that the sample belongs to */
    uint32_t plane, channel;
    double values[2];
} Difference;

typedef struct Tally {
    uint64_t frames, differing_frames, samples, differing;
    double max_error; /* infinite where only one of two floats is finite */
    double squares;   /* of the errors, each over its frame's white */
    Difference first;
} Tally;

/* The format in which samples of `format` can be told apart; itself unless they are packed. */
pxl_format unpacked_format(pxl_format format);

/* Adds two unpacked frames of one size and format, and gives their largest error. If `picture` is
 * not NULL, it is a gray frame of that size, and gets the difference picture. */
double tally_frames(Tally *tally, const pxl_frame frames[2], double tolerance,
                    const pxl_frame *picture);

/* ---- The difference picture ---- */

typedef struct DiffOutput {
    const char *name;
    pxl_sink *sink;
    pxl_frame picture;
    Converter converter;
    struct stat *at_risk; /* the files that the name could replace */
    size_t at_risk_count;
    bool keeps_one; /* it is a still, which has been written */
    double worst;
} DiffOutput;

int diff_open(DiffOutput *diff, const Arguments *args);
/* Refuses an input that the picture could replace. */
int diff_spare_input(const DiffOutput *diff, const char *name);
/* Makes `picture` fit frames like this. */
int diff_prepare(DiffOutput *diff, const pxl_desc *desc);
/* Writes `picture`, named and timed as `input` is. A still keeps the frame with the worst error. */
int diff_write(DiffOutput *diff, const pxl_packet *input, double error);
/* Completes the output if `status` is EXIT_DONE, and gives the status then. */
int diff_close(DiffOutput *diff, int status);

/* ---- The report ---- */

typedef enum Mismatch { MISMATCH_NONE, MISMATCH_SIZE, MISMATCH_FORMAT, MISMATCH_COUNT } Mismatch;

typedef struct Compared {
    const char *name;
    pxl_desc desc; /* of the latest frame */
    uint64_t frames, damaged;
} Compared;

typedef struct Outcome {
    Compared inputs[2];
    Tally tally;
    Mismatch mismatch;
    bool passed;
} Outcome;

void report_comparison(const Arguments *args, const Outcome *outcome, bool to_standard_error);
