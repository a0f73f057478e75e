/* Pictures computed pixel by pixel, in any format and with the same bytes on every machine. */
#pragma once

#include "pixlane.h"

/* Gives 0xRRGGBB for a place in a picture of that size. */
typedef uint32_t PxPainter(int32_t x, int32_t y, int32_t width, int32_t height);

/* Fills a frame of any format but a tensor's, padding samples included. */
void px_paint(const pxl_frame *frame, PxPainter *painter);

/* White, yellow, cyan, green, magenta, red, blue and black. */
PxPainter px_paint_bars;
/* A town before hills, whose right edge meets its left. */
PxPainter px_paint_town;
/* A chart of colours, grays and fine lines. */
PxPainter px_paint_chart;
