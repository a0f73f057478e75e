/* The copy towards a device, at every alignment and around its least size. */
#include <string.h>

#include "base/copy_past_cache.h"
#include "support/support.h"

enum { MARGIN = 128, ROOM = PX_LEAST_BYTES_PAST_CACHE + 3 * MARGIN, UNTOUCHED = 0xA5 };

START_TEST(it_copies_its_bytes_and_no_others) {
    static uint8_t from[ROOM], to[ROOM], expected[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        from[i] = (uint8_t)(i % 151);
    for (size_t shift = 0; shift < MARGIN; shift++) {
        const size_t bytes = PX_LEAST_BYTES_PAST_CACHE - 2 + shift * 7 % 67;
        memset(to, UNTOUCHED, ROOM);
        memset(expected, UNTOUCHED, ROOM);
        memcpy(expected + shift, from + shift % 19, bytes);
        px_copy_past_cache(to + shift, from + shift % 19, bytes);
        ck_assert_msg(memcmp(to, expected, ROOM) == 0, "%zu bytes at %zu", bytes, shift);
    }
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_create("copy");
    TCase *tests = tcase_create("copy");
    tcase_add_test(tests, it_copies_its_bytes_and_no_others);
    suite_add_tcase(suite, tests);
    return suite;
}
