/* EXIF and XMP. `tiff` is what follows "Exif" and two bytes in an APP1. */
#pragma once

#include "pixlane.h"

/* 1 to 8, or 0 if there is none. */
uint32_t px_exif_orientation(const uint8_t *tiff, size_t size);

/* These edit a copy in place, for a new picture that is upright. They erase its thumbnail, which
 * would show what a crop or a mask has removed. */
void px_exif_renew(uint8_t *tiff, size_t size, uint32_t width, uint32_t height);
void px_xmp_renew(uint8_t *xml, size_t size);
