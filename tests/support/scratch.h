/* The folder that holds a test program's temporary files. */
#pragma once

/* NULL if it cannot be made. */
const char *scratch_create(void);
void scratch_remove(void);
