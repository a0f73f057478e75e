/* pixlane plan */
#include "cli/plan.h"

#include <inttypes.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/sample.h"

static const char *const choosers[] = {"default", "flag", "tuning"};

static uint64_t kibibytes(uint64_t bytes) {
    return (bytes + 1023) / 1024;
}

static void print_decode(FILE *file, const Lane *lane) {
    (void)fputs("  decode   ", file);
    if (lane->request.divisor > 1)
        (void)fprintf(file, "at 1/%u scale (--full-decode prevents it)", lane->request.divisor);
    else
        (void)fputs("at full scale", file);
    (void)fputs(lane->request.luma_only ? ", luma only: " : ": ", file);
    print_desc(file, &lane->input.desc);
    (void)fputc('\n', file);
}

static void print_choice(FILE *file, const pxl_plan *plan) {
    const char *evidence = plan->evidence ? plan->evidence : "";
    (void)fprintf(file, "  back end %s, chosen by %s%s", pxl_backend_name(plan->backend),
                  choosers[plan->chosen_by], *evidence ? ": " : "");
    print_text(file, evidence, '?');
    (void)fputc('\n', file);
    if (!plan->device) {
        (void)fprintf(file,
                      "  work     %u thread%s, %u pass%s, %" PRIu64 " KiB of rows, %" PRIu64
                      " KiB of whole planes\n",
                      plan->threads, plan->threads == 1 ? "" : "s", plan->passes,
                      plan->passes == 1 ? "" : "es", kibibytes(plan->ring_bytes),
                      kibibytes(plan->frame_bytes));
        return;
    }
    (void)fputs("  device   ", file);
    print_text(file, plan->device, '?');
    (void)fprintf(file, ", %" PRIu64 " KiB of buffers, %u frame%s a launch\n",
                  kibibytes(plan->device_bytes), plan->batch, plan->batch == 1 ? "" : "s");
    (void)fprintf(file, "  transfer %s: %" PRIu64 " bytes up and %" PRIu64 " back a frame\n",
                  pxl_transfer_name(plan->transfer), plan->upload_bytes, plan->readback_bytes);
}

static void print_step(FILE *file, const pxl_step *step) {
    (void)fprintf(file, "    %-15s %-20s %-6s %ux%u", step->stage, step->kernel,
                  pxl_backend_name(step->backend), step->width, step->height);
    if (step->backend == PXL_BACKEND_OPENCL) {
        (void)fprintf(file, ", global %ux%u", step->global_size[0], step->global_size[1]);
        if (step->local_size[0])
            (void)fprintf(file, ", local %ux%u", step->local_size[0], step->local_size[1]);
        (void)fprintf(file, ", %u pixel%s an item%s", step->item_pixels,
                      step->item_pixels == 1 ? "" : "s", step->tiled ? ", tiled" : "");
    }
    (void)fputc('\n', file);
}

void print_output_plan(FILE *file, const Session *session, const Slot *slot, uint32_t output) {
    const Branch *branch = &session->branches[output];
    const Lane *lane = &slot->lanes[output];
    (void)fputs("Output ", file);
    print_text(file, branch->name, '?');
    (void)fprintf(file, ": %s, ", pxl_sink_type_name(branch->sink_info->type));
    if (lane->forwarded) {
        (void)fputs("forwarded without decoding\n", file);
        return;
    }
    print_desc(file, pxl_pipeline_output(branch->pipeline));
    if (branch->sink_info->takes_jpeg)
        (void)fprintf(file, ", quality %u", branch->sink_info->quality);
    (void)fputs("\n  stages   ", file);
    print_text(file, *branch->stages ? branch->stages : "none", ' ');
    (void)fputc('\n', file);
    if (slot->packet.jpeg)
        print_decode(file, lane);
    pxl_plan plan;
    pxl_pipeline_plan(branch->pipeline, &plan);
    print_choice(file, &plan);
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(branch->pipeline, i, &step); i++)
        print_step(file, &step);
}

static void json_step(Json *json, const pxl_step *step) {
    json_object(json, NULL);
    json_string(json, "stage", step->stage);
    json_string(json, "kernel", step->kernel);
    json_string(json, "backend", pxl_backend_name(step->backend));
    json_integer(json, "width", step->width);
    json_integer(json, "height", step->height);
    if (step->backend == PXL_BACKEND_OPENCL) {
        json_pair(json, "global_size", step->global_size[0], step->global_size[1]);
        json_pair(json, "local_size", step->local_size[0], step->local_size[1]);
        json_integer(json, "max_group", step->max_group);
        json_integer(json, "item_pixels", step->item_pixels);
        json_bool(json, "tiled", step->tiled);
    }
    json_close(json);
}

static void json_choice(Json *json, const pxl_plan *plan) {
    json_string(json, "backend", pxl_backend_name(plan->backend));
    json_string(json, "chosen_by", choosers[plan->chosen_by]);
    json_string(json, "evidence", plan->evidence);
    json_integer(json, "threads", plan->threads);
    json_integer(json, "strip_rows", plan->strip_rows);
    json_integer(json, "passes", plan->passes);
    json_integer(json, "ring_bytes", (int64_t)plan->ring_bytes);
    json_integer(json, "frame_bytes", (int64_t)plan->frame_bytes);
    if (!plan->device)
        return;
    json_string(json, "device", plan->device);
    json_string(json, "transfer", pxl_transfer_name(plan->transfer));
    json_integer(json, "batch", plan->batch);
    json_integer(json, "upload_bytes", (int64_t)plan->upload_bytes);
    json_integer(json, "readback_bytes", (int64_t)plan->readback_bytes);
    json_integer(json, "device_bytes", (int64_t)plan->device_bytes);
}

static void json_output(Json *json, const Branch *branch, const Lane *lane, bool jpeg) {
    const pxl_pipeline *pipeline = branch->pipeline;
    json_object(json, NULL);
    json_string(json, "output", branch->name);
    json_string(json, "type", pxl_sink_type_name(branch->sink_info->type));
    json_string(json, "stages", branch->stages);
    json_desc(json, lane->forwarded ? &lane->input.desc : pxl_pipeline_output(pipeline));
    json_bool(json, "forwarded", lane->forwarded);
    if (jpeg && !lane->forwarded) {
        json_object(json, "decode");
        json_integer(json, "divisor", lane->request.divisor);
        json_bool(json, "luma_only", lane->request.luma_only);
        json_close(json);
    }
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    json_choice(json, &plan);
    json_mapping(json, "mapping", pxl_pipeline_mapping(pipeline));
    json_array(json, "steps");
    pxl_step step;
    for (uint32_t i = 0; !lane->forwarded && pxl_pipeline_step(pipeline, i, &step); i++)
        json_step(json, &step);
    json_close(json);
    json_array(json, "notes");
    for (uint32_t i = 0; pxl_pipeline_note(pipeline, i); i++)
        json_string(json, NULL, pxl_pipeline_note(pipeline, i));
    json_close(json);
    json_close(json);
}

static void report(const Session *session, const Slot *slot) {
    const pxl_packet *packet = &slot->packet;
    const char *name = packet->name ? packet->name : session->job->inputs.items[0];
    if (!session->job->json) {
        (void)fputs("Input ", stdout);
        print_text(stdout, name, '?');
        (void)fputs(packet->jpeg ? ": jpeg, " : ": ", stdout);
        print_desc(stdout, &packet->frame.desc);
        (void)putchar('\n');
        for (uint32_t i = 0; i < session->branch_count; i++)
            print_output_plan(stdout, session, slot, i);
        return;
    }
    Json json = {stdout};
    json_object(&json, NULL);
    json_object(&json, "source");
    json_string(&json, "name", name);
    json_desc(&json, &packet->frame.desc);
    json_close(&json);
    json_array(&json, "outputs");
    for (uint32_t i = 0; i < session->branch_count; i++)
        json_output(&json, &session->branches[i], &slot->lanes[i], packet->jpeg != NULL);
    json_close(&json);
    json_close(&json);
}

static int plan_outputs(Session *session, Slot *slot) {
    TRY(session_tune(session, slot));
    for (uint32_t i = 0; i < session->branch_count; i++) {
        if (!slot_plan(slot, session, i))
            return slot_say_failure(slot);
        branch_say_notes(&session->branches[i]);
    }
    report(session, slot);
    return EXIT_DONE;
}

int command_plan(const Job *job) {
    Sample sample;
    int status = sample_open(&sample, job);
    if (status == EXIT_DONE)
        status = plan_outputs(&sample.session, sample.slot);
    sample_close(&sample);
    return status;
}
