/* One parameter's text to its value, and back to words for people. Independent of the locale. */
#pragma once

#include "ops/op.h"

/* Whether the parameter's value is its text alone. */
static inline bool px_is_text(const PxParam *param) {
    return param->kind >= PX_PARAM_PROGRAM;
}

/* `text` must outlive the value. */
pxl_status px_parse_value(const PxParam *param, const char *text, PxValue *value);
/* What the parameter allows, as in "3, 5 or 7". */
void px_describe_values(const PxParam *param, char *text, size_t bytes);
/* The characters between the numbers of a parameter's form, as in "x++". */
void px_form_separators(const PxParam *param, char separators[PX_MAX_NUMBERS]);
