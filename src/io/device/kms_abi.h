/* The part of Linux's mode-setting interface that pixlane uses. Most distributions ship its headers
 * only with libdrm, so it is declared here. Addresses travel as 64-bit numbers. */
#pragma once

#include <stdint.h>
#include <sys/ioctl.h>

typedef struct PxKmsMode {
    uint32_t clock;
    uint16_t width, horizontal_timing[4], height, vertical_timing[4];
    uint32_t refresh, flags, type;
    char name[32];
} PxKmsMode;

typedef struct PxKmsResources {
    uint64_t framebuffers, crtcs, connectors, encoders;
    uint32_t framebuffer_count, crtc_count, connector_count, encoder_count;
    uint32_t size_limits[4];
} PxKmsResources;

typedef struct PxKmsConnector {
    uint64_t encoders, modes, properties, values;
    uint32_t mode_count, property_count, encoder_count;
    uint32_t encoder, id, type, type_number, connection, unused[4];
} PxKmsConnector;

typedef struct PxKmsEncoder {
    uint32_t id, type, crtc, possible_crtcs, possible_clones;
} PxKmsEncoder;

/* A CRTC is what scans a picture out to connectors. */
typedef struct PxKmsCrtc {
    uint64_t connectors;
    uint32_t connector_count, id, framebuffer, x, y, gamma_size, has_mode;
    PxKmsMode mode;
} PxKmsCrtc;

typedef struct PxKmsPlaneList {
    uint64_t planes;
    uint32_t count;
} PxKmsPlaneList;

typedef struct PxKmsPlane {
    uint32_t id, crtc, framebuffer, possible_crtcs, gamma_size, format_count;
    uint64_t formats;
} PxKmsPlane;

typedef struct PxKmsPlacement {
    uint32_t plane, crtc, framebuffer, flags, x, y, width, height;
    uint32_t source_x, source_y, source_height, source_width; /* in 1/65536 of a pixel */
} PxKmsPlacement;

typedef struct PxKmsProperties {
    uint64_t ids, values;
    uint32_t count, object, object_type;
} PxKmsProperties;

typedef struct PxKmsProperty {
    uint64_t values, choices;
    uint32_t id, flags;
    char name[32];
    uint32_t value_count, choice_count;
} PxKmsProperty;

typedef struct PxKmsSetting {
    uint64_t value;
    uint32_t property, object, object_type;
} PxKmsSetting;

/* As Linux 3.10 has it. Later kernels take the fields that they added as zero. */
typedef struct PxKmsFramebuffer {
    uint32_t id, width, height, fourcc, flags, handles[4], strides[4], offsets[4];
} PxKmsFramebuffer;

typedef struct PxKmsFlip {
    uint32_t crtc, framebuffer, flags, reserved;
    uint64_t user_data;
} PxKmsFlip;

typedef struct PxKmsFlipEvent {
    uint32_t type, bytes, unused[6];
} PxKmsFlipEvent;

typedef struct PxKmsDumbBuffer {
    uint32_t height, width, pixel_bits, flags, handle, stride;
    uint64_t bytes;
} PxKmsDumbBuffer;

/* For mapping a buffer; its first half, for closing a handle. */
typedef struct PxKmsHandle {
    uint32_t handle, unused;
    uint64_t offset;
} PxKmsHandle;

typedef struct PxKmsImport {
    uint32_t handle, flags;
    int32_t fd;
} PxKmsImport;

#define PX_KMS_CLOSE_HANDLE _IOW('d', 0x09, uint32_t[2])
#define PX_KMS_SET_CAPABILITY _IOW('d', 0x0d, uint64_t[2])
#define PX_KMS_AUTHORISE _IOW('d', 0x11, uint32_t)
#define PX_KMS_IMPORT _IOWR('d', 0x2e, PxKmsImport)
#define PX_KMS_GET_RESOURCES _IOWR('d', 0xa0, PxKmsResources)
#define PX_KMS_GET_CRTC _IOWR('d', 0xa1, PxKmsCrtc)
#define PX_KMS_SET_CRTC _IOWR('d', 0xa2, PxKmsCrtc)
#define PX_KMS_GET_ENCODER _IOWR('d', 0xa6, PxKmsEncoder)
#define PX_KMS_GET_CONNECTOR _IOWR('d', 0xa7, PxKmsConnector)
#define PX_KMS_GET_PROPERTY _IOWR('d', 0xaa, PxKmsProperty)
#define PX_KMS_REMOVE_FRAMEBUFFER _IOWR('d', 0xaf, uint32_t)
#define PX_KMS_FLIP _IOWR('d', 0xb0, PxKmsFlip)
#define PX_KMS_CREATE_DUMB _IOWR('d', 0xb2, PxKmsDumbBuffer)
#define PX_KMS_MAP_DUMB _IOWR('d', 0xb3, PxKmsHandle)
#define PX_KMS_LIST_PLANES _IOWR('d', 0xb5, PxKmsPlaneList)
#define PX_KMS_GET_PLANE _IOWR('d', 0xb6, PxKmsPlane)
#define PX_KMS_SET_PLANE _IOWR('d', 0xb7, PxKmsPlacement)
#define PX_KMS_ADD_FRAMEBUFFER _IOWR('d', 0xb8, PxKmsFramebuffer)
#define PX_KMS_GET_PROPERTIES _IOWR('d', 0xb9, PxKmsProperties)
#define PX_KMS_SET_PROPERTY _IOWR('d', 0xba, PxKmsSetting)

#define PX_KMS_OBJECT_PLANE 0xeeeeeeeeU
enum { PX_KMS_DISCONNECTED = 2, PX_KMS_PREFERRED_MODE = 8 };
enum { PX_KMS_ALL_PLANES = 2, PX_KMS_FLIP_WITH_EVENT = 1 };
enum { PX_KMS_OVERLAY = 0, PX_KMS_PRIMARY = 1 }; /* a plane's property "type" */
