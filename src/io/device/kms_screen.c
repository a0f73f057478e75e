#include "io/device/kms_screen.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"

/* The kernel's limits are 32 CRTCs and 32 encoders. The others are far beyond any driver's. */
enum { MOST_CRTCS = 32, MOST_ENCODERS = 32, MOST_PLANES = 64, MOST_FORMATS = 256 };
enum { MOST_PROPERTIES = 64 };

const PxKmsFormat px_kms_formats[PX_KMS_FORMATS] = {
    {PXL_FORMAT_BGRA, "XR24"},
    {PXL_FORMAT_RGBA, "XB24"},
    {PXL_FORMAT_BGR24, "RG24"},
    {PXL_FORMAT_RGB24, "BG24"},
    {PXL_FORMAT_RGB565, "RG16"},
    {PXL_FORMAT_I444, "YU24", {16, 16}},
    {PXL_FORMAT_YUYV, "YUYV", {16, 128}},
    {PXL_FORMAT_UYVY, "UYVY", {128, 16}},
    {PXL_FORMAT_YVYU, "YVYU", {16, 128}},
    {PXL_FORMAT_VYUY, "VYUY", {128, 16}},
    {PXL_FORMAT_NV16, "NV16", {16, 16}},
    {PXL_FORMAT_I422, "YU16", {16, 16}},
    {PXL_FORMAT_NV12, "NV12", {16, 16}},
    {PXL_FORMAT_NV21, "NV21", {16, 16}},
    {PXL_FORMAT_I420, "YU12", {16, 16}},
    {PXL_FORMAT_YV12, "YV12", {16, 16}},
};

/* What a connected connector offers. */
typedef struct Outlet {
    PxKmsMode preferred;
    uint32_t crtc; /* that drives it now, or 0 */
    uint32_t possible_crtcs;
} Outlet;

static bool read_outlet(int fd, uint32_t id, Outlet *outlet) {
    /* Asking with no room for modes makes the driver look at what is plugged in. */
    PxKmsConnector connector = {.id = id};
    if (px_ioctl(fd, PX_KMS_GET_CONNECTOR, &connector) != 0 ||
        connector.connection == PX_KMS_DISCONNECTED || connector.mode_count == 0)
        return false;
    const uint32_t count = connector.mode_count;
    PxKmsMode *modes = calloc(count, sizeof *modes);
    uint32_t encoders[MOST_ENCODERS] = {0};
    connector = (PxKmsConnector){(uintptr_t)encoders, (uintptr_t)modes, .mode_count = count,
                                 .encoder_count = MOST_ENCODERS, .id = id};
    *outlet = (Outlet){0};
    if (modes && px_ioctl(fd, PX_KMS_GET_CONNECTOR, &connector) == 0) {
        uint32_t chosen = count - 1;
        while (chosen > 0 && !(modes[chosen].type & PX_KMS_PREFERRED_MODE))
            chosen--;
        outlet->preferred = modes[chosen];
    }
    free(modes);
    for (size_t i = 0; i < MOST_ENCODERS && encoders[i] != 0; i++) {
        PxKmsEncoder encoder = {encoders[i]};
        (void)px_ioctl(fd, PX_KMS_GET_ENCODER, &encoder);
        outlet->possible_crtcs |= encoder.possible_crtcs;
        if (encoder.id == connector.encoder)
            outlet->crtc = encoder.crtc;
    }
    return outlet->preferred.width != 0;
}

/* Connectors that mirror the chosen one are kept with it. Gives the CRTC's bit, or 0. */
static uint32_t choose_crtc(PxScreen *screen, const uint32_t *connectors, const uint32_t *crtcs) {
    Outlet chosen = {0}, outlet;
    uint32_t count = 0;
    for (size_t i = 0; i < PX_KMS_MOST_CONNECTORS && connectors[i] != 0; i++) {
        if (!read_outlet(screen->fd, connectors[i], &outlet))
            continue;
        if (count == 0 || (outlet.crtc && !chosen.crtc)) {
            chosen = outlet;
            count = 0;
        }
        if (count == 0 || (outlet.crtc && outlet.crtc == chosen.crtc))
            screen->connectors[count++] = connectors[i];
    }
    for (uint32_t i = 0; i < MOST_CRTCS && crtcs[i] != 0; i++) {
        PxKmsCrtc *before = &screen->before;
        *before = (PxKmsCrtc){.id = crtcs[i]};
        if ((chosen.crtc ? chosen.crtc != crtcs[i] : !(chosen.possible_crtcs >> i & 1)) ||
            px_ioctl(screen->fd, PX_KMS_GET_CRTC, before) != 0)
            continue;
        const bool on = chosen.crtc && before->has_mode;
        screen->crtc = (PxKmsCrtc){(uintptr_t)screen->connectors, count, crtcs[i], .has_mode = 1,
                                   .mode = on ? before->mode : chosen.preferred};
        if (on && before->framebuffer) {
            before->connectors = screen->crtc.connectors;
            before->connector_count = count;
        } else {
            *before = (PxKmsCrtc){.id = crtcs[i]};
        }
        return 1U << i;
    }
    return 0;
}

/* Gives the plane's type. */
static uint64_t read_properties(int fd, PxScreenPlane *plane) {
    uint32_t ids[MOST_PROPERTIES] = {0};
    uint64_t values[MOST_PROPERTIES] = {0}, type = PX_KMS_OVERLAY;
    (void)px_ioctl(fd, PX_KMS_GET_PROPERTIES,
                   &(PxKmsProperties){(uintptr_t)ids, (uintptr_t)values, MOST_PROPERTIES, plane->id,
                                      PX_KMS_OBJECT_PLANE});
    for (size_t i = 0; i < MOST_PROPERTIES && ids[i] != 0; i++) {
        PxKmsProperty property = {.id = ids[i]};
        (void)px_ioctl(fd, PX_KMS_GET_PROPERTY, &property);
        const bool range = strcmp(property.name, "COLOR_RANGE") == 0;
        if (range || strcmp(property.name, "COLOR_ENCODING") == 0)
            plane->colour[range] =
                (PxKmsSetting){values[i], ids[i], plane->id, PX_KMS_OBJECT_PLANE};
        if (strcmp(property.name, "type") == 0)
            type = values[i];
    }
    return type;
}

/* Takes the first of each type, but an overlay with YUV before one without. */
static void choose_planes(PxScreen *screen, uint32_t crtc_bit) {
    uint32_t ids[MOST_PLANES] = {0};
    (void)px_ioctl(screen->fd, PX_KMS_SET_CAPABILITY, (uint64_t[]){PX_KMS_ALL_PLANES, 1});
    (void)px_ioctl(screen->fd, PX_KMS_LIST_PLANES, &(PxKmsPlaneList){(uintptr_t)ids, MOST_PLANES});
    for (size_t i = 0; i < MOST_PLANES && ids[i] != 0; i++) {
        uint32_t fourccs[MOST_FORMATS] = {0};
        PxKmsPlane found = {ids[i], .format_count = MOST_FORMATS, .formats = (uintptr_t)fourccs};
        (void)px_ioctl(screen->fd, PX_KMS_GET_PLANE, &found);
        PxScreenPlane plane = {ids[i]};
        for (size_t f = 0; f < MOST_FORMATS && fourccs[f] != 0; f++) {
            for (uint32_t known = 0; known < PX_KMS_FORMATS; known++) {
                if (memcmp(px_kms_formats[known].fourcc, &fourccs[f], 4) == 0)
                    plane.formats |= 1U << known;
            }
        }
        const uint64_t type = read_properties(screen->fd, &plane);
        if (type > PX_KMS_PRIMARY || !(found.possible_crtcs & crtc_bit) ||
            (found.crtc && found.crtc != screen->crtc.id))
            continue;
        PxScreenPlane *best = &screen->planes[type];
        if (best->formats == 0 || (type == PX_KMS_OVERLAY && plane.formats >> PX_KMS_RGB_FORMATS &&
                                   !(best->formats >> PX_KMS_RGB_FORMATS)))
            *best = plane;
    }
    /* Before Linux 3.15 the primary plane is not listed. Every driver has the first format. */
    if (screen->planes[PX_KMS_PRIMARY].formats == 0)
        screen->planes[PX_KMS_PRIMARY].formats = 1;
}

pxl_status px_screen_open(PxScreen *screen, const char *path, bool only_look) {
    if (px_device_open(path, &screen->fd) != PXL_OK)
        return errno == ENOENT ? px_fail(PXL_ERROR_IO, "no such display; /sys/class/drm lists them")
                               : PXL_ERROR_IO;
    uint32_t crtcs[MOST_CRTCS] = {0}, connectors[PX_KMS_MOST_CONNECTORS] = {0};
    PxKmsResources resources = {.crtcs = (uintptr_t)crtcs,
                                .connectors = (uintptr_t)connectors,
                                .crtc_count = MOST_CRTCS,
                                .connector_count = PX_KMS_MOST_CONNECTORS};
    const int error = px_ioctl(screen->fd, PX_KMS_GET_RESOURCES, &resources);
    if (error == ENODEV)
        return px_device_fail(error, "");
    if (error || crtcs[0] == 0)
        return px_fail(PXL_ERROR_IO, "this device only renders, and drives no display; "
                                     "/sys/class/drm shows which card has connectors");
    /* The first to open a card holds it. Only to others is this empty request forbidden. */
    if (!only_look && px_ioctl(screen->fd, PX_KMS_AUTHORISE, &(uint32_t){0}) == EACCES)
        return px_fail(PXL_ERROR_IO, "another program holds this display, such as Weston, X or a "
                                     "splash screen; 'fuser' names it");
    const uint32_t crtc_bit = choose_crtc(screen, connectors, crtcs);
    if (crtc_bit == 0)
        return px_fail(PXL_ERROR_IO, "no screen is connected to it; --optional waits for one");
    choose_planes(screen, crtc_bit);
    return PXL_OK;
}
