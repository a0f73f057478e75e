#include "probe/arguments.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/maths.h"

enum { GUESSED_ITEM_BYTES = 16 };

static const char *const kind_names[] = {"in", "out", "inout", "local", "int", "float"};

/* ---- Parsing ---- */

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* A product such as 640x480x4, which may end in K or M. */
static pxl_status parse_bytes(const char *text, size_t *bytes) {
    double product = 1;
    char *end = NULL;
    for (const char *at = text; is_digit(*at); at = end + 1) {
        product *= (double)strtoull(at, &end, 10);
        product = PX_MIN(product, 2.0 * PXL_MAX_KERNEL_BUFFER_BYTES);
        if (*end != 'x')
            break;
    }
    if (end && (*end == 'K' || *end == 'M'))
        product *= *end++ == 'K' ? 1 << 10 : 1 << 20;
    if (!end || *end != '\0' || product < 1)
        return px_fail(PXL_ERROR_USAGE, "the size must be a number of bytes from 1 up, such as "
                                        "20000, 100x200x4 or 64K");
    if (product > PXL_MAX_KERNEL_BUFFER_BYTES)
        return px_fail(PXL_ERROR_LIMIT, "it is past the limit of %d MiB",
                       PXL_MAX_KERNEL_BUFFER_BYTES >> 20);
    *bytes = (size_t)product;
    return PXL_OK;
}

static pxl_status parse_whole(const char *text, int64_t *whole) {
    const char *digits = text + (*text == '-' || *text == '+');
    char *end = NULL;
    errno = 0;
    *whole = strtoll(text, &end, digits[0] == '0' && digits[1] == 'x' ? 16 : 10);
    if (!is_digit(*digits) || *end != '\0' || errno != 0)
        return px_fail(PXL_ERROR_USAGE, "int takes a whole number, such as int:100");
    return PXL_OK;
}

/* The application's locale may have a decimal comma. */
static pxl_status parse_real(const char *text, double *real) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return px_out_of_memory();
    char *end = NULL;
    *real = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || strcmp(end, *end == 'f' ? "f" : "") != 0 || !(px_abs(*real) <= FLT_MAX))
        return px_fail(PXL_ERROR_USAGE, "float takes a finite number, such as float:0.5");
    return PXL_OK;
}

pxl_status px_parse_argument(const char *text, PxArgument *argument) {
    *argument = (PxArgument){0};
    (void)snprintf(argument->text, sizeof argument->text, "%s", text);
    const size_t length = strcspn(text, ":");
    size_t kind = 0;
    while (kind < PX_COUNT(kind_names) &&
           (strlen(kind_names[kind]) != length || strncmp(kind_names[kind], text, length) != 0))
        kind++;
    if (kind == PX_COUNT(kind_names) || text[length] != ':')
        return px_fail(PXL_ERROR_USAGE, "an argument is in:BYTES, in:@FILE, out:BYTES, "
                                        "inout:BYTES, inout:@FILE, local:BYTES, int:N or float:X");
    argument->kind = (PxArgumentKind)kind;
    const char *value = text + length + 1;
    if (kind == PX_ARGUMENT_INT)
        return parse_whole(value, &argument->whole);
    if (kind == PX_ARGUMENT_FLOAT)
        return parse_real(value, &argument->real);
    if (*value != '@' || (kind != PX_ARGUMENT_IN && kind != PX_ARGUMENT_INOUT))
        return parse_bytes(value, &argument->bytes);
    argument->path = value + 1;
    return PXL_OK;
}

pxl_status px_blame_argument(pxl_status status, const PxArguments *arguments, uint32_t index) {
    return px_fail(status, "argument %u (%s%s): %s", index + 1, arguments->argument[index].text,
                   arguments->guessed ? ", since none was given" : "", pxl_reason());
}

/* ---- Against the parameters ---- */

static bool is_read_only(const PxParameter *parameter) {
    return parameter->kind == PX_PARAMETER_CONSTANT ||
           (parameter->kind == PX_PARAMETER_GLOBAL && parameter->is_const);
}

static pxl_status add_guess(PxArguments *arguments, PxArgumentKind kind, uint64_t number) {
    char text[32];
    const uint32_t index = arguments->count++;
    (void)snprintf(text, sizeof text, "%s:%" PRIu64, kind_names[kind], number);
    const pxl_status status = px_parse_argument(text, &arguments->argument[index]);
    return status == PXL_OK ? PXL_OK : px_blame_argument(status, arguments, index);
}

pxl_status px_guess_arguments(const PxSignature *signature, const uint32_t global[3],
                              PxArguments *arguments) {
    const PxParameter *parameter = signature->parameter;
    const uint64_t bytes =
        (uint64_t)GUESSED_ITEM_BYTES * global[0] * PX_MAX(global[1], 1U) * PX_MAX(global[2], 1U);
    *arguments = (PxArguments){.guessed = true};
    if (signature->count == 0)
        return PXL_OK;
    if (signature->count == 1 || parameter[1].kind == PX_PARAMETER_INT) {
        PX_TRY(add_guess(arguments, PX_ARGUMENT_INOUT, bytes));
    } else {
        const bool output_first = is_read_only(&parameter[1]) &&
                                  parameter[0].kind == PX_PARAMETER_GLOBAL &&
                                  !parameter[0].is_const;
        PX_TRY(add_guess(arguments, output_first ? PX_ARGUMENT_OUT : PX_ARGUMENT_IN, bytes));
        PX_TRY(add_guess(arguments, output_first ? PX_ARGUMENT_IN : PX_ARGUMENT_OUT, bytes));
    }
    for (uint32_t axis = 0; axis < (global[2] ? 3U : 2U) && arguments->count < signature->count;
         axis++)
        PX_TRY(add_guess(arguments, PX_ARGUMENT_INT, PX_MAX(global[axis], 1U)));
    return PXL_OK;
}

/* An unknown type counts as an int of either sign. */
static bool fits(int64_t whole, const PxParameter *parameter) {
    if (parameter->kind == PX_PARAMETER_UNKNOWN)
        return whole >= INT32_MIN && whole <= UINT32_MAX;
    if (parameter->lane_bytes == 8)
        return whole >= 0 || !parameter->is_unsigned;
    const int64_t values = INT64_C(1) << (8 * parameter->lane_bytes);
    const int64_t least = parameter->is_unsigned ? 0 : -values / 2;
    return whole >= least && whole < least + values;
}

/* Says what the parameter needs in place of the argument, or gives NULL. */
static const char *objection(const PxParameter *parameter, const PxArgument *argument) {
    const PxArgumentKind kind = argument->kind;
    if (parameter->kind == PX_PARAMETER_OTHER)
        return "cannot be given: only buffers, local memory and single numbers can";
    if (is_read_only(parameter) && kind != PX_ARGUMENT_IN)
        return "takes in:BYTES or in:@FILE";
    if (parameter->kind == PX_PARAMETER_GLOBAL && !px_is_buffer(argument))
        return "takes in:BYTES, out:BYTES or inout:BYTES";
    if (parameter->kind == PX_PARAMETER_LOCAL && kind != PX_ARGUMENT_LOCAL)
        return "takes local:BYTES";
    if (parameter->kind == PX_PARAMETER_INT && kind != PX_ARGUMENT_INT)
        return "takes int:N";
    if (parameter->kind == PX_PARAMETER_FLOAT && kind != PX_ARGUMENT_FLOAT)
        return "takes float:X";
    return kind == PX_ARGUMENT_INT && !fits(argument->whole, parameter) ? "cannot hold that" : NULL;
}

pxl_status px_check_arguments(const PxSignature *signature, const PxArguments *arguments) {
    const uint32_t takes = signature->count, given = arguments->count;
    for (uint32_t i = 0; i < PX_MIN(takes, given); i++) {
        const PxParameter *parameter = &signature->parameter[i];
        const char *wrong = objection(parameter, &arguments->argument[i]);
        if (!wrong)
            continue;
        px_set_reason("'%s' %s", parameter->text[0] ? parameter->text : "int", wrong);
        return px_blame_argument(PXL_ERROR_USAGE, arguments, i);
    }
    if (given > takes) {
        px_set_reason("the kernel takes only %u", takes);
        return px_blame_argument(PXL_ERROR_USAGE, arguments, takes);
    }
    if (given == takes)
        return PXL_OK;
    const char *text = signature->parameter[given].text;
    return px_fail(PXL_ERROR_USAGE, "argument %u%s%s%s is missing: the kernel takes %u%s",
                   given + 1, *text ? " ('" : "", text, *text ? "')" : "", takes,
                   arguments->guessed ? ", so each must be given" : "");
}

size_t px_argument_value(const PxArgument *argument, const PxParameter *parameter,
                         uint8_t value[8]) {
    const size_t bytes = parameter->kind == PX_PARAMETER_UNKNOWN ? 4 : parameter->lane_bytes;
    const float single = (float)argument->real;
    if (argument->kind == PX_ARGUMENT_INT)
        memcpy(value, &argument->whole, bytes); /* targets are little-endian */
    else if (bytes == sizeof single)
        memcpy(value, &single, bytes);
    else
        memcpy(value, &argument->real, bytes);
    return bytes;
}

uint64_t px_bytes_moved(const PxSignature *signature, const PxArguments *arguments) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const PxArgument *argument = &arguments->argument[i];
        const PxParameter *parameter = &signature->parameter[i];
        const uint64_t element = (uint64_t)parameter->lane_bytes * parameter->lanes;
        uint64_t bytes = px_is_buffer(argument) ? argument->bytes : 0;
        if (arguments->guessed && element > 0)
            bytes = PX_MIN(bytes, bytes / GUESSED_ITEM_BYTES * element);
        total += argument->kind == PX_ARGUMENT_INOUT ? 2 * bytes : bytes;
    }
    return total;
}

uint32_t px_local_elements(const PxSignature *signature, const PxArguments *arguments) {
    uint32_t fewest = 0;
    for (uint32_t i = 0; i < arguments->count; i++) {
        const PxParameter *parameter = &signature->parameter[i];
        if (parameter->kind != PX_PARAMETER_LOCAL || parameter->lanes == 0)
            continue;
        const uint32_t elements =
            (uint32_t)arguments->argument[i].bytes / parameter->lane_bytes / parameter->lanes;
        fewest = fewest == 0 ? elements : PX_MIN(fewest, elements);
    }
    return fewest;
}
