/* Tries the library on the kernel's own DMA-BUFs: a camera's, mapped again by their descriptors.
 * It prints a line for each finding. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "pixlane.h"

static void check(pxl_status status) {
    if (status != PXL_OK) {
        (void)fprintf(stderr, "%s\n", pxl_reason());
        exit(1);
    }
}

static void compare(const char *name, const pxl_frame *a, const pxl_frame *b) {
    (void)printf("%s: %s\n", name, pxl_frame_hash(a) == pxl_frame_hash(b) ? "same" : "different");
}

static void try_mapping(const char *name, const pxl_desc *desc, int fd, size_t offset) {
    pxl_frame frame = {0};
    const pxl_status status = pxl_frame_map(&frame, desc, fd, offset, 0, 0);
    (void)printf("%s: %s\n", name, status == PXL_ERROR_USAGE ? pxl_reason() : "not refused");
    pxl_frame_unmap(&frame);
}

int main(int argc, char **argv) {
    const pxl_source_options options = {.format = PXL_FORMAT_NV12,
                                        .width = 320,
                                        .height = 180,
                                        .timeout_ns = INT64_C(300000000000)};
    pxl_source *camera = NULL;
    check(pxl_source_open(argv[argc - 1], &options, &camera));
    pxl_packet packets[2];
    pxl_frame mapped[2];
    for (int i = 0; i < 2; i++) {
        pxl_frame *frame = &packets[i].frame;
        check(pxl_source_next(camera, &packets[i]));
        check(pxl_source_export(camera, frame));
        check(pxl_frame_map(&mapped[i], &frame->desc, frame->dmabuf.fd,
                            (size_t)(frame->data[0] - frame->dmabuf.memory),
                            (size_t)frame->stride[0], 0));
    }
    compare("exported", &mapped[0], &packets[0].frame);

    /* What is written through one mapping shows in the camera's own. */
    pxl_pipeline *pipeline = NULL;
    pxl_frame expected;
    check(pxl_pipeline_create("flip=h", &mapped[0].desc, NULL, &pipeline));
    check(pxl_frame_alloc(&expected, pxl_pipeline_output(pipeline)));
    check(pxl_pipeline_run(pipeline, &packets[0].frame, &expected));
    compare("before", &expected, &packets[1].frame);
    check(pxl_pipeline_run(pipeline, &mapped[0], &mapped[1]));
    compare("written", &expected, &packets[1].frame);

    try_mapping("short", &expected.desc, mapped[0].dmabuf.fd, 8192);
    try_mapping("file", &expected.desc, open("/proc/self/exe", O_RDONLY), 0);
    try_mapping("device", &expected.desc, open(argv[argc - 1], O_RDWR), 0);

    pxl_frame_free(&expected);
    pxl_pipeline_destroy(pipeline);
    pxl_frame_unmap(&mapped[0]);
    pxl_frame_unmap(&mapped[1]);
    pxl_source_close(camera);
    return 0;
}
