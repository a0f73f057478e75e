/* Looking at a job without running it: its first good frame, its tuning and its plans. */
#include "job/coding.h"
#include "job/job.h"
#include "job/tuning.h"
#include "job/uncopied.h"

static pxl_status read_good_frame(pxl_job *job, PxFrame *frame) {
    do {
        px_frame_release(frame, &job->setup);
        px_intake_read(&job->intake, frame);
        px_intake_route(&job->intake, frame);
        px_frame_decode(frame, &job->setup, true);
    } while (frame->state == PX_FRAME_DROPPED);
    return frame->state == PX_FRAME_END ? pxl_source_why_empty(job->setup.source)
                                        : px_frame_status(frame);
}

pxl_status pxl_job_sample(pxl_job *job) {
    PX_REQUIRE(job);
    if (!job->setup.options.dry_run)
        return px_fail(PXL_ERROR_USAGE, "only a job with dry_run can be planned, tuned or timed");
    if (!job->samples && !(job->samples = px_frames_create(PX_MAX_SAMPLES, &job->setup)))
        return px_out_of_memory();
    if (job->samples->state != PX_FRAME_GOOD)
        PX_TRY(read_good_frame(job, job->samples));
    px_pipelines_arrange(&job->pipelines, job->samples);
    return PXL_OK;
}

pxl_status pxl_job_tune(pxl_job *job) {
    PX_TRY(pxl_job_sample(job));
    return px_tune_parts(&job->pipelines, job->samples, false);
}

pxl_status pxl_job_plan(pxl_job *job) {
    PX_TRY(pxl_job_sample(job));
    PxPipelines *pipelines = &job->pipelines;
    PX_TRY(px_tune_if_asked(pipelines, job->samples));
    for (PxPart *part = pipelines->parts; part < pipelines->parts + pipelines->count; part++) {
        if (!px_part_plan(pipelines, part, job->samples))
            return px_frame_status(job->samples);
        px_part_say_notes(pipelines, part);
    }
    px_try_uncopied(&job->setup, job->samples);
    return PXL_OK;
}

bool pxl_job_route(const pxl_job *job, uint32_t output, pxl_route *route) {
    if (!job || !route)
        return false;
    if (!job->samples || job->samples->state != PX_FRAME_GOOD || output >= job->setup.output_count)
        return false;
    *route = px_pipelines_route(&job->pipelines, job->samples, output);
    return true;
}
