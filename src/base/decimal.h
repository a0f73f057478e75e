/* Numbers in text, read alike in every locale and on every target. strtod is neither. */
#pragma once

#include <stdbool.h>

/* Reads a decimal number, with an optional sign, fraction and exponent, and moves `*text` past it.
 * The result is finite. */
bool px_read_decimal(const char **text, double *number);
