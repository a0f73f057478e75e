/* pixlane info, on files and pipes. */
#include "cli/info.h"

#include <inttypes.h>

#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/encoders.h"
#include "cli/job.h"
#include "cli/message.h"

/* What one input holds, by its first frame. */
typedef struct Summary {
    pxl_packet first; /* released: its planes are gone */
    const char *kind;
    uint64_t frames, damaged;
    bool varies; /* later frames have another size or format */
} Summary;

static void print_summary(const Summary *summary) {
    const pxl_packet *first = &summary->first;
    print_text(stdout, first->name, '?');
    (void)printf(": %s, ", summary->kind);
    print_desc(stdout, &first->frame.desc);
    (void)printf(", %" PRIu64 " frame%s", summary->frames, summary->frames == 1 ? "" : "s");
    if (summary->frames > 1 && first->rate.numerator && first->rate.denominator)
        (void)printf(" at %.5g a second", (double)first->rate.numerator / first->rate.denominator);
    if (summary->damaged)
        (void)printf(" and %" PRIu64 " damaged", summary->damaged);
    (void)puts(summary->varies ? "; the size or format changes" : "");
}

static void json_summary(const Summary *summary) {
    const pxl_packet *first = &summary->first;
    Json json = {stdout};
    json_object(&json, NULL);
    json_string(&json, "input", first->name);
    json_string(&json, "type", summary->kind);
    json_desc(&json, &first->frame.desc);
    json_integer(&json, "frames", (int64_t)summary->frames);
    json_integer(&json, "damaged", (int64_t)summary->damaged);
    json_bool(&json, "varies", summary->varies);
    if (first->rate.numerator && first->rate.denominator)
        json_number(&json, "fps", (double)first->rate.numerator / first->rate.denominator);
    if (first->aspect.numerator && first->aspect.denominator)
        json_pair(&json, "pixel_aspect", first->aspect.numerator, first->aspect.denominator);
    json_close(&json);
}

typedef struct Survey {
    const Arguments *args;
    pxl_source *source;
    pxl_decoder *decoder;
    Summary summary;
    uint64_t dropped_before; /* in earlier inputs */
    uint64_t good;
} Survey;

static void end_summary(Survey *survey, uint64_t dropped) {
    survey->summary.damaged = dropped - survey->dropped_before;
    survey->dropped_before = dropped;
    if (survey->summary.frames > 0)
        (survey->args->json ? json_summary : print_summary)(&survey->summary);
    (void)fflush(stdout);
    survey->summary = (Summary){0};
}

/* A JPEG counts only if a run would accept it. */
static pxl_status count_packet(Survey *survey, const pxl_packet *packet, const char *kind) {
    pxl_status status = PXL_OK;
    if (packet->jpeg && !survey->decoder)
        status = pxl_decoder_create(&survey->decoder);
    if (packet->jpeg && status == PXL_OK) {
        status = pxl_decoder_check(survey->decoder, packet);
        if (status == PXL_ERROR_DATA)
            return pxl_source_reject(survey->source, packet);
    }
    if (status != PXL_OK)
        return status;
    Summary *summary = &survey->summary;
    if (summary->frames++ == 0) {
        summary->first = *packet;
        summary->kind = kind;
    }
    const pxl_desc *first = &summary->first.frame.desc, *desc = &packet->frame.desc;
    summary->varies |= desc->format != first->format || desc->width != first->width ||
                       desc->height != first->height;
    survey->good++;
    return PXL_OK;
}

static int survey_files(Survey *survey) {
    int exit_status = EXIT_DONE;
    const uint64_t limit = survey->args->frames ? survey->args->frames : UINT64_MAX;
    pxl_source_info info = {0};
    for (pxl_status status = PXL_OK; survey->good < limit && status != PXL_ERROR_TIMEOUT;) {
        pxl_packet packet;
        const uint64_t dropped = info.dropped;
        status = pxl_source_next(survey->source, &packet);
        pxl_source_get_info(survey->source, &info);
        if (status == PXL_END)
            break;
        if (status == PXL_OK) {
            if (survey->summary.frames > 0 && packet.name != survey->summary.first.name)
                end_summary(survey, dropped);
            status = count_packet(survey, &packet, info.kind);
            pxl_source_release(survey->source, &packet);
            const uint64_t unread = pxl_source_skip(survey->source, limit - survey->good);
            survey->summary.frames += unread;
            survey->good += unread;
            pxl_source_get_info(survey->source, &info);
        }
        const int failure = check(status, NULL);
        exit_status = exit_status == EXIT_DONE ? failure : exit_status;
    }
    end_summary(survey, info.dropped);
    if (survey->good == 0 && exit_status == EXIT_DONE)
        return check(pxl_source_why_empty(survey->source), NULL);
    return exit_status;
}

/* Modes and controls depend on the input and its standard, which only a source can switch. */
static int switch_input(const Arguments *args, pxl_camera **camera) {
    pxl_camera_close(*camera);
    *camera = NULL;
    const Arguments switching = {
        .inputs = args->inputs, .in_input = args->in_input, .in_standard = args->in_standard};
    pxl_source *source = NULL;
    TRY(open_source(&switching, &source));
    pxl_source_close(source);
    return check(pxl_camera_open(args->inputs.items[0], camera), NULL);
}

static int describe_encoder(const Arguments *args) {
    Json json = {stdout};
    if (!args->json) {
        print_encoders(args->inputs.items[0], NULL);
        return EXIT_DONE;
    }
    json_object(&json, NULL);
    json_array(&json, "encoders");
    print_encoders(args->inputs.items[0], &json);
    json_close(&json);
    json_close(&json);
    return EXIT_DONE;
}

int command_info(const Arguments *args) {
    if (args->inputs.count == 1 && pxl_encoder_list(args->inputs.items[0], NULL, 0) > 0)
        return describe_encoder(args);
    pxl_camera *camera = NULL;
    const pxl_status opened =
        args->inputs.count == 1 ? pxl_camera_open(args->inputs.items[0], &camera) : PXL_ERROR_USAGE;
    if (opened == PXL_OK && (args->in_input || args->in_standard))
        TRY(switch_input(args, &camera));
    if (opened != PXL_ERROR_USAGE) {
        const int status = opened == PXL_OK ? describe_camera(args, camera) : check(opened, NULL);
        pxl_camera_close(camera);
        return status;
    }
    Survey survey = {.args = args};
    TRY(open_source(args, &survey.source));
    const int status = survey_files(&survey);
    pxl_decoder_destroy(survey.decoder);
    pxl_source_close(survey.source);
    return status;
}
