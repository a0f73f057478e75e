/* A comparison, for people and for scripts. */
#include <inttypes.h>
#include <math.h>

#include "cli/compare/compare.h"
#include "cli/describe.h"
#include "cli/message.h"

static const char *const mismatches[] = {NULL, "size", "format", "count"};

/* Of a positive, finite number, one bit at a time: the program does without the maths library. */
static double log2_of(double value) {
    int whole = 0;
    for (; value >= 2; whole++)
        value /= 2;
    for (; value < 1; whole--)
        value *= 2;
    double result = whole, bit = 1;
    for (int i = 0; i < 40; i++) {
        value *= value;
        bit /= 2;
        if (value >= 2) {
            value /= 2;
            result += bit;
        }
    }
    return result;
}

static double psnr_of(const Tally *tally) {
    const double decibels_an_octave = 3.010299956639812;
    if (tally->squares == 0 || isinf(tally->squares))
        return tally->squares == 0 ? HUGE_VAL : -HUGE_VAL;
    return decibels_an_octave * log2_of((double)tally->samples / tally->squares);
}

static void json_input(Json *json, const char *key, const Compared *input) {
    json_object(json, key);
    json_string(json, "name", input->name);
    json_desc(json, &input->desc);
    json_integer(json, "frames", (int64_t)input->frames);
    json_integer(json, "damaged", (int64_t)input->damaged);
    json_close(json);
}

static void json_outcome(FILE *file, const Outcome *outcome) {
    const Tally *tally = &outcome->tally;
    const Difference *first = &tally->first;
    Json json = {file};
    json_object(&json, NULL);
    json_bool(&json, "within_tolerance", outcome->passed);
    json_string(&json, "mismatch", mismatches[outcome->mismatch]);
    json_integer(&json, "frames", (int64_t)tally->frames);
    json_integer(&json, "differing_frames", (int64_t)tally->differing_frames);
    json_integer(&json, "samples", (int64_t)tally->samples);
    json_integer(&json, "differing", (int64_t)tally->differing);
    json_number(&json, "max_error", tally->frames ? tally->max_error : HUGE_VAL);
    json_number(&json, "psnr", psnr_of(tally));
    if (tally->differing) {
        json_object(&json, "first");
        json_integer(&json, "frame", (int64_t)first->frame);
        json_integer(&json, "x", first->x);
        json_integer(&json, "y", first->y);
        json_integer(&json, "plane", first->plane);
        json_integer(&json, "channel", first->channel);
        json_number(&json, "a", first->values[0]);
        json_number(&json, "b", first->values[1]);
        json_close(&json);
    } else {
        json_string(&json, "first", NULL);
    }
    json_input(&json, "a", &outcome->inputs[0]);
    json_input(&json, "b", &outcome->inputs[1]);
    json_close(&json);
}

static void print_mismatch(FILE *file, const Outcome *outcome) {
    const bool by_count = outcome->mismatch == MISMATCH_COUNT;
    if (by_count)
        (void)fputs("The count of frames differs: ", file);
    else
        (void)fprintf(file, "The %s differs at frame %" PRIu64 ": ", mismatches[outcome->mismatch],
                      outcome->tally.frames);
    for (const Compared *input = outcome->inputs; input < outcome->inputs + 2; input++) {
        (void)fputs(input == outcome->inputs ? "" : ", ", file);
        print_text(file, input->name, '?');
        if (by_count)
            (void)fprintf(file, " has %" PRIu64, input->frames);
        else
            (void)fprintf(file, " is %ux%u %s", input->desc.width, input->desc.height,
                          pxl_format_get(input->desc.format)->name);
    }
    (void)fputs(outcome->mismatch == MISMATCH_FORMAT ? "; -p format=NAME converts both\n" : "\n",
                file);
}

static void print_outcome(FILE *file, const Outcome *outcome, double tolerance) {
    const Tally *tally = &outcome->tally;
    const Difference *first = &tally->first;
    if (outcome->mismatch)
        print_mismatch(file, outcome);
    if (tally->frames == 0)
        return;
    (void)fprintf(file, "%" PRIu64 " frame%s compared: ", tally->frames,
                  tally->frames == 1 ? "" : "s");
    if (tally->differing == 0) {
        (void)fputs("identical\n", file);
        return;
    }
    (void)fprintf(
        file,
        "%" PRIu64 " of %" PRIu64 " samples differ (%.3g%%), in %" PRIu64 " frame%s\n"
        "Largest error %.9g, %s the tolerance of %g; PSNR %.2f dB\n"
        "First at frame %" PRIu64 ", x %u, y %u, plane %u, channel %u: %.9g and %.9g\n",
        tally->differing, tally->samples, 100 * (double)tally->differing / (double)tally->samples,
        tally->differing_frames, tally->differing_frames == 1 ? "" : "s", tally->max_error,
        tally->max_error <= tolerance ? "within" : "past", tolerance, psnr_of(tally), first->frame,
        first->x, first->y, first->plane, first->channel, first->values[0], first->values[1]);
}

void report_comparison(const Arguments *args, const Outcome *outcome, bool to_standard_error) {
    FILE *file = to_standard_error ? stderr : stdout;
    if (args->json)
        json_outcome(file, outcome);
    else if (!args->quiet)
        print_outcome(file, outcome, args->tolerance);
}
