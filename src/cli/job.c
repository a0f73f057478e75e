#include "cli/job.h"

#include <string.h>
#include <strings.h>

#include "cli/message.h"
#include "cli/signals.h"

static int64_t seconds_to_ns(double seconds) {
    return (int64_t)(seconds * 1e9 + 0.5);
}

/* Exact for whole rates, decimals of up to three places, NTSC's 30000/1001 and one frame in a whole
 * number of seconds. */
static pxl_ratio ratio_of(double rate) {
    static const uint32_t denominators[] = {1, 2, 10, 60, 100, 1000, 1001, 3600, 10000};
    const double period = rate > 1e-9 ? 1 / rate : 0, seconds = (double)(uint32_t)(period + 0.5);
    if (seconds > 1 && period - seconds < 1e-6 && seconds - period < 1e-6)
        return (pxl_ratio){1, (uint32_t)seconds};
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

static int source_options_of(const Arguments *args, pxl_source_options *options) {
    *options = (pxl_source_options){
        .width = args->in_size.width,
        .height = args->in_size.height,
        .rate = ratio_of(args->fps),
        .stride = args->in_strides[0],
        .chroma_stride = {args->in_strides[1], args->in_strides[2]},
        .rows = args->in_rows,
        .offset = args->in_offset,
        .shift = args->in_shift,
        .matrix = (pxl_matrix)args->in_matrix,
        .range = (pxl_range)args->in_range,
        .field = (pxl_field)args->in_field,
        .no_exif_rotate = args->no_exif_rotate,
        .skip = args->skip,
        .every_ns = seconds_to_ns(args->every_s),
        .timeout_ns = seconds_to_ns(args->timeout_s),
        .test_frames = args->frames,
        .max_pixels = args->max_pixels,
        .camera = {.select_input = args->in_input != 0,
                   .input = args->in_input - (args->in_input != 0),
                   .standard = (pxl_standard)args->in_standard,
                   .controls = args->controls.items,
                   .control_count = args->controls.count,
                   .latest = args->latest,
                   .reconnect = args->reconnect,
                   .auto_exposure = args->auto_exposure},
    };
    return parse_format(args->in_format, options);
}

static void say_source_note(void *context, const char *text) {
    (void)context;
    say_note("%s", text);
}

int open_source(const Arguments *args, pxl_source **source) {
    pxl_source_options options;
    TRY(source_options_of(args, &options));
    options.max_held = 1;
    options.note = say_source_note;
    return check(pxl_source_open_list(args->inputs.items, args->inputs.count, &options, source),
                 NULL);
}

pxl_job_output job_output_of(const Arguments *args, const OutputArguments *given) {
    static const uint32_t subsamplings[] = {0, 420, 422, 444};
    pxl_job_output output = {
        .name = given->path ? given->path : "null:",
        .stages = given->stages,
        .sink = {.type = (pxl_sink_type)given->type,
                 .encoder = given->encoder,
                 .bitrate = given->bitrate,
                 .gop = given->gop,
                 .quality = given->quality,
                 .subsampling = subsamplings[given->subsampling],
                 .stride = given->strides[0],
                 .chroma_stride = {given->strides[1], given->strides[2]},
                 .rows = given->rows,
                 .dated = args->strftime_names,
                 .split_ns = seconds_to_ns(given->split.seconds),
                 .keep_bytes = given->keep_bytes},
        .when = (pxl_when)given->when,
        .hold_ns = seconds_to_ns(given->hold_s),
        .before_ns = seconds_to_ns(given->before_s),
        .split_events = given->split.events,
        .max_rate = ratio_of(given->fps),
        .optional = given->optional,
        .no_signal = given->no_signal,
        .lossless = given->lossless,
        .keep_metadata = given->keep_metadata,
    };
    if (given->start_number)
        output.sink.numbering =
            parse_whole(given->start_number, 0, INT64_MAX, &output.sink.start_number)
                ? PXL_NUMBER_FROM_START
                : PXL_NUMBER_NEXT;
    return output;
}

pxl_pipeline_options pipeline_options_of(const Arguments *args) {
    return (pxl_pipeline_options){
        .backend = args->backend,
        .threads = args->threads,
        .max_pixels = args->max_pixels,
        .batch = args->batch,
        .tune = args->tune,
        .profile = args->profile,
        .cl_device = args->cl_device - (args->cl_device != 0),
        .local_size = {args->local_size.width, args->local_size.height},
        .transfer = (pxl_transfer)args->transfer,
        .driver_timeout_s = args->driver_timeout_s,
    };
}

pxl_tune_options tune_options_of(const Arguments *args) {
    return (pxl_tune_options){.budget_s = args->budget_s,
                              .optimize = args->optimize == OPTIMIZE_CPU ? PXL_OPTIMIZE_CPU
                                                                         : PXL_OPTIMIZE_TIME,
                              .one_device = args->cl_device != 0,
                              .isolate = true,
                              .timeout_s = args->driver_timeout_s};
}

/* A job written for a camera can be tried on a file, so these are no errors. */
static void note_camera_options(const Arguments *args) {
    const struct {
        bool given;
        const char *name;
    } only_for_cameras[] = {
        {args->controls.count, "--set"},      {args->in_input, "--in-input"},
        {args->in_standard, "--in-standard"}, {args->auto_exposure > 0, "--auto-exposure"},
        {args->latest, "--latest"},           {args->reconnect, "--reconnect"}};
    for (size_t i = 0; i < COUNT(only_for_cameras); i++)
        if (only_for_cameras[i].given)
            say_note("%s has no effect, because the input is no camera", only_for_cameras[i].name);
}

int job_request_of(const Arguments *args, JobRequest *request) {
    pxl_job_options *options = &request->options;
    for (uint32_t i = 0; i < args->output_count; i++)
        request->outputs[i] = job_output_of(args, &args->outputs[i]);
    options->inputs = args->inputs.items;
    options->input_count = args->inputs.count;
    options->first = args->first;
    options->outputs = request->outputs;
    options->output_count = args->output_count;
    options->frames = args->frames;
    options->full_decode = args->full_decode;
    options->no_scan_check = args->no_scan_check;
    options->pipeline = pipeline_options_of(args);
    options->pipeline.notes_crashes = true;
    options->tuning = tune_options_of(args);
    options->events_file = args->events;
    options->on_event = args->on_event;
    return source_options_of(args, &options->source);
}

int job_open(Listener *listener, pxl_job_options options, pxl_job **job) {
    const Arguments *args = listener->args;
    options.event = say_event;
    options.context = listener;
    JobRequest request = {options};
    TRY(job_request_of(args, &request));
    signals_note_crashes();
    TRY(check(pxl_job_create(&request.options, job), NULL));
    const int status = args->log ? check(pxl_job_check_path(*job, args->log), NULL) : EXIT_DONE;
    if (status != EXIT_DONE) {
        pxl_job_destroy(*job);
        *job = NULL;
        return status;
    }
    pxl_job_info info;
    pxl_job_get_info(*job, &info);
    if (!info.source.live)
        note_camera_options(args);
    return EXIT_DONE;
}
