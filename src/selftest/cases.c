#include "selftest/cases.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "plan/values.h"
#include "selftest/programs.h"

#define MADE_UP "made-up-"

/* The gray one has the size of the upright frame, as a mask must. */
static const struct {
    const char *name;
    pxl_format format;
} PICTURES[] = {{MADE_UP "gray", PXL_FORMAT_GRAY},
                {MADE_UP "rgba", PXL_FORMAT_RGBA},
                {MADE_UP "i420", PXL_FORMAT_I420}};

static PX_PRINTF(2, 3) void append(PxCase *to, const char *format, ...) {
    const size_t used = strlen(to->stages);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(to->stages + used, sizeof to->stages - used, format, arguments);
    va_end(arguments);
}

/* Deep and Bayer formats are most of the table, and have the fewest paths: they get fewer turns. */
static pxl_format any_format(PxRandom *random) {
    uint32_t count = 0;
    while (pxl_format_get((pxl_format)(count + 1)))
        count++;
    for (;;) {
        const pxl_format format = (pxl_format)(1 + px_random_below(random, count));
        const pxl_format_info *info = pxl_format_get(format);
        const bool common = info->depth <= 8 && info->family <= PXL_FAMILY_RGB;
        const uint32_t odds = info->family == PXL_FAMILY_BAYER ? 8 : 3;
        if (common || (info->family != PXL_FAMILY_TENSOR && px_random_below(random, odds) == 0))
            return format;
    }
}

/* Tiny, beside a vector block's edge, or anything up to `most`. */
static uint32_t any_side(PxRandom *random, uint32_t most) {
    const uint32_t kind = px_random_below(random, 4);
    if (kind == 0)
        return 1 + px_random_below(random, PX_MIN(most, 8U));
    if (kind > 1 || most < 16)
        return 1 + px_random_below(random, most);
    const uint32_t blocks = 1 + px_random_below(random, most / 16);
    return 16 * blocks - 1 + px_random_below(random, 3);
}

static uint32_t any_tag(PxRandom *random, uint32_t last, uint32_t odds) {
    return px_random_below(random, odds) == 0 ? 1 + px_random_below(random, last) : 0;
}

static void invent_input(PxRandom *random, pxl_desc *desc) {
    desc->format = any_format(random);
    const PxFormat *format = px_format(desc->format);
    const uint32_t least = format->info.family == PXL_FAMILY_BAYER ? 2 : 1;
    static const uint16_t boxes[][2] = {{150, 16}, {150, 16}, {150, 16}, {80, 16},
                                        {80, 16},  {20, 70},  {20, 140}, {1500, 4}};
    const uint16_t *box = boxes[px_random_below(random, PX_COUNT(boxes))];
    const uint32_t width = any_side(random, box[0]), height = any_side(random, box[1]);
    desc->width = PX_MAX(width, least);
    desc->height = PX_MAX(height, least);
    desc->matrix = (pxl_matrix)any_tag(random, PXL_MATRIX_709, 1);
    desc->range = (pxl_range)any_tag(random, PXL_RANGE_FULL, 2);
    desc->siting_x = (pxl_siting)any_tag(random, PXL_SITING_END, 2);
    desc->siting_y = (pxl_siting)any_tag(random, PXL_SITING_END, 2);
    desc->chroma = (pxl_chroma)any_tag(random, PXL_CHROMA_LINEAR, 2);
    desc->field = (pxl_field)any_tag(random, PXL_FIELD_SEQ_BOTTOM, 3);
    desc->orientation = any_tag(random, 8, 12);
    if (format->packing == PX_PACKING_WORDS && format->info.depth < 16)
        desc->shift = any_tag(random, 16U - format->info.depth, 2);
    if (format->info.depth > 8)
        desc->max_value = any_tag(random, (1U << format->info.depth) - 1, 4);
}

/* In thousandths. Besides the bounds it favours small values, which fit the frame and leave the
 * picture more than black and white. */
static int64_t any_number(PxRandom *random, const PxParam *param) {
    const double unit = param->step > 0 ? param->step : 0.001;
    const double steps = PX_MIN((param->max - param->min) / unit, 1e9);
    const uint32_t last = (uint32_t)px_floor(steps + 1e-6);
    const uint32_t zero = (uint32_t)px_floor(PX_MIN(PX_MAX(-param->min / unit, 0), steps));
    const uint32_t kind = px_random_below(random, 8);
    uint32_t step = kind == 0 ? 0 : last;
    if (kind == 2) {
        step = px_random_below(random, last + 1);
    } else if (kind > 2) {
        const uint32_t reach = param->step > 0 ? 2U << kind : 300 * kind;
        step = zero + px_random_below(random, PX_MIN(last - zero, reach) + 1);
    }
    const double thousandths = (param->min + step * unit) * 1000;
    return (int64_t)(thousandths + (thousandths < 0 ? -0.5 : 0.5));
}

static void append_numbers(PxRandom *random, const PxParam *param, PxCase *to) {
    char separators[PX_MAX_NUMBERS];
    px_form_separators(param, separators);
    const bool shortened = param->short_form != 0 && px_random_below(random, 2) == 0;
    const size_t count = shortened ? param->short_form : strlen(separators) + 1;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            append(to, "%c", separators[i - 1]);
        long long number = any_number(random, param);
        if (i > 0 && separators[i - 1] == '+' && px_random_below(random, 4) == 0)
            number = -number; /* a corner just outside the frame */
        if (number % 1000 == 0)
            append(to, "%lld", number / 1000);
        else /* a decimal point would follow the locale */
            append(to, "%llde-3", number);
    }
}

static void append_plain(PxRandom *random, const PxParam *param, PxCase *to) {
    uint32_t words = param->words != NULL;
    for (const char *letter = param->words; letter && *letter != '\0'; letter++)
        words += *letter == '|';
    if (!param->words || (param->max > param->min && px_random_below(random, 2) == 0)) {
        append_numbers(random, param, to);
        return;
    }
    const char *word = param->words;
    for (uint32_t skipped = px_random_below(random, words); skipped > 0; skipped--)
        word += strcspn(word, "|") + 1;
    append(to, "%.*s", (int)strcspn(word, "|"), word);
}

/* Most lie in the input. */
static void append_boxes(PxRandom *random, PxCase *to) {
    for (uint32_t left = px_random_below(random, 4); left > 0; left--) {
        const int32_t out = px_random_below(random, 8) == 0 ? 3 : 0;
        const uint32_t x = px_random_below(random, to->input.width);
        const uint32_t y = px_random_below(random, to->input.height);
        const uint32_t width = 1 + px_random_below(random, to->input.width - x);
        const uint32_t height = 1 + px_random_below(random, to->input.height - y);
        append(to, "%ux%u%+d%+d%s", width, height, (int32_t)x - out, (int32_t)y + out,
               left > 1 ? "/" : "");
    }
}

static void append_stage(PxRandom *random, const PxOp *op, PxCase *to) {
    append(to, "%s%s", to->stages[0] ? "," : "", op->name);
    if (op->invent) {
        char numbers[160];
        op->invent(random, &to->input, numbers, sizeof numbers);
        append(to, "%s", numbers);
    }
    for (const PxParam *param = op->params; param && param < op->params + op->param_count;
         param++) {
        if (op->invent && param->max > param->min)
            continue;
        if (param > op->params && op->params->kind == PX_PARAM_PROGRAM) /* it brings its own keys */
            continue;
        if (param->fallback && px_random_below(random, param == op->params ? 8 : 2) == 0)
            continue;
        if (param->kind == PX_PARAM_FILE) /* what such a file must hold is its stage's secret */
            continue;
        append(to, ":%s=", param->name);
        if (param->kind == PX_PARAM_FORMAT)
            append(to, "%s", pxl_format_get(any_format(random))->name);
        else if (param->kind == PX_PARAM_COLOUR)
            append(to, "%06x", px_random_below(random, 1 << 24));
        else if (param->kind == PX_PARAM_BOXES)
            append_boxes(random, to);
        else if (param->kind == PX_PARAM_PROGRAM)
            append(to, "%s", px_invent_program(random, PICTURES[0].name).text);
        else if (param->kind == PX_PARAM_WEIGHTS)
            append(to, "%s", px_invent_weights(random).text);
        else if (param->kind == PX_PARAM_STILL)
            append(to, "%s", PICTURES[px_random_below(random, PX_COUNT(PICTURES))].name);
        else if (param->kind == PX_PARAM_TEXT) /* the year is the same in every time zone */
            append(to, "'%%Y, Ag~%u'", px_random_below(random, 1000));
        else
            append_plain(random, param, to);
    }
}

static pxl_format everyday_format(PxRandom *random) {
    for (;;) {
        const pxl_format format = any_format(random);
        const pxl_format_info *info = pxl_format_get(format);
        if (format == PXL_FORMAT_GRAY16 || (info->depth <= 8 && info->family <= PXL_FAMILY_RGB))
            return format;
    }
}

#define ANY_OF(random, array) ((array)[px_random_below(random, PX_COUNT(array))])

void px_invent_everyday_case(PxRandom *random, PxCase *invented) {
    static const uint8_t ratios[][2] = {{2, 1}, {2, 1}, {4, 1}, {4, 1}, {3, 1}, {3, 2}, {4, 3},
                                        {8, 3}, {5, 1}, {1, 2}, {1, 3}, {2, 3}, {1, 4}};
    static const char *const filters[] = {"smooth", "bilinear", "area", "nearest"};
    static const char *const moves[] = {"flip=h",     "flip=v",     "rotate=90",
                                        "rotate=180", "rotate=270", "gamma=2"};
    *invented = (PxCase){.seed = px_random_below(random, UINT32_MAX)};
    const uint8_t *ratio = ANY_OF(random, ratios);
    const bool resizes = px_random_below(random, 2) == 0;
    const uint32_t unit = px_random_below(random, 4) == 0 ? 1 : 2;
    const uint32_t largest = PX_MAX(ratio[0], ratio[1]);
    const uint32_t across = unit * (1 + px_random_below(random, 160 / largest));
    const uint32_t down = unit * (1 + px_random_below(random, 12 / largest));
    pxl_desc *input = &invented->input;
    *input = (pxl_desc){everyday_format(random), across * ratio[0], down * ratio[0]};
    if (px_random_below(random, 6) == 0) {
        const uint32_t left = px_random_below(random, 7);
        append(invented, "crop=%ux%u+%u+2,", input->width, input->height, left);
        input->width += 6;
        input->height += 2;
    }
    if (px_random_below(random, resizes ? 6 : 2) == 0)
        append(invented, "%s,", ANY_OF(random, moves));
    if (resizes)
        append(invented, "resize=%ux%u:filter=%s,", across * ratio[1], down * ratio[1],
               ANY_OF(random, filters));
    if (px_random_below(random, 5) == 0)
        append(invented, "%s,", ANY_OF(random, moves));
    const bool converts = px_random_below(random, resizes ? 4 : 2) == 0;
    append(invented, "format=%s",
           pxl_format_get(converts ? everyday_format(random) : input->format)->name);
}

void px_invent_case(PxRandom *random, const PxOp *first, uint32_t count, PxCase *invented) {
    uint32_t ops = 0;
    while (px_op(ops))
        ops++;
    *invented = (PxCase){.seed = px_random_below(random, UINT32_MAX)};
    invent_input(random, &invented->input);
    for (uint32_t i = 0; i < count; i++)
        append_stage(random, i == 0 && first ? first : px_op(px_random_below(random, ops)),
                     invented);
}

void px_supply_case(const PxCase *given, PxCaseFiles *files, pxl_pipeline_options *options) {
    options->no_files = true;
    if (!strstr(given->stages, MADE_UP))
        return;
    PxRandom random = {given->seed};
    for (size_t i = 0; i < sizeof files->pixels; i++) /* a third are 0 or 255, as alpha often is */
        files->pixels[i] = (uint8_t)px_clamp((int32_t)px_random_below(&random, 384) - 64, 0, 255);
    const pxl_desc *frame = &given->input;
    const bool turned = frame->orientation >= 5;
    for (size_t i = 0; i < PX_COUNT(PICTURES); i++) {
        pxl_desc desc = {PICTURES[i].format, any_side(&random, 80), any_side(&random, 16)};
        if (desc.format == PXL_FORMAT_GRAY &&
            (uint64_t)frame->width * frame->height <= sizeof files->pixels) {
            desc.width = turned ? frame->height : frame->width;
            desc.height = turned ? frame->width : frame->height;
        }
        (void)pxl_frame_wrap(&files->pictures[i], &desc, files->pixels, 0, 0, NULL);
        files->files[i] = (pxl_supplied_file){PICTURES[i].name, &files->pictures[i]};
    }
    options->supplied = files->files;
    options->supplied_count = PX_COUNT(PICTURES);
}
