#include "plan/parser.h"

#include <string.h>

#include "base/names.h"
#include "plan/equivalents.h"
#include "plan/tokens.h"
#include "plan/values.h"

static const PxOp *op_named(const char *name) {
    uint32_t i = 0;
    while (px_op(i) && !px_same_name(name, px_op(i)->name))
        i++;
    return px_op(i);
}

static pxl_status find_op(const char *name, const PxOp **op) {
    if (*name == '\0')
        return px_fail(PXL_ERROR_USAGE, "a stage has no name; look for a stray comma");
    *op = op_named(name);
    if (*op)
        return PXL_OK;
    const char *equivalent = px_equivalent_of(name);
    if (equivalent)
        return px_fail(PXL_ERROR_USAGE, "unknown stage '%s'; %s", name, equivalent);
    PxGuess guess = {.typed = name, .most_edits = strlen(name) < 6 ? 1 : 2};
    for (uint32_t i = 0; px_op(i); i++)
        px_guess_offer(&guess, px_op(i)->name);
    return px_fail(PXL_ERROR_USAGE, "unknown stage '%s'; %s", name,
                   px_guess_advice(&guess, "'pixlane list stages' names them"));
}

/* A value without a key belongs to the first parameter. A free key gets param_count. */
static pxl_status find_param(const PxOp *op, const char *key, uint32_t *index) {
    if (op->param_count == 0)
        return px_fail(PXL_ERROR_USAGE, "it takes no value");
    PxGuess guess = {.typed = key};
    for (*index = 0; *index < op->param_count; ++*index) {
        if (!key || px_same_name(key, op->params[*index].name))
            return PXL_OK;
        px_guess_offer(&guess, op->params[*index].name);
    }
    if (op->traits & PX_TAKES_FREE_KEYS)
        return PXL_OK;
    return px_fail(PXL_ERROR_USAGE, "unknown key '%s'; %s", key,
                   px_guess_advice(&guess, "'pixlane list stages' names them"));
}

static pxl_status add_free_key(const PxArgument *argument, PxValue *free_values) {
    uint32_t count = 0;
    while (free_values[count].present)
        count++;
    if (count == PX_MAX_FREE_KEYS)
        return px_fail(PXL_ERROR_USAGE, "%s is past the limit of %d parameters", argument->key,
                       PX_MAX_FREE_KEYS);
    free_values[count] = (PxValue){true, .text = argument->value, .key = argument->key};
    return PXL_OK;
}

static pxl_status read_values(const PxOp *op, const PxTokens *tokens, PxValue *values) {
    for (uint32_t i = 0; i < tokens->count; i++) {
        const PxArgument *argument = &tokens->argument[i];
        uint32_t index = 0;
        PX_TRY(find_param(op, argument->key, &index));
        if (index == op->param_count) {
            PX_TRY(add_free_key(argument, values + index));
            continue;
        }
        if (values[index].present && op->params[index].kind == PX_PARAM_PROGRAM)
            return px_fail(PXL_ERROR_USAGE,
                           "':%.40s' is not part of the program, since no '?' comes before it; a "
                           "parameter is written :name=NUMBER",
                           argument->value);
        if (values[index].present && op->params[index].kind == PX_PARAM_TEXT)
            return px_fail(PXL_ERROR_USAGE,
                           "':' ends the %s; quote it, and protect the quotes from the shell: "
                           "\"%s='a:b'\"",
                           op->params[index].name, op->name);
        if (values[index].present)
            return px_fail(PXL_ERROR_USAGE,
                           "%s is given twice; further values need a key, as in :key=value",
                           op->params[index].name);
        PX_TRY(px_parse_value(&op->params[index], argument->value, &values[index]));
    }
    for (uint32_t i = 0; i < op->param_count; i++) {
        const PxParam *param = &op->params[i];
        if (values[i].present)
            continue;
        values[i].word = -1;
        if (!param->fallback) {
            char allowed[sizeof((pxl_parameter_info *)NULL)->values];
            px_describe_values(param, allowed, sizeof allowed);
            return px_fail(PXL_ERROR_USAGE, "a value is missing; write %s=VALUE with %s", op->name,
                           allowed);
        }
        if (param->fallback[0] != '\0')
            PX_TRY(px_parse_value(param, param->fallback, &values[i]));
    }
    return op->check ? op->check(values) : PXL_OK;
}

static pxl_status read_stage(PxArena *arena, const char **text, char **room, PxStage *stage) {
    PxTokens *tokens = PX_NEW(arena, PxTokens, 1);
    if (!tokens)
        return px_out_of_memory();
    stage->start = *text;
    PX_TRY(px_read_name(text, room, tokens));
    const PxOp *named = op_named(tokens->name);
    const bool has_program = named && named->params && named->params->kind == PX_PARAM_PROGRAM;
    PX_TRY(px_read_arguments(text, room, has_program ? named->params->name : NULL, tokens));
    PX_TRY(px_translate_ffmpeg(tokens));
    PX_TRY(find_op(tokens->name, &stage->op));
    const uint32_t free_values = stage->op->traits & PX_TAKES_FREE_KEYS ? PX_MAX_FREE_KEYS + 1 : 0;
    stage->values = PX_NEW(arena, PxValue, stage->op->param_count + free_values);
    if (!stage->values)
        return px_out_of_memory();
    stage->note = tokens->note;
    stage->formula = tokens->formula.part[PX_WIDTH] ? &tokens->formula : NULL;
    pxl_status status = read_values(stage->op, tokens, stage->values);
    if (status == PXL_OK && stage->formula) {
        stage->values->text = "w:h"; /* nothing may spell the stage anew from its stand-in size */
        status = px_formula_check(stage->formula);
    }
    return status == PXL_OK ? PXL_OK : px_fail_in(status, stage->op->name);
}

pxl_status px_parse_chain(PxArena *arena, const char *text, PxChain *chain) {
    chain->count = 0;
    if (!text || text[strspn(text, " \t\r\n")] == '\0')
        return PXL_OK;
    char *room = px_arena_string(arena, text);
    if (!room)
        return px_out_of_memory();
    do {
        if (chain->count == PXL_MAX_STAGES)
            return px_fail(PXL_ERROR_USAGE, "the chain is past the limit of %d stages",
                           PXL_MAX_STAGES);
        PX_TRY(read_stage(arena, &text, &room, &chain->stage[chain->count++]));
    } while (*text++ == ',');
    return PXL_OK;
}

static bool same_value(const PxParam *param, const PxValue *a, const PxValue *b) {
    if (!a->present || !b->present)
        return a->present == b->present;
    if (param->kind == PX_PARAM_BOXES)
        return strcmp(a->text, b->text) == 0;
    if (a->file || b->file)
        return a->file && b->file && strcmp(a->file, b->file) == 0;
    bool same = a->word == b->word && a->count == b->count && a->format == b->format &&
                a->format_range == b->format_range &&
                (!px_is_text(param) || strcmp(a->text, b->text) == 0);
    for (uint32_t i = 0; same && i < a->count; i++)
        same = a->number[i] == b->number[i];
    return same;
}

static bool same_free_keys(const PxValue *a, const PxValue *b) {
    for (; a->present && b->present; a++, b++)
        if (strcmp(a->key, b->key) != 0 || strcmp(a->text, b->text) != 0)
            return false;
    return a->present == b->present;
}

static bool same_stage(const PxStage *a, const PxStage *b) {
    bool same =
        a->op == b->op && (a->formula && b->formula ? px_same_formula(a->formula, b->formula)
                                                    : a->formula == b->formula);
    for (uint32_t i = 0; same && i < a->op->param_count; i++)
        same = same_value(&a->op->params[i], &a->values[i], &b->values[i]);
    if (same && (a->op->traits & PX_TAKES_FREE_KEYS))
        same = same_free_keys(a->values + a->op->param_count, b->values + a->op->param_count);
    return same;
}

uint32_t px_common_stages(const PxChain *a, const PxChain *b) {
    uint32_t count = 0;
    while (count < PX_MIN(a->count, b->count) && same_stage(&a->stage[count], &b->stage[count]))
        count++;
    return count;
}
