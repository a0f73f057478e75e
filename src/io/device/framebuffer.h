/* A Linux framebuffer as a sink's writer. */
#pragma once

#include "io/writer.h"

pxl_status px_framebuffer_open(pxl_sink *sink, const char *path, PxWriter **writer);
/* Tells the user if such frames are larger than a screen of `width` by `height`. */
void px_note_if_cut_off(const pxl_sink *sink, const pxl_desc *desc, uint32_t width,
                        uint32_t height);
