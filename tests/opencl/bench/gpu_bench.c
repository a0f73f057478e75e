/* Times OpenCL device 0, and prints a name and a number on each line. gpu_bench.py runs it.
 *
 *   opencl_bench YUYV_1080P EDGES_OUT UNDISTORTED_OUT [PIXELS_PER_ITEM] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "pipeline/pipeline.h"

enum { ROUNDS = 101, BIG_BATCH = 128, SMALL_BATCH = 100 };

static const char edges[] = "format=gray,blur=5,sobel,threshold=64";
static uint32_t item_pixels;

typedef struct Job {
    pxl_pipeline pipeline;
    uint32_t count;
    bool fast;
    pxl_frame in[BIG_BATCH], out[BIG_BATCH];
} Job;

static void must(pxl_status status) {
    if (status != PXL_OK) {
        (void)fprintf(stderr, "%s\n", pxl_reason());
        exit(1);
    }
}

static void make_frames(const Job *job, const pxl_desc *desc, pxl_frame *frames) {
    if (job->fast)
        must(pxl_fast_frames_alloc(&job->pipeline, desc, frames, job->count));
    for (uint32_t i = 0; i < job->count; i++) {
        if (!job->fast)
            must(pxl_frame_alloc(&frames[i], desc));
        memset(frames[i].data[0], (int)i, pxl_plane_row_bytes(desc, 0) * desc->height);
    }
}

static void open_job(Job *job, const char *stages, pxl_desc input, uint32_t batch, uint32_t count,
                     bool fast) {
    const PxRequest request = {stages, input, {.batch = batch, .overlap = batch == 1}};
    const PxChoice choice = {.opencl = true, .cl.item_pixels = item_pixels};
    *job = (Job){.count = count, .fast = fast};
    must(px_engine_create(&request, &choice, &job->pipeline.engine));
    make_frames(job, &input, job->in);
    make_frames(job, &px_engine_graph(job->pipeline.engine)->output, job->out);
}

static void close_job(Job *job) {
    if (job->fast) {
        pxl_fast_frames_free(job->in, job->count);
        pxl_fast_frames_free(job->out, job->count);
    }
    for (uint32_t i = 0; i < job->count; i++) {
        pxl_frame_free(&job->in[i]);
        pxl_frame_free(&job->out[i]);
    }
    px_engine_destroy(job->pipeline.engine);
}

static int compare_times(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* `run` gives a time of its own, or 0 for the clock's. */
static double median_ms(int64_t (*run)(Job *job), Job *job, size_t rounds) {
    int64_t times[ROUNDS];
    run(job);
    for (size_t i = 0; i < rounds; i++) {
        const int64_t start = px_now_ns(), own = run(job);
        times[i] = own ? own : px_now_ns() - start;
    }
    qsort(times, rounds, sizeof times[0], compare_times);
    const size_t middle = rounds / 2;
    return (double)times[middle] / 1e6;
}

static int64_t run_all(Job *job) {
    must(pxl_pipeline_run_batch(&job->pipeline, job->in, job->out, job->count));
    return 0;
}

static int64_t stream_all(Job *job) {
    for (uint32_t i = 0; i < job->count; i++) {
        if (i >= PXL_MAX_IN_FLIGHT)
            must(pxl_pipeline_collect(&job->pipeline));
        must(pxl_pipeline_submit(&job->pipeline, &job->in[i], &job->out[i]));
    }
    for (uint32_t i = 0; i < PXL_MAX_IN_FLIGHT; i++)
        must(pxl_pipeline_collect(&job->pipeline));
    return 0;
}

static pxl_timing timing;

static int64_t time_kernels(Job *job) {
    must(pxl_pipeline_run_timed(&job->pipeline, job->in, job->out, job->count, &timing));
    return timing.device_ns;
}

static void move_file(const char *path, const char *mode, const pxl_frame *frame) {
    const size_t bytes = pxl_plane_row_bytes(&frame->desc, 0) * frame->desc.height;
    FILE *file = fopen(path, mode);
    if (!file ||
        (mode[0] == 'r' ? fread(frame->data[0], 1, bytes, file)
                        : fwrite(frame->data[0], 1, bytes, file)) != bytes ||
        fclose(file) != 0)
        must(px_fail(PXL_ERROR_IO, "%s: cannot read or write a frame", path));
}

static void time_edges_and_batches(Job *job, bool fast, char **paths) {
    const char *memory = fast ? "fast" : "ordinary";
    const pxl_desc large = {PXL_FORMAT_YUYV, 1920, 1080}, small = {PXL_FORMAT_YUYV, 100, 100};
    open_job(job, edges, large, 1, 1, fast);
    move_file(paths[0], "rb", job->in);
    printf("edges_%s_ms %f\n", memory, median_ms(run_all, job, ROUNDS));
    printf("edges_kernels_ms %f\n", median_ms(time_kernels, job, ROUNDS));
    move_file(paths[1], "wb", job->out);
    close_job(job);
    open_job(job, edges, large, 1, 16, fast);
    printf("stream_%s_ms %f\n", memory, median_ms(stream_all, job, 21) / job->count);
    close_job(job);
    for (uint32_t batch = 1; batch <= SMALL_BATCH; batch *= SMALL_BATCH) {
        open_job(job, edges, small, batch, SMALL_BATCH, fast);
        printf("%s_%s_ms %f\n", batch > 1 ? "batch" : "separate", memory,
               median_ms(run_all, job, ROUNDS));
        close_job(job);
    }
}

static void time_undistort(Job *job, bool fast, char **paths) {
    open_job(job, "undistort=1100/1100/960/540:k=-0.3/0.09,format=bgr24",
             (pxl_desc){PXL_FORMAT_YUYV, 1920, 1080, .matrix = PXL_MATRIX_601}, 1, 1, fast);
    move_file(paths[0], "rb", job->in);
    printf("undistort_%s_ms %f\n", fast ? "fast" : "ordinary", median_ms(run_all, job, ROUNDS));
    printf("undistort_kernels_ms %f\n", median_ms(time_kernels, job, ROUNDS));
    move_file(paths[2], "wb", job->out);
    close_job(job);
}

int main(int argc, char **argv) {
    static const struct {
        const char *stages;
        pxl_format format;
    } points[] = {{"threshold=64", PXL_FORMAT_GRAY}, {"gamma=2.2", PXL_FORMAT_GRAY},
                  {"gain=1.2", PXL_FORMAT_YUYV},     {"format=bgra", PXL_FORMAT_YUYV},
                  {"format=rgb24", PXL_FORMAT_NV12}, {"format=gray", PXL_FORMAT_RGB24}};
    static Job job;
    if (argc < 4)
        must(px_fail(PXL_ERROR_USAGE, "run gpu_bench.py"));
    item_pixels = argc > 4 ? (uint32_t)strtoul(argv[4], NULL, 10) : 0;
    PxClDevice *device = NULL;
    PxClDeviceInfo info;
    double bandwidth = 0;
    must(px_cl_device_info(0, &info));
    must(px_cl_device_open(0, &device));
    must(px_cl_copy_bandwidth(device, &bandwidth));
    printf("device %s, driver %s\ncopy_gb_s %f\n", info.name, info.driver, bandwidth / 1e9);
    time_edges_and_batches(&job, false, argv + 1);
    time_edges_and_batches(&job, true, argv + 1);
    time_undistort(&job, false, argv + 1);
    time_undistort(&job, true, argv + 1);
    for (size_t i = 0; i < PX_COUNT(points); i++) {
        open_job(&job, points[i].stages, (pxl_desc){points[i].format, 1920, 1080}, BIG_BATCH,
                 BIG_BATCH, true);
        const double ms = median_ms(time_kernels, &job, 7);
        printf("point:%s:%s %f\n", pxl_format_get(points[i].format)->name, points[i].stages,
               (double)timing.kernel_bytes / ms / 1e6);
        close_job(&job);
    }
    px_cl_device_close(device);
    return 0;
}
