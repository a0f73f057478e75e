/* Runs a program's suite away from the user's files, and prints its tally. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "support/scratch.h"
#include "support/support.h"

/* Shared with the processes that Check forks, one at a time. */
static int *skipped;

void report_skip(const char *test, const char *reason, bool tool_is_missing) {
    const char *ci = getenv("CI");
    REQUIRE(!tool_is_missing || !ci || strcmp(ci, "true") != 0, "%s is missing", reason);
    printf("skipped: %s: %s%s\n", test, reason, tool_is_missing ? " is missing" : "");
    fflush(stdout);
    ++*skipped;
}

void require_failure(pxl_status got, pxl_status status, const char *words, const char *call) {
    REQUIRE(got == status && strstr(pxl_reason(), words), "%s: expected %d '%s', got %d '%s'", call,
            (int)status, words, (int)got, got == PXL_OK ? "" : pxl_reason());
}

Suite *suite_from_list(const TTest *const *tests) {
    Suite *suite = suite_create(tests[0]->file);
    for (; *tests; tests++) {
        TCase *own = tcase_create((*tests)->name);
        tcase_add_test(own, *tests);
        suite_add_tcase(suite, own);
    }
    return suite;
}

const char *text_in(char *room, size_t bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(room, bytes, format, arguments);
    va_end(arguments);
    REQUIRE((size_t)length < bytes, "the text is too long: %s", room);
    return room;
}

static void isolate(const char *scratch) {
    setenv("XDG_CACHE_HOME", scratch, 1);
    setenv("POCL_CACHE_DIR", POCL_CACHE, 0);
    unsetenv("PIXLANE_PROFILE");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    /* libjpeg-turbo looks for NEON in /proc/cpuinfo, which under QEMU is the host's. */
    setenv("JSIMD_FORCENEON", "1", 1);
    /* No verdict may depend on the machine's speed. ctest ends a test that hangs. */
    setenv("CK_TIMEOUT_MULTIPLIER", "0", 0);
}

int main(void) {
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const char *scratch = scratch_create();
    if (skipped == MAP_FAILED || !scratch) {
        perror("cannot prepare the tests");
        return EXIT_FAILURE;
    }
    isolate(scratch);

    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    const int ran = srunner_ntests_run(runner);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    scratch_remove();

    printf("%d passed, %d failed, %d skipped\n", ran - failed - *skipped, failed, *skipped);
    return failed || !ran ? EXIT_FAILURE : EXIT_SUCCESS;
}
