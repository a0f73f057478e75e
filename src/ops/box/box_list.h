/* The text of a list of boxes: WxH+X+Y/WxH+X+Y and so on. */
#pragma once

#include "pixlane.h"

enum { PX_MAX_BOXES = 1024 };

/* Right and bottom are just outside it. It is empty unless they are past left and top. */
typedef struct PxBox {
    int32_t left, top, right, bottom;
} PxBox;

/* Counts the boxes, and stores them unless `boxes` is NULL. "" and "none" have none. */
pxl_status px_read_box_list(const char *text, PxBox *boxes, uint32_t *count);
