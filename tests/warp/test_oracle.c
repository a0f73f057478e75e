/* The two promises: each position is within 1/16 of a sample of the exact one, and each sample
 * within a level of exact interpolation there. */
#include <math.h>
#include <string.h>

#include "engine/files.h"
#include "examples.h"
#include "ops/warp/cell.h"
#include "plan/planner.h"

static const PxGraph *draft_of(PxDraft *draft, const char *stages, pxl_desc input) {
    pxl_pipeline_options options = with_maps(PXL_BACKEND_SCALAR);
    REQUIRE_OK(px_use_store(&options));
    REQUIRE_OK(px_draft_graph(draft, stages, PX_WHOLE_CHAIN, &input, &options));
    px_store_release(options.file_store);
    return draft->graph;
}

/* The position that the kernels use, in samples from the centre of the first. */
static Point position(const PxNode *node, uint32_t x, uint32_t y) {
    const PxCell *cell = px_cell_of(&(PxRows){node, .y = y}, x);
    const int32_t column = (int32_t)x % PX_CELL, row = (int32_t)y % PX_CELL;
    const PxPosition at = cell->x.is_listed ? px_listed(node, cell)[row * PX_CELL + column]
                                            : (PxPosition){px_patch_at(&cell->x, column, row),
                                                           px_patch_at(&cell->y, column, row)};
    return (Point){floor(at.x / 64.0) / 64, floor(at.y / 64.0) / 64};
}

typedef struct Plane {
    const pxl_frame *input, *output;
    uint32_t index;
    Point spacing, first; /* of its samples, in pixels */
    double fill;
} Plane;

static double sample(const Plane *plane, double x, double y) {
    const pxl_desc *desc = &plane->input->desc;
    const bool inside = x >= 0 && x < (double)pxl_plane_row_bytes(desc, plane->index) && y >= 0 &&
                        y < pxl_plane_rows(desc, plane->index);
    return inside ? frame_row(plane->input, plane->index, (uint32_t)y)[(size_t)x] : plane->fill;
}

static double interpolated(const Plane *plane, Point at) {
    const double x = floor(at.x), y = floor(at.y), right = at.x - x, down = at.y - y;
    return (1 - down) * ((1 - right) * sample(plane, x, y) + right * sample(plane, x + 1, y)) +
           down * ((1 - right) * sample(plane, x, y + 1) + right * sample(plane, x + 1, y + 1));
}

static bool touches(const PxNode *node, Point at) {
    return at.x > -1 && at.y > -1 && at.x < node->value[PX_WARP_WIDTH] &&
           at.y < node->value[PX_WARP_HEIGHT];
}

static void check_plane(const Example *example, const PxNode *node, const Plane *plane) {
    uint32_t seen = 0;
    for (uint32_t y = 0; y < node->height; y++) {
        for (uint32_t x = 0; x < node->width; x++) {
            const Point first = plane->first, spacing = plane->spacing;
            const Point source =
                example->source((Point){first.x + x * spacing.x, first.y + y * spacing.y});
            const Point exact = {(source.x - first.x) / spacing.x,
                                 (source.y - first.y) / spacing.y};
            const Point used = position(node, x, y);
            const double miss = hypot(used.x - exact.x, used.y - exact.y);
            seen += touches(node, exact);
            REQUIRE(miss <= 1.0 / 16 || (!touches(node, exact) && !touches(node, used)) ||
                        (!touches(node, used) &&
                         (!touches(node, (Point){exact.x - 0.01, exact.y - 0.01}) ||
                          !touches(node, (Point){exact.x + 0.01, exact.y + 0.01}))),
                    "%s, plane %u at %u, %u: %g from the exact position", example->stages,
                    plane->index, x, y, miss);
            const double level = frame_row(plane->output, plane->index, y)[x];
            REQUIRE(fabs(level - interpolated(plane, used)) <= 0.51,
                    "%s, plane %u at %u, %u: %g for %g", example->stages, plane->index, x, y, level,
                    interpolated(plane, used));
        }
    }
    REQUIRE(seen > node->width * node->height / 2, "%s shows little", example->stages);
}

static void check_example(const Example *example, pxl_desc desc) {
    const char *stages = FORMATTED("%s:fill=ff0000", example->stages);
    const double red[] = {76, 85, 255}; /* in full-range BT.601 */
    desc.matrix = PXL_MATRIX_601;
    desc.range = PXL_RANGE_FULL;
    pxl_frame input = frame_random(desc, 3);
    pxl_backend backends[MAX_CPU_BACKENDS];
    const uint32_t count = cpu_backends(backends);
    pxl_pipeline_options options = with_maps(PXL_BACKEND_SCALAR);
    pxl_frame output = run_chain(stages, &input, &options);
    for (uint32_t i = 1; i < count; i++) {
        options.backend = backends[i];
        pxl_pipeline *pipeline = pipeline_for(stages, desc, &options);
        pxl_frame vector = run_pipeline(pipeline, &input);
        require_own_kernels(pipeline, backends[i], stages);
        require_same_frames(&output, &vector, stages);
        frame_free(&vector);
        pxl_pipeline_destroy(pipeline);
    }

    PxDraft draft;
    const PxNode *luma = draft_of(&draft, stages, desc)->nodes;
    const pxl_format_info *info = pxl_format_get(desc.format);
    check_plane(example, luma, &(Plane){&input, &output, 0, {1, 1}, {0.5, 0.5}, red[0]});
    static const double firsts[] = {[PXL_SITING_START] = 0.5, 1, 1.5};
    for (uint32_t i = 1; i < info->planes; i++)
        check_plane(
            example, luma->next,
            &(Plane){&input,
                     &output,
                     i,
                     {2, 1 << info->chroma_shift_y},
                     {firsts[desc.siting_x], info->chroma_shift_y ? firsts[desc.siting_y] : 0.5},
                     red[i]});
    px_draft_free(&draft);
    frame_free(&output);
    frame_free(&input);
}

START_TEST(gray_and_each_siting_of_chroma_meet_both_bounds) {
    /* The last has other stages, and the one before it is not defined between its pixels. */
    for (uint32_t i = 0; i < EXAMPLE_COUNT - 1; i++) {
        pxl_desc desc = desc_of(PXL_FORMAT_GRAY, examples[i].width, examples[i].height);
        check_example(&examples[i], desc);
        desc.format = i % 4 == 3 ? PXL_FORMAT_I422 : PXL_FORMAT_I420;
        desc.siting_x = (pxl_siting)(PXL_SITING_START + i % 3);
        desc.siting_y = (pxl_siting)(PXL_SITING_START + (i + 1 + i / 3) % 3);
        if (i < EXAMPLE_COUNT - 2)
            check_example(&examples[i], desc);
    }
}
END_TEST

START_TEST(nearest_takes_the_sample_under_the_exact_position) {
    const Example *example = &examples[4];
    pxl_frame input = frame_random(desc_of(PXL_FORMAT_GRAY, example->width, example->height), 5);
    pxl_frame output =
        run_chain_everywhere(FORMATTED("%s:filter=nearest", example->stages), &input);
    const Plane plane = {&input};
    for (uint32_t y = 0; y < output.desc.height; y++) {
        for (uint32_t x = 0; x < output.desc.width; x++) {
            const Point at = example->source((Point){x + 0.5, y + 0.5});
            const bool is_tie = fabs(at.x - round(at.x)) < 0.01 || fabs(at.y - round(at.y)) < 0.01;
            REQUIRE(is_tie ||
                        frame_row(&output, 0, y)[x] == sample(&plane, floor(at.x), floor(at.y)),
                    "at %u, %u", x, y);
        }
    }
    frame_free(&output);
    frame_free(&input);
}
END_TEST

START_TEST(a_1080p_lens_needs_under_a_megabyte_and_lists_no_position) {
    static const char *const chains[] = {
        "undistort=1100/1100/960/540:k=-0.3/0.09/0.001/-0.0005",
        "undistort=520/520/960/540:k=0.03/-0.01:model=fisheye:zoom=0.5,warp=turn=7"};
    for (size_t i = 0; i < PX_COUNT(chains); i++) {
        PxDraft draft;
        const PxGraph *graph = draft_of(&draft, chains[i], desc_of(PXL_FORMAT_I422, 1920, 1080));
        ck_assert_uint_eq(graph->node_count, 2); /* so the second chain resamples once */
        size_t bytes = 0;
        for (const PxNode *node = graph->nodes; node; node = node->next) {
            bytes += node->table[PX_WARP_CELLS].bytes;
            ck_assert_uint_eq(node->table[PX_WARP_LIST].bytes, 0);
        }
        ck_assert_uint_lt(bytes, 400000);
        px_draft_free(&draft);
    }
}
END_TEST

START_TEST(the_portable_functions_agree_with_the_c_library) {
    for (int power = -306; power <= 306; power++) {
        const double value = pow(1.07, power);
        REQUIRE(fabs(px_sqrt(value) / sqrt(value) - 1) < 1e-13, "sqrt %g", value);
        REQUIRE(fabs(px_atan(value) / atan(value) - 1) < 1e-11, "atan %g", value);
    }
    for (int32_t tenths = -7300; tenths < 7300; tenths += 7)
        REQUIRE(fabs(px_sin_degrees(tenths / 10.0) - sin(tenths * M_PI / 1800)) < 1e-14, "%d",
                tenths);
    ck_assert(px_sqrt(0) == 0 && px_sin_degrees(-180) == 0 && px_sin_degrees(270) == -1);
}
END_TEST

SUITE(gray_and_each_siting_of_chroma_meet_both_bounds,
      nearest_takes_the_sample_under_the_exact_position,
      a_1080p_lens_needs_under_a_megabyte_and_lists_no_position,
      the_portable_functions_agree_with_the_c_library)
