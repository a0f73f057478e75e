/* A command line, parsed. Zero or NULL means that an option was not given. An option that takes one
 * of several words is stored as the word's place in its list, counted from 1. */
#pragma once

#include "cli/job_words.h"
#include "pixlane.h"

typedef struct Size {
    uint32_t width, height;
} Size;

typedef struct Texts {
    const char **items;
    uint32_t count;
} Texts;

enum { OPTIMIZE_TIME = 1, OPTIMIZE_CPU };

typedef struct Split {
    bool events;
    double seconds;
} Split;

typedef struct OutputArguments {
    const char *path;
    const char *stages;
    const char *no_signal;
    uint32_t type; /* as pxl_sink_type */
    uint32_t when; /* as pxl_when */
    uint32_t quality, subsampling, strides[3], rows;
    const char *start_number; /* a number or "next" */
    Split split;
    uint64_t keep_bytes;
    const char *encoder;
    uint32_t bitrate, gop;
    double hold_s, before_s, fps;
    bool optional, lossless, keep_metadata;
} OutputArguments;

typedef struct Arguments {
    int argc;
    char **argv;
    const char *job_file;
    JobWords job_words;
    uint64_t digest; /* of the options, apart from the stages */

    const char *command;
    const char *operand; /* the word after the command, as in `list stages` */
    const char *second_operand;

    Texts inputs;
    const char *in_format; /* a format's name or "mjpeg" */
    Size in_size;
    uint32_t in_strides[3], in_rows, in_shift;
    uint32_t in_matrix, in_range, in_field; /* as pxl_matrix, pxl_range and pxl_field */
    uint64_t in_offset, frames, skip, max_pixels;
    double every_s;
    bool no_exif_rotate, full_decode, no_scan_check;

    double fps, timeout_s;
    uint32_t in_input;    /* the number plus 1 */
    uint32_t in_standard; /* as pxl_standard */
    Texts controls;
    bool latest, reconnect;
    double auto_exposure;

    /* There is always one. Without any -o, its path is NULL. */
    OutputArguments outputs[PXL_MAX_OUTPUTS];
    uint32_t output_count;
    const char *first;
    bool strftime_names;
    const char *log, *events, *on_event;

    pxl_backend backend;
    uint32_t cl_device; /* the number plus 1 */
    uint32_t transfer;  /* as pxl_transfer */
    uint32_t threads, batch;
    Size local_size;
    const char *profile;
    bool tune;
    double budget_s, driver_timeout_s;
    uint32_t optimize;

    const char *kernel, *global, *build_options;
    Texts kernel_arguments;
    bool pad;

    double tolerance;

    bool json, quiet, verbose, source, help, version;
} Arguments;

/* Returns an exit status, having said what is wrong. The result points into `argv`, and must be
 * freed whether or not this succeeds. */
int arguments_parse(int argc, char **argv, Arguments *args);
void arguments_free(Arguments *args);
/* Says that `word` is out of place, and returns the exit status. */
int arguments_refuse_word(const Arguments *args, const char *word);

/* Refuses a job that cannot work whatever the input holds, before anything is opened. */
int arguments_check(const Arguments *args);
/* What run asks beyond that. */
int arguments_check_run(const Arguments *args);

/* Whether an output or the log has one of the names for it. */
bool is_standard_output(const char *path);

/* Whether the text is a whole number from `min` to `max`, in decimal digits alone. */
bool parse_whole(const char *text, uint64_t min, uint64_t max, uint64_t *value);
