/* What is worked out without a driver: signatures, arguments and the sizes to try. */
#include <string.h>

#include "measure/sizes.h"
#include "probe/arguments.h"
#include "probe/range.h"
#include "support/support.h"

static PxSignature signature_of(const char *parameters, uint32_t count) {
    PxSignature signature;
    px_read_signature(FORMATTED("__kernel void k(%s) {}", parameters), "k", count, &signature);
    return signature;
}

static pxl_status check_one(const char *parameter, const char *text) {
    const PxSignature signature = signature_of(parameter, 1);
    PxArguments arguments = {.count = 1};
    PX_TRY(px_parse_argument(text, arguments.argument));
    return px_check_arguments(&signature, &arguments);
}

START_TEST(a_signature_is_found_among_comments_macros_and_other_functions) {
    const char *source =
        "// void k(int no) {\r\n#define A void k(int no) { \\\r\n void k(int no) {\n"
        "/* void k(int no) { */ constant char s[] = \"\\\" void k(int no) {\";\r"
        "void kk(int no) {} kernel void k(global int *, int, local float4 *);\n"
        "kernel void __attribute__((a(1, 2))) k(\n"
        "global uchar const*restrict in /* , */, unsigned short int n,\n"
        "__local float4 tile[]) { if (n) k(in, n, tile); }";
    PxSignature found;
    px_read_signature(source, "k", 3, &found);
    const PxParameter *in = found.parameter, *n = in + 1, *tile = in + 2;
    ck_assert_str_eq(in->text, "global uchar const *restrict in");
    ck_assert(in->kind == PX_PARAMETER_GLOBAL && in->is_const && in->lane_bytes == 1);
    ck_assert(n->kind == PX_PARAMETER_INT && n->is_unsigned && n->lane_bytes == 2);
    ck_assert(tile->kind == PX_PARAMETER_LOCAL && tile->is_float && tile->lanes == 4);
    ck_assert(!signature_of("__global int *const p", 1).parameter[0].is_const);
}

START_TEST(a_doubtful_signature_is_unknown) {
    PxSignature twice;
    px_read_signature("#if A\nvoid k(int a) {}\n#else\nvoid k(float a) {}\n#endif", "k", 1, &twice);
    ck_assert_int_eq(twice.parameter[0].kind, PX_PARAMETER_UNKNOWN);
    ck_assert_int_eq(signature_of("int a, MORE", 3).parameter[0].kind, PX_PARAMETER_UNKNOWN);
    ck_assert_int_eq(signature_of("GLOBAL int *a", 1).parameter[0].kind, PX_PARAMETER_UNKNOWN);
    REQUIRE_OK(check_one("T a", "float:1"));
    REQUIRE_OK(check_one("BUFFER(a)", "out:1"));
}

START_TEST(arguments_are_parsed_or_refused) {
    PxArgument argument;
    REQUIRE_OK(px_parse_argument("inout:100x200x4", &argument));
    ck_assert(argument.kind == PX_ARGUMENT_INOUT && argument.bytes == 80000);
    REQUIRE_OK(px_parse_argument("local:3x2K", &argument));
    ck_assert_uint_eq(argument.bytes, 6144);
    REQUIRE_OK(px_parse_argument("int:010", &argument));
    ck_assert_int_eq(argument.whole, 10);
    REQUIRE_OK(px_parse_argument("int:-0x10", &argument));
    ck_assert_int_eq(argument.whole, -16);
    REQUIRE_OK(px_parse_argument("float:0.5f", &argument));
    ck_assert_double_eq(argument.real, 0.5);
    const char *wrong[] = {"",       "in",      "in:",       "in:0",      "in:4x",     "in:-1",
                           "in:4KB", "out:@a",  "int:",      "int:1.5",   "int: 1",    "float:",
                           "uint:1", "in:1.5M", "float:0,5", "float:nan", "float:1e39"};
    for (size_t i = 0; i < PX_COUNT(wrong); i++)
        REQUIRE(px_parse_argument(wrong[i], &argument) == PXL_ERROR_USAGE, "'%s'", wrong[i]);
    REQUIRE_OK(px_parse_argument("in:1024M", &argument));
    REQUIRE_FAILURE(px_parse_argument("in:1073741825", &argument), PXL_ERROR_LIMIT, "1024 MiB");
    REQUIRE_FAILURE(px_parse_argument("in:4294967296x4294967296", &argument), PXL_ERROR_LIMIT, "");
}

START_TEST(an_argument_of_the_wrong_kind_is_named) {
    const char *cases[][3] = {{"__global int *p", "int:1", "(int:1): '__global int *p' takes in:"},
                              {"__constant int *p", "out:4", "takes in:BYTES or in:@FILE"},
                              {"__local int *p", "in:4", "takes local:BYTES"},
                              {"const float f", "int:1", "takes float:X"},
                              {"uint n", "float:1", "takes int:N"},
                              {"uint n", "int:-1", "cannot hold"},
                              {"char n", "int:128", "cannot hold"},
                              {"int2 size", "int:1", "cannot be given"},
                              {"read_only image2d_t i", "in:4", "cannot be given"}};
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        REQUIRE_FAILURE(check_one(cases[i][0], cases[i][1]), PXL_ERROR_USAGE, cases[i][2]);
    REQUIRE_OK(check_one("uchar n", "int:255"));
    REQUIRE_OK(check_one("long n", "int:-5000000000"));
}

static const char *guessed(const char *parameters, uint32_t count, uint32_t y, uint32_t z) {
    static char text[256];
    const PxSignature signature = signature_of(parameters, count);
    PxArguments arguments;
    REQUIRE_OK(px_guess_arguments(&signature, (const uint32_t[]){10, y, z}, &arguments));
    size_t used = 0;
    for (uint32_t i = 0; i < arguments.count; i++)
        used += strlen(text_in(text + used, sizeof text - used, " %s", arguments.argument[i].text));
    return text + 1;
}

START_TEST(arguments_are_guessed) {
    ck_assert_str_eq(guessed("A, B", 2, 0, 0), "in:160 out:160");
    ck_assert_str_eq(guessed("A, B, C, D", 4, 2, 0), "in:320 out:320 int:10 int:2");
    ck_assert_str_eq(guessed("A, B, C, D, E", 5, 2, 3), "in:960 out:960 int:10 int:2 int:3");
    ck_assert_str_eq(guessed("global int *a, global const int *b", 2, 0, 0), "out:160 in:160");
    ck_assert_str_eq(guessed("global int *a, int n", 2, 0, 0), "inout:160 int:10");
}

static bool lists(const PxSweep *sweep, uint32_t x, uint32_t y, uint32_t z) {
    for (uint32_t i = 0; i < sweep->result.size_count; i++)
        if (memcmp(sweep->size[i].asked, (const uint32_t[]){x, y, z}, 3 * sizeof x) == 0)
            return true;
    return false;
}

static const PxSweep *sizes_for(PxRange range) {
    static PxSweep sweep;
    sweep.result.size_count = 0;
    px_sweep_add_size(&sweep, 0, 0);
    px_list_range_sizes(&sweep, &range, 28);
    return &sweep;
}

START_TEST(the_usual_sizes_are_listed) {
    const uint32_t limits[] = {128, 176, 256, 1024, 4096};
    for (size_t i = 0; i < PX_COUNT(limits); i++) {
        const PxSweep *sweep = sizes_for((PxRange){{100, 200}, {1024, 1024, 64}, limits[i], 16});
        ck_assert(lists(sweep, 10, 10, 0) && lists(sweep, 100, 1, 0) && lists(sweep, 4, 8, 0));
    }
    PxRange primes = {{1931, 199}, {1024, 1024, 64}, 256, 32};
    ck_assert(sizes_for(primes)->result.size_count == 3 && lists(sizes_for(primes), 1, 199, 0));
    primes.pad = true;
    ck_assert(lists(sizes_for(primes), 16, 16, 0) && lists(sizes_for(primes), 64, 1, 0));
    ck_assert(lists(sizes_for((PxRange){{100, 200, 100}, {1024, 1024, 64}, 256, 32}), 5, 5, 5));
}

START_TEST(every_listed_size_can_be_launched) {
    Random random = {12};
    for (uint32_t turn = 0; turn < (TEST_EMULATED ? 100 : 600); turn++) {
        PxRange range = {.max_local = {1024, 512, 8}, .group_multiple = 16, .pad = turn % 2};
        range.max_group = random_between(&random, 1, 1100);
        for (uint32_t axis = 0; axis <= turn % 3; axis++)
            range.global[axis] = random_between(&random, 1, 1000);
        const PxSweep *sweep = sizes_for(range);
        REQUIRE(sweep->result.size_count <= 28 && px_items_in(sweep->size[1].asked) == 1, "1x1");
        for (uint32_t i = 1; i < sweep->result.size_count; i++) {
            const uint32_t *size = sweep->size[i].asked;
            REQUIRE(px_items_in(size) <= range.max_group, "too large");
            for (size_t axis = 0; axis < 3; axis++)
                REQUIRE((size[axis] == 0) == (range.global[axis] == 0) &&
                            size[axis] <= range.max_local[axis] &&
                            (range.pad || size[axis] == 0 || range.global[axis] % size[axis] == 0),
                        "turn %u, size %u", turn, i);
        }
    }
}

START_TEST(only_a_side_with_few_divisors_is_trimmed) {
    uint32_t trimmed[3];
    ck_assert(!px_trim_range((const uint32_t[]){100, 200, 3}, trimmed));
    ck_assert(px_trim_range((const uint32_t[]){1931, 1080, 0}, trimmed));
    ck_assert(trimmed[0] == 1920 && trimmed[1] == 1080 && trimmed[2] == 0);
    ck_assert(px_trim_range((const uint32_t[]){17, 0, 0}, trimmed) && trimmed[0] == 16);
}

START_TEST(wrong_calls_are_refused_before_a_driver_is_loaded) {
    pxl_probe_report *report = NULL;
    pxl_kernel kernel = {0};
    REQUIRE_FAILURE(pxl_probe_kernel(NULL, NULL, &report), PXL_ERROR_USAGE, "NULL");
    REQUIRE_FAILURE(pxl_probe_kernel(&kernel, NULL, NULL), PXL_ERROR_USAGE, "NULL");
    REQUIRE_FAILURE(pxl_probe_kernel(&kernel, NULL, &report), PXL_ERROR_USAGE, "source");
    const struct {
        pxl_kernel kernel;
        pxl_status status;
        const char *words;
    } cases[] = {
        {{"k", .global_size = {4, 0, 4}}, PXL_ERROR_USAGE, "global size"},
        {{"k", .global_size = {1 << 22, 1 << 21, 1 << 21}}, PXL_ERROR_LIMIT, "work-items"},
        {{"k", .global_size = {1}, .argument_count = 1}, PXL_ERROR_USAGE, "NULL"},
        {{"k", .global_size = {1}, 33, (const char *[33]){0}}, PXL_ERROR_LIMIT, "33 arguments"},
        {{"k", .global_size = {1}, 1, (const char *[]){"in:@/dev/zero"}}, PXL_ERROR_IO, "regular"},
        {{"k", .global_size = {1}, .reserved = {1}}, PXL_ERROR_USAGE, "pxl_kernel"},
        {{"", .global_size = {1}}, PXL_ERROR_DATA, "empty"},
        {{.path = "/dev/zero", .global_size = {1}}, PXL_ERROR_LIMIT, "1024 KiB"}};
    for (size_t i = 0; i < PX_COUNT(cases); i++)
        REQUIRE_FAILURE(pxl_probe_kernel(&cases[i].kernel, NULL, &report), cases[i].status,
                        cases[i].words);
    ck_assert(!report && !px_cl_is_loaded());
}

SUITE(a_signature_is_found_among_comments_macros_and_other_functions,
      a_doubtful_signature_is_unknown, arguments_are_parsed_or_refused,
      an_argument_of_the_wrong_kind_is_named, arguments_are_guessed, the_usual_sizes_are_listed,
      every_listed_size_can_be_launched, only_a_side_with_few_divisors_is_trimmed,
      wrong_calls_are_refused_before_a_driver_is_loaded)
