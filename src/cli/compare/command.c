/* pixlane compare: reads two inputs in step. */
#include <inttypes.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/compare/compare.h"
#include "cli/job.h"
#include "cli/message.h"

typedef struct Reader {
    pxl_source *source;
    pxl_decoder *decoder;
    pxl_packet packet;
    bool holds_packet, ended;
    Converter stages, unpacking;
} Reader;

typedef struct Comparison {
    const Arguments *args;
    Reader readers[2];
    pxl_frame frames[2];
    DiffOutput diff;
    Outcome outcome;
} Comparison;

bool has_extension(const char *name, const char *extensions) {
    char word[8];
    const char *dot = strrchr(name, '.');
    return dot && snprintf(word, sizeof word, "%s ", dot) < (int)sizeof word &&
           strcasestr(extensions, word);
}

/* A raw dump is often held against a picture, which describes itself. */
static int open_reader(Reader *reader, const Arguments *args, const char *name) {
    Arguments own = *args;
    own.inputs = (Texts){&name, 1};
    if (args->in_size.width &&
        has_extension(name, ".png .jpg .jpeg .mjpg .mjpeg .avi .pgm .ppm .pnm .pam .y4m .npy "))
        own = (Arguments){.inputs = own.inputs,
                          .skip = args->skip,
                          .every_s = args->every_s,
                          .fps = args->fps,
                          .max_pixels = args->max_pixels,
                          .no_exif_rotate = args->no_exif_rotate};
    return open_source(&own, &reader->source);
}

static pxl_status next_pixels(Reader *reader, pxl_frame *frame) {
    for (;;) {
        if (reader->holds_packet)
            pxl_source_release(reader->source, &reader->packet);
        pxl_status status = pxl_source_next(reader->source, &reader->packet);
        reader->holds_packet = status == PXL_OK;
        *frame = reader->packet.frame;
        if (status != PXL_OK || !reader->packet.jpeg)
            return status;
        if (!reader->decoder && (status = pxl_decoder_create(&reader->decoder)) != PXL_OK)
            return status;
        status = pxl_decoder_run(reader->decoder, &reader->packet, NULL, frame);
        if (status != PXL_ERROR_DATA ||
            (status = pxl_source_reject(reader->source, &reader->packet)) != PXL_OK)
            return status;
    }
}

/* Stages may hide a difference, as by rounding deep colour. */
static void say_notes(const pxl_pipeline *pipeline, const char *name) {
    const char *note = NULL;
    for (uint32_t i = 0; (note = pxl_pipeline_note(pipeline, i)) != NULL; i++)
        say_note("%s: %s", name, note);
}

/* Leaves an upright frame that has been through the stages, unless the input has ended. */
static int read_frame(Comparison *comparison, uint32_t side) {
    const Arguments *args = comparison->args;
    Reader *reader = &comparison->readers[side];
    Compared *input = &comparison->outcome.inputs[side];
    pxl_frame *frame = &comparison->frames[side];
    const char *previous = reader->packet.name;
    const pxl_status status =
        args->frames && input->frames == args->frames ? PXL_END : next_pixels(reader, frame);
    reader->ended = status == PXL_END;
    if (reader->ended)
        return input->frames ? EXIT_DONE : check(pxl_source_why_empty(reader->source), NULL);
    TRY(check(status, NULL));
    if (reader->packet.name != previous)
        TRY(diff_spare_input(&comparison->diff, reader->packet.name));
    const pxl_pipeline_options options = pipeline_options_of(args);
    if (args->outputs[0].stages || frame->desc.orientation > 1)
        TRY(convert(&reader->stages, args->outputs[0].stages, &options, frame));
    if (input->frames == 0 && reader->stages.pipeline)
        say_notes(reader->stages.pipeline, input->name);
    input->frames++;
    input->desc = frame->desc;
    return EXIT_DONE;
}

static Mismatch mismatch_of(const pxl_desc *a, const pxl_desc *b) {
    if (a->width != b->width || a->height != b->height)
        return MISMATCH_SIZE;
    return a->format != b->format ? MISMATCH_FORMAT : MISMATCH_NONE;
}

static int compare_pair(Comparison *comparison) {
    pxl_frame *frames = comparison->frames;
    DiffOutput *diff = &comparison->diff;
    const pxl_pipeline_options unpacking = {PXL_BACKEND_CPU,
                                            .max_pixels = comparison->args->max_pixels,
                                            .accept = {{unpacked_format(frames[0].desc.format)}}};
    for (uint32_t side = 0; side < 2; side++)
        if (frames[side].desc.format != unpacking.accept.formats[0])
            TRY(convert(&comparison->readers[side].unpacking, NULL, &unpacking, &frames[side]));
    if (diff->sink)
        TRY(diff_prepare(diff, &frames[0].desc));
    const double error =
        tally_frames(&comparison->outcome.tally, frames, comparison->args->tolerance,
                     diff->sink ? &diff->picture : NULL);
    return diff->sink ? diff_write(diff, &comparison->readers[0].packet, error) : EXIT_DONE;
}

/* A camera never ends, so it is not read on. */
static int count_the_rest(Comparison *comparison, uint32_t side) {
    pxl_source_info info;
    pxl_source_get_info(comparison->readers[side].source, &info);
    while (!info.live && !comparison->readers[side].ended)
        TRY(read_frame(comparison, side));
    return EXIT_DONE;
}

static int compare_streams(Comparison *comparison) {
    const Arguments *args = comparison->args;
    Reader *readers = comparison->readers;
    Outcome *outcome = &comparison->outcome;
    for (uint32_t side = 0; side < 2; side++)
        TRY(open_reader(&readers[side], args, outcome->inputs[side].name));
    if (args->outputs[0].path)
        TRY(diff_open(&comparison->diff, args));
    for (;;) {
        TRY(read_frame(comparison, 0));
        TRY(read_frame(comparison, 1));
        if (readers[0].ended && readers[1].ended)
            return EXIT_DONE;
        if (readers[0].ended || readers[1].ended) {
            outcome->mismatch = MISMATCH_COUNT;
            return count_the_rest(comparison, readers[0].ended);
        }
        outcome->mismatch = mismatch_of(&outcome->inputs[0].desc, &outcome->inputs[1].desc);
        if (outcome->mismatch)
            return EXIT_DONE;
        TRY(compare_pair(comparison));
    }
}

static void close_reader(Reader *reader, Compared *input) {
    pxl_source_info info = {0};
    pxl_source_get_info(reader->source, &info);
    input->damaged = info.dropped;
    if (info.dropped)
        say_note("%s: frames left out as damaged: %" PRIu64, input->name, info.dropped);
    converter_free(&reader->stages);
    converter_free(&reader->unpacking);
    pxl_decoder_destroy(reader->decoder);
    pxl_source_close(reader->source);
}

/* The two inputs may each be a word or an -i. */
static int name_inputs(const Arguments *args, Compared inputs[2]) {
    const char *const given[] = {args->inputs.count > 0 ? args->inputs.items[0] : NULL,
                                 args->inputs.count > 1 ? args->inputs.items[1] : NULL,
                                 args->operand, args->second_operand};
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT(given); i++)
        if (given[i] && count++ < 2)
            inputs[count - 1].name = given[i];
    if (count != 2 || args->inputs.count > 2)
        return fail(EXIT_USAGE, "compare takes two inputs, as in 'pixlane compare a.png b.png'");
    if (strcmp(inputs[0].name, "-") == 0 && strcmp(inputs[1].name, "-") == 0)
        return fail(EXIT_USAGE, "only one of the two inputs can be standard input");
    if (args->output_count > 1 || args->first || args->log)
        return fail(EXIT_USAGE, "compare takes one -p and one -o, and no --first or --log");
    return EXIT_DONE;
}

int command_compare(const Arguments *args) {
    Comparison comparison = {args};
    Outcome *outcome = &comparison.outcome;
    TRY(name_inputs(args, outcome->inputs));
    int status = compare_streams(&comparison);
    const pxl_sink *sink = comparison.diff.sink;
    const bool output_is_taken = sink && pxl_sink_get_info(sink)->standard_output;
    status = diff_close(&comparison.diff, status);
    for (uint32_t side = 0; side < 2; side++)
        close_reader(&comparison.readers[side], &outcome->inputs[side]);
    TRY(status);
    outcome->passed = !outcome->mismatch && outcome->tally.max_error <= args->tolerance;
    report_comparison(args, outcome, output_is_taken);
    return outcome->passed ? EXIT_DONE : EXIT_FAILED;
}
