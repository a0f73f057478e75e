#include "io/device/framebuffer.h"

#include <errno.h>
#include <linux/fb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/maths.h"
#include "io/device/device_node.h"

typedef struct Framebuffer {
    PxWriter writer;
    pxl_sink *sink;
    int fd;
    struct fb_var_screeninfo screen;
    bool repack; /* its layout is no pxl_format, so pixels come as rgb24 */
    uint8_t *memory;
    size_t memory_bytes;
    uint8_t *visible; /* the top left pixel on the screen */
    size_t stride, pixel_bytes;
    uint32_t width, height; /* of the latest frame */
} Framebuffer;

static const struct {
    pxl_format format;
    uint8_t bits, red, green, blue, green_bits; /* colours by their lowest bit */
} layouts[] = {{PXL_FORMAT_RGB565, 16, 11, 5, 0, 6},
               {PXL_FORMAT_RGB24, 24, 0, 8, 16, 8},
               {PXL_FORMAT_BGR24, 24, 16, 8, 0, 8},
               {PXL_FORMAT_RGBA, 32, 0, 8, 16, 8},
               {PXL_FORMAT_BGRA, 32, 16, 8, 0, 8}};

static bool fits(struct fb_bitfield field, uint32_t bits) {
    return field.length <= 16 && field.offset < bits && field.offset + field.length <= bits;
}

static pxl_status choose_format(Framebuffer *display, uint32_t visual) {
    const struct fb_var_screeninfo *screen = &display->screen;
    const uint32_t bits = screen->bits_per_pixel;
    pxl_format *format = &display->writer.accept.formats[0];
    display->writer.accept.range = PXL_RANGE_FULL;
    /* NXP's mxcfb keeps a YUV layout there, and still describes its pixels as RGB. */
    if (screen->nonstd != 0)
        return px_fail(PXL_ERROR_IO,
                       "its pixels have a layout of the driver's own; try 'fbset -nonstd 0'");
    if (bits == 8 && screen->grayscale == 1) {
        *format = PXL_FORMAT_GRAY;
        return PXL_OK;
    }
    if ((visual != FB_VISUAL_TRUECOLOR && visual != FB_VISUAL_DIRECTCOLOR) || bits % 8 != 0 ||
        bits > 32 || screen->grayscale > 1 || !fits(screen->red, bits) ||
        !fits(screen->green, bits) || !fits(screen->blue, bits) || !fits(screen->transp, bits))
        return px_fail(PXL_ERROR_IO,
                       "its %u-bit pixels are neither RGB nor gray; try 'fbset -depth 32'", bits);
    for (size_t i = 0; i < PX_COUNT(layouts); i++) {
        if (layouts[i].bits == bits && layouts[i].red == screen->red.offset &&
            layouts[i].green == screen->green.offset && layouts[i].blue == screen->blue.offset &&
            layouts[i].green_bits == screen->green.length)
            *format = layouts[i].format;
    }
    display->repack = *format == PXL_FORMAT_NONE;
    if (display->repack)
        *format = PXL_FORMAT_RGB24;
    return PXL_OK;
}

static pxl_status map_screen(Framebuffer *display, const char *path) {
    const struct fb_var_screeninfo *screen = &display->screen;
    struct fb_fix_screeninfo fixed = {0};
    if (px_device_open(path, &display->fd) != PXL_OK)
        return errno == ENOENT ? px_fail(PXL_ERROR_IO, "no such framebuffer; /proc/fb lists them")
                               : PXL_ERROR_IO;
    int error = px_ioctl(display->fd, FBIOGET_FSCREENINFO, &fixed);
    if (!error)
        error = px_ioctl(display->fd, FBIOGET_VSCREENINFO, &display->screen);
    if (error)
        return px_device_fail(error, "read its format");
    PX_TRY(choose_format(display, fixed.type == FB_TYPE_PACKED_PIXELS ? fixed.visual : UINT32_MAX));

    display->pixel_bytes = screen->bits_per_pixel / 8;
    display->stride =
        fixed.line_length ? fixed.line_length : screen->xres_virtual * display->pixel_bytes;
    const uint64_t row_end = ((uint64_t)screen->xoffset + screen->xres) * display->pixel_bytes;
    const uint64_t last_row = (uint64_t)screen->yoffset + screen->yres - 1;
    if (screen->xres == 0 || screen->yres == 0 || row_end > display->stride ||
        last_row * display->stride + row_end > fixed.smem_len)
        return px_fail(PXL_ERROR_IO, "it has no memory for its %ux%u screen; set a mode with fbset",
                       screen->xres, screen->yres);

    /* The mapping starts at the page in which the memory starts. */
    const size_t lead = fixed.smem_start % (size_t)sysconf(_SC_PAGESIZE);
    display->memory_bytes = lead + fixed.smem_len;
    void *memory =
        mmap(NULL, display->memory_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, display->fd, 0);
    if (memory == MAP_FAILED)
        return px_device_fail(errno, "map its memory");
    display->memory = memory;
    display->visible = display->memory + lead + screen->yoffset * display->stride +
                       screen->xoffset * display->pixel_bytes;
    return PXL_OK;
}

static uint32_t place(uint32_t level, struct fb_bitfield field) {
    return level * 257 >> (16 - field.length) << field.offset;
}

/* `step` is 0 to repeat one pixel. */
static void repack_row(const Framebuffer *display, uint8_t *to, const uint8_t *rgb, size_t step,
                       uint32_t width) {
    const struct fb_var_screeninfo *screen = &display->screen;
    for (uint32_t x = 0; x < width; x++, rgb += step) {
        uint32_t pixel = place(rgb[0], screen->red) | place(rgb[1], screen->green) |
                         place(rgb[2], screen->blue) | place(255, screen->transp);
        for (size_t i = 0; i < display->pixel_bytes; i++, pixel >>= 8)
            *to++ = (uint8_t)pixel;
    }
}

void px_note_if_cut_off(const pxl_sink *sink, const pxl_desc *desc, uint32_t width,
                        uint32_t height) {
    if (desc->width > width || desc->height > height)
        px_sink_note(sink, "the screen shows only the middle of %ux%u; add resize=%ux%u:fit=inside",
                     desc->width, desc->height, width, height);
}

static void start_size(Framebuffer *display, const pxl_desc *desc) {
    const struct fb_var_screeninfo *screen = &display->screen;
    const uint32_t width = display->width = desc->width;
    const uint32_t height = display->height = desc->height;
    px_note_if_cut_off(display->sink, desc, screen->xres, screen->yres);
    static const uint8_t black[3];
    for (uint32_t y = 0; y < screen->yres && (width < screen->xres || height < screen->yres); y++)
        repack_row(display, display->visible + y * display->stride, black, 0, screen->xres);
    /* An idle console turns the screen off. The request takes a number, and 0 is "on". */
    (void)px_ioctl(display->fd, FBIOBLANK, NULL);
}

/* The frame's centre goes to the screen's. */
static pxl_status show_frame(PxWriter *writer, const pxl_packet *packet) {
    Framebuffer *display = (Framebuffer *)writer;
    const struct fb_var_screeninfo *screen = &display->screen;
    const pxl_frame *frame = &packet->frame;
    if (frame->desc.width != display->width || frame->desc.height != display->height)
        start_size(display, &frame->desc);

    const uint32_t width = PX_MIN(display->width, screen->xres);
    const uint32_t height = PX_MIN(display->height, screen->yres);
    const size_t source_bytes = display->repack ? 3 : display->pixel_bytes;
    const uint8_t *from = frame->data[0] + (display->width - width) / 2 * source_bytes +
                          (ptrdiff_t)((display->height - height) / 2) * frame->stride[0];
    uint8_t *to = display->visible + (screen->xres - width) / 2 * display->pixel_bytes +
                  (screen->yres - height) / 2 * display->stride;
    for (uint32_t y = 0; y < height; y++) {
        const uint8_t *row = from + (ptrdiff_t)y * frame->stride[0];
        if (display->repack)
            repack_row(display, to + y * display->stride, row, source_bytes, width);
        else
            memcpy(to + y * display->stride, row, width * source_bytes);
    }
    return PXL_OK;
}

static pxl_status close_framebuffer(PxWriter *writer, bool complete) {
    Framebuffer *display = (Framebuffer *)writer;
    (void)complete;
    if (display->memory)
        (void)munmap(display->memory, display->memory_bytes);
    if (display->fd >= 0)
        (void)close(display->fd);
    free(display);
    return PXL_OK;
}

pxl_status px_framebuffer_open(pxl_sink *sink, const char *path, PxWriter **writer) {
    Framebuffer *display = malloc(sizeof *display);
    if (!display)
        return px_out_of_memory();
    *display =
        (Framebuffer){.writer = {.write = show_frame, .close = close_framebuffer}, .sink = sink};
    const pxl_status status = map_screen(display, path);
    if (status == PXL_OK)
        *writer = &display->writer;
    else
        (void)close_framebuffer(&display->writer, false);
    return status;
}
