/* Frames in DMA-BUFs. Behind the stand-in's cache, a missing cache call gives wrong bytes. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "fake/fake.h"
#include "support/support.h"

enum { OFFSET = 4096, STRIDE = 96, ROWS = 56, BYTES = OFFSET + STRIDE * ROWS * 3 };

/* A caller's buffer, with padding all round. */
static pxl_frame shared_frame(pxl_desc desc) {
    pxl_frame frame;
    REQUIRE_OK(pxl_frame_map(&frame, &desc, fake_dmabuf_create(BYTES), OFFSET, STRIDE, ROWS));
    return frame;
}

/* The same frame as a device sees it. */
static pxl_frame device_view(const pxl_frame *frame) {
    pxl_frame view;
    REQUIRE_OK(pxl_frame_wrap(&view, &frame->desc, fake_dmabuf(frame->dmabuf.fd)->device + OFFSET,
                              STRIDE, ROWS, NULL));
    return view;
}

static pxl_frame shared_noise(pxl_desc desc, uint64_t seed) {
    const pxl_frame frame = shared_frame(desc), view = device_view(&frame);
    frame_fill_random(&view, seed);
    return frame;
}

/* The stand-in aborts if an access has not ended. */
static void free_shared(pxl_frame *frame) {
    const int fd = frame->dmabuf.fd;
    pxl_frame_unmap(frame);
    (void)close(fd);
}

static void require_result(const char *stages, const pxl_frame *input, const pxl_frame *output) {
    const pxl_frame given = device_view(input), got = device_view(output);
    pxl_frame expected = run_chain(stages, &given, NULL);
    require_same_frames(&expected, &got, stages);
    frame_free(&expected);
}

static const char chain[] = "flip=h";

static void run_every_way(pxl_backend backend, pxl_format format) {
    const pxl_desc desc = desc_of(format, 64, 48);
    pxl_pipeline *pipeline =
        pipeline_for(chain, desc, &(pxl_pipeline_options){backend, .threads = 2, .overlap = true});
    for (uint64_t way = 0; way < 3; way++) {
        pxl_frame inputs[] = {shared_noise(desc, way), shared_noise(desc, way + 7)};
        pxl_frame outputs[] = {shared_frame(desc), shared_frame(desc)};
        for (size_t i = 0; i < 2 && way != 1; i++)
            REQUIRE_OK(
                (way ? pxl_pipeline_submit : pxl_pipeline_run)(pipeline, &inputs[i], &outputs[i]));
        if (way == 1)
            REQUIRE_OK(pxl_pipeline_run_batch(pipeline, inputs, outputs, 2));
        for (size_t i = 0; i < 2; i++) {
            if (way == 2)
                REQUIRE_OK(pxl_pipeline_collect(pipeline));
            require_result(chain, &inputs[i], &outputs[i]);
            free_shared(&inputs[i]);
            free_shared(&outputs[i]);
        }
    }
    require_own_kernels(pipeline, backend, chain);
    pxl_frame input = shared_frame(desc), output = shared_frame(desc);
    REQUIRE_OK(pxl_pipeline_submit(pipeline, &input, &output));
    pxl_pipeline_destroy(pipeline);
    free_shared(&input);
    free_shared(&output);
}

START_TEST(a_pipeline_reads_and_writes_them) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    run_every_way(backends[cpu_backends(backends) - 1], PXL_FORMAT_NV12);
}
END_TEST

START_TEST(so_does_one_on_a_device_with_two_frames_in_flight) {
    pxl_pipeline *pipeline = NULL;
    if (TEST_EMULATED || TEST_SANITISED)
        SKIP("it needs an OpenCL driver of this build's kind");
    if (pxl_pipeline_create(chain, &(pxl_desc){PXL_FORMAT_GRAY, 64, 48},
                            &(pxl_pipeline_options){PXL_BACKEND_OPENCL}, &pipeline) != PXL_OK)
        SKIP_MISSING("an OpenCL device");
    pxl_pipeline_destroy(pipeline);
    run_every_way(PXL_BACKEND_OPENCL, PXL_FORMAT_GRAY);
}
END_TEST

START_TEST(the_stand_in_shows_a_missing_cache_call) {
    pxl_frame frame = shared_noise(desc_of(PXL_FORMAT_GRAY, 64, 48), 1), bare = frame;
    const pxl_frame view = device_view(&frame);
    bare.dmabuf = (pxl_dmabuf){0};
    ck_assert(pxl_frame_hash(&bare) != pxl_frame_hash(&view));
    ck_assert(pxl_frame_hash(&frame) == pxl_frame_hash(&view));
    free_shared(&frame);
}
END_TEST

static uint8_t *written(const pxl_frame *frame, const char *name, size_t *bytes) {
    const Path folder = temp_folder(), path = path_in(&folder, name);
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open(path.text, NULL, &sink));
    REQUIRE_OK(pxl_sink_write(sink, frame));
    REQUIRE_OK(pxl_sink_close(sink));
    return read_file(path.text, bytes);
}

START_TEST(copies_sinks_and_supplied_pictures_take_them) {
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 64, 48);
    pxl_frame frame = shared_noise(desc, 1), copy = shared_frame(desc);
    const pxl_frame view = device_view(&frame);
    REQUIRE_OK(pxl_frame_copy(&frame, &copy));
    require_result("", &frame, &copy);
    const char *names[] = {"a.raw", "a.pgm", "a.y4m", "a.npy", "a.jpg"};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        size_t bytes[2];
        uint8_t *got = written(&frame, names[i], &bytes[0]);
        uint8_t *expected = written(&view, names[i], &bytes[1]);
        REQUIRE(bytes[0] == bytes[1] && memcmp(got, expected, bytes[0]) == 0, "%s", names[i]);
        free(got);
        free(expected);
    }
    const pxl_supplied_file file = {"picture", &frame};
    pxl_frame black = frame_new(desc);
    pxl_frame drawn = run_chain("expr=image:image=picture", &black,
                                &(pxl_pipeline_options){.supplied = &file, .supplied_count = 1});
    require_same_frames(&view, &drawn, "supplied");
    frame_free(&black);
    frame_free(&drawn);
    free_shared(&frame);
    free_shared(&copy);
}
END_TEST

START_TEST(a_crop_stays_in_its_buffer_and_a_stray_plane_is_refused) {
    pxl_frame frame = shared_noise(desc_of(PXL_FORMAT_GRAY, 64, 48), 1);
    pxl_frame part = frame, view = device_view(&frame);
    part.desc = view.desc = desc_of(PXL_FORMAT_GRAY, 8, 8);
    part.data[0] += 20 * STRIDE + 5;
    view.data[0] += 20 * STRIDE + 5;
    part.stride[0] = view.stride[0] = -STRIDE;
    pxl_frame copy = frame_new(part.desc);
    REQUIRE_OK(pxl_frame_copy(&part, &copy));
    require_same_frames(&view, &copy, "a crop");

    uint8_t *const first = frame.dmabuf.memory + 7 * STRIDE, *const last =
                                                                 frame.dmabuf.memory + BYTES - 8;
    uint8_t *const tops[] = {first, last, first - 1, last + 1, copy.data[0]};
    for (size_t i = 0; i < PX_COUNT(tops); i++) {
        part.data[0] = tops[i];
        if (i < 2)
            REQUIRE_OK(pxl_frame_copy(&part, &copy));
        else
            REQUIRE_FAILURE(pxl_frame_copy(&part, &copy), PXL_ERROR_USAGE, "not within");
    }
    frame_free(&copy);
    free_shared(&frame);
}
END_TEST

START_TEST(short_buffers_and_bad_descriptors_are_refused) {
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 64, 48);
    pxl_frame frame;
    const int fd = fake_dmabuf_create((size_t)64 * 48);
    const size_t offsets[] = {1, SIZE_MAX};
    for (size_t i = 0; i < PX_COUNT(offsets); i++)
        REQUIRE_FAILURE(pxl_frame_map(&frame, &desc, fd, offsets[i], 0, 0), PXL_ERROR_USAGE,
                        "has 3072 bytes, too few");
    REQUIRE_FAILURE(pxl_frame_map(&frame, &desc, fd, 0, 65, 0), PXL_ERROR_USAGE, "too few");
    REQUIRE_FAILURE(pxl_frame_map(&frame, NULL, fd, 0, 0, 0), PXL_ERROR_USAGE, "");
    REQUIRE_FAILURE(pxl_frame_map(NULL, &desc, fd, 0, 0, 0), PXL_ERROR_USAGE, "");
    const Path folder = temp_folder(), path = path_in(&folder, "file");
    write_file(path.text, (uint8_t[4096]){0}, 4096);
    const int others[] = {-1, 999, open(path.text, O_RDWR), open("/dev/zero", O_RDWR),
                          eventfd(0, 0)};
    for (size_t i = 0; i < PX_COUNT(others); i++) {
        REQUIRE_FAILURE(pxl_frame_map(&frame, &desc, others[i], 0, 0, 0), PXL_ERROR_USAGE,
                        "DMA-BUF");
        (void)close(others[i]);
    }

    /* A refused output leaves no access open, on its input or on the frames before it. */
    REQUIRE_OK(pxl_frame_map(&frame, &desc, fd, 0, 0, 0));
    pxl_pipeline *pipeline = pipeline_for("", desc, NULL);
    pxl_frame output = shared_frame(desc), outputs[] = {output, output};
    outputs[1].dmabuf.read_only = true;
    REQUIRE_FAILURE(pxl_pipeline_run_batch(pipeline, (pxl_frame[]){frame, frame}, outputs, 2),
                    PXL_ERROR_USAGE, "read-only");
    (void)close(output.dmabuf.fd);
    REQUIRE_FAILURE(pxl_pipeline_submit(pipeline, &frame, &output), PXL_ERROR_USAGE,
                    "no usable DMA-BUF");
    pxl_pipeline_destroy(pipeline);
    pxl_frame_unmap(&output);
    pxl_frame_unmap(&output);
    pxl_frame_unmap(NULL);
    free_shared(&frame);
}
END_TEST

static pxl_source *open_camera(const char *words) {
    setenv("FAKE_video0", words, 1);
    const pxl_source_options options = {.timeout_ns = INT64_C(300000000000),
                                        .camera.reconnect = true};
    pxl_source *source = NULL;
    REQUIRE_OK(pxl_source_open("/dev/video0", &options, &source));
    return source;
}

START_TEST(a_captured_frame_is_exported_on_request_and_outlives_an_unplug) {
    pxl_source *source =
        open_camera("driver=isi offset=40 sequence=7 script=gu replug=YUYV:64x48@30");
    pxl_packet first, second;
    REQUIRE_OK(pxl_source_next(source, &first));
    ck_assert(!first.frame.dmabuf.memory && fake_dmabuf_count() == 0);
    REQUIRE_OK(pxl_source_export(source, &first.frame));
    REQUIRE_OK(pxl_source_export(source, &first.frame));
    ck_assert(first.frame.data[0] - first.frame.dmabuf.memory == 40 && fake_dmabuf_count() == 1);
    REQUIRE_OK(pxl_source_next(source, &second));

    pxl_frame mapped;
    REQUIRE_OK(pxl_frame_map(&mapped, &first.frame.desc, first.frame.dmabuf.fd, 40, 0, 0));
    ck_assert(first.frame.data[0][0] == 7 &&
              pxl_frame_hash(&mapped) == pxl_frame_hash(&first.frame));
    pxl_frame_unmap(&mapped);
    pxl_source_release(source, &first);
    ck_assert_uint_eq(fake_dmabuf_count(), 0);
    REQUIRE_OK(pxl_source_export(source, &second.frame));
    pxl_source_release(source, &second);
    REQUIRE_FAILURE(pxl_source_export(source, &second.frame), PXL_ERROR_USAGE, "has lent");
    pxl_source_close(source);
    ck_assert_uint_eq(fake_dmabuf_count(), 0);
}
END_TEST

START_TEST(a_source_that_cannot_export_says_so) {
    pxl_source *sources[2] = {open_camera("driver=mxc modes=UYVY:64x48@30")};
    REQUIRE_OK(pxl_source_open("test:bars", NULL, &sources[1]));
    for (size_t i = 0; i < PX_COUNT(sources); i++) {
        pxl_frame frame;
        REQUIRE_OK(pxl_source_read(sources[i], &frame));
        REQUIRE_FAILURE(pxl_source_export(sources[i], &frame), PXL_ERROR_UNAVAILABLE, "export");
        pxl_source_close(sources[i]);
    }
}
END_TEST

START_TEST(a_sink_that_knows_its_source_borrows_frames_and_copies_others) {
    const Path folder = temp_folder(), shown = path_in(&folder, "shown");
    setenv("FAKE_video1", FORMATTED("driver=output sink=%s", shown.text), 1);
    pxl_source *source = open_camera("driver=uvc");
    pxl_sink *sink = NULL;
    REQUIRE_OK(pxl_sink_open("/dev/video1", &(pxl_sink_options){.source = source}, &sink));
    pxl_frame frame, own = frame_new(desc_of(PXL_FORMAT_YUYV, 64, 48));
    for (uint8_t i = 0; i < 20; i++) {
        REQUIRE_OK(pxl_source_read(source, &frame));
        frame_fill(&own, i);
        REQUIRE_OK(pxl_sink_write(sink, i == 10 ? &own : &frame));
    }
    ck_assert_uint_gt(fake_dmabuf_count(), 3);
    REQUIRE_OK(pxl_sink_close(sink));
    pxl_source_close(source);
    frame_free(&own);
    size_t bytes = 0;
    uint8_t *frames = read_file(shown.text, &bytes);
    ck_assert_uint_eq(bytes, (size_t)20 * 6144);
    for (size_t i = 0; i < bytes; i++)
        REQUIRE(frames[i] == i / 6144, "byte %zu", i);
    free(frames);
}
END_TEST

SUITE(a_pipeline_reads_and_writes_them, so_does_one_on_a_device_with_two_frames_in_flight,
      the_stand_in_shows_a_missing_cache_call, copies_sinks_and_supplied_pictures_take_them,
      a_crop_stays_in_its_buffer_and_a_stray_plane_is_refused,
      short_buffers_and_bad_descriptors_are_refused,
      a_captured_frame_is_exported_on_request_and_outlives_an_unplug,
      a_source_that_cannot_export_says_so,
      a_sink_that_knows_its_source_borrows_frames_and_copies_others)
