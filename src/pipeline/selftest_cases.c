#include "pipeline/selftest_cases.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "graph/values.h"

static PX_PRINTF(2, 3) void append(PxCase *to, const char *format, ...) {
    const size_t used = strlen(to->stages);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(to->stages + used, sizeof to->stages - used, format, arguments);
    va_end(arguments);
}

/* Deep and Bayer formats are most of the table, and have the fewest paths: they get fewer turns. */
static pxl_format any_format(PxDice *dice) {
    uint32_t count = 0;
    while (pxl_format_get((pxl_format)(count + 1)))
        count++;
    for (;;) {
        const pxl_format format = (pxl_format)(1 + px_roll(dice, count));
        const pxl_format_info *info = pxl_format_get(format);
        const bool common = info->depth <= 8 && info->family <= PXL_FAMILY_RGB;
        const uint32_t odds = info->family == PXL_FAMILY_BAYER ? 6 : 2;
        if (common || (info->family != PXL_FAMILY_TENSOR && px_roll(dice, odds) == 0))
            return format;
    }
}

/* Tiny, beside a vector block's edge, or anything up to `most`. */
static uint32_t any_side(PxDice *dice, uint32_t most) {
    const uint32_t kind = px_roll(dice, 4);
    if (kind == 0)
        return 1 + px_roll(dice, PX_MIN(most, 8U));
    if (kind > 1 || most < 16)
        return 1 + px_roll(dice, most);
    const uint32_t blocks = 1 + px_roll(dice, most / 16);
    return 16 * blocks - 1 + px_roll(dice, 3);
}

static uint32_t any_tag(PxDice *dice, uint32_t last, uint32_t odds) {
    return px_roll(dice, odds) == 0 ? 1 + px_roll(dice, last) : 0;
}

static void invent_input(PxDice *dice, pxl_desc *desc) {
    desc->format = any_format(dice);
    const PxFormat *format = px_format(desc->format);
    const uint32_t least = format->info.family == PXL_FAMILY_BAYER ? 2 : 1;
    static const uint16_t boxes[][2] = {{150, 16}, {150, 16}, {150, 16}, {80, 16},
                                        {80, 16},  {20, 70},  {20, 140}, {1500, 4}};
    const uint16_t *box = boxes[px_roll(dice, PX_COUNT(boxes))];
    const uint32_t width = any_side(dice, box[0]), height = any_side(dice, box[1]);
    desc->width = PX_MAX(width, least);
    desc->height = PX_MAX(height, least);
    desc->matrix = (pxl_matrix)any_tag(dice, PXL_MATRIX_709, 1);
    desc->range = (pxl_range)any_tag(dice, PXL_RANGE_FULL, 2);
    desc->siting_x = (pxl_siting)any_tag(dice, PXL_SITING_END, 2);
    desc->siting_y = (pxl_siting)any_tag(dice, PXL_SITING_END, 2);
    desc->chroma = (pxl_chroma)any_tag(dice, PXL_CHROMA_LINEAR, 2);
    desc->field = (pxl_field)any_tag(dice, PXL_FIELD_SEQ_BOTTOM, 3);
    desc->orientation = any_tag(dice, 8, 12);
    if (format->packing == PX_PACKING_WORDS && format->info.depth < 16)
        desc->shift = any_tag(dice, 16U - format->info.depth, 2);
    if (format->info.depth > 8)
        desc->max_value = any_tag(dice, (1U << format->info.depth) - 1, 4);
}

/* In thousandths. Besides the bounds it favours small values, which fit the frame and leave the
 * picture more than black and white. */
static int64_t any_number(PxDice *dice, const PxParam *param) {
    const double unit = param->step > 0 ? param->step : 0.001;
    const double steps = PX_MIN((param->max - param->min) / unit, 1e9);
    const uint32_t last = (uint32_t)px_floor(steps + 1e-6);
    const uint32_t zero = (uint32_t)px_floor(PX_MIN(PX_MAX(-param->min / unit, 0), steps));
    const uint32_t kind = px_roll(dice, 8);
    uint32_t step = kind == 0 ? 0 : last;
    if (kind == 2) {
        step = px_roll(dice, last + 1);
    } else if (kind > 2) {
        const uint32_t reach = param->step > 0 ? 2U << kind : 300 * kind;
        step = zero + px_roll(dice, PX_MIN(last - zero, reach) + 1);
    }
    const double thousandths = (param->min + step * unit) * 1000;
    return (int64_t)(thousandths + (thousandths < 0 ? -0.5 : 0.5));
}

static void append_numbers(PxDice *dice, const PxParam *param, PxCase *to) {
    char separators[PX_MAX_NUMBERS];
    px_form_separators(param, separators);
    const bool shortened = param->short_form != 0 && px_roll(dice, 2) == 0;
    const size_t count = shortened ? param->short_form : strlen(separators) + 1;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            append(to, "%c", separators[i - 1]);
        const long long number = any_number(dice, param);
        if (number % 1000 == 0)
            append(to, "%lld", number / 1000);
        else /* a decimal point would follow the locale */
            append(to, "%llde-3", number);
    }
}

static void append_plain(PxDice *dice, const PxParam *param, PxCase *to) {
    uint32_t words = param->words != NULL;
    for (const char *letter = param->words; letter && *letter != '\0'; letter++)
        words += *letter == '|';
    if (!param->words || (param->max > param->min && px_roll(dice, 2) == 0)) {
        append_numbers(dice, param, to);
        return;
    }
    const char *word = param->words;
    for (uint32_t skipped = px_roll(dice, words); skipped > 0; skipped--)
        word += strcspn(word, "|") + 1;
    append(to, "%.*s", (int)strcspn(word, "|"), word);
}

static void append_stage(PxDice *dice, const PxOp *op, PxCase *to) {
    append(to, "%s%s", to->stages[0] ? "," : "", op->name);
    for (const PxParam *param = op->params; param && param < op->params + op->param_count;
         param++) {
        if (param->fallback && px_roll(dice, param == op->params ? 8 : 2) == 0)
            continue;
        append(to, ":%s=", param->name);
        if (param->kind == PX_PARAM_FORMAT)
            append(to, "%s", pxl_format_get(any_format(dice))->name);
        else if (param->kind == PX_PARAM_COLOUR)
            append(to, "%06x", px_roll(dice, 1 << 24));
        else if (param->kind == PX_PARAM_TEXT) /* the year is the same in every time zone */
            append(to, "'%%Y, Ag~%u'", px_roll(dice, 1000));
        else
            append_plain(dice, param, to);
    }
}

void px_invent_case(PxDice *dice, const PxOp *first, uint32_t count, PxCase *invented) {
    uint32_t ops = 0;
    while (px_op(ops))
        ops++;
    *invented = (PxCase){.seed = px_roll(dice, UINT32_MAX)};
    invent_input(dice, &invented->input);
    for (uint32_t i = 0; i < count; i++)
        append_stage(dice, i == 0 && first ? first : px_op(px_roll(dice, ops)), invented);
}
