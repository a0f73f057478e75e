#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sensor/samples.h"

static const pxl_pipeline_options PLAIN = {.backend = PXL_BACKEND_SCALAR, .threads = 1};

uint32_t number_from(const char *name, uint32_t usual) {
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : usual;
}

static pxl_family family_of(pxl_format format) {
    return pxl_format_get(format)->family;
}

static pxl_frame converted(const pxl_frame *frame, pxl_format format) {
    return run_chain(FORMATTED("format=%s", pxl_format_get(format)->name), frame, &PLAIN);
}

/* These two take gray of any depth, i444 or rgba. */
static uint32_t get(const pxl_frame *frame, uint32_t channel, uint32_t x, uint32_t y) {
    if (family_of(frame->desc.format) == PXL_FAMILY_GRAY)
        return PX_MIN(sample_at(frame, x, y), white_of(frame));
    return frame->desc.format == PXL_FORMAT_RGBA ? frame_row(frame, 0, y)[4 * x + channel]
                                                 : frame_row(frame, channel, y)[x];
}

static void put(const pxl_frame *frame, uint32_t channel, uint32_t x, uint32_t y, uint16_t value) {
    if (family_of(frame->desc.format) == PXL_FAMILY_GRAY)
        set_sample(frame, x, y, value);
    else if (frame->desc.format == PXL_FORMAT_RGBA)
        frame_row(frame, 0, y)[4 * x + channel] = (uint8_t)value;
    else
        frame_row(frame, channel, y)[x] = (uint8_t)value;
}

static void read_plane(const pxl_frame *frame, uint32_t channel, uint16_t *plane) {
    for (uint32_t y = 0; y < frame->desc.height; y++)
        for (uint32_t x = 0; x < frame->desc.width; x++)
            *plane++ = (uint16_t)get(frame, channel, x, y);
}

static void write_plane(const pxl_frame *frame, uint32_t channel, const uint16_t *plane) {
    for (uint32_t y = 0; y < frame->desc.height; y++)
        for (uint32_t x = 0; x < frame->desc.width; x++)
            put(frame, channel, x, y, *plane++);
}

/* The frame in the form that the program's channels are read from. */
static pxl_frame as_seen(const pxl_frame *frame, ChannelSet set) {
    const pxl_family family = family_of(frame->desc.format);
    if (set == SET_P && family == PXL_FAMILY_GRAY)
        return run_chain("", frame, &PLAIN);
    const bool is_rgb = set == SET_RGB || (set == SET_P && family == PXL_FAMILY_RGB);
    return converted(frame, is_rgb ? PXL_FORMAT_RGBA : PXL_FORMAT_I444);
}

static bool gives_gray(const Tree *tree) {
    return tree->set != SET_P && tree->statements[tree->statement_count - 1].effect == GIVE_RESULT;
}

static pxl_format output_format(const Tree *tree, pxl_format input) {
    if (gives_gray(tree))
        return PXL_FORMAT_GRAY;
    if (tree->set == SET_YUV)
        return PXL_FORMAT_I444;
    return tree->set == SET_P || family_of(input) == PXL_FAMILY_RGB ? input : PXL_FORMAT_RGB24;
}

/* Room for each plane that the evaluator touches. */
enum { INPUT_AT = 0, OUTPUT_AT = 3, IMAGE_AT = 6, STATE_AT = 7, PLANES = STATE_AT + 3 * STATES };

static pxl_frame expect(const Trial *trial, uint32_t frame, const int64_t *parameters,
                        uint16_t *const room[PLANES]) {
    const Tree *tree = &trial->tree;
    pxl_frame seen = as_seen(&trial->inputs[frame], tree->set);
    const bool is_each = tree->set == SET_P && seen.desc.format == PXL_FORMAT_RGBA;
    const uint32_t channels = is_each || tree->set != SET_P ? 3 : 1;
    for (uint32_t i = 0; i < channels; i++) {
        read_plane(&seen, i, room[INPUT_AT + i]);
        read_plane(&seen, i, room[OUTPUT_AT + i]);
    }
    for (uint32_t pass = 0; pass < (is_each ? 3 : 1); pass++) {
        Planes planes = {
            .image = room[IMAGE_AT], .parameters = parameters, .is_first_frame = frame == 0};
        for (uint32_t i = 0; pass + i < channels; i++) {
            planes.input[i] = room[INPUT_AT + pass + i];
            planes.output[i] = room[OUTPUT_AT + pass + i];
        }
        for (uint32_t i = 0; i < STATES; i++)
            planes.state[i] = room[STATE_AT + pass * STATES + i];
        tree_evaluate(tree, &planes);
    }
    if (gives_gray(tree)) {
        frame_free(&seen);
        seen = frame_new(desc_of(PXL_FORMAT_GRAY, tree->width, tree->height));
    }
    for (uint32_t i = 0; i < (gives_gray(tree) ? 1 : channels); i++)
        write_plane(&seen, i, room[OUTPUT_AT + i]);
    if (seen.desc.format != PXL_FORMAT_RGBA)
        return seen;
    const pxl_frame packed = converted(&seen, trial->output_format);
    frame_free(&seen);
    return packed;
}

static void make_inputs(Trial *trial, Random *random, uint32_t least_width) {
    const bool is_wide = random_between(random, 0, 24) == 0;
    const uint32_t widest = random_between(random, 0, 5) ? 70 : 4;
    const uint32_t width =
        least_width + random_between(random, is_wide ? 500 : 0, is_wide ? 1100 : widest);
    const uint32_t height = random_between(random, 1, is_wide ? 2 : width < 20 ? 20 : 5);
    const pxl_format format =
        random_between(random, 0, 2)
            ? (pxl_format)random_between(random, PXL_FORMAT_GRAY, PXL_FORMAT_RGB565)
            : PXL_FORMAT_GRAY;
    pxl_desc desc = desc_of(format, width, height);
    if (family_of(format) == PXL_FAMILY_GRAY) {
        pxl_frame model = random_sensor_frame(random, format, width, height);
        desc = model.desc;
        frame_free(&model);
    }
    for (uint32_t i = 0; i < TRIAL_FRAMES; i++) {
        trial->inputs[i] = frame_guarded(desc, (Layout){.at_start = i % 2, .bottom_up = i == 3});
        frame_fill_random(&trial->inputs[i], random_next(random));
    }
    if (random_between(random, 0, 4) == 0)
        trial->image = random_sensor_frame(
            random, sensor_format(random_between(random, 0, 1) * random_between(random, 0, 5)),
            width, height);
}

static void write_stages(Trial *trial, Random *random, char *text, int64_t *parameters) {
    int length = sprintf(text, "expr=@program%s", trial->image.data[0] ? ":image=still" : "");
    for (uint32_t i = 0; i < trial->tree.parameter_count; i++) {
        parameters[i] = number_within(random, trial->tree.parameters[i]);
        length += sprintf(text + length, ":k%u=%" PRId64, i, parameters[i]);
    }
}

static void expect_all(Trial *trial, Random *random) {
    const size_t samples = (size_t)trial->tree.width * trial->tree.height;
    uint16_t *memory = calloc(PLANES * samples, sizeof *memory), *room[PLANES];
    REQUIRE(memory, "out of memory");
    for (size_t i = 0; i < PLANES; i++)
        room[i] = memory + i * samples;
    if (trial->image.data[0])
        read_plane(&trial->image, 0, room[IMAGE_AT]);
    int64_t parameters[PARAMETERS];
    for (uint32_t frame = 0; frame < TRIAL_FRAMES; frame++) {
        if (frame % UPDATED_FRAME == 0)
            write_stages(trial, random, trial->stages[frame / UPDATED_FRAME], parameters);
        trial->expected[frame] = expect(trial, frame, parameters, room);
    }
    free(memory);
}

Trial *trial_new(uint64_t seed, uint32_t operations, uint32_t least_width) {
    static const ChannelSet sets[] = {SET_P, SET_P, SET_P, SET_RGB, SET_YUV};
    Trial *trial = malloc(sizeof *trial);
    REQUIRE(trial, "out of memory");
    memset(trial, 0, offsetof(Trial, tree));
    Random *random = &(Random){trial->seed = seed};
    make_inputs(trial, random, least_width);
    const pxl_frame *input = &trial->inputs[0];
    Tree *tree = &trial->tree;
    tree->set = RANDOM_ITEM(random, sets);
    tree->width = input->desc.width;
    tree->height = input->desc.height;
    const bool is_gray = family_of(input->desc.format) == PXL_FAMILY_GRAY;
    tree->white = tree->set == SET_P && is_gray ? white_of(input) : UINT8_MAX;
    tree->image_white = trial->image.data[0] ? white_of(&trial->image) : 0;
    tree_generate(tree, random, operations);
    trial->program = tree_print(tree, random);
    trial->output_format = output_format(tree, input->desc.format);
    trial->files[0] = (pxl_supplied_file){"program", NULL, trial->program, strlen(trial->program)};
    trial->files[1] = (pxl_supplied_file){"still", &trial->image};
    trial->options = (pxl_pipeline_options){
        .supplied = trial->files, .supplied_count = tree->image_white ? 2 : 1, .no_files = true};
    expect_all(trial, random);
    return trial;
}

void trial_free(Trial *trial) {
    for (uint32_t i = 0; i < TRIAL_FRAMES; i++) {
        frame_free(&trial->inputs[i]);
        frame_free(&trial->expected[i]);
    }
    frame_free(&trial->image);
    free(trial->program);
    free(trial);
}

static void fail_trial(const Trial *trial, const char *what) {
    const pxl_frame *input = &trial->inputs[0];
    (void)fprintf(stderr, "%s\n%s\n%s\n", trial->program, trial->stages[0], trial->stages[1]);
    ck_abort_msg("seed %" PRIu64 ", %s %ux%u, white %u: %s", trial->seed, name_of(input),
                 input->desc.width, input->desc.height, trial->tree.white, what);
}

void trial_require_ok(const Trial *trial, pxl_status status) {
    if (status != PXL_OK)
        fail_trial(trial, pxl_reason());
}

static void require_expected(const Trial *trial, uint32_t frame, const pxl_frame *output,
                             pxl_backend backend) {
    const pxl_frame *expected = &trial->expected[frame];
    const char *what = FORMATTED("seed %" PRIu64 ", frame %u with %s", trial->seed, frame,
                                 pxl_backend_name(backend));
    const pxl_family family = family_of(output->desc.format);
    if (output->desc.format != trial->output_format)
        fail_trial(trial, FORMATTED("the output is %s", name_of(output)));
    if (family == PXL_FAMILY_GRAY && white_of(output) != trial->tree.white)
        fail_trial(trial, FORMATTED("the output's white is %u", white_of(output)));
    if (family == PXL_FAMILY_GRAY) {
        for (uint32_t y = 0; y < output->desc.height; y++)
            for (uint32_t x = 0; x < output->desc.width; x++)
                if (sample_at(output, x, y) != sample_at(expected, x, y))
                    fail_trial(trial,
                               FORMATTED("%s: (%u, %u) is %u, not %u", what, x, y,
                                         sample_at(output, x, y), sample_at(expected, x, y)));
        return;
    }
    pxl_frame planar =
        family == PXL_FAMILY_YUV ? converted(output, PXL_FORMAT_I444) : (pxl_frame){0};
    const pxl_frame *got = family == PXL_FAMILY_YUV ? &planar : output;
    if (pxl_frame_hash(got) != pxl_frame_hash(expected))
        (void)fprintf(stderr, "%s\n%s\n%s\n", trial->program, trial->stages[0], trial->stages[1]);
    require_same_frames(expected, got, what);
    frame_free(&planar);
}

uint64_t trial_run(const Trial *trial, pxl_pipeline *pipeline, pxl_backend backend) {
    pxl_frame outputs[TRIAL_FRAMES];
    for (uint32_t i = 0; i < TRIAL_FRAMES; i++)
        outputs[i] = frame_guarded(*pxl_pipeline_output(pipeline), (Layout){.at_start = i < 2});
    allocations_watch(0);
    trial_require_ok(trial,
                     pxl_pipeline_run_batch(pipeline, trial->inputs, outputs, UPDATED_FRAME));
    trial_require_ok(trial, pxl_pipeline_update(pipeline, trial->stages[1]));
    trial_require_ok(trial,
                     pxl_pipeline_run_batch(pipeline, trial->inputs + UPDATED_FRAME,
                                            outputs + UPDATED_FRAME, TRIAL_FRAMES - UPDATED_FRAME));
    const uint64_t allocations = allocations_stop().calls;
    require_own_kernels(pipeline, backend, FORMATTED("seed %" PRIu64, trial->seed));
    bool has_run = false;
    pxl_step step;
    for (uint32_t i = 0; pxl_pipeline_step(pipeline, i, &step); i++)
        has_run |= strstr(step.kernel, "expr") && step.calls > 0;
    if (!has_run)
        fail_trial(trial, "no expr kernel ran");
    for (uint32_t i = 0; i < TRIAL_FRAMES; i++) {
        require_expected(trial, i, &outputs[i], backend);
        frame_free(&outputs[i]);
    }
    return allocations;
}
