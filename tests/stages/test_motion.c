/* motion against an average in double precision; test_scenes.py has what a camera would see. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "samples.h"

static pxl_measures measure(pxl_pipeline *pipeline, const pxl_frame *input) {
    pxl_frame output = run_pipeline(pipeline, input);
    frame_free(&output);
    return *pxl_pipeline_measures(pipeline);
}

static pxl_pipeline *with_mask(const char *stages, pxl_desc input, const pxl_frame *mask,
                               pxl_pipeline_options options) {
    const pxl_supplied_file file = {"mask", mask};
    options.supplied = &file;
    options.supplied_count = 1;
    return pipeline_for(stages, input, &options);
}

static void paint(const pxl_frame *frame, pxl_box box, uint8_t level) {
    for (uint32_t y = box.y; y < box.y + box.height; y++)
        for (uint32_t x = box.x; x < box.x + box.width; x++)
            *sample_at(component_of(frame, 0), (int32_t)x, (int32_t)y) = level;
}

static void require_box(pxl_box got, pxl_box expected) {
    REQUIRE(memcmp(&got, &expected, sizeof got) == 0, "a box of %ux%u+%u+%u, not %ux%u+%u+%u",
            got.width, got.height, got.x, got.y, expected.width, expected.height, expected.x,
            expected.y);
}

/* ---- The oracle ---- */

typedef struct Tally {
    double count;
    uint32_t left, top, right, bottom; /* right and bottom are just outside */
} Tally;

static void tally(Tally *to, uint32_t x, uint32_t y) {
    if (to->count++ == 0)
        *to = (Tally){1, x, y, x, y};
    to->left = PX_MIN(to->left, x);
    to->right = PX_MAX(to->right, x + 1);
    to->bottom = y + 1;
}

static bool holds(Tally outer, Tally inner) {
    return inner.count == 0 ||
           (outer.count >= inner.count && outer.left <= inner.left && outer.top <= inner.top &&
            outer.right >= inner.right && outer.bottom >= inner.bottom);
}

enum { THRESHOLD = 20 };

/* The stage's average is within span / 256 of the true one, so the pixels that lie as near to the
 * threshold may go either way. Moves `average` on. */
static void require_oracle(const pxl_measures *got, const pxl_frame *frame, const pxl_frame *mask,
                           double *average, uint32_t span) {
    const double doubt = span > 1 ? span / 256.0 + 0.02 : 0;
    Tally sure = {0}, possible = {0};
    double watched = 0;
    for (uint32_t y = 0; y < frame->desc.height; y++) {
        for (uint32_t x = 0; x < frame->desc.width; x++, average++) {
            const double now = *sample_at(component_of(frame, 0), (int32_t)x, (int32_t)y);
            const bool is_watched = !mask || frame_row(mask, 0, y)[x] != 0;
            const double excess = fabs(now - *average) - (THRESHOLD + 0.5);
            if (is_watched && excess > doubt)
                tally(&sure, x, y);
            if (is_watched && excess >= -doubt)
                tally(&possible, x, y);
            watched += is_watched;
            *average += (now - *average) / span;
        }
    }
    const pxl_box box = got->box;
    const Tally found = {round(got->changed * watched), box.x, box.y, box.x + box.width,
                         box.y + box.height};
    REQUIRE(holds(found, sure) && holds(possible, found) && (found.count > 0) == (box.width > 0),
            "span %u: %.0f changed in %ux%u+%u+%u, and not %.0f to %.0f", span, found.count,
            box.width, box.height, box.x, box.y, sure.count, possible.count);
}

static pxl_box any_box(Random *random, const pxl_desc *in) {
    const uint32_t x = random_between(random, 0, in->width - 1);
    const uint32_t y = random_between(random, 0, in->height - 1);
    return (pxl_box){x, y, random_between(random, 1, in->width - x),
                     random_between(random, 1, in->height - y)};
}

/* The first pipeline is held to the oracle, and the others to the first. */
static void check_stream(pxl_pipeline *const *pipelines, uint32_t count, const pxl_frame *mask,
                         uint32_t span) {
    const pxl_desc desc = *pxl_pipeline_input(pipelines[0]);
    Random random = {span + desc.width};
    pxl_frame input = frame_random(desc, span);
    double *average = calloc((size_t)desc.width * desc.height, sizeof *average);
    for (uint32_t i = 0; i < desc.width * desc.height; i++)
        average[i] = *sample_at(component_of(&input, 0), (int32_t)(i % desc.width),
                                (int32_t)(i / desc.width));
    for (uint32_t frame = 0; frame < (TEST_EMULATED ? 8 : 24); frame++) {
        const pxl_measures first = measure(pipelines[0], &input);
        require_oracle(&first, &input, mask, average, span);
        for (uint32_t i = 1; i < count; i++) {
            const pxl_measures other = measure(pipelines[i], &input);
            REQUIRE(other.changed == first.changed && other.motion == first.motion,
                    "way %u differs in frame %u", i, frame);
            require_box(other.box, first.box);
        }
        if (frame % 3 != 2)
            paint(&input, any_box(&random, &desc), (uint8_t)random_next(&random));
    }
    free(average);
    frame_free(&input);
}

START_TEST(every_back_end_follows_the_true_average) {
    static const uint32_t sizes[][2] = {{1, 1}, {7, 3}, {64, 9}, {65, 2}, {331, 13}};
    static const uint32_t spans[] = {1, 2, 7, 50, 1000};
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t backend_count = cpu_backends(backends);
    for (uint32_t i = 0; i < 2 * PX_COUNT(sizes) * PX_COUNT(spans); i++) {
        const uint32_t *size = sizes[i / 2 % PX_COUNT(sizes)],
                       span = spans[i / 2 / PX_COUNT(sizes)];
        const pxl_desc desc = desc_of(i % 3 ? PXL_FORMAT_GRAY : PXL_FORMAT_UYVY, size[0], size[1]);
        pxl_frame mask = frame_new(desc_of(PXL_FORMAT_GRAY, size[0], size[1]));
        Random random = {i};
        frame_fill(&mask, 255);
        paint(&mask, any_box(&random, &desc), 0);
        paint(&mask, any_box(&random, &desc), 255);
        const char *stages =
            FORMATTED("motion=%d:background=%u%s", THRESHOLD, span, i % 2 ? ":mask=mask" : "");
        pxl_pipeline *ways[2 * MAX_CPU_BACKENDS] = {0};
        for (uint32_t way = 0; way < 2 * backend_count; way++)
            ways[way] = with_mask(
                stages, desc, &mask,
                (pxl_pipeline_options){.backend = backends[way / 2], .threads = way % 2 ? 3 : 1});
        check_stream(ways, 2 * backend_count, i % 2 ? &mask : NULL, span);
        for (uint32_t way = 0; way < 2 * backend_count; way++) {
            require_own_kernels(ways[way], backends[way / 2], stages);
            pxl_pipeline_destroy(ways[way]);
        }
        frame_free(&mask);
    }
}
END_TEST

START_TEST(the_box_finds_one_pixel_in_any_column) {
    pxl_backend backends[MAX_CPU_BACKENDS];
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 141, 5));
    for (uint32_t i = 0, count = cpu_backends(backends); i < 2 * count; i++) {
        pxl_pipeline *pipeline =
            pipeline_for(i % 2 ? "motion:background=1000" : "motion", input.desc,
                         &(pxl_pipeline_options){.backend = backends[i / 2]});
        frame_fill(&input, 200);
        require_box(measure(pipeline, &input).box, (pxl_box){0});
        for (uint32_t x = 0; x < input.desc.width; x++) {
            const pxl_box pixel = {x, x % 5, 1, 1};
            paint(&input, pixel, 0);
            require_box(measure(pipeline, &input).box, pixel);
            paint(&input, pixel, 200);
            require_box(measure(pipeline, &input).box, i % 2 ? (pxl_box){0} : pixel);
        }
        pxl_pipeline_destroy(pipeline);
    }
    frame_free(&input);
}
END_TEST

/* ---- The verdict ---- */

/* Each digit of `tenths` is a frame in which that much is white. Gives '#' for each that fires. */
static void require_verdicts(pxl_pipeline *pipeline, const char *tenths, const char *expected) {
    pxl_frame input = frame_new(*pxl_pipeline_input(pipeline));
    char got[32] = "";
    for (size_t i = 0; tenths[i]; i++) {
        frame_fill(&input, 0);
        paint(&input, (pxl_box){0, 0, (uint32_t)(tenths[i] - '0'), 1}, 255);
        got[i] = measure(pipeline, &input).motion ? '#' : '.';
    }
    ck_assert_str_eq(got, expected);
    frame_free(&input);
}

START_TEST(it_fires_between_its_bounds_after_enough_frames) {
    static const char *const cases[][3] = {
        {"motion:min=0.2:max=0.4", "0137279", "..##..#"},
        {"motion:frames=3", "0101101010", "...#...###"},
        {"motion:frames=2:max=0.5", "01091010", "..#...##"},
        {"motion:background=1000", "011110", ".####."},
        {"motion:background=2", "01111110", ".####..#"},
        /* The frame after the light replaces the background, whatever it shows. */
        {"motion:background=1000:max=0.5", "0177778", ".#....."},
        {"motion=80:background=1000:max=0.5", "0744554", "....##."},
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        pxl_pipeline *pipeline = pipeline_for(cases[i][0], desc_of(PXL_FORMAT_GRAY, 10, 1), NULL);
        for (int again = 0; again < 2; again++) {
            require_verdicts(pipeline, cases[i][1], cases[i][2]);
            REQUIRE_OK(pxl_pipeline_reset(pipeline));
        }
        pxl_pipeline_destroy(pipeline);
    }
    require_refusal("motion:min=0.5:max=0.4", desc_of(PXL_FORMAT_GRAY, 8, 8), "max is below min");
    require_refusal("motion:background=0", desc_of(PXL_FORMAT_GRAY, 8, 8), "1 to 1000");
}
END_TEST

START_TEST(an_update_keeps_the_background_and_the_streak) {
    pxl_frame mask = frame_new(desc_of(PXL_FORMAT_GRAY, 10, 1));
    frame_fill(&mask, 255);
    paint(&mask, (pxl_box){0, 0, 2, 1}, 0);
    pxl_pipeline *pipeline =
        with_mask("motion:background=500:frames=3", mask.desc, &mask, (pxl_pipeline_options){0});
    require_verdicts(pipeline, "022", "...");
    REQUIRE_OK(pxl_pipeline_update(pipeline, "motion=40:background=900:frames=4"));
    require_verdicts(pipeline, "222", ".##");
    REQUIRE_OK(pxl_pipeline_update(pipeline, "motion=40:background=900:mask=mask"));
    require_verdicts(pipeline, "23", ".#");
    ck_assert(pxl_pipeline_measures(pipeline)->changed == 1.0 / 8);
    /* The previous frame is another kind of state. */
    REQUIRE_OK(pxl_pipeline_update(pipeline, "motion"));
    require_verdicts(pipeline, "56", ".#");
    pxl_pipeline_destroy(pipeline);
    frame_free(&mask);
}
END_TEST

/* ---- Masks ---- */

START_TEST(a_mask_of_any_size_and_levels_fits_the_frame) {
    static const struct {
        uint32_t width, height;
        uint8_t black, white;
        bool is_stretched;
    } masks[] = {{80, 40, 0, 255}, {800, 400, 30, 255}, {8, 4, 0, 1}, {4, 4, 16, 235, true}};
    pxl_frame input = frame_new(desc_of(PXL_FORMAT_GRAY, 160, 80));
    for (size_t i = 0; i < PX_COUNT(masks); i++) {
        const uint32_t width = masks[i].width, height = masks[i].height;
        pxl_frame mask = frame_new(desc_of(PXL_FORMAT_GRAY, width, height));
        frame_fill(&mask, masks[i].black);
        paint(&mask, (pxl_box){width / 4, height / 2, width / 2, height / 4}, masks[i].white);
        pxl_pipeline *pipeline =
            with_mask("resize=80x0,motion:mask=mask", input.desc, &mask, (pxl_pipeline_options){0});
        const char *note = pxl_pipeline_note(pipeline, 0);
        ck_assert((note && strstr(note, "stretched")) == masks[i].is_stretched);
        frame_fill(&input, 0);
        measure(pipeline, &input);
        frame_fill(&input, 200);
        const pxl_measures found = measure(pipeline, &input);
        ck_assert(found.changed == 1);
        require_box(found.box, (pxl_box){20, 20, 40, 10});
        pxl_pipeline_destroy(pipeline);
        frame_free(&mask);
    }
    frame_fill(&input, 0);
    const pxl_pipeline_options black = {.supplied = &(pxl_supplied_file){"mask", &input},
                                        .supplied_count = 1};
    pxl_pipeline *none = NULL;
    REQUIRE_FAILURE(pxl_pipeline_create("motion:mask=mask", &input.desc, &black, &none),
                    PXL_ERROR_USAGE, "all black");
    frame_free(&input);
}
END_TEST

SUITE(every_back_end_follows_the_true_average, the_box_finds_one_pixel_in_any_column,
      it_fires_between_its_bounds_after_enough_frames,
      an_update_keeps_the_background_and_the_streak, a_mask_of_any_size_and_levels_fits_the_frame)
