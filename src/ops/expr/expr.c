/* The expr stage: its program, from the stage text or a file, and its parameters. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "graph/files.h"
#include "ops/expr/nodes.h"
#include "ops/op.h"

enum { PROGRAM, IMAGE, PARAMS };

static const PxParam params[] = {
    [PROGRAM] = {"program", "what to compute for each pixel; any other key is a name in it",
                 .kind = PX_PARAM_PROGRAM, .most_bytes = PX_EXPR_MAX_TEXT},
    [IMAGE] = {"image", "a gray picture of the frame's size, which the program can read", "",
               .kind = PX_PARAM_STILL},
};

static pxl_status read_parameter(const PxValue *given, PxExprParameter *parameter) {
    const char *text = given->text;
    char *end = NULL;
    errno = 0;
    const long long number = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
    if (*end == '.')
        return px_fail(PXL_ERROR_USAGE,
                       "%s=%s has a decimal point, and numbers are whole; give it in hundredths, "
                       "say, and write v * %s / 100 in the program",
                       given->key, text, given->key);
    if (end == text || *end != '\0' || errno != 0 || number < INT32_MIN || number > INT32_MAX)
        return px_fail(PXL_ERROR_USAGE,
                       "%s cannot be '%s'; a parameter is a whole number within 32 signed bits, "
                       "and a formula belongs in the program, after a ;",
                       given->key, text);
    *parameter = (PxExprParameter){given->key, (int32_t)number};
    return PXL_OK;
}

static pxl_status read_stage(const PxValue *values, PxExprStage *stage) {
    _Static_assert((int)PX_MAX_FREE_KEYS == PX_EXPR_MAX_PARAMETERS, "each free key is a parameter");
    *stage = (PxExprStage){values[PROGRAM].text, values[IMAGE].file};
    for (const PxValue *given = values + PARAMS; given->present; given++)
        PX_TRY(read_parameter(given, &stage->parameters[stage->parameter_count++]));
    if (strlen(stage->text) > PX_EXPR_MAX_TEXT)
        return px_fail(
            PXL_ERROR_USAGE,
            "the program is past the limit of %d KiB of text; split it into several stages",
            PX_EXPR_MAX_TEXT / 1024);
    return PXL_OK;
}

static pxl_status check(const PxValue *values) {
    PxExprStage stage;
    PX_TRY(read_stage(values, &stage));
    if (values[PROGRAM].file)
        return PXL_OK;
    PxArena arena = {0};
    PxProgram program;
    const pxl_status status =
        px_expr_parse(&arena, stage.text, stage.parameters, stage.parameter_count, &program);
    px_arena_free(&arena);
    const char *dot = strrchr(stage.text, '.');
    if (status == PXL_ERROR_USAGE && dot && strcmp(dot, ".px") == 0)
        return px_fail(status, "to read the program from a file, write expr=@%s", stage.text);
    return status;
}

static pxl_status read_program(PxGraph *graph, const char *path, const char **text) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    PxTable file;
    PX_TRY(px_graph_file(graph, path, PX_EXPR_MAX_TEXT, &file));
    *text = file.data;
    if (strlen(*text) != file.bytes)
        return px_fail(PXL_ERROR_USAGE,
                       "%s has zero bytes in it, as UTF-16 or a picture does; save the program as "
                       "UTF-8 text",
                       path);
    if (strncmp(*text, byte_order_mark, strlen(byte_order_mark)) == 0)
        *text += strlen(byte_order_mark);
    return PXL_OK;
}

static pxl_status plan(PxGraph *graph, PxPicture *picture, const PxValue *values) {
    PxExprStage stage;
    const char *path = values[PROGRAM].file;
    PX_TRY(read_stage(values, &stage));
    if (path)
        PX_TRY(read_program(graph, path, &stage.text));
    const pxl_status status = px_expr_plan(graph, picture, &stage);
    return status == PXL_OK || !path ? status : px_fail_in(status, path);
}

const PxOp px_expr_op = {"expr",
                         "Your own whole-number computation for each pixel",
                         params,
                         PX_COUNT(params),
                         PX_TAKES_DEEP | PX_TAKES_FREE_KEYS,
                         plan,
                         .check = check};
