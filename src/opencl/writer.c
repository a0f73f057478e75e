#include "opencl/writer.h"

#include <stdarg.h>
#include <stdio.h>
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

void px_cl_print(PxClWriter *writer, const char *format, ...) {
    PxClText *text = writer->text;
    for (size_t needed = 0; !text->out_of_memory && make_room(text, needed);) {
        va_list arguments;
        va_start(arguments, format);
        const size_t room = text->capacity - text->length;
        needed = (size_t)vsnprintf(text->data + text->length, room, format, arguments);
        va_end(arguments);
        if (needed < room) {
            text->length += needed;
            return;
        }
    }
}

void px_cl_undefine_since(PxClWriter *writer, size_t mark) {
    static const char define[] = "#define ";
    const PxClText *text = writer->text;
    for (const char *at; !text->out_of_memory && (at = strstr(text->data + mark, define));) {
        char name[64];
        at += strlen(define);
        mark = (size_t)(at - text->data);
        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(at, " (\n"), at);
        px_cl_print(writer, "#undef %s\n", name);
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
