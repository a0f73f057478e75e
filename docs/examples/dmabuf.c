/* Shares frames with other devices, with no copy: the camera's own, and a small one that a pipeline
 * writes into a DMA-BUF from a heap.
 *
 *     dmabuf /dev/video0 /dev/dma_heap/linux,cma
 */
#include <fcntl.h>
#include <linux/dma-heap.h>
#include <pixlane.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void check(pxl_status status) {
    if (status != PXL_OK) {
        (void)fprintf(stderr, "%s\n", pxl_reason());
        exit(1);
    }
}

static int allocate(const char *heap_name, size_t bytes) {
    struct dma_heap_allocation_data request = {.len = bytes, .fd_flags = O_RDWR};
    const int heap = open(heap_name, O_RDONLY);
    if (heap < 0 || ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &request) != 0) {
        perror(heap_name);
        exit(1);
    }
    (void)close(heap);
    return (int)request.fd;
}

/* These three numbers are what EGL, KMS or V4L2 need for each plane. The device must have finished
 * before the frame is used again. */
static void hand_over(const char *name, const pxl_frame *frame) {
    (void)printf("%s: descriptor %d, offset %td, stride %td\n", name, frame->dmabuf.fd,
                 frame->data[0] - frame->dmabuf.memory, frame->stride[0]);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        (void)fputs("usage: dmabuf CAMERA HEAP\n", stderr);
        return 2;
    }
    pxl_source *camera = NULL;
    pxl_frame input;
    check(pxl_source_open(argv[1], NULL, &camera));
    check(pxl_source_read(camera, &input));

    pxl_pipeline *pipeline = NULL;
    check(pxl_pipeline_create("resize=320x240,format=nv12", &input.desc, NULL, &pipeline));
    const pxl_desc *desc = pxl_pipeline_output(pipeline);
    size_t bytes = 0;
    check(pxl_frame_wrap(NULL, desc, NULL, 0, 0, &bytes));
    const int fd = allocate(argv[2], bytes);
    pxl_frame result;
    check(pxl_frame_map(&result, desc, fd, 0, 0, 0));

    for (int i = 0; i < 10; i++) {
        check(pxl_source_read(camera, &input));
        check(pxl_source_export(camera, &input));
        hand_over("camera", &input);
        check(pxl_pipeline_run(pipeline, &input, &result)); /* this makes its own cache calls */
        hand_over("result", &result);

        check(pxl_frame_begin_access(&result, false));
        (void)printf("its first pixel is %d\n", result.data[0][0]);
        pxl_frame_end_access(&result, false);
    }

    pxl_frame_unmap(&result);
    (void)close(fd);
    pxl_pipeline_destroy(pipeline);
    pxl_source_close(camera);
    return 0;
}
