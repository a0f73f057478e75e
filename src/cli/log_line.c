/* What --log says about a frame. */
#include <inttypes.h>

#include "cli/describe.h"
#include "cli/log.h"
#include "cli/message.h"

static void json_stats(Json *json, const pxl_measures *measures) {
    json_object(json, "stats");
    json_number(json, "mean", measures->mean);
    json_integer(json, "min", measures->min);
    json_integer(json, "max", measures->max);
    json_array(json, "histogram");
    for (size_t i = 0; i < COUNT(measures->histogram); i++)
        json_integer(json, NULL, (int64_t)measures->histogram[i]);
    json_close(json);
    json_close(json);
}

static void json_box(Json *json, const char *key, const pxl_box *box) {
    if (box->width == 0) {
        json_string(json, key, NULL);
        return;
    }
    json_object(json, key);
    json_integer(json, "x", box->x);
    json_integer(json, "y", box->y);
    json_integer(json, "width", box->width);
    json_integer(json, "height", box->height);
    json_close(json);
}

static void json_motion(Json *json, const pxl_measures *measures) {
    json_object(json, "motion");
    json_number(json, "changed", measures->changed);
    json_bool(json, "fired", measures->motion);
    json_box(json, "box", &measures->box);
    json_close(json);
}

static void json_exposure(Json *json, const pxl_exposure *exposure) {
    if (exposure->has_level)
        json_number(json, "level", exposure->level);
    if (exposure->has_exposure)
        json_integer(json, "exposure", exposure->exposure);
    if (exposure->has_gain)
        json_integer(json, "gain", exposure->gain);
}

/* That of the first output that measures one. */
static void json_balance(Json *json, const pxl_result *results, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const pxl_measures *measures = results[i].measures;
        if (!measures || measures->balance[0] <= 0)
            continue;
        json_array(json, "wb");
        for (size_t colour = 0; colour < COUNT(measures->balance); colour++)
            json_number(json, NULL, measures->balance[colour]);
        json_close(json);
        return;
    }
}

/* For the frame as a whole: the first statistics, and the first motion that fired, if one did. */
static void json_frame_measures(Json *json, const pxl_result *results, uint32_t count) {
    const pxl_measures *stats = NULL, *motion = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const pxl_measures *measures = results[i].measures;
        if (measures && measures->has_stats && !stats)
            stats = measures;
        if (measures && measures->has_motion && (!motion || (!motion->motion && measures->motion)))
            motion = measures;
    }
    if (stats)
        json_stats(json, stats);
    if (motion)
        json_motion(json, motion);
}

static void json_output(Json *json, const char *name, const pxl_result *result,
                        bool with_measures) {
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, result->hash);
    json_object(json, NULL);
    json_string(json, "output", name);
    json_bool(json, "written", result->fate == PXL_FATE_WRITTEN);
    if (result->fate == PXL_FATE_QUEUED)
        json_bool(json, "queued", true);
    if (result->fate == PXL_FATE_LEFT_OUT) {
        json_close(json);
        return;
    }
    if (result->path)
        json_string(json, "path", result->path);
    json_desc(json, &result->frame->desc);
    json_string(json, "hash", hash);
    json_mapping(json, "mapping", result->mapping);
    if (with_measures && result->measures && result->measures->has_stats)
        json_stats(json, result->measures);
    if (with_measures && result->measures && result->measures->has_motion)
        json_motion(json, result->measures);
    json_close(json);
}

void print_log_line(FILE *file, const Log *log, const pxl_packet *input,
                    const pxl_result *results) {
    const Arguments *args = log->args;
    uint32_t measuring = 0;
    for (uint32_t i = 0; i < args->output_count; i++)
        measuring += results[i].measures &&
                     (results[i].measures->has_stats || results[i].measures->has_motion);

    Json json = {file};
    json_object(&json, NULL);
    json_integer(&json, "sequence", (int64_t)input->frame.sequence);
    json_seconds(&json, "timestamp", input->frame.timestamp_ns);
    if (log->live && input->frame.wall_clock_ns)
        json_seconds(&json, "wall_clock", input->frame.wall_clock_ns);
    json_string(&json, "input", input->name);
    if (args->auto_exposure > 0)
        json_exposure(&json, &input->exposure);
    json_balance(&json, results, args->output_count);
    json_frame_measures(&json, results, args->output_count);
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < args->output_count; i++)
        json_output(&json, args->outputs[i].path, &results[i], measuring > 1);
    json_close(&json);
    json_close(&json);
}
