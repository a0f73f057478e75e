/* Pictures change at vertical sync, so the screen's rate holds the writer back. One that fills the
 * screen is flipped onto the primary plane. A smaller camera buffer, or a format that the primary
 * plane lacks, goes on an overlay over black. Only requests that drivers without atomic updates
 * have too are used. */
#include "io/device/kms.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/maths.h"
#include "io/device/framebuffer.h"
#include "io/device/kms_picture.h"
#include "io/write/borrow.h"

/* Beside those on loan, one is on the screen, one waits for the sync, and one takes a copy. Each
 * gets its memory when it is first needed. */
enum { MOST_LOANS = 2, SLOTS = MOST_LOANS + 3 };
enum { WAIT_STEP_MS = 100, STALL_S = 10 };

typedef struct Slot {
    PxDeviceLoan loan;
    struct Display *display;
    _Atomic uint32_t users;  /* whoever fills it, and the screen */
    uint8_t *_Atomic window; /* while it is on loan */
    PxCanvas canvas;
} Slot;

/* A picture that was sent. It is a slot's or a camera's. */
typedef struct Sent {
    PxKmsPicture picture;
    Slot *slot;
    PxBorrowed borrowed;
} Sent;

typedef struct Display {
    PxWriter writer;
    pxl_sink *sink;
    PxScreen screen;
    _Atomic uint32_t references; /* the sink's, and one for each loan */
    Slot slots[SLOTS];
    PxCanvas backdrop;
    Sent latest, previous;  /* either may be on the screen */
    PxKmsFramebuffer lower; /* on the primary plane; zero until the screen is taken over */
    bool overlaid, flipping;
    uint32_t width, height; /* of the latest frame */
} Display;

static pxl_status await_flip(Display *display) {
    const int64_t deadline = px_now_ns() + STALL_S * PX_NS_PER_SECOND;
    while (display->flipping) {
        const bool late = px_now_ns() > deadline;
        PxKmsFlipEvent event;
        (void)poll(&(struct pollfd){display->screen.fd, POLLIN}, 1, WAIT_STEP_MS);
        if (read(display->screen.fd, &event, sizeof event) > 0)
            display->flipping = false;
        else if (errno != EAGAIN && errno != EINTR)
            return px_device_fail(errno, "wait for the vertical sync");
        else if (late)
            return px_fail(PXL_ERROR_TIMEOUT, "no vertical sync came for %d s", STALL_S);
        else if (px_sink_cancelled(display->sink))
            return px_fail(PXL_INTERRUPTED, "interrupted");
    }
    return PXL_OK;
}

/* This and the next two give 0 or the error number. */
static int put_on_primary(Display *display, const PxKmsFramebuffer *framebuffer) {
    PxScreen *screen = &display->screen;
    int error = 0;
    /* A flip cannot change the layout. */
    if (framebuffer->fourcc == display->lower.fourcc &&
        framebuffer->strides[0] == display->lower.strides[0]) {
        error = px_ioctl(screen->fd, PX_KMS_FLIP,
                         &(PxKmsFlip){screen->crtc.id, framebuffer->id, PX_KMS_FLIP_WITH_EVENT});
        display->flipping = !error;
    }
    if (!display->flipping) {
        screen->crtc.framebuffer = framebuffer->id;
        error = px_ioctl(screen->fd, PX_KMS_SET_CRTC, &screen->crtc);
    }
    if (!error)
        display->lower = *framebuffer;
    return error;
}

/* An empty picture turns the overlay off. This returns after the sync. */
static int put_on_overlay(Display *display, const PxKmsPicture *picture) {
    const PxScreen *screen = &display->screen;
    const PxKmsFramebuffer *from = &picture->framebuffer;
    const int error = px_ioctl(screen->fd, PX_KMS_SET_PLANE,
                               &(PxKmsPlacement){screen->planes[PX_KMS_OVERLAY].id, screen->crtc.id,
                                                 from->id, 0, picture->x, picture->y, from->width,
                                                 from->height, .source_height = from->height << 16,
                                                 .source_width = from->width << 16});
    if (!error)
        display->overlaid = from->id != 0;
    return error;
}

static void clear_overlay(Display *display) {
    if (display->overlaid)
        (void)put_on_overlay(display, &(PxKmsPicture){0});
}

/* Sets the planes to BT.601 in limited range, or back to what they were. */
static void set_colour(const PxScreen *screen, bool back) {
    for (size_t i = 0; i < 4; i++) {
        PxKmsSetting setting = screen->planes[i / 2].colour[i % 2];
        if (setting.value != 0) {
            setting.value *= back;
            (void)px_ioctl(screen->fd, PX_KMS_SET_PROPERTY, &setting);
        }
    }
}

static bool suits_primary(const PxScreen *screen, const PxKmsPicture *picture) {
    return screen->planes[PX_KMS_PRIMARY].formats & picture->format &&
           picture->framebuffer.width == screen->crtc.mode.width &&
           picture->framebuffer.height == screen->crtc.mode.height;
}

static pxl_status put_on_screen(Display *display, const PxKmsPicture *picture) {
    const PxScreen *screen = &display->screen;
    const PxKmsFramebuffer *backdrop = &display->backdrop.picture.framebuffer;
    int error = 0;
    if (!display->lower.id)
        set_colour(screen, false);
    if (suits_primary(screen, picture)) {
        error = put_on_primary(display, &picture->framebuffer);
        if (!error)
            clear_overlay(display);
    } else {
        const pxl_desc nothing = {display->writer.accept.formats[0], 1, 1};
        pxl_frame unused;
        PX_TRY(px_canvas_prepare(screen, &display->backdrop, &nothing, &unused));
        if (display->lower.id != backdrop->id)
            error = put_on_primary(display, backdrop);
        if (!error)
            error = put_on_overlay(display, picture);
    }
    if (error == EACCES)
        return px_fail(PXL_ERROR_IO, "another program has taken the display");
    return error ? px_device_fail(error, "show a frame") : PXL_OK;
}

static void retire(Display *display, Sent *sent) {
    if (sent->slot)
        sent->slot->users--;
    if (sent->borrowed.buffer)
        px_kms_remove(&display->screen, &sent->picture);
    px_give_back(&sent->borrowed);
}

/* No flip is waiting, so only the latest picture is on the screen. */
static pxl_status send_picture(Display *display, const Sent *next) {
    PX_TRY(put_on_screen(display, &next->picture));
    retire(display, &display->previous);
    display->previous = display->latest;
    display->latest = *next;
    return PXL_OK;
}

static pxl_status import(const PxScreen *screen, const pxl_frame *frame, PxKmsPicture *picture) {
    PX_TRY(px_kms_import(screen, frame, picture));
    if (suits_primary(screen, picture) || screen->planes[PX_KMS_OVERLAY].formats & picture->format)
        return PXL_OK;
    px_kms_remove(screen, picture);
    return px_fail(PXL_ERROR_IO, "they do not fill the screen, and no overlay plane takes them");
}

static pxl_status try_import(PxWriter *writer, const pxl_packet *packet) {
    const PxScreen *screen = &((Display *)writer)->screen;
    PxKmsPicture picture;
    PX_TRY(import(screen, &packet->frame, &picture));
    px_kms_remove(screen, &picture);
    return PXL_OK;
}

/* Takes a free slot, and gives the window in it for frames like `desc`. */
static pxl_status claim(Display *display, const pxl_desc *desc, Slot **claimed, pxl_frame *window) {
    Slot *slot = display->slots;
    while (!atomic_compare_exchange_strong(&slot->users, &(uint32_t){0}, 1))
        slot = slot + 1 < display->slots + SLOTS ? slot + 1 : display->slots;
    const pxl_status status = px_canvas_prepare(&display->screen, &slot->canvas, desc, window);
    if (status == PXL_OK)
        *claimed = slot;
    else
        slot->users--;
    return status;
}

/* The memory outlasts the writer for as long as a pipeline may write into it. */
static void release(Display *display) {
    if (--display->references > 0)
        return;
    px_canvas_free(&display->screen, &display->backdrop);
    for (size_t i = 0; i < SLOTS; i++)
        px_canvas_free(&display->screen, &display->slots[i].canvas);
    if (display->screen.fd >= 0)
        (void)close(display->screen.fd);
    free(display);
}

static void repay(PxDeviceLoan *loan) {
    Slot *slot = (Slot *)loan;
    Display *display = slot->display;
    slot->window = NULL;
    slot->users--;
    release(display);
}

static PxDeviceLoan *lend(PxWriter *writer, pxl_frame *frame) {
    Display *display = (Display *)writer;
    const PxKmsMode *mode = &display->screen.crtc.mode;
    const pxl_desc desc = frame->desc;
    Slot *slot = NULL;
    if (desc.width > mode->width || desc.height > mode->height)
        return NULL;
    if (display->references++ > MOST_LOANS || claim(display, &desc, &slot, frame) != PXL_OK) {
        display->references--;
        return NULL;
    }
    slot->loan.repay = repay;
    slot->display = display;
    slot->window = frame->data[0];
    return &slot->loan;
}

/* Gives the slot that holds the frame, with a use added. It is copied unless it is a loan. */
static pxl_status fill_slot(Display *display, const pxl_frame *frame, Slot **slot) {
    for (size_t i = 0; i < SLOTS; i++) {
        if (display->slots[i].window == frame->data[0]) {
            *slot = &display->slots[i];
            (*slot)->users++;
            return PXL_OK;
        }
    }
    const pxl_frame part = px_visible_part(&display->screen, frame);
    pxl_frame window;
    PX_TRY(claim(display, &part.desc, slot, &window));
    return pxl_frame_copy(&part, &window);
}

static pxl_status show_canvas(Display *display, const pxl_frame *frame) {
    Sent next = {0};
    pxl_status status = fill_slot(display, frame, &next.slot);
    if (status == PXL_OK) {
        next.picture = next.slot->canvas.picture;
        status = await_flip(display);
    }
    if (status == PXL_OK)
        status = send_picture(display, &next);
    if (status != PXL_OK)
        retire(display, &next);
    return status;
}

static pxl_status show_frame(PxWriter *writer, const pxl_packet *packet) {
    Display *display = (Display *)writer;
    const pxl_frame *frame = &packet->frame;
    const PxKmsMode *mode = &display->screen.crtc.mode;
    if (frame->desc.width != display->width || frame->desc.height != display->height)
        px_note_if_cut_off(display->sink, &frame->desc, mode->width, mode->height);
    display->width = frame->desc.width;
    display->height = frame->desc.height;

    Sent next = {0};
    if (px_sink_borrow(display->sink, &next.borrowed)) {
        pxl_status status = await_flip(display);
        const bool ready = status == PXL_OK;
        if (ready && import(&display->screen, frame, &next.picture) == PXL_OK &&
            send_picture(display, &next) == PXL_OK)
            return PXL_OK;
        retire(display, &next);
        if (!ready)
            return status;
        px_sink_refuse_import(display->sink);
    }
    return show_canvas(display, frame);
}

/* If the process dies instead, the kernel removes its pictures and brings the console back. */
static pxl_status close_display(PxWriter *writer, bool complete) {
    Display *display = (Display *)writer;
    PxScreen *screen = &display->screen;
    if (complete)
        (void)await_flip(display);
    clear_overlay(display);
    if (display->lower.id)
        (void)px_ioctl(screen->fd, PX_KMS_SET_CRTC, &screen->before);
    if (display->width)
        set_colour(screen, true);
    retire(display, &display->previous);
    retire(display, &display->latest);
    release(display);
    return PXL_OK;
}

pxl_status px_kms_open(pxl_sink *sink, const char *path, PxWriter **writer) {
    Display *display = calloc(1, sizeof *display);
    if (!display)
        return px_out_of_memory();
    display->sink = sink;
    display->references = 1;
    const pxl_status status =
        px_screen_open(&display->screen, path, px_sink_options(sink)->dry_run);
    if (status != PXL_OK) {
        (void)close_display(&display->writer, false);
        return status;
    }
    PxWriter *made = *writer = &display->writer;
    made->write = show_frame;
    made->close = close_display;
    made->lend = lend;
    made->try_import = try_import;
    made->most_borrowed = 2;
    made->accept.matrix = PXL_MATRIX_601;
    made->accept.range = PXL_RANGE_LIMITED;
    /* The primary plane's come first. */
    const PxScreenPlane *planes = display->screen.planes;
    const uint32_t primary = planes[PX_KMS_PRIMARY].formats;
    const uint32_t both = primary | (planes[PX_KMS_OVERLAY].formats & ~primary) << PX_KMS_FORMATS;
    for (uint32_t i = 0, count = 0; i < 2 * PX_KMS_FORMATS; i++) {
        if (both >> i & 1)
            made->accept.formats[count++] = px_kms_formats[i % PX_KMS_FORMATS].format;
    }
    return PXL_OK;
}
