#pragma once

#include <stdio.h>

/* Prints `text` in JSON's quotes. Each byte that is not part of valid UTF-8 becomes U+FFFD. */
void px_print_json_string(FILE *file, const char *text);
