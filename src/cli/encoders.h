/* Hardware encoders, as `list` and `info` show them. */
#pragma once

#include "cli/json.h"

/* Prints the codecs of the encoder at `path` in full, or with NULL those of all in a line each.
 * With `json`, they go in full into its open array. */
void print_encoders(const char *path, Json *json);
