/* Every operation, in the order that help lists them. */
#include "ops/op.h"

// clang-format off
#define EACH_OP(X) \
    X(format) \
    X(crop) \
    X(resize) \
    X(rotate) \
    X(flip) \
    X(undistort) \
    X(warp) \
    X(gain) \
    X(gamma) \
    X(blur) \
    X(sharpen) \
    X(median) \
    X(erode) \
    X(dilate) \
    X(sobel) \
    X(threshold) \
    X(convolve) \
    X(expr) \
    X(demosaic) \
    X(isp) \
    X(normalize) \
    X(deinterlace) \
    X(text) \
    X(box) \
    X(overlay) \
    X(stats) \
    X(motion) \
    X(tensor)
// clang-format on

#define DECLARE(name) extern const PxOp px_##name##_op;
#define ADDRESS(name) &px_##name##_op,

EACH_OP(DECLARE)

const PxOp *px_op(uint32_t index) {
    static const PxOp *const ops[] = {EACH_OP(ADDRESS)};
    return index < PX_COUNT(ops) ? ops[index] : NULL;
}
