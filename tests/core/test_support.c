/* The helpers can fail: otherwise the tests that lean on them would prove nothing. */
#include <signal.h>
#include <stdlib.h>

#include "support/support.h"

static void touch(uint8_t *byte) {
    signal(SIGSEGV, SIG_DFL);
    *(volatile uint8_t *)byte = 1;
}

START_TEST(a_byte_after_a_frame_faults) {
    const pxl_frame frame = frame_new(desc_of(PXL_FORMAT_NV12, 6, 4));
    touch(frame_row(&frame, 0, 3) + 6);
}
END_TEST

START_TEST(a_byte_before_a_frame_faults) {
    const pxl_frame frame =
        frame_guarded(desc_of(PXL_FORMAT_NV12, 6, 4), (Layout){.at_start = true});
    touch(frame.data[1] - 1);
}
END_TEST

START_TEST(allocations_are_counted_and_failed) {
    pxl_frame kept = {0}, refused = {0};
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 100, 100);
    allocations_watch(2);
    const pxl_status first = pxl_frame_alloc(&kept, &desc);
    const pxl_status second = pxl_frame_alloc(&refused, &desc);
    const Allocations seen = allocations_stop();
    ck_assert(first == PXL_OK && second == PXL_ERROR_MEMORY);
    ck_assert(seen.calls == 2 && seen.live == 1 && seen.failed && seen.bytes >= 10000);
    pxl_frame_free(&kept);
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("support");
    TCase *tests = tcase_create("support");
    tcase_add_test_raise_signal(tests, a_byte_after_a_frame_faults, SIGSEGV);
    tcase_add_test_raise_signal(tests, a_byte_before_a_frame_faults, SIGSEGV);
    tcase_add_test(tests, allocations_are_counted_and_failed);
    suite_add_tcase(suite, tests);
    return suite;
}
