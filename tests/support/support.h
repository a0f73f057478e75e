/* What every C test may use. A helper that cannot do its job fails the test. */
#pragma once

#include <check.h>

#include "base/maths.h"
#include "pixlane.h"

/* Each test program defines this. */
Suite *make_suite(void);

/* Defines it from a list of plain tests, each a case of its own name. */
#define SUITE(...)                                        \
    Suite *make_suite(void) {                             \
        const TTest *const tests[] = {__VA_ARGS__, NULL}; \
        return suite_from_list(tests);                    \
    }
Suite *suite_from_list(const TTest *const *tests);

/* printf into a temporary, for stage text: `FORMATTED("blur=%u", size)`. */
#define FORMATTED(...) text_in((char[512]){0}, 512, __VA_ARGS__)
const char *text_in(char *room, size_t bytes, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Verdicts ---- */

/* For loops: unlike ck_assert, a pass makes no system call and allocates nothing. */
#define REQUIRE(condition, ...)        \
    do {                               \
        if (!(condition))              \
            ck_abort_msg(__VA_ARGS__); \
    } while (0)

#define REQUIRE_OK(call) REQUIRE((call) == PXL_OK, "%s: %s", #call, pxl_reason())

/* The call fails with `status`, and its reason contains `words`. */
#define REQUIRE_FAILURE(call, status, words) require_failure(call, status, words, #call)
void require_failure(pxl_status got, pxl_status status, const char *words, const char *call);

/* Ends the test and reports it as skipped. */
#define SKIP(reason)                          \
    do {                                      \
        report_skip(__func__, reason, false); \
        return;                               \
    } while (0)

/* The same for a tool that ./dev installs: with CI=true its absence is a failure. */
#define SKIP_MISSING(tool)                 \
    do {                                   \
        report_skip(__func__, tool, true); \
        return;                            \
    } while (0)
void report_skip(const char *test, const char *reason, bool tool_is_missing);

/* ---- Seeded numbers ---- */

/* Any seed will do: `Random random = {42};`. The sequence is the same on every machine. */
typedef struct Random {
    uint64_t state;
} Random;

uint32_t random_next(Random *random);
/* Both ends included. */
uint32_t random_between(Random *random, uint32_t low, uint32_t high);
#define RANDOM_ITEM(random, array) ((array)[random_between(random, 0, PX_COUNT(array) - 1)])

/* ---- Frames ---- */

typedef struct Layout {
    uint32_t padding; /* bytes between rows */
    bool bottom_up;   /* a negative stride */
    bool at_start;    /* each plane touches the guard page before it, not the one after */
} Layout;

pxl_desc desc_of(pxl_format format, uint32_t width, uint32_t height);

/* Each plane lies between pages that fault. Freeing fails the test if a byte outside the rows has
 * changed. All these frames are freed with frame_free; they do not count as allocations. */
pxl_frame frame_guarded(pxl_desc desc, Layout layout);
pxl_frame frame_new(pxl_desc desc);
pxl_frame frame_random(pxl_desc desc, uint64_t seed);
void frame_free(pxl_frame *frame);

static inline uint8_t *frame_row(const pxl_frame *frame, uint32_t plane, uint32_t y) {
    return frame->data[plane] + (ptrdiff_t)y * frame->stride[plane];
}

/* Every byte is random, unused bits included; a quarter are 0 or 255. */
void frame_fill_random(const pxl_frame *frame, uint64_t seed);
void frame_fill(const pxl_frame *frame, uint8_t byte);
/* Fails with `what` and the first difference in format, size or pixels. */
void require_same_frames(const pxl_frame *expected, const pxl_frame *got, const char *what);

/* ---- Chains ---- */

enum { MAX_CPU_BACKENDS = 3 };
/* Those that this machine runs, scalar first. Returns how many. */
uint32_t cpu_backends(pxl_backend backends[MAX_CPU_BACKENDS]);

/* `options` may be NULL. The caller destroys or frees the result. */
pxl_pipeline *pipeline_for(const char *stages, pxl_desc input, const pxl_pipeline_options *options);
pxl_frame run_pipeline(pxl_pipeline *pipeline, const pxl_frame *input);
pxl_frame run_chain(const char *stages, const pxl_frame *input,
                    const pxl_pipeline_options *options);
/* Every step is code of `backend`, except a caption, which may be scalar anywhere. */
void require_own_kernels(const pxl_pipeline *pipeline, pxl_backend backend, const char *what);
/* The scalar result, once every CPU back end has given the same bytes with its own kernels. */
pxl_frame run_chain_everywhere(const char *stages, const pxl_frame *input);

/* ---- Files ---- */

enum { TEST_PATH_BYTES = 512 };
typedef struct Path {
    char text[TEST_PATH_BYTES];
} Path;

/* A new, empty folder, removed when the program ends. */
Path temp_folder(void);
Path path_in(const Path *folder, const char *name);
/* A file under $PIXLANE_SAMPLES; false where there is none. */
bool sample_path(const char *name, Path *path);
void write_file(const char *path, const void *data, size_t bytes);
/* With a zero after the last byte. The caller frees it. `bytes` may be NULL. */
uint8_t *read_file(const char *path, size_t *bytes);

/* ---- Allocations ---- */

/* These see the heap and pthread_create as used by statically linked code. That includes Check, so
 * use REQUIRE and not ck_assert while watching. */
typedef struct Allocations {
    uint64_t calls, bytes;
    uint64_t live; /* made while watching, and not freed */
    bool failed;   /* the chosen call was reached */
} Allocations;

/* Starts counting from zero. Call number `failing`, from 1, fails; 0 for none. */
void allocations_watch(uint64_t failing);
Allocations allocations_stop(void);

/* Runs `scenario` with its first allocation failing, then its second, until none is reached. Each
 * run must free what it took and give PXL_OK or PXL_ERROR_MEMORY. Returns how many there were. */
uint64_t fail_each_allocation(pxl_status (*scenario)(void *context), void *context);
