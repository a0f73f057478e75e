/* The card's buffers, and what is on its screen. */
#include <errno.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "card.h"
#include "io/device/kms_abi.h"

enum { SLOTS = 32, SLOT_BYTES = 1 << 16 };

typedef struct Buffer {
    int fd;      /* 0 for none */
    off_t start; /* 0 if it is imported */
    uint64_t bytes;
} Buffer;

typedef struct Framebuffer {
    PxKmsFramebuffer layout;
    Buffer buffer;
    uint8_t sent[SLOT_BYTES]; /* its pixels when it was last sent */
} Framebuffer;

/* Handles and framebuffers are indices, with 0 unused. */
static struct {
    int fd;
    uint32_t dumb_buffers, syncs;
    Buffer handles[SLOTS];
    Framebuffer framebuffers[SLOTS];
    uint32_t primary, waiting, overlay;
    PxKmsMode mode;
} card;
static uint32_t opens;

static void require(bool holds, const char *rule) {
    if (!holds) {
        (void)fprintf(stderr, "fake card: broken rule: %s\n", rule);
        abort();
    }
}

void card_open(int fd) {
    memset(&card, 0, sizeof card);
    card.fd = fd;
    opens++;
}

bool card_is_connected(uint32_t connector) {
    return opens > card_number("absent", 0) &&
           card_word("connectors", "o")[connector - CONNECTOR] != 'n';
}

void card_close(void) {
    for (size_t i = 0; i < SLOTS; i++)
        require(!card.handles[i].fd && !card.framebuffers[i].buffer.fd, "nothing is left over");
}

/* Reads a framebuffer without its padding. Gives the bytes, or 0 if it overruns its buffer. */
static size_t read_rows(const Framebuffer *framebuffer, uint8_t *to) {
    const PxKmsFramebuffer *layout = &framebuffer->layout;
    char name[5] = "";
    memcpy(name, &layout->fourcc, 4);
    const bool nv12 = strcmp(name, "NV12") == 0, i420 = strcmp(name, "YU12") == 0;
    const uint32_t pixel = nv12 || i420 ? 1 : strcmp(name, "XR24") == 0 ? 4 : 2;
    size_t total = 0;
    for (uint32_t plane = 0; plane < 1U + nv12 + 2 * i420; plane++) {
        const size_t bytes = plane && i420 ? layout->width / 2 : layout->width * pixel;
        for (uint32_t y = 0; y < (plane ? layout->height / 2 : layout->height); y++) {
            const uint32_t at = layout->offsets[plane] + y * layout->strides[plane];
            if (at + bytes > framebuffer->buffer.bytes ||
                pread(framebuffer->buffer.fd, to + total, bytes, framebuffer->buffer.start + at) !=
                    (ssize_t)bytes)
                return 0;
            total += bytes;
        }
    }
    return total;
}

/* The stand-in cameras' DMA-BUFs show their bytes only between two cache calls. */
static void sync_caches(const Buffer *buffer, uint64_t flags) {
    while (buffer->start == 0 && ioctl(buffer->fd, DMA_BUF_IOCTL_SYNC, &flags) != 0)
        require(errno == EINTR || errno == EAGAIN, "an imported buffer stays open");
}

static size_t scan(const Framebuffer *framebuffer, uint8_t *to) {
    sync_caches(&framebuffer->buffer, DMA_BUF_SYNC_READ);
    const size_t bytes = read_rows(framebuffer, to);
    sync_caches(&framebuffer->buffer, DMA_BUF_SYNC_READ | DMA_BUF_SYNC_END);
    return bytes;
}

static void check_unchanged(uint32_t id) {
    static uint8_t now[SLOT_BYTES];
    const Framebuffer *framebuffer = &card.framebuffers[id];
    require(id == 0 || memcmp(framebuffer->sent, now, scan(framebuffer, now)) == 0,
            "a picture stays as it is while it is on the screen");
}

/* Puts a framebuffer, or 0, in one of the card's three places. */
static void place(uint32_t *where, uint32_t id, const char *how, uint32_t x, uint32_t y) {
    check_unchanged(*where);
    *where = id;
    if (id == 0)
        return;
    Framebuffer *framebuffer = &card.framebuffers[id];
    const PxKmsFramebuffer *layout = &framebuffer->layout;
    const size_t bytes = scan(framebuffer, framebuffer->sent);
    FILE *file = fopen("shown.raw", "a");
    require(file && fwrite(framebuffer->sent, 1, bytes, file) == bytes && !fclose(file), "saved");
    card_log("%s %s %.4s %ux%u+%u+%u", how, framebuffer->buffer.start ? "dumb" : "imported",
             (const char *)&layout->fourcc, layout->width, layout->height, x, y);
}

bool card_sync(void) {
    if (!card.waiting || card.syncs >= card_number("syncs", UINT32_MAX))
        return false;
    card.syncs++;
    check_unchanged(card.primary);
    card.primary = card.waiting;
    card.waiting = 0;
    return true;
}

static bool suits(uint32_t id, const char *formats, uint32_t width, uint32_t height) {
    const PxKmsFramebuffer *layout = &card.framebuffers[id].layout;
    return card.framebuffers[id].buffer.fd &&
           memmem(formats, strlen(formats), &layout->fourcc, 4) && layout->width >= width &&
           layout->height >= height &&
           (layout->offsets[0] | layout->offsets[1] | layout->offsets[2]) % 8 == 0;
}

static const char *primary_formats(void) {
    const char *formats = card_word("primary", "XR24");
    return strcmp(formats, "hidden") == 0 ? "XR24" : formats;
}

static int set_crtc(const PxKmsCrtc *crtc) {
    const uint32_t id = crtc->framebuffer == CONSOLE ? 0 : crtc->framebuffer;
    if (crtc->id != CRTC + 1 || (crtc->connector_count > 0) != crtc->has_mode ||
        (id && !suits(id, primary_formats(), crtc->mode.width, crtc->mode.height)))
        return EINVAL;
    char connectors[16] = "";
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const uint32_t *ids = (const uint32_t *)(uintptr_t)crtc->connectors;
    for (uint32_t i = 0; i < crtc->connector_count; i++)
        connectors[i] = (char)('0' + ids[i] - CONNECTOR);
    char how[32];
    (void)snprintf(how, sizeof how, "set:%s", connectors);
    card.mode = crtc->mode;
    place(&card.waiting, 0, "", 0, 0);
    place(&card.primary, id, how, crtc->x, crtc->y);
    if (id == 0 && crtc->has_mode)
        card_log("%s console %ux%u+%u+%u", how, card.mode.width, card.mode.height, crtc->x,
                 crtc->y);
    else if (id == 0)
        card_log("off");
    return 0;
}

static int flip(const PxKmsFlip *request) {
    const PxKmsFramebuffer *now = &card.framebuffers[card.primary].layout;
    const PxKmsFramebuffer *next = &card.framebuffers[request->framebuffer].layout;
    require(!card.waiting, "one flip at a time");
    if (!card.primary || request->flags != PX_KMS_FLIP_WITH_EVENT || next->fourcc != now->fourcc ||
        next->strides[0] != now->strides[0] ||
        !suits(request->framebuffer, primary_formats(), card.mode.width, card.mode.height))
        return EINVAL;
    place(&card.waiting, request->framebuffer, "flip", 0, 0);
    return 0;
}

static int set_plane(const PxKmsPlacement *at) {
    if (at->plane != OVERLAY || at->crtc != CRTC + 1 || at->source_width != at->width << 16 ||
        at->source_height != at->height << 16 || at->x + at->width > card.mode.width ||
        at->y + at->height > card.mode.height ||
        (at->framebuffer &&
         !suits(at->framebuffer, card_word("overlay", ""), at->width, at->height)))
        return EINVAL;
    place(&card.overlay, at->framebuffer, "overlay", at->x, at->y);
    if (!at->framebuffer)
        card_log("overlay off");
    return 0;
}

static uint32_t add_handle(int fd, off_t start, uint64_t bytes) {
    uint32_t handle = 1;
    while (card.handles[handle].fd)
        require(++handle < SLOTS, "handles are closed");
    card.handles[handle] = (Buffer){fd, start, bytes};
    return handle;
}

/* Rows are padded, and the memory is not black, so that neither can be taken for granted. */
static int create_dumb(PxKmsDumbBuffer *dumb) {
    static uint8_t dirt[SLOT_BYTES];
    if (card.dumb_buffers >= card_number("memory", UINT32_MAX))
        return ENOMEM;
    dumb->stride = dumb->width * dumb->pixel_bits / 8 / 64 * 64 + 64;
    dumb->bytes = (uint64_t)dumb->stride * dumb->height;
    const off_t start = (off_t)++card.dumb_buffers * SLOT_BYTES;
    require(pwrite(card.fd, memset(dirt, 0xaa, sizeof dirt), sizeof dirt, start) > 0, "allocated");
    dumb->handle = add_handle(card.fd, start, dumb->bytes);
    return 0;
}

static int import(PxKmsImport *request) {
    struct stat file;
    if (card_number("scattered", 0) || fstat(request->fd, &file) != 0)
        return EINVAL;
    request->handle = add_handle(request->fd, 0, (uint64_t)file.st_size);
    return 0;
}

/* Like the kernel's, it keeps its buffer when the handle is closed. */
static int add_framebuffer(PxKmsFramebuffer *layout) {
    layout->id = 1;
    while (card.framebuffers[layout->id].buffer.fd)
        require(++layout->id < SLOTS, "framebuffers are removed");
    Framebuffer *framebuffer = &card.framebuffers[layout->id];
    framebuffer->layout = *layout;
    framebuffer->buffer = card.handles[layout->handles[0]];
    require(scan(framebuffer, framebuffer->sent) > 0, "a framebuffer lies within its buffer");
    return 0;
}

static int remove_framebuffer(uint32_t id) {
    require(id != card.primary && id != card.waiting && id != card.overlay,
            "no picture is removed from the screen");
    require(card.framebuffers[id].buffer.fd, "a framebuffer is removed once");
    card.framebuffers[id].buffer.fd = 0;
    return 0;
}

int card_change(uint32_t request, void *argument) {
    PxKmsHandle *handle = argument;
    const PxKmsSetting *setting = argument;
    switch (request) {
    case PX_KMS_CREATE_DUMB:
        return create_dumb(argument);
    case PX_KMS_MAP_DUMB:
        handle->offset = (uint64_t)card.handles[handle->handle].start;
        return 0;
    case PX_KMS_IMPORT:
        return import(argument);
    case PX_KMS_CLOSE_HANDLE:
        card.handles[handle->handle].fd = 0;
        return 0;
    case PX_KMS_ADD_FRAMEBUFFER:
        return add_framebuffer(argument);
    case PX_KMS_REMOVE_FRAMEBUFFER:
        return remove_framebuffer(*(const uint32_t *)argument);
    case PX_KMS_SET_CRTC:
        return set_crtc(argument);
    case PX_KMS_FLIP:
        return flip(argument);
    case PX_KMS_SET_PLANE:
        return set_plane(argument);
    case PX_KMS_SET_PROPERTY:
        card_log("%s %s=%u", setting->object == PRIMARY ? "primary" : "overlay",
                 setting->property == COLOR_RANGE ? "range" : "matrix", (unsigned)setting->value);
        return 0;
    default:
        return ENOTTY;
    }
}
