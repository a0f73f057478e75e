/* Each limit: a program just at it runs, and one just past it or far past it is refused. Natively,
 * each limit's three tries share one second of CPU time and 64 MiB of address space. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/status.h"
#include "support/support.h"

/* The text is `head`, then `opening` and `closing` so many times on either side of `middle`. A ~ in
 * `opening` stands for the count so far. */
typedef struct Limit {
    const char *head, *opening, *middle, *closing;
    uint32_t most, far;
    const char *words;
    uint8_t result; /* where p is 7 */
    bool is_stage;  /* the text is the stage's, and not a file's */
} Limit;

static const Limit LIMITS[] = {
    {"p", " ", "", "", 65535, 4000000, "limit", 7},
    {"expr='p", " ", "'", "", 65535, 4000000, "limit of 64 KiB", 7, true},
    {"table t = ", "3,", "4; t[p*200]", "", 32757, 1000000, "limit", 3},
    {"", "(", "p", ")", 64, 30000, "limit of 64 levels", 7},
    {"", "-", "p", "", 64, 60000, "limit of 64 levels", 7},
    {"", "abs(", "p", ")", 64, 13000, "limit of 64 levels", 7},
    {"table t = 1, 0;", "t[", "p", "]", 64, 20000, "limit of 64 levels", 1},
    {"", "p?", "p", ":0", 64, 16000, "limit of 64 levels", 7},
    {"p", "^x", "", "", 1024, 32000, "limit of 1024 operations", 7},
    {"", "p==~?~:", "0", "", 512, 4000, "limit of 1024 operations", 7},
    {"max(p", ",p-~", ")", "", 512, 8000, "limit of 1024 operations", 7},
    {"p", "&&p+~", "", "", 512, 7000, "limit of 1024 operations", 1},
    {"v = p;", "v += v>>31;", "v", "", 512, 5000, "limit of 1024 operations", 7},
    {"v = p;", "v = v*v/p;v=min(v,p+~)%256;v&=255;v|=0;v^=0;", "v", "", 128, 1200,
     "limit of 1024 operations", 7},
    {"state s = p;", "s = s;", "s", "", 1023, 10000, "limit of 1024 operations", 7},
    {"", "v~ = p;", "v1023", "", 1024, 6000, "limit of 1024 names", 7},
    {"", "state s~ = p + ~;", "s3", "", 4, 2500, "limit of 4 states", 10},
    {"expr=p+k15", ":k~=~", "", "", 16, 100000, "limit", 22, true},
    {"p[0", "+1", ",0]", "", 7, 1000, "limit of 7", 7},
    {"p[0,0", "-1", "]", "", 7, 1000, "limit of 7", 7},
};

static void cap_resources(void) {
    if (TEST_EMULATED || TEST_SANITISED)
        return;
    ck_assert_int_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){1, 1}), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){64 << 20, 64 << 20}), 0);
}

static char *write_text(const Limit *limit, uint32_t count) {
    char *text = NULL;
    size_t bytes = 0;
    FILE *file = open_memstream(&text, &bytes);
    REQUIRE(file, "out of memory");
    (void)fputs(limit->head, file);
    for (uint32_t i = 0; i < count; i++)
        for (const char *letter = limit->opening; *letter != '\0'; letter++)
            (void)(*letter == '~' ? fprintf(file, "%u", i) : fputc(*letter, file));
    (void)fputs(limit->middle, file);
    for (uint32_t i = 0; i < count; i++)
        (void)fputs(limit->closing, file);
    REQUIRE(fclose(file) == 0, "out of memory");
    return text;
}

static pxl_status try_text(const char *text, bool is_stage, uint8_t result) {
    const pxl_supplied_file file = {"long.px", NULL, text, strlen(text)};
    const pxl_pipeline_options options = {
        .backend = PXL_BACKEND_CPU, .threads = 1, .supplied = &file, .supplied_count = !is_stage};
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 40, 2);
    pxl_pipeline *pipeline = NULL;
    PX_TRY(pxl_pipeline_create(is_stage ? text : "expr=@long.px", &desc, &options, &pipeline));
    pxl_frame input = frame_new(desc);
    frame_fill(&input, 7);
    pxl_frame output = run_pipeline(pipeline, &input);
    ck_assert_uint_eq(frame_row(&output, 0, 1)[39], result);
    frame_free(&input);
    frame_free(&output);
    pxl_pipeline_destroy(pipeline);
    return PXL_OK;
}

START_TEST(a_limit_is_exact_and_cheap) {
    const Limit *limit = &LIMITS[_i];
    const uint32_t counts[] = {limit->most, limit->most + 1, limit->far};
    cap_resources();
    for (size_t i = 0; i < PX_COUNT(counts) - TEST_EMULATED; i++) {
        char *text = write_text(limit, counts[i]);
        const pxl_status status = try_text(text, limit->is_stage, limit->result);
        REQUIRE(i == 0 ? status == PXL_OK : status != PXL_OK && strstr(pxl_reason(), limit->words),
                "%u of '%s': %s", counts[i], limit->opening, status ? pxl_reason() : "accepted");
        free(text);
    }
}
END_TEST

/* The most names, and then the rest of the text spent on looking up the last of them. */
START_TEST(the_slowest_text_to_parse) {
    cap_resources();
    char *names = write_text(&(Limit){"", "v~=p;", "vz=p;", ""}, 1023);
    char *text = write_text(&(Limit){names, "vz=vz;", "vz", ""}, TEST_EMULATED ? 500 : 9550);
    REQUIRE_OK(try_text(text, false, 7));
    free(text);
    free(names);
}
END_TEST

START_TEST(an_endless_file_is_refused) {
    cap_resources();
    const pxl_desc desc = desc_of(PXL_FORMAT_GRAY, 8, 8);
    pxl_pipeline *pipeline = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create("expr=@/dev/zero", &desc, NULL, &pipeline), PXL_ERROR_LIMIT,
                    "only regular files");
}
END_TEST

START_TEST(values_may_use_all_of_32_bits_and_no_more) {
    REQUIRE_OK(try_text("(p + 2147483392) % 256", false, 7));
    REQUIRE_OK(try_text("(p + -2147483648) & 255", false, 7));
    REQUIRE_FAILURE(try_text("p + 2147483393", false, 0), PXL_ERROR_USAGE, "reach 2147483648");
    REQUIRE_FAILURE(try_text("-2147483394 - p", false, 0), PXL_ERROR_USAGE, "reach -2147483649");
    REQUIRE_FAILURE(try_text("abs(p + -2147483648)", false, 0), PXL_ERROR_USAGE, "2147483648");
    REQUIRE_FAILURE(try_text("-2147483648 / (p - 1)", false, 0), PXL_ERROR_USAGE, "2147483648");
}
END_TEST

Suite *make_suite(void) {
    Suite *suite = suite_from_list(
        (const TTest *const[]){the_slowest_text_to_parse, an_endless_file_is_refused,
                               values_may_use_all_of_32_bits_and_no_more, NULL});
    TCase *limits = tcase_create("limits");
    tcase_add_loop_test(limits, a_limit_is_exact_and_cheap, 0, (int)PX_COUNT(LIMITS));
    suite_add_tcase(suite, limits);
    return suite;
}
