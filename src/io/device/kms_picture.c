#include "io/device/kms_picture.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/maths.h"

/* Half of `spare`, down to the start of a chroma sample. */
static uint32_t margin(uint32_t spare, uint32_t chroma_shift) {
    return spare / 2 >> chroma_shift << chroma_shift;
}

static pxl_frame middle_of(const pxl_frame *frame, uint32_t width, uint32_t height) {
    const pxl_format_info *info = pxl_format_get(frame->desc.format);
    pxl_frame part = *frame;
    part.desc.width = margin(frame->desc.width - width, info->chroma_shift_x);
    part.desc.height = margin(frame->desc.height - height, info->chroma_shift_y);
    for (uint32_t plane = 0; plane < info->planes; plane++)
        part.data[plane] += (ptrdiff_t)pxl_plane_rows(&part.desc, plane) * part.stride[plane] +
                            (ptrdiff_t)pxl_plane_row_bytes(&part.desc, plane);
    part.desc.width = width;
    part.desc.height = height;
    return part;
}

pxl_frame px_visible_part(const PxScreen *screen, const pxl_frame *frame) {
    return middle_of(frame, PX_MIN(frame->desc.width, screen->crtc.mode.width),
                     PX_MIN(frame->desc.height, screen->crtc.mode.height));
}

static uint32_t index_of(pxl_format format) {
    uint32_t index = 0;
    while (index + 1 < PX_KMS_FORMATS && px_kms_formats[index].format != format)
        index++;
    return index;
}

/* `frame` lies in the buffer `handle`, which starts at `memory`. Gives 0 or the error number. */
static int add_picture(const PxScreen *screen, const pxl_frame *frame, uint32_t handle,
                       const uint8_t *memory, PxKmsPicture *picture) {
    const pxl_desc *desc = &frame->desc;
    const pxl_format_info *info = pxl_format_get(desc->format);
    const uint32_t index = index_of(desc->format);
    *picture =
        (PxKmsPicture){{0, desc->width, desc->height},
                       1U << index,
                       margin(screen->crtc.mode.width - desc->width, info->chroma_shift_x),
                       margin(screen->crtc.mode.height - desc->height, info->chroma_shift_y)};
    PxKmsFramebuffer *framebuffer = &picture->framebuffer;
    memcpy(&framebuffer->fourcc, px_kms_formats[index].fourcc, sizeof framebuffer->fourcc);
    for (uint32_t plane = 0; plane < info->planes; plane++) {
        if (frame->stride[plane] < 0)
            return EINVAL;
        framebuffer->handles[plane] = handle;
        framebuffer->strides[plane] = (uint32_t)frame->stride[plane];
        framebuffer->offsets[plane] = (uint32_t)(frame->data[plane] - memory);
    }
    return px_ioctl(screen->fd, PX_KMS_ADD_FRAMEBUFFER, framebuffer);
}

/* The buffer lives on while it is a framebuffer or is mapped. */
static void close_handle(const PxScreen *screen, uint32_t handle) {
    (void)px_ioctl(screen->fd, PX_KMS_CLOSE_HANDLE, &(PxKmsHandle){handle});
}

pxl_status px_kms_import(const PxScreen *screen, const pxl_frame *frame, PxKmsPicture *picture) {
    const pxl_frame part = px_visible_part(screen, frame);
    PxKmsImport import = {.fd = frame->dmabuf.fd};
    int error = px_ioctl(screen->fd, PX_KMS_IMPORT, &import);
    if (error)
        return px_fail(PXL_ERROR_IO,
                       "the display cannot read the camera's memory, which may not "
                       "be contiguous: %s",
                       strerror(error));
    error = add_picture(screen, &part, import.handle, frame->dmabuf.memory, picture);
    close_handle(screen, import.handle);
    return error ? px_device_fail(error, "show the camera's layout") : PXL_OK;
}

void px_kms_remove(const PxScreen *screen, PxKmsPicture *picture) {
    if (picture->framebuffer.id)
        (void)px_ioctl(screen->fd, PX_KMS_REMOVE_FRAMEBUFFER, &picture->framebuffer.id);
    picture->framebuffer.id = 0;
}

void px_canvas_free(const PxScreen *screen, PxCanvas *canvas) {
    px_kms_remove(screen, &canvas->picture);
    if (canvas->bytes)
        (void)munmap(canvas->pixels.data[0], canvas->bytes);
    memset(canvas, 0, sizeof *canvas);
}

/* Every driver has dumb buffers of 32-bit pixels, so the planes are laid out in rows of those. */
static int allocate(const PxScreen *screen, PxCanvas *canvas, pxl_format format) {
    const pxl_desc desc = {format, screen->crtc.mode.width, screen->crtc.mode.height};
    const size_t row_bytes = (pxl_plane_row_bytes(&desc, 0) + 3) / 4 * 4;
    size_t bytes = 0;
    (void)pxl_frame_wrap(NULL, &desc, NULL, row_bytes, 0, &bytes);
    PxKmsDumbBuffer dumb = {(uint32_t)((bytes + row_bytes - 1) / row_bytes),
                            (uint32_t)row_bytes / 4, 32};
    int error = px_ioctl(screen->fd, PX_KMS_CREATE_DUMB, &dumb);
    if (error)
        return error;
    PxKmsHandle map = {dumb.handle};
    error = px_ioctl(screen->fd, PX_KMS_MAP_DUMB, &map);
    if (!error &&
        (pxl_frame_wrap(NULL, &desc, NULL, dumb.stride, 0, &bytes) != PXL_OK || bytes > dumb.bytes))
        error = EINVAL;
    if (!error) {
        void *memory =
            mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, screen->fd, (off_t)map.offset);
        error = memory == MAP_FAILED ? errno : 0;
        if (!error) {
            (void)pxl_frame_wrap(&canvas->pixels, &desc, memory, dumb.stride, 0, &canvas->bytes);
            error = add_picture(screen, &canvas->pixels, dumb.handle, memory, &canvas->picture);
        }
    }
    close_handle(screen, dumb.handle);
    return error;
}

static void blacken(PxCanvas *canvas) {
    const pxl_frame *pixels = &canvas->pixels;
    const uint8_t *black = px_kms_formats[index_of(pixels->desc.format)].black;
    const size_t first_bytes = (size_t)pixels->stride[0] * pixels->desc.height;
    uint8_t block[256];
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = black[i % 2];
    for (size_t at = 0; at < first_bytes; at += sizeof block)
        memcpy(pixels->data[0] + at, block, PX_MIN(sizeof block, first_bytes - at));
    memset(pixels->data[0] + first_bytes, 128, canvas->bytes - first_bytes);
}

pxl_status px_canvas_prepare(const PxScreen *screen, PxCanvas *canvas, const pxl_desc *desc,
                             pxl_frame *window) {
    const pxl_desc *whole = &canvas->pixels.desc;
    if (whole->format != desc->format) {
        px_canvas_free(screen, canvas);
        const int error = allocate(screen, canvas, desc->format);
        if (error) {
            px_canvas_free(screen, canvas);
            return px_device_fail(error, "get a buffer for the screen");
        }
    }
    if ((desc->width != canvas->width || desc->height != canvas->height) &&
        (desc->width < whole->width || desc->height < whole->height))
        blacken(canvas);
    canvas->width = desc->width;
    canvas->height = desc->height;
    *window = middle_of(&canvas->pixels, desc->width, desc->height);
    window->desc = *desc;
    return PXL_OK;
}
