/* From the job's options to the library's. */
#include "cli/session.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/message.h"

int64_t now_ns(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void say_library_note(void *context, const char *text) {
    (void)context;
    say_note("%s", text);
}

/* Exact for whole rates, decimals of up to three places and NTSC's thousand-and-firsts. */
static pxl_ratio ratio_of(double rate) {
    static const uint32_t denominators[] = {1, 2, 10, 60, 100, 1000, 1001, 3600, 10000};
    pxl_ratio ratio = {0};
    for (size_t i = 0; i < COUNT(denominators) && rate > 0; i++) {
        const double scaled = rate * denominators[i];
        ratio = (pxl_ratio){scaled < 1 ? 1 : (uint32_t)(scaled + 0.5), denominators[i]};
        if (ratio.numerator - scaled < 1e-6 && scaled - ratio.numerator < 1e-6)
            break;
    }
    return ratio;
}

static int parse_format(const char *name, pxl_source_options *options) {
    static const char *const jpeg_names[] = {"mjpeg", "mjpg", "jpeg"};
    for (size_t i = 0; name && i < COUNT(jpeg_names); i++)
        options->mjpeg |= strcasecmp(name, jpeg_names[i]) == 0;
    if (!name || options->mjpeg)
        return EXIT_DONE;
    return check(pxl_format_parse(name, &options->format, options->range ? NULL : &options->range),
                 "--in-format");
}

bool names_camera(const Job *job) {
    const char *name = job->inputs.items[0];
    struct stat file;
    return job->inputs.count == 1 &&
           (strncmp(name, "/dev/video", 10) == 0 || strncmp(name, "/dev/v4l/", 9) == 0) &&
           (stat(name, &file) != 0 || S_ISCHR(file.st_mode));
}

int open_source(const Job *job, uint32_t held, pxl_source **source) {
    pxl_source_options options = {
        .width = job->in_size.width,
        .height = job->in_size.height,
        .rate = ratio_of(job->fps),
        .stride = job->in_stride,
        .rows = job->in_rows,
        .offset = job->in_offset,
        .shift = job->in_shift,
        .matrix = (pxl_matrix)job->in_matrix,
        .range = (pxl_range)job->in_range,
        .field = (pxl_field)job->in_field,
        .no_exif_rotate = job->no_exif_rotate,
        .skip = job->skip,
        .every_ns = seconds_to_ns(job->every_s),
        .timeout_ns = seconds_to_ns(job->timeout_s),
        .test_frames = job->frames,
        .max_pixels = job->max_pixels,
        .max_held = held,
        .camera = {.select_input = job->in_input != 0,
                   .input = job->in_input - (job->in_input != 0),
                   .standard = (pxl_standard)job->in_standard,
                   .controls = job->controls.items,
                   .control_count = job->controls.count,
                   .latest = job->latest,
                   .reconnect = job->reconnect},
        .note = say_library_note,
    };
    TRY(parse_format(job->in_format, &options));
    return check(pxl_source_open_list(job->inputs.items, job->inputs.count, &options, source),
                 NULL);
}

static int open_sink(const Session *session, Branch *branch) {
    static const uint32_t subsamplings[] = {0, 420, 422, 444};
    const Output *output = branch->output;
    pxl_sink_options options = {
        .type = (pxl_sink_type)output->type,
        .quality = output->quality,
        .subsampling = subsamplings[output->subsampling],
        .stride = output->stride,
        .rows = output->rows,
        .dated = session->job->strftime_names,
        .dry_run = session->use == SESSION_PLANS,
        .source = session->source,
        .note = say_library_note,
    };
    if (output->start_number)
        options.numbering = parse_whole(output->start_number, 0, INT64_MAX, &options.start_number)
                                ? PXL_NUMBER_FROM_START
                                : PXL_NUMBER_NEXT;
    TRY(check(pxl_sink_open(branch->name, &options, &branch->sink), NULL));
    (void)stat(branch->name, &branch->earlier);
    branch->sink_info = pxl_sink_get_info(branch->sink);
    branch->standard_output = branch->sink_info->standard_output;
    return EXIT_DONE;
}

pxl_pipeline_options job_pipeline_options(const Job *job) {
    return (pxl_pipeline_options){
        .backend = job->backend,
        .threads = job->threads,
        .max_pixels = job->max_pixels,
        .batch = job->batch,
        .profile = job->profile,
        .cl_device = job->cl_device - (job->cl_device != 0),
        .local_size = {job->local_size.width, job->local_size.height},
        .transfer = (pxl_transfer)job->transfer,
    };
}

/* A job written for a camera can be tried on a file, so these are no errors. */
static void note_camera_options(const Job *job) {
    const struct {
        bool given;
        const char *name;
    } only_for_cameras[] = {{job->controls.count, "--set"},
                            {job->in_input, "--in-input"},
                            {job->in_standard, "--in-standard"},
                            {job->latest, "--latest"},
                            {job->reconnect, "--reconnect"}};
    for (size_t i = 0; i < COUNT(only_for_cameras); i++)
        if (only_for_cameras[i].given)
            say_note("%s has no effect, because the input is no camera", only_for_cameras[i].name);
}

int session_open(Session *session, const Job *job, uint32_t held, SessionUse use) {
    *session = (Session){.job = job, .use = use};
    TRY(open_source(job, held, &session->source));
    pxl_source_info info;
    pxl_source_get_info(session->source, &info);
    session->live = info.live;
    if (!info.live)
        note_camera_options(job);
    session->several_inputs = info.inputs > 1;
    session->batch = job->batch ? job->batch : 1;
    if (info.live && session->batch > MAX_HELD_LIVE) {
        session->batch = MAX_HELD_LIVE;
        say_note("a camera lends %d frames at a time, so that is the batch", MAX_HELD_LIVE);
    }
    while (session->branch_count < job->output_count) {
        const Output *output = &job->outputs[session->branch_count];
        Branch *branch = &session->branches[session->branch_count++];
        const char *stages = output->stages ? output->stages : "";
        *branch = (Branch){.output = output,
                           .name = output->path ? output->path : "null:",
                           .stages = stages + strspn(stages, " \t\r\n"),
                           .options = job_pipeline_options(job),
                           .finds_motion = has_stage(stages, "motion")};
        branch->measures = branch->finds_motion || has_stage(stages, "stats");
        branch->options.batch = session->batch;
        TRY(open_sink(session, branch));
        branch->options.accept = branch->sink_info->accept;
    }
    return EXIT_DONE;
}

void session_close(Session *session) {
    for (uint32_t i = 0; i < session->branch_count; i++) {
        pxl_pipeline_destroy(session->branches[i].pipeline);
        if (session->branches[i].sink)
            pxl_sink_abandon(session->branches[i].sink);
    }
    pxl_source_close(session->source);
    *session = (Session){0};
}

int fail_no_frame(const Job *job, pxl_source *source) {
    const char *name = strcmp(job->inputs.items[0], "-") ? job->inputs.items[0] : "standard input";
    pxl_source_info info;
    pxl_source_get_info(source, &info);
    if (info.dropped > 0)
        return fail(EXIT_FAILED, "%s: no good frame; %" PRIu64 " damaged or lost", name,
                    info.dropped);
    if (stop_requested())
        return fail(EXIT_FAILED, "%s: stopped before the first frame", name);
    return fail(EXIT_FAILED, "%s: no frame %s", name,
                job->skip ? "is left after --skip; skip fewer" : "arrived");
}
