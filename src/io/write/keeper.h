/* Keeps an output's files within a size, and the disk from filling, by deleting the oldest.
 *
 * It deletes only regular files with names that the pattern could have made. Below the folder in
 * which the fields begin it follows no link. It spares the newest file, the job's inputs, and any
 * that a job is writing. */
#pragma once

#include "io/write/pattern.h"
#include "io/writer.h"

typedef struct PxKeeper PxKeeper;

/* It touches no file yet. The sink, whose options give the size, and the pattern's text outlive it.
 * `streams` is false if each file is one frame. */
pxl_status px_keeper_create(const pxl_sink *sink, const PxPattern *pattern, bool streams,
                            PxKeeper **created);

/* The rest accept NULL, and then do nothing. */
void px_keeper_destroy(PxKeeper *keeper);
/* The file at this descriptor is the newest from now on. Its time is taken for the present. */
void px_keeper_begin_file(PxKeeper *keeper, int fd);
/* Counts bytes that were written, in place of `replaced` others. */
void px_keeper_count(PxKeeper *keeper, uint64_t bytes, uint64_t replaced);
/* Whether px_keeper_tidy has anything to do. It does not touch the disk. */
bool px_keeper_is_due(const PxKeeper *keeper);
void px_keeper_tidy(PxKeeper *keeper);
/* After a call failed with `error`: if the disk is full, deletes one file. True if the call should
 * be tried again. `tries` starts at 0, and ends the deleting where that frees nothing. */
bool px_keeper_make_room(PxKeeper *keeper, int error, uint32_t *tries);
