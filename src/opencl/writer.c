#include "opencl/writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(PxClText *text, size_t more) {
    if (more < text->capacity - text->length)
        return true;
    const size_t capacity = PX_MAX(2 * (text->length + more), (size_t)32 * 1024);
    char *data = realloc(text->data, capacity);
    text->out_of_memory |= !data;
    if (data) {
        text->data = data;
        text->capacity = capacity;
    }
    return data != NULL;
}

/* The text always ends with a zero. */
static void append(PxClText *text, const char *more, size_t bytes) {
    if (text->out_of_memory || !make_room(text, bytes))
        return;
    memcpy(text->data + text->length, more, bytes);
    text->length += bytes;
    text->data[text->length] = '\0';
}

static void append_number(PxClText *text, uint32_t magnitude, bool negative) {
    char digits[11], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + magnitude % 10);
    while ((magnitude /= 10) > 0);
    if (negative)
        *--first = '-';
    append(text, first, (size_t)(digits + sizeof digits - first));
}

/* Each update writes every kernel's source to find its program. With vsnprintf, that would be four
 * fifths of its time. */
void px_cl_print(PxClWriter *writer, const char *format, ...) {
    PxClText *text = writer->text;
    va_list arguments;
    va_start(arguments, format);
    for (const char *field;; format = field + 2) {
        field = strchrnul(format, '%');
        append(text, format, (size_t)(field - format));
        if (*field == '\0')
            break;
        if (field[1] == 's') {
            const char *string = va_arg(arguments, const char *);
            append(text, string, strlen(string));
        } else if (field[1] == 'u') {
            append_number(text, va_arg(arguments, unsigned), false);
        } else if (field[1] == 'd') {
            const int number = va_arg(arguments, int);
            append_number(text, number < 0 ? -(uint32_t)number : (uint32_t)number, number < 0);
        } else if (field[1] == 'c') {
            append(text, &(char){(char)va_arg(arguments, int)}, 1);
        } else if (strncmp(field, "%.*s", 4) == 0) {
            const size_t most = (size_t)va_arg(arguments, int);
            const char *string = va_arg(arguments, const char *);
            append(text, string, strnlen(string, most));
            field += 2;
        } else { /* any other field stays in the source, where no compiler takes it */
            append(text, field, field[1] == '%' ? 1 : 2);
        }
    }
    va_end(arguments);
}

void px_cl_undefine_since(PxClWriter *writer, size_t mark) {
    static const char define[] = "#define ", undefine[] = "#undef ";
    PxClText *text = writer->text;
    for (const char *at; !text->out_of_memory && (at = strstr(text->data + mark, define));) {
        char line[64];
        at += strlen(define);
        mark = (size_t)(at - text->data);
        const size_t length = PX_MIN(strcspn(at, " (\n"), sizeof line - sizeof undefine);
        char *end = mempcpy(mempcpy(line, undefine, strlen(undefine)), at, length);
        *end++ = '\n';
        append(text, line, (size_t)(end - line));
    }
}

uint32_t px_cl_argument(PxClWriter *writer, PxClArgument argument) {
    uint32_t index = 0;
    for (; index < writer->argument_count; index++)
        if (writer->arguments[index].kind == argument.kind &&
            writer->arguments[index].subject == argument.subject)
            return index;
    if (index < PX_CL_MAX_ARGUMENTS)
        writer->arguments[writer->argument_count++] = argument;
    else
        writer->too_many_arguments = true;
    return index;
}

uint32_t px_cl_number(PxClWriter *writer, PxClArgumentKind kind, const void *subject,
                      uint32_t number) {
    return px_cl_argument(writer, (PxClArgument){kind, subject, .number = (int32_t)number});
}

uint32_t px_cl_tables(PxClWriter *writer) {
    return px_cl_argument(writer, (PxClArgument){PX_CL_TABLES});
}

uint32_t px_cl_table_offset(PxClWriter *writer, const PxNode *node, uint32_t table) {
    const uint32_t *offset = &writer->plan->table_offsets[node->id][table];
    return px_cl_number(writer, PX_CL_TABLE_OFFSET, offset, *offset);
}
