/* The arguments of a user's kernel: their text, and whether they suit its parameters. */
#pragma once

#include "base/status.h"
#include "probe/signature.h"

typedef enum PxArgumentKind {
    PX_ARGUMENT_IN,
    PX_ARGUMENT_OUT,
    PX_ARGUMENT_INOUT,
    PX_ARGUMENT_LOCAL,
    PX_ARGUMENT_INT,
    PX_ARGUMENT_FLOAT
} PxArgumentKind;

typedef struct PxArgument {
    PxArgumentKind kind;
    size_t bytes;        /* of a buffer or of local memory */
    const char *path;    /* of the file that fills a buffer, in the parsed text; or NULL */
    const uint8_t *data; /* that file, once it has been read */
    int64_t whole;
    double real;
    char text[64]; /* as it was given, cut to fit */
} PxArgument;

typedef struct PxArguments {
    uint32_t count;
    bool guessed; /* the user gave none */
    PxArgument argument[PXL_MAX_KERNEL_ARGUMENTS];
} PxArguments;

static inline bool px_is_buffer(const PxArgument *argument) {
    return argument->kind <= PX_ARGUMENT_INOUT;
}

/* Reads no file. */
pxl_status px_parse_argument(const char *text, PxArgument *argument);
/* Puts the argument's number and text before the current reason, and gives `status`. */
pxl_status px_blame_argument(pxl_status status, const PxArguments *arguments, uint32_t index);

/* An input and an output, then the global size; or one buffer that is both. */
pxl_status px_guess_arguments(const PxSignature *signature, const uint32_t global[3],
                              PxArguments *arguments);
/* Names the first argument that is missing, left over or known to be wrong. */
pxl_status px_check_arguments(const PxSignature *signature, const PxArguments *arguments);

/* Gives a number as its parameter takes it, and returns its size. */
size_t px_argument_value(const PxArgument *argument, const PxParameter *parameter,
                         uint8_t value[8]);
/* If each buffer is read or written once. A guessed one counts one element for each work-item. */
uint64_t px_bytes_moved(const PxSignature *signature, const PxArguments *arguments);
/* How many elements the smallest local argument holds; 0 if there is none of a known type. */
uint32_t px_local_elements(const PxSignature *signature, const PxArguments *arguments);
