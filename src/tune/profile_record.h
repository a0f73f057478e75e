/* Remembers that an entry's driver ended a process. Each pipeline that follows an entry to a device
 * has a small mapped file, which shows at every moment which call of the driver it is in. A file
 * that nobody has locked and that was not closed is a dead process's. */
#pragma once

#include "tune/profile.h"

typedef struct PxRecord PxRecord;

/* Sets `crashed`, or else starts a record. `entry` is as it was read from `profile`. Without a
 * place for the file it gives PXL_ERROR_IO and no record. */
pxl_status px_record_open(const char *profile, const PxEntry *entry, bool notes_crashes,
                          PxRecord **opened, bool *crashed);
/* These two accept NULL. */
PxClTrace *px_record_trace(const PxRecord *record);
void px_record_close(PxRecord *record);

/* For a job that has been tuned again. */
void px_record_clear(const char *profile, const PxProfileKey *key);
