/* The probe's findings, for scripts. */
#include "cli/json.h"
#include "cli/probe.h"

static void json_size(Json *json, const char *key, Extent size) {
    if (size.side[0] == 0) {
        json_string(json, key, NULL);
        return;
    }
    json_array(json, key);
    for (size_t axis = 0; axis < 3 && size.side[axis] > 0; axis++)
        json_integer(json, NULL, size.side[axis]);
    json_close(json);
}

/* 0 stands for a figure that was not measured. */
static void json_measured(Json *json, const char *key, double value) {
    if (value > 0)
        json_number(json, key, value);
    else
        json_string(json, key, NULL);
}

static void json_verdict(Json *json, const char *key, const pxl_sweep *sweep) {
    static const char *const causes[] = {NULL, "memory-bound", "launch-bound", "size-ignored"};
    json_object(json, key);
    json_string(json, "verdict", pxl_verdict_name(sweep->verdict));
    json_size(json, "best", extent_of(sweep->best, sweep->best_z));
    json_array(json, "ties");
    for (uint32_t i = 0; i < sweep->size_count; i++)
        if (is_tie(sweep, &sweep->sizes[i]))
            json_size(json, NULL, extent_of(sweep->sizes[i].asked, sweep->sizes[i].asked_z));
    json_close(json);
    json_number(json, "slowest_over_fastest", sweep->slowest_over_fastest);
    json_string(json, "reason", causes[sweep->cause]);
    json_bool(json, "busy", sweep->busy);
    json_close(json);
}

static void json_findings(Json *json, const pxl_kernel_findings *kernel) {
    json_array(json, "arguments");
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        json_string(json, NULL, kernel->arguments[i]);
    json_close(json);
    json_bool(json, "output_depends_on_size", kernel->output_depends_on_size);
    json_bool(json, "output_varies", kernel->output_varies);
    json_bool(json, "faults_at_some_sizes", kernel->faults_at_some_sizes);
    json_bool(json, "arguments_guessed", kernel->arguments_guessed);
    json_bool(json, "writes_output", kernel->writes_output);
    json_bool(json, "size_is_forced", kernel->size_is_forced);
    json_bool(json, "size_is_required", kernel->size_is_required);
    json_size(json, "drivers_choice", extent_at(kernel->drivers_choice));
    json_integer(json, "bytes_moved", (int64_t)kernel->bytes_moved);
    json_measured(json, "bytes_per_second", kernel->sweep->bytes_per_second);
    if (kernel->trimmed_global[0] == 0) {
        json_string(json, "trimmed", NULL);
        return;
    }
    json_object(json, "trimmed");
    json_size(json, "global_size", extent_at(kernel->trimmed_global));
    json_size(json, "best", extent_at(kernel->trimmed_best));
    json_measured(json, "speedup", kernel->trimmed_speedup);
    json_close(json);
}

/* `users` is NULL unless this is the user's kernel. */
static void json_sweep(Json *json, const pxl_sweep *sweep, const pxl_kernel_findings *users) {
    json_object(json, NULL);
    json_string(json, "kernel", sweep->kernel);
    json_string(json, "stage", sweep->stage);
    json_verdict(json, "local_size", sweep);
    json_size(json, "global_size", extent_of(sweep->global_size, sweep->global_z));
    json_integer(json, "max_group", sweep->group_limit);
    json_integer(json, "preferred_multiple", sweep->preferred_multiple);
    json_integer(json, "rounds", sweep->rounds);
    json_number(json, "noise", sweep->noise);
    json_string(json, "timer", sweep->wall_clock ? "wall-clock" : "events");
    if (users)
        json_findings(json, users);
    json_array(json, "sizes");
    for (const pxl_size_timing *size = sweep->sizes; size < sweep->sizes + sweep->size_count;
         size++) {
        json_object(json, NULL);
        json_size(json, "asked", extent_of(size->asked, size->asked_z));
        json_size(json, "got", extent_of(size->got, size->got_z));
        if (size->median_us > 0)
            json_number(json, "median_us", size->median_us);
        if (users)
            json_integer(json, "differing_bytes", (int64_t)size->differing_bytes);
        json_string(json, "failure", size->failure);
        json_close(json);
    }
    json_close(json);
    json_close(json);
}

static void json_device(Json *json, Probed probed, uint32_t index) {
    const pxl_probed_device *device = &probed.reports[0]->devices[index];
    const pxl_kernel_findings *kernel = device->kernel;
    const pxl_sweep summary = device_summary(device);
    JobTotal total;
    json_object(json, NULL);
    json_integer(json, "index", device->index);
    json_string(json, "name", device->name);
    json_string(json, "driver", device->driver);
    json_bool(json, "usable", !device->failure);
    json_string(json, "failure", device->failure);
    json_verdict(json, "local_size", &summary);
    if (total_job(probed, index, &total))
        json_verdict(json, "job_local_size", &total.sweep);
    json_number(json, "launch_us", device->launch_us);
    json_string(json, "job_failure", probed_job_failure(probed, index));
    if (kernel) {
        json_string(json, "build_log", kernel->build_log);
        json_measured(json, "copy_bytes_per_second", device->copy_bytes_per_second);
    }
    json_array(json, "kernels");
    for (uint32_t i = 0; probed_sweep(probed, index, i); i++) {
        const pxl_sweep *sweep = probed_sweep(probed, index, i);
        json_sweep(json, sweep, kernel && kernel->sweep == sweep ? kernel : NULL);
    }
    json_close(json);
    json_close(json);
}

void json_probed(Probed probed) {
    const pxl_probe_report *report = probed.reports[0];
    Json json = {stdout};
    json_object(&json, NULL);
    json_object(&json, "cpu");
    json_string(&json, "name", report->cpu);
    json_integer(&json, "cores", report->cores);
    json_array(&json, "backends");
    for (uint32_t backend = PXL_BACKEND_SCALAR; backend < PXL_BACKEND_OPENCL; backend++)
        if (pxl_cpu_supports((pxl_backend)backend))
            json_string(&json, NULL, pxl_backend_name((pxl_backend)backend));
    json_close(&json);
    json_close(&json);
    json_bool(&json, "simulated", report->simulated);
    json_string(&json, "opencl_failure", report->failure);
    json_array(&json, "opencl");
    for (uint32_t i = 0; i < report->device_count; i++)
        json_device(&json, probed, i);
    json_close(&json);
    json_close(&json);
}
