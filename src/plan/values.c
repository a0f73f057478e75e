#include "plan/values.h"

#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/names.h"
#include "ops/box/box_list.h"

void px_form_separators(const PxParam *param, char separators[PX_MAX_NUMBERS]) {
    size_t count = 0;
    for (const char *letter = param->form; letter && *letter != '\0'; letter++)
        if (strchr("x+/", *letter) && count < PX_MAX_NUMBERS - 1)
            separators[count++] = *letter;
    separators[count] = '\0';
}

static bool is_allowed(const PxParam *param, double number) {
    if (number < param->min || number > param->max)
        return false;
    const double steps = param->step > 0 ? (number - param->min) / param->step : 0;
    return px_abs(steps - px_round(steps)) <= 0;
}

static bool parse_numbers(const PxParam *param, const char *text, PxValue *value) {
    char separators[PX_MAX_NUMBERS];
    px_form_separators(param, separators);
    for (;;) {
        double *number = &value->number[value->count];
        text += strspn(text, " ");
        if (!px_read_decimal(&text, number) || !is_allowed(param, *number))
            return false;
        text += strspn(text, " ");
        const char separator = separators[value->count++];
        if (*text == '\0')
            return separator == '\0' || value->count == param->short_form ||
                   param->short_form == PX_ANY_COUNT;
        if (separator == '+' && *text == '-') /* the sign of an offset stands for the + */
            continue;
        if (*text != separator && !(*text == 'X' && separator == 'x'))
            return false;
        text++;
    }
}

static bool parse_colour(const char *text, PxValue *value) {
    static const char digits[] = "0123456789abcdefABCDEF";
    if (strncmp(text, "0x", 2) == 0)
        text += 2;
    else if (*text == '#')
        text++;
    if (strlen(text) != 6 || strspn(text, digits) != 6)
        return false;
    for (size_t i = 0; i < 6; i++) {
        const size_t digit = (size_t)(strchr(digits, text[i]) - digits);
        value->number[i / 2] = value->number[i / 2] * 16 + (double)(digit < 16 ? digit : digit - 6);
    }
    value->count = 3;
    return true;
}

enum { MOST_WORDS = 8, WORD_BYTES = 16 };
typedef char Words[MOST_WORDS][WORD_BYTES];

static int32_t split_words(const PxParam *param, Words words) {
    int32_t count = 0;
    for (const char *rest = param->words; rest && *rest != '\0' && count < MOST_WORDS;) {
        const size_t length = strcspn(rest, "|");
        (void)snprintf(words[count++], WORD_BYTES, "%.*s", (int)length, rest);
        rest += length + (rest[length] == '|');
    }
    return count;
}

static void append(char *text, size_t bytes, const char *more) {
    const size_t used = strlen(text);
    (void)snprintf(text + used, bytes - used, "%s", more);
}

/* printf would follow the locale's decimal point. */
static void append_number(char *text, size_t bytes, double number) {
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%g", number);
    char *comma = strchr(digits, ',');
    if (comma)
        *comma = '.';
    append(text, bytes, digits);
}

static void describe_numbers(const PxParam *param, char *text, size_t bytes) {
    if (param->form) {
        append(text, bytes, param->form);
        append(text, bytes, ", each ");
    }
    append_number(text, bytes, param->min);
    const int32_t steps = param->step > 1 ? px_round((param->max - param->min) / param->step) : 0;
    for (int32_t i = 1; i < steps; i++) {
        append(text, bytes, ", ");
        append_number(text, bytes, param->min + i * param->step);
    }
    append(text, bytes, steps > 0 ? " or " : " to ");
    append_number(text, bytes, param->max);
    if (steps == 0 && param->step > 0)
        append(text, bytes, ", whole");
}

void px_describe_values(const PxParam *param, char *text, size_t bytes) {
    static const char *const by_kind[] = {[PX_PARAM_PLAIN] = "",
                                          [PX_PARAM_FORMAT] = "a pixel format",
                                          [PX_PARAM_COLOUR] = "RRGGBB",
                                          [PX_PARAM_BOXES] = "WxH+X+Y/WxH+X+Y..., or none",
                                          [PX_PARAM_STILL] = "a picture file",
                                          [PX_PARAM_FILE] = "a file",
                                          [PX_PARAM_PROGRAM] = "a program",
                                          [PX_PARAM_WEIGHTS] = "W/W/..., 9, 25 or 49 whole numbers",
                                          [PX_PARAM_TEXT] = "text"};
    (void)snprintf(text, bytes, "%s", by_kind[param->kind]);
    Words words;
    const int32_t count = split_words(param, words);
    const bool numbers = param->max > param->min;
    for (int32_t i = 0; i < count; i++) {
        append(text, bytes, words[i]);
        const int32_t left = count - 1 - i + numbers;
        if (left > 0)
            append(text, bytes, left == 1 ? " or " : ", ");
    }
    if (numbers)
        describe_numbers(param, text, bytes);
    if (param->most_bytes > 0 && param->kind != PX_PARAM_FILE)
        append(text, bytes, ", or @FILE");
}

pxl_status px_parse_value(const PxParam *param, const char *text, PxValue *value) {
    *value = (PxValue){.present = true, .word = -1, .text = text};
    if (param->kind == PX_PARAM_STILL || param->kind == PX_PARAM_FILE ||
        (param->most_bytes > 0 && *text == '@')) {
        value->file = text + (*text == '@');
        return *value->file != '\0'
                   ? PXL_OK
                   : px_fail(PXL_ERROR_USAGE, "%s needs the name of a file", param->name);
    }
    if (param->kind == PX_PARAM_BOXES)
        return px_read_box_list(text, NULL, &value->count);
    if (param->kind == PX_PARAM_FORMAT)
        return pxl_format_parse(text, &value->format, &value->format_range);
    if (px_is_text(param) || (param->kind == PX_PARAM_COLOUR && parse_colour(text, value)))
        return PXL_OK;

    PxGuess guess = {.typed = text};
    Words words;
    for (int32_t i = 0, count = split_words(param, words); i < count; i++) {
        if (px_same_name(text, words[i])) {
            value->word = i;
            return PXL_OK;
        }
        px_guess_offer(&guess, words[i]);
    }
    if (param->max > param->min && parse_numbers(param, text, value))
        return PXL_OK;

    char allowed[sizeof((pxl_parameter_info *)NULL)->values];
    px_describe_values(param, allowed, sizeof allowed);
    return px_fail(PXL_ERROR_USAGE, "%s cannot be '%s'; it takes %s%s%s", param->name, text,
                   allowed, guess.best ? "; " : "", px_guess_advice(&guess, ""));
}
