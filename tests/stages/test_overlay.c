/* The overlay stage against real numbers, and the life of the file that it names. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

typedef struct Placed {
    const pxl_frame *still;
    int32_t x, y;
    double opacity;
} Placed;

/* The mean, over the sample's pixels, of each blended by itself. */
static double blended(const Placed *over, const pxl_desc *frame, uint32_t component, int32_t x,
                      int32_t y, double under) {
    const Cell cell = cell_of(frame, component, x, y);
    double sum = 0;
    for (int32_t row = cell.top - over->y; row < cell.bottom - over->y; row++) {
        for (int32_t column = cell.left - over->x; column < cell.right - over->x; column++) {
            if ((uint32_t)column >= over->still->desc.width ||
                (uint32_t)row >= over->still->desc.height)
                continue;
            const uint8_t *pixel = frame_row(over->still, 0, (uint32_t)row) + (ptrdiff_t)4 * column;
            const double level =
                level_of(frame, component, (double[]){pixel[0], pixel[1], pixel[2]});
            sum += over->opacity * pixel[3] / 255 * (level - under);
        }
    }
    return under + sum / ((cell.right - cell.left) * (cell.bottom - cell.top));
}

static void require_blended(const Placed *over, const pxl_frame *input, const pxl_frame *output,
                            const char *stages) {
    const bool exact =
        pxl_format_get(input->desc.format)->family == PXL_FAMILY_RGB && over->opacity > 0.999;
    for (uint32_t c = 0; c < component_count(input); c++) {
        const Component from = component_of(input, c), to = component_of(output, c);
        for (int32_t y = 0; y < to.height; y++) {
            for (int32_t x = 0; x < to.width; x++) {
                const double under = *sample_at(from, x, y);
                const double wanted = blended(over, &input->desc, c, x, y, under);
                const long allowed = !exact && fabs(wanted - under) > 0;
                REQUIRE(labs(*sample_at(to, x, y) - lround(wanted)) <= allowed,
                        "%s on %s: component %u at %d, %d is %u, not %.2f", stages,
                        pxl_format_get(input->desc.format)->name, c, x, y, *sample_at(to, x, y),
                        wanted);
            }
        }
    }
}

static int32_t any_place(Random *random, uint32_t frame, uint32_t still, int32_t *corner) {
    const int32_t at = (int32_t)(random_between(random, 0, 2 * frame - 1) - frame);
    *corner = at < 0 ? (int32_t)(frame - still) + at + 1 : at;
    return at;
}

START_TEST(each_sample_is_within_a_level_of_the_exact_blend) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t backend_count = cpu_backends(backends);
    Random random = {1};
    for (int round = 0; round < BYTE_FORMATS * (TEST_EMULATED ? 6 : 40); round++) {
        pxl_frame input = any_frame(&random, byte_format(round % BYTE_FORMATS), 150, 20);
        pxl_frame still = any_frame(&random, PXL_FORMAT_RGBA, 100, 24);
        const uint32_t percent =
            random_between(&random, 0, 1) ? 100 : random_between(&random, 0, 99);
        Placed over = {&still, .opacity = percent / 100.0};
        const int32_t x = any_place(&random, input.desc.width, still.desc.width, &over.x);
        const int32_t y = any_place(&random, input.desc.height, still.desc.height, &over.y);
        const char *stages = FORMATTED("overlay=logo:at=%d/%d:opacity=%ue-2", x, y, percent);
        for (uint32_t i = 0; i < backend_count; i++) {
            pxl_frame output =
                run_chain(stages, &input,
                          &(pxl_pipeline_options){backends[i],
                                                  .supplied = &(pxl_supplied_file){"logo", &still},
                                                  .supplied_count = 1});
            require_blended(&over, &input, &output, stages);
            frame_free(&output);
        }
        frame_free(&still);
        frame_free(&input);
    }
}
END_TEST

static void write_dot(const char *path, char level) {
    char text[] = "P5 1 1 255 ?";
    text[sizeof text - 2] = level;
    write_file(path, text, sizeof text - 1);
}

/* The first sample that the pipeline makes after this update. */
static uint8_t dot_after(pxl_pipeline *pipeline, const char *stages) {
    uint8_t in[4] = {0}, out[4];
    const pxl_desc desc = *pxl_pipeline_input(pipeline);
    REQUIRE_OK(pxl_pipeline_update(pipeline, stages));
    REQUIRE_OK(
        pxl_pipeline_run(pipeline, &(pxl_frame){desc, {in}, {4}}, &(pxl_frame){desc, {out}, {4}}));
    return out[0];
}

START_TEST(a_file_is_read_once_for_as_long_as_it_is_named) {
    const Path folder = temp_folder(), a = path_in(&folder, "a.pgm"), b = path_in(&folder, "b.pgm");
    const char *with_a = FORMATTED("overlay=%s", a.text), *with_b = FORMATTED("overlay=%s", b.text);
    write_dot(a.text, 100);
    write_dot(b.text, 50);
    pxl_pipeline *pipeline = pipeline_for(with_a, desc_of(PXL_FORMAT_GRAY, 4, 1), NULL);
    ck_assert_int_eq(remove(a.text), 0);
    ck_assert_uint_eq(dot_after(pipeline, FORMATTED("%s:opacity=0.2", with_a)), 20);
    REQUIRE_FAILURE(pxl_pipeline_update(pipeline, "overlay=missing.png"), PXL_ERROR_IO,
                    "overlay: missing.png: No such file");
    ck_assert_uint_eq(dot_after(pipeline, with_a), 100);
    ck_assert_uint_eq(dot_after(pipeline, with_b), 50);
    write_dot(a.text, 101);
    ck_assert_uint_eq(dot_after(pipeline, with_a), 101);
    pxl_pipeline_destroy(pipeline);
}
END_TEST

START_TEST(memory_stays_flat_over_ever_new_files) {
    const Path folder = temp_folder();
    Path paths[41];
    for (size_t i = 0; i < PX_COUNT(paths); i++) {
        paths[i] = path_in(&folder, FORMATTED("%zu.pgm", i));
        write_dot(paths[i].text, (char)(i + 40));
    }
    uint64_t live[2];
    for (size_t run = 0; run < 2; run++) {
        pxl_pipeline *pipeline = pipeline_for(FORMATTED("overlay=%s", paths[0].text),
                                              desc_of(PXL_FORMAT_GRAY, 4, 1), NULL);
        allocations_watch(0);
        for (size_t i = 1; i <= (run ? 40 : 4); i++)
            REQUIRE(dot_after(pipeline, FORMATTED("overlay=%s", paths[i].text)) == i + 40, "%zu",
                    i);
        live[run] = allocations_stop().live;
        pxl_pipeline_destroy(pipeline);
    }
    ck_assert_uint_eq(live[1], live[0]);
}
END_TEST

typedef struct Watcher {
    pxl_job *job;
    const char *update;
    uint32_t frames, with_dot;
} Watcher;

static pxl_status count_dots(void *context, const pxl_result *result) {
    Watcher *watcher = context;
    watcher->frames++;
    watcher->with_dot += result->frame->data[0][0] == 100;
    return watcher->update ? pxl_job_update(watcher->job, 1, watcher->update) : PXL_OK;
}

START_TEST(a_job_keeps_its_file_through_tuning_sharing_new_sizes_and_updates) {
    const Path folder = temp_folder(), dot = path_in(&folder, "dot.pgm");
    const Path input = path_in(&folder, "in.pgm"), profile = path_in(&folder, "profile");
    static const char frames[] = "P5 2 1 255 aaP5 3 1 255 aaaP5 1 2 255 aa";
    write_file(input.text, frames, sizeof frames - 1);
    write_dot(dot.text, 100);
    Watcher watchers[2] = {{.update = "gain=1,flip=v,flip=v"}};
    const pxl_job_output outputs[] = {
        {.receive = count_dots, .context = &watchers[0]},
        {.stages = "gain=1", .receive = count_dots, .context = &watchers[1]}};
    const pxl_job_options options = {
        (const char *[]){input.text},
        1,
        .first = FORMATTED("blur,overlay=%s", dot.text),
        .outputs = outputs,
        .output_count = 2,
        .pipeline = {.threads = 1, .tune = true, .profile = profile.text},
        .tuning = {.budget_s = 0.05, .isolate = true}};
    setenv("PIXLANE_OPENCL_LIBRARY", "none", 1);
    REQUIRE_OK(pxl_job_create(&options, &watchers[0].job));
    ck_assert_int_eq(remove(dot.text), 0);
    REQUIRE_OK(pxl_job_run(watchers[0].job));
    pxl_job_destroy(watchers[0].job);
    for (size_t i = 0; i < 2; i++)
        ck_assert(watchers[i].frames == 3 && watchers[i].with_dot == 3);
    pxl_job *job = NULL;
    REQUIRE_FAILURE(pxl_job_create(&options, &job), PXL_ERROR_IO, "dot.pgm: No such file");
}
END_TEST

START_TEST(files_can_be_forbidden) {
    const Path folder = temp_folder(), dot = path_in(&folder, "dot.pgm");
    write_dot(dot.text, 100);
    const char *stages = FORMATTED("overlay=%s", dot.text);
    const pxl_pipeline_options options = {.no_files = true};
    const pxl_frame sample = {desc_of(PXL_FORMAT_GRAY, 4, 1)};
    const pxl_job_output output = {"null:", stages};
    pxl_pipeline *pipeline = NULL;
    pxl_job *job = NULL;
    pxl_probe_report *report = NULL;
    const pxl_status refusals[] = {
        pxl_pipeline_create(stages, &sample.desc, &options, &pipeline),
        pxl_plan_decode(stages, &sample.desc, &options, &(pxl_decode_request){0}),
        pxl_tune(stages, &sample, &options, NULL, NULL),
        pxl_probe(stages, &sample, &options, NULL, &report),
        pxl_job_create(&(pxl_job_options){(const char *[]){"test:bars"}, 1, .outputs = &output,
                                          .output_count = 1, .pipeline = options},
                       &job)};
    for (size_t i = 0; i < PX_COUNT(refusals); i++)
        REQUIRE_FAILURE(refusals[i], PXL_ERROR_USAGE, "may not read files");
}
END_TEST

SUITE(each_sample_is_within_a_level_of_the_exact_blend,
      a_file_is_read_once_for_as_long_as_it_is_named, memory_stays_flat_over_ever_new_files,
      a_job_keeps_its_file_through_tuning_sharing_new_sizes_and_updates, files_can_be_forbidden)
