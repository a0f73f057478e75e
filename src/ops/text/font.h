/* A font of 5 by 9 dots: capitals take the top seven rows, and descenders the last two. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PX_GLYPH_WIDTH = 5, PX_GLYPH_HEIGHT = 9 };
/* Glyphs from ' ' to '~' are numbered as in ASCII. These two follow. */
enum { PX_GLYPH_UNKNOWN = 127, PX_GLYPH_DEGREE = 128 };

bool px_glyph_dot(uint8_t glyph, uint32_t column, uint32_t row);
