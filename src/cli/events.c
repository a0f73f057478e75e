#include "cli/events.h"

#include "cli/describe.h"
#include "cli/message.h"
#include "cli/signals.h"

static void show_build_log(const Arguments *args) {
    if (args->verbose && *pxl_opencl_build_log() != '\0')
        (void)fprintf(stderr, "%s\n", pxl_opencl_build_log());
}

int check_planning(const Arguments *args, pxl_status status) {
    signals_outlive_driver();
    if (status != PXL_OK)
        show_build_log(args);
    return check(status, NULL);
}

/* An option that was given and that only a device heeds, or NULL. */
static const char *opencl_option(const Arguments *args) {
    if (args->transfer)
        return "--transfer";
    if (args->local_size.width)
        return "--local-size";
    return args->cl_device && !args->tune ? "--cl-device" : NULL;
}

static void note_idle_option(Listener *listener, const pxl_pipeline *pipeline) {
    const char *option = opencl_option(listener->args);
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    if (option && !listener->device_is_settled && !plan.device && !plan.device_failed)
        say_note("%s has no effect, because the job runs on the CPU; add --backend opencl", option);
    listener->device_is_settled = true;
}

static void say_route(Listener *listener, const pxl_route *route) {
    if (route->own.pipeline) {
        show_build_log(listener->args);
        note_idle_option(listener, route->own.pipeline);
    }
    if (listener->shows_plans) {
        wipe_progress();
        print_route(stderr, route);
    }
}

static void say_tuning(const Arguments *args, const pxl_tune_report *report) {
    wipe_progress();
    for (uint32_t note = 0; args->verbose && note < report->note_count; note++)
        say_note("%s", report->notes[note]);
    if (report->candidate_count > 0)
        say_note("tuned %s: %s, %s; %s", report->job, pxl_backend_name(report->candidates->backend),
                 report->candidates->settings, report->evidence);
}

void say_event(void *listener, const pxl_event *event) {
    const Arguments *args = ((const Listener *)listener)->args;
    if (event->kind == PXL_EVENT_PLANNED || pxl_opencl_has_hung())
        signals_outlive_driver();
    switch (event->kind) {
    case PXL_EVENT_ERROR:
    case PXL_EVENT_OUTPUT_FAILED:
        show_build_log(args);
        say_error("%s", event->text);
        break;
    case PXL_EVENT_PLANNED:
        say_route(listener, event->route);
        break;
    case PXL_EVENT_PROGRESS:
        say_progress("%s", event->text);
        break;
    case PXL_EVENT_TUNED:
        say_tuning(args, event->tuning);
        break;
    case PXL_EVENT_NOTE:
    case PXL_EVENT_OUTPUT_BACK:
        say_note("%s", event->text);
        break;
    default: /* for --events; a note tells people what they need to know of these */
        break;
    }
}
