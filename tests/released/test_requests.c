/* Each line of requests.txt is a request and the hash that release 0.1.0 gave for it. The two
 * lists of keys pin the names under which that release stored tuning. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "tune/profile.h"

enum { PINNED_REQUESTS = 769, EVERYDAY_REQUESTS = 253 };

static uint32_t next_number(char **line) {
    return (uint32_t)strtoul(strsep(line, " "), NULL, 10);
}

/* Leaves `line` at the stages. */
static pxl_desc read_input(char **line) {
    pxl_desc desc = {0};
    REQUIRE_OK(pxl_format_parse(strsep(line, " "), &desc.format, NULL));
    desc.width = next_number(line);
    desc.height = next_number(line);
    desc.matrix = (pxl_matrix)next_number(line);
    desc.range = (pxl_range)next_number(line);
    desc.siting_x = (pxl_siting)next_number(line);
    desc.siting_y = (pxl_siting)next_number(line);
    desc.chroma = (pxl_chroma)next_number(line);
    desc.field = (pxl_field)next_number(line);
    desc.shift = next_number(line);
    desc.max_value = next_number(line);
    desc.orientation = next_number(line);
    return desc;
}

/* The test has its own way to combine numbers, so that the library's may change. */
static uint64_t combine(uint64_t hash, uint64_t number) {
    return (hash ^ hash >> 29 ^ number) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Of two frames in a row, so that stages which remember are pinned too. */
static uint64_t hash_request(const char *stages, pxl_desc desc) {
    pxl_pipeline *pipeline =
        pipeline_for(stages, desc, &(pxl_pipeline_options){.backend = PXL_BACKEND_CPU});
    uint64_t hash = 0;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        pxl_frame input = frame_random(desc, seed);
        input.wall_clock_ns = INT64_C(1593561600000000000);
        pxl_frame output = run_pipeline(pipeline, &input);
        const pxl_desc *out = &output.desc;
        const pxl_measures *measures = pxl_pipeline_measures(pipeline);
        const uint64_t facts[] = {pxl_frame_hash(&output),
                                  out->format,
                                  out->width,
                                  out->height,
                                  out->matrix,
                                  out->range,
                                  measures->motion,
                                  (uint64_t)(measures->changed * 1e9),
                                  (uint64_t)(measures->mean * 1e9)};
        for (size_t i = 0; i < PX_COUNT(facts); i++)
            hash = combine(hash, facts[i]);
        frame_free(&input);
        frame_free(&output);
    }
    pxl_pipeline_destroy(pipeline);
    return hash;
}

/* NULL after the last. */
static char *next_line(char **rest) {
    char *line = NULL;
    do
        line = strsep(rest, "\n");
    while (line && (*line == '#' || *line == '\0'));
    return line;
}

static uint64_t next_hash(char **line) {
    return strtoull(strsep(line, " "), NULL, 16);
}

START_TEST(released_requests_keep_their_bytes) {
    char *text = (char *)read_file(PIXLANE_SOURCE_DIR "/tests/released/requests.txt", NULL);
    uint32_t count = 0;
    for (char *rest = text, *line; (line = next_line(&rest)) != NULL;) {
        const uint64_t expected = next_hash(&line);
        const pxl_desc desc = read_input(&line);
        const uint64_t got = hash_request(line, desc);
        REQUIRE(got == expected, "%s on %s %ux%u gives %016" PRIx64 ", not %016" PRIx64, line,
                pxl_format_get(desc.format)->name, desc.width, desc.height, got, expected);
        count++;
    }
    free(text);
    ck_assert_uint_eq(count, PINNED_REQUESTS);
}
END_TEST

static void require_key(uint64_t expected, char *request) {
    const pxl_desc desc = read_input(&request);
    PxProfileKey key;
    REQUIRE_OK(px_profile_key(&(PxRequest){.stages = request, .input = desc}, &key));
    uint64_t got = strtoull(key.kernels, NULL, 16);
    for (const char *letter = key.job; *letter != '\0'; letter++)
        got = combine(got, (uint8_t)*letter);
    REQUIRE(got == expected, "%s has a new key, so users' profiles no longer match: %s, %s",
            request, key.job, key.kernels);
}

START_TEST(released_requests_keep_their_profile_keys) {
    char *text = (char *)read_file(PIXLANE_SOURCE_DIR "/tests/released/requests.txt", NULL);
    char *keys = (char *)read_file(PIXLANE_SOURCE_DIR "/tests/released/request_keys.txt", NULL);
    uint32_t count = 0;
    for (char *rest = text, *other = keys, *line, *key;
         (line = next_line(&rest)) != NULL && (key = next_line(&other)) != NULL; count++) {
        next_hash(&line);
        require_key(next_hash(&key), line);
    }
    free(text);
    free(keys);
    ck_assert_uint_eq(count, PINNED_REQUESTS);
}
END_TEST

START_TEST(everyday_requests_keep_their_profile_keys) {
    char *text = (char *)read_file(PIXLANE_SOURCE_DIR "/tests/released/everyday_keys.txt", NULL);
    uint32_t count = 0;
    for (char *rest = text, *line; (line = next_line(&rest)) != NULL; count++) {
        const uint64_t expected = next_hash(&line);
        require_key(expected, line);
    }
    free(text);
    ck_assert_uint_eq(count, EVERYDAY_REQUESTS);
}
END_TEST

SUITE(released_requests_keep_their_bytes, released_requests_keep_their_profile_keys,
      everyday_requests_keep_their_profile_keys)
