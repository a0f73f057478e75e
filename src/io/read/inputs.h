/* The list of a source's inputs, with globs expanded. */
#pragma once

#include <sys/stat.h>

#include "pixlane.h"

typedef struct PxInput {
    char *name;
    /* The time tells a file from a later one that got its inode. */
    uint64_t device, inode;
    struct timespec modified;
    bool is_stream;  /* standard input or a FIFO */
    uint64_t frames; /* met so far, good or not; only the reading thread looks before `complete` */
    bool has_extras; /* bytes that are no part of a frame, such as a header or a photo's video */
    _Atomic bool complete; /* it was read to its end without a failure */
} PxInput;

typedef struct PxInputs {
    PxInput *input;
    size_t count, capacity;
    PxInput **by_inode; /* once it is indexed */
} PxInputs;

/* Adds `name` as it is, whether or not it is a file. */
pxl_status px_inputs_add(PxInputs *inputs, const char *name);
/* Adds the file of that name, or else the files that it matches as a glob, or else as a name with
 * a count, in natural order. */
pxl_status px_inputs_add_files(PxInputs *inputs, const char *name);
void px_inputs_free(PxInputs *inputs);

/* Call it after the last input is added. */
pxl_status px_inputs_index(PxInputs *inputs);
/* The first input that is this regular file, or NULL. */
PxInput *px_inputs_find(const PxInputs *inputs, const struct stat *file);
/* Refuses two inputs that would give one {name}. */
pxl_status px_inputs_check_stems(const PxInputs *inputs);

const PxInputs *px_source_inputs(const pxl_source *source);
/* Counts a packet that was lent as dropped after all. The first `why` becomes a note. */
void px_source_count_as_damaged(pxl_source *source, const char *why);
/* Whether a source would open this name as a camera. */
bool px_input_is_camera(const char *name);
/* Whether reading the source again would give the same frames. A camera's and a pipe's are gone. */
bool px_source_is_repeatable(const pxl_source *source);
