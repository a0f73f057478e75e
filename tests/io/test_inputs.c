/* The list of inputs, which every replaced output is looked up in. */
#include <stdlib.h>
#include <sys/resource.h>

#include "io/read/inputs.h"
#include "support/support.h"

/* Comparing each with every other would take far more than the processor time allowed. */
START_TEST(each_of_very_many_inputs_is_found_quickly) {
    enum { COUNT = 400000, CPU_SECONDS = 20 };
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS, CPU_SECONDS}), 0);
    PxInputs inputs = {calloc(COUNT, sizeof(PxInput)), COUNT};
    for (uint32_t i = 0; i < COUNT; i++) {
        inputs.input[i].inode = (COUNT - 1 - i) / 2;
        inputs.input[i].device = i % 2;
    }
    REQUIRE_OK(px_inputs_index(&inputs));
    for (uint32_t i = 0; i < COUNT; i++) {
        struct stat file = {.st_mode = S_IFREG, .st_ino = (COUNT - 1 - i) / 2, .st_dev = i % 2};
        REQUIRE(px_inputs_find(&inputs, &file) == &inputs.input[i], "input %u", i);
        file.st_dev = 2;
        REQUIRE(!px_inputs_find(&inputs, &file), "a stranger to input %u", i);
    }
    px_inputs_free(&inputs);
}
END_TEST

SUITE(each_of_very_many_inputs_is_found_quickly)
