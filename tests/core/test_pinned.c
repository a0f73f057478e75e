/* Results that must be the same on every machine and in every release. Each chain shows a table
 * that the host builds in floating point; the oracles say that the results are right, and these
 * that no compiler, C library or optimisation has moved one by a level. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "support/support.h"

START_TEST(host_built_tables) {
    static const struct {
        pxl_format format;
        const char *stages;
        uint64_t hash;
    } rows[] = {
        {PXL_FORMAT_GRAY, "gamma=2.2", 0x467a83e8324f749e},
        {PXL_FORMAT_GRAY, "gamma=0.07", 0x0f852739794626bc},
        {PXL_FORMAT_NV12, "gain=1.37:offset=-9.5", 0xf8b001f1cab5b753},
        {PXL_FORMAT_GRAY, "sharpen=0.37", 0xf1c0c258fb9da7a1},
        {PXL_FORMAT_NV12, "resize=71x13", 0x2e49ac0b10bf83b0},
        {PXL_FORMAT_NV12, "resize=71x13:filter=area", 0x239d9a9bd6041f65},
        {PXL_FORMAT_NV12, "resize=701x53:filter=bilinear", 0xa619fb91f5cf11c0},
        {PXL_FORMAT_NV12, "resize=90x90:filter=nearest:fit=pad:fill=336699", 0x68a78ccb8122de09},
        {PXL_FORMAT_YUYV, "format=rgb24", 0xd3b7e8f919285d4d},
        {PXL_FORMAT_YUYV, "format=rgb24:matrix=709:range=full:chroma=linear", 0x4ab9cf044cd20a48},
        {PXL_FORMAT_YUYV, "format=i420:matrix=709:range=full", 0xa4180598fc04af15},
        {PXL_FORMAT_RGB24, "format=nv12:matrix=709", 0xf1e9395dfba70167},
        {PXL_FORMAT_RGGB12, "isp", 0x79d63e036180d305},
        {PXL_FORMAT_RGB24, "tensor=f32:mean=0.485/0.456/0.406:std=0.229/0.224/0.225",
         0x35879e9c7f66b95e},
        {PXL_FORMAT_RGB24, "tensor=i8:scale=0.0078:zero=-3:mean=0.5:std=0.5", 0x57f285cefa5a64e7},
    };
    int moved = 0;
    for (size_t i = 0; i < PX_COUNT(rows); i++) {
        const pxl_frame input = frame_random(desc_of(rows[i].format, 300, 40), 1);
        const pxl_frame output = run_chain_everywhere(rows[i].stages, &input);
        if (pxl_frame_hash(&output) != rows[i].hash) {
            moved++;
            printf("%s now gives 0x%016" PRIx64 "\n", rows[i].stages, pxl_frame_hash(&output));
        }
    }
    fflush(stdout);
    ck_assert_int_eq(moved, 0);
}
END_TEST

START_TEST(the_frame_hash_sees_every_pixel_and_no_padding) {
    const pxl_frame plain = frame_random(desc_of(PXL_FORMAT_I420, 21, 5), 2);
    pxl_frame padded = frame_guarded(plain.desc, (Layout){.padding = 5, .bottom_up = true});
    REQUIRE_OK(pxl_frame_copy(&plain, &padded));
    ck_assert(pxl_frame_hash(&padded) == pxl_frame_hash(&plain));
    for (uint32_t p = 0; p < 3; p++) {
        const size_t bytes = pxl_plane_row_bytes(&plain.desc, p) * pxl_plane_rows(&plain.desc, p);
        for (size_t bit = 0; bit < 8 * bytes; bit++) {
            plain.data[p][bit / 8] ^= (uint8_t)(1 << bit % 8);
            REQUIRE(pxl_frame_hash(&padded) != pxl_frame_hash(&plain), "bit %zu is unseen", bit);
            plain.data[p][bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
    }
}
END_TEST

START_TEST(the_portable_power_agrees_with_the_c_library) {
    static const double exponents[] = {0.05, 1 / 2.4, 1, 2.2, 20};
    for (size_t e = 0; e < PX_COUNT(exponents); e++) {
        for (int32_t level = 0; level <= 65535; level += 1 + level / 50) {
            const double base = level / 65535.0, exact = pow(base, exponents[e]);
            REQUIRE(fabs(px_pow(base, exponents[e]) - exact) <= exact * 1e-12, "%g to the %g", base,
                    exponents[e]);
        }
    }
}
END_TEST

SUITE(host_built_tables, the_frame_hash_sees_every_pixel_and_no_padding,
      the_portable_power_agrees_with_the_c_library)
