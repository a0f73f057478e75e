/* Finding a KMS card's screen, and the planes that can show pictures on it. */
#pragma once

#include "io/device/device_node.h"
#include "io/device/kms_abi.h"

typedef struct PxKmsFormat {
    pxl_format format;
    char fourcc[4];
    uint8_t black[2]; /* repeated through the first plane */
} PxKmsFormat;

enum { PX_KMS_FORMATS = 16, PX_KMS_RGB_FORMATS = 5, PX_KMS_MOST_CONNECTORS = 32 };

/* Best first, and RGB before YUV. */
extern const PxKmsFormat px_kms_formats[PX_KMS_FORMATS];

typedef struct PxScreenPlane {
    uint32_t id;
    uint32_t formats; /* a bit for each of px_kms_formats; 0 if there is no such plane */
    /* Its YUV matrix and range as they were found. For both, 0 is what pixlane sends. */
    PxKmsSetting colour[2];
} PxScreenPlane;

typedef struct PxScreen {
    int fd;
    PxKmsCrtc before; /* as it was found */
    PxKmsCrtc crtc;   /* as it is to be, but for the framebuffer */
    uint32_t connectors[PX_KMS_MOST_CONNECTORS];
    PxScreenPlane planes[2]; /* by PX_KMS_OVERLAY and PX_KMS_PRIMARY */
} PxScreen;

/* Takes the first screen that is on, in its present mode, or else the first that is connected, in
 * the mode that it prefers. Nothing on it changes. `only_look` passes one that another program
 * holds. `screen` is zeroed at first, and must not move. Close `fd`, unless it is -1, after a
 * failure too. */
pxl_status px_screen_open(PxScreen *screen, const char *path, bool only_look);
