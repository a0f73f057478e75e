/* --log: a line of JSON for each frame. */
#include <inttypes.h>

#include "cli/delivery.h"
#include "cli/message.h"
#include "cli/plan.h"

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

static void json_motion(Json *json, const pxl_measures *measures) {
    json_object(json, "motion");
    json_number(json, "changed", measures->changed);
    json_bool(json, "fired", measures->motion);
    json_close(json);
}

/* For the frame as a whole: the first statistics, and the first motion that fired, if one did. */
static void json_frame_measures(Json *json, const Session *session, const Slot *slot) {
    const pxl_measures *stats = NULL, *motion = NULL;
    for (uint32_t i = 0; i < session->branch_count; i++) {
        const pxl_measures *measures = slot->lanes[i].measures;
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

static void json_output(Json *json, const Branch *branch, const Lane *lane, bool with_measures) {
    char hash[17];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, lane->hash);
    json_object(json, NULL);
    json_string(json, "output", branch->name);
    json_bool(json, "written", lane->wanted);
    if (lane->wanted)
        json_string(json, "path", pxl_sink_path(branch->sink));
    json_desc(json, &lane->output.desc);
    json_string(json, "hash", hash);
    json_mapping(json, "mapping", lane->mapping);
    if (with_measures && lane->measures && lane->measures->has_stats)
        json_stats(json, lane->measures);
    if (with_measures && lane->measures && lane->measures->has_motion)
        json_motion(json, lane->measures);
    json_close(json);
}

void write_log_line(FILE *file, const Session *session, const Slot *slot) {
    const pxl_frame *frame = &slot->packet.frame;
    uint32_t measuring = 0;
    for (uint32_t i = 0; i < session->branch_count; i++)
        measuring += session->branches[i].measures;

    Json json = {file};
    json_object(&json, NULL);
    json_integer(&json, "sequence", (int64_t)frame->sequence);
    json_seconds(&json, "timestamp", frame->timestamp_ns);
    if (session->live && frame->wall_clock_ns)
        json_seconds(&json, "wall_clock", frame->wall_clock_ns);
    json_string(&json, "input", slot->packet.name);
    json_frame_measures(&json, session, slot);
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < session->branch_count; i++)
        json_output(&json, &session->branches[i], &slot->lanes[i], measuring > 1);
    json_close(&json);
    json_close(&json);
}
