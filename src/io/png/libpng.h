/* libpng, with its failures turned into statuses. */
#pragma once

#include <png.h>

#include "base/status.h"

/* Ends the libpng call in hand by a jump to png_jmpbuf. The reason is set already. */
_Noreturn void px_png_escape(png_structp png, pxl_status status);

/* For png_create_read_struct and png_create_write_struct. Their error pointer is a pxl_status that
 * is set before the jump. Nothing is printed. */
_Noreturn void px_png_fail(png_structp png, const char *text);
void px_png_warn(png_structp png, const char *text);
