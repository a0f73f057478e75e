#include "io/png/libpng.h"

#include <string.h>

void px_png_escape(png_structp png, pxl_status status) {
    *(pxl_status *)png_get_error_ptr(png) = status;
    png_longjmp(png, 1);
}

/* libpng has no error codes. Both it and zlib name memory when that runs out. */
void px_png_fail(png_structp png, const char *text) {
    px_png_escape(png,
                  strstr(text, "memory")
                      ? px_out_of_memory()
                      : px_fail(PXL_ERROR_DATA, "the PNG is damaged or unsupported: %s", text));
}

/* libpng passes over a damaged chunk that it can do without, but this one changes the pixels. */
void px_png_warn(png_structp png, const char *text) {
    if (strcmp(text, "tRNS: CRC error") == 0)
        px_png_fail(png, text);
}
