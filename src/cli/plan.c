/* pixlane plan */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/hints.h"
#include "cli/job.h"
#include "cli/message.h"

static const char *const choosers[] = {"default", "flag", "tuning"};

static uint64_t kibibytes(uint64_t bytes) {
    return (bytes + 1023) / 1024;
}

static void print_decode(FILE *file, const pxl_route *route) {
    (void)fputs("  decode   ", file);
    if (route->decode.divisor > 1)
        (void)fprintf(file, "at 1/%u scale (--full-decode prevents it)", route->decode.divisor);
    else
        (void)fputs("at full scale", file);
    (void)fputs(route->decode.luma_only ? ", luma only: " : ": ", file);
    print_desc(file, &route->input->desc);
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
        if (step->quads)
            (void)fprintf(file, ", %ux%u pixels an item, in quads", step->item_pixels,
                          step->item_rows);
        else
            (void)fprintf(file, ", %u pixel%s an item%s", step->item_pixels,
                          step->item_pixels == 1 ? "" : "s", step->tiled ? ", tiled" : "");
    }
    (void)fputc('\n', file);
}

static void print_part(FILE *file, const pxl_job_part *part) {
    const bool shared = (part->outputs & (part->outputs - 1)) != 0;
    if (shared || part->first_stage > 0) {
        (void)fputs(shared ? "  shared   " : "  its own  ", file);
        print_part_title(file, part);
        (void)fputc('\n', file);
    }
    pxl_plan plan;
    pxl_pipeline_plan(part->pipeline, &plan);
    print_choice(file, &plan);
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(part->pipeline, i, &step); i++)
        print_step(file, &step);
}

static void print_buffers(FILE *file, const pxl_route *route) {
    if (route->sink->encoder && !(route->forwarded && route->packet->jpeg))
        (void)fprintf(file, "  encoder  %s\n", route->sink->encoder);
    if (route->uncopied)
        (void)fputs("  buffers  the camera's own, uncopied\n", file);
    else if (route->copy_reason)
        (void)fprintf(file, "  buffers  copied: %s\n", route->copy_reason);
}

void print_route(FILE *file, const pxl_route *route) {
    (void)fputs("Output ", file);
    print_text(file, route->name, '?');
    (void)fprintf(file, ": %s, ", pxl_sink_type_name(route->sink->type));
    if (route->lossless) {
        print_desc(file, route->lossless);
        (void)fputs(", moved in its coefficients without decoding\n", file);
        return;
    }
    if (route->forwarded) {
        (void)fputs(route->packet->jpeg ? "forwarded without decoding\n"
                                        : "as the camera gives it\n",
                    file);
        print_buffers(file, route);
        return;
    }
    print_desc(file, pxl_pipeline_output(route->own.pipeline));
    if (route->sink->takes_jpeg)
        (void)fprintf(file, ", quality %u", route->sink->quality);
    (void)fputs("\n  stages   ", file);
    print_text(file, *route->stages ? route->stages : "none", ' ');
    (void)fputc('\n', file);
    print_buffers(file, route);
    if (route->packet->jpeg)
        print_decode(file, route);
    for (uint32_t i = 0; i < route->shared_count; i++)
        print_part(file, &route->shared[i]);
    print_part(file, &route->own);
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
        json_integer(json, "item_rows", step->item_rows);
        json_bool(json, "tiled", step->tiled);
        json_bool(json, "quads", step->quads);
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

static void json_steps(Json *json, const pxl_pipeline *pipeline) {
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        json_step(json, &step);
}

static void json_notes(Json *json, const pxl_pipeline *pipeline) {
    for (uint32_t i = 0; pxl_pipeline_note(pipeline, i); i++)
        json_string(json, NULL, pxl_pipeline_note(pipeline, i));
}

static void json_shared(Json *json, const pxl_job_part *part) {
    json_object(json, NULL);
    json_part(json, part);
    pxl_plan plan;
    pxl_pipeline_plan(part->pipeline, &plan);
    json_choice(json, &plan);
    json_close(json);
}

/* Lists each part of the route: as strings if there is `json`, and else on standard output. Adds
 * the parts that had something to list to `count`. */
static int list_route(const pxl_route *route, pxl_listing what, Json *json, uint32_t *count) {
    for (uint32_t i = 0; !route->forwarded && i <= route->shared_count; i++) {
        const pxl_job_part *part = i < route->shared_count ? &route->shared[i] : &route->own;
        char *text = NULL;
        TRY(check(pxl_pipeline_listing(part->pipeline, what, &text), NULL));
        *count += *text != '\0';
        if (!json)
            (void)fputs(text, stdout);
        else if (*text != '\0')
            json_string(json, NULL, text);
        free(text);
    }
    return EXIT_DONE;
}

static int json_listing(Json *json, const char *key, const pxl_route *route, pxl_listing what) {
    json_array(json, key);
    TRY(list_route(route, what, json, &(uint32_t){0}));
    json_close(json);
    return EXIT_DONE;
}

static int json_output(const Arguments *args, Json *json, const pxl_route *route) {
    const pxl_pipeline *pipeline = route->own.pipeline;
    json_object(json, NULL);
    json_string(json, "output", route->name);
    json_string(json, "type", pxl_sink_type_name(route->sink->type));
    json_string(json, "encoder", route->sink->encoder);
    json_string(json, "stages", route->stages);
    const pxl_desc *sent = route->lossless ? route->lossless : &route->input->desc;
    json_desc(json, route->forwarded ? sent : pxl_pipeline_output(pipeline));
    json_bool(json, "forwarded", route->forwarded && route->packet->jpeg && !route->lossless);
    json_bool(json, "uncopied", route->uncopied);
    json_string(json, "copy_reason", route->copy_reason);
    json_bool(json, "lossless", route->lossless != NULL);
    if (route->packet->jpeg && !route->forwarded) {
        json_object(json, "decode");
        json_integer(json, "divisor", route->decode.divisor);
        json_bool(json, "luma_only", route->decode.luma_only);
        json_close(json);
    }
    pxl_plan plan;
    pxl_pipeline_plan(pipeline, &plan);
    json_choice(json, &plan);
    json_mapping(json, "mapping", pxl_pipeline_mapping(pipeline));
    json_array(json, "steps");
    for (uint32_t i = 0; i < route->shared_count; i++)
        json_steps(json, route->shared[i].pipeline);
    if (!route->forwarded)
        json_steps(json, pipeline);
    json_close(json);
    json_array(json, "notes");
    for (uint32_t i = 0; i < route->shared_count; i++)
        json_notes(json, route->shared[i].pipeline);
    json_notes(json, pipeline);
    json_close(json);
    json_part(json, &route->own);
    json_array(json, "shared");
    for (uint32_t i = 0; i < route->shared_count; i++)
        json_shared(json, &route->shared[i]);
    json_close(json);
    if (args->verbose)
        TRY(json_listing(json, "values", route, PXL_LISTING_VALUES));
    if (args->source)
        TRY(json_listing(json, "opencl_source", route, PXL_LISTING_SOURCE));
    json_close(json);
    return EXIT_DONE;
}

static int print_sources(const pxl_job *job) {
    pxl_route route;
    uint32_t count = 0;
    for (uint32_t i = 0; pxl_job_route(job, i, &route); i++)
        TRY(list_route(&route, PXL_LISTING_SOURCE, NULL, &count));
    if (count == 0)
        say_note("these stages have no program, and run on the CPU; add --backend opencl to see "
                 "their kernels");
    return EXIT_DONE;
}

static int report(const Arguments *args, pxl_job *job) {
    pxl_route route;
    pxl_job_route(job, 0, &route);
    const pxl_packet *packet = route.packet;
    const char *name = packet->name;
    if (!args->json) {
        (void)fputs("Input ", stdout);
        print_text(stdout, name, '?');
        (void)fputs(packet->jpeg ? ": jpeg, " : ": ", stdout);
        print_desc(stdout, &packet->frame.desc);
        (void)putchar('\n');
        for (uint32_t i = 0; pxl_job_route(job, i, &route); i++) {
            print_route(stdout, &route);
            if (args->verbose)
                TRY(list_route(&route, PXL_LISTING_VALUES, NULL, &(uint32_t){0}));
        }
        return print_hints(job);
    }
    Json json = {stdout};
    json_object(&json, NULL);
    json_object(&json, "source");
    json_string(&json, "name", name);
    json_desc(&json, &packet->frame.desc);
    json_close(&json);
    json_array(&json, "outputs");
    for (uint32_t i = 0; pxl_job_route(job, i, &route); i++)
        TRY(json_output(args, &json, &route));
    json_close(&json);
    const int status = json_hints(&json, job);
    json_close(&json);
    return status;
}

int command_plan(const Arguments *args) {
    Listener listener = {args};
    pxl_job *job = NULL;
    TRY(job_open(&listener, (pxl_job_options){.dry_run = true}, &job));
    int status = check_planning(args, pxl_job_plan(job));
    if (status == EXIT_DONE)
        status = args->source && !args->json ? print_sources(job) : report(args, job);
    pxl_job_destroy(job);
    return status;
}
