/* A kernel's parameters, read from its source, because OpenCL 1.1 cannot be asked for them.
 * Macros and typedefs are not followed: what they hide is unknown. */
#pragma once

#include "pixlane.h"

typedef enum PxParameterKind {
    PX_PARAMETER_UNKNOWN,
    PX_PARAMETER_GLOBAL,
    PX_PARAMETER_CONSTANT,
    PX_PARAMETER_LOCAL,
    PX_PARAMETER_INT,
    PX_PARAMETER_FLOAT,
    PX_PARAMETER_OTHER /* an image, a sampler, a vector or a struct */
} PxParameterKind;

typedef struct PxParameter {
    PxParameterKind kind;
    /* Of the value, or of what it points to. The sizes are 0 if the type is unknown. */
    uint8_t lane_bytes, lanes;
    bool is_float, is_unsigned, is_const;
    char text[64]; /* the declaration, cut to fit; empty if it was not found */
} PxParameter;

typedef struct PxSignature {
    uint32_t count;
    PxParameter parameter[PXL_MAX_KERNEL_ARGUMENTS];
} PxSignature;

/* `count` is the driver's, and at most PXL_MAX_KERNEL_ARGUMENTS. Unless `source` defines `name`
 * once, with that many parameters, all of them are unknown. */
void px_read_signature(const char *source, const char *name, uint32_t count,
                       PxSignature *signature);
